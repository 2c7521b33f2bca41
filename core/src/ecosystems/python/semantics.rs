//! How Python runs.

use super::{Python, syntax};
use crate::base::path::ProjectPath;
use crate::engine::language::{
    Construct, InlineTests, Marks, Overloads, Receiver, Semantics, Syntax,
};
use crate::engine::syntax::{Node, SyntaxError};

impl Syntax for Python {
    fn parse(&self, _: &ProjectPath, source: &str) -> Result<Node, SyntaxError> {
        syntax::parse(source)
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            blocks_have_scope: false,
            is_script: true,
            hoists_functions: false,
            last_definition_wins: true,
            overloads: Overloads::Never,
            marks: Marks::Wrappers,
            receiver: Receiver::FirstParameter { unless: Some("staticmethod") },
            methods_see_members: false,
            types_are_open: false,
            file_is_its_class: false,
            imports_builtins: false,
            shares_arguments: true,
            assignment_names_argument: false,
            equality_coerces: false,
            text_index_is_member: false,
            missing_fields_are_zero: false,
            numbers_compare_by_value: true,
            expected_type_error: None,
        }
    }

    fn construct(&self, label: &str) -> Option<Construct> {
        match label {
            "nonlocal_statement" | "global_statement" => Some(Construct::OuterNames),
            "delete" => Some(Construct::Deletion),
            _ => None,
        }
    }

    fn inline_tests(&self) -> Option<&'static dyn InlineTests> {
        None
    }
}
