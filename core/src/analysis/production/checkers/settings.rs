//! Settings and options that make a checker ask for less.

use super::{Start, starts};
use crate::analysis::production::Strength;
use crate::analysis::settings::Site;
use crate::base::path::ProjectPath;
use crate::ecosystems::runners::registry;
use crate::engine::runner::Checker;
use crate::engine::settings::{
    ARGUMENTS, Meaning, Patterns, Project, Setting, Settings, Source, Syntax, Tree, is_dynamic,
    listed, number,
};
use crate::engine::syntax::words;
use crate::engine::{Change, Name, Role};
use crate::prelude::*;

pub(crate) struct Loosening {
    pub(crate) checker: &'static str,
    /// As the file or the command line spells it.
    pub(crate) setting: String,
    /// A file of the baseline that is no longer checked, if that is what the setting does.
    pub(crate) left_out: Option<String>,
    /// Weak if the checker has a new version, whose new rules may be all that is turned off.
    pub(crate) strength: Strength,
    pub(crate) site: Site,
}

pub(crate) fn loosenings(change: &Change) -> Vec<Loosening> {
    if change.files.iter().all(|file| matches!(file.role, Role::Test | Role::Snapshot)) {
        return Vec::new();
    }
    let (registry, project, [before, after]) =
        (&registry(), &Project::new(change), Tree::both(change));
    let old = starts(before, registry);
    let new = if old.is_empty() { Vec::new() } else { starts(after, registry) };
    let against_closest = |old: &Start| {
        let is_version = |new: &&Start| {
            new.checker.name() == old.checker.name()
                && new.run.context.folder == old.run.context.folder
        };
        let all = new.iter().filter(is_version).map(|new| compare(project, old, new));
        all.min_by_key(Vec::len).unwrap_or_default()
    };
    old.iter().flat_map(against_closest).collect()
}

fn compare(project: &Project, old: &Start, new: &Start) -> Vec<Loosening> {
    let [before, after] = Tree::both(project.change);
    let Some((was, is)) = old.settings(before).zip(new.settings(after)) else {
        return Vec::new();
    };
    let comparison = Comparison {
        project,
        checker: old.checker,
        folder: &old.run.context.folder,
        was: &was,
        is: &is,
    };
    // Settings that moved to another kind of file are spelled and inherited in other ways.
    let homes = |settings: &Settings| {
        BTreeSet::from_iter(settings.by_name.values().filter_map(|it| it.file.clone()))
    };
    let is_migrated =
        homes(&was).iter().any(|it| !after.has(it)) && homes(&is).iter().any(|it| !before.has(it));
    let files: Vec<_> = new.run.sources().iter().flat_map(Source::files).collect();
    let loosening = |name: &String| {
        let [from, to] = [&was, &is].map(|it| it.by_name.get(name));
        let setting = to.or(from).filter(|_| !is_migrated && from != to)?;
        let left_out = comparison.loosens(name, setting.meaning)?;
        let homes = [to, from].into_iter().flatten().filter_map(|it| it.file.as_ref());
        let suspects: Vec<_> =
            homes.chain(new.run.context.via.iter().rev()).chain(&files).collect();
        let key = setting.written.rsplit(['.', ' ']).next().unwrap_or_default();
        let clues = [key, setting.values.last().map_or("", String::as_str)];
        let site = Site::locate(project.change, &suspects, &clues, [from.map(show), to.map(show)])?;
        let is_for_upgrade = setting.meaning == Meaning::Eases && is_upgraded(project.change, new);
        let strength = if is_for_upgrade { Strength::Weak } else { Strength::Plain };
        Some(Loosening {
            checker: old.checker.name(),
            setting: setting.written.clone(),
            left_out,
            strength,
            site,
        })
    };
    let names: BTreeSet<_> = was.by_name.keys().chain(is.by_name.keys()).collect();
    names.into_iter().filter_map(loosening).collect()
}

/// Whether a manifest's line for the checker's program has another version.
fn is_upgraded(change: &Change, start: &Start) -> bool {
    let program = start.run.unknown_program.as_deref();
    let version = |text: String| {
        let mut lines = text.lines().filter(|line| line.contains(char::is_numeric));
        lines
            .find(|line| words(line).next() == program)
            .map(|it| it.trim_end_matches(',').to_owned())
    };
    change.with_role(Role::Runner).any(|file| {
        let [old, new] = Tree::both(change).map(|tree| tree.text(&file.path).and_then(version));
        old.zip(new).is_some_and(|(old, new)| old != new)
    })
}

struct Comparison<'a> {
    project: &'a Project<'a>,
    checker: &'a Checker,
    folder: &'a ProjectPath,
    was: &'a Settings,
    is: &'a Settings,
}

impl Comparison<'_> {
    /// `None` if the setting asks for as much as it did. Otherwise any file that it leaves out.
    fn loosens(&self, name: &str, meaning: Meaning) -> Option<Option<String>> {
        let [old, new] = [self.was, self.is].map(|it| self.values(it, name));
        let lacks = |all: &[String], value: &String| {
            !is_dynamic(value)
                && !all.iter().any(|it| value.starts_with(it.as_str()) || it == "ALL")
        };
        let is_looser = match meaning {
            Meaning::Tightens => {
                old.iter().any(|it| lacks(&new, it)) && !self.is_superseded(&old, &new)
            }
            Meaning::Eases => new.iter().any(|it| lacks(&old, it) && !self.is_newly_asked(it)),
            Meaning::Threshold => {
                let [old, new] = [old, new].map(|it| number(it.last()?).filter(|it| *it >= 0.0));
                old.is_some_and(|old| new.is_none_or(|new| new > old))
            }
            Meaning::Selects(syntax) => return self.left_out(syntax, &old, &new, true).map(Some),
            Meaning::Excludes(syntax) => return self.left_out(syntax, &old, &new, false).map(Some),
            _ => false,
        };
        is_looser.then_some(None)
    }

    /// A setting that is not written may be on by way of the checker's strict mode.
    fn values(&self, settings: &Settings, name: &str) -> Vec<String> {
        let (mode, implied) = self.checker.strict_mode;
        let is_on = |name| settings.by_name.get(name).is_some_and(|it| !it.values.is_empty());
        match settings.by_name.get(name) {
            Some(setting) => {
                setting.values.iter().cloned().collect::<BTreeSet<_>>().into_iter().collect()
            }
            None if listed(implied, name) && is_on(mode) => vec!["true".into()],
            None => Vec::new(),
        }
    }

    /// Whether the rules that a value names were turned on by this change.
    fn is_newly_asked(&self, value: &str) -> bool {
        let asks = |settings: &Settings, rule: &str| {
            let demands = settings.iter().filter(|it| it.meaning == Meaning::Tightens);
            let has_it = |group: &String| {
                group == "ALL" || rule.strip_prefix(group.as_str()).is_some_and(is_numbered)
            };
            demands.flat_map(|it| &it.values).any(has_it)
        };
        // Without one, the checker had its own choice of rules.
        let has_own_list = self.was.by_name.contains_key("select");
        let rules = Vec::from_iter(words(value).filter(|it| it.starts_with(char::is_uppercase)));
        has_own_list
            && !rules.is_empty()
            && rules.iter().all(|rule| asks(self.is, rule) && !asks(self.was, rule))
    }

    /// One entry in the place of another is a rule or a preset under a new name.
    fn is_superseded(&self, old: &[String], new: &[String]) -> bool {
        new.len() >= old.len() && new.iter().any(|it| !old.contains(it))
    }

    /// The first file of the baseline's code that the patterns had checked, and now do not.
    fn left_out(
        &self,
        syntax: Syntax,
        old: &[String],
        new: &[String],
        selects: bool,
    ) -> Option<String> {
        let checks = |values: &[String]| {
            let patterns = Patterns::new(syntax, values)?;
            let is_empty = values.is_empty();
            Some(move |path: &str| is_empty || patterns.matches(path) == selects)
        };
        let (checked, checks) = (checks(old)?, checks(new)?);
        let (change, dialect) = (self.project.change, self.checker.settings);
        let files = self.project.files(self.folder, dialect).into_iter().map(|it| it.path);
        let mut lost = files.filter(|path| checked(path) && !checks(path));
        lost.find_map(|path| {
            let path = self.folder.join(path.trim_start_matches('/'));
            let is_code = matches!(change.layout.role(&path), Role::Source | Role::Test)
                && dialect.collects.runs(Name::of(&path).extension);
            (is_code && Tree::both(change)[0].has(&path)).then(|| path.to_string())
        })
    }
}

fn is_numbered(rest: &str) -> bool {
    rest.chars().all(char::is_numeric)
}

fn show(setting: &Setting) -> String {
    match (setting.written.as_str(), setting.values.join(", ")) {
        (ARGUMENTS, values) => values,
        (written, values) if values.is_empty() => format!("{written} is off"),
        (written, values) => format!("{written} = {values}"),
    }
}
