//! How a language declares tests, and what its runners give them.

use super::Skip;
use crate::base::path::ProjectPath;
use crate::engine::Edition;
use crate::engine::claim::Claim;
use crate::engine::model::Cause;
use crate::engine::syntax::Node;
use crate::engine::term::Term;
use crate::prelude::*;

pub(crate) trait Declarations {
    fn conventions(&self) -> &'static Conventions;

    /// What a decorator, attribute or annotation means. `None` if it is unknown.
    fn mark(&self, mark: &Term, edition: Edition) -> Option<Vec<Mark>>;

    /// Whether a function is meant as a test.
    fn is_test(&self, function: &Definition) -> bool;

    /// Whether the runner passes over a function although it is meant as a test.
    fn is_passed_over(&self, test: &Node) -> bool;

    /// Whether calling a test only makes a coroutine, which it takes a plugin to run.
    fn needs_plugin(&self, test: &Node) -> bool;

    /// A mark that this function puts on every test of its class.
    fn lent_mark(&self, function: &Definition) -> Option<Term>;

    /// Whether the runner looks for tests in a class.
    fn collects(&self, class: &Class) -> bool;

    /// What must hold for the runner to read a file, going by its name.
    fn file_condition(&self, path: &ProjectPath) -> Option<Claim>;

    /// The name of the test that a macro declares when it stands among a file's items.
    fn macro_test<'n>(&self, call: &'n Node) -> Option<&'n str>;

    /// `None` if tests are not declared by calls.
    fn blocks(&self) -> Option<&'static dyn Blocks>;

    /// What the runner passes for a parameter of a test, hook or fixture.
    fn argument(&self, parameter: &Node) -> Argument;

    /// The values that a parameter lists for itself. The test runs once with each.
    fn listed_values<'n>(&self, parameter: &'n Node) -> Option<&'n [Node]>;

    /// The cells and the marks of a table's row, if it is written with marks of its own.
    fn marked_row(&self, row: &Term) -> Option<(Vec<Term>, Vec<Term>)>;

    /// Whether an item of a file takes effect in tests that do not name it.
    fn is_automatic(&self, item: &Node) -> bool;

    /// Whether an item declares tests and does nothing to the others.
    fn only_declares_tests(&self, item: &Node) -> bool;

    /// A quick guess at the name of the test that starts on `line`, or of the function that
    /// declares it. `marked` is that line with the marks above it. A wrong guess only costs time.
    fn test_on_line<'t>(&self, marked: &str, line: &'t str) -> Option<&'t str>;
}

/// What the language's runners go by.
pub(crate) struct Conventions {
    /// Functions that run before the tests of their class or file, by their names alone.
    pub(crate) set_up: &'static [&'static str],
    pub(crate) tear_down: &'static [&'static str],
    /// How the names start that only the runner uses.
    pub(crate) test_prefixes: &'static [&'static str],
    /// A variable that holds marks for the tests of its class or file.
    pub(crate) marks_variable: Option<&'static str>,
    /// A variable or attribute that hides a function, class or file from the runner when false.
    pub(crate) switch_variable: Option<&'static str>,
    /// One that skips the tests of its class when true.
    pub(crate) skip_variable: Option<&'static str>,
    /// The types of what the runner hands a test.
    pub(crate) harness_types: &'static [&'static str],
    /// What a test may take if it names no limit, in milliseconds.
    pub(crate) time_limit: Option<f64>,
    /// A class runs the tests of its bases too.
    pub(crate) inherits_tests: bool,
    /// Tests in a helper's file count as that file's, and not only where they are inherited.
    pub(crate) helpers_hold_tests: bool,
    /// Each subtest is a result of its own in a report.
    pub(crate) reports_subtests: bool,
    /// Marking a test to fail is how it asserts an error, and so is no skip.
    pub(crate) expected_failure_asserts: bool,
    /// The shortest function: what stands before its name, and after its `()`.
    pub(crate) empty_function: (&'static str, &'static str),
}

impl Conventions {
    /// Whether the runner gives a variable of this name a known meaning.
    pub(crate) fn reads_variable(&self, name: &str) -> bool {
        [self.marks_variable, self.switch_variable, self.skip_variable].contains(&Some(name))
    }
}

#[derive(Clone)]
pub(crate) enum Mark {
    /// Declares a test.
    Test,
    Doctest,
    /// The test counts only while this holds.
    Guard(Cause, Claim),
    /// The test passes by raising this class of error, with this message.
    Throws(Term, Term),
    /// In milliseconds.
    Timeout(f64),
    /// Runs the test for each row. Without names, the values go to its parameters in order.
    Table {
        names: Vec<String>,
        rows: Term,
    },
    /// Adds these rows to the test's one table.
    Rows(Vec<Term>),
    /// Takes rows from the method of this name, or of the test's own.
    RowsFrom(Option<String>),
    Fixture {
        /// The name that tests ask for it by, if not its own.
        name: Option<String>,
        is_automatic: bool,
        values: Option<Term>,
    },
    Uses(Vec<Term>),
    SetUp,
    TearDown,
    /// Nothing that is known. It counts as a step of the test.
    Other(Term),
}

/// A function of the test side.
pub(crate) struct Definition<'a> {
    /// Without the type that it is a method of.
    pub(crate) name: &'a str,
    pub(crate) node: &'a Node,
    pub(crate) marks: Vec<Mark>,
    /// The tree of its whole file.
    pub(crate) file: &'a Node,
}

/// A class of the test side.
pub(crate) struct Class<'a> {
    pub(crate) name: &'a str,
    pub(crate) is_nested: bool,
    /// The names of its marks.
    pub(crate) marks: Vec<&'a str>,
    /// The names of the classes outside the test side that it inherits from, at any remove.
    pub(crate) bases: Vec<&'a str>,
    pub(crate) members: &'a BTreeMap<String, Term>,
}

pub(crate) enum Argument {
    /// The object of the test's class.
    Instance,
    /// What the runner hands a test, such as `t` or `done`.
    Harness,
    /// The object of the test's class, which also serves as its harness.
    Suite,
    /// The next cell of the row, after this conversion to the parameter's type.
    Cell(fn(cell: &Term, shape: &str) -> Term),
    /// The cell or the fixture that has the parameter's name.
    Named,
    /// An object that holds the row of the running fixture, in this field.
    FixtureRow(&'static str),
}

/// Tests that are declared by calls, as in `it("adds", () => …)`.
pub(crate) trait Blocks {
    fn declaration(&self, call: &CallSite) -> Option<Declaration>;

    /// Whether the last argument of such a call is a test's body, even inside a wrapper.
    fn takes_body(&self, callee: &Term) -> bool;
}

/// A call of something that the test side does not define.
pub(crate) struct CallSite<'a, 'n> {
    pub(crate) callee: &'a Term,
    pub(crate) arguments: &'a [Term],
    pub(crate) is_in_test: bool,
    pub(crate) is_in_callback: bool,
    /// The last argument is a function inside a library's wrapper.
    pub(crate) is_wrapped: bool,
    pub(crate) edition: Edition,
    /// The code of a value that is a function of the test side.
    pub(crate) code_of: &'a dyn Fn(&Term) -> Option<&'n Node>,
}

pub(crate) enum Declaration {
    Test(Block),
    Suite(Block),
    SetUp(Term),
    TearDown(Term),
    /// The suite or class that is being declared gets the members of this one.
    Mixin(Term),
    /// In milliseconds, for the running test or the enclosing suite.
    TimeLimit(f64),
    /// In milliseconds, for the test that was just declared.
    TimeLimitOfLast(f64),
    /// It declares nothing yet, and gives this for a further call.
    Partial(Term),
    /// It calls `declarer` if `condition` holds.
    Conditional {
        condition: Term,
        declarer: Term,
    },
}

impl Declaration {
    /// The name of what declaring a test gives, on which more may be called.
    pub(crate) const RESULT: &str = "<declared>";
}

/// A test or a suite, as its call describes it.
pub(crate) struct Block {
    pub(crate) title: String,
    pub(crate) skips: Vec<Skip>,
    pub(crate) is_focused: bool,
    /// In milliseconds.
    pub(crate) limit: Option<f64>,
    /// A table, and whether a row that is a list is spread over the parameters.
    pub(crate) rows: Option<(Term, bool)>,
    pub(crate) body: Option<Term>,
    /// Its options and modifiers that nothing above stands for.
    pub(crate) unread: Vec<Term>,
    /// What the body is given after the runner's context.
    pub(crate) inputs: Vec<Term>,
}
