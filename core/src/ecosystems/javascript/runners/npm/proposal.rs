//! The checks that `ah init` proposes for a `package.json`.

use serde::Deserialize;

use super::package::{Package, Workspaces};
use super::shell_of;
use crate::document::policy::Check;
use crate::ecosystems::runners::registry;
use crate::engine::commands::{Step, steps};
use crate::engine::runner::{Folder, Proposed, ReportFlags, reporting};
use crate::prelude::*;

pub(super) fn propose(folder: &Folder, proposed: &mut Proposed) {
    let Some(package) = read(folder) else {
        let path = folder.path.join("package.json");
        let note = || format!("{path} is not a manifest in valid JSON, and was passed over");
        return proposed.choices.extend(folder.has("package.json").then(note));
    };
    let named = package.package_manager.as_deref().and_then(|text| text.split('@').next());
    let manager = match named {
        Some(name @ ("npm" | "pnpm" | "yarn")) => name,
        _ if folder.has("pnpm-lock.yaml") => "pnpm",
        _ if folder.has("yarn.lock") => "yarn",
        _ => "npm",
    };
    let before = proposed.checks.len();
    // One run over all members would have each overwrite the report of the last.
    if test_script(&package).is_none_or(only_fans_out) {
        for member in members(folder, &package) {
            read(&member).inspect(|package| add_checks(&member, package, manager, proposed));
        }
    }
    if proposed.checks.len() == before {
        add_checks(folder, &package, manager, proposed);
    }
    if proposed.checks.len() > before {
        proposed.leaves(folder, &["**/node_modules", "**/.nyc_output"]);
    }
}

fn read(folder: &Folder) -> Option<Package> {
    Package::parse(&folder.text("package.json")?)
}

/// The `test` script, unless it is the one that `npm init` writes.
fn test_script(package: &Package) -> Option<&str> {
    package.script("test").filter(|text| !text.is_empty() && !text.contains("no test specified"))
}

fn only_fans_out(script: &str) -> bool {
    let Some([step]) = steps::parse(script).and_then(|steps| <[Step; 1]>::try_from(steps).ok())
    else {
        return false;
    };
    let to_all = ["--workspaces", "-ws", "--ws", "workspaces", "-r", "--recursive"];
    registry().runner_of(&step).is_none()
        && step.has("test")
        && to_all.iter().any(|flag| step.has(flag))
}

fn members<'a>(folder: &Folder<'a>, package: &Package) -> Vec<Folder<'a>> {
    #[derive(Deserialize)]
    struct PnpmWorkspace {
        packages: Vec<String>,
    }
    let patterns = match &package.workspaces {
        Some(Workspaces::Listed(packages) | Workspaces::Nested { packages }) => packages.clone(),
        None => folder
            .text("pnpm-workspace.yaml")
            .and_then(|text| serde_saphyr::from_str::<PnpmWorkspace>(&text).ok())
            .map_or_else(Vec::new, |workspace| workspace.packages),
    };
    let mut members = BTreeMap::new();
    for pattern in &patterns {
        let Some(path) = folder.path.resolve(pattern.trim_end_matches('*')) else { continue };
        let named = folder.open(path);
        let matched =
            if pattern.ends_with('*') { named.subfolders().collect() } else { vec![named] };
        members.extend(matched.into_iter().map(|member| (member.path.clone(), member)));
    }
    members.into_values().collect()
}

fn add_checks(folder: &Folder, package: &Package, manager: &str, proposed: &mut Proposed) {
    let Some(written) = test_script(package) else { return };
    let mut whole = folder.check("test", &[manager, "test"]);
    let steps = package.expand(&Step::of(&whole.argv));
    if steps.iter().any(|step| step.has("c8") || step.has("nyc") || step.count("--coverage") > 0) {
        proposed.leaves(folder, &["coverage"]);
    }
    let runs: Vec<_> = steps.iter().filter_map(Reporting::of).collect();
    let ends_with_runner = steps::parse(written)
        .is_some_and(|steps| steps.last().and_then(|last| registry().runner_of(last)).is_some());
    match runs.as_slice() {
        [] => proposed.add(whole, "package.json has a `test` script"),
        [only] if only.request.flags.is_empty() || ends_with_runner => {
            whole
                .argv
                .extend((manager == "npm" && !only.request.flags.is_empty()).then(|| "--".into()));
            whole.argv.extend(only.request.flags.iter().map(|&flag| flag.into()));
            let reason = format!("the `test` script of package.json runs {}", only.runner);
            proposed.add(only.apply(whole), &reason);
        }
        _ => add_parts(folder, &steps, manager, proposed),
    }
}

/// Flags given to a script reach only its last command. So a script that goes on after its runner
/// is spelled out, and cut after each runner.
fn add_parts(folder: &Folder, steps: &[Step], manager: &str, proposed: &mut Proposed) {
    for part in steps.split_inclusive(|step| Reporting::of(step).is_some()) {
        let mut part = part.to_vec();
        let Some(last) = part.last_mut() else { continue };
        let run = Reporting::of(last);
        last.append(run.as_ref().map_or(&[], |run| run.request.flags));
        let name = if run.is_some() { "test" } else { "after-test" };
        let check = folder.check(name, &[shell_of(manager), &[&steps::join(&part)]].concat());
        let source = "the `test` script of package.json";
        match run {
            Some(run) => proposed.add(run.apply(check), &format!("{source}, up to {}", run.runner)),
            None => proposed.add(check, &format!("the rest of {source}")),
        }
    }
}

/// A step that starts a runner, and how that runner is asked for a report.
struct Reporting {
    runner: &'static str,
    request: ReportFlags,
}

impl Reporting {
    fn of(step: &Step) -> Option<Self> {
        let runner = registry().runner_of(step)?.runner;
        let request = runner.report_flags?(step);
        // The script's own value would replace the one that asks for the report.
        let is_overridden = request.variable.as_ref().is_some_and(|(name, _)| step.count(name) > 0);
        (!is_overridden && step.count("--outputFile") == 0)
            .then_some(Self { runner: runner.name, request })
    }

    fn apply(&self, mut check: Check) -> Check {
        check.env.extend(self.request.variable.clone().map(|(name, value)| (name.into(), value)));
        reporting(self.request.format, check)
    }
}
