//! The names that JUnit shows for a test. Gradle reports these, and not the name of the method.

use crate::base::path::ProjectPath;
use crate::ecosystems::jvm::Java;
use crate::engine::Name;
use crate::engine::language::Syntax as _;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

/// For each annotation that makes rows, what it calls them unless it is given a `name`.
const ROWS: &[(&str, &str)] = &[
    ("ParameterizedTest", "[{index}] {arguments}"),
    ("RepeatedTest", "repetition {current} of {total}"),
];

/// Each has `${}` for the parts that differ from row to row.
pub(super) fn of(path: &ProjectPath, name: &str, source: &str) -> Vec<String> {
    if Name::of(path).extension != "java" {
        return Vec::new();
    }
    let is_annotated =
        source.contains("DisplayName") || ROWS.iter().any(|(mark, _)| source.contains(mark));
    let tree =
        is_annotated.then(|| Java.parse(path, &format!("class A {{ {source} }}")).ok()).flatten();
    let method = tree.iter().flat_map(Node::descendants).find(|node| node.kind == Kind::Function);
    let marks = method.map_or(&[][..], Node::marks);
    let mark =
        |name: &str| marks.iter().find(|mark| mark.text == name || mark.callee().text == name);

    let own = mark("DisplayName").and_then(|mark| text_of(mark, "value"));
    let rows = ROWS.iter().find_map(|&(annotation, usual)| {
        let pattern = text_of(mark(annotation)?, "name").unwrap_or(usual);
        Some(with_holes(&pattern.replace("{displayName}", own.unwrap_or("{displayName}"))))
    });
    // The generator `ReplaceUnderscores`, which a class or the whole project may choose.
    let generated = name.contains('_').then(|| name.replace('_', " "));
    own.map(String::from).into_iter().chain(rows).chain(generated).collect()
}

/// The argument `key` of an annotation, if it is written out. A lone `value` needs no key.
fn text_of<'n>(mark: &'n Node, key: &str) -> Option<&'n str> {
    let value = |argument: &'n Node| match argument.kind {
        Kind::Keyword => (argument.text == key).then(|| argument.value()),
        _ => (key == "value").then_some(argument),
    };
    let text = mark.arguments().iter().find_map(value).filter(|value| value.kind == Kind::Text)?;
    Some(text.text.trim())
}

/// A pattern of Java's `MessageFormat`, in which `''` is one quote.
fn with_holes(pattern: &str) -> String {
    let after_hole =
        |part: &str| part.split_once('}').map_or(part, |(_, rest)| rest).replace("''", "'");
    pattern.split('{').map(after_hole).collect::<Vec<_>>().join("${}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_goes_by_its_display_name_and_its_rows_by_their_pattern() {
        let path = "ATest.java".parse().unwrap();
        let titles = |marks: &str| of(&path, "adds", &format!("{marks} void adds() {{}}"));
        assert_eq!(titles(r#"@Test @DisplayName("adds up")"#), ["adds up"]);
        assert_eq!(titles("@ParameterizedTest @ValueSource(ints = 1)"), ["[${}] ${}"]);
        assert_eq!(titles("@RepeatedTest(3)"), ["repetition ${} of ${}"]);
        let named = r#"@DisplayName("sum") @ParameterizedTest(name = "{displayName}: ''{0}''")"#;
        assert_eq!(titles(named), ["sum", "sum: '${}'"]);
        assert!(titles("@Test").is_empty());
    }
}
