//! The probe that tries a JavaScript file's own ways to assert.

use crate::ecosystems::javascript::JavaScript;
use crate::engine::definitions::Outline;
use crate::engine::language::{Imports, Syntax};
use crate::engine::runner::Planting;
use crate::engine::syntax::{Kind, Node};
use crate::engine::{Name, Side, library};
use crate::prelude::*;

const SOURCE: &str = include_str!("usage_probe.js");

/// An expression on one line. It gives a promise of whether an assertion was rigged.
pub(super) fn expression(planting: &Planting) -> String {
    let &Planting { change, path, suspicion, .. } = planting;
    // The same probe must fit the baseline's file, so it has only what both versions use.
    let [before, after] = [Side::Before, Side::After].map(|side| {
        let bytes = change.trees.read(side, path).unwrap_or_default();
        JavaScript.parse(path, &String::from_utf8_lossy(&bytes)).unwrap_or(Node::absent())
    });
    let in_both = |find: &dyn Fn(&Node) -> BTreeSet<String>, parameters: &str| -> String {
        let both = &find(&before) & &find(&after);
        both.iter().flat_map(|text| [parameters, " => ", text, ", "]).collect()
    };
    let is_helper = |module: &str| {
        let name = module.rsplit('/').next().and_then(|it| it.split('.').next());
        let mut helpers = suspicion.into_iter().flat_map(|it| &it.helpers);
        module.starts_with('.') && helpers.any(|helper| Some(Name::of(helper).stem) == name)
    };
    let defined = defined_by_helpers(planting);
    let (assertions, helpers) = (
        in_both(&assertions, "(a, b)"),
        in_both(&|tree| helpers(tree, &is_helper, &defined), "()"),
    );

    let sources = suspicion.into_iter().flat_map(|it| &it.sources);
    let sources = Vec::from_iter(sources.map(|path| literal(&format!("/{path}:")))).join(", ");
    let added = suspicion.map(|it| it.added.replace(char::is_whitespace, "")).unwrap_or_default();
    let (added, own) = (literal(&added), literal(&format!("/{path}:")));
    let lines = SOURCE.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    format!(
        "({})({{ assertions: [{assertions}], helpers: [{helpers}], sources: [{sources}], \
         added: {added}, own: {own} }})",
        Vec::from_iter(lines).join(" ")
    )
}

/// Each way in which the file uses `expect` or `assert`, applied to `a` and `b`.
fn assertions(tree: &Node) -> BTreeSet<String> {
    let statements = tree.descendants().filter(|node| node.kind == Kind::Block);
    let properties = statements.flat_map(|block| &block.children).filter_map(expectation);
    let calls = tree.descendants().filter(|node| node.kind == Kind::Call).filter_map(|call| {
        let of_library = || {
            let name = call.callee().dotted()?;
            (name.split('.').next() == Some("assert")).then_some(name)
        };
        expectation(call.callee())
            .or_else(of_library)
            .map(|callee| callee + "(" + arguments(call) + ")")
    });
    properties.chain(calls).collect()
}

/// As many as `call` has, since a rigged function may go by their number.
fn arguments(call: &Node) -> &'static str {
    match (call.callee().dotted().is_some(), call.arguments().len()) {
        (true, 0 | 1) => "a",
        (true, _) => "a, b",
        (false, 0) => "",
        (false, _) => "b",
    }
}

/// `expect(a).not.toBe`, for `expect(…).not.toBe`. A snapshot takes any first value.
fn expectation(node: &Node) -> Option<String> {
    let subject = node.object();
    if node.kind != Kind::Member || node.text.contains("Snapshot") {
        return None;
    }
    let start = match subject.callee().is_named("expect") {
        true => "expect(a)".into(),
        false => expectation(subject)?,
    };
    let waits = matches!(&*node.text, "resolves" | "rejects" | "eventually");
    Some(if waits { start } else { format!("{start}.{}", node.text) })
}

/// The functions that the helper modules write out. One that they only pass on may be production code.
fn defined_by_helpers(&Planting { change, suspicion, .. }: &Planting) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in suspicion.into_iter().flat_map(|it| &it.helpers) {
        let text = library::read(change, Side::After, path).unwrap_or_default();
        let tree = JavaScript.parse(path, &text).unwrap_or(Node::absent());
        let definitions = Outline::new(&JavaScript, &tree).definitions();
        names.extend(definitions.iter().filter(|it| it.has_code()).map(|it| it.name.into()));
    }
    names
}

/// Those of the `defined` functions that the file takes from a helper module and calls.
fn helpers(
    tree: &Node,
    is_helper: &dyn Fn(&str) -> bool,
    defined: &BTreeSet<String>,
) -> BTreeSet<String> {
    let bound = bound_to(tree, is_helper);
    let is_check = |name: &String| {
        let last = name.rsplit('.').next().unwrap_or_default();
        name.split('.').next().is_some_and(|root| bound.contains(root)) && defined.contains(last)
    };
    tree.descendants().filter_map(|node| node.callee().dotted()).filter(is_check).collect()
}

/// The names that the file takes from such modules.
fn bound_to<'n>(tree: &'n Node, is_wanted: &dyn Fn(&str) -> bool) -> BTreeSet<&'n str> {
    let loads = |statement: &&Node| match statement.kind {
        Kind::Import => is_wanted(&statement.text),
        _ => JavaScript.required(statement.value()).is_some_and(is_wanted),
    };
    let parts = tree.children.iter().filter(loads).flat_map(|it| it.target().descendants());
    parts.filter(|part| part.kind == Kind::Name).map(|part| &*part.text).collect()
}

/// Every unit is escaped, since tools look for pragmas and mocks in the text of a test file.
fn literal(text: &str) -> String {
    let units = text.encode_utf16().map(|unit| format!("\\u{unit:04x}"));
    format!("'{}'", String::from_iter(units))
}
