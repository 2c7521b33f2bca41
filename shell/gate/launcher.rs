//! Starts a policy's checks with the tools on `PATH` and a cleared environment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ah_core::base::digest::Digest;
use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::document::policy::{Check, Policy};
use ah_core::execution::outcome::{Finished, Trouble};
use ah_core::execution::supervisor::Limits;
use ah_core::execution::tool::Fingerprint;
use ah_core::gate::cache;

use super::Gate;
use crate::process::{self, Cancellation, Launch, Sink};
use crate::{clock, files, snapshot, tools};

pub struct Launcher<'a> {
    policy: &'a Policy,
    cancellation: &'a Cancellation,
    inherited: BTreeMap<String, OsString>,
}

impl Gate {
    /// Looks for each check's program, as `verify` would.
    pub fn find_programs(&self) -> Result<Vec<Result<()>>> {
        let (policy, cancellation) = (&self.terms.governing.policy, Cancellation::on_signals()?);
        let launcher = Launcher::new(policy, &cancellation);
        let find = |check| launcher.program(check, &self.project.root).map(drop);
        Ok(policy.checks.iter().map(find).collect())
    }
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

    pub fn passed_variables(&self) -> Vec<String> {
        self.inherited.keys().cloned().collect()
    }

    /// The values that no record may hold.
    pub fn secrets(&self) -> Vec<String> {
        let named = self.inherited.iter().filter(|(name, _)| self.policy.names_variable(name));
        named.map(|(_, value)| value.to_string_lossy().into()).collect()
    }

    /// Where the check's program is, for the project, or a copy of it, at `root`.
    pub fn program(&self, check: &Check, root: &Path) -> Result<PathBuf> {
        let search_path =
            self.environment(check).remove(&OsString::from("PATH")).unwrap_or_default();
        tools::find(check.program(), &search_path, &files::locate(root, &check.cwd)).ok_or_else(
            || {
                let place = if names_a_path(check) { "an executable file" } else { "on PATH" };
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

    /// Refuses before anything runs if a program is not installed. One that is named by a path may
    /// yet be built by an earlier check.
    pub fn require_programs(&self, checks: &[&Check], root: &Path) -> Result<()> {
        let mut installed =
            checks.iter().filter(|check| process::SUPPORTED && !names_a_path(check));
        installed.try_for_each(|check| self.program(check, root).map(drop))
    }

    /// Runs a check in the project, or in a copy of it, at `root`.
    pub fn run(&self, check: &Check, root: &Path, sink: Sink) -> Finished {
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
        let set = self.policy.environment.set.iter().chain(&check.env);
        inherited.chain(set.map(|(name, value)| (name.into(), value.into()))).collect()
    }
}

fn names_a_path(check: &Check) -> bool {
    check.program().contains('/')
}

/// What the file system says about the tools now.
pub fn tool_stamps(tools: &[Fingerprint]) -> Option<Digest> {
    let stamp = |tool: &Fingerprint| {
        let still_there =
            files::canonical(tool.path.as_ref()).ok()? == Path::new(&tool.canonical_path);
        std::fs::metadata(&tool.canonical_path)
            .ok()
            .filter(|_| still_there)
            .map(|file| snapshot::stamp(&file))
    };
    cache::seal(&tools.iter().map(stamp).collect::<Option<Vec<_>>>()?, clock::now_ms())
}

/// The paths of the tools that are no longer as they were recorded.
pub fn changed_tools(tools: &[Fingerprint]) -> Vec<String> {
    tools.iter().filter(|tool| !tools::is_unchanged(tool)).map(|tool| tool.path.clone()).collect()
}
