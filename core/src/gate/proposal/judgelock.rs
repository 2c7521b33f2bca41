//! Converts a JudgeLock policy.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::error::{Error, ErrorCode, Result};
use crate::base::text;
use crate::document::globs::Globs;
use crate::document::policy::{Check, ExistingTests, Integrity, Policy};
use crate::document::{Code, Document, Level, MIB};
use crate::engine::commands::{Step, Word, steps};
use crate::prelude::*;

pub const FILE_NAME: &str = "judgelock.yml";

#[derive(Debug)]
pub struct Converted {
    /// It has no check, and so is not yet valid, if the file names no command and does not allow
    /// completion on inspection alone.
    pub policy: Policy,
    /// What did not carry over as it was, a sentence each.
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct File {
    version: u64,
    #[serde(default)]
    test_integrity: TestIntegrity,
    #[serde(default)]
    coverage: Coverage,
    #[serde(default)]
    validation: Validation,
    #[serde(default)]
    paths: Paths,
    #[serde(default, rename = "receipt")]
    _receipt: IgnoredAny,
    #[serde(default)]
    ci: Ci,
}

/// A switch that is on unless the file turns it off.
#[derive(Deserialize, Clone, Copy)]
#[serde(transparent)]
struct On(bool);

impl Default for On {
    fn default() -> Self {
        Self(true)
    }
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
struct TestIntegrity {
    existing_tests: Option<ExistingTests>,
    allow_new_tests: On,
    block_deleted_tests: On,
    block_snapshot_changes: On,
    block_skipped_tests: On,
    block_focused_tests: On,
    block_assertion_removal: On,
    block_assertion_weakening: On,
    block_timeout_increases: On,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
struct Coverage {
    block_threshold_reductions: On,
    block_new_exclusions: On,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
struct Validation {
    protect_scripts: On,
    allow_inspection_only_completion: bool,
    commands: Option<Vec<Command>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Command {
    name: String,
    command: String,
    timeout_seconds: Option<u64>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
struct Paths {
    test_patterns: Option<Vec<String>>,
    snapshot_patterns: Option<Vec<String>>,
    protected_patterns: Vec<String>,
    ignored_patterns: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
struct Ci {
    allow_policy_changes: bool,
}

pub fn convert(bytes: &[u8]) -> Result<Converted> {
    let file = read(bytes)?;
    let mut notes = Vec::new();
    let commands = file.validation.commands.iter().flatten();
    let mut policy = Policy::with_checks(commands.map(|each| check(each, &mut notes)).collect());
    let Paths { test_patterns, snapshot_patterns, protected_patterns, ignored_patterns } =
        &file.paths;

    // JudgeLock may still be gating beside `ah`, and it guards its own policy too.
    let protected = [protected_patterns.as_slice(), &[FILE_NAME.to_owned()]].concat();
    notes.push(format!("{FILE_NAME} is protected; take it off that list when you delete it"));
    let ignored = ignored_patterns.iter().filter(|pattern| !pattern.starts_with(".git/"));
    policy.exclude = globs("ignoredPatterns", &ignored.cloned().collect::<Vec<_>>())?;
    policy.integrity = Integrity {
        existing_tests: file.test_integrity.existing_tests.unwrap_or(ExistingTests::Immutable),
        tests: test_patterns.as_ref().map(|list| globs("testPatterns", list)).transpose()?,
        snapshots: (snapshot_patterns.as_ref())
            .map(|list| globs("snapshotPatterns", list))
            .transpose()?,
        protected: globs("protectedPatterns", &protected)?,
        rules: levels(&file),
        allow_inspection_only: file.validation.allow_inspection_only_completion,
        ..Integrity::default()
    };
    if file.ci.allow_policy_changes {
        notes.push("`ci.allowPolicyChanges` is dropped: use `ah accept` on a policy change".into());
    }
    if !policy.checks.is_empty() {
        policy.validate().map_err(|(field, cause)| {
            invalid(format!("`validation.commands` gives `{field}`: {cause}"))
        })?;
    }
    Ok(Converted { policy, notes })
}

fn invalid(cause: String) -> Error {
    Error::new(ErrorCode::PolicyInvalid, format!("{FILE_NAME}: {cause}"))
        .help("correct the file, or move it away and run `ah init` again")
}

fn read(bytes: &[u8]) -> Result<File> {
    if bytes.len() > MIB {
        return Err(invalid("a policy may be at most 1 MiB".into()));
    }
    let text = text::decode(bytes).map_err(invalid)?;
    let file: File = serde_saphyr::from_str(&text)
        .map_err(|error| invalid(error.without_snippet().to_string()))?;
    match file.version {
        1 => Ok(file),
        other => Err(invalid(format!("`version` is {other}, and only 1 can be converted"))),
    }
}

/// JudgeLock hands a command to the shell; `ah` does so only where the command needs one.
fn check(command: &Command, notes: &mut Vec<String>) -> Check {
    let line = command.command.trim();
    let words = plain_words(line);
    let argv = words.unwrap_or_else(|| {
        notes.push(format!("the check {:?} uses shell syntax, so it starts `sh`", command.name));
        vec!["sh".into(), "-c".into(), line.into()]
    });
    let mut check = Check::new(command.name.trim(), argv);
    if let Some(seconds) = command.timeout_seconds {
        check.timeout_ms = seconds.saturating_mul(1000);
    }
    check
}

/// `None` unless the line is one program with arguments that a shell would pass on as they are.
fn plain_words(line: &str) -> Option<Vec<String>> {
    let [Step(words)] = <[Step; 1]>::try_from(steps::parse(line)?).ok()?;
    let is_plain = !words.iter().any(Word::may_expand) && !words.first()?.text.contains('=');
    is_plain.then(|| words.into_iter().map(|word| word.text).collect())
}

fn globs(field: &str, patterns: &[String]) -> Result<Globs> {
    let refuse = |cause: String| invalid(format!("`paths.{field}`: {cause}"));
    let patterns: Vec<_> = patterns.iter().map(|pattern| pattern.replace('\\', "/")).collect();
    // Read as plain text, such a group would match nothing and leave its files unguarded.
    let has_group = |pattern: &&String| {
        pattern.contains('|') || ["@(", "+(", "?(", "*(", "!("].iter().any(|s| pattern.contains(s))
    };
    match patterns.iter().find(has_group) {
        Some(pattern) => Err(refuse(format!("{pattern:?} has a group; write it as `{{a,b}}`"))),
        None => Globs::new(patterns).map_err(refuse),
    }
}

fn levels(file: &File) -> BTreeMap<Code, Level> {
    let (tests, coverage) = (&file.test_integrity, &file.coverage);
    let switches: [(On, &[Code]); 10] = [
        (tests.block_deleted_tests, &[Code::TestDeleted, Code::TestCaseRemoved]),
        (tests.block_snapshot_changes, &[Code::SnapshotChanged]),
        (tests.block_skipped_tests, &[Code::SkippedTestAdded]),
        (tests.block_focused_tests, &[Code::FocusedTestAdded]),
        (tests.block_assertion_removal, &[Code::AssertionRemoved, Code::AssertionMissing]),
        (tests.block_assertion_weakening, &[Code::AssertionWeakened]),
        (tests.block_timeout_increases, &[Code::TimeoutIncreased]),
        (coverage.block_threshold_reductions, &[Code::CoverageThresholdReduced]),
        (coverage.block_new_exclusions, &[Code::CoverageExclusionAdded]),
        (file.validation.protect_scripts, &[Code::ValidationScriptChanged]),
    ];
    let off = switches.into_iter().filter(|(On(on), _)| !on).flat_map(|(_, codes)| codes);
    let mut levels: BTreeMap<_, _> = off.map(|&code| (code, Level::Off)).collect();
    // JudgeLock counts a new snapshot as a change.
    if tests.block_snapshot_changes.0 {
        levels.insert(Code::SnapshotAdded, Level::Block);
    }
    if !tests.allow_new_tests.0 {
        levels.insert(Code::NewTestNotAllowed, Level::Block);
    }
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn carries_over_commands_switches_and_paths() {
        let text = r#"
version: 1
testIntegrity: { existingTests: guarded, allowNewTests: false, blockSkippedTests: false }
validation:
  commands:
    - { name: unit, command: 'node -e "f(0)"', timeoutSeconds: 30 }
    - { name: both, command: npm run lint && npm test }
paths: { testPatterns: ['checks\**'], protectedPatterns: [a.txt], ignoredPatterns: [.git/**, dist/**] }
receipt: { directory: .judgelock/receipts }
"#;
        let Policy { checks, integrity, exclude, .. } = convert(text.as_bytes()).unwrap().policy;
        assert_eq!(checks[0].argv, ["node", "-e", "f(0)"]);
        assert_eq!(checks[0].timeout_ms, 30_000);
        assert_eq!(checks[1].argv, ["sh", "-c", "npm run lint && npm test"]);
        assert_eq!(integrity.existing_tests, ExistingTests::Guarded);
        assert_eq!(integrity.tests.unwrap().patterns(), ["checks/**"]);
        assert_eq!(integrity.protected.patterns(), ["a.txt", FILE_NAME]);
        assert_eq!(exclude.patterns(), ["dist/**"]);
        let levels = [
            (Code::SkippedTestAdded, Level::Off),
            (Code::SnapshotAdded, Level::Block),
            (Code::NewTestNotAllowed, Level::Block),
        ];
        assert_eq!(integrity.rules, levels.into());
    }

    #[test]
    fn refuses_what_it_would_convert_wrongly() {
        for (text, cause) in [
            ("version: 2", "only 1"),
            ("version: 1\ncoverage:\n  blockAll: true", "blockAll"),
            ("version: 1\npaths: { testPatterns: ['*.@(a|b)'] }", "has a group"),
            (
                "version: 1\nvalidation: { commands: [{ name: a, command: a, timeoutSeconds: 0 }] }",
                "timeout",
            ),
        ] {
            let message = convert(text.as_bytes()).unwrap_err().message;
            assert!(message.starts_with(FILE_NAME) && message.contains(cause), "{message}");
        }
    }
}
