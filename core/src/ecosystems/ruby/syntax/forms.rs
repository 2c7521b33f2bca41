//! Spells out what Ruby and its test libraries abbreviate.
//!
//! | Written | Read as |
//! |---|---|
//! | `let(:a) { b }`, `subject { b }` | a method with the mark [`LET`] |
//! | `shared_examples "a" do` | a method that declares tests |
//! | `it_behaves_like "a"` | a suite that calls it |
//! | `describe A do` | a suite that defines `described_class` and `subject` |
//! | `setup do` in a class | `def setup` |
//! | `is_expected`, `should` | the same about `subject` |
//! | a helper's last statement | its `return` |

use super::calls::{given_as_block, plain, take_block};
use super::definitions::unqualified;
use super::expectations::{defined_matcher, expectation, old_should};
use super::{block_of, member, name};
use crate::ecosystems::ruby::blocks::{is_declarer, is_suite};
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node, Span};
use crate::prelude::*;

/// Marks a method whose value is worked out once for each test.
pub(in crate::ecosystems::ruby) const LET: &str = "let";
pub(in crate::ecosystems::ruby) const PRIVATE: &str = "private";
/// Starts the name of the method that holds shared examples.
pub(in crate::ecosystems::ruby) const SHARED: &str = "shared ";

/// What a statement stands directly in.
#[derive(Clone, Copy, PartialEq)]
enum Around {
    File,
    Class,
    Suite,
    Code,
}

pub(super) fn spell_out(file: Node) -> Node {
    let mut file = rewrite(file, Around::File);
    file.children = join_classes(file.children);
    file
}

fn rewrite(node: Node, around: Around) -> Node {
    let span = node.span;
    let mut node = match node.kind {
        Kind::Call => call(node, around),
        Kind::Binary if listed("should should_not", &node.left().callee().text) => {
            old_should(inside(node, Around::Code))
        }
        Kind::Function => function(node, around),
        Kind::Class => class(node),
        _ => inside(node, around),
    };
    if node.kind == Kind::Block && !node.is_group() {
        node.children = Node::block(node.children).children;
    }
    node.at(span)
}

fn inside(mut node: Node, around: Around) -> Node {
    node.children = node.children.into_iter().map(|it| rewrite(it, around)).collect();
    node
}

fn statements_of(definition: &mut Node) -> Option<&mut Vec<Node>> {
    definition.children.last_mut().map(|body| &mut body.children)
}

fn function(node: Node, around: Around) -> Node {
    let is_hook = listed("setup teardown", &node.text) && node.parameters().is_empty();
    // A helper may be called `test_user`.
    let asserts = |it: &Node| {
        ["assert", "refute", "must_", "wont_"].iter().any(|word| it.text.starts_with(word))
    };
    let is_test = node.text.starts_with("test_")
        && node.descendants().any(asserts)
        && node.parameters().is_empty();
    // The block of a loop among tests declares more of them.
    let is_loop = node.text.is_empty() && around == Around::Suite;
    let mut node = inside(node, if is_loop { Around::Suite } else { Around::Code });
    match node.text.as_str() {
        _ if is_test || (is_hook && around != Around::Suite) => node,
        _ if is_hook => {
            let hook = hook(&node.text, &node.text, node.span);
            Node::group([node, hook])
        }
        "" => returning(node),
        _ => {
            let overridden = bind_super(&mut node);
            Node::group([overridden, returning(node)])
        }
    }
}

/// A `hook` that only calls `method`.
fn hook(hook: &str, method: &str, span: Span) -> Node {
    let body = Node::block([plain(method, Vec::new()).at(span)]);
    plain(hook, vec![given_as_block(closure(body, span))]).at(span)
}

fn closure(body: Node, span: Span) -> Node {
    Node::function("", Vec::new(), Vec::new(), body).at(span)
}

fn returning(mut function: Node) -> Node {
    function.children.last_mut().into_iter().for_each(give_back);
    function
}

/// Puts a `return` wherever `node` gets its value.
fn give_back(node: &mut Node) {
    let has_blocks = node.children.get(1).is_some_and(|it| it.kind == Kind::Block);
    match node.kind {
        Kind::Return | Kind::Throw | Kind::Break | Kind::For | Kind::While => {}
        Kind::Block => node.children.last_mut().into_iter().for_each(give_back),
        Kind::Try => node.children.first_mut().into_iter().for_each(give_back),
        Kind::If if has_blocks => {
            node.children.chunks_mut(2).filter_map(<[_]>::last_mut).for_each(give_back);
        }
        Kind::Absent => *node = Node::returning(Node::leaf(Kind::Constant, "null")),
        _ => {
            let value = core::mem::replace(node, Node::absent());
            let span = value.span;
            *node = Node::of(Kind::Return, [value]).at(span);
        }
    }
}

/// Gives the statement that keeps the method which this one overrides, for its `super` to call.
fn bind_super(method: &mut Node) -> Node {
    let (alias, mut is_used) = (format!("super {}", method.text), false);
    let own = name(&method.text);
    let mut pending = vec![method];
    while let Some(node) = pending.pop() {
        if node.is_named("super") {
            (node.text, is_used) = (alias.clone(), true);
        }
        pending.extend(&mut node.children);
    }
    if is_used { Node::of(Kind::Declare, [name(&alias), own]) } else { Node::absent() }
}

/// Marks the private methods, in which no runner looks for tests.
fn class(mut node: Node) -> Node {
    let written = statements_of(&mut node).map(core::mem::take).unwrap_or_default();
    let (mut members, mut is_private) = (Vec::<Node>::new(), false);
    let hide = |method: &mut Node| {
        let marks = method.children.first_mut().filter(|_| method.kind == Kind::Function);
        marks.into_iter().for_each(|marks| marks.children.push(name(PRIVATE)));
    };
    for mut statement in written {
        let word = statement.callee().dotted().unwrap_or_default();
        if !listed("private protected public module_function", &word) {
            if is_private {
                hide(&mut statement);
            }
            members.push(statement);
            continue;
        }
        let hides = listed("private protected", &word);
        is_private = if statement.arguments().is_empty() { hides } else { is_private };
        for argument in statement.children.into_iter().skip(1) {
            let named = argument.text.clone();
            members.extend((argument.kind != Kind::Text).then_some(argument));
            members.iter_mut().filter(|it| hides && it.text == named).for_each(hide);
        }
    }
    statements_of(&mut node).into_iter().for_each(|body| *body = core::mem::take(&mut members));
    inside(node, Around::Class)
}

/// Moves what a later `class A` adds into the first.
fn join_classes(items: Vec<Node>) -> Vec<Node> {
    let (mut joined, mut places) = (Vec::<Node>::new(), BTreeMap::new());
    for mut item in items {
        let key = (item.kind == Kind::Class).then(|| (item.text.clone(), item.detail.clone()));
        let place = key.map(|key| *places.entry(key).or_insert(joined.len()));
        match place.and_then(|at| joined.get_mut(at)).and_then(statements_of) {
            Some(first) => first.append(statements_of(&mut item).unwrap_or(&mut Vec::new())),
            None => joined.push(item),
        }
    }
    joined
}

fn call(mut node: Node, around: Around) -> Node {
    let is_own = node.callee().kind == Kind::Name || node.receiver().is_named("RSpec");
    let has_block = block_of(&node).kind == Kind::Function;
    let (word, span) = (node.callee().text.clone(), node.span);
    let title = Some(node.argument(0)).filter(|it| it.kind == Kind::Text).map(|it| it.text.clone());
    let subject = || plain("subject", Vec::new()).at(span);
    match (word.as_str(), title) {
        ("to" | "not_to" | "to_not", _) => expectation(inside(node, around)),
        ("include" | "extend" | "prepend", _) if around != Around::Code || !is_own => {
            let modules = node.children.split_off(1).into_iter().map(unqualified);
            node.children.extend(modules);
            inside(node, around)
        }
        // The engine runs a function that stands last among the arguments.
        ("configure" | "aggregate_failures", _) if is_own && has_block => {
            let block = take_block(&mut node);
            node.children.push(block);
            inside(node, around)
        }
        ("define" | "matcher", _)
            if (is_own || node.receiver().text == "Matchers")
                && let Some(method) = defined_matcher(&node) =>
        {
            function(method, Around::Code)
        }
        _ if !is_own => inside(node, around),
        ("satisfy", _) if has_block => function(take_block(&mut node), Around::Code),
        ("is_expected", _) => plain("expect", vec![subject()]),
        ("should" | "should_not", _) if !has_block => {
            Node::call(member(subject(), &word), inside(node, around).children.into_iter().skip(1))
        }
        ("let" | "let!", Some(title)) if has_block => fixture(node, &[&title]),
        ("subject" | "subject!", Some(title)) if has_block => fixture(node, &[&title, "subject"]),
        ("subject" | "subject!", None) if has_block => fixture(node, &["subject"]),
        ("setup" | "before", _) if has_block && around == Around::Class => {
            inside(as_method(&mut node, "setup"), Around::Code)
        }
        ("teardown" | "after", _) if has_block && around == Around::Class => {
            inside(as_method(&mut node, "teardown"), Around::Code)
        }
        ("shared_examples" | "shared_examples_for" | "shared_context", Some(title))
            if has_block && node.arguments().len() == 2 =>
        {
            inside(as_method(&mut node, &shared(&title)), Around::Suite)
        }
        ("include_examples" | "include_context", Some(title)) => {
            Node::group(included(node, &title))
        }
        ("it_behaves_like" | "it_should_behave_like", Some(title)) => {
            let body = closure(Node::block(included(node, &title)), span);
            let title = Node::leaf(Kind::Text, format!("behaves like {title}"));
            plain("describe", vec![title, given_as_block(body)])
        }
        _ if has_block && is_declarer(&word) => declaration(node, around),
        _ => inside(node, around),
    }
}

fn as_method(call: &mut Node, name: &str) -> Node {
    Node { text: name.replace('.', " "), ..take_block(call) }.at(call.span)
}

fn shared(title: &str) -> String {
    format!("{SHARED}{}", title.replace('.', " "))
}

/// A `let` or `subject` under each of `names`. With a `!`, it is worked out before each test.
fn fixture(mut call: Node, names: &[&str]) -> Node {
    let (first, span) = (names.first().copied().unwrap_or_default(), call.span);
    let mut method = as_method(&mut call, first);
    method.children.first_mut().into_iter().for_each(|marks| marks.children.push(name(LET)));
    let mut parts = vec![function(method, Around::Code)];
    parts.extend(
        names.iter().skip(1).map(|other| constant(other, plain(first, Vec::new()).at(span))),
    );
    parts.extend(call.callee().text.ends_with('!').then(|| hook("before", first, span)));
    Node::group(parts)
}

/// A method that only gives `value`.
fn constant(name: &str, value: Node) -> Node {
    let span = value.span;
    Node::function(name, Vec::new(), Vec::new(), Node::returning(value)).at(span)
}

/// The call of shared examples, and then what its block adds to them.
fn included(mut call: Node, title: &str) -> Vec<Node> {
    let block = inside(take_block(&mut call), Around::Suite);
    let span = call.span;
    let arguments = inside(call, Around::Code).children.into_iter().skip(2).collect();
    [vec![plain(&shared(title), arguments).at(span)], block.statements().to_vec()].concat()
}

/// A test, a suite or a hook. Nothing uses the value of its block.
fn declaration(mut call: Node, around: Around) -> Node {
    let is_suite = is_suite(&call.callee().text);
    let mut block =
        inside(take_block(&mut call), if is_suite { Around::Suite } else { Around::Code });
    let class = call.argument(0);
    if is_suite && class.dotted().is_some() && class.text.starts_with(char::is_uppercase) {
        let new = Node::call(plain("described_class", Vec::new()), []).at(class.span);
        let subject = (around == Around::File).then(|| constant("subject", new));
        let implied = [constant("described_class", class.clone())].into_iter().chain(subject);
        statements_of(&mut block).map(|body| body.splice(..0, implied));
    }
    let mut call = inside(call, Around::Code);
    call.children.push(given_as_block(block));
    call
}
