//! The assertions and expectations of minitest, which test-unit and Rails share.

use super::calls::{block, subject_of, without_block};
use super::matchers::{ask, equal, truth};
use crate::ecosystems::shared::assertions::{error_details, unknown};
use crate::engine::claim::{Claim, Relation as R};
use crate::engine::fold;
use crate::engine::language::Meaning;
use crate::engine::syntax::Kind;
use crate::engine::term::{Term, option};

/// The tolerance of `assert_in_delta` and `assert_in_epsilon`, where none is given.
const USUAL_MARGIN: f64 = 0.001;

pub(super) fn read(call: &Term) -> Option<Meaning> {
    let is_bare = call.callee().kind == Kind::Name;
    if is_bare { assertion(call) } else { expectation(call) }
}

/// `assert_equal expected, actual`.
fn assertion(call: &Term) -> Option<Meaning> {
    let starts = [("assert_not", true), ("assert_no", true), ("assert", false), ("refute", true)];
    let (word, negated) = starts.into_iter().find_map(|(start, negated)| {
        let rest = call.last_name().strip_prefix(start)?;
        Some((if rest.is_empty() { rest } else { rest.strip_prefix('_')? }, negated))
    })?;
    let (operands, action) = (without_block(call.arguments()), block(call.arguments()));
    let known = match action {
        Some(action) => raises(word, action, operands),
        None => claim(word, operands).map(|it| Meaning::Asserts(it.negate_if(negated))),
    };
    Some(known.unwrap_or_else(|| unknown(call)))
}

/// `_(actual).must_equal expected`.
fn expectation(call: &Term) -> Option<Meaning> {
    let (verb, rest) = call.last_name().split_once('_')?;
    let negated = matches!(verb, "must" | "wont").then_some(verb == "wont")?;
    let subject = subject_of(&call.receiver()).unwrap_or_else(|| call.receiver());
    let mut operands = call.arguments().to_vec();
    // The assertion that it stands for, and where that takes the subject.
    let (word, at) = match rest {
        "raise" => return raises("raises", subject, &operands),
        "be" if operands.len() > 1 => ("operator", 0),
        "be" => ("predicate", 0),
        "be_nil" | "be_empty" | "respond_to" => (rest.trim_start_matches("be_"), 0),
        "include" => ("includes", 0),
        "be_close_to" | "be_within_delta" => ("in_delta", 1),
        "be_within_epsilon" => ("in_epsilon", 1),
        "be_same_as" => ("same", 1),
        _ => (rest.trim_start_matches("be_"), 1),
    };
    operands.insert(at.min(operands.len()), subject.clone());
    let other =
        || Claim::relate(R::Matcher, subject, Term::call(Term::name(rest), call.arguments()));
    Some(Meaning::Asserts(claim(word, &operands).unwrap_or_else(other).negate_if(negated)))
}

fn raises(word: &str, action: Term, operands: &[Term]) -> Option<Meaning> {
    let (class, message) = match word {
        // A text among the classes is only what to print on a failure.
        "raises" | "raise" => {
            let mut classes = operands.to_vec();
            classes.retain(|it| !matches!(it.kind, Kind::Text | Kind::Template | Kind::Map));
            let class = match classes.as_slice() {
                [] => Term::nothing(),
                [only] => only.clone(),
                several => Term::list(several),
            };
            (class, option(operands, "match").unwrap_or_else(Term::nothing))
        }
        "raise_with_message" => error_details(operands),
        "nothing_raised" => (Term::nothing(), Term::nothing()),
        _ => return None,
    };
    Some(Meaning::Throws { action, class, message, negated: word == "nothing_raised" })
}

fn claim(word: &str, operands: &[Term]) -> Option<Claim> {
    let (first, second) = (operands.first()?, operands.get(1));
    let about_second = |relation| Some(Claim::relate(relation, second?.clone(), first.clone()));
    let margin = || operands.get(2).filter(|it| it.kind != Kind::Text).cloned();
    let (margin, none) = (margin().unwrap_or(Term::number(USUAL_MARGIN)), Term::number(0.0));
    match word {
        "" => Some(truth(first)),
        "true" | "false" => Some(equal(first, &Term::boolean(word == "true"))),
        "equal" => Some(equal(second?, first)),
        "nil" | "empty" => Some(truth(&ask(first, &[word, "?"].concat(), &[]))),
        "includes" | "include" => Some(Claim::relate(R::Contains, first.clone(), second?.clone())),
        "same" => about_second(R::Identical),
        // A text is looked for as it is.
        "match" if first.kind == Kind::Text => about_second(R::Contains),
        "match" => about_second(R::Matches),
        "kind_of" | "instance_of" => about_second(R::InstanceOf),
        "in_delta" => Some(Claim::near(second?.clone(), first.clone(), margin, none)),
        "in_epsilon" => Some(Claim::near(second?.clone(), first.clone(), none, margin)),
        "respond_to" => Some(truth(&ask(first, "respond_to?", operands.get(1..2)?))),
        "predicate" => Some(truth(&ask(first, second?.as_text()?, &[]))),
        "operator" => Some(truth(&match (second?.as_text()?, operands.get(2..3)) {
            (sign @ ("<" | "<=" | ">" | ">=" | "==" | "!=" | "=~"), Some([other])) => {
                fold::binary(sign, first.clone(), other.clone())
            }
            (method, other) => ask(first, method, other.unwrap_or_default()),
        })),
        _ => None,
    }
}
