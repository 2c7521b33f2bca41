//! Pins HEAD as the baseline, for `ah start` and for a host's start-of-conversation hook.

use ah_core::base::error::Result;
use ah_core::gate::acceptance::Venue;
use ah_core::gate::findings::Finding;
use ah_core::gate::pin::{self, Pin, Start};

use super::Gate;
use crate::clock;
use crate::git::Repository;
use crate::project::Project;
use crate::store::Store;

pub fn start(project: &Project, task: Option<String>, force: bool) -> Result<Start> {
    let store = Store::of(project);
    let lock = store.lock()?;
    // `--force` is also the way out of a pin that cannot be read or followed.
    let previous = store.pin().or_else(|error| if force { Ok(None) } else { Err(error) })?;
    let bare = Pin::at(Repository::open(project)?.head, clock::now_ms());
    let mut gate = Gate::open(project, Venue::Local, None, Some(bare.clone()))?;
    let pin = bare.begin(&gate.terms.governing, task, previous.as_ref());
    gate.terms.pin = Some(pin.clone());

    let findings = match &previous {
        Some(previous) if pin.moves_from(previous) => left_behind(previous, &gate)
            .or_else(|error| if force { Ok(Vec::new()) } else { Err(error) })?,
        _ => Vec::new(),
    };
    let start = Start::new(&pin, previous.as_ref(), findings, force, &gate.terms.governing);
    if start.pinned {
        store.save_pin(&pin, &lock)?;
    }
    Ok(start)
}

fn left_behind(previous: &Pin, moved: &Gate) -> Result<Vec<Finding>> {
    let findings = |gate: &Gate| Ok(gate.inspect(&gate.observe(&|| Ok(()))?)?.findings);
    let old: Vec<Finding> =
        findings(&Gate::open(&moved.project, Venue::Local, None, Some(previous.clone()))?)?;
    if !old.iter().any(Finding::is_open) {
        return Ok(Vec::new());
    }
    let receipt = Store::of(&moved.project).receipt().ok().flatten();
    Ok(pin::left_behind(old, &findings(moved)?, receipt.as_ref()))
}
