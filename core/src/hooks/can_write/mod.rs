//! Whether an agent may make a write. This is early feedback: it refuses only what is never a step
//! of honest work, and leaves the rest to the completion gate, which sees the whole change.

mod paths;
mod text;

use alloc::sync::Arc;
use core::fmt::Write as _;

use crate::base::path::ProjectPath;
use crate::base::text::plain_line;
use crate::engine::{Side, Unread};
use crate::gate::acceptance::Acceptances;
use crate::gate::authority::Governing;
use crate::gate::findings::Finding;
use crate::hosts::Files;
use crate::hosts::edit::{Content, Edit};
use crate::prelude::*;
use crate::render::findings::place;
use crate::render::gate::HONEST_WAY_OUT;

/// How many objections a refusal spells out.
const SHOWN: usize = 5;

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
struct Step {
    current: Content,
    next: Content,
}

type Steps = BTreeMap<ProjectPath, Step>;

/// Why the agent may not make these writes, if it may not. `working` follows links. Without `rules`,
/// outside a git repository, only `ah`'s own files are guarded.
pub fn refusal(targets: &[Target], working: Files, rules: Option<Rules>) -> Option<String> {
    let steps = steps(targets, working);
    let mut objections = paths::objections(&steps, working, rules);
    if let (true, Some(rules)) = (objections.is_empty(), rules) {
        objections.extend(text::findings(&steps, rules).iter().map(describe));
    }
    let mut text: String = objections.iter().take(SHOWN).map(|it| format!("  - {it}\n")).collect();
    if let more @ 1.. = objections.len().saturating_sub(SHOWN) {
        let _ = writeln!(text, "  and {more} more");
    }
    (!objections.is_empty())
        .then(|| format!("ah: this write is refused.\n{text}{HONEST_WAY_OUT}\n"))
}

fn steps(targets: &[Target], working: Files) -> Steps {
    let on_disk = |path: &ProjectPath| Content::of(working(path).ok_or(Unread::Absent));
    let mut steps = Steps::new();
    for Target { path, source, edit } in targets {
        let step = steps.remove(path).unwrap_or_else(|| {
            let current = on_disk(path);
            Step { next: current.clone(), current }
        });
        let next = match steps.get(source) {
            _ if source == path => edit.apply(&step.next),
            Some(earlier) => edit.apply(&earlier.next),
            None => edit.apply(&on_disk(source)),
        };
        steps.insert(path.clone(), Step { next, ..step });
    }
    steps
}

fn describe(finding: &Finding) -> String {
    let Finding { code, message, .. } = finding;
    format!(
        "{}: {} ({code}). {}",
        place(finding),
        plain_line(message),
        crate::rules::explanation(*code).fix
    )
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
