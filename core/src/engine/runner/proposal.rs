//! What a runner is shown when `ah init` asks it for checks, and how it answers.

use crate::base::path::ProjectPath;
use crate::document::policy::{Check, MAX_CHECKS, Report, ReportFormat};
use crate::prelude::*;

/// A folder with more subfolders than this is not searched for projects.
const MAX_SUBFOLDERS: usize = 64;

/// The working tree, lent by the caller. What cannot be read counts as absent.
pub trait Files {
    fn text(&self, path: &ProjectPath) -> Option<String>;

    /// The names directly inside `folder`, in byte order.
    fn names(&self, folder: &ProjectPath) -> Vec<String>;
}

/// One folder that may hold a project.
pub(crate) struct Folder<'a> {
    files: &'a dyn Files,
    /// Tells the folders that hold only dependencies or caches.
    is_installed: fn(&[u8]) -> bool,
    pub(crate) path: ProjectPath,
    pub(crate) names: Vec<String>,
}

impl<'a> Folder<'a> {
    pub(crate) fn root(files: &'a dyn Files, is_installed: fn(&[u8]) -> bool) -> Self {
        let path = ProjectPath::ROOT;
        Self { files, is_installed, names: files.names(&path), path }
    }

    /// Any other folder of the project.
    pub(crate) fn open(&self, path: ProjectPath) -> Self {
        Self { names: self.files.names(&path), path, ..*self }
    }

    pub(crate) fn enter(&self, name: &str) -> Self {
        self.open(self.path.join(name))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.iter().any(|present| present == name)
    }

    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.files.text(&self.path.join(name))
    }

    pub(crate) fn subfolders(&self) -> impl Iterator<Item = Self> {
        let plain = |name: &&String| !name.contains('.') && !(self.is_installed)(name.as_bytes());
        let names = self.names.iter().filter(plain).take(MAX_SUBFOLDERS);
        names.map(|name| self.enter(name)).filter(|folder| !folder.names.is_empty())
    }

    pub(crate) fn subprojects(&self) -> impl Iterator<Item = Self> {
        let asides = ["doc", "docs", "example", "examples", "fixtures", "test", "tests", "vendor"];
        self.subfolders()
            .filter(move |folder| !asides.iter().any(|name| name.as_bytes() == folder.path.name()))
    }

    /// `pattern`, as a pattern from the project's root.
    pub(crate) fn pattern(&self, pattern: &str) -> String {
        ProjectPath::from_listing(globset::escape(&self.path.text())).join(pattern).text().into()
    }

    pub(crate) fn check(&self, name: &str, argv: &[&str]) -> Check {
        let id = if self.path.is_root() { name.into() } else { format!("{}:{name}", self.path) };
        let id = id.replace(|c: char| !c.is_alphanumeric() && !"-_.:/".contains(c), "-");
        let argv = argv.iter().map(|&word| word.into()).collect();
        Check { cwd: self.path.clone(), ..Check::new(id, argv) }
    }
}

/// What the runners have proposed so far.
#[derive(Default)]
pub(crate) struct Proposed {
    pub(crate) checks: Vec<Check>,
    /// What was chosen and why, a sentence each.
    pub(crate) choices: Vec<String>,
    /// What the runners write into the project, which git may not have been told to ignore.
    pub(crate) left_behind: BTreeSet<String>,
}

impl Proposed {
    /// Whether a runner has already been chosen for this folder, or for one below it.
    pub(crate) fn covers(&self, folder: &Folder) -> bool {
        self.checks.iter().any(|check| check.cwd.is_within(&folder.path))
    }

    pub(crate) fn add(&mut self, mut check: Check, reason: &str) {
        if self.checks.len() == MAX_CHECKS {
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
}

impl ReportFlags {
    pub(crate) fn new(format: ReportFormat, flags: &'static [&'static str]) -> Self {
        Self { format, flags, variable: None }
    }
}

/// `check`, with a report that it prints or writes to the place that it is given.
pub(crate) fn reporting(format: ReportFormat, check: Check) -> Check {
    Check { report: Some(Report { format, path: None }), ..check }
}
