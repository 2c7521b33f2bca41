//! Lowers Rust.

mod doctests;
mod items;
mod macros;

use core::cell::RefCell;

use tree_sitter::Parser;

use crate::engine::syntax::concrete::{Concrete, Lower, Reader, named};
use crate::engine::syntax::details::Filler;
use crate::engine::syntax::{Kind, Node, SyntaxError, concrete, literal};
use crate::prelude::*;

/// The mark that [`parse_test_items`] puts on each item that is test code.
pub(super) const TEST_CODE: &str = "<test code>";

/// Names that the grammar takes for keywords, and a token that it lacks.
const GAPS: concrete::Gaps = |source| concrete::respelled(source, SPELLINGS);
const SPELLINGS: &[(&str, &str)] = &[
    ("str!", "stR!"),
    ("try!", "trY!"),
    ("raw @", "raW @"),
    ("~", "^"),
    ("unsafe fn ", "       fn "),
    ("unsafe static ", "       static "),
    ("safe fn ", "     fn "),
    ("safe static ", "     static "),
    ("dyn 'static + ", "dyn           "),
    ("where ():", "where Xx:"),
    (", ..} =", ",   } ="),
    (", .. } =", ",    } ="),
];

/// To a test, `?` is an `unwrap`.
const FILLER: Filler = Filler {
    line_comment: "//",
    words: &[
        "?",
        "await",
        "break",
        "const",
        "continue",
        "else",
        "enum",
        "fn",
        "for",
        "if",
        "impl",
        "in",
        "let",
        "loop",
        "macro_rules",
        "match",
        "mod",
        "move",
        "mut",
        "ref",
        "return",
        "static",
        "struct",
        "while",
    ],
    directives: &[],
};

pub(super) fn parse(source: &str) -> Result<Node, SyntaxError> {
    with_tree(source, |rust, root| {
        concrete::check(root)?;
        Ok(rust.lower(root))
    })
}

/// Parses a production file for its test code alone: what is marked as a test or as only for
/// tests, its doctests, and the imports and modules around them. Errors elsewhere do not matter.
pub(super) fn parse_test_items(source: &str) -> Result<Node, SyntaxError> {
    with_tree(source, |rust, root| rust.test_items(root))
}

fn with_tree(
    source: &str,
    lower: impl FnOnce(&Rust, Concrete) -> Result<Node, SyntaxError>,
) -> Result<Node, SyntaxError> {
    let parser = RefCell::new(concrete::parser(&tree_sitter_rust::LANGUAGE.into())?);
    let tree = concrete::parse_around(&mut parser.borrow_mut(), source, GAPS)?;
    let rust = Rust { reader: Reader::new(source, &FILLER), parser: &parser, macro_depth: 0 };
    let root = lower(&rust, tree.root_node())?;
    rust.reader.finish(root)
}

struct Rust<'s> {
    reader: Reader<'s>,
    /// For macro arguments and doctests, which the grammar leaves as tokens and comments.
    parser: &'s RefCell<Parser>,
    macro_depth: usize,
}

impl<'s> Lower<'s> for Rust<'s> {
    fn reader(&self) -> &Reader<'s> {
        &self.reader
    }

    fn translate(&self, node: Concrete) -> Node {
        let text = self.text(node);
        match node.kind() {
            "identifier"
            | "type_identifier"
            | "field_identifier"
            | "self"
            | "super"
            | "crate"
            | "metavariable"
            | "primitive_type"
            | "shorthand_field_identifier" => Node::leaf(Kind::Name, text),
            "integer_literal" | "float_literal" => literal::number(text),
            "boolean_literal" => Node::leaf(Kind::Constant, text),
            "string_literal" => Node::leaf(Kind::Text, string(literal::between(text, '"')))
                .with_detail(text_type(text)),
            "raw_string_literal" => {
                Node::leaf(Kind::Text, literal::raw(literal::between(text, '"')))
                    .with_detail(text_type(text))
            }
            "char_literal" => {
                Node::leaf(Kind::Text, literal::unescape(literal::between(text, '\'')))
                    .with_detail("char")
                    .with_detail(text_type(text))
            }
            "array_expression" if node.child_by_field_name("length").is_some() => {
                Node::new(Kind::Other, "repeat", self.all(node))
            }
            "array_expression" | "slice_pattern" => Node::of(Kind::List, self.elements(node)),
            "tuple_expression" | "unit_expression" | "tuple_pattern" => {
                Node::new(Kind::List, "tuple", self.elements(node))
            }
            "struct_expression" => {
                let name = self.field(node, "name").text;
                Node::new(Kind::Map, name, self.all_in(node, "body"))
            }
            "struct_pattern" => {
                let mut parts = self.all(node).into_iter();
                let name = parts.next().map(|name| name.text).unwrap_or_default();
                Node::new(Kind::Map, name, parts.collect::<Vec<_>>())
            }
            "field_initializer" | "shorthand_field_initializer" | "field_pattern" => {
                let parts = named(node);
                let name = parts.iter().find(|part| !part.kind().starts_with(['a', 'm']));
                let name = Node::leaf(Kind::Text, name.map_or("", |name| self.text(*name)));
                Node::of(Kind::Pair, [name, self.optional(parts.last().copied())])
            }
            "base_field_initializer" => Node::new(Kind::Spread, "**", self.all(node)),
            "field_expression" => {
                self.shape(Kind::Member, self.field_text(node, "field"), node, &["value"])
            }
            "scoped_identifier" | "scoped_type_identifier" => match self.field(node, "path") {
                root if root.is_absent() => self.field(node, "name"),
                path => Node::new(Kind::Member, self.field_text(node, "name"), [path]),
            },
            "index_expression" => Node::of(Kind::Index, self.all(node)),
            // What `expect` says on failure is a message like any other.
            "call_expression"
                if node
                    .child_by_field_name("function")
                    .is_some_and(|it| self.field_text(it, "field") == "expect") =>
            {
                self.pass_over(Some(node));
                Node::call(Node { text: "unwrap".into(), ..self.field(node, "function") }, [])
            }
            "call_expression" => {
                Node::call(self.field(node, "function"), self.all_in(node, "arguments"))
            }
            "tuple_struct_pattern" => Node::of(Kind::Call, self.elements(node)),
            "macro_invocation" => self.invocation(node),
            "unary_expression" | "negative_literal" => {
                Node::new(Kind::Unary, text.get(..1).unwrap_or_default(), self.all(node))
            }
            "reference_expression" if named(node).len() > 1 => {
                self.shape(Kind::Unary, "&", node, &["value"])
            }
            "reference_expression" | "type_cast_expression" => self.field(node, "value"),
            "try_expression" => Node::call(Node::new(Kind::Member, "unwrap", self.all(node)), []),
            "binary_expression" => self.binary(node),
            "await_expression" => Node::of(Kind::Await, self.all(node)),
            "closure_expression" => {
                let body = returning_tail(self.field(node, "body"));
                Node::function("", Vec::new(), self.parameters(node), body)
            }
            "reference_pattern" | "mut_pattern" | "ref_pattern" => self.optional(named(node).pop()),
            "parenthesized_expression"
            | "generic_function"
            | "generic_type"
            | "else_clause"
            | "generic_type_with_turbofish"
            | "unsafe_block"
            | "async_block"
            | "const_block" => self.first(node),
            _ => self.statement(node),
        }
    }
}

impl Rust<'_> {
    fn statement(&self, node: Concrete) -> Node {
        self.pass_over(node.child(0).filter(|first| first.kind() == "visibility_modifier"));
        match node.kind() {
            "source_file" | "block" | "declaration_list" => self.statements(node),
            "expression_statement" => self.first(node),
            "empty_statement" | "label" | "visibility_modifier" | "shebang" => Node::absent(),
            "let_declaration" => match self.field(node, "alternative") {
                none if none.is_absent() => {
                    self.shape(Kind::Declare, "", node, &["pattern", "value"])
                }
                otherwise => {
                    let matches = self.shape(Kind::Matches, "", node, &["value", "pattern"]);
                    Node::of(
                        Kind::If,
                        [Node::new(Kind::Unary, "!", [matches]), otherwise, Node::absent()],
                    )
                }
            },
            "assignment_expression" => self.shape(Kind::Assign, "", node, &["left", "right"]),
            "compound_assignment_expr" => Node::assignment(
                self.field_text(node, "operator"),
                self.field(node, "left"),
                self.field(node, "right"),
            ),
            "return_expression" => Node::of(Kind::Return, [self.first(node)]),
            "break_expression" => Node::of(Kind::Break, self.all(node)),
            "continue_expression" => Node::of(Kind::Continue, []),
            "if_expression" => {
                self.shape(Kind::If, "", node, &["condition", "consequence", "alternative"])
            }
            "let_condition" => self.shape(Kind::Matches, "", node, &["value", "pattern"]),
            "match_expression" => self.choice(node),
            "for_expression" => self.shape(Kind::For, "items", node, &["pattern", "value", "body"]),
            "while_expression" | "loop_expression" => {
                self.shape(Kind::While, "", node, &["condition", "body"])
            }
            _ => self.item(node),
        }
    }

    /// The items of a list, with each `_` in its place and attributes on what they precede.
    fn elements(&self, node: Concrete) -> Vec<Node> {
        let (mut items, mut marks) = (Vec::new(), Vec::new());
        for child in node.children(&mut node.walk()).filter(|child| !child.is_extra()) {
            match child.kind() {
                "_" => items.push(Node::leaf(Kind::Name, "_")),
                "attribute_item" => marks.push(self.lower(child)),
                _ if child.is_named() => {
                    items.push(items::marked(core::mem::take(&mut marks), self.lower(child)));
                }
                _ => {}
            }
        }
        items
    }

    fn choice(&self, node: Concrete) -> Node {
        let mut arms = node.child_by_field_name("body").map(named).unwrap_or_default();
        // A `match` is exhaustive, so its last arm is taken whenever no other is.
        let last = arms.pop_if(|arm| self.field_text(*arm, "pattern") == "_");
        let mut branches = Vec::new();
        for arm in arms {
            let Some(pattern) = arm.child_by_field_name("pattern") else { continue };
            let mut condition =
                Node::of(Kind::Matches, [concrete::subject(), self.optional(pattern.child(0))]);
            if let Some(guard) = pattern.child_by_field_name("condition") {
                condition = Node::new(Kind::Binary, "&&", [condition, self.lower(guard)]);
            }
            branches.extend([condition, self.field(arm, "value")]);
        }
        let otherwise = last.map_or(Node::absent(), |arm| self.field(arm, "value"));
        concrete::choice(self.field(node, "value"), branches, otherwise)
    }
}

/// A function's body, with its last expression as a `return`.
fn returning_tail(mut body: Node) -> Node {
    if body.kind != Kind::Block {
        return Node::returning(body);
    }
    let is_value = |last: &mut Node| {
        !matches!(last.kind, Kind::Return | Kind::Function | Kind::Module | Kind::Class)
    };
    if let Some(tail) = body.children.pop_if(is_value) {
        let span = tail.span;
        body.children.push(Node::of(Kind::Return, [tail]).at(span));
    }
    body
}

/// The `b` of bytes, or the `c` of a C string.
fn text_type(written: &str) -> &str {
    written.get(..1).filter(|first| matches!(*first, "b" | "c")).unwrap_or_default()
}

/// A backslash at a line's end also takes the next line's indentation.
fn string(written: &str) -> String {
    let written = literal::raw(written);
    let mut pieces = written.split("\\\n");
    let first = pieces.next().unwrap_or_default();
    literal::unescape(&[first].into_iter().chain(pieces.map(str::trim_start)).collect::<String>())
}
