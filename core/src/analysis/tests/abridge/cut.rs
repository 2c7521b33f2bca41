//! Finds tests by their first lines and their indentation, and puts stubs in their place.

use core::ops::Range;

use crate::engine::language::Language;
use crate::engine::syntax::concrete::has_lone_return;
use crate::prelude::*;

/// A stub is an empty function of this name and a number. It stands for a run of tests.
pub(super) const STUB: &str = "unchanged__tests";

pub(super) struct Cut {
    /// Each line is where it was.
    pub(super) texts: [String; 2],
    /// How many stubs each text has.
    pub(super) stubs: usize,
    pub(super) left_out: String,
}

struct Item<'t> {
    range: Range<usize>,
    text: &'t str,
    /// Of the function that it defines.
    name: Option<&'t str>,
    /// Where the line that it is indented under starts.
    block: Option<usize>,
}

impl Cut {
    pub(super) fn new(language: &dyn Language, sources: [&str; 2]) -> Option<Self> {
        let [old, new] = sources.map(|source| items(language, source));
        let [had, has] =
            [&old, &new].map(|it| it.iter().map(|it| it.text).collect::<BTreeSet<_>>());
        let [old, new] = [(&old, &has), (&new, &had)].map(|(items, other)| spare(items, other));
        let is_same = old.iter().map(|it| it.text).eq(new.iter().map(|it| it.text));
        if !is_same || sources.iter().any(|source| source.contains(STUB) || has_lone_return(source))
        {
            return None;
        }
        let mut runs: Vec<[Range<usize>; 2]> = Vec::new();
        for pair in old.iter().zip(&new).map(|(old, new)| [old.range.clone(), new.range.clone()]) {
            let adjoins = |run: &mut [Range<usize>; 2]| {
                let mut sides = sources.iter().zip(&*run).zip(&pair);
                sides.all(|((source, run), next)| is_gap(source, run, next))
            };
            let run = match (runs.pop_if(adjoins), pair) {
                (Some([old, new]), [a, b]) => [old.start..a.end, new.start..b.end],
                (None, pair) => pair,
            };
            runs.push(run);
        }
        let [before, after] = sources;
        let texts = [
            with_stubs(language, before, runs.iter().map(|[old, _]| old)),
            with_stubs(language, after, runs.iter().map(|[_, new]| new)),
        ];
        let left_out = old.iter().flat_map(|item| [item.text, "\n"]).collect();
        Some(Self { texts, stubs: runs.len(), left_out })
    }
}

/// The items that can be left out: those that the other side has too. The first in each block
/// stays, to show the effect of a changed hook.
fn spare<'i, 't>(items: &'i [Item<'t>], other: &BTreeSet<&str>) -> Vec<&'i Item<'t>> {
    let mut namesakes: BTreeMap<_, usize> = BTreeMap::new();
    items.iter().for_each(|item| *namesakes.entry((item.block, item.name)).or_default() += 1);
    let (mut spare, mut watched) = (Vec::<&Item>::new(), BTreeSet::new());
    for item in items.iter().filter(|item| other.contains(item.text)) {
        let is_inside = spare.last().is_some_and(|last| item.range.start < last.range.end);
        let is_shadowed = item.name.is_some() && namesakes.get(&(item.block, item.name)) > Some(&1);
        match watched.contains(&item.block) {
            _ if is_inside || is_shadowed => {}
            true => spare.extend(is_closed(item.text).then_some(item)),
            false => watched.extend((!may_be_skipped(item.text)).then_some(item.block)),
        }
    }
    spare
}

/// Whether only blank lines part two items, and they are indented alike.
fn is_gap(source: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
    let indent = |range: &Range<usize>| source.get(..range.start)?.rsplit('\n').next();
    source.get(first.end..second.start).is_some_and(|gap| gap.trim().is_empty())
        && indent(first) == indent(second)
}

fn with_stubs<'r>(
    language: &dyn Language,
    source: &str,
    runs: impl Iterator<Item = &'r Range<usize>>,
) -> String {
    let (keyword, body) = language.conventions().empty_function;
    let (mut text, mut from) = (String::new(), 0);
    for (number, run) in runs.enumerate() {
        text.push_str(source.get(from..run.start).unwrap_or_default());
        text.push_str(&format!("{keyword} {STUB}{number}(){body}"));
        let lines =
            memchr::memchr_iter(b'\n', source.as_bytes().get(run.clone()).unwrap_or_default());
        text.push_str(&"\n".repeat(lines.count()));
        from = run.end;
    }
    text + source.get(from..).unwrap_or_default()
}

/// What looks like a test or a suite, in order, each from its first mark to its last line.
fn items<'t>(language: &dyn Language, source: &'t str) -> Vec<Item<'t>> {
    let mut items: Vec<Item> = Vec::new();
    // The lines that the current one is indented under: how far, where, and the item of each.
    let mut open: Vec<(usize, usize, Option<usize>)> = Vec::new();
    let (mut offset, mut end, mut marks) = (0, 0, None);
    for line in source.split_inclusive('\n').chain(["end"]) {
        let code = line.trim_start();
        let (indent, is_mark) = (line.len() - code.len(), is_only_marks(code));
        let start = offset + indent;
        offset += line.len();
        if code.is_empty()
            || code.starts_with("//")
            || (code.starts_with('#') && !code.starts_with("#["))
        {
            continue;
        }
        let continues = code.starts_with(['}', ')', ']', '{']);
        while let Some((_, _, item)) =
            open.pop_if(|(own, ..)| *own >= indent + usize::from(continues))
        {
            item.and_then(|at| items.get_mut(at)).into_iter().for_each(|item| item.range.end = end);
        }
        end = start + code.trim_end().len();
        if continues {
            continue;
        }
        let first = match marks {
            // The arguments of a mark.
            Some((own, _)) if own < indent => continue,
            Some((own, first)) if own == indent => first,
            _ => start,
        };
        marks = is_mark.then_some((indent, first));
        let head = source.get(first..end).filter(|_| !is_mark);
        let name = head.and_then(|head| language.test_on_line(head, code));
        let block = open.last().map(|&(_, start, _)| start);
        open.push((indent, start, name.map(|_| items.len())));
        let defined = name.filter(|_| language.blocks().is_none());
        items.extend(name.map(|_| Item { range: first..end, text: "", name: defined, block }));
    }
    items
        .iter_mut()
        .for_each(|item| item.text = source.get(item.range.clone()).unwrap_or_default());
    items
}

/// A decorator, attribute or annotation, without the item that it is on.
fn is_only_marks(line: &str) -> bool {
    let declares =
        || line.trim_end().ends_with([';', '}']) || line.contains(" void ") || line.contains(") {");
    (line.starts_with('@') || line.starts_with("#[")) && !declares()
}

/// No string or comment that starts in it runs on past its end.
fn is_closed(item: &str) -> bool {
    let count = |part| if item.contains(part) { item.matches(part).count() } else { 0 };
    ["\"\"\"", "'''", "`"].into_iter().all(|quote| count(quote).is_multiple_of(2))
        && count("/*") <= count("*/")
}

/// A test that is skipped already cannot show that a hook now skips its block.
fn may_be_skipped(item: &str) -> bool {
    let item = item.to_ascii_lowercase();
    ["skip", "ignore", "disabled", "xfail", "todo", "assume", "cfg"]
        .iter()
        .any(|it| item.contains(it))
}
