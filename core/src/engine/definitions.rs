//! What a file defines, and which of that is there to judge for tests.

use super::language::Language;
use super::syntax::{Kind, Node, has_word};
use crate::prelude::*;

/// No module has this name.
const PRODUCTION: &str = "(production)";

/// A function, class or constant of a file. A plain statement has no name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Definition<'t> {
    pub(crate) name: &'t str,
    pub(crate) node: &'t Node,
}

impl<'t> Definition<'t> {
    pub(crate) fn has_code(&self) -> bool {
        self.node.descendants().any(|it| it.kind == Kind::Function)
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        let is_name = |it: &Node| matches!(it.kind, Kind::Name | Kind::Member | Kind::Map);
        self.node.descendants().any(|it| match it.kind {
            Kind::Import => has_word(&it.text, name) || it.imported().text == name,
            _ => is_name(it) && bare(&it.text) == name,
        })
    }

    /// The function or class itself, also where it is the value of a constant.
    fn value(&self) -> &'t Node {
        let node = unmarked(self.node);
        if node.value().is_absent() { node } else { node.value() }
    }

    /// Whether it is a value that is written out. A version is the project's own, whoever reads it.
    pub(crate) fn is_data(&self) -> bool {
        let is_collection = |it: &Node| matches!(it.kind, Kind::List | Kind::Map);
        let is_scalar = matches!(self.value().kind, Kind::Number | Kind::Text)
            && !self.name.is_empty()
            && !self.name.starts_with("__")
            && !self.name.to_lowercase().contains("version");
        !self.has_code() && (is_scalar || self.value().descendants().any(is_collection))
    }
}

/// A macro's name without its `!`, and a method's as that of its type.
fn bare(name: &str) -> &str {
    name.split(['.', '!']).next().unwrap_or_default()
}

fn unmarked(node: &Node) -> &Node {
    if node.kind == Kind::Marked { node.body() } else { node }
}

/// A parsed file, with what it takes from the test libraries.
pub(crate) struct Outline<'t> {
    language: &'static dyn Language,
    tree: &'t Node,
    /// The names that stand for something of a test library here.
    from_kit: BTreeSet<&'t str>,
    /// It imports all of such a library.
    opens_kit: bool,
}

impl<'t> Outline<'t> {
    pub(crate) fn new(language: &'static dyn Language, tree: &'t Node) -> Self {
        let kit = language.test_kit();
        let mut from_kit: BTreeSet<_> = kit.globals.iter().copied().collect();
        let (mut imported, mut opens_kit) = (Vec::new(), false);
        for node in tree.descendants() {
            let bound = || node.target().descendants().map(|it| it.text.as_str());
            match module_of(language, node) {
                Some(module) if kit.has(module) && node.imported().text != "mock" => {
                    opens_kit |= node.imported().text == "*";
                    imported.extend(bound().map(bare));
                }
                _ if node.kind == Kind::Function => _ = from_kit.remove(node.text.as_str()),
                _ if node.kind == Kind::Assign => {}
                _ => bound().for_each(|name| _ = from_kit.remove(name)),
            }
        }
        from_kit.extend(imported.into_iter().filter(|name| !name.is_empty()));
        Self { language, tree, from_kit, opens_kit }
    }

    pub(crate) fn imports(&self) -> impl Iterator<Item = &'t Node> {
        self.tree.children.iter().filter(|item| self.is_import(item))
    }

    fn is_import(&self, item: &Node) -> bool {
        module_of(self.language, unmarked(item)).is_some()
    }

    /// All but the imports. What only groups definitions is looked into.
    pub(crate) fn definitions(&self) -> Vec<Definition<'t>> {
        let (mut found, mut pending) =
            (Vec::new(), Vec::from_iter(self.tree.children.iter().rev()));
        while let Some(node) = pending.pop() {
            match self.members(node) {
                _ if self.is_import(node) => {}
                Some(members) => pending.extend(members.iter().rev()),
                None => found.push(Definition { name: self.name(node), node }),
            }
        }
        found
    }

    fn name<'n>(&self, node: &'n Node) -> &'n str {
        let node = unmarked(node);
        match node.kind {
            Kind::Function | Kind::Class | Kind::Module => bare(&node.text),
            Kind::Declare => &node.target().text,
            Kind::Pair => &node.key().text,
            Kind::Assign => self.language.exported(node.target()).unwrap_or_default(),
            _ => "",
        }
    }

    fn members<'n>(&self, node: &'n Node) -> Option<&'n [Node]> {
        match node.kind {
            Kind::Class if self.language.semantics().file_is_its_class => {
                (!self.uses_runner(node)).then(|| node.statements())
            }
            Kind::Module if !node.body().is_absent() && !self.language.serves_runner(node) => {
                Some(node.statements())
            }
            Kind::Assign if self.name(node) == "default" && node.value().kind == Kind::Map => {
                Some(&node.value().children)
            }
            _ => None,
        }
    }

    /// The file with only its imports and the definitions that have one of `names`. The others are
    /// as if imported, so that their code is never entered.
    pub(crate) fn keeping(&self, names: &BTreeSet<String>) -> Node {
        Node { children: self.kept(&self.tree.children, names), ..Node::of(Kind::Block, []) }
    }

    fn kept(&self, items: &[Node], names: &BTreeSet<String>) -> Vec<Node> {
        let keep = |item: &Node| {
            let Some(members) = self.members(item) else {
                let name = self.name(item);
                return match item.kind {
                    _ if self.is_import(item) || names.contains(name) => Some(item.clone()),
                    _ if name.is_empty() => None,
                    Kind::Pair | Kind::Assign => {
                        let mut export = item.clone();
                        *export.children.last_mut()? = Node::leaf(Kind::Name, name);
                        Some(export)
                    }
                    _ => Some(Node::import(PRODUCTION, Some(name), Some(name)).at(item.span)),
                };
            };
            let mut group = item.clone();
            group.children.last_mut()?.children = self.kept(members, names);
            Some(group)
        };
        items.iter().filter_map(keep).collect()
    }

    /// Whether it takes the runner's handle, or is built on a test library.
    pub(crate) fn uses_runner(&self, item: &Node) -> bool {
        let kit = self.language.test_kit();
        let is_kits = |node: &Node| {
            let node = if node.kind == Kind::Call { node.callee() } else { node };
            let first = core::iter::successors(Some(node), |it| it.children.first()).last();
            let is_from_kit =
                |it: &Node| it.kind == Kind::Name && self.from_kit.contains(&*it.text);
            first.is_some_and(is_from_kit) && !kit.outside_tests.contains(&node.text.as_str())
        };
        let is_test = |node: &Node| self.language.only_declares_tests(node);
        let shows_it = |node: &Node| match node.kind {
            Kind::Parameter => self.language.conventions().harness_types.contains(&&*node.text),
            Kind::Call => is_kits(node) || (self.opens_kit && is_assertion(node)),
            _ => {
                node.marks().iter().chain(node.bases()).any(is_kits)
                    || (self.opens_kit && is_test(node))
            }
        };
        self.language.serves_runner(item) || item.descendants().any(shows_it)
    }

    /// Whether asserting is all that it does. Calling one of `checkers` counts as asserting.
    pub(crate) fn only_asserts(&self, definition: &Definition, checkers: &BTreeSet<&str>) -> bool {
        let value = definition.value();
        let is_method = value.kind == Kind::Class;
        let is_checker = |name: &str, function: &Node| {
            let asserts = |it: &Node| {
                is_assertion(it) || (it.kind == Kind::Call && checkers.contains(&*it.callee().text))
            };
            function.kind == Kind::Function
                && function_only_asserts(name, function, is_method, &asserts)
        };
        if !is_method {
            return is_checker(definition.name, value)
                || (self.language.only_declares_tests(value) && has_assertion(value));
        }
        let methods = || value.statements().iter().filter(|it| it.kind == Kind::Function);
        let is_test = |it: &Node| self.language.only_declares_tests(it) && has_assertion(it);
        let only_gives_itself = |it: &Node| match it.statements() {
            [only] => only.kind == Kind::Return && is_receiver(it, only.value()),
            _ => false,
        };
        let others = || methods().filter(|it| !is_constructor(&it.text) && !only_gives_itself(it));
        methods().any(is_test)
            || (others().next().is_some() && others().all(|it| is_checker(&it.text, it)))
    }
}

/// The module that an item imports or requires.
fn module_of<'n>(language: &dyn Language, item: &'n Node) -> Option<&'n str> {
    match item.kind {
        Kind::Import => Some(&item.text),
        Kind::Declare => [item.value(), item.value().object()]
            .into_iter()
            .find_map(|value| language.required(value)),
        _ => None,
    }
}

pub(crate) fn is_constructor(name: &str) -> bool {
    matches!(name, "__init__" | "<init>" | "constructor" | "new")
}

/// Where the receiver is a parameter, it may have any name.
fn is_receiver(method: &Node, value: &Node) -> bool {
    let first = method.parameters().first().map(Node::target);
    let is_first = || {
        first == Some(value)
            && method.descendants().any(|it| it.kind == Kind::Member && it.object() == value)
    };
    value.kind == Kind::Name && (matches!(value.text.as_str(), "self" | "this") || is_first())
}

fn has_assertion(node: &Node) -> bool {
    node.descendants().any(is_assertion)
}

fn is_assertion(node: &Node) -> bool {
    match node.kind {
        Kind::Assert => true,
        Kind::Throw => node.descendants().any(|it| it.text.starts_with("Assertion")),
        Kind::Call => node.callee().dotted().is_some_and(|callee| {
            callee != "console.assert" && callee.split('.').any(|it| it.starts_with("assert"))
        }),
        _ => false,
    }
}

/// A function with a precondition asserts too, but goes on to give a value or to change something.
/// Its name can only excuse such steps: it never makes a helper of one that cannot fail.
fn function_only_asserts(
    name: &str,
    function: &Node,
    is_method: bool,
    asserts: &dyn Fn(&Node) -> bool,
) -> bool {
    let name = name.trim_start_matches('_').to_lowercase();
    let is_named = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let all = || function.body().descendants();
    if is_named(&["assert", "expect"]) {
        let fails = |it: &Node| it.kind == Kind::Throw || it.text.starts_with("panic");
        return all().any(|it| asserts(it) || fails(it) || it.text.starts_with("assert"));
    }
    let gives_nothing = |value: &Node| match value.kind {
        Kind::Absent => true,
        Kind::Name if is_method => is_receiver(function, value),
        Kind::Name => matches!(value.text.as_str(), "self" | "this"),
        Kind::Constant => value.text == "true",
        Kind::List => value.text == "tuple" && value.children.is_empty(),
        Kind::If | Kind::Block | Kind::For => value.descendants().any(asserts),
        _ => asserts(value),
    };
    let acts = |node: &Node| match node.kind {
        Kind::Yield => !node.children.is_empty(),
        Kind::Return => !gives_nothing(node.value()),
        Kind::Assign | Kind::Declare => {
            matches!(node.target().kind, Kind::Member | Kind::Index | Kind::Unary)
        }
        Kind::Block if !is_named(&["check", "verify", "should", "must"]) => {
            let is_step = |it: &Node| matches!(it.kind, Kind::Call | Kind::Await);
            node.children.iter().any(|it| is_step(it) && !it.descendants().any(asserts))
        }
        _ => false,
    };
    let mut own = vec![function.body()];
    while let Some(node) = own.pop() {
        if acts(node) {
            return false;
        }
        own.extend(node.children.iter().filter(|it| it.kind != Kind::Function));
    }
    all().any(asserts)
}
