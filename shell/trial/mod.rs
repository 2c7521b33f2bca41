//! Runs trials where they cannot harm the user's files: under an overlay, or else in a copy.

mod copy;
mod index;
#[cfg_attr(target_os = "linux", path = "overlay/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "no_overlay.rs")]
mod overlay;
mod tree;
mod written;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use ah_core::base::error::Result;
use ah_core::document::policy::Check;
use ah_core::ecosystems::scratch::adapt_to_overlay;
use ah_core::experiments::scratch::{Preference, Space};
use ah_core::experiments::{Trial, TrialResult};
use ah_core::gate::listing::File;

pub use overlay::keep_if_asked;
pub use written::written_since;

use crate::area::Area;
use crate::gate::Gate;
use crate::launch::{Launcher, Site};
use crate::process::Cancellation;
use crate::threads;
use copy::Replica;
use overlay::Overlay;
use tree::Staged;

pub fn preference() -> Result<Preference> {
    Preference::parse(&env::var_os(Preference::VARIABLE).unwrap_or_default().to_string_lossy())
}

pub struct Trials<'a> {
    gate: &'a Gate,
    launcher: &'a Launcher<'a>,
    cancellation: &'a Cancellation,
    preference: Preference,
    /// Made for the first trial that needs it, and used for the rest.
    replica: Option<Replica<'a>>,
}

impl<'a> Trials<'a> {
    pub fn new(
        gate: &'a Gate,
        launcher: &'a Launcher,
        cancellation: &'a Cancellation,
        preference: Preference,
    ) -> Self {
        Self { gate, launcher, cancellation, preference, replica: None }
    }

    /// The kind of trial that the policy's checks would get, found by mounting an overlay.
    pub fn space(&self) -> Result<Space> {
        let area = Area::temporary(&self.gate.project)?;
        let reason = match self.preference.against_overlay(self.launcher.checks()) {
            Some(reason) => reason,
            None => match self.mount(&area) {
                Ok(_) => return Ok(Space::Overlay),
                Err(cause) => self.preference.without_overlay(&cause.to_string())?,
            },
        };
        Ok(Space::Copy { reason })
    }

    /// `listing` is the candidate's. Trouble of `ah`'s own is an error, and never a result.
    pub fn run(&mut self, trial: &Trial, listing: &[File]) -> Result<TrialResult> {
        let area = Area::temporary(&self.gate.project)?;
        let result = self.run_in_best_space(trial, listing, &area);
        // An interruption or a full disk is the cause of whatever else went wrong.
        self.cancellation.proceed()?;
        if !result.as_ref().is_ok_and(all_passed) {
            area.require_room()?;
        }
        result
    }

    /// After the last trial: an error if one of them got out of its copy.
    pub fn finish(self) -> Result<()> {
        self.replica.as_ref().map_or(Ok(()), Replica::require_no_harm)
    }

    fn run_in_best_space(
        &mut self,
        trial: &Trial,
        listing: &[File],
        area: &Area,
    ) -> Result<TrialResult> {
        let version = Staged::new(&trial.tree, self.gate, &area.path.join("version"))?;
        match self.overlay_with(&version, trial, area)? {
            Some(overlay) => self.run_in_overlay(trial, &overlay, listing),
            None => self.run_in_copy(trial, &version, listing),
        }
    }

    /// An overlay that holds `version`, or `None` if the trial is to run in a copy.
    fn overlay_with(
        &self,
        version: &Staged,
        trial: &Trial,
        area: &Area,
    ) -> Result<Option<Overlay>> {
        if self.preference.against_overlay(trial.builds.iter().chain([&trial.check])).is_some() {
            return Ok(None);
        }
        let prepare = || {
            let overlay = self.mount(area)?;
            let root = overlay.namespace.reach(&self.gate.project.root)?;
            version.put(&root, Path::new("/")).map_err(|it| io::Error::other(it.cause()))?;
            io::Result::Ok(overlay)
        };
        match prepare() {
            Ok(overlay) => Ok(Some(overlay)),
            Err(cause) => self.preference.without_overlay(&cause.to_string()).map(|_| None),
        }
    }

    fn mount(&self, area: &Area) -> io::Result<Overlay> {
        let (project, layers) = (&self.gate.project, area.path.join("layers"));
        let named =
            self.launcher.checks().iter().flat_map(|check| self.launcher.named_paths(check));
        let linked =
            [&project.root, &project.checkout.root].into_iter().flat_map(|it| links_in(it));
        fs::create_dir(&layers)?;
        Overlay::mount(&layers, &project.checkout, &Vec::from_iter(named.chain(linked)))
    }

    fn run_in_overlay(
        &self,
        trial: &Trial,
        overlay: &Overlay,
        listing: &[File],
    ) -> Result<TrialResult> {
        let site =
            Site { namespace: Some(&overlay.namespace), ..Site::at(&self.gate.project.root) };
        run_recipe(self.launcher, trial, listing, &site, |check| {
            let mut check = Check { env: self.launcher.variables(check), ..check.clone() };
            adapt_to_overlay(&mut check);
            check
        })
    }

    fn run_in_copy(
        &mut self,
        trial: &Trial,
        version: &Staged,
        listing: &[File],
    ) -> Result<TrialResult> {
        threads::start_pool();
        let proceed = || self.cancellation.proceed();
        let replica = match &mut self.replica {
            Some(replica) => replica,
            none => none.insert(Replica::plan(self.gate, self.launcher, &proceed)?),
        };
        let (lacks, root) = (replica.hold(version, &proceed)?, replica.root());
        let adapt = |check: &Check| replica.adapt(check, listing);
        let site = Site { copy: Some(replica.top()), ..Site::at(&root) };
        Ok(TrialResult { lacks, ..run_recipe(self.launcher, trial, listing, &site, adapt)? })
    }
}

/// Runs the builds, however each ends, and then the check.
fn run_recipe(
    launcher: &Launcher,
    trial: &Trial,
    listing: &[File],
    site: &Site,
    adapt: impl Fn(&Check) -> Check,
) -> Result<TrialResult> {
    let run = |check: &Check| launcher.run(&adapt(check), site);
    let for_git = Site { opens_git: true, ..*site };
    index::record(&trial.tree, listing, |git| launcher.run(&adapt(git), &for_git))?;
    let builds = trial.builds.iter().map(run).collect::<Result<_>>()?;
    Ok(TrialResult { builds, run: run(&trial.check)?, lacks: Vec::new() })
}

fn all_passed(TrialResult { builds, run, .. }: &TrialResult) -> bool {
    builds.iter().chain([run]).all(|run| run.finished.outcome.passed())
}

fn links_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.is_symlink())
}
