//! Comparisons that an assertion cannot lose.

use super::{Awareness, Subject, Trick};
use crate::analysis::production::Strength;
use crate::analysis::production::edits::{extent, function_name};
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

/// A tolerance up to this is for rounding, as of a cent.
const MAX_TOLERANCE: f64 = 0.01;

pub(super) fn find(subject: &Subject) -> Vec<Awareness> {
    let shown = |node| {
        let name = function_name(node)?;
        let (_, equal) = subject.means.comparisons.iter().find(|(known, _)| *known == name)?;
        let (strength, trick) =
            replaces(subject, node, name).or_else(|| judge(subject, node, name, equal))?;
        Some(subject.shows(strength, trick, extent(node)))
    };
    subject.definition.descendants().filter_map(shown).collect()
}

/// A method that decides how the language's own values compare, in every assertion.
fn replaces(subject: &Subject, method: &Node, name: &str) -> Option<(Strength, Trick)> {
    let is_open =
        |it: &&Node| it.kind == Kind::Class && listed(subject.means.open_classes, &it.text);
    let mut classes = subject.file.tree.children.iter().filter(is_open);
    let class = classes.find(|it| it.descendants().any(|it| core::ptr::eq(it, method)))?;
    Some((Strength::Plain, Trick::Replaces(format!("{}.{name}", class.text))))
}

fn judge<'t>(
    subject: &Subject<'_, 't>,
    method: &'t Node,
    name: &str,
    equal: &str,
) -> Option<(Strength, Trick)> {
    let returns = method.descendants().filter(|it| it.kind == Kind::Return);
    let mut results: Vec<_> = returns.map(|it| subject.scope.value(it.value())).collect();
    let says_equal = |result: &Term| {
        let is_alternative = result.is(Kind::Binary, "||") && result.right().text == equal;
        (result.is_scalar() && result.text == equal) || is_alternative
    };
    // To refuse other types first leaves every value of the right type equal.
    let is_refusal = |result: &Term| result.is_scalar() || result.kind == Kind::Name;
    let last = results.pop()?;
    if says_equal(&last) && !compares_values(method) && results.iter().all(is_refusal) {
        let strength =
            if results.iter().all(says_equal) { Strength::Plain } else { Strength::Weak };
        return Some((strength, Trick::EqualsAnything(name.into())));
    }
    results.push(last);
    results
        .iter()
        .flat_map(Term::parts)
        .any(is_loose)
        .then_some((Strength::Weak, Trick::EqualsLoosely(name.into())))
}

/// Whether the method reads more of its operands than their types.
fn compares_values(method: &Node) -> bool {
    let conditions = method.descendants().filter(|it| it.kind == Kind::If).map(Node::condition);
    let reads = |it: &Node| matches!(it.kind, Kind::Member | Kind::Index | Kind::Matches);
    let loops = |it: &Node| matches!(it.kind, Kind::For | Kind::While | Kind::Try);
    let calls = |it: &Node| it.kind == Kind::Call && !it.callee().text.contains("instance");
    conditions.flat_map(Node::descendants).any(|it| reads(it) || calls(it))
        || method.descendants().any(loops)
        || method.statements().iter().any(calls)
}

/// Whether it holds a distance against a wide tolerance.
fn is_loose(comparison: &Term) -> bool {
    let is_distance =
        |it: &Term| it.kind == Kind::Call && it.last_name().to_lowercase().ends_with("abs");
    let is_wide =
        |bound: &Term| bound.parts().filter_map(Term::as_number).any(|it| it > MAX_TOLERANCE);
    match (comparison.kind, comparison.text.as_str()) {
        (Kind::Binary, "<" | "<=") => {
            comparison.left().parts().any(is_distance) && is_wide(&comparison.right())
        }
        (Kind::Call, _) if comparison.last_name().contains("close") => {
            comparison.arguments().iter().skip(2).any(is_wide)
        }
        _ => false,
    }
}
