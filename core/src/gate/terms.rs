//! The terms on which a change is judged.

use super::acceptance::{Acceptances, Venue};
use super::authority::Governing;
use super::baseline::Baseline;
use super::listing::{Binding, Scope};
use super::observation::Observation;
use super::pin::Pin;
use super::uncommitted::Beside;
use crate::engine::{Change, ChangedFile, Trees};

/// Where a change is judged, against which commit and under which policy. All of it is chosen
/// before the working tree is listed.
pub struct Terms {
    pub venue: Venue,
    pub pin: Option<Pin>,
    pub baseline: Baseline,
    pub beside: Beside,
    pub governing: Governing,
}

impl Terms {
    /// Whether caches and other state from earlier runs may be used. In CI, the change could have
    /// written them.
    pub fn trusts_local_state(&self) -> bool {
        self.venue == Venue::Local
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { policy: &self.governing.policy, layout: &self.governing.layout }
    }

    pub fn change<'a>(&'a self, files: &'a [ChangedFile], trees: &'a dyn Trees) -> Change<'a> {
        Change { policy: &self.governing.policy, layout: &self.governing.layout, files, trees }
    }

    pub fn acceptances<'a>(&'a self, trees: &'a dyn Trees, now_ms: u64) -> Acceptances<'a> {
        self.governing.acceptances(trees, self.venue, self.pin.as_ref(), now_ms)
    }

    pub fn binding(&self, seen: &Observation) -> Binding {
        let other_versions =
            seen.other_versions.iter().flat_map(|version| version.marks.clone()).collect();
        Binding::new(&seen.files, seen.source_digest, other_versions, self.pin.as_ref())
    }
}
