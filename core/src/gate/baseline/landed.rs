//! Recognises the task's own work when a server has squashed or rebased it into new commits.

use super::draft::{Edit, differences, file_at};
use super::history::{History, Node};
use crate::base::error::Result;
use crate::gate::objects::ObjectId;
use crate::prelude::*;

const MAX_PUSHED: usize = 32;
const MAX_FETCHED: usize = 256;

/// Those of the `fetched` commits that mostly bring files as one of the `pushed` ones has them. Both
/// lists are oldest first.
pub(super) fn find(
    history: &dyn History,
    pushed: &[&Node],
    fetched: &[&Node],
) -> Result<Vec<ObjectId>> {
    let Some(since) = pushed.iter().map(|node| node.committed_at).min() else {
        return Ok(Vec::new());
    };
    let open = |node: &&Node| Ok((node.id, history.files(node.id)?));
    let ours = pushed.iter().rev().take(MAX_PUSHED).map(open).collect::<Result<Vec<_>>>()?;
    let mut landed = Vec::new();
    for node in fetched.iter().filter(|node| node.committed_at >= since).take(MAX_FETCHED) {
        let &[parent] = node.parents.as_slice() else { continue };
        let edits = differences(&*history.files(parent)?, &*history.files(node.id)?)?;
        for (own, files) in &ours {
            let same =
                |edit: &&Edit| file_at(&**files, &edit.path).is_ok_and(|it| it == edit.after);
            let shared: Vec<_> = edits.iter().filter(same).collect();
            if shared.is_empty() || 2 * shared.len() < edits.len() {
                continue;
            }
            // Someone's revert brings back files that the task has too, but never changed.
            let Some(fork) = history.merge_base(*own, &[parent])? else { continue };
            let fork = history.files(fork)?;
            if shared
                .iter()
                .any(|edit| file_at(&*fork, &edit.path).is_ok_and(|it| it != edit.after))
            {
                landed.push(node.id);
                break;
            }
        }
    }
    Ok(landed)
}
