//! What the usual names of standard libraries do to values: `len`, `includes`, `isEmpty`, `zip`.
//!
//! Terms are compared without their language, so these are shared. Nothing here declares, skips or
//! fails a test.

use super::claim::{Claim, Relation as R};
use super::fold::{self, concatenation, holds_item, length, member, numbered, pairs, part};
use super::syntax::Kind;
use super::term::{Term, option, positional};
use crate::prelude::*;

/// Functions that ask something of every item, each with the one that asks it of any.
pub(super) const QUANTIFIERS: &[(&str, &str)] =
    &[("all", "any"), ("every", "some"), ("allMatch", "anyMatch"), ("all?", "any?")];

/// Calls that throw away part of a value.
pub(super) const LOSSY: &[&str] = &[
    "len",
    "type",
    "typeof",
    "round",
    "floor",
    "ceil",
    "trunc",
    "int",
    "abs",
    "bool",
    "set",
    "keys",
    "sorted",
    "sort",
    "lower",
    "upper",
    "toLowerCase",
    "toUpperCase",
    "to_lowercase",
    "ToLower",
    "toFixed",
    "isArray",
    "getClass",
    "Round",
    "Floor",
    "TypeOf",
    "slice",
    "substring",
];

/// Assertions that compare the items of two lists, and not their order.
pub(super) const ORDERLESS: &[&str] = &["assertCountEqual", "ElementsMatch", "sameMembers"];

/// Expected values that stand for many.
pub(super) const WILDCARDS: &[&str] = &[
    "ANY",
    "any",
    "anything",
    "Anything",
    "objectContaining",
    "arrayContaining",
    "stringContaining",
    "stringMatching",
    "_",
];

/// Classes that nearly every error belongs to.
pub(super) const BASE_ERRORS: &[&str] =
    &["Exception", "BaseException", "Error", "Throwable", "RuntimeException", "StandardError"];

/// Calls that change a module, a class or the process for all who use it.
#[rustfmt::skip]
pub(crate) const PATCHING: &[&str] = &[
    "setattr", "delattr", "patch", "object", "stub", "spyOn", "mock", "mockStatic", "method",
    "replace", "assign", "defineProperty", "update", "setdefault", "putenv", "Setenv", "setProperty",
    "set_var", "chdir", "Chdir", "useFakeTimers", "exec", "eval", "register", "class_eval",
    "module_eval", "define_method", "define_singleton_method", "alias_method", "const_set",
    "prepend", "remove_method", "undef_method", "instance_eval", "instance_variable_set",
];

/// The calls that make a mock out of nothing.
pub(super) const MOCKING: &[&str] = &["Mock", "MagicMock", "AsyncMock", "fn"];

/// Methods, fields and named arguments that tell a mock what to answer.
pub(super) const CANNING: &[&str] = &[
    "return_value",
    "returns",
    "thenReturn",
    "willReturn",
    "mockReturnValue",
    "mockReturnValueOnce",
    "mockResolvedValue",
];

/// Methods that change the collection or text that they are called on.
pub(crate) fn is_mutation(name: &str) -> bool {
    const STARTS: &[&str] = &[
        "append", "push", "pop", "add", "insert", "remove", "clear", "extend", "update", "put",
        "set", "sort", "reverse", "shift", "unshift", "splice", "truncate", "retain", "drain",
        "dedup", "swap", "fill", "discard", "resize",
    ];
    STARTS.iter().any(|start| name.starts_with(start))
}

/// Methods by which an object decides what it is equal to.
pub(super) const COMPARING: &[&str] = &[
    "__eq__",
    "==",
    "__contains__",
    "eq",
    "equals",
    "Equal",
    "asymmetricMatch",
    "matches",
    "matchesSafely",
    "Matches",
];
/// Calls that say what sort of thing a name stands for, without running it.
pub(super) const INSPECTING: &[&str] = &[
    "callable",
    "hasattr",
    "isfunction",
    "isclass",
    "type",
    "id",
    "dir",
    "str",
    "repr",
    "TypeOf",
    "ValueOf",
    "getName",
];

/// Calls that make a text of their arguments, and change nothing.
pub(crate) fn only_formats(name: &str) -> bool {
    const STARTS: &[&str] = &[
        "format",
        "Sprint",
        "str",
        "Str",
        "repr",
        "len",
        "toString",
        "to_string",
        "join",
        "dumps",
        "inspect",
        "Error",
        "getMessage",
    ];
    STARTS.iter().any(|start| name.starts_with(start))
}

/// Whether the name of an error says that throwing it skips a test.
pub(crate) fn names_skip(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["skip", "xfail", "testskip", "assumptionviolated"].iter().any(|start| name.starts_with(start))
}

pub(crate) fn names_error(name: &str) -> bool {
    name.ends_with("Error") || name.ends_with("Exception")
}

/// A call that only builds, copies, views or measures a value. A method's receiver comes first.
pub(crate) fn builtin(owner: &str, name: &str, operands: &[Term]) -> Option<Term> {
    let (first, rest) = operands.split_first()?;
    let is_map = first.kind == Kind::Map && first.text.is_empty() && !first.children.is_empty();
    let is_utf8 =
        |name: &Term| matches!(name.as_text(), Some("utf-8" | "utf8" | "UTF-8" | "ascii"));
    let entries = || first.children.iter().map(|pair| [pair.key(), pair.value()]);
    Some(match (name, rest) {
        ("len" | "size" | "length", []) => length(first.clone()),
        // An array is taken for the arguments.
        ("asList", []) if first.items().is_some() => first.clone(),
        ("asList", _) | ("of", _)
            if matches!(owner, "" | "Arrays" | "List" | "Stream" | "Arguments") =>
        {
            Term::list(operands)
        }
        ("arguments" | "singletonList", _) => Term::list(operands),
        ("to_string" | "to_owned" | "into" | "from", []) if first.kind == Kind::Text => {
            first.spelled("owned")
        }
        ("as_str", []) if first.kind == Kind::Text => first.spelled(name),
        // Bytes are read as text, so this is `b"…"`.
        ("encode", [] | [_])
            if first.as_text().is_some_and(str::is_ascii) && rest.iter().all(is_utf8) =>
        {
            first.of_other_type()
        }
        ("float64" | "float32" | "int64" | "int32" | "uint64" | "uint" | "float", [])
            if first.kind == Kind::Number =>
        {
            first.spelled(name)
        }
        ("clone" | "as_ref" | "freeze", []) => first.spelled(name),
        ("iter" | "into_iter" | "copied" | "cloned" | "to_vec" | "stream" | "list", []) => {
            first.items().map(|_| first.clone())?
        }
        ("enumerate" | "entries", []) if !is_map => numbered(first.items()?),
        ("items" | "entries" | "to_a", []) if is_map => pairs(entries()),
        ("fetch", [key]) if is_map && owner == "." => {
            entries().rfind(|[own, _]| own == key).map(|[_, it]| it)?
        }
        ("to_a", []) => first.items().map(|_| first.clone())?,
        ("keys", []) if is_map => Term::list(entries().map(|[key, _]| key).collect::<Vec<_>>()),
        ("values", []) if is_map => Term::list(entries().map(|[_, it]| it).collect::<Vec<_>>()),
        ("zip", [other]) => {
            let zipped = first.items()?.iter().zip(other.items()?);
            pairs(zipped.map(|(left, right)| [left.clone(), right.clone()]))
        }
        ("concat", [other]) => concatenation(first, other)?,
        ("slice" | "skip", [from]) => part(first, Some(from.as_number()?), None)?,
        ("take" | "limit", [to]) => part(first, None, Some(to.as_number()?))?,
        ("range", []) if first.is(Kind::Number, "0") => Term::list([]),
        ("getattr", [name]) => member(first.clone(), name.as_text()?),
        ("step_by", [step]) => {
            let step = Some(step.as_number()? as usize).filter(|&step| step > 0)?;
            Term::list(first.items()?.iter().step_by(step).cloned().collect::<Vec<_>>())
        }
        ("slice", [from, to]) => part(first, Some(from.as_number()?), Some(to.as_number()?))?,
        ("includes" | "contains", [item]) => Term::boolean(holds_item(first, item)?),
        _ => return None,
    })
}

/// A length of time as the standard libraries spell it. A bare number is taken as it is.
pub(crate) fn milliseconds(term: &Term) -> Option<f64> {
    let unit = match term.last_name() {
        "Millisecond" | "from_millis" | "ofMillis" => 1.0,
        "Second" | "from_secs" | "ofSeconds" => 1e3,
        "Minute" | "ofMinutes" => 6e4,
        "Hour" | "ofHours" => 36e5,
        _ if term.is(Kind::Binary, "*") => {
            let [left, right] = [term.left(), term.right()];
            let (count, unit) =
                if left.kind == Kind::Number { (left, right) } else { (right, left) };
            return Some(count.as_number()? * milliseconds(&unit)?);
        }
        _ => return term.as_number(),
    };
    Some(unit * term.arguments().first().map_or(Some(1.0), Term::as_number)?)
}

/// What a call says when it is used as a condition.
pub(super) fn predicate(call: &Term) -> Option<Claim> {
    let callee = call.callee();
    let receiver = callee.children.first().filter(|_| callee.kind == Kind::Member);
    let receiver = receiver.filter(|it| !matches!(it.text.as_str(), "Objects" | "Arrays"));
    let operands: Vec<_> =
        receiver.cloned().into_iter().chain(positional(call.arguments())).collect();

    let relate = |relation, a: &Term, b: &Term| Claim::relate(relation, a.clone(), b.clone());
    Some(match (call.last_name(), operands.as_slice()) {
        ("bool" | "Boolean", [value]) => Claim::of(value),
        ("is_ok", [value]) => relate(R::InstanceOf, value, &Term::name("Ok")),
        ("is_err", [value]) => relate(R::InstanceOf, value, &Term::name("Err")),
        (name @ ("is_none" | "is_some"), [value]) => {
            relate(R::Equal, value, &Term::name("None")).negate_if(name == "is_some")
        }
        ("is_empty" | "isEmpty", [value]) => {
            relate(R::Equal, &fold::length(value.clone()), &Term::number(0.0))
        }
        ("equals" | "DeepEqual" | "Equal", [a, b]) => relate(R::Equal, a, b),
        ("contains" | "includes" | "Contains", [a, b]) => relate(R::Contains, a, b),
        ("startswith" | "startsWith" | "starts_with" | "HasPrefix", [a, b]) => {
            relate(R::StartsWith, a, b)
        }
        ("endswith" | "endsWith" | "ends_with" | "HasSuffix", [a, b]) => relate(R::EndsWith, a, b),
        ("isinstance", [a, b]) => relate(R::InstanceOf, a, b),
        ("Is" | "matches!", [a, b]) | ("test" | "search", [b, a]) => relate(R::Matches, a, b),
        ("isclose", [a, b]) => {
            let tolerance =
                |name, usual| option(call.arguments(), name).unwrap_or(Term::number(usual));
            Claim::near(a.clone(), b.clone(), tolerance("abs_tol", 0.0), tolerance("rel_tol", 1e-9))
        }
        _ => return None,
    })
}
