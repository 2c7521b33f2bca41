//! Python's mutants.

use super::Python;
use crate::ecosystems::shared::mutations::{self, Sort};
use crate::engine::language::{Edit, Mutations};
use crate::engine::library::Source;
use crate::engine::syntax::Node;
use crate::prelude::*;

impl Mutations for Python {
    fn guts(&self, function: &Node, Source { text, .. }: &Source) -> Vec<Edit> {
        let is_code = |first: &&Node| !function.text.is_empty() && first.span.text(text) != "...";
        let Some(first) = function.statements().first().filter(is_code) else { return Vec::new() };
        let gut = |value| {
            mutations::before(first.span.range().start, text, &format!("return {value}"), ";")
        };
        let values = mutations::untyped_values(function, "None", values);
        mutations::other_than_its_own(values, function, text).into_iter().map(gut).collect()
    }

    fn negated(&self, condition: &str) -> String {
        format!("not ({condition})")
    }

    fn never(&self, condition: &str) -> String {
        format!("False and ({condition})")
    }
}

fn values(sort: Sort) -> &'static [&'static str] {
    match sort {
        Sort::Truth => &["True", "False"],
        Sort::Number => &["0", "1", "1.0"],
        Sort::Text => &["\"wrong\""],
        Sort::List => &["[]"],
        Sort::Map => &["{}"],
        Sort::Argument => &[],
    }
}
