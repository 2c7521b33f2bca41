//! The parts that each language's mutants are made of.

use crate::engine::language::Edit;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

/// What a function gives back, as far as its text shows where there are no types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    Truth,
    Number,
    Text,
    List,
    Map,
    /// One of its arguments, as it came.
    Argument,
}

/// The values to return in place of those of `function`, where there are no types. `nothing` is
/// always the first.
pub(crate) fn untyped_values<'a>(
    function: &'a Node,
    nothing: &'a str,
    spell: fn(Sort) -> &'static [&'static str],
) -> Vec<&'a str> {
    let is_given = |it: &&Node| it.kind == Kind::Name && !matches!(&*it.text, "self" | "cls");
    let argument = function.parameters().iter().map(Node::target).find(is_given);
    let values = sorts(function).into_iter().flat_map(|sort| match sort {
        Sort::Argument => Vec::from_iter(argument.map(|it| it.text.as_str())),
        sort => spell(sort).to_vec(),
    });
    // A method that ends in `return self` is there for its steps.
    let last = function.statements().last().filter(|it| it.kind == Kind::Return);
    let itself =
        last.map(|it| it.value().text.as_str()).filter(|it| matches!(*it, "self" | "this"));
    [nothing].into_iter().chain(itself).chain(values).collect()
}

fn sorts(function: &Node) -> BTreeSet<Sort> {
    let (mut sorts, mut pending) = (BTreeSet::new(), vec![function.body()]);
    while let Some(node) = pending.pop() {
        if node.kind == Kind::Return {
            sorts.extend(sorts_of(node.value(), function));
        }
        pending.extend(node.children.iter().filter(|it| it.kind != Kind::Function));
    }
    sorts
}

fn sorts_of(value: &Node, function: &Node) -> &'static [Sort] {
    use Sort::*;
    let declares = |it: &&Node| it.kind == Kind::Declare && it.target() == value;
    let value = function.descendants().find(declares).map_or(value, Node::value);
    match (value.kind, value.text.as_str()) {
        (Kind::Absent, _) | (Kind::Constant, "null" | "undefined") => &[],
        (Kind::Constant, _) | (Kind::Unary, "!") => &[Truth],
        (Kind::Binary, "==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">=" | "in" | "is") => {
            &[Truth]
        }
        (Kind::Number, _) | (Kind::Binary, "-" | "/" | "//" | "**") => &[Number, Argument],
        (Kind::Text | Kind::Template, _) => &[Text, Argument],
        (Kind::List, _) => &[List, Argument],
        (Kind::Map, _) => &[Map, Argument],
        (Kind::Comprehension, _) => &[List, Map, Argument],
        _ => &[Number, Text, List, Map, Argument],
    }
}

/// Those of `values` that would change `function`. None would, if it has no statement.
pub(crate) fn other_than_its_own<V: AsRef<str>>(
    mut values: Vec<V>,
    function: &Node,
    text: &str,
) -> Vec<V> {
    match function.statements() {
        [] => values.clear(),
        [only] if only.kind == Kind::Return => {
            let (own, number) = (only.value().span.text(text), only.value().text.parse::<f64>());
            let is_same_number = |value: &str| {
                number.is_ok() && value.trim_end_matches(char::is_alphabetic).parse() == number
            };
            values.retain(|value| value.as_ref() != own && !is_same_number(value.as_ref()));
        }
        _ => {}
    }
    values
}

/// The text of a function up to its body.
pub(crate) fn header<'t>(function: &Node, text: &'t str) -> &'t str {
    text.get(function.span.range().start..function.body().span.range().start).unwrap_or_default()
}

/// Puts `statement` in front of the one at `offset`. `separator` parts two on one line.
pub(crate) fn before(offset: usize, text: &str, statement: &str, separator: &str) -> Edit {
    let start = text.get(..offset).unwrap_or_default().rsplit('\n').next().unwrap_or_default();
    let new = match start.trim().is_empty() {
        true => format!("{statement}\n{start}"),
        false => format!("{statement}{separator} "),
    };
    (offset..offset, new)
}

/// Makes `statement` the first between the braces of `function`.
pub(crate) fn first_in_braces(
    function: &Node,
    text: &str,
    statement: &str,
    separator: &str,
) -> Option<Edit> {
    let body = function.body().span;
    let inside = body.text(text).strip_prefix('{')?.trim_start();
    Some(before(body.range().end - inside.len(), text, statement, separator))
}

/// The characters of `text` that stand outside all brackets, with their offsets. An outermost
/// bracket counts as outside.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut last) = (0_usize, ' ');
    text.char_indices().filter(move |&(at, letter)| {
        let is_arrow = (last, letter) == ('-', '>') || text.get(at..at + 2) == Some("<-");
        last = letter;
        match letter {
            '(' | '[' | '{' | '<' if !is_arrow => {
                depth += 1;
                return depth == 1;
            }
            ')' | ']' | '}' | '>' if !is_arrow => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    })
}

/// What follows the list of parameters in `signature`, which starts after a function's name.
pub(crate) fn after_parameters(signature: &str) -> Option<&str> {
    let (end, _) = outside_brackets(signature).find(|&(_, letter)| letter == ')')?;
    Some(signature.get(end + 1..)?.trim())
}

/// The items of a list of types.
pub(crate) fn items(list: &str) -> Vec<&str> {
    let commas = outside_brackets(list).filter(|&(_, letter)| letter == ',').map(|(at, _)| at);
    let mut start = 0;
    let item = |end: usize| list.get(core::mem::replace(&mut start, end + 1)..end).map(str::trim);
    commas.chain([list.len()]).filter_map(item).filter(|item| !item.is_empty()).collect()
}
