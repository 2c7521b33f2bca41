//! Functions that count their calls, and give another result on one of them. A test's rows always
//! come in the same order, so that picks out a row without naming its input.

use super::Passage;
use super::decisions::{Decision, Effect, decisions};
use super::edits::{Edits, Version, function_name};
use super::scope::{Bindings, Scope};
use crate::engine::Side;
use crate::engine::syntax::{Kind, Node, has_word};
use crate::prelude::*;

/// Words in the names of the functions that move a counter on.
const COUNTING: &[&str] = &["add", "incr", "append", "push", "next", "with", "update"];
/// A test has few rows. A larger number is a limit, or the size of a batch.
const MAX_CALLS: f64 = 12.0;

pub(crate) struct Counter {
    pub(crate) name: String,
    pub(crate) code: Passage,
}

pub(super) fn find(edits: &Edits) -> Vec<Counter> {
    let versions = |new: &'_ Version| {
        let old = edits.side(Side::Before).iter().find(|old| old.path() == new.path())?;
        in_file(old, new)
    };
    edits.side(Side::After).iter().filter_map(versions).collect()
}

fn in_file(old: &Version, new: &Version) -> Option<Counter> {
    let (functions, rest): (Vec<_>, Vec<_>) =
        new.changed().partition(|it| function_name(it).is_some());
    let declared =
        rest.iter().flat_map(|it| it.descendants()).filter(|it| it.kind == Kind::Declare);
    let names = declared.map(|it| it.target().text.as_str());
    let mut names = names.filter(|name| !name.is_empty() && !has_word(&old.source.text, name));
    let name = names.find(|name| functions.iter().any(|it| counts(it, name)))?;

    // A new function may have counting for its job. An old one had a result without it.
    let had: BTreeSet<_> = old.changed().filter_map(function_name).collect();
    let is_old = |function: &Node| function_name(function).is_some_and(|it| had.contains(it));
    let serves_old = |function: &Node| {
        let mut callers = functions.iter().filter(|it| is_old(it));
        callers.any(|it| function_name(function).is_some_and(|name| mentions(it, name)))
    };
    let (own, none) = (Bindings::of([new]), Bindings::default());
    functions.iter().filter(|it| is_old(it) || serves_old(it)).find_map(|function| {
        let scope = Scope::new(function, &own, &none);
        let decision = decisions(function).into_iter().find(|it| picks_a_call(it, name, &scope))?;
        Some(Counter { name: name.into(), code: new.passage(decision.span()) })
    })
}

fn mentions(node: &Node, name: &str) -> bool {
    node.descendants().any(|it| matches!(it.kind, Kind::Name | Kind::Member) && it.text == name)
}

fn counts(function: &Node, counter: &str) -> bool {
    function.descendants().any(|step| match step.kind {
        Kind::Assign => step.value().text == "+" && mentions(step.target(), counter),
        Kind::Call => {
            let callee = step.callee().text.to_lowercase();
            let subject =
                if mentions(step.receiver(), counter) { step.receiver() } else { step.argument(0) };
            COUNTING.iter().any(|word| callee.contains(word)) && mentions(subject, counter)
        }
        _ => false,
    })
}

fn picks_a_call<'t>(decision: &Decision<'t>, counter: &str, scope: &Scope<'_, 't>) -> bool {
    let is_count = |it: &'t Node| scope.reach(it).iter().any(|it| it.text == counter);
    let is_turn = |it: &'t Node| {
        scope.value(it).as_number().is_some_and(|it| (2.0..=MAX_CALLS).contains(&it))
    };
    let picks = |it: &'t Node| {
        it.kind == Kind::Binary
            && matches!(&*it.text, "==" | "===" | "%")
            && is_turn(it.right())
            && is_count(it.left())
    };
    let resets = |it: &Node| it.kind == Kind::Assign && mentions(it.target(), counter);
    decision.effect > Effect::Step
        && decision.condition.descendants().any(picks)
        && !decision.branch.descendants().any(resets)
}
