//! Go's mutants. The old body stays behind an `if true`, so that no import becomes unused.

use super::Go;
use crate::ecosystems::shared::mutations;
use crate::engine::language::{Edit, Mutations};
use crate::engine::library::Source;
use crate::engine::syntax::Node;
use crate::prelude::*;

impl Mutations for Go {
    fn guts(&self, function: &Node, Source { text, .. }: &Source) -> Vec<Edit> {
        let Some(types) = result_types(function, text) else { return Vec::new() };
        let (zero, wrong): (Vec<_>, Vec<_>) = types.into_iter().map(values).unzip();
        let mut results = vec![zero.join(", "), wrong.join(", ")];
        results.dedup();
        let gut = |result: String| {
            let statement = format!("if true {{ {} }}", format!("return {result}").trim_end());
            mutations::first_in_braces(function, text, &statement, ";")
        };
        mutations::other_than_its_own(results, function, text).into_iter().filter_map(gut).collect()
    }

    fn negated(&self, condition: &str) -> String {
        format!("!({condition})")
    }

    fn never(&self, condition: &str) -> String {
        format!("false && ({condition})")
    }
}

/// Empty where the results have names, since a bare `return` then gives their zero values.
fn result_types<'t>(function: &Node, text: &'t str) -> Option<Vec<&'t str>> {
    let mut signature = mutations::header(function, text).strip_prefix("func")?;
    if function.text.contains('.') {
        signature = mutations::after_parameters(signature)?;
    }
    let results = mutations::after_parameters(signature)?;
    let list = results.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let types = mutations::items(list.unwrap_or(results));
    let has_name = |item: &&str| {
        let first = item.split_once(' ').map(|(first, _)| first);
        first.is_some_and(|it| it != "chan" && it.chars().all(|c| c.is_alphanumeric() || c == '_'))
    };
    Some(if types.iter().any(has_name) { Vec::new() } else { types })
}

/// The zero value of a type, and another if one is known.
fn values(name: &str) -> (String, String) {
    let is_number = ["int", "uint", "float", "byte", "rune"]
        .contains(&name.trim_end_matches(|it: char| it.is_ascii_digit()));
    let (zero, wrong) = match name {
        "bool" => ("false", "true"),
        "string" => ("\"\"", "\"wrong\""),
        "error" | "any" => ("nil", "nil"),
        _ if is_number => ("0", "1"),
        _ if ["*", "[]", "map["].iter().any(|start| name.starts_with(start)) => ("nil", "nil"),
        _ => return (format!("*new({name})"), format!("*new({name})")),
    };
    (zero.into(), wrong.into())
}
