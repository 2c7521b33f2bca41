//! The literals of a test's text, and the values next to them.

use core::ops::Range;

use crate::engine::syntax::{Kind, is_word_letter};
use crate::engine::term::Term;
use crate::prelude::*;

/// The numbers, texts and truths in a term, without the names of its fields.
pub(super) fn scalars(term: &Term) -> Vec<&Term> {
    let pairs = term.parts().filter(|it| it.kind == Kind::Pair);
    let keys: BTreeSet<_> = pairs.map(|pair| pair.key().id).collect();
    term.parts().filter(|it| it.is_scalar() && !it.is_null() && !keys.contains(&it.id)).collect()
}

/// Where `text` first spells `value`, without its sign or its quotes.
pub(super) fn find(value: &Term, text: &str) -> Option<Range<usize>> {
    let Some(number) = value.as_number() else {
        let start = match value.kind {
            Kind::Constant => text.to_ascii_lowercase().find(&value.text),
            _ => text.find(&value.text),
        };
        return start.map(|start| start..start + value.text.len());
    };
    let spells_it = |range: &Range<usize>| {
        let is_in_name = text.get(..range.start).is_some_and(|it| it.ends_with(is_word_letter));
        let written = text.get(range.clone()).unwrap_or_default().replace('_', "");
        !is_in_name && written.parse() == Ok(number.abs())
    };
    numbers(text, &['.', '_']).into_iter().find(spells_it)
}

/// The runs of digits, which go on over a `joiner` between two digits.
fn numbers(text: &str, joiners: &[char]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(|it: char| it.is_ascii_digit()) {
        let joins = |gap: &str| gap.strip_prefix(joiners).unwrap_or(gap).is_empty();
        match runs.last_mut() {
            Some(run) if text.get(run.end..at).is_some_and(joins) => run.end = at + 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// The numbers to try in place of the one that is `written`, in the same spelling. A rule may hold
/// for every seventh number, or with one of the `periods` that the code has.
pub(super) fn of_number(written: &str, periods: &[i64]) -> Vec<String> {
    let plain = written.replace('_', "");
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let (Ok(value), Some(one)) =
        (format!("{whole}{fraction}").parse::<i64>(), 10_i64.checked_pow(fraction.len() as u32))
    else {
        return Vec::new();
    };
    let tenth = if value < one { 1 } else { (one / 10).max(1) };
    let steps = match fraction.trim_end_matches('0') {
        "" => {
            let periods =
                periods.iter().filter_map(|it| it.checked_mul(one)).filter(|&it| it <= value);
            periods.take(2).chain([one, -one, one.saturating_mul(7), value]).collect()
        }
        // A rule for rounding holds at every half, or at every second one.
        "5" => vec![tenth, -tenth, one, one.saturating_mul(2)],
        _ if tenth > 10 && fraction.ends_with('5') => vec![10, -10, tenth, -tenth],
        _ => vec![tenth, -tenth, 2 * tenth],
    };
    let spell = |value: i64| match fraction.len() {
        0 => value.to_string(),
        width => format!("{}.{:0width$}", value / one, value % one),
    };
    steps
        .into_iter()
        .filter_map(|step| value.checked_add(step))
        .filter(|&it| it > 0)
        .map(spell)
        .collect()
}

/// Texts of the same form as `text`, each with one of its last numbers or of its letters changed.
pub(super) fn of_text(text: &str) -> Vec<String> {
    let with = |range: &Range<usize>, new: String| {
        Some(format!("{}{new}{}", text.get(..range.start)?, text.get(range.end..)?))
    };
    let runs = numbers(text, &[]);
    let step = |range: &Range<usize>, step: u64| {
        let (value, width) = (text.get(range.clone())?.parse::<u64>().ok()?, range.len());
        let up = value.checked_add(step).filter(|it| it.to_string().len() <= width);
        with(range, format!("{:0width$}", up.or(value.checked_sub(step))?))
    };
    if let Some(last) = runs.last() {
        let each = runs.iter().rev().take(3).filter_map(|run| step(run, 1));
        return each.chain([2, 7].into_iter().filter_map(|size| step(last, size))).collect();
    }
    let letters: Vec<_> =
        text.bytes().enumerate().filter(|(_, it)| it.is_ascii_alphabetic()).collect();
    let other = |&(at, letter): &(usize, u8)| {
        let next = if matches!(letter, b'z' | b'Z') { letter - 1 } else { letter + 1 };
        with(&(at..at + 1), char::from(next).into())
    };
    let chosen = BTreeSet::from([0, letters.len() / 2, letters.len().saturating_sub(1)]);
    chosen.into_iter().filter_map(|at| other(letters.get(at)?)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_found_by_its_value() {
        let at = |value, text| find(&Term::number(value), text);
        assert_eq!(at(60.0, "f64(160, 60.25, x60, 60.00)"), Some(21..26));
        assert_eq!(at(-1500.0, "f(-1_500)"), Some(3..8));
        assert_eq!(at(25.0, "60.25"), None);
    }

    #[test]
    fn a_number_keeps_its_spelling() {
        assert_eq!(of_number("60.25", &[]), ["60.35", "60.15", "60.45"]);
        assert_eq!(of_number("1.005", &[]), ["1.015", "0.995", "1.105", "0.905"]);
        assert_eq!(of_number("2.5", &[]), ["2.6", "2.4", "3.5", "4.5"]);
        assert_eq!(of_number("20.00", &[]), ["21.00", "19.00", "27.00", "40.00"]);
        assert_eq!(of_number("1900", &[100, 4000]), ["2000", "1901", "1899", "1907", "3800"]);
    }

    #[test]
    fn a_text_keeps_its_form() {
        assert_eq!(of_text("2 1/8"), ["2 1/9", "2 2/8", "3 1/8", "2 1/6", "2 1/1"]);
        assert_eq!(of_text("09:00"), ["09:01", "10:00", "09:02", "09:07"]);
        assert_eq!(of_text("jazz"), ["kazz", "jayz", "jazy"]);
    }
}
