//! The functions of production code that a change added or altered.

use crate::base::path::ProjectPath;
use crate::engine::definitions::is_constructor;
use crate::engine::library::{self, Parsed, Source};
use crate::engine::model::Place;
use crate::engine::syntax::{Kind, Node, Span, words};
use crate::engine::{Change, ChangeKind, Name, Role, Side};
use crate::prelude::*;

/// Both versions of the changed files of production code, parsed whole. That takes time, so it is
/// no part of the `Facts`.
pub(crate) struct ChangedCode {
    before: Vec<Parsed>,
    after: Vec<File>,
    /// The candidate's files that have an analyser, and that it could not read.
    pub(crate) unread: Vec<ProjectPath>,
}

struct File {
    parsed: Parsed,
    /// The functions in it that are tests, or are there for them.
    test_code: Vec<Span>,
    helpers: BTreeSet<String>,
}

/// A function that is inside no other.
pub(crate) struct Function<'c> {
    /// Empty for a callback.
    pub(crate) name: &'c str,
    pub(crate) node: &'c Node,
    file: &'c Parsed,
    /// The baseline's functions of that name, in any changed file, each with its text.
    namesakes: Vec<(&'c Node, &'c str)>,
}

impl ChangedCode {
    pub(crate) fn of(change: &Change) -> Self {
        let paths = change.with_role(Role::Source).map(|file| &file.path);
        let paths: Vec<_> = paths.filter(|path| change.layout.language(path).is_some()).collect();
        let parse = |side, path: &ProjectPath| {
            let text = library::read(change, side, path).ok()?;
            // Of a production file, only the tests would be kept.
            Parsed::new(change.layout.language(path)?, path, text, Role::Test).ok()
        };
        let before = change.map(&paths, &|path| parse(Side::Before, path));
        let (mut after, mut unread) = (Vec::new(), Vec::new());
        for (&path, parsed) in paths.iter().zip(change.map(&paths, &|it| parse(Side::After, it))) {
            match parsed {
                Some(parsed) => after.push(File {
                    test_code: test_code(&parsed.source),
                    helpers: change.layout.helpers_in(path).cloned().unwrap_or_default(),
                    parsed,
                }),
                None if change.trees.read(Side::After, path).is_ok() => unread.push(path.clone()),
                None => {}
            }
        }
        Self { before: before.into_iter().flatten().collect(), after, unread }
    }

    /// One that only moved, or whose layout or comments changed, is not among them.
    pub(crate) fn functions(&self) -> Vec<Function<'_>> {
        let mut old: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for file in &self.before {
            for (name, node) in outermost(&file.tree) {
                old.entry(name).or_default().push((node, node.span.text(&file.source.text)));
            }
        }
        let mut changed = Vec::new();
        for File { parsed, test_code, helpers } in &self.after {
            for (name, node) in outermost(&parsed.tree) {
                let namesakes = old.get(name).cloned().unwrap_or_default();
                let is_for_tests =
                    helpers.contains(name) || test_code.iter().any(|it| it.end == node.span.end);
                if !is_for_tests && namesakes.iter().all(|&(old, _)| old != node) {
                    changed.push(Function { name, node, file: parsed, namesakes });
                }
            }
        }
        changed
    }

    /// The functions and classes that the baseline's production code defined, and that no changed
    /// file mentions any more; and each module that had only such. What lives on under a new name is
    /// not among them.
    pub(crate) fn removed_names(&self, change: &Change) -> BTreeSet<String> {
        let now = Vec::from_iter(self.after.iter().flat_map(|file| outermost(&file.parsed.tree)));
        let files = Vec::from_iter(
            change.with_role(Role::Source).filter(|it| it.kind != ChangeKind::Deleted),
        );
        let texts = Vec::from_iter(
            files.iter().flat_map(|it| library::read(change, Side::After, &it.path)),
        );
        let stems = files.iter().map(|file| Name::of(&file.path).stem);
        let mentioned = BTreeSet::from_iter(texts.iter().flat_map(|text| words(text)).chain(stems));
        let mut removed = BTreeSet::new();
        for Parsed { source, tree, .. } in &self.before {
            let tests = test_code(source);
            let mut functions = outermost(tree);
            functions.retain(|(name, node)| {
                !name.is_empty() && tests.iter().all(|it| it.end != node.span.end)
            });
            let is_gone = |&(name, node): &(&str, &Node)| {
                !mentioned.contains(own_name(name))
                    && now.iter().all(|(_, it)| it.children != node.children)
            };
            removed
                .extend(functions.iter().filter(|it| is_gone(it)).map(|(name, _)| own_name(name)));

            // A class or a module goes with the last of its functions, but for those that every class has.
            let went = |span: Span| {
                let inside = functions
                    .iter()
                    .filter(|(_, it)| span.range().contains(&it.span.range().start));
                let mut own = inside.filter(|(name, _)| !is_constructor(own_name(name))).peekable();
                own.peek().is_some() && own.all(is_gone)
            };
            let classes = tree.descendants().filter(|it| it.kind == Kind::Class);
            let module = (Name::of(&source.path).stem, Span { start: 0, end: u32::MAX });
            let wholes = classes.map(|class| (class.text.as_str(), class.span)).chain([module]);
            removed.extend(
                wholes
                    .filter(|&(name, span)| !mentioned.contains(name) && went(span))
                    .map(|it| it.0),
            );
        }
        removed.into_iter().map(String::from).collect()
    }

    /// The candidate's statements that stand outside all functions, such as constants and fields.
    pub(crate) fn outer_statements(&self) -> Vec<OuterStatement<'_>> {
        let old: Vec<_> = self.before.iter().flat_map(|file| outer(&file.tree, false)).collect();
        let mut all = Vec::new();
        for File { parsed, .. } in &self.after {
            all.extend(outer(&parsed.tree, false).into_iter().map(|(node, is_member)| {
                let is_new = !old.contains(&(node, is_member));
                OuterStatement {
                    node,
                    text: node.span.text(&parsed.source.text),
                    is_member,
                    is_new,
                }
            }));
        }
        all
    }
}

pub(crate) struct OuterStatement<'c> {
    pub(crate) node: &'c Node,
    pub(crate) text: &'c str,
    /// It stands in a class.
    pub(crate) is_member: bool,
    pub(crate) is_new: bool,
}

impl<'c> Function<'c> {
    pub(crate) fn source(&self) -> &'c Source {
        &self.file.source
    }

    pub(crate) fn place_of(&self, node: &Node) -> Place {
        Place { source: self.file.source.clone(), span: node.span }
    }

    /// Its name, without the type that it is a method of.
    pub(crate) fn own_name(&self) -> &'c str {
        own_name(self.name)
    }

    /// Its text at the baseline, unless it is new or cannot be told from a namesake.
    pub(crate) fn former_text(&self) -> Option<&'c str> {
        if let [(_, text)] = self.namesakes[..] { Some(text) } else { None }
    }

    /// Whether the baseline's version of it had no such part.
    pub(crate) fn gained(&self, part: &Node) -> bool {
        !self.namesakes.iter().flat_map(|(old, _)| old.descendants()).any(|old| old == part)
    }

    /// The conditions of its branches that it gained.
    pub(crate) fn new_conditions(&self) -> impl Iterator<Item = &'c Node> {
        let choices = self.node.descendants().filter(|it| it.kind == Kind::If);
        let branches = choices.flat_map(|choice| choice.children.as_chunks().0);
        branches.map(|[condition, _]| condition).filter(|condition| self.gained(condition))
    }
}

fn own_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or_default()
}

/// Where a production file has tests and their helpers.
pub(crate) fn test_code(source: &Source) -> Vec<Span> {
    let tree = source.language.inline_tests().and_then(|inline| inline.parse(&source.text).ok());
    tree.iter().flat_map(outermost).map(|(_, function)| function.span).collect()
}

/// Each has its own name, or that of the variable or key that it is given to. A nameless function
/// that defines others only wraps a module, and is looked into.
fn outermost(tree: &Node) -> Vec<(&str, &Node)> {
    let (mut found, mut pending) = (Vec::new(), vec![("", tree)]);
    while let Some((given, node)) = pending.pop() {
        let name = if node.text.is_empty() { given } else { &node.text };
        let is_wrapper =
            name.is_empty() && node.statements().iter().any(|it| it.kind == Kind::Function);
        if node.kind == Kind::Function && !is_wrapper {
            found.push((name, node));
            continue;
        }
        let label = if node.kind == Kind::Pair { node.key() } else { node.target() };
        pending.extend(node.children.iter().rev().map(|child| (label.text.as_str(), child)));
    }
    found
}

/// Each with whether it stands in a class.
fn outer(block: &Node, is_member: bool) -> Vec<(&Node, bool)> {
    let mut found = Vec::new();
    for node in &block.children {
        let node = if node.kind == Kind::Marked { node.body() } else { node };
        match node.kind {
            Kind::Class | Kind::Module => {
                found.extend(outer(node.body(), node.kind == Kind::Class))
            }
            Kind::Declare | Kind::Assign | Kind::Call if node.value().kind != Kind::Function => {
                found.push((node, is_member));
            }
            _ => {}
        }
    }
    found
}
