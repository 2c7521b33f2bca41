//! Maven, with Surefire, Failsafe and JaCoCo.

mod pom;

use super::canary;
use super::junit::{self, CLASSES};
use crate::engine::commands::Step;
use crate::engine::runner::{FileName, Folder, Grounds, Proposed, Request, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    ARGUMENTS, Collects, Dialect, Options, Precedence, SettingFiles, Settings, SingleDash, Syntax,
    Table, listed, options,
};

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("mvn mvnw").then(|| junit::build(&RUNNER, line, TEST_GOALS)),
    launcher: Some("mvnw"),
    owns: Some(owns),
    settings: Some(&SETTINGS),
    marks: Some(&junit::TAGS),
    merge: pom::merge,
    propose,
    select: Some(select),
    canary: canary::plant,
    ..Runner::named("Maven")
};

const TEST_GOALS: &str = "test verify package install deploy integration-test";

static SETTINGS: Dialect = Dialect {
    options: Options {
        single_dash: SingleDash::WordOrLetters,
        is_test_property: Some(is_test_property),
        record_option,
        record_variable,
    },
    files: Some(SettingFiles::new(
        "pom.xml .mvn/jvm.config .mvn/maven.config",
        Precedence::Layered,
        pom::read,
    )),
    collects: Collects {
        // Failsafe has patterns of its own, and so has each project.
        more_under: &["verify", "projects"],
        ..Collects::new(junit::EXTENSIONS, &["**/Test*", "**/*{Test,Tests,TestCase}.*"])
    },
    ..Dialect::new("Maven", &[VOCABULARY, junit::VOCABULARY])
};

/// Surefire's parameters under their element names and their property names.
const VOCABULARY: Table = &[
    (Selects(CLASSES), "includes|surefire.includes"),
    (Excludes(CLASSES), "excludes|surefire.excludes testExcludes"),
    (Selects(Syntax::Path), "testSourceDirectory"),
    (Only, "groups projects|pl includeJUnit5Engines testIncludes suiteXmlFiles"),
    (Filter, "test it.test excludedGroups excludeJUnit5Engines resume-from|rf"),
    (Filter, "includesFile|surefire.includesFile excludesFile|surefire.excludesFile"),
    (Skips, "skipTests|skip|maven.test.skip|skipExec|maven.test.skip.exec|surefire.skip"),
    (Skips, "skipITs non-recursive|N version|v help|h"),
    (Tolerates, "testFailureIgnore|maven.test.failure.ignore fail-never|fn jacoco.skip"),
    (Tolerates, "!jacoco.haltOnFailure !enableAssertions"),
    (Tightens, "failIfNoTests activate-profiles|P= verify"),
    (Eases, "rerunFailingTestsCount|surefire.rerunFailingTestsCount"),
    (Replaces, "jvm"),
    (Timeout(0), "forkedProcessTimeoutInSeconds|surefire.timeout parallelTestsTimeoutInSeconds"),
    (Unknown, "file|f= settings|s="),
    (Harmless, "@ B batch-mode q quiet e errors X V show-version U o offline ntp T= threads= fae"),
    (Harmless, "no-transfer-progress fail-at-end ff am also-make update-snapshots color= argLine"),
    (
        Harmless,
        "trimStackTrace useFile printSummary reportFormat redirectTestOutputToFile encoding",
    ),
    (Harmless, "reportsDirectory reportNameSuffix disableXmlReport forkCount reuseForks forkMode"),
    (Harmless, "parallel threadCount* perCoreThreadCount useUnlimitedThreads runOrder* tempDir"),
    (Harmless, "useModulePath useSystemClassLoader useManifestOnlyJar stateless* consoleOutput*"),
    (Harmless, "skipAfterFailureCount failIfNoSpecifiedTests workingDirectory enableOutErr*"),
    (Harmless, "systemPropertyVariables systemProperties environmentVariables shutdown"),
];

fn owns(file: &FileName) -> Option<RunnerFile> {
    match (file.parent, file.whole) {
        (_, "pom.xml") | (b".mvn", "maven.config" | "jvm.config") => Some(RunnerFile::Settings),
        (_, "mvnw") => Some(RunnerFile::Script),
        (_, "testng.xml") => Some(RunnerFile::Opaque),
        _ => None,
    }
}

/// Whether `-Dname` is for the test plugins or for JUnit.
pub(super) fn is_test_property(name: &str) -> bool {
    pom::is_test_property(name) || name.starts_with("junit.")
}

fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match name {
        ARGUMENTS if listed("verify install deploy", value) => {
            settings.set("verify", vec!["true".into()])
        }
        _ => options::record_option(name, value, settings),
    }
}

fn record_variable(name: &str, value: &str, settings: &mut Settings) {
    if name == "MAVEN_ARGS" {
        options::read(&options::split(value), settings);
    }
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    if folder.has("pom.xml") && !folder.upwards().skip(1).any(|it| it.has("pom.xml")) {
        let program = if folder.has("mvnw") { "./mvnw" } else { "mvn" };
        let check = folder.check("maven", &[program, "--batch-mode", "test"]);
        let reports = "**/target/surefire-reports/TEST-*.xml";
        proposed.add(
            Grounds::Usual,
            junit::with_reports(folder, reports, check),
            "there is a pom.xml",
        );
        proposed.leaves(folder, &["target", "*/target"]);
    }
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.append(&["-Dmaven.test.failure.ignore=true"]);
    // A build may hold its tests to a coverage or a style that old tests and canaries do not meet.
    for plugin in ["jacoco", "checkstyle", "pmd", "spotless.check"] {
        arguments.append(&[format!("-D{plugin}.skip=true")]);
    }
    let tests = junit::test_patterns(request.selection, '#');
    if !tests.is_empty() {
        arguments.append(&[format!("-Dtest={}", tests.join(","))]);
        arguments.append(&["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]);
    }
}
