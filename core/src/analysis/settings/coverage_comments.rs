//! Comments and attributes that take production code out of coverage.

use super::multiset::Multiset;
use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::engine::runner::RunnerRegistry;
use crate::engine::settings::Tree;
use crate::engine::syntax::Kind;
use crate::engine::{Change, ChangedFile, Role};
use crate::prelude::*;

/// A comment or an attribute that takes code out of coverage.
#[derive(Clone)]
pub(crate) struct CoverageComment {
    pub(crate) path: ProjectPath,
    pub(crate) line: u32,
    /// Its line, and the next if it stands alone.
    pub(crate) governed: String,
}

/// What the comments of all coverage tools look like. Any of them counts in any language.
struct Spellings {
    directives: Vec<&'static str>,
    closers: Vec<&'static str>,
    clues: BTreeSet<&'static str>,
}

impl Spellings {
    fn of(registry: &RunnerRegistry) -> Self {
        let tools = || registry.coverage_tools();
        Self {
            directives: tools().flat_map(|tool| tool.directives).copied().collect(),
            closers: tools().flat_map(|tool| tool.closers).copied().collect(),
            clues: tools().flat_map(|tool| tool.clues).copied().collect(),
        }
    }

    /// Where the directive is, if the line has one that opens an exclusion.
    fn find(&self, line: &str) -> Option<usize> {
        let present = self.clues.iter().filter(|clue| line.contains(**clue));
        let at = present.filter_map(|clue| line.rfind(clue)).max()?;
        let squeezed = line.to_lowercase().replace([' ', '\t'], "");
        let has_any = |spellings: &[&str]| spellings.iter().any(|it| squeezed.contains(it));
        (has_any(&self.directives) && !has_any(&self.closers)).then_some(at)
    }
}

/// Those that the change adds to code that a test could run.
pub(super) fn added(change: &Change, registry: &RunnerRegistry) -> Vec<CoverageComment> {
    let spellings = &Spellings::of(registry);
    let [before, after] = Tree::both(change);
    // Parsing tells a comment from a string, and is needed only where the lines themselves differ.
    let differs = |file: &&ChangedFile| {
        let [old, new] = [before, after].map(|tree| mentions(spellings, tree, file));
        !old.iter().map(|(_, it)| &it.governed).eq(new.iter().map(|(_, it)| &it.governed))
    };
    let files: Vec<_> = change.with_role(Role::Source).filter(differs).collect();
    let present = change.map(&files, &|file| comments(spellings, after, file));
    if present.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let earlier = change.map(&files, &|file| comments(spellings, before, file));
    // Exclusions are counted over the whole change, since their code may be edited or moved.
    let mut spare = 0;
    let mut fresh = Vec::new();
    for (old, new) in earlier.iter().zip(&present) {
        let mut had: Multiset<_> = old.iter().map(|comment| &comment.governed).collect();
        let unmatched: Vec<_> =
            new.iter().filter(|comment| !had.take(&&comment.governed)).collect();
        let lost = had.left();
        fresh.extend(unmatched.iter().skip(lost).copied());
        spare += lost.saturating_sub(unmatched.len());
    }
    let is_needless = |comment: &CoverageComment| {
        registry.coverage_tools().any(|tool| {
            (tool.is_trivial)(&comment.path, &comment.governed)
                || tool.never_run.iter().any(|mark| comment.governed.contains(mark))
        })
    };
    fresh.into_iter().skip(spare).filter(|comment| !is_needless(comment)).cloned().collect()
}

/// Each line that reads like such a comment, with the offset of its directive.
fn mentions(
    spellings: &Spellings,
    tree: Tree,
    file: &ChangedFile,
) -> Vec<(usize, CoverageComment)> {
    let has_clue = |bytes: &[u8]| {
        spellings.clues.iter().any(|clue| memchr::memmem::find(bytes, clue.as_bytes()).is_some())
    };
    if !tree.change.trees.read(tree.side, &file.path).is_ok_and(|bytes| has_clue(&bytes)) {
        return Vec::new();
    }
    let text = tree.text(&file.path).unwrap_or_default();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut found, mut offset) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate() {
        if let Some(clue) = spellings.find(line) {
            let stands_alone =
                line.trim_start().starts_with(['#', '/']) || line.trim_start().starts_with("else");
            let is_opening =
                line.split('#').next().is_some_and(|code| code.trim_end().ends_with(':'));
            let shown =
                lines.iter().skip(index).take(if stands_alone || is_opening { 2 } else { 1 });
            let governed = shown.map(|line| line.trim()).collect::<Vec<_>>().join("\n");
            found.push((
                offset + clue,
                CoverageComment { path: file.path.clone(), line: index as u32 + 1, governed },
            ));
        }
        offset += line.len();
    }
    found
}

fn comments(spellings: &Spellings, tree: Tree, file: &ChangedFile) -> Vec<CoverageComment> {
    let mut found = mentions(spellings, tree, file);
    if let Some(language) = language(&file.path).filter(|_| !found.is_empty())
        && let Ok(root) = language.parse(&file.path, &tree.text(&file.path).unwrap_or_default())
    {
        let literals = root
            .descendants()
            .filter(|node| matches!(node.kind, Kind::Text | Kind::Template | Kind::Regex));
        let ends: BTreeMap<_, _> =
            literals.map(|node| (node.span.start as usize, node.span.end as usize)).collect();
        found.retain(|(at, _)| ends.range(..=at).next_back().is_none_or(|(_, end)| end <= at));
    }
    found.into_iter().map(|(_, comment)| comment).collect()
}
