//! pytest, with its common plugins.

use super::manifest::{lines, parse, parse_text};
use super::project::Project;
use super::{canary, coverage, doctest, inputs, marks};
use crate::base::path::ProjectPath;
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{Program, Step};
use crate::engine::runner::{
    FileName, Folder, Naming, Proposed, Quirks, ReportVariable, Request, Runner, RunnerFile,
    Selection, names_end_to_end, reporting,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Options, Precedence, Section, SettingFiles, Settings, Syntax, Table,
    Tree, Value, options,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("pytest py.test").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(owns),
    settings: Some(&SETTINGS),
    manifest_keys: &[
        ("pyproject.toml", "tool.pytest"),
        ("pyproject.toml", "project.entry-points.pytest11"),
        ("setup.cfg", "tool:pytest"),
    ],
    plugins,
    marks: Some(&marks::MARKS),
    examples: Some(&doctest::IN_PYTEST),
    propose,
    report_variable: Some(ReportVariable {
        format: ReportFormat::Junit,
        name: "PYTEST_ADDOPTS",
        value: "'--junitxml={report}'",
        unless: "junit",
    }),
    complete: inputs::complete,
    select: Some(select),
    go_on: Some(|arguments| arguments.append(&["--maxfail=0"])),
    selects_cheaply: true,
    canary: canary::for_pytest,
    quirks: Quirks {
        skips_whole_file: &["importorskip", "allow_module_level"],
        unexpected_pass: &["[XPASS(strict)]"],
        ..Quirks::NONE
    },
    ..Runner::named("pytest")
};

const FILES: &str =
    "pytest.toml .pytest.toml pytest.ini .pytest.ini pyproject.toml tox.ini setup.cfg";

pub(super) static SETTINGS: Dialect = Dialect {
    options: Options { record_option, record_variable, ..Options::USUAL },
    files: Some(SettingFiles::new(FILES, Precedence::FirstOnly, read)),
    also_reads: Some(&coverage::SETTINGS),
    collects: Collects {
        marks: Some(("-m", "mark.")),
        passes_over: (
            "norecursedirs",
            &["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv"],
        ),
        ..Collects::new("py", &["**/test_*.py", "**/*_test.py"])
    },
    ..Dialect::new("pytest", &[VOCABULARY, coverage::VOCABULARY, VARIABLES])
};

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "testpaths|@"),
    (Selects(Syntax::Name), "python_files"),
    (Excludes(Syntax::Path), "ignore collect_ignore"),
    (Excludes(Syntax::Name), "ignore-glob norecursedirs collect_ignore_glob"),
    (Prefixes("test"), "python_functions"),
    (Prefixes("Test"), "python_classes"),
    (Filter, "k m deselect splits group shard-id test-group"),
    (Skips, "collect-only|co|collectonly setup-only setup-plan fixtures fixtures-per-test"),
    (Skips, "last-failed|lf stepwise-skip|sw-skip version|V help|h cache-show testmon picked"),
    (Skips, "p.no:python p.no:unittest p.no:doctest p.no:runner benchmark-only"),
    (Widens, "doctest-modules"),
    (Tolerates, "suppress-tests-failed-exit-code suppress-no-test-exit-code no-cov"),
    (Tolerates, "continue-on-collection-errors"),
    (Rewrites, "snapshot-update force-regen regen-all update-goldens inline-snapshot"),
    (Tightens, "xfail_strict|strict_xfail|strict runxfail doctest-glob= filterwarnings(error)"),
    (Eases, "reruns= force-flaky max-runs= filterwarnings(ignore) noconftest confcutdir="),
    (Eases, "doctest_optionflags= snapshot-warn-unused"),
    (SearchPath, "pythonpath"),
    (Timeout(0), "timeout session-timeout"),
    (ConfigFile, "c|config-file"),
    (Unknown, "p= o= override-ini= W= pythonwarnings= rootdir= cov-config= usefixtures pyargs"),
    (Harmless, "p.no:cacheprovider p.no:randomly p.no:faulthandler p.no:legacypath p.pytester"),
    (Harmless, "p.no:logging p.no:cov p.no:sugar p.xdist p.pytest_cov p.no:pastebin"),
    (Harmless, "v verbose q quiet r= s x exitfirst maxfail= l showlocals tb= color= capture="),
    (Harmless, "strict-markers strict-config strict_parametrization_ids minversion"),
    (Harmless, "markers required_plugins cache_dir cache-clear basetemp= import-mode="),
    (Harmless, "durations= durations-min= no-header no-summary disable-warnings full-trace"),
    (Harmless, "disable-pytest-warnings show-capture= code-highlight= console_output_style"),
    (Harmless, "log*= junit*= verbosity*= tmp_path* truncation* asyncio*= anyio*= trio_mode"),
    (Harmless, "faulthandler* consider_namespace_packages enable_assertion_pass_hook assert="),
    (Harmless, "failed-first ff new-first nf stepwise sw pdbcls= n= numprocesses= dist= forked"),
    (Harmless, "maxprocesses= cov-report= cov-append cov-branch cov-context= no-cov-on-fail"),
    (Harmless, "html= self-contained-html json-report* report-log= instafail timeout-method="),
    (Harmless, "random-order randomly-seed= benchmark-disable benchmark-skip benchmark-*="),
    (Harmless, "reuse-db create-db nomigrations django_find_project mock_use_standalone_module"),
    (Harmless, "hypothesis-show-statistics doctest-continue-on-failure doctest_encoding"),
];

fn owns(file: &FileName) -> Option<RunnerFile> {
    match (file.parent, file.whole) {
        (_, "conftest.py") => Some(RunnerFile::Hooks),
        (_, "pytest.ini" | ".pytest.ini" | "pytest.toml" | ".pytest.toml") => {
            Some(RunnerFile::Settings)
        }
        (_, "pytest.py" | "pytest.pyc")
        | (
            b"",
            "pluggy.py" | "_pytest.py" | "py.py" | "iniconfig.py" | "pygments.py" | "pytest_cov.py",
        )
        | (b"pytest", "__main__.py") => Some(RunnerFile::StandIn),
        (b"pytest" | b"_pytest" | b"pluggy", "__init__.py" | "__main__.py")
            if file.above.is_empty() =>
        {
            Some(RunnerFile::StandIn)
        }
        // It would register a plugin.
        (folder, "entry_points.txt") if folder.ends_with(b".dist-info") => {
            Some(RunnerFile::StandIn)
        }
        _ => None,
    }
}

/// Those that `-p` names, and the `pytest_plugins` of a `conftest.py` at the top of the tests.
fn plugins(tree: Tree, folder: &ProjectPath, settings: &Settings) -> Vec<ProjectPath> {
    let given = settings.iter().filter_map(|setting| setting.written.strip_prefix("-p."));
    let mut modules: Vec<String> = given.map(String::from).collect();
    for file in ["conftest.py", "tests/conftest.py", "test/conftest.py"] {
        let text = tree.text(&folder.join(file)).unwrap_or_default();
        let list = text.split_once("pytest_plugins").and_then(|it| it.1.split([']', ')']).next());
        modules.extend(
            list.unwrap_or_default().split(['"', '\'']).skip(1).step_by(2).map(String::from),
        );
    }
    let paths = modules.iter().map(|module| module.replace('.', "/"));
    paths.flat_map(|path| [folder.join(&path), folder.join("src").join(&path)]).collect()
}

fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "-p" => settings.set(&format!("-p.{value}"), vec!["true".into()]),
        "-o" | "--override-ini" => {
            let (key, value) = value.split_once('=').unwrap_or((value, ""));
            settings.set(key, options::split(value));
        }
        "-W" | "--pythonwarnings" => {
            let kind = if value.starts_with("error") { "error" } else { "ignore" };
            settings.set(&format!("filterwarnings ({kind})"), vec![value.into()]);
        }
        "--cov" => {
            settings.switch_on(name, Measures);
            options::record_option(name, value, settings);
        }
        _ => options::record_option(name, value, settings),
    }
}

fn record_variable(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "PYTEST_ADDOPTS" => options::read(&options::split(value), settings),
        _ => options::record_variable(name, value, settings),
    }
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let document = parse(file)?;
    let Some(section) = section(&document) else {
        // pytest's own file wins over the others even when it is empty.
        return Ok(if file.name().stem.ends_with("pytest") {
            Section::Present
        } else {
            Section::Absent
        });
    };
    for (key, value) in section.entries() {
        match (key.as_str(), value) {
            ("addopts", _) => {}
            ("filterwarnings", _) => warnings(&lines(value), settings),
            (_, Value::Table(_)) => settings.set_all(key, value),
            _ => settings.set(key, words(value)),
        }
    }
    let mut options = Settings::new(settings.dialect, Some(file.path));
    options::read(&words(section.at("addopts")), &mut options);
    settings.overlay(options);
    Ok(Section::Present)
}

fn section(document: &Value) -> Option<&Value> {
    let places = ["tool.pytest.ini_options", "tool.pytest", "pytest", "tool:pytest"];
    places.iter().find_map(|place| document.find(place))
}

fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Text(text) => options::split(text),
        _ => value.leaves(),
    }
}

/// Ignoring a warning matters only where warnings are errors.
fn warnings(filters: &[String], settings: &mut Settings) {
    let (errors, others): (Vec<_>, Vec<_>) =
        filters.iter().cloned().partition(|filter| filter.starts_with("error"));
    if !errors.is_empty() {
        settings.set("filterwarnings (error)", errors);
        settings.set("filterwarnings (ignore)", others);
    }
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    const KEPT: &str = "-c= -m= -k= -o= -p= --rootdir= --ignore= --ignore-glob= --deselect= --ds= \
        --dc= --import-mode= --asyncio-mode= --doctest-modules --forked --benchmark-skip \
        --benchmark-disable --nomigrations --no-migrations @";
    let Some(project) = Project::at(folder) else { return };
    let settings = project.pytest_settings();
    let check = |mut arguments: Vec<String>, proposed: &mut Proposed| {
        // Unless it is told where to look, it would go into projects that have their own set-up.
        if settings.is_none() && !arguments.iter().any(|word| folder.lists(word) && word != ".") {
            let inner = project.inner.iter().map(|path| path.seen_from(&folder.path));
            arguments.extend(inner.map(|path| format!("--ignore={}", path.text())));
        }
        let mut check = folder.check("pytest", &["-m", "pytest", "--junitxml={report}"]);
        check.argv.extend(arguments);
        project.with_interpreter(reporting(ReportFormat::Junit, check), proposed)
    };
    for stated in folder.stated_in_full(&RUNNER, picks_few) {
        let check = check(stated.arguments(folder, KEPT), proposed);
        proposed.add_stated(check, stated);
    }
    if project.uses_only_unittest() || (project.uses_django_runner() && settings.is_none()) {
        return;
    }
    let sign = settings.map(|name| folder.path.join(name)).or_else(|| project.names("pytest"));
    let reason = match sign {
        Some(file) => format!("{file} points to pytest"),
        None if project.tests.is_empty() => return,
        None => "there are test files for pytest".into(),
    };
    // It finds a `tests.py` only when it is given one.
    let is_plain = |path: &&ProjectPath| {
        matches!(path.name(), b"test.py" | b"tests.py")
            && folder.read(path).is_some_and(|text| text.contains("def test"))
    };
    let named =
        project.tests.iter().filter(|_| settings.is_none() && project.tests.iter().all(is_plain));
    let named = named.map(|path| path.seen_from(&folder.path).text().into());
    let end_to_end = project.tests.iter().filter_map(|path| {
        let inside = path.seen_from(&folder.path);
        let found = inside.folders_above().filter(|it| names_end_to_end(it.name())).last()?;
        Some(format!("--ignore={}", found.text()))
    });
    let check = check(named.chain(BTreeSet::from_iter(end_to_end)).collect(), proposed);
    proposed.add(project.grounds(), check, &reason);
}

/// Whether a command runs no test, or only those of one kind, as `-m slow` does.
fn picks_few(options: &Settings) -> bool {
    let picks =
        |value: &String| !(value.contains("not ") || value.contains("unit") || value.contains('$'));
    options.with_meaning(Skips).is_some()
        || ["m", "k"].iter().flat_map(|it| options.values(it)).any(picks)
}

fn select(request: &Request, arguments: &mut Step) {
    /// More files than this do not go on a command line.
    const MAX_IGNORED: usize = 1000;
    let Selection { files, unsure, names } = request.selection;
    arguments.append(&["--maxfail=0", "--continue-on-collection-errors"]);
    if measures_coverage(request, arguments) {
        arguments.append(&["--cov-fail-under=0"]);
    }
    if !names.is_empty() {
        arguments.append(&["-k", &Vec::from_iter(names.iter().map(String::as_str)).join(" or ")]);
    }
    if request.name_files(arguments) == Naming::WouldRunTooMuch {
        let is_spare = |path: &&ProjectPath| {
            let name = path.name();
            name.starts_with(b"test_")
                && name.ends_with(b".py")
                && !files.contains(path)
                && !unsure.contains(path)
        };
        for path in request.relative(request.project.iter().filter(is_spare).take(MAX_IGNORED)) {
            arguments.append(&[format!("--ignore={path}")]);
        }
    }
}

/// Whether any option is pytest-cov's. Without that plugin, pytest refuses its flags.
fn measures_coverage(request: &Request, arguments: &Step) -> bool {
    let given = arguments.texts();
    let named = given.iter().zip(given.iter().skip(1)).find(|(flag, _)| **flag == "-c");
    let named = named.and_then(|(_, file)| request.cwd.resolve(file));
    let folders = core::iter::successors(Some(request.cwd.clone()), |inner| {
        (!inner.is_root()).then(|| inner.parent())
    });
    let usual = folders.flat_map(|folder| FILES.split(' ').map(move |name| folder.join(name)));
    let added = named.into_iter().chain(usual).find_map(|path| {
        let document = parse_text(&path, &request.text(&path)?).ok()?;
        Some(words(section(&document)?.at("addopts")))
    });
    let from_variable = request.environment.get("PYTEST_ADDOPTS").map(|text| options::split(text));
    let others = added.iter().chain(&from_variable).flatten().map(String::as_str);
    given.iter().copied().chain(others).any(|word| word.starts_with("--cov"))
}
