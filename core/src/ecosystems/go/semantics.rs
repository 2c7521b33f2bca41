//! How Go runs.

use super::{Go, syntax};
use crate::base::path::ProjectPath;
use crate::engine::language::{
    Construct, InlineTests, Marks, Overloads, Receiver, Semantics, Syntax,
};
use crate::engine::syntax::{Node, SyntaxError};

impl Syntax for Go {
    fn parse(&self, _: &ProjectPath, source: &str) -> Result<Node, SyntaxError> {
        syntax::parse(source)
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            blocks_have_scope: true,
            is_script: false,
            hoists_functions: true,
            last_definition_wins: false,
            overloads: Overloads::Never,
            marks: Marks::Attributes { quoted: &[] },
            receiver: Receiver::FirstParameter { unless: None },
            methods_see_members: true,
            types_are_open: true,
            file_is_its_class: false,
            imports_builtins: false,
            shares_arguments: false,
            assignment_names_argument: false,
            equality_coerces: false,
            text_index_is_member: false,
            missing_fields_are_zero: true,
            numbers_compare_by_value: false,
            expected_type_error: None,
        }
    }

    fn construct(&self, label: &str) -> Option<Construct> {
        match label {
            "defer" => Some(Construct::Deferred),
            "go" => Some(Construct::Concurrent),
            "slice_expression" => Some(Construct::Slice),
            "send_statement" => Some(Construct::Action),
            "field_declaration" | "method_elem" => Some(Construct::Member),
            _ => None,
        }
    }

    fn inline_tests(&self) -> Option<&'static dyn InlineTests> {
        None
    }
}
