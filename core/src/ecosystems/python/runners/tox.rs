//! tox. Inspection takes nox for the same, since its sessions are code.

use super::tasks::task_line;
use crate::base::path::ProjectPath;
use crate::engine::commands::{Context, EntryPoint, Program, Scrutiny, Start, Walker, join};
use crate::engine::runner::{FileName, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{Collects, Dialect, Options, SingleDash, Table, Value, ini, listed};
use crate::engine::{Change, ChangedFile, Name};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("tox nox").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(owns),
    settings: Some(&SETTINGS),
    entry_points,
    manifest_keys: &[("pyproject.toml", "tool.tox")],
    ..Runner::named("tox")
};

static SETTINGS: Dialect = Dialect {
    options: Options { single_dash: SingleDash::WordOrLetters, ..Options::USUAL },
    collects: Collects { extensions: Some("py"), ..Collects::UNKNOWN },
    ..Dialect::new("tox", &[VOCABULARY])
};

const VOCABULARY: Table = &[(Skips, "notest"), (Eases, "skip-env="), (Harmless, "*=")];

fn owns(file: &FileName) -> Option<RunnerFile> {
    match file.whole {
        "tox.ini" | "tox.toml" => Some(RunnerFile::Settings),
        "noxfile.py" => Some(RunnerFile::Opaque),
        _ => None,
    }
}

fn entry_points(_: &Change, file: &ChangedFile, _: &BTreeSet<String>) -> Vec<EntryPoint> {
    let is_read = listed("tox.ini tox.toml pyproject.toml", Name::of(&file.path).whole);
    Vec::from_iter(is_read.then(|| EntryPoint {
        folder: file.path.parent(),
        start: Start::Folder(walk),
        scrutiny: Scrutiny::TestRuns,
    }))
}

/// The commands of tox's usual environment.
fn walk(walker: &mut Walker, folder: &ProjectPath) {
    let places = [
        ("tox.ini", "testenv"),
        ("pyproject.toml", "tool.tox.env_run_base"),
        ("tox.toml", "env_run_base"),
    ];
    for (name, place) in places {
        let path = folder.join(name);
        let Some(text) = walker.tree.text(&path) else { continue };
        let parsed =
            if name == "tox.ini" { Ok(ini::parse(&text)) } else { Value::from_toml(&text) };
        let Some(section) = parsed.as_ref().ok().and_then(|file| file.find(place)) else {
            continue;
        };
        let mut context = Context { folder: folder.clone(), via: vec![path], ..Context::default() };
        context.ignored = section.at("ignore_outcome").text().eq_ignore_ascii_case("true");
        let variables = [section.at("setenv").leaves(), section.at("set_env").leaves()].concat();
        let variables =
            variables.iter().flat_map(|text| text.lines()).filter_map(|l| l.split_once('='));
        context
            .variables
            .extend(variables.map(|(name, value)| (name.trim().into(), value.trim().into())));
        let lines: Vec<String> = match section.at("commands") {
            Value::Text(text) => text.replace("\\\n", " ").lines().map(String::from).collect(),
            commands => commands.items().iter().map(tox_command).collect(),
        };
        for line in &lines {
            // `py311: pytest` is for some environments only.
            let factor = line.split_once(": ").filter(|(factor, _)| !factor.contains([' ', '{']));
            task_line(walker, factor.map_or(line, |(_, command)| command), &context);
        }
        return;
    }
}

/// A command of tox's TOML form: words, and tables that stand for the user's arguments.
fn tox_command(command: &Value) -> String {
    let word =
        |word: &Value| word.get("default").map_or_else(|| vec![word.text().into()], Value::leaves);
    join(&command.items().iter().flat_map(word).collect::<Vec<_>>())
}
