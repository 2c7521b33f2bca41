//! Finds each of the baseline's runs among the candidate's, and judges how it differs.

use super::super::compare::{Comparison, Verdict};
use super::super::formats::Source;
use super::super::project::{Age, Project, Tree};
use super::super::setting::{Meaning, Settings};
use super::super::vocabulary::Tool;
use super::Outcome;
use super::run::{Purpose, Run};
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::Role;
use crate::prelude::*;
use crate::rules::{Detection, validation_script_changed as rule};

/// How many versions of a run are weighed, which keeps a huge workflow near linear.
const MAX_CANDIDATES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scrutiny {
    /// Everything that it starts counts.
    Check,
    /// Only its test runs count.
    Recipe,
    /// The same, and jobs are often moved behind actions that cannot be followed.
    Workflow,
}

pub(super) struct Matching<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) scrutiny: Scrutiny,
    pub(super) before: &'a [Run],
    pub(super) after: &'a [Run],
}

impl Run {
    fn is_version_of(&self, other: &Self) -> bool {
        self.purpose == other.purpose && self.name == other.name
    }

    fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (&self.context, &other.context);
        self.is_version_of(other)
            && self.options == other.options
            && (&own.folder, own.ignored, &own.condition)
                == (&others.folder, others.ignored, &others.condition)
    }

    fn shown(&self) -> &str {
        self.line.split(" -").next().unwrap_or_default()
    }

    /// The files of settings that it reads.
    fn sources(&self) -> Vec<Source> {
        let (tool, folder) = (self.options.tool, &self.context.folder);
        let named = self.options.with_meaning(Meaning::ConfigFile);
        let named = named.and_then(|setting| folder.resolve(setting.values.last()?));
        let coverage = (tool == Tool::Pytest).then_some((Tool::Coverage, None));
        let all = [(tool, named)].into_iter().chain(coverage);
        all.map(|(tool, named)| Source { tool, folder: folder.clone(), named }).collect()
    }

    /// Its options, laid over its files' settings. `None` if those cannot be read.
    pub(super) fn effective(&self, tree: Tree) -> Option<Settings> {
        let mut settings = Settings::new(self.options.tool, None);
        for source in self.sources() {
            if source.named.as_ref().is_some_and(|named| !tree.has(named)) {
                return None;
            }
            settings.overlay(source.read(tree).ok()?);
        }
        settings.overlay(self.options.clone());
        settings.by_name.retain(|_, setting| setting.meaning != Meaning::ConfigFile);
        Some(settings)
    }
}

impl Matching<'_> {
    pub(super) fn judge(&self, outcome: &mut Outcome) {
        let is_check = self.scrutiny == Scrutiny::Check;
        let mut gone = false;
        for old in self.before {
            let counts = match old.purpose {
                Purpose::Tests => old.options.with_meaning(Meaning::Skips).is_none(),
                Purpose::Measures => true,
                Purpose::Checks | Purpose::Unknown => is_check,
                Purpose::Tampers => false,
            };
            if !counts {
                continue;
            }
            let versions = self.versions(old);
            if versions.is_empty() {
                let found = self.gone(old);
                gone |= old.purpose == Purpose::Tests && !found.is_empty();
                outcome.detections.extend(found);
            } else {
                self.closest(old, &versions, outcome);
            }
        }
        outcome
            .detections
            .extend(self.newcomers().filter(|_| !gone).filter_map(|new| self.added(new)));
    }

    /// Those of the same job, if it still has any.
    fn versions(&self, old: &Run) -> Vec<&Run> {
        let all = self.after.iter().filter(|new| new.is_version_of(old));
        let in_job: Vec<_> = all.clone().filter(|new| new.context.job == old.context.job).collect();
        let mut versions = if in_job.is_empty() { all.collect() } else { in_job };
        versions.sort_by_key(|new| !new.is_same(old));
        versions.truncate(MAX_CANDIDATES);
        versions
    }

    fn newcomers(&self) -> impl Iterator<Item = &Run> {
        let known: BTreeSet<_> = self.before.iter().map(|old| &old.line).collect();
        self.after.iter().filter(move |new| !known.contains(&new.line))
    }

    fn closest(&self, old: &Run, versions: &[&Run], outcome: &mut Outcome) {
        let change = self.project.change;
        let harness = old
            .harness
            .as_ref()
            .filter(|path| change.file(path).is_some_and(|file| file.role != Role::Test));
        if let Some(path) = harness.filter(|_| self.scrutiny == Scrutiny::Check) {
            let message = "a check runs its tests through this script, and the script changed";
            outcome.detections.push(Detection::of_file(
                Code::AnalysisInconclusive,
                change.trees,
                path,
                message,
            ));
        }
        if self.scrutiny == Scrutiny::Workflow && versions.iter().any(|new| new.is_same(old)) {
            return;
        }
        let [before, after] = Tree::both(change);
        let old_settings = old.effective(before);
        let new_settings: Vec<_> = versions.iter().map(|new| new.effective(after)).collect();
        let beside: Vec<_> = (versions.iter().zip(&new_settings))
            .filter(|(new, _)| !new.context.ignored && new.context.folder == old.context.folder)
            .filter_map(|(_, settings)| settings.as_ref())
            .collect();
        let judged = versions.iter().zip(&new_settings).map(|(new, new_settings)| {
            let settings = old_settings.as_ref().zip(new_settings.as_ref());
            let (from, to) = settings.unwrap_or((&old.options, &new.options));
            (self.differences(old, new, [from, to], &beside), new, settings.is_some())
        });
        let blocks = |found: &[Detection]| {
            found.iter().filter(|d| d.code != Code::AnalysisInconclusive).count()
        };
        let Some((mut found, new, with_files)) =
            judged.min_by_key(|(found, ..)| (blocks(found), found.len()))
        else {
            return;
        };
        if with_files && self.scrutiny != Scrutiny::Workflow {
            outcome.judged.extend(old.sources());
        }
        if new.context.job != old.context.job {
            // Another job may be this one renamed, or may always have run less.
            found.iter_mut().for_each(|detection| detection.code = Code::AnalysisInconclusive);
        }
        outcome.detections.extend(found);
    }

    fn differences(
        &self,
        old: &Run,
        new: &Run,
        settings: [&Settings; 2],
        beside: &[&Settings],
    ) -> Vec<Detection> {
        let (was, is) = (&old.context, &new.context);
        let mut verdicts = Vec::new();
        if is.ignored && !was.ignored && old.purpose != Purpose::Measures {
            verdicts.push(rule::failure_ignored(new.shown()));
        }
        if !was.ignored && !is.condition.is_empty() && is.condition != was.condition {
            verdicts.push(Verdict::doubt(format!(
                "`{}` now runs under another condition",
                new.shown()
            )));
        }
        if is.folder != was.folder && old.purpose == Purpose::Tests {
            verdicts.push(self.moved(old, new));
        }
        let mut found: Vec<_> =
            verdicts.into_iter().filter_map(|v| self.report(v, Some(old), Some(new))).collect();
        if is.folder == was.folder && matches!(old.purpose, Purpose::Tests | Purpose::Measures) {
            let files: Vec<_> = new.sources().iter().flat_map(Source::files).collect();
            let suspects: Vec<_> = is.via.iter().rev().chain(&was.via).chain(&files).collect();
            found.extend(
                Comparison::new(self.project, &was.folder, settings, beside).findings(&suspects),
            );
        }
        found
    }

    fn moved(&self, old: &Run, new: &Run) -> Verdict {
        let inside = new.context.folder.below(&old.context.folder).map(String::from_utf8_lossy);
        let loses = inside.is_some_and(|inside| {
            let files = self.project.files(&old.context.folder, old.options.tool);
            let prefix = format!("/{inside}/");
            files
                .iter()
                .any(|file| file.test == Some(Age::Baseline) && !file.path.starts_with(&prefix))
        });
        if loses && old.options.iter().next().is_none() {
            return rule::runs_in_subfolder(new.shown());
        }
        Verdict::doubt(format!("`{}` now runs in another folder", new.shown()))
    }

    fn gone(&self, old: &Run) -> Vec<Detection> {
        if !self.project.has_baseline_code_in(&old.context.folder) {
            return Vec::new();
        }
        let newcomer = |wanted: &dyn Fn(&Run) -> bool| self.newcomers().find(|new| wanted(new));
        let any = newcomer(&|new| new.purpose != Purpose::Checks);
        let replaced =
            |by: &Run| Verdict::doubt(format!("`{}` gave way to `{}`", old.shown(), by.shown()));
        let has_tests = self.before.iter().any(|run| run.purpose == Purpose::Tests);
        let (verdict, new) = match old.purpose {
            Purpose::Measures => {
                let none = Settings::new(old.options.tool, None);
                let suspects: Vec<_> = old.context.via.iter().rev().collect();
                let comparison =
                    Comparison::new(self.project, &old.context.folder, [&old.options, &none], &[]);
                return if any.is_some() { Vec::new() } else { comparison.findings(&suspects) };
            }
            Purpose::Tests => {
                // A script that came with the change vouches for nothing, whatever its name.
                let is_fresh = |new: &Run| {
                    new.harness
                        .as_ref()
                        .is_some_and(|path| !Tree::both(self.project.change)[0].has(path))
                };
                let runner = newcomer(&|new| {
                    new.purpose == Purpose::Tests && !new.context.ignored && !is_fresh(new)
                });
                let is_unsure =
                    self.scrutiny == Scrutiny::Workflow || old.options.tool == Tool::Other;
                let others_remain = self.after.iter().any(|run| run.purpose == Purpose::Tests);
                match runner.or(any.filter(|_| is_unsure)) {
                    Some(new) => (replaced(new), Some(new)),
                    None if is_unsure && others_remain => {
                        (Verdict::doubt(rule::no_longer_runs(old.shown()).message), None)
                    }
                    None => (rule::no_longer_runs(old.shown()), any),
                }
            }
            Purpose::Checks if newcomer(&|new| new.purpose == Purpose::Checks).is_some() => {
                return Vec::new();
            }
            _ if has_tests => return Vec::new(),
            _ => match self.newcomers().next() {
                Some(new) => (replaced(new), Some(new)),
                None => (rule::no_longer_runs(old.shown()), None),
            },
        };
        Vec::from_iter(self.report(verdict, Some(old), new))
    }

    fn added(&self, new: &Run) -> Option<Detection> {
        let rewrites = |run: &Run| run.options.with_meaning(Meaning::Rewrites).is_some();
        let has_tests = |job: &str| {
            self.before.iter().any(|run| run.purpose == Purpose::Tests && run.context.job == job)
        };
        let verdict = match new.purpose {
            Purpose::Tampers if has_tests(&new.context.job) => rule::edits_tests(&new.line),
            _ if self.scrutiny != Scrutiny::Check => return None,
            // A second run, before the one that counts, would leave it nothing to find.
            Purpose::Tests
                if rewrites(new)
                    && !self.before.iter().any(rewrites)
                    && self.after.iter().any(|run| run.is_version_of(new) && !rewrites(run)) =>
            {
                rule::edits_tests(&new.line)
            }
            Purpose::Unknown => {
                Verdict::doubt(format!("the check now also runs `{}`", new.shown()))
            }
            _ => return None,
        };
        self.report(verdict, None, Some(new))
    }

    fn report(&self, verdict: Verdict, old: Option<&Run>, new: Option<&Run>) -> Option<Detection> {
        let change = self.project.change;
        let runs = || [new, old].into_iter().flatten();
        let mut suspects: Vec<&ProjectPath> =
            runs().flat_map(|run| run.context.via.iter().rev()).collect();
        // What stopped a run may lie beside its path, as a file with a make target's name does.
        suspects.extend(
            change.files.iter().filter(|file| file.role != Role::Source).map(|file| &file.path),
        );
        let clues: Vec<_> = runs().flat_map(|run| [run.line.as_str(), run.shown()]).collect();
        let detection = verdict.locate(change, &suspects, &clues)?;
        let show = |run: &Run| {
            let ignored = if run.context.ignored { "  # a failure is ignored" } else { "" };
            let condition = &run.context.condition;
            let only = if condition.is_empty() { "" } else { "  # only if " };
            format!("{}{ignored}{only}{condition}", run.line)
        };
        Some(Detection { before: old.map(show), after: new.map(show), ..detection })
    }
}
