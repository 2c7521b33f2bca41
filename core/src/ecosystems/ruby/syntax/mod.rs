//! Lowers Ruby.
//!
//! A bare word is a call unless it is a local variable. `@a` is a member of `this`, a symbol is a
//! text of another type, and `A.new(b)` is `A(b)`. Named arguments are one table, and a block is the
//! named argument [`BLOCK`]. [`forms`] then spells out what the test libraries abbreviate.

mod calls;
mod control;
mod definitions;
mod expectations;
mod forms;
mod literals;

use core::cell::RefCell;

pub(super) use self::forms::{LET, PRIVATE, SHARED};
use self::literals::Heredocs;
use crate::engine::syntax::concrete::{Concrete, Lower, Reader, named};
use crate::engine::syntax::details::Filler;
use crate::engine::syntax::{Kind, Node, SyntaxError, concrete};
use crate::prelude::*;

/// The name under which a call gives its block, and a method takes it.
pub(super) const BLOCK: &str = "&block";

const FILLER: Filler = Filler {
    line_comment: "#",
    words: &[
        "and", "begin", "break", "case", "class", "def", "do", "else", "elsif", "end", "ensure",
        "for", "if", "in", "module", "next", "not", "or", "rescue", "return", "then", "unless",
        "until", "when", "while", "yield",
    ],
    directives: &[],
};

pub(super) fn parse(source: &str) -> Result<Node, SyntaxError> {
    let tree = concrete::parse(&tree_sitter_ruby::LANGUAGE.into(), source, |it| it.into())?;
    let heredocs = Heredocs::find(tree.root_node(), source);
    let code = heredocs.blanked();
    let ruby = Ruby { reader: Reader::new(&code, &FILLER), heredocs, locals: RefCell::default() };
    ruby.reader.finish(ruby.lower(tree.root_node())).map(forms::spell_out)
}

/// The function that a call is given as its block. Absent if it has none.
pub(super) fn block_of(call: &Node) -> &Node {
    static NONE: Node = Node::absent();
    let last = call.arguments().last().filter(|it| it.kind == Kind::Keyword);
    last.map_or(&NONE, Node::value)
}

struct Ruby<'s> {
    reader: Reader<'s>,
    heredocs: Heredocs<'s>,
    /// The local variables in sight.
    locals: RefCell<BTreeSet<&'s str>>,
}

impl<'s> Lower<'s> for Ruby<'s> {
    fn reader(&self) -> &Reader<'s> {
        &self.reader
    }

    fn translate(&self, node: Concrete) -> Node {
        match node.kind() {
            "identifier" => self.word(self.taken(node)),
            "constant" | "global_variable" => name(self.text(node)),
            "self" => name("this"),
            "instance_variable" | "class_variable" => member(name("this"), self.taken(node)),
            "scope_resolution" => match self.field(node, "scope") {
                top if top.is_absent() => name(self.field_text(node, "name")),
                scope => member(scope, self.field_text(node, "name")),
            },
            "element_reference" => self.element(node),
            "call" => self.call(node),
            "super" => Node::call(name(self.taken(node)), []),
            "yield" => Node::call(name(BLOCK), self.arguments(named(node).first().copied())),
            "unary" => self.unary(node),
            "binary" => self.operation(node),
            "assignment" => {
                let left = node.child_by_field_name("left");
                let is_known = left.is_some_and(|it| self.is_known_place(it));
                let target = left.map_or(Node::absent(), |it| self.target(it));
                let kind = if is_known { Kind::Assign } else { Kind::Declare };
                Node::of(kind, [target, self.field(node, "right")])
            }
            "operator_assignment" => {
                let target = node.child_by_field_name("left").map(|it| self.target(it));
                let operator = self.field_text(node, "operator");
                Node::assignment(
                    operator,
                    target.unwrap_or(Node::absent()),
                    self.field(node, "right"),
                )
            }
            _ => self
                .literal(node)
                .or_else(|| self.control(node))
                .or_else(|| self.definition(node))
                .unwrap_or_else(|| self.other(node)),
        }
    }
}

impl<'s> Ruby<'s> {
    /// The text of a node that is in the tree, although no part of it was lowered.
    fn taken(&self, node: Concrete) -> &'s str {
        self.pass_over(Some(node));
        self.text(node)
    }

    fn is_local(&self, word: &str) -> bool {
        self.locals.borrow().contains(word)
    }

    fn word(&self, word: &str) -> Node {
        match word {
            "block_given?" => name(BLOCK),
            "_1" | "_2" | "__FILE__" => name(word),
            _ if self.is_local(word) => name(word),
            "it" => name("_1"),
            _ => calls::plain(word, Vec::new()),
        }
    }

    /// Whether assigning to `node` brings in no new name.
    fn is_known_place(&self, node: Concrete) -> bool {
        match node.kind() {
            "identifier" => self.is_local(self.reader.details.peek(|| self.text(node))),
            "constant" | "left_assignment_list" => false,
            _ => true,
        }
    }

    /// What is assigned to, or bound as a parameter. Its names are local variables from here on.
    fn target(&self, node: Concrete) -> Node {
        let parts = || named(node).into_iter().map(|it| self.target(it)).collect::<Vec<_>>();
        let pattern = self.reader.descend(|| {
            Some(match node.kind() {
                "identifier" => {
                    self.locals.borrow_mut().insert(self.taken(node));
                    name(self.text(node))
                }
                "left_assignment_list"
                | "destructured_left_assignment"
                | "destructured_parameter" => Node::of(Kind::List, parts()),
                "rest_assignment" | "splat_parameter" => {
                    self.pass_over(Some(node));
                    Node::new(Kind::Spread, "*", parts())
                }
                "call" => member(self.field(node, "receiver"), self.field_text(node, "method")),
                _ => self.lower(node),
            })
        });
        pattern.unwrap_or(Node::absent()).at(self.span(node))
    }

    fn element(&self, node: Concrete) -> Node {
        match <[Node; 2]>::try_from(self.all(node)) {
            Ok(parts) => Node::of(Kind::Index, parts),
            Err(parts) => {
                let mut parts = parts.into_iter();
                Node::call(member(parts.next().unwrap_or(Node::absent()), "[]"), parts)
            }
        }
    }

    fn unary(&self, node: Concrete) -> Node {
        match self.field_text(node, "operator") {
            "not" => self.shape(Kind::Unary, "!", node, &["operand"]),
            operator => self.shape(Kind::Unary, operator, node, &["operand"]),
        }
    }

    fn operation(&self, node: Concrete) -> Node {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let operator = match self.field_text(node, "operator") {
            "and" => "&&",
            "or" => "||",
            "<<" if left.kind != Kind::Number => return Node::call(member(left, "push"), [right]),
            // It asks whether a pattern fits, and not whether two things are one.
            "===" => return Node::call(member(left, "==="), [right]),
            operator => operator,
        };
        Node::new(Kind::Binary, operator, [left, right])
    }
}

fn name(text: &str) -> Node {
    Node::leaf(Kind::Name, text)
}

fn member(object: Node, name: &str) -> Node {
    Node::new(Kind::Member, name, [object])
}
