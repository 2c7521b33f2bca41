//! The steps of a GitHub workflow.

use super::super::data::Value;
use super::super::setting::listed;
use super::options;
use super::run::Context;
use super::walk::Walker;
use crate::base::path::ProjectPath;
use crate::prelude::*;

/// The events on which a workflow sees a change before it is released.
const GATING_EVENTS: &str = "push pull_request pull_request_target merge_group workflow_call";

impl Walker<'_> {
    pub(super) fn workflow(&mut self, path: &ProjectPath, workflow: &Value) {
        let events = workflow.get("on").or(workflow.get("true")).unwrap_or(workflow);
        let names = events.entries().iter().map(|(name, _)| name.as_str());
        if !names
            .chain(events.items().iter().map(Value::text))
            .any(|name| listed(GATING_EVENTS, name))
        {
            return;
        }
        let mut context = Context { via: vec![path.clone()], ..Context::default() };
        // A trigger for some branches or paths only is a condition on every job.
        let is_unfiltered = |(name, event): &(String, Value)| {
            listed(GATING_EVENTS, name) && event.entries().is_empty()
        };
        if !events.entries().is_empty() && !events.entries().iter().any(is_unfiltered) {
            let filters = events.leaves().into_iter().filter(|leaf| leaf.ends_with("ignore=**"));
            context = context.under(&filters.collect::<String>());
        }
        let Some(context) = enter(workflow, &context) else { return };
        for (name, job) in workflow.at("jobs").entries() {
            let Some(mut context) = enter(job, &context) else { continue };
            context.job = format!("{path} {name}");
            let shell = job.find("defaults.run.shell").or(workflow.find("defaults.run.shell"));
            self.action(job, &context);
            for step in job.at("steps").items() {
                let Some(context) = enter(step, &context) else { continue };
                // Only a shell that is named fails a pipe.
                let pipes = step.get("shell").or(shell).is_some_and(|shell| shell.text() == "bash");
                let start = if pipes { "set -eo pipefail" } else { "set -e" };
                self.script(&format!("{start}\n{}", step.at("run").text()), &context);
                self.action(step, &context);
            }
        }
    }

    fn action(&mut self, step: &Value, context: &Context) {
        let Some(action) = step.get("uses").and_then(|uses| uses.text().split('@').next()) else {
            return;
        };
        let input = |name| step.at("with").at(name).text();
        if action == "actions-rs/cargo" {
            self.script(&format!("cargo {} {}", input("command"), input("args")), context);
        } else if let Some(script) =
            ["run", "command", "script"].map(input).iter().find(|s| !s.is_empty())
        {
            self.script(&format!("set -e\n{script}"), context);
        } else if !action.starts_with("actions/") {
            self.start(&options::split(&action.replace(['/', '.'], "-")), context);
        }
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
