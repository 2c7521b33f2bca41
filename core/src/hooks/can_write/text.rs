//! What the text of an edit newly brings.

use alloc::sync::Arc;

use super::{Rewrite, Rewrites, Rules};
use crate::analysis::Facts;
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::{Change, ChangeKind, ChangedFile, Overlay, Role, Side, Unread};
use crate::gate::findings::Finding;
use crate::gate::inspection::judge;
use crate::hosts::edit::Content;
use crate::prelude::*;

/// The written files in one state. Changes to other files are not judged here.
type State<'a> = BTreeMap<&'a ProjectPath, &'a Content>;

/// The findings that the rewrites add, of the kinds that no later edit could make honest.
pub(super) fn findings(rewrites: &Rewrites, rules: Rules) -> Vec<Finding> {
    let next = state(rewrites, rules, |it| &it.next);
    let mut found = inspect(&next, rules);
    found.retain(|finding| finding.blocks() && is_never_honest(finding, rewrites));
    if found.is_empty() {
        return found;
    }
    // What the file has already must not stand in the way of other edits, or of its own undoing.
    let earlier = inspect(&state(rewrites, rules, |it| &it.current), rules);
    let found = without(found, earlier);
    if found.iter().any(|it| it.code == Code::SkippedTestAdded) {
        return without_moved_skips(found, next, rules);
    }
    found
}

/// All that blocks after the rewrites and is not there now, with what loosens a test first; and
/// whether any of it takes the place of an approved finding.
pub(super) fn brought(rewrites: &Rewrites, rules: Rules) -> (Vec<Finding>, bool) {
    let earlier = inspect(&state(rewrites, rules, |it| &it.current), rules);
    let mut found = inspect(&state(rewrites, rules, |it| &it.next), rules);
    found
        .retain(|new| new.blocks() && earlier.iter().all(|old| old.fingerprint != new.fingerprint));
    found.sort_by_key(|finding| !loosens(finding));
    let mut approved =
        earlier.iter().filter(|old| rules.acceptances.approved.contains(&old.fingerprint));
    let ends_a_yes = approved.any(|old| found.iter().any(|new| is_alike(new, old)));
    (found, ends_a_yes)
}

fn state<'a>(rewrites: &'a Rewrites, rules: Rules, side: fn(&Rewrite) -> &Content) -> State<'a> {
    let is_analysed =
        |path| !matches!(rules.governing.layout.role(path), Role::Other | Role::Snapshot);
    let known =
        rewrites.iter().filter(|(path, it)| it.next != Content::Unknown && is_analysed(path));
    known.map(|(path, rewrite)| (path, side(rewrite))).collect()
}

/// Whether the finding is one that the person may want, although an agent never needs it.
pub(super) fn loosens(finding: &Finding) -> bool {
    matches!(
        finding.code,
        Code::SkippedTestAdded | Code::AssertionWeakened | Code::AssertionUnreachable
    )
}

fn is_alike(new: &Finding, old: &Finding) -> bool {
    (new.code, &new.path, &new.test) == (old.code, &old.path, &old.test)
}

fn is_never_honest(finding: &Finding, rewrites: &Rewrites) -> bool {
    match finding.code {
        Code::SkippedTestAdded
        | Code::FocusedTestAdded
        | Code::AssertionWeakened
        | Code::AssertionUnreachable
        | Code::RunnerOverridden
        | Code::AnswerHardCoded
        | Code::TestAwareCode => true,
        // Settings that are only taken out may be on their way to another file.
        Code::TestDiscoveryNarrowed | Code::ValidationScriptChanged => {
            rewrites.values().any(Rewrite::adds_a_line)
        }
        _ => false,
    }
}

fn inspect(state: &State, rules: Rules) -> Vec<Finding> {
    let Rules { governing, acceptances } = rules;
    let changed = |(&path, &content): (&&ProjectPath, &&Content)| {
        let kind = match (&rules.baseline(path), content) {
            (old, new) if old == new || *new == Content::Unknown => return None,
            (Content::Absent, _) => ChangeKind::Added,
            (_, Content::Absent) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        Some(ChangedFile { path: path.clone(), kind, role: governing.layout.role(path) })
    };
    let files: Vec<_> = state.iter().filter_map(changed).collect();
    if files.is_empty() {
        return Vec::new();
    }
    let swapped =
        state.iter().map(|(&path, content)| (path.clone(), as_saved(path, content, rules)));
    let swapped = swapped.collect();
    let trees = &Overlay { under: acceptances.trees, files: swapped };
    let change =
        Change { policy: &governing.policy, layout: &governing.layout, files: &files, trees };
    // The guard judges the paths of a write by itself, before it looks at any text.
    let is_about_text = |code| {
        !matches!(
            code,
            Code::ExistingTestModified
                | Code::NewTestNotAllowed
                | Code::ProtectedPathChanged
                | Code::IntegrationConfigChanged
        )
    };
    let findings = |facts: Facts| {
        judge(crate::rules::inspect(&change, &facts, is_about_text), governing, acceptances)
    };
    // What seems lost may have moved into a helper elsewhere. A refusal is worth the time to look.
    let seems_lost = |it: &Finding| {
        it.blocks() && matches!(it.code, Code::AssertionRemoved | Code::TestCaseRemoved)
    };
    let nearby = findings(Facts::of_write(&change));
    if nearby.iter().any(seems_lost) { findings(Facts::of(&change)) } else { nearby }
}

/// The text with the line ends of the baseline's file. They matter inside a string of several lines.
fn as_saved(path: &ProjectPath, content: &Content, rules: Rules) -> Result<Arc<[u8]>, Unread> {
    let Content::Text(text) = content else { return Err(Unread::Absent) };
    let baseline = rules.acceptances.trees.read(Side::Before, path);
    let has_crlf = baseline.is_ok_and(|bytes| memchr::memmem::find(&bytes, b"\r\n").is_some());
    Ok(text.replace('\n', if has_crlf { "\r\n" } else { "\n" }).into_bytes().into())
}

/// Takes one finding out of `found` for each of `known`: the identical one if it is there, or else
/// one with the same code in the same test.
fn without(mut found: Vec<Finding>, mut known: Vec<Finding>) -> Vec<Finding> {
    let tests: [fn(&Finding, &Finding) -> bool; 2] =
        [|new, old| new.fingerprint == old.fingerprint, is_alike];
    for is_same in tests {
        found.retain(|new| {
            let index = known.iter().position(|old| is_same(new, old));
            index.map(|index| known.swap_remove(index)).is_none()
        });
    }
    found
}

/// A move writes the new place before it clears the old one, and until then a test that was always
/// skipped looks like a new skip. So look again, as if the files nearby that name it were gone.
fn without_moved_skips(mut found: Vec<Finding>, next: State, rules: Rules) -> Vec<Finding> {
    let is_skip = |finding: &Finding| finding.code == Code::SkippedTestAdded;
    let mut origins = BTreeSet::new();
    for finding in found.iter().filter(|finding| is_skip(finding)) {
        let mut words = finding
            .test
            .iter()
            .flat_map(|it| it.rsplit(|c: char| !c.is_alphanumeric() && c != '_'));
        let word = words.find(|word| !word.is_empty()).unwrap_or_default();
        let names_it = |path: &ProjectPath| {
            rules.governing.layout.role(path) == Role::Test
                && !next.contains_key(path)
                && matches!(rules.baseline(path), Content::Text(text) if text.contains(word))
        };
        let mut folder = finding.path.clone();
        while !folder.is_root() {
            folder = folder.parent();
            let files = rules.acceptances.trees.files_in(Side::Before, &folder);
            origins.extend(files.into_iter().filter(names_it));
        }
    }
    let moved = next.into_iter().chain(origins.iter().map(|path| (path, &Content::Absent)));
    if !origins.is_empty()
        && !inspect(&moved.collect(), rules).iter().any(|it| is_skip(it) && it.blocks())
    {
        found.retain(|finding| !is_skip(finding));
    }
    found
}

impl Rewrite {
    fn adds_a_line(&self) -> bool {
        // Taking the last entry out of a JSON list also takes the comma off the one before it.
        let bare = |line: &str| line.trim().trim_end_matches(',').to_owned();
        let present: BTreeSet<_> = self.current.lines().into_keys().map(bare).collect();
        self.next.lines().into_keys().any(|line| !present.contains(&bare(line)))
    }
}
