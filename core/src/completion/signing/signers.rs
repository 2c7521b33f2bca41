//! Lists of trusted keys, in the form of OpenSSH's `allowed_signers`.

use ssh_key::public::KeyData;
use ssh_key::{HashAlg, PublicKey};

use crate::base::error::{Error, ErrorCode};
use crate::base::text;
use crate::completion::rejection::{Rejection, RejectionCode as Code};
use crate::document::MIB;
use crate::prelude::*;

const LINE_FORM: &str = "a line is `PRINCIPAL [OPTIONS] KEY-TYPE BASE64-KEY`";

/// The keys that a caller or a policy trusts.
#[derive(Debug, Clone, Default)]
pub struct Signers(Vec<Line>);

/// A trusted key that was found to have signed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Signer {
    /// As the list has them: names or patterns, between commas.
    pub(crate) principals: String,
    /// The key's fingerprint, as `ssh-keygen -l` prints it.
    pub(crate) key: String,
}

#[derive(Debug, Clone)]
struct Line {
    principals: String,
    key: KeyData,
    options: Options,
}

#[derive(Debug, Clone, Default)]
struct Options {
    /// The key vouches for certificates and signs nothing itself.
    certificate_authority: bool,
    namespaces: Option<String>,
    valid_after: Option<Moment>,
    valid_before: Option<Moment>,
}

#[derive(Debug, Clone)]
struct Moment {
    written: String,
    seconds: i64,
}

impl Signers {
    pub const MAX_BYTES: usize = MIB;

    /// The error is the index of the first bad line, and the cause.
    pub(crate) fn parse<'a>(
        lines: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, (usize, String)> {
        let lines = lines.into_iter().map(str::trim).enumerate();
        lines
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .map(|(index, line)| Line::parse(line).map_err(|cause| (index, cause)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// Reads an `allowed_signers` file. `file` is what messages call it.
    pub fn read(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > Self::MAX_BYTES {
            let cause = format!("{file}: a list of signers may be at most 1 MiB");
            return Err(Error::new(ErrorCode::LimitExceeded, cause).help("check the file's path"));
        }
        let invalid = |cause: String| {
            Error::new(ErrorCode::DocumentInvalid, format!("{file}: {cause}"))
                .help("write a name, a space and the text of a `.pub` file on each line")
        };
        let signers = Self::parse(text::decode(bytes).map_err(invalid)?.lines())
            .map_err(|(index, cause)| invalid(format!("line {}: {cause}", index + 1)))?;
        if signers.0.is_empty() { Err(invalid("it lists no signer".into())) } else { Ok(signers) }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &KeyData> {
        self.0.iter().map(|line| &line.key)
    }

    /// Finds a line that lets `key` sign in `namespace` now, as `principal` if one is given. The
    /// time is the verifier's, since a signer could claim any time.
    pub(super) fn authorize(
        &self,
        key: &KeyData,
        namespace: &str,
        principal: Option<&str>,
        now_ms: u64,
    ) -> Result<Signer, Rejection> {
        let key_name = fingerprint(key);
        let mut refusal = (Code::KeyUntrusted, "is not among the trusted signers".into());
        let own = |line: &&Line| line.key == *key && !line.options.certificate_authority;
        for line in self.0.iter().filter(own) {
            match line.objection(namespace, principal, (now_ms / 1000).cast_signed()) {
                None => return Ok(Signer { principals: line.principals.clone(), key: key_name }),
                Some((code, cause)) => {
                    refusal = (code, format!("of `{}` {cause}", line.principals))
                }
            }
        }
        Err(Rejection::new(refusal.0, format!("the key {key_name} {}", refusal.1)))
    }
}

pub(super) fn fingerprint(key: &KeyData) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

impl Line {
    fn parse(line: &str) -> Result<Self, String> {
        if line.contains(['\n', '\r']) {
            return Err("give each signer a line of its own".into());
        }
        let (principals, rest) = split_unquoted(line, char::is_whitespace);
        let (options, key) = match parse_key(rest) {
            Some(key) => (Options::default(), key),
            None => {
                let (options, rest) = split_unquoted(rest, char::is_whitespace);
                let key = parse_key(rest).ok_or(format!("no public key was found; {LINE_FORM}"))?;
                (Options::parse(options)?, key)
            }
        };
        Ok(Self { principals: principals.trim_matches('"').into(), key, options })
    }

    fn objection(
        &self,
        namespace: &str,
        claimed: Option<&str>,
        now: i64,
    ) -> Option<(Code, String)> {
        let Options { namespaces, valid_after, valid_before, .. } = &self.options;
        if let Some(list) = namespaces.as_ref().filter(|list| !matches_list(list, namespace)) {
            let cause = format!("may sign in the namespaces `{list}`, and this is `{namespace}`");
            Some((Code::NamespaceMismatch, cause))
        } else if let Some(start) = valid_after.as_ref().filter(|start| now < start.seconds) {
            Some((Code::KeyNotYetValid, format!("is not valid until {}", start.written)))
        } else if let Some(end) = valid_before.as_ref().filter(|end| now > end.seconds) {
            Some((Code::KeyExpired, format!("expired at {}", end.written)))
        } else {
            let other = claimed.filter(|name| !matches_list(&self.principals, name))?;
            Some((Code::PrincipalMismatch, format!("is no principal for the producer `{other}`")))
        }
    }
}

impl Options {
    fn parse(mut text: &str) -> Result<Self, String> {
        let mut options = Self::default();
        while !text.is_empty() {
            let option;
            (option, text) = split_unquoted(text, |character| character == ',');
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
            let value = || value.ok_or(format!("write `{name}` as {name}=\"…\", with the quotes"));
            let repeated = match name.to_ascii_lowercase().as_str() {
                "cert-authority" => core::mem::replace(&mut options.certificate_authority, true),
                "namespaces" => options.namespaces.replace(value()?.into()).is_some(),
                "valid-after" => options.valid_after.replace(Moment::parse(value()?)?).is_some(),
                "valid-before" => options.valid_before.replace(Moment::parse(value()?)?).is_some(),
                _ => return Err(format!("{name:?} is no known option; {LINE_FORM}")),
            };
            if repeated {
                return Err(format!("`{name}` is given twice; keep one"));
            }
        }
        Ok(options)
    }
}

impl Moment {
    /// Always UTC, so that every machine gives the same verdict.
    fn parse(written: &str) -> Result<Self, String> {
        let digits = written.strip_suffix(['Z', 'z']).unwrap_or(written);
        let bad = || format!("{written:?} is no time; write YYYYMMDD or YYYYMMDDHHMM[SS]");
        if ![8, 12, 14].contains(&digits.len()) || !digits.bytes().all(|it| it.is_ascii_digit()) {
            return Err(bad());
        }
        let [year, month, day, hour, minute, second] = [0..4, 4..6, 6..8, 8..10, 10..12, 12..14]
            .map(|range| digits.get(range).and_then(|part| part.parse().ok()).unwrap_or(0));
        let first = days_since_epoch(year, month);
        let in_month = 1..=days_since_epoch(year, month + 1) - first;
        if !(1..=12).contains(&month)
            || !in_month.contains(&day)
            || hour > 23
            || minute.max(second) > 59
        {
            return Err(bad());
        }
        let seconds = (((first + day - 1) * 24 + hour) * 60 + minute) * 60 + second;
        Ok(Self { written: written.into(), seconds })
    }
}

/// For the first day of a month. Years are counted from March, which puts the leap day last.
fn days_since_epoch(year: i64, month: i64) -> i64 {
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 719_468
}

fn parse_key(text: &str) -> Option<KeyData> {
    let mut words = text.split_whitespace();
    let key = PublicKey::from_openssh(&format!("{} {}", words.next()?, words.next()?));
    Some(key.ok()?.key_data().clone())
}

/// Splits at the first separator that is outside double quotes.
fn split_unquoted(text: &str, is_separator: fn(char) -> bool) -> (&str, &str) {
    let mut quoted = false;
    let split = text.split_once(|character| {
        quoted ^= character == '"';
        !quoted && is_separator(character)
    });
    split.map_or((text, ""), |(first, rest)| (first, rest.trim_start()))
}

/// OpenSSH's pattern lists: some pattern matches, and none that starts with `!` does.
fn matches_list(list: &str, name: &str) -> bool {
    let mut refusing = list.split(',').filter_map(|pattern| pattern.strip_prefix('!'));
    let mut allowing = list.split(',').filter(|pattern| !pattern.starts_with('!'));
    let matches = |pattern: &str| matches_pattern(pattern.as_bytes(), name.as_bytes());
    allowing.any(matches) && !refusing.any(matches)
}

/// `*` is any run of bytes and `?` is any one.
fn matches_pattern(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut after_star: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, name) = match (pattern, name, after_star) {
            ([], [], _) => return true,
            ([b'*', rest @ ..], ..) => *after_star.insert((rest, name)),
            ([wanted, rest @ ..], [byte, tail @ ..], _) if wanted == byte || *wanted == b'?' => {
                (rest, tail)
            }
            (.., Some((rest, [_, tail @ ..]))) => *after_star.insert((rest, tail)),
            _ => return false,
        };
    }
}
