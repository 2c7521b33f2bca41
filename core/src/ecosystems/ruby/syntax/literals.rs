//! Numbers, texts, symbols, lists and tables.

use core::ops::Range;

use super::Ruby;
use crate::engine::syntax::concrete::{Concrete, Lower, named};
use crate::engine::syntax::details::OTHER_TYPE;
use crate::engine::syntax::{Kind, Node, literal};
use crate::prelude::*;

/// The grammar leaves the body of a heredoc wherever its lines happen to fall.
pub(super) struct Heredocs<'s> {
    source: &'s str,
    /// By the place of the `<<NAME` that each belongs to.
    bodies: BTreeMap<usize, Concrete<'s>>,
    /// The text of the bodies, and of comments, which may run from `=begin` to `=end`.
    prose: Vec<Range<usize>>,
}

impl<'s> Heredocs<'s> {
    pub(super) fn find(root: Concrete<'s>, source: &'s str) -> Self {
        let (mut starts, mut bodies, mut prose) = (Vec::new(), Vec::new(), Vec::new());
        let has_any = ["<<", "=begin"].iter().any(|sign| source.contains(sign));
        let mut pending = Vec::from_iter(has_any.then_some(root));
        while let Some(node) = pending.pop() {
            match node.kind() {
                "heredoc_beginning" => starts.push(node.start_byte()),
                "heredoc_body" => {
                    bodies.push(node);
                    let text = named(node).into_iter().filter(|it| it.kind() != "interpolation");
                    prose.extend(text.map(|it| it.byte_range()));
                }
                "comment" => prose.push(node.byte_range()),
                _ => {}
            }
            let children: Vec<_> = node.named_children(&mut node.walk()).collect();
            pending.extend(children.into_iter().rev());
        }
        Self { source, bodies: starts.into_iter().zip(bodies).collect(), prose }
    }

    /// The source with spaces for its prose, which would else be taken for words of the code.
    pub(super) fn blanked(&self) -> String {
        let mut bytes = self.source.as_bytes().to_vec();
        for range in &self.prose {
            bytes.get_mut(range.clone()).unwrap_or_default().fill(b' ');
        }
        String::from_utf8_lossy(&bytes).into()
    }
}

impl Ruby<'_> {
    pub(super) fn literal(&self, node: Concrete) -> Option<Node> {
        Some(match node.kind() {
            "integer" | "float" => literal::number(self.text(node)),
            kind @ ("true" | "false") => Node::leaf(Kind::Constant, kind),
            "nil" => Node::leaf(Kind::Constant, "null"),
            "string" | "bare_string" => self.string(node),
            "chained_string" => literal::template(self.all(node)),
            "heredoc_beginning" => self.heredoc(node),
            "simple_symbol" | "hash_key_symbol" => symbol(self.text(node).trim_start_matches(':')),
            "delimited_symbol" | "bare_symbol" => self.string(node).with_detail(OTHER_TYPE),
            "regex" => self.regex(node),
            "subshell" => Node::call(super::name("`"), [self.taken_string(node)]),
            "array" | "right_assignment_list" => Node::of(Kind::List, self.arguments(Some(node))),
            "string_array" | "symbol_array" => {
                self.pass_over(Some(node));
                Node::of(Kind::List, self.all(node))
            }
            "hash" => Node::of(Kind::Map, self.all(node)),
            "pair" => self.pair(node),
            "splat_argument" => Node::new(Kind::Spread, "*", self.all(node)),
            "hash_splat_argument" => Node::new(Kind::Spread, "**", self.all(node)),
            _ => return None,
        })
    }

    fn pair(&self, node: Concrete) -> Node {
        let mut key = self.field(node, "key");
        let has_arrow = node.children(&mut node.walk()).any(|it| it.kind() == "=>");
        if !has_arrow && key.detail.is_empty() {
            key.add_detail(OTHER_TYPE);
        }
        let value = match self.field(node, "value") {
            left_out if left_out.is_absent() => self.word(&key.text),
            value => value,
        };
        Node::of(Kind::Pair, [key, value])
    }

    fn taken_string(&self, node: Concrete) -> Node {
        self.pass_over(Some(node));
        self.string(node)
    }

    fn string(&self, node: Concrete) -> Node {
        let written = self.text(node);
        let read = match ["'", ":'", "%q"].iter().any(|start| written.starts_with(start)) {
            true => |text: &str| literal::raw(text).replace("\\'", "'").replace("\\\\", "\\"),
            false => literal::unescape,
        };
        literal::template(self.pieces(node, read))
    }

    fn regex(&self, node: Concrete) -> Node {
        let flags = self.text(node).rsplit(|it: char| !it.is_ascii_alphabetic()).next();
        let flags = Node::leaf(Kind::Text, format!("/{}", flags.unwrap_or_default()));
        let pieces = self.pieces(node, |text| literal::raw(text).replace("\\/", "/"));
        match literal::template(pieces.into_iter().chain([flags])) {
            plain if plain.kind == Kind::Text => Node::leaf(Kind::Regex, plain.text),
            filled => Node::new(Kind::Other, "regex", [filled]),
        }
    }

    fn pieces(&self, node: Concrete, read: impl Fn(&str) -> String) -> Vec<Node> {
        let piece = |part: Concrete| match part.kind() {
            "interpolation" => Some(self.sequence(part)),
            "heredoc_end" => None,
            _ => Some(Node::leaf(Kind::Text, read(self.heredocs.source.get(part.byte_range())?))),
        };
        named(node).into_iter().filter_map(piece).collect()
    }

    fn heredoc(&self, start: Concrete) -> Node {
        let Some(&body) = self.heredocs.bodies.get(&start.start_byte()) else {
            return self.other(start);
        };
        let opening = self.text(start);
        let text = self.heredocs.source.get(body.byte_range()).unwrap_or_default();
        let indent = |line: &str| line.len() - line.trim_start().len();
        let lines = text.rsplit('\n').skip(1).filter(|line| !line.trim().is_empty());
        let margin = lines.map(indent).min().filter(|_| opening.starts_with("<<~"));
        let margin = format!("\n{}", " ".repeat(margin.unwrap_or(0)));
        let unescape = if opening.ends_with('\'') { literal::raw } else { literal::unescape };
        let read = |text: &str| unescape(&text.replace(&margin, "\n"));
        let mut pieces = self.reader.details.peek(|| self.pieces(body, read));
        // The body starts with the end of the line before it, and ends in the terminator's margin.
        if let Some(first) = pieces.first_mut().filter(|it| it.kind == Kind::Text) {
            first.text = first.text.strip_prefix('\n').unwrap_or(&first.text).into();
        }
        if let Some(last) = pieces.last_mut().filter(|it| it.kind == Kind::Text) {
            last.text.truncate(last.text.trim_end_matches([' ', '\t']).len());
        }
        literal::template(pieces)
    }
}

pub(super) fn symbol(name: &str) -> Node {
    Node::leaf(Kind::Text, name).with_detail(OTHER_TYPE)
}
