//! Macros, whose arguments and bodies the grammar leaves as tokens.

use super::{GAPS, Rust, returning_tail};
use crate::engine::syntax::concrete::{Concrete, Lower, named};
use crate::engine::syntax::{Kind, MAX_TOKENS, Node, concrete};
use crate::prelude::*;

/// Each level parses its text again, so deeper ones stay tokens, as do huge nested ones.
const MAX_MACRO_DEPTH: usize = 8;

impl Rust<'_> {
    pub(super) fn invocation(&self, node: Concrete) -> Node {
        let mut callee = self.field(node, "macro");
        callee.text.push('!');
        let arguments = named(node).pop().map(|tokens| self.arguments(tokens)).unwrap_or_default();
        match callee.text.as_str() {
            "vec!" if arguments.first().is_none_or(|first| first.text != "repeat") => {
                Node::of(Kind::List, arguments)
            }
            _ => Node::call(callee, arguments),
        }
    }

    /// Reads a token tree as expressions, as statements, or else argument by argument.
    pub(super) fn arguments(&self, tokens: Concrete) -> Vec<Node> {
        let text = self.text(tokens);
        let inside = text.get(1..text.len().saturating_sub(1)).unwrap_or_default();
        let start = self.span(tokens).start;
        if inside.trim().is_empty() {
            return Vec::new();
        }
        let whole = self.expressions(inside, start);
        if let Some(arguments) = whole.or_else(|| Some(vec![self.block(inside, start)?])) {
            return arguments;
        }
        let mut all: Vec<_> =
            tokens.children(&mut tokens.walk()).filter(|t| !t.is_extra()).collect();
        all.pop();
        let pieces = all.get(1..).unwrap_or_default().split(|token| token.kind() == ",");
        let argument = |piece: &[Concrete]| {
            let (first, last) = (piece.first()?, piece.last()?);
            let range =
                first.start_byte() - tokens.start_byte()..last.end_byte() - tokens.start_byte();
            let parsed = self.expressions(text.get(range)?, self.span(*first).start - 1);
            parsed.and_then(|mut one| one.pop()).or_else(|| Some(self.tokens(piece)))
        };
        pieces.filter_map(argument).collect()
    }

    fn expressions(&self, text: &str, start: u32) -> Option<Vec<Node>> {
        let mut file = self.reparse(&format!("[{text}\n];"), start)?;
        let list = file.children.pop().filter(|_| file.children.is_empty())?;
        Some(if list.kind == Kind::List { list.children } else { vec![list] })
    }

    pub(super) fn block(&self, text: &str, start: u32) -> Option<Node> {
        let mut file = self.reparse(&format!("{{{text}\n}}"), start)?;
        file.children.pop().filter(|_| file.children.is_empty())
    }

    fn reparse(&self, text: &str, start: u32) -> Option<Node> {
        // The trees of all the macros around it are still held.
        let macro_depth = self.macro_depth + 1;
        if macro_depth > MAX_MACRO_DEPTH || macro_depth * text.len() > MAX_TOKENS {
            return None;
        }
        let tree = concrete::parse_around(&mut self.parser.borrow_mut(), text, GAPS).ok()?;
        let root = Some(tree.root_node()).filter(|root| !root.has_error())?;
        let reader = self.reader.piece(text, start);
        let piece = Rust { reader, parser: self.parser, macro_depth };
        let lowered = piece.lower(root);
        self.reader.rejoin(&piece.reader);
        Some(lowered)
    }

    /// Tokens as they stand, less the commas and braces that a formatter adds and removes.
    fn tokens(&self, tokens: &[Concrete]) -> Node {
        let mut flat = Vec::new();
        tokens.iter().for_each(|&token| self.flatten(token, &mut flat));
        Node::new(Kind::Other, "tokens", flat)
    }

    fn flatten(&self, token: Concrete, flat: &mut Vec<Node>) {
        match token.kind() {
            _ if token.is_extra() => {}
            "," | "{" | "}" => {}
            kind if kind.starts_with("token_") => self.reader.descend(|| {
                token.children(&mut token.walk()).for_each(|inner| self.flatten(inner, flat));
            }),
            _ => flat.push(self.lower(token)),
        }
    }

    /// A `macro_rules!` becomes a function, whose body stays tokens unless it has one plain rule.
    pub(super) fn definition(&self, node: Concrete) -> Node {
        let name = format!("{}!", self.field_text(node, "name"));
        let rules: Vec<_> = named(node).into_iter().filter(|n| n.kind() == "macro_rule").collect();
        let plain = || {
            let [rule] = rules.as_slice() else { return None };
            let parameter = |binding: Concrete| match binding.kind() {
                "token_binding_pattern" => {
                    Some(self.shape(Kind::Parameter, "", binding, &["name"]))
                }
                _ => None,
            };
            let mut bindings = named(rule.child_by_field_name("left")?);
            bindings.pop_if(|last| self.text(*last).replace(' ', "") == "$(,)?");
            let parameters = bindings.into_iter().map(parameter).collect::<Option<_>>()?;
            let body = rule.child_by_field_name("right")?;
            let text = self.text(body);
            let body =
                self.block(text.get(1..text.len().checked_sub(1)?)?, self.span(body).start)?;
            Some(Node::function(&name, Vec::new(), parameters, returning_tail(body)))
        };
        plain().unwrap_or_else(|| {
            let sides = rules.iter().flat_map(|&rule| named(rule)).collect::<Vec<_>>();
            Node::function(&name, Vec::new(), Vec::new(), self.tokens(&sides))
        })
    }
}
