//! PHPUnit, and Pest, which is built on it.

use crate::document::policy::ReportFormat;
use crate::engine::commands::Program;
use crate::engine::runner::{Folder, Grounds, Proposed, Runner, reporting};
use crate::engine::settings::{Collects, Value, listed};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is(NAMES).then(|| Program::tests(&RUNNER, line.arguments)),
    propose,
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
