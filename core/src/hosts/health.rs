//! What `ah doctor` looks at for a host, and the terms in which it reports.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Host, Route};
use crate::base::error::Error;
use crate::prelude::*;

/// One thing that was looked at, and how it is.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Observation", deny_unknown_fields)]
pub(crate) struct HealthNote {
    pub(crate) host: Option<Host>,
    #[serde(rename = "subject")]
    pub(crate) topic: Topic,
    pub(crate) health: Health,
    pub(crate) message: String,
    pub(crate) next_step: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Subject")]
pub(crate) enum Topic {
    Policy,
    Tools,
    Hooks,
    Completion,
    Settings,
    Committed,
    Launcher,
    Version,
    Trust,
    Trials,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Health {
    Ok,
    Warning,
    Failure,
}

/// What this machine holds for one host.
pub struct HostSetup<'a> {
    /// The text of each of the host's [`super::PersonalFiles`] that is there, by its name.
    pub personal: BTreeMap<&'static str, String>,
    /// The project's folder and those above it, nearest first; for a linked worktree, the main
    /// checkout's too.
    pub folders: Vec<String>,
    pub launcher_is_executable: bool,
    /// What `--version` prints when asked by this route. A launcher is asked only if it is intact.
    pub version: &'a dyn Fn(Route) -> Option<String>,
}

impl HealthNote {
    pub(crate) fn fine(topic: Topic, message: impl Into<String>) -> Self {
        Self { host: None, topic, health: Health::Ok, message: message.into(), next_step: None }
    }

    pub(crate) fn warning(
        topic: Topic,
        message: impl Into<String>,
        step: impl Into<String>,
    ) -> Self {
        Self { health: Health::Warning, next_step: Some(step.into()), ..Self::fine(topic, message) }
    }

    pub(crate) fn failure(
        topic: Topic,
        message: impl Into<String>,
        step: impl Into<String>,
    ) -> Self {
        Self { health: Health::Failure, ..Self::warning(topic, message, step) }
    }

    pub(crate) fn of_error(topic: Topic, error: &Error) -> Self {
        let next_step = error.message.split_once("\nhelp: ").map(|(_, step)| step.into());
        Self { health: Health::Failure, next_step, ..Self::fine(topic, error.cause()) }
    }
}
