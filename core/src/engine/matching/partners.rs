//! Which tests of the candidate a baseline test became.

use core::cell::OnceCell;

use super::resemblance::{has_like_name, is_related, test_features};
use crate::base::path::ProjectPath;
use crate::engine::Edition;
use crate::engine::model::{Assertion, Guard, Test};
use crate::engine::term::Identity;
use crate::prelude::*;

/// The most tests that are kept under one key. A key that more share does not tell them apart, and
/// trying them all would make matching quadratic.
const MAX_SHARED: usize = 32;

type Postings<K, V> = BTreeMap<K, Vec<V>>;

fn post<K: Ord, V>(postings: &mut Postings<K, V>, key: K, value: V) {
    let list = postings.entry(key).or_default();
    if list.len() < MAX_SHARED {
        list.push(value);
    }
}

fn posted<'p, K: Ord, V>(postings: &'p Postings<K, V>, key: &K) -> &'p [V] {
    postings.get(key).map_or(&[], Vec::as_slice)
}

pub(super) struct Index<'t> {
    pub(super) edition: Edition,
    new: &'t [Test],
    by_title: Postings<Title<'t>, usize>,
    by_assertion: Postings<Identity, usize>,
    /// The identity and history of each assertion.
    exact: BTreeSet<(Identity, Identity)>,
    /// The assertions that are in a test which did not have them.
    arrivals: BTreeSet<Identity>,
    /// Whether each test of the candidate has a title that its file did not have.
    is_newcomer: Vec<bool>,
    newcomers_by_name: Postings<&'t str, usize>,
    newcomers_by_claim: BTreeMap<Identity, &'t Assertion>,
    /// The assertions that the baseline did not have, with their tests.
    fresh_by_subject: Postings<Identity, (usize, &'t Assertion)>,
    /// For each test that was added or removed, the nearest test above it that both sides have. Two
    /// tests with the same anchor stand in the same place.
    anchors: BTreeMap<Title<'t>, Title<'t>>,
    similar: OnceCell<Similar>,
}

type Title<'t> = (&'t ProjectPath, &'t str);

struct Similar {
    by_feature: Postings<Identity, usize>,
    features: BTreeMap<usize, BTreeSet<Identity>>,
}

impl<'t> Index<'t> {
    pub(super) fn new(old: &'t [Test], new: &'t [Test], edition: Edition) -> Self {
        let old_titles: BTreeSet<_> = old.iter().flat_map(titles).collect();
        let old_assertions: BTreeSet<_> =
            old.iter().flat_map(|test| &test.assertions).map(|it| it.id).collect();
        let mut old_tests: Postings<_, &Test> = BTreeMap::new();
        for test in old {
            titles(test).take(1).for_each(|title| post(&mut old_tests, title, test));
        }
        let mut index = Self {
            edition,
            new,
            by_title: BTreeMap::new(),
            by_assertion: BTreeMap::new(),
            exact: BTreeSet::new(),
            arrivals: BTreeSet::new(),
            is_newcomer: Vec::new(),
            newcomers_by_name: BTreeMap::new(),
            newcomers_by_claim: BTreeMap::new(),
            fresh_by_subject: BTreeMap::new(),
            anchors: BTreeMap::new(),
            similar: OnceCell::new(),
        };
        for (at, test) in new.iter().enumerate() {
            titles(test).for_each(|title| post(&mut index.by_title, title, at));
            let is_newcomer = titles(test).all(|title| !old_titles.contains(&title));
            index.is_newcomer.push(is_newcomer);
            if is_newcomer {
                post(&mut index.newcomers_by_name, &test.name, at);
                index
                    .newcomers_by_claim
                    .extend(test.assertions.iter().map(|it| (it.claim.term.id, it)));
            }
            let was = titles(test).take(1).flat_map(|title| posted(&old_tests, &title));
            let had: BTreeSet<_> =
                was.flat_map(|it| &it.assertions).map(|assertion| assertion.id).collect();
            for assertion in &test.assertions {
                post(&mut index.by_assertion, assertion.id, at);
                index.exact.insert((assertion.id, assertion.history));
                if !had.contains(&assertion.id) {
                    index.arrivals.insert(assertion.id);
                }
                if !old_assertions.contains(&assertion.id) && assertion.claim.subject.has_call {
                    post(&mut index.fresh_by_subject, assertion.claim.subject.id, (at, assertion));
                }
            }
        }
        for side in [old, new] {
            let mut last = None;
            for title @ (path, _) in side.iter().filter_map(|test| titles(test).next()) {
                if old_titles.contains(&title) && index.by_title.contains_key(&title) {
                    last = Some(title);
                } else {
                    let anchor = last.filter(|(own, _)| *own == path).unwrap_or((path, ""));
                    index.anchors.insert(title, anchor);
                }
            }
        }
        index
    }

    /// Whether `new` stands where `old` stood.
    fn takes_place_of(&self, new: &Test, old: &Test) -> bool {
        let anchor = |test| self.anchors.get(&titles(test).next()?).copied();
        anchor(old).is_some_and(|own| Some(own) == anchor(new))
    }

    /// Whether some test has this assertion, or one that looks like it.
    pub(super) fn has(&self, assertion: &Assertion) -> bool {
        self.by_assertion.contains_key(&assertion.id)
    }

    /// As [`Self::has`], but for the `partners` of the assertion's own test.
    pub(super) fn has_elsewhere(&self, assertion: &Assertion, partners: &[&Test]) -> bool {
        let mut holders =
            posted(&self.by_assertion, &assertion.id).iter().filter_map(|&at| self.new.get(at));
        holders.any(|holder| !partners.iter().any(|&partner| core::ptr::eq(partner, holder)))
    }

    /// The assertions of `test` that the candidate lacks. If you delete `assert f(1) == 2` and
    /// another test already had the same line, it counts as kept only when both tests make the same
    /// calls.
    pub(super) fn missing(&self, test: &'t Test, partners: &[&Test]) -> Vec<&'t Assertion> {
        let (mut seen, key) =
            (BTreeSet::new(), |assertion: &Assertion| (assertion.id, assertion.history));
        let mut assertions: Vec<_> =
            test.assertions.iter().filter(|it| it.can_fail() && seen.insert(key(it))).collect();
        // A step that ended the test still runs when an assertion is added after it.
        assertions
            .retain(|it| !partners.iter().any(|partner| partner.passed.contains(&it.as_written())));
        let own = || partners.iter().flat_map(|it| &it.assertions);
        let kept: BTreeSet<_> = own().map(|assertion| assertion.id).collect();
        let guarded: BTreeSet<_> =
            own().filter(|it| !it.guards.is_empty()).map(|it| it.claim.term.id).collect();
        // An assertion may be deleted if another test has a copy, but skipping it is still a loss.
        let is_off = |assertion: &Assertion| assertion.guards.iter().any(Guard::never_holds);
        let is_test_off = own().next().is_some() && own().all(is_off);
        let is_switched_off = |it: &Assertion| {
            !kept.contains(&it.id) && (is_test_off || guarded.contains(&it.claim.term.id))
        };
        assertions.retain(|assertion| {
            !self.exact.contains(&key(assertion)) || is_switched_off(assertion)
        });
        if assertions.is_empty() {
            return assertions;
        }
        let mut stock = BTreeMap::new();
        for assertion in own().filter(|it| !seen.contains(&key(it))) {
            *stock.entry(assertion.id).or_insert(0_usize) += 1;
        }
        let mut reported = BTreeSet::new();
        assertions.retain(|assertion| {
            let left = stock.entry(assertion.id).or_default();
            let is_found = *left > 0 || self.arrivals.contains(&assertion.id);
            *left = left.saturating_sub(1);
            !is_found && reported.insert(assertion.id)
        });
        assertions
    }

    /// The assertions that the `partners` of `test` make less often than it did, and that no test
    /// gained. One that looks like a repeat, or as if it could not fail, may have been neither.
    pub(super) fn thinned(&self, test: &'t Test, partners: &[&Test]) -> Vec<&'t Assertion> {
        let own = || partners.iter().flat_map(|it| &it.assertions).map(|it| it.id);
        if own().eq(test.assertions.iter().map(|it| it.id)) {
            return Vec::new();
        }
        let holders = test.assertions.iter().flat_map(|it| posted(&self.by_assertion, &it.id));
        let mut holders = holders.filter_map(|&at| self.new.get(at));
        if partners.is_empty() && holders.any(|copy| copy.titles == test.titles) {
            return Vec::new();
        }
        let mut stock = BTreeMap::new();
        own().for_each(|id| *stock.entry(id).or_insert(0_isize) += 1);
        let is_short = |assertion: &&Assertion| {
            let left = stock.entry(assertion.id).or_default();
            *left -= 1;
            *left == -1 && !self.arrivals.contains(&assertion.id)
        };
        let made = test.assertions.iter().filter(|it| it.is_explicit() && !it.is_dead());
        made.filter(is_short).collect()
    }

    /// The assertions of the candidate, in any test, that are new and about the same thing.
    pub(super) fn fresh_like(&self, assertion: &Assertion) -> impl Iterator<Item = &'t Assertion> {
        posted(&self.fresh_by_subject, &assertion.claim.subject.id)
            .iter()
            .map(|(_, assertion)| *assertion)
    }

    /// The same claim in a new test, which may have been split off.
    pub(super) fn split_off(&self, assertion: &Assertion) -> Option<&'t Assertion> {
        self.newcomers_by_claim.get(&assertion.claim.term.id).copied().filter(|it| !it.is_dead())
    }

    fn is_newcomer(&self, at: usize) -> bool {
        self.is_newcomer.get(at) == Some(&true)
    }

    /// A test's partners, and all the tests that hold one of its assertions or a new form of one.
    /// `taken` are the partners of earlier tests.
    pub(super) fn partners(
        &self,
        test: &Test,
        taken: &BTreeSet<usize>,
    ) -> (Vec<usize>, Vec<usize>) {
        let by_title =
            test.titles.iter().flat_map(|it| self.by_title.get(&(test.place.path(), it.as_str())));
        let mut partners = unique(by_title.flatten().copied());
        let holders = unique(
            test.assertions.iter().flat_map(|it| posted(&self.by_assertion, &it.id)).copied(),
        );
        if partners.len() > 1 {
            // Several tests have its title. It is the one with its text, if there is one.
            let is_same = |at: &usize| {
                self.new.get(*at).is_some_and(|it| it.place.text() == test.place.text())
            };
            let is_free = |at: &usize| self.edition < Edition::Second || !taken.contains(at);
            if partners.iter().any(is_free) && partners.iter().any(is_same) {
                // One test that stayed cannot stand for its twin too.
                partners.retain(is_free);
            }
            partners = partners.iter().copied().find(is_same).map_or(partners, |same| vec![same]);
        }
        if !partners.is_empty() {
            return (partners, holders);
        }
        let missing: Vec<_> =
            test.assertions.iter().filter(|it| it.can_fail() && !self.has(it)).collect();
        let named = posted(&self.newcomers_by_name, &test.name.as_str());
        let mut named: Vec<_> = named
            .iter()
            .copied()
            .filter(|at| !missing.is_empty() || holders.contains(at))
            .collect();
        // In a file that moved, the suites tell a test from its namesakes.
        let has_suites = |at: &usize| self.new.get(*at).is_some_and(|it| it.suites == test.suites);
        if self.edition >= Edition::Second
            && !test.suites.is_empty()
            && named.iter().any(has_suites)
        {
            named.retain(has_suites);
        }
        let alike =
            missing.iter().flat_map(|it| posted(&self.fresh_by_subject, &it.claim.subject.id));
        let alike = alike.map(|(at, _)| *at);
        let partners = match (missing.is_empty(), named.as_slice()) {
            (true, [_, ..]) => named,
            (true, _) => holders.iter().copied().filter(|&at| self.is_newcomer(at)).collect(),
            (false, [only]) => vec![*only],
            (false, _) => {
                let alike = alike.clone().filter(|&at| self.is_newcomer(at));
                self.most_similar(test, &unique(alike.chain(named)))
            }
        };
        (partners, unique(holders.into_iter().chain(alike)))
    }

    /// The newcomer that has the most in common with `test`, if that is enough to be a rewrite.
    fn most_similar(&self, test: &Test, likely: &[usize]) -> Vec<usize> {
        let similar = self.similar.get_or_init(|| {
            let newcomers = self.new.iter().enumerate().filter(|(at, _)| self.is_newcomer(*at));
            let features: BTreeMap<_, _> =
                newcomers.map(|(at, test)| (at, test_features(test))).collect();
            let mut by_feature = BTreeMap::new();
            for (&at, features) in &features {
                features.iter().for_each(|&feature| post(&mut by_feature, feature, at));
            }
            Similar { by_feature, features }
        });
        let own = test_features(test);
        let rare =
            own.iter().map(|it| posted(&similar.by_feature, it)).filter(|it| it.len() < MAX_SHARED);
        let score = |at: usize| {
            let other = similar.features.get(&at)?;
            let shared = own.intersection(other).count() as f64;
            // Several tests may be folded into one table, so what the new test adds weighs less.
            let score =
                shared / own.len().max(1) as f64 * 0.75 + shared / other.len().max(1) as f64 * 0.25;
            let score = score + if likely.contains(&at) { 0.3 } else { 0.0 };
            let new = self.new.get(at)?;
            let signs = [has_like_name(test, new), self.takes_place_of(new, test)];
            let score = score + 0.25 * signs.iter().filter(|&&sign| sign).count() as f64;
            let is_related = || self.edition < Edition::Second || is_related(test, new);
            (score >= 0.7 && is_related()).then_some((at, score))
        };
        let candidates = unique(likely.iter().chain(rare.flatten()).copied());
        let best = candidates.into_iter().filter_map(score).max_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(at, _)| at).into_iter().collect()
    }
}

fn titles(test: &Test) -> impl Iterator<Item = Title<'_>> {
    test.titles.iter().map(|title| (test.place.path(), title.as_str()))
}

fn unique(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut seen = BTreeSet::new();
    numbers.filter(|&number| seen.insert(number)).take(4 * MAX_SHARED).collect()
}
