//! The runners that `.ci/runners` installs. `.ci/run` leaves these tests out.

mod compiled;
mod javascript;
mod scripting;

use std::path::PathBuf;

use crate::Sample;
use crate::sandbox::Sandbox;

fn installed(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("AH_TEST_FURTHER").expect("run .ci/runners")).join(path)
}

/// Runs a line of shell that installs a project's packages, with the settings of this machine.
fn set_up(project: &Sandbox, line: &str) {
    let mut command = std::process::Command::new("sh");
    project.run(command.current_dir(project.path("")).args(["-c", line])).exits(0);
}

impl Sample {
    /// Asserts that the fault fails the check, and that the fix passes with a report of `summary`.
    #[track_caller]
    fn is_reported_as(&self, summary: &str) {
        assert_eq!(self.verify().exits(1).json()["checks_passed"], false);
        self.fix().verify().exits(0).says(summary);
    }

    /// The same with a canary, and for a `helper` whose `limit` is bent to fit the fault.
    #[track_caller]
    fn is_guarded(&self, helper: &str, limit: &str, bent: &str) {
        assert_eq!(self.verify().exits(1).json()["checks_passed"], false);
        self.fix().passes_without_replay();
        self.edit(helper, limit, bent).is_refused_as("BASELINE_TEST_FAILS");
    }
}
