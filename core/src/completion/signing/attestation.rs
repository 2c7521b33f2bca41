//! Records as in-toto Statements. The record travels whole in the predicate, and is all that `ah`
//! judges by; the rest of the statement says the same in terms that other tools know.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Envelope, Signer, SigningKey};
use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::text;
use crate::completion::governance::GovernanceEvidence;
use crate::completion::rejection::{Rejection, RejectionCode as Code};
use crate::document;
use crate::document::Document;
use crate::document::signers::Signers;
use crate::execution::ledger::CheckResult;
use crate::execution::outcome::Status;
use crate::execution::run::Run;
use crate::prelude::*;

/// What a signer's `namespaces` option must allow.
const NAMESPACE: &str = "ah-attest";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const TEST_RESULT_TYPE: &str = "https://in-toto.io/attestation/test-result/v0.1";
const GOVERNANCE_TYPE: &str = "urn:ah:governance-evidence:v1";
const SOURCE_SUBJECT: &str = "source";

/// A document that can be signed.
pub(crate) trait Attestable: Document + Serialize {
    fn source_digest(&self) -> Digest;

    /// The principal that must have signed, if the record says who made it.
    fn producer(&self) -> Option<&str> {
        None
    }

    /// `None` if the record is not of a run.
    fn test_result(&self) -> Option<TestResult> {
        None
    }
}

/// The commit of a tree that had no other changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct GitSubject {
    pub(crate) commit: String,
    pub(crate) tree: String,
}

/// A record, and the trusted key that signed it.
pub(crate) struct Attested<T> {
    pub(crate) record: T,
    pub(crate) signer: Signer,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement<P> {
    #[serde(rename = "_type")]
    statement_type: String,
    subject: Vec<Resource>,
    predicate_type: String,
    predicate: P,
}

#[derive(Serialize, Deserialize)]
struct Resource {
    #[serde(default)]
    name: String,
    #[serde(default)]
    digest: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Predicate<'a, T> {
    #[serde(flatten)]
    test_result: Option<TestResult>,
    record: &'a T,
}

#[derive(Deserialize)]
struct ReadPredicate {
    record: Option<Box<RawValue>>,
}

/// The fields of in-toto's test-result predicate. Each check counts as one test.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TestResult {
    result: OverallResult,
    configuration: [Resource; 1],
    passed_tests: Vec<String>,
    warned_tests: Vec<String>,
    failed_tests: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "UPPERCASE")]
enum OverallResult {
    Passed,
    Warned,
    Failed,
}

impl Document for Statement<ReadPredicate> {
    const KIND: &'static str = "in-toto statement";
    const MAX_BYTES: usize = Envelope::MAX_BYTES;
}

impl Resource {
    fn sha256(name: &str, digest: Digest) -> Self {
        Self { name: name.into(), digest: [("sha256".into(), digest.hex())].into() }
    }
}

impl TestResult {
    pub(crate) fn new<'a>(
        passed: bool,
        policy_digest: Digest,
        results: impl IntoIterator<Item = &'a CheckResult>,
    ) -> Self {
        let [mut passed_tests, mut warned_tests, mut failed_tests] = [const { Vec::new() }; 3];
        for result in results {
            match (result.status(), result.required) {
                (Status::Skipped, _) => continue,
                (Status::Passed, _) => &mut passed_tests,
                (_, false) => &mut warned_tests,
                (_, true) => &mut failed_tests,
            }
            .push(result.id.clone());
        }
        let result = match (passed, warned_tests.is_empty()) {
            (true, true) => OverallResult::Passed,
            (true, false) => OverallResult::Warned,
            (false, _) => OverallResult::Failed,
        };
        let configuration = [Resource::sha256("policy", policy_digest)];
        Self { result, configuration, passed_tests, warned_tests, failed_tests }
    }
}

impl Attestable for Run {
    fn source_digest(&self) -> Digest {
        self.review.plan.source_digest
    }

    fn test_result(&self) -> Option<TestResult> {
        Some(TestResult::new(self.checks_passed, self.review.plan.policy_digest, &self.results))
    }
}

impl Attestable for GovernanceEvidence {
    fn source_digest(&self) -> Digest {
        self.source_digest
    }

    fn producer(&self) -> Option<&str> {
        Some(&self.producer.id)
    }
}

/// Signs `record` as it stands, whether it tells of a pass or a failure.
pub(crate) fn sign(
    record: &impl Attestable,
    git: Option<GitSubject>,
    key: &SigningKey,
) -> Envelope {
    let git = git.map(|GitSubject { commit, tree }| Resource {
        name: "git".into(),
        digest: [("gitCommit".into(), commit), ("gitTree".into(), tree)].into(),
    });
    let source = Resource::sha256(SOURCE_SUBJECT, record.source_digest());
    let test_result = record.test_result();
    let statement = Statement {
        statement_type: STATEMENT_TYPE.into(),
        subject: [source].into_iter().chain(git).collect(),
        predicate_type: test_result.as_ref().map_or(GOVERNANCE_TYPE, |_| TEST_RESULT_TYPE).into(),
        predicate: Predicate { test_result, record },
    };
    // Serialising fails only for a map whose keys are not text, and no record has one.
    Envelope::seal(&serde_json::to_vec(&statement).unwrap_or_default(), key)
}

/// Gives the record in an envelope, or the reason not to trust it. The outer error is for bytes
/// that are no envelope, or a signed record that is no valid `T`.
pub(crate) fn open<T: Attestable>(
    file: &str,
    bytes: &[u8],
    signers: &Signers,
    now_ms: u64,
) -> Result<core::result::Result<Attested<T>, Rejection>> {
    let reject = |rejection: Rejection| Ok(Err(rejection.about(file)));
    if bytes.len() <= Envelope::MAX_BYTES && is_bare_record(bytes) {
        let message = "it has no signature; sign it with `ah attest sign`";
        return reject(Rejection::new(Code::SignatureInvalid, message));
    }
    let envelope: Envelope = document::read(file, bytes)?;
    let signed = envelope
        .payload()
        .and_then(|payload| Ok((envelope.signed_by(&payload, signers)?, payload)));
    let (keys, payload) = match signed {
        Ok(signed) => signed,
        Err(rejection) => return reject(rejection),
    };
    let statement: Statement<ReadPredicate> = document::read(file, &payload)?;
    let record: T = match statement.record(T::KIND) {
        Ok(record) => document::read(file, record.as_bytes())?,
        Err(rejection) => return reject(rejection),
    };
    let source = Resource::sha256(SOURCE_SUBJECT, record.source_digest());
    if !statement.subject.iter().any(|it| (&it.name, &it.digest) == (&source.name, &source.digest))
    {
        let message = "its subject is another source tree than its record's";
        return reject(Rejection::new(Code::SubjectMismatch, message));
    }
    let verdicts =
        keys.iter().map(|key| signers.authorize(key, NAMESPACE, record.producer(), now_ms));
    match verdicts.reduce(|first, second| first.or(second)) {
        Some(Ok(signer)) => Ok(Ok(Attested { record, signer })),
        Some(Err(rejection)) => reject(rejection),
        None => reject(Rejection::new(Code::KeyUntrusted, "no trusted key made its signature")),
    }
}

/// Reads the record in an envelope without a look at its signature.
pub(crate) fn read_unverified<T: Document>(file: &str, bytes: &[u8]) -> Result<T> {
    let invalid = |rejection: Rejection| {
        Error::new(ErrorCode::DocumentInvalid, rejection.about(file).message)
            .help("give an envelope from `ah attest sign`")
    };
    let payload = document::read::<Envelope>(file, bytes)?.payload().map_err(invalid)?;
    let statement: Statement<ReadPredicate> = document::read(file, &payload)?;
    document::read(file, statement.record(T::KIND).map_err(invalid)?.as_bytes())
}

impl Statement<ReadPredicate> {
    fn record(&self, kind: &str) -> core::result::Result<&str, Rejection> {
        let known = self.statement_type == STATEMENT_TYPE
            && [TEST_RESULT_TYPE, GOVERNANCE_TYPE].contains(&self.predicate_type.as_str());
        let record =
            self.predicate.record.as_deref().filter(|_| known).map(RawValue::get).ok_or_else(
                || {
                    let (statement, predicate) = (&self.statement_type, &self.predicate_type);
                    let message =
                        format!("it holds no record of ah's, but {predicate:?} in {statement:?}");
                    Rejection::new(Code::PayloadTypeUnsupported, message)
                },
            )?;
        match FileKind::of(record.as_bytes()).kind {
            Some(other) if other != kind => {
                let message = format!("it holds a record of the kind {other:?}, not a `{kind}`");
                Err(Rejection::new(Code::PayloadTypeUnsupported, message))
            }
            _ => Ok(record),
        }
    }
}

/// The fields that tell one kind of file from another.
#[derive(Default, Deserialize)]
pub(crate) struct FileKind {
    pub(crate) kind: Option<String>,
    payload: Option<IgnoredAny>,
}

impl FileKind {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let text = text::decode(bytes).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }
}

pub(crate) fn is_envelope(bytes: &[u8]) -> bool {
    FileKind::of(bytes).payload.is_some()
}

fn is_bare_record(bytes: &[u8]) -> bool {
    FileKind::of(bytes).kind.is_some()
}
