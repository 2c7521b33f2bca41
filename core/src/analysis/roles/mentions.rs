//! Who uses the definitions of one file, in the baseline.

use core::cell::LazyCell;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::baseline::Baseline;
use super::signs::{Sign, Signs, add_used, is_named_for_helpers, names, own_definitions, signs};
use crate::base::path::ProjectPath;
use crate::engine::definitions::{Definition, Outline};
use crate::engine::imports::{module_words, module_words_from_the_end};
use crate::engine::language::Language;
use crate::engine::layout::{Use, Uses};
use crate::engine::library::{Parsed, Source};
use crate::engine::syntax::{Kind, Node, has_word};
use crate::engine::{Name, Role, room};
use crate::prelude::*;

#[derive(Default)]
pub(super) struct Mentions {
    in_tests: BTreeSet<String>,
    in_production: BTreeSet<String>,
    /// A test expects it to fail, and so is a test of it.
    expected_to_fail: BTreeSet<String>,
    /// A test takes its cases from it, or expects it of something else.
    as_cases: BTreeSet<String>,
    pub(super) users: BTreeSet<ProjectPath>,
    /// Production files that pass a definition on, or have helpers of their own that use one.
    pub(super) go_betweens: Uses,
    parsed: Vec<Parsed>,
}

impl Mentions {
    pub(super) fn find(
        baseline: &Baseline,
        language: &'static dyn Language,
        path: &ProjectPath,
        found: &Signs,
    ) -> Self {
        let (change, module) = (baseline.change, module_word(path));
        let is_script = language.semantics().is_script;
        let mut needles: Vec<_> = found.keys().copied().filter(|it| !is_nameless(it)).collect();
        needles.push(&module);
        let is_code = |other: &ProjectPath, role| {
            other != path
                && language.owns(other)
                && (role == Role::Source || baseline.is_test_code(other, role))
        };
        let (places, is_for_tests) = (module_words(path), is_named_for_helpers(path));
        let held = AtomicUsize::new(baseline.parsed.borrow().iter().map(Parsed::size).sum());
        let in_file = |(other, text): &(&ProjectPath, String)| {
            let (mut mentions, other) = (Self::default(), *other);
            let is_test_code = change.layout.role(other) != Role::Source;
            // A script must import what it uses. A test may do so through a package above the file.
            let may_import = match is_test_code {
                true => places.iter().any(|word| has_word(text, word)),
                false => has_word(text, &module),
            };
            let is_used =
                |name: &&str| has_word(text, if is_nameless(name) { &module } else { name });
            let used: Signs =
                found.iter().filter(|it| is_used(it.0)).map(|(a, b)| (*a, *b)).collect();
            let passes_all_on =
                |line: &str| line.contains('*') && line.contains("from") && has_word(line, &module);
            if is_script && !is_test_code && text.lines().any(passes_all_on) {
                mentions.go_betweens.entry(other.clone()).or_insert(Use::as_a(Role::Source));
            }
            // Set-up code hands the runner a whole module of matchers or hooks.
            let is_set_up =
                is_test_code || language.test_kit().clues.iter().any(|it| text.contains(it));
            let takes_all = |line: &str| {
                has_word(line, &module) && (line.contains("* as") || line.contains("require("))
            };
            if is_script && is_set_up && text.lines().any(takes_all) {
                let for_runner = found.iter().filter(|(_, sign)| **sign == Sign::UsesRunner);
                mentions.in_tests.extend(for_runner.map(|(name, _)| (*name).into()));
                mentions.users.insert(other.clone());
            }
            // A test that takes all of a module need not name what it uses, as with a trait.
            let opens_it = |line: &str| line.contains('*') && has_word(line, &module);
            if is_test_code && is_for_tests && text.lines().any(opens_it) {
                mentions.in_tests.extend(found.keys().map(|name| (*name).into()));
                mentions.users.insert(other.clone());
            }
            if used.is_empty() || (is_script && !may_import) {
                return mentions;
            }
            let Ok(tree) = language.parse(other, text) else {
                let side =
                    if is_test_code { &mut mentions.in_tests } else { &mut mentions.in_production };
                side.extend(used.keys().map(|name| (*name).into()));
                return mentions;
            };
            match is_test_code {
                true => mentions.add_tests(other, &[Definition { name: "", node: &tree }], &used),
                false => mentions.add_source(language, other, &tree, &used),
            }
            if change.layout.role(other) == Role::Test && change.file(other).is_none() {
                let source = Source::new(language, other, text.clone());
                let parsed = Parsed { source, tree, role: Role::Test };
                let fits = held.fetch_add(parsed.size(), Ordering::Relaxed) < room::FOR_FILES;
                mentions.parsed.extend(fits.then_some(parsed));
            }
            mentions
        };
        let files = change.map(&baseline.search(is_code, &needles), &in_file);
        let mut mentions = files.into_iter().fold(Self::default(), Self::and);
        baseline.parsed.borrow_mut().append(&mut mentions.parsed);
        if is_named_for_cases(&path.text()) {
            mentions.as_cases.extend(found.keys().map(|name| (*name).into()));
        }
        mentions
    }

    fn and(mut self, other: Self) -> Self {
        self.in_tests.extend(other.in_tests);
        self.in_production.extend(other.in_production);
        self.expected_to_fail.extend(other.expected_to_fail);
        self.as_cases.extend(other.as_cases);
        self.users.extend(other.users);
        self.go_betweens.extend(other.go_betweens);
        self.parsed.extend(other.parsed);
        self
    }

    pub(super) fn add_tests(&mut self, path: &ProjectPath, tests: &[Definition], found: &Signs) {
        let all = || tests.iter().flat_map(|test| test.node.descendants());
        let failing = LazyCell::new(|| Vec::from_iter(all().filter(|it| expects_failure(it))));
        let cases = LazyCell::new(|| {
            Vec::from_iter(all().flat_map(tables).chain(all().filter_map(expected_value)))
        });
        for &name in found.keys() {
            let has_it = |node: &&Node| Definition { name, node }.mentions(name);
            let is_own_module = is_nameless(name) && tests.iter().any(|it| it.name.is_empty());
            if !is_own_module && !tests.iter().any(|it| it.mentions(name)) {
                continue;
            }
            self.users.insert(path.clone());
            self.in_tests.insert(name.into());
            if failing.iter().any(|it| parts_that_fail(it).iter().any(|it| has_it(&it))) {
                self.expected_to_fail.insert(name.into());
            }
            if is_named_for_cases(name) || cases.iter().any(has_it) {
                self.as_cases.insert(name.into());
            }
        }
    }

    fn add_source(
        &mut self,
        language: &'static dyn Language,
        path: &ProjectPath,
        tree: &Node,
        used: &Signs,
    ) {
        let outline = Outline::new(language, tree);
        let (definitions, tests) = own_definitions(language, &outline);
        self.add_tests(path, &tests, used);
        let mut own = signs(&outline, &definitions);
        own.retain(|_, sign| *sign != Sign::IsTable);
        let mut passes_on = false;
        for (&name, &sign) in used {
            let is_export = |it: &&Definition| it.node.kind == Kind::Pair && !it.has_code();
            let users = definitions.iter().filter(|it| it.mentions(name) && !is_export(it));
            let (helpers, others): (Vec<&Definition>, Vec<_>) =
                users.partition(|it| own.contains_key(it.name));
            // A table or a default export that production code imports is its own, under any name.
            let is_taken = helpers.is_empty()
                && language.semantics().is_script
                && (sign == Sign::IsTable || (is_nameless(name) && own.is_empty()));
            if is_nameless(name) && sign == Sign::UsesRunner {
                self.in_tests.insert(name.into());
            } else if !others.is_empty() || is_taken {
                self.in_production.insert(name.into());
            } else if !helpers.is_empty() {
                self.in_tests.insert(name.into());
                self.as_cases.insert(name.into());
            }
            passes_on |=
                others.is_empty() && (!helpers.is_empty() || language.semantics().is_script);
        }
        if passes_on {
            add_used(&mut own, &definitions);
            let exports = used.keys().chain(own.keys()).copied();
            let used = Use { helpers: names(exports), ..Use::as_a(Role::Source) };
            self.go_betweens.insert(path.clone(), used);
        }
    }

    pub(super) fn by_tests(&self, name: &str) -> bool {
        self.in_tests.contains(name)
    }

    /// Whether a definition with this sign is a helper, for all that the other files show.
    pub(super) fn allow(&self, name: &str, sign: Sign) -> bool {
        !self.in_production.contains(name)
            && match sign {
                Sign::UsesRunner => true,
                Sign::OnlyAsserts => !self.expected_to_fail.contains(name),
                Sign::IsTable => self.as_cases.contains(name),
                Sign::ServesOthers => !self.by_tests(name),
            }
    }

    /// Whether the file is only what is being tested, as in a library of assertions.
    pub(super) fn are_its_own_tests(&self, path: &ProjectPath) -> bool {
        !self.users.is_empty() && self.users.iter().all(|test| is_test_of(test, path))
    }
}

/// Whether `test` is named after the file at `path`.
pub(in crate::analysis) fn is_test_of(test: &ProjectPath, path: &ProjectPath) -> bool {
    let (own, test) = (module_word(path).to_lowercase(), Name::of(test).stem.to_lowercase());
    let rest = test.replacen(&own, "", 1);
    rest != test && matches!(rest.trim_matches(['_', '.', '-']), "test" | "tests" | "spec" | "")
}

/// The word by which other files import this one.
pub(in crate::analysis) fn module_word(path: &ProjectPath) -> String {
    module_words_from_the_end(&path.text()).next().unwrap_or_else(|| Name::of(path).stem).into()
}

/// The files with tests that name one of a module's `definitions`.
pub(super) fn users_of_module(
    baseline: &Baseline,
    path: &ProjectPath,
    definitions: &BTreeSet<String>,
) -> BTreeSet<ProjectPath> {
    let Some(language) = baseline.change.layout.language(path) else { return BTreeSet::new() };
    let may_have_tests = |other: &ProjectPath, role| {
        language.owns(other)
            && (role == Role::Test || (role == Role::Source && language.inline_tests().is_some()))
    };
    let needles: Vec<_> = definitions.iter().map(String::as_str).collect();
    let mut found = baseline.search(may_have_tests, &needles);
    found.retain(|(other, text)| *other != path && needles.iter().any(|it| has_word(text, it)));
    found.into_iter().map(|(path, _)| path.clone()).collect()
}

/// A default export, or what a file does as it is loaded.
fn is_nameless(name: &str) -> bool {
    matches!(name, "" | "default")
}

pub(super) fn is_named_for_cases(name: &str) -> bool {
    let lower = name.to_lowercase();
    ["expected", "golden", "cases", "fixture"].iter().any(|word| lower.contains(word))
}

/// What expects the error does not raise it.
fn parts_that_fail(node: &Node) -> &[Node] {
    match node.kind {
        Kind::With => core::slice::from_ref(node.body()),
        Kind::Call if node.callee().kind == Kind::Name => node.arguments(),
        _ => core::slice::from_ref(node),
    }
}

/// Whether the code inside `node` must fail for the test to pass.
fn expects_failure(node: &Node) -> bool {
    let says_so = |part: &Node| {
        let word = part.text.to_lowercase();
        matches!(part.kind, Kind::Name | Kind::Member)
            && ["raises", "throw", "panic", "rejects", "catch_unwind"]
                .iter()
                .any(|it| word.contains(it))
    };
    match node.kind {
        Kind::Call => says_so(node.callee()),
        Kind::With => node.managers().iter().flat_map(Node::descendants).any(says_so),
        Kind::Function => node.mark_parts().any(says_so),
        Kind::Try => !node.handlers().is_empty(),
        _ => false,
    }
}

/// Where `node` takes the rows from that it declares tests for.
fn tables(node: &Node) -> &[Node] {
    match node.kind {
        Kind::Function => node.marks(),
        Kind::Call if matches!(node.callee().text.as_str(), "each" | "for") => node.arguments(),
        _ => &[],
    }
}

/// What `node` expects, if it compares that with something that is not written out.
fn expected_value(node: &Node) -> Option<&Node> {
    let name = node.callee().text.to_lowercase();
    let compares = name.contains("equal") || name.contains("assert_eq") || name == "tobe";
    let (actual, expected) = match (node.kind, node.arguments()) {
        (Kind::Assert, _) if node.condition().text == "==" => {
            (node.condition().left(), node.condition().right())
        }
        (Kind::Call, [expected]) if compares => (node.receiver().arguments().first()?, expected),
        (Kind::Call, [actual, expected, ..]) if compares => (actual, expected),
        _ => return None,
    };
    let is_worked_out = matches!(actual.kind, Kind::Call | Kind::Await | Kind::Name | Kind::Member);
    (is_worked_out && matches!(expected.kind, Kind::Name | Kind::Member | Kind::Index))
        .then_some(expected)
}
