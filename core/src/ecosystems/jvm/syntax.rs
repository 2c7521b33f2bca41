//! Lowers Java.

use alloc::borrow::Cow;

use crate::engine::syntax::concrete::{Concrete, Lower, Reader, fields, named};
use crate::engine::syntax::details::Filler;
use crate::engine::syntax::{Kind, Node, SyntaxError, concrete, literal};
use crate::prelude::*;

const FILLER: Filler = Filler {
    line_comment: "//",
    words: &[
        "abstract",
        "assert",
        "break",
        "case",
        "catch",
        "class",
        "continue",
        "default",
        "else",
        "enum",
        "extends",
        "final",
        "finally",
        "for",
        "if",
        "implements",
        "instanceof",
        "interface",
        "new",
        "private",
        "protected",
        "public",
        "return",
        "static",
        "switch",
        "throw",
        "try",
        "var",
        "void",
        "while",
    ],
    directives: &[],
};

pub(super) fn parse(source: &str) -> Result<Node, SyntaxError> {
    let source = &*concrete::with_line_feeds(source);
    let grammar = tree_sitter_java_orchard::LANGUAGE.into();
    let tree = concrete::parse(&grammar, &with_comments_ended(source), |it| it.replace('\0', " "))?;
    let java = Java(Reader::new(source, &FILLER));
    java.0.finish(java.lower(tree.root_node()))
}

/// The compiler reads `\u000a` as a line end before it looks for comments, and `*\u002f` as the
/// end of one. Each such escape is spelt out, in the same number of bytes.
fn with_comments_ended(source: &str) -> Cow<'_, str> {
    let mut text = Cow::from(source);
    for start in memchr::memmem::find_iter(source.as_bytes(), "\\u") {
        let Some((before, escape)) = source.split_at_checked(start) else { continue };
        let digits = escape.get(1..).unwrap_or_default().trim_start_matches('u');
        let width = escape.len() - digits.len() + 4;
        let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
        let plain = match digits.get(..4).map(str::to_ascii_lowercase).as_deref() {
            _ if is_escaped => continue,
            Some("000a" | "000d") => format!("{:<width$}", '\n'),
            Some("002a") => format!("{:>width$}", '*'),
            Some("002f") => format!("{:<width$}", '/'),
            _ => continue,
        };
        // In a character's literal, which ends no comment, the padding would not parse.
        if plain.contains('\n') || !before.ends_with('\'') {
            text.to_mut().replace_range(start..start + width, &plain);
        }
    }
    text
}

struct Java<'s>(Reader<'s>);

impl<'s> Lower<'s> for Java<'s> {
    fn reader(&self) -> &Reader<'s> {
        &self.0
    }

    fn translate(&self, node: Concrete) -> Node {
        let text = self.text(node);
        match node.kind() {
            "identifier" | "type_identifier" | "this" | "super" => Node::leaf(Kind::Name, text),
            "true" | "false" | "null_literal" => Node::leaf(Kind::Constant, text),
            "string_literal" => {
                Node::leaf(Kind::Text, string(text)).with_detail(literal::escapes(text))
            }
            "character_literal" => {
                Node::leaf(Kind::Text, literal::unescape(literal::between(text, '\'')))
                    .with_detail("char")
            }
            kind if kind.ends_with("integer_literal") || kind.ends_with("point_literal") => {
                literal::number(text)
            }
            "array_initializer" | "element_value_array_initializer" => {
                Node::of(Kind::List, self.all(node))
            }
            "array_creation_expression" if node.child_by_field_name("value").is_some() => {
                self.field(node, "value")
            }
            "element_value_pair" => {
                self.shape(Kind::Keyword, self.field_text(node, "key"), node, &["value"])
            }
            "field_access" => {
                self.shape(Kind::Member, self.field_text(node, "field"), node, &["object"])
            }
            "scoped_identifier" | "scoped_type_identifier" | "method_reference" => {
                let name = text.rsplit(['.', ':', '>']).next().unwrap_or_default();
                Node::new(Kind::Member, name.trim(), [self.first(node)])
            }
            "array_access" => self.shape(Kind::Index, "", node, &["array", "index"]),
            "method_invocation" => {
                let callee = match node.child_by_field_name("object") {
                    Some(_) => {
                        self.shape(Kind::Member, self.field_text(node, "name"), node, &["object"])
                    }
                    None => self.field(node, "name"),
                };
                Node::call(callee, self.all_in(node, "arguments"))
            }
            "object_creation_expression" => self.creation(node),
            "annotation" => Node::call(self.field(node, "name"), self.all_in(node, "arguments")),
            "marker_annotation" => self.field(node, "name"),
            "unary_expression" => {
                self.shape(Kind::Unary, self.field_text(node, "operator"), node, &["operand"])
            }
            "binary_expression" => self.binary(node),
            "instanceof_expression" => {
                self.shape(Kind::Binary, "instanceof", node, &["left", "right"])
            }
            "ternary_expression" | "if_statement" => {
                self.shape(Kind::If, "", node, &["condition", "consequence", "alternative"])
            }
            "lambda_expression" => {
                let body = self.field(node, "body");
                let body = if body.kind == Kind::Block { body } else { Node::returning(body) };
                Node::function("", Vec::new(), self.parameters(node), body)
            }
            "cast_expression" => self.field(node, "value"),
            // Type arguments are erased before a run.
            "generic_type" => {
                self.pass_over(Some(node));
                self.first(node)
            }
            "parenthesized_expression"
            | "expression_statement"
            | "class_literal"
            | "superclass"
            | "finally_clause" => self.first(node),
            _ => self.statement(node),
        }
    }
}

impl Java<'_> {
    fn statement(&self, node: Concrete) -> Node {
        match node.kind() {
            "program"
            | "block"
            | "class_body"
            | "interface_body"
            | "constructor_body"
            | "enum_body"
            | "static_initializer"
            | "annotation_type_body" => Node::block(self.all(node)),
            "enum_body_declarations" => Node::group(self.all(node)),
            "package_declaration" => {
                self.pass_over(Some(node));
                Node::absent()
            }
            "import_declaration" => self.import(node),
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => self.class(node),
            kind @ ("method_declaration" | "constructor_declaration") => {
                let is_method = kind == "method_declaration";
                let name = if is_method { self.field_text(node, "name") } else { "<init>" };
                self.pass_over(named(node).into_iter().find(|part| part.kind() == "throws"));
                let mut marks = self.marks(node);
                if is_method && self.field_text(node, "type") != "void" {
                    marks.push(Node::leaf(Kind::Name, "returns"));
                }
                Node::function(name, marks, self.parameters(node), self.field(node, "body"))
            }
            "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
                let variables = fields(node, "declarator").into_iter();
                let variables: Vec<_> = variables.map(|one| self.variable(node, one)).collect();
                let rule = self
                    .0
                    .details
                    .peek(|| variables.first().and_then(|field| self.rule(node, field)));
                Node::group(variables.into_iter().chain(rule).collect::<Vec<_>>())
            }
            "resource" if node.child_by_field_name("name").is_some() => self.variable(node, node),
            "assignment_expression" => Node::assignment(
                self.field_text(node, "operator"),
                self.field(node, "left"),
                self.field(node, "right"),
            ),
            "update_expression" => {
                let operator = if self.text(node).contains("++") { "+=" } else { "-=" };
                Node::assignment(operator, self.first(node), literal::number("1"))
            }
            "assert_statement" => {
                self.pass_over(Some(node));
                Node::of(Kind::Assert, [self.first(node)])
            }
            "return_statement" => Node::of(Kind::Return, [self.first(node)]),
            "throw_statement" => Node::of(Kind::Throw, [self.first(node)]),
            "break_statement" => Node::of(Kind::Break, []),
            "continue_statement" => Node::of(Kind::Continue, []),
            "enhanced_for_statement" => {
                self.shape(Kind::For, "items", node, &["name", "value", "body"])
            }
            "while_statement" | "do_statement" => {
                self.shape(Kind::While, "", node, &["condition", "body"])
            }
            "for_statement" => {
                let list = |name| fields(node, name).into_iter().map(|part| self.lower(part));
                let (condition, body) = (self.field(node, "condition"), self.field(node, "body"));
                let repeated =
                    Node::of(Kind::While, [condition, body, Node::block(list("update"))]);
                Node::block(list("init").chain([repeated.at(self.span(node))]))
            }
            "try_statement" | "try_with_resources_statement" => self.attempt(node),
            "switch_expression" => self.switch(node),
            _ => self.other(node),
        }
    }

    fn marks(&self, declaration: Concrete) -> Vec<Node> {
        let Some(list) = declaration.child(0).filter(|first| first.kind() == "modifiers") else {
            return Vec::new();
        };
        let mark = |modifier: Concrete| match (modifier.kind(), self.text(modifier)) {
            ("annotation" | "marker_annotation", _) => Some(self.lower(modifier)),
            (_, word @ ("private" | "static" | "abstract")) => Some(Node::leaf(Kind::Name, word)),
            _ => None,
        };
        list.children(&mut list.walk()).filter_map(mark).collect()
    }

    fn class(&self, node: Concrete) -> Node {
        let mut marks = self.marks(node);
        if node.kind() == "interface_declaration" {
            marks.push(Node::leaf(Kind::Name, "abstract"));
        }
        let interfaces = node.child_by_field_name("interfaces").map(named).unwrap_or_default();
        let mut bases: Vec<_> = interfaces.into_iter().flat_map(|list| self.all(list)).collect();
        bases.extend(node.child_by_field_name("superclass").map(|base| self.lower(base)));
        let parts =
            [Node::of(Kind::List, marks), Node::of(Kind::List, bases), self.field(node, "body")];
        Node::new(Kind::Class, self.field_text(node, "name"), parts)
    }

    fn creation(&self, node: Concrete) -> Node {
        let mut class = self.field(node, "type");
        if let Some(body) = named(node).pop().filter(|last| last.kind() == "class_body") {
            let parts = [Node::of(Kind::List, []), Node::of(Kind::List, [class]), self.lower(body)];
            class = Node::of(Kind::Class, parts);
        }
        Node::call(class, self.all_in(node, "arguments"))
    }

    fn parameters(&self, function: Concrete) -> Vec<Node> {
        let parameters = match function.child_by_field_name("parameters") {
            Some(only) if only.kind() == "identifier" => vec![only],
            list => list.map(named).unwrap_or_default(),
        };
        let parameter = |node: Concrete| {
            let pattern = match (node.kind(), named(node).pop()) {
                ("spread_parameter", Some(rest)) => self.shape(Kind::Spread, "*", rest, &["name"]),
                _ => self.lower(node.child_by_field_name("name").unwrap_or(node)),
            };
            let shape = crate::engine::syntax::words(self.field_text(node, "type"))
                .next()
                .unwrap_or_default();
            Node::new(Kind::Parameter, shape, [pattern])
        };
        parameters.into_iter().map(parameter).collect()
    }

    /// JUnit applies some fields to every test, which is as if a set-up method had used them.
    fn rule(&self, declaration: Concrete, field: &Node) -> Option<Node> {
        let applied = ["Rule", "ClassRule", "RegisterExtension", "DataPoint", "DataPoints"];
        let inert = ["TemporaryFolder", "ExpectedException", "TestName"];
        let is_applied = |mark: &Node| mark.descendants().any(|it| applied.contains(&&*it.text));
        let is_rule = declaration.kind() == "field_declaration"
            && !inert.contains(&self.field_text(declaration, "type"))
            && self.marks(declaration).iter().any(is_applied);
        let name = |text: &str| Node::leaf(Kind::Name, text);
        is_rule.then(|| {
            let body = Node::block([Node::call(name("<rule>"), [field.target().clone()])]);
            Node::function("<rule>", vec![name("Before")], Vec::new(), body)
        })
    }

    fn variable(&self, declaration: Concrete, declarator: Concrete) -> Node {
        let value = match declarator.child_by_field_name("value") {
            Some(value) => self.lower(value),
            None => Node::new(Kind::Other, "zero", [self.field(declaration, "type")]),
        };
        Node::of(Kind::Declare, [self.field(declarator, "name"), value])
    }

    fn import(&self, node: Concrete) -> Node {
        let parts = named(node);
        let path = parts.first().map_or("", |path| self.text(*path));
        match path.rsplit_once('.') {
            Some((module, name)) if parts.len() == 1 => {
                Node::import(module, Some(name), Some(name))
            }
            _ => Node::import(path, None, Some("*")),
        }
    }

    fn attempt(&self, node: Concrete) -> Node {
        let clauses = named(node);
        let handlers = clauses.iter().filter(|clause| clause.kind() == "catch_clause");
        let handlers = handlers.filter_map(|&handler| {
            let caught = named(handler).into_iter().next()?;
            let types = named(caught).into_iter().find(|part| part.kind() == "catch_type")?;
            let types = Node::of(Kind::List, self.all(types));
            let parts = [types, self.field(caught, "name"), self.field(handler, "body")];
            Some(Node::of(Kind::Catch, parts))
        });
        let handlers = Node::of(Kind::List, handlers.collect::<Vec<_>>());
        let last = clauses.last().copied().filter(|last| last.kind() == "finally_clause");
        let body =
            self.all_in(node, "resources").into_iter().chain(self.field(node, "body").children);
        Node::of(Kind::Try, [Node::block(body), handlers, Node::absent(), self.optional(last)])
    }

    fn switch(&self, node: Concrete) -> Node {
        let (mut branches, mut otherwise) = (Vec::new(), Node::absent());
        for case in node.child_by_field_name("body").map(named).unwrap_or_default() {
            let (labels, body): (Vec<_>, Vec<_>) =
                named(case).into_iter().partition(|part| part.kind() == "switch_label");
            let body = concrete::case_body(body.into_iter().map(|part| self.lower(part)).collect());
            let values: Vec<_> = labels.into_iter().flat_map(|label| self.all(label)).collect();
            if values.is_empty() {
                otherwise = body;
            } else {
                branches.extend([concrete::is_one_of(values), body]);
            }
        }
        concrete::choice(self.field(node, "condition"), branches, otherwise)
    }
}

/// A text block loses the indentation that its lines share.
fn string(written: &str) -> String {
    let block = written.strip_prefix("\"\"\"").and_then(|rest| rest.strip_suffix("\"\"\""));
    let Some((_, block)) = block.and_then(|block| block.split_once('\n')) else {
        return literal::unescape(literal::between(written, '"'));
    };
    let significant = block.lines().filter(|line| !line.trim().is_empty());
    let significant = significant.chain(block.rsplit('\n').next());
    let indent = significant.map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    let lines = block.split('\n').map(|line| line.get(indent..).unwrap_or_default().trim_end());
    literal::unescape(&lines.collect::<Vec<_>>().join("\n"))
}
