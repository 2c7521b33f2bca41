//! Saved evidence for tests, made without a file.

use serde_json::{Value, json};

use super::evaluation::{Admitted, Completion, Current, Files, Trust};
use crate::base::digest::Digest;
use crate::execution::review::Review;
use crate::execution::samples::{STARTED_AT_MS, Scripted, review};
use crate::prelude::*;

pub(super) const NOW_MS: u64 = STARTED_AT_MS + 100;

/// Evidence that verifies, as JSON so that a test can spoil any part of it.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) run: Value,
    pub(crate) reports: Vec<Value>,
    pub(crate) before: Review,
    pub(crate) after: Review,
    pub(crate) now_ms: u64,
}

pub(super) fn report() -> Value {
    let plan = review().plan;
    json!({"format_version": 1, "kind": "governance-evidence",
        "policy_digest": plan.policy_digest, "source_digest": plan.source_digest, "revision": null,
        "producer": {"id": "lint", "version": "1"}, "observed_at_ms": STARTED_AT_MS,
        "host": null, "adapter": null, "scope": ["lib", "./src/"], "not_checked": [],
        "claims": [{"rule_id": "boundaries", "capability": "checked", "status": "verified",
                    "mechanism": "import linter", "evidence_refs": ["log"]}]})
}

impl Case {
    pub(crate) fn new() -> Self {
        let run = serde_json::to_value(Scripted::default().run()).unwrap();
        Self { run, reports: vec![report()], before: review(), after: review(), now_ms: NOW_MS }
    }

    pub(crate) fn evaluate(&self) -> Completion {
        let mut files = Files::default();
        let mut list = |document: &Value| {
            let bytes = document.to_string().into_bytes();
            let digest = Digest::of(&bytes);
            let path = format!("{:.4}.json", digest.hex());
            files.documents.insert(path.parse().unwrap(), bytes);
            json!({"path": path, "digest": digest})
        };
        let run = list(&self.run);
        let mut governance: Vec<_> = self.reports.iter().map(list).collect();
        governance.iter_mut().for_each(|entry| entry["producer"] = report()["producer"].take());
        files.references.insert("log.txt".parse().unwrap(), Digest::of(b"log"));
        let manifest = json!({"format_version": 1, "kind": "check-evidence-manifest",
            "run": run, "governance": governance,
            "references": [{"name": "log", "path": "log.txt", "digest": Digest::of(b"log")}]});
        let bytes = manifest.to_string().into_bytes();
        let trust = Trust::Approval(Digest::of(&bytes));
        let Self { before, after, now_ms, .. } = self.clone();
        let admitted = Admitted::new(&"manifest.json".parse().unwrap(), &bytes, trust).unwrap();
        admitted.evaluate(&files, &Current { before, after: Ok(after), now_ms }).unwrap()
    }
}
