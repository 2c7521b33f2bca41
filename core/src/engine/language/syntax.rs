//! How a language is parsed, and what its constructs do.

use crate::base::path::ProjectPath;
use crate::engine::library::Parsed;
use crate::engine::syntax::{Node, Span, SyntaxError};
use crate::prelude::*;

pub(crate) trait Syntax {
    /// Lowers a whole file into a block.
    fn parse(&self, path: &ProjectPath, source: &str) -> Result<Node, SyntaxError>;

    fn semantics(&self) -> &'static Semantics;

    /// What a node with no kind of its own does, by the label that [`Self::parse`] gave it.
    fn construct(&self, label: &str) -> Option<Construct>;

    /// `None` if production files hold no tests.
    fn inline_tests(&self) -> Option<&'static dyn InlineTests>;
}

/// The rules by which code of the language runs.
pub(crate) struct Semantics {
    /// A name that is declared in a block ends with it.
    pub(crate) blocks_have_scope: bool,
    /// A file or class is run from top to bottom. Otherwise its items have no order.
    pub(crate) is_script: bool,
    /// A function can be called above its definition.
    pub(crate) hoists_functions: bool,
    /// A test or class that is defined again under its name is gone.
    pub(crate) last_definition_wins: bool,
    pub(crate) overloads: Overloads,
    pub(crate) marks: Marks,
    pub(crate) receiver: Receiver,
    /// A method can use the bare names of its class's other members.
    pub(crate) methods_see_members: bool,
    /// Methods can be added to a type outside its definition.
    pub(crate) types_are_open: bool,
    /// Importing a file gives the class that it is named after.
    pub(crate) file_is_its_class: bool,
    /// Functions that build plain values, such as lists, are imported like any other.
    pub(crate) imports_builtins: bool,
    /// A function can change a collection that it is given, with no sign of that in the call.
    pub(crate) shares_arguments: bool,
    /// `f(a = 1)` names an argument, and assigns nothing.
    pub(crate) assignment_names_argument: bool,
    /// `==` converts between types.
    pub(crate) equality_coerces: bool,
    /// `a["b"]` is `a.b`.
    pub(crate) text_index_is_member: bool,
    /// A field that a record's literal leaves out has its type's zero value.
    pub(crate) missing_fields_are_zero: bool,
    /// `1` and `1.0` are equal, so it does not matter which of them is expected.
    pub(crate) numbers_compare_by_value: bool,
    /// A comment with this asserts that the type checker refuses the code below it.
    pub(crate) expected_type_error: Option<&'static str>,
}

/// Whether several functions of one scope can have one name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overloads {
    Never,
    /// The text does not tell which of them a call means.
    Untold,
    /// The number of arguments narrows it down.
    ByCount,
}

/// What the marks on a definition are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marks {
    /// Expressions, each of which is called with the function and replaces it.
    Wrappers,
    /// Expressions that leave a function as it is.
    Expressions,
    /// Fixed names. The arguments are evaluated, unless the name starts with one of `quoted`.
    Attributes { quoted: &'static [&'static str] },
    /// Names of types. One that the tests define also stands for the marks on its definition.
    Annotations,
}

/// How a method gets its object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receiver {
    /// As its first parameter, unless it bears this mark.
    FirstParameter { unless: Option<&'static str> },
    /// As `this`, which a bare name also goes through, so a subclass can override what it means.
    OfClass,
    /// As `this`, which each call binds. Outside a method it is the runner's context.
    OfCall,
    /// As for [`Self::OfClass`], where each suite is also a class that extends the one around it.
    /// So a hook or helper finds the names of the suite whose test is running.
    OfSuite,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Construct {
    /// Its child runs before the function returns.
    Deferred,
    /// Its child runs beside the test.
    Concurrent,
    /// Its children are names of an outer scope, which may now be assigned.
    OuterNames,
    /// It removes a name, a member or an item.
    Deletion,
    /// A list, and then bounds between brackets.
    Slice,
    /// It is there for its effect.
    Action,
    /// It declares a member of a type, which its first child names.
    Member,
}

/// Tests that stand in production files.
pub(crate) trait InlineTests {
    /// Lowers only the test code of a file. Errors elsewhere do not matter.
    fn parse(&self, source: &str) -> Result<Node, SyntaxError>;

    /// The lines that could matter to the tests. While these stay the same, the file is not parsed.
    fn relevant_lines<'t>(&self, source: &'t str) -> Vec<&'t str>;

    /// The text of `new` with the tests of `old`, each of which goes through `follow`. `None` if
    /// it has them already.
    fn restore(
        &self,
        old: &Parsed,
        new: &Parsed,
        follow: &dyn Fn(&str) -> String,
    ) -> Option<String>;

    /// Whether [`Self::restore`] brings back the test at `span` of `old`.
    fn restores(&self, old: &Node, new: &Node, span: Span) -> bool;
}
