//! Findings as a SARIF 2.1.0 log, for code scanning and editors.

use serde_json::{Value, json};

use super::outline::{Outline, description};
use crate::VERSION;
use crate::base::path::ProjectPath;
use crate::base::text::plain;
use crate::document::{Code, Level, to_json};
use crate::gate::findings::Finding;
use crate::prelude::*;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn log(outline: &Outline) -> String {
    let codes: BTreeSet<Code> = outline.findings.iter().map(|finding| finding.code).collect();
    let results = outline.findings.iter().map(|finding| {
        result(finding, codes.range(..finding.code).count(), &outline.path_of(finding))
    });
    let checks = outline
        .failed_checks()
        .map(|(result, sentence)| (if result.required { "error" } else { "warning" }, sentence));
    let notices =
        [format!("baseline: {}", outline.baseline)].into_iter().chain(outline.notices.to_vec());
    let notifications = checks
        .chain(notices.map(|notice| ("note", notice)))
        .map(|(level, text)| json!({"level": level, "message": message(&text)}));
    to_json(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "ah",
                "version": VERSION,
                "semanticVersion": VERSION,
                "rules": Vec::from_iter(codes.iter().copied().map(rule)),
            }},
            "invocations": [{
                "executionSuccessful": outline.receipt.is_none_or(|it| it.halt_reason.is_none()),
                "toolExecutionNotifications": Vec::from_iter(notifications),
            }],
            "results": Vec::from_iter(results),
            "properties": {"passed": outline.passed},
        }],
    }))
}

fn rule(code: Code) -> Value {
    let explanation = crate::rules::explanation(code);
    json!({
        "id": code.name(),
        "shortDescription": {"text": explanation.what},
        "fullDescription": {"text": explanation.why},
        "help": {"text": explanation.fix},
        "defaultConfiguration": {"level": level(code.default_level())},
    })
}

fn result(finding: &Finding, rule_index: usize, path: &ProjectPath) -> Value {
    let suppressions = finding.acceptance.iter().map(|grounds| {
        json!({"kind": "external", "status": "accepted", "justification": plain(&grounds.reason)})
    });
    json!({
        "ruleId": finding.code.name(),
        "ruleIndex": rule_index,
        // Not every reader honours suppressions.
        "level": level(if finding.accepted { Level::Note } else { finding.level }),
        "message": message(&description(finding)),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(path), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": finding.line.unwrap_or(1).max(1)},
        }}],
        "partialFingerprints": {"ahFinding/v1": finding.fingerprint.hex()},
        "suppressions": Vec::from_iter(suppressions),
    })
}

fn level(level: Level) -> &'static str {
    match level {
        Level::Block => "error",
        Level::Review => "warning",
        Level::Note => "note",
        Level::Off => "none",
    }
}

/// SARIF reads `[text](target)` as a link even in plain text.
fn message(text: &str) -> Value {
    json!({"text": plain(text).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]")})
}

fn uri(path: &ProjectPath) -> String {
    let escaped = |&byte: &u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.as_bytes().iter().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_file_name_makes_a_relative_uri() {
        let path = ProjectPath::from_listing(b"a:b/[id] #1\xff.tsx".to_vec());
        assert_eq!(uri(&path), "a%3Ab/%5Bid%5D%20%231%FF.tsx");
    }

    #[test]
    fn a_message_holds_no_link() {
        assert_eq!(message(r"\[a](b)")["text"], r"\\\[a\](b)");
    }
}
