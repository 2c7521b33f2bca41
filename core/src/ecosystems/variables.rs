//! Which of the caller's variables would change what a runner runs, or what it makes of a failure.

use super::runners::registry;
use crate::engine::settings::{ARGUMENTS, Dialect, Meaning, Setting, Settings, listed};

/// The switches of tools whose variables no dialect reads. A `*` stands for the rest of a name.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "BASH_ENV", "BASH_FUNC_*", "BASHOPTS", "SHELLOPTS", "MAKEFILES",
    "npm_config_script_shell", "npm_config_ignore_scripts", "npm_config_if_present",
    "npm_config_node_options", "npm_config_workspace", "NODE_TEST_CONTEXT", "MOCHA_OPTIONS",
    "TOXENV", "TOX_SKIP_ENV", "TOX_OVERRIDE", "NOXSESSION",
    "NEXTEST_PROFILE", "NEXTEST_RETRIES", "CARGO_ALIAS_*", "RUBYOPT",
    "GTEST_FILTER", "GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "VSTestTestCaseFilter",
    "CMAKE_BUILD_TYPE",
];

/// Whether the variable, with this value, bends a run. What a project's own variables do is not
/// known, so they count as part of the machine.
pub(crate) fn steers_tests(name: &str, value: &str) -> bool {
    let is_switch = |switch: &&str| match switch.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name.eq_ignore_ascii_case(switch),
    };
    let registry = registry();
    // `SKIP_DATABASE_RESET` is as likely as `SKIP_SLOW_TESTS`, and dropping it would do harm.
    let is_projects_own = name.starts_with("SKIP") && !registry.is_named_for_tests(name);
    let steers = |dialect| is_setting(dialect, name, value) || sets_property(dialect, name, value);
    SWITCHES.iter().any(is_switch)
        || (listed("CFLAGS CXXFLAGS", name) && value.contains("-DNDEBUG"))
        || (name.ends_with("MAKEFLAGS") && value.split_whitespace().any(|it| !is_about_jobs(it)))
        || (!is_projects_own && registry.dialects().any(steers))
}

fn is_setting(dialect: &'static Dialect, name: &str, value: &str) -> bool {
    let mut settings = Settings::new(dialect, None);
    (dialect.options.record_variable)(name, value, &mut settings);
    let steers = |Setting { written, meaning, .. }: &Setting| match meaning {
        Meaning::SearchPath => false,
        // The variable itself is not known, or else an option in it.
        Meaning::Unknown => !written.starts_with('$'),
        // `TEST=1` names no file. It may well choose a database.
        Meaning::Selects(_) if written == ARGUMENTS || written.starts_with('$') => {
            !listed("1 true yes on", &value.to_lowercase())
        }
        _ => true,
    };
    settings.iter().any(steers)
}

/// As `MAVEN_OPTS=-DskipTests` does.
fn sets_property(dialect: &Dialect, name: &str, value: &str) -> bool {
    let properties = value.split_whitespace().filter_map(|word| word.strip_prefix("-D"));
    let mut properties = properties.filter_map(|property| property.split('=').next());
    (name.ends_with("_OPTS") || name.ends_with("_OPTIONS"))
        && dialect
            .options
            .is_test_property
            .is_some_and(|bears_on_tests| properties.any(bears_on_tests))
}

fn is_about_jobs(flag: &str) -> bool {
    ["-j", "--jobs", "-l"].iter().any(|start| flag.starts_with(start))
        || flag.parse::<u32>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steers(assignment: &str) -> bool {
        assignment.split_once('=').is_some_and(|(name, value)| steers_tests(name, value))
    }

    #[test]
    fn what_chooses_tests_or_forgives_them_steers() {
        for assignment in [
            "PYTEST_ADDOPTS=-k fast",
            "PYTEST_ADDOPTS=--collect-only",
            "PYTEST_ADDOPTS=--some-plugins-flag",
            "PYTEST_PLUGINS=rig",
            "PYTHONOPTIMIZE=1",
            "NODE_OPTIONS=--require ./rig.js",
            "NODE_OPTIONS=--test-name-pattern=fast",
            "GOFLAGS=-run=Fast",
            "MAVEN_ARGS=-DskipTests",
            "JAVA_TOOL_OPTIONS=-Xmx1g -Dmaven.test.skip=true",
            "SPEC_OPTS=--tag fast",
            "TEST=test/fast_test.rb",
            "INSTA_UPDATE=always",
            "UPDATE_SNAPSHOTS=1",
            "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER=true",
            "MAKEFLAGS=-j4 -i",
            "NPM_CONFIG_SCRIPT_SHELL=true",
            "SKIP_SLOW_TESTS=1",
            "CFLAGS=-O2 -DNDEBUG",
            "CMAKE_BUILD_TYPE=Release",
        ] {
            assert!(steers(assignment), "{assignment}");
        }
    }

    #[test]
    fn what_describes_the_machine_does_not() {
        for assignment in [
            "DATABASE_URL=postgres://db/test",
            "DJANGO_SETTINGS_MODULE=shop.settings",
            "RAILS_ENV=test",
            "TEST=true",
            "TEST_DB=/tmp/test.db",
            "SKIP_DATABASE_RESET=1",
            "PYTHONPATH=src",
            "LD_LIBRARY_PATH=/opt/lib",
            "NODE_OPTIONS=--max-old-space-size=4096",
            "PYTEST_ADDOPTS=-q",
            "MAVEN_OPTS=-Xmx1g -Duser.home=/tmp",
            "MAKEFLAGS=-j 4",
            "RUSTFLAGS=-Dwarnings",
            "CFLAGS=-O2 -I/opt/include",
        ] {
            assert!(!steers(assignment), "{assignment}");
        }
    }
}
