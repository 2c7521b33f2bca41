//! How Ruby runs.

use super::{Ruby, syntax};
use crate::base::path::ProjectPath;
use crate::engine::language::{
    Construct, InlineTests, Marks, Overloads, Receiver, Semantics, Syntax,
};
use crate::engine::syntax::{Node, SyntaxError};

impl Syntax for Ruby {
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
            marks: Marks::Attributes { quoted: &[] },
            receiver: Receiver::OfSuite,
            methods_see_members: true,
            // The parts of a class that one file opens twice are joined as it is parsed.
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
        matches!(
            label,
            "alias" | "undef" | "begin_block" | "end_block" | "test_pattern" | "match_pattern"
        )
        .then_some(Construct::Action)
    }

    fn inline_tests(&self) -> Option<&'static dyn InlineTests> {
        None
    }
}
