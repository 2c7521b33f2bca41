//! Calls, with their arguments and blocks.

use super::{BLOCK, Ruby, member, name};
use crate::engine::syntax::concrete::{Concrete, Lower, named};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

impl Ruby<'_> {
    pub(super) fn call(&self, node: Concrete) -> Node {
        let receiver = self.field(node, "receiver");
        let method = node.child_by_field_name("method").map_or("call", |it| self.taken(it));
        let mut arguments = self.arguments(node.child_by_field_name("arguments"));
        let block = node.child_by_field_name("block").map(|it| self.lower(it));
        let is_variable = receiver.kind == Kind::Name && self.is_local(&receiver.text);
        match (method, block) {
            ("lambda" | "proc", Some(block)) if receiver.is_absent() => return unplaced(block),
            ("times", Some(block)) if let Some(counts) = numbers(0, &receiver, false) => {
                return iteration(counts, "each", block);
            }
            (_, Some(block)) if arguments.is_empty() && is_iteration(method, &receiver) => {
                return iteration(receiver, method, block);
            }
            (_, block) => arguments.extend(block.map(given_as_block)),
        }
        match method {
            _ if receiver.is_absent() => plain(method, arguments),
            "freeze" if arguments.is_empty() => receiver,
            "new" => Node::call(receiver, arguments),
            "call" if is_variable => Node::call(receiver, arguments),
            _ => Node::call(member(receiver, method), arguments),
        }
    }

    /// The items of a list of arguments, with the named ones as one table.
    pub(super) fn arguments(&self, list: Option<Concrete>) -> Vec<Node> {
        let (mut items, mut pairs, mut block) = (Vec::new(), Vec::new(), None);
        for item in list.map(named).unwrap_or_default() {
            match item.kind() {
                "pair" | "hash_splat_argument" => pairs.push(self.lower(item)),
                "block_argument" => block = Some(self.passed_block(item)),
                _ => items.push(self.lower(item)),
            }
        }
        items.extend((!pairs.is_empty()).then(|| Node::of(Kind::Map, pairs)));
        items.extend(block.map(given_as_block));
        items
    }

    /// `&action`, `&` or `&:name`.
    fn passed_block(&self, node: Concrete) -> Node {
        self.pass_over(Some(node));
        match self.first(node) {
            own if own.is_absent() => name(BLOCK),
            symbol if symbol.kind == Kind::Text => {
                let body = Node::block([Node::call(member(name("_1"), &symbol.text), [])]);
                let item = Node::of(Kind::Parameter, [name("_1")]);
                Node::function("", Vec::new(), vec![item], body).at(symbol.span)
            }
            value => value,
        }
    }
}

/// A call with no receiver.
pub(super) fn plain(method: &str, arguments: Vec<Node>) -> Node {
    let is_text = |it: &Node| it.kind == Kind::Text;
    match (method, arguments.as_slice()) {
        ("require" | "load", [module]) if is_text(module) => {
            Node::import(&module.text, None, Some("*"))
        }
        ("require_relative", [path]) if is_text(path) => {
            Node::import(&format!("./{}", path.text), None, Some("*"))
        }
        // `File.expand_path("../helper", __FILE__)`, and the same from `__dir__`.
        ("require", [path]) if path.callee().text == "expand_path" && is_text(path.argument(0)) => {
            let start = if path.argument(1).is_named("__FILE__") { "./file" } else { "." };
            Node::import(&format!("{start}/{}", path.argument(0).text), None, Some("*"))
        }
        ("raise" | "fail", _) => Node::of(Kind::Throw, [error(arguments)]),
        _ => Node::call(name(method), arguments),
    }
}

fn error(arguments: Vec<Node>) -> Node {
    let mut arguments = arguments.into_iter();
    match (arguments.next(), arguments.len()) {
        (Some(class), 1..) => Node::call(class, arguments),
        (error, _) => error.unwrap_or(Node::absent()),
    }
}

pub(super) fn given_as_block(block: Node) -> Node {
    Node::new(Kind::Keyword, BLOCK, [block])
}

/// A node that stands for the whole of its construct, and so takes that one's place.
fn unplaced(node: Node) -> Node {
    node.at(Default::default())
}

fn is_iteration(method: &str, receiver: &Node) -> bool {
    !receiver.is_absent()
        && matches!(method, "each" | "each_pair" | "each_with_index" | "map" | "collect" | "select")
}

/// A walk over a collection, under the name that the engine knows.
fn iteration(mut collection: Node, method: &str, mut block: Node) -> Node {
    if let ("range", [from, sign, to]) = (collection.text.as_str(), collection.children.as_slice())
        && let Some(items) =
            from.text.parse().ok().and_then(|from| numbers(from, to, sign.text == ".."))
    {
        collection = items;
    }
    // Several parameters take an item apart, and an item of a table is its key and its value.
    if method != "each_with_index"
        && let Some(parameters) = block.children.get_mut(1).filter(|it| it.children.len() > 1)
    {
        let patterns: Vec<_> = parameters.children.iter().map(|it| it.target().clone()).collect();
        parameters.children = vec![Node::of(Kind::Parameter, [Node::of(Kind::List, patterns)])];
    }
    if block.parameters().first().is_some_and(|it| it.target().kind == Kind::List) {
        collection = Node::call(member(collection, "to_a"), []);
    }
    let known = match method {
        "map" | "collect" => "map",
        "select" => "filter",
        _ => "forEach",
    };
    Node::call(member(collection, known), [block])
}

/// A short run of whole numbers, as a list.
fn numbers(from: i32, to: &Node, includes_end: bool) -> Option<Node> {
    const MAX_ITEMS: usize = 64;
    let to: i32 = to.text.parse().ok().filter(|_| to.kind == Kind::Number)?;
    let all = from..to.checked_add(includes_end.into())?;
    let items = all.clone().map(|it| Node::leaf(Kind::Number, it.to_string()));
    (all.len() <= MAX_ITEMS).then(|| Node::of(Kind::List, items.collect::<Vec<_>>()))
}

pub(super) fn take_block(call: &mut Node) -> Node {
    let given = call.children.pop_if(|last| last.kind == Kind::Keyword);
    given.and_then(|mut it| it.children.pop()).unwrap_or(Node::absent())
}
