//! Lowers Python.

use crate::engine::syntax::concrete::{Concrete, Lower, Reader, fields, named};
use crate::engine::syntax::details::{Filler, OTHER_TYPE};
use crate::engine::syntax::{Kind, Node, SyntaxError, concrete, literal};
use crate::prelude::*;

const FILLER: Filler = Filler {
    line_comment: "#",
    words: &[
        "and", "as", "assert", "await", "break", "class", "continue", "def", "elif", "else",
        "except", "finally", "for", "if", "in", "is", "lambda", "not", "or", "pass", "raise",
        "return", "try", "while", "with", "yield",
    ],
    directives: &[],
};

pub(super) fn parse(source: &str) -> Result<Node, SyntaxError> {
    let source = &*concrete::with_line_feeds(source);
    let tree = concrete::parse(&tree_sitter_python::LANGUAGE.into(), source, super::gaps::respell)?;
    let python = Python(Reader::new(source, &FILLER));
    python.0.finish(python.lower(tree.root_node()).with_detail(encoding(source).unwrap_or("utf8")))
}

/// The encoding that a comment at the top names, if it may give the bytes another meaning.
fn encoding(source: &str) -> Option<&str> {
    let mut comments = source.lines().take(2).filter(|line| line.trim_start().starts_with('#'));
    let (_, name) =
        comments.find_map(|line| line.split_once("coding:").or(line.split_once("coding=")))?;
    name.split_whitespace()
        .next()
        .filter(|name| !name.replace(['-', '_'], "").eq_ignore_ascii_case("utf8"))
}

struct Python<'s>(Reader<'s>);

impl<'s> Lower<'s> for Python<'s> {
    fn reader(&self) -> &Reader<'s> {
        &self.0
    }

    fn translate(&self, node: Concrete) -> Node {
        match node.kind() {
            "identifier" => Node::leaf(Kind::Name, self.text(node)),
            "integer" | "float" => literal::number(self.text(node)),
            kind @ ("true" | "false") => Node::leaf(Kind::Constant, kind),
            "none" => Node::leaf(Kind::Constant, "null"),
            "string" => {
                literal::template(self.string_parts(node)).with_detail(self.string_type(node))
            }
            "concatenated_string" => {
                literal::template(named(node).into_iter().flat_map(|part| self.string_parts(part)))
                    .with_detail(self.string_type(node))
            }
            "list" | "list_pattern" => Node::of(Kind::List, self.all(node)),
            "set" => Node::new(Kind::List, "set", self.all(node)),
            "tuple_pattern" if !self.text(node).contains(',') => self.first(node),
            "tuple" | "expression_list" | "pattern_list" | "tuple_pattern" => {
                Node::new(Kind::List, "tuple", self.all(node))
            }
            "dictionary" => Node::of(Kind::Map, self.all(node)),
            "pair" => self.shape(Kind::Pair, "", node, &["key", "value"]),
            "keyword_argument" => {
                self.shape(Kind::Keyword, self.field_text(node, "name"), node, &["value"])
            }
            "list_splat" | "list_splat_pattern" => Node::new(Kind::Spread, "*", self.all(node)),
            "dictionary_splat" | "dictionary_splat_pattern" => {
                Node::new(Kind::Spread, "**", self.all(node))
            }
            "attribute" => {
                self.shape(Kind::Member, self.field_text(node, "attribute"), node, &["object"])
            }
            "subscript" => {
                let indexes = fields(node, "subscript").into_iter().map(|index| self.lower(index));
                Node::of(Kind::Index, [self.field(node, "value"), tuple(indexes.collect())])
            }
            "call" => self.call(node),
            "not_operator" => self.shape(Kind::Unary, "!", node, &["argument"]),
            "unary_operator" => {
                self.shape(Kind::Unary, self.field_text(node, "operator"), node, &["argument"])
            }
            "binary_operator" => self.binary(node),
            "boolean_operator" => {
                let operator = if self.field_text(node, "operator") == "and" { "&&" } else { "||" };
                self.shape(Kind::Binary, operator, node, &["left", "right"])
            }
            "comparison_operator" => self.comparison(node),
            "conditional_expression" => {
                let mut parts = self.all(node);
                if let [value, condition, _] = parts.as_mut_slice() {
                    core::mem::swap(value, condition);
                }
                Node::of(Kind::If, parts)
            }
            "await" => Node::of(Kind::Await, self.all(node)),
            "yield" => Node::of(Kind::Yield, self.all(node)),
            "lambda" => {
                let body = Node::returning(self.field(node, "body"));
                Node::function("", Vec::new(), self.parameters(node), body)
            }
            "list_comprehension" | "dictionary_comprehension" => {
                Node::of(Kind::Comprehension, self.all(node))
            }
            kind @ ("set_comprehension" | "generator_expression") => {
                Node::of(Kind::Comprehension, self.all(node)).with_detail(kind)
            }
            "for_in_clause" => self.shape(Kind::For, "items", node, &["left", "right"]),
            "named_expression" => self.shape(Kind::Declare, "", node, &["name", "value"]),
            "parenthesized_expression" | "if_clause" | "decorator" | "as_pattern_target" => {
                self.first(node)
            }
            _ => self.statement(node),
        }
    }
}

impl Python<'_> {
    fn statement(&self, node: Concrete) -> Node {
        match node.kind() {
            "module" | "block" => Node::block(self.all(node)),
            // The examples in a docstring may be run, so it is left as a detail.
            "expression_statement"
                if self.text(node).contains(">>>")
                    && self.reader().details.peek(|| tuple(self.all(node)).kind == Kind::Text) =>
            {
                Node::absent()
            }
            "expression_statement" => match tuple(self.all(node)) {
                docstring if docstring.kind == Kind::Text => Node::absent(),
                expression => expression,
            },
            "pass_statement" | "future_import_statement" | "type_alias_statement" => {
                self.pass_over(Some(node));
                Node::absent()
            }
            "assignment" if node.child_by_field_name("right").is_none() => Node::absent(),
            "assignment" => {
                self.pass_over(node.child_by_field_name("type"));
                self.shape(Kind::Declare, "", node, &["left", "right"])
            }
            "augmented_assignment" => Node::assignment(
                self.field_text(node, "operator"),
                self.field(node, "left"),
                self.field(node, "right"),
            ),
            "assert_statement" => {
                self.pass_over(Some(node));
                Node::of(Kind::Assert, [self.first(node)])
            }
            "return_statement" => Node::of(Kind::Return, [self.first(node)]),
            "raise_statement" => Node::of(Kind::Throw, [self.first(node)]),
            "break_statement" => Node::of(Kind::Break, []),
            "continue_statement" => Node::of(Kind::Continue, []),
            "delete_statement" => Node::new(Kind::Other, "delete", [self.first(node)]),
            "if_statement" => self.conditional(node),
            "else_clause" => self.field(node, "body"),
            "finally_clause" => self.first(node),
            "for_statement" => self
                .with_else(node, self.shape(Kind::For, "items", node, &["left", "right", "body"])),
            "while_statement" => {
                self.with_else(node, self.shape(Kind::While, "", node, &["condition", "body"]))
            }
            "try_statement" => self.attempt(node),
            "with_statement" => self.with(node),
            "function_definition" | "class_definition" => self.definition(node, Vec::new()),
            "decorated_definition" => {
                let mut parts = named(node);
                let definition = parts.pop();
                let marks = parts.into_iter().map(|mark| self.lower(mark)).collect();
                definition.map_or(Node::absent(), |definition| self.definition(definition, marks))
            }
            "import_statement" | "import_from_statement" => self.imports(node),
            _ => self.other(node),
        }
    }

    fn string_type(&self, node: Concrete) -> &'static str {
        let prefix = self.text(node).split(['"', '\'']).next().unwrap_or_default();
        let escapes = |part: Concrete| self.string_type(part);
        match node.kind() {
            _ if prefix.contains(['b', 'B']) => OTHER_TYPE,
            "concatenated_string" => named(node).into_iter().map(escapes).max().unwrap_or_default(),
            _ if prefix.contains(['r', 'R']) => "",
            _ => literal::escapes(self.text(node)),
        }
    }

    fn string_parts(&self, node: Concrete) -> Vec<Node> {
        let parts = named(node);
        let opening = parts.first().map_or("", |start| self.text(*start));
        let read = if opening.contains(['r', 'R']) { literal::raw } else { literal::unescape };
        let part = |part: Concrete| match part.kind() {
            "string_content" if opening.contains(['f', 'F']) => {
                let text = read(self.text(part)).replace("{{", "{").replace("}}", "}");
                Some(Node::leaf(Kind::Text, text))
            }
            "string_content" => Some(Node::leaf(Kind::Text, read(self.text(part)))),
            "interpolation" => {
                let value = self.field(part, "expression");
                let format = ["type_conversion", "format_specifier"]
                    .map(|name| self.field_text(part, name))
                    .concat();
                Some(if format.is_empty() {
                    value
                } else {
                    Node::new(Kind::Other, format, [value])
                })
            }
            _ => None,
        };
        parts.into_iter().filter_map(part).collect()
    }

    fn call(&self, node: Concrete) -> Node {
        let arguments = match node.child_by_field_name("arguments") {
            Some(list) if list.kind() == "argument_list" => self.all(list),
            generator => vec![self.optional(generator)],
        };
        Node::call(self.field(node, "function"), arguments)
    }

    fn comparison(&self, node: Concrete) -> Node {
        let operators = fields(node, "operators");
        let operands = self.all(node);
        let is_small = |middle: &Node| middle.descendants().nth(32).is_none();
        match (operators.as_slice(), operands.as_slice()) {
            ([operator], _) => Node::new(Kind::Binary, operator.kind(), operands),
            ([first, second], [low, middle, high]) if is_small(middle) => {
                let left = Node::new(Kind::Binary, first.kind(), [low.clone(), middle.clone()]);
                let right = Node::new(Kind::Binary, second.kind(), [middle.clone(), high.clone()]);
                Node::new(Kind::Binary, "&&", [left, right])
            }
            _ => {
                let spelled: Vec<_> = operators.iter().map(Concrete::kind).collect();
                Node::new(Kind::Other, spelled.join(" "), operands)
            }
        }
    }

    fn conditional(&self, node: Concrete) -> Node {
        let mut parts = Vec::new();
        let mut otherwise = Node::absent();
        for clause in [node].into_iter().chain(fields(node, "alternative")) {
            if clause.kind() == "else_clause" {
                otherwise = self.lower(clause);
            } else {
                parts.extend(["condition", "consequence"].map(|name| self.field(clause, name)));
            }
        }
        concrete::choice(Node::absent(), parts, otherwise)
    }

    /// A loop's `else` runs unless the loop broke off.
    fn with_else(&self, node: Concrete, repeated: Node) -> Node {
        let Some(otherwise) = node.child_by_field_name("alternative") else { return repeated };
        let finished = Node::leaf(Kind::Other, "the loop finished");
        let otherwise = Node::of(Kind::If, [finished, self.lower(otherwise), Node::absent()]);
        Node::of(Kind::Block, [repeated.at(self.span(node)), otherwise])
    }

    fn attempt(&self, node: Concrete) -> Node {
        let clauses = named(node);
        let clause = |kind| self.optional(clauses.iter().copied().find(|c| c.kind() == kind));
        let handlers = clauses.iter().filter(|clause| clause.kind() == "except_clause");
        let handlers = handlers.map(|&handler| {
            let values = fields(handler, "value");
            let (types, binding) = self.aliased(values.first().copied());
            let types = match types.kind {
                _ if values.len() > 1 => values.iter().map(|&it| self.lower(it)).collect(),
                Kind::List | Kind::Absent => types.children,
                _ => vec![types],
            };
            let body = self.optional(named(handler).pop());
            Node::of(Kind::Catch, [Node::of(Kind::List, types), binding, body])
        });
        let handlers = Node::of(Kind::List, handlers.collect::<Vec<_>>());
        let body = self.field(node, "body");
        Node::of(Kind::Try, [body, handlers, clause("else_clause"), clause("finally_clause")])
    }

    /// Splits `value as name`.
    fn aliased(&self, mut node: Option<Concrete>) -> (Node, Node) {
        while let Some(outer) = node.filter(|node| node.kind() == "parenthesized_expression") {
            node = named(outer).pop();
        }
        match node {
            Some(node) if node.kind() == "as_pattern" => {
                (self.first(node), self.field(node, "alias"))
            }
            node => (self.optional(node), Node::absent()),
        }
    }

    fn with(&self, node: Concrete) -> Node {
        let clause = named(node).into_iter().filter(|child| child.kind() == "with_clause");
        let values = clause.flat_map(named).filter_map(|item| item.child_by_field_name("value"));
        // The grammar reads some parenthesised lists of managers as one tuple.
        let values =
            values.flat_map(|one| if one.kind() == "tuple" { named(one) } else { vec![one] });
        let items = values.map(|value| {
            Node::of(Kind::Pair, <[Node; 2]>::from(self.aliased(Some(value)))).at(self.span(value))
        });
        let items = Node::of(Kind::List, items.collect::<Vec<_>>());
        Node::of(Kind::With, [items, self.field(node, "body")])
    }

    fn definition(&self, node: Concrete, mut marks: Vec<Node>) -> Node {
        let (name, body) = (self.field_text(node, "name"), self.field(node, "body"));
        if node.kind() == "class_definition" {
            let bases = Node::of(Kind::List, self.all_in(node, "superclasses"));
            return Node::new(Kind::Class, name, [Node::of(Kind::List, marks), bases, body]);
        }
        if self.text(node).starts_with("async") {
            marks.push(Node::leaf(Kind::Name, "async"));
        }
        Node::function(name, marks, self.parameters(node), body)
    }

    fn parameters(&self, function: Concrete) -> Vec<Node> {
        // Annotations do nothing when a function runs.
        ["parameters", "return_type"]
            .into_iter()
            .for_each(|it| self.pass_over(function.child_by_field_name(it)));
        let list = function.child_by_field_name("parameters").map(named).unwrap_or_default();
        let parameter = |node: Concrete| match node.kind() {
            "keyword_separator" | "positional_separator" => None,
            "default_parameter" | "typed_default_parameter" => {
                Some(self.shape(Kind::Parameter, "", node, &["name", "value"]))
            }
            "typed_parameter" => Some(Node::of(Kind::Parameter, [self.first(node)])),
            _ => Some(Node::of(Kind::Parameter, [self.lower(node)])),
        };
        list.into_iter().filter_map(parameter).collect()
    }

    fn imports(&self, node: Concrete) -> Node {
        let from = node.child_by_field_name("module_name").map(|module| self.text(module));
        let import = |item: Concrete| {
            let alias = item.child_by_field_name("alias").map(|alias| self.text(alias));
            let name = self.text(item.child_by_field_name("name").unwrap_or(item));
            match from {
                Some(module) => Node::import(module, alias.or(Some(name)), Some(name)),
                None => Node::import(name, alias.or(Some(name)), None),
            }
        };
        let mut imports: Vec<_> = fields(node, "name").into_iter().map(import).collect();
        if imports.is_empty() {
            imports.push(Node::import(from.unwrap_or_default(), None, Some("*")));
        }
        Node::group(imports)
    }
}

/// Several values separated by commas are a tuple.
fn tuple(items: Vec<Node>) -> Node {
    match <[Node; 1]>::try_from(items) {
        Ok([only]) => only,
        Err(items) => Node::new(Kind::List, "tuple", items),
    }
}
