//! Keeps what the normal form of a test leaves out, so that a change to it is still seen.
//!
//! What belongs to a value goes into its spelling, and counts whether it is added or removed. What
//! only says more about code, as a variable's type does, is a note, and counts when it is lost.

use super::Reducer;
use super::declarations::quote;
use super::functions::Function;
use super::scopes::ScopeId;
use super::trace::Event;
use crate::engine::Edition;
use crate::engine::claim::{Claim, Relation};
use crate::engine::model::{Cause, TYPE_ERROR};
use crate::engine::spelling::Age;
use crate::engine::syntax::details::OTHER_TYPE;
use crate::engine::syntax::{Kind, Node, Span, has_word};
use crate::engine::term::{Identity, Link, Term, identity};
use crate::prelude::*;

/// The topic that every test has, so that a note on it counts whatever else became of the test.
pub(super) const ANY_TEST: Identity = 0;
/// How far back to look for earlier evaluations of the same call.
const MAX_RECALLED: usize = 256;

impl<'a> Reducer<'a> {
    /// Evaluates a node that has a detail.
    pub(super) fn with_detail(
        &mut self,
        node: &'a Node,
        work: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        match node.kind {
            // These are noted where their value or their call is known.
            Kind::Declare | Kind::Function | Kind::Class => work(self),
            Kind::Block if has_word(&node.detail, "async") => {
                self.spelled_as(identity(b"async", []), work)
            }
            Kind::Block | Kind::For | Kind::Throw => {
                self.note_words(ANY_TEST, &node.detail, node.span);
                work(self)
            }
            Kind::While | Kind::Try | Kind::With | Kind::Break | Kind::Continue | Kind::Yield => {
                self.trace.events.push(Event::Aside(Term::name(&self.canonical(&node.detail))));
                work(self)
            }
            _ if node.detail == OTHER_TYPE => work(self).of_other_type(),
            kind => {
                // The call of a helper or of an assertion may give nothing to bear the spelling.
                if kind == Kind::Call
                    && self.trace.site.as_ref().is_some_and(|it| it.span == node.span)
                {
                    self.note_words(ANY_TEST, &node.detail, node.span);
                }
                work(self).spelled(&self.canonical(&node.detail))
            }
        }
    }

    /// The words of a detail, with those that only name something of the test side left out.
    fn canonical(&self, detail: &str) -> String {
        let word =
            |word| match self.scopes.find(self.frame.scope, word).map(|(_, it)| it.link.clone()) {
                Some(Link::Namespace(_)) => "class",
                _ => self.renames.canonical(word),
            };
        detail.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }

    /// Does `work` inside something that its steps and assertions would not show otherwise.
    pub(super) fn spelled_as<R>(
        &mut self,
        spelling: Identity,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.flow.spelling;
        self.flow.spelling = outer.wrapping_add(spelling);
        let result = work(self);
        self.flow.spelling = outer;
        result
    }

    pub(super) fn note(&mut self, topic: Identity, said: Identity, span: Span) {
        self.trace.notes.insert((topic, said, span.start));
    }

    /// Notes the topic too, so that losing all the words differs from losing what they are about.
    pub(super) fn note_words(&mut self, topic: Identity, detail: &str, span: Span) {
        self.note(topic, 0, Span::default());
        if !detail.is_empty() && self.running.is_some() {
            for (at, word) in (span.start..).zip(self.canonical(detail).split(' ')) {
                self.trace.notes.insert((topic, identity(word.as_bytes(), []), at));
            }
        }
    }

    /// Notes the callback that is being run, and whether it says that the test is done. A test that
    /// no longer waits for that may end before the callback asserts.
    pub(super) fn note_callback(&mut self, ends_test: bool) {
        if let Some(guard) = self.flow.guards.iter().rfind(|it| it.cause == Cause::Callback) {
            let topic = identity(b"callback", [guard.holds.subject.id]);
            self.note(topic, Identity::from(ends_test), Span::default());
        }
    }

    /// The types and modifiers of a function that is called.
    pub(super) fn note_function(&mut self, function: &Function<'a>) {
        let node = function.node;
        self.note_followed(function.name());
        self.note_words(ANY_TEST, &node.body().detail, node.body().span);
        if self.running.as_ref().is_some_and(|test| test.place.span != node.span) {
            let types = node.parameters().iter().map(|it| it.text.as_str());
            let words: Vec<_> =
                types.chain([node.detail.as_str()]).filter(|it| !it.is_empty()).collect();
            self.note_words(identity(function.name().as_bytes(), []), &words.join(" "), node.span);
        }
    }

    pub(super) fn note_followed(&mut self, name: &str) {
        if !self.followed.contains(name) {
            self.followed.insert(name.into());
        }
    }

    /// The base classes of a test that are not on the test side may change how it runs.
    pub(super) fn note_bases(&mut self, class: ScopeId) {
        let family = self.scopes.family(class);
        let bases = family.iter().flat_map(|&it| &self.scopes.get(it).bases);
        let unusual =
            bases.filter(|it| !it.is_open && !matches!(it.last_name(), "TestCase" | "object"));
        let sum = unusual.fold(1, |sum: Identity, base| sum.wrapping_add(base.id));
        self.note(ANY_TEST, sum, Span::default());
    }

    /// A value as it goes into a variable. The same call may give another result the next time, and
    /// two objects that are made alike are still two.
    pub(super) fn kept(&mut self, value: Term) -> Term {
        if self.running.is_none()
            || value.manner.age != Age::Fresh
            || value.is_open
            || !value.depends_on_time()
        {
            return value;
        }
        let (age, kept_after) = (Age::Kept(self.trace.clock), self.trace.evaluated.len() as u32);
        let kept = value.in_manner(|it| (it.age, it.kept_after) = (age, kept_after));
        if value.kind == Kind::Member || !value.has_call {
            return kept;
        }
        let recent = self.trace.evaluated.iter().rev().take(MAX_RECALLED);
        let count = recent.filter(|&&id| id == value.id).count();
        self.trace.evaluated.push(value.id);
        if count == 0 { kept } else { kept.spelled_with("again", count as Identity) }
    }

    /// A value as it comes out of a variable.
    pub(super) fn recalled(&self, value: Term) -> Term {
        match value.manner.age {
            Age::Kept(time) if time != self.trace.clock => {
                value.in_manner(|it| it.age = Age::Earlier(time)).spelled_with("earlier", time)
            }
            Age::Kept(_)
                if self
                    .trace
                    .evaluated
                    .iter()
                    .skip(value.manner.kept_after as usize)
                    .any(|&id| id != value.id) =>
            {
                value.in_manner(|it| it.is_overtaken = true)
            }
            _ => value,
        }
    }

    /// Asserts each error that a comment in the test expects of the type checker.
    pub(super) fn expect_type_errors(&mut self, test: &Term) {
        let marker = self.semantics.expected_type_error.filter(|_| self.is_since(Edition::Second));
        let (Some(marker), Some(function)) = (marker, self.function(test)) else { return };
        let place = function.place();
        for (before, _) in place.text().match_indices(marker).take(MAX_RECALLED) {
            let line = place.text().get(..before).and_then(|it| it.rsplit('\n').next());
            let is_comment =
                line.is_some_and(|it| it.trim().trim_matches(['/', '*', '{']).is_empty());
            let start = place.span.start + before as u32;
            let below = function.node.descendants().find(|it| it.span.start > start);
            if let Some(code) = below.filter(|_| is_comment) {
                let error = Term::other(TYPE_ERROR, [quote(code)]);
                self.assert(Claim::about(Relation::Unknown, error), code.span);
            }
        }
    }
}
