//! Gathers what the completion gate decides on: the baseline, the policy and the working tree.

mod beyond;
mod hashing;
mod observe;
pub mod pinning;
mod status;
mod view;

use std::path::Path;

use ah_core::analysis::{Facts, Search};
use ah_core::base::error::Result;
use ah_core::base::path::{ProjectPath, place};
use ah_core::engine::Trees;
use ah_core::execution::sandbox::require_same_checkout;
use ah_core::gate::acceptance::{Acceptances, Venue};
use ah_core::gate::authority::{Governing, Sources, policy_in};
use ah_core::gate::baseline::{Baseline, Chosen};
use ah_core::gate::inspection::Inspection;
use ah_core::gate::listing::File;
use ah_core::gate::observation::Observation;
use ah_core::gate::pin::Pin;
use ah_core::gate::readers::{View, Viewer};
use ah_core::gate::terms::Terms;

use crate::git::{CommitFiles, Opening, Repository};
use crate::project::Project;
use crate::store::Store;
use crate::{clock, commands, threads};
use view::LazyTrees;

/// A project with its baseline and policy chosen. Opening one reads no more than it takes to choose.
pub struct Gate {
    pub project: Project,
    pub repository: Repository,
    /// The baseline's files.
    pub before: CommitFiles,
    /// For a project below the top of its checkout: the baseline's files from that top.
    checkout_before: Option<CommitFiles>,
    pub terms: Terms,
    is_merging: bool,
}

impl Gate {
    /// With the worktree's pin.
    pub fn local(project: &Project, base_ref: Option<&str>) -> Result<Self> {
        Self::open(project, Venue::Local, base_ref, Store::of(project).pin()?)
    }

    /// As [`Self::local`], for a hook that is to read the baseline's files at `paths`.
    pub fn for_writes(opening: Opening, paths: &[ProjectPath]) -> Result<Self> {
        let pin = Store::of(&opening.project).pin()?;
        opening.expect(pin.as_ref().and_then(|pin| pin.commit), paths);
        Self::choose(opening, Venue::Local, None, pin)
    }

    pub fn of_pull_request(folder: &Path, venue: Venue, base_ref: &str) -> Result<Self> {
        Self::open(&Project::at_base(folder, Some(base_ref))?, venue, Some(base_ref), None)
    }

    pub fn open(
        project: &Project,
        venue: Venue,
        base_ref: Option<&str>,
        pin: Option<Pin>,
    ) -> Result<Self> {
        let opening = Opening::new(project)?;
        // While git starts.
        threads::start_pool();
        Self::choose(opening, venue, base_ref, pin)
    }

    fn choose(
        opening: Opening,
        venue: Venue,
        base_ref: Option<&str>,
        pin: Option<Pin>,
    ) -> Result<Self> {
        opening.expect(
            pin.as_ref().and_then(|pin| pin.commit),
            &[ProjectPath::from_listing(place::POLICY)],
        );
        let project = &opening.project.clone();
        if venue == Venue::Local {
            require_same_checkout(&project.prefix(), Store::of(project).note_of_place())?;
        }
        let repository = Repository::new(opening)?;
        let pin = pin.map(|pin| pin.here(&repository)).transpose()?;
        let Chosen { baseline, amendments, beside, is_merging, route } =
            Baseline::choose(&repository, repository.head, base_ref, pin.as_ref())?;
        route.iter().for_each(|route| Store::of(project).save_route(route));
        let before = repository.files_at(baseline.commit)?.with(amendments);
        let committed = match baseline.policy_commit {
            same if same == baseline.commit => policy_in(&before)?,
            other => policy_in(&repository.files_at(other)?)?,
        };
        let governing = LazyTrees::new(&project.root, &before, None).lend(|trees| {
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
        let checkout_before = repository.checkout_files_at(baseline.commit)?;
        let terms = Terms { venue, pin, baseline, beside, governing };
        let project = project.clone();
        Ok(Self { project, repository, before, checkout_before, terms, is_merging })
    }

    /// The baseline and the working tree. Without an observation, files are looked up as they are
    /// asked for, and ignore rules hide none of them.
    pub fn view<'a>(&'a self, observation: Option<&'a Observation>) -> LazyTrees<'a> {
        self.trees(observation.map(|seen| seen.files.as_slice()))
    }

    fn trees<'a>(&'a self, listing: Option<&'a [File]>) -> LazyTrees<'a> {
        let top = &self.project.checkout.root;
        let whole = |before| (self.project.prefix(), LazyTrees::new(top, before, None));
        LazyTrees::new(&self.project.root, &self.before, listing)
            .within(self.checkout_before.as_ref().map(whole))
    }

    pub fn acceptances<'a>(&'a self, trees: &'a dyn Trees) -> Acceptances<'a> {
        self.terms.acceptances(trees, clock::now_ms())
    }

    pub fn inspect(&self, seen: &Observation) -> Result<Inspection> {
        self.inspect_within(seen, Search::Everywhere)
    }

    fn inspect_within(&self, seen: &Observation, search: Search) -> Result<Inspection> {
        self.view(Some(seen)).lend(|trees| {
            let facts = Facts::within(&self.terms.change(&seen.changes, trees), search);
            Inspection::new(&self.terms, seen, trees, &facts, clock::now_ms())
        })
    }
}

impl Viewer for Gate {
    fn view_of<'a>(&'a self, listing: &'a [File]) -> Box<dyn View + 'a> {
        Box::new(self.trees(Some(listing)))
    }
}

/// For a command that is about to end: freeing each path would take a twentieth of its time.
pub fn abandon(seen: Observation) {
    std::mem::forget(seen);
}
