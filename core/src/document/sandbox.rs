//! The policy's `sandbox`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// Whether checks run with the rest of the machine read-only and no network.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected true, false, or an object with `caches` alone")]
pub enum Sandbox {
    Switch(bool),
    With {
        /// Folders outside the project that checks may write to. Each is absolute, or starts at
        /// `~`, at a `$VARIABLE` of the check's, or at the project's root.
        #[serde(default)]
        caches: Vec<String>,
    },
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::Switch(false)
    }
}

impl Sandbox {
    pub fn is_on(&self) -> bool {
        *self != Self::Switch(false)
    }

    pub(crate) fn caches(&self) -> &[String] {
        match self {
            Self::Switch(_) => &[],
            Self::With { caches } => caches,
        }
    }

    pub(super) fn validate(&self) -> Result<(), (String, String)> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let is_folder = |cache: &String| {
            let start = cache.split('/').next().unwrap_or_default();
            let starts_well = match start.strip_prefix('$') {
                Some(name) => is_name(name),
                None => start == "~" || !start.starts_with('~'),
            };
            starts_well && !cache.is_empty() && !cache.contains('\0')
        };
        match self.caches().iter().position(|cache| !is_folder(cache)) {
            Some(index) => Err((
                format!("sandbox.caches[{index}]"),
                "give a folder, such as /var/cache/x, ~/.cache/x, $GOCACHE or ../target".into(),
            )),
            None => Ok(()),
        }
    }
}
