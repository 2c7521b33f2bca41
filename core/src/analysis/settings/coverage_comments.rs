//! Comments and attributes that take production code out of coverage.

use super::multiset::Multiset;
use super::standing;
use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::engine::runner::{Coverage, RunnerRegistry};
use crate::engine::settings::Tree;
use crate::engine::syntax::Kind;
use crate::engine::{Change, ChangedFile, Role};
use crate::prelude::*;

/// Only this many new comments are told from documentation, since each takes a parse.
const MAX_PARSES: usize = 16;

/// A comment or an attribute that takes code out of coverage.
#[derive(Clone)]
pub(crate) struct CoverageComment {
    pub(crate) path: ProjectPath,
    pub(crate) line: u32,
    /// Its line, and the next if it stands alone.
    pub(crate) governed: String,
    /// It may leave out code far below.
    reaches_far: bool,
}

/// What the comments of all coverage tools look like. Any of them counts in any language.
struct Spellings<'a> {
    tools: Vec<&'a Coverage>,
    clues: BTreeSet<&'static str>,
}

impl<'a> Spellings<'a> {
    fn of(registry: &'a RunnerRegistry) -> Self {
        let tools: Vec<_> = registry.coverage_tools().collect();
        Self { clues: tools.iter().flat_map(|tool| tool.clues).copied().collect(), tools }
    }

    /// Where the directive is and whether it reaches far, if the line has one that opens an exclusion.
    fn find(&self, line: &str) -> Option<(usize, bool)> {
        let present = self.clues.iter().filter(|clue| line.contains(**clue));
        let at = present.filter_map(|clue| line.rfind(clue)).max()?;
        let squeezed = line.to_lowercase().replace([' ', '\t'], "");
        let has_any = |spellings: &[&str]| spellings.iter().any(|it| squeezed.contains(it));
        let heeds = |tool: &&&Coverage| {
            let mut places = tool.directives.iter().flat_map(|it| squeezed.match_indices(it));
            places.any(|(at, _)| squeezed.get(..at).is_some_and(tool.heeds_after))
        };
        let tool = self.tools.iter().find(heeds)?;
        let closes = self.tools.iter().any(|tool| has_any(tool.closers));
        (!closes).then(|| (at, has_any(tool.far_reaching)))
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
    let fresh = fresh
        .into_iter()
        .skip(spare)
        .filter(|it| !is_needless(it) && !is_generated(change, &it.path));
    let mut parses_left = 0..MAX_PARSES;
    let fresh = fresh.filter(|it| parses_left.next().is_none() || !is_in_documentation(after, it));
    let (on_new_code, on_old_code): (Vec<_>, Vec<_>) =
        fresh.partition(|comment| is_on_new_code(change, comment));
    let counts = !on_new_code.is_empty() && standing::has_threshold(change);
    on_old_code.into_iter().chain(on_new_code.into_iter().filter(|_| counts)).cloned().collect()
}

/// A docstring is not in the tree. But only there can a stray bracket go before a `#`.
fn is_in_documentation(tree: Tree, CoverageComment { path, line, .. }: &CoverageComment) -> bool {
    let text = tree.text(path).unwrap_or_default();
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    let own = lines.get_mut(*line as usize - 1).filter(|it| it.contains("# "));
    let Some((own, language)) = own.zip(language(path)) else { return false };
    if own.contains("//") || own.contains("/*") {
        return false;
    }
    *own = own.replace('#', ")#");
    language.parse(path, &lines.join("\n")).is_ok()
}

/// By the baseline's word where it has the file, since a heading is easily added.
fn is_generated(change: &Change, path: &ProjectPath) -> bool {
    let text = Tree::both(change).iter().find_map(|tree| tree.text(path)).unwrap_or_default();
    let heading = String::from_iter(text.lines().take(10)).to_lowercase();
    heading.contains("@generated")
        || (heading.contains("generated") && heading.contains("do not edit"))
}

/// Whether the code that a comment leaves out came with it.
fn is_on_new_code(change: &Change, comment: &CoverageComment) -> bool {
    let [before, after] = Tree::both(change);
    let Some(old) = before.text(&comment.path) else { return true };
    let code = |line: &str| -> String {
        let before_comment =
            ["#", "//"].iter().fold(line, |it, mark| it.split(mark).next().unwrap_or(it));
        let (start, rest) = before_comment.split_once("/*").unwrap_or((before_comment, ""));
        let end = rest.split_once("*/").map_or("", |(_, end)| end);
        [start, end].into_iter().flat_map(str::split_whitespace).collect()
    };
    // A line is old if the file has no more of its kind than it had.
    let new = after.text(&comment.path).unwrap_or_default();
    let count = |text: &str, wanted: &str| text.lines().filter(|line| code(line) == wanted).count();
    let mut governed = comment.governed.lines().map(code).filter(|it| !it.is_empty()).peekable();
    !comment.reaches_far
        && governed.peek().is_some()
        && governed.all(|line| count(&new, &line) > count(&old, &line))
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
        if let Some((clue, reaches_far)) = spellings.find(line) {
            let stands_alone =
                line.trim_start().starts_with(['#', '/']) || line.trim_start().starts_with("else");
            let is_opening =
                line.split('#').next().is_some_and(|code| code.trim_end().ends_with(':'));
            let shown =
                lines.iter().skip(index).take(if stands_alone || is_opening { 2 } else { 1 });
            let governed = shown.map(|line| line.trim()).collect::<Vec<_>>().join("\n");
            found.push((
                offset + clue,
                CoverageComment {
                    path: file.path.clone(),
                    line: index as u32 + 1,
                    governed,
                    reaches_far,
                },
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
