//! What calls into a language's libraries mean to a test.

use crate::engine::claim::Claim;
use crate::engine::model::Cause;
use crate::engine::term::Term;
use crate::prelude::*;

pub(crate) trait Calls {
    /// Reads a call, or the last link of a chain, if it asserts, fails or skips.
    fn assertion(&self, term: &Term) -> Option<Reading>;

    /// The subject of an assertion that was begun and given no matcher, as `expect(a)` is.
    fn unfinished(&self, term: &Term) -> Option<Term>;

    /// What any other call is known to do.
    fn behaviour(&self, callee: &Term, arguments: &[Term]) -> Option<Behaviour>;

    /// What the manager of a `with` does to its body.
    fn manager(&self, manager: &Term) -> Option<Manager>;

    fn error_class(&self, name: &str) -> Option<ErrorClass>;

    /// Whether `call` puts a stand-in in the place of `function`.
    fn replaces(&self, call: &Term, function: &Term) -> bool;
}

pub(crate) struct Reading {
    pub(crate) meaning: Meaning,
    /// Nothing is asserted unless the test waits for it.
    pub(crate) is_promise: bool,
    /// It calls a function that it is given. Otherwise a function is only a value to compare.
    pub(crate) runs_action: bool,
    pub(crate) gives: Gives,
}

/// What a call means to the test that makes it.
pub(crate) enum Meaning {
    Asserts(Claim),
    /// Running `action`, a function or a promise, must raise an error. With `negated`, must not.
    Throws {
        action: Term,
        class: Term,
        message: Term,
        negated: bool,
    },
    /// `predicate`, a function, must give for `subject` a value of which `holds` is true.
    Satisfies {
        subject: Term,
        predicate: Term,
        holds: fn(&Term) -> Claim,
    },
    Fails,
    /// The test goes on only if this holds.
    Assumes(Claim),
}

/// The value of an assertion.
pub(crate) enum Gives {
    Nothing,
    /// Whether it held.
    Truth,
    /// What further links of its chain apply to.
    Rest(Term),
}

pub(crate) enum Behaviour {
    /// It only prints or labels, and has no bearing on the outcome.
    Prints,
    /// It runs its last argument as a test within the test.
    Subtest(Vec<Skip>),
    /// It runs its last argument if its first is true.
    RunsIf,
    /// It runs each function that it is given.
    RunsAll,
    /// It ends the process.
    Exits,
    /// It runs its callback after the test has returned, unless the test waits.
    Defers,
    /// It defers, and its callback gets the failures of the promise that it is called on.
    /// `passed_on_by` names the calls by which that callback still fails the test.
    Catches { passed_on_by: &'static [&'static str] },
    /// A failure in its callback goes no further.
    Swallows,
    /// It gives its first argument, a list, with the others added.
    Appends,
    /// It gives a decorator that changes nothing.
    Relabels,
    /// The matcher that follows decides whether its function is run or only looked at.
    AwaitsMatcher,
}

/// A reason not to count a test.
pub(crate) struct Skip {
    pub(crate) cause: Cause,
    pub(crate) condition: Term,
    /// The value of the condition for which the test does not count.
    pub(crate) when: bool,
}

pub(crate) enum Manager {
    /// It makes no difference to what the body asserts.
    Transparent,
    /// The body must raise this error, or give this warning.
    Expects { class: Term, message: Term, is_warning: bool },
    /// It swallows errors of the classes that it is given.
    Suppresses,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ErrorClass {
    /// Throwing it skips the test.
    Skip,
    /// What a failed assertion throws.
    Failure,
    /// A base class of that, whose handler therefore catches failures.
    AboveFailure,
}
