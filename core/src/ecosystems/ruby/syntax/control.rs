//! Sequences, branches, loops and handlers.

use super::{Ruby, name};
use crate::engine::syntax::concrete::{self, Concrete, Lower, named};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

impl Ruby<'_> {
    pub(super) fn control(&self, node: Concrete) -> Option<Node> {
        let kind = node.kind();
        Some(match kind {
            "program" | "body_statement" | "block_body" | "begin" | "then" | "else" | "do"
            | "ensure" => self.statements(node),
            "parenthesized_statements" | "pattern" | "in" | "superclass" => self.sequence(node),
            "empty_statement" => Node::absent(),
            "if" | "elsif" | "unless" | "conditional" => {
                let condition = self.condition(node, kind == "unless");
                let [taken, otherwise] =
                    ["consequence", "alternative"].map(|it| self.field(node, it));
                let taken = if taken.is_absent() { Node::block([]) } else { taken };
                match otherwise.kind {
                    Kind::If => {
                        Node::of(Kind::If, [vec![condition, taken], otherwise.children].concat())
                    }
                    _ => Node::of(Kind::If, [condition, taken, otherwise]),
                }
            }
            "if_modifier" | "unless_modifier" => {
                let body = Node::block([self.field(node, "body")]);
                let condition = self.condition(node, kind == "unless_modifier");
                Node::of(Kind::If, [condition, body, Node::absent()])
            }
            "while" | "while_modifier" | "until" | "until_modifier" => {
                let condition = self.condition(node, kind.starts_with("until"));
                Node::of(Kind::While, [condition, self.field(node, "body")])
            }
            "for" => {
                let pattern = self.target(node.child_by_field_name("pattern")?);
                let [items, body] = ["value", "body"].map(|it| self.field(node, it));
                Node::new(Kind::For, "items", [pattern, items, body])
            }
            "case" | "case_match" => self.choice(node),
            "rescue_modifier" => {
                let [body, handler] = ["body", "handler"].map(|it| self.field(node, it));
                let handler = catch(Vec::new(), Node::absent(), Node::block([handler]));
                attempt(Node::block([body]), vec![handler], Node::absent(), Node::absent())
            }
            "return" | "next" => {
                let value = match <[Node; 1]>::try_from(self.arguments(named(node).pop())) {
                    Ok([only]) => only,
                    Err(none) if none.is_empty() => Node::absent(),
                    Err(several) => Node::of(Kind::List, several),
                };
                Node::of(Kind::Return, [value])
            }
            "break" => Node::of(Kind::Break, []),
            _ => return None,
        })
    }

    fn condition(&self, node: Concrete, is_negated: bool) -> Node {
        let condition = self.field(node, "condition");
        let span = condition.span;
        if is_negated { Node::new(Kind::Unary, "!", [condition]).at(span) } else { condition }
    }

    /// Statements in brackets, which are mostly one.
    pub(super) fn sequence(&self, node: Concrete) -> Node {
        match <[Node; 1]>::try_from(self.all(node)) {
            Ok([only]) => only,
            Err(several) => Node::block(several),
        }
    }

    /// A body, with its `rescue`, `else` and `ensure`.
    fn statements(&self, node: Concrete) -> Node {
        let (mut body, mut handlers) = (Vec::new(), Vec::new());
        let (mut otherwise, mut finally) = (Node::absent(), Node::absent());
        for part in named(node) {
            match part.kind() {
                "rescue" => handlers.push(self.handler(part)),
                "else" => otherwise = self.lower(part),
                "ensure" => finally = self.lower(part),
                _ => body.push(self.lower(part)),
            }
        }
        match handlers.is_empty() && finally.is_absent() {
            true => Node::block(body.into_iter().chain([otherwise])),
            false => Node::block([
                attempt(Node::block(body), handlers, otherwise, finally).at(self.span(node))
            ]),
        }
    }

    fn handler(&self, node: Concrete) -> Node {
        let variable = node.child_by_field_name("variable").and_then(|it| named(it).pop());
        let variable = variable.map_or(Node::absent(), |it| self.target(it));
        catch(self.all_in(node, "exceptions"), variable, self.field(node, "body"))
    }

    fn choice(&self, node: Concrete) -> Node {
        let value = self.field(node, "value");
        let (mut branches, mut otherwise) = (Vec::new(), Node::absent());
        for clause in named(node) {
            let condition = match clause.kind() {
                "when" => {
                    let patterns = concrete::fields(clause, "pattern").into_iter();
                    let mut patterns: Vec<_> = patterns.map(|it| self.lower(it)).collect();
                    match patterns.len() {
                        1 if value.is_absent() => patterns.remove(0),
                        _ if patterns.iter().all(is_plain_value) => concrete::is_one_of(patterns),
                        _ => fits(patterns),
                    }
                }
                "in_clause" => fits(["pattern", "guard"].map(|it| self.field(clause, it)).into()),
                "else" => {
                    otherwise = self.lower(clause);
                    continue;
                }
                _ => continue,
            };
            branches.extend([condition, Node::block([self.field(clause, "body")])]);
        }
        concrete::choice(value, branches, otherwise)
    }
}

fn is_plain_value(pattern: &Node) -> bool {
    matches!(pattern.kind, Kind::Text | Kind::Number | Kind::Constant)
}

fn fits(patterns: Vec<Node>) -> Node {
    Node::new(Kind::Other, "fits", [vec![concrete::subject()], patterns].concat())
}

fn catch(mut classes: Vec<Node>, variable: Node, body: Node) -> Node {
    if classes.is_empty() {
        classes.push(name("StandardError"));
    }
    Node::of(Kind::Catch, [Node::of(Kind::List, classes), variable, body])
}

/// Its detail names what it catches, so that a new handler shows even if it does nothing.
fn attempt(body: Node, handlers: Vec<Node>, otherwise: Node, finally: Node) -> Node {
    let caught: Vec<_> = handlers.iter().flat_map(Node::caught).map(|it| &*it.text).collect();
    let caught = caught.join(" ");
    Node::of(Kind::Try, [body, Node::of(Kind::List, handlers), otherwise, finally])
        .with_detail(&caught)
}
