//! Compares two sets of settings, and works out what each difference does.

mod coverage;
mod discovery;
mod overrides;
mod timeouts;

use core::cell::OnceCell;

use super::collector::Collector;
use super::{Alteration, Impact, Shift, Site};
use crate::base::path::ProjectPath;
use crate::engine::ChangeKind;
use crate::engine::settings::{
    ARGUMENTS, Listed, Meaning, Project, Setting, Settings, is_dynamic, listed, look_up, patterns,
};
use crate::prelude::*;

/// One setting whose values differ. A side that lacks the setting has none.
struct Difference<'a> {
    /// As the file or the command line spells it.
    name: &'a str,
    meaning: Meaning,
    before: &'a [String],
    after: &'a [String],
}

impl<'a> Difference<'a> {
    fn added(&self) -> Vec<&'a String> {
        without(self.after, self.before)
    }

    fn removed(&self) -> Vec<&'a String> {
        without(self.before, self.after)
    }

    /// `shift`, unless it rests on a `value` that only a run could tell.
    fn resting_on(&self, value: &str, shift: Shift) -> Shift {
        if is_dynamic(value) { self.unclear() } else { shift }
    }

    fn unclear(&self) -> Shift {
        Shift::Unclear(match (self.before, self.after) {
            ([], _) => ChangeKind::Added,
            (_, []) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        })
    }
}

fn without<'a>(values: &'a [String], others: &[String]) -> Vec<&'a String> {
    let others: BTreeSet<_> = others.iter().collect();
    values.iter().filter(|value| !others.contains(value)).collect()
}

/// The settings of one tool in one folder, on both sides.
pub(super) struct Comparison<'a> {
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

    fn files(&self) -> &[Listed] {
        self.files.get_or_init(|| self.project.files(self.folder, self.before.dialect))
    }

    /// The test files that the baseline's settings collect and the candidate's do not.
    fn lost_tests(&self) -> Vec<&Listed> {
        let (before, after) = (Collector::new(self.before), Collector::new(self.after));
        let whole = self.beside.iter().filter(|run| run.with_meaning(Meaning::Filter).is_none());
        let others: Vec<_> = whole.map(|run| Collector::new(run)).collect();
        let lost = |file: &&Listed| {
            before.collects(&file.path)
                && !others.iter().chain([&after]).any(|run| run.collects(&file.path))
        };
        self.files().iter().filter(|file| file.test.is_some()).filter(lost).collect()
    }

    fn baseline_tests_mention(&self, word: &str) -> bool {
        self.project.baseline_tests_mention(self.folder, self.before.dialect, word)
    }

    /// `suspects` are the files to blame for what stands on a command line, or in no file at all.
    pub(super) fn alterations(&self, suspects: &[&ProjectPath]) -> Vec<Alteration> {
        let names: BTreeSet<_> =
            self.before.by_name.keys().chain(self.after.by_name.keys()).collect();
        let alteration = |name: &String| {
            let in_force = |setting: &&Setting| !setting.values.is_empty();
            let old = self.before.by_name.get(name).filter(in_force);
            let new = self.after.by_name.get(name).filter(in_force);
            self.alteration(old, new, suspects)
        };
        names.into_iter().filter_map(alteration).collect()
    }

    fn alteration(
        &self,
        old: Option<&Setting>,
        new: Option<&Setting>,
        suspects: &[&ProjectPath],
    ) -> Option<Alteration> {
        let setting = new.or(old)?;
        let difference = Difference {
            name: &setting.written,
            meaning: setting.meaning,
            before: old.map_or(&[], |old| &old.values),
            after: new.map_or(&[], |new| &new.values),
        };
        let (added, removed) = (difference.added(), difference.removed());
        if added.is_empty() && removed.is_empty() {
            return None;
        }
        // An option such as `-count` is a switch only at zero.
        let lookup = look_up(self.after.dialect, &setting.written);
        let is_zero = lookup.inverted && lookup.takes_value && difference.after == ["true"];
        let impact = Impact::Setting {
            name: format!("{}{}", setting.written, if is_zero { "=0" } else { "" }),
            on_command_line: setting.file.is_none(),
            shift: self.shift(&difference)?,
        };
        let files = [new, old].into_iter().flatten().filter_map(|setting| setting.file.as_ref());
        let suspects: Vec<_> = files.chain(suspects.iter().copied()).collect();
        let key = setting.written.rsplit(['.', ' ']).next().unwrap_or_default();
        let value = added.first().or(removed.first()).filter(|value| **value != "true");
        let clues = [value.map_or("", |value| value.as_str()), key];
        let site =
            Site::locate(self.project.change, &suspects, &clues, [old.map(show), new.map(show)])?;
        Some(Alteration::new(impact, site))
    }

    /// `None` if the difference does no harm.
    fn shift(&self, difference: &Difference) -> Option<Shift> {
        let unclear_if = |is_unclear: bool| is_unclear.then(|| difference.unclear());
        match difference.meaning {
            Meaning::Harmless => None,
            Meaning::Unknown | Meaning::ConfigFile => unclear_if(true),
            Meaning::Tightens => discovery::gated(difference, self)
                .or_else(|| unclear_if(!difference.removed().is_empty())),
            Meaning::Eases => unclear_if(!difference.added().is_empty()),
            Meaning::SearchPath => {
                let is_usual = |folder: &&String| {
                    let name =
                        folder.trim_start_matches(patterns::ANY_ROOT).trim_matches(['.', '/']);
                    name.is_empty() || listed("src lib test tests node_modules", name)
                };
                unclear_if(!difference.added().iter().all(is_usual))
            }
            Meaning::Selects(_)
            | Meaning::Excludes(_)
            | Meaning::Members
            | Meaning::Only
            | Meaning::Prefixes(_)
            | Meaning::Filter
            | Meaning::Skips
            | Meaning::Widens => discovery::shift(difference, self),
            Meaning::Tolerates | Meaning::Rewrites | Meaning::Replaces | Meaning::Plugs => {
                overrides::shift(difference, self.after.dialect)
            }
            Meaning::Threshold => coverage::threshold(difference),
            Meaning::Measures => coverage::switch(self),
            Meaning::Measured | Meaning::Unmeasured => coverage::exclusion(difference, self),
            Meaning::Timeout(default) => timeouts::shift(difference, default),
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
