//! Lists of trusted keys, in the form of OpenSSH's `allowed_signers`.

use ssh_key::PublicKey;
use ssh_key::public::KeyData;

use super::MIB;
use crate::base::error::{Error, ErrorCode};
use crate::base::text;
use crate::prelude::*;

const LINE_FORM: &str = "a line is `PRINCIPAL [OPTIONS] KEY-TYPE BASE64-KEY`";

/// The keys that a caller or a policy trusts.
#[derive(Debug, Clone, Default)]
pub struct Signers(pub(crate) Vec<Line>);

#[derive(Debug, Clone)]
pub(crate) struct Line {
    pub(crate) principals: String,
    pub(crate) key: KeyData,
    pub(crate) options: Options,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    /// The key vouches for certificates and signs nothing itself.
    pub(crate) certificate_authority: bool,
    pub(crate) namespaces: Option<String>,
    pub(crate) valid_after: Option<Moment>,
    pub(crate) valid_before: Option<Moment>,
}

#[derive(Debug, Clone)]
pub(crate) struct Moment {
    pub(crate) written: String,
    pub(crate) seconds: i64,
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
