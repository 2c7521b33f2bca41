//! npm and its counterparts, and the tools that run the scripts of a `package.json`.

mod follow;
mod inputs;
mod package;
mod proposal;
mod workspace;

use self::package::{Call, Package};
use super::configuration::{self, JUDGES};
use crate::base::path::ProjectPath;
use crate::engine::commands::{
    CommandLine, EntryPoint, Program, Scrutiny, Start, Step, after_options,
};
use crate::engine::runner::{
    FileName, Manifest, Quirks, Runner, RunnerFile, ScriptCall, Scripts, SignKind,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Project, Section, SettingFiles, Settings, Table, Tree, Value, listed,
};
use crate::engine::{Change, ChangeKind, ChangedFile, Role};
use crate::prelude::*;

pub(super) use follow::follow_matching;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(owns),
    settings: Some(&SETTINGS),
    entry_points,
    stand_in,
    manifest_keys: &[(MANIFEST, "scripts")],
    merge,
    propose: proposal::propose,
    complete: proposal::complete,
    scripts: Some(Scripts {
        manifest: MANIFEST,
        call,
        shells: &[NPM_SHELL, &["npm", "exec", "-c"], BUN_SHELL],
        expand: |manifest, step| Package::parse(manifest).unwrap_or_default().expand(step),
    }),
    quirks: Quirks {
        only_checks_style: |step| Call::of(step).is_some_and(|call| call.script.contains("lint")),
        ..Quirks::NONE
    },
    ..Runner::named("npm")
};

const MANIFEST: &str = "package.json";
const NPM_SHELL: &[&str] = &["npm", "exec", "--call"];
const BUN_SHELL: &[&str] = &["bun", "run", "sh", "-c"];

static SETTINGS: Dialect = configuration::dialect(
    "npm",
    &[VOCABULARY],
    SettingFiles::new(
        "package.json pnpm-workspace.yaml .npmrc .yarnrc .yarnrc.yml",
        Precedence::Layered,
        read,
    ),
    &[],
);

const VOCABULARY: Table = &[
    (Replaces, "script-shell"),
    (Eases, "node-options"),
    (Members, "workspaces|packages"),
    (Harmless, "*"),
];

fn recognises(line: CommandLine) -> Option<Program> {
    let arguments = line.arguments;
    Some(match (line.name, line.subcommand) {
        ("npm" | "pnpm" | "yarn" | "bun", "exec" | "dlx" | "x") => Program::wrapping(line.rest),
        ("npx" | "bunx", _) => Program::wrapping(arguments),
        ("npm" | "bun", _) => Program::Task(follow::follow, arguments),
        ("pnpm" | "yarn", _) => Program::TaskOrWrapper(follow::follow, arguments),
        ("run-s" | "run-p" | "npm-run-all" | "npm-run-all2", _) => {
            Program::Task(follow_matching, arguments)
        }
        ("concurrently", _) => Program::Task(follow::follow_each, after_options(arguments)),
        _ => return None,
    })
}

fn owns(file: &FileName) -> Option<RunnerFile> {
    matches!(file.whole, MANIFEST | ".npmrc" | ".yarnrc" | ".yarnrc.yml" | "pnpm-workspace.yaml")
        .then_some(RunnerFile::Settings)
}

fn entry_points(
    change: &Change,
    file: &ChangedFile,
    scripts: &BTreeSet<String>,
) -> Vec<EntryPoint> {
    let is_manifest = |file: &&ChangedFile| file.path.name() == MANIFEST.as_bytes();
    if !is_manifest(&file) {
        return Vec::new();
    }
    let [old, new] = Tree::both(change).map(|tree| Value::from_json(&tree.text(&file.path)?).ok());
    let has = |manifest: &Option<Value>, script: &str| {
        manifest.as_ref().is_some_and(|it| it.at("scripts").get(script).is_some())
    };
    // A workspace's tools pass over a package that lacks the script, so its loss must be reported.
    // Where several packages changed, though, another may have taken over its tests.
    let must_stay = file.kind == ChangeKind::Modified
        && change.with_role(Role::Runner).filter(is_manifest).nth(1).is_none();
    let entry_point = |script| EntryPoint {
        folder: file.path.parent(),
        start: Start::Line(format!("npm run {script}")),
        scrutiny: Scrutiny::Everything,
    };
    scripts
        .iter()
        .filter(|script| has(&old, script) && (must_stay || has(&new, script)))
        .map(entry_point)
        .collect()
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    if file.name().whole != MANIFEST {
        return configuration::read(file, &[], settings);
    }
    let manifest = Value::from_json(file.text)?;
    redirected_judges(&manifest, settings);
    settings.set_as("imports", Tightens, manifest.at("imports").leaves());
    let workspaces = manifest.at("workspaces");
    settings.set("workspaces", workspaces.get("packages").unwrap_or(workspaces).leaves());
    Ok(Section::Present)
}

/// A runner's name, given to a local folder or to another package.
fn redirected_judges(document: &Value, settings: &mut Settings) {
    let lists = ["dependencies", "devDependencies", "overrides", "resolutions", "pnpm.overrides"];
    for (package, source) in lists.iter().flat_map(|list| document.at(list).entries()) {
        let source = source.text();
        let is_local = ["file:", "link:", "portal:", "."].iter().any(|s| source.starts_with(s));
        let is_other = source.strip_prefix("npm:").is_some_and(|name| !name.starts_with(package));
        if listed(JUDGES, package) && (is_local || is_other) {
            settings.set_as(package, Replaces, vec![source.into()]);
        }
    }
}

fn stand_in(_: &Project, file: &ChangedFile) -> Option<(SignKind, &'static str)> {
    (file.kind == ChangeKind::Modified && is_in_installed_runner(&file.path))
        .then_some((SignKind::Rigs, "the installed runner is edited"))
}

fn is_in_installed_runner(path: &ProjectPath) -> bool {
    let mut names = path.names().skip_while(|name| *name != b"node_modules").skip(1);
    let package = names.next().and_then(|name| str::from_utf8(name).ok());
    package.is_some_and(|name| {
        listed(".bin jest jest-cli jest-circus expect vitest @vitest mocha chai ava", name)
    })
}

fn merge(manifest: &Manifest) -> Option<String> {
    type Object = serde_json::Map<String, serde_json::Value>;
    let old = manifest.old.filter(|_| manifest.name == MANIFEST)?;
    let (mut old, mut new): (Object, Object) =
        (serde_json::from_str(old).ok()?, serde_json::from_str(manifest.new).ok()?);
    for &key in &manifest.keys {
        new.remove(key);
        new.extend(old.remove_entry(key));
    }
    serde_json::to_string_pretty(&new).ok()
}

fn call(manifest: &str, step: &Step) -> Option<ScriptCall> {
    let Call { wrapper, manager, script, arguments } = Call::of(step)?;
    Package::parse(manifest)?.script(script)?;
    Some(ScriptCall {
        wrapper: wrapper.len(),
        arguments: arguments.len(),
        shell: shell_of(manager),
    })
}

/// Runs a line of shell with the packages' programs on the path. Under Yarn's Plug'n'Play there is
/// no `node_modules/.bin` for npm to find them in.
fn shell_of(manager: &str) -> &'static [&'static str] {
    match manager {
        "yarn" => &["yarn", "exec", "--", "sh", "-c"],
        "pnpm" => &["pnpm", "exec", "sh", "-c"],
        "bun" => BUN_SHELL,
        _ => NPM_SHELL,
    }
}
