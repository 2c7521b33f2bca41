//! Starts a policy's checks with the tools on `PATH` and a cleared environment.

mod report_files;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::document::policy::{Check, Policy, REPORT_PLACEHOLDER};
use ah_core::execution::outcome::{Finished, Stream, Trouble};
use ah_core::execution::supervisor::Limits;
use ah_core::experiments::RunResult;
use ah_core::gate::tail::Tail;
use ah_core::gate::verification::Conditions;
use ah_core::reports::{MAX_REPORT_BYTES, TestReport};

use crate::process::{self, Cancellation, Launch, Sink};
use crate::scratch::Area;
use crate::{files, tools};
use report_files::ReportFiles;

pub struct Launcher<'a> {
    policy: &'a Policy,
    cancellation: &'a Cancellation,
    inherited: BTreeMap<String, OsString>,
}

impl<'a> Launcher<'a> {
    pub fn new(policy: &'a Policy, cancellation: &'a Cancellation) -> Self {
        let named =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        Self {
            policy,
            cancellation,
            inherited: named.filter(|(name, _)| policy.passes_variable(name)).collect(),
        }
    }

    pub fn conditions(&self) -> Conditions {
        let text =
            |(name, value): (&String, &OsString)| (name.clone(), value.to_string_lossy().into());
        Conditions {
            execution_supported: process::SUPPORTED,
            inherited: self.inherited.iter().map(text).collect(),
        }
    }

    /// Where the check's program is, for the project, or a copy of it, at `root`.
    pub fn program(&self, check: &Check, root: &Path) -> Result<PathBuf> {
        let search_path =
            self.environment(check).remove(&OsString::from("PATH")).unwrap_or_default();
        tools::find(check.program(), &search_path, &files::locate(root, &check.cwd)).ok_or_else(
            || {
                let place = if check.names_a_path() { "an executable file" } else { "on PATH" };
                let cause = format!(
                    "the check `{}` needs `{}`, which is not {place}",
                    check.id,
                    check.program().escape_debug()
                );
                Error::new(ErrorCode::ToolInvalid, cause)
                    .help("install it, or activate the environment that has it")
            },
        )
    }

    /// Runs a check in the project, or in a copy of it, at `root`, and reads the report that it leaves.
    pub fn run(&self, check: &Check, root: &Path) -> Result<RunResult> {
        let area = check.has_report_placeholder().then(Area::temporary).transpose();
        let area =
            area.map_err(files::failed("make a folder for the report in", &std::env::temp_dir()))?;
        let fresh = area.as_ref().map(|area| area.path.join("report"));
        let pattern = check.report.as_ref().and_then(|report| report.path.as_deref());
        let report_files = match (&fresh, pattern) {
            (Some(path), _) => Some(ReportFiles::at(path)),
            (None, pattern) => pattern.map(|pattern| ReportFiles::matching(root, pattern)),
        };
        let launched =
            fresh.map_or_else(|| check.clone(), |path| filled(check, REPORT_PLACEHOLDER, &path));

        let keeps_stdout = check.report.is_some() && report_files.is_none();
        let (mut tail, mut stdout) = (Tail::default(), Vec::new());
        let finished = self.supervise(&launched, root, &mut |stream, bytes| {
            tail.push(bytes);
            if keeps_stdout && stream == Stream::Stdout && stdout.len() <= MAX_REPORT_BYTES {
                stdout.extend_from_slice(bytes);
            }
        });
        let report = check.report.as_ref().map(|report| {
            let contents = report_files.map_or(Ok(vec![stdout]), ReportFiles::read)?;
            TestReport::read(report.format, &contents, &root.to_string_lossy())
        });
        Ok(RunResult { finished, report, output: tail.shown() })
    }

    fn supervise(&self, check: &Check, root: &Path, sink: Sink) -> Finished {
        let launch = |program| Launch {
            program,
            arguments: check.argv.iter().skip(1).map(OsString::from).collect(),
            cwd: files::locate(root, &check.cwd),
            environment: self.environment(check),
            limits: Limits {
                timeout_ms: check.timeout_ms,
                max_output_bytes: check.max_output_bytes,
            },
        };
        match self.program(check, root) {
            _ if !process::SUPPORTED => Finished::without_process(Trouble::Unsupported),
            Ok(program) => process::run(&launch(program), self.cancellation, sink),
            Err(error) => Finished::without_process(Trouble::NotStarted(error.cause().into())),
        }
    }

    fn environment(&self, check: &Check) -> BTreeMap<OsString, OsString> {
        let inherited = self.inherited.iter().map(|(name, value)| (name.into(), value.clone()));
        let set = self.policy.variables_of(check);
        inherited.chain(set.map(|(name, value)| (name.into(), value.into()))).collect()
    }
}

/// `check`, with `path` wherever its `argv` or `env` has `placeholder`.
pub fn filled(check: &Check, placeholder: &str, path: &Path) -> Check {
    let mut check = check.clone();
    for text in check.argv.iter_mut().chain(check.env.values_mut()) {
        *text = text.replace(placeholder, &path.to_string_lossy());
    }
    check
}
