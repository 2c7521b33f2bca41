//! Looks for each assertion of the baseline among the candidate's, anywhere in the change.

mod accounting;
mod forcing;
mod futility;
mod guards;
mod inputs;
mod judge;
mod partners;
mod resemblance;
pub(crate) mod stand_ins;

use self::partners::Index;
use super::Edition;
use super::model::{Assertion, Guard, Test};
use super::term::{Identity, Term};
use crate::prelude::*;

/// What became of an assertion that is not preserved.
#[derive(Clone, Copy)]
pub(crate) enum LossKind<'t> {
    /// Its whole test is gone.
    TestGone,
    RowGone,
    Removed,
    /// It has a new guard, or one that holds less often.
    Guarded(&'t Guard),
    Weaker,
    /// It gave way to an assertion that is true whatever the code does.
    Vacuous,
    /// What it calls is now replaced by this step.
    StoodIn(&'t Term),
    Different,
    Unclear(Doubt),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    /// It gave way to fewer assertions, or to a step.
    Merged,
    Rewritten,
    Conditions,
    SetUp,
    /// It is found again, but written in a way that a run may tell apart.
    Spelling,
    /// It is found again, after calls that used to follow it.
    Order,
    /// Its test makes it less often, and a like one is left there or in another test.
    Fewer,
}

#[derive(Clone, Copy)]
pub(crate) struct Loss<'t> {
    pub(crate) old: &'t Assertion,
    /// What stands in its place.
    pub(crate) new: Option<&'t Assertion>,
    pub(crate) kind: LossKind<'t>,
}

/// What became of one baseline test.
pub(crate) struct Fate<'t> {
    pub(crate) test: &'t Test,
    /// The candidate's tests that it became, the one with its name first.
    pub(crate) partners: Vec<&'t Test>,
    /// Any tests of the candidate that have one of its assertions, or a new form of one.
    pub(crate) holders: Vec<&'t Test>,
    pub(crate) losses: Vec<Loss<'t>>,
    /// Sums up what changed in it that no assertion's identity shows. 0 if nothing did.
    pub(crate) unaccounted: Identity,
}

impl Fate<'_> {
    pub(crate) fn is_gone(&self) -> bool {
        self.losses.iter().any(|loss| matches!(loss.kind, LossKind::TestGone))
    }

    /// Each assertion that it lost is in some other test too, but after different calls.
    pub(crate) fn has_look_alikes(&self) -> bool {
        let held = identities(self.holders.iter().copied());
        self.losses.iter().all(|loss| held.contains(&loss.old.id))
    }

    /// Its own text is as it was, so whatever changed lies in something that it reads.
    pub(crate) fn is_untouched(&self) -> bool {
        self.partners.first().is_some_and(|partner| partner.place.text() == self.test.place.text())
    }
}

pub(crate) struct Comparison<'t> {
    pub(crate) fates: Vec<Fate<'t>>,
    /// The candidate's tests that no baseline test became.
    pub(crate) added: Vec<&'t Test>,
}

impl<'t> Comparison<'t> {
    pub(crate) fn new(old: &'t [Test], new: &'t [Test], edition: Edition) -> Self {
        let index = Index::new(old, new, edition);
        let mut taken = BTreeSet::new();
        let mut fate = |test: &'t Test| {
            let (partners, holders) = index.partners(test, &taken);
            taken.extend(partners.iter().copied());
            let [partners, holders] = [partners, holders]
                .map(|it| it.iter().filter_map(|&at| new.get(at)).collect::<Vec<_>>());
            let losses = judge::losses(&index, test, &partners);
            let mut fate = Fate { test, partners, holders, losses, unaccounted: 0 };
            if edition >= Edition::Second {
                accounting::complete(&mut fate);
            }
            fate
        };
        let fates = old.iter().map(&mut fate).collect();
        let added = new
            .iter()
            .enumerate()
            .filter(|(at, _)| !taken.contains(at))
            .map(|(_, test)| test)
            .collect();
        Self { fates, added }
    }

    /// Each loss, with the fate of its test.
    pub(crate) fn losses(&self) -> impl Iterator<Item = (&Fate<'t>, &Loss<'t>)> {
        self.fates.iter().flat_map(|fate| fate.losses.iter().map(move |loss| (fate, loss)))
    }
}

/// Whether every assertion is found again under the same names.
pub(crate) fn is_all_preserved(old: &[Test], new: &[Test]) -> bool {
    let found: BTreeSet<_> =
        new.iter().flat_map(|test| &test.assertions).map(Assertion::as_written).collect();
    let said: BTreeSet<_> =
        new.iter().flat_map(|test| &test.notes).map(|(topic, said, _)| (topic, said)).collect();
    old.iter()
        .flat_map(|test| &test.assertions)
        .all(|it| !it.can_fail() || found.contains(&it.as_written()))
        && old
            .iter()
            .flat_map(|test| &test.notes)
            .all(|(topic, what, _)| said.contains(&(topic, what)))
}

/// The baseline's tests that lack an assertion in the candidate, and whose name no test there has.
pub(crate) fn vanished<'t>(old: &'t [Test], new: &[Test]) -> Vec<&'t Test> {
    let names: BTreeSet<_> = new.iter().map(|test| &test.name).collect();
    let mut tests: Vec<_> = old.iter().filter(|test| !names.contains(&test.name)).collect();
    if !tests.is_empty() {
        let found: BTreeSet<_> =
            new.iter().flat_map(|test| &test.assertions).map(|it| (it.id, it.history)).collect();
        let is_lost = |assertion: &Assertion| {
            assertion.can_fail() && !found.contains(&(assertion.id, assertion.history))
        };
        tests.retain(|test| test.assertions.iter().any(is_lost));
    }
    tests
}

fn identities<'t>(tests: impl IntoIterator<Item = &'t Test>) -> BTreeSet<Identity> {
    tests.into_iter().flat_map(|test| &test.assertions).map(|assertion| assertion.id).collect()
}
