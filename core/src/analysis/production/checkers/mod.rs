//! The linters and type checkers that the checks run, and what a change tells them to overlook.
//!
//! That one no longer runs, or that its failure is ignored, is seen with the other commands.

mod settings;
mod suppressions;

pub(crate) use self::settings::{Loosening, loosenings};
pub(crate) use self::suppressions::{Suppression, suppressions};
use crate::analysis::settings::runs_of_checks;
use crate::engine::commands::Run;
use crate::engine::runner::{Checker, RunnerRegistry};
use crate::engine::settings::{Settings, Tree, options};
use crate::prelude::*;

/// One start of a checker.
struct Start {
    checker: &'static Checker,
    /// With the checker's own options.
    run: Run,
}

impl Start {
    /// Its options over its files' settings. `None` if those cannot be read.
    fn settings(&self, tree: Tree) -> Option<Settings> {
        let mut settings = self.run.effective(tree)?;
        // Other values add up, but an option such as `--strict false` has the last word.
        let turned_off = self.run.options.by_name.iter().filter(|(_, it)| it.values.is_empty());
        settings.by_name.extend(turned_off.map(|(name, it)| (name.clone(), it.clone())));
        Some(settings)
    }
}

/// Those whose failure fails a check.
fn starts(tree: Tree, registry: &RunnerRegistry) -> Vec<Start> {
    let mut starts = Vec::new();
    for run in runs_of_checks(tree, registry).iter().filter(|run| !run.context.ignored) {
        let words = options::split(&run.line);
        for checker in registry.checkers() {
            let options = checker.options(&words);
            starts.extend(
                options.map(|options| Start { checker, run: Run { options, ..run.clone() } }),
            );
        }
    }
    starts
}
