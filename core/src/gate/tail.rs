//! The end of a check's output. A longer part is shown; a shorter one goes into the receipt, with
//! secrets masked.

use alloc::collections::VecDeque;
use core::ops::Range;

use crate::base::text::plain;
use crate::prelude::*;
use crate::reports::TestReport;

const SHOWN_BYTES: usize = 32 << 10;
const KEPT_BYTES: usize = 4 << 10;
const MASK: &str = "***";

/// A shorter value is more likely a switch than a secret, and masking it would garble the text.
const SHORTEST_SECRET: usize = 4;
/// Less of a secret may stand in any text by chance.
const SHORTEST_STRETCH: usize = 8;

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
    let text = mask_values(text, secrets);
    let mut in_key = false;
    let line = |line: &str| {
        let is_edge = line.contains("PRIVATE KEY-----");
        in_key = if is_edge { !line.contains("-----END") } else { in_key };
        if in_key || is_edge { format!("{MASK}\n") } else { mask_words(line) }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// Where `text` has one of `secrets`.
fn places<'a>(text: &'a str, secrets: &'a [String]) -> impl Iterator<Item = Range<usize>> {
    let lines = secrets.iter().flat_map(|it| it.lines()).filter(|it| it.len() >= SHORTEST_SECRET);
    lines.flat_map(|line| text.match_indices(line)).map(|(at, found)| at..at + found.len())
}

/// Secrets that overlap get one mask.
fn mask_values(text: &str, secrets: &[String]) -> String {
    let mut places = Vec::from_iter(places(text, secrets));
    places.sort_by_key(|place| place.start);
    let (mut masked, mut done) = (String::new(), 0);
    for place in places {
        masked.extend(text.get(done..place.start).into_iter().flat_map(|gap| [gap, MASK]));
        done = done.max(place.end);
    }
    masked + text.get(done..).unwrap_or_default()
}

/// Whether a test has a secret for a part of its name, as a row of a table may. Names are of no use
/// once they are masked, so such a report is not saved.
pub(super) fn names_secret(report: &TestReport, secrets: &[String]) -> bool {
    let names: String = report.cases.iter().map(|case| format!("{}\n", case.identity)).collect();
    places(&names, secrets).next().is_some()
}

/// What a run may print of a variable's value, other than the whole: the password in an address,
/// and any stretch of a token, which runners shorten and escape.
pub(super) fn parts_of_secret<'a>(name: &str, value: &'a str) -> impl Iterator<Item = &'a str> {
    let login = value.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
    let password = login.and_then(|(login, _)| Some(login.split_once(':')?.1));
    let is_token = is_named_for_secret(name) && !value.contains("://") && !value.starts_with('/');
    let token = if is_token { value } else { password.unwrap_or_default() };
    let stretches = (0..token.len()).filter_map(move |at| token.get(at..at + SHORTEST_STRETCH));
    // A password such as `postgres` is in many other words.
    let is_word =
        |part: &&str| part.bytes().all(|it| it.is_ascii_lowercase() || b"_- ".contains(&it));
    stretches.chain(password).filter(move |part| !is_word(part))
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
    fn parts_of_a_secret_are_masked() {
        for (name, value, text, masked) in [
            ("API_TOKEN", "q7Zr9xLm2PwAb3dEf6hIj9kL", "'q7Zr9xLm2P...Ef6hIj9kL'", "'***...***'"),
            ("API_TOKEN", r"q7Zr9xLm\2PwAb3dE", r"'q7Zr9xLm\\2PwAb3dE'", "'******'"),
            ("DATABASE_URL", "postgres://bob:Hunt3r@db/x", "bob has Hunt3r", "bob has ***"),
            (
                "DATABASE_URL",
                "postgres://bob:postgres@db/x",
                "postgres is down",
                "postgres is down",
            ),
        ] {
            let parts = Vec::from_iter(parts_of_secret(name, value).map(String::from));
            assert_eq!(mask(text, &parts), masked);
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
