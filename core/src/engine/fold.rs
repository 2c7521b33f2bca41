//! Works out what the text alone decides: arithmetic and look-ups in literals.

use super::syntax::Kind;
use super::term::{Link, Term, entry};
use crate::prelude::*;

/// Longer results stay as the operation that makes them, so that doubling cannot fill memory.
const MAX_LENGTH: usize = 1 << 16;

pub(crate) fn truth(term: &Term) -> Option<bool> {
    match term.kind {
        Kind::Constant => Some(term.text == "true"),
        Kind::Number => Some(term.text != "0"),
        Kind::Text => Some(!term.text.is_empty()),
        Kind::Function => Some(true),
        Kind::Template => term.children.iter().any(|part| part.kind == Kind::Text).then_some(true),
        Kind::List if term.link != Link::Shared && !term.items()?.is_empty() => Some(true),
        _ => None,
    }
}

/// The value of a field that a record's literal leaves out.
pub(crate) fn zero() -> Term {
    Term::leaf(Kind::Constant, "zero")
}

pub(crate) fn equal(left: &Term, right: &Term) -> Option<bool> {
    let is_zero = |term: &Term| term.is(Kind::Constant, "zero");
    match (left, right) {
        (zero, other) | (other, zero) if is_zero(zero) => truth(other).map(|is_set| !is_set),
        (empty, text) | (text, empty)
            if empty.is(Kind::Text, "") && text.kind == Kind::Template =>
        {
            truth(text).map(|has_text| !has_text)
        }
        _ if left.is_null() && right.is_null() => Some(true),
        _ if left.is_scalar() && right.is_scalar() => Some(left == right),
        (null, other) | (other, null) if null.is_null() => {
            matches!(other.kind, Kind::List | Kind::Map | Kind::Function).then_some(false)
        }
        _ => None,
    }
}

pub(crate) fn unary(operator: &str, operand: Term) -> Term {
    match (operator, operand.as_number(), truth(&operand)) {
        ("-", Some(number), _) => Term::number(-number),
        ("+", Some(_), _) | ("&" | "*", ..) => operand,
        ("!", _, Some(truth)) => Term::boolean(!truth),
        _ => Term::new(Kind::Unary, operator, [operand]),
    }
}

pub(crate) fn binary(operator: &str, left: Term, right: Term) -> Term {
    let folded = match (operator, left.as_number(), right.as_number()) {
        ("&&" | "||", ..) => truth(&left)
            .map(|truth| if truth == (operator == "&&") { right.clone() } else { left.clone() }),
        ("??", ..) if left.is_literal => Some(if left.is_null() { &right } else { &left }.clone()),
        ("==" | "===" | "is", ..) => equal(&left, &right).map(Term::boolean),
        ("!=" | "!==" | "is not", ..) => equal(&left, &right).map(|same| Term::boolean(!same)),
        ("in" | "not in", ..) => {
            holds_item(&right, &left).map(|found| Term::boolean(found == (operator == "in")))
        }
        (_, Some(left), Some(right)) => arithmetic(operator, left, right),
        ("+", ..) => concatenation(&left, &right),
        _ => None,
    };
    folded.unwrap_or_else(|| Term::new(Kind::Binary, operator, [left, right]))
}

fn arithmetic(operator: &str, left: f64, right: f64) -> Option<Term> {
    // Past 2^53 a float no longer tells neighbouring integers apart.
    let exact = |value: f64| (value.abs() < 9e15).then(|| Term::number(value));
    exact(left).and(exact(right))?;
    match operator {
        "+" => exact(left + right),
        "-" => exact(left - right),
        "*" => exact(left * right),
        "/" => exact(left / right),
        "%" => exact(left % right),
        "**" if right.abs() < 32.0 && right % 1.0 == 0.0 => {
            let power = (0..right.abs() as u8).fold(1.0, |power, _| power * left);
            exact(if right < 0.0 { 1.0 / power } else { power })
        }
        "<" => Some(Term::boolean(left < right)),
        "<=" => Some(Term::boolean(left <= right)),
        ">" => Some(Term::boolean(left > right)),
        ">=" => Some(Term::boolean(left >= right)),
        _ => None,
    }
}

pub(super) fn concatenation(left: &Term, right: &Term) -> Option<Term> {
    if let (Some(first), Some(second)) = (left.items(), right.items()) {
        let fits = first.len() + second.len() < MAX_LENGTH;
        return fits.then(|| Term::new(Kind::List, &left.text, [first, second].concat()));
    }
    let is_text = |term: &Term| matches!(term.kind, Kind::Text | Kind::Template);
    (is_text(left) || is_text(right)).then(|| template(vec![left.clone(), right.clone()]))
}

pub(crate) fn template(parts: Vec<Term>) -> Term {
    let size = |part: &Term| part.text.len() + 64 * part.children.len();
    if parts.iter().map(size).sum::<usize>() > MAX_LENGTH {
        return Term::new(Kind::Template, "", parts);
    }
    let flat = parts.into_iter().flat_map(|part| match part.kind {
        Kind::Template => part.children.clone(),
        Kind::Number => vec![Term::string(&part.text)],
        _ => vec![part],
    });
    let mut joined: Vec<Term> = Vec::new();
    for part in flat.filter(|part| !part.is(Kind::Text, "")) {
        match joined.pop_if(|last| last.kind == Kind::Text && part.kind == Kind::Text) {
            Some(last) => joined.push(Term::string(last.text.clone() + &part.text)),
            None => joined.push(part),
        }
    }
    match joined.as_slice() {
        [] => Term::string(""),
        [only] if only.kind == Kind::Text => only.clone(),
        _ => Term::new(Kind::Template, "", joined),
    }
}

/// Whether a literal text or list holds `item`, or a table has it as a key.
pub(crate) fn holds_item(whole: &Term, item: &Term) -> Option<bool> {
    if let (Some(whole), Some(part)) = (whole.as_text(), item.as_text()) {
        return Some(whole.contains(part));
    }
    if whole.kind == Kind::Map && whole.link != Link::Shared {
        return whole.children.iter().any(|pair| pair.key() == *item).then_some(true);
    }
    let items = whole.items().filter(|_| whole.link != Link::Shared)?;
    let found = items.contains(item);
    (found || (whole.is_literal && item.is_literal && !items.is_empty())).then_some(found)
}

/// In `{...defaults, size: 2}`, the later entry of a key takes the place of the earlier.
pub(crate) fn keep_last_of_each_key(entries: &mut Vec<Term>) {
    let mut seen = BTreeSet::new();
    entries.reverse();
    entries.retain(|it| it.kind != Kind::Pair || !it.key().is_scalar() || seen.insert(it.key().id));
    entries.reverse();
}

pub(crate) fn length(of: Term) -> Term {
    match (of.items(), of.as_text()) {
        (Some(items), _) if of.link != Link::Shared => Term::number(items.len() as f64),
        (_, Some(text)) if text.is_ascii() => Term::number(text.len() as f64),
        _ => Term::call(Term::name("len"), &[of]),
    }
}

pub(crate) fn member(object: Term, name: &str) -> Term {
    let folded = match object.kind {
        Kind::Name if object.text == "Boolean" && matches!(name, "TRUE" | "FALSE") => {
            Some(Term::boolean(name == "TRUE"))
        }
        _ if name == "length" => Some(length(object.clone())),
        _ if object.link == Link::Shared => None,
        Kind::Map if object.text.is_empty() => entry(&object, name),
        _ => name.parse().ok().map(|at| index(object.clone(), Term::number(at))),
    };
    folded.unwrap_or_else(|| Term::new(Kind::Member, name, [object]))
}

pub(crate) fn index(object: Term, key: Term) -> Term {
    let folded = match (object.items(), key.as_number()) {
        _ if object.link == Link::Shared => None,
        (Some(items), Some(at)) => position(items, at).and_then(|at| items.get(at)).cloned(),
        (Some(_), None) if key.kind == Kind::Other => slice(&object, &key.children),
        _ if object.kind == Kind::Map => {
            object.children.iter().rfind(|pair| pair.key() == key).map(|pair| pair.value())
        }
        _ => None,
    };
    folded.unwrap_or_else(|| Term::new(Kind::Index, "", [object, key]))
}

fn position(items: &[Term], at: f64) -> Option<usize> {
    if at < 0.0 { items.len().checked_sub(-at as usize) } else { Some(at as usize) }
}

/// `list[from:to]` or `list[from..to]`, given the bounds with their separator.
pub(crate) fn slice(list: &Term, bounds: &[Term]) -> Option<Term> {
    let mut ends = bounds.split(|token| token.is(Kind::Other, ":") || token.is(Kind::Other, ".."));
    let mut end = || match ends.next()? {
        [] => Some(None),
        [bound] => bound.as_number().map(Some),
        _ => None,
    };
    let (from, to) = (end()?, end()?);
    ends.next().is_none().then(|| part(list, from, to))?
}

pub(super) fn part(list: &Term, from: Option<f64>, to: Option<f64>) -> Option<Term> {
    let items = list.items()?;
    let bound = |at| position(items, at).unwrap_or(0).min(items.len());
    let range = from.map_or(0, bound)..to.map_or(items.len(), bound);
    Some(Term::list(items.get(range).unwrap_or_default()))
}

pub(super) fn pairs(items: impl Iterator<Item = [Term; 2]>) -> Term {
    Term::list(items.map(|pair| Term::new(Kind::List, "tuple", pair)).collect::<Vec<_>>())
}

pub(crate) fn numbered(items: &[Term]) -> Term {
    pairs(items.iter().enumerate().map(|(at, item)| [Term::number(at as f64), item.clone()]))
}

/// What is left of a literal list after a method that takes items out.
pub(crate) fn shortened(list: &Term, method: &str, arguments: &[Term]) -> Option<Term> {
    let mut items = list.items()?.to_vec();
    let numbers = arguments.iter().map(Term::as_number).collect::<Option<Vec<_>>>();
    let (from, count) = match (method, arguments, numbers.as_deref()) {
        ("clear", [], _) => (0, items.len()),
        ("shift", [], _) => (0, 1),
        ("pop", [], _) => (items.len().checked_sub(1)?, 1),
        ("remove", [item], _) if items.contains(item) => {
            (items.iter().position(|own| own == item)?, 1)
        }
        ("pop" | "remove", _, Some(&[at])) => (position(&items, at)?, 1),
        ("splice" | "truncate", _, Some(&[from])) => (position(&items, from)?, items.len()),
        ("splice", _, Some(&[from, count])) => (position(&items, from)?, count as usize),
        _ => return None,
    };
    items.drain(from.min(items.len())..from.saturating_add(count).min(items.len()));
    Some(Term::new(Kind::List, &list.text, items))
}

/// A literal collection after `whole[key]…[key] = value`, if it has that place already.
pub(crate) fn overwritten(whole: &Term, keys: &[Term], value: &Term) -> Option<Term> {
    let Some((key, rest)) = keys.split_first() else { return Some(value.clone()) };
    let mut parts = whole.children.clone();
    match whole.kind {
        _ if whole.link == Link::Shared => return None,
        Kind::List if key.is(Kind::Text, "length") && rest.is_empty() => {
            return shortened(whole, "truncate", core::slice::from_ref(value));
        }
        Kind::List => {
            let item = parts.get_mut(position(whole.items()?, key.as_number()?)?)?;
            *item = overwritten(item, rest, value)?;
        }
        Kind::Map => {
            let pair = parts.iter_mut().rfind(|pair| pair.key() == *key)?;
            let field = overwritten(&pair.value(), rest, value)?;
            *pair = Term::new(Kind::Pair, "", [key.clone(), field]);
        }
        _ => return None,
    }
    Some(Term::new(whole.kind, &whole.text, parts).linked(whole.link.clone()))
}

/// What `term`, a view of `whole` such as its length or a field, is when `whole` is `value`.
pub(crate) fn project(term: &Term, whole: &Term, value: &Term) -> Option<Term> {
    if term == whole {
        return Some(value.clone());
    }
    let inner = |part: Term| project(&part, whole, value);
    match term.kind {
        Kind::Member => inner(term.object()).map(|object| match entry(&object, &term.text) {
            Some(field) if object.kind == Kind::Map => field,
            _ => member(object, &term.text),
        }),
        Kind::Index => Some(index(inner(term.object())?, term.key())),
        Kind::Call if term.last_name() == "len" => Some(length(inner(term.argument(0))?)),
        Kind::Call if term.last_name() == "unwrap" => {
            project(&term.receiver(), whole, value)?.arguments().first().cloned()
        }
        _ => None,
    }
}
