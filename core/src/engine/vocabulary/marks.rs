//! Decorators, attributes and annotations.

use super::root;
use crate::engine::claim::Claim;
use crate::engine::fold;
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, Language, TEST_CODE, words};
use crate::engine::term::{Term, option, positional};
use crate::prelude::*;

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
        is_automatic: bool,
        values: Option<Term>,
    },
    Uses(Vec<Term>),
    SetUp,
    TearDown,
    /// Nothing that is known. It counts as a step of the test.
    Other(Term),
}

/// Marks that make no difference to what a test asserts.
const HARMLESS: &[&str] = &[
    "async",
    "returns",
    "static",
    "private",
    "abstract",
    TEST_CODE,
    "staticmethod",
    "classmethod",
    "allow",
    "warn",
    "deny",
    "expect",
    "forbid",
    "doc",
    "inline",
    "derive",
    "track_caller",
    "must_use",
    "macro_use",
    "macro_export",
    "rustfmt",
    "DisplayName",
    "SuppressWarnings",
    "Override",
    "Deprecated",
    "Nested",
    "Order",
    "CanIgnoreReturnValue",
];

pub(crate) fn read(language: Language, mark: &Term) -> Vec<Mark> {
    let (name, arguments) = (mark.last_name(), mark.arguments());
    if HARMLESS.contains(&root(mark).last_name()) {
        return Vec::new();
    }
    let known = match language {
        Language::Python => python(name, arguments).map(|mark| vec![mark]),
        Language::Java => java(name, arguments),
        Language::Rust if root(mark).text == "case" => rust("case", arguments),
        Language::Rust => rust(name, arguments),
        Language::Go => Some(build_constraints(&mark.argument(0).text)),
        Language::JavaScript => None,
    };
    known.unwrap_or_else(|| vec![Mark::Other(mark.clone())])
}

fn skip_unless(holds: Claim) -> Mark {
    Mark::Guard(Cause::Skip, holds)
}

fn python(name: &str, arguments: &[Term]) -> Option<Mark> {
    let given = positional(arguments);
    let argument = |at: usize, name| option(arguments, name).or(given.get(at).cloned());
    // pytest evaluates a condition that is given as a string.
    let when =
        argument(0, "condition").map_or(Claim::constant(true), |condition| match condition.kind {
            Kind::Text => Claim::of(&Term::name(&condition.text)),
            _ => Claim::of(&condition),
        });
    Some(match name {
        "skip" => skip_unless(Claim::constant(false)),
        "skipif" | "skipIf" => skip_unless(when.not()),
        "skipUnless" => skip_unless(when),
        "xfail" | "expectedFailure" => Mark::Guard(Cause::ExpectedFailure, when.not()),
        "timeout" => Mark::Timeout(argument(0, "timeout")?.as_number()? * 1000.0),
        "parametrize" => {
            let names = argument(0, "argnames")?;
            let names = match names.items() {
                Some(items) => items.iter().map(|name| name.text.clone()).collect(),
                None => words(names.as_text()?).map(String::from).collect(),
            };
            Mark::Table { names, rows: argument(1, "argvalues")? }
        }
        "expand" => Mark::Table { names: Vec::new(), rows: given.first()?.clone() },
        "fixture" => {
            let is_automatic =
                option(arguments, "autouse").is_some_and(|it| fold::truth(&it) != Some(false));
            Mark::Fixture { is_automatic, values: option(arguments, "params") }
        }
        "usefixtures" => Mark::Uses(given),
        _ => return None,
    })
}

fn java(name: &str, arguments: &[Term]) -> Option<Vec<Mark>> {
    let value = option(arguments, "value").or(positional(arguments).first().cloned());
    let values = |value: Term| value.items().map_or_else(|| vec![value.clone()], <[Term]>::to_vec);
    let single =
        |values: Vec<Term>| Mark::Rows(values.into_iter().map(|it| Term::list([it])).collect());
    Some(vec![match name {
        "Test" | "ParameterizedTest" | "RepeatedTest" | "TestFactory" | "TestTemplate"
        | "Theory" => {
            let class = option(arguments, "expected").or(option(arguments, "expectedExceptions"));
            let limit = option(arguments, "timeout").and_then(|limit| limit.as_number());
            let enabled = option(arguments, "enabled").map(|it| skip_unless(Claim::of(&it)));
            let throws = class.map(|class| Mark::Throws(class, Term::nothing()));
            let rows =
                option(arguments, "dataProvider").map(|it| Mark::RowsFrom(Some(it.text.clone())));
            return Some(
                [Some(Mark::Test), throws, limit.map(Mark::Timeout), enabled, rows]
                    .into_iter()
                    .flatten()
                    .collect(),
            );
        }
        "Disabled" | "Ignore" => skip_unless(Claim::constant(false)),
        _ if name.starts_with("Disabled") || name.starts_with("Enabled") => {
            let mut terms = arguments.to_vec();
            terms.retain(|term| !term.is(Kind::Keyword, "disabledReason"));
            skip_unless(Claim::of(&Term::call(Term::name(name), &terms)))
        }
        "Timeout" => {
            let unit = match option(arguments, "unit").as_ref().map_or("SECONDS", Term::last_name) {
                "MILLISECONDS" => 1.0,
                "SECONDS" => 1e3,
                "MINUTES" => 6e4,
                "HOURS" => 36e5,
                _ => return None,
            };
            Mark::Timeout(value?.as_number()? * unit)
        }
        "Before" | "BeforeEach" | "BeforeAll" | "BeforeClass" | "BeforeMethod" => Mark::SetUp,
        "After" | "AfterEach" | "AfterAll" | "AfterClass" | "AfterMethod" => Mark::TearDown,
        "ValueSource" => single(values(arguments.first()?.value())),
        "NullSource" => single(vec![Term::null()]),
        "MethodSource" => Mark::RowsFrom(value.map(|name| name.text.clone())),
        "CsvSource" => {
            let delimiter = option(arguments, "delimiter").or(option(arguments, "delimiterString"));
            let delimiter = delimiter.as_ref().and_then(Term::as_text).unwrap_or(",");
            let texts = values(value.or(option(arguments, "textBlock"))?);
            let lines = texts.iter().map(Term::as_text).collect::<Option<Vec<_>>>()?;
            let lines = lines.into_iter().flat_map(str::lines).map(str::trim);
            let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            Mark::Rows(rows.map(|row| cells(row, delimiter)).collect())
        }
        _ => return None,
    }])
}

fn cells(row: &str, delimiter: &str) -> Term {
    let mut cells: Vec<String> = Vec::new();
    for piece in row.split(delimiter) {
        match cells.last_mut() {
            Some(open)
                if open.trim_start().starts_with('\'') && open.matches('\'').count() % 2 == 1 =>
            {
                open.extend([delimiter, piece]);
            }
            _ => cells.push(piece.into()),
        }
    }
    let cell = |cell: &String| match cell.trim() {
        "" => Term::null(),
        text => Term::string(
            text.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(text),
        ),
    };
    Term::list(cells.iter().map(cell).collect::<Vec<_>>())
}

fn rust(name: &str, arguments: &[Term]) -> Option<Vec<Mark>> {
    Some(vec![match name {
        "doctest" => Mark::Doctest,
        "test_case" | "case" => {
            // `test_case` may end in `; "name"`, which makes its last argument tokens.
            let value = |it: &Term| {
                if it.is(Kind::Other, "tokens") { without_label(it) } else { it.clone() }
            };
            let row = Term::list(arguments.iter().map(value).collect::<Vec<_>>());
            return Some(vec![Mark::Test, Mark::Rows(vec![row])]);
        }
        _ if name.ends_with("test") || name == "quickcheck" => Mark::Test,
        "ignore" | "no_run" => skip_unless(Claim::constant(false)),
        "should_panic" | "compile_fail" => {
            let message = arguments
                .first()
                .map(|it| if it.kind == Kind::Keyword { it.value() } else { it.clone() });
            let fails = Mark::Guard(Cause::ExpectedFailure, Claim::constant(false));
            return Some(vec![
                fails,
                Mark::Throws(Term::nothing(), message.unwrap_or_else(Term::nothing)),
            ]);
        }
        "timeout" => Mark::Timeout(fold::milliseconds(arguments.first()?)?),
        "fixture" => Mark::Fixture { is_automatic: false, values: None },
        "cfg" => Mark::Guard(Cause::NotCollected, configuration(arguments.first()?)),
        "cfg_attr" => {
            let (when, marks) = arguments.split_first()?;
            let when = configuration(when);
            let conditional = |mark| match mark {
                Mark::Guard(cause, holds) => {
                    vec![Mark::Guard(cause, Claim::all([when.clone(), holds.not()]).not())]
                }
                Mark::Test => vec![Mark::Test, Mark::Guard(Cause::NotCollected, when.clone())],
                _ => Vec::new(),
            };
            let marks = marks
                .iter()
                .map(|it| if it.kind == Kind::Keyword { Term::name(&it.text) } else { it.clone() });
            return Some(
                marks.flat_map(|mark| read(Language::Rust, &mark)).flat_map(conditional).collect(),
            );
        }
        _ => return None,
    }])
}

fn without_label(tokens: &Term) -> Term {
    match tokens.children.split(|token| token.is(Kind::Other, ";")).next() {
        Some([only]) => only.clone(),
        value => Term::other("tokens", value.unwrap_or_default()),
    }
}

/// What a `cfg` predicate asks for, in a test build.
pub(crate) fn configuration(predicate: &Term) -> Claim {
    let parts = predicate.arguments().iter().map(configuration);
    match (predicate.kind, predicate.last_name()) {
        (Kind::Name, "test") => Claim::constant(true),
        (Kind::Call, "all") => Claim::all(parts),
        (Kind::Call, "any") => Claim::all(parts.map(Claim::not)).not(),
        (Kind::Call, "not") => Claim::all(parts).not(),
        _ => Claim::of(predicate),
    }
}

/// A Go constraint without parentheses is read; any other must stay as it is.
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

/// The system that a Go file's name restricts it to.
pub(crate) fn system_in_name(file_name: &str) -> Option<Claim> {
    const SYSTEMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 \
        solaris wasip1 windows 386 amd64 arm arm64 mips mips64 ppc64 ppc64le riscv64 s390x wasm";
    let (_, last) = file_name.strip_suffix("_test.go")?.rsplit_once('_')?;
    SYSTEMS.split(' ').any(|system| system == last).then(|| Claim::of(&Term::name(last)))
}
