//! The tools that run a task of `pyproject.toml`: Poe, taskipy, PDM, Hatch and Rye.

use super::environments::VALUED_OPTIONS;
use crate::engine::commands::{
    CommandLine, Context, Program, Walker, after_options, after_options_with, join,
};
use crate::engine::runner::Runner;
use crate::engine::settings::Value;
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    manifest_keys: &[("pyproject.toml", "tool.poe.tasks"), ("pyproject.toml", "tool.pdm.scripts")],
    ..Runner::named("Python's task runners")
};

fn recognises(line: CommandLine) -> Option<Program> {
    match (line.name, line.subcommand) {
        ("poe" | "task", _) => Some(Program::Task(follow, after_options(line.arguments))),
        ("pdm" | "hatch" | "rye", "run") => {
            Some(Program::TaskOrWrapper(follow, after_options_with(VALUED_OPTIONS, line.rest)))
        }
        ("pdm", _) if line.has("run") => Some(Program::UnclearWrapper),
        ("pdm", _) => Some(Program::Inert),
        _ => None,
    }
}

fn follow(walker: &mut Walker, command: &[String], words: &[String], context: &Context) {
    let Some((name, passed)) = words.split_first() else { return };
    let path = context.folder.join("pyproject.toml");
    let document = walker.tree.text(&path).and_then(|text| Value::from_toml(&text).ok());
    let (environment, task) = name.split_once(':').unwrap_or(("default", name));
    let hatch = format!("tool.hatch.envs.{environment}.scripts");
    let lists =
        ["tool.poe.tasks", "tool.pdm.scripts", "tool.taskipy.tasks", "tool.rye.scripts", &hatch];
    let found =
        document.as_ref().and_then(|file| lists.iter().find_map(|list| file.at(list).get(task)));
    let Some(task) = found else { return walker.start(words, context) };
    let start =
        Vec::from_iter(command.iter().take(command.len() - words.len()).map(String::as_str));
    let context = &walker.enter(&start, name, BTreeMap::new(), context);
    for line in ["cmd", "shell"].iter().find_map(|key| task.get(key)).unwrap_or(task).leaves() {
        task_line(walker, &format!("{line} {}", join(passed)), &context.through(&path));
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
