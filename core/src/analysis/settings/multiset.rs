//! Counts items, for setting what one side has off against the other.

use crate::prelude::*;

pub(super) struct Multiset<K>(BTreeMap<K, usize>);

impl<K: Ord> Multiset<K> {
    /// Takes one out, and says whether there was one.
    pub(super) fn take(&mut self, key: &K) -> bool {
        self.0.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    pub(super) fn left(&self) -> usize {
        self.0.values().sum()
    }
}

impl<K: Ord> FromIterator<K> for Multiset<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut counts = BTreeMap::new();
        keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        Self(counts)
    }
}
