//! How Rust runs.

use super::{Rust, syntax};
use crate::base::path::ProjectPath;
use crate::engine::language::{
    Construct, InlineTests, Marks, Overloads, Receiver, Semantics, Syntax,
};
use crate::engine::syntax::{Node, SyntaxError};

impl Syntax for Rust {
    fn parse(&self, _: &ProjectPath, source: &str) -> Result<Node, SyntaxError> {
        syntax::parse(source)
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            blocks_have_scope: true,
            is_script: false,
            hoists_functions: true,
            last_definition_wins: false,
            overloads: Overloads::Untold,
            marks: Marks::Attributes { quoted: &["cfg"] },
            receiver: Receiver::FirstParameter { unless: None },
            methods_see_members: false,
            types_are_open: true,
            file_is_its_class: false,
            imports_builtins: false,
            shares_arguments: false,
            assignment_names_argument: true,
            equality_coerces: false,
            text_index_is_member: false,
            missing_fields_are_zero: false,
            numbers_compare_by_value: false,
            expected_type_error: None,
        }
    }

    fn construct(&self, _: &str) -> Option<Construct> {
        None
    }

    fn inline_tests(&self) -> Option<&'static dyn InlineTests> {
        Some(&Self)
    }
}
