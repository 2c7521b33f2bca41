//! What a folder shows of how its Python is tested, and of the interpreter to test it with.

use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::ecosystems::layout::is_sample;
use crate::engine::Name;
use crate::engine::layout::Folders;
use crate::engine::runner::{Folder, Grounds, Proposed};
use crate::engine::settings::{Value, listed};
use crate::prelude::*;

const MANIFESTS: &str = "pyproject.toml setup.cfg setup.py tox.ini noxfile.py Pipfile manage.py";
const PYTEST_FILES: &str = "pytest.ini .pytest.ini pytest.toml .pytest.toml";

const LEFT_BEHIND: &[&str] = &[
    "**/__pycache__",
    "**/.pytest_cache",
    ".coverage",
    ".coverage.*",
    ".hypothesis",
    "**/*.egg-info",
];

/// The usual names of a virtual environment.
const ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];

/// So many test files are read to tell their library.
const SAMPLE: usize = 16;

pub(super) struct Project<'a> {
    folder: &'a Folder<'a>,
    /// The projects inside it that have tests.
    pub(super) inner: Vec<ProjectPath>,
    /// The test files that are not theirs.
    pub(super) tests: Vec<&'a ProjectPath>,
}

impl<'a> Project<'a> {
    /// `None` for a folder from which nobody would start Python's tests.
    pub(super) fn at(folder: &'a Folder<'a>) -> Option<Self> {
        let is_near_top = folder.path.names().count() <= 1 && !folder.has("__init__.py");
        let may_be_bare = is_near_top && folder.tests("py").next().is_some();
        (has_manifest(folder) || may_be_bare || starts_python_tests(folder)).then(|| {
            let is_project = |it: &Folder| {
                let is_among_tests = Folders::of(&it.path.join("file")).tests;
                let is_own = has_manifest(it) && !is_among_tests && !it.has("__init__.py");
                (is_own || starts_python_tests(it)) && it.tests("py").next().is_some()
            };
            let mut inner: Vec<ProjectPath> = Vec::new();
            for Folder { path, .. } in folder.descendants().filter(is_project) {
                inner
                    .extend(Some(path).filter(|it| !inner.iter().any(|outer| it.is_within(outer))));
            }
            let is_own = |path: &&ProjectPath| {
                !inner.iter().any(|it| path.is_within(it))
                    && !is_sample(&path.parent().seen_from(&folder.path))
            };
            Self { folder, tests: folder.tests("py").filter(is_own).collect(), inner }
        })
    }

    /// For a runner that nothing but the look of the project speaks for.
    pub(super) fn grounds(&self) -> Grounds {
        let is_script = |path: &ProjectPath| {
            path.name().ends_with(b".py") && !listed(MANIFESTS, Name::of(path).whole)
        };
        let has_own_runner = self.names("pytest").is_none()
            && self.folder.stated().any(|it| {
                it.run.harness.as_ref().is_some_and(is_script) && it.run.line.contains("test")
            });
        match self.has_conftest() || (has_manifest(self.folder) && !has_own_runner) {
            true => Grounds::Usual,
            false => Grounds::Guess,
        }
    }

    fn has_conftest(&self) -> bool {
        let near = ["conftest.py", "tests/conftest.py", "test/conftest.py"];
        near.iter().any(|path| self.folder.lists(path))
    }

    /// The file with pytest's settings.
    pub(super) fn pytest_settings(&self) -> Option<&'static str> {
        let has_section = |name: &&str| {
            let text = self.folder.text(name).unwrap_or_default();
            ["[tool.pytest", "[pytest]", "[tool:pytest]"].iter().any(|it| text.contains(it))
        };
        let shared = || ["pyproject.toml", "tox.ini", "setup.cfg"].into_iter().find(has_section);
        self.folder.first_of(PYTEST_FILES).or_else(shared)
    }

    /// A manifest here or further up that names a package.
    pub(super) fn names(&self, package: &str) -> Option<ProjectPath> {
        self.folder.upwards().find_map(|folder| {
            let lists = folder.enter("requirements").files().map(|(path, _)| path.clone());
            let mut all = manifests(&folder).map(|name| folder.path.join(name)).chain(lists);
            all.find(|path| folder.read(path).is_some_and(|text| text.contains(package)))
        })
    }

    /// Django's tests need its database, which pytest gives them only with a plugin.
    pub(super) fn uses_django_runner(&self) -> bool {
        self.folder.text("manage.py").is_some_and(|text| text.contains("django"))
            && ["pytest-django", "pytest_django"].iter().all(|it| self.names(it).is_none())
    }

    pub(super) fn uses_only_unittest(&self) -> bool {
        let texts = || self.tests.iter().take(SAMPLE).filter_map(|path| self.folder.read(path));
        !self.has_conftest()
            && self.pytest_settings().is_none()
            && self.names("pytest").is_none()
            && texts().any(|text| text.contains("unittest"))
            && texts().all(|text| !text.contains("pytest") && !text.contains("\ndef test_"))
    }

    /// `check`, with the project's interpreter before its words.
    pub(super) fn with_interpreter(&self, mut check: Check, proposed: &mut Proposed) -> Check {
        let folder = self.folder;
        proposed.leaves(folder, LEFT_BEHIND);
        let found = folder.upwards().find_map(|it| Some((environment(&it)?, it)));
        let locked = folder.upwards().find_map(|it| it.first_of("uv.lock poetry.lock"));
        // `uv run` makes a `.venv`, which must not change what is proposed next time.
        let is_by_hand = found.as_ref().is_some_and(|((_, settings), _)| {
            locked != Some("uv.lock") || !settings.contains("\nuv = ")
        });
        let interpreter = match locked.filter(|_| !is_by_hand) {
            Some("uv.lock") => format!("uv run --frozen{} python", self.test_dependencies()),
            Some(_) => "poetry run python".into(),
            None => {
                // A teammate has one of these, or has activated another, as CI does.
                let own = found.iter().map(|((name, _), home)| home.path.join(name));
                let usual = [&folder.path, &ProjectPath::ROOT].map(|home| home.join(".venv"));
                for programs in own.chain(usual).map(|it| it.join("bin")) {
                    check
                        .tool_folders
                        .extend(Some(programs).filter(|it| !check.tool_folders.contains(it)));
                }
                "python3".into()
            }
        };
        found.iter().for_each(|((name, _), home)| proposed.leaves(home, &[name]));
        check.argv.splice(..0, interpreter.split(' ').map(String::from));
        check
    }

    /// The option that has uv install pytest, where it does not do so unasked.
    fn test_dependencies(&self) -> String {
        let manifest = self.folder.text("pyproject.toml").and_then(|it| Value::from_toml(&it).ok());
        let lists = [("dependency-groups", "group"), ("project.optional-dependencies", "extra")];
        let with_pytest = lists.into_iter().flat_map(|(key, option)| {
            let entries = manifest.iter().flat_map(move |it| it.at(key).entries());
            let has_it = |list: &Value| list.leaves().iter().any(|it| it.starts_with("pytest"));
            entries
                .filter(move |(_, list)| has_it(list))
                .map(move |(name, _)| format!(" --{option}={name}"))
        });
        let best = with_pytest.min_by_key(|it| (it != " --group=dev", !it.contains("test")));
        best.filter(|it| it != " --group=dev").unwrap_or_default()
    }
}

/// Whether a check is one that [`Project::with_interpreter`] made.
pub(super) fn is_python_check(check: &Check) -> bool {
    listed("python3 uv poetry", check.program()) && check.report.is_some()
}

fn manifests<'a>(folder: &Folder<'a>) -> impl Iterator<Item = &'a String> + use<'a> {
    folder.names.iter().filter(|name| {
        listed(MANIFESTS, name)
            || listed(PYTEST_FILES, name)
            || (name.contains("requirements") && name.ends_with(".txt"))
    })
}

fn has_manifest(folder: &Folder) -> bool {
    manifests(folder).next().is_some()
}

fn starts_python_tests(folder: &Folder) -> bool {
    let runners = [&super::pytest::RUNNER, &super::unittest::RUNNER];
    runners.into_iter().any(|runner| folder.stated_for(runner).next().is_some())
}

/// The name of the virtual environment in `folder`, with the text of its `pyvenv.cfg`.
fn environment(folder: &Folder) -> Option<(&'static str, String)> {
    let settings = |name| Some((name, folder.text(&format!("{name}/pyvenv.cfg"))?));
    ENVIRONMENTS.into_iter().find_map(settings)
}
