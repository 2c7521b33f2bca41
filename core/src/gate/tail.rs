//! The end of a check's output. A longer part is shown; a shorter one goes into the receipt, with
//! secrets masked.

use alloc::collections::VecDeque;

use crate::base::text::plain;
use crate::prelude::*;

const SHOWN_BYTES: usize = 32 << 10;
const KEPT_BYTES: usize = 4 << 10;
const MASK: &str = "***";

/// A shorter value is more likely a switch than a secret, and masking it would garble the text.
const SHORTEST_SECRET: usize = 4;

const TOKEN_PREFIXES: &[&str] = &[
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "xox",
    "AKIA",
    "ASIA",
    "AIza",
    "npm_",
    "pypi-",
    "hf_",
    "eyJ",
];
const SECRET_NAMES: &[&str] = &[
    "password",
    "passwd",
    "secret",
    "token",
    "apikey",
    "api_key",
    "api-key",
    "_key",
    "authorization",
    "credentials",
];

#[derive(Debug, Default)]
pub struct Tail {
    bytes: VecDeque<u8>,
    dropped: u64,
}

impl Tail {
    pub fn push(&mut self, chunk: &[u8]) {
        self.bytes.extend(chunk);
        let excess = self.bytes.len().saturating_sub(SHOWN_BYTES);
        self.bytes.drain(..excess);
        self.dropped += excess as u64;
    }

    /// Safe for a terminal, and empty or ending in a newline.
    pub fn shown(&self) -> String {
        let text = plain(&String::from_utf8_lossy(&Vec::from(self.bytes.clone())));
        let text = match (self.dropped, text.split_once('\n')) {
            (1.., Some((_, whole_lines))) if !whole_lines.is_empty() => {
                format!("[earlier output is left out]\n{whole_lines}")
            }
            _ => text,
        };
        if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
    }

    /// For a receipt. `secrets` are values of the caller's variables.
    pub fn kept(&self, secrets: &[String]) -> String {
        let text = mask(&self.shown(), secrets);
        text.split_at(text.ceil_char_boundary(text.len().saturating_sub(KEPT_BYTES))).1.into()
    }
}

/// Whether a variable's name says that its value is a secret.
pub(super) fn is_named_for_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_NAMES.iter().chain(&["_pass", "_pwd"]).any(|sign| name.contains(sign))
}

/// Masks `secrets`, and what looks like a token, a password or a private key.
pub fn mask(text: &str, secrets: &[String]) -> String {
    let mut secrets: Vec<_> = secrets
        .iter()
        .flat_map(|secret| secret.lines())
        .filter(|line| line.len() >= SHORTEST_SECRET)
        .collect();
    secrets.sort_by_key(|secret| core::cmp::Reverse(secret.len()));
    let text = secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
    let mut in_key = false;
    let line = |line: &str| {
        let is_edge = line.contains("PRIVATE KEY-----");
        in_key = if is_edge { !line.contains("-----END") } else { in_key };
        if in_key || is_edge { format!("{MASK}\n") } else { mask_words(line) }
    };
    text.split_inclusive('\n').map(line).collect()
}

fn mask_words(line: &str) -> String {
    let in_word =
        |character: char| !character.is_whitespace() && !"\"'`=:@,;&?()[]{}<>".contains(character);
    let (mut masked, mut rest, mut previous, mut in_url) =
        (String::new(), line, String::new(), false);
    while let Some(start) = rest.find(in_word) {
        let (gap, from_word) = rest.split_at(start);
        let word;
        (word, rest) = from_word
            .split_at(from_word.find(|character| !in_word(character)).unwrap_or(from_word.len()));
        let is_scheme = ["bearer", "basic"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme));
        let assigned = matches!(gap.trim_matches([' ', '"', '\'']), "=" | ":" | "=>");
        let hidden = (assigned
            && !is_scheme
            && SECRET_NAMES.iter().any(|name| previous.ends_with(name)))
            || (matches!(previous.as_str(), "bearer" | "basic") && gap == " " && word.len() >= 12)
            || (in_url && gap == ":" && rest.starts_with('@'))
            || (word.len() >= 16 && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix)));
        masked.extend([gap, if hidden { MASK } else { word }]);
        (previous, in_url) = (word.to_ascii_lowercase(), word.starts_with("//"));
    }
    masked + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_the_rest_stays() {
        for (text, masked) in [
            ("got hunter22 back", "got *** back"),
            ("API_TOKEN=abc DEBUG=1", "API_TOKEN=*** DEBUG=1"),
            ("{\"password\": \"p4ss\"}", "{\"password\": \"***\"}"),
            ("Authorization: Bearer abcdef0123456789", "Authorization: Bearer ***"),
            ("postgres://me:p4ss@db:5432/x", "postgres://me:***@db:5432/x"),
            ("using ghp_0123456789abcdefghij now", "using *** now"),
            (
                "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\nok",
                "***\n***\n***\nok",
            ),
            ("assert token == 3 in test_token::case", "assert token == 3 in test_token::case"),
        ] {
            assert_eq!(mask(text, &["hunter22".into(), "1".into()]), masked);
        }
    }

    #[test]
    fn the_tail_is_bounded_and_holds_the_end() {
        let mut tail = Tail::default();
        (0..50_000).for_each(|line| tail.push(format!("line {line}\n").as_bytes()));
        assert!(tail.shown().starts_with("[earlier output is left out]\nline "));
        assert!(tail.kept(&[]).ends_with("line 49999\n") && tail.kept(&[]).len() <= KEPT_BYTES);
    }
}
