//! Jest, Vitest, Mocha, AVA, Playwright, `node --test`, nyc and c8, and the package managers.

use super::super::patterns::Syntax::{Name, Path, Regex};
use super::Meaning::*;
use super::Table;

pub(super) const SHARED: Table = &[
    (ConfigFile, "config|c"),
    (Filter, "grep|g grepInvert shard"),
    (Skips, "help|h version list dry-run only-changed last-failed"),
    (Tolerates, "passWithNoTests"),
    (Rewrites, "updateSnapshot|update|update-snapshots|u"),
    (Tightens, "forbidOnly"),
    (Eases, "retry|retries="),
    (Plugs, "reporter|reporters"),
    (Threshold, "coverageThreshold coverage.thresholds coverage.lines coverage.functions"),
    (Threshold, "coverage.branches coverage.statements"),
    (Unmeasured, "coverage.exclude coveragePathIgnorePatterns coverage.ignoreClassMethods"),
    (Measured, "coverage.include collectCoverageFrom"),
    (Tightens, "coverage.all coverage.thresholds.perFile coverage.thresholds.100"),
    (Harmless, "coverage.thresholds.autoUpdate coverage collectCoverage coverageDirectory"),
    (Harmless, "coverageReporters= coverageProvider= coverage.reporter= coverage.provider="),
    (Harmless, "verbose silent quiet color colors bail watch* ci debug $schema name workers="),
    (Harmless, "reporter-option= reporter-options= outputFile= outputDir= cache cacheDir*="),
];

pub(super) const JEST: Table = &[
    (Selects(Path), "testMatch roots rootDir"),
    (Selects(Regex), "testRegex testPathPattern|testPathPatterns|@"),
    (Excludes(Regex), "testPathIgnorePatterns modulePathIgnorePatterns"),
    (Only, "selectProjects"),
    (Members, "projects"),
    (Filter, "testNamePattern|t ignoreProjects changedSince"),
    (Skips, "onlyChanged|o onlyFailures|f lastCommit findRelatedTests listTests showConfig"),
    (Skips, "clearCache changedFilesWithAncestor"),
    (Tolerates, "!testFailureExitCode="),
    (Replaces, "runner testRunner testResultsProcessor testSequencer filter snapshotResolver"),
    (Plugs, "testEnvironment|env preset transform snapshotSerializers resolver"),
    (Plugs, "setupFiles setupFilesAfterEnv globalSetup globalTeardown"),
    (Timeout(5000), "testTimeout"),
    (SearchPath, "moduleDirectories modulePaths"),
    (Eases, "automock moduleNameMapper="),
    (Harmless, "clearMocks resetMocks restoreMocks resetModules displayName maxWorkers= w="),
    (Harmless, "runInBand i maxConcurrency= detectOpenHandles detectLeaks forceExit json notify*"),
    (Harmless, "logHeapUsage errorOnDeprecated extensionsToTreatAsEsm transformIgnorePatterns"),
    (Harmless, "moduleFileExtensions testEnvironmentOptions globals"),
    (Harmless, "prettierPath randomize seed= showSeed slowTestThreshold= workerIdleMemoryLimit="),
    (Harmless, "workerThreads noStackTrace expand b e useStderr testLocationInResults testURL"),
    (Harmless, "snapshotFormat injectGlobals openHandlesTimeout runTestsByPath"),
];

pub(super) const VITEST: Table = &[
    (Selects(Path), "include dir root|r"),
    (Excludes(Path), "exclude"),
    (Only, "project includeSource"),
    (Members, "projects|workspace"),
    (Skips, "changed standalone"),
    (Tolerates, "dangerouslyIgnoreUnhandledErrors typecheck.ignoreSourceErrors"),
    (Skips, "typecheck.only"),
    (Replaces, "sequence.sequencer resolveSnapshotPath snapshotEnvironment"),
    (Plugs, "environment pool"),
    (Timeout(10_000), "hookTimeout teardownTimeout"),
    (Timeout(1000), "expect.poll.timeout"),
    (Tightens, "expect.requireAssertions typecheck.enabled"),
    (Eases, "allowOnly alias= onUnhandledError="),
    (Harmless, "run mockReset unstubEnvs unstubGlobals isolate threads poolOptions css ui open"),
    (Harmless, "fileParallelism minWorkers= minThreads= maxThreads= singleThread deps server api"),
    (Harmless, "environmentOptions environmentMatchGlobs sequence typecheck benchmark env mode="),
    (
        Harmless,
        "chaiConfig diff onConsoleLog onStackTrace printConsoleTrace disableConsoleIntercept",
    ),
    (Harmless, "hideSkippedTests includeTaskLocation forceRerunTriggers browser execArgv dom"),
];

pub(super) const MOCHA: Table = &[
    (Selects(Path), "spec|@"),
    (Excludes(Path), "ignore|exclude"),
    (Only, "extension"),
    (Filter, "fgrep|f"),
    (Skips, "invert|i"),
    (Widens, "recursive"),
    (Tolerates, "pass-on-failing-test-suite"),
    (Timeout(2000), "timeout|t|timeouts"),
    (Tightens, "forbid-pending check-leaks fail-zero"),
    (Plugs, "reporter|R require|r file ui|u"),
    (ConfigFile, "opts"),
    (Harmless, "b c C exit slow= s= diff inline-diffs full-trace parallel p jobs= j= sort S w O="),
    (Harmless, "async-only A global= globals= allow-uncaught growl"),
];

pub(super) const AVA: Table = &[
    (Selects(Path), "files|@"),
    (Filter, "match|m"),
    (Timeout(10_000), "timeout|T"),
    (Tolerates, "!failWithoutAssertions"),
    (Harmless, "failFast serial s concurrency= c= tap t v workerThreads extensions typescript"),
    (Harmless, "environmentVariables nodeArguments="),
];

pub(super) const PLAYWRIGHT: Table = &[
    (Selects(Path), "testDir"),
    (Selects(Name), "testMatch"),
    (Selects(Regex), "@"),
    (Excludes(Name), "testIgnore"),
    (Only, "project"),
    (Tolerates, "ignoreSnapshots"),
    (Rewrites, "updateSnapshots"),
    (Timeout(30_000), "timeout"),
    (Timeout(5000), "expect.timeout"),
    (Timeout(0), "globalTimeout use.actionTimeout use.navigationTimeout"),
    (Plugs, "globalSetup globalTeardown"),
    (Harmless, "use webServer fullyParallel headed trace= j= x maxFailures= metadata repeatEach="),
    (Harmless, "reportSlowTests preserveOutput"),
];

pub(super) const NODE_TEST: Table = &[
    (Selects(Path), "@"),
    (Filter, "test-name-pattern|t test-skip-pattern test-shard"),
    (Skips, "test-only|only check|c v"),
    (Rewrites, "test-update-snapshots"),
    (Timeout(0), "test-timeout|timeout"),
    (Threshold, "test-coverage-lines test-coverage-branches test-coverage-functions"),
    (Unmeasured, "test-coverage-exclude"),
    (Measured, "test-coverage-include"),
    (Plugs, "test-reporter test-global-setup preload"),
    (Harmless, "test test-reporter-destination= test-concurrency= test-force-exit test-isolation="),
];

/// Node's own options, which reach any runner through `NODE_OPTIONS`.
pub(super) const NODE: Table = &[
    (Plugs, "require|r import loader|experimental-loader"),
    (Eases, "unhandled-rejections="),
    (Harmless, "experimental* no-experimental* max-old-space-size= enable-source-maps expose-gc"),
    (Harmless, "no-warnings no-deprecation trace* throw-deprecation disable-warning= inspect*"),
    (Harmless, "env-file= conditions= openssl-legacy-provider harmony* stack-trace-limit="),
];

pub(super) const ISTANBUL: Table = &[
    (Threshold, "lines functions branches statements"),
    (Unmeasured, "exclude|x ignore-class-method"),
    (Measured, "include|n src"),
    (Tightens, "check-coverage all|a per-file 100"),
    (ConfigFile, "nycrc-path|config|c"),
    (Plugs, "require|i extends"),
    (Harmless, "reporter= r= report-dir= reports-dir= o= temp-dir*= extension= e= cwd= *"),
];

pub(super) const NPM: Table = &[
    (Replaces, "script-shell"),
    (Eases, "node-options"),
    (Members, "workspaces|packages"),
    (Harmless, "*"),
];
