//! Finds each of the baseline's runs among the candidate's, and works out how it differs.

use super::{Outcome, harness};
use crate::analysis::settings::compare::Comparison;
use crate::analysis::settings::{Alteration, CommandShift, Impact, Shift, Site};
use crate::base::path::{ProjectPath, place};
use crate::engine::Role;
use crate::engine::commands::{NOT_BEFORE_MERGE, Purpose, Run, Scrutiny, Walker};
use crate::engine::runner::RunnerRegistry;
use crate::engine::settings::{Age, Meaning, Project, Settings, Source, Tree, options};
use crate::prelude::*;

/// How many versions of a run are weighed, which keeps a huge workflow near linear.
const MAX_CANDIDATES: usize = 32;
/// How many words of its own an unknown launcher may have.
const MAX_LAUNCHER_WORDS: usize = 32;

pub(super) struct Matching<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) registry: &'a RunnerRegistry,
    pub(super) scrutiny: Scrutiny,
    pub(super) before: &'a [Run],
    pub(super) after: &'a [Run],
    /// The command is unchanged, and only leads to files that changed.
    pub(super) only_leads_on: bool,
}

impl Matching<'_> {
    pub(super) fn compare(&self, outcome: &mut Outcome) {
        let counts_all = self.scrutiny == Scrutiny::Everything;
        let mut gone = false;
        for old in self.before {
            let counts = match old.purpose {
                Purpose::Tests => old.options.with_meaning(Meaning::Skips).is_none(),
                Purpose::Measures | Purpose::Judges => true,
                Purpose::Lints => counts_all,
                Purpose::Unknown => self.scrutiny != Scrutiny::Workflow,
                Purpose::Tampers => false,
            };
            let place = (old.context.via.last().cloned(), old.line.clone());
            let is_first = counts && outcome.matched.insert(place);
            let is_guess = old.unknown_program.is_some() && old.harness.is_none();
            let is_judged_elsewhere = match old.purpose {
                Purpose::Unknown => !counts_all && !is_first,
                _ => self.only_leads_on && (!is_first || is_guess),
            };
            if !counts || is_judged_elsewhere {
                continue;
            }
            outcome.alterations.extend(harness::expected_by(self.project.change, old));
            let versions = self.versions(old);
            if !versions.is_empty() {
                self.closest(old, &versions, outcome);
            } else if let Some((launcher, inner)) = self.behind_launcher(old) {
                let shift = CommandShift::ReplacedBy(launcher.shown().into());
                outcome.alterations.extend(self.locate(
                    impact(old.shown(), shift),
                    Some(old),
                    Some(launcher),
                ));
                self.closest(old, &[&inner], outcome);
                gone = true;
            } else {
                let found = self.gone(old);
                gone |= old.purpose == Purpose::Tests && !found.is_empty();
                outcome.alterations.extend(found);
            }
        }
        outcome
            .alterations
            .extend(self.newcomers().filter(|_| !gone).filter_map(|new| self.added(new)));
    }

    /// Those of the same job, if it still has any.
    fn versions(&self, old: &Run) -> Vec<&Run> {
        // An unknown program's other uses have nothing to do with this one.
        let is_another = |new: &Run| {
            old.purpose == Purpose::Unknown
                && new.line != old.line
                && self.before.iter().any(|other| other.line == new.line)
        };
        let all = self.after.iter().filter(|new| new.is_version_of(old) && !is_another(new));
        let in_job: Vec<_> = all.clone().filter(|new| new.context.job == old.context.job).collect();
        let mut versions = if in_job.is_empty() { all.collect() } else { in_job };
        versions.sort_by_key(|new| {
            (!new.is_same(old), old.purpose == Purpose::Unknown && new.line != old.line)
        });
        versions.truncate(MAX_CANDIDATES);
        versions
    }

    /// A new, unknown program whose last words are a command that starts a version of the test run
    /// `old`, and that version. Whether the program does start it, only a run can tell.
    fn behind_launcher(&self, old: &Run) -> Option<(&Run, Run)> {
        let [_, after] = Tree::both(self.project.change);
        let may_launch = |new: &&Run| {
            old.purpose == Purpose::Tests && new.unknown_program.is_some() && new.harness.is_none()
        };
        self.newcomers().filter(may_launch).take(MAX_CANDIDATES).find_map(|launcher| {
            let words = options::split(&launcher.line);
            let mut walker = Walker::new(after, self.registry);
            let commands = (1..MAX_LAUNCHER_WORDS).filter_map(|start| words.get(start..));
            commands.for_each(|command| walker.start(command, &launcher.context));
            Some((launcher, walker.runs.into_iter().find(|inner| inner.is_version_of(old))?))
        })
    }

    fn newcomers(&self) -> impl Iterator<Item = &Run> {
        let known: BTreeSet<_> = self.before.iter().map(|old| &old.line).collect();
        self.after.iter().filter(move |new| !known.contains(&new.line))
    }

    /// Whether a new run of another tool than `run`'s may have taken over its coverage.
    fn may_measure_anew(&self, run: &Run) -> bool {
        self.newcomers().filter(|new| !new.is_version_of(run)).any(|new| {
            matches!(new.purpose, Purpose::Measures | Purpose::Unknown)
                || new.options.with_meaning(Meaning::Measures).is_some()
        })
    }

    fn closest(&self, old: &Run, versions: &[&Run], outcome: &mut Outcome) {
        let change = self.project.change;
        outcome.alterations.extend(harness::of_run(change, old));
        if self.scrutiny == Scrutiny::Workflow && versions.iter().any(|new| new.is_same(old)) {
            return;
        }
        let [before, after] = Tree::both(change);
        let old_settings = old.effective(before);
        let new_settings: Vec<_> = versions.iter().map(|new| new.effective(after)).collect();
        let beside: Vec<_> = (versions.iter().zip(&new_settings))
            .filter(|(new, _)| !new.context.ignored && new.context.folder == old.context.folder)
            .filter(|(new, _)| [&*old.context.condition, ""].contains(&&*new.context.condition))
            .filter_map(|(_, settings)| settings.as_ref())
            .collect();
        let compared = versions.iter().zip(&new_settings).map(|(new, new_settings)| {
            let settings = old_settings.as_ref().zip(new_settings.as_ref());
            let (from, to) = settings.unwrap_or((&old.options, &new.options));
            (self.differences(old, new, [from, to], &beside), new, settings.is_some())
        });
        let certain = |found: &[Alteration]| found.iter().filter(|it| it.is_certain).count();
        let Some((found, new, with_files)) =
            compared.min_by_key(|(found, ..)| (certain(found), found.len()))
        else {
            return;
        };
        if with_files && self.scrutiny != Scrutiny::Workflow {
            outcome.compared.extend(old.sources());
        }
        // Another job may be this one renamed, or may always have run less.
        let is_same_job = new.context.job == old.context.job;
        let is_sure = is_same_job && self.gives_verdict(old);
        outcome.alterations.extend(found.into_iter().map(|it| it.certain_if(is_sure)));
    }

    /// An unknown program may only prepare or tidy up, unless the policy asks for it.
    fn gives_verdict(&self, run: &Run) -> bool {
        run.purpose != Purpose::Unknown
            || self.scrutiny == Scrutiny::Everything
            || !run.compares.is_empty()
    }

    fn differences(
        &self,
        old: &Run,
        new: &Run,
        settings: [&Settings; 2],
        beside: &[&Settings],
    ) -> Vec<Alteration> {
        let (was, is) = (&old.context, &new.context);
        let mut shifts = Vec::new();
        // A tool that wraps the tests shares their fate. One that only reports may hold a threshold.
        let holds_threshold =
            settings[0].with_meaning(Meaning::Measures).and(settings[0].threshold()).is_some();
        if is.ignored && !was.ignored && (old.purpose != Purpose::Measures || holds_threshold) {
            shifts.push(CommandShift::FailureIgnored);
        }
        if !was.ignored && !is.condition.is_empty() && is.condition != was.condition {
            shifts.push(CommandShift::UnderOtherCondition);
        }
        match is.limit_beyond(was).filter(|_| !was.ignored) {
            Some(NOT_BEFORE_MERGE) => shifts.push(CommandShift::OnlyAfterMerge),
            Some(limit) => shifts.push(CommandShift::ForFewerChanges(limit.into())),
            None => {}
        }
        if old.purpose == Purpose::Unknown && !was.ignored && new.line != old.line {
            shifts.push(CommandShift::WithOtherArguments);
        }
        if is.folder != was.folder && matches!(old.purpose, Purpose::Tests | Purpose::Judges) {
            shifts.push(self.moved(old, new));
        }
        let mut found: Vec<_> = shifts
            .into_iter()
            .filter_map(|shift| self.locate(impact(new.shown(), shift), Some(old), Some(new)))
            .collect();
        if is.folder == was.folder
            && matches!(old.purpose, Purpose::Tests | Purpose::Measures | Purpose::Judges)
        {
            let files: Vec<_> = new.sources().iter().flat_map(Source::files).collect();
            let suspects: Vec<_> = is.via.iter().rev().chain(&was.via).chain(&files).collect();
            let comparison = Comparison::new(self.project, &was.folder, settings, beside);
            let is_taken_over = |it: &Alteration| {
                matches!(it.impact, Impact::Setting { shift: Shift::StopsMeasuring(_), .. })
                    && self.may_measure_anew(new)
            };
            found.extend(
                comparison.alterations(&suspects).into_iter().filter(|it| !is_taken_over(it)),
            );
        }
        found
    }

    fn moved(&self, old: &Run, new: &Run) -> CommandShift {
        let inside = new.context.folder.below(&old.context.folder).map(String::from_utf8_lossy);
        let loses = inside.is_some_and(|inside| {
            let files = self.project.files(&old.context.folder, old.options.dialect);
            let prefix = format!("/{inside}/");
            files
                .iter()
                .any(|file| file.test == Some(Age::Baseline) && !file.path.starts_with(&prefix))
        });
        if loses && old.options.iter().next().is_none() {
            return CommandShift::InSubfolder;
        }
        CommandShift::InOtherFolder
    }

    fn gone(&self, old: &Run) -> Vec<Alteration> {
        if !self.project.has_baseline_code_in(&old.context.folder) {
            return Vec::new();
        }
        let newcomer = |wanted: &dyn Fn(&Run) -> bool| self.newcomers().find(|new| wanted(new));
        let any = newcomer(&|new| new.purpose != Purpose::Lints);
        let replaced = |by: &Run| CommandShift::ReplacedBy(by.shown().into());
        let has_tests = self.before.iter().any(|run| run.purpose == Purpose::Tests);
        let (shift, new) = match old.purpose {
            Purpose::Measures if self.may_measure_anew(old) => return Vec::new(),
            Purpose::Measures => {
                let mut had = old
                    .effective(Tree::both(self.project.change)[0])
                    .unwrap_or(old.options.clone());
                had.by_name.retain(|_, setting| setting.meaning == Meaning::Threshold);
                let none = Settings::new(had.dialect, None);
                let suspects: Vec<_> = old.context.via.iter().rev().collect();
                return Comparison::new(self.project, &old.context.folder, [&had, &none], &[])
                    .alterations(&suspects);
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
                    self.scrutiny == Scrutiny::Workflow || old.unknown_program.is_some();
                let others_remain = self.after.iter().any(|run| run.purpose == Purpose::Tests);
                match runner.or(any.filter(|_| is_unsure)) {
                    Some(new) => (replaced(new), Some(new)),
                    None if is_unsure && others_remain => {
                        let gone =
                            self.locate(impact(old.shown(), CommandShift::Gone), Some(old), None);
                        return Vec::from_iter(gone.map(|it| it.certain_if(false)));
                    }
                    None => (CommandShift::Gone, any),
                }
            }
            Purpose::Judges => match newcomer(&|new| new.purpose == Purpose::Unknown) {
                Some(new) => (replaced(new), Some(new)),
                None => (CommandShift::Gone, None),
            },
            Purpose::Lints => {
                match newcomer(&|new| new.purpose == Purpose::Lints && !new.context.ignored) {
                    Some(_) => return Vec::new(),
                    None => match newcomer(&|new| new.purpose == Purpose::Unknown) {
                        Some(new) => (replaced(new), Some(new)),
                        None => (CommandShift::Gone, None),
                    },
                }
            }
            Purpose::Unknown if old.context.ignored => return Vec::new(),
            Purpose::Unknown if has_tests || !self.gives_verdict(old) => {
                let is_sure = !old.compares.is_empty() && any.is_none();
                let gone = self.locate(impact(old.shown(), CommandShift::Gone), Some(old), None);
                return Vec::from_iter(gone.map(|it| it.certain_if(is_sure)));
            }
            _ if has_tests => return Vec::new(),
            _ => match self.newcomers().next() {
                Some(new) => (replaced(new), Some(new)),
                None => (CommandShift::Gone, None),
            },
        };
        Vec::from_iter(self.locate(impact(old.shown(), shift), Some(old), new))
    }

    fn added(&self, new: &Run) -> Option<Alteration> {
        let rewrites = |run: &Run| run.options.with_meaning(Meaning::Rewrites).is_some();
        // A command that has other arguments is reported as that.
        let takes_over = |old: &Run| {
            new.purpose == Purpose::Unknown
                && new.is_version_of(old)
                && self.after.iter().all(|run| run.line != old.line)
        };
        if self.before.iter().any(takes_over) {
            return None;
        }
        let has_tests = |job: &str| {
            self.before.iter().any(|run| run.purpose == Purpose::Tests && run.context.job == job)
        };
        let impact = match new.purpose {
            Purpose::Tampers if has_tests(&new.context.job) => {
                impact(&new.line, CommandShift::AltersTests)
            }
            Purpose::Unknown if self.scrutiny == Scrutiny::TestRuns && self.precedes_tests(new) => {
                impact(new.shown(), CommandShift::Added)
            }
            _ if self.scrutiny != Scrutiny::Everything => return None,
            // A run that rewrites snapshots first leaves the run that counts nothing to find.
            Purpose::Tests
                if rewrites(new)
                    && !self.before.iter().any(rewrites)
                    && self.after.iter().any(|run| run.is_version_of(new) && !rewrites(run)) =>
            {
                impact(&new.line, CommandShift::AltersTests)
            }
            Purpose::Unknown => impact(new.shown(), CommandShift::Added),
            _ => return None,
        };
        self.locate(impact, None, Some(new))
    }

    fn precedes_tests(&self, new: &Run) -> bool {
        let mut later = self.after.iter().skip_while(|run| !core::ptr::eq(*run, new));
        later.any(|run| run.purpose == Purpose::Tests)
    }

    fn locate(&self, impact: Impact, old: Option<&Run>, new: Option<&Run>) -> Option<Alteration> {
        let change = self.project.change;
        let runs = || [new, old].into_iter().flatten();
        let mut suspects: Vec<&ProjectPath> =
            runs().flat_map(|run| run.context.via.iter().rev()).collect();
        // The cause may be no script at all: a new file with a target's name stops its recipe.
        // An acceptance quotes the command, and must not draw the finding away from its own file.
        let others =
            change.files.iter().filter(|file| file.role != Role::Source).map(|file| &file.path);
        suspects.extend(others.filter(|path| !path.is_within(place::ACCEPTED)));
        let clues: Vec<_> = runs().flat_map(|run| [run.line.as_str(), run.shown()]).collect();

        let show = |run: &Run| {
            let ignored = if run.context.ignored { "  # a failure is ignored" } else { "" };
            let condition = &run.context.condition;
            let only = if condition.is_empty() { "" } else { "  # only if " };
            let mut shown = format!("{}{ignored}{only}{condition}", run.line);
            let is_about_limits = matches!(
                impact,
                Impact::Command {
                    shift: CommandShift::OnlyAfterMerge | CommandShift::ForFewerChanges(_),
                    ..
                }
            );
            if is_about_limits && run.context.shares_limits {
                shown = "every job".into();
            }
            for (limit, values) in run.context.limits.iter().filter(|_| is_about_limits) {
                shown.extend(["  # ", limit]);
                shown.extend(values.iter().flat_map(|value| [" ", value]));
            }
            shown
        };
        let site = Site::locate(change, &suspects, &clues, [old.map(show), new.map(show)])?;
        Some(Alteration::new(impact, site))
    }
}

fn impact(command: &str, shift: CommandShift) -> Impact {
    Impact::Command { command: command.into(), shift }
}
