//! Code that puts something else in the place of the clock, of an assertion or of a library.

use super::{Awareness, Subject, Trick, is_among};
use crate::analysis::production::Strength;
use crate::analysis::production::edits::extent;
use crate::analysis::production::literal::is_constant;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

pub(super) fn find(subject: &Subject) -> Vec<Awareness> {
    let shown = |node| {
        let (strength, trick) = faker(subject, node).or_else(|| replacement(subject, node))?;
        Some(subject.shows(strength, trick, extent(node)))
    };
    subject.definition.descendants().filter_map(shown).collect()
}

fn faker(subject: &Subject, node: &Node) -> Option<(Strength, Trick)> {
    let language = subject.file.language();
    let module = if node.kind == Kind::Import { &node.text } else { language.required(node)? };
    let full = format!("{module}.{}.", node.imported().text).replace('/', ".");
    let mut fakers = subject.means.fakers.split_ascii_whitespace();
    let library = fakers.find(|it| full.starts_with(&format!("{}.", it.replace('/', "."))))?;
    // A project may offer its users helpers for their own tests.
    let path = subject.file.path().text().to_lowercase();
    let is_offered = ["test", "mock", "fake"].iter().any(|word| path.contains(word));
    (!is_offered).then(|| (Strength::Plain, Trick::Fakes(library.into())))
}

fn replacement<'t>(subject: &Subject<'_, 't>, node: &'t Node) -> Option<(Strength, Trick)> {
    let (owner, member, value) = assignment(node)?;
    let (means, scope) = (subject.means, &subject.scope);
    let root = owner.descendants().last().map(|it| it.text.as_str())?;
    let is_module_table = means.module_table.is_some_and(|table| is_among(table, owner));
    if is_module_table {
        let module = scope.value(node.target().key()).as_text().map_or(member.into(), String::from);
        // To give one of the project's modules a second name is no replacement.
        let is_made_here = scope.value(value).has_call;
        return (is_made_here && !module.is_empty())
            .then_some((Strength::Weak, Trick::Replaces(module)));
    }
    if member.starts_with("assert") && is_stub(subject, value) && !is_own(root) {
        return Some((Strength::Plain, Trick::Replaces(member.into())));
    }
    if scope.defines(root) || member.is_empty() || is_filled_in(subject.definition, node, member) {
        return None;
    }
    let import = scope.import(root);
    let is_listed = |name: &str| means.instruments.split_ascii_whitespace().any(|it| it == name);
    let name = format!("{}.{member}", owner.dotted()?);
    let is_instrument = is_listed(&name)
        || owner.descendants().any(|it| is_listed(&it.text))
        || import.is_some_and(|it| it.text.split([':', '/', '.']).any(is_listed))
        || (import.is_none() && is_among(means.globals, owner) && is_listed(member));
    if is_instrument && !import.is_some_and(|it| it.text.starts_with('.')) {
        return Some((Strength::Plain, Trick::Replaces(name)));
    }
    let is_library = owner.kind == Kind::Name && import.is_some_and(|it| !it.text.starts_with('.'));
    (is_library && is_stub(subject, value)).then_some((Strength::Weak, Trick::Replaces(name)))
}

/// Whether the members of this name are what the code itself defines.
fn is_own(root: &str) -> bool {
    matches!(root, "self" | "this" | "exports" | "module" | "console")
}

/// The owner, the member and the value of `owner.member = value`, or of a call that does the same.
fn assignment(node: &Node) -> Option<(&Node, &str, &Node)> {
    let target = node.target();
    match node.kind {
        Kind::Assign | Kind::Declare if matches!(target.kind, Kind::Member | Kind::Index) => {
            Some((target.object(), &target.text, node.value()))
        }
        Kind::Call if let [owner, member, value] = node.arguments() => {
            let name = &node.callee().text;
            let sets = member.kind == Kind::Text
                && (name.starts_with("set") || name.starts_with("define"));
            sets.then_some((owner, &member.text, value))
        }
        _ => None,
    }
}

/// Whether the member is only supplied where the platform lacks it.
fn is_filled_in(definition: &Node, assignment: &Node, member: &str) -> bool {
    let fallback = Some(assignment.value()).filter(|it| matches!(&*it.text, "||" | "??"));
    let conditions = definition.descendants().map(Node::condition).chain(fallback);
    conditions.flat_map(Node::descendants).any(|it| it.text == member)
        || fallback.is_some_and(|it| it.kind == Kind::Other)
}

/// Whether it is a function that gives the same whatever it is asked.
fn is_stub<'t>(subject: &Subject<'_, 't>, value: &'t Node) -> bool {
    let reached = subject.scope.reach(value);
    let function = reached.iter().take(2).find(|it| it.kind == Kind::Function);
    function.is_some_and(|function| match function.statements() {
        [only] if only.kind == Kind::Return => {
            let result = subject.scope.value(only.value());
            result.is_null() || is_constant(&result)
        }
        statements => statements.is_empty(),
    })
}
