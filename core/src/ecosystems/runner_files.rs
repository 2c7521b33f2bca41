//! The files that decide what runs and how, told from their names.

use crate::base::path::ProjectPath;
use crate::engine::runner::{FileName, RunnerFile};

/// Whether the file decides what runs. Among tests or their data, most such files are only samples.
pub(super) fn is_runner_file(path: &ProjectPath, among_tests: bool, among_data: bool) -> bool {
    let runners = super::tooling().flat_map(|tooling| tooling.runners).copied();
    FileName::of(path).owner(runners).is_some_and(|(runner, file)| match file {
        RunnerFile::Hooks => true,
        RunnerFile::Script => !among_tests && !among_data,
        _ => !among_data || runner.reads_test_data,
    })
}
