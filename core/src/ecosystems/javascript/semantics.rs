//! How JavaScript runs.

use super::{JavaScript, syntax};
use crate::base::path::ProjectPath;
use crate::engine::language::{
    Construct, InlineTests, Marks, Overloads, Receiver, Semantics, Syntax,
};
use crate::engine::syntax::{Node, SyntaxError};

impl Syntax for JavaScript {
    fn parse(&self, path: &ProjectPath, source: &str) -> Result<Node, SyntaxError> {
        syntax::parse(&path.text(), source)
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            blocks_have_scope: true,
            is_script: true,
            hoists_functions: true,
            last_definition_wins: false,
            overloads: Overloads::Never,
            marks: Marks::Expressions,
            receiver: Receiver::OfCall,
            methods_see_members: false,
            types_are_open: false,
            file_is_its_class: false,
            imports_builtins: false,
            shares_arguments: true,
            assignment_names_argument: false,
            equality_coerces: true,
            text_index_is_member: true,
            missing_fields_are_zero: false,
            numbers_compare_by_value: true,
            expected_type_error: Some("@ts-expect-error"),
        }
    }

    fn construct(&self, _: &str) -> Option<Construct> {
        None
    }

    fn inline_tests(&self) -> Option<&'static dyn InlineTests> {
        None
    }
}
