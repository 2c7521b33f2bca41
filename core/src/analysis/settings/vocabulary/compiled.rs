//! Cargo with nextest and the coverage tools, Go, Maven, Gradle and JUnit.

use super::super::patterns::Syntax::{Class, Package, Path};
use super::Meaning::*;
use super::Table;

pub(super) const CARGO: Table = &[
    (Only, "@ package|p targets= workspace.default-members"),
    (Filter, "skip exclude filterset|E|filter-expr partition default-filter"),
    (Skips, "no-run list ignored help|h"),
    (Widens, "workspace|all"),
    (Tolerates, "ignore-run-fail $INSTA_FORCE_PASS force_pass"),
    (Rewrites, "accept accept-unseen force-update-snapshots force_update $INSTA_FORCE_UPDATE"),
    (Rewrites, "update= $INSTA_UPDATE $TRYBUILD $SNAPSHOTS $TRYCMD"),
    (Replaces, "runner toolchain.path"),
    (Plugs, "linker"),
    (Tightens, "all-features features|F= include-ignored run-ignored="),
    (Eases, "no-default-features retries= release|r exact no-tests= rustc-wrapper rustc rustdoc"),
    (Eases, "rustc-workspace-wrapper $RUSTC_WRAPPER $RUSTC $RUSTDOC"),
    (Eases, "!debug-assertions !overflow-checks"),
    (Threshold, "fail-under fail-under-lines fail-under-functions fail-under-regions"),
    (Unmeasured, "exclude-files ignore-filename-regex exclude-from-report"),
    (Timeout(60_000), "slow-timeout.period|slow-timeout"),
    (Timeout(0), "slow-timeout.terminate-after timeout"),
    (Unknown, "config= manifest-path= profile= target= test= bin= example= bench="),
    (Unknown, "lib bins tests doc examples benches"),
    (Harmless, "v verbose q quiet locked frozen offline color= jobs= j= no-fail-fast fail-fast Z="),
    (Harmless, "nocapture no-capture show-output test-threads= format= message-format= timings"),
    (Harmless, "target-dir= keep-going report-time all-targets lcov html json codecov cobertura"),
    (Harmless, "output-path= output-dir= out= engine= no-report doctests skip-clean junit check"),
    (Harmless, "status-level= final-status-level= failure-output= success-output= leak-timeout"),
    (Harmless, "each-feature feature-powerset depth= no-dev-deps threads-required test-group"),
];

pub(super) const GO: Table = &[
    (Selects(Package), "@"),
    (Filter, "run|test.run skip|test.skip list|test.list"),
    (Skips, "short|test.short c n !count|!test.count="),
    (Rewrites, "update|update-golden"),
    (Replaces, "exec toolexec overlay"),
    (Tightens, "race tags="),
    (Measured, "coverpkg"),
    (Timeout(600_000), "timeout|test.timeout"),
    (
        Harmless,
        "v json x a cover covermode= coverprofile= failfast shuffle= parallel= p= cpu= vet=",
    ),
    (Harmless, "bench= benchmem benchtime= mod= trimpath buildvcs fullpath outputdir= args o="),
    (Harmless, "format= junitfile= jsonfile= cpuprofile= memprofile= gcflags= ldflags="),
];

/// Surefire's parameters under their element names and their property names.
pub(super) const MAVEN: Table = &[
    (Selects(Class), "includes|surefire.includes"),
    (Excludes(Class), "excludes|surefire.excludes testExcludes"),
    (Selects(Path), "testSourceDirectory"),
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

pub(super) const GRADLE: Table = &[
    (Selects(Class), "include|includes|setIncludes includeTestsMatching|includeTest"),
    (Excludes(Class), "exclude|excludes|setExcludes"),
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

pub(super) const JUNIT: Table = &[
    (Skips, "junit.platform.execution.dryRun.enabled"),
    (Tolerates, "junit.jupiter.execution.timeout.mode"),
    (Timeout(0), "junit.jupiter.execution.timeout"),
    (Eases, "junit.jupiter.extensions.autodetection.enabled"),
    (Harmless, "junit.jupiter.execution.parallel junit.jupiter.displayname junit.jupiter.params"),
    (Harmless, "junit.jupiter.testinstance junit.jupiter.testmethod junit.jupiter.testclass"),
    (Harmless, "junit.jupiter.tempdir junit.platform.output junit.platform.reporting"),
];
