//! One spelling for each number and string.

use super::{Kind, Node};
use crate::prelude::*;

const SUFFIXES: &[&str] =
    &["usize", "isize", "u128", "i128", "u64", "i64", "u32", "i32", "u16", "i16", "u8", "i8", "l"];
const FLOAT_SUFFIXES: &[&str] = &["f32", "f64", "f", "d"];

pub(crate) fn number(written: &str) -> Node {
    let text = written.replace('_', "").to_ascii_lowercase();
    let digits = without_suffix(&text, SUFFIXES);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0o", rest)) => (rest, 8),
        Some(("0b", rest)) => (rest, 2),
        Some((start, _)) if start.starts_with('0') => (digits, 8),
        _ => (digits, 10),
    };
    let value = u128::from_str_radix(digits, radix).map(|integer| integer.to_string()).ok();
    let float = || {
        let digits = without_suffix(&text, FLOAT_SUFFIXES);
        // An integer too long for `u128` would lose digits as a float.
        let is_exact = digits.len() < 16 || digits.contains(['.', 'e']);
        digits.parse::<f64>().ok().filter(|_| is_exact).map(|float| float.to_string())
    };
    let value = value.or_else(float);
    let type_name = number_type(&text, radix);
    Node::leaf(Kind::Number, value.as_ref().unwrap_or(&text)).with_detail(type_name)
}

/// What the spelling of a number says about its type.
fn number_type(text: &str, radix: u32) -> &'static str {
    let floats = if radix == 16 { &[] } else { FLOAT_SUFFIXES };
    match SUFFIXES.iter().chain(floats).find(|suffix| text.ends_with(**suffix)) {
        Some(&"d") => "float",
        Some(suffix) => suffix,
        None if radix != 16 && text.contains(['.', 'e']) => "float",
        None => "",
    }
}

fn without_suffix<'a>(text: &'a str, suffixes: &[&str]) -> &'a str {
    suffixes.iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text)
}

/// Reads the backslash escapes that these languages share, and keeps any other as it is written.
pub(crate) fn unescape(written: &str) -> String {
    let written = raw(written);
    if !written.contains('\\') {
        return written;
    }
    let mut value = String::new();
    let mut rest = written.as_str();
    while let Some((plain, escape)) = rest.split_once('\\') {
        value.push_str(plain);
        let (letter, after) = read_escape(escape).unwrap_or((Some('\\'), escape));
        value.extend(letter);
        rest = after;
    }
    value + rest
}

/// The detail of a string with an escape that [`unescape`] leaves as it is written. Without it, a
/// backspace would equal the `\b` of a pattern.
pub(crate) fn escapes(written: &str) -> &'static str {
    let is_unread = |it: char| matches!(it, 'a' | 'b' | 'f' | 'v' | '0'..='7');
    let has_one = |part: &str| part.split('\\').skip(1).any(|it| it.starts_with(is_unread));
    if written.split("\\\\").any(has_one) { "escapes" } else { "" }
}

/// A string's value does not depend on the line ends of the checkout.
pub(crate) fn raw(written: &str) -> String {
    if written.contains('\r') { written.replace("\r\n", "\n") } else { written.into() }
}

fn read_escape(text: &str) -> Option<(Option<char>, &str)> {
    let (first, rest) = text.split_at_checked(1)?;
    let (digits, rest) = match first {
        "\n" => return Some((None, rest)),
        "n" => return Some((Some('\n'), rest)),
        "r" => return Some((Some('\r'), rest)),
        "t" => return Some((Some('\t'), rest)),
        "\\" | "'" | "\"" => return Some((first.chars().next(), rest)),
        "x" => rest.split_at_checked(2)?,
        "u" if rest.starts_with('{') => {
            let end = rest.bytes().take(10).position(|byte| byte == b'}')?;
            (rest.get(1..end)?, rest.get(end + 1..)?)
        }
        "u" => rest.split_at_checked(4)?,
        "U" => rest.split_at_checked(8)?,
        _ => return None,
    };
    Some((Some(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?), rest))
}

/// What lies between a literal's first and last `quote`.
pub(crate) fn between(written: &str, quote: char) -> &str {
    let inside = written.split_once(quote).and_then(|(_, rest)| rest.rsplit_once(quote));
    inside.map_or(written, |(inside, _)| inside)
}

/// Joins neighbouring texts, so that where a string was split or continued does not matter.
pub(crate) fn template(parts: impl IntoIterator<Item = Node>) -> Node {
    let mut joined: Vec<Node> = Vec::new();
    for part in parts {
        match joined.last_mut() {
            _ if part.kind == Kind::Text && part.text.is_empty() => {}
            Some(last) if last.kind == Kind::Text && part.kind == Kind::Text => {
                last.text.push_str(&part.text);
            }
            _ => joined.push(part),
        }
    }
    match joined.as_mut_slice() {
        [] => Node::leaf(Kind::Text, ""),
        [only] if only.kind == Kind::Text => core::mem::replace(only, Node::absent()),
        _ => Node::of(Kind::Template, joined),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_one_spelling() {
        for written in ["16", "0x10", "0X10", "0b1_0000", "020", "16L", "16.0", "1.6e1", "16f64"] {
            assert_eq!(number(written).text, "16", "{written}");
        }
        assert_eq!(number("0.50").text, "0.5");
        assert_eq!(number("0x1f").text, "31");
    }

    #[test]
    fn escapes_are_read_and_unknown_ones_kept() {
        assert_eq!(unescape(r#"a\n\x41\u{42}\u0043\"\d\"#), "a\nABC\"\\d\\");
    }
}
