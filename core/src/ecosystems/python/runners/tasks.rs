//! The tools that run a task of `pyproject.toml`: Poe, taskipy, PDM, Hatch and Rye.

use super::environments::VALUED_OPTIONS;
use crate::base::path::ProjectPath;
use crate::ecosystems::common::runners::taskfile;
use crate::engine::commands::{
    CommandLine, Context, Program, Start, Walker, after_options, after_options_with, join,
};
use crate::engine::runner::Runner;
use crate::engine::settings::{Tree, Value, listed};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    manifest_keys: &[(MANIFEST, "tool.poe.tasks"), (MANIFEST, "tool.pdm.scripts")],
    hints,
    ..Runner::named("Python's task runners")
};

const MANIFEST: &str = "pyproject.toml";

fn recognises(line: CommandLine) -> Option<Program> {
    match (line.name, line.subcommand) {
        ("task", _) => Some(Program::Task(follow_task, line.arguments)),
        ("poe", _) => Some(Program::Task(follow, after_options(line.arguments))),
        ("pdm" | "hatch" | "rye", "run") => {
            Some(Program::TaskOrWrapper(follow, after_options_with(VALUED_OPTIONS, line.rest)))
        }
        ("pdm", _) if line.has("run") => Some(Program::UnclearWrapper),
        ("pdm", _) => Some(Program::Inert),
        _ => None,
    }
}

/// Where each tool has its tasks, and how it is started. Hatch has such a list for each environment.
const LISTS: [(&str, &str); 4] = [
    ("tool.poe.tasks", "poe"),
    ("tool.pdm.scripts", "pdm run"),
    ("tool.taskipy.tasks", "task"),
    ("tool.rye.scripts", "rye run"),
];

fn manifest(tree: Tree, folder: &ProjectPath) -> Option<Value> {
    Value::from_toml(&tree.text(&folder.join(MANIFEST))?).ok()
}

/// The tasks that are called `test`.
fn hints(tree: Tree, path: &ProjectPath) -> Vec<Start> {
    let is_manifest = path.name() == MANIFEST.as_bytes();
    let Some(manifest) = is_manifest.then(|| manifest(tree, &path.parent())).flatten() else {
        return Vec::new();
    };
    let others = LISTS.iter().filter(|(list, _)| manifest.at(list).get("test").is_some());
    let environments = manifest.at("tool.hatch.envs").entries().iter();
    let hatch = environments
        .filter(|(name, it)| listed("default test", name) && it.find("scripts.test").is_some())
        .map(|(name, _)| format!("hatch run {name}:test"));
    others.map(|(_, start)| format!("{start} test")).chain(hatch).map(Start::Line).collect()
}

/// Two tools are called `task`.
fn follow_task(walker: &mut Walker, command: &[String], arguments: &[String], context: &Context) {
    match taskfile::is_in(walker.tree, &context.folder) {
        true => taskfile::follow(walker, command, arguments, context),
        false => follow(walker, command, after_options(arguments), context),
    }
}

fn follow(walker: &mut Walker, command: &[String], words: &[String], context: &Context) {
    let Some((name, passed)) = words.split_first() else { return };
    let document = manifest(walker.tree, &context.folder);
    let (environment, task) = name.split_once(':').unwrap_or(("default", name));
    let hatch = format!("tool.hatch.envs.{environment}.scripts");
    let mut lists = LISTS.iter().map(|(list, _)| *list).chain([&*hatch]);
    let found = lists.find_map(|list| Some((list, document.as_ref()?.at(list).get(task)?)));
    let Some((list, body)) = found else { return walker.start(words, context) };
    let start =
        Vec::from_iter(command.iter().take(command.len() - words.len()).map(String::as_str));
    let context = walker.enter(&start, name, BTreeMap::new(), context);
    let context = &context.through(&context.folder.join(MANIFEST));
    for line in ["cmd", "shell"].iter().find_map(|key| body.get(key)).unwrap_or(body).leaves() {
        // A script of Hatch may start with the name of another.
        let first = line.split(' ').next().filter(|first| list == hatch && *first != task);
        let is_script =
            first.zip(document.as_ref()).is_some_and(|(it, all)| all.at(list).get(it).is_some());
        let start = if is_script { format!("hatch run {environment}:") } else { String::new() };
        task_line(walker, &format!("{start}{line} {}", join(passed)), context);
    }
}

/// A line of tox or Hatch, where `-` ignores a failure and `{posargs:a}` is `a`.
pub(super) fn task_line(walker: &mut Walker, line: &str, context: &Context) {
    let mut text = line.trim_start_matches(['-', ' ']).replace("{envpython}", "python");
    for start in ["{posargs", "{args"] {
        if let Some((before, (default, after))) =
            text.split_once(start).and_then(|(before, rest)| Some((before, rest.rsplit_once('}')?)))
        {
            text = format!("{before}{}{after}", default.trim_start_matches(':'));
        }
    }
    walker.script(&text.replace('{', "${"), &context.ignoring(line.starts_with('-')));
}
