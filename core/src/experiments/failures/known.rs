//! Which tests of a report a check's `known_failures` mean.

use crate::base::path::{ProjectPath, place};
use crate::document;
use crate::document::policy::{Check, Policy};
use crate::engine::syntax::{has_word, words};
use crate::engine::{Change, Side};
use crate::experiments::RunResult;
use crate::prelude::*;
use crate::reports::{Case, Identity, TestOutcome};

/// The tests that the list names. A name that fits several stands for them only if it is listed
/// once for each, since otherwise the failure of one could pass for that of another.
pub(super) fn listed<'a>(entries: &[String], result: &'a RunResult) -> BTreeSet<&'a Identity> {
    let times = |entry: &String| entries.iter().filter(|it| *it == entry).count();
    let meant = |entry: &String| Some(fitting(entry, result)).filter(|it| it.len() <= times(entry));
    entries.iter().filter_map(meant).flatten().map(|case| &case.identity).collect()
}

/// The check's list as it was before the change.
pub(super) fn at_baseline(change: &Change, check: &Check) -> Vec<String> {
    let path = ProjectPath::from_listing(place::POLICY);
    let bytes = change.file(&path).and_then(|_| change.trees.read(Side::Before, &path).ok());
    let policy = bytes.and_then(|bytes| document::read::<Policy>(place::POLICY, &bytes).ok());
    let old = policy.into_iter().flat_map(|it| it.checks).find(|old| old.id == check.id);
    old.map_or_else(|| check.known_failures.clone(), |old| old.known_failures)
}

/// The entries whose tests all passed.
pub(crate) fn passing_again<'a>(check: &'a Check, result: &RunResult) -> BTreeSet<&'a String> {
    let passes = |entry: &&String| {
        let cases = fitting(entry, result);
        !cases.is_empty() && cases.iter().all(|case| case.outcome == TestOutcome::Passed)
    };
    check.known_failures.iter().filter(passes).collect()
}

/// The tests whose whole name is `entry`, or else those that it is another spelling of.
fn fitting<'a>(entry: &str, result: &'a RunResult) -> Vec<&'a Case> {
    let named = || result.cases().filter(|case| entry.ends_with(&case.identity.name));
    let exact: Vec<_> = named().filter(|case| case.identity.to_string() == entry).collect();
    match exact.is_empty() {
        true => named().filter(|case| is_spelling(entry, &case.identity)).collect(),
        false => exact,
    }
}

/// Whether `entry` is the test's own name, perhaps after parts of its file and suites, as in
/// `tests/test_cart.py::Cart::test_total`.
fn is_spelling(entry: &str, Identity { file, scope, name }: &Identity) -> bool {
    let Some(place) = entry.strip_suffix(name.as_str()).filter(|_| !name.is_empty()) else {
        return false;
    };
    let is_extension = |word: &str| place.contains(&format!(".{word}::"));
    (place.is_empty() || place.ends_with([':', '.', '#', ' ']))
        && words(place).all(|it| has_word(file, it) || has_word(scope, it) || is_extension(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_goes_by_its_name_alone_or_with_its_place() {
        let (scope, name) = ("tests.test_cart.Cart".into(), "test_total".into());
        let test = Identity { file: String::new(), scope, name };
        for entry in ["test_total", "Cart.test_total", "tests/test_cart.py::Cart::test_total"] {
            assert!(is_spelling(entry, &test), "{entry}");
        }
        for entry in ["total", "Cart", "my_test_total", "tests/test_tax.py::test_total", "*"] {
            assert!(!is_spelling(entry, &test), "{entry}");
        }
    }
}
