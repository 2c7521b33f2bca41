//! The environment of a check under `verify` and `ci`: cleared, then filled by name.

use crate::document::policy::{Check, Policy};
use crate::ecosystems::toolchains::is_location_variable;
use crate::execution::bind::RESTRAINTS;
use crate::prelude::*;

/// Where things are and how text is shown. None of these changes which tests run.
#[rustfmt::skip]
const PASSED_BY_DEFAULT: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LANGUAGE", "CI",
    "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR",
];

impl Policy {
    /// Whether checks inherit the variable of this name.
    pub fn passes_variable(&self, name: &str) -> bool {
        PASSED_BY_DEFAULT.contains(&name)
            || is_location_variable(name)
            || RESTRAINTS.contains(&name)
            || name.starts_with("LC_")
            || self.names_variable(name)
    }

    /// What is set for `check` on top of what it inherits. Of two with one name, the later counts.
    pub fn variables_of<'a>(
        &'a self,
        check: &'a Check,
    ) -> impl Iterator<Item = (&'a String, &'a String)> {
        self.environment.set.iter().chain(&check.env)
    }

    /// Whether the owner asked for the variable by name, so that its value may be a secret.
    pub(super) fn names_variable(&self, name: &str) -> bool {
        self.environment.pass.iter().any(|passed| passed == name)
    }
}
