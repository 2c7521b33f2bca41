//! Assertions that are chains, such as `expect(a).not.toBe(b)` and `assertThat(a).isEqualTo(b)`.

use super::assertions::{Dialect, error_details, half_unit, relate, runs_action, snapshot};
use crate::engine::chain::{Segment, segments};
use crate::engine::claim::{Claim, Relation as R};
use crate::engine::fold;
use crate::engine::language::{Gives, Meaning, Reading};
use crate::engine::syntax::Kind;
use crate::engine::term::Term;
use crate::prelude::*;

/// Links that change nothing about what is asserted.
const FILLERS: &[&str] = &[
    "to",
    "be",
    "been",
    "is",
    "that",
    "which",
    "and",
    "has",
    "have",
    "with",
    "at",
    "of",
    "does",
    "a",
    "an",
    "soft",
    "resolves",
    "eventually",
    "as",
    "describedAs",
    "withFailMessage",
    "withMessage",
    "overridingErrorMessage",
];

/// How a language's libraries start and end their chains.
pub(crate) struct Chains {
    pub(crate) dialect: Dialect,
    /// Whether a link takes the subject, given its position and the chain's first name.
    pub(crate) opens: fn(link: &Segment, at: usize, first: &str) -> bool,
    /// Whether a link of this name asserts, and does not only lead to a part of the subject.
    pub(crate) asserts: fn(&str) -> bool,
    /// The matchers that assert only when they are awaited.
    pub(crate) awaited: &'static [&'static str],
}

/// `expect(a)`, `a.should` and `assertThat(a)`.
pub(crate) fn opens(link: &Segment, at: usize, first: &str) -> bool {
    match link.name {
        "expect" | "soft" | "poll" => {
            first == "expect" && at <= 1 && matches!(link.arguments.len(), 1 | 2)
        }
        "should" => at > 0,
        name => name.starts_with("assertThat") && link.arguments.len() == 1,
    }
}

impl Chains {
    /// The subject of a chain that has no link after its opening.
    pub(crate) fn unfinished(&self, term: &Term) -> Option<Term> {
        self.opening(&segments(term))
            .filter(|(_, links)| links.is_empty())
            .map(|(subject, _)| subject)
    }

    /// What a chain is about, and the links after that.
    pub(crate) fn opening<'t>(
        &self,
        chain: &'t [Segment<'t>],
    ) -> Option<(Term, &'t [Segment<'t>])> {
        let first = chain.first()?.name;
        let (at, link) =
            chain.iter().enumerate().take(64).find(|&(at, link)| (self.opens)(link, at, first))?;
        let subject = if link.name == "should" {
            link.term.children.first()?.clone()
        } else {
            link.arguments.first()?.clone()
        };
        Some((subject, chain.get(at + 1..)?))
    }

    /// Reads the last link of `term`, if it is an assertion.
    pub(crate) fn read(&self, term: &Term) -> Option<Reading> {
        let chain = segments(term);
        let (mut subject, links) = self.opening(&chain)?;
        let (last, modifiers) = links.split_last()?;
        let has = |name| modifiers.iter().any(|link| link.name == name);
        let is_call = term.kind == Kind::Call;
        let is_label =
            FILLERS.contains(&last.name) && !(is_call && matches!(last.name, "a" | "an"));
        if is_label || !(self.asserts)(last.name) || (!is_call && last.name.starts_with("to")) {
            return None;
        }
        let is_plain = |link: &&Segment| {
            !FILLERS.contains(&link.name) && !matches!(link.name, "not" | "deep" | "rejects")
        };
        for link in modifiers.iter().filter(is_plain) {
            let name = if link.name == "hasMessageThat" { "getMessage" } else { link.name };
            subject = Term::call(Term::new(Kind::Member, name, [subject]), link.arguments);
        }
        let (word, negated) = word(last.name);
        let negated = negated != has("not");
        let is_thrown =
            has("rejects") || chain.iter().any(|link| link.name == "assertThatThrownBy");
        let meaning = match word.as_str() {
            "throw" | "throws" | "throwerror" | "rejectedwith" | "rejected" => {
                let (class, message) = error_details(last.arguments);
                Meaning::Throws { action: subject, class, message, negated }
            }
            _ if is_thrown => {
                let (class, message) = error_details(last.arguments);
                let message = if negated { message.spelled("not") } else { message };
                Meaning::Throws { action: subject, class, message, negated: false }
            }
            word => {
                let word = if has("deep") && word == "equal" { "eql" } else { word };
                let is_jest = last.name.starts_with("to");
                let known = claim(self.dialect, word, is_jest, &subject, last.arguments)
                    .map(|it| it.negate_if(negated));
                let matcher = || Term::call(Term::name(last.name), last.arguments);
                Meaning::Asserts(known.unwrap_or_else(|| {
                    Claim::relate(R::Matcher, subject, matcher()).negate_if(has("not"))
                }))
            }
        };
        let is_promise = has("resolves")
            || has("rejects")
            || has("eventually")
            || self.awaited.contains(&last.name);
        let rest = modifiers.last().map_or_else(|| receiver(term), |link| link.term.clone());
        let runs_action =
            runs_action(term) || chain.first().is_some_and(|it| it.name == "assertThatThrownBy");
        Some(Reading { meaning, is_promise, runs_action, gives: Gives::Rest(rest) })
    }
}

/// What the last link of a chain is on.
fn receiver(term: &Term) -> Term {
    if term.kind == Kind::Call { term.receiver() } else { term.object() }
}

/// A matcher's name without the words that every library puts in front, and whether it negates.
fn word(name: &str) -> (String, bool) {
    let strip = |prefixes: &[&str]| {
        let rest = prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix));
        rest.into_iter().find(|rest| rest.starts_with(char::is_uppercase))
    };
    let negative = strip(&["isNot", "doesNot"]);
    let bare = negative.or_else(|| strip(&["toBe", "toHave", "to", "is", "has"]));
    (bare.unwrap_or(name).to_ascii_lowercase(), negative.is_some())
}

fn claim(
    dialect: Dialect,
    word: &str,
    is_jest: bool,
    subject: &Term,
    arguments: &[Term],
) -> Option<Claim> {
    let is = |expected| Some(relate(dialect, R::Equal, subject.clone(), expected));
    let with =
        |relation| Some(relate(dialect, relation, subject.clone(), arguments.first()?.clone()));
    let length = |expected| Some(Claim::relate(R::Equal, fold::length(subject.clone()), expected));
    let near = |absolute| {
        Some(Claim::near(subject.clone(), arguments.first()?.clone(), absolute, Term::number(0.0)))
    };
    match (word, arguments) {
        ("equal", _) if is_jest => with(R::Equal),
        ("be" | "sameas" | "sameinstanceas" | "equal" | "equals" | "eq", _) => with(R::Identical),
        ("strictequal", _) => with(R::Strict),
        ("eql" | "equalto", _) => with(R::Equal),
        ("truthy" | "ok", []) => Some(Claim::of(subject)),
        ("falsy", []) => Some(Claim::of(subject).not()),
        ("true" | "false", []) => is(Term::boolean(word == "true")),
        ("null", []) => is(Term::null()),
        ("undefined", []) => is(Term::nothing()),
        ("defined", []) => is(Term::nothing()).map(Claim::not),
        ("exist", []) => is(Term::null_or_nothing()).map(Claim::not),
        ("zero", []) => is(Term::number(0.0)),
        ("positive", []) => Some(Claim::relate(R::Greater, subject.clone(), Term::number(0.0))),
        ("empty", []) => length(Term::number(0.0)),
        ("length" | "lengthof" | "size", [expected]) => length(expected.clone()),
        ("closeto", _) if is_jest => {
            near(half_unit(arguments.get(1).unwrap_or(&Term::number(2.0))))
        }
        ("closeto" | "approximately", [_, margin]) if margin.last_name() != "withPercentage" => {
            near(margin.arguments().first().unwrap_or(margin).clone())
        }
        ("lessthan" | "below" | "lt", _) => with(R::Less),
        ("greaterthan" | "above" | "gt", _) => with(R::Greater),
        ("lessthanorequal" | "lessthanorequalto" | "most" | "atmost" | "lte", _) => {
            with(R::Greater).map(Claim::not)
        }
        ("greaterthanorequal" | "greaterthanorequalto" | "least" | "atleast" | "gte", _) => {
            with(R::Less).map(Claim::not)
        }
        ("contain" | "contains" | "include" | "includes" | "containequal" | "matchobject", [_]) => {
            with(R::Contains)
        }
        ("contains", [_, _, ..]) => Some(Claim::all(
            arguments.iter().map(|it| Claim::relate(R::Contains, subject.clone(), it.clone())),
        )),
        ("containsexactly", _) => is(Term::list(arguments)),
        ("startswith" | "startwith", _) => with(R::StartsWith),
        ("endswith" | "endwith", _) => with(R::EndsWith),
        ("match", [text]) if text.kind == Kind::Text && is_jest => with(R::Contains),
        ("match" | "matches", _) => with(R::Matches),
        ("instanceof" | "typeof" | "a" | "an", _) => with(R::InstanceOf),
        ("property", [name, value]) => Some(Claim::relate(
            R::Equal,
            fold::member(subject.clone(), name.as_text()?),
            value.clone(),
        )),
        ("property", [name]) => Some(
            Claim::relate(
                R::Equal,
                fold::member(subject.clone(), name.as_text()?),
                Term::nothing(),
            )
            .not(),
        ),
        ("message" | "messagecontaining", [text]) => {
            let message = Term::call(Term::new(Kind::Member, "getMessage", [subject.clone()]), &[]);
            Some(Claim::relate(
                if word == "message" { R::Equal } else { R::Contains },
                message,
                text.clone(),
            ))
        }
        ("matchsnapshot", []) => Some(snapshot(subject.clone(), None)),
        ("matchinlinesnapshot", [] | [_]) => Some(snapshot(subject.clone(), arguments.first())),
        _ => None,
    }
}

/// `assertThat(subject, matcher)`, in the manner of Hamcrest.
pub(super) fn matched(subject: &Term, matcher: &Term) -> Option<Claim> {
    let dialect = Dialect {
        is_typed: true,
        expected_first: false,
        equal_coerces: false,
        true_is_exact: false,
    };
    let is = |expected| Some(relate(dialect, R::Equal, subject.clone(), expected));
    match (matcher.last_name(), matcher.arguments()) {
        ("is" | "not", [inner]) => {
            let claim = matched(subject, inner).or_else(|| is(inner.clone()))?;
            Some(claim.negate_if(matcher.last_name() == "not"))
        }
        ("nullValue", []) => is(Term::null()),
        ("notNullValue", []) => is(Term::null()).map(Claim::not),
        ("containsString" | "hasItem", items) => claim(dialect, "contain", false, subject, items),
        (name, arguments) => claim(dialect, &word(name).0, false, subject, arguments),
    }
}
