//! What a rule reports, before the policy gives it a level and acceptances are applied.

use crate::analysis::production::{Passage, Strength};
use crate::base::diff::{Section, TextDiff};
use crate::base::digest::{Digest, Hasher};
use crate::base::path::ProjectPath;
use crate::base::text::with_plain_line_ends;
use crate::document::{Code, Level};
use crate::engine::{Side, Trees};
use crate::experiments::Subject;
use crate::prelude::*;

/// More of a file's text than any finding quotes.
const KEPT_BYTES: usize = 4096;

/// One thing that a rule saw.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Detection {
    pub code: Code,
    pub path: ProjectPath,
    /// Counted from 1: in the candidate's file, or in the baseline's for something that is gone.
    pub line: Option<u32>,
    /// The baseline's name for the test, or the candidate's for a new one.
    pub test: Option<String>,
    /// One sentence, without the path and without a full stop.
    pub message: String,
    /// The text that it is about, which the fingerprint binds.
    pub before: Option<String>,
    pub after: Option<String>,
    /// What a person is shown. A rule may leave it to [`super::showing`].
    pub(crate) diff: Vec<Section>,
    /// Whatever else an acceptance must lapse with, such as the rest of the changed test.
    pub(super) context: Option<Digest>,
    /// The most that this instance deserves, where that is less than its code's level.
    pub at_most: Option<Level>,
    /// A passing replay does not settle it, as when a test lost assertions.
    pub outlives_replay: bool,
    pub(crate) extent: Extent,
    /// The same thing as the first release reported it, if that had another fingerprint.
    pub(crate) formerly: Option<Box<Detection>>,
    pub(super) cut: Option<Box<Cut>>,
}

/// Lets a detection drop most of two long texts and keep its fingerprint. Each is the start of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Cut {
    with_what_is_left: Hasher,
    with_whole_texts: Hasher,
}

/// What of the baseline a detection is about, which is all that accepting it excuses.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub(crate) tests: Vec<Subject>,
    /// None of `tests` is declared any more.
    pub(crate) tests_are_gone: bool,
    /// The files from which the changed tests or helpers came to the detection's.
    pub(crate) origins: BTreeSet<ProjectPath>,
    /// It is about other versions than the baseline and the working tree, so no run speaks of it.
    pub(crate) is_elsewhere: bool,
}

impl Detection {
    pub(super) fn new(code: Code, path: &ProjectPath, message: impl Into<String>) -> Self {
        Self {
            code,
            path: path.clone(),
            line: None,
            test: None,
            message: message.into(),
            before: None,
            after: None,
            diff: Vec::new(),
            context: None,
            at_most: None,
            outlives_replay: false,
            extent: Extent::default(),
            formerly: None,
            cut: None,
        }
    }

    /// A detection about a whole file, which shows the lines that differ and binds both versions.
    pub(super) fn of_file(
        code: Code,
        trees: &dyn Trees,
        path: &ProjectPath,
        message: impl Into<String>,
    ) -> Self {
        let [before, after] = [Side::Before, Side::After].map(|side| trees.read(side, path).ok());
        Self::new(code, path, message).between(before.as_deref(), after.as_deref())
    }

    /// A detection that shows and binds a piece of production code.
    pub(super) fn of_code(code: Code, passage: Passage, message: impl Into<String>) -> Self {
        let Passage { path, line, text } = passage;
        Self { line: Some(line), after: Some(text), ..Self::new(code, &path, message) }
    }

    /// A weak sign in production code is for a person to judge: the old tests pass either way.
    #[must_use]
    pub(super) fn with_strength(self, strength: Strength) -> Self {
        let at_most = (strength == Strength::Weak).then_some(Level::Review);
        Self { at_most, outlives_replay: true, ..self }
    }

    /// Shows the lines that differ between two versions of a file, and binds both.
    #[must_use]
    pub(super) fn between(self, before: Option<&[u8]>, after: Option<&[u8]>) -> Self {
        let diff = TextDiff::of_bytes(&self.path, [before, after], [1, 1]).around(None);
        Self { diff, ..self.binding(before, after) }.cut_short()
    }

    fn cut_short(mut self) -> Self {
        if [&self.before, &self.after].into_iter().flatten().any(|it| it.len() > KEPT_BYTES) {
            let with_whole_texts = self.begin_fingerprint();
            for text in [&mut self.before, &mut self.after].into_iter().flatten() {
                *text = text.split_at(text.floor_char_boundary(KEPT_BYTES)).0.into();
            }
            let with_what_is_left = self.begin_fingerprint();
            self.cut = Some(Cut { with_what_is_left, with_whole_texts }.into());
        }
        self
    }

    /// As [`Self::between`], for a rule that shows something else.
    #[must_use]
    pub(super) fn binding(mut self, before: Option<&[u8]>, after: Option<&[u8]>) -> Self {
        let sides = [before, after].map(|bytes| bytes.map(with_plain_line_ends));
        let mut context = Hasher::with_purpose("ah-file-change-v1");
        for side in &sides {
            context.field([u8::from(side.is_some())]).field(side.as_deref().unwrap_or_default());
        }
        self.context = Some(context.finish());
        let [old, new] = sides.each_ref().map(|side| match side.as_deref().map(str::from_utf8) {
            Some(Ok(text)) if !text.contains('\0') => text.lines().collect(),
            Some(_) => vec!["(binary)"],
            None => Vec::new(),
        });
        let only_in = |lines: &[&str], other: &[&str]| {
            let other: BTreeSet<_> = other.iter().collect();
            let own: Vec<_> = lines.iter().filter(|line| !other.contains(line)).copied().collect();
            (!own.is_empty()).then(|| own.join("\n"))
        };
        (self.before, self.after) = (only_in(&old, &new), only_in(&new, &old));
        let same = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        self.line = u32::try_from(same.min(new.len().saturating_sub(1)) + 1).ok();
        self
    }

    /// For a file past the size limit, which no rule can read: binds its digest, so that an
    /// acceptance still lapses when the file changes.
    pub(crate) fn bind_large_file(&mut self, file: Option<Digest>) {
        let mut context = Hasher::with_purpose("ah-large-file-v1");
        for digest in [self.context, file].iter().flatten() {
            context.field(digest.as_bytes());
        }
        self.context = Some(context.finish());
    }

    /// What an acceptance binds. It leaves out the line and the message, so that it survives a
    /// rebase and a reworded message, and line ends, so that every checkout agrees.
    pub fn fingerprint(&self) -> Digest {
        let begun = self.begin_fingerprint();
        // A rule may have put other texts in their place since.
        let cut = self.cut.as_ref().filter(|cut| cut.with_what_is_left == begun);
        let mut hasher = cut.map_or(begun, |cut| cut.with_whole_texts.clone());
        hasher.field(self.context.as_ref().map_or(&[][..], |digest| digest.as_bytes())).finish()
    }

    fn begin_fingerprint(&self) -> Hasher {
        let mut hasher = Hasher::with_purpose("ah-finding-v1");
        hasher.field(self.code.name()).field(&self.path);
        for text in [&self.test, &self.before, &self.after] {
            hasher.field(text.as_deref().unwrap_or_default().replace("\r\n", "\n"));
        }
        hasher
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_change_is_bound_whole_though_only_its_start_is_kept() {
        let [old, new] = ["old", "new"].map(|it| format!("{it} é\n").repeat(5000));
        let (old, new) = (Some(old.as_bytes()), Some(new.as_bytes()));
        let about = Detection::new(Code::ProtectedPathChanged, &"a".parse().unwrap(), "edited");
        let (cut, whole) = (about.clone().between(old, new), about.binding(old, new));
        assert!(cut.after.as_ref().is_some_and(|it| it.len() <= KEPT_BYTES));
        assert_eq!(cut.fingerprint(), whole.fingerprint());

        let quoting = |it| Detection { before: None, after: Some("x".into()), ..it }.fingerprint();
        assert_eq!(quoting(cut), quoting(whole));
    }
}
