//! Bounds how deep a JavaScript parser would recurse, before it is given the text.
//!
//! The scan knows strings, comments and regular expressions well enough to count brackets, and
//! the chains that nest without any: `!!!x`, `a ? b : c ? …`, `if (a) if (b) …`, `<a><b>…`.

use crate::engine::syntax::MAX_DEPTH;
use crate::prelude::*;

/// The scan overestimates, so it allows more than the limit that the lowering then enforces.
const MAX_ESTIMATE: usize = 8 * MAX_DEPTH;

const PREFIX_WORDS: &[&[u8]] = &[
    b"if",
    b"else",
    b"for",
    b"while",
    b"do",
    b"with",
    b"new",
    b"typeof",
    b"void",
    b"delete",
    b"await",
    b"yield",
    b"return",
    b"case",
    b"keyof",
    b"readonly",
    b"extends",
    b"in",
    b"of",
];

#[derive(Clone, Copy, Default)]
struct Level {
    /// The estimate outside this bracket.
    outside: usize,
    /// Operators and keywords since the last comma or statement.
    chain: usize,
    /// Open JSX elements and type arguments.
    angles: usize,
    opener: Opener,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Opener {
    #[default]
    Bracket,
    /// The parenthesis after `if` and its like: a statement follows it.
    Header,
    Interpolation,
}

pub(super) fn is_too_deep(source: &str) -> bool {
    let mut scan = Scan { rest: source.as_bytes(), ..Scan::default() };
    while let Some((&byte, rest)) = scan.rest.split_first() {
        let token = scan.rest;
        scan.rest = rest;
        scan.step(byte, token);
        if scan.level.outside + scan.level.chain + scan.level.angles > MAX_ESTIMATE {
            return true;
        }
    }
    false
}

#[derive(Default)]
struct Scan<'s> {
    rest: &'s [u8],
    level: Level,
    outer: Vec<Level>,
    after_value: bool,
    after_keyword: bool,
    /// A `;` or a line break after a value: the statement ends, unless the next token goes on.
    may_end: bool,
    type_arguments: usize,
}

impl Scan<'_> {
    fn step(&mut self, byte: u8, token: &[u8]) {
        match (byte, self.rest.first()) {
            (b'\n', _) => self.may_end |= self.after_value,
            (b' ' | b'\t' | b'\r', _) => {}
            (b'/', Some(b'/')) => self.skip(memchr::memchr(b'\n', self.rest)),
            (b'/', Some(b'*')) => {
                self.skip(memchr::memmem::find(self.rest, b"*/").map(|at| at + 2))
            }
            _ if is_word(byte) => self.word(token),
            _ => {
                self.may_end = byte == b';';
                self.after_value = self.punctuation(byte);
                self.after_keyword = false;
            }
        }
    }

    fn word(&mut self, token: &[u8]) {
        let length = token.iter().take_while(|&&byte| is_word(byte)).count();
        let word = token.get(..length).unwrap_or_default();
        self.skip(Some(length - 1));
        if core::mem::take(&mut self.may_end) && word != b"else" {
            self.level.chain = 0;
        }
        self.after_keyword = PREFIX_WORDS.contains(&word);
        self.after_value = !self.after_keyword;
        self.level.chain += usize::from(self.after_keyword);
    }

    /// Says whether the token ends a value.
    fn punctuation(&mut self, byte: u8) -> bool {
        match (byte, self.rest.first()) {
            (b'(', _) if self.after_keyword => self.open(Opener::Header),
            (b'(' | b'[' | b'{', _) => self.open(Opener::Bracket),
            (b')' | b']' | b'}', _) => {
                let opener = self.level.opener;
                self.level = self.outer.pop().unwrap_or(self.level);
                return if opener == Opener::Interpolation {
                    self.template()
                } else {
                    opener == Opener::Bracket
                };
            }
            (b'`', _) => return self.template(),
            (b'<', Some(b'/')) | (b'/', Some(b'>')) => {
                self.level.angles = self.level.angles.saturating_sub(2);
                self.skip(Some(1));
            }
            (b'"' | b'\'', _) => return self.quoted(byte),
            (b'/', _) if !self.after_value => return self.quoted(byte),
            (b'<', _) => {
                self.level.angles += 1;
                self.type_arguments += usize::from(self.after_value);
            }
            (b'>', _) if self.type_arguments > 0 => {
                self.type_arguments -= 1;
                self.level.angles = self.level.angles.saturating_sub(1);
            }
            (b',', _) => self.level.chain = 0,
            (b';' | b'.' | b'>', _) => {}
            // After a value these associate to the left, which a parser does in a loop.
            (b'+' | b'-' | b'&' | b'|' | b'/', _) if self.after_value => {}
            _ => self.level.chain += 1,
        }
        false
    }

    fn open(&mut self, opener: Opener) {
        let outside = self.level.outside + self.level.chain + self.level.angles + 2;
        self.outer.push(self.level);
        self.level = Level { outside, opener, ..Level::default() };
    }

    fn skip(&mut self, length: Option<usize>) {
        self.rest = length.and_then(|length| self.rest.get(length..)).unwrap_or_default();
    }

    /// Passes a string or a regular expression. One that its line does not close was JSX text.
    fn quoted(&mut self, quote: u8) -> bool {
        let mut in_class = false;
        while let Some((&byte, rest)) = self.rest.split_first() {
            self.rest = rest;
            match byte {
                b'\\' => self.skip(Some(1)),
                b'[' | b']' if quote == b'/' => in_class = byte == b'[',
                _ if byte == b'\n' || (byte == quote && !in_class) => break,
                _ => {}
            }
        }
        true
    }

    /// Passes template text, up to its end or its next `${`.
    fn template(&mut self) -> bool {
        while let Some((&byte, rest)) = self.rest.split_first() {
            self.rest = rest;
            match (byte, rest.first()) {
                (b'\\', _) => self.skip(Some(1)),
                (b'`', _) => break,
                (b'$', Some(b'{')) => {
                    self.skip(Some(1));
                    self.open(Opener::Interpolation);
                    return false;
                }
                _ => {}
            }
        }
        true
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_every_way_to_nest() {
        let links =
            ["(", "[')',", "!", "a?b:", "x=>", "if(a)\n", "if(a);else ", "<a>", "A<b,", "`${"];
        for link in links {
            assert!(is_too_deep(&link.repeat(10_000)), "{link}");
        }
    }

    #[test]
    fn length_is_not_depth() {
        let lines = ["a = '('\n", "x = /[(/]/; // (\n", "f(<a>it's</a>\n)\n", "let a: A<b> = !c;"];
        for line in lines {
            assert!(!is_too_deep(&line.repeat(10_000)), "{line}");
        }
    }
}
