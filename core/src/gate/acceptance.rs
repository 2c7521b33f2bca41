//! A person's word that a finding is wanted, and whether it counts.

mod records;

use core::cell::OnceCell;

use self::records::Description;
pub use self::records::{Acceptance, AcceptanceSet, Record};
use super::findings::{Accepted, DOES_NOT_COUNT, Finding};
use super::pin::AcceptedPaths;
use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode};
use crate::base::path::ProjectPath;
use crate::completion::signing::sshsig;
use crate::document::signers::Signers;
use crate::document::{self, Level};
use crate::engine::{Side, Trees, Unread};
use crate::prelude::*;

/// Where a change is judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Venue {
    /// On a developer's machine, with its local state.
    Local,
    /// In CI, where whoever wrote the change may have written its acceptances too.
    Ci { trust_accepted: bool },
}

const NOT_SIGNED: &str = "the policy has `signers`, and it is not signed";
const NOT_TRUSTED: &str = "the base policy has no `signers`, and --trust-accepted was not given";

impl Venue {
    fn trusts_unsigned(self) -> bool {
        self != Self::Ci { trust_accepted: false }
    }

    /// Takes back an acceptance that counted where the finding was made, and would not here.
    pub(super) fn recount(self, finding: &mut Finding) {
        let is_signed = finding.acceptance.as_ref().is_some_and(|it| it.signer.is_some());
        if finding.accepted && !is_signed && !self.trusts_unsigned() {
            (finding.accepted, finding.acceptance) = (false, None);
            finding.remark = Some(format!("{DOES_NOT_COUNT}{NOT_TRUSTED}"));
        }
    }
}

/// Looks up each finding's acceptance.
pub struct Acceptances<'a> {
    pub trees: &'a dyn Trees,
    pub venue: Venue,
    /// The baseline's, whatever policy governs.
    pub signers: &'a [String],
    pub in_advance: &'a [AcceptedPaths],
    /// The fingerprints that the person said yes to at a host's prompt.
    pub approved: &'a [Digest],
    pub now_ms: u64,
    /// Read when a finding first asks.
    pub(crate) sets: OnceCell<InSets>,
}

/// For each fingerprint, what the sets say of it, and whether each set counts.
type InSets = BTreeMap<Digest, Vec<(Description, Result<Accepted, String>)>>;

impl Acceptances<'_> {
    pub fn apply(&self, finding: &mut Finding) {
        if finding.level < Level::Review || !finding.can_be_accepted() {
            return;
        }
        // Moving a test into an accepted path does not take it out of guard.
        let stayed = finding.extent.origins.iter().all(|path| self.in_advance(path).is_some());
        match self.in_advance(&finding.path).filter(|_| stayed) {
            Some(grounds) => finding.accept(grounds),
            None => self.apply_files(finding),
        }
        self.apply_approval(finding);
    }

    /// As [`Self::apply`], by `.agentic/accepted` alone.
    pub fn apply_files(&self, finding: &mut Finding) {
        if !finding.is_open() || !finding.can_be_accepted() {
            return;
        }
        let in_sets = self.sets.get_or_init(|| self.read_sets()).get(&finding.fingerprint);
        let in_sets = in_sets.into_iter().flatten();
        let in_sets = in_sets.map(|(it, grounds)| require_fit(it, finding).and(grounds.clone()));
        match self.in_own_file(finding).into_iter().chain(in_sets).min_by_key(Result::is_err) {
            Some(Ok(grounds)) => finding.accept(grounds),
            Some(Err(cause)) => finding.remark = Some(format!("{DOES_NOT_COUNT}{cause}")),
            None => {}
        }
    }

    /// The grounds, if findings in this file were accepted in advance.
    pub fn in_advance(&self, path: &ProjectPath) -> Option<Accepted> {
        let counts = self.signers.is_empty() && self.venue == Venue::Local;
        let accepted =
            self.in_advance.iter().find(|accepted| counts && accepted.paths.matches(path))?;
        Some(Accepted { reason: accepted.reason.clone(), signer: None })
    }

    fn read_sets(&self) -> InSets {
        let mut all = InSets::new();
        for (file, set) in AcceptanceSet::all_new(self.trees) {
            let grounds = match set.file() == file {
                true => self.judge(&set),
                false => Err(format!("{file} was edited or renamed")),
            };
            for finding in set.items.into_iter().flat_map(|item| item.findings) {
                all.entry(finding.fingerprint).or_default().push((finding, grounds.clone()));
            }
        }
        all
    }

    fn in_own_file(&self, finding: &Finding) -> Option<Result<Accepted, String>> {
        let file = Acceptance::file_of(finding);
        let read = |side| match self.trees.read(side, &file) {
            Err(Unread::Absent) => None,
            Err(_) => Some(Err(format!("{file} cannot be read"))),
            Ok(bytes) => Some(
                document::read::<Acceptance>(&file.to_string(), &bytes)
                    .map_err(|error| error.cause().into()),
            ),
        };
        Some(read(Side::After)?.and_then(|acceptance| {
            if read(Side::Before)
                .and_then(Result::ok)
                .is_some_and(|old| old.statement() == acceptance.statement())
            {
                return Err(format!("{file} is from before the baseline"));
            }
            require_fit(&acceptance.description(), finding).and_then(|()| self.judge(&acceptance))
        }))
    }

    /// Refuses to write an acceptance that would not count.
    pub fn require_to_count(&self, record: &impl Record) -> Result<(), Error> {
        self.judge(record).map(drop).map_err(would_not_count)
    }

    /// Refuses before a person has spent time on findings that they cannot accept.
    pub fn require_key(&self, has_key: bool) -> Result<(), Error> {
        let can_count = has_key || self.signers.is_empty();
        if can_count { Ok(()) } else { Err(would_not_count(NOT_SIGNED.into())) }
    }

    /// Whether a record that is new since the baseline counts.
    fn judge(&self, record: &impl Record) -> Result<Accepted, String> {
        let signer = match (self.signers, record.signature()) {
            ([], _) if !self.venue.trusts_unsigned() => return Err(NOT_TRUSTED.into()),
            ([], _) => None,
            (_, None) => return Err(NOT_SIGNED.into()),
            (lines, Some(signature)) => {
                let signers = Signers::parse(lines.iter().map(String::as_str)).unwrap_or_default();
                let statement = record.statement();
                let signer = sshsig::verify(&signers, statement.as_bytes(), signature, self.now_ms);
                Some(signer.map_err(|rejection| rejection.message)?.principals)
            }
        };
        Ok(Accepted { reason: record.reason().into(), signer })
    }
}

fn require_fit(description: &Description, finding: &Finding) -> Result<(), String> {
    if description.describes(finding) { Ok(()) } else { Err("it describes another finding".into()) }
}

fn would_not_count(cause: String) -> Error {
    Error::new(ErrorCode::SignatureInvalid, format!("the acceptance would not count: {cause}"))
        .help("sign it with --key and a key among the `signers` of the baseline's policy")
}

/// Whether a file is an acceptance of either kind.
pub(super) fn is_record(bytes: &[u8]) -> bool {
    document::read::<Acceptance>("", bytes).is_ok()
        || document::read::<AcceptanceSet>("", bytes).is_ok()
}
