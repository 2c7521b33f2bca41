//! Makes a baseline test follow what production code renamed or moved, and nothing else that the
//! candidate's version of it did.

use core::ops::Range;

use crate::base::text::edited;
use crate::engine::language::Language;
use crate::engine::library::Parsed;
use crate::engine::renames::Renames;
use crate::engine::syntax::{Kind, Node, has_word, is_word_letter, words};
use crate::prelude::*;

/// The text of `old`, whose version in the candidate is `new`.
pub(super) fn file(old: &Parsed, new: Option<&Parsed>, renames: &Renames) -> String {
    let language = old.source.language;
    let text = lines(language, &old.source.text, new.map_or("", |new| &new.source.text), renames);
    let relinked = new.filter(|_| !renames.places.is_empty()).and_then(|new| {
        relink(&Parsed::new(language, &old.source.path, text.clone(), old.role).ok()?, new, renames)
    });
    relinked.unwrap_or(text)
}

/// Rewrites the baseline's lines for the new names. A line that the candidate still has is left
/// alone, since an old name in it must mean something else. A line that the candidate has with only
/// names and paths changed is copied from there. In any other, old names are replaced.
pub(super) fn lines(
    language: &dyn Language,
    baseline: &str,
    candidate: &str,
    renames: &Renames,
) -> String {
    let [had, has] =
        [baseline, candidate].map(|text| text.lines().map(str::trim).collect::<BTreeSet<_>>());
    let without_references =
        |line: &str| without_references(line, language.import_style().extensions, renames);
    let mut twins: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for line in has.difference(&had) {
        twins.entry(without_references(line)).or_default().push(line);
    }
    let follow = |line: &str| {
        let code = line.trim();
        if has.contains(code) {
            return line.to_owned();
        }
        let renamed: String = pieces(code).map(|piece| renames.canonical(piece)).collect();
        let likeness = |twin: &&&str| words(twin).filter(|word| has_word(&renamed, word)).count();
        let twins = twins.get(&without_references(code)).into_iter().flatten();
        line.replacen(code, twins.max_by_key(likeness).unwrap_or(&renamed.as_str()), 1)
    };
    baseline.split_inclusive('\n').map(follow).collect()
}

fn is_separator(letter: char) -> bool {
    "./:-".contains(letter)
}

/// The words of a text, the runs of separators that join words into paths, and all between them.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    let class = |letter| (is_word_letter(letter), is_separator(letter));
    core::iter::from_fn(move || {
        let first = class(text.chars().next()?);
        let length = text.find(|letter| class(letter) != first).unwrap_or(text.len());
        let piece;
        (piece, text) = text.split_at_checked(length)?;
        Some(piece)
    })
}

/// A line without its paths and with the new names, so that two versions of it compare equal.
fn without_references(line: &str, extensions: &[&str], renames: &Renames) -> String {
    let pieces: Vec<_> = pieces(line).collect();
    let is_place = |at: usize| pieces.get(at).is_some_and(|&it| renames.places.contains(it));
    let is_in_path = |at: usize, piece: &str| {
        let previous = at.wrapping_sub(1);
        let leads = !pieces.get(previous).is_some_and(|it| it.ends_with(is_word_letter));
        let goes_with_a_place = is_place(previous) || (leads && is_place(at + 1));
        let is_extension = is_place(at.wrapping_sub(2))
            && pieces.get(previous) == Some(&".")
            && extensions.contains(&piece);
        is_place(at) || is_extension || (piece.starts_with(is_separator) && goes_with_a_place)
    };
    let kept = pieces.iter().enumerate().filter(|&(at, piece)| !is_in_path(at, piece));
    kept.map(|(_, piece)| renames.canonical(piece)).collect()
}

/// The lines of one import statement, and the names that it binds.
struct Import<'t> {
    lines: Range<usize>,
    text: &'t str,
    names: BTreeSet<&'t str>,
}

fn imports(file: &Parsed) -> Vec<Import<'_>> {
    let source = file.source.text.as_str();
    let requires = |item: &Node| {
        item.value().descendants().take(3).any(|it| file.source.language.required(it).is_some())
    };
    let mut imports: Vec<Import> = Vec::new();
    for item in &file.tree.children {
        if item.kind != Kind::Import && !(item.kind == Kind::Declare && requires(item)) {
            continue;
        }
        let (before, after) =
            (source.get(..item.span.range().start), source.get(item.span.range().end..));
        let start = before.and_then(|text| text.rfind('\n')).map_or(0, |at| at + 1);
        let end = after
            .and_then(|text| text.find('\n'))
            .map_or(source.len(), |at| item.span.range().end + at);
        let names = item.target().descendants().filter(|it| it.kind == Kind::Name);
        let names = names.map(|name| name.text.as_str());
        match imports.last_mut().filter(|last| start < last.lines.end) {
            Some(last) => last.names.extend(names),
            None => {
                let text = source.get(start..end).unwrap_or_default().trim();
                imports.push(Import { lines: start..end, text, names: names.collect() });
            }
        }
    }
    imports
}

/// Brings in the candidate's imports of what moved, in place of those that bound the same names.
/// `None` if there are none.
fn relink(old: &Parsed, new: &Parsed, renames: &Renames) -> Option<String> {
    let (text, mut own, mut offered) = (&old.source.text, imports(old), imports(new));
    let last_import = own.last().map_or(0, |import| import.lines.end);
    let [had, has] =
        [&own, &offered].map(|it| it.iter().map(|it| it.text).collect::<BTreeSet<_>>());
    own.retain(|import| !has.contains(import.text));
    offered.retain(|import| !had.contains(import.text));

    let has_moved = |name: &&str| renames.was_moved(name) || renames.places.contains(*name);
    let mut names: BTreeSet<_> = words(text).filter(has_moved).collect();
    let (mut dropped, mut added) = (Vec::new(), Vec::new());
    // A statement may bind several names, each of which must be bound once.
    loop {
        let count = added.len();
        added.extend(offered.extract_if(.., |import| !import.names.is_disjoint(&names)));
        if added.len() == count {
            break;
        }
        let bound: BTreeSet<_> = added.iter().flat_map(|import| import.names.clone()).collect();
        dropped.extend(own.extract_if(.., |import| !import.names.is_disjoint(&bound)));
        names.extend(dropped.iter().flat_map(|import| import.names.clone()));
    }
    added.first()?;

    let style = old.source.language.import_style();
    let statement = |import: &Import| match style.keyword.filter(|it| !import.text.starts_with(it))
    {
        Some(keyword) => format!("\n{keyword} {}\n", import.text),
        None => format!("\n{}\n", import.text),
    };
    let place = match style.after {
        Some(start) => after_line(text, start),
        None => dropped.iter().map(|import| import.lines.start).min().unwrap_or(last_import),
    };
    let insertion = (place..place, added.iter().map(statement).collect());
    let removals = dropped.into_iter().map(|import| (import.lines, String::new()));
    edited(text, removals.chain([insertion]).collect())
}

/// The end of the first line that begins with `start`, or 0.
fn after_line(text: &str, start: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let has_one = lines.any(|line| line.starts_with(start));
    if has_one { text.len() - lines.map(str::len).sum::<usize>() } else { 0 }
}
