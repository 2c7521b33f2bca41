//! How Java runs.

use super::{Java, syntax};
use crate::base::path::ProjectPath;
use crate::engine::language::{
    Construct, InlineTests, Marks, Overloads, Receiver, Semantics, Syntax,
};
use crate::engine::syntax::{Node, SyntaxError};

impl Syntax for Java {
    fn parse(&self, _: &ProjectPath, source: &str) -> Result<Node, SyntaxError> {
        syntax::parse(source)
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            blocks_have_scope: true,
            is_script: false,
            hoists_functions: true,
            last_definition_wins: true,
            overloads: Overloads::ByCount,
            marks: Marks::Annotations,
            receiver: Receiver::OfClass,
            methods_see_members: true,
            types_are_open: false,
            file_is_its_class: true,
            imports_builtins: true,
            shares_arguments: true,
            assignment_names_argument: false,
            equality_coerces: false,
            text_index_is_member: false,
            missing_fields_are_zero: false,
            numbers_compare_by_value: false,
            expected_type_error: None,
        }
    }

    fn construct(&self, label: &str) -> Option<Construct> {
        match label {
            "enum_constant" => Some(Construct::Member),
            _ => None,
        }
    }

    fn inline_tests(&self) -> Option<&'static dyn InlineTests> {
        None
    }
}
