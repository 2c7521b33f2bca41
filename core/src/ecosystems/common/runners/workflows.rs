//! GitHub's workflows.

use super::TOOLING;
use crate::base::path::ProjectPath;
use crate::engine::commands::{Context, EntryPoint, Scrutiny, Start, Walker};
use crate::engine::runner::{FileName, Runner, RunnerFile};
use crate::engine::settings::{Value, listed, options};
use crate::engine::{Change, ChangedFile, Role};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    owns: Some(|file| is_workflow(file).then_some(RunnerFile::Remote)),
    entry_points,
    ..Runner::named("GitHub Actions")
};

/// The events on which a workflow sees a change before it is released.
const GATING_EVENTS: &str = "push pull_request pull_request_target merge_group workflow_call";

fn is_workflow(file: &FileName) -> bool {
    matches!(file.extension, "yml" | "yaml")
        && file.parent == b"workflows"
        && file.above == b".github"
}

/// Jobs move between the files of a folder, so its first changed file stands for them all.
fn entry_points(change: &Change, file: &ChangedFile, _: &BTreeSet<String>) -> Vec<EntryPoint> {
    let is_ours = |file: &ChangedFile| {
        let owner = FileName::of(&file.path).owner(TOOLING.runners.iter().copied());
        owner.is_some_and(|(runner, _)| core::ptr::eq(runner, &RUNNER))
    };
    if !is_ours(file) {
        return Vec::new();
    }
    let folder = file.path.parent();
    let is_beside = |other: &&ChangedFile| other.path.parent() == folder && is_ours(other);
    let is_first = change.with_role(Role::Runner).find(is_beside) == Some(file);
    Vec::from_iter(is_first.then_some(EntryPoint {
        folder,
        start: Start::Folder(walk),
        scrutiny: Scrutiny::Workflow,
    }))
}

fn walk(walker: &mut Walker, folder: &ProjectPath) {
    let tree = walker.tree;
    for path in tree.change.trees.files_in(tree.side, folder) {
        if let Some(Ok(document)) = tree.text(&path).map(|text| Value::from_yaml(&text)) {
            workflow(walker, &path, &document);
        }
    }
}

fn workflow(walker: &mut Walker, path: &ProjectPath, workflow: &Value) {
    let events = workflow.get("on").or(workflow.get("true")).unwrap_or(workflow);
    let names = events.entries().iter().map(|(name, _)| name.as_str());
    if !names.chain(events.items().iter().map(Value::text)).any(|name| listed(GATING_EVENTS, name))
    {
        return;
    }
    let mut context = Context { via: vec![path.clone()], ..Context::default() };
    // A trigger for some branches or paths only is a condition on every job.
    let is_unfiltered =
        |(name, event): &(String, Value)| listed(GATING_EVENTS, name) && event.entries().is_empty();
    if !events.entries().is_empty() && !events.entries().iter().any(is_unfiltered) {
        let filters = events.leaves().into_iter().filter(|leaf| leaf.ends_with("ignore=**"));
        context = context.under(&filters.collect::<String>());
    }
    let Some(context) = enter(workflow, &context) else { return };
    for (name, job) in workflow.at("jobs").entries() {
        let Some(mut context) = enter(job, &context) else { continue };
        context.job = format!("{path} {name}");
        let shell = job.find("defaults.run.shell").or(workflow.find("defaults.run.shell"));
        action(walker, job, &context);
        for step in job.at("steps").items() {
            let Some(context) = enter(step, &context) else { continue };
            // Only a shell that is named fails a pipe.
            let pipes = step.get("shell").or(shell).is_some_and(|shell| shell.text() == "bash");
            let start = if pipes { "set -eo pipefail" } else { "set -e" };
            walker.script(&format!("{start}\n{}", step.at("run").text()), &context);
            action(walker, step, &context);
        }
    }
}

fn action(walker: &mut Walker, step: &Value, context: &Context) {
    let Some(action) = step.get("uses").and_then(|uses| uses.text().split('@').next()) else {
        return;
    };
    let input = |name| step.at("with").at(name).text();
    if action == "actions-rs/cargo" {
        walker.script(&format!("cargo {} {}", input("command"), input("args")), context);
    } else if let Some(script) =
        ["run", "command", "script"].map(input).iter().find(|s| !s.is_empty())
    {
        walker.script(&format!("set -e\n{script}"), context);
    } else if !action.starts_with("actions/") {
        walker.start(&options::split(&action.replace(['/', '.'], "-")), context);
    }
}

/// The context inside a workflow, job or step. `None` if it never runs.
fn enter(part: &Value, outer: &Context) -> Option<Context> {
    let expression =
        |key| part.at(key).text().replace("${{", "").replace("}}", "").replace(' ', "");
    let condition = expression("if");
    if listed("false 0 !true", &condition)
        || condition.starts_with("false&&")
        || condition.ends_with("&&false")
    {
        return None;
    }
    let mut context = outer.clone();
    if !listed("true always() success() !cancelled()", &condition) {
        context = context.under(&condition);
    }
    match expression("continue-on-error").as_str() {
        "" | "false" => {}
        "true" => context.ignored = true,
        other => context = context.under(&format!("continue-on-error:{other}")),
    }
    let folder = part.get("working-directory").or(part.find("defaults.run.working-directory"));
    if let Some(folder) = folder.and_then(|folder| ProjectPath::ROOT.resolve(folder.text())) {
        context.folder = folder;
    }
    let variables = part.at("env").entries().iter();
    context.variables.extend(variables.map(|(name, value)| (name.clone(), value.text().into())));
    Some(context)
}
