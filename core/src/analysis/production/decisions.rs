//! The conditions of a definition, and what each decides.

use super::edits::around;
use crate::engine::syntax::{Kind, Node, Span};
use crate::prelude::*;

pub(super) struct Decision<'t> {
    pub(super) condition: &'t Node,
    pub(super) branch: &'t Node,
    /// The greatest of its branch and of the one that is taken otherwise.
    pub(super) effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// Whether a step is taken, or nothing that is seen here.
    Step,
    /// The value of a variable or an expression.
    Value,
    /// What a function returns.
    Result,
}

impl Decision<'_> {
    pub(super) fn span(&self) -> Span {
        around([self.condition, self.branch])
    }
}

pub(super) fn decisions(definition: &Node) -> Vec<Decision<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![(definition, Effect::Step)]);
    while let Some((node, place)) = pending.pop() {
        if node.kind == Kind::If {
            let (pairs, otherwise) = node.children.as_chunks::<2>();
            for [condition, branch] in pairs {
                let effects = otherwise.iter().chain([branch]).map(|it| effect(it, place));
                found.push(Decision { condition, branch, effect: effects.max().unwrap_or(place) });
            }
        }
        pending.extend(places(node, place).rev());
    }
    found
}

/// A node's children, each with what its value goes into. `place` is that of the node's own.
fn places(node: &Node, place: Effect) -> impl DoubleEndedIterator<Item = (&Node, Effect)> {
    node.children.iter().enumerate().map(move |(index, child)| {
        let is_last = index + 1 == node.children.len();
        let inner = match node.kind {
            Kind::Return => Effect::Result,
            Kind::Declare | Kind::Assign | Kind::Binary => place.max(Effect::Value),
            Kind::If => place,
            Kind::Block if is_last => place,
            _ => Effect::Step,
        };
        (child, inner)
    })
}

fn effect(branch: &Node, place: Effect) -> Effect {
    match branch.kind {
        Kind::Block | Kind::Return | Kind::If => {
            let is_condition = |index: usize| {
                branch.kind == Kind::If
                    && index.is_multiple_of(2)
                    && index + 1 < branch.children.len()
            };
            let parts =
                places(branch, place).enumerate().filter(|(index, _)| !is_condition(*index));
            parts.map(|(_, (part, place))| effect(part, place)).max().unwrap_or(Effect::Step)
        }
        Kind::Assign | Kind::Declare if branch.target().kind == Kind::Name => Effect::Value,
        Kind::Absent | Kind::Throw | Kind::Assign => Effect::Step,
        Kind::Constant if branch.text == "null" => Effect::Step,
        Kind::List if branch.text == "tuple" && branch.children.is_empty() => Effect::Step,
        Kind::Name | Kind::Number | Kind::Text | Kind::Constant => place.max(Effect::Value),
        _ => place,
    }
}
