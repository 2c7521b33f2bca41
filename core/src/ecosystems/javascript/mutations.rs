//! The mutants of JavaScript and TypeScript.

use super::JavaScript;
use crate::ecosystems::shared::mutations::{self, Sort};
use crate::engine::Name;
use crate::engine::language::{Edit, Mutations};
use crate::engine::library::Source;
use crate::engine::syntax::Node;
use crate::prelude::*;

impl Mutations for JavaScript {
    fn guts(&self, function: &Node, Source { path, text, .. }: &Source) -> Vec<Edit> {
        let Some(first) = function.statements().first() else { return Vec::new() };
        // A check may compile the code before it runs it.
        let cast = if Name::of(path).extension.contains("ts") { " as any" } else { "" };
        // Only the body of an arrow without braces has a place of its own.
        let is_expression = function.body().span.end != 0;
        let gut = |value| match is_expression {
            true => (first.span.range(), format!("({value}{cast})")),
            false => {
                let statement = format!("return {value}{cast};");
                mutations::before(first.span.range().start, text, &statement, "")
            }
        };
        let values = mutations::untyped_values(function, "undefined", values);
        mutations::other_than_its_own(values, function, text).into_iter().map(gut).collect()
    }

    fn negated(&self, condition: &str) -> String {
        format!("!({condition})")
    }

    fn never(&self, condition: &str) -> String {
        format!("false && ({condition})")
    }
}

fn values(sort: Sort) -> &'static [&'static str] {
    match sort {
        Sort::Truth => &["true", "false"],
        Sort::Number => &["0", "1"],
        Sort::Text => &["'wrong'"],
        Sort::List => &["[]"],
        Sort::Map => &["{}"],
        Sort::Argument => &[],
    }
}
