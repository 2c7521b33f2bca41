//! Examples in documentation comments, which `cargo test` runs.

use super::Rust;
use crate::engine::syntax::concrete::{Concrete, Lower};
use crate::engine::syntax::{Kind, Node, Span, words};
use crate::prelude::*;

const ATTRIBUTES: &[&str] = &["ignore", "no_run", "should_panic", "compile_fail"];

/// The documentation of one item, read line by line.
#[derive(Default)]
pub(super) struct Documentation {
    examples: Vec<Example>,
    open: Option<Example>,
    /// It is `//!`, and so belongs to the enclosing module.
    is_inner: bool,
}

struct Example {
    /// What follows the opening fence.
    header: String,
    code: String,
    span: Span,
}

impl Documentation {
    pub(super) fn add(&mut self, rust: &Rust, comment: Concrete, items: &mut Vec<Node>) {
        let Some((marker @ ("///" | "//!"), line)) = rust.text(comment).split_at_checked(3) else {
            return;
        };
        if self.is_inner && marker == "///" {
            self.finish(rust, "", items);
        }
        self.is_inner = marker == "//!";
        let (line, span) = (line.trim(), rust.span(comment));
        let fence = line.strip_prefix("```").or_else(|| line.strip_prefix("~~~"));
        match (fence, &mut self.open) {
            (Some(header), None) => {
                self.open = Some(Example { header: header.into(), code: String::new(), span });
            }
            (Some(_), Some(example)) => {
                example.span.end = span.end;
                self.examples.extend(self.open.take());
            }
            (None, Some(example)) => {
                let hidden = line.strip_prefix("# ").or((line == "#").then_some(""));
                example.code.extend([hidden.unwrap_or(line), "\n"]);
            }
            (None, None) => {}
        }
    }

    /// Adds each Rust example as a function marked `doctest`, under its item's name.
    pub(super) fn finish(&mut self, rust: &Rust, item: &str, items: &mut Vec<Node>) {
        let Self { examples, is_inner, .. } = core::mem::take(self);
        let name = if is_inner || item.is_empty() {
            "doctest".into()
        } else {
            format!("{item} (doctest)")
        };
        for Example { header, code, span } in examples {
            let is_rust = |word: &str| {
                word == "rust" || word.starts_with("edition") || ATTRIBUTES.contains(&word)
            };
            if words(&header).next().is_some_and(|word| !is_rust(word)) {
                continue;
            }
            let marks = words(&header).filter(|word| ATTRIBUTES.contains(word)).chain(["doctest"]);
            let marks = marks.map(|mark| Node::leaf(Kind::Name, mark)).collect();
            let mut body = rust.block(&code, 0).unwrap_or_else(|| {
                let text = Node::leaf(Kind::Text, code.split_whitespace().collect::<String>());
                Node::block([Node::call(Node::leaf(Kind::Name, "example"), [text])])
            });
            if body.children.iter().any(|it| it.kind == Kind::Function && it.text == "main") {
                body.children.push(Node::call(Node::leaf(Kind::Name, "main"), []));
            }
            place(&mut body, span);
            items.push(Node::function(&name, marks, Vec::new(), body).at(span));
        }
    }
}

/// An example's code is not a slice of the file, so each part of it stands for the whole.
fn place(node: &mut Node, span: Span) {
    node.span = span;
    node.children.iter_mut().for_each(|child| place(child, span));
}
