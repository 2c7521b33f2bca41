//! Lowers Go.

use crate::engine::syntax::concrete::{Concrete, Lower, Reader, fields, named};
use crate::engine::syntax::details::Filler;
use crate::engine::syntax::{Kind, Node, SyntaxError, concrete, literal};
use crate::prelude::*;

/// `new` of a value, which Go 1.26 brought. Of a type that is no expression it stays as it is.
const GAPS: &[(&str, &str)] = &[
    ("new(", "neW("),
    ("neW([", "new(["),
    ("neW(map[", "new(map["),
    ("neW(chan ", "new(chan "),
    ("neW(func(", "new(func("),
    ("neW(struct", "new(struct"),
    ("neW(interface", "new(interface"),
];

const FILLER: Filler = Filler {
    line_comment: "//",
    words: &[
        "break", "case", "const", "continue", "default", "else", "for", "func", "if", "import",
        "map", "range", "return", "select", "struct", "switch", "type", "var",
    ],
    directives: &["//go:embed", "//go:debug", "//go:linkname"],
};

pub(super) fn parse(source: &str) -> Result<Node, SyntaxError> {
    let tree = concrete::parse(&tree_sitter_go::LANGUAGE.into(), source, |it| {
        concrete::respelled(it, GAPS)
    })?;
    let go = Go {
        reader: Reader::new(source, &FILLER),
        root: tree.root_node(),
        types: Default::default(),
    };
    go.declare_types(go.root);
    go.reader.finish(go.lower(go.root))
}

struct Go<'s, 't> {
    reader: Reader<'s>,
    root: Concrete<'t>,
    /// The fields of each struct that the file declares, to name the values of `{1, 2}`.
    types: core::cell::RefCell<BTreeMap<&'s str, Vec<&'s str>>>,
}

impl<'s> Lower<'s> for Go<'s, '_> {
    fn reader(&self) -> &Reader<'s> {
        &self.reader
    }

    fn translate(&self, node: Concrete) -> Node {
        let text = self.text(node);
        match node.kind() {
            "identifier" | "type_identifier" | "field_identifier" | "package_identifier"
            | "blank_identifier" => Node::leaf(Kind::Name, text),
            "int_literal" | "float_literal" => literal::number(text),
            "true" | "false" => Node::leaf(Kind::Constant, text),
            "nil" => Node::leaf(Kind::Constant, "null"),
            "interpreted_string_literal" => {
                Node::leaf(Kind::Text, literal::unescape(literal::between(text, '"')))
                    .with_detail(literal::escapes(text))
            }
            "rune_literal" => {
                Node::leaf(Kind::Text, literal::unescape(literal::between(text, '\'')))
                    .with_detail("char")
            }
            "raw_string_literal" => {
                Node::leaf(Kind::Text, literal::raw(literal::between(text, '`')))
            }
            "interface_type" if named(node).is_empty() => Node::leaf(Kind::Name, "any"),
            "composite_literal" => match node.child_by_field_name("body") {
                Some(body) => self.composite(node.child_by_field_name("type"), body),
                None => self.other(node),
            },
            "expression_list" => match <[Node; 1]>::try_from(self.all(node)) {
                Ok([only]) => only,
                Err(items) => Node::new(Kind::List, "tuple", items),
            },
            "variadic_argument" => Node::new(Kind::Spread, "*", self.all(node)),
            "selector_expression" => {
                self.shape(Kind::Member, self.field_text(node, "field"), node, &["operand"])
            }
            "qualified_type" => {
                self.shape(Kind::Member, self.field_text(node, "name"), node, &["package"])
            }
            "index_expression" => self.shape(Kind::Index, "", node, &["operand", "index"]),
            "call_expression" => {
                Node::call(self.field(node, "function"), self.all_in(node, "arguments"))
            }
            "type_conversion_expression" => self.shape(Kind::Call, "", node, &["type", "operand"]),
            "unary_expression" => {
                self.shape(Kind::Unary, self.field_text(node, "operator"), node, &["operand"])
            }
            "binary_expression" => self.binary(node),
            "func_literal" | "function_declaration" | "method_declaration" => self.function(node),
            "parenthesized_expression" | "expression_statement" => self.first(node),
            _ => self.statement(node),
        }
    }
}

impl<'s> Go<'s, '_> {
    fn statement(&self, node: Concrete) -> Node {
        match node.kind() {
            "source_file" => Node::block(self.constraints().chain(self.all(node))),
            "block" => Node::block(self.all(node)),
            "statement_list" => {
                self.declare_types(node);
                Node::group(self.all(node))
            }
            "import_declaration" | "import_spec_list" | "var_declaration" | "var_spec_list"
            | "const_declaration" | "type_declaration" => Node::group(self.all(node)),
            "package_clause" | "empty_statement" => {
                self.pass_over(Some(node));
                Node::absent()
            }
            "import_spec" => self.import(node),
            "type_spec" | "type_alias" => {
                let shape = Node::block([self.field(node, "type")]);
                let none = || Node::of(Kind::List, []);
                Node::new(Kind::Class, self.field_text(node, "name"), [none(), none(), shape])
            }
            "var_spec" | "const_spec" => self.variables(node),
            "short_var_declaration" | "receive_statement" => {
                self.shape(Kind::Declare, "", node, &["left", "right"])
            }
            "assignment_statement" => Node::assignment(
                self.field_text(node, "operator"),
                self.field(node, "left"),
                self.field(node, "right"),
            ),
            kind @ ("inc_statement" | "dec_statement") => {
                let operator = if kind == "inc_statement" { "+=" } else { "-=" };
                Node::assignment(operator, self.first(node), literal::number("1"))
            }
            "return_statement" => Node::of(Kind::Return, [self.first(node)]),
            "break_statement" => Node::of(Kind::Break, []),
            "continue_statement" => Node::of(Kind::Continue, []),
            // A jump passes over what follows it, as a return does.
            "goto_statement" => Node::of(Kind::Return, [Node::leaf(Kind::Other, "goto")]),
            "labeled_statement" => Node::group(self.all(node).split_off(1)),
            "go_statement" => Node::new(Kind::Other, "go", self.all(node)),
            "defer_statement" => Node::new(Kind::Other, "defer", self.all(node)),
            "if_statement" => {
                let parts = ["condition", "consequence", "alternative"];
                self.initialised(node, self.shape(Kind::If, "", node, &parts))
            }
            "for_statement" => self.repetition(node),
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
                self.initialised(node, self.switch(node))
            }
            _ => self.other(node),
        }
    }

    /// The build constraint above the package clause, as a mark on the file.
    fn constraints(&self) -> impl Iterator<Item = Node> {
        let mut cursor = self.root.walk();
        let comments = self.root.children(&mut cursor).take_while(Concrete::is_extra);
        let tags = |comment: Concrete, prefix| {
            let tags =
                self.text(comment).strip_prefix(prefix)?.split_whitespace().collect::<String>();
            let mark = Node::call(Node::leaf(Kind::Name, "build"), [Node::leaf(Kind::Text, tags)]);
            Some(Node::of(Kind::Marked, [Node::of(Kind::List, [mark.at(self.span(comment))])]))
        };
        let comments: Vec<_> = comments.collect();
        let find = |prefix| comments.iter().find_map(|&comment| tags(comment, prefix));
        find("//go:build").or_else(|| find("// +build")).into_iter()
    }

    fn declare_types(&self, scope: Concrete) {
        let declarations = named(scope).into_iter().filter(|n| n.kind() == "type_declaration");
        for declaration in declarations.flat_map(named) {
            let shape = declaration.child_by_field_name("type");
            if let Some(shape) = shape.filter(|shape| shape.kind() == "struct_type") {
                let names = self.field_names(shape);
                self.types.borrow_mut().insert(self.field_text(declaration, "name"), names);
            }
        }
    }

    fn field_names(&self, shape: Concrete) -> Vec<&'s str> {
        let names = |field| match fields(field, "name") {
            embedded if embedded.is_empty() => vec![self.field_text(field, "type")],
            names => names.into_iter().map(|name| self.text(name)).collect(),
        };
        named(shape).into_iter().flat_map(named).flat_map(names).collect()
    }

    fn composite(&self, shape: Option<Concrete>, body: Concrete) -> Node {
        let shape = match shape {
            Some(pointer) if pointer.kind() == "pointer_type" => named(pointer).pop(),
            Some(generic) if generic.kind() == "generic_type" => {
                generic.child_by_field_name("type")
            }
            shape => shape,
        };
        let part = |name| shape.and_then(|shape| shape.child_by_field_name(name));
        let inner = part("element").or_else(|| part("value"));
        let (name, names) = match shape {
            _ if inner.is_some() => ("", Vec::new()),
            Some(shape) if shape.kind() == "struct_type" => ("struct", self.field_names(shape)),
            Some(shape) => {
                let name = self.text(part("name").unwrap_or(shape));
                (name, self.types.borrow().get(self.text(shape)).cloned().unwrap_or_default())
            }
            None => ("struct", Vec::new()),
        };
        let item = |(index, item): (usize, Concrete)| {
            if item.kind() == "keyed_element" {
                let mut key = self.element(part("key"), item.child_by_field_name("key"));
                if key.kind == Kind::Name && inner.is_none() {
                    key.kind = Kind::Text;
                }
                let value = self.element(inner, item.child_by_field_name("value"));
                return Node::of(Kind::Pair, [key, value]).at(self.span(item));
            }
            let value = self.element(inner, Some(item));
            match names.get(index) {
                Some(name) => Node::of(Kind::Pair, [Node::leaf(Kind::Text, *name), value]),
                None => value,
            }
        };
        let items: Vec<_> = named(body).into_iter().enumerate().map(item).collect();
        let is_keyed = items.first().map_or(part("element").is_none(), |i| i.kind == Kind::Pair);
        match is_keyed {
            true => Node::new(Kind::Map, name, items),
            false if inner.is_some() => Node::of(Kind::List, items),
            false => Node::call(Node::leaf(Kind::Name, name), items),
        }
    }

    /// An element of a composite literal, which may leave out its type.
    fn element(&self, shape: Option<Concrete>, element: Option<Concrete>) -> Node {
        match element.and_then(|element| named(element).pop()) {
            Some(body) if body.kind() == "literal_value" => {
                let value = self.reader.descend(|| Some(self.composite(shape, body)));
                value.unwrap_or(Node::absent()).at(self.span(body))
            }
            value => self.optional(value),
        }
    }

    fn function(&self, node: Concrete) -> Node {
        let receiver = self.parameters(node, "receiver");
        let name = self.field_text(node, "name");
        let name = receiver.first().map_or(name.into(), |on| format!("{}.{name}", on.text));
        let parameters = receiver.into_iter().chain(self.parameters(node, "parameters")).collect();
        let mut body = self.field(node, "body");
        if name.starts_with("Example") {
            body.children.extend(self.example_output(node));
        }
        Node::function(&name, Vec::new(), parameters, body)
    }

    /// An example's `// Output:` comment is its assertion.
    fn example_output(&self, function: Concrete) -> Option<Node> {
        let (is_unordered, comment) = output_comment(self.text(function))?;
        let lines = comment
            .trim_end_matches('}')
            .lines()
            .map(|line| line.trim().trim_start_matches("//").trim());
        let expected = Node::leaf(Kind::Text, lines.collect::<Vec<_>>().join("\n").trim());
        let expected = expected.with_detail(if is_unordered { "unordered" } else { "" });
        let output = Node::call(
            Node::leaf(Kind::Name, "output"),
            [Node::leaf(Kind::Text, self.field_text(function, "name"))],
        );
        let span = self.span(function);
        Some(Node::of(Kind::Assert, [Node::new(Kind::Binary, "==", [output, expected])]).at(span))
    }

    fn parameters(&self, function: Concrete, field: &str) -> Vec<Node> {
        let mut parameters = Vec::new();
        for declaration in function.child_by_field_name(field).map(named).unwrap_or_default() {
            let written = self.field_text(declaration, "type").trim_start_matches('*');
            let shape = written.split(|c: char| c.is_whitespace() || "[({".contains(c)).next();
            let mut names: Vec<_> =
                fields(declaration, "name").into_iter().map(|name| self.lower(name)).collect();
            if names.is_empty() {
                names.push(Node::leaf(Kind::Name, "_"));
            }
            parameters.extend(names.into_iter().map(|name| {
                let pattern = match declaration.kind() {
                    "variadic_parameter_declaration" => Node::new(Kind::Spread, "*", [name]),
                    _ => name,
                };
                Node::new(Kind::Parameter, shape.unwrap_or_default(), [pattern])
            }));
        }
        parameters
    }

    fn import(&self, node: Concrete) -> Node {
        let module = self.field(node, "path").text;
        let is_version =
            |name: &&str| name.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok());
        match self.field_text(node, "name") {
            "" => Node::import(&module, module.rsplit('/').find(|name| !is_version(name)), None),
            "." => Node::import(&module, None, Some("*")),
            name => Node::import(&module, Some(name), None),
        }
    }

    fn variables(&self, node: Concrete) -> Node {
        let names = fields(node, "name").into_iter().filter(Concrete::is_named);
        let names: Vec<_> = names.map(|name| self.lower(name)).collect();
        if node.child_by_field_name("value").is_none() {
            let zero = Node::new(Kind::Other, "zero", [self.field(node, "type")]);
            let declare = |name| Node::of(Kind::Declare, [name, zero.clone()]);
            return Node::group(names.into_iter().map(declare).collect::<Vec<_>>());
        }
        let pattern = match <[Node; 1]>::try_from(names) {
            Ok([only]) => only,
            Err(names) => Node::new(Kind::List, "tuple", names),
        };
        Node::of(Kind::Declare, [pattern, self.field(node, "value")])
    }

    fn initialised(&self, node: Concrete, statement: Node) -> Node {
        match self.field(node, "initializer") {
            none if none.is_absent() => statement,
            initializer => Node::block([initializer, statement.at(self.span(node))]),
        }
    }

    fn repetition(&self, node: Concrete) -> Node {
        let body = self.field(node, "body");
        match named(node).into_iter().find(|clause| clause.kind() != "block") {
            Some(clause) if clause.kind() == "range_clause" => {
                let (pattern, items) = (self.field(clause, "left"), self.field(clause, "right"));
                Node::new(Kind::For, "range", [pattern, items, body])
            }
            Some(clause) if clause.kind() == "for_clause" => {
                let parts = [self.field(clause, "condition"), body, self.field(clause, "update")];
                self.initialised(clause, Node::of(Kind::While, parts))
            }
            condition => Node::of(Kind::While, [self.optional(condition), body]),
        }
    }

    fn switch(&self, node: Concrete) -> Node {
        let value = self.field(node, "value");
        let (mut branches, mut otherwise) = (Vec::new(), Node::absent());
        for case in named(node).into_iter().filter(|child| child.kind().ends_with("_case")) {
            let (body, tests): (Vec<_>, Vec<_>) =
                named(case).into_iter().partition(|part| part.kind() == "statement_list");
            let body = concrete::case_body(self.optional(body.first().copied()).children);
            let tests = tests.into_iter().flat_map(|test| match test.kind() {
                "expression_list" => self.all(test),
                _ => vec![self.lower(test)],
            });
            let mut tests: Vec<_> = tests.collect();
            let condition = match case.kind() {
                "default_case" => {
                    otherwise = body;
                    continue;
                }
                "expression_case" if !value.is_absent() => concrete::is_one_of(tests),
                "expression_case" if tests.len() == 1 => tests.remove(0),
                kind => {
                    tests.push(concrete::subject());
                    Node::new(Kind::Other, kind, tests)
                }
            };
            branches.extend([condition, body]);
        }
        let mut choice = concrete::choice(value, branches, otherwise);
        if let Some(alias) =
            node.child_by_field_name("alias").filter(|_| choice.kind == Kind::Block)
        {
            let alias = Node::of(Kind::Declare, [self.lower(alias), concrete::subject()]);
            choice.children.insert(1, alias);
        }
        choice
    }
}

/// Whether an example's output may come in any order, and its text after the word `Output:`. Go runs
/// the example only if its last group of comments starts so.
fn output_comment(function: &str) -> Option<(bool, &str)> {
    let is_comment = |line: &str| line.trim_start().starts_with("//");
    function.rmatch_indices("//").find_map(|(at, _)| {
        let (before, comment) = function.split_at(at);
        let (label, rest) = comment.trim_start_matches('/').split_once(':')?;
        let is_unordered = label.trim_start().eq_ignore_ascii_case("unordered output");
        let is_first = !before.rsplit('\n').take(2).any(is_comment);
        let is_last = || !rest.lines().skip(1).skip_while(|it| is_comment(it)).any(is_comment);
        let is_output = is_unordered || label.trim_start().eq_ignore_ascii_case("output");
        (is_output && is_first && is_last()).then_some((is_unordered, rest))
    })
}
