//! Gathers what the completion gate decides on: the baseline, the policy and the working tree.

mod hashing;
mod launcher;
mod observe;
pub mod pinning;
mod status;
pub mod store;
pub mod verification;
mod view;

use std::sync::Arc;

use ah_core::base::error::Result;
use ah_core::base::path::{ProjectPath, place};
use ah_core::document::Document;
use ah_core::document::policy::Policy;
use ah_core::engine::{Change, ChangedFile, Overlay, Trees};
use ah_core::gate::acceptance::{Acceptances, Venue};
use ah_core::gate::authority::{Governing, Sources};
use ah_core::gate::baseline::Baseline;
use ah_core::gate::inspection::{Candidate, Inspection, Version};
use ah_core::gate::listing::{Binding, Scope};
use ah_core::gate::pin::Pin;

pub use observe::Observation;
pub use view::View;

use crate::git::{CommitFiles, Repository};
use crate::project::Project;
use crate::{clock, commands};
use store::Store;

/// A project with its baseline and policy chosen. Opening one reads no more than it takes to choose.
pub struct Gate {
    pub project: Project,
    pub venue: Venue,
    pub repository: Repository,
    pub pin: Option<Pin>,
    pub baseline: Baseline,
    /// The baseline's files.
    pub before: CommitFiles,
    pub governing: Governing,
}

impl Gate {
    /// With the worktree's pin.
    pub fn local(project: &Project, base_ref: Option<&str>) -> Result<Self> {
        Self::open(project, Venue::Local, base_ref, Store::of(project).pin()?)
    }

    pub fn open(
        project: &Project,
        venue: Venue,
        base_ref: Option<&str>,
        pin: Option<Pin>,
    ) -> Result<Self> {
        let repository = Repository::open(project)?;
        let baseline = Baseline::choose(&repository, repository.head, base_ref, pin.as_ref())?;
        let before = repository.files_at(baseline.commit)?;
        let committed = match baseline.policy_commit {
            same if same == baseline.commit => policy_in(&before)?,
            other => policy_in(&repository.files_at(other)?)?,
        };
        let governing = View::new(&project.root, &before, None).lend(|trees| {
            let detect = || Ok(commands::init::propose(&project.root)?.policy);
            let (baseline, pin, now_ms) = (&baseline, pin.as_ref(), clock::now_ms());
            Governing::choose(&Sources {
                baseline,
                committed,
                trees,
                pin,
                venue,
                detect: &detect,
                now_ms,
            })
        })??;
        Ok(Self { project: project.clone(), venue, repository, pin, baseline, before, governing })
    }

    /// The baseline and the working tree. Without an observation, files are looked up as they are
    /// asked for, and ignore rules hide none of them.
    pub fn view<'a>(&'a self, observation: Option<&'a Observation>) -> View<'a> {
        View::new(&self.project.root, &self.before, observation.map(|seen| seen.files.as_slice()))
    }

    pub fn change<'a>(&'a self, files: &'a [ChangedFile], trees: &'a dyn Trees) -> Change<'a> {
        Change { policy: &self.governing.policy, layout: &self.governing.layout, files, trees }
    }

    pub fn acceptances<'a>(&'a self, trees: &'a dyn Trees) -> Acceptances<'a> {
        self.governing.acceptances(trees, self.venue, self.pin.as_ref(), clock::now_ms())
    }

    pub fn binding(&self, seen: &Observation) -> Binding {
        let other_versions =
            seen.other_versions.iter().flat_map(|version| version.marks.clone()).collect();
        Binding::new(&seen.files, seen.source_digest, other_versions, self.pin.as_ref())
    }

    fn scope(&self) -> Scope<'_> {
        Scope { policy: &self.governing.policy, layout: &self.governing.layout }
    }

    pub fn inspect(&self, seen: &Observation) -> Result<Inspection> {
        self.view(Some(seen)).lend(|trees| {
            let overlays: Vec<_> = seen
                .other_versions
                .iter()
                .map(|other| Overlay { under: trees, files: other.contents.clone() })
                .collect();
            let versions = seen.other_versions.iter().zip(&overlays);
            let versions: Vec<_> = versions
                .map(|(other, trees)| Version { stage: other.stage, files: &other.changes, trees })
                .collect();
            let candidate = Candidate {
                working: self.change(&seen.changes, trees),
                listing: &seen.files,
                other_versions: &versions,
                unmerged: &seen.unmerged,
            };
            Inspection::new(&self.baseline, &self.governing, &candidate, &self.acceptances(trees))
        })
    }
}

fn policy_in(commit: &CommitFiles) -> Result<Option<Arc<[u8]>>> {
    let path = ProjectPath::from_listing(place::POLICY);
    let Some(blob) = commit.blob_id(&path)? else { return Ok(None) };
    let past_limit = || vec![0; Policy::MAX_BYTES + 1];
    Ok(Some(commit.content(&path, blob, Policy::MAX_BYTES)?.unwrap_or_else(past_limit).into()))
}
