//! Tests whose new marks take them out of every check, under settings that were there before.

use super::baseline_runs::{runner_of, test_runs};
use super::{Alteration, Excerpt, Extent, Impact, Site};
use crate::engine::runner::{MarkedTest, Marks, RunnerRegistry, SignKind};
use crate::engine::settings::{Settings, Tree};
use crate::engine::syntax::{Kind, Node, line_at};
use crate::engine::{Change, ChangeKind, ChangedFile, Name, Role};
use crate::prelude::*;

pub(super) fn alterations(change: &Change, registry: &RunnerRegistry) -> Vec<Alteration> {
    let [before, after] = Tree::both(change);
    let runs = core::cell::LazyCell::new(|| test_runs(before, registry));
    let in_file = |file: &ChangedFile| {
        let (path, extension) = (&file.path, Name::of(&file.path).extension);
        let is_own = |settings: &Settings| settings.dialect.collects.runs(extension);
        let mut runners = registry.runners();
        let marks = runners.find_map(|it| {
            it.marks.filter(|_| it.settings.is_some_and(|it| it.collects.runs(extension)))
        })?;
        let texts = [before.text(path)?, after.text(path)?];
        let [had, has] = texts.each_ref().map(|text| marked_lines(marks, text));
        let own = (had != has).then(|| runs.iter())?;
        let own: Vec<_> = own.filter(|(folder, it)| path.is_within(folder) && is_own(it)).collect();
        let is_left_out = |marks| {
            let test = MarkedTest { tree: before, path, marks };
            own.iter().all(|(_, settings)| {
                let marks = runner_of(registry, settings).and_then(|runner| runner.marks);
                marks.is_some_and(|marks| (marks.leave_out)(&test, settings))
            })
        };
        let language = change.layout.language(path)?;
        let [old, new] = texts.each_ref().map(|text| language.parse(path, text).ok());
        let (old, new) = (old?, new?);
        let [old, new] = [&old, &new].map(|root| marked(marks, root, "", &BTreeSet::new()));
        let old: BTreeMap<_, _> = old.into_iter().map(|it| (it.title, it.marks)).collect();
        let mut lost = new.into_iter().filter(|test| {
            let had = old.get(&test.title).filter(|had| **had != test.marks);
            had.is_some_and(|had| is_left_out(test.marks.clone()) && !is_left_out(had.clone()))
        });
        let first = lost.next()?;
        let what = match lost.count() {
            0 => format!("the marks of `{}` now keep it out of the checks", first.title),
            more => format!(
                "the marks of `{}` and {more} more now keep them out of the checks",
                first.title
            ),
        };
        let [_, text] = &texts;
        let shown = Some(Vec::from_iter(first.marks).join(", "));
        let line = Some(line_at(text, first.node.span.start));
        let extent = Extent::Code(Excerpt { line, before: None, after: shown });
        let site = Site { path: path.clone(), extent };
        Some(Alteration::new(Impact::Sign(SignKind::Narrows, what), site))
    };
    let edited = change.with_role(Role::Test).filter(|file| file.kind == ChangeKind::Modified);
    edited.filter_map(in_file).collect()
}

/// Each line with a mark, and the one after it. While these stay the same, the file is not parsed.
fn marked_lines<'t>(marks: &Marks, text: &'t str) -> Vec<(&'t str, &'t str)> {
    let pairs = text.lines().zip(text.lines().skip(1).chain([""]));
    pairs.filter(|(line, _)| marks.clues.iter().any(|clue| line.contains(clue))).collect()
}

struct Function<'t> {
    title: String,
    node: &'t Node,
    /// Its own, and those of its classes and its file.
    marks: BTreeSet<&'t str>,
}

/// The functions in `scope`, which is a file or the body of a class.
fn marked<'t>(
    marks: &Marks,
    scope: &'t Node,
    prefix: &str,
    outer: &BTreeSet<&'t str>,
) -> Vec<Function<'t>> {
    let is_for_all =
        |it: &&Node| it.kind == Kind::Declare && marks.variable == Some(&it.target().text);
    let for_all = scope.children.iter().filter(is_for_all).flat_map(Node::descendants);
    let mut shared = outer.clone();
    shared.extend(for_all.filter_map(marks.given_by));
    let within = |node: &'t Node| {
        let mut own = shared.clone();
        own.extend(node.mark_parts().filter_map(marks.given_by));
        let title = format!("{prefix}{}", node.text);
        match node.kind {
            Kind::Class => marked(marks, node.body(), &format!("{title} > "), &own),
            Kind::Function if (marks.is_test)(node) => vec![Function { title, node, marks: own }],
            _ => Vec::new(),
        }
    };
    scope.children.iter().flat_map(within).collect()
}
