//! The lines outside a test that it relies on, such as constants, helpers and set-up. They are found
//! by name, which is good enough for showing a change, and settles nothing.

use core::ops::Range;

use super::Sides;
use crate::base::path::ProjectPath;
use crate::engine::library::{Library, Parsed};
use crate::engine::model::{Place, Test};
use crate::engine::syntax::{Kind, Node, Span, words};
use crate::prelude::*;

/// The parts of one side's files that are no test and hold none.
pub(crate) struct Surroundings<'s> {
    library: &'s Library,
    parts: Vec<Part<'s>>,
    /// The parts that define each name. Those that define none are under the empty one.
    by_name: BTreeMap<&'s str, Vec<usize>>,
}

struct Part<'s> {
    file: &'s Parsed,
    node: &'s Node,
    /// The file, class or suite that it stands in.
    scope: Span,
}

impl<'s> Surroundings<'s> {
    pub(crate) fn of_both(sides: &'s Sides) -> [Self; 2] {
        [Self::new(&sides.before, &sides.old_tests), Self::new(&sides.after, &sides.new_tests)]
    }

    fn new(library: &'s Library, tests: &[Test]) -> Self {
        let places: BTreeSet<_> = tests.iter().map(|it| (it.place.path(), it.place.span)).collect();
        let mut all = Self { library, parts: Vec::new(), by_name: BTreeMap::new() };
        for file in library.parsed() {
            let first_test_in = |Span { start, end }| {
                let from = (&file.source.path, Span { start, end: start });
                places.range(from..(from.0, Span { start: end, end })).next().map(|it| it.1)
            };
            let whole = Span { start: 0, end: u32::MAX };
            let mut pending = Vec::from_iter(file.tree.children.iter().map(|it| (it, whole)));
            while let Some((node, scope)) = pending.pop() {
                let span = node.span;
                let is_placed = span.start < span.end;
                match is_placed.then(|| first_test_in(span)) {
                    Some(Some(test)) if test.start == span.start && test.end + 1 >= span.end => {}
                    Some(None) => {
                        let names = defined_names(node);
                        let names = if names.is_empty() { vec![""] } else { names };
                        for name in names {
                            all.by_name.entry(name).or_default().push(all.parts.len());
                        }
                        all.parts.push(Part { file, node, scope });
                    }
                    _ => {
                        let scope = if is_placed { span } else { scope };
                        pending.extend(node.children.iter().map(|child| (child, scope)));
                    }
                }
            }
        }
        all
    }

    /// The lines of each file that `test` names, that those name in turn, or that run around it.
    /// `other` is the other side.
    pub(crate) fn of(
        &self,
        test: &Test,
        other: &Self,
    ) -> BTreeMap<&'s ProjectPath, Vec<Range<u32>>> {
        let places = || [&test.place].into_iter().chain(test.helpers.iter().map(|(_, it)| it));
        let homes = BTreeSet::from_iter(places().map(Place::path));
        let files = homes.iter().filter_map(|path| self.library.get(path).ok());
        let imported = BTreeSet::from_iter(files.flat_map(|file| file.links.paths()));

        let mut names: BTreeSet<_> = places().flat_map(|it| words(it.text())).chain([""]).collect();
        let mut pending = Vec::from_iter(names.iter().copied());
        let mut lines: BTreeMap<_, Vec<_>> = BTreeMap::new();
        while let Some(name) = pending.pop() {
            for part @ Part { file, node, .. } in self.named(name) {
                let (source, Span { start, end }) = (&file.source, node.span);
                let is_in_sight = places().any(|place| part.is_around(place))
                    || (!name.is_empty()
                        && node.kind != Kind::Import
                        && imported.contains(&source.path));
                if is_in_sight && (node.kind != Kind::Import || other.rebinds(name, part)) {
                    let range = source.line(start)..source.line(end - 1) + 1;
                    lines.entry(&source.path).or_default().push(range);
                    pending
                        .extend(words(node.span.text(&source.text)).filter(|it| names.insert(it)));
                }
            }
        }
        lines
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Part<'s>> + use<'_, 's> {
        self.by_name.get(name).into_iter().flatten().filter_map(|&at| self.parts.get(at))
    }

    /// An import that comes or goes with the use of its name is not worth showing.
    fn rebinds(&self, name: &str, import: &Part) -> bool {
        let in_file =
            || self.named(name).filter(|it| it.file.source.path == import.file.source.path);
        (name.is_empty() || in_file().next().is_some())
            && in_file().all(|it| it.node != import.node)
    }
}

impl Part<'_> {
    fn is_around(&self, place: &Place) -> bool {
        self.file.source.path == *place.path()
            && (self.scope.start..self.scope.end).contains(&place.span.start)
    }
}

fn defined_names(node: &Node) -> Vec<&str> {
    let node = if node.kind == Kind::Marked { node.body() } else { node };
    match node.kind {
        Kind::Function | Kind::Class | Kind::Module => words(&node.text).collect(),
        _ => node.target().descendants().flat_map(|it| words(&it.text)).collect(),
    }
}
