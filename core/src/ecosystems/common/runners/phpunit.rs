//! PHPUnit, and Pest, which is built on it.

use crate::base::path::ProjectPath;
use crate::document::policy::ReportFormat;
use crate::engine::Role;
use crate::engine::commands::{Program, Run};
use crate::engine::runner::{Folder, Grounds, Proposed, Runner, reporting};
use crate::engine::settings::{Collects, Tree, Value, listed};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is(NAMES).then(|| Program::tests(&RUNNER, line.arguments)),
    propose,
    passes_over,
    collects: Some(&Collects { extensions: Some("php"), is_known: true, ..Collects::UNKNOWN }),
    ..Runner::named("PHPUnit")
};

const NAMES: &str = "phpunit pest";
const SETTINGS: &str = "phpunit.xml phpunit.dist.xml phpunit.xml.dist";
const KEPT: &str = "-c= --configuration= --bootstrap= --testsuite= --exclude-group= @";

fn propose(folder: &Folder, proposed: &mut Proposed) {
    if !folder.has("composer.json") && folder.first_of(SETTINGS).is_none() {
        return;
    }
    let text = folder.text("composer.json").unwrap_or_default();
    let manifest = Value::from_json(&text).unwrap_or(Value::List(Vec::new()));
    let program = if text.contains("\"pestphp/pest\"") { "pest" } else { "phpunit" };
    let check = |arguments: Vec<String>| {
        let mut check = folder.check(program, &[program, "--log-junit={report}"]);
        check.argv.extend(arguments);
        let programs = Some(manifest.at("config.bin-dir").text()).filter(|it| !it.is_empty());
        check.tool_folders.extend(folder.path.resolve(programs.unwrap_or("vendor/bin")));
        reporting(ReportFormat::Junit, check)
    };
    for stated in folder.stated().filter(|it| listed(NAMES, it.program())) {
        proposed.add_stated(check(stated.arguments(folder, KEPT)), stated);
    }
    let inside = ["", "tests/", "test/"].into_iter().find_map(|place| {
        Some((place, folder.enter(place.trim_end_matches('/')).first_of(SETTINGS)?))
    });
    match inside {
        Some((place, file)) => {
            let named = (!place.is_empty()).then(|| format!("--configuration={place}{file}"));
            let reason = format!("there is a {place}{file}");
            proposed.add(Grounds::Usual, check(Vec::from_iter(named)), &reason);
        }
        None if text.contains(program) && folder.has("tests") => {
            let reason = format!("composer.json names {program}");
            proposed.add(Grounds::Usual, check(vec!["tests".into()]), &reason);
        }
        None => {}
    }
    for (name, _) in manifest.at("scripts").entries() {
        proposed.offer_if_lint(folder, name, &["composer", "run-script", name]);
    }
    proposed.leaves(folder, &[".phpunit.cache", ".phpunit.result.cache"]);
}

/// The files outside the suites of its usual settings, if its command chooses no others.
fn passes_over(tree: Tree, run: &Run, files: &[&ProjectPath]) -> Vec<ProjectPath> {
    let folder = &run.context.folder;
    let is_usual = run.arguments.iter().all(|it| it.starts_with("--log-junit"));
    let text =
        SETTINGS.split(' ').filter(|_| is_usual).find_map(|name| tree.text(&folder.join(name)));
    let suites = text.iter().flat_map(|it| it.split("<testsuite").skip(1));
    let tags = suites.filter_map(|it| it.split("</testsuite").next()).flat_map(|it| it.split('<'));
    let listed = tags.filter(|it| it.starts_with("directory") || it.starts_with("file"));
    let places = listed.filter_map(|it| it.split_once('>')?.1.trim().split('*').next());
    let places = Vec::from_iter(places.filter_map(|it| folder.resolve(it)));
    let is_outside = |file: &&&ProjectPath| {
        tree.change.layout.role(file) == Role::Test
            && !places.iter().any(|it| file.as_bytes().starts_with(it.as_bytes()))
    };
    files.iter().filter(|_| !places.is_empty()).filter(is_outside).map(|&it| it.clone()).collect()
}
