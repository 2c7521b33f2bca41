//! Comments and attributes that silence a checker.

use super::starts;
use crate::analysis::production::Passage;
use crate::ecosystems::runners::registry;
use crate::engine::runner::Checker;
use crate::engine::settings::Tree;
use crate::engine::{Change, ChangedFile, Name, Role};
use crate::prelude::*;

pub(crate) struct Suppression {
    pub(crate) checker: &'static str,
    /// Its line, and the next if it stands alone.
    pub(crate) code: Passage,
}

/// Those that the change adds. They are counted over all of it, since their code may move.
pub(crate) fn suppressions(change: &Change) -> Vec<Suppression> {
    let (registry, [before, after]) = (&registry(), Tree::both(change));
    let is_code =
        |file: &&ChangedFile| matches!(file.role, Role::Source | Role::Test | Role::Support);
    let files: Vec<_> = change.files.iter().filter(is_code).collect();
    let starts = if files.is_empty() { Vec::new() } else { starts(before, registry) };
    let mut found = Vec::new();
    for checker in registry.checkers() {
        let own = starts.iter().filter(|it| it.checker.name() == checker.name());
        let is_checked = |file: &&&ChangedFile| {
            own.clone().any(|it| file.path.is_within(&it.run.context.folder))
        };
        let on = |tree| {
            files
                .iter()
                .filter(is_checked)
                .flat_map(|file| in_file(checker, tree, file))
                .collect::<Vec<_>>()
        };
        let mut new = on(after);
        let old = if new.is_empty() { Vec::new() } else { on(before) };
        let more = new.len().saturating_sub(old.len());
        new.sort_by_key(|it| old.iter().any(|old| old.text == it.text));
        found.extend(
            new.into_iter().take(more).map(|code| Suppression { checker: checker.name(), code }),
        );
    }
    found
}

fn in_file(checker: &Checker, tree: Tree, file: &ChangedFile) -> Vec<Passage> {
    let is_checked = checker.settings.collects.runs(Name::of(&file.path).extension);
    let text = is_checked.then(|| tree.text(&file.path)).flatten().unwrap_or_default();
    // In a test, such a comment is an assertion that some code is refused.
    let asserted = tree.change.layout.language(&file.path).filter(|_| file.role == Role::Test);
    let asserted = asserted.and_then(|it| it.semantics().expected_type_error);
    let spellings =
        checker.suppressions.iter().filter(|it| text.contains(**it) && Some(**it) != asserted);
    let spellings: Vec<_> = spellings.collect();
    let lines: Vec<_> = text.lines().filter(|_| !spellings.is_empty()).map(str::trim).collect();
    let passage = |(index, line): (usize, &&str)| {
        let (lead, _) = spellings.iter().find_map(|it| line.split_once(**it))?;
        let is_quoted = ['"', '\'', '`'].iter().any(|quote| lead.matches(*quote).count() % 2 == 1);
        let stands_alone = !lead.contains(char::is_alphanumeric);
        let text = lines.get(index..)?.iter().take(1 + usize::from(stands_alone));
        let text = text.copied().collect::<Vec<_>>().join("\n");
        (!is_quoted).then(|| Passage { path: file.path.clone(), line: index as u32 + 1, text })
    };
    lines.iter().enumerate().filter_map(passage).collect()
}
