//! SHA-256 digests and their one spelling.

use alloc::borrow::Cow;
use core::fmt;
use core::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use crate::prelude::*;

const PREFIX: &str = "sha256:";
const TEXT_LENGTH: usize = PREFIX.len() + 64;

/// A SHA-256 digest, written as `sha256:` and 64 lowercase hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The 64 hex digits alone.
    pub fn hex(&self) -> String {
        hex(&self.0)
    }

    /// The written form, without an allocation: a source digest takes one for each file.
    pub(crate) fn text(&self) -> [u8; TEXT_LENGTH] {
        let mut text = [0; TEXT_LENGTH];
        let (prefix, digits) = text.split_at_mut(PREFIX.len());
        prefix.copy_from_slice(PREFIX.as_bytes());
        for (pair, byte) in digits.as_chunks_mut().0.iter_mut().zip(&self.0) {
            *pair = hex_pair(*byte);
        }
        text
    }
}

fn hex_pair(byte: u8) -> [u8; 2] {
    // A look-up, since a branch on random digits is mispredicted half of the time.
    let digit = |nibble: u8| *b"0123456789abcdef".get(usize::from(nibble & 15)).unwrap_or(&0);
    [digit(byte >> 4), digit(byte)]
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().flat_map(|&byte| hex_pair(byte)).map(char::from).collect()
}

/// Reads lowercase hex digits.
pub fn unhex(text: &[u8]) -> Option<Vec<u8>> {
    let nibble = |digit: u8| match digit {
        b'0'..=b'9' => Some(digit - b'0'),
        b'a'..=b'f' => Some(digit - b'a' + 10),
        _ => None,
    };
    let (pairs, odd) = text.as_chunks::<2>();
    if !odd.is_empty() {
        return None;
    }
    pairs.iter().map(|&[high, low]| Some(nibble(high)? << 4 | nibble(low)?)).collect()
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.text()))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Digest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.bytes().any(|byte| byte.is_ascii_uppercase())
            && Self::from_str(&text.to_ascii_lowercase()).is_ok()
        {
            return Err("the digest has upper-case letters; write it in lower case");
        }
        text.strip_prefix(PREFIX)
            .and_then(|digits| unhex(digits.as_bytes())?.try_into().ok())
            .map(Self)
            .ok_or("a digest is `sha256:` and 64 lowercase hex digits")
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Digest {
    fn schema_name() -> Cow<'static, str> {
        "Digest".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": "^sha256:[0-9a-f]{64}$"})
    }
}

/// Makes a [`Digest`] of a stream, or of a sequence of fields.
#[derive(Debug, Clone, Default)]
pub struct Hasher(Sha256);

impl PartialEq for Hasher {
    fn eq(&self, other: &Self) -> bool {
        self.finish() == other.finish()
    }
}

impl Eq for Hasher {}

impl Hasher {
    /// Starts a digest that no digest made for another `purpose` can equal.
    pub fn with_purpose(purpose: &str) -> Self {
        Self(Sha256::new().chain_update(purpose).chain_update([0]))
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// Adds `bytes` after their length, so that neighbouring fields cannot trade bytes.
    pub fn field(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.update(&(bytes.len() as u64).to_be_bytes());
        self.update(bytes);
        self
    }

    pub fn finish(&self) -> Digest {
        Digest(self.0.clone().finalize().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ABC: &str = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    #[test]
    fn matches_the_published_vector() {
        assert_eq!(Digest::of(b"abc").to_string(), ABC);
        assert_eq!(ABC.parse(), Ok(Digest::of(b"abc")));
    }

    #[test]
    fn other_spellings_name_their_fault() {
        assert!(ABC.to_uppercase().parse::<Digest>().unwrap_err().contains("upper-case"));
        assert!("sha256:abc".parse::<Digest>().unwrap_err().contains("64 lowercase"));
    }
}
