//! What makes a test in Go.

use super::Go;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::name_on_line;
use crate::engine::Edition;
use crate::engine::claim::Claim;
use crate::engine::language::{
    Argument, Blocks, Class, Conventions, Declarations, Definition, Mark,
};
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

impl Declarations for Go {
    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            // The first two are testify's. A `setup` is called by `TestMain`, which is not followed.
            set_up: &["SetupSuite", "SetupTest", "setup", "setUp"],
            tear_down: &["TearDownTest", "tearDown"],
            test_prefixes: &["test_", "Test"],
            marks_variable: None,
            switch_variable: None,
            skip_variable: None,
            harness_types: &["testing.T", "testing.TB", "testing.F"],
            time_limit: None,
            inherits_tests: true,
            helpers_hold_tests: false,
            reports_subtests: true,
            expected_failure_asserts: false,
            empty_function: ("func", "{}"),
        }
    }

    /// The only mark is a file's build constraint.
    fn mark(&self, mark: &Term, _: Edition) -> Option<Vec<Mark>> {
        Some(build_constraints(&mark.argument(0).text))
    }

    fn is_test(&self, function: &Definition) -> bool {
        let rest =
            ["Test", "Fuzz", "Example"].iter().find_map(|start| function.name.strip_prefix(start));
        rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
            && function.name != "TestMain"
    }

    fn is_passed_over(&self, _: &Node) -> bool {
        false
    }

    fn needs_plugin(&self, _: &Node) -> bool {
        false
    }

    fn lent_mark(&self, _: &Definition) -> Option<Term> {
        None
    }

    fn collects(&self, _: &Class) -> bool {
        true
    }

    fn file_condition(&self, path: &ProjectPath) -> Option<Claim> {
        system_in_name(&path.text())
    }

    fn macro_test<'n>(&self, _: &'n Node) -> Option<&'n str> {
        None
    }

    fn blocks(&self) -> Option<&'static dyn Blocks> {
        None
    }

    fn argument(&self, parameter: &Node) -> Argument {
        if parameter.text.starts_with("testing.") { Argument::Harness } else { Argument::Suite }
    }

    fn listed_values<'n>(&self, _: &'n Node) -> Option<&'n [Node]> {
        None
    }

    fn marked_row(&self, _: &Term) -> Option<(Vec<Term>, Vec<Term>)> {
        None
    }

    fn is_automatic(&self, _: &Node) -> bool {
        false
    }

    fn only_declares_tests(&self, item: &Node) -> bool {
        item.kind == Kind::Function && is_test_name(&item.text)
    }

    fn test_on_line<'t>(&self, _: &str, line: &'t str) -> Option<&'t str> {
        line.starts_with("func ").then(|| name_on_line(line))?.filter(|name| is_test_name(name))
    }
}

fn is_test_name(name: &str) -> bool {
    name.starts_with("Test") && name != "TestMain"
}

/// A constraint without parentheses is read; any other must stay as it is.
fn build_constraints(written: &str) -> Vec<Mark> {
    let tag = |tag: &str| {
        let name = tag.trim_start_matches('!');
        Claim::of(&if name == "ignore" { Term::boolean(false) } else { Term::name(name) })
            .negate_if(name != tag)
    };
    let holds = match written.contains(['(', ',']) {
        true => tag(written),
        false => {
            Claim::all(written.split("||").map(|all| Claim::all(all.split("&&").map(tag)).not()))
                .not()
        }
    };
    vec![Mark::Guard(Cause::NotCollected, holds)]
}

/// The system that a file's name restricts it to.
fn system_in_name(file_name: &str) -> Option<Claim> {
    const SYSTEMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 \
        solaris wasip1 windows 386 amd64 arm arm64 mips mips64 ppc64 ppc64le riscv64 s390x wasm";
    let (_, last) = file_name.strip_suffix("_test.go")?.rsplit_once('_')?;
    SYSTEMS.split(' ').any(|system| system == last).then(|| Claim::of(&Term::name(last)))
}
