//! Works out what a configuration script exports, without running it.
//!
//! Constants, spreads, `defineConfig` and relative imports are followed. What is left is kept as
//! its source, so that a change to it is seen.

use crate::ecosystems::language;
use core::cell::Cell;

use crate::base::digest::Hasher;
use crate::base::path::ProjectPath;
use crate::ecosystems::javascript::JavaScript;
use crate::engine::language::Syntax as _;
use crate::engine::settings::{Tree, Value, listed};
use crate::engine::syntax;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

const MAX_DEPTH: usize = 48;
/// Constants that name each other twice would otherwise double the work at each step.
const MAX_STEPS: usize = 50_000;

pub(super) fn default_export(tree: Tree, path: &ProjectPath, text: &str) -> Result<Value, String> {
    let root = JavaScript.parse(path, text).map_err(|error| error.to_string())?;
    let steps = Cell::new(0);
    let value = Module { tree, path, text, root: &root, steps: &steps }.export("default", 0);
    if steps.get() > MAX_STEPS {
        return Err("it is too involved to read as data".into());
    }
    Ok(value)
}

#[derive(Clone, Copy)]
struct Module<'a> {
    tree: Tree<'a>,
    path: &'a ProjectPath,
    text: &'a str,
    root: &'a Node,
    steps: &'a Cell<usize>,
}

impl Module<'_> {
    fn export(self, name: &str, depth: usize) -> Value {
        if self.declaration(name).is_some() {
            return self.variable(name, depth);
        }
        let whole = self.variable("module.exports", depth);
        if name == "default" { whole } else { whole.at(name).clone() }
    }

    fn declaration(&self, name: &str) -> Option<&Node> {
        self.root.children.iter().rfind(|statement| match statement.kind {
            Kind::Function => statement.text == name,
            Kind::Declare | Kind::Assign | Kind::Import => {
                statement.target().dotted().is_some_and(|declared| declared == name)
            }
            _ => false,
        })
    }

    /// A top-level name's value, with what later statements do to it.
    fn variable(self, name: &str, depth: usize) -> Value {
        let Some(declaration) = self.declaration(name) else {
            return Value::Text(format!("${{{name}}}"));
        };
        let mut value = match declaration.kind {
            Kind::Function => self.value(declaration, depth),
            Kind::Import => {
                let member = Some(declaration.imported().text.as_str()).filter(|m| !m.is_empty());
                let imported = self.import(&declaration.text, member.unwrap_or("default"), depth);
                imported.unwrap_or_else(|| Value::Text(format!("${{{name}}}")))
            }
            _ => self.value(declaration.value(), depth),
        };
        let prefix = format!("{name}.");
        let field = |node: &Node| Some(node.dotted()?.strip_prefix(&prefix)?.to_owned());
        let acts = |statement: &&Node| {
            !matches!(statement.kind, Kind::Declare | Kind::Import | Kind::Function)
                && !core::ptr::eq(*statement, declaration)
        };
        for statement in self.root.children.iter().filter(acts) {
            self.steps.update(|steps| steps + 1);
            let touches = |node: &Node| node.dotted().is_some_and(|other| other == name);
            let update = match (statement.kind, field(statement.target())) {
                _ if self.steps.get() > MAX_STEPS => break,
                (Kind::Assign, Some(field)) => {
                    let nest = |inner, key: &str| Value::Table(vec![(key.into(), inner)]);
                    field.rsplit('.').fold(self.value(statement.value(), depth), nest)
                }
                (Kind::Assign, None) if !statement.target().descendants().any(touches) => continue,
                _ if statement.descendants().any(touches) => spread(self.opaque(statement)),
                _ => continue,
            };
            value = merge(value, update, true);
        }
        value
    }

    fn import(self, module: &str, member: &str, depth: usize) -> Option<Value> {
        let base = self.path.parent().resolve(module).filter(|_| module.starts_with('.'))?;
        let stem = base.text().trim_end_matches(".js").to_owned();
        self.steps.update(|steps| steps + 500);
        ["", ".js", ".ts", ".mjs", ".mts", ".cjs", ".json"].iter().find_map(|end| {
            let path = ProjectPath::from_listing(format!("{stem}{end}"));
            let text = self.tree.text(&path).filter(|_| self.steps.get() <= MAX_STEPS)?;
            if path.name().ends_with(b".json") {
                return Value::from_json(&text).ok();
            }
            let root = language(&path)?.parse(&path, &text).ok()?;
            Some(Module { path: &path, text: &text, root: &root, ..self }.export(member, depth + 1))
        })
    }

    fn value(self, node: &Node, depth: usize) -> Value {
        self.steps.update(|steps| steps + 1);
        if depth > MAX_DEPTH || self.steps.get() > MAX_STEPS {
            return Value::Text("${…}".into());
        }
        let inner = |node: &Node| self.value(node, depth + 1);
        match node.kind {
            Kind::Constant if listed("null undefined", &node.text) => Value::List(Vec::new()),
            Kind::Text | Kind::Number | Kind::Constant | Kind::Regex => {
                Value::Text(node.text.clone())
            }
            Kind::Name => self.variable(&node.text, depth + 1),
            Kind::Await => inner(node.value()),
            Kind::Member => match inner(node.object()) {
                table @ Value::Table(_) => table.at(&node.text).clone(),
                _ => self.opaque(node),
            },
            Kind::List => {
                let items = node.children.iter().filter(|item| !spreads_defaults(item));
                let item = |item: &Node| {
                    inner(if item.kind == Kind::Spread { item.value() } else { item })
                };
                Value::List(items.map(item).collect())
            }
            Kind::Map => node.children.iter().fold(Value::Table(Vec::new()), |table, entry| {
                let addition = match entry.kind {
                    Kind::Spread => inner(entry.value()),
                    _ => {
                        Value::Table(vec![(inner(entry.key()).text().into(), inner(entry.value()))])
                    }
                };
                merge(table, addition, false)
            }),
            Kind::Function => match node.statements() {
                // A function that makes the whole configuration.
                [only] if only.kind == Kind::Return && only.value().kind == Kind::Map => {
                    inner(only.value())
                }
                _ => self.opaque(node),
            },
            Kind::Call => self.call(node, depth + 1).unwrap_or_else(|| self.opaque(node)),
            Kind::Unary | Kind::Binary => {
                let operands: Option<Vec<f64>> = node
                    .children
                    .iter()
                    .map(|operand| inner(operand).text().parse().ok())
                    .collect();
                match (node.text.as_str(), operands.as_deref()) {
                    ("-", Some([only])) => Value::Text((-only).to_string()),
                    ("*", Some([left, right])) => Value::Text((left * right).to_string()),
                    ("+", Some([left, right])) => Value::Text((left + right).to_string()),
                    _ => self.opaque(node),
                }
            }
            _ => self.opaque(node),
        }
    }

    fn call(self, call: &Node, depth: usize) -> Option<Value> {
        let arguments = call.arguments().iter().map(|argument| self.value(argument, depth));
        match call.callee().dotted()?.as_str() {
            "require" => self.import(&call.argument(0).text, "default", depth),
            "resolve" | "join" | "path.resolve" | "path.join" | "require.resolve" => {
                let is_here = |part: &&Node| listed("__dirname dirname", &part.text);
                let parts = call.arguments().iter().skip_while(is_here);
                let parts: Option<Vec<_>> = parts
                    .map(|part| (part.kind == Kind::Text).then_some(part.text.as_str()))
                    .collect();
                Some(Value::Text(parts?.join("/")))
            }
            "mergeConfig" => arguments.reduce(|base, over| merge(base, over, true)),
            "Object.assign" | "defineConfig" | "defineProject" | "defineWorkspace"
            | "createJestConfig" | "getViteConfig" | "defineVitestConfig" => {
                arguments.reduce(|base, over| merge(base, over, false))
            }
            _ => None,
        }
    }

    /// The start of its source, and a digest of what it and the constants that it reads say.
    fn opaque(self, node: &Node) -> Value {
        if let Some(name) = node.dotted().filter(|_| node.kind == Kind::Member) {
            return Value::Text(format!("${{{name}}}"));
        }
        let mut hasher = Hasher::with_purpose("ah-expression-v1");
        let (mut pending, mut seen) = (vec![node], BTreeSet::new());
        while let Some(next) = pending.pop().filter(|_| self.steps.get() <= MAX_STEPS) {
            for part in next.descendants() {
                self.steps.update(|steps| steps + 1);
                hasher.field([part.kind as u8]).field(&part.text);
                if part.kind == Kind::Name && seen.insert(&part.text) {
                    pending.extend(self.declaration(&part.text).filter(|d| d.kind != Kind::Import));
                }
            }
        }
        let start = syntax::words(node.span.text(self.text)).next().unwrap_or_default();
        let digest: String = hasher.finish().to_string().chars().skip(7).take(16).collect();
        Value::Text(format!("${{{start}… {digest}}}"))
    }
}

/// Whether this is the runner's own default list, as in `...configDefaults.exclude`.
fn spreads_defaults(item: &Node) -> bool {
    let name = item.value().dotted().filter(|_| item.kind == Kind::Spread).unwrap_or_default();
    let start = name.split('.').next().unwrap_or_default();
    listed("configDefaults coverageConfigDefaults defaultExclude", start)
}

/// A table that holds what could not be worked out, under a key that no tool knows.
fn spread(unknown: Value) -> Value {
    match unknown {
        Value::Table(_) => unknown,
        _ => Value::Table(vec![("${spread}".into(), unknown)]),
    }
}

fn merge(base: Value, over: Value, deep: bool) -> Value {
    let (mut entries, additions) = match (spread(base), spread(over)) {
        (Value::Table(entries), Value::Table(additions)) => (entries, additions),
        (_, over) => return over,
    };
    for (key, value) in additions {
        let earlier = entries.iter().position(|(known, _)| *known == key && key != "${spread}");
        let value = match (earlier.map(|index| entries.remove(index).1), value) {
            (Some(old @ Value::Table(_)), new @ Value::Table(_)) if deep => merge(old, new, deep),
            (_, new) => new,
        };
        entries.push((key, value));
    }
    Value::Table(entries)
}
