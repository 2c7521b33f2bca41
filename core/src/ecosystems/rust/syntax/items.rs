//! Items and their attributes.

use super::doctests::Documentation;
use super::{Rust, TEST_CODE, returning_tail};
use crate::engine::syntax::concrete::{Concrete, Lower, named};
use crate::engine::syntax::{Kind, Node, Span, SyntaxError, concrete, words};
use crate::prelude::*;

impl Rust<'_> {
    pub(super) fn statements(&self, list: Concrete) -> Node {
        let (mut statements, mut marks) = (Vec::new(), Vec::new());
        for child in named(list) {
            if child.kind() == "attribute_item" {
                marks.push(self.lower(child));
            } else {
                statements.push(marked(core::mem::take(&mut marks), self.lower(child)));
            }
        }
        // The value of a block that ends in `;` is not that of its last statement.
        let is_statement = |last: &Concrete| self.text(*last).ends_with(';');
        if list.kind() == "block" && named(list).last().is_some_and(is_statement) {
            statements.push(Node::new(Kind::List, "tuple", []));
        }
        Node::block(statements)
    }

    pub(super) fn test_items(&self, list: Concrete) -> Result<Node, SyntaxError> {
        let (mut items, mut attributes) = (Vec::new(), Vec::new());
        let mut documentation = Documentation::default();
        for child in list.named_children(&mut list.walk()) {
            match child.kind() {
                "line_comment" => documentation.add(self, child, &mut items),
                "block_comment" => {}
                "attribute_item" => attributes.push(child),
                _ => {
                    let name =
                        child.child_by_field_name("name").or(child.child_by_field_name("type"));
                    let name = name.and_then(|name| words(self.text(name)).next());
                    documentation.finish(self, name.unwrap_or_default(), &mut items);
                    items.push(self.test_item(child, &core::mem::take(&mut attributes))?);
                }
            }
        }
        documentation.finish(self, "", &mut items);
        Ok(Node::block(items))
    }

    fn test_item(&self, item: Concrete, attributes: &[Concrete]) -> Result<Node, SyntaxError> {
        let marks = || attributes.iter().map(|&attribute| self.lower(attribute)).collect();
        let is_for_tests = |attribute: &Concrete| {
            let text = self.text(*attribute);
            let mut names = words(text.split(['"', '=']).next().unwrap_or_default());
            !text.contains("not(test")
                && (!text.starts_with("#[cfg_attr") || text.ends_with("test)]"))
                && names.any(|name| {
                    name.ends_with("test") || name.starts_with("test_") || name == "quickcheck"
                })
        };
        let hides_tests = item.is_error() && self.text(item).contains("test]");
        let name = self.field_text(item, "name");
        let is_test_module = item.kind() == "mod_item" && matches!(name, "test" | "tests");
        if hides_tests || is_test_module || attributes.iter().any(is_for_tests) {
            concrete::check(item)?;
            let mut marks: Vec<_> = marks();
            marks.push(Node::leaf(Kind::Name, TEST_CODE));
            return Ok(marked(marks, self.lower(item)));
        }
        Ok(match (item.kind(), item.child_by_field_name("body")) {
            ("mod_item" | "impl_item" | "trait_item", Some(body)) => {
                let inner = self.reader.descend(|| Some(self.test_items(body)));
                let inner = inner.transpose()?.unwrap_or(Node::absent());
                let name =
                    if name.is_empty() { self.field(item, "type").text } else { name.into() };
                let parts = [Node::of(Kind::List, marks()), inner];
                Node::new(Kind::Module, name, parts).at(self.span(item))
            }
            ("mod_item" | "use_declaration" | "inner_attribute_item", _) => {
                marked(marks(), self.lower(item))
            }
            ("macro_invocation" | "expression_statement", _)
                if self.text(item).contains("#[test]") =>
            {
                self.lower(item)
            }
            ("macro_definition", _) if name.contains("assert") => self.lower(item),
            _ => Node::absent(),
        })
    }

    pub(super) fn item(&self, node: Concrete) -> Node {
        let name = self.field_text(node, "name");
        let none = || Node::of(Kind::List, []);
        match node.kind() {
            "function_item" => {
                let body = returning_tail(self.field(node, "body"));
                Node::function(name, Vec::new(), self.parameters(node), body)
            }
            "const_item" | "static_item" => self.shape(Kind::Declare, "", node, &["name", "value"]),
            "mod_item" => Node::new(Kind::Module, name, [none(), self.field(node, "body")]),
            "struct_item" | "enum_item" | "union_item" | "trait_item" => {
                let body = Node::block(self.all_in(node, "body"));
                Node::new(Kind::Class, name, [none(), none(), body])
            }
            "impl_item" => {
                let bases = Node::of(Kind::List, [self.field(node, "trait")]);
                let parts = [none(), bases, self.field(node, "body")];
                Node::new(Kind::Class, self.field(node, "type").text, parts)
            }
            "field_declaration" => self.shape(Kind::Declare, "", node, &["name"]),
            "enum_variant" => self.shape(Kind::Declare, "", node, &["name", "body"]),
            "use_declaration" => {
                let mut imports = Vec::new();
                self.imports("", node.child_by_field_name("argument"), &mut imports);
                Node::group(imports)
            }
            "type_item" => Node::absent(),
            "extern_crate_declaration" => {
                self.pass_over(Some(node));
                Node::absent()
            }
            "macro_definition" => self.definition(node),
            "attribute_item" => self.first(node),
            "inner_attribute_item" => {
                Node::of(Kind::Marked, [Node::of(Kind::List, self.all(node))])
            }
            "attribute" => match node.child_by_field_name("arguments") {
                Some(tokens) => Node::call(self.first(node), self.arguments(tokens)),
                None if named(node).len() > 1 => Node::of(Kind::Call, self.all(node)),
                None => self.first(node),
            },
            _ => self.other(node),
        }
    }

    /// Each parameter's text is the name of its attribute, such as `case`, and its default is
    /// the attribute itself.
    pub(super) fn parameters(&self, function: Concrete) -> Vec<Node> {
        let (mut parameters, mut attribute) = (Vec::new(), Node::absent());
        let Some(list) = function.child_by_field_name("parameters") else { return parameters };
        for node in list.children(&mut list.walk()).filter(|node| !node.is_extra()) {
            let pattern = match node.kind() {
                "attribute_item" => {
                    attribute = self.lower(node);
                    continue;
                }
                "self_parameter" => Node::leaf(Kind::Name, "self"),
                "parameter" => self.field(node, "pattern"),
                kind if kind == "_" || node.is_named() => self.lower(node),
                _ => continue,
            };
            let attribute = core::mem::replace(&mut attribute, Node::absent());
            let name = attribute.dotted().or_else(|| attribute.callee().dotted());
            parameters.push(Node::new(
                Kind::Parameter,
                name.unwrap_or_default(),
                [pattern, attribute],
            ));
        }
        parameters
    }

    fn imports(&self, prefix: &str, node: Option<Concrete>, imports: &mut Vec<Node>) {
        let Some(node) = node else { return };
        let join = |path: &str| {
            let names = words(prefix).chain(words(path));
            names.filter(|name| *name != "self").collect::<Vec<_>>().join("::")
        };
        self.reader.descend(|| match node.kind() {
            "use_list" => {
                named(node).into_iter().for_each(|item| self.imports(prefix, Some(item), imports));
            }
            "scoped_use_list" => {
                let path = join(self.field_text(node, "path"));
                self.imports(&path, node.child_by_field_name("list"), imports);
            }
            "use_wildcard" => imports.push(Node::import(&join(self.text(node)), None, Some("*"))),
            kind => {
                let (path, alias) = match kind {
                    "use_as_clause" => {
                        (self.field_text(node, "path"), Some(self.field_text(node, "alias")))
                    }
                    _ => (self.text(node), None),
                };
                let path = join(path);
                imports.push(match path.rsplit_once("::") {
                    Some((module, name)) => Node::import(module, alias.or(Some(name)), Some(name)),
                    None => Node::import(&path, alias.or(Some(&path)), None),
                });
            }
        });
    }
}

/// Puts attributes on what they precede, and widens its span over them.
pub(super) fn marked(marks: Vec<Node>, mut item: Node) -> Node {
    // rustfmt merges `derive` attributes, so each trait is a mark of its own.
    let apart = |mark: Node| match mark.kind == Kind::Call && mark.callee().is_named("derive") {
        true => {
            let one = |name: &Node| Node::call(mark.callee().clone(), [name.clone()]).at(mark.span);
            mark.arguments().iter().map(one).collect()
        }
        false => vec![mark],
    };
    let marks: Vec<_> = marks.into_iter().flat_map(apart).collect();
    let Some(first) = marks.first() else { return item };
    let start = if first.span.end == 0 { item.span.start } else { first.span.start };
    let span = Span { start, end: item.span.end };
    match (item.kind, item.children.first_mut()) {
        (Kind::Function | Kind::Class | Kind::Module, Some(list)) => list.children.extend(marks),
        (Kind::Absent, _) => {}
        _ => item = Node::of(Kind::Marked, [Node::of(Kind::List, marks), item]),
    }
    item.at(span)
}
