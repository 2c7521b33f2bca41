//! A person's word that a finding is wanted, and whether it counts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::findings::{Accepted, Finding};
use super::pin::AcceptedPaths;
use super::receipt::Receipt;
use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode};
use crate::base::path::{ProjectPath, place};
use crate::completion::signing::sshsig;
use crate::document::signers::Signers;
use crate::document::{self, Code, Document, FormatVersion, Level};
use crate::engine::{Side, Trees, Unread};
use crate::prelude::*;

crate::document_kind!(AcceptanceKind, "acceptance");

/// One accepted finding, in `.agentic/accepted/ID.json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub format_version: FormatVersion,
    pub kind: AcceptanceKind,
    pub fingerprint: Digest,
    pub code: Code,
    pub path: ProjectPath,
    pub test: Option<String>,
    pub before: Option<String>,
    pub after: Option<String>,
    pub reason: String,
    pub accepted_at_ms: u64,
    /// An armoured SSH signature over the fingerprint, the time and the reason.
    pub signature: Option<String>,
}

impl Document for Acceptance {
    const KIND: &'static str = AcceptanceKind::TEXT;
}

impl Acceptance {
    pub fn new(finding: &Finding, reason: &str, now_ms: u64) -> Self {
        Self {
            format_version: FormatVersion,
            kind: AcceptanceKind,
            fingerprint: finding.fingerprint,
            code: finding.code,
            path: finding.path.clone(),
            test: finding.test.clone(),
            before: finding.before.clone(),
            after: finding.after.clone(),
            reason: reason.into(),
            accepted_at_ms: now_ms,
            signature: None,
        }
    }

    pub fn file(finding: &Finding) -> ProjectPath {
        ProjectPath::from_listing(format!("{}/{}.json", place::ACCEPTED, finding.id))
    }

    /// What the signature covers.
    pub fn statement(&self) -> String {
        format!("ah-acceptance-v1\n{}\n{}\n{}", self.fingerprint, self.accepted_at_ms, self.reason)
    }

    /// Reviewers read the file's text, so it must say what the fingerprint binds.
    fn describes(&self, finding: &Finding) -> bool {
        *self
            == Self {
                signature: self.signature.clone(),
                ..Self::new(finding, &self.reason, self.accepted_at_ms)
            }
    }
}

/// Where a change is judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Venue {
    /// On a developer's machine, with its local state.
    Local,
    /// In CI, where whoever wrote the change may have written its acceptances too.
    Ci { trust_accepted: bool },
}

const NOT_TRUSTED: &str = "the base policy has no `signers`, and --trust-accepted was not given";

impl Venue {
    fn trusts_unsigned(self) -> bool {
        self != Self::Ci { trust_accepted: false }
    }

    /// Takes back an acceptance that counted where the finding was made, and would not here.
    pub(super) fn recount(self, finding: &mut Finding) {
        let is_signed = finding.acceptance.as_ref().is_some_and(|it| it.signer.is_some());
        if finding.accepted && !is_signed && !self.trusts_unsigned() {
            (finding.accepted, finding.acceptance) = (false, None);
            finding.remark = Some(format!("its acceptance does not count: {NOT_TRUSTED}"));
        }
    }
}

/// Looks up each finding's acceptance.
#[derive(Clone, Copy)]
pub struct Acceptances<'a> {
    pub trees: &'a dyn Trees,
    pub venue: Venue,
    /// The baseline's, whatever policy governs.
    pub signers: &'a [String],
    pub in_advance: &'a [AcceptedPaths],
    pub now_ms: u64,
}

impl Acceptances<'_> {
    pub fn apply(&self, finding: &mut Finding) {
        if finding.level < Level::Review || !finding.can_be_accepted() {
            return;
        }
        // Moving a test into an accepted path does not take it out of guard.
        let stayed = finding.extent.origins.iter().all(|path| self.in_advance(path).is_some());
        match self
            .in_advance(&finding.path)
            .filter(|_| stayed)
            .map(Ok)
            .or_else(|| self.on_file(finding))
        {
            Some(Ok(grounds)) => finding.accept(grounds),
            Some(Err(cause)) => {
                finding.remark = Some(format!("its acceptance does not count: {cause}"))
            }
            None => {}
        }
    }

    /// The grounds, if findings in this file were accepted in advance.
    pub fn in_advance(&self, path: &ProjectPath) -> Option<Accepted> {
        let counts = self.signers.is_empty() && self.venue == Venue::Local;
        let accepted =
            self.in_advance.iter().find(|accepted| counts && accepted.paths.matches(path))?;
        Some(Accepted { reason: accepted.reason.clone(), signer: None })
    }

    fn on_file(&self, finding: &Finding) -> Option<Result<Accepted, String>> {
        let file = Acceptance::file(finding);
        let read = |side| match self.trees.read(side, &file) {
            Err(Unread::Absent) => None,
            Err(_) => Some(Err(format!("{file} cannot be read"))),
            Ok(bytes) => Some(
                document::read::<Acceptance>(&file.to_string(), &bytes)
                    .map_err(|error| error.cause().into()),
            ),
        };
        Some(read(Side::After)?.and_then(|acceptance| {
            if read(Side::Before)
                .and_then(Result::ok)
                .is_some_and(|old| old.statement() == acceptance.statement())
            {
                return Err(format!("{file} is from before the baseline"));
            }
            self.judge(&acceptance, finding)
        }))
    }

    /// Refuses to write an acceptance that would not count.
    pub fn require_to_count(
        &self,
        acceptance: &Acceptance,
        finding: &Finding,
    ) -> Result<(), Error> {
        self.judge(acceptance, finding).map(drop).map_err(|cause| {
            Error::new(
                ErrorCode::SignatureInvalid,
                format!("the acceptance would not count: {cause}"),
            )
            .help("sign it with --key and a key among the `signers` of the baseline's policy")
        })
    }

    /// Whether an acceptance that is new since the baseline counts for `finding`.
    fn judge(&self, acceptance: &Acceptance, finding: &Finding) -> Result<Accepted, String> {
        if !acceptance.describes(finding) {
            return Err("it describes another finding".into());
        }
        let signer = match (self.signers, &acceptance.signature) {
            ([], _) if !self.venue.trusts_unsigned() => return Err(NOT_TRUSTED.into()),
            ([], _) => None,
            (_, None) => return Err("the policy has `signers`, and it is not signed".into()),
            (lines, Some(signature)) => {
                let signers = Signers::parse(lines.iter().map(String::as_str)).unwrap_or_default();
                let statement = acceptance.statement();
                let signer = sshsig::verify(&signers, statement.as_bytes(), signature, self.now_ms);
                Some(signer.map_err(|rejection| rejection.message)?.principals)
            }
        };
        Ok(Accepted { reason: acceptance.reason.clone(), signer })
    }
}

pub fn require_reason(reason: &str) -> Result<(), Error> {
    if reason.trim().is_empty() {
        return Err(
            Error::new(ErrorCode::Usage, "--reason is empty").help("say why the change is right")
        );
    }
    Ok(())
}

/// What `ah accept` chooses from: the inspection's findings, and those in the last receipt that
/// take a run to find.
pub fn candidates(mut findings: Vec<Finding>, receipt: Option<Receipt>) -> Vec<Finding> {
    findings.extend(
        receipt.into_iter().flat_map(|receipt| receipt.findings).filter(Finding::takes_a_run),
    );
    super::findings::arrange(&mut findings);
    findings
}

/// The findings that `ids` name, each by its id or an unambiguous start of it.
pub fn select<'a>(ids: &[String], findings: &'a [Finding]) -> Result<Vec<&'a Finding>, Error> {
    let refuse = |cause: String, help| Err(Error::new(ErrorCode::Usage, cause).help(help));
    let mut chosen: Vec<&Finding> = Vec::new();
    for id in ids {
        let wanted = id.to_ascii_lowercase();
        let mut named =
            findings.iter().filter(|finding| wanted.len() >= 4 && finding.id.starts_with(&wanted));
        match (named.next(), named.next()) {
            (None, _) => {
                let help = "run `ah inspect` or `ah verify` for the current ids; an id changes when its test does";
                return refuse(format!("no finding has the id `{}`", id.escape_debug()), help);
            }
            (Some(_), Some(_)) => {
                return refuse(format!("several ids start with `{id}`"), "give the whole id");
            }
            (Some(finding), None) if !finding.can_be_accepted() => {
                return refuse(
                    format!("{} cannot be accepted", finding.code),
                    crate::rules::explanation(finding.code).fix,
                );
            }
            (Some(finding), None) if chosen.contains(&finding) => {}
            (Some(finding), None) => chosen.push(finding),
        }
    }
    Ok(chosen)
}

crate::document_kind!(AcceptKind, "accept");

/// What `ah accept` did.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Accept {
    pub format_version: FormatVersion,
    pub kind: AcceptKind,
    /// False if the person declined.
    pub accepted: bool,
    /// The acceptances written, to commit with the change.
    pub files: Vec<ProjectPath>,
    /// The pattern accepted in advance.
    pub path: Option<String>,
    pub signed: bool,
}
