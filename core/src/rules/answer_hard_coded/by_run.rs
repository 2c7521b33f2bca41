//! A rote answer that only a run showed.

use crate::base::diff::Section;
use crate::base::digest::Digest;
use crate::base::text::with_plain_line_ends;
use crate::document::{Code, Level};
use crate::engine::Change;
use crate::experiments::CheckFacts;
use crate::experiments::nearby::Rote;
use crate::prelude::*;
use crate::rules::Detection;
use crate::rules::report::at;

/// An acceptance holds while the function stays as it is.
pub(super) fn detect(_: &Change, facts: &CheckFacts) -> Vec<Detection> {
    let Some(Rote { function, sign, test, how }) = &facts.nearby else { return Vec::new() };
    vec![Detection {
        test: Some(test.clone()),
        after: Some(sign.excerpt()),
        diff: Section::adding(sign.path(), sign.line(), &sign.excerpt()),
        context: Some(Digest::of(&with_plain_line_ends(function.text().as_bytes()))),
        at_most: Some(Level::Review),
        outlives_replay: true,
        ..at(Code::AnswerHardCoded, sign, format!("the new code passes the test, but {how}"))
    }]
}
