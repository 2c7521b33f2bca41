//! Finds what a language's reading of an assertion or a mark has left out.
//!
//! No list could name every option of every library. So the call is read again without each of its
//! arguments, and one that makes no difference to the reading is kept beside it.

use super::Reducer;
use super::trace::Event;
use crate::engine::language::{Mark, Meaning};
use crate::engine::model::Place;
use crate::engine::syntax::{Kind, Span};
use crate::engine::term::{Identity, Link, Term, identity};
use crate::prelude::*;

/// Named arguments that only say something to people.
const LABELS: &[&str] =
    &["msg", "message", "err_msg", "reason", "disabledReason", "description", "name", "id", "ids"];

impl Reducer<'_> {
    /// The arguments of an assertion that are neither in its `meaning` nor part of its message.
    pub(super) fn unread_arguments(&self, call: &Term, meaning: &Meaning) -> Vec<Term> {
        let (arguments, mut unread) = (call.arguments(), Vec::new());
        let held = match meaning {
            Meaning::Asserts(claim) => [&claim.subject, &claim.expected, &claim.term],
            Meaning::Throws { action, class, message, .. } => [action, class, message],
            Meaning::Fails | Meaning::Assumes(_) | Meaning::Satisfies { .. } => return unread,
        };
        for (at, argument) in arguments.iter().enumerate().take(16).skip(1) {
            if held.contains(&argument) || argument.link == Link::Harness || is_label(argument) {
                continue;
            }
            let mut others = arguments.to_vec();
            others.remove(at);
            let without = self.language.assertion(&Term::call(call.callee(), &others));
            if without.is_none_or(|it| digest(&it.meaning) != digest(meaning)) {
                continue;
            }
            // Some libraries match an error against a text, where others only print it.
            if is_message(argument) && !matches!(meaning, Meaning::Throws { .. }) {
                break;
            }
            // In a table, a further value mostly says which row failed.
            if !argument.is_open && (self.trace.row.is_none() || argument.kind == Kind::Keyword) {
                unread.push(argument.clone());
            }
        }
        unread
    }

    /// Gives the assertion that `call` has just made its options. Its name is noted, since two
    /// names that are read alike need not mean the same.
    pub(super) fn complete_assertion(
        &mut self,
        start: usize,
        call: &Term,
        options: Vec<Term>,
        span: Span,
    ) {
        let made = self.trace.events.get_mut(start..).and_then(<[_]>::last_mut);
        let Some(Event::Assertion(assertion)) = made else { return };
        assertion.options.extend(options);
        let receiver = call.receiver();
        let operands = call.arguments().iter().chain([&receiver]).filter(|it| !it.is_open);
        let topic = identity(b"wording", operands.map(|it| it.id).chain([assertion.claim.term.id]));
        let name = identity(call.last_name().trim_end_matches('s').as_bytes(), []);
        self.note(topic, name, Span { start: 0, ..span });
    }

    /// Notes the arguments of each known mark, under what it was read as.
    pub(super) fn note_marks(&mut self, marks: &[(Term, Place)]) {
        for (mark, _) in marks.iter().filter(|(mark, _)| !mark.is_open) {
            let read = self.read_mark(mark);
            if read.is_empty() || matches!(read.as_slice(), [Mark::Other(_)]) {
                continue;
            }
            let has_rows = read.iter().any(|it| matches!(it, Mark::Table { .. } | Mark::Rows(_)));
            let counts = |it: &&Term| match it.kind {
                Kind::Keyword => {
                    let is_rows = has_rows && it.value().kind == Kind::List;
                    !is_label(it) && !is_rows && !is_message(&it.value())
                }
                _ => !has_rows && !is_message(it),
            };
            let topic = identity(mark.last_name().as_bytes(), read.iter().map(mark_digest));
            let said = mark
                .arguments()
                .iter()
                .filter(counts)
                .fold(1, |sum: Identity, it| sum.wrapping_add(it.id));
            self.note(topic, said, Span::default());
        }
    }
}

fn is_label(argument: &Term) -> bool {
    argument.kind == Kind::Keyword && LABELS.contains(&argument.text.as_str())
}

fn is_message(argument: &Term) -> bool {
    matches!(argument.kind, Kind::Text | Kind::Template | Kind::Function)
        || argument
            .arguments()
            .iter()
            .chain([&argument.receiver(), &argument.left()])
            .any(|it| it.kind == Kind::Text)
}

fn digest(meaning: &Meaning) -> [Identity; 3] {
    match meaning {
        Meaning::Asserts(claim) | Meaning::Assumes(claim) => [claim.term.id, 0, 0],
        Meaning::Throws { action, class, message, .. } => [action.id, class.id, message.id],
        Meaning::Fails | Meaning::Satisfies { .. } => [0; 3],
    }
}

/// The part of a mark's reading that is compared elsewhere. Rows are left out, so that adding one
/// hides no change to an option.
fn mark_digest(mark: &Mark) -> Identity {
    match mark {
        Mark::Guard(_, holds) => holds.term.id,
        Mark::Throws(class, message) => class.id.wrapping_add(message.id),
        Mark::Timeout(limit) => limit.to_bits().into(),
        Mark::Fixture { values: Some(values), .. } => values.id,
        _ => 0,
    }
}
