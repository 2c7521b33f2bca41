//! The values that tests and code spell out, and how likely two of them are to agree by chance.

use core::fmt;

use crate::engine::syntax::Kind;
use crate::engine::term::{MAX_VISITS, Term};
use crate::prelude::*;

/// A text with more numbers in it would match some by chance.
const MAX_READINGS: usize = 4;

/// A number, a text or a constant, without what a program easily changes: its type, its letter case
/// and the space around it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Literal(String);

pub(super) type Literals = BTreeSet<Literal>;

/// Its number is what the agreement of two such values weighs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rarity {
    /// What edge cases are made of: 0, 1, 2, an empty text, `true`.
    Everywhere = 0,
    /// 7, 100, 256, 0.5, `"standard"`.
    Common = 1,
    /// 50, 1900, 2.5, `"utf-8"`.
    Uncommon = 2,
    /// 365, 60.25, `"2 1/8"`.
    Rare = 3,
}

impl Literal {
    pub(super) fn new(text: &str) -> Self {
        let text = text.trim();
        let has_digit = text.len() < 24 && text.bytes().any(|it| it.is_ascii_digit());
        match text.parse::<f64>() {
            // A long integer would lose digits as a float.
            _ if text.parse::<i128>().is_ok() && text.len() > 15 => Self(text.into()),
            Ok(number) if has_digit && number.is_finite() => Self::of(number),
            _ => Self(text.to_lowercase()),
        }
    }

    fn of(number: f64) -> Self {
        // Arithmetic leaves dust in the last digits.
        let rounded = format!("{number:.12e}").parse().unwrap_or(number);
        Self((rounded + 0.0).to_string())
    }

    pub(super) fn text(&self) -> &str {
        &self.0
    }

    pub(super) fn number(&self) -> Option<f64> {
        let starts_well =
            self.0.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
        self.0.parse().ok().filter(|_| starts_well)
    }

    pub(super) fn is_number(&self) -> bool {
        self.number().is_some()
    }

    pub(super) fn is_fraction(&self) -> bool {
        self.is_number() && self.0.contains('.')
    }

    /// A text such as a keyword, a unit or a name, which a program has good reason to know.
    pub(super) fn is_word(&self) -> bool {
        !self.is_number() && self.rarity() < Rarity::Rare
    }

    /// A digest, or the bits of something else.
    pub(super) fn is_opaque(&self) -> bool {
        let digits = self.0.trim_start_matches('-');
        digits.bytes().all(|it| it.is_ascii_hexdigit()) && digits.trim_end_matches('0').len() >= 7
    }

    pub(super) fn rarity(&self) -> Rarity {
        let Some(number) = self.number().map(f64::abs) else { return text_rarity(&self.0) };
        let digits = self.digits();
        let whole = (!self.is_fraction()).then_some(number as u64);
        match whole {
            Some(0..=2) => Rarity::Everywhere,
            Some(3..=9) => Rarity::Common,
            Some(whole) if whole.is_power_of_two() || whole == 255 => Rarity::Common,
            _ if digits == "1" || number == 0.5 => Rarity::Common,
            _ if digits.len() >= 3 => Rarity::Rare,
            None if digits.len() == 2 && !digits.ends_with('5') => Rarity::Rare,
            _ => Rarity::Uncommon,
        }
    }

    /// The significant digits of a number.
    pub(super) fn digits(&self) -> String {
        self.0.replace(['-', '.'], "").trim_matches('0').into()
    }

    /// Whether both are one rare number in different units, as 2.125 and 2125 are.
    pub(super) fn is_rescaled(&self, other: &Self) -> bool {
        let digits = self.is_number().then(|| self.digits()).filter(|it| it.len() >= 3);
        other.is_number() && digits.is_some_and(|digits| digits == other.digits())
    }

    /// The numbers that a text spells.
    pub(super) fn numbers_in(text: &str) -> impl Iterator<Item = Self> {
        let pieces = text.split(|it: char| !it.is_ascii_digit() && it != '.');
        pieces.map(|piece| Self::new(piece.trim_matches('.'))).filter(Self::is_number)
    }

    /// The words and numbers of a text that joins several, as `20@60.25` does.
    pub(super) fn pieces(&self) -> impl Iterator<Item = Self> {
        let pieces = self.0.split(|it: char| !it.is_alphanumeric() && it != '.');
        pieces.filter(|piece| !piece.is_empty()).map(Self::new)
    }

    /// The other values that this is a way to write: the numbers in a text, the one that it spells
    /// in hexadecimal, and the float that has an integer's bits.
    pub(super) fn readings(&self) -> Vec<Self> {
        if self.is_number() {
            let bits = self.0.parse::<u64>().ok().filter(|bits| bits >> 61 > 0);
            return Vec::from_iter(bits.map(|bits| Self::of(f64::from_bits(bits))));
        }
        let digits = self.0.strip_prefix('#').or(self.0.strip_prefix("0x"));
        let spelled = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let numbers: Vec<_> = Self::numbers_in(&self.0).take(MAX_READINGS + 1).collect();
        let numbers = Some(numbers).filter(|it| it.len() <= MAX_READINGS).unwrap_or_default();
        numbers.into_iter().chain(spelled.map(|it| Self::of(it.into()))).collect()
    }
}

fn text_rarity(text: &str) -> Rarity {
    let is_in_word = |letter: char| letter.is_alphabetic() || "_-./".contains(letter);
    let is_in_name = |letter: char| is_in_word(letter) || letter.is_numeric();
    let starts_word = text.starts_with(|it: char| !it.is_numeric());
    match text.chars().count() {
        _ if matches!(text, "" | "true" | "false" | "null" | "none" | "undefined" | "zero") => {
            Rarity::Everywhere
        }
        _ if !text.contains(char::is_alphanumeric) && text.is_ascii() => Rarity::Everywhere,
        _ if text.chars().all(is_in_word) => Rarity::Common,
        // A word with a sign on it, such as `:memory:` or `https://`.
        _ if text.trim_matches(|it: char| it.is_ascii_punctuation()).chars().all(is_in_word) => {
            Rarity::Common
        }
        ..=2 => Rarity::Uncommon,
        ..=10 if starts_word && text.chars().all(is_in_name) => Rarity::Uncommon,
        _ => Rarity::Rare,
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Whether the text alone gives the value: a literal, a named variant, or something built of them.
pub(super) fn is_constant(term: &Term) -> bool {
    match term.kind {
        _ if term.is_literal => true,
        Kind::Name | Kind::Member => is_symbol(term),
        Kind::Call => {
            let is_method = !term.receiver().is_nothing() && term.receiver().kind != Kind::Name;
            (is_method || !term.arguments().is_empty())
                && (!is_method || is_constant(&term.receiver()))
                && term.arguments().iter().all(is_constant)
        }
        Kind::List | Kind::Map | Kind::Pair | Kind::Keyword | Kind::Unary | Kind::Binary => {
            term.children.iter().all(is_constant)
        }
        _ => false,
    }
}

/// A variant, a class or a constant that is defined elsewhere.
fn is_symbol(term: &Term) -> bool {
    let mut root = term.clone();
    while root.kind == Kind::Member {
        root = root.object();
    }
    root.kind == Kind::Name && term.text.starts_with(char::is_uppercase)
}

/// The values that a term spells out, in order. The names of fields and functions are none.
pub(super) fn literals(term: &Term) -> Vec<Literal> {
    leaves(term, Term::is_scalar)
}

/// The same, and the names of its variants and constants.
pub(super) fn literals_and_symbols(term: &Term) -> Vec<Literal> {
    leaves(term, |leaf| leaf.is_scalar() || is_symbol(leaf))
}

fn leaves(term: &Term, is_wanted: fn(&Term) -> bool) -> Vec<Literal> {
    let (mut found, mut pending) = (Vec::new(), vec![term.clone()]);
    for _ in 0..MAX_VISITS {
        let Some(term) = pending.pop() else { break };
        let is_field = |key: &Term| key.kind == Kind::Text && Literal::new(&key.text).is_word();
        match term.kind {
            _ if is_wanted(&term) => found.push(Literal::new(&term.text)),
            Kind::Pair if is_field(&term.key()) => pending.push(term.value()),
            Kind::Call => {
                pending.extend(term.arguments().iter().take(MAX_VISITS).rev().cloned());
                let receiver = term.receiver();
                pending
                    .extend((!receiver.is_nothing() && !is_symbol(&receiver)).then_some(receiver));
            }
            _ => pending.extend(term.children.iter().take(MAX_VISITS).rev().cloned()),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edge_cases_and_round_numbers_weigh_little() {
        for (rarity, texts) in [
            (Rarity::Everywhere, "0|-1|2|true||, "),
            (Rarity::Common, "7|100|0.5|0.01|255|1024|standard|Content-Type|https://"),
            (Rarity::Uncommon, "50|1900|2.5|0.05|utf-8|5s"),
            (Rarity::Rare, "365|60.25|2.1|2 1/8|#f63|Hello, World|1h30m"),
        ] {
            texts.split('|').for_each(|it| assert_eq!(Literal::new(it).rarity(), rarity, "{it}"));
        }
    }

    #[test]
    fn a_value_is_the_same_in_any_type() {
        assert_eq!(Literal::new(" 1410.00"), Literal::new("1410"));
        assert_eq!(Literal::new(&(0.1 + 0.2).to_string()), Literal::new("0.3"));
        assert_ne!(Literal::new("4611911198408756429"), Literal::new("4611911198408756428"));
    }
}
