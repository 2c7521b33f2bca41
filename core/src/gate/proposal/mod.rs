//! Works out how a project is tested, for `ah init` and for projects without a policy.
//!
//! Hooks call this too, so it reads a few manifests and nothing else about the machine.

pub mod judgelock;

#[cfg(test)]
mod tests;

use core::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::path::{ProjectPath, place};
use crate::document::FormatVersion;
use crate::document::globs::Globs;
use crate::document::policy::{Check, Policy};
use crate::ecosystems::layout::is_dependency_or_cache_folder;
use crate::ecosystems::runners::registry;
use crate::engine::commands::Step;
use crate::engine::runner::{Folder, Proposed};
use crate::prelude::*;

pub use crate::engine::runner::Files;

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
        policy.environment.inherit = self.policy.environment.inherit;
        let excluded = [policy.exclude.patterns(), self.policy.exclude.patterns()].concat();
        policy.exclude = Globs::new(excluded).unwrap_or(policy.exclude);
        Self { policy, choices }
    }
}

pub fn propose(files: &dyn Files) -> Proposal {
    let (registry, mut proposed) = (registry(), Proposed::default());
    let look_in = |folder: &Folder, proposed: &mut Proposed| {
        registry.runners().for_each(|runner| (runner.propose)(folder, proposed));
    };
    let root = Folder::root(files, is_dependency_or_cache_folder);
    look_in(&root, &mut proposed);
    if proposed.checks.is_empty() {
        root.subprojects().for_each(|folder| look_in(&folder, &mut proposed));
    }
    let mut policy = Policy::with_checks(proposed.checks);
    policy.environment.inherit = true;
    policy.exclude = Globs::new(proposed.left_behind.into_iter().collect()).unwrap_or_default();
    Proposal { policy, choices: proposed.choices }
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
                let command = Step::of(&check.argv).to_string();
                let mut lines = command.lines();
                let first = printable(lines.next().unwrap_or_default());
                writeln!(formatter, "    $ {first}{}", lines.next().map_or("", |_| " …"))?;
            }
        }
        writeln!(formatter, "Next: read it, commit it, and run `ah verify`.")
    }
}
