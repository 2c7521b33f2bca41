//! Works out how a project is tested, for `ah init` and for projects without a policy.
//!
//! Hooks call this too, so it reads a few manifests and nothing else about the machine.

mod compiled;
pub mod judgelock;
pub(crate) mod node;

mod python;
pub(crate) mod runner;

#[cfg(test)]
mod tests;

use core::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::path::{ProjectPath, place};
use crate::document::FormatVersion;
use crate::document::globs::Globs;
use crate::document::policy::{Check, Policy, Report, ReportFormat};
use crate::ecosystems::layout::is_dependency_or_cache_folder;
use crate::prelude::*;

/// A folder with more subfolders than this is not searched for projects.
const MAX_SUBFOLDERS: usize = 64;

/// The working tree, lent by the caller. What cannot be read counts as absent.
pub trait Files {
    fn text(&self, path: &ProjectPath) -> Option<String>;

    /// The names directly inside `folder`, in byte order.
    fn names(&self, folder: &ProjectPath) -> Vec<String>;
}

/// The policy that `ah init` writes. It has no checks if no way to test was found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    pub policy: Policy,
    /// What was chosen and why, a sentence each.
    pub choices: Vec<String>,
}

impl Proposal {
    /// A converted JudgeLock policy takes this one's place, but for what it leaves open.
    #[must_use]
    pub fn under(self, judgelock::Converted { mut policy, notes }: judgelock::Converted) -> Self {
        let mut choices = vec![format!("converted {}", judgelock::FILE_NAME)];
        choices.extend(notes);
        if policy.checks.is_empty() && !policy.integrity.allow_inspection_only {
            policy.checks = self.policy.checks;
            choices.extend(self.choices);
        }
        let excluded = [policy.exclude.patterns(), self.policy.exclude.patterns()].concat();
        policy.exclude = Globs::new(excluded).unwrap_or(policy.exclude);
        Self { policy, choices }
    }
}

pub fn propose(files: &dyn Files) -> Proposal {
    let mut found = Found::default();
    let root = Folder::open(files, ProjectPath::ROOT);
    found.look_in(&root);
    if found.checks.is_empty() {
        root.subprojects().for_each(|folder| found.look_in(&folder));
    }
    let mut policy = Policy::with_checks(found.checks);
    policy.exclude = Globs::new(found.left_behind.into_iter().collect()).unwrap_or_default();
    Proposal { policy, choices: found.choices }
}

/// One folder that may hold a project.
struct Folder<'a> {
    files: &'a dyn Files,
    path: ProjectPath,
    names: Vec<String>,
}

impl<'a> Folder<'a> {
    fn open(files: &'a dyn Files, path: ProjectPath) -> Self {
        Self { files, names: files.names(&path), path }
    }

    fn enter(&self, name: &str) -> Self {
        Self::open(self.files, self.path.join(name))
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|present| present == name)
    }

    fn text(&self, name: &str) -> Option<String> {
        self.files.text(&self.path.join(name))
    }

    fn subfolders(&self) -> impl Iterator<Item = Self> {
        let plain =
            |name: &&String| !name.contains('.') && !is_dependency_or_cache_folder(name.as_bytes());
        let names = self.names.iter().filter(plain).take(MAX_SUBFOLDERS);
        names.map(|name| self.enter(name)).filter(|folder| !folder.names.is_empty())
    }

    fn subprojects(&self) -> impl Iterator<Item = Self> {
        let asides = ["doc", "docs", "example", "examples", "fixtures", "test", "tests", "vendor"];
        self.subfolders()
            .filter(move |folder| !asides.iter().any(|name| name.as_bytes() == folder.path.name()))
    }

    /// `pattern`, as a pattern from the project's root.
    fn pattern(&self, pattern: &str) -> String {
        ProjectPath::from_listing(globset::escape(&self.path.text())).join(pattern).text().into()
    }

    fn check(&self, name: &str, argv: &[&str]) -> Check {
        let id = if self.path.is_root() { name.into() } else { format!("{}:{name}", self.path) };
        let id = id.replace(|c: char| !c.is_alphanumeric() && !"-_.:/".contains(c), "-");
        let argv = argv.iter().map(|&word| word.into()).collect();
        Check { cwd: self.path.clone(), ..Check::new(id, argv) }
    }
}

#[derive(Default)]
struct Found {
    checks: Vec<Check>,
    choices: Vec<String>,
    /// What the runners write into the project, which git may not have been told to ignore.
    left_behind: BTreeSet<String>,
}

impl Found {
    fn look_in(&mut self, folder: &Folder) {
        let before = self.checks.len();
        for detect in
            [python::detect, node::detect, compiled::cargo, compiled::go, compiled::maven_or_gradle]
        {
            detect(folder, self);
        }
        if self.checks.len() == before {
            compiled::make(folder, self);
        }
    }

    fn add(&mut self, mut check: Check, reason: &str) {
        if self.checks.len() == crate::document::policy::MAX_CHECKS {
            return;
        }
        if self.checks.iter().any(|other| other.id == check.id) {
            check.id = format!("{}-{}", check.id, self.checks.len() + 1);
        }
        let seen = match check.report {
            Some(_) => "",
            None => "; it has no test report, so only its exit status is seen",
        };
        self.choices.push(format!("{}: {reason}{seen}", check.id));
        self.checks.push(check);
    }

    fn leaves(&mut self, folder: &Folder, patterns: &[&str]) {
        self.left_behind.extend(patterns.iter().map(|pattern| folder.pattern(pattern)));
    }
}

fn report(format: ReportFormat) -> Option<Report> {
    Some(Report { format, path: None })
}

crate::document_kind!(InitResultKind, "init-result");

/// What `ah init` wrote.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct InitResult {
    format_version: FormatVersion,
    kind: InitResultKind,
    path: ProjectPath,
    pub policy: Policy,
    /// What was chosen and why, a sentence each.
    choices: Vec<String>,
}

impl From<Proposal> for InitResult {
    /// A policy without checks is valid only if it says that it is meant so.
    fn from(Proposal { mut policy, mut choices }: Proposal) -> Self {
        if !policy.has_required_check() && !policy.integrity.allow_inspection_only {
            policy.integrity.allow_inspection_only = true;
            choices.push(
                "found no way to run tests, so changes are only inspected; add your command to \
                 `checks` and remove `integrity.allow_inspection_only`"
                    .into(),
            );
        }
        let path = ProjectPath::from_listing(place::POLICY);
        Self { format_version: FormatVersion, kind: InitResultKind, path, policy, choices }
    }
}

impl fmt::Display for InitResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printable = |text: &str| text.replace(char::is_control, " ");
        writeln!(formatter, "Wrote {}", self.path)?;
        for choice in &self.choices {
            writeln!(formatter, "  {}", printable(choice))?;
            let chosen = |check: &&Check| choice.starts_with(&format!("{}: ", check.id));
            if let Some(check) = self.policy.checks.iter().find(chosen) {
                let command = crate::engine::commands::Step::of(&check.argv).to_string();
                let mut lines = command.lines();
                let first = printable(lines.next().unwrap_or_default());
                writeln!(formatter, "    $ {first}{}", lines.next().map_or("", |_| " …"))?;
            }
        }
        writeln!(formatter, "Next: read it, commit it, and run `ah verify`.")
    }
}
