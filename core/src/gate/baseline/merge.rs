//! Merges two edits of one text.

use core::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::prelude::*;

pub(super) struct Merged {
    pub(super) text: Vec<u8>,
    /// Both edited the same lines, or added lines at the same place.
    pub(super) has_conflict: bool,
}

/// Some lines of the base, and what replaces them.
type Edit<'a> = (Range<usize>, &'a [&'a [u8]]);

/// Where both changed the same lines, `winner` has its way. Lines that both added at one place are
/// all kept, as when two people add a test at the end of a file.
pub(super) fn merge(base: &[u8], winner: &[u8], other: &[u8]) -> Merged {
    let [base, winner, other] = [base, winner, other]
        .map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let (mut all, mut more) = (edits(&base, &winner), edits(&base, &other));
    more.retain(|edit| !all.contains(edit));
    let wanted = more.len();
    more.retain(|(own, _)| !all.iter().any(|(it, _)| it.start < own.end && own.start < it.end));
    let has_conflict =
        more.len() < wanted || more.iter().any(|(own, _)| all.iter().any(|(it, _)| it == own));
    all.extend(more);
    all.sort_by_key(|(lines, _)| (lines.start, lines.end));

    let (mut lines, mut done) = (Vec::<&[u8]>::new(), 0);
    for (replaced, new) in all {
        lines.extend(base.get(done..replaced.start).unwrap_or_default());
        lines.extend(new);
        done = replaced.end;
    }
    lines.extend(base.get(done..).unwrap_or_default());
    Merged { text: lines.concat(), has_conflict }
}

fn edits<'a>(base: &[&'a [u8]], new: &'a [&'a [u8]]) -> Vec<Edit<'a>> {
    let steps = capture_diff_slices(Algorithm::Patience, base, new);
    let edits = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    edits.map(|step| (step.old_range(), new.get(step.new_range()).unwrap_or_default())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_edits_are_kept_unless_they_are_of_the_same_lines() {
        let lines = |letters: &str| letters.bytes().flat_map(|it| [it, b'\n']).collect::<Vec<_>>();
        for (winner, other, merged, has_conflict) in [
            ("Abc", "aBc", "ABc", false),
            ("abcd", "ab", "abd", false),
            ("abcd", "Abcd", "Abcd", false),
            ("abcd", "abce", "abcde", true),
            ("aXc", "aYcd", "aXcd", true),
            ("abXc", "a", "abXc", true),
        ] {
            let found = merge(&lines("abc"), &lines(winner), &lines(other));
            assert_eq!((found.text, found.has_conflict), (lines(merged), has_conflict), "{merged}");
        }
    }
}
