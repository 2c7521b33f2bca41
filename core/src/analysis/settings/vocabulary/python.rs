//! pytest with its common plugins, unittest, coverage.py and tox.

use super::super::patterns::Syntax::{Name, Path};
use super::Meaning::*;
use super::Table;

pub(super) const PYTEST: Table = &[
    (Selects(Path), "testpaths|@"),
    (Selects(Name), "python_files"),
    (Excludes(Path), "ignore collect_ignore"),
    (Excludes(Name), "ignore-glob norecursedirs collect_ignore_glob"),
    (Prefixes("test"), "python_functions"),
    (Prefixes("Test"), "python_classes"),
    (Filter, "k m deselect splits group shard-id test-group"),
    (Skips, "collect-only|co|collectonly setup-only setup-plan fixtures fixtures-per-test"),
    (Skips, "last-failed|lf stepwise-skip|sw-skip version|V help|h cache-show testmon picked"),
    (Skips, "p.no:python p.no:unittest p.no:doctest p.no:runner benchmark-only"),
    (Widens, "doctest-modules"),
    (Tolerates, "suppress-tests-failed-exit-code suppress-no-test-exit-code no-cov"),
    (Tolerates, "continue-on-collection-errors"),
    (Rewrites, "snapshot-update force-regen regen-all update-goldens inline-snapshot"),
    (Tightens, "xfail_strict|strict_xfail|strict runxfail doctest-glob= filterwarnings(error)"),
    (Eases, "reruns= force-flaky max-runs= filterwarnings(ignore) noconftest confcutdir="),
    (Eases, "doctest_optionflags= snapshot-warn-unused"),
    (SearchPath, "pythonpath"),
    (Timeout(0), "timeout session-timeout"),
    (ConfigFile, "c|config-file"),
    (Unknown, "p= o= override-ini= W= pythonwarnings= rootdir= cov-config= usefixtures pyargs"),
    (Harmless, "p.no:cacheprovider p.no:randomly p.no:faulthandler p.no:legacypath p.pytester"),
    (Harmless, "p.no:logging p.no:cov p.no:sugar p.xdist p.pytest_cov p.no:pastebin"),
    (Harmless, "v verbose q quiet r= s x exitfirst maxfail= l showlocals tb= color= capture="),
    (Harmless, "strict-markers strict-config strict_parametrization_ids minversion"),
    (Harmless, "markers required_plugins cache_dir cache-clear basetemp= import-mode="),
    (Harmless, "durations= durations-min= no-header no-summary disable-warnings full-trace"),
    (Harmless, "disable-pytest-warnings show-capture= code-highlight= console_output_style"),
    (Harmless, "log*= junit*= verbosity*= tmp_path* truncation* asyncio*= anyio*= trio_mode"),
    (Harmless, "faulthandler* consider_namespace_packages enable_assertion_pass_hook assert="),
    (Harmless, "failed-first ff new-first nf stepwise sw pdbcls= n= numprocesses= dist= forked"),
    (Harmless, "maxprocesses= cov-report= cov-append cov-branch cov-context= no-cov-on-fail"),
    (Harmless, "html= self-contained-html json-report* report-log= instafail timeout-method="),
    (Harmless, "random-order randomly-seed= benchmark-disable benchmark-skip benchmark-*="),
    (Harmless, "reuse-db create-db nomigrations django_find_project mock_use_standalone_module"),
    (Harmless, "hypothesis-show-statistics doctest-continue-on-failure doctest_encoding"),
];

pub(super) const UNITTEST: Table = &[
    (Selects(Path), "start-directory|s|@"),
    (Selects(Name), "pattern|p"),
    (Filter, "k"),
    (Skips, "help|h"),
    (Harmless, "v verbose q quiet b buffer f failfast c catch locals durations="),
    (Harmless, "t= top-level-directory="),
];

/// Keys of a file start with their section.
pub(super) const COVERAGE: Table = &[
    (Threshold, "report.fail_under|cov-fail-under|fail-under"),
    (Unmeasured, "run.omit|report.omit|omit"),
    (Unmeasured, "report.exclude_lines|report.exclude_also report.partial_branches"),
    (Unmeasured, "report.partial_also"),
    (Measured, "run.source|run.source_pkgs|run.source_dirs|source|cov"),
    (Measured, "run.include|report.include|include"),
    (Tightens, "run.branch|branch"),
    (Harmless, "run report html xml json lcov paths"),
];

pub(super) const COVERAGE_COMMAND: Table =
    &[(ConfigFile, "rcfile"), (Harmless, "@ a p m i o= d= q show* skip* parallel* append format=")];

pub(super) const TOX: Table = &[(Skips, "notest"), (Eases, "skip-env="), (Harmless, "*=")];
