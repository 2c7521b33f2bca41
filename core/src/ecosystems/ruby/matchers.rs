//! RSpec's matchers, and what Ruby's own predicates say.

use super::calls::{block, subject_of, without_block};
use crate::ecosystems::shared::assertions::error_details;
use crate::engine::chain::segments;
use crate::engine::claim::{Claim, Relation as R};
use crate::engine::fold;
use crate::engine::language::Meaning;
use crate::engine::syntax::Kind;
use crate::engine::term::Term;
use crate::prelude::*;

/// `expect(a).to matcher`, or `a.should matcher`.
pub(super) fn read(call: &Term) -> Option<Meaning> {
    let (subject, negated) = match call.last_name() {
        name @ ("to" | "not_to" | "to_not") => (subject_of(&call.receiver())?, name != "to"),
        name @ ("should" | "should_not") => (call.receiver(), name != "should"),
        _ => return None,
    };
    let matcher = call.arguments().first()?;
    if matcher.kind == Kind::Function {
        let holds = if negated { |it: &Term| truth(it).not() } else { truth };
        return Some(Meaning::Satisfies { subject, predicate: matcher.clone(), holds });
    }
    if let Some((class, message)) = expected_error(matcher) {
        return Some(Meaning::Throws { action: subject, class, message, negated });
    }
    Some(Meaning::Asserts(claim(&subject, matcher, negated)))
}

fn expected_error(matcher: &Term) -> Option<(Term, Term)> {
    let details = match segments(matcher).as_slice() {
        [first, ..] if !matches!(first.name, "raise_error" | "raise_exception") => return None,
        [only] => without_block(only.arguments).to_vec(),
        [first, last] if last.name == "with_message" => [first.arguments, last.arguments].concat(),
        _ => return None,
    };
    // A further matcher says more than a class and a message can.
    let is_plain = |it: &Term| !it.has_call || it.kind == Kind::Template;
    match details.as_slice() {
        [class, message] if !is_plain(message) => Some((class.clone(), message.clone())),
        _ => Some(error_details(&details)),
    }
}

fn claim(subject: &Term, matcher: &Term, negated: bool) -> Claim {
    let both = |left: &Term, right: &Term, negated| {
        Claim::all([claim(subject, left, negated), claim(subject, right, negated)])
    };
    let is_small = matcher.parts().filter(|it| it.kind == Kind::Call).nth(64).is_none();
    let (first, second) = match matcher.kind {
        Kind::Binary => (matcher.left(), matcher.right()),
        _ => (matcher.receiver(), matcher.argument(0)),
    };
    let arguments = matcher.arguments();
    let known = match if matcher.kind == Kind::Binary { &matcher.text } else { matcher.last_name() }
    {
        "and" | "&" if is_small => Some(both(&first, &second, false)),
        "or" | "|" if is_small => Some(both(&first, &second, true).not()),
        "of" | "percent_of" if first.last_name() == "be_within" => {
            let (margin, none) = (first.argument(0), Term::number(0.0));
            Some(match matcher.last_name() {
                "of" => Claim::near(subject.clone(), second, margin, none),
                _ => {
                    let share = fold::binary("/", margin, Term::number(100.0));
                    Claim::near(subject.clone(), second, none, share)
                }
            })
        }
        operator if matcher.kind == Kind::Binary && first.last_name() == "be" => {
            Some(truth(&fold::binary(operator, subject.clone(), second)))
        }
        _ if !negated && let Some(parts) = refined(subject, matcher) => Some(parts),
        _ if matcher.callee().kind != Kind::Name => None,
        "include"
            if !negated
                && let [table] = arguments
                && table.kind == Kind::Map
                && table.is_literal =>
        {
            let entry =
                |pair: &Term| equal(&fold::index(subject.clone(), pair.key()), &pair.value());
            Some(Claim::all(table.children.iter().map(entry)))
        }
        // Negated, it wants none of them.
        "include" if !arguments.is_empty() => {
            let has = |item: &Term| Claim::relate(R::Contains, subject.clone(), item.clone());
            let items = arguments.iter().flat_map(entries);
            return Claim::all(items.map(|item| has(&item).negate_if(negated)));
        }
        name => simple(subject, name, arguments),
    };
    let unknown = || Claim::relate(R::Matcher, subject.clone(), matcher.clone());
    known.unwrap_or_else(unknown).negate_if(negated)
}

/// `receive(:a).with(b)` and `change { a }.by(b)`, with a claim for each link that asks for more.
fn refined(subject: &Term, matcher: &Term) -> Option<Claim> {
    let links = segments(matcher);
    let (first, rest) = links.split_first()?;
    let mut head = match (first.name, first.arguments) {
        ("receive" | "have_received", [message, ..]) => {
            Term::call(Term::name("receive"), core::slice::from_ref(message))
        }
        ("change", _) => first.term.clone(),
        _ => return None,
    };
    let (mut refinements, mut subject) = (Vec::new(), subject.clone());
    if let Some(answer) = block(first.arguments).filter(|_| first.name != "change") {
        subject = subject.spelled_with("answer", answer.id);
    }
    // A count is two bounds, so to keep only one of them is a loss.
    let mut bounds = if first.name == "change" { Vec::new() } else { vec!["at_least", "at_most"] };
    for link in rest {
        match link.name {
            "once" | "times" => {}
            "twice" | "thrice" | "never" | "exactly" | "at_least" | "at_most" => {
                if link.name.starts_with("at_") {
                    bounds.retain(|it| *it == link.name);
                }
                head = counted(head, link.name, link.arguments);
            }
            name if name.starts_with("and_") => {
                subject = subject.spelled_with(name, Term::list(link.arguments).id);
            }
            _ => refinements.push(link),
        }
    }
    let matchers = refinements.iter().map(|link| ask(&head, link.name, link.arguments));
    let claim = |matcher| Claim::relate(R::Matcher, subject.clone(), matcher);
    let bounds = bounds.iter().map(|bound| ask(&head, bound, &[]));
    Some(Claim::all(matchers.chain([head.clone()]).chain(bounds).map(claim)))
}

/// `message`, with the count that a link such as `twice` or `at_least(2)` gives it.
fn counted(message: Term, link: &str, arguments: &[Term]) -> Term {
    let count = match arguments.first().and_then(Term::as_text).unwrap_or(link) {
        "never" => Term::number(0.0),
        "once" => Term::number(1.0),
        "twice" => Term::number(2.0),
        "thrice" => Term::number(3.0),
        _ => arguments.first().cloned().unwrap_or_else(Term::nothing),
    };
    if count.as_number() == Some(1.0) { message } else { ask(&message, "times", &[count]) }
}

/// A table as one table for each entry, so that asking for another is only an addition.
fn entries(item: &Term) -> Vec<Term> {
    match item.kind {
        Kind::Map if !item.children.is_empty() => {
            item.children.iter().map(|pair| Term::new(Kind::Map, "", [pair.clone()])).collect()
        }
        _ => vec![item.clone()],
    }
}

fn simple(subject: &Term, name: &str, arguments: &[Term]) -> Option<Claim> {
    let with =
        |relation, expected: &Term| Claim::relate(relation, subject.clone(), expected.clone());
    let unordered = |items: &[Term]| {
        let sorted = Term::call(Term::name("sorted"), core::slice::from_ref(subject));
        Claim::relate(R::Equal, sorted, Term::new(Kind::List, "set", items))
    };
    Some(match (name, arguments) {
        ("eq", [expected]) => equal(subject, expected),
        ("be" | "equal", [expected]) if expected.is_scalar() => equal(subject, expected),
        ("be" | "equal", [expected]) => with(R::Identical, expected),
        ("eql", [expected]) => equal(subject, &expected.spelled(name)),
        ("be" | "be_truthy", []) => truth(subject),
        ("be_falsey" | "be_falsy", []) => truth(subject).not(),
        ("match", [expected]) if expected.is_literal && expected.items().is_some() => {
            with(R::Equal, &expected.spelled(name))
        }
        ("match", [pattern]) => with(R::Matches, pattern),
        ("start_with", [start]) => with(R::StartsWith, start),
        ("end_with", [end]) => with(R::EndsWith, end),
        ("be_a" | "be_an" | "be_kind_of" | "be_a_kind_of", [class]) => with(R::InstanceOf, class),
        ("be_instance_of" | "be_an_instance_of", [class]) => {
            with(R::InstanceOf, &class.spelled("exactly"))
        }
        ("contain_exactly", items) => unordered(items),
        ("match_array", [items]) => unordered(items.items()?),
        ("have_attributes", [table]) if table.kind == Kind::Map => {
            let attribute = |pair: &Term| {
                let value = ask(subject, pair.key().as_text()?, &[]);
                let is_matcher = pair.value().callee().kind == Kind::Name
                    && !pair.value().last_name().starts_with(char::is_uppercase);
                Some(if is_matcher {
                    claim(&value, &pair.value(), false)
                } else {
                    equal(&value, &pair.value())
                })
            };
            Claim::all(table.children.iter().map(attribute).collect::<Option<Vec<_>>>()?)
        }
        ("be_between", [low, high]) => {
            Claim::all([with(R::Less, low).not(), with(R::Greater, high).not()])
        }
        ("be_between" | "be_within", _) => return None,
        ("have_key", [_]) => truth(&ask(subject, "key?", arguments)),
        _ => {
            let property =
                ["be_an_", "be_a_", "be_"].iter().find_map(|it| name.strip_prefix(it))?;
            truth(&ask(subject, &format!("{property}?"), arguments))
        }
    })
}

/// The call of a method.
pub(super) fn ask(object: &Term, method: &str, arguments: &[Term]) -> Term {
    Term::call(Term::new(Kind::Member, method, [object.clone()]), arguments)
}

/// A predicate is taken to give `true` or `false`. That a test demanded as much stays in the spelling.
pub(super) fn equal(subject: &Term, expected: &Term) -> Claim {
    if expected.kind == Kind::Map && expected.children.is_empty() {
        return truth(&ask(&subject.spelled("table"), "empty?", &[]));
    }
    let is_boolean = expected.kind == Kind::Constant && !expected.is_null();
    match is_boolean && subject.kind == Kind::Call && subject.last_name().ends_with('?') {
        true => truth(&subject.spelled("exactly")).negate_if(expected.text == "false"),
        false => Claim::relate(R::Equal, subject.clone(), expected.clone()),
    }
}

/// That a value is neither `false` nor `nil`.
pub(super) fn truth(value: &Term) -> Claim {
    let relate = |relation, expected| Claim::relate(relation, value.receiver(), expected);
    let given = || value.argument(0);
    match (value.kind, value.last_name(), value.arguments().len()) {
        (Kind::Number | Kind::Text | Kind::List | Kind::Map, ..) => Claim::constant(true),
        (Kind::Unary, ..) if value.text == "!" => {
            value.children.first().map_or_else(|| Claim::of(value), |it| truth(it).not())
        }
        (Kind::Binary, ..) if matches!(value.text.as_str(), "=~" | "!~") => {
            Claim::relate(R::Matches, value.left(), value.right()).negate_if(value.text == "!~")
        }
        _ if value.callee().kind != Kind::Member => Claim::of(value),
        (_, "nil?", 0) => relate(R::Equal, Term::null()),
        (_, "zero?", 0) => relate(R::Equal, Term::number(0.0)),
        (_, "positive?", 0) => relate(R::Greater, Term::number(0.0)),
        (_, "negative?", 0) => relate(R::Less, Term::number(0.0)),
        (_, "empty?", 0) => {
            Claim::relate(R::Equal, fold::length(value.receiver()), Term::number(0.0))
        }
        (_, "include?", 1) => relate(R::Contains, given()),
        (_, "start_with?", 1) => relate(R::StartsWith, given()),
        (_, "end_with?", 1) => relate(R::EndsWith, given()),
        (_, "is_a?" | "kind_of?", 1) => relate(R::InstanceOf, given()),
        (_, "match?", 1) if given().kind == Kind::Regex => relate(R::Matches, given()),
        (_, "equal?", 1) => relate(R::Identical, given()),
        _ => Claim::of(value),
    }
}
