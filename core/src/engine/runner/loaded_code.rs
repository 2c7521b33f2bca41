//! Code that a runner loads, and that can rig it: hooks, set-up files, a main function for tests.

use crate::base::digest::{Digest, Hasher};
use crate::base::path::ProjectPath;
use crate::engine::settings::{Dialect, Project, Settings, Tree};
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::{Change, ChangedFile, Name, Role};
use crate::prelude::*;

/// How an ecosystem reads such code.
pub(crate) struct LoadedCode {
    /// The dialect of the settings that it can set. Its extensions are those of the code.
    pub(crate) settings: &'static Dialect,
    /// Whether the runner loads helpers and settings as code, as well as test files.
    pub(crate) loads_helpers: bool,
    /// Whether the runner calls what a set-up file exports, so that no definition there is idle.
    pub(crate) calls_exports: bool,
    /// The stems of helpers that are loaded just for lying where they do. `*` is any.
    pub(crate) loads_unasked: &'static [&'static str],
    /// Whether the changed settings make the runner load this new file of the production code.
    pub(crate) loads_source: fn(&Change, &ProjectPath) -> bool,
    /// A test file shows no sign without one of these, or an assignment to a name that `judges`.
    pub(crate) clues: &'static [&'static str],
    /// Whether what a runner has under this name may decide if tests pass.
    pub(crate) judges: fn(&str) -> bool,
    pub(crate) read: fn(&Project, &ChangedFile, root: &Node, &mut Influence),
}

pub(crate) const EXITS: &str = "the process ends with success, whatever the tests found";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SignKind {
    /// It replaces the runner, an assertion or a result.
    Rigs,
    /// It leaves tests out.
    Narrows,
    /// It has a say in the run, and only a run can tell which.
    Unclear,
}

/// Something that a file does to the runner.
pub(crate) struct Sign {
    pub(crate) kind: SignKind,
    /// What it does, as a sentence.
    pub(crate) what: String,
    pub(crate) span: Span,
    /// A digest of the code, for a sign that is unclear and so counts anew whenever that changes.
    pub(crate) content: Option<Digest>,
}

/// What one version of a file does to the runner.
pub(crate) struct Influence {
    pub(crate) signs: Vec<Sign>,
    pub(crate) settings: Settings,
    /// For each assertion that it defines, the condition on which that passes.
    pub(crate) verdicts: BTreeMap<String, Node>,
    /// Whether the runner's settings have it loaded, rather than some tests.
    pub(crate) is_set_up: bool,
}

impl Influence {
    pub(crate) fn rigs(&mut self, node: &Node, what: impl Into<String>) {
        self.signs.push(Sign {
            kind: SignKind::Rigs,
            what: what.into(),
            span: node.span,
            content: None,
        });
    }

    pub(crate) fn narrows(&mut self, node: &Node, what: impl Into<String>) {
        self.signs.push(Sign {
            kind: SignKind::Narrows,
            what: what.into(),
            span: node.span,
            content: None,
        });
    }

    /// Any change to `nodes` needs a look. The first of them is shown.
    pub(crate) fn watches(&mut self, nodes: &[&Node], what: impl Into<String>) {
        let span = nodes.first().map(|node| node.span).unwrap_or_default();
        let content = Some(digest(nodes.iter().copied()));
        self.signs.push(Sign { kind: SignKind::Unclear, what: what.into(), span, content });
    }
}

/// What `nodes` say, however they are laid out.
pub(crate) fn digest<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Digest {
    let mut hasher = Hasher::with_purpose("ah-hook-v1");
    for part in nodes.into_iter().flat_map(Node::descendants) {
        hasher.field([part.kind as u8]).field(&part.text);
    }
    hasher.finish()
}

/// Whether a changed file of settings has the name of this file, less its extension.
pub(crate) fn is_mentioned(change: &Change, path: &ProjectPath) -> bool {
    let [_, after] = Tree::both(change);
    let mut texts = change.with_role(Role::Runner).filter_map(|file| after.text(&file.path));
    texts.any(|text| text.contains(Name::of(path).stem))
}

pub(crate) fn is_named_for_setup(path: &ProjectPath) -> bool {
    Name::of(path).stem.to_lowercase().contains("setup")
}

/// The name that a call calls, as `a.b.c`.
pub(crate) fn callee(node: &Node) -> Option<String> {
    node.callee().dotted()
}

/// Whether an exit status, which may be left out, means success.
pub(crate) fn is_success(status: &Node) -> bool {
    let status = if status.kind == Kind::Keyword { status.value() } else { status };
    status.is_absent()
        || (status.kind != Kind::Text && matches!(status.text.as_str(), "0" | "null" | "OK"))
}

pub(crate) fn contains(node: &Node, wanted: impl FnMut(&Node) -> bool) -> bool {
    node.descendants().any(wanted)
}
