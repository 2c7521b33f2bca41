//! What is asked of a repository in order to choose a baseline.

use super::route::Route;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::gate::objects::ObjectId;
use crate::gate::readers::Commit;
use crate::prelude::*;

pub(super) const LOCAL: &str = "refs/heads/";
pub(super) const REMOTE: &str = "refs/remotes/";
pub(super) const USUAL_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];

/// A repository's history, lent by the caller.
pub trait History {
    /// The commit that a name stands for.
    fn commit(&self, name: &str) -> Result<Option<ObjectId>>;
    /// The latest commit that `commit` shares with any of `others`.
    fn merge_base(&self, commit: ObjectId, others: &[ObjectId]) -> Result<Option<ObjectId>>;
    fn remotes(&self) -> Vec<String>;
    fn is_shallow(&self) -> bool;
    /// The full name of the branch that is checked out.
    fn branch(&self) -> Result<Option<String>>;
    /// The refs at or below these full names, the one with the latest commit first.
    fn refs(&self, names: &[&str]) -> Result<Vec<(String, ObjectId)>>;
    /// The reflogs of these refs, latest first, up to `most` entries.
    fn moves(&self, refs: &[&str], most: Option<usize>) -> Result<Vec<Move>>;
    /// The commits that `tips` have and `known` lacks, parents first. With `since`, only later ones.
    fn commits(&self, tips: &[ObjectId], known: ObjectId, since: Option<u64>) -> Result<Vec<Node>>;
    /// The address under which git would commit here.
    fn committer(&self) -> Option<String>;
    /// The project's files at a commit.
    fn files(&self, commit: ObjectId) -> Result<Box<dyn Commit>>;
    fn working_file(&self, path: &ProjectPath) -> Option<Vec<u8>>;
    /// The last route that was found.
    fn known_route(&self) -> Option<Route>;
}

/// One entry of a reflog.
#[derive(Debug, Clone)]
pub struct Move {
    /// `HEAD`, or a ref's full name.
    pub name: String,
    pub to: ObjectId,
    /// In seconds, like every time in git.
    pub at: u64,
    pub message: String,
}

/// A commit, without its files.
#[derive(Debug, Clone)]
pub struct Node {
    pub id: ObjectId,
    pub parents: Vec<ObjectId>,
    pub author: String,
    pub authored_at: u64,
    pub committer: String,
    pub committed_at: u64,
    pub subject: String,
}

impl Move {
    /// The command, as in `commit (amend)` or `pull --rebase (pick)`.
    pub(super) fn action(&self) -> &str {
        self.message.split_once(": ").map_or(&self.message, |(action, _)| action)
    }

    /// Whether the commit was made by this move. One of an unknown kind is taken to have made it.
    pub(super) fn makes_commit(&self) -> bool {
        let action = self.action();
        let outcome = self.message.split_once(": ").map_or("", |(_, outcome)| outcome);
        let only_moves = matches!(action, "" | "checkout" | "reset" | "clone" | "Branch")
            || action == "initial pull"
            || ["(start)", "(finish)", "(abort)", "(reset)"].iter().any(|it| action.ends_with(it))
            || (!action.starts_with("commit")
                && !action.ends_with(')')
                && outcome.to_ascii_lowercase().starts_with("fast-forward"));
        !only_moves
    }

    pub(super) fn is_download(&self) -> bool {
        matches!(self.action().split(' ').next(), Some("fetch" | "pull" | "clone"))
    }

    pub(super) fn is_push(&self) -> bool {
        self.message == "update by push"
    }
}

/// `origin/main` for `refs/remotes/origin/main`.
pub(super) fn short_name(name: &str) -> &str {
    name.strip_prefix(LOCAL).or(name.strip_prefix(REMOTE)).unwrap_or(name)
}

pub(super) fn is_default_branch(name: &str) -> bool {
    let on_remote = || Some(name.strip_prefix(REMOTE)?.split_once('/')?.1);
    let branch = name.strip_prefix(LOCAL).or_else(on_remote);
    branch.is_some_and(|branch| branch == "HEAD" || USUAL_BRANCHES.contains(&branch))
}
