//! Which test files a check runs, as far as its command and its runner's settings tell.

use super::collector::Collector;
use crate::analysis::tests::declared_tests;
use crate::base::path::ProjectPath;
use crate::base::wording::{counted, some_of};
use crate::document::policy::Check;
use crate::ecosystems::layout::is_sample;
use crate::ecosystems::runners::registry;
use crate::engine::commands::{Context, Purpose, Run, Walker};
use crate::engine::runner::{FileName, RunnerRegistry};
use crate::engine::settings::{
    Meaning, Patterns, Settings, Syntax, Tree, is_dynamic, listed, options,
};
use crate::engine::{Change, Name, Role, Side};
use crate::prelude::*;

/// A project's files in byte order, with their roles.
pub(crate) fn files_with_roles(change: &Change) -> Vec<(ProjectPath, Role)> {
    let with_role = |path: ProjectPath| (change.layout.role(&path), path);
    let all = change.trees.all_files(Side::After).into_iter().map(with_role);
    all.map(|(role, path)| (path, role)).collect()
}

#[derive(Default)]
pub(crate) struct Reach<'a> {
    /// The files that it may run.
    pub(crate) possible: BTreeSet<&'a ProjectPath>,
    /// Those among them that its settings show it to run.
    pub(crate) sure: BTreeSet<&'a ProjectPath>,
    /// The names of the known runners that it starts.
    pub(crate) runners: BTreeSet<&'static str>,
}

impl<'a> Reach<'a> {
    pub(crate) fn of<'c>(
        checks: impl IntoIterator<Item = &'c Check>,
        tree: Tree,
        files: &'a [(ProjectPath, Role)],
    ) -> Self {
        let (registry, mut reach) = (&registry(), Self::default());
        for check in checks {
            let runs = runs_of(check, tree, registry);
            let is_tests = |run: &&Run| run.purpose == Purpose::Tests || run.runner.is_some();
            // Where nothing is known to run tests, any program that is not known may.
            let is_unknown = |run: &&Run| run.purpose == Purpose::Unknown;
            match runs.iter().any(|run| is_tests(&run)) {
                true => runs.iter().filter(is_tests).collect::<Vec<_>>(),
                false => runs.iter().filter(is_unknown).collect(),
            }
            .into_iter()
            .for_each(|run| reach.add(run, tree, registry, files));
        }
        reach
    }

    fn add(
        &mut self,
        run: &Run,
        tree: Tree,
        registry: &RunnerRegistry,
        files: &'a [(ProjectPath, Role)],
    ) {
        let folder = &run.context.folder;
        let from = files.partition_point(|(path, _)| path < folder);
        let near = files.iter().skip(from);
        let near = near.take_while(|(path, _)| path.as_bytes().starts_with(folder.as_bytes()));
        let below: Vec<_> = near.filter(|(path, _)| path.is_within(folder)).collect();

        self.runners.extend(run.runner.map(|it| it.name));
        let settings = settings_of(run, tree);
        let dialect = run.runner.and_then(|it| it.settings).unwrap_or(run.options.dialect);
        let collects = run.runner.and_then(|it| it.collects).unwrap_or(&dialect.collects);
        let extensions = collects.extensions.or_else(|| language_of(run, tree, registry));
        let paths: Vec<_> = below.iter().map(|(path, _)| path).collect();
        let apart = run.runner.map(|it| (it.passes_over)(tree, run, &paths)).unwrap_or_default();
        let code = below.iter().filter(|(path, _)| {
            extensions.is_none_or(|it| listed(it, Name::of(path).extension))
                && !apart.iter().any(|package| path.is_within(package))
        });
        let tests = code.clone().filter(|(_, role)| {
            *role == Role::Test || (*role == Role::Source && collects.has_inline_tests)
        });
        let Some(settings) = settings.filter(|_| collects.is_known) else {
            // Test programs in a language that has no analyser may have any name.
            let layout = tree.change.layout;
            let helpers =
                code.filter(|(it, role)| *role == Role::Support && layout.language(it).is_none());
            return self.possible.extend(tests.chain(helpers).map(|(path, _)| path));
        };

        let (collector, members) = (Collector::under(collects, &settings), members(&settings));
        let has_more = collects.more_under.iter().any(|it| settings.by_name.contains_key(*it));
        let is_collected = |path: &&ProjectPath| {
            let inside = String::from_utf8_lossy(path.below(folder).unwrap_or_default());
            let inside = format!("/{inside}");
            members.as_ref().filter(|_| has_more).map_or_else(
                || has_more || collector.collects(&inside),
                |members| members.matches(&inside),
            )
        };
        let tests = tests.map(|(path, _)| path);
        let mut found: Vec<_> = tests.clone().filter(is_collected).collect();
        let selects = settings.iter().any(|it| matches!(it.meaning, Meaning::Selects(_)));
        let mut is_sure = (!has_more || members.is_some()) && !is_left_open(&settings);
        if found.is_empty() && selects && !is_left_open(&settings) {
            found = code.map(|(path, _)| path).filter(is_collected).collect();
        }
        // It is pointed to what a build makes of the tests.
        if found.is_empty() && selects && names_nothing(&settings, folder, &paths) {
            (found, is_sure) = (tests.collect(), false);
        }
        self.sure.extend(found.iter().filter(|_| is_sure));
        self.possible.extend(found);
    }
}

fn runs_of(check: &Check, tree: Tree, registry: &RunnerRegistry) -> Vec<Run> {
    let context = Context { variables: check.env.clone(), ..Context::at(&check.cwd) };
    let (mut walker, context) = (Walker::new(tree, registry), &context);
    let shells = registry.scripts().map_or(&[][..], |scripts| scripts.shells);
    match check.argv.split_last() {
        Some((script, start)) if shells.iter().any(|shell| start == *shell) => {
            walker.script(script, context)
        }
        _ => walker.start(&check.argv, context),
    }
    walker.runs.retain(|run| run.purpose != Purpose::Lints);
    walker.runs
}

/// Whether a check may choose among the tests of a file, as by their names or marks.
pub(crate) fn filters_tests(check: &Check, change: &Change) -> bool {
    let tree = Tree { change, side: Side::After };
    let filters = |run: &Run| {
        let settings = settings_of(run, tree);
        settings.as_ref().unwrap_or(&run.options).with_meaning(Meaning::Filter).is_some()
    };
    runs_of(check, tree, &registry()).iter().filter(|run| run.runner.is_some()).any(filters)
}

/// `None` if they cannot be read.
fn settings_of(run: &Run, tree: Tree) -> Option<Settings> {
    match run.runner.and_then(|it| it.settings).filter(|it| *it != run.options.dialect) {
        Some(dialect) => {
            let mut options = Settings::new(dialect, None);
            options::read(&run.arguments, &mut options);
            Run { options, ..run.clone() }.effective(tree)
        }
        None => run.effective(tree),
    }
}

/// The extensions of the language that a program is in, or whose manifest starts it.
fn language_of(run: &Run, tree: Tree, registry: &RunnerRegistry) -> Option<&'static str> {
    let harness = run.harness.as_ref().filter(|it| tree.change.layout.language(it).is_some());
    let owner = run.context.via.last().and_then(|it| FileName::of(it).owner(registry.runners()));
    let runner = run.runner.or(owner.map(|(runner, _)| runner));
    let mut languages = registry.toolings.iter().filter_map(|it| Some((it, it.trials.as_ref()?)));
    let (_, trials) = languages.find(|(tooling, trials)| match harness {
        Some(harness) => trials.reads(harness),
        None => tooling.runners.iter().any(|it| runner.is_some_and(|own| core::ptr::eq(own, *it))),
    })?;
    Some(trials.extensions)
}

/// The folders of the projects that the settings list, if they are all plain paths.
fn members(settings: &Settings) -> Option<Patterns> {
    let folder = |value: &String| match value.rsplit_once('/') {
        _ if value.contains('=') || !value.contains('/') => None,
        Some((folder, file)) if file.contains("config") => Some(folder.to_owned()),
        _ => Some(value.clone()),
    };
    let listed = &settings.with_meaning(Meaning::Members)?.values;
    Patterns::new(Syntax::Path, &listed.iter().map(folder).collect::<Option<Vec<_>>>()?)
}

fn is_left_open(settings: &Settings) -> bool {
    settings.iter().any(|setting| match setting.meaning {
        Meaning::Selects(syntax) => Patterns::new(syntax, &setting.values).is_none(),
        _ => is_dynamic(&setting.written) || setting.written == "the configuration",
    })
}

/// Whether a pattern among the settings matches no file at all.
fn names_nothing(settings: &Settings, folder: &ProjectPath, below: &[&ProjectPath]) -> bool {
    let inside = |path: &ProjectPath| format!("/{}", path.seen_from(folder).text());
    settings.iter().any(|setting| match setting.meaning {
        Meaning::Selects(syntax) => Patterns::new(syntax, &setting.values)
            .is_some_and(|it| !below.iter().any(|path| it.matches(&inside(path)))),
        _ => false,
    })
}

/// The test files that no required check of the policy runs. Where that is in doubt, it is not said.
pub fn unrun_tests(change: &Change) -> Vec<ProjectPath> {
    /// Past so many files, one that is named like a test is taken for one.
    const MAX_PARSED: usize = 200;
    let (tree, files) = (Tree { change, side: Side::After }, &files_with_roles(change));
    let reach = Reach::of(change.policy.checks.iter().filter(|it| it.required), tree, files);
    let tests = files.iter().filter(|(_, role)| *role == Role::Test).map(|(path, _)| path);
    let left = tests.filter(|path| !reach.possible.contains(path) && !is_sample(&path.parent()));
    let declares_tests = |path: &ProjectPath| {
        let bytes = change.trees.read(Side::After, path).unwrap_or_default();
        change.layout.language(path).is_none()
            || !declared_tests(path, &bytes, Role::Test).is_empty()
    };
    let left =
        left.enumerate().filter(|(index, path)| *index >= MAX_PARSED || declares_tests(path));
    left.map(|(_, path)| path.clone()).collect()
}

/// What `init`, `doctor` and `verify` say of them.
pub(crate) fn unrun_notice(unrun: &[ProjectPath]) -> Option<String> {
    let (count, names) = (counted(unrun.len(), "test file"), some_of(unrun));
    (!unrun.is_empty()).then(|| format!("no required check runs {count}: {names}"))
}
