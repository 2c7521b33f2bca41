//! Java's mutants. The old body stays behind an `if (true)`, since unreachable code does not build.

use super::Java;
use crate::ecosystems::shared::mutations;
use crate::engine::language::{Edit, Mutations};
use crate::engine::library::Source;
use crate::engine::syntax::Node;
use crate::prelude::*;

impl Mutations for Java {
    fn guts(&self, function: &Node, Source { text, .. }: &Source) -> Vec<Edit> {
        let Some(result) = result_type(function, text) else { return Vec::new() };
        let gut = |value: &str| {
            let statement = format!("if (true) return {value}");
            mutations::first_in_braces(function, text, &format!("{};", statement.trim_end()), "")
        };
        let values = mutations::other_than_its_own(values(result).to_vec(), function, text);
        values.into_iter().filter_map(gut).collect()
    }

    // The condition of an `if` takes in its brackets.
    fn negated(&self, condition: &str) -> String {
        format!("(!({condition}))")
    }

    fn never(&self, condition: &str) -> String {
        format!("(false && ({condition}))")
    }
}

/// Without its package and its arguments. `None` for a lambda or a constructor.
fn result_type<'t>(function: &Node, text: &'t str) -> Option<&'t str> {
    let header = mutations::header(function, text);
    let (start, _) = header.rsplit_once(&format!(" {}(", function.text))?;
    let mut depth = 0;
    let plain = start.trim_end().trim_end_matches(|letter| {
        depth += i32::from(letter == '>');
        let is_inside = depth > 0;
        depth -= i32::from(letter == '<');
        is_inside
    });
    plain.rsplit(|it: char| it.is_whitespace() || it == '.').next()
}

fn values(name: &str) -> &'static [&'static str] {
    match name {
        "void" => &[""],
        "boolean" | "Boolean" => &["true", "false"],
        "int" | "short" | "byte" | "char" | "Integer" => &["0", "1"],
        "long" | "Long" => &["0L", "1L"],
        "float" | "Float" => &["0f", "1f"],
        "double" | "Double" => &["0.0", "1.0"],
        "BigDecimal" => &["java.math.BigDecimal.ZERO", "java.math.BigDecimal.ONE"],
        "String" => &["\"\"", "\"wrong\""],
        "List" | "Collection" | "Iterable" => &["java.util.Collections.emptyList()"],
        "Set" => &["java.util.Collections.emptySet()"],
        "Map" => &["java.util.Collections.emptyMap()"],
        "Optional" => &["java.util.Optional.empty()"],
        _ => &["null"],
    }
}
