//! Starts a policy's checks with the tools on `PATH` and the variables that the policy passes on.

mod reminders;
mod report_files;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::ProjectPath;
use ah_core::document::policy::{Check, Policy, REPORT_PLACEHOLDER};
use ah_core::execution::outcome::{Finished, Stream, Trouble};
use ah_core::execution::supervisor::Limits;
use ah_core::experiments::RunResult;
use ah_core::gate::readers::Commit;
use ah_core::gate::tail::Tail;
use ah_core::gate::verification::Conditions;
use ah_core::reports::{MAX_REPORT_BYTES, TestReport};

use crate::area::Area;
use crate::gate::Gate;
use crate::process::{self, Cancellation, Launch, Namespace, Sink};
use crate::project::Project;
use crate::{files, tools};
use report_files::ReportFiles;

/// Where a check runs: in the working tree, in a copy, or at the working tree's path in a namespace.
pub struct Site<'a> {
    /// The project's root, as the check sees it.
    pub root: &'a Path,
    pub namespace: Option<&'a Arc<Namespace>>,
}

impl<'a> Site<'a> {
    pub fn at(root: &'a Path) -> Self {
        Self { root, namespace: None }
    }

    /// The path by which `ah` gets to what the check knows as `path`.
    fn reach(&self, path: &Path) -> Option<PathBuf> {
        self.namespace.map_or(Some(path.into()), |namespace| namespace.reach(path).ok())
    }
}

pub struct Launcher<'a> {
    project: &'a Project,
    policy: &'a Policy,
    cancellation: &'a Cancellation,
    inherited: BTreeMap<String, OsString>,
    /// The checks' `tool_folders` in which git tracks nothing. A change could bring its own tools
    /// in any other.
    tool_folders: BTreeSet<&'a ProjectPath>,
}

impl<'a> Launcher<'a> {
    pub fn new(gate: &'a Gate, cancellation: &'a Cancellation) -> Self {
        let policy = &gate.terms.governing.policy;
        let is_passed = |(name, value): &(String, OsString)| {
            policy.passes_variable(name, &value.to_string_lossy())
        };
        Self {
            project: &gate.project,
            policy,
            cancellation,
            tool_folders: untracked(gate, policy.checks.iter().flat_map(|it| &it.tool_folders)),
            inherited: own_variables().filter(is_passed).collect(),
        }
    }

    pub fn conditions(&self) -> Conditions {
        let text = |(name, value): (String, OsString)| (name, value.to_string_lossy().into());
        Conditions {
            execution_supported: process::SUPPORTED,
            variables: own_variables().map(text).collect(),
        }
    }

    pub fn checks(&self) -> &'a [Check] {
        &self.policy.checks
    }

    /// The check's environment, less any value that is not text.
    pub fn variables(&self, check: &Check) -> BTreeMap<String, String> {
        let text = |(name, value): (OsString, OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        self.environment(check).into_iter().filter_map(text).collect()
    }

    /// The absolute paths among the check's words and variables.
    pub fn named_paths(&self, check: &Check) -> Vec<PathBuf> {
        let texts = self.environment(check).into_values().chain(check.argv.iter().map(Into::into));
        let paths = texts.flat_map(|text| Vec::from_iter(env::split_paths(&text)));
        paths.filter(|path| path.is_absolute()).collect()
    }

    /// The folders of `PATH`, and that of the check's program in the working tree.
    pub fn program_folders(&self, check: &Check) -> Vec<PathBuf> {
        let program = self.program(check, &Site::at(&self.project.root)).ok();
        let own = program.and_then(|program| Some(program.parent()?.into()));
        env::split_paths(&self.search_path(check, &Site::at(&self.project.root)))
            .filter(|it| it.is_absolute())
            .chain(own)
            .collect()
    }

    /// Where the check's program is, as the check sees it.
    pub fn program(&self, check: &Check, site: &Site) -> Result<PathBuf> {
        let (search_path, cwd) =
            (self.search_path(check, site), files::locate(site.root, &check.cwd));
        let runs = |path: &PathBuf| {
            let found = site.reach(path).and_then(|path| fs::metadata(path).ok());
            found.is_some_and(|file| tools::is_program(&file))
        };
        tools::candidates(check.program(), &search_path, &cwd).find(runs).ok_or_else(|| {
            let place = if check.names_a_path() { "an executable file" } else { "on PATH" };
            let cause = format!(
                "the check `{}` needs `{}`, which is not {place}",
                check.id,
                check.program().escape_debug()
            );
            Error::new(ErrorCode::ToolInvalid, cause)
                .help("install it, or activate the environment that has it")
        })
    }

    /// Runs a check, and reads the report that it leaves.
    pub fn run(&self, check: &Check, site: &Site) -> Result<RunResult> {
        let area =
            check.has_report_placeholder().then(|| Area::temporary(self.project)).transpose()?;
        let fresh = area.as_ref().map(|area| area.path.join("report"));
        let pattern = check.report.as_ref().and_then(|report| report.path.as_deref());
        let report_files = match (&fresh, pattern) {
            (Some(path), _) => Some(ReportFiles::at(site, path)),
            (None, pattern) => pattern.map(|pattern| ReportFiles::matching(site, pattern)),
        };
        let launched =
            fresh.map_or_else(|| check.clone(), |path| filled(check, REPORT_PLACEHOLDER, &path));

        let keeps_stdout = check.report.is_some() && report_files.is_none();
        let (mut tail, mut stdout) = (Tail::default(), Vec::new());
        let finished = reminders::while_running(check, |hear| {
            self.supervise(&launched, site, &mut |stream, bytes| {
                hear(bytes);
                tail.push(bytes);
                if keeps_stdout && stream == Stream::Stdout && stdout.len() <= MAX_REPORT_BYTES {
                    stdout.extend_from_slice(bytes);
                }
            })
        });
        let report = check.report.as_ref().map(|report| {
            let contents = report_files.map_or(Ok(vec![stdout]), ReportFiles::read)?;
            TestReport::read(report.format, &contents, &site.root.to_string_lossy())
        });
        Ok(RunResult::new(finished, report, tail.shown()))
    }

    fn supervise(&self, check: &Check, site: &Site, sink: Sink) -> Finished {
        let mut environment = self.environment(check);
        if !check.tool_folders.is_empty() {
            environment.insert("PATH".into(), self.search_path(check, site));
        }
        let launch = |program| Launch {
            program,
            arguments: check.argv.iter().skip(1).map(OsString::from).collect(),
            cwd: files::locate(site.root, &check.cwd),
            environment,
            limits: Limits {
                timeout_ms: check.timeout_ms,
                max_output_bytes: check.max_output_bytes,
            },
            namespace: site.namespace.cloned(),
        };
        match self.program(check, site) {
            _ if !process::SUPPORTED => Finished::without_process(Trouble::Unsupported),
            Ok(program) => process::run(&launch(program), self.cancellation, sink),
            Err(error) => Finished::without_process(Trouble::NotStarted(error.cause().into())),
        }
    }

    fn search_path(&self, check: &Check, site: &Site) -> OsString {
        let path = self.environment(check).remove(&OsString::from("PATH")).unwrap_or_default();
        let own = check.tool_folders.iter().filter(|folder| self.tool_folders.contains(folder));
        let own = own.map(|folder| files::locate(site.root, folder));
        env::join_paths(own.chain(env::split_paths(&path))).unwrap_or(path)
    }

    fn environment(&self, check: &Check) -> BTreeMap<OsString, OsString> {
        let inherited = self.inherited.iter().map(|(name, value)| (name.into(), value.clone()));
        let set = self.policy.variables_of(check);
        inherited.chain(set.map(|(name, value)| (name.into(), value.into()))).collect()
    }
}

fn own_variables() -> impl Iterator<Item = (String, OsString)> {
    env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)))
}

/// Those of `folders` that are neither in HEAD nor reached through a link that is.
fn untracked<'a>(
    gate: &Gate,
    folders: impl Iterator<Item = &'a ProjectPath>,
) -> BTreeSet<&'a ProjectPath> {
    let head = LazyCell::new(|| gate.repository.files_at(gate.repository.head));
    folders
        .filter(|folder| head.as_ref().is_ok_and(|head| head.lacks(folder).unwrap_or(false)))
        .collect()
}

/// `check`, with `path` wherever its `argv` or `env` has `placeholder`.
fn filled(check: &Check, placeholder: &str, path: &Path) -> Check {
    let mut check = check.clone();
    for text in check.argv.iter_mut().chain(check.env.values_mut()) {
        *text = text.replace(placeholder, &path.to_string_lossy());
    }
    check
}
