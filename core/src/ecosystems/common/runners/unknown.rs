//! Runners that have no file of their own, and what holds for any runner.

use crate::ecosystems::runners::registry;
use crate::engine::runner::{Fallback, FileName, Runner, RunnerFile, SignKind, UNREAD};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{Dialect, Options, Project, Settings, Table, options};
use crate::engine::{ChangedFile, Role};

pub(super) static RUNNER: Runner =
    Runner { owns: Some(owns), stand_in, ..Runner::named("an unknown runner") };

pub(in crate::ecosystems) static FALLBACK: Fallback =
    Fallback { settings: &SETTINGS, test_words: "runtests spec phpunit ctest e2e" };

static SETTINGS: Dialect = Dialect {
    options: Options { record_variable, ..Options::USUAL },
    ..Dialect::new("unknown", &[VOCABULARY, VARIABLES])
};

const VOCABULARY: Table = &[
    (Filter, "filter|F grep k exclude ignore skip tag tags only shard test-name-pattern"),
    (Filter, "testPathIgnorePatterns testPathPattern exclude-group exclude-tag deselect"),
    (Rewrites, "u|update|updateSnapshot|update-snapshots"),
    (Skips, "dry-run"),
    (Tolerates, "passWithNoTests"),
    (Harmless, "verbose v quiet q silent color parallel concurrency= reporter= format="),
    (Harmless, "run ci stream no-restore no-build verbosity= logger= coverage bail"),
];

/// Any runner may start another, so these count whichever is started first.
pub(in crate::ecosystems) const VARIABLES: Table = &[
    (Rewrites, "$UPDATE_SNAPSHOT* $UPDATE_GOLDEN* $UPDATE_EXPECT $SNAPSHOT_UPDATE"),
    (Filter, "$MOCHA_GREP $TAP_GREP"),
    (Eases, "$SKIP* $NO_TEST* $DISABLE_TEST* $PATH $LD_PRELOAD"),
    (SearchPath, "$PYTHONPATH $NODE_PATH"),
    (Eases, "$PYTEST_PLUGINS $PYTEST_DISABLE_PLUGIN_AUTOLOAD $PYTHONOPTIMIZE"),
    (Harmless, "$*"),
];

fn owns(file: &FileName) -> Option<RunnerFile> {
    let is_known = matches!(
        file.whole,
        "xunit.runner.json" | "phpunit.xml" | "phpunit.xml.dist" | "phpunit.dist.xml"
    );
    (is_known || file.extension == "runsettings").then_some(RunnerFile::Opaque)
}

/// Speaks for every runner's files that have no reader.
fn stand_in(project: &Project, file: &ChangedFile) -> Option<(SignKind, &'static str)> {
    let is_unread =
        file.role == Role::Runner && registry().file(&file.path) == Some(RunnerFile::Opaque);
    (is_unread
        && project.has_other_words(&file.path)
        && project.has_baseline_code_in(&file.path.parent()))
    .then_some((SignKind::Unclear, UNREAD))
}

fn record_variable(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "NODE_OPTIONS" => options::read(&options::split(value), settings),
        _ => options::record_variable(name, value, settings),
    }
}
