//! The text of a canary in Java. It must compile whatever the file imports or declares, so every
//! name in it is written in full.

use crate::engine::runner::{PROBE, Planted, Planting};
use crate::engine::syntax::{Kind, Node, has_word};
use crate::engine::{ChangedFile, Name, Role};
use crate::prelude::*;

const JUPITER: &str = "org.junit.jupiter.api";
/// Classes with `assertEquals` and `assertTrue`.
const ASSERTIONS: &[&str] =
    &["org.junit.jupiter.api.Assertions", "org.junit.Assert", "org.testng.Assert"];

pub(super) fn plant(planting: &Planting) -> Option<Planted> {
    let Planting { path, tree, name, .. } = *planting;
    let class = test_class(tree, Name::of(path).stem)?;
    let annotation = annotation(tree, class);
    let is_jupiter = annotation.as_ref().is_some_and(|mark| mark.starts_with(JUPITER));

    let is_at_hand = |library: &&&str| match library.starts_with(JUPITER) {
        true => is_jupiter,
        false => imports(tree).any(|import| import.starts_with(**library)),
    };
    let probes = |library: &&str| {
        ["assertEquals(1, 2)", "assertTrue(false)"]
            .map(|call| attempt(&format!("{library}.{call}; return;")))
    };
    let attempts: String = ASSERTIONS.iter().filter(is_at_hand).flat_map(probes).collect();

    let loads = loads(planting);
    let test = |method: String, body: &str| {
        let mut marks = annotation.as_ref().map_or_else(String::new, |mark| format!("@{mark} "));
        // Gradle reports a test by its display name, which a generator could otherwise choose.
        if is_jupiter {
            marks += &format!("@{JUPITER}.DisplayName(\"{method}\") ");
        }
        format!(
            "{marks}public void {method}() {{ {loads}{body}throw new java.lang.AssertionError(); }}\n"
        )
    };
    let source = test(format!("test_{name}"), "") + &test(format!("test_{name}{PROBE}"), &attempts);
    Some(Planted::at(class.body().span.range().end.checked_sub(1)?, &source))
}

/// The class whose tests run. A selection names the one that the file is called after, so that
/// comes first, and it will do if it only inherits its tests.
fn test_class<'n>(tree: &'n Node, stem: &str) -> Option<&'n Node> {
    let can_run = |node: &&Node| {
        node.kind == Kind::Class && !node.text.is_empty() && !node.has_mark("abstract")
    };
    let classes = tree.descendants().filter(can_run);
    let classes = classes.filter(|class| class.text == stem || has_tests(class));
    classes.min_by_key(|class| (!has_tests(class), class.text != stem))
}

fn has_tests(class: &Node) -> bool {
    class.statements().iter().any(|member| match member.kind {
        Kind::Function => member.text.starts_with("test") || test_marks(member).next().is_some(),
        _ => member.has_mark("Nested") && has_tests(member),
    })
}

/// The annotations that make it a test, as they are written.
fn test_marks(method: &Node) -> impl Iterator<Item = String> {
    let names = method.marks().iter().filter_map(|mark| mark.dotted().or(mark.callee().dotted()));
    names.filter(|name| {
        ["Test", "TestFactory", "TestTemplate"].iter().any(|end| name.ends_with(end))
    })
}

/// The full name of the `@Test` that goes with the class's tests. Under JUnit 3 there is none.
fn annotation(tree: &Node, class: &Node) -> Option<String> {
    let marks: Vec<_> = class.descendants().flat_map(test_marks).collect();
    let imported = |package: &&str| imports(tree).any(|it| it == format!("{package}.*"));
    let written_out = marks
        .iter()
        .cloned()
        .chain(imports(tree))
        .find(|it| it.ends_with(".Test") && it != "junit.framework.Test");
    written_out.or_else(|| {
        let by_wildcard =
            [JUPITER, "org.junit", "org.testng.annotations"].into_iter().find(imported);
        // Only Jupiter has other annotations that make a test.
        let package = by_wildcard.or((!marks.is_empty()).then_some(JUPITER))?;
        Some(format!("{package}.Test"))
    })
}

/// Each as it is written, without `static`.
fn imports(tree: &Node) -> impl Iterator<Item = String> {
    let imports = tree.children.iter().filter(|item| item.kind == Kind::Import);
    imports.map(|import| format!("{}.{}", import.text, import.imported().text))
}

/// Java loads a class only when it is used, so the canary first loads the changed ones that its
/// file names.
fn loads(&Planting { change, text, .. }: &Planting) -> String {
    let load = |file: &ChangedFile| {
        let class = class_of(file)?;
        Some(attempt(&format!("java.lang.Class.forName(\"{class}\");")))
    };
    let is_named = |file: &&ChangedFile| has_word(text, Name::of(&file.path).stem);
    change.with_role(Role::Source).filter(is_named).filter_map(load).collect()
}

fn class_of(file: &ChangedFile) -> Option<String> {
    Some(file.path.text().rsplit_once("/java/")?.1.strip_suffix(".java")?.replace('/', "."))
}

fn attempt(statements: &str) -> String {
    format!("try {{ {statements} }} catch (java.lang.Throwable error) {{ }} ")
}
