//! Text as editors and shells save it.

use alloc::borrow::Cow;

use crate::prelude::*;

/// Decodes UTF-8, with or without a byte-order mark, and UTF-16 with one. The error is the cause.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Err("the text is UTF-32".into()),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0, _, ..] | [_, 0, ..] => {
            Err("the text looks like UTF-16 without a byte-order mark".into())
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map(Cow::from).map_err(|error| {
                let valid = rest.iter().take(error.valid_up_to());
                format!("line {} is not UTF-8", 1 + valid.filter(|&&byte| byte == b'\n').count())
            })
        }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'_, str>, String> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .ok()
        .filter(|_| odd.is_empty())
        .map(Cow::from)
        .ok_or_else(|| "the UTF-16 text is damaged".into())
}
