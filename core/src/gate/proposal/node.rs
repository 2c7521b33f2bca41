//! Projects with a `package.json`.

use serde::Deserialize;

use super::runner::Runner;
use super::{Folder, Found, report};
use crate::document::policy::{Check, ReportFormat};
use crate::ecosystems::javascript::runners::npm::package::{Package, Workspaces};
use crate::engine::commands::{Step, steps as script};
use crate::prelude::*;

pub(super) fn detect(folder: &Folder, found: &mut Found) {
    let Some(package) = read(folder) else {
        let path = folder.path.join("package.json");
        let note = || format!("{path} is not a manifest in valid JSON, and was passed over");
        return found.choices.extend(folder.has("package.json").then(note));
    };
    let named = package.package_manager.as_deref().and_then(|text| text.split('@').next());
    let manager = match named {
        Some(name @ ("npm" | "pnpm" | "yarn")) => name,
        _ if folder.has("pnpm-lock.yaml") => "pnpm",
        _ if folder.has("yarn.lock") => "yarn",
        _ => "npm",
    };
    let before = found.checks.len();
    // One run over all members would have each overwrite the report of the last.
    if test_script(&package).is_none_or(only_fans_out) {
        for member in members(folder, &package) {
            read(&member).inspect(|package| add_checks(&member, package, manager, found));
        }
    }
    if found.checks.len() == before {
        add_checks(folder, &package, manager, found);
    }
    if found.checks.len() > before {
        found.leaves(folder, &["**/node_modules", "**/.nyc_output"]);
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
    let Some([step]) = script::parse(script).and_then(|steps| <[Step; 1]>::try_from(steps).ok())
    else {
        return false;
    };
    let to_all = ["--workspaces", "-ws", "--ws", "workspaces", "-r", "--recursive"];
    Runner::of(&step).is_none() && step.has("test") && to_all.iter().any(|flag| step.has(flag))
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
        let named = Folder::open(folder.files, path);
        let matched =
            if pattern.ends_with('*') { named.subfolders().collect() } else { vec![named] };
        members.extend(matched.into_iter().map(|member| (member.path.clone(), member)));
    }
    members.into_values().collect()
}

fn add_checks(folder: &Folder, package: &Package, manager: &str, found: &mut Found) {
    let Some(written) = test_script(package) else { return };
    let mut whole = folder.check("test", &[manager, "test"]);
    let steps = package.expand(&Step::of(&whole.argv));
    if steps.iter().any(|step| step.has("c8") || step.has("nyc") || step.count("--coverage") > 0) {
        found.leaves(folder, &["coverage"]);
    }
    let runs: Vec<_> = steps.iter().filter_map(|step| Some((Runner::of(step)?.0, step))).collect();
    let runs: Vec<_> =
        runs.iter().filter_map(|&(runner, step)| Reporting::of(runner, step)).collect();
    let ends_with_runner =
        script::parse(written).is_some_and(|steps| steps.last().and_then(Runner::of).is_some());
    match runs.as_slice() {
        [] => found.add(whole, "package.json has a `test` script"),
        [only] if only.flags.is_empty() || ends_with_runner => {
            whole.argv.extend((manager == "npm" && !only.flags.is_empty()).then(|| "--".into()));
            whole.argv.extend(only.flags.iter().map(|&flag| flag.into()));
            let reason = format!("the `test` script of package.json runs {}", only.runner.name());
            found.add(only.apply(whole), &reason);
        }
        _ => add_parts(folder, &steps, found),
    }
}

/// Flags given to a script reach only its last command. So a script that goes on after its runner
/// is spelled out, and cut after each runner.
fn add_parts(folder: &Folder, steps: &[Step], found: &mut Found) {
    let reporting = |step: &Step| Reporting::of(Runner::of(step)?.0, step);
    for part in steps.split_inclusive(|step| reporting(step).is_some()) {
        let mut part = part.to_vec();
        let Some(last) = part.last_mut() else { continue };
        let run = reporting(last);
        last.append(run.as_ref().map_or(&[], |run| run.flags));
        let name = if run.is_some() { "test" } else { "after-test" };
        let check = folder.check(name, &["npm", "exec", "--call", &script::join(&part)]);
        let source = "the `test` script of package.json";
        match run {
            Some(run) => {
                found.add(run.apply(check), &format!("{source}, up to {}", run.runner.name()))
            }
            None => found.add(check, &format!("the rest of {source}")),
        }
    }
}

/// How a runner is asked for a report.
struct Reporting {
    runner: Runner,
    format: ReportFormat,
    flags: &'static [&'static str],
    node_options: Option<String>,
}

impl Reporting {
    fn of(runner: Runner, step: &Step) -> Option<Self> {
        let (format, flags): (_, &[&str]) = match runner {
            Runner::NodeTest | Runner::Tap => (ReportFormat::Tap, &[]),
            Runner::Ava => (ReportFormat::Tap, &["--tap"]),
            Runner::Jest if step.has("test") && step.has("react-scripts") => {
                (ReportFormat::JestJson, &["--watchAll=false", "--json", "--outputFile={report}"])
            }
            Runner::Jest => (ReportFormat::JestJson, &["--json", "--outputFile={report}"]),
            Runner::Vitest => (
                ReportFormat::JestJson,
                &["--reporter=default", "--reporter=json", "--outputFile.json={report}"],
            ),
            Runner::Mocha => {
                (ReportFormat::Junit, &["--reporter=xunit", "--reporter-options=output={report}"])
            }
            _ => return None,
        };
        let node_options = (runner == Runner::NodeTest).then(|| node_options(step));
        // A script's own value would replace the one that asks for the report.
        let overridden = node_options.is_some() && step.count("NODE_OPTIONS") > 0;
        let taken = step.count("--outputFile") > 0;
        (!overridden && !taken).then_some(Self { runner, format, flags, node_options })
    }

    fn apply(&self, mut check: Check) -> Check {
        check.env.extend(self.node_options.clone().map(|value| ("NODE_OPTIONS".into(), value)));
        Check { report: report(self.format), ..check }
    }
}

/// Node takes no flag after a file name, so the report is asked for in `NODE_OPTIONS`. It pairs
/// reporters with destinations by position, and refuses to start unless their numbers agree.
pub(crate) fn node_options(step: &Step) -> String {
    let for_people =
        match (step.count("--test-reporter"), step.count("--test-reporter-destination")) {
            (0, _) => " --test-reporter=spec --test-reporter-destination=stdout",
            (_, 0) => " --test-reporter-destination=stdout",
            _ => "",
        };
    format!("--test-reporter=tap --test-reporter-destination=\"{{report}}\"{for_people}")
}
