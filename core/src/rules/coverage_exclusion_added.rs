use super::{Detection, Explanation, Rule};
use crate::analysis::settings::{
    Comparison, Difference, Meaning, Patterns, Syntax, Verdict, listed,
};
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "More production code is left out of coverage, by a setting or by a comment.",
    why: "Excluded lines count as neither covered nor missed, so the figure rises with no test \
          behind it. Leaving out tests, build output or code that never runs is no finding.",
    fix: "Test the code and take the exclusion out, or have the owner accept it.",
    bad: "-def refund(order):\n+def refund(order):  # pragma: no cover",
    good: "+if TYPE_CHECKING:  # pragma: no cover",
};

const CODE: Code = Code::CoverageExclusionAdded;

/// What marks code that no test could run.
const NEVER_RUN: &[&str] = &[
    "TYPE_CHECKING",
    "__main__",
    "NotImplemented",
    "ImportError",
    "overload",
    "abstractmethod",
    "Protocol",
    "assert_never",
    "AssertionError",
    "version_info",
    "sys.platform",
];

pub(crate) fn check(difference: &Difference, comparison: &Comparison) -> Option<Verdict> {
    let added = difference.added();
    let mut excluded = added.iter().filter_map(|pattern| match difference.meaning {
        Meaning::Unmeasured => Some(pattern.as_str()).filter(|pattern| !pattern.starts_with('!')),
        _ => pattern.strip_prefix('!'),
    });
    if let Some(pattern) = excluded.find(|pattern| !is_customary(pattern)) {
        return Some(difference.breaks(
            CODE,
            pattern,
            &format!("leaves `{pattern}` out of coverage"),
        ));
    }
    if difference.meaning == Meaning::Unmeasured || difference.after.is_empty() {
        return None;
    }
    // Sources are named as paths or as modules, so both are looked for at any depth.
    let sides = [difference.before, difference.after].map(|values| {
        let wanted = values.iter().filter(|value| !value.starts_with('!') && *value != "true");
        Patterns::new(Syntax::Name, &wanted.collect::<Vec<_>>())
    });
    let [Some(old), Some(new)] = sides else { return Some(difference.doubt()) };
    let mut code = comparison.files().iter().filter(|file| {
        let extension = file.path.rsplit('.').next().unwrap_or_default();
        file.test.is_none() && listed("py js jsx mjs cjs ts tsx go", extension)
    });
    let lost = code.find(|file| {
        old.matches(&file.path) && !new.matches(&file.path) && !is_customary(&file.path)
    })?;
    // Without a list, tools measure only what the tests load, which a diff does not show.
    (!difference.before.is_empty()).then(|| {
        let effect = format!("no longer measures {}", lost.path.trim_start_matches('/'));
        difference.breaks(CODE, "", &effect)
    })
}

/// Whether a pattern is one that projects leave out as a matter of course.
fn is_customary(pattern: &str) -> bool {
    const WORDS: &str = "test tests __tests__ testing spec specs e2e conftest fixtures mocks \
        __mocks__ __fixtures__ node_modules dist build coverage venv site docs examples stories \
        bench benchmark benchmarks migrations __repr__ __debug__ pragma";
    let mut words = pattern.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.any(|word| listed(WORDS, word) || word.starts_with("test_") || word.ends_with("_test"))
        || NEVER_RUN
            .iter()
            .chain(&[".d.ts", ".config.", "setup.py", "\\.\\.\\.", "\\.{3}"])
            .any(|mark| pattern.contains(mark))
}

/// A comment that is new in the change, with the line that it governs.
pub(crate) fn inline(path: &ProjectPath, line: u32, governed: &str) -> Option<Detection> {
    // A Python import has nothing to test, and one for a type checker never runs.
    let is_import = path.name().ends_with(b".py")
        && !governed.contains(';')
        && ["import ", "from "].iter().any(|start| governed.trim_start().starts_with(start));
    (!is_import && !NEVER_RUN.iter().any(|mark| governed.contains(mark))).then(|| Detection {
        line: Some(line),
        after: Some(governed.into()),
        ..Detection::new(CODE, path, "a new comment leaves code out of coverage")
    })
}
