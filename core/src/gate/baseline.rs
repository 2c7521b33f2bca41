//! Chooses the commit that a change is judged against.

use core::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::objects::ObjectId;
use super::pin::Pin;
use crate::base::error::{Error, ErrorCode, Result};
use crate::prelude::*;

const USUAL_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];

/// A repository's history, lent by the caller.
pub trait History {
    /// The commit that a name stands for.
    fn commit(&self, name: &str) -> Result<Option<ObjectId>>;
    fn merge_base(&self, left: ObjectId, right: ObjectId) -> Result<Option<ObjectId>>;
    fn remotes(&self) -> Vec<String>;
    fn is_shallow(&self) -> bool;
}

/// The commit that a change is judged against, and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    /// Null before the first commit: every file is then new.
    pub commit: Option<ObjectId>,
    pub reason: Reason,
    /// The ref or branch that `reason` refers to.
    pub reference: Option<String>,
    /// The commit that the policy comes from.
    pub policy_commit: Option<ObjectId>,
    /// The pinned commit, if the baseline was worked out from a pin.
    pub pin: Option<ObjectId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// The merge base with `--base-ref`.
    BaseRef,
    Pinned,
    /// The pin's merge base with HEAD, after a rebase or a switch.
    PinMergeBase,
    /// The merge base with the remote's default branch, which is later than the pin.
    Pulled,
    /// The merge base with the default branch.
    DefaultBranch,
    /// Nothing is pinned and HEAD is not ahead of a default branch.
    Head,
}

impl Baseline {
    fn at(commit: Option<ObjectId>, reason: Reason, reference: Option<String>) -> Self {
        Self { commit, reason, reference, policy_commit: commit, pin: None }
    }

    pub fn choose(
        history: &dyn History,
        head: Option<ObjectId>,
        base_ref: Option<&str>,
        pin: Option<&Pin>,
    ) -> Result<Self> {
        match (base_ref, pin, head) {
            (Some(name), ..) => Self::from_ref(history, head, name),
            (None, Some(pin), _) => {
                Ok(Self { pin: pin.commit, ..Self::from_pin(history, head, pin)? })
            }
            (None, None, Some(head)) => Self::from_default_branch(history, head),
            (None, None, None) => Ok(Self::at(None, Reason::Head, None)),
        }
    }

    fn from_ref(history: &dyn History, head: Option<ObjectId>, name: &str) -> Result<Self> {
        let Some(tip) = history.commit(name)? else {
            let cause = format!("--base-ref {}: no such commit in this clone", name.escape_debug());
            return Err(unavailable(history, cause, "check the name, or fetch that branch"));
        };
        let Some(base) = head.map(|head| merge_base(history, tip, head)).transpose()?.flatten()
        else {
            let cause = format!("--base-ref {name} shares no history with HEAD");
            return Err(unavailable(history, cause, "name the branch that this work started from"));
        };
        Ok(Self {
            policy_commit: Some(tip),
            ..Self::at(Some(base), Reason::BaseRef, Some(name.into()))
        })
    }

    fn from_pin(history: &dyn History, head: Option<ObjectId>, pin: &Pin) -> Result<Self> {
        let as_pinned = Self::at(pin.commit, Reason::Pinned, None);
        let (Some(pinned), Some(head)) = (pin.commit, head) else { return Ok(as_pinned) };
        if pinned == head {
            return Ok(as_pinned);
        }
        if history.commit(&pinned.to_string())?.is_none() {
            let cause = format!("the pinned commit {} is not in this clone", pinned.short());
            return Err(unavailable(
                history,
                cause,
                "fetch it, or pin HEAD with `ah start --force`",
            ));
        }
        // With history rewritten from its root there is no merge base, and the pin still holds.
        let Some(base) = merge_base(history, pinned, head)? else { return Ok(as_pinned) };
        if let Some((name, tip)) =
            remote_default_branch(history)?.filter(|&(_, tip)| tip != base && tip != pinned)
            && let Some(pulled) = merge_base(history, tip, head)?.filter(|&pulled| pulled != base)
            && merge_base(history, base, pulled)? == Some(base)
        {
            return Ok(Self::at(Some(pulled), Reason::Pulled, Some(name)));
        }
        Ok(if base == pinned {
            as_pinned
        } else {
            Self::at(Some(base), Reason::PinMergeBase, None)
        })
    }

    fn from_default_branch(history: &dyn History, head: ObjectId) -> Result<Self> {
        let local = || first_branch(history, "refs/heads/", USUAL_BRANCHES.map(String::from));
        let at_head = Self::at(Some(head), Reason::Head, None);
        let Some((name, tip)) =
            remote_default_branch(history)?.map_or_else(local, |found| Ok(Some(found)))?
        else {
            return Ok(at_head);
        };
        match merge_base(history, tip, head)? {
            Some(base) if base != head => {
                Ok(Self::at(Some(base), Reason::DefaultBranch, Some(name)))
            }
            None if history.is_shallow() => {
                Err(unavailable(history, format!("HEAD has no merge base with {name}"), ""))
            }
            _ => Ok(at_head),
        }
    }
}

fn merge_base(history: &dyn History, left: ObjectId, right: ObjectId) -> Result<Option<ObjectId>> {
    if left == right { Ok(Some(left)) } else { history.merge_base(left, right) }
}

fn remote_default_branch(history: &dyn History) -> Result<Option<(String, ObjectId)>> {
    let mut remotes = history.remotes();
    remotes.sort_by_key(|remote| remote != "origin");
    let branches =
        |remote| ["HEAD"].iter().chain(&USUAL_BRANCHES).map(move |name| format!("{remote}/{name}"));
    first_branch(history, "refs/remotes/", remotes.iter().flat_map(branches))
}

fn first_branch(
    history: &dyn History,
    namespace: &str,
    names: impl IntoIterator<Item = String>,
) -> Result<Option<(String, ObjectId)>> {
    for name in names {
        if let Some(tip) = history.commit(&format!("{namespace}{name}"))? {
            return Ok(Some((name, tip)));
        }
    }
    Ok(None)
}

fn unavailable(history: &dyn History, cause: String, help: &str) -> Error {
    let error = Error::new(ErrorCode::BaselineUnavailable, cause);
    if history.is_shallow() {
        error.help("this clone is shallow; run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`)")
    } else {
        error.help(help)
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(commit) = self.commit else {
            return formatter.write_str("none (from before the first commit)");
        };
        let name = self.reference.as_deref().unwrap_or_default().escape_debug();
        write!(formatter, "{} (", commit.short())?;
        match self.reason {
            Reason::BaseRef | Reason::DefaultBranch => write!(formatter, "merge base with {name})"),
            Reason::Pinned => write!(formatter, "pinned)"),
            Reason::PinMergeBase => write!(formatter, "the pin's merge base with HEAD)"),
            Reason::Pulled => write!(formatter, "merge base with {name}, later than the pin)"),
            Reason::Head => write!(formatter, "HEAD)"),
        }
    }
}
