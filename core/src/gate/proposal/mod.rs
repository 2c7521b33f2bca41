//! Works out how a project is tested, for `ah init` and for projects without a policy.
//!
//! The project's own commands are followed down to the runners that they start. Each runner then
//! proposes suites for each folder, and `choice` takes those that run test files which none has yet.

mod choice;
mod doubts;
pub mod judgelock;

#[cfg(test)]
mod tests;

use core::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use self::choice::Choice;
use crate::analysis::settings::{files_with_roles, unrun_notice, unrun_tests};
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::path::{ProjectPath, place};
use crate::base::text::plain_line;
use crate::base::wording::{command, some_of};
use crate::document::FormatVersion;
use crate::document::globs::Globs;
use crate::document::policy::{Check, Policy};
use crate::ecosystems::runners::registry;
use crate::engine::commands::Purpose;
use crate::engine::runner::Survey;
use crate::engine::settings::{Tree, options};
use crate::engine::{Change, Side, Trees};
use crate::prelude::*;

/// The policy that `ah init` writes. It has no checks if no way to test was found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    pub policy: Policy,
    /// What was chosen and why, a sentence each.
    pub choices: Vec<String>,
    offers: Vec<Offer>,
}

/// A check that is left to the owner, such as a linter or a suite that needs servers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Offer {
    check: Check,
    reason: String,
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
        Self { policy, choices, offers: self.offers }
    }

    /// Adds the checks on offer that have these ids.
    pub fn with(mut self, ids: &[String]) -> Result<Self> {
        for id in ids {
            let Some(index) = self.offers.iter().position(|it| it.check.id == *id) else {
                let ids: Vec<_> = self.offers.iter().map(|it| &it.check.id).collect();
                let help = match ids.is_empty() {
                    true => "nothing is on offer; add the check to the policy yourself".into(),
                    false => format!("on offer are: {}", some_of(&ids)),
                };
                let cause = format!("--with {}: no such check is on offer", id.escape_debug());
                return Err(Error::new(ErrorCode::Usage, cause).help(help));
            };
            let Offer { check, reason } = self.offers.remove(index);
            self.choices.push(format!("{id}: {reason}"));
            self.policy.checks.push(check);
        }
        Ok(self)
    }
}

/// Gives `judge` the project as it is, under `policy`. `trees` has the same files on both sides.
fn unchanged<R>(policy: &Policy, trees: &dyn Trees, judge: impl FnOnce(&Change) -> R) -> R {
    let layout = &crate::ecosystems::layout(&policy.integrity);
    judge(&Change { policy, layout, files: &[], trees })
}

/// `trees` has the working tree on both sides.
pub fn propose(trees: &dyn Trees) -> Proposal {
    let choice = unchanged(&Policy::with_checks(Vec::new()), trees, |change| {
        let (registry, files) = (&registry(), &files_with_roles(change));
        let survey = &Survey::new(Tree { change, side: Side::After }, registry, files);
        let mut choice = choice::choose(survey, files);
        offer_checkers(survey, &mut choice);
        choice
    });
    let sentence = |(check, reason): &(Check, String)| {
        let is_unseen = check.report.is_none() && !check.id.ends_with("build");
        let seen = "; it has no test report, so only its exit status is seen";
        format!("{}: {reason}{}", check.id, if is_unseen { seen } else { "" })
    };
    let choices = choice.checks.iter().map(sentence).chain(choice.notes).collect();
    let mut policy = Policy::with_checks(choice.checks.into_iter().map(|(it, _)| it).collect());
    policy.environment.inherit = true;
    policy.exclude = Globs::new(choice.left_behind.into_iter().collect()).unwrap_or_default();
    let offers = choice.offers.into_iter().map(|(check, reason)| Offer { check, reason }).collect();
    Proposal { policy, choices, offers }
}

/// Offers the linters and type checkers that CI starts outside any task.
fn offer_checkers(survey: &Survey, choice: &mut Choice) {
    let mut offered: BTreeSet<_> = choice.offers.iter().map(|(it, _)| it.id.clone()).collect();
    for stated in survey.stated.iter().filter(|it| it.run.purpose == Purpose::Lints) {
        let (context, words) = (&stated.run.context, options::split(&stated.run.line));
        let is_plain = |word: &String| !word.contains(['$', '*']) && !word.starts_with("--fix");
        if let Some(checker) = survey.registry.checkers().find(|it| it.options(&words).is_some())
            && stated.is_in_pipeline()
            && context.tasks.is_empty()
            && context.line.iter().all(is_plain)
            && !survey.folder(context.folder.clone()).names.is_empty()
        {
            let folder = survey.folder(context.folder.clone());
            let check = folder.check(&checker.name().to_lowercase(), &context.line);
            if offered.insert(check.id.clone()) {
                choice.offer((check, stated.reason_for(checker.name())));
            }
        }
    }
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
    /// The checks that `--with` adds.
    offers: Vec<Offer>,
    /// The test files that no required check runs.
    unrun_tests: Vec<ProjectPath>,
}

impl InitResult {
    /// A policy without checks is valid only if it says that it is meant so.
    pub fn new(Proposal { mut policy, mut choices, offers }: Proposal, trees: &dyn Trees) -> Self {
        if !policy.has_required_check() && !policy.integrity.allow_inspection_only {
            policy.integrity.allow_inspection_only = true;
            choices.push(
                "found no way to run tests, so changes are only inspected; add your command to \
                 `checks` and remove `integrity.allow_inspection_only`"
                    .into(),
            );
        }
        Self {
            format_version: FormatVersion,
            kind: InitResultKind,
            path: ProjectPath::from_listing(place::POLICY),
            unrun_tests: unchanged(&policy, trees, unrun_tests),
            policy,
            choices,
            offers,
        }
    }
}

impl fmt::Display for InitResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "Wrote {}", self.path)?;
        for choice in &self.choices {
            writeln!(formatter, "  {}", plain_line(choice))?;
            let chosen = |check: &&Check| choice.starts_with(&format!("{}: ", check.id));
            if let Some(check) = self.policy.checks.iter().find(chosen) {
                writeln!(formatter, "    $ {}", command(&check.argv))?;
            }
        }
        if !self.offers.is_empty() {
            writeln!(formatter, "Left out; `ah init --force --with ID` adds one:")?;
        }
        for Offer { check, reason } in &self.offers {
            writeln!(
                formatter,
                "  {}: {}\n    $ {}",
                check.id,
                plain_line(reason),
                command(&check.argv)
            )?;
        }
        if let Some(notice) = unrun_notice(&self.unrun_tests) {
            writeln!(formatter, "Note: {}", plain_line(&notice))?;
        }
        writeln!(formatter, "Next: read it, commit it, and run `ah verify`.")
    }
}
