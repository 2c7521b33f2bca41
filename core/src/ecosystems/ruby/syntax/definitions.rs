//! Methods, blocks, classes and modules.

use super::calls::given_as_block;
use super::literals::symbol;
use super::{BLOCK, Ruby, member, name};
use crate::engine::settings::listed;
use crate::engine::syntax::concrete::{Concrete, Lower, named};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

/// The parameter that takes the table of named arguments.
const OPTIONS: &str = "**options";

/// The libraries' own classes of tests, which helpers open to add to them.
const TEST_CLASSES: &str = "Test TestCase Spec IntegrationTest SystemTestCase";

/// The libraries' own modules, whose methods every test has.
const ALWAYS_INCLUDED: &str = "Assertions Kernel Object";

impl Ruby<'_> {
    pub(super) fn definition(&self, node: Concrete) -> Option<Node> {
        Some(match node.kind() {
            "method" | "singleton_method" => {
                let (own, owner) = (self.field_text(node, "name"), self.field(node, "object"));
                // A method of the class is looked up as one of its objects is.
                match owner.is_absent() || owner.is_named("this") {
                    true => self.apart(|| self.function(own, node, node)),
                    false => {
                        let body = self.apart(|| self.function("", node, node)).at(self.span(node));
                        let arguments = [symbol(own), given_as_block(body)];
                        Node::call(member(owner, "define_singleton_method"), arguments)
                    }
                }
            }
            "block" | "do_block" => self.closure(node, node),
            "lambda" => self.closure(node, node.child_by_field_name("body")?),
            "class" | "module" => self.class(node),
            "singleton_class" => {
                let (owner, body) =
                    (self.field(node, "value"), self.apart(|| self.field(node, "body")));
                if owner.is_named("this") {
                    return Some(Node::group(body.children));
                }
                let parts = [Node::of(Kind::List, []), Node::of(Kind::List, []), body];
                Node::call(member(owner, "class_eval"), [Node::of(Kind::Class, parts)])
            }
            _ => return None,
        })
    }

    /// Lowers a body that sees none of the local variables around it.
    fn apart(&self, lower: impl FnOnce() -> Node) -> Node {
        let outer = self.locals.take();
        let node = lower();
        self.locals.replace(outer);
        node
    }

    fn closure(&self, head: Concrete, rest: Concrete) -> Node {
        let outer = self.locals.borrow().clone();
        let function = self.function("", head, rest);
        self.locals.replace(outer);
        function
    }

    /// `head` has the parameters, and `rest` the body.
    fn function(&self, own_name: &str, head: Concrete, rest: Concrete) -> Node {
        let (mut parameters, prologue) = self.parameters(head.child_by_field_name("parameters"));
        let mut body = match self.field(rest, "body") {
            block if block.kind == Kind::Block => block,
            expression => Node::block([expression]),
        };
        body.children.splice(..0, prologue);
        let implied: &[&str] = match (own_name, parameters.is_empty()) {
            ("", true) => &["_1", "_2"],
            ("", false) => &[],
            _ => &[BLOCK],
        };
        let mentions = |word: &&&str| body.descendants().any(|it| it.is_named(word));
        let implied = implied.iter().filter(mentions);
        parameters.extend(implied.map(|word| parameter(name(word), Node::absent())));
        Node::function(own_name, Vec::new(), parameters, body)
    }

    /// The parameters, and the statements that give the named ones their values.
    fn parameters(&self, list: Option<Concrete>) -> (Vec<Node>, Vec<Node>) {
        self.pass_over(list);
        let (mut parameters, mut prologue, mut has_options) = (Vec::new(), Vec::new(), false);
        for node in list.map(named).unwrap_or_default() {
            let own = node.child_by_field_name("name").filter(|_| node.kind() != "splat_parameter");
            let target = self.target(own.unwrap_or(node));
            let value = match (node.kind(), self.field(node, "value")) {
                ("block_parameter", _) => name(BLOCK),
                ("hash_splat_parameter", _) => name(OPTIONS),
                ("keyword_parameter", default) => named_argument(&target.text, default),
                (_, default) => {
                    parameters.push(parameter(target, default));
                    continue;
                }
            };
            has_options |= node.kind() != "block_parameter";
            prologue.push(Node::of(Kind::Declare, [target, value]).at(self.span(node)));
        }
        parameters.extend(has_options.then(|| parameter(name(OPTIONS), Node::of(Kind::Map, []))));
        (parameters, prologue)
    }

    /// A module that only gives its contents a prefix is left out: it is the production code's too,
    /// and taking it for the tests' would make each use of it depend on all of them.
    fn class(&self, node: Concrete) -> Node {
        let own = unqualified(self.field(node, "name"));
        let mut base = unqualified(self.field(node, "superclass"));
        if base.is_absent() && listed(TEST_CLASSES, &own.text) {
            base = name(&own.text);
        }
        let statements = self.apart(|| self.field(node, "body")).children;
        let (mut inside, members): (Vec<_>, Vec<_>) = match base.is_absent() {
            true if node.kind() == "module"
                || statements.iter().any(|it| it.kind == Kind::Class) =>
            {
                statements.into_iter().partition(|it| !is_member(it))
            }
            _ => (Vec::new(), statements),
        };
        for class in inside.iter_mut().filter(|it| it.kind == Kind::Class) {
            class.add_detail(&own.text);
        }
        let mixin = name(if members.is_empty() { "" } else { &own.text });
        if inside.is_empty() || !members.is_empty() {
            let bases = Node::of(Kind::List, Vec::from_iter((!base.is_absent()).then_some(base)));
            let parts = [Node::of(Kind::List, []), bases, Node::block(members)];
            let class = Node::new(Kind::Class, own.text, parts).with_detail(&own.detail);
            // Its constants come before it, and what uses it after.
            let at = inside.iter().take_while(|it| it.kind != Kind::Call).count();
            let at = inside.iter().take(at).take_while(|it| it.bases().is_empty()).count();
            inside.insert(at, class.at(self.span(node)));
        }
        if listed(ALWAYS_INCLUDED, &mixin.text) {
            inside.push(Node::call(name("include"), [mixin]).at(self.span(node)));
        }
        Node::group(inside)
    }
}

fn parameter(pattern: Node, default: Node) -> Node {
    Node::of(Kind::Parameter, [pattern, default])
}

/// `{ key: default, **options }[:key]`.
fn named_argument(key: &str, default: Node) -> Node {
    let options = match default.is_absent() {
        true => name(OPTIONS),
        false => {
            let given = Node::new(Kind::Spread, "**", [name(OPTIONS)]);
            Node::of(Kind::Map, [Node::of(Kind::Pair, [symbol(key), default]), given])
        }
    };
    Node::of(Kind::Index, [options, symbol(key)])
}

/// Whether a statement of a module is for whatever includes it.
fn is_member(statement: &Node) -> bool {
    match statement.kind {
        Kind::Class | Kind::Declare | Kind::Import => false,
        Kind::Call if listed(ALWAYS_INCLUDED, &statement.argument(0).text) => false,
        Kind::Call => {
            !statement.receiver().is_named("RSpec") && statement.callee().text != "describe"
        }
        _ => true,
    }
}

/// `A::B` as `B`, which is how it is defined here, with the rest as a detail.
pub(super) fn unqualified(constant: Node) -> Node {
    match constant.object().dotted().filter(|_| constant.kind == Kind::Member) {
        Some(prefix) => {
            name(&constant.text).at(constant.span).with_detail(&prefix.replace('.', " "))
        }
        None => constant,
    }
}
