//! The files in `.agentic/accepted`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::diff::Section;
use crate::base::digest::{Digest, hex};
use crate::base::path::{ProjectPath, place};
use crate::document::{self, Code, Document, FormatVersion, MIB, to_json};
use crate::engine::{Side, Trees};
use crate::experiments::Motive;
use crate::gate::findings::Finding;
use crate::gate::items::Item;
use crate::prelude::*;

const SET_PREFIX: &str = "set-";

crate::document_kind!(AcceptanceKind, "acceptance");
crate::document_kind!(AcceptanceSetKind, "acceptance-set");

/// What both kinds of file have.
pub trait Record: Document + Serialize {
    fn file(&self) -> ProjectPath;
    /// What the signature covers.
    fn statement(&self) -> String;
    fn reason(&self) -> &str;
    fn signature(&self) -> Option<&str>;
    fn sign(&mut self, signature: String);
}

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
    /// What the person was shown. It is for readers, and is not checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<Section>,
    pub reason: String,
    pub accepted_at_ms: u64,
    /// An armoured SSH signature over the fingerprint, the time and the reason.
    pub signature: Option<String>,
}

/// Findings that were accepted together, in `.agentic/accepted/set-ID.json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptanceSet {
    pub format_version: FormatVersion,
    pub kind: AcceptanceSetKind,
    pub reason: String,
    pub accepted_at_ms: u64,
    pub items: Vec<AcceptedItem>,
    /// An armoured SSH signature over the items, the time and the reason.
    pub signature: Option<String>,
}

/// One edit, as the person was shown it, with its findings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptedItem {
    pub diff: Vec<Section>,
    pub runs: Option<Motive>,
    pub findings: Vec<Description>,
}

/// A finding's fingerprint, and in words what that binds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Description {
    pub fingerprint: Digest,
    pub code: Code,
    pub path: ProjectPath,
    pub test: Option<String>,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Document for Acceptance {
    const KIND: &'static str = AcceptanceKind::TEXT;
}

impl Document for AcceptanceSet {
    const KIND: &'static str = AcceptanceSetKind::TEXT;
    const MAX_BYTES: usize = 8 * MIB;
}

impl Description {
    fn of(finding: &Finding) -> Self {
        let Finding { fingerprint, code, path, test, before, after, .. } = finding.clone();
        Self { fingerprint, code, path, test, before, after }
    }

    /// Reviewers read the file's text, so it must say what the fingerprint binds.
    pub(super) fn describes(&self, finding: &Finding) -> bool {
        (self.fingerprint, self.code) == (finding.fingerprint, finding.code)
            && (&self.path, &self.test) == (&finding.path, &finding.test)
            && finding.reads_as(&self.before, &self.after)
    }
}

impl Acceptance {
    pub fn new(finding: &Finding, reason: &str, now_ms: u64) -> Self {
        let Description { fingerprint, code, path, test, before, after } = Description::of(finding);
        Self {
            format_version: FormatVersion,
            kind: AcceptanceKind,
            fingerprint,
            code,
            path,
            test,
            before,
            after,
            diff: finding.diff.clone(),
            reason: reason.into(),
            accepted_at_ms: now_ms,
            signature: None,
        }
    }

    pub fn file_of(finding: &Finding) -> ProjectPath {
        file("", finding.fingerprint)
    }

    pub(super) fn description(&self) -> Description {
        let Self { fingerprint, code, path, test, before, after, .. } = self.clone();
        Description { fingerprint, code, path, test, before, after }
    }
}

impl Record for Acceptance {
    fn file(&self) -> ProjectPath {
        file("", self.fingerprint)
    }

    fn statement(&self) -> String {
        format!("ah-acceptance-v1\n{}\n{}\n{}", self.fingerprint, self.accepted_at_ms, self.reason)
    }

    fn reason(&self) -> &str {
        &self.reason
    }

    fn signature(&self) -> Option<&str> {
        self.signature.as_deref()
    }

    fn sign(&mut self, signature: String) {
        self.signature = Some(signature);
    }
}

impl AcceptanceSet {
    pub fn new(findings: &[&Finding], reason: &str, now_ms: u64) -> Self {
        let item = |item: Item| AcceptedItem {
            diff: item.diff().into_iter().cloned().collect(),
            runs: item.motives().first().copied().cloned(),
            findings: item.findings().map(Description::of).collect(),
        };
        Self {
            format_version: FormatVersion,
            kind: AcceptanceSetKind,
            reason: reason.into(),
            accepted_at_ms: now_ms,
            items: Item::all(findings.iter().copied()).into_iter().map(item).collect(),
            signature: None,
        }
    }

    /// The sets that are new since the baseline, each with its file. A set's name comes from its
    /// content, so an old one cannot come back under another.
    pub(super) fn all_new(trees: &dyn Trees) -> Vec<(ProjectPath, Self)> {
        let mut files = trees.files_in(Side::After, &ProjectPath::from_listing(place::ACCEPTED));
        files.retain(|it| it.name().starts_with(SET_PREFIX.as_bytes()));
        let read = |file: ProjectPath| {
            let bytes =
                trees.read(Side::Before, &file).err().and(trees.read(Side::After, &file).ok())?;
            Some((file, document::read("", &bytes).ok()?))
        };
        files.into_iter().filter_map(read).collect()
    }
}

impl Record for AcceptanceSet {
    fn file(&self) -> ProjectPath {
        file(SET_PREFIX, Digest::of(self.statement().as_bytes()))
    }

    fn statement(&self) -> String {
        let items = Digest::of(to_json(&self.items).as_bytes());
        format!("ah-acceptance-set-v1\n{items}\n{}\n{}", self.accepted_at_ms, self.reason)
    }

    fn reason(&self) -> &str {
        &self.reason
    }

    fn signature(&self) -> Option<&str> {
        self.signature.as_deref()
    }

    fn sign(&mut self, signature: String) {
        self.signature = Some(signature);
    }
}

fn file(prefix: &str, digest: Digest) -> ProjectPath {
    let id = hex(digest.as_bytes().get(..Finding::ID_BYTES).unwrap_or_default());
    ProjectPath::from_listing(format!("{}/{prefix}{id}.json", place::ACCEPTED))
}
