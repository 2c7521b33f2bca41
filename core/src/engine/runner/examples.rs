//! Tests that stand in a file which is not for tests, and that run only under some setting: examples
//! in documentation, or a block at the end of a module.

use crate::base::digest::Hasher;
use crate::base::path::ProjectPath;
use crate::engine::settings::Settings;
use crate::prelude::*;

/// How a runner finds them.
pub(crate) struct Examples {
    /// A file without this has none.
    pub(crate) clue: &'static str,
    /// Takes a path from the runner's folder, with a `/` before it.
    pub(crate) are_run: fn(&Settings, path: &str) -> bool,
    pub(crate) read: fn(&ProjectPath, text: &str) -> Vec<Example>,
}

/// One statement of such a test. Its parts are in a form that layout does not alter.
pub(crate) struct Example {
    pub(crate) line: u32,
    pub(crate) written: String,
    /// What is run.
    pub(crate) input: String,
    /// What it must give. Empty for a step that only prepares.
    pub(crate) expected: String,
    /// The steps and options that it runs under.
    pub(crate) set_up: String,
    pub(crate) is_skipped: bool,
}

impl Example {
    /// The `set_up` of what follows `step`. It stays short, however many steps there are.
    pub(crate) fn after_step(set_up: &str, step: &str) -> String {
        Hasher::with_purpose("ah-example-v1").field(set_up).field(step).finish().to_string()
    }
}
