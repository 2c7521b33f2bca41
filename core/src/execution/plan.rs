//! A policy, and the exact inputs that it covers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::Entry;
use super::{inputs, tool};
use crate::base::digest::{Digest, Hasher};
use crate::document::FormatVersion;
use crate::document::policy::{self, Capability, Policy};
use crate::prelude::*;

crate::document_kind!(PlanKind, "check-plan");
crate::document_kind!(Unverified, "unverified");

/// What a policy would run, and on which bytes. It permits nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    format_version: FormatVersion,
    kind: PlanKind,
    pub policy: Policy,
    /// Of the policy file's bytes.
    pub(crate) policy_digest: Digest,
    pub(crate) source_digest: Digest,
    /// Binds the policy to the source. `checks run` takes a review's `approval_digest`, not this.
    pub(crate) review_digest: Digest,
    pub(crate) inputs: Vec<Entry>,
    pub(crate) control_requirements: Vec<Requirement>,
    limits: Ceilings,
    execution_permitted: bool,
    checks_executed: bool,
    executable_identity_verified: bool,
    pub(crate) not_checked: Vec<String>,
}

/// A control that only `checks complete` can find satisfied.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Requirement {
    rule_id: String,
    capability: Capability,
    status: Unverified,
}

/// What `ah` refuses to go past, whatever the policy says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ceilings {
    max_entries: usize,
    max_depth: usize,
    max_checks: usize,
    max_time_ms: u64,
    max_output_bytes: u64,
    max_tool_bytes: u64,
    max_total_tool_bytes: u64,
}

impl Plan {
    /// `inputs` are in byte order of their paths.
    pub fn new(policy: Policy, policy_digest: Digest, inputs: Vec<Entry>) -> Self {
        let source_digest = inputs::source_digest(&inputs);
        let review_digest = Hasher::with_purpose("ah-check-plan-v1")
            .field(policy_digest.as_bytes())
            .field(source_digest.as_bytes())
            .finish();
        let controls = policy.required_controls.iter().map(|control| Requirement {
            rule_id: control.rule_id.clone(),
            capability: control.capability,
            status: Unverified,
        });
        let mut plan = Self {
            format_version: FormatVersion,
            kind: PlanKind,
            control_requirements: controls.collect(),
            policy,
            policy_digest,
            source_digest,
            review_digest,
            inputs,
            limits: Ceilings {
                max_entries: inputs::MAX_ENTRIES,
                max_depth: inputs::MAX_DEPTH,
                max_checks: policy::MAX_CHECKS,
                max_time_ms: policy::MAX_TIME_MS,
                max_output_bytes: policy::MAX_OUTPUT_BYTES,
                max_tool_bytes: tool::MAX_FILE_BYTES,
                max_total_tool_bytes: tool::MAX_TOTAL_BYTES,
            },
            execution_permitted: false,
            checks_executed: false,
            executable_identity_verified: false,
            not_checked: Vec::new(),
        };
        plan.not_checked = plan.not_checked_with(&["the tools", "whether the checks pass"]);
        plan
    }

    /// A command's `own` list of what it did not check, followed by what no `checks` command does
    /// under this policy.
    pub(crate) fn not_checked_with(&self, own: &[&str]) -> Vec<String> {
        let mut gaps = own.to_vec();
        gaps.push("files outside the inputs, and changes undone between two readings");
        if self.policy.checks.iter().any(|check| check.report.is_some()) {
            gaps.push("test reports, which `ah verify` and `ah ci` read");
        }
        if !self.policy.has_required_check() {
            gaps.push("any required check: the policy has none, so nothing ran that had to pass");
        }
        gaps.into_iter().map(String::from).collect()
    }
}
