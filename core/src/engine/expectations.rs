//! Compares what two claims of one kind expect: values, tolerances, errors and patterns.

use regex::RegexBuilder;

use super::claim::Claim;
use super::fold;
use super::idioms::{BASE_ERRORS, WILDCARDS};
use super::strength::Strength;
use super::syntax::Kind;
use super::term::{Term, option};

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
        _ if old == new || fold::equal(old, new) == Some(true) => Strength::Kept,
        _ if *visits == 0 => Strength::Unclear,
        _ if is_wildcard(new) && !is_wildcard(old) => Strength::Weaker,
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

/// The value of `record.name`, where the record is written out with its names.
fn field(member: &Term) -> Option<Term> {
    let record = member.object();
    option(record.arguments(), &member.text).or_else(|| option(&[record], &member.text))
}

pub(super) fn compare_matchers(old: &Term, new: &Term) -> Strength {
    let (before, after) = (old.last_name(), new.last_name());
    let is_barer = before.starts_with(after) && new.arguments().len() <= old.arguments().len();
    match () {
        () if before == after && old.arguments().len() == new.arguments().len() => {
            compare_values(old, new)
        }
        () if is_barer => Strength::Weaker,
        () if after.starts_with(before) && old.arguments().is_empty() => Strength::Kept,
        () => Strength::Unclear,
    }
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
