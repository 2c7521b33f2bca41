//! Assertions that are chains: `expect(a).not.toBe(b)`, chai, supertest, AssertJ and Truth.

use super::assertions::{Meaning, error_details, half_unit, relate, snapshot};
use super::{Segment, segments};
use crate::engine::claim::{Claim, Relation as R};
use crate::engine::fold;
use crate::engine::syntax::{Kind, Language};
use crate::engine::term::{Link, Term};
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
/// The start of the names of Playwright's matchers, which assert only when they are awaited.
const POLLING: &[&str] = &[
    "toBeVisible",
    "toBeHidden",
    "toBeAttached",
    "toHaveText",
    "toContainText",
    "toHaveURL",
    "toHaveTitle",
    "toHaveCount",
    "toHaveScreenshot",
    "toPass",
];

pub(crate) struct Chained {
    pub(crate) meaning: Meaning,
    /// Nothing is asserted unless the test waits for it.
    pub(crate) is_promise: bool,
    /// What further links apply to.
    pub(crate) rest: Term,
}

/// What a chain such as `expect(a)` or `a.should` is about, and the links after that.
pub(crate) fn opening<'t>(chain: &'t [Segment<'t>]) -> Option<(Term, &'t [Segment<'t>])> {
    let opens = |(at, link): &(usize, &Segment)| match link.name {
        "expect" | "soft" | "poll" => {
            at <= &1
                && link.arguments.len() <= 2
                && !link.arguments.is_empty()
                && chain.first().is_some_and(|first| matches!(first.name, "expect" | "chai"))
        }
        "that" => chain.first().is_some_and(|first| first.name == "assertWithMessage"),
        "should" => *at > 0,
        name => name.starts_with("assertThat") && link.arguments.len() == 1,
    };
    let (at, link) = chain.iter().enumerate().take(64).find(opens)?;
    let subject =
        if link.name == "should" { link.term.object() } else { link.arguments.first()?.clone() };
    Some((subject, chain.get(at + 1..)?))
}

/// Reads the last link of `term`, if it is an assertion.
pub(crate) fn meaning(language: Language, term: &Term) -> Option<Chained> {
    let chain = segments(term);
    let Some((mut subject, links)) = opening(&chain) else {
        return other_library(language, term, &chain);
    };
    let (last, modifiers) = links.split_last()?;
    let has = |name| modifiers.iter().any(|link| link.name == name);
    let is_call = term.kind == Kind::Call;
    let is_label = FILLERS.contains(&last.name) && !(is_call && matches!(last.name, "a" | "an"));
    let starts_assertion = [
        "is",
        "has",
        "contains",
        "does",
        "starts",
        "ends",
        "matches",
        "all",
        "any",
        "none",
        "satisfies",
    ];
    let navigates =
        language == Language::Java && !starts_assertion.iter().any(|it| last.name.starts_with(it));
    if is_label || navigates || (!is_call && last.name.starts_with("to")) {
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
    let is_thrown = has("rejects") || chain.iter().any(|link| link.name == "assertThatThrownBy");
    let meaning = match word.as_str() {
        "throw" | "throws" | "throwerror" | "rejectedwith" | "rejected" => {
            let (class, message) = error_details(last.arguments);
            Meaning::Throws { action: subject, class, message, negated }
        }
        _ if is_thrown => {
            let (class, message) = error_details(last.arguments);
            Meaning::Throws { action: subject, class, message, negated: false }
        }
        word => {
            let word = if has("deep") && word == "equal" { "eql" } else { word };
            let is_jest = last.name.starts_with("to");
            let known = claim(language, word, is_jest, &subject, last.arguments)
                .map(|it| it.negate_if(negated));
            let matcher = || Term::call(Term::name(last.name), last.arguments);
            Meaning::Asserts(known.unwrap_or_else(|| {
                Claim::relate(R::Matcher, subject, matcher()).negate_if(has("not"))
            }))
        }
    };
    let is_promise =
        has("resolves") || has("rejects") || has("eventually") || POLLING.contains(&last.name);
    let rest = modifiers.last().map_or_else(|| receiver(term), |link| link.term.clone());
    Some(Chained { meaning, is_promise, rest })
}

fn receiver(term: &Term) -> Term {
    if term.kind == Kind::Call { term.receiver() } else { term.object() }
}

/// supertest's `.expect(…)` on a request, and Mockito's `verify(mock).method(…)`.
fn other_library(language: Language, term: &Term, chain: &[Segment]) -> Option<Chained> {
    let (last, before) = chain.split_last().filter(|_| term.kind == Kind::Call)?;
    let is_verified = before.last()?.name == "verify" && language == Language::Java;
    let claim = if is_verified {
        let mock =
            Term::new(Kind::Member, last.name, [Term::list(before.last()?.arguments.get(..1)?)]);
        let times = before.last()?.arguments.get(1..)?;
        Claim::relate(
            R::Matcher,
            mock,
            Term::call(Term::name("called"), &[last.arguments, times].concat()),
        )
    } else if last.name == "expect"
        && language == Language::JavaScript
        && before.last()?.term.has_call
    {
        let requests = before.iter().rev().map(|link| link.term);
        response(requests.into_iter().find(|it| it.last_name() != "expect")?, last.arguments)?
    } else {
        return None;
    };
    Some(Chained {
        meaning: Meaning::Asserts(claim),
        is_promise: !is_verified && !last.arguments.iter().any(is_callback),
        rest: receiver(term),
    })
}

/// A function, the test's `done`, or something made from that.
fn is_callback(argument: &Term) -> bool {
    argument.kind == Kind::Function || argument.parts().take(8).any(|it| it.link == Link::Harness)
}

fn response(request: &Term, arguments: &[Term]) -> Option<Claim> {
    let part = |name: &str, expected: &Term| {
        let relation = if expected.kind == Kind::Regex { R::Matches } else { R::Equal };
        Claim::relate(relation, Term::new(Kind::Member, name, [request.clone()]), expected.clone())
    };
    let values: Vec<_> = arguments.iter().filter(|it| !is_callback(it)).collect();
    Some(match values.as_slice() {
        [] => return None,
        [status] if status.kind == Kind::Number => part("status", status),
        [body] => part("body", body),
        [header, value] if header.kind == Kind::Text => {
            part(&header.text.to_ascii_lowercase(), value)
        }
        [status, body, ..] => Claim::all([part("status", status), part("body", body)]),
    })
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
    language: Language,
    word: &str,
    is_jest: bool,
    subject: &Term,
    arguments: &[Term],
) -> Option<Claim> {
    let is = |expected| Some(relate(language, R::Equal, subject.clone(), expected));
    let with =
        |relation| Some(relate(language, relation, subject.clone(), arguments.first()?.clone()));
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
        ("exist", []) => is(Term::null()).map(Claim::not),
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

/// `assertThat(subject, matcher)`.
pub(super) fn hamcrest(subject: &Term, matcher: &Term) -> Option<Claim> {
    let is = |expected| Some(relate(Language::Java, R::Equal, subject.clone(), expected));
    match (matcher.last_name(), matcher.arguments()) {
        ("is" | "not", [inner]) => {
            let claim = hamcrest(subject, inner).or_else(|| is(inner.clone()))?;
            Some(claim.negate_if(matcher.last_name() == "not"))
        }
        ("nullValue", []) => is(Term::null()),
        ("notNullValue", []) => is(Term::null()).map(Claim::not),
        ("containsString" | "hasItem", items) => {
            claim(Language::Java, "contain", false, subject, items)
        }
        (name, arguments) => claim(Language::Java, &word(name).0, false, subject, arguments),
    }
}
