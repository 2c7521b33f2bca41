//! What must hold of the gate's evaluators for any input.

mod acceptance;
mod receipt;
mod time;

use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use super::acceptance::{Acceptance, Record};
use super::findings::Finding;
use super::listing;
use super::objects::ObjectId;
use super::readers::Commit;
use super::receipt::Receipt;
use super::samples::{Files, Project};
use super::status::{Present, Since, Status};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::completion::signing::sshsig::ACCEPTANCE_NAMESPACE;
use crate::document::to_json;
use crate::execution::samples::{STARTED_AT_MS, tool};
use crate::execution::tool::{Fingerprint, Installed};
use crate::prelude::*;

/// A project, and what a passing `ah verify` saved for it.
struct Verified {
    project: Project,
    receipt: Receipt,
    record: Vec<u8>,
    now_ms: u64,
}

impl Verified {
    fn new(project: Project) -> Self {
        let record = listing::record(&project.observe(&project.terms()).files);
        let verified = Self { receipt: project.receipt(), record, project, now_ms: STARTED_AT_MS };
        assert!(verified.status().completion_authorized);
        verified
    }

    fn status(&self) -> Status {
        let terms = &self.project.terms();
        let present = Present {
            terms,
            seen: &self.project.observe(terms),
            baseline_files: &self.project.committed,
            execution_supported: true,
            now_ms: self.now_ms,
        };
        Status::new(Ok(Some(self.receipt.clone())), &present, self).unwrap()
    }
}

impl Since for Verified {
    fn verified_files(&self) -> Vec<u8> {
        self.record.clone()
    }

    fn tool_stamps(&self, _: &[Fingerprint]) -> Option<Digest> {
        None
    }

    fn changed_tools(&self, tools: &[Fingerprint]) -> Vec<String> {
        let installed = [tool("pytest"), tool("ruff")];
        tools.iter().filter(|it| !installed.contains(it)).map(|it| it.path.clone()).collect()
    }

    fn changed_installed(&self, _: &[Installed]) -> Vec<String> {
        Vec::new()
    }

    /// Every commit but the baseline is empty.
    fn files_at(&self, _: Option<ObjectId>) -> Result<Box<dyn Commit>> {
        Ok(Box::new(Files::default()))
    }

    fn accept(&self, findings: &mut [Finding]) {
        let (terms, trees) = (self.project.terms(), self.project.trees());
        let acceptances = terms.acceptances(&trees, self.now_ms);
        findings.iter_mut().for_each(|finding| acceptances.apply_files(finding));
    }

    fn inspect(&self) -> Result<Vec<Finding>> {
        Ok(self.project.inspect(self.now_ms).findings)
    }
}

fn owners_key() -> PrivateKey {
    Ed25519Keypair::from_seed(&[7; 32]).into()
}

/// The line of a list of signers that trusts [`owners_key`].
fn owner(options: &str) -> String {
    format!("owner {options} {}", owners_key().public_key().to_openssh().unwrap())
}

fn signed(mut acceptance: Acceptance) -> Acceptance {
    let statement = acceptance.statement();
    let signature = owners_key().sign(ACCEPTANCE_NAMESPACE, HashAlg::Sha512, statement.as_bytes());
    acceptance.signature = Some(signature.unwrap().to_pem(LineEnding::LF).unwrap());
    acceptance
}

/// Saves `acceptance` where that of `finding` is looked for.
fn file_for(finding: &Finding, acceptance: &Acceptance, project: &Project) {
    project.write(&Acceptance::file_of(finding).to_string(), &to_json(acceptance));
}
