//! A check's command, taken apart so that a scratch copy can run its test runner alone.

use super::selection::Selection;
use super::trial::{PROJECT_PLACEHOLDER, SCRATCH_PLACEHOLDER};
use crate::base::path::ProjectPath;
use crate::base::text;
use crate::document::policy::{Check, REPORT_PLACEHOLDER};
use crate::ecosystems::javascript::runners::npm::package::{Call, Package};
use crate::engine::commands::steps as script;
use crate::engine::commands::{Step, Word};
use crate::engine::{Change, Role, Side, Trees};
use crate::gate::proposal::node::node_options;
use crate::gate::proposal::runner::Runner;
use crate::prelude::*;

const NODE_OPTIONS: &str = "NODE_OPTIONS";

/// Poetry finds its environment by the project's path, which a scratch copy does not share.
const WITH_POETRY_ENVIRONMENT: &str =
    r#"VIRTUAL_ENV=$(cd "$0" && poetry env info --path) && export VIRTUAL_ENV && exec "$@""#;

/// A command in which exactly one known test runner is started.
#[derive(Debug, Clone)]
pub(super) struct Invocation {
    pub(super) runner: Runner,
    /// The words that start a shell for the steps; none for a single command that needs no shell.
    shell: Vec<String>,
    before: Vec<Step>,
    step: Step,
    after: Vec<Step>,
}

impl Invocation {
    pub(super) fn of(check: &Check, trees: &dyn Trees) -> Option<Self> {
        let manifest = trees.read(Side::After, &check.cwd.join("package.json")).unwrap_or_default();
        Self::under(check, &package(&manifest))
    }

    fn under(check: &Check, package: &Package) -> Option<Self> {
        let mut command = Step::of(&check.argv);
        let mut report_flags = Vec::new();
        let (shell, steps) = match command.texts().as_slice() {
            [start @ .., script] if is_shell(start) => {
                (start.iter().map(|&word| word.into()).collect(), script::parse(script)?)
            }
            _ => match Call::of(&command).filter(|call| package.script(call.script).is_some()) {
                Some(call) => {
                    let asks =
                        call.arguments.iter().any(|word| word.text.contains(REPORT_PLACEHOLDER));
                    let kept = command.0.len() - if asks { call.arguments.len() } else { 0 };
                    report_flags = command.0.split_off(kept);
                    (["npm", "exec", "--call"].map(String::from).into(), vec![command])
                }
                None => (Vec::new(), vec![command]),
            },
        };
        let mut before: Vec<_> = steps.iter().flat_map(|step| package.expand(step)).collect();
        let position = before.iter().position(|step| Runner::of(step).is_some())?;
        let after = before.split_off(position + 1);
        let mut step = before.pop()?;
        step.0.extend(report_flags);
        let (runner, _) = Runner::of(&step)?;
        let is_alone = after.iter().all(|step| Runner::of(step).is_none());
        let stays_put = before.iter().all(|step| step.texts().first() != Some(&"cd"));
        (is_alone && stays_put).then_some(Self { runner, shell, before, step, after })
    }

    fn argv(&self, steps: &[Step]) -> Vec<String> {
        match steps {
            [only] if self.shell.is_empty() => only.texts().into_iter().map(String::from).collect(),
            _ => [&self.shell[..], &[script::join(steps)]].concat(),
        }
    }

    /// Keeps `NODE_OPTIONS` in step with the reporters that the script names itself.
    fn environment(&self, check: &Check) -> BTreeMap<String, String> {
        let mut environment = check.env.clone();
        let usual = ["", "--test-reporter"].map(|flag| node_options(&Step::of(&[flag])));
        if let Some(options) =
            environment.get_mut(NODE_OPTIONS).filter(|options| usual.contains(options))
        {
            *options = node_options(&self.step);
        }
        environment
    }
}

fn package(manifest: &[u8]) -> Package {
    text::decode(manifest).ok().and_then(|text| Package::parse(&text)).unwrap_or_default()
}

fn is_shell(words: &[&str]) -> bool {
    matches!(
        words,
        ["npm", "exec", "--call" | "-c"] | ["sh" | "bash" | "/bin/sh" | "/bin/bash", "-c"]
    )
}

/// The check as it must be started for its report flags to reach the runner. npm hands them to the
/// last command of a script, and a change may well add a command after the runner.
pub fn with_report_flags_in_place(check: &Check, package_json: &[u8]) -> Check {
    let package = package(package_json);
    let Some(invocation) = Invocation::under(check, &package) else { return check.clone() };
    let Invocation { before, step, after, .. } = &invocation;
    let has_flags = |step: &Step| step.0.iter().any(|word| word.text.contains(REPORT_PLACEHOLDER));
    let as_written = package.expand(&Step::of(&check.argv));
    let astray = as_written.len() > 1
        && as_written.iter().any(|step| has_flags(step) && Runner::of(step).is_none());
    let argv = match astray && check.program() == "npm" {
        true => invocation.argv(&[before, core::slice::from_ref(step), after].concat()),
        false => check.argv.clone(),
    };
    Check { argv, env: invocation.environment(check), ..check.clone() }
}

/// The command that runs `selection` of the check's tests in a scratch copy of `trees`: to their
/// end, and without the linters around them. A command that is not understood is run whole.
pub(super) fn for_scratch(
    change: &Change,
    trees: &dyn Trees,
    check: &Check,
    selection: &Selection,
) -> Check {
    let (mut scratch, files) = (check.clone(), trees.all_files(Side::After));
    if let Some(invocation) = Invocation::of(check, trees) {
        let mut steps = invocation.before.clone();
        steps.retain(|step| !only_checks_style(step));
        steps.push(selection.apply(invocation.runner, &invocation.step, &check.cwd, &files));
        (scratch.argv, scratch.env) = (invocation.argv(&steps), invocation.environment(check));
    }
    if check.program() == "poetry" {
        let project = format!("{PROJECT_PLACEHOLDER}/{}", check.cwd.text());
        scratch
            .argv
            .splice(..0, ["sh".into(), "-c".into(), WITH_POETRY_ENVIRONMENT.into(), project]);
    }
    let own = |name: &str| check.env.get(name).or(change.policy.environment.set.get(name)).cloned();
    let in_scratch = |folder: &ProjectPath| format!("{SCRATCH_PLACEHOLDER}/{}", folder.text());
    let roots = import_roots(change, &files);
    if !roots.is_empty() {
        // Ahead of an editable install, which leads back to the working tree.
        let path: Vec<_> = roots.iter().map(in_scratch).chain(own("PYTHONPATH")).collect();
        scratch.env.insert("PYTHONPATH".into(), path.join(":"));
        scratch.env.insert("UV_NO_SYNC".into(), "1".into());
    }
    if files.iter().any(|path| path.name() == b"Cargo.toml") {
        // Cargo goes by file times, so a shared folder would pass one tree's build for the other's.
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            scratch.env.insert(name.into(), in_scratch(&check.cwd.join("target")));
        }
    }
    scratch
}

/// The folders from which the project's own Python packages are imported.
fn import_roots(change: &Change, files: &[ProjectPath]) -> BTreeSet<ProjectPath> {
    let is_manifest = |path: &&ProjectPath| {
        matches!(path.name(), b"pyproject.toml" | b"setup.py" | b"setup.cfg")
            && change.layout.role(path) == Role::Runner
            && !path.names().any(|name| matches!(name, b"examples" | b"docs"))
    };
    let holds_modules = |folder: &ProjectPath| {
        let is_package = files.binary_search(&folder.join("__init__.py")).is_ok();
        !is_package
            && files.iter().any(|path| path.is_within(folder) && path.name().ends_with(b".py"))
    };
    let root = |manifest: &ProjectPath| {
        let mut folders =
            ["src", "lib", "python", ""].into_iter().map(|name| manifest.parent().join(name));
        folders.find(holds_modules)
    };
    files.iter().filter(is_manifest).filter_map(root).collect()
}

/// Old tests need not satisfy new style rules or types, and a canary satisfies none.
fn only_checks_style(step: &Step) -> bool {
    #[rustfmt::skip]
    let checkers = [
        "attw", "biome", "black", "cspell", "flake8", "jshint", "knip", "mypy", "oxlint",
        "prettier", "publint", "ruff", "semistandard", "standard", "tsd", "typecheck", "xo",
    ];
    let is_checker =
        |word: &Word| checkers.contains(&word.program()) || word.program().ends_with("lint");
    let called = Call::of(step).is_some_and(|call| call.script.contains("lint"));
    called || step.has("--noEmit") || step.0.iter().take(2).any(is_checker)
}
