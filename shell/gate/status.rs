//! Gathers what tells whether the work may be called done.

use ah_core::base::error::Result;
use ah_core::base::path::ProjectPath;
use ah_core::gate::findings::Finding;
use ah_core::gate::listing;
use ah_core::gate::receipt::Receipt;
use ah_core::gate::status::{Present, Since, Status};

use super::store::Store;
use super::{Gate, Observation, launcher};
use crate::{clock, process};

impl Gate {
    pub fn status(&self) -> Result<Status> {
        let seen = self.observe(&|| Ok(()))?;
        let present = Present {
            baseline: &self.terms.baseline,
            governing: &self.terms.governing,
            pin: self.terms.pin.as_ref(),
            binding: &self.terms.binding(&seen),
            execution_supported: process::SUPPORTED,
            now_ms: clock::now_ms(),
        };
        let now = Now { gate: self, seen: &seen };
        let status = Status::new(Store::of(&self.project).receipt(), &present, &now);
        crate::gate::abandon(seen);
        status
    }
}

struct Now<'a> {
    gate: &'a Gate,
    seen: &'a Observation,
}

impl Since for Now<'_> {
    fn changed_files(&self) -> Vec<ProjectPath> {
        listing::changed_since(&Store::of(&self.gate.project).verified_files(), &self.seen.files)
    }

    fn changed_tools(&self, receipt: &Receipt) -> Vec<String> {
        let untouched = receipt.tool_stamps.is_some()
            && receipt.tool_stamps == launcher::tool_stamps(&receipt.tools);
        if untouched { Vec::new() } else { launcher::changed_tools(&receipt.tools) }
    }

    fn baselines_agree(&self, receipt: &Receipt) -> bool {
        let Ok(then) = self.gate.repository.files_at(receipt.baseline.commit) else { return false };
        let changes = self
            .seen
            .other_versions
            .iter()
            .flat_map(|version| &version.changes)
            .chain(&self.seen.changes);
        changes
            .map(|file| (then.blob_id(&file.path), self.gate.before.blob_id(&file.path)))
            .all(|(then, now)| then.is_ok() && then == now)
    }

    fn inspect(&self) -> Result<Vec<Finding>> {
        Ok(self.gate.inspect(self.seen)?.findings)
    }
}
