//! What a runner is shown when `ah init` asks it for checks, and how it answers.

mod members;
mod set_up;
mod stated;
mod survey;

pub(crate) use self::members::{Members, Reading};
pub(crate) use self::set_up::ReportVariable;
pub(crate) use self::stated::{Stated, Weight, names_build, names_end_to_end};
pub(crate) use self::survey::{Folder, Survey};
use crate::document::policy::{Check, Report, ReportFormat};
use crate::engine::runner::{Runner, Tooling};
use crate::engine::settings::listed;
use crate::prelude::*;

/// Why a suite is proposed. Of two that run the same tests, the earlier kind is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grounds {
    /// It is what the project calls `test`.
    Main,
    /// The project's CI runs it.
    Stated,
    /// Most projects with these files are tested so.
    Usual,
    /// The project has a name for it, and nothing more speaks for it.
    Further,
    /// It runs tests in a way that cannot be followed.
    Unread,
    /// Only the test files point to it.
    Guess,
    /// It is left to the owner.
    Offer,
}

/// A way to run some of the tests.
pub(crate) struct Suite {
    pub(crate) grounds: Grounds,
    /// All of them or none are taken. Each has its reason.
    pub(crate) checks: Vec<(Check, String)>,
}

/// What one runner proposes for one folder.
#[derive(Default)]
pub(crate) struct Proposed {
    pub(crate) suites: Vec<Suite>,
    /// What the owner should know, a sentence each.
    pub(crate) notes: Vec<String>,
    /// What the runner writes into the project, which git may not have been told to ignore.
    pub(crate) left_behind: BTreeSet<String>,
    /// A workspace lists the folder, so it is no sample, whatever its name.
    pub(crate) is_member: bool,
    /// The suites that stand for a command of the project's, by their numbers.
    stated: BTreeMap<usize, Stated>,
}

impl Proposed {
    pub(crate) fn add(&mut self, grounds: Grounds, check: Check, reason: &str) {
        self.suites.push(Suite { grounds, checks: vec![(check, reason.into())] });
    }

    /// Adds `check` in the place of a command of the project's, with what that sets and builds.
    /// Where the project splits its tests among several runs, those are one suite.
    pub(crate) fn add_stated(&mut self, check: Check, stated: &Stated) {
        let (grounds, why_not) = stated.grounds();
        let (check, reason) = (stated.prepare(check), format!("{}{why_not}", stated.reason()));
        let other_part = self.stated.iter().find(|(_, other)| stated.complements(other));
        match other_part.and_then(|(&number, _)| self.suites.get_mut(number)) {
            Some(suite) if suite.checks.iter().any(|(it, _)| *it == check) => {}
            Some(suite) => suite.checks.push((check, reason)),
            None => {
                self.stated.insert(self.suites.len(), stated.clone());
                self.add(grounds, check, &reason);
            }
        }
    }

    /// Gives the other suites of `runner` what the project's own command sets up for it.
    pub(crate) fn share_set_up(&mut self, folder: &Folder, runner: &Runner, tooling: &Tooling) {
        if self.suites.is_empty() {
            return;
        }
        let is_meant = |started: &Runner| match runner.scripts {
            Some(_) => tooling.runners.iter().any(|it| core::ptr::eq(*it, started)),
            None => started.name == runner.name,
        };
        let is_own = |it: &&Stated| {
            it.run.runner.is_some_and(is_meant)
                && it.run.context.entrance.is_some()
                && it.grounds().0 <= Grounds::Stated
        };
        let own = folder.stated().filter(is_own).min_by_key(|it| it.grounds().0);
        let Some(own) = own.filter(|it| !(it.set_up.is_script && runner.scripts.is_some())) else {
            return;
        };
        for (number, suite) in self.suites.iter_mut().enumerate() {
            if suite.grounds != Grounds::Offer && !self.stated.contains_key(&number) {
                suite.checks.iter_mut().for_each(|(check, _)| _ = own.set_up.give(check));
            }
        }
    }

    /// Offers a task of the project's if its name says that it checks style or types.
    pub(crate) fn offer_if_lint(&mut self, folder: &Folder, name: &str, argv: &[&str]) {
        const NAMES: &str = "lint lintcheck typecheck typechecks checktypes checktype types tsc \
            testtypes linttypes mypy clippy vet formatcheck checkformat fmtcheck phpstan psalm";
        if listed(NAMES, &name.replace([':', '-', '_'], "")) {
            self.add(Grounds::Offer, folder.check(name, argv), "checks style or types");
        }
    }

    pub(crate) fn leaves(&mut self, folder: &Folder, patterns: &[&str]) {
        self.left_behind.extend(patterns.iter().map(|pattern| folder.pattern(pattern)));
    }
}

/// How to ask for a report when a project's own script starts the runner.
pub(crate) struct ReportFlags {
    pub(crate) format: ReportFormat,
    pub(crate) flags: &'static [&'static str],
    /// A variable and its value, for a runner that cannot be asked by a flag.
    pub(crate) variable: Option<(&'static str, String)>,
    /// The script's own flags that must go: they keep the runner waiting, or take its report.
    pub(crate) without: &'static [&'static str],
}

impl ReportFlags {
    pub(crate) fn new(format: ReportFormat, flags: &'static [&'static str]) -> Self {
        Self { format, flags, variable: None, without: &["--watch"] }
    }
}

/// `check`, with a report that it prints or writes to the place that it is given.
pub(crate) fn reporting(format: ReportFormat, check: Check) -> Check {
    Check { report: Some(Report { format, path: None }), ..check }
}
