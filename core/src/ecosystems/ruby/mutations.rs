//! Ruby's mutants.

use super::Ruby;
use crate::ecosystems::shared::mutations::{self, Sort};
use crate::engine::language::{Edit, Mutations};
use crate::engine::library::Source;
use crate::engine::syntax::Node;
use crate::prelude::*;

impl Mutations for Ruby {
    fn guts(&self, function: &Node, Source { text, .. }: &Source) -> Vec<Edit> {
        let Some(last) = function.statements().last().filter(|_| !function.text.is_empty()) else {
            return Vec::new();
        };
        let gut = |value: &str| match function.body().span.range() {
            // `def a = b` has no room for a statement.
            none if none.is_empty() => (last.span.range(), value.to_owned()),
            body => mutations::before(body.start, text, &format!("return {value}"), ";"),
        };
        let mut values = mutations::untyped_values(function, "nil", values);
        // The parameters for a block and for named arguments have names that no code can use.
        values.retain(|value| !value.starts_with(['&', '*']));
        if function.text.ends_with('?') {
            values = vec!["true", "false"];
        }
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
        Sort::Number => &["0", "1", "1.0"],
        Sort::Text => &["\"wrong\""],
        Sort::List => &["[]"],
        Sort::Map => &["{}"],
        Sort::Argument => &[],
    }
}
