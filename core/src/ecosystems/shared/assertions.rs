//! Assertions that are one call: `assertEqual(a, b)`, `assert.Equal(t, a, b)`, `t.is(a, b)`.

use crate::engine::chain::root;
use crate::engine::claim::{Claim, Relation as R};
use crate::engine::fold;
use crate::engine::idioms::names_error;
use crate::engine::language::{Gives, Meaning, Reading};
use crate::engine::syntax::Kind;
use crate::engine::term::{Identity, Link, Term, entry, option};
use crate::prelude::*;

/// Where the libraries of different languages mean different things by the same words.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// Every condition is a boolean, so comparing one with `true` adds nothing.
    pub(crate) is_typed: bool,
    /// The expected value comes before the actual one.
    pub(crate) expected_first: bool,
    /// `equal` converts between types.
    pub(crate) equal_coerces: bool,
    /// `true` wants the boolean itself, and not any true value.
    pub(crate) true_is_exact: bool,
}

/// What follows the `assert` of `assertEqual` or `assert_eq!`. `is_of_library` says that the callee
/// belongs to an assertion library, whose functions need no such start.
pub(crate) fn bare_name(call: &Term, is_of_library: bool) -> Option<&str> {
    let name = call.last_name();
    let opens_chain =
        (name.starts_with("assertThat") && call.arguments().len() == 1) || name == "Assert";
    let is_class = name.starts_with("Assertion") && names_error(name);
    let bare = name.strip_prefix("assert").or(name.strip_prefix("Assert"));
    bare.or(is_of_library.then_some(name))
        .filter(|_| call.kind == Kind::Call && !opens_chain && !is_class)
}

/// A bare name in the one spelling that [`Call::meaning`] knows.
pub(crate) fn word(bare: &str) -> String {
    bare.replace(['_', '!'], "").to_ascii_lowercase()
}

/// An assertion that is not known can only stay the same or change.
pub(crate) fn unknown(call: &Term) -> Meaning {
    Meaning::Asserts(Claim::about(R::Unknown, call.clone()))
}

/// The reading of an assertion that is one call, and gives nothing.
pub(crate) fn reading(call: &Term, meaning: Meaning) -> Reading {
    let name = call.last_name().to_ascii_lowercase();
    let is_promise = name.contains("reject") || name.contains("async");
    Reading { meaning, is_promise, runs_action: runs_action(call), gives: Gives::Nothing }
}

/// Whether an assertion's name says that it expects an error.
pub(super) fn runs_action(call: &Term) -> bool {
    let name = call.last_name().to_ascii_lowercase();
    ["throw", "raises", "reject", "panics"].iter().any(|word| name.contains(word))
}

/// Whether a chain starts from the running test, or from a module with one of `libraries` in its name.
pub(crate) fn is_of_framework(call: &Term, libraries: &[&str]) -> bool {
    let start = root(call);
    start.link == Link::Harness
        || matches!(start.text.as_str(), "self" | "this" | "assert" | "expect" | "test")
        || libraries
            .iter()
            .any(|library| start.origin().contains(library) || start.text == *library)
}

/// A call that fails or skips the test by the words that most frameworks use.
pub(crate) fn control(call: &Term, is_of_framework: bool) -> Option<Meaning> {
    let callee = call.children.first().filter(|_| call.kind == Kind::Call)?;
    let is_plain = callee.kind == Kind::Name && callee.origin().is_empty();
    Some(match call.last_name() {
        "fail" | "unreachable" if is_of_framework || is_plain => Meaning::Fails,
        "skip" | "fixme" if is_of_framework => {
            let when = call
                .arguments()
                .first()
                .filter(|it| !matches!(it.kind, Kind::Text | Kind::Template));
            when.map_or_else(skips, |when| Meaning::Assumes(Claim::of(when).not()))
        }
        "todo" | "abort" if is_of_framework => skips(),
        "assume" => Meaning::Assumes(condition(call)?),
        _ => return None,
    })
}

pub(crate) fn skips() -> Meaning {
    Meaning::Assumes(Claim::constant(false))
}

/// The argument of an assumption that is not its message.
pub(crate) fn condition(call: &Term) -> Option<Claim> {
    call.arguments().iter().find(|it| it.kind != Kind::Text).map(Claim::of)
}

/// A call of an assertion.
pub(crate) struct Call<'c> {
    pub(crate) dialect: Dialect,
    pub(crate) arguments: &'c [Term],
}

impl Call<'_> {
    /// `operands` are the arguments without names, messages and the harness. `None` if the word
    /// is not known.
    pub(crate) fn meaning(&self, word: &str, operands: &[Term]) -> Option<Meaning> {
        let opposite = ["doesnot", "isnot", "not"].iter().find_map(|not| word.strip_prefix(not));
        let (word, negated) = match (word, opposite) {
            ("ne", _) => ("eq", true),
            ("noerror", _) => ("error", true),
            (_, Some("")) => ("is", true),
            (_, Some(word)) => (word, true),
            _ => (word, false),
        };
        let word = word.strip_prefix("is").filter(|rest| !rest.is_empty()).unwrap_or(word);
        let at = |index| operands.get(index).cloned().unwrap_or_else(Term::nothing);
        let throws =
            |action, class, message| Some(Meaning::Throws { action, class, message, negated });
        match word {
            "raises" | "warns" if operands.len() > 1 => {
                throws(Term::call(at(1), operands.get(2..)?), at(0), Term::nothing())
            }
            "raisesregex" => throws(Term::call(at(2), operands.get(3..)?), at(0), at(1)),

            "throw" | "throws" | "throwsasync" | "rejects" | "reject" | "panics" => {
                let (class, message) = error_details(operands.get(1..2).unwrap_or_default());
                throws(
                    at(0),
                    class,
                    if message.kind == Kind::Text { Term::nothing() } else { message },
                )
            }
            _ => Some(Meaning::Asserts(self.claim(word, operands)?.negate_if(negated))),
        }
    }

    fn claim(&self, word: &str, operands: &[Term]) -> Option<Claim> {
        if word == "pass" {
            return Some(Claim::constant(true));
        }
        let (first, second) = (operands.first()?, operands.get(1));
        let is = |expected| Some(relate(self.dialect, R::Equal, first.clone(), expected));
        let pair = |relation| Some(relate(self.dialect, relation, first.clone(), second?.clone()));
        let reversed =
            |relation| Some(relate(self.dialect, relation, second?.clone(), first.clone()));
        let expected_first = self.dialect.expected_first;
        match word {
            "true" | "false" if self.dialect.true_is_exact => is(Term::boolean(word == "true")),
            "" | "ok" | "true" | "truthy" => Some(Claim::of(first)),
            "false" | "falsy" | "iferror" => Some(Claim::of(first).not()),
            "none" | "null" | "nil" => is(Term::null()),
            "zero" => is(fold::zero()),
            "undefined" => is(Term::nothing()),
            "defined" => is(Term::nothing()).map(Claim::not),
            "error" => is(Term::null()).map(Claim::not),
            "exists" => is(Term::null_or_nothing()).map(Claim::not),
            "empty" => {
                Some(Claim::relate(R::Equal, fold::length(first.clone()), Term::number(0.0)))
            }
            "len" | "lengthof" => {
                Some(Claim::relate(R::Equal, fold::length(first.clone()), second?.clone()))
            }
            "equals" | "arrayequals" if operands.get(2).is_some_and(is_tolerance) => {
                Some(Claim::near(
                    second?.clone(),
                    first.clone(),
                    operands.get(2)?.clone(),
                    Term::number(0.0),
                ))
            }
            "equal" | "deepequal" if self.dialect.equal_coerces => pair(R::Coerces),
            "eq" | "equal" | "equals" | "equalvalues" | "exactly" | "deepequal"
            | "deepstrictequal" | "arrayequals" | "iterableequals" | "listequal" | "dictequal"
            | "tupleequal" | "setequal" | "sequenceequal" | "multilineequal" => {
                if expected_first {
                    reversed(R::Equal)
                } else {
                    pair(R::Equal)
                }
            }
            "is" | "same" | "strictequal" => pair(R::Identical),
            "almostequal" | "almostequals" => {
                let places = option(self.arguments, "places").or(operands.get(2).cloned());
                let by_places = || half_unit(&places.unwrap_or(Term::number(7.0)));
                let absolute = option(self.arguments, "delta").unwrap_or_else(by_places);
                Some(Claim::near(first.clone(), second?.clone(), absolute, Term::number(0.0)))
            }
            "closeto" | "approximately" | "indelta" => Some(Claim::near(
                first.clone(),
                second?.clone(),
                operands.get(2)?.clone(),
                Term::number(0.0),
            )),
            "inepsilon" => Some(Claim::near(
                second?.clone(),
                first.clone(),
                Term::number(0.0),
                operands.get(2)?.clone(),
            )),
            "less" | "below" => pair(R::Less),
            "greater" | "above" => pair(R::Greater),
            "lessequal" | "lessorequal" | "atmost" => pair(R::Greater).map(Claim::not),
            "greaterequal" | "greaterorequal" | "atleast" => pair(R::Less).map(Claim::not),
            "in" => reversed(R::Contains),
            "contains" | "include" => pair(R::Contains),
            "regex" | "match" | "matches" | "erroris" => pair(R::Matches),
            "regexp" => reversed(R::Matches),
            "instanceof" if expected_first => reversed(R::InstanceOf),
            "instance" | "instanceof" => pair(R::InstanceOf),
            "equalerror" | "errorcontains" => {
                let message = Term::call(Term::new(Kind::Member, "Error", [first.clone()]), &[]);
                let relation = if word == "equalerror" { R::Equal } else { R::Contains };
                let exists = is(Term::null())?.not();
                Some(Claim::all([exists, Claim::relate(relation, message, second?.clone())]))
            }
            "that" => super::chains::matched(first, second?),
            _ if word.ends_with("snapshot") => {
                let inline = operands
                    .last()
                    .filter(|last| last.kind == Kind::Other && last.text == "tokens");
                let subject =
                    if first.kind == Kind::Text { second.unwrap_or(first) } else { first };
                let texts = inline.and_then(|tokens| tokens.children.last());
                Some(snapshot(subject.clone(), texts))
            }
            _ => None,
        }
    }
}

fn is_tolerance(term: &Term) -> bool {
    !matches!(term.kind, Kind::Text | Kind::Template | Kind::Function) && !term.has_call
}

pub(crate) fn relate(dialect: Dialect, relation: R, subject: Term, expected: Term) -> Claim {
    let is_typed = dialect.is_typed;
    let is_reversed = relation.is_equality() && subject.kind == Kind::Constant;
    let (subject, expected) =
        if is_typed && is_reversed { (expected, subject) } else { (subject, expected) };
    match fold::truth(&expected) {
        Some(truth) if is_typed && relation.is_equality() && expected == Term::boolean(truth) => {
            Claim::of(&subject).negate_if(!truth)
        }
        _ => Claim::relate(relation, subject, expected),
    }
}

/// Half a unit of the last of so many decimal places.
pub(crate) fn half_unit(places: &Term) -> Term {
    fold::binary("/", Term::number(0.5), fold::binary("**", Term::number(10.0), places.clone()))
}

/// Formatters indent an inline snapshot with the code around it.
pub(crate) fn snapshot(subject: Term, inline: Option<&Term>) -> Claim {
    let lines = inline.and_then(Term::as_text).map(|text| text.trim().lines().map(str::trim));
    let text = lines.map(|lines| Term::string(lines.collect::<Vec<_>>().join("\n")));
    let text = text.zip(inline).map(|(text, written)| text.carrying(indentation(&written.text)));
    Claim::relate(R::Snapshot, subject, text.or(inline.cloned()).unwrap_or_else(Term::nothing))
}

/// Sums up how far each line after the first is indented beyond the others.
fn indentation(text: &str) -> Identity {
    let lines = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let indents = lines.map(|line| (line.len() - line.trim_start().len()) as Identity);
    let least = indents.clone().min().unwrap_or(0);
    indents.fold(0, |sum, indent| sum.wrapping_mul(257).wrapping_add(indent - least))
}

/// The class and the message among what a `throws` assertion is given.
pub(crate) fn error_details(arguments: &[Term]) -> (Term, Term) {
    // Node's `{name: 'RangeError', message: /…/}` says the same as a class and a pattern.
    if let [shape] = arguments
        && shape.kind == Kind::Map
        && let Some(name) = entry(shape, "name")
    {
        let mut rest = shape.children.clone();
        rest.retain(|pair| pair.key().text != "name");
        let message = match (rest.len(), entry(shape, "message")) {
            (0, _) => Term::nothing(),
            (1, Some(pattern)) if pattern.kind == Kind::Regex => pattern,
            _ => Term::new(Kind::Map, "", rest),
        };
        return (name.as_text().map_or(name.clone(), Term::name), message);
    }
    let is_message =
        |term: &&Term| matches!(term.kind, Kind::Text | Kind::Regex | Kind::Template | Kind::Map);
    let class = arguments.iter().find(|term| !is_message(term));
    let [class, message] = [class, arguments.iter().find(is_message)]
        .map(|it| it.cloned().unwrap_or_else(Term::nothing));
    (class, message)
}
