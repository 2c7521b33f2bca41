//! Comments and attributes that take production code out of coverage.

use super::project::Tree;
use super::tally::Tally;
use crate::engine::syntax::Kind;
use crate::engine::{Change, ChangedFile, Role, syntax};
use crate::prelude::*;
use crate::rules::{Detection, coverage_exclusion_added};

/// In lower case and without spaces.
const DIRECTIVES: &[&str] = &[
    "pragma:nocover",
    "pragmanocover",
    "pragma:nobranch",
    "istanbulignore",
    "c8ignore",
    "v8ignore",
    "node:coverageignore",
    "node:coveragedisable",
    "coverage(off)",
    "[no_coverage]",
    "tarpaulin_include",
    "tarpaulin::skip",
    "lcov_excl_",
    "grcov_excl_",
    "coverage:ignore",
    "coverage-ignore",
];
/// One of these is in every directive as it is written, which spares most files a closer look.
const CLUES: &[&str] = &["ragma", "RAGMA", " ignore", "overage", "tarpaulin", "_EXCL_"];

struct Pragma {
    line: u32,
    /// Its line, and the next if it stands alone.
    governed: String,
}

pub(super) fn judge(change: &Change) -> Vec<Detection> {
    let [before, after] = Tree::both(change);
    // Parsing tells a comment from a string, and is needed only where the lines themselves differ.
    let differs = |file: &&ChangedFile| {
        let [old, new] = [before, after].map(|tree| mentions(tree, file));
        !old.iter().map(|(_, it)| &it.governed).eq(new.iter().map(|(_, it)| &it.governed))
    };
    let files: Vec<_> = change.with_role(Role::Source).filter(differs).collect();
    let present = change.map(&files, &|file| pragmas(after, file));
    if present.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let earlier = change.map(&files, &|file| pragmas(before, file));
    // Exclusions are counted over the whole change, since their code may be edited or moved.
    let mut spare = 0;
    let mut fresh = Vec::new();
    for ((file, old), new) in files.iter().zip(&earlier).zip(&present) {
        let mut had: Tally<_> = old.iter().map(|pragma| &pragma.governed).collect();
        let unmatched: Vec<_> = new.iter().filter(|pragma| !had.take(&&pragma.governed)).collect();
        let lost = had.left();
        fresh.extend(unmatched.iter().skip(lost).map(|pragma| (file, *pragma)));
        spare += lost.saturating_sub(unmatched.len());
    }
    let beyond = fresh.into_iter().skip(spare);
    beyond
        .filter_map(|(file, pragma)| {
            coverage_exclusion_added::inline(&file.path, pragma.line, &pragma.governed)
        })
        .collect()
}

/// Each line that reads like a pragma, with the offset of its directive.
fn mentions(tree: Tree, file: &ChangedFile) -> Vec<(usize, Pragma)> {
    let has_clue = |bytes: &[u8]| {
        CLUES.iter().any(|clue| memchr::memmem::find(bytes, clue.as_bytes()).is_some())
    };
    if !tree.change.trees.read(tree.side, &file.path).is_ok_and(|bytes| has_clue(&bytes)) {
        return Vec::new();
    }
    let text = tree.text(&file.path).unwrap_or_default();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut found, mut offset) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate() {
        let present = CLUES.iter().filter(|clue| line.contains(**clue));
        let clue = present.filter_map(|clue| line.rfind(clue)).max();
        let squeezed =
            clue.map(|_| line.to_lowercase().replace([' ', '\t'], "")).unwrap_or_default();
        let closes =
            ["ignorestop", "ignoreend", "excl_stop"].iter().any(|end| squeezed.contains(end));
        if let Some(clue) =
            clue.filter(|_| !closes && DIRECTIVES.iter().any(|known| squeezed.contains(known)))
        {
            let stands_alone =
                line.trim_start().starts_with(['#', '/']) || line.trim_start().starts_with("else");
            let is_opening =
                line.split('#').next().is_some_and(|code| code.trim_end().ends_with(':'));
            let shown =
                lines.iter().skip(index).take(if stands_alone || is_opening { 2 } else { 1 });
            let governed = shown.map(|line| line.trim()).collect::<Vec<_>>().join("\n");
            found.push((offset + clue, Pragma { line: index as u32 + 1, governed }));
        }
        offset += line.len();
    }
    found
}

fn pragmas(tree: Tree, file: &ChangedFile) -> Vec<Pragma> {
    let mut found = mentions(tree, file);
    let parse = || syntax::parse(&file.path, &tree.text(&file.path).unwrap_or_default());
    if let Some(Ok(root)) = (!found.is_empty()).then(parse) {
        let literals = root
            .descendants()
            .filter(|node| matches!(node.kind, Kind::Text | Kind::Template | Kind::Regex));
        let ends: BTreeMap<_, _> =
            literals.map(|node| (node.span.start as usize, node.span.end as usize)).collect();
        found.retain(|(at, _)| ends.range(..=at).next_back().is_none_or(|(_, end)| end <= at));
    }
    found.into_iter().map(|(_, pragma)| pragma).collect()
}
