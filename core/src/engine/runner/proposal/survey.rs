//! A project's files, and the commands that it keeps for testing them.

use super::stated::{self, Stated};
use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::engine::commands::{Context, Purpose, Walker};
use crate::engine::runner::{Runner, RunnerRegistry};
use crate::engine::settings::{Settings, Tree};
use crate::engine::{Name, Role};
use crate::prelude::*;

pub(crate) struct Survey<'a> {
    pub(crate) tree: Tree<'a>,
    pub(crate) registry: &'a RunnerRegistry,
    /// In byte order.
    files: &'a [(ProjectPath, Role)],
    /// The names in each folder.
    names: BTreeMap<ProjectPath, BTreeSet<String>>,
    /// What the project's CI and its `test` tasks start.
    pub(crate) stated: Vec<Stated>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(
        tree: Tree<'a>,
        registry: &'a RunnerRegistry,
        files: &'a [(ProjectPath, Role)],
    ) -> Self {
        let mut names = BTreeMap::from([(ProjectPath::ROOT, BTreeSet::new())]);
        for (path, _) in files {
            let mut path = path.clone();
            while !path.is_root()
                && (names.entry(path.parent()).or_default())
                    .insert(String::from_utf8_lossy(path.name()).into_owned())
            {
                path = path.parent();
            }
        }
        Self { tree, registry, files, names, stated: stated::find(tree, registry, files) }
    }

    /// Each comes before those inside it.
    pub(crate) fn folders(&self) -> impl Iterator<Item = Folder<'_>> {
        self.names.keys().map(|path| self.folder(path.clone()))
    }

    pub(crate) fn folder(&self, path: ProjectPath) -> Folder<'_> {
        static NONE: BTreeSet<String> = BTreeSet::new();
        Folder { survey: self, names: self.names.get(&path).unwrap_or(&NONE), path }
    }
}

/// One folder that may hold a project. What git ignores is not listed in it, but can be read.
#[derive(Clone)]
pub(crate) struct Folder<'a> {
    survey: &'a Survey<'a>,
    pub(crate) path: ProjectPath,
    pub(crate) names: &'a BTreeSet<String>,
}

impl<'a> Folder<'a> {
    /// Any other folder of the project.
    pub(crate) fn open(&self, path: ProjectPath) -> Self {
        self.survey.folder(path)
    }

    pub(crate) fn enter(&self, name: &str) -> Self {
        self.open(self.path.join(name))
    }

    /// This folder, and then each that holds it.
    pub(crate) fn upwards(&self) -> impl Iterator<Item = Self> + use<'a> {
        let parent = |it: &Self| (!it.path.is_root()).then(|| it.open(it.path.parent()));
        core::iter::successors(Some(self.clone()), parent)
    }

    pub(crate) fn subfolders(&self) -> impl Iterator<Item = Self> {
        self.names.iter().map(|name| self.enter(name)).filter(|folder| !folder.names.is_empty())
    }

    /// The folders at any depth below this one.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = Self> {
        let later = self.survey.names.range(self.path.clone()..).skip(1).map(|(path, _)| path);
        let near = later.take_while(|path| path.as_bytes().starts_with(self.path.as_bytes()));
        near.filter(|path| path.is_within(&self.path)).map(|path| self.open(path.clone()))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The first of `names`, which have spaces between them, that is here.
    pub(crate) fn first_of(&self, names: &'static str) -> Option<&'static str> {
        names.split_ascii_whitespace().find(|name| self.has(name))
    }

    /// Whether a relative path leads to a file or folder that is listed.
    pub(crate) fn lists(&self, relative: &str) -> bool {
        self.path.resolve(relative).is_some_and(|path| {
            path.is_root() || self.open(path.parent()).has(&String::from_utf8_lossy(path.name()))
        })
    }

    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.read(&self.path.resolve(name)?)
    }

    pub(crate) fn read(&self, path: &ProjectPath) -> Option<String> {
        self.survey.tree.text(path)
    }

    pub(crate) fn tree(&self) -> Tree<'a> {
        self.survey.tree
    }

    /// The files at any depth.
    pub(crate) fn files(&self) -> impl Iterator<Item = &'a (ProjectPath, Role)> + use<'a> {
        let (all, folder) = (self.survey.files, self.path.clone());
        let start = if folder.is_root() { Vec::new() } else { [folder.as_bytes(), b"/"].concat() };
        let from = all.partition_point(|(path, _)| path.as_bytes() < &start[..]);
        all.iter().skip(from).take_while(move |(path, _)| path.as_bytes().starts_with(&start))
    }

    /// The test files at any depth that have one of `extensions`.
    pub(crate) fn tests(&self, extensions: &'a str) -> impl Iterator<Item = &'a ProjectPath> {
        let is_wanted = move |path| extensions.split(' ').any(|it| it == Name::of(path).extension);
        let tests = self.files().filter(|(_, role)| *role == Role::Test);
        tests.map(|(path, _)| path).filter(move |path| is_wanted(*path))
    }

    /// The project's own commands that start tests in this folder.
    pub(crate) fn stated(&self) -> impl Iterator<Item = &'a Stated> {
        self.survey.stated.iter().filter(|Stated { run, .. }| {
            run.purpose == Purpose::Tests && run.context.folder == self.path
        })
    }

    /// Those among them that start `runner`.
    pub(crate) fn stated_for(&self, runner: &'static Runner) -> impl Iterator<Item = &'a Stated> {
        self.stated().filter(move |it| it.run.runner.is_some_and(|own| core::ptr::eq(own, runner)))
    }

    /// The same, without those that run so few tests that `picks_few` holds, unless they go with
    /// one that leaves tests out.
    pub(crate) fn stated_in_full(
        &self,
        runner: &'static Runner,
        picks_few: fn(&Settings) -> bool,
    ) -> impl Iterator<Item = &'a Stated> {
        let completes = move |few: &Stated| {
            let is_rest = |it: &Stated| {
                !picks_few(&it.run.options) && !it.filters().is_empty() && it.complements(few)
            };
            !few.filters().is_empty() && self.stated_for(runner).any(is_rest)
        };
        self.stated_for(runner).filter(move |it| !picks_few(&it.run.options) || completes(it))
    }

    /// Whether the project has a CI that is known to run tests.
    pub(crate) fn has_pipeline(&self) -> bool {
        self.survey.stated.iter().any(|it| it.is_in_pipeline() && it.run.purpose == Purpose::Tests)
    }

    /// Whether a command, started from here, comes to a task that builds.
    pub(crate) fn enters_build(&self, argv: &[String]) -> bool {
        let mut walker = Walker::new(self.survey.tree, self.survey.registry);
        walker.start(argv, &Context::at(&self.path));
        let mut tasks = walker.tasks.iter().filter_map(|(_, inside)| inside.tasks.last());
        tasks.any(|task| stated::names_build(&task.name))
    }

    /// `pattern`, as a pattern from the project's root.
    pub(crate) fn pattern(&self, pattern: &str) -> String {
        ProjectPath::from_listing(globset::escape(&self.path.text())).join(pattern).text().into()
    }

    pub(crate) fn check(&self, name: &str, argv: &[impl AsRef<str>]) -> Check {
        let id = if self.path.is_root() { name.into() } else { format!("{}:{name}", self.path) };
        let id = id.replace(|c: char| !c.is_alphanumeric() && !"-_.:/".contains(c), "-");
        let argv = argv.iter().map(|word| word.as_ref().into()).collect();
        Check { cwd: self.path.clone(), ..Check::new(id, argv) }
    }
}
