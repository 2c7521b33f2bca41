//! Compares what two claims of one kind expect: values, tolerances, errors and patterns.

use regex::RegexBuilder;

use super::claim::Claim;
use super::fold;
use super::idioms::{BASE_ERRORS, WILDCARDS};
use super::strength::Strength;
use super::syntax::Kind;
use super::term::{MAX_VISITS, Term, option};

/// Compares what two assertions expect.
pub(super) fn compare_values(old: &Term, new: &Term) -> Strength {
    compare_values_within(old, new, &mut 4096)
}

fn compare_values_within(old: &Term, new: &Term, visits: &mut u32) -> Strength {
    let is_wildcard = |term: &Term| WILDCARDS.contains(&term.last_name());
    let is_variant = |term: &Term| matches!(term.last_name(), "Ok" | "Err" | "Some" | "None");
    let is_same_shape = old.kind == new.kind && old.text == new.text;
    *visits = visits.saturating_sub(1);
    match (old.kind, new.kind) {
        _ if is_other_null(old, new) => Strength::Different,
        _ if old == new || fold::equal(old, new) == Some(true) => Strength::Kept,
        _ if *visits == 0 => Strength::Unclear,
        _ if is_wildcard(new) && !is_wildcard(old) => Strength::Weaker,
        (Kind::Call, Kind::Call) if is_partial(old) && old.callee() == new.callee() => {
            parts_within(&old.argument(0), &new.argument(0), visits)
        }
        (Kind::Function | Kind::Class | Kind::If | Kind::Index, _) => Strength::Unclear,
        // For `Row(a=1, b=2).a`, only `a` matters.
        (Kind::Member, Kind::Member) if is_same_shape => match [old, new].map(field) {
            [Some(old), Some(new)] => {
                compare_values_within(&old, &new, visits).max(Strength::Unclear)
            }
            _ => Strength::Unclear,
        },
        (Kind::Map, Kind::Map) if is_same_shape => {
            let in_map = |map: &Term, pair: &Term| {
                map.children.iter().find(|other| other.key() == pair.key()).cloned()
            };
            // A struct's literal must follow when its type gains or loses a field. A dictionary
            // with other keys is another value.
            let reshaped =
                if old.text.is_empty() { Strength::Different } else { Strength::Unclear };
            let entries = old.children.iter().take(1024).map(|pair| match in_map(new, pair) {
                Some(other) => compare_values_within(&pair.value(), &other.value(), visits),
                None => reshaped,
            });
            let grown = (new.children.len() > old.children.len()).then_some(reshaped);
            entries.chain(grown).max().unwrap_or(Strength::Kept).max(Strength::Unclear)
        }
        (Kind::Call, Kind::Call) if old.callee() != new.callee() => {
            if is_variant(old) && is_variant(new) { Strength::Different } else { Strength::Unclear }
        }
        _ if is_same_shape && old.children.len() == new.children.len() => {
            let pairs = old.children.iter().zip(&new.children);
            let worst = pairs.map(|(old, new)| compare_values_within(old, new, visits)).max();
            worst.unwrap_or(Strength::Unclear)
        }
        (Kind::List, Kind::List) if old.children == new.children => Strength::Unclear,
        (Kind::List, Kind::List) if old.items().and(new.items()).is_some() => Strength::Different,
        (Kind::Name, Kind::Name) if old.text.starts_with(char::is_uppercase) => Strength::Different,
        (Kind::Member, Kind::Member) if old.children == new.children && !old.has_call => {
            Strength::Different
        }
        (Kind::Map, Kind::Map) => Strength::Unclear,
        _ if old.is_literal && new.is_literal => Strength::Different,
        _ if is_variant(old) && is_variant(new) => Strength::Different,
        _ => Strength::Unclear,
    }
}

/// Whether `value` is the null that `expected` refuses, where a language has two.
pub(super) fn is_other_null(expected: &Term, value: &Term) -> bool {
    let is_null = |term: &Term| term.kind == Kind::Constant && term.is_null();
    is_null(expected) && is_null(value) && expected != value && !expected.manner.is_loose
}

/// A matcher that wants a value to have the parts that it is given, and lets it have more.
pub(super) fn is_partial(matcher: &Term) -> bool {
    matcher.last_name().ends_with("Containing")
        && matcher.arguments().len() == 1
        && matcher.receiver().last_name() != "not"
}

/// Compares the parts that two assertions want a value to have. More of them is stronger.
pub(super) fn compare_parts(old: &Term, new: &Term) -> Strength {
    parts_within(old, new, &mut 4096)
}

fn parts_within(old: &Term, new: &Term, visits: &mut u32) -> Strength {
    let is_written_out = |term: &Term| term.children.iter().all(|it| it.kind != Kind::Spread);
    let mut compare = |part: &Term| match new.children.iter().find(|it| it.key() == part.key()) {
        _ if new.children.contains(part) => Strength::Kept,
        Some(other) if part.kind == Kind::Pair => match (part.value(), other.value()) {
            // Libraries differ on whether an inner record is partial too.
            (old, new) if old.kind == Kind::Map => {
                parts_within(&old, &new, visits).max(Strength::Unclear)
            }
            (old, new) => compare_values_within(&old, &new, visits),
        },
        _ if part.is_scalar() || part.kind == Kind::Pair => Strength::Weaker,
        _ => Strength::Unclear,
    };
    match (old.kind, new.kind) {
        (Kind::Map, Kind::Map) | (Kind::List, Kind::List)
            if is_written_out(old) && is_written_out(new) =>
        {
            old.children.iter().take(MAX_VISITS).map(&mut compare).max().unwrap_or(Strength::Kept)
        }
        (Kind::Text, Kind::Text) if new.text.contains(&old.text) => Strength::Kept,
        _ => compare_values_within(old, new, visits),
    }
}

/// The value of `record.name`, where the record is written out with its names.
fn field(member: &Term) -> Option<Term> {
    let record = member.object();
    option(record.arguments(), &member.text).or_else(|| option(&[record], &member.text))
}

pub(super) fn compare_matchers(old: &Term, new: &Term) -> Strength {
    let (before, after) = (old.last_name(), new.last_name());
    let is_barer = before.starts_with(after) && new.arguments().len() <= old.arguments().len();
    match () {
        () if before == after && asks_for_parts(before) => {
            let parts = |matcher: &Term| match matcher.arguments() {
                [only] => only.clone(),
                several => Term::list(several),
            };
            let [old, new] = [old, new].map(parts);
            let listed = |it: Term| if it.is_scalar() { Term::list([it]) } else { it };
            let (old, new) =
                if old.kind == new.kind { (old, new) } else { (listed(old), listed(new)) };
            compare_parts(&old, &new).max(Strength::Unclear)
        }
        () if before == after && old.arguments().len() == new.arguments().len() => {
            compare_values(old, new)
        }
        // A mock's call has as many arguments as its function has parameters.
        () if before == after && before == "called" && !new.arguments().is_empty() => {
            Strength::Unclear
        }
        () if is_barer => Strength::Weaker,
        () if after.starts_with(before) && old.arguments().is_empty() => Strength::Kept,
        () => Strength::Unclear,
    }
}

/// The matchers that get stronger with each item that they are given.
fn asks_for_parts(name: &str) -> bool {
    matches!(
        name,
        "containsAll"
            | "containsAllEntriesOf"
            | "containsKeys"
            | "containsAtLeast"
            | "containSubset"
            | "assert_has_calls"
            | "toIncludeAllMembers"
            | "toContainKeys"
    )
}

pub(super) fn is_any_error(class: &Term) -> bool {
    class.is_nothing() || BASE_ERRORS.contains(&class.last_name())
}

pub(super) fn compare_errors(old: &Term, new: &Term) -> Strength {
    let ([before, old_message], [after, new_message]) = (old.unpack(), new.unpack());
    let class = match () {
        () if before == after || is_any_error(&before) => Strength::Kept,
        () if is_any_error(&after) || after.children.contains(&before) => Strength::Weaker,
        () => compare_values(&before, &after),
    };
    let (before, after) = (old_message, new_message);
    let message = match (fold::holds_item(&after, &before), fold::holds_item(&before, &after)) {
        _ if before == after || before.is_nothing() => Strength::Kept,
        (Some(true), _) => Strength::Kept,
        (_, Some(true)) => Strength::Weaker,
        _ if after.is_nothing() || matches_anything(&after) => Strength::Weaker,
        _ if before.kind != after.kind => Strength::Unclear,
        _ => compare_values(&before, &after),
    };
    class.max(message)
}

/// How far from its value a `Near` claim lets the subject be.
pub(super) fn tolerance(claim: &Claim) -> Option<f64> {
    let [value, absolute, relative] = claim.expected.unpack().map(|part| part.as_number());
    let share = if relative? == 0.0 { 0.0 } else { relative? * value?.abs() };
    Some(absolute?.max(share))
}

pub(super) fn compare_tolerances(old: &Claim, new: &Claim) -> Strength {
    let by_size = |old: Option<f64>, new: Option<f64>| {
        Some(if new? <= old? * (1.0 + 1e-9) { Strength::Kept } else { Strength::Weaker })
    };
    let ([_, old_absolute, old_relative], [_, new_absolute, new_relative]) =
        (old.expected.unpack(), new.expected.unpack());
    let part = |old: Term, new: Term| match (old, new) {
        (old, new) if old == new => Strength::Kept,
        (old, new) => by_size(old.as_number(), new.as_number()).unwrap_or(Strength::Unclear),
    };
    by_size(tolerance(old), tolerance(new))
        .unwrap_or_else(|| part(old_absolute, new_absolute).max(part(old_relative, new_relative)))
}

pub(super) fn is_match(pattern: &Term, text: &str) -> Option<bool> {
    let (pattern, flags) = match pattern.kind {
        Kind::Regex => pattern.text.rsplit_once('/')?,
        _ => (pattern.as_text()?, ""),
    };
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(flags.contains('i')).multi_line(flags.contains('m'));
    Some(builder.size_limit(1 << 20).build().ok()?.is_match(text))
}

pub(super) fn matches_anything(pattern: &Term) -> bool {
    is_match(pattern, "\u{1}") == Some(true)
}
