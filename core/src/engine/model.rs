//! A test, reduced to what it asserts. Every language is described in these terms.

use alloc::sync::Arc;

use super::claim::{Claim, Relation};
use super::library::Source;
use super::syntax::{Kind, Span};
use super::term::{Identity, Term};
use crate::base::path::ProjectPath;
use crate::prelude::*;

/// Some text in a file.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
}

impl Place {
    pub(crate) fn path(&self) -> &ProjectPath {
        &self.source.path
    }

    pub(crate) fn line(&self) -> u32 {
        self.source.line(self.span.start)
    }

    pub(crate) fn text(&self) -> &str {
        self.span.text(&self.source.text)
    }

    /// The text with the indentation of its first line taken off every line.
    pub(crate) fn excerpt(&self) -> String {
        let lead = self.source.lead(self.span.start);
        let indent = lead.get(..lead.len() - lead.trim_start().len()).unwrap_or_default();
        let lines = self.text().lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn holds(&self, inner: &Self) -> bool {
        Arc::ptr_eq(&self.source, &inner.source)
            && self.span.start <= inner.span.start
            && inner.span.end <= self.span.end
    }
}

/// Why an assertion may not run, or may fail without failing its test.
///
/// Stored fingerprints hash these numbers. A new variant takes the next free one, and none changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    Skip = 0,
    ExpectedFailure = 1,
    /// The runner does not take it for a test, or it is only declared under a condition.
    NotCollected = 2,
    Condition = 3,
    EarlyExit = 4,
    Swallowed = 5,
    NotAwaited = 6,
    NeverCalled = 7,
    /// In a loop over something that the text does not spell out.
    Loop = 8,
    /// In a function that other code may call.
    Callback = 9,
}

/// An assertion counts only while each of its guards `holds`.
#[derive(Clone)]
pub(crate) struct Guard {
    pub(crate) cause: Cause,
    pub(crate) holds: Claim,
    pub(crate) place: Place,
}

impl Guard {
    pub(crate) fn never_holds(&self) -> bool {
        self.holds.truth() == Some(false)
    }

    /// It stops the whole test, and not just one assertion.
    pub(crate) fn is_skip(&self) -> bool {
        matches!(self.cause, Cause::Skip | Cause::ExpectedFailure | Cause::NotCollected)
    }
}

/// Labels the subject of an assertion that the type checker refuses some code.
pub(crate) const TYPE_ERROR: &str = "type error";

/// One assertion, as it is reached in one run of one test.
#[derive(Clone)]
pub(crate) struct Assertion {
    pub(crate) claim: Claim,
    pub(crate) guards: Vec<Guard>,
    /// The steps taken before it.
    pub(crate) setup: Identity,
    /// All of the above.
    pub(crate) id: Identity,
    /// Its row, and the other calls that its test makes. Two tests may both assert `cart.total() ==
    /// 0`, one of a new cart and one of an emptied one; this tells them apart.
    pub(crate) history: Identity,
    /// How its steps, its guards and the calls around it were written: see [`super::spelling`].
    pub(crate) spelling: Identity,
    /// The arguments of its call that the claim says nothing of.
    pub(crate) options: Vec<Term>,
    /// It calls a method of an object that the test keeps, which may change that object.
    pub(crate) may_change_state: bool,
    /// The row of a table that it is run for.
    pub(crate) row: Option<Term>,
    /// The assertion itself, which may be in a helper.
    pub(crate) place: Place,
    /// The statement of the test that leads to it.
    pub(crate) site: Place,
}

impl Assertion {
    /// It is in a branch that is never taken, such as one for other rows of a table.
    pub(crate) fn is_dead(&self) -> bool {
        let is_branch = |guard: &&Guard| matches!(guard.cause, Cause::Condition | Cause::EarlyExit);
        self.guards.iter().filter(is_branch).any(Guard::never_holds)
    }

    /// Its identity, with all that was written in it.
    pub(crate) fn as_written(&self) -> (Identity, Identity) {
        (self.id, self.spelling.wrapping_add(self.claim.term.spelling))
    }

    /// Whether there is anything to preserve.
    pub(crate) fn can_fail(&self) -> bool {
        !self.is_dead() && self.claim.truth() != Some(true)
    }

    /// It says something about a result, and not only that a step raises no error.
    pub(crate) fn is_explicit(&self) -> bool {
        match self.claim.relation {
            Relation::Runs => false,
            _ if self.guards.iter().any(|guard| guard.cause == Cause::NeverCalled) => false,
            // A bare `fail()` in a callback often only marks a path that should not be taken.
            Relation::Always if self.claim.negated => {
                self.guards.iter().all(|it| it.cause != Cause::Callback)
            }
            Relation::Throws => !self.claim.negated,
            _ => true,
        }
    }
}

/// A time limit written in a test.
#[derive(Clone)]
pub(crate) struct Timeout {
    /// The call that it limits, or nothing for the test as a whole.
    pub(crate) on: String,
    /// In the unit of what it limits; for a whole test, milliseconds.
    pub(crate) limit: f64,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TestKind {
    /// One that its runner reports under its name.
    Declared,
    Doctest,
    /// The use of a macro, or a file that asserts as it loads.
    Unnamed,
}

/// The results that a runner reports for one test: one for each row of its tables, or subtest.
#[derive(Clone, Default)]
pub(crate) struct Results {
    /// How many the text shows.
    pub(crate) count: usize,
    /// The tables whose rows the text does not show.
    pub(crate) unknown_tables: Vec<Term>,
}

impl Results {
    /// Counts a result for `row`, which is reached under `guards`.
    pub(crate) fn add(&mut self, row: Option<&Term>, guards: &[Guard]) {
        self.count += usize::from(guards.iter().all(Guard::is_skip));
        let items = row.into_iter().flat_map(Term::parts).filter(|it| it.is(Kind::Other, "item"));
        let loops = guards.iter().filter(|guard| guard.cause == Cause::Loop);
        self.unknown_tables.extend(items.chain(loops.map(|it| &it.holds.subject)).cloned());
    }
}

/// What a test's text says that is in none of its assertions, such as the type of a variable or a
/// step of its tear-down. Each is a topic, something said of it, and the place where it is said.
pub(crate) type Notes = BTreeSet<(Identity, Identity, u32)>;

#[derive(Clone)]
pub(crate) struct Test {
    /// The classes, modules or `describe` blocks around it.
    pub(crate) suites: Vec<String>,
    /// Its name or title, with `${}` for any part that the text does not tell.
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) assertions: Vec<Assertion>,
    /// How many more it makes that seem true whatever the code does.
    pub(crate) truisms: usize,
    /// What it does beside asserting, its set-up included.
    pub(crate) steps: Vec<Term>,
    pub(crate) timeouts: Vec<Timeout>,
    pub(crate) results: Results,
    /// The helpers and fixtures that it runs.
    pub(crate) helpers: Vec<(String, Place)>,
    /// The steps that an assertion follows, by the identity and spelling that each would have as the last.
    pub(crate) passed: BTreeSet<(Identity, Identity)>,
    pub(crate) notes: Notes,
    /// Where it is marked to run alone, and how many suites further out that is.
    pub(crate) focus: Option<(Place, usize)>,
    pub(crate) kind: TestKind,
    /// Its full title, or each of them if a loop or a helper declares it several times.
    pub(crate) titles: Vec<String>,
    /// Its body has no statement.
    pub(crate) is_empty: bool,
    /// It was too large to analyse in full.
    pub(crate) is_cut_short: bool,
}

impl Test {
    pub(crate) fn title(&self) -> String {
        self.suites.iter().chain([&self.name]).map(String::as_str).collect::<Vec<_>>().join(" > ")
    }
}

/// Joins the tests that a loop declares from the same lines into one test with several rows.
pub(crate) fn merge_rows(tests: Vec<Test>) -> Vec<Test> {
    let mut merged: Vec<Test> = Vec::new();
    for mut test in tests {
        test.titles = vec![test.title()];
        let is_same_text =
            |it: &&mut Test| it.place.holds(&test.place) && test.place.holds(&it.place);
        let Some(first) = merged.last_mut().filter(is_same_text) else {
            merged.push(test);
            continue;
        };
        if first.name != test.name {
            let shared =
                first.name.chars().zip(test.name.chars()).take_while(|(own, other)| own == other);
            first.name = shared.map(|(letter, _)| letter).chain(['…']).collect();
        }
        first.titles.append(&mut test.titles);
        first.assertions.append(&mut test.assertions);
        first.truisms += test.truisms;
        first.steps.append(&mut test.steps);
        first.notes.append(&mut test.notes);
        first.passed.append(&mut test.passed);
        first.focus = first.focus.take().or(test.focus);
        first.is_cut_short |= test.is_cut_short;
    }
    merged
}
