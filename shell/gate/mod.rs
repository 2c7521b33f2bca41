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

use ah_core::analysis::Facts;
use ah_core::base::error::Result;
use ah_core::base::path::{ProjectPath, place};
use ah_core::document::Document;
use ah_core::document::policy::Policy;
use ah_core::engine::Trees;
use ah_core::gate::acceptance::{Acceptances, Venue};
use ah_core::gate::authority::{Governing, Sources};
use ah_core::gate::baseline::Baseline;
use ah_core::gate::inspection::Inspection;
use ah_core::gate::pin::Pin;
use ah_core::gate::terms::Terms;

pub use ah_core::gate::observation::Observation;
pub use view::View;

use crate::git::{CommitFiles, Repository};
use crate::project::Project;
use crate::{clock, commands};
use store::Store;

/// A project with its baseline and policy chosen. Opening one reads no more than it takes to choose.
pub struct Gate {
    pub project: Project,
    pub repository: Repository,
    /// The baseline's files.
    pub before: CommitFiles,
    pub terms: Terms,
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
        let terms = Terms { venue, pin, baseline, governing };
        Ok(Self { project: project.clone(), repository, before, terms })
    }

    /// The baseline and the working tree. Without an observation, files are looked up as they are
    /// asked for, and ignore rules hide none of them.
    pub fn view<'a>(&'a self, observation: Option<&'a Observation>) -> View<'a> {
        View::new(&self.project.root, &self.before, observation.map(|seen| seen.files.as_slice()))
    }

    pub fn acceptances<'a>(&'a self, trees: &'a dyn Trees) -> Acceptances<'a> {
        self.terms.acceptances(trees, clock::now_ms())
    }

    pub fn inspect(&self, seen: &Observation) -> Result<Inspection> {
        Ok(self.inspect_keeping_facts(seen)?.0)
    }

    fn inspect_keeping_facts(&self, seen: &Observation) -> Result<(Inspection, Facts)> {
        self.view(Some(seen)).lend(|trees| {
            let facts = Facts::of(&self.terms.change(&seen.changes, trees));
            (Inspection::new(&self.terms, seen, trees, &facts, clock::now_ms()), facts)
        })
    }
}

/// For a command that is about to end: freeing each path would take a twentieth of its time.
pub fn abandon(seen: Observation) {
    std::mem::forget(seen);
}

fn policy_in(commit: &CommitFiles) -> Result<Option<Arc<[u8]>>> {
    let path = ProjectPath::from_listing(place::POLICY);
    let Some(blob) = commit.blob_id(&path)? else { return Ok(None) };
    let past_limit = || vec![0; Policy::MAX_BYTES + 1];
    Ok(Some(commit.content(&path, blob, Policy::MAX_BYTES)?.unwrap_or_else(past_limit).into()))
}
