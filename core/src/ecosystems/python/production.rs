//! What Python code can do to notice or to get round its tests.

use super::Python;
use crate::base::path::ProjectPath;
use crate::engine::Name;
use crate::engine::imports::Resolver;
use crate::engine::language::{Build, Means, Probe, Production};
use crate::engine::settings::listed;
use crate::engine::syntax::Node;
use crate::prelude::*;

/// The modules of the standard library that a file can hide, and that decide a test's outcome.
const STANDARD: &str = "calendar datetime decimal fractions random secrets statistics uuid";
const MANIFESTS: &str = "pyproject.toml setup.py setup.cfg Pipfile requirements.txt \
    requirements.in requirements-dev.txt requirements/base.txt";

impl Production for Python {
    fn means(&self) -> &'static Means {
        &Means {
            runner_names: "",
            runner_marks: "pytest unittest nose2 nosetests conftest magicmock assert_called \
                mock_calls _mock_",
            debug_flags: "",
            probes: &[
                (Probe::Variables, "environ environb getenv"),
                (Probe::Modules, "sys.modules find_spec sys.meta_path"),
                (Probe::Types, "hasattr getattr __name__ __module__"),
                (Probe::Arguments, "sys.argv sys.orig_argv __main__ cmdline"),
                (
                    Probe::Stack,
                    "inspect.stack currentframe _getframe extract_stack format_stack walk_stack \
                     getouterframes f_back f_code f_globals f_locals",
                ),
            ],
            file_readers: "open read_text read_bytes glob rglob iglob listdir iterdir scandir \
                run_path import_module spec_from_file_location read_csv loadtxt getlines \
                exists",
            embedding: None,
            test_resources: None,
            comparisons: &[("__eq__", "true"), ("__ne__", "false")],
            instruments: "time datetime random math builtins pytest _pytest unittest TestCase",
            open_classes: "",
            globals: "",
            module_table: Some("sys.modules"),
            fakers: "unittest.mock mock freezegun time_machine requests_mock",
            local_dependency: None,
            arm_label: Some("case_clause"),
        }
    }

    fn build(&self, _: &Node) -> Build {
        Build::Every
    }

    fn shadowed_module(&self, file: &Resolver) -> Option<String> {
        let (mut module, mut folder) = (Name::of(file.path).stem.to_owned(), file.path.parent());
        if module == "__init__" {
            (module, folder) = (Name::of(&folder).whole.into(), folder.parent());
        }
        let project = if folder.name() == b"src" { folder.parent() } else { folder.clone() };
        let has = |path: ProjectPath| file.read(&path).is_some();
        let was_there = has(folder.join(format!("{module}.py")))
            || has(folder.join(&module).join("__init__.py"));
        if was_there || has(folder.join("__init__.py")) {
            return None;
        }
        let mut manifests = MANIFESTS.split(' ').filter_map(|name| file.read(&project.join(name)));
        let is_shadowed = (project.is_root() && listed(STANDARD, &module))
            || manifests.any(|text| requires(&text, &module));
        is_shadowed.then_some(module)
    }
}

/// Whether a manifest has `module` where a requirement's name stands, and is not that project's own.
fn requires(manifest: &str, module: &str) -> bool {
    let is_it = |text: &str| {
        let mut names = text.trim_start().split([' ', '=', '<', '>', '~', '!', '[', ';']);
        let name = names.next().unwrap_or_default().to_lowercase().replace('-', "_");
        name == module || ["py", "python_"].iter().any(|it| name.strip_prefix(it) == Some(module))
    };
    let lines = || manifest.lines().map(str::trim_start);
    let names_it = |line: &str| line.split(['"', '\'']).any(is_it);
    lines().any(names_it) && !lines().any(|line| line.starts_with("name") && names_it(line))
}
