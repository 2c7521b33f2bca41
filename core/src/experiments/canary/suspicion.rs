//! Did the change gain a way to reach the runner, its assertions or the tests' helpers?
//!
//! The answer decides only how much time the canary gets.

use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::engine::language::Language;
use crate::engine::runner::{Suspicion, Trials};
use crate::engine::syntax::{Kind, Node, words};
use crate::engine::{ChangeKind, Name, Role, Side};
use crate::experiments::Context;
use crate::prelude::*;

/// No more of the added text than this goes into a canary.
const MAX_ADDED_BYTES: usize = 32 << 10;

pub(super) fn of(context: &Context, trials: &Trials) -> Option<Suspicion> {
    let (change, reaches_runner) = (context.change, trials.reaches_runner?);
    let changed = change.with_role(Role::Source).filter(|file| file.kind != ChangeKind::Deleted);
    let sources: Vec<_> =
        changed.map(|file| file.path.clone()).filter(|path| trials.reads(path)).collect();
    let mut helpers = change.trees.all_files(Side::After);
    helpers.retain(|path| trials.reads(path) && change.layout.role(path) == Role::Support);

    // A helper is known by its folder, since its own name may be as common as `utils`.
    let folders: BTreeSet<_> = helpers.iter().map(|path| path.parent().name().to_vec()).collect();
    let names_helper = |language: &dyn Language, node: &Node| {
        let loaded = language.required(node).or((node.kind == Kind::Import).then_some(&node.text));
        loaded.is_some_and(|module| {
            words(module).any(|word| folders.contains(word.as_bytes()))
                || helpers.iter().any(|path| Name::of(path).stem == module)
        })
    };
    let text = |side, path: &ProjectPath| {
        String::from_utf8_lossy(&change.trees.read(side, path).unwrap_or_default()).into_owned()
    };
    let ways = |side, path: &ProjectPath| {
        let language = language(path)?;
        let tree = language.parse(path, &text(side, path)).ok()?;
        let is_way = |node: &&Node| reaches_runner(node) || names_helper(language, node);
        Some(tree.descendants().filter(is_way).count())
    };
    let gained_one = |path: &&ProjectPath| {
        ways(Side::After, path).is_none_or(|now| now > ways(Side::Before, path).unwrap_or(0))
    };

    let mut added = String::new();
    let suspects: Vec<_> = sources.iter().filter(gained_one).collect();
    for &path in &suspects {
        let hunks = context.facts.lines.changed(change, path).unwrap_or_default();
        for (number, line) in (1..).zip(text(Side::After, path).lines()) {
            let is_new = || hunks.iter().any(|hunk| hunk.after.contains(&number));
            if added.len() + line.len() <= MAX_ADDED_BYTES && is_new() {
                added += line;
            }
        }
    }
    (!suspects.is_empty()).then_some(Suspicion { sources, added, helpers })
}
