//! What history says of the way from the pin to HEAD. It takes several runs of git to learn, so it is
//! remembered for the hooks until HEAD moves.

use serde::{Deserialize, Serialize};

use super::history::{History, REMOTE, is_default_branch};
use super::others::Others;
use super::unavailable;
use crate::VERSION;
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::document::to_json;
use crate::gate::objects::ObjectId;
use crate::gate::pin::Pin;
use crate::prelude::*;

/// How many of HEAD's latest moves are read to see whether it only committed.
const RECENT_MOVES: usize = 64;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    /// Of the pin and the heads that it is about.
    key: Digest,
    pub(super) others: Others,
    /// Where HEAD's line parts from the pin's, if that is before the pin.
    pub(super) fork: Option<ObjectId>,
    /// As [`merges`] gives them from the pin.
    pub(super) merges: Vec<(ObjectId, ObjectId)>,
}

impl Route {
    /// `None` if nothing but the task's own commits lie on the way.
    pub(super) fn find(
        history: &dyn History,
        pin: &Pin,
        (head, merging): (ObjectId, Option<ObjectId>),
    ) -> Result<Option<Self>> {
        let Some(pinned) = pin.commit.filter(|&it| it != head || merging.is_some()) else {
            return Ok(None);
        };
        if history.commit(&pinned.to_string())?.is_none() {
            let cause = format!("the pinned commit {} is not in this clone", pinned.short());
            return Err(unavailable(
                history,
                cause,
                "fetch it, or have the owner pin HEAD with `ah start --force`",
            ));
        }
        let key = (VERSION, pinned, pin.pinned_at_ms, head, merging, history.is_shallow());
        let key = Digest::of(to_json(&key).as_bytes());
        if let Some(known) = history.known_route().filter(|known| known.key == key) {
            return Ok(Some(known));
        }
        if merging.is_none() && only_committed(history, pinned, head)? {
            return Ok(None);
        }
        let heads = Vec::from_iter([head].into_iter().chain(merging));
        let others = Others::find(history, pin, pinned, &heads)?;
        let fork = history.merge_base(pinned, &[head])?.filter(|&fork| fork != pinned);
        let merges = merges(history, pin, pinned, &others.tips)?;
        Ok(Some(Self { key, others, fork, merges }))
    }
}

/// For each of `tips`, what it has in common with `start` and the tips before it, and the tip.
pub(super) fn merges(
    history: &dyn History,
    pin: &Pin,
    start: ObjectId,
    tips: &[ObjectId],
) -> Result<Vec<(ObjectId, ObjectId)>> {
    let (mut taken, mut merges) = (vec![start], Vec::new());
    for &tip in tips {
        let base = match history.merge_base(tip, &taken)? {
            // A shallow fetch cuts the way back, which led to where the remote was at the start.
            None if history.is_shallow() => {
                let is_upstream = |name: &str| name.starts_with(REMOTE) && is_default_branch(name);
                let upstream = pin.branches.iter().find(|(name, _)| is_upstream(name));
                let upstream = upstream.map_or(start, |(_, &tip)| tip);
                history.merge_base(start, &[upstream])?.or(Some(start))
            }
            base => base,
        };
        merges.extend(base.map(|base| (base, tip)));
        taken.push(tip);
    }
    Ok(merges)
}

/// Whether HEAD got from the pin to where it is by nothing but commits and amends. That is the usual
/// case, and one question to git settles it.
fn only_committed(history: &dyn History, pinned: ObjectId, head: ObjectId) -> Result<bool> {
    let mut at = head;
    for [latest, earlier] in history.moves(&["HEAD"], Some(RECENT_MOVES))?.array_windows() {
        let commits = matches!(latest.action(), "commit" | "commit (amend)");
        if latest.to != at || !(commits || earlier.to == at) {
            break;
        }
        at = earlier.to;
        if at == pinned {
            return Ok(true);
        }
    }
    Ok(false)
}
