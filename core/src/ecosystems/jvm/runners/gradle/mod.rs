//! Gradle.

mod script;

use super::canary;
use super::junit::{self, CLASSES};
use super::maven;
use crate::base::path::ProjectPath;
use crate::engine::commands::Step;
use crate::engine::runner::{FileName, Folder, Grounds, Proposed, Request, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, Options, Precedence, SettingFiles, Settings, Table, options,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| {
        line.is("gradle gradlew").then(|| junit::build(&RUNNER, line, "test check build"))
    },
    launcher: Some("gradlew"),
    owns: Some(owns),
    settings: Some(&SETTINGS),
    marks: Some(&junit::TAGS),
    merge: script::merge,
    propose,
    select: Some(select),
    canary: canary::plant,
    ..Runner::named("Gradle")
};

const SCRIPTS: &str = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts";

static SETTINGS: Dialect = Dialect {
    options: Options {
        is_test_property: Some(maven::is_test_property),
        record_option,
        record_variable: |_, _, _| {},
        ..Options::USUAL
    },
    files: Some(SettingFiles::new(SCRIPTS, Precedence::Layered, script::read)),
    collects: Collects::new(junit::EXTENSIONS, &[]),
    ..Dialect::new("Gradle", &[VOCABULARY, junit::VOCABULARY])
};

const VOCABULARY: Table = &[
    (Selects(CLASSES), "include|includes|setIncludes includeTestsMatching|includeTest"),
    (Excludes(CLASSES), "exclude|excludes|setExcludes"),
    (Only, "includeTags includeCategories includeGroups includeEngines tests"),
    (Filter, "excludeTestsMatching|excludeTest excludeTags excludeCategories excludeGroups"),
    (Filter, "excludeEngines"),
    (Skips, "!enabled|!isEnabled|!setEnabled|!onlyIf dry-run|m|dryRun|test-dry-run"),
    (Skips, "!scanForTestClasses|!isScanForTestClasses"),
    (Widens, "useJUnitPlatform|useTestNG"),
    (Tolerates, "ignoreFailures|setIgnoreFailures|isIgnoreFailures !enableAssertions"),
    (Tolerates, "!failOnViolation|!isFailOnViolation"),
    (Threshold, "minimum"),
    (Timeout(0), "timeout"),
    (Eases, "maxRetries init-script|I= !failOnNoDiscoveredTests !failOnNoMatchingTests"),
    (Harmless, "@ i info d q s S stacktrace scan daemon no-daemon parallel console= continue"),
    (
        Harmless,
        "build-cache configuration-cache offline warning-mode= rerun* max-workers= x= exclude-task=",
    ),
    (Harmless, "refresh-dependencies testLogging reports maxParallelForks forkEvery failFast"),
    (Harmless, "maxHeapSize minHeapSize jvmArgs jvmArgumentProviders finalizedBy dependsOn"),
    (Harmless, "shouldRunAfter mustRunAfter description group workingDir outputs inputs useJUnit"),
    (Harmless, "systemProperty systemProperties environment defaultCharacterEncoding jacoco"),
    (Harmless, "javaLauncher afterSuite afterTest beforeTest counter value element logger println"),
];

fn owns(file: &FileName) -> Option<RunnerFile> {
    match file.whole {
        "gradlew" => Some(RunnerFile::Script),
        _ => is_script(file).then_some(RunnerFile::SharedSettings),
    }
}

fn is_script(file: &FileName) -> bool {
    file.extension == "gradle" || (file.extension == "kts" && file.stem.ends_with(".gradle"))
}

fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "-x" | "--exclude-task" if value.ends_with("test") => {
            settings.switch_on(&format!("{name} {value}"), Skips)
        }
        _ => options::record_option(name, value, settings),
    }
}

/// A project that has both is tested with Maven.
fn propose(folder: &Folder, proposed: &mut Proposed) {
    let script = SCRIPTS.split(' ').find(|name| folder.has(name));
    let is_part = || folder.upwards().skip(1).any(|it| it.first_of(SCRIPTS).is_some());
    let is_own = |_: &&str| !folder.has("pom.xml") && (folder.has("gradlew") || !is_part());
    let Some(script) = script.filter(is_own) else { return };
    let program = if folder.has("gradlew") { "./gradlew" } else { "gradle" };
    // Gradle runs no test, and writes no report, for a task that it thinks is up to date.
    let check =
        folder.check("gradle", &[program, "--no-daemon", "--no-build-cache", "cleanTest", "test"]);
    let reports = "**/build/test-results/**/TEST-*.xml";
    // The shell of an application in another language, which needs Android's kit to build.
    let grounds = if folder.path.name() == b"android" { Grounds::Offer } else { Grounds::Usual };
    proposed.add(
        grounds,
        junit::with_reports(folder, reports, check),
        &format!("there is a {script}"),
    );
    proposed.leaves(folder, &["build", "*/build", "*/*/build", ".gradle"]);
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&["--fail-fast"]);
    let mut is_excluded = false;
    arguments.0.retain(|word| {
        let follows_x = core::mem::replace(&mut is_excluded, word.text == "-x");
        follows_x || !word.text.ends_with("CoverageVerification")
    });
    // `--tests` is an option of the task before it, and `check` and `build` refuse it.
    let last_task = arguments.0.iter().rfind(|word| !word.text.starts_with('-'));
    let takes_filter =
        last_task.is_none_or(|task| !task.text.ends_with("check") && !task.text.ends_with("build"));
    arguments.append(&["--continue"]);
    // Each project in which the filter matches nothing fails the build. That is put up with only
    // to run a few named tests, where the report tells what is wanted.
    if takes_filter && (!request.selection.names.is_empty() || !has_several_projects(request)) {
        for test in junit::test_patterns(request.selection, '.') {
            arguments.append(&["--tests", &test]);
        }
    }
}

fn has_several_projects(request: &Request) -> bool {
    let project_of =
        |path: &ProjectPath| path.text().split_once("src/test/").map(|(it, _)| it.to_owned());
    let within = request.project.iter().filter(|path| path.is_within(request.cwd));
    within.filter_map(project_of).collect::<BTreeSet<_>>().len() > 1
}
