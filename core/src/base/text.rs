//! Text as editors save it, and as a terminal can safely show it.

use alloc::borrow::Cow;
use core::ops::Range;

use crate::prelude::*;

/// Decodes UTF-8, or UTF-16 after its byte-order mark. The error is the cause.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => {
            let lines =
                text.split(char::REPLACEMENT_CHARACTER).take(1).flat_map(|it| it.split('\n'));
            Err(format!("line {} is not {}", lines.count(), encoding.name()))
        }
    }
}

/// As [`decode`], with U+FFFD for each byte that is not text.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Untrusted text made safe for a terminal: escape sequences, control characters and the marks that
/// reorder text are dropped. Newlines and tabs stay.
pub fn plain(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\x1b' if characters.next_if_eq(&'[').is_some() => {
                while characters.next_if(|next| matches!(next, ' '..='?')).is_some() {}
                characters.next_if(|next| matches!(next, '@'..='~'));
            }
            '\x1b' if characters.next_if_eq(&']').is_some() => {
                while characters.next_if(|next| !next.is_control()).is_some() {}
            }
            '\x1b' => drop(characters.next_if_eq(&'\\')),
            '\n' | '\t' => kept.push(character),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if character.is_control() => {}
            _ => kept.push(character),
        }
    }
    kept
}

/// As [`plain`], on one line.
pub fn plain_line(text: &str) -> String {
    plain(text).replace('\n', " ")
}

/// The text with CRLF as LF. Like git, this leaves alone what has a NUL in it.
pub fn with_plain_line_ends(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut ends = memchr::memmem::find_iter(bytes, b"\r\n").peekable();
    if ends.peek().is_none() || bytes.contains(&0) {
        return bytes.into();
    }
    let (mut plain, mut start) = (Vec::with_capacity(bytes.len()), 0);
    for end in ends.chain([bytes.len()]) {
        plain.extend_from_slice(bytes.get(start..end).unwrap_or_default());
        start = end + 1;
    }
    plain.into()
}

/// `text` with each range replaced. `None` if two overlap.
pub(crate) fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> Option<String> {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut from) = (String::new(), 0);
    for (range, replacement) in edits {
        result.extend([text.get(from..range.start)?, &replacement]);
        from = range.end;
    }
    Some(result + text.get(from..)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_byte_order_mark_tells_the_encoding_and_is_dropped() {
        for saved in [
            &b"a\xc3\xa9"[..],
            b"\xef\xbb\xbfa\xc3\xa9",
            b"\xff\xfea\0\xe9\0",
            b"\xfe\xff\0a\0\xe9",
        ] {
            assert_eq!(super::decode(saved).unwrap(), "aé");
        }
        assert_eq!(super::decode(b"a\nb\xe9\n").unwrap_err(), "line 2 is not UTF-8");
        assert_eq!(super::decode_lossy(b"b\xe9"), "b\u{fffd}");
    }

    #[test]
    fn line_ends_are_made_plain_in_text_only() {
        assert_eq!(&*super::with_plain_line_ends(b"a\r\nb\rc\r\n"), b"a\nb\rc\n");
        assert_eq!(&*super::with_plain_line_ends(b"a\r\n\0"), b"a\r\n\0");
    }

    #[test]
    fn terminal_codes_are_dropped_whole() {
        let hostile = "\x1b[31mred\x1b[0m\r\x1b]0;title\x07 \u{202e}text\u{9b}\n";
        assert_eq!(super::plain(hostile), "red text\n");
    }
}
