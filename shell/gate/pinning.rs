//! Pins the baseline, for `ah start` and for a host's start-of-conversation hook.

use ah_core::base::error::Result;
use ah_core::gate::acceptance::Venue;
use ah_core::gate::findings::Finding;
use ah_core::gate::pin::Pin;
use ah_core::gate::receipt::Receipt;
use ah_core::gate::start::{Former, LeftBehind, Outset, Start};

use super::Gate;
use crate::clock;
use crate::git::Repository;
use crate::project::Project;
use crate::store::Store;

pub fn start(project: &Project, task: Option<String>, force: bool) -> Result<Start> {
    let store = Store::of(project);
    let lock = store.lock()?;
    let (start, pin) = plan(project, task, force)?;
    if start.pinned {
        store.save_pin(&pin, &lock)?;
    }
    Ok(start)
}

/// The findings that `ah start --force` would leave behind. Nothing is changed.
pub fn hidden_by_force(project: &Project) -> Result<Vec<Finding>> {
    Ok(plan(project, None, true)?.0.findings)
}

/// Adds to the pin. Where nothing is pinned, today's baseline becomes the pin.
pub fn amend(gate: &Gate, add: impl FnOnce(&mut Pin)) -> Result<()> {
    let store = Store::of(&gate.project);
    let lock = store.lock()?;
    let new = || Pin::at(gate.terms.baseline.commit, &gate.repository, clock::now_ms());
    let mut pin = store.pin()?.map_or_else(new, |pin| pin.here(&gate.repository))?;
    add(&mut pin);
    store.save_pin(&pin, &lock)
}

fn plan(project: &Project, task: Option<String>, force: bool) -> Result<(Start, Pin)> {
    let store = Store::of(project);
    // `--force` is also the way out of a pin that cannot be read or followed.
    let previous = store.pin().or_else(|error| if force { Ok(None) } else { Err(error) })?;
    let repository = Repository::open(project)?;
    let previous = previous.map(|pin| pin.here(&repository)).transpose()?;
    let (previous, receipt) = (previous.as_ref(), store.receipt().ok().flatten());
    let bare = Pin::at(repository.head, &repository, clock::now_ms())?;
    let mut gate = Gate::open(project, Venue::Local, None, Some(bare.clone()))?;
    let mut pin = bare.begin(&gate.terms.governing, task, previous);
    gate.terms.pin = Some(pin.clone());
    let outset = outset(&gate).unwrap_or_else(|error| Outset::unreadable(error.cause()));
    outset.add_to(&mut pin, previous, receipt.as_ref());

    let behind = match previous {
        Some(previous) if !pin.moves_from(previous) => LeftBehind::default(),
        _ => match left_behind(project, previous, receipt.as_ref(), &pin, &outset) {
            Err(_) if force || previous.is_none() => LeftBehind::default(),
            behind => behind?,
        },
    };
    let start = Start::new(&mut pin, previous, outset, behind, force, &gate.terms.governing);
    Ok((start, pin))
}

fn outset(gate: &Gate) -> Result<Outset> {
    let seen = gate.observe(&|| Ok(()))?;
    gate.view(Some(&seen)).lend(|trees| Outset::new(&gate.terms, &seen, trees, clock::now_ms()))
}

fn left_behind(
    project: &Project,
    previous: Option<&Pin>,
    receipt: Option<&Receipt>,
    pin: &Pin,
    outset: &Outset,
) -> Result<LeftBehind> {
    let gate = Gate::open(project, Venue::Local, None, previous.cloned())?;
    if previous.is_none() && gate.terms.baseline.commit == pin.commit {
        return Ok(LeftBehind::default());
    }
    let findings = gate.inspect(&gate.observe(&|| Ok(()))?)?.findings;
    gate.view(None).lend(|trees| {
        Former { terms: &gate.terms, trees, findings, receipt, now_ms: clock::now_ms() }
            .left_behind(pin, outset)
    })
}
