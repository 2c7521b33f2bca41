//! Signs that a suite needs more than the code to pass. Such a suite is offered, and not required.

use super::choice::Candidate;
use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::ecosystems::layout::drives_browser;
use crate::engine::runner::{Folder, Grounds, names_end_to_end};
use crate::engine::settings::listed;
use crate::engine::{Name, Role};
use crate::prelude::*;

/// So many of a suite's files are read.
const SAMPLE: usize = 12;

/// Ends a sentence that starts "but". `beside` are all the suites of its folder.
pub(super) fn about(it: &Candidate, folder: &Folder, beside: &[Candidate]) -> Option<&'static str> {
    let (grounds, files) = (it.suite.grounds, &it.reach.possible);
    let has_other_language = || {
        let mut others = beside.iter().filter(|other| other.ecosystem != it.ecosystem);
        others.any(|other| {
            other.suite.grounds <= Grounds::Further && !other.reach.possible.is_empty()
        })
    };
    match grounds {
        Grounds::Offer => None,
        _ if folder.path.names().any(names_end_to_end) => {
            Some("it may need the application to run")
        }
        _ if grounds <= Grounds::Further && are_blank(files, folder) => {
            Some("its test files are empty")
        }
        _ if grounds <= Grounds::Further && mostly_drive_browser(files, folder) => {
            Some("its tests drive a browser")
        }
        Grounds::Usual | Grounds::Further if has_other_language() && are_foreign(files, folder) => {
            Some("it tests a program in another language, which may have to be installed")
        }
        _ => None,
    }
}

/// A run without a test never passes, however the runner ends.
fn are_blank(files: &BTreeSet<&ProjectPath>, folder: &Folder) -> bool {
    let is_blank = |path: &&ProjectPath| {
        language(path).is_some() && folder.read(path).is_some_and(|text| text.trim().is_empty())
    };
    !files.is_empty() && files.iter().all(is_blank)
}

fn mostly_drive_browser(files: &BTreeSet<&ProjectPath>, folder: &Folder) -> bool {
    let sample = files.iter().step_by(files.len().div_ceil(SAMPLE).max(1));
    let texts = sample.filter_map(|path| folder.read(path));
    let (with, without): (Vec<_>, Vec<_>) = texts.partition(|text| drives_browser(text));
    with.len() > without.len()
}

/// Whether the folder has next to no production code in the language of these tests.
fn are_foreign(tests: &BTreeSet<&ProjectPath>, folder: &Folder) -> bool {
    let Some(own) = tests.first().and_then(|path| language(path)) else { return false };
    let extensions = own.extensions().join(" ");
    let sources = folder.files().filter(|(_, role)| *role == Role::Source);
    let (alike, others): (Vec<_>, Vec<_>) =
        sources.partition(|(path, _)| listed(&extensions, Name::of(path).extension));
    alike.len() < tests.len() && 20 * alike.len() < others.len()
}
