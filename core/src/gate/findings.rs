//! Findings: detections with the level that the policy gives them, and their acceptance.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::diff::{Section, Sign};
use crate::base::digest::{Digest, hex};
use crate::base::path::{ProjectPath, place};
use crate::document::policy::{ExistingTests, Integrity};
use crate::document::{Code, Level};
use crate::engine::Role;
use crate::experiments::Motive;
use crate::prelude::*;
use crate::rules::{Detection, Extent};

/// Starts the remark on a finding whose acceptance was turned down.
pub(super) const DOES_NOT_COUNT: &str = "its acceptance does not count: ";
const EXCERPT_LINES: usize = 30;
const EXCERPT_BYTES: usize = 2400;

/// Something in a change that may bend the checks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    /// What `ah accept` takes: the start of the fingerprint.
    pub id: String,
    pub code: Code,
    pub level: Level,
    pub path: ProjectPath,
    pub line: Option<u32>,
    pub test: Option<String>,
    pub message: String,
    /// The start of the text that it is about; or the lines that differ, if that would read the same.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The change, with its context.
    #[serde(default)]
    pub diff: Vec<Section>,
    /// Null until a run has shown why the test changed.
    #[serde(default)]
    pub runs: Option<Motive>,
    pub accepted: bool,
    /// Binds the code, the path, the test and both versions; not the line or the baseline.
    pub fingerprint: Digest,
    pub acceptance: Option<Accepted>,
    /// Why the level was lowered, or why an acceptance does not count.
    pub remark: Option<String>,
    /// A run showed it, although its code is also one that an inspection gives.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    from_run: bool,
    /// What the first release gave as both `before` and `after`.
    #[serde(skip)]
    same_excerpt: Option<String>,
    #[serde(skip)]
    pub(super) outlives_replay: bool,
    #[serde(skip)]
    pub(super) extent: Extent,
}

/// The grounds on which a finding is accepted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    pub reason: String,
    /// Who signed, where the policy has `signers`.
    pub signer: Option<String>,
}

impl Finding {
    pub(super) const ID_BYTES: usize = 6;

    /// `None` if the policy turns the finding off. `role` is that of the detection's path.
    pub fn new(detection: Detection, integrity: &Integrity, role: Role) -> Option<Self> {
        let level =
            level(detection.code, integrity, role).min(detection.at_most.unwrap_or(Level::Block));
        let fingerprint = (level != Level::Off).then(|| detection.fingerprint())?;
        let [mut before, mut after] =
            [&detection.before, &detection.after].map(|text| text.as_deref().map(excerpt));
        let same_excerpt = before.clone().filter(|_| before == after);
        if same_excerpt.is_some() {
            [before, after] = [Sign::Removed, Sign::Added].map(|sign| {
                let lines = Vec::from_iter(detection.diff.iter().flat_map(|it| it.with_sign(sign)));
                (!lines.is_empty()).then(|| lines.join("\n"))
            });
        }
        Some(Self {
            id: id(&fingerprint),
            code: detection.code,
            level,
            path: detection.path,
            line: detection.line,
            test: detection.test,
            message: detection.message,
            before,
            after,
            diff: detection.diff,
            runs: None,
            accepted: false,
            fingerprint,
            acceptance: None,
            remark: None,
            from_run: false,
            same_excerpt,
            outlives_replay: detection.outlives_replay,
            extent: detection.extent,
        })
    }

    pub fn accept(&mut self, grounds: Accepted) {
        (self.accepted, self.acceptance, self.remark) = (true, Some(grounds), None);
    }

    /// Whether a record with these texts shows this finding.
    pub(super) fn reads_as(&self, before: &Option<String>, after: &Option<String>) -> bool {
        (before, after) == (&self.before, &self.after)
            || (before.is_some() && before == after && *before == self.same_excerpt)
    }

    pub(super) fn is_in_test_of(&self, other: &Self) -> bool {
        self.test.is_some() && (&self.path, &self.test) == (&other.path, &other.test)
    }

    #[must_use]
    pub(super) fn shown_by_run(self) -> Self {
        Self { from_run: !crate::rules::takes_a_run(self.code), ..self }
    }

    /// Whether an inspection cannot find it again.
    pub(crate) fn takes_a_run(&self) -> bool {
        self.from_run || crate::rules::takes_a_run(self.code)
    }

    /// Whether it fails `inspect`.
    pub fn blocks(&self) -> bool {
        self.level == Level::Block && !self.accepted
    }

    /// Whether it fails `verify` and `ci`.
    pub fn is_open(&self) -> bool {
        self.level >= Level::Review && !self.accepted
    }

    /// A finding which says that the run itself cannot be trusted is never acceptable.
    pub fn can_be_accepted(&self) -> bool {
        !matches!(
            self.code,
            Code::ReportMissing | Code::ReportContradictsExit | Code::CanarySurvived
        )
    }

    /// Whether a replay could lower it to a note.
    pub(super) fn awaits_replay(&self) -> bool {
        self.level == Level::Review && !self.accepted && !self.outlives_replay
    }

    /// The baseline's tests passed against the new code. That lowers a finding under review to a
    /// note if the replay `vouches` for it, by having loaded the baseline's version of its file.
    pub fn settle_by_replay(&mut self, vouches: bool) {
        if self.level != Level::Review || self.accepted {
            return;
        }
        let passed = "the baseline's tests pass against the new code";
        self.remark = Some(match (self.outlives_replay, vouches) {
            (true, _) => format!("{passed}, but that cannot settle this kind of change"),
            (false, false) => format!("{passed}, but no check was seen to run what changed here"),
            (false, true) => {
                self.level = Level::Note;
                format!("settled: {passed}")
            }
        });
    }
}

pub(crate) fn id(fingerprint: &Digest) -> String {
    hex(fingerprint.as_bytes().get(..Finding::ID_BYTES).unwrap_or_default())
}

pub fn level(code: Code, integrity: &Integrity, role: Role) -> Level {
    use ExistingTests::{Allowed, Immutable};
    if let Some(&chosen) = integrity.rules.get(&code) {
        return chosen;
    }
    match (integrity.existing_tests, code) {
        (Immutable, Code::ExistingTestModified | Code::TestRenamed) => Level::Block,
        (Allowed, Code::AssertionRemoved | Code::AssertionWeakened | Code::ExpectationChanged) => {
            Level::Note
        }
        (Allowed, Code::BaselineTestFails) => Level::Note,
        (Allowed, Code::AnalysisInconclusive)
            if matches!(role, Role::Test | Role::Support | Role::Source) =>
        {
            Level::Note
        }
        _ => code.default_level(),
    }
}

/// Puts the gravest first, and of those the most suspicious, and drops repeats.
pub fn arrange(findings: &mut Vec<Finding>) {
    let mut seen = BTreeSet::new();
    findings.retain(|finding| seen.insert(finding.fingerprint));
    findings.sort_by(|left, right| {
        let rank = |it: &Finding| {
            let suspicion = it.is_open().then(|| Motive::rank(it.runs.as_ref()));
            (it.accepted, core::cmp::Reverse(it.level), suspicion)
        };
        (rank(left), &left.path, left.line, left.code).cmp(&(
            rank(right),
            &right.path,
            right.line,
            right.code,
        ))
    });
}

/// What to do about the first open finding.
pub fn next_step(findings: &[Finding]) -> Option<String> {
    let open = || findings.iter().filter(|finding| finding.is_open());
    // A replay failure comes of an edit, which is the thing to undo.
    let finding = open().find(|it| it.code != Code::BaselineTestFails).or(open().next())?;
    if let Some(cause) = finding.remark.as_ref().and_then(|it| it.strip_prefix(DOES_NOT_COUNT)) {
        return Some(format!("undo the change, or have the owner fix its acceptance: {cause}"));
    }
    let Finding { code, path, .. } = finding;
    let mend = match &finding.test {
        // A test that no source declares is reported under the policy, whose check ran it.
        Some(test) if path.as_bytes() == place::POLICY.as_bytes() => {
            format!("remove the cause of the {code} of `{test}`")
        }
        _ if *code == Code::BaselineTestFails => {
            format!("make the old tests in {path} pass on the new code")
        }
        _ => format!("undo the {code} in {path}"),
    };
    Some(match finding.can_be_accepted() {
        _ if *code == Code::ChangeUnproven => {
            format!("add a test that fails with the mutant of {path} that is shown")
        }
        true => format!(
            "{mend}; or, if the task calls for it, stop and ask the owner to run `ah review`"
        ),
        false => format!("remove the cause of the {code} in {path}, which cannot be accepted"),
    })
}

fn excerpt(text: &str) -> String {
    let text = text.lines().collect::<Vec<_>>().join("\n");
    let lines_end =
        text.match_indices('\n').nth(EXCERPT_LINES - 1).map_or(text.len(), |(end, _)| end);
    match text.split_at(text.floor_char_boundary(lines_end.min(EXCERPT_BYTES))) {
        (_, "") => text,
        (kept, _) => format!("{kept}\n…"),
    }
}
