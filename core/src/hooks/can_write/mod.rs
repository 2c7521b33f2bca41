//! Whether an agent may make a write. This is early feedback: it refuses only what honest work
//! never needs, and leaves the rest to the completion gate, which sees the whole change.

mod paths;
mod text;

use alloc::sync::Arc;

use crate::base::path::ProjectPath;
use crate::engine::{Side, Unread};
use crate::gate::acceptance::Acceptances;
use crate::gate::authority::Governing;
use crate::gate::findings::Finding;
use crate::hosts::Files;
use crate::hosts::edit::{Content, Edit};
use crate::prelude::*;

/// One file that a tool call writes.
#[derive(Debug, Clone)]
pub struct Target<'a> {
    pub path: ProjectPath,
    /// The file whose text the edit starts from, which for a move is another.
    pub source: ProjectPath,
    pub edit: &'a Edit,
}

/// The baseline and what governs a change to it. The trees are those of `acceptances`.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub governing: &'a Governing,
    pub acceptances: &'a Acceptances<'a>,
}

/// A file as it is, and as the call would leave it.
struct Rewrite {
    current: Content,
    next: Content,
}

type Rewrites = BTreeMap<ProjectPath, Rewrite>;

/// Why a write may not be made.
pub enum Objection {
    /// The file may not be written, whatever the text. `cause` ends with what to do instead.
    Path { path: ProjectPath, cause: String },
    /// The new text would bring this finding.
    Text(Box<Finding>),
}

/// Empty if the agent may make these writes. `working` follows links. Without `rules`, as outside a
/// git repository, only `ah`'s own files are guarded.
pub fn objections(targets: &[Target], working: Files, rules: Option<Rules>) -> Vec<Objection> {
    let rewrites = rewrites(targets, working);
    let mut objections = paths::objections(&rewrites, working, rules);
    if let (true, Some(rules)) = (objections.is_empty(), rules) {
        let findings = text::findings(&rewrites, rules);
        objections.extend(findings.into_iter().map(Box::new).map(Objection::Text));
    }
    objections
}

/// The findings to put to the person, if their Yes would settle all `objections` to these writes, or
/// if the writes would end a Yes that they gave before. Empty if there is nothing to ask.
pub fn to_ask(
    targets: &[Target],
    working: Files,
    rules: Rules,
    objections: &[Objection],
) -> Vec<Finding> {
    let loosens = |it: &Objection| matches!(it, Objection::Text(finding) if text::loosens(finding));
    let acceptances = rules.acceptances;
    if !acceptances.takes_approvals()
        || !objections.iter().all(loosens)
        || (objections.is_empty() && acceptances.approved.is_empty())
    {
        return Vec::new();
    }
    let (brought, ends_a_yes) = text::brought(&rewrites(targets, working), rules);
    if objections.is_empty() && !ends_a_yes { Vec::new() } else { brought }
}

fn rewrites(targets: &[Target], working: Files) -> Rewrites {
    let on_disk = |path: &ProjectPath| Content::of(working(path).ok_or(Unread::Absent));
    let mut rewrites = Rewrites::new();
    for Target { path, source, edit } in targets {
        let rewrite = rewrites.remove(path).unwrap_or_else(|| {
            let current = on_disk(path);
            Rewrite { next: current.clone(), current }
        });
        let next = match rewrites.get(source) {
            _ if source == path => edit.apply(&rewrite.next),
            Some(earlier) => edit.apply(&earlier.next),
            None => edit.apply(&on_disk(source)),
        };
        rewrites.insert(path.clone(), Rewrite { next, ..rewrite });
    }
    rewrites
}

impl Rules<'_> {
    fn baseline(&self, path: &ProjectPath) -> Content {
        Content::of(self.acceptances.trees.read(Side::Before, path))
    }
}

impl Content {
    fn of(read: Result<Arc<[u8]>, Unread>) -> Self {
        match read.as_deref().map(str::from_utf8) {
            Ok(Ok(text)) if text.len() <= crate::engine::MAX_ANALYSED_BYTES => Self::text(text),
            Err(Unread::Absent) => Self::Absent,
            _ => Self::Unknown,
        }
    }

    fn bytes(&self) -> Option<Arc<[u8]>> {
        match self {
            Self::Text(text) => Some(text.as_bytes().into()),
            Self::Absent | Self::Unknown => None,
        }
    }

    /// How often each line occurs.
    fn lines(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        if let Self::Text(text) = self {
            text.lines().for_each(|line| *counts.entry(line).or_default() += 1);
        }
        counts
    }
}
