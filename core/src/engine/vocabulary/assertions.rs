//! Assertions that are one call: `assertEqual(a, b)`, `assert.Equal(t, a, b)`, `t.is(a, b)`.

use super::{names_error, root, segments};
use crate::engine::claim::{Claim, Relation as R};
use crate::engine::fold;
use crate::engine::syntax::{Kind, Language};
use crate::engine::term::{Link, Term, entry, option, positional};
use crate::prelude::*;

/// What a call means to the test that makes it.
pub(crate) enum Meaning {
    Asserts(Claim),
    /// Running `action`, a function or a promise, must raise an error. With `negated`, must not.
    Throws {
        action: Term,
        class: Term,
        message: Term,
        negated: bool,
    },
    Fails,
    /// The test goes on only if this holds.
    Assumes(Claim),
}

pub(crate) fn meaning(language: Language, callee: &Term, arguments: &[Term]) -> Option<Meaning> {
    let (start, name) = (root(callee), callee.last_name());
    if let Some(meaning) = control(callee, arguments) {
        return Some(meaning);
    }
    let chain = segments(callee);
    let within = |names: &[&str]| chain.iter().rev().skip(1).any(|it| names.contains(&it.name));
    let is_testify =
        |term: &Term| term.origin().ends_with("/assert") || term.origin().ends_with("/require");
    let is_of_library = match language {
        Language::JavaScript => {
            within(&["assert"]) || (start.link == Link::Harness && chain.len() == 2 && is_ava(name))
        }
        Language::Go => {
            is_testify(start) && name != "New" || (start.link == Link::Harness && chain.len() > 1)
        }
        Language::Python => start.origin() == "pytest" && name == "raises",
        Language::Rust | Language::Java => false,
    };
    let prefixes = ["debug_assert", "prop_assert", "assert", "Assert"];
    let bare = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
    let is_entry = name.starts_with("assertThat") && arguments.len() == 1 || name == "Assert";
    let is_class = name.starts_with("Assertion") && names_error(name);
    let bare = bare.or(is_of_library.then_some(name)).filter(|_| !is_entry && !is_class)?;
    let mut word = bare.replace(['_', '!'], "").to_ascii_lowercase();
    if language == Language::Go && bare.ends_with('f') && !bare.ends_with("Of") {
        word.pop();
    }
    // A failure that is reported to a `T` made on the spot reaches no runner.
    if language == Language::Go
        && arguments
            .first()
            .is_some_and(|it| it.is(Kind::Map, "T") || it.argument(0).is(Kind::Name, "T"))
    {
        return Some(Meaning::Asserts(Claim::constant(true)));
    }
    let mut operands = positional(arguments);
    operands.retain(|operand| language != Language::Go || operand.link != Link::Harness);
    let is_strict =
        language != Language::JavaScript || within(&["strict"]) || start.link == Link::Harness;
    let call = Call { language, is_strict, arguments };
    if language == Language::Java {
        drop_leading_message(&word, start, &mut operands);
    }
    let receiver = callee.children.first().filter(|it| it.has_call || it.kind == Kind::Member);
    call.known(&word, &operands).or_else(|| match (receiver, language) {
        (Some(mock), Language::Python) if name.starts_with("assert_") => {
            let matcher = Term::call(Term::name(name), arguments);
            Some(Meaning::Asserts(Claim::relate(R::Matcher, mock.clone(), matcher)))
        }
        _ if start.link == Link::Harness
            && language == Language::Go
            && !within(&["Require", "Assert"]) =>
        {
            None
        }
        _ => {
            Some(Meaning::Asserts(Claim::about(R::Unknown, Term::call(callee.clone(), arguments))))
        }
    })
}

fn is_ava(name: &str) -> bool {
    let starts = ["is", "not", "true", "false", "truthy", "falsy", "deepEqual", "like", "throws"];
    let others = ["regex", "snapshot", "pass", "ok", "equal", "strictEqual", "same", "match"];
    starts.iter().any(|start| name.starts_with(start)) || others.contains(&name)
}

/// Calls that fail or skip the test.
fn control(callee: &Term, arguments: &[Term]) -> Option<Meaning> {
    let (start, name) = (root(callee), callee.last_name());
    let is_plain = callee.kind == Kind::Name && callee.origin().is_empty();
    let is_test = start.link == Link::Harness || start.is(Kind::Name, "self");
    let is_framework = is_test
        || ["pytest", "junit", "assertj", "testify", "unittest"]
            .iter()
            .any(|it| start.origin().contains(it))
        || matches!(
            start.text.as_str(),
            "pytest" | "assert" | "expect" | "test" | "this" | "Assert" | "Assertions"
        );
    let first = arguments.first();
    let condition = || arguments.iter().find(|it| it.kind != Kind::Text).map(Claim::of);
    Some(match name {
        "panic!" | "unreachable!" | "todo!" | "unimplemented!" => Meaning::Fails,
        "fail" | "Fail" | "FailNow" | "unreachable" if is_framework || is_plain => Meaning::Fails,
        "Error" | "Errorf" | "Fatal" | "Fatalf"
            if is_test && callee.object().last_name() != "Require" =>
        {
            Meaning::Fails
        }
        "skip" | "fixme" | "todo" | "xfail" | "skipTest" | "Skip" | "Skipf" | "SkipNow"
        | "abort"
            if is_framework && callee.object().last_name() != "mark" =>
        {
            let when =
                first.filter(|_| start.origin() != "pytest" && matches!(name, "skip" | "fixme"));
            let when = when.filter(|it| !matches!(it.kind, Kind::Text | Kind::Template));
            Meaning::Assumes(when.map_or(Claim::constant(false), |when| Claim::of(when).not()))
        }
        "importorskip" => {
            Meaning::Assumes(Claim::of(&Term::call(Term::name("can import"), &[first?.clone()])))
        }
        "assumeTrue" | "assume" | "prop_assume!" => Meaning::Assumes(condition()?),
        "assumeFalse" => Meaning::Assumes(condition()?.not()),
        "assumeThat" | "assumeNotNull" | "assumeNoException" => {
            Meaning::Assumes(Claim::of(&Term::call(callee.clone(), arguments)))
        }
        _ => return None,
    })
}

/// JUnit 4 takes a failure message first, and JUnit 5 last.
fn drop_leading_message(word: &str, start: &Term, operands: &mut Vec<Term>) {
    let is_text = |term: &Term| {
        matches!(term.kind, Kind::Text | Kind::Template) || term.last_name() == "format"
    };
    let needed = if matches!(word, "true" | "false" | "null" | "notnull") { 1 } else { 2 };
    let is_fourth = start.origin().starts_with("junit.")
        || matches!(start.origin(), "org.junit.Assert" | "org.junit");
    let is_fifth = start.origin().contains("jupiter");
    let leads = operands.first().is_some_and(is_text)
        && (is_fourth || !operands.last().is_some_and(is_text));
    if operands.len() > needed && !is_fifth && (leads || (is_fourth && needed == 1)) {
        operands.remove(0);
    }
}

struct Call<'c> {
    language: Language,
    /// `equal` does not coerce.
    is_strict: bool,
    arguments: &'c [Term],
}

impl Call<'_> {
    fn known(&self, word: &str, operands: &[Term]) -> Option<Meaning> {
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
        match (word, self.language) {
            ("raises" | "warns", _) if operands.len() > 1 => {
                throws(Term::call(at(1), operands.get(2..)?), at(0), Term::nothing())
            }
            ("raisesregex", _) => throws(Term::call(at(2), operands.get(3..)?), at(0), at(1)),
            ("throws" | "throwsexactly", Language::Java) => throws(at(1), at(0), Term::nothing()),
            ("throw" | "throws" | "throwsasync" | "rejects" | "reject" | "panics", _) => {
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
        let is = |expected| Some(relate(self.language, R::Equal, first.clone(), expected));
        let pair = |relation| Some(relate(self.language, relation, first.clone(), second?.clone()));
        let reversed =
            |relation| Some(relate(self.language, relation, second?.clone(), first.clone()));
        let expected_first = matches!(self.language, Language::Java | Language::Go);
        match word {
            "true" | "false" if self.language == Language::JavaScript => {
                is(Term::boolean(word == "true"))
            }
            "" | "ok" | "true" | "truthy" => Some(Claim::of(first)),
            "false" | "falsy" | "iferror" => Some(Claim::of(first).not()),
            "none" | "null" | "nil" => is(Term::null()),
            "zero" => is(fold::zero()),
            "undefined" => is(Term::nothing()),
            "defined" => is(Term::nothing()).map(Claim::not),
            "error" | "exists" => is(Term::null()).map(Claim::not),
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
            "equal" | "deepequal" if !self.is_strict => pair(R::Coerces),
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
            "that" => super::chains::hamcrest(first, second?),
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

/// Where every condition is a boolean, comparing with `true` adds nothing.
pub(super) fn relate(language: Language, relation: R, subject: Term, expected: Term) -> Claim {
    let is_typed = !matches!(language, Language::Python | Language::JavaScript);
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
pub(super) fn half_unit(places: &Term) -> Term {
    fold::binary("/", Term::number(0.5), fold::binary("**", Term::number(10.0), places.clone()))
}

/// Formatters indent an inline snapshot with the code around it.
pub(super) fn snapshot(subject: Term, inline: Option<&Term>) -> Claim {
    let lines = inline.and_then(Term::as_text).map(|text| text.trim().lines().map(str::trim));
    let text = lines.map(|lines| Term::string(lines.collect::<Vec<_>>().join("\n")));
    Claim::relate(R::Snapshot, subject, text.or(inline.cloned()).unwrap_or_else(Term::nothing))
}

/// The class and the message among what a `throws` assertion is given.
pub(super) fn error_details(arguments: &[Term]) -> (Term, Term) {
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
