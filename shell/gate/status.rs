//! Gathers what tells whether the work may be called done.

use ah_core::analysis::Search;
use ah_core::base::digest::Digest;
use ah_core::base::error::Result;
use ah_core::execution::tool::Fingerprint;
use ah_core::gate::findings::Finding;
use ah_core::gate::objects::ObjectId;
use ah_core::gate::observation::Observation;
use ah_core::gate::readers::Commit;
use ah_core::gate::status::{Present, Since, Status};

use super::Gate;
use crate::store::Store;
use crate::{clock, process, tools};

impl Gate {
    /// `search` is for the findings that are shown while there is no current receipt.
    pub fn status(&self, search: Search) -> Result<Status> {
        let seen = self.observe(&|| Ok(()))?;
        let present = Present {
            terms: &self.terms,
            seen: &seen,
            baseline_files: &self.before,
            execution_supported: process::SUPPORTED,
            now_ms: clock::now_ms(),
        };
        // Where no check can run, those findings are the whole verdict.
        let search = if process::SUPPORTED { search } else { Search::Everywhere };
        let now = Now { gate: self, seen: &seen, search };
        let status = Status::new(Store::of(&self.project).receipt(), &present, &now);
        super::abandon(seen);
        status
    }
}

struct Now<'a> {
    gate: &'a Gate,
    seen: &'a Observation,
    search: Search,
}

impl Since for Now<'_> {
    fn verified_files(&self) -> Vec<u8> {
        Store::of(&self.gate.project).verified_files()
    }

    fn tool_stamps(&self, recorded: &[Fingerprint]) -> Option<Digest> {
        tools::stamps(recorded)
    }

    fn changed_tools(&self, recorded: &[Fingerprint]) -> Vec<String> {
        tools::changed(recorded)
    }

    fn files_at(&self, commit: Option<ObjectId>) -> Result<Box<dyn Commit>> {
        Ok(Box::new(self.gate.repository.files_at(commit)?))
    }

    fn inspect(&self) -> Result<Vec<Finding>> {
        Ok(self.gate.inspect_within(self.seen, self.search)?.findings)
    }
}
