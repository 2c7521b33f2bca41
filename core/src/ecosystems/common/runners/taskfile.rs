//! Task, whose recipes are in a `Taskfile.yml`.

use super::make::{USUAL, propose_recipes};
use crate::base::path::ProjectPath;
use crate::engine::commands::{Context, EntryPoint, Program, Scrutiny, Start, Walker, join};
use crate::engine::runner::{Folder, Proposed, Runner, RunnerFile};
use crate::engine::settings::{Tree, Value, listed};
use crate::engine::{Change, ChangedFile, Name};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("task go-task").then_some(Program::Task(follow, line.arguments)),
    owns: Some(|file| is_taskfile(file.whole).then_some(RunnerFile::Settings)),
    entry_points,
    propose,
    ..Runner::named("Task")
};

/// In the order in which Task looks for them.
const FILES: &str = "Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml \
    taskfile.dist.yml Taskfile.dist.yaml taskfile.dist.yaml";

fn is_taskfile(name: &str) -> bool {
    name.get(1..).is_some_and(|rest| rest.starts_with("askfile.")) && listed(FILES, name)
}

struct Taskfile {
    path: ProjectPath,
    document: Value,
}

impl Taskfile {
    /// `place` is the file itself, or its folder.
    fn at(tree: Tree, place: &ProjectPath) -> Option<Self> {
        let usual = FILES.split_ascii_whitespace().map(|name| place.join(name));
        let (text, path) =
            usual.chain([place.clone()]).find_map(|it| Some((tree.text(&it)?, it)))?;
        Some(Self { path, document: Value::from_yaml(&text).ok()? })
    }

    fn names(&self) -> Vec<String> {
        self.document.at("tasks").entries().iter().map(|(name, _)| name.clone()).collect()
    }

    fn task(&self, name: &str) -> Option<&Value> {
        let tasks = self.document.at("tasks");
        let has_alias =
            |task: &&Value| task.at("aliases").items().iter().any(|it| it.text() == name);
        tasks.get(name).or_else(|| tasks.entries().iter().map(|(_, task)| task).find(has_alias))
    }
}

pub(in crate::ecosystems) fn is_in(tree: Tree, folder: &ProjectPath) -> bool {
    FILES.split_ascii_whitespace().any(|name| tree.has(&folder.join(name)))
}

/// A task that is gone is left out: whoever still asks for it gets an error.
fn entry_points(change: &Change, file: &ChangedFile, _: &BTreeSet<String>) -> Vec<EntryPoint> {
    if !is_taskfile(Name::of(&file.path).whole) {
        return Vec::new();
    }
    let [old, new] = Tree::both(change)
        .map(|tree| Taskfile::at(tree, &file.path).map(|it| it.names()).unwrap_or_default());
    let entry_point = |name| EntryPoint {
        folder: file.path.parent(),
        start: Start::Line(format!("task {name}")),
        scrutiny: Scrutiny::TestRuns,
    };
    old.iter().filter(|it| listed(USUAL, it) && new.contains(it)).map(entry_point).collect()
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    let Some(name) = folder.first_of(FILES) else { return };
    let Some(file) = Taskfile::at(folder.tree(), &folder.path) else { return };
    propose_recipes("task", name, &file.names(), folder, proposed);
}

pub(in crate::ecosystems) fn follow(
    walker: &mut Walker,
    words: &[String],
    arguments: &[String],
    context: &Context,
) {
    let (mut context, mut place) = (context.clone(), context.folder.clone());
    let (mut goals, mut variables) = (Vec::new(), BTreeMap::from([(PASSED.into(), String::new())]));
    let mut arguments = arguments.iter();
    while let Some(word) = arguments.next() {
        match (word.as_str(), word.split_once('=')) {
            ("--", _) => {
                variables.insert(PASSED.into(), join(&Vec::from_iter(arguments.by_ref().cloned())));
            }
            ("-d" | "--dir" | "-t" | "--taskfile", _) => {
                place = arguments.next().and_then(|it| context.folder.resolve(it)).unwrap_or(place);
            }
            ("-n" | "--dry" | "--status" | "--summary" | "-l" | "--list", _) => return,
            _ if word.starts_with('-') => {}
            (_, Some((name, value))) => drop(variables.insert(name.into(), value.into())),
            _ => goals.push(word.as_str()),
        }
    }
    let Some(file) = Taskfile::at(walker.tree, &place) else {
        return walker.opaque(words, &goals.join(" "), &context);
    };
    context.folder = file.path.parent();
    goals.extend(goals.is_empty().then_some("default"));
    goals.iter().for_each(|goal| run(walker, &file, goal, &variables, &context));
}

/// The variable for what follows `--`.
const PASSED: &str = "CLI_ARGS";

type Variables = BTreeMap<String, String>;

fn run(walker: &mut Walker, file: &Taskfile, name: &str, given: &Variables, outer: &Context) {
    let context = Context { depth: outer.depth + 1, ..outer.through(&file.path) };
    if !walker.may_go_on(&context) {
        return;
    }
    let Some(task) = file.task(name) else {
        return run_included(walker, file, name, given, &context);
    };
    let mut variables = given.clone();
    // The caller's go before the file's, and the task's own before both.
    define(file.document.at("vars"), &mut variables);
    variables.extend(given.clone());
    define(task.at("vars"), &mut variables);
    let mut exports = Variables::new();
    for (name, value) in [&file.document, task].iter().flat_map(|it| it.at("env").entries()) {
        exports.insert(name.clone(), value_of(value, &variables));
    }
    let mut context = heed(task, &walker.enter(&["task"], name, exports.clone(), &context));
    context.has_unread_variables |=
        [&file.document, task].iter().any(|it| it.get("dotenv").is_some());
    let call = |step: &Value, walker: &mut Walker, context: &Context| {
        let mut passed = given.clone();
        define(step.at("vars"), &mut passed);
        let name = step.get("task").unwrap_or(step).text().trim_start_matches(':');
        run(
            walker,
            file,
            name,
            &passed,
            &Context { folder: outer.folder.clone(), ..heed(step, context) },
        );
    };
    task.at("deps").items().iter().for_each(|need| call(need, walker, &context));
    let caller = context.clone();
    let folder = context.folder.resolve(expand(task.at("dir").text(), &variables));
    context.folder = folder.unwrap_or(context.folder);
    context.variables.extend(exports);
    let steps = task.get("cmds").or(task.get("cmd")).unwrap_or(task);
    for step in steps.items() {
        match step.get("task") {
            Some(_) => call(step, walker, &caller),
            None => {
                let line = expand(step.get("cmd").unwrap_or(step).text(), &variables);
                walker.script(&format!("set -e\n{line}"), &heed(step, &context));
            }
        }
    }
}

/// For `space:name`, a task of the file that is included as `space`.
fn run_included(
    walker: &mut Walker,
    file: &Taskfile,
    name: &str,
    given: &Variables,
    outer: &Context,
) {
    let (space, inner) = name.split_once(':').unwrap_or((name, "default"));
    let included = file.document.at("includes").get(space).and_then(|entry| {
        let home = file.path.parent();
        let other = Taskfile::at(
            walker.tree,
            &home.resolve(entry.get("taskfile").unwrap_or(entry).text())?,
        )?;
        let folder = entry.get("dir").and_then(|it| home.resolve(it.text()));
        Some((other, Context { folder: folder.unwrap_or(outer.folder.clone()), ..outer.clone() }))
    });
    match included {
        Some((other, context)) => run(walker, &other, inner, given, &context),
        None if file.document.get("includes").is_some() => {
            walker.opaque(&["task".into(), name.into()], name, outer)
        }
        None => {}
    }
}

/// The context inside a task or a step, which may have reasons not to run or not to fail.
fn heed(part: &Value, outer: &Context) -> Context {
    let conditions = ["if", "status", "sources", "platforms"].into_iter();
    let conditions =
        conditions.filter_map(|key| Some(format!("{key}: {}", part.get(key)?.leaves().join(" "))));
    let context = outer.ignoring(part.at("ignore_error").text() == "true");
    conditions.fold(context, |context, condition| context.under(&condition))
}

fn define(table: &Value, variables: &mut Variables) {
    for (name, value) in table.entries() {
        variables.insert(name.clone(), value_of(value, variables));
    }
}

/// One that a command works out stays unknown.
fn value_of(value: &Value, variables: &Variables) -> String {
    match value.get("sh") {
        Some(command) => format!("$({})", command.text()),
        None => expand(value.text(), variables),
    }
}

/// Puts in each `{{.NAME}}`. Any other template becomes a variable of the shell's that is not known.
fn expand(text: &str, variables: &Variables) -> String {
    const MAX_LENGTH: usize = 4096;
    let mut parts = text.split("{{");
    let mut done = String::from(parts.next().unwrap_or_default());
    for (template, rest) in parts.map(|part| part.split_once("}}").unwrap_or((part, ""))) {
        let known = template.trim().strip_prefix('.').and_then(|name| variables.get(name));
        match known.filter(|value| done.len() + value.len() < MAX_LENGTH) {
            Some(value) => done.push_str(value),
            None => done.extend(["${", template.trim(), "}"]),
        }
        done.push_str(rest);
    }
    done
}
