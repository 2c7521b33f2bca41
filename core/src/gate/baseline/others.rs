//! Which of the commits since the pin are other people's.
//!
//! Names cannot tell, since an agent commits under its owner's. The reflogs can: a commit is someone
//! else's if it came in from outside, and this worktree did not make it during the task. Where
//! nothing shows that, it is the task's.

use serde::{Deserialize, Serialize};

use super::history::{History, LOCAL, Move, Node, REMOTE, is_default_branch, short_name};
use super::landed;
use crate::base::error::Result;
use crate::gate::objects::ObjectId;
use crate::gate::pin::Pin;
use crate::prelude::*;

/// How far a commit's clock may be behind its parent's, in seconds.
const CLOCK_SKEW: u64 = 24 * 60 * 60;

/// The source of a commit that came in by no branch.
const FETCHED: &str = "a fetch";

/// Other people's work that HEAD has and the pin lacks.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Others {
    /// The latest commits that have nothing of the task's behind them.
    pub(super) tips: Vec<ObjectId>,
    /// The rest, as the commits before and after each change, oldest first.
    pub(super) steps: Vec<(ObjectId, ObjectId)>,
    /// Each of their commits, oldest first.
    pub(super) commits: Vec<ObjectId>,
    /// The branch that the latest came from.
    pub(super) source: Option<String>,
    /// The pinned commit is other people's too.
    #[serde(default)]
    pub(super) made_the_pin: bool,
}

impl Others {
    /// `heads` are HEAD, and what is being merged into it.
    pub(super) fn find(
        history: &dyn History,
        pin: &Pin,
        pinned: ObjectId,
        heads: &[ObjectId],
    ) -> Result<Self> {
        let new = history.commits(heads, pinned, None)?;
        let Some(oldest) = new.iter().map(|it| it.authored_at.min(it.committed_at)).min() else {
            return Ok(Self::default());
        };
        let logs = Logs::read(history)?;
        let tips = logs.all().flatten().map(|it| it.to).chain(pin.branches.values().copied());
        let tips = Vec::from_iter(tips.collect::<BTreeSet<_>>());
        let around = history.commits(&tips, pinned, Some(oldest.saturating_sub(CLOCK_SKEW)))?;
        let graph = Graph(around.iter().chain(&new).map(|node| (node.id, node)).collect());

        let earlier = graph.behind(pin.branches.values().copied(), &mut BTreeSet::new());
        let mut made: BTreeSet<_> =
            logs.head.iter().filter(|it| it.makes_commit()).map(|it| it.to).collect();
        // A reflog that was erased or is off says nothing, and only the name is left to go by.
        if !logs.head.iter().any(|it| it.to == pinned) {
            let name = history.committer();
            let is_ours = |node: &&Node| name.as_ref().is_none_or(|name| *name == node.committer);
            made.extend(new.iter().filter(is_ours).map(|node| node.id));
        }
        earlier.iter().for_each(|id| _ = made.remove(id));

        let mut theirs = logs.arrivals(&graph);
        for (name, &tip) in pin.branches.iter().filter(|(name, _)| is_default_branch(name)) {
            let commits = graph.behind([tip], &mut BTreeSet::new());
            theirs.extend(commits.into_iter().map(|id| (id, short_name(name))));
        }
        theirs.retain(|id, _| !made.contains(id));

        let pushes = logs.all().flatten().filter(|it| it.is_push()).map(|it| it.to);
        let mut seen = new.iter().map(|node| node.id).collect();
        let pushed = BTreeSet::from_iter(graph.behind(pushes, &mut seen));
        let pushed: Vec<_> =
            around.iter().filter(|it| pushed.contains(&it.id) && made.contains(&it.id)).collect();
        let fetched: Vec<_> = new.iter().filter(|it| theirs.contains_key(&it.id)).collect();
        landed::find(history, &pushed, &fetched)?.iter().for_each(|id| _ = theirs.remove(id));

        let originals = originals(&new, &logs.head, &graph, &theirs);
        let made_the_pin = logs.only_fetched(pinned);
        Ok(Self { made_the_pin, ..Self::arrange(&new, &theirs, &originals) })
    }

    fn arrange(
        new: &[Node],
        theirs: &BTreeMap<ObjectId, &str>,
        originals: &BTreeMap<ObjectId, &Node>,
    ) -> Self {
        let (mut others, mut after_ours) = (Self::default(), BTreeSet::new());
        for node in new {
            let original =
                if theirs.contains_key(&node.id) { Some(&node) } else { originals.get(&node.id) };
            if let Some(original) = original {
                others.commits.push(original.id);
                others.source = theirs.get(&original.id).map(|&name| name.into());
            }
            if theirs.contains_key(&node.id)
                && !node.parents.iter().any(|it| after_ours.contains(it))
            {
                others.tips.retain(|tip| !node.parents.contains(tip));
                others.tips.push(node.id);
                continue;
            }
            after_ours.insert(node.id);
            // A merge brings nothing but its parents' work, which has its own steps.
            if let Some(Node { id, parents, .. }) = original
                && let &[parent] = parents.as_slice()
            {
                match others.steps.last_mut() {
                    Some((_, end)) if *end == parent => *end = *id,
                    _ => others.steps.push((parent, *id)),
                }
            }
        }
        others
    }
}

/// For each of the `new` commits that was rebased, amended or picked from one of `theirs`, that one.
/// Only what the original changed is theirs, so nothing can ride along in the copy.
fn originals<'a>(
    new: &[Node],
    head_log: &[Move],
    graph: &Graph<'a>,
    theirs: &BTreeMap<ObjectId, &str>,
) -> BTreeMap<ObjectId, &'a Node> {
    fn mark(node: &Node) -> (&str, u64, &str) {
        (&node.author, node.authored_at, &node.subject)
    }
    let node = |id: &ObjectId| graph.0.get(id).copied();
    let mut known: BTreeMap<_, _> =
        theirs.keys().filter_map(node).map(|it| (mark(it), it)).collect();
    let written =
        head_log.iter().filter(|it| it.action() == "commit").filter_map(|it| node(&it.to));
    for present in written.chain(new.iter().filter(|it| theirs.contains_key(&it.id))) {
        known.remove(&mark(present));
    }
    new.iter().filter_map(|copy| Some((copy.id, *known.get(&mark(copy))?))).collect()
}

/// The commits that the pin lacks.
struct Graph<'a>(BTreeMap<ObjectId, &'a Node>);

impl Graph<'_> {
    /// `tips` and their ancestors, but for those that were `seen`, to which they are added.
    fn behind(
        &self,
        tips: impl IntoIterator<Item = ObjectId>,
        seen: &mut BTreeSet<ObjectId>,
    ) -> Vec<ObjectId> {
        let (mut found, mut waiting) = (Vec::new(), Vec::from_iter(tips));
        while let Some(id) = waiting.pop() {
            if let Some(node) = self.0.get(&id).filter(|_| seen.insert(id)) {
                found.push(id);
                waiting.extend(&node.parents);
            }
        }
        found
    }
}

/// Reflogs, oldest entry first.
struct Logs {
    head: Vec<Move>,
    /// A ref that has no reflog, as after a clone, has one entry for where it is.
    refs: Vec<Vec<Move>>,
    remotes: Vec<String>,
}

impl Logs {
    fn read(history: &dyn History) -> Result<Self> {
        let mut refs = history.refs(&[LOCAL, REMOTE])?;
        refs.retain(|(name, _)| !name.ends_with("/HEAD"));
        refs.sort_by_key(|(name, _)| (!is_default_branch(name), name.starts_with(LOCAL)));
        let names: Vec<_> = refs.iter().map(|(name, _)| name.as_str()).chain(["HEAD"]).collect();
        let mut logs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in history.moves(&names, None)?.into_iter().rev() {
            logs.entry(entry.name.clone()).or_default().push(entry);
        }
        let head = logs.remove("HEAD").unwrap_or_default();
        refs.extend(history.commit("FETCH_HEAD")?.map(|tip| (FETCHED.into(), tip)));
        let log = |(name, to): (String, ObjectId)| {
            let is_local = name.starts_with(LOCAL);
            let fetched = |name| vec![Move { name, to, at: 0, message: "fetch".into() }];
            logs.remove(&name).or_else(|| (!is_local).then(|| fetched(name)))
        };
        Ok(Self {
            refs: refs.into_iter().filter_map(log).collect(),
            head,
            remotes: history.remotes(),
        })
    }

    fn all(&self) -> impl Iterator<Item = &Vec<Move>> {
        self.refs.iter().chain([&self.head])
    }

    /// Whether a remote's branch brought this commit, and nothing here made or pushed it.
    fn only_fetched(&self, commit: ObjectId) -> bool {
        let moves = || self.all().flatten().filter(|it| it.to == commit);
        moves().any(|it| it.name.starts_with(REMOTE))
            && !moves().any(|it| it.is_push() || it.makes_commit())
    }

    /// The commits that some ref first got from outside, each with the name of that ref.
    fn arrivals(&self, graph: &Graph) -> BTreeMap<ObjectId, &str> {
        let mut arrivals = BTreeMap::new();
        for log in self.all() {
            let mut seen = BTreeSet::new();
            for entry in log {
                let commits = graph.behind([entry.to], &mut seen);
                if !commits.is_empty() && self.is_from_outside(entry) {
                    let name = if entry.name == "HEAD" { FETCHED } else { short_name(&entry.name) };
                    commits.into_iter().for_each(|id| _ = arrivals.entry(id).or_insert(name));
                }
            }
        }
        arrivals
    }

    /// As in `merge origin/topic`. That branch, and its own reflog, may be gone by now.
    fn takes_remote_branch(&self, entry: &Move) -> bool {
        let taken = entry.message.strip_prefix("merge ");
        let taken = taken.or(entry.message.strip_prefix("rebase (start): checkout "));
        let remote = taken.and_then(|name| short_name(name).split_once('/'));
        remote.is_some_and(|(remote, _)| self.remotes.iter().any(|it| it == remote))
    }

    fn is_from_outside(&self, entry: &Move) -> bool {
        let mut here = self.head.iter().filter(|it| it.to == entry.to);
        match entry.name.starts_with(REMOTE) {
            // Another worktree pushed it, if this one had never been there.
            true if entry.is_push() => {
                self.head.first().is_some_and(|first| first.at <= entry.at)
                    && !here.any(|it| it.at <= entry.at)
            }
            true => true,
            // Another worktree moved the default branch, if this one has no such entry.
            false => {
                entry.is_download()
                    || self.takes_remote_branch(entry)
                    || (is_default_branch(&entry.name)
                        && !here.any(|it| it.message == entry.message))
            }
        }
    }
}
