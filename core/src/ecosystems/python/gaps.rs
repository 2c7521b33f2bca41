//! Valid Python that the grammar refuses, spelled so that it takes it.

use crate::engine::syntax::concrete;
use crate::prelude::*;

/// After `=` as a format's alignment, which the grammar takes for the start of `:=`.
const FORMATS: &[(&str, &str)] = &[
    (":=^", ":>^"),
    (":=<", ":><"),
    (":=>", ":>>"),
    (":=#", ":>#"),
    (":=,", ":>,"),
    (":=}", ":>}"),
];

/// Blanks lists of type parameters, since the grammar knows no defaults there. Blanks line ends in
/// brackets too, since it minds the indentation after one.
pub(super) fn respell(source: &str) -> String {
    let mut text = concrete::respelled(source, FORMATS).into_bytes();
    let (mut at, mut depth, mut parameters) = (0, 0_usize, None);
    while let Some((before, rest @ [first, ..])) = text.split_at_checked(at) {
        let (mut length, mut blank) = (1, at..at);
        match first {
            b'"' | b'\'' => length = string_length(rest),
            b'#' | b'\n' | b'\\' => {
                let line = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                length = if *first == b'#' { line } else { 1 };
                blank.end += if depth > 0 { length } else { 0 };
            }
            b'(' | b'[' | b'{' => {
                if depth == 0 && *first == b'[' && ends_with_declared_name(before) {
                    parameters = Some(at);
                }
                depth += 1;
            }
            b')' | b']' | b'}' => {
                depth = depth.saturating_sub(1);
                blank = parameters.take_if(|_| depth == 0).map_or(blank, |start| start..at + 1);
            }
            _ => {}
        }
        text.get_mut(blank).unwrap_or_default().fill(b' ');
        at += length;
    }
    // A bracket that is never closed is a real error, and keeps its line.
    String::from_utf8(text).ok().filter(|_| depth == 0).unwrap_or_else(|| source.into())
}

/// Of the string that `text` starts with.
fn string_length(text: &[u8]) -> usize {
    let is_long = text.starts_with(b"\"\"\"") || text.starts_with(b"'''");
    let quote = text.get(..if is_long { 3 } else { 1 }).unwrap_or_default();
    let mut at = quote.len();
    while let Some(rest @ [first, ..]) = text.get(at..) {
        if rest.starts_with(quote) {
            return at + quote.len();
        }
        at += if *first == b'\\' { 2 } else { 1 };
    }
    text.len()
}

fn ends_with_declared_name(text: &[u8]) -> bool {
    // No name is this long, and a limit keeps a line of many brackets from being read again and again.
    let end = text.get(text.len().saturating_sub(256)..).unwrap_or_default();
    let line = end.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let words: Vec<_> = line.split(u8::is_ascii_whitespace).filter(|it| !it.is_empty()).collect();
    matches!(words[..], [b"def" | b"class" | b"type", _] | [b"async", b"def", _])
}
