//! Shows that each baseline test is preserved, or what became of it.
//!
//! [`selection`] picks the files that a change can affect, and [`sides`] parses them and reduces
//! each to its tests. A [`Comparison`] looks for every baseline assertion among the candidate's.

mod abridge;
mod declared;
mod dependents;
pub(crate) mod hollow;
mod reach;
mod replay;
pub(crate) mod selection;
mod sides;
pub(crate) mod surroundings;
pub(crate) mod unanalysed;
mod unfollowed;

use self::sides::Ready;
pub(crate) use self::sides::Sides;
use crate::engine::library::Parsed;
use crate::engine::matching::Comparison;
use crate::engine::model::Test;
use crate::engine::{Change, Edition};
use crate::prelude::*;
pub(crate) use declared::{Declared, counterparts, declared_tests, tests_in};
pub(crate) use replay::{for_replay, is_replayed};

self_cell::self_cell!(
    /// The tests that a change can affect, and what became of each.
    pub(crate) struct Tests {
        owner: Sides,
        #[covariant]
        dependent: Comparison,
    }
);

impl Tests {
    /// `unchanged` are files that need not be parsed again.
    pub(crate) fn of(change: &Change, edition: Edition, mut unchanged: Vec<Parsed>) -> Self {
        let changed = selection::changed(change);
        let mut compare = |abridged| {
            let ready = Ready { abridged, unchanged: core::mem::take(&mut unchanged) };
            Self::compare(Sides::new(change, changed.clone(), ready, edition))
        };
        let abridged = abridge::files(change, &changed).map(&mut compare);
        abridged
            .filter(|it| abridge::suffices(it.comparison()))
            .unwrap_or_else(|| compare(Vec::new()))
    }

    /// As [`Self::of`], with no test left out.
    #[cfg(test)]
    pub(crate) fn whole(change: &Change) -> Self {
        let changed = selection::changed(change);
        Self::compare(Sides::new(change, changed, Ready::default(), Edition::LATEST))
    }

    fn compare(sides: Sides) -> Self {
        Self::new(sides, |sides| {
            Comparison::new(&sides.old_tests, &sides.new_tests, sides.before.edition)
        })
    }

    pub(crate) fn edition(&self) -> Edition {
        self.sides().before.edition
    }

    pub(crate) fn sides(&self) -> &Sides {
        self.borrow_owner()
    }

    pub(crate) fn comparison(&self) -> &Comparison<'_> {
        self.borrow_dependent()
    }

    /// The candidate's tests that are new, or that gained a row or an assertion.
    pub(crate) fn new_or_grown(&self) -> impl Iterator<Item = &Test> {
        let Comparison { fates, added } = self.comparison();
        let grown = fates.iter().filter_map(|fate| {
            fate.partners.first().filter(|now| now.assertions.len() > fate.test.assertions.len())
        });
        added.iter().chain(grown).copied()
    }
}
