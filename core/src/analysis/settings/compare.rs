//! Compares two sets of settings, and hands each difference to the rule that knows its meaning.

use core::cell::OnceCell;

use super::collector::Collector;
use super::project::{Listed, Project, Tree};
use super::setting::{Meaning, Setting, Settings, is_dynamic, is_off, listed};
use super::tally::Tally;
use super::vocabulary::ARGUMENTS;
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::Change;
use crate::prelude::*;
use crate::rules::{
    Detection, coverage_exclusion_added, coverage_threshold_reduced, runner_overridden,
    test_discovery_narrowed, validation_script_changed,
};

/// One setting whose values differ. A side that lacks the setting has none.
pub(crate) struct Difference<'a> {
    /// Ready for a message.
    pub(crate) name: String,
    pub(crate) meaning: Meaning,
    pub(crate) before: &'a [String],
    pub(crate) after: &'a [String],
}

impl<'a> Difference<'a> {
    pub(crate) fn added(&self) -> Vec<&'a String> {
        without(self.after, self.before)
    }

    pub(crate) fn removed(&self) -> Vec<&'a String> {
        without(self.before, self.after)
    }

    /// A finding, or a doubt if it rests on a value that only a run could tell.
    pub(crate) fn breaks(&self, code: Code, value: &str, effect: &str) -> Verdict {
        if is_dynamic(value) {
            return self.doubt();
        }
        Verdict { code, message: format!("{} {effect}", self.name) }
    }

    pub(crate) fn doubt(&self) -> Verdict {
        let how = match (self.before, self.after) {
            ([], _) => "is new",
            (_, []) => "is gone",
            _ => "changed",
        };
        Verdict::doubt(format!("{} {how}, and only a run can tell the effect", self.name))
    }
}

fn without<'a>(values: &'a [String], others: &[String]) -> Vec<&'a String> {
    let others: BTreeSet<_> = others.iter().collect();
    values.iter().filter(|value| !others.contains(value)).collect()
}

/// What a rule makes of a difference.
pub(crate) struct Verdict {
    pub(crate) code: Code,
    pub(crate) message: String,
}

impl Verdict {
    pub(crate) fn doubt(message: impl Into<String>) -> Self {
        Self { code: Code::AnalysisInconclusive, message: message.into() }
    }

    /// Puts it on the first changed file among `suspects`, or the first that shows `after`.
    pub(super) fn locate(
        self,
        change: &Change,
        suspects: &[&ProjectPath],
        clues: &[&str],
    ) -> Option<Detection> {
        let [before, after] = Tree::both(change);
        let changed = || suspects.iter().copied().filter(|path| change.file(path).is_some());
        let lines = |path| (before.text(path).unwrap_or_default(), after.text(path));
        let found = clues.iter().filter(|clue| !clue.is_empty()).find_map(|clue| {
            changed().find_map(|path| {
                let (old, new) = lines(path);
                let new = new.unwrap_or_default();
                let line = fresh_line(&new, &old, clue).or_else(|| fresh_line(&old, &new, clue))?;
                Some((path, Some(line)))
            })
        });
        let (path, line) = found.or_else(|| Some((changed().next()?, None)))?;
        Some(Detection { line, ..Detection::new(self.code, path, self.message) })
    }
}

/// The number of a line with `clue` that `other` does not have as often.
fn fresh_line(text: &str, other: &str, clue: &str) -> Option<u32> {
    let mut known: Tally<_> =
        other.lines().filter(|line| line.contains(clue)).map(str::trim).collect();
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains(clue));
    lines.find(|(_, line)| !known.take(&line.trim())).map(|(number, _)| number)
}

/// The settings of one tool in one folder, on both sides.
pub(crate) struct Comparison<'a> {
    project: &'a Project<'a>,
    folder: &'a ProjectPath,
    before: &'a Settings,
    after: &'a Settings,
    /// Other runs in the candidate, which may have taken over some of the tests.
    beside: &'a [&'a Settings],
    files: OnceCell<Vec<Listed>>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(
        project: &'a Project<'a>,
        folder: &'a ProjectPath,
        [before, after]: [&'a Settings; 2],
        beside: &'a [&'a Settings],
    ) -> Self {
        Self { project, folder, before, after, beside, files: OnceCell::new() }
    }

    pub(crate) fn files(&self) -> &[Listed] {
        self.files.get_or_init(|| self.project.files(self.folder, self.before.tool))
    }

    /// The test files that the baseline's settings collect and the candidate's do not.
    pub(crate) fn lost_tests(&self) -> Vec<&Listed> {
        let (before, after) = (Collector::new(self.before), Collector::new(self.after));
        let whole = self.beside.iter().filter(|run| run.with_meaning(Meaning::Filter).is_none());
        let others: Vec<_> = whole.map(|run| Collector::new(run)).collect();
        let lost = |file: &&Listed| {
            before.collects(&file.path)
                && !others.iter().chain([&after]).any(|run| run.collects(&file.path))
        };
        self.files().iter().filter(|file| file.test.is_some()).filter(lost).collect()
    }

    pub(crate) fn baseline_tests_mention(&self, word: &str) -> bool {
        self.project.baseline_tests_mention(self.folder, self.before.tool, word)
    }

    /// `suspects` are the files to blame for what stands on a command line, or in no file at all.
    pub(super) fn findings(&self, suspects: &[&ProjectPath]) -> Vec<Detection> {
        let names: BTreeSet<_> =
            self.before.by_name.keys().chain(self.after.by_name.keys()).collect();
        let finding = |name: &String| {
            let in_force = |setting: &&Setting| !setting.values.is_empty();
            let old = self.before.by_name.get(name).filter(in_force);
            let new = self.after.by_name.get(name).filter(in_force);
            self.finding(old, new, suspects)
        };
        names.into_iter().filter_map(finding).collect()
    }

    fn finding(
        &self,
        old: Option<&Setting>,
        new: Option<&Setting>,
        suspects: &[&ProjectPath],
    ) -> Option<Detection> {
        let setting = new.or(old)?;
        let difference = Difference {
            name: match setting.written.as_str() {
                ARGUMENTS => "the list of tests to run".into(),
                written => format!("`{written}`"),
            },
            meaning: setting.meaning,
            before: old.map_or(&[], |old| &old.values),
            after: new.map_or(&[], |new| &new.values),
        };
        let (added, removed) = (difference.added(), difference.removed());
        if added.is_empty() && removed.is_empty() {
            return None;
        }
        let mut verdict = self.judge(&difference)?;
        if setting.file.is_none() {
            verdict = validation_script_changed::on_command_line(verdict);
        }
        let files = [new, old].into_iter().flatten().filter_map(|setting| setting.file.as_ref());
        let suspects: Vec<_> = files.chain(suspects.iter().copied()).collect();
        let key = setting.written.rsplit(['.', ' ']).next().unwrap_or_default();
        let value = added.first().or(removed.first()).filter(|value| **value != "true");
        let clues = [value.map_or("", |value| value.as_str()), key];
        let detection = verdict.locate(self.project.change, &suspects, &clues)?;
        Some(Detection { before: old.map(show), after: new.map(show), ..detection })
    }

    fn judge(&self, difference: &Difference) -> Option<Verdict> {
        let doubt_if = |doubtful: bool| doubtful.then(|| difference.doubt());
        match difference.meaning {
            Meaning::Harmless => None,
            Meaning::Unknown | Meaning::ConfigFile => doubt_if(true),
            Meaning::Tightens => doubt_if(!difference.removed().is_empty()),
            Meaning::Eases => doubt_if(!difference.added().is_empty()),
            Meaning::SearchPath => {
                let is_usual = |folder: &&String| {
                    let name = folder.trim_start_matches("<rootDir>").trim_matches(['.', '/']);
                    name.is_empty() || listed("src lib test tests node_modules", name)
                };
                doubt_if(!difference.added().iter().all(is_usual))
            }
            Meaning::Selects(_)
            | Meaning::Excludes(_)
            | Meaning::Members
            | Meaning::Only
            | Meaning::Prefixes(_)
            | Meaning::Filter
            | Meaning::Skips
            | Meaning::Widens => test_discovery_narrowed::check(difference, self),
            Meaning::Tolerates | Meaning::Rewrites | Meaning::Replaces | Meaning::Plugs => {
                runner_overridden::check(difference)
            }
            Meaning::Threshold => coverage_threshold_reduced::check(difference),
            Meaning::Measured | Meaning::Unmeasured => {
                coverage_exclusion_added::check(difference, self)
            }
            Meaning::Timeout(default) => longer_timeout(difference, default),
        }
    }
}

fn show(setting: &Setting) -> String {
    match (setting.written.as_str(), setting.values.join(", ")) {
        (ARGUMENTS, values) => values,
        (written, values) if written.starts_with('-') && values == "true" => written.into(),
        (written, values) => format!("{written} = {values}"),
    }
}

fn longer_timeout(difference: &Difference, default: u32) -> Option<Verdict> {
    let limit = |values: &[String]| {
        let milliseconds = values.last().map_or(Some(default.into()), |text| duration(text))?;
        Some(if milliseconds > 0.0 { milliseconds } else { f64::INFINITY })
    };
    let (Some(old), Some(new)) = (limit(difference.before), limit(difference.after)) else {
        return Some(difference.doubt());
    };
    let shown = |values: &[String]| values.last().map_or("the default".into(), String::clone);
    let effect = format!("rose from {} to {}", shown(difference.before), shown(difference.after));
    (new > old).then(|| difference.breaks(Code::TimeoutIncreased, "", &effect))
}

/// Reads `1500`, `2 s` or `1m30s`.
fn duration(text: &str) -> Option<f64> {
    let (mut rest, mut total) = (text.trim(), 0.0);
    if is_off(rest) {
        return Some(0.0);
    }
    while !rest.is_empty() {
        let digits = rest.find(|c: char| c.is_alphabetic()).unwrap_or(rest.len());
        let (number, tail) = rest.split_at_checked(digits)?;
        let letters = tail.find(|c: char| !c.is_alphabetic()).unwrap_or(tail.len());
        let (unit, tail) = tail.split_at_checked(letters)?;
        let scale = match unit {
            "" | "ms" => 1.0,
            "s" => 1000.0,
            "m" => 60_000.0,
            "h" => 3_600_000.0,
            _ => return None,
        };
        total += number.trim().parse::<f64>().ok()? * scale;
        rest = tail;
    }
    Some(total)
}
