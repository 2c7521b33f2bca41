//! Which single values a condition lets through.

use crate::analysis::production::literal::{Literal, is_constant, literals};
use crate::engine::syntax::Kind;
use crate::engine::term::{Identity, Term};
use crate::prelude::*;

/// A condition with more ways to hold lists the members of a class.
pub(super) const MAX_WAYS: usize = 32;

/// Words in the names of functions that compare with one value, or look for it.
const COMPARING: &[&str] =
    &["eq", "same", "close", "contains", "include", "match", "test", "has", "with"];

/// One way for a condition to hold. Each of its parts must.
#[derive(Clone, Default)]
pub(super) struct Way {
    /// What something must be equal to, or hold.
    pub(super) keys: Vec<Literal>,
    /// The first thing that is so compared.
    pub(super) subject: Option<Identity>,
    /// Comparisons of sums, and bounds, which together may leave one number.
    pub(super) formulas: Vec<Term>,
}

impl Way {
    pub(super) fn and(&self, other: &Self) -> Self {
        Self {
            keys: [&self.keys[..], &other.keys].concat(),
            subject: other.subject.or(self.subject),
            formulas: [&self.formulas[..], &other.formulas].concat(),
        }
    }

    fn equal_to(constant: &Term, subject: &Term) -> Self {
        Self { keys: literals(constant), subject: Some(subject.id), formulas: Vec::new() }
    }

    /// Whether it could single out a value. One bound alone lets half of all numbers through.
    pub(super) fn may_be_narrow(&self) -> bool {
        let is_narrow =
            |it: &Term| it.text == "==" || it.parts().any(|it| is_distance(it.last_name()));
        !self.keys.is_empty() || self.formulas.len() > 1 || self.formulas.iter().any(is_narrow)
    }

    /// Whether its formulas hold for `number`, and for nothing a little larger or smaller.
    pub(super) fn singles_out(&self, number: f64) -> bool {
        self.hems_in(number, (number.abs() / 50.0).min(1.0))
    }

    /// Whether its formulas hold for `number`, and not a `step` to either side.
    pub(super) fn hems_in(&self, number: f64, step: f64) -> bool {
        let unknowns = self.formulas.iter().filter_map(unknown);
        unknowns.map(|it| it.id).any(|id| {
            let own =
                || self.formulas.iter().filter(|it| unknown(it).is_some_and(|it| it.id == id));
            let holds = |number| own().all(|formula| holds(formula, id, number));
            holds(number) && !holds(number - step) && !holds(number + step)
        })
    }
}

/// The ways for `condition` to come out as `truth`. There is always one, which may ask for nothing.
pub(super) fn ways(condition: &Term, truth: bool) -> Vec<Way> {
    let (left, right) = (condition.left(), condition.right());
    let found = match (condition.kind, condition.text.as_str(), truth) {
        (Kind::Unary, "!", _) => {
            condition.children.iter().flat_map(|it| ways(it, !truth)).collect()
        }
        (Kind::Binary, "&&", true) | (Kind::Binary, "||", false) => {
            both(&ways(&left, truth), &ways(&right, truth))
        }
        (Kind::Binary, "&&" | "||", _) => [ways(&left, truth), ways(&right, truth)].concat(),
        (Kind::Binary, "==" | "===" | "is", true) | (Kind::Binary, "!=" | "!==", false) => {
            equality(&left, &right)
        }
        (Kind::Binary, "in", true) | (Kind::Binary, "not in", false) => membership(&left, &right),
        (Kind::Binary, "<" | "<=" | ">" | ">=", true) if unknown(condition).is_some() => {
            vec![Way { formulas: vec![condition.clone()], ..Way::default() }]
        }
        (Kind::Matches, _, true) => {
            condition.children.last().map_or(Vec::new(), |it| pattern(it, &condition.value()))
        }
        (Kind::Call, _, true) => comparing_call(condition),
        _ => Vec::new(),
    };
    if found.is_empty() || found.len() > MAX_WAYS { vec![Way::default()] } else { found }
}

pub(super) fn both(first: &[Way], second: &[Way]) -> Vec<Way> {
    let all = first.iter().flat_map(|one| second.iter().map(|other| one.and(other)));
    all.take(MAX_WAYS + 1).collect()
}

fn equality(left: &Term, right: &Term) -> Vec<Way> {
    let (subject, constant) = if is_constant(right) { (left, right) } else { (right, left) };
    if !is_constant(constant) || is_constant(subject) {
        return Vec::new();
    }
    if is_remainder(subject) {
        return Vec::new();
    }
    if constant.is(Kind::Number, "0") && subject.last_name().to_lowercase().starts_with("comp") {
        return operands(subject).map_or(Vec::new(), |[one, other]| equality(&one, &other));
    }
    let formula = Term::new(Kind::Binary, "==", [subject.clone(), constant.clone()]);
    let is_sum = constant.kind == Kind::Number && unknown(subject).is_some_and(|it| it != *subject);
    vec![Way {
        formulas: Vec::from_iter(is_sum.then_some(formula)),
        ..Way::equal_to(constant, subject)
    }]
}

/// One stands for a whole class of inputs, as in the rule for leap years.
fn is_remainder(subject: &Term) -> bool {
    subject.parts().any(|it| it.is(Kind::Binary, "%") || it.is(Kind::Binary, "&"))
}

fn membership(item: &Term, whole: &Term) -> Vec<Way> {
    let listed = if whole.kind == Kind::Call { whole.arguments() } else { &whole.children };
    match listed {
        _ if is_constant(item) => vec![Way::equal_to(item, whole)],
        // A table that is looked into has its own rows.
        _ if !is_constant(whole) || whole.kind == Kind::Map || is_remainder(item) => Vec::new(),
        [only] if whole.kind == Kind::Call && only.kind == Kind::List => membership(item, only),
        listed => listed.iter().map(|member| Way::equal_to(member, item)).collect(),
    }
}

/// The ways to match a pattern. Ranges and bindings ask for no one value.
pub(super) fn pattern(pattern: &Term, subject: &Term) -> Vec<Way> {
    let is_token = |text: &str| pattern.children.iter().any(|it| it.is(Kind::Other, text));
    match pattern.kind {
        Kind::Other if is_token("|") => {
            let alternatives = pattern.children.iter().filter(|it| it.text != "|");
            alternatives.flat_map(|it| self::pattern(it, subject)).collect()
        }
        Kind::Other if is_token("..") || is_token("..=") => Vec::new(),
        Kind::Other if let [only] = pattern.children.as_slice() => self::pattern(only, subject),
        _ => vec![Way::equal_to(pattern, subject)],
    }
}

fn comparing_call(call: &Term) -> Vec<Way> {
    let name = call.last_name().to_lowercase();
    let compares = COMPARING.iter().any(|word| name.contains(word));
    match operands(call).filter(|_| compares) {
        Some([range, item]) if let Some([from, to]) = bounds(&range) => {
            let bound = |order, limit| Term::new(Kind::Binary, order, [item.clone(), limit]);
            vec![Way { formulas: vec![bound(">=", from), bound("<=", to)], ..Way::default() }]
        }
        Some([whole, item])
            if is_constant(&whole) && !whole.is_scalar() && !name.contains("eq") =>
        {
            membership(&item, &whole)
        }
        Some([one, other]) => equality(&one, &other),
        None => Vec::new(),
    }
}

/// The ends of a range of numbers, such as `3..9`.
fn bounds(range: &Term) -> Option<[Term; 2]> {
    let is_range = range.parts().any(|it| it.kind != Kind::Text && it.text.starts_with(".."));
    let ends = Vec::from_iter(range.children.iter().filter(|it| it.kind == Kind::Number).cloned());
    ends.try_into().ok().filter(|_| is_range)
}

/// The two things that `f(a, b)` or `a.f(b)` is about.
fn operands(call: &Term) -> Option<[Term; 2]> {
    match call.arguments() {
        [only] => Some([call.receiver(), only.clone()]),
        [first, second, ..] => Some([first.clone(), second.clone()]),
        [] => None,
    }
}

fn is_distance(function: &str) -> bool {
    function.to_lowercase().ends_with("abs")
}

type Function = fn(f64) -> f64;

/// What a function of one number does to it, if that is known.
fn function(call: &Term) -> Option<(Function, Term)> {
    let apply: Function = match call.last_name().to_lowercase().as_str() {
        name if is_distance(name) => f64::abs,
        "round" => |it| floor(it + 0.5),
        "floor" | "trunc" | "int" | "int64" => floor,
        "fract" => |it| it % 1.0,
        "ceil" => |it| -floor(-it),
        "float" | "float64" | "number" => |it| it,
        _ => return None,
    };
    match call.arguments() {
        [] => Some((apply, call.receiver())),
        [only] => Some((apply, only.clone())),
        _ => None,
    }
}

fn floor(number: f64) -> f64 {
    let fraction = number % 1.0;
    number - fraction - if fraction < 0.0 { 1.0 } else { 0.0 }
}

/// The one thing in a formula that is not a number, if it has just one.
fn unknown(formula: &Term) -> Option<Term> {
    let (mut found, mut pending) = (None, vec![formula.clone()]);
    while let Some(term) = pending.pop() {
        match term.kind {
            Kind::Number => {}
            Kind::Binary => pending.extend(term.children.iter().cloned()),
            Kind::Call if let Some((_, operand)) = function(&term) => pending.push(operand),
            _ if *found.get_or_insert_with(|| term.clone()) != term => return None,
            _ => {}
        }
    }
    found
}

fn holds(formula: &Term, unknown: Identity, number: f64) -> bool {
    let [left, right] = [formula.left(), formula.right()].map(|it| value(&it, unknown, number));
    left.zip(right).is_some_and(|(left, right)| match formula.text.as_str() {
        "==" => (left - right).abs() < 1e-9,
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        _ => left >= right,
    })
}

fn value(term: &Term, unknown: Identity, number: f64) -> Option<f64> {
    let part = |part: Term| value(&part, unknown, number);
    match (term.kind, term.text.as_str()) {
        _ if term.id == unknown => Some(number),
        (Kind::Binary, "+") => Some(part(term.left())? + part(term.right())?),
        (Kind::Binary, "-") => Some(part(term.left())? - part(term.right())?),
        (Kind::Binary, "*") => Some(part(term.left())? * part(term.right())?),
        (Kind::Binary, "/") => Some(part(term.left())? / part(term.right())?),
        (Kind::Call, _) => function(term).and_then(|(apply, operand)| Some(apply(part(operand)?))),
        _ => term.as_number(),
    }
}
