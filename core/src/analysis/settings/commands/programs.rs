//! Tells what a command line starts.

use super::super::setting::listed;
use super::super::vocabulary::{Tool, look_up};
use crate::prelude::*;

pub(super) enum Program<'a> {
    /// Installs, builds or prints.
    Inert,
    /// A linter or a type checker.
    Checker,
    Tests(Tool, &'a [String]),
    /// A coverage tool with its own options, and the command that it measures.
    Measures(Tool, &'a [String], Vec<String>),
    /// Only starts this other command.
    Wrapper(Vec<String>),
    PackageManager(&'a [String]),
    /// npm-run-all and the like: each argument names scripts.
    Scripts(&'a [String]),
    /// A task of `pyproject.toml`, and its arguments.
    PythonTask(&'a [String]),
    Make(&'a [String]),
    Just(&'a [String]),
    /// Each is a script's text.
    Shell(&'a [String]),
    /// A file of the project, and its arguments.
    File(&'a str, &'a [String]),
    /// Changes the files that it names.
    Edits,
    Unknown,
}

const INERT: &str = "echo printf true : mkdir touch sleep wait pwd ls cat tee head tail grep sort \
    chmod env printenv date which type command [ [[ test local shift read unset ulimit \
    del-cli pip pip3 apt-get brew rustup corepack tsup tsdown rollup webpack vite esbuild swc babel \
    unbuild codecov coveralls husky dirname tr wc popd";
const CHECKERS: &str = "eslint tsc vue-tsc prettier biome oxlint xo standard stylelint tsd ruff \
    flake8 pylint mypy pyright black isort pre-commit bandit golangci-lint staticcheck gofmt \
    shellcheck knip publint attw codespell dtslint";
/// Options of a wrapper that take a value.
const WRAPPER_OPTIONS: &str = "--with --with-requirements --python -p --package --group --extra \
    --project --env-file -u -e -n -k -s --only-group --no-group";

/// What follows a wrapper's own options.
fn after_options(mut words: &[String]) -> &[String] {
    while let [option, rest @ ..] = words
        && option.starts_with(['-', '+'])
    {
        words =
            if listed(WRAPPER_OPTIONS, option) { rest.get(1..).unwrap_or_default() } else { rest };
    }
    words
}

/// Splits a tool's own options from what follows them.
fn own_options(tool: Tool, words: &[String]) -> (&[String], &[String]) {
    let mut count = 0;
    while let Some(option) = words.get(count).filter(|word| word.starts_with('-')) {
        let value_follows = !option.contains('=') && look_up(tool, option).takes_value;
        count += 1 + usize::from(value_follows && option != "--");
    }
    words.split_at_checked(count).unwrap_or((words, &[]))
}

/// The program's name, or `None` for a file of the project.
fn installed_name(program: &str) -> Option<&str> {
    let name = program.rsplit('/').next()?;
    let installed =
        ["node_modules/", "venv/", ".tox/", "$"].iter().any(|part| program.contains(part));
    let is_tool =
        !program.contains('/') || program.starts_with('/') || listed("mvnw gradlew", name);
    (is_tool || (installed && !name.ends_with(".sh")))
        .then(|| name.trim_end_matches(".exe").trim_end_matches(".js").trim_start_matches('_'))
}

pub(super) fn is_named_for_tests(word: &str) -> bool {
    let lower = word.to_lowercase();
    let mut parts = lower.split(|letter: char| !letter.is_alphanumeric());
    parts.any(|part| {
        part.starts_with("test") || listed("runtests spec rspec phpunit ctest e2e", part)
    })
}

pub(super) fn identify(words: &[String]) -> Program<'_> {
    let Some((program, arguments)) = words.split_first() else { return Program::Inert };
    let Some(name) = installed_name(program) else { return Program::File(program, arguments) };
    let wrapped = |rest: &[String]| Program::Wrapper(after_options(rest).to_vec());
    let (first, rest) =
        after_options(arguments).split_first().map_or(("", &[][..]), |(a, b)| (a.as_str(), b));
    let mentions = |list: &str| {
        arguments.iter().any(|word| listed(list, word.rsplit(':').next().unwrap_or(word)))
    };
    match (name.split('@').next().unwrap_or(name), first) {
        ("pytest" | "py.test", _) => Program::Tests(Tool::Pytest, arguments),
        ("unittest", _) => Program::Tests(Tool::Unittest, arguments),
        ("tox" | "nox", _) => Program::Tests(Tool::Tox, arguments),
        ("coverage", "run") => {
            let end = rest.iter().position(|word| word == "-m").unwrap_or(rest.len());
            let (own, _) = own_options(Tool::Coverage, rest.get(..end).unwrap_or_default());
            let command = ["python".into()].into_iter().chain(rest.iter().skip(own.len()).cloned());
            Program::Measures(Tool::Coverage, own, command.collect())
        }
        ("coverage", "report") => Program::Measures(Tool::Coverage, rest, Vec::new()),
        ("coverage", _) => Program::Inert,
        ("jest", _) => Program::Tests(Tool::Jest, arguments),
        ("react-scripts" | "craco", "test") => Program::Tests(Tool::Jest, rest),
        ("vitest", "run" | "watch") if arguments.first().is_some_and(|word| word == first) => {
            Program::Tests(Tool::Vitest, rest)
        }
        ("vitest", "bench" | "list") => Program::Inert,
        ("vitest", _) => Program::Tests(Tool::Vitest, arguments),
        ("mocha" | "ts-mocha", _) => Program::Tests(Tool::Mocha, arguments),
        ("ava", _) => Program::Tests(Tool::Ava, arguments),
        ("playwright", "test") => Program::Tests(Tool::Playwright, rest),
        ("bun", "test") => Program::Tests(Tool::Node, rest),
        ("nyc" | "c8", "report" | "check-coverage") => {
            Program::Measures(Tool::Istanbul, rest, Vec::new())
        }
        ("nyc" | "c8", _) => {
            let (own, command) = own_options(Tool::Istanbul, arguments);
            Program::Measures(Tool::Istanbul, own, command.to_vec())
        }
        ("node" | "tsx" | "ts-node", _) => node(arguments),
        ("npm" | "pnpm" | "yarn" | "bun", "exec" | "dlx" | "x") => wrapped(rest),
        ("npm" | "pnpm" | "yarn" | "bun", _) => Program::PackageManager(arguments),
        ("run-s" | "run-p" | "npm-run-all" | "npm-run-all2", _) => Program::Scripts(arguments),
        ("concurrently", _) => Program::Shell(after_options(arguments)),
        ("cargo" | "cross", _) => cargo(first, rest),
        ("go" | "richgo", "test") => Program::Tests(Tool::Go, rest),
        ("gotestsum", _) => Program::Tests(Tool::Go, arguments),
        ("go", "vet") => Program::Checker,
        ("go", "build" | "mod" | "install" | "get" | "version" | "env" | "clean" | "tool") => {
            Program::Inert
        }
        ("mvn" | "mvnw", _) if mentions("test verify package install deploy integration-test") => {
            Program::Tests(Tool::Maven, arguments)
        }
        ("gradle" | "gradlew", _) if mentions("test check build") => {
            Program::Tests(Tool::Gradle, arguments)
        }
        ("mvn" | "mvnw" | "gradle" | "gradlew", _) => Program::Checker,
        ("make" | "gmake", _) => Program::Make(arguments),
        ("just", _) => Program::Just(arguments),
        ("sh" | "bash" | "zsh" | "dash", _) => shell(arguments),
        ("source" | ".", _) if !first.ends_with("activate") => Program::File(first, rest),
        ("poe" | "task", _) => Program::PythonTask(after_options(arguments)),
        ("pdm" | "hatch" | "rye", "run") => Program::PythonTask(after_options(rest)),
        ("uv" | "poetry" | "pipenv" | "pipx" | "pixi" | "conda", "run") | ("bundle", "exec") => {
            wrapped(rest)
        }
        ("uv" | "poetry" | "pipenv" | "pdm" | "source" | ".", _) => Program::Inert,
        ("timeout", _) => Program::Wrapper(rest.to_vec()),
        (
            "npx" | "bunx" | "uvx" | "env" | "cross-env" | "dotenv" | "time" | "nice" | "sudo"
            | "xvfb-run",
            _,
        ) => wrapped(arguments),
        (
            "rm" | "mv" | "cp" | "sed" | "perl" | "patch" | "truncate" | "find" | "ln" | "rimraf",
            _,
        )
        | ("git", "checkout" | "restore" | "rm" | "apply" | "stash") => Program::Edits,
        (name, _)
            if name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" =>
        {
            python(arguments)
        }
        (name, _) if listed(CHECKERS, name) => Program::Checker,
        (name, _) if listed(INERT, name) => Program::Inert,
        _ if listed("tap tape jasmine karma uvu", name)
            || words.iter().take(3).any(|word| is_named_for_tests(word)) =>
        {
            Program::Tests(Tool::Other, arguments)
        }
        _ => Program::Unknown,
    }
}

fn node(arguments: &[String]) -> Program<'_> {
    if arguments.iter().any(|word| word == "--test") {
        return Program::Tests(Tool::Node, arguments);
    }
    match own_options(Tool::Node, arguments) {
        ([.., run], rest) if run == "--run" => Program::Scripts(rest),
        (own, _) if own.iter().any(|word| listed("-e --eval -p --print", word)) => Program::Unknown,
        (own, _) if own.iter().any(|word| listed("-c --check", word)) => Program::Checker,
        (_, rest @ [script, ..]) if script.contains("node_modules/") => {
            Program::Wrapper(rest.to_vec())
        }
        (_, [script, rest @ ..]) => Program::File(script, rest),
        _ => Program::Inert,
    }
}

fn python(mut arguments: &[String]) -> Program<'_> {
    let mut variables = Vec::new();
    loop {
        arguments = match arguments {
            [option, rest @ ..] if option.starts_with('-') && option.ends_with('m') => {
                return Program::Wrapper([variables.as_slice(), rest].concat());
            }
            [option, ..] if option == "-c" => return Program::Unknown,
            [option, _, rest @ ..] if listed("-W -X", option) => rest,
            [option, rest @ ..] if option.starts_with('-') => {
                variables.extend(option.starts_with("-O").then(|| "PYTHONOPTIMIZE=1".to_owned()));
                rest
            }
            [script, rest @ ..] => return Program::File(script, rest),
            [] => return Program::Inert,
        };
    }
}

fn cargo<'a>(command: &str, rest: &'a [String]) -> Program<'a> {
    let subcommand = rest.iter().position(|word| listed("test run nextest", word));
    match command {
        "test" | "t" | "tarpaulin" => Program::Tests(Tool::Cargo, rest),
        "nextest" | "insta" | "miri" | "hack" | "llvm-cov" => match subcommand {
            Some(index) => Program::Tests(Tool::Cargo, rest.get(index + 1..).unwrap_or_default()),
            None if command == "llvm-cov" => Program::Tests(Tool::Cargo, rest),
            None => Program::Checker,
        },
        "clippy" | "fmt" | "check" | "doc" | "deny" | "audit" => Program::Checker,
        "build" | "install" | "fetch" | "update" | "clean" => Program::Inert,
        _ => Program::Unknown,
    }
}

fn shell(arguments: &[String]) -> Program<'_> {
    let is_inline = |word: &String| word.starts_with('-') && word.ends_with('c');
    match arguments.iter().position(is_inline) {
        Some(index) => Program::Shell(arguments.get(index + 1..=index + 1).unwrap_or_default()),
        None => {
            let mut operands =
                arguments.iter().enumerate().filter(|(_, word)| !word.starts_with('-'));
            operands.next().map_or(Program::Inert, |(index, script)| {
                Program::File(script, arguments.get(index + 1..).unwrap_or_default())
            })
        }
    }
}
