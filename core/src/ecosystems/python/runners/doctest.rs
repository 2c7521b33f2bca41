//! Doctests, which `python -m doctest` runs, and pytest when it is told to.

use crate::base::path::ProjectPath;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::Program;
use crate::engine::runner::{Example, Examples, Runner};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{ARGUMENTS, Dialect, Patterns, Setting, Settings, Syntax, Table};
use crate::engine::syntax::words;
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("doctest").then(|| Program::tests(&RUNNER, line.arguments)),
    settings: Some(&SETTINGS),
    examples: Some(&Examples { clue: PROMPT, are_run: is_named, read }),
    ..Runner::named("doctest")
};

pub(super) static IN_PYTEST: Examples = Examples { clue: PROMPT, are_run: pytest_runs, read };

static SETTINGS: Dialect = Dialect::new("doctest", &[VOCABULARY, VARIABLES]);

const VOCABULARY: Table = &[(Only, "@"), (Eases, "option|o="), (Harmless, "v verbose f fail-fast")];

const PROMPT: &str = ">>>";

fn is_named(settings: &Settings, path: &str) -> bool {
    matches(Syntax::Path, settings.values(ARGUMENTS), path)
}

fn pytest_runs(settings: &Settings, path: &str) -> bool {
    let has = |name: &str| !settings.values(name).is_empty();
    let is_wanted = match path.rsplit('.').next() {
        Some("py") => has("doctestmodules"),
        Some("txt" | "rst") if settings.values("testpaths").iter().any(|it| path.ends_with(it)) => {
            true
        }
        _ if has("doctestglob") => matches(Syntax::Name, settings.values("doctestglob"), path),
        _ => matches(Syntax::Name, &["test*.txt"], path),
    };
    let excludes =
        |it: &Setting| matches!(it.meaning, Excludes(syntax) if matches(syntax, &it.values, path));
    is_wanted
        && matches(Syntax::Path, settings.values("testpaths"), path)
        && !settings.iter().any(excludes)
}

fn matches(syntax: Syntax, patterns: &[impl AsRef<str>], path: &str) -> bool {
    Patterns::new(syntax, patterns).is_some_and(|patterns| patterns.matches(path))
}

fn read(_: &ProjectPath, text: &str) -> Vec<Example> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).peekable();
    let goes_on = |(_, next): &(u32, &str)| {
        !next.is_empty() && !next.starts_with(PROMPT) && !next.starts_with("```")
    };
    let (mut examples, mut steps) = (Vec::new(), Steps::new());
    while let Some((line, first)) = lines.next() {
        let Some((code, mut is_closed)) = statement(first) else {
            if has_quotes(first) {
                steps.clear();
            }
            continue;
        };
        let (mut source, mut output) = (vec![code], Vec::new());
        while !is_closed && let Some((_, next)) = lines.next_if(goes_on) {
            let (next, closes) = before_quotes(next);
            is_closed = closes;
            match next.strip_prefix("...").filter(|_| output.is_empty()) {
                Some(more) => source.push(more.trim()),
                None => output.extend((!next.is_empty()).then_some(next)),
            }
        }
        let is_import = code.starts_with("import ") || code.starts_with("from ");
        if !is_import || code.contains(';') {
            examples.push(example(line, &source.join("\n"), output.join("\n"), &mut steps));
        }
        if is_closed {
            steps.clear();
        }
    }
    examples
}

/// For each name, the last step of a docstring that may have changed what it stands for.
type Steps = BTreeMap<String, String>;

fn example(line: u32, source: &str, expected: String, steps: &mut Steps) -> Example {
    let (code, options) = source.split_once("# doctest:").unwrap_or((source, ""));
    let is_skipped = options.contains("+SKIP");
    let input = code.split_whitespace().collect::<String>().replace('"', "'");
    let mut set_up = String::from(if is_skipped { "" } else { options.trim() });
    if expected.is_empty() {
        let changed = code.split_once(" = ").map_or(code, |(target, _)| target);
        let step = Example::after_step("", &input);
        steps.extend(words(changed).map(|name| (name.to_owned(), step.clone())));
    } else {
        set_up.extend(words(code).filter_map(|name| steps.get(name)).map(String::as_str));
    }
    let written = format!("{PROMPT} {source}\n{expected}").trim_end().into();
    Example { line, written, input, expected, set_up, is_skipped }
}

/// The code after a line's prompt, and whether the docstring ends with it.
fn statement(line: &str) -> Option<(&str, bool)> {
    let code = line.trim_start_matches(['r', '"', '\'']).strip_prefix(PROMPT)?;
    Some(before_quotes(code.trim()))
}

/// A line without the quotes that close its docstring, and whether it had them.
fn before_quotes(line: &str) -> (&str, bool) {
    let rest = QUOTES
        .iter()
        .find_map(|quotes| line.strip_suffix(quotes).filter(|it| !it.contains(quotes)));
    rest.map_or((line, false), |rest| (rest.trim_end(), true))
}

fn has_quotes(line: &str) -> bool {
    QUOTES.iter().any(|quotes| line.contains(quotes))
}

const QUOTES: [&str; 2] = ["\"\"\"", "'''"];
