//! Everything that a caller approves by one digest, and how two such reviews differ.

use core::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs;
use super::plan::Plan;
use super::tool::Fingerprint;
use crate::base::digest::{Digest, Hasher};
use crate::base::path::ProjectPath;
use crate::document::settings::{Platform, Settings};
use crate::document::{Document, FormatVersion, MIB, to_json};
use crate::prelude::*;

/// How many changed paths a sentence names.
const NAMED_PATHS: usize = 20;

crate::document_kind!(ReviewKind, "check-execution-review");

/// What `ah checks run` would do on this machine. It permits nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    format_version: FormatVersion,
    kind: ReviewKind,
    pub plan: Plan,
    pub(crate) config_path: ProjectPath,
    pub(crate) settings_path: ProjectPath,
    settings_digest: Digest,
    /// The project's folder, with links resolved.
    pub(crate) target: String,
    #[serde(rename = "host")]
    pub(crate) platform: Platform,
    pub(crate) tools: BTreeMap<String, Fingerprint>,
    /// Of `ah` itself.
    pub(crate) executor_sha256: Digest,
    pub(crate) environment: BTreeMap<String, String>,
    inherit_environment: bool,
    pub max_total_ms: u64,
    /// What `--approve-review` takes. It binds everything else in the review.
    pub(crate) approval_digest: Digest,
    pub(crate) execution_supported: bool,
    execution_permitted: bool,
    checks_executed: bool,
    pub(crate) not_checked: Vec<String>,
}

impl Document for Review {
    const KIND: &'static str = ReviewKind::TEXT;
    const MAX_BYTES: usize = 256 * MIB;
}

/// What the shell read for a review.
pub struct Gathered {
    pub plan: Plan,
    pub config_path: ProjectPath,
    pub settings: Settings,
    pub settings_path: ProjectPath,
    pub settings_digest: Digest,
    pub target: String,
    pub platform: Platform,
    pub tools: BTreeMap<String, Fingerprint>,
    pub executor_sha256: Digest,
    pub execution_supported: bool,
}

/// One way in which a later review is not an earlier one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Difference {
    Source(Vec<ProjectPath>),
    Policy(ProjectPath),
    Settings(ProjectPath),
    Target {
        was: String,
    },
    Platform {
        was: Platform,
    },
    Executor,
    Tool {
        name: String,
        path: String,
    },
    /// The digests agree and the rest does not, so one of the two was edited.
    Other,
}

impl Review {
    pub fn new(gathered: Gathered) -> Self {
        // The two files' digests bind all that was parsed from them, and the source digest binds
        // the list of inputs, which is therefore not serialised again.
        let approval_digest = Hasher::with_purpose("ah-check-execution-review-v1")
            .field(gathered.plan.review_digest.as_bytes())
            .field(&gathered.config_path)
            .field(&gathered.settings_path)
            .field(gathered.settings_digest.as_bytes())
            .field(&gathered.target)
            .field(to_json(&gathered.platform))
            .field(to_json(&gathered.tools))
            .field(gathered.executor_sha256.as_bytes())
            .finish();
        Self {
            format_version: FormatVersion,
            kind: ReviewKind,
            not_checked: gathered.plan.not_checked_with(&[
                "what the commands do: no sandbox limits their files or network",
                "the tools' versions, and the programs and libraries that they load",
            ]),
            plan: gathered.plan,
            config_path: gathered.config_path,
            settings_path: gathered.settings_path,
            settings_digest: gathered.settings_digest,
            target: gathered.target,
            platform: gathered.platform,
            tools: gathered.tools,
            executor_sha256: gathered.executor_sha256,
            environment: gathered.settings.environment,
            inherit_environment: false,
            max_total_ms: gathered.settings.max_total_ms,
            approval_digest,
            execution_supported: gathered.execution_supported,
            execution_permitted: false,
            checks_executed: false,
        }
    }

    /// Empty only if `later` equals this review.
    pub(crate) fn differences(&self, later: &Self) -> Vec<Difference> {
        let mut found = Vec::new();
        if self.plan.source_digest != later.plan.source_digest {
            let (before, after) = (&self.plan.inputs, &later.plan.inputs);
            found.push(Difference::Source(inputs::differences(before, after, |entry| &entry.path)));
        }
        let policy = |review: &Self| (review.config_path.clone(), review.plan.policy_digest);
        if policy(self) != policy(later) {
            found.push(Difference::Policy(later.config_path.clone()));
        }
        let settings = |review: &Self| (review.settings_path.clone(), review.settings_digest);
        if settings(self) != settings(later) {
            found.push(Difference::Settings(later.settings_path.clone()));
        }
        if self.target != later.target {
            found.push(Difference::Target { was: self.target.clone() });
        }
        if self.platform != later.platform {
            found.push(Difference::Platform { was: self.platform.clone() });
        }
        if self.executor_sha256 != later.executor_sha256 {
            found.push(Difference::Executor);
        }
        for (name, tool) in &later.tools {
            let earlier = self.tools.get(name);
            if earlier != Some(tool) {
                let script = tool.script.as_ref().filter(|&script| {
                    earlier.is_some_and(|earlier| earlier.script.as_ref() != Some(script))
                });
                let path = script.map_or(&tool.path, |script| &script.path).clone();
                found.push(Difference::Tool { name: name.clone(), path });
            }
        }
        if found.is_empty() && self != later {
            found.push(Difference::Other);
        }
        found
    }
}

impl Difference {
    /// The project's files that this is about.
    pub(crate) fn paths(&self) -> &[ProjectPath] {
        match self {
            Self::Source(paths) => paths,
            Self::Policy(path) | Self::Settings(path) => core::slice::from_ref(path),
            _ => &[],
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source(paths) => {
                formatter.write_str("the source tree changed")?;
                for (index, path) in paths.iter().take(NAMED_PATHS).enumerate() {
                    write!(formatter, "{} {path}", if index == 0 { ":" } else { "," })?;
                }
                match paths.len().saturating_sub(NAMED_PATHS) {
                    0 => Ok(()),
                    more => write!(formatter, " and {more} more"),
                }
            }
            Self::Policy(path) => write!(formatter, "the policy changed: {path}"),
            Self::Settings(path) => write!(formatter, "the settings changed: {path}"),
            Self::Target { was } => write!(formatter, "the project's folder was {was}"),
            Self::Platform { was } => write!(formatter, "the platform was {was}"),
            Self::Executor => formatter.write_str("the ah executable changed"),
            Self::Tool { name, path } => write!(formatter, "the tool `{name}` changed: {path}"),
            Self::Other => formatter.write_str("the review does not match its own digests"),
        }
    }
}
