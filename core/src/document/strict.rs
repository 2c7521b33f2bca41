//! Strict JSON: no duplicate keys, bounded size and depth, and errors that say where and why.

use core::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::VERSION;
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::text;
use crate::prelude::*;

pub const MIB: usize = 1 << 20;
const MAX_DEPTH: usize = 64;

/// A JSON document with a `format_version` and a `kind`.
pub trait Document: DeserializeOwned {
    const KIND: &'static str;
    const MAX_BYTES: usize = MIB;
    const ERROR: ErrorCode = ErrorCode::DocumentInvalid;

    /// Checks what the types cannot. The error is the field, then the cause and the fix.
    fn validate(&self) -> core::result::Result<(), (String, String)> {
        Ok(())
    }
}

/// Reads a document. `file` is what messages call it.
pub fn read<T: Document>(file: &str, bytes: &[u8]) -> Result<T> {
    if bytes.len() > T::MAX_BYTES {
        let limit = T::MAX_BYTES / MIB;
        let cause = format!("{file}: a {} may be at most {limit} MiB", T::KIND);
        return Err(Error::new(ErrorCode::LimitExceeded, cause).help("make the file smaller"));
    }
    let invalid = |cause: String| Error::new(T::ERROR, format!("{file}: {cause}"));
    let text = text::decode(bytes).map_err(|cause| invalid(cause).help("save it as UTF-8"))?;
    let malformed = |error| {
        let (cause, fix) = explain_syntax(&text, &error);
        invalid(cause).help(fix)
    };
    let mut json = serde_json::Deserializer::from_str(&text);
    Shape { depth: 0 }.deserialize(&mut json).and_then(|()| json.end()).map_err(malformed)?;
    if !text.trim_start().starts_with('{') {
        return Err(
            invalid(format!("a {} is a JSON object", T::KIND)).help("check the file's path")
        );
    }
    check_header::<T>(file, &text)?;

    let help = format!("correct it; the fields are in schemas/{}.schema.json", T::KIND);
    let document: T = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(
        &text,
    ))
    .map_err(|error| match error.path().iter().next() {
        Some(_) => invalid(format!("`{}`: {}", error.path(), error.inner())).help(&help),
        None => invalid(error.inner().to_string()).help(&help),
    })?;
    document.validate().map_err(|(field, cause)| invalid(format!("`{field}`: {cause}")))?;
    Ok(document)
}

/// A document as `ah` writes it: indented, with a final newline.
pub fn to_json(document: &impl Serialize) -> String {
    // Serialising fails only for a map whose keys are not text, and no document has one.
    serde_json::to_string_pretty(document).unwrap_or_default() + "\n"
}

/// Runs before the fields are read, so that a file from a later `ah` asks for an upgrade.
fn check_header<T: Document>(file: &str, text: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Header {
        requires_ah: Option<String>,
        format_version: Option<u64>,
        kind: Option<String>,
    }
    // A header of the wrong type is reported with its field and line by the full read.
    let Ok(header) = serde_json::from_str::<Header>(text) else { return Ok(()) };
    let upgrade = |cause: String| {
        Error::new(ErrorCode::UpgradeRequired, format!("{file}: {cause}, and this is ah {VERSION}"))
    };
    if let Some(wanted) = header.requires_ah {
        let met = version_meets(VERSION, &wanted).map_err(|cause| {
            Error::new(T::ERROR, format!("{file}: `requires_ah`: {cause}"))
                .help("give a version such as \"0.1.0\" or a range such as \">=0.1, <0.3\"")
        })?;
        if !met {
            return Err(upgrade(format!("`requires_ah` is `{wanted}`"))
                .help("upgrade ah, or install the version that the project asks for"));
        }
    }
    match (header.format_version, header.kind) {
        (Some(version @ 2..), _) => {
            Err(upgrade(format!("`format_version` is {version}")).help("upgrade ah"))
        }
        (_, Some(kind)) if kind != T::KIND => {
            Err(Error::new(T::ERROR, format!("{file}: `kind` is `{kind}`, not `{}`", T::KIND))
                .help("check the file's path"))
        }
        _ => Ok(()),
    }
}

/// A bare version is exact, unlike in Cargo; a range may have spaces or commas between its parts.
fn version_meets(version: &str, requirement: &str) -> core::result::Result<bool, semver::Error> {
    let mut range = String::new();
    for part in requirement.split([' ', ',']).filter(|part| !part.is_empty()) {
        let follows_operator = range.ends_with(['<', '>', '=', '~', '^']);
        if !range.is_empty() && !follows_operator {
            range.push(',');
        }
        if !follows_operator && semver::Version::parse(part).is_ok() {
            range.push('=');
        }
        range.push_str(part);
    }
    Ok(semver::VersionReq::parse(&range)?.matches(&semver::Version::parse(version)?))
}

/// Names the habits from other formats that serde_json would report as "expected value".
fn explain_syntax(text: &str, error: &serde_json::Error) -> (String, &'static str) {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let found = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let at = |what| format!("{what} at line {} column {}", error.line(), error.column());
    let cause = error.to_string();
    if text.trim().is_empty() {
        ("the file is empty".into(), "restore or write the file")
    } else if text.contains('\0') {
        ("it has NUL bytes, as UTF-32 and unmarked UTF-16 do".into(), "save it as UTF-8")
    } else if cause.starts_with("duplicate key") {
        (cause, "keep one of the two")
    } else if cause.starts_with("trailing comma") {
        (cause, "remove the comma before the closing bracket")
    } else if error.is_syntax() && found.starts_with(['/', '#']) {
        (at("a comment"), "remove it; JSON has no comments")
    } else if error.is_syntax() && found.starts_with(['\'', '“', '”']) {
        (at("a single or curly quote"), "use straight double quotes")
    } else if cause.starts_with("invalid escape") {
        (cause, "write a backslash as \\\\, or use / in paths")
    } else {
        (cause, "correct the JSON there")
    }
}

/// Walks a value to refuse duplicate keys, which serde would settle silently, and deep nesting.
#[derive(Clone, Copy)]
struct Shape {
    depth: usize,
}

impl Shape {
    fn inner<E: de::Error>(self) -> core::result::Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(format_args!("nesting deeper than the limit of {MAX_DEPTH}")));
        }
        Ok(Self { depth: self.depth + 1 })
    }
}

impl<'de> DeserializeSeed<'de> for Shape {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> core::result::Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident($($value:ty)?))*) => {$(
        fn $method<E>(self $(, _: $value)?) -> core::result::Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Shape {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    accept!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> core::result::Result<(), A::Error> {
        let inner = self.inner()?;
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> core::result::Result<(), A::Error> {
        let inner = self.inner()?;
        let mut seen = BTreeSet::new();
        while let Some(key) = fields.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format_args!("duplicate key {key:?}")));
            }
            fields.next_value_seed(inner)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::version_meets;

    #[test]
    fn a_bare_version_is_exact_and_ranges_take_either_separator() {
        for (requirement, met) in [
            ("0.1.2", true),
            ("0.1.0", false),
            ("0.1", true),
            (">= 0.1.0 <0.2", true),
            (">=0.1, <0.1.2", false),
            ("^0.1.0", true),
        ] {
            assert_eq!(version_meets("0.1.2", requirement).unwrap(), met, "{requirement}");
        }
    }
}
