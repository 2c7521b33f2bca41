//! New tests that cannot fail, although they assert something.

use core::cell::OnceCell;

use crate::analysis::functions::ChangedCode;
use crate::engine::claim::{Claim, Relation};
use crate::engine::library::{self, Library};
use crate::engine::matching::stand_ins;
use crate::engine::model::{Assertion, Cause, Test};
use crate::engine::spelling::Age;
use crate::engine::syntax::{Kind, Node, has_word, words};
use crate::engine::term::Term;
use crate::engine::{Change, Role, Side};
use crate::prelude::*;

/// A title with one of these says that the test is about sameness itself: that a value equals
/// itself, or that a second call gives what the first did.
#[rustfmt::skip]
const ABOUT_SAMENESS: &[&str] = &[
    "eq", "same", "self", "ident", "reflex", "compar", "hash", "determin", "stab", "consist",
    "repeat", "reproduc", "twice", "again", "idempot", "pure", "cach", "memo", "single", "reus",
    "shar", "intern", "once", "seed", "constant",
];

/// Why an assertion says nothing about the code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Hollow {
    Swallowed,
    Circular,
    OwnMock,
    /// It calls the test's own copy of the function with this name.
    OwnCopy(String),
}

/// Reads the new tests of one change.
pub(crate) struct Reader<'a> {
    change: &'a Change<'a>,
    library: &'a Library,
    code: OnceCell<ChangedCode>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(change: &'a Change<'a>, library: &'a Library) -> Self {
        Self { change, library, code: OnceCell::new() }
    }

    /// `None` unless each of `assertions`, which are all that `test` has, is hollow.
    pub(crate) fn hollow(&self, test: &Test, assertions: &[&Assertion]) -> Option<Hollow> {
        let why = |assertion: &&Assertion| match () {
            () if is_swallowed(assertion) => Some(Hollow::Swallowed),
            () if is_circular(test, &assertion.claim) => Some(Hollow::Circular),
            () if stand_ins::is_about_own_mock(test, &assertion.claim) => Some(Hollow::OwnMock),
            () => None,
        };
        let reasons: Option<Vec<_>> = assertions.iter().map(why).collect();
        let first = reasons.and_then(|reasons| reasons.into_iter().next());
        let first = first.or_else(|| stand_ins::has_only_mocks(test).then_some(Hollow::OwnMock));
        first.or_else(|| self.copied(test, assertions).map(Hollow::OwnCopy))
    }

    /// The changed function that `test` calls a copy of, and never the real one.
    fn copied(&self, test: &Test, assertions: &[&Assertion]) -> Option<String> {
        let file = &self.library.get(test.place.path()).ok()?.parsed;
        let local = file.tree.descendants().filter(|it| {
            it.kind == Kind::Declare
                && it.value().kind == Kind::Function
                && test.place.span.range().contains(&it.span.range().start)
        });
        let helpers = test.helpers.iter().filter(|(_, place)| place.path() == test.place.path());
        let mut names: BTreeSet<_> = helpers.map(|(name, _)| name.as_str()).collect();
        names.extend(local.map(|it| it.target().text.as_str()));
        let terms = || assertions.iter().flat_map(|it| it.claim.term.parts());
        names.retain(|name| {
            has_word(test.place.text(), name)
                && !terms().chain(test.steps.iter().flat_map(Term::parts)).any(|it| it.names(name))
        });
        if assertions.is_empty() || names.is_empty() || !self.code_has_any(&names) {
            return None;
        }
        // A copy uses nothing that the original does not. A helper that drives the code does.
        let uses_only = |original: &Node| {
            let own: BTreeSet<_> = original.descendants().map(|it| it.text.as_str()).collect();
            let used = terms().filter(|it| matches!(it.kind, Kind::Name | Kind::Member));
            used.into_iter().all(|it| own.contains(it.text.as_str()))
        };
        let functions = self.code.get_or_init(|| ChangedCode::of(self.change)).functions();
        let original = functions.iter().find(|it| names.contains(it.name) && uses_only(it.node));
        original.map(|it| it.name.into())
    }

    /// A quick look, which spares most changes a parse of their production code.
    fn code_has_any(&self, names: &BTreeSet<&str>) -> bool {
        self.change.with_role(Role::Source).any(|file| {
            let text = library::read(self.change, Side::After, &file.path).unwrap_or_default();
            names.iter().any(|name| has_word(&text, name))
        })
    }
}

fn is_swallowed(assertion: &Assertion) -> bool {
    // An error that is raised only to be caught is there for its handler.
    assertion.claim.truth().is_none()
        && assertion.guards.iter().any(|it| it.cause == Cause::Swallowed && it.never_holds())
}

fn is_circular(test: &Test, claim: &Claim) -> bool {
    let Claim { subject, expected, .. } = claim;
    if !claim.is_circular() || claim.compares_two_times() {
        return false;
    }
    let title = test.title().to_lowercase();
    let is_about_sameness = ABOUT_SAMENESS.iter().any(|sign| title.contains(sign));
    // Two spellings of a value may differ in what its identity leaves out, such as its type.
    let is_spelled_alike =
        claim.relation == Relation::Near || subject.spelling == expected.spelling;
    // Two objects that are made alike put their type's equality to the test.
    let is_made = |it: &Term| {
        let name = words(it.last_name()).next().unwrap_or_default();
        it.kind == Kind::Call && (name.starts_with(char::is_uppercase) || name == "new")
    };
    let is_one_value = subject.manner.age != Age::Fresh && subject.manner == expected.manner;
    !is_about_sameness
        && is_spelled_alike
        && subject.kind == Kind::Call
        && (is_one_value || !subject.parts().any(is_made))
}
