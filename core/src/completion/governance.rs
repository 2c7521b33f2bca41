//! What other tools claim about a project's rules, and whether those claims meet the policy.

use core::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rejection::{RejectionCode as Code, Rejections};
use crate::base::digest::Digest;
use crate::base::path::ProjectPath;
use crate::document::policy::{Capability, Control};
use crate::document::{Document, FormatVersion};
use crate::execution::plan::Plan;
use crate::prelude::*;

/// A reference that needs no file: a claim that follows from the inputs alone cites them, and its
/// report's `source_digest` binds them.
pub(crate) const INPUTS_REFERENCE: &str = "ah:inputs";

crate::document_kind!(GovernanceKind, "governance-evidence");

/// One producer's claims about one state of a project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GovernanceEvidence {
    pub format_version: FormatVersion,
    pub kind: GovernanceKind,
    pub policy_digest: Digest,
    pub source_digest: Digest,
    /// For people; `source_digest` is what binds the claims.
    pub revision: Option<String>,
    pub producer: Producer,
    pub observed_at_ms: u64,
    /// Where a rule was delivered or enforced.
    pub host: Option<Party>,
    pub adapter: Option<Party>,
    /// The policy's `inputs`, in any order.
    pub scope: Vec<ProjectPath>,
    #[serde(default)]
    pub not_checked: Vec<String>,
    pub claims: Vec<Claim>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Producer {
    pub id: String,
    pub version: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name, or an object with `id` and `version`")]
pub enum Party {
    Named(String),
    Versioned(Producer),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub rule_id: String,
    pub capability: Capability,
    pub status: ClaimStatus,
    /// How the rule was verified.
    pub mechanism: Option<String>,
    /// Names from the manifest's `references`, or `ah:inputs` for the inputs themselves.
    #[serde(default)]
    pub evidence_refs: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClaimStatus {
    Verified,
    Unverified,
    Unsupported,
    Failed,
}

impl Document for GovernanceEvidence {
    const KIND: &'static str = GovernanceKind::TEXT;

    fn validate(&self) -> Result<(), (String, String)> {
        if is_blank(&self.producer.id) {
            return Err(("producer.id".into(), "name the tool that made the report".into()));
        }
        match self.claims.iter().position(|claim| is_blank(&claim.rule_id)) {
            Some(index) => Err((format!("claims[{index}].rule_id"), "name the rule".into())),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Producer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` version `{}`", self.id, self.version)
    }
}

/// A report, and the producer that the manifest says it is from.
pub(super) struct Imported<'a> {
    pub(super) path: &'a ProjectPath,
    pub(super) expected_producer: &'a Producer,
    pub(super) report: GovernanceEvidence,
}

/// What the reports are held against.
pub(super) struct Evaluator<'a> {
    pub(super) plan: &'a Plan,
    /// The references whose bytes are the listed ones.
    pub(super) resolved: BTreeSet<&'a str>,
    pub(super) now_ms: u64,
}

struct Weighed<'a> {
    path: &'a ProjectPath,
    status: ClaimStatus,
    /// Nothing is wrong with the claim or with its report.
    sound: bool,
}

impl Evaluator<'_> {
    /// Adds every fault of the reports, and says whether each required control is satisfied.
    pub(super) fn evaluate(&self, reports: &[Imported<'_>], rejections: &mut Rejections) -> bool {
        let mut claims: BTreeMap<Control, Vec<Weighed<'_>>> = BTreeMap::new();
        for imported @ Imported { path, report, .. } in reports {
            let report_is_sound = rejections.absorb(path, self.faults_of_report(imported));
            for claim in &report.claims {
                let control =
                    Control { rule_id: claim.rule_id.clone(), capability: claim.capability };
                let faults = self.faults_of_claim(report, claim, &control);
                let sound = rejections.absorb(path, faults) && report_is_sound;
                let weighed = Weighed { path, status: claim.status, sound };
                claims.entry(control).or_default().push(weighed);
            }
        }
        for (control, rivals) in claims.iter().filter(|(_, rivals)| rivals.len() > 1) {
            let paths: BTreeSet<_> = rivals.iter().map(|claim| claim.path.to_string()).collect();
            let (name, paths) = (describe(control), Vec::from_iter(paths).join(" and "));
            let message = format!("{name} is claimed {} times, in {paths}; keep one", rivals.len());
            rejections.add(Code::ClaimDuplicated, message);
        }
        let mut satisfied = true;
        for control in &self.plan.policy.required_controls {
            let (code, cause) = match claims.get(control).map(Vec::as_slice) {
                Some([Weighed { status: ClaimStatus::Verified, sound: true, .. }]) => continue,
                None => (Code::ControlMissing, "no report claims it".into()),
                Some([Weighed { path, status, sound: true }]) => {
                    (Code::ControlNotVerified, format!("{path} says `{}`", word(status)))
                }
                Some(_) => (Code::ControlNotVerified, "the claim of it was rejected".into()),
            };
            rejections.add(code, format!("{} is required, and {cause}", describe(control)));
            satisfied = false;
        }
        satisfied
    }

    fn faults_of_report(&self, imported: &Imported<'_>) -> Rejections {
        let (Imported { report, expected_producer, .. }, plan) = (imported, self.plan);
        let mut faults = Rejections::default();
        if report.producer != **expected_producer {
            let producer = &report.producer;
            let message = format!("it is from {producer}; the manifest says {expected_producer}");
            faults.add(Code::ProducerMismatch, message);
        }
        if report.policy_digest != plan.policy_digest {
            faults.add(Code::PolicyChanged, "it was made under another policy; make it again");
        }
        if report.source_digest != plan.source_digest {
            faults.add(Code::SourceChanged, "it is about another source tree; make it again");
        }
        if BTreeSet::from_iter(&report.scope) != BTreeSet::from_iter(&plan.policy.inputs) {
            let (scope, inputs) = (&report.scope, &plan.policy.inputs);
            let message = format!("its scope is {scope:?}, and the policy's inputs are {inputs:?}");
            faults.add(Code::ScopeMismatch, message);
        }
        let max_age_ms = plan.policy.max_age_ms;
        faults.require_fresh("the observation", report.observed_at_ms, self.now_ms, max_age_ms);
        faults
    }

    fn faults_of_claim(
        &self,
        report: &GovernanceEvidence,
        claim: &Claim,
        control: &Control,
    ) -> Rejections {
        let mut faults = Rejections::default();
        if claim.status != ClaimStatus::Verified {
            return faults;
        }
        let mut lacks = |code, what: &str| {
            faults.add(code, format!("{} is called verified {what}", describe(control)));
        };
        if claim.mechanism.as_deref().is_none_or(is_blank) {
            lacks(Code::MechanismMissing, "without a `mechanism`");
        }
        if claim.evidence_refs.is_empty() {
            lacks(Code::ReferenceUnresolved, "without any `evidence_refs`");
        }
        for name in claim.evidence_refs.iter().filter(|name| !self.resolved.contains(name.as_str()))
        {
            let what = format!("by `{name}`, which is no intact reference of the manifest");
            lacks(Code::ReferenceUnresolved, &what);
        }
        let has_host = report.host.as_ref().is_some_and(
            |(Party::Named(id) | Party::Versioned(Producer { id, .. }))| !is_blank(id),
        );
        if matches!(claim.capability, Capability::Delivered | Capability::Enforced) && !has_host {
            lacks(Code::HostMissing, "without a `host`");
        }
        faults
    }
}

pub(crate) fn describe(control: &Control) -> String {
    format!("`{}` ({})", control.rule_id, word(&control.capability))
}

/// A plain enum's value, as JSON spells it.
fn word(value: &impl Serialize) -> impl fmt::Display {
    fmt::from_fn(|formatter| value.serialize(formatter))
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}
