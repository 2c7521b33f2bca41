//! GitHub's workflows.

use super::{ah, triggers};
use crate::base::path::ProjectPath;
use crate::engine::commands::{Context, EntryPoint, Scrutiny, Start, Walker};
use crate::engine::runner::{FileName, Runner, RunnerFile};
use crate::engine::settings::{Value, listed, options};
use crate::engine::{Change, ChangedFile};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    owns: Some(|file| is_workflow(file).then_some(RunnerFile::Remote)),
    entry_points,
    entry_folder: Some(".github/workflows"),
    ..Runner::named("GitHub Actions")
};

fn is_workflow(file: &FileName) -> bool {
    matches!(file.extension, "yml" | "yaml")
        && file.parent == b"workflows"
        && file.above == b".github"
}

/// Jobs move between the files of a folder, so they are all walked together.
fn entry_points(_: &Change, file: &ChangedFile, _: &BTreeSet<String>) -> Vec<EntryPoint> {
    Vec::from_iter(is_workflow(&FileName::of(&file.path)).then(|| EntryPoint {
        folder: file.path.parent(),
        start: Start::Folder(walk),
        scrutiny: Scrutiny::Workflow,
    }))
}

fn read(walker: &Walker, path: &ProjectPath) -> Option<Value> {
    Value::from_yaml(&walker.tree.text(path)?).ok()
}

fn walk(walker: &mut Walker, folder: &ProjectPath) {
    let tree = walker.tree;
    let files = tree.change.trees.files_in(tree.side, folder);
    for path in files.iter().filter(|path| is_workflow(&FileName::of(path))) {
        if let Some(document) = read(walker, path)
            && let Some(limits) = triggers::limits(&document)
        {
            workflow(
                walker,
                path,
                &document,
                &Context { limits, shares_limits: true, ..Context::default() },
            );
        }
    }
}

fn workflow(walker: &mut Walker, path: &ProjectPath, workflow: &Value, outer: &Context) {
    let Some(context) = enter(workflow, &outer.through(path)) else { return };
    let jobs = workflow.at("jobs");
    for (name, job) in jobs.entries() {
        let Some(mut context) = after_needs(jobs, job, &context).and_then(|it| enter(job, &it))
        else {
            continue;
        };
        context.job = format!("{path} {name}");
        context.has_servers = job.get("services").is_some();
        context.is_on_windows = job.at("runs-on").text().starts_with("windows");
        let shell = job.find("defaults.run.shell").or(workflow.find("defaults.run.shell"));
        action(walker, job, &context);
        steps(walker, job.at("steps"), shell, &context);
    }
}

/// A job is skipped with any that it needs, and a skipped job counts as a passed check.
fn after_needs(jobs: &Value, job: &Value, outer: &Context) -> Option<Context> {
    let (mut pending, mut seen, mut conditions) = (vec![job], BTreeSet::new(), BTreeSet::new());
    while let Some(job) = pending.pop() {
        if ["always()", "cancelled()"].iter().any(|it| job.at("if").text().contains(it)) {
            continue;
        }
        for name in job.at("needs").items().iter().map(Value::text).filter(|it| seen.insert(*it)) {
            let needed = jobs.get(name)?;
            conditions.insert(condition(needed)?);
            pending.push(needed);
        }
    }
    conditions.remove(&condition(job)?);
    let mut context = conditions.iter().fold(outer.clone(), |context, it| context.under(it));
    if !seen.is_empty() {
        context.limits_on_verdict.insert("needs, without always()".into());
    }
    Some(context)
}

fn steps(walker: &mut Walker, steps: &Value, shell: Option<&Value>, outer: &Context) {
    let mut outer = outer.clone();
    for step in steps.items() {
        outer.limits.extend(other_code(step).map(|limit| (limit, BTreeSet::new())));
        outer.limits_on_verdict.extend(ah::choices_of_commits(step.at("run").text()));
        let Some(context) = enter(step, &outer) else { continue };
        // Only a shell that is named fails a pipe, and one with a command of its own stops at nothing.
        let start = match step.get("shell").or(shell).map_or("", Value::text) {
            "bash" => "set -eo pipefail",
            own if own.contains("{0}") && !runs_scripts(own) => continue,
            own if own.contains("{0}") && !own.split(' ').any(is_errexit) => "",
            _ => "set -e",
        };
        walker.script(&format!("{start}\n{}", step.at("run").text()), &context);
        action(walker, step, &context);
    }
}

/// What a step does that may leave the later ones another commit than the change, or another base.
fn other_code(step: &Value) -> Option<String> {
    let (inputs, taken) = (step.at("with"), step.at("with").at("ref").text());
    let is_change =
        ["head", "sha", "inputs.", "github.ref", "refs/pull/"].iter().any(|it| taken.contains(it));
    let is_beside = inputs.get("path").or(inputs.get("repository")).is_some();
    if step.at("uses").text().starts_with("actions/checkout")
        && !(taken.is_empty() || is_change || is_beside)
    {
        return Some(format!("a checkout of {taken}"));
    }
    ah::choices_of_commits(step.at("run").text()).find_map(|command| {
        command.split(' ').nth(1).filter(|verb| *verb != "fetch").map(|verb| format!("git {verb}"))
    })
}

/// A step's `shell` may be any program, and `cat {0}` runs nothing.
fn runs_scripts(shell: &str) -> bool {
    let program = shell.split(' ').next().and_then(|it| it.rsplit('/').next());
    !listed(super::shell::INERT, program.unwrap_or_default())
}

fn is_errexit(option: &str) -> bool {
    option.starts_with('-') && option.contains('e')
}

/// Follows a workflow or a composite action of the project, and says whether `used` is one.
fn local(walker: &mut Walker, used: &str, outer: &Context) -> bool {
    let context = Context { depth: outer.depth + 4, ..outer.clone() };
    let Some(path) = ProjectPath::ROOT.resolve(used).filter(|_| used.starts_with("./")) else {
        return false;
    };
    let mut files = [path.clone(), path.join("action.yml"), path.join("action.yaml")].into_iter();
    match files.find_map(|path| Some((read(walker, &path)?, path))) {
        _ if !walker.may_go_on(&context) => {}
        Some((document, path)) if document.get("jobs").is_some() => {
            workflow(walker, &path, &document, &context)
        }
        Some((document, path)) if document.find("runs.steps").is_some() => {
            steps(walker, document.at("runs.steps"), None, &context.through(&path))
        }
        _ => return false,
    }
    true
}

fn action(walker: &mut Walker, step: &Value, context: &Context) {
    let Some(action) = step.get("uses").and_then(|uses| uses.text().split('@').next()) else {
        return;
    };
    if local(walker, action, context) {
        return;
    }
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

fn expression(part: &Value, key: &str) -> String {
    part.at(key).text().replace("${{", "").replace("}}", "").replace(' ', "")
}

/// What must hold for a job or a step to run. `None` if that never does.
fn condition(part: &Value) -> Option<String> {
    let condition = expression(part, "if");
    let is_never = listed("false 0 !true", &condition)
        || condition.starts_with("false&&")
        || condition.ends_with("&&false");
    let is_always = listed("true always() success() !cancelled()", &condition);
    (!is_never).then(|| if is_always { String::new() } else { condition })
}

/// The context inside a workflow, job or step. `None` if it never runs.
fn enter(part: &Value, outer: &Context) -> Option<Context> {
    let mut context = outer.under(&condition(part)?);
    match expression(part, "continue-on-error").as_str() {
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
