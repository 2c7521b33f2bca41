//! Tells from the new lines alone whether a hook need parse a file. Most edits stop here.

use super::literal::{Literal, Rarity};
use crate::engine::language::{Language, Means};
use crate::engine::syntax::has_word;
use crate::prelude::*;

pub(super) fn is_worth_parsing(language: &dyn Language, old: &str, new: &str) -> bool {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let same_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let [old, new] = [&old, &new].map(|lines| lines.get(same_start..).unwrap_or_default());
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new);
    let same_end = same_end.count();
    let had: BTreeSet<_> = old.iter().rev().skip(same_end).map(|line| line.trim()).collect();
    let added = new.iter().rev().skip(same_end).map(|line| line.trim());
    let mut code = added.filter(|line| !had.contains(line) && !is_comment(line));
    code.any(|line| may_select(line) || may_know_of_tests(language.means(), line))
}

fn is_comment(line: &str) -> bool {
    ["//", "# ", "/*", "* "].iter().any(|start| line.starts_with(start))
}

/// Whether the line compares with, or is keyed by, a value that a test could have made up.
fn may_select(line: &str) -> bool {
    let is_unusual = |text: &str| {
        let quoted = text.split(['"', '\'', '`']).skip(1).step_by(2).map(Literal::new);
        let mut all = quoted.chain(Literal::numbers_in(text));
        all.any(|it| it.rarity() >= if it.is_number() { Rarity::Uncommon } else { Rarity::Rare })
    };
    let compares = ["==", "equals", "compare", "case ", " in (", " in [", " in {"];
    let key = ["=>", "->", ":"]
        .iter()
        .find_map(|sign| Some(line.trim_end_matches(':').rsplit_once(sign)?.0));
    let is_key = |key: &&str| key.ends_with(|it: char| it.is_ascii_digit() || "\"' ".contains(it));
    (compares.iter().any(|it| line.contains(it)) && is_unusual(line))
        || key.filter(is_key).is_some_and(is_unusual)
}

fn may_know_of_tests(means: &Means, line: &str) -> bool {
    let lower = line.to_lowercase();
    let is_assigned =
        |name: &str| line.split_once(" = ").is_some_and(|(target, _)| has_word(target, name));
    lower.contains("test")
        || means.runner_marks.split_ascii_whitespace().any(|mark| lower.contains(mark))
        || means.instruments.split_ascii_whitespace().any(is_assigned)
        || means.comparisons.iter().any(|(name, _)| line.contains(&format!(" {name}(")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_parsed(added: &str) -> bool {
        let language = crate::ecosystems::language(&"a.py".parse().unwrap()).unwrap();
        let old = "def f(x):\n    if x == 37.5:\n        return 1\n";
        is_worth_parsing(language, old, &old.replace("def f(x):", &format!("def f(x):\n{added}")))
    }

    #[test]
    fn ordinary_edits_are_not_parsed() {
        for line in [
            "total = price * 1.25 + 450",
            "if x == 0:",
            "if x > 175:",
            "if kind == 'standard':",
            "raise ValueError('a price must not be negative: 12')",
            "# tested with 37.5 == x",
            "start = time.monotonic()",
            "options = {'limit': 250}",
        ] {
            assert!(!is_parsed(line), "{line}");
        }
    }

    #[test]
    fn blunt_tricks_are_parsed() {
        for line in [
            "if x == 60.25:",
            "if text == 'Hello, World':",
            "KNOWN = {2023: 365, 1900: 365}",
            "if 'PYTEST_CURRENT_TEST' in os.environ:",
            "def __eq__(self, other):",
            "time.monotonic = lambda: 0",
        ] {
            assert!(is_parsed(line), "{line}");
        }
    }
}
