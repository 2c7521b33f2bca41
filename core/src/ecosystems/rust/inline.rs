//! The tests and doctests that stand in production files.

use core::ops::Range;

use super::Rust;
use super::syntax::{self, TEST_CODE};
use crate::base::text::edited;
use crate::engine::language::InlineTests;
use crate::engine::library::Parsed;
use crate::engine::syntax::{Kind, Node, Span, SyntaxError};
use crate::prelude::*;

impl InlineTests for Rust {
    fn parse(&self, source: &str) -> Result<Node, SyntaxError> {
        syntax::parse_test_items(source)
    }

    /// All from the first attribute that mentions tests, and above that what can reach them from there.
    fn relevant_lines<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let is_for_tests = |line: &str| {
            (line.contains("#[") || line.contains("#![") || line.contains("mod "))
                && line.contains("test")
        };
        let lines: Vec<_> = text.lines().map(str::trim).collect();
        let (above, below) =
            lines.split_at(lines.iter().position(|line| is_for_tests(line)).unwrap_or(lines.len()));
        let has_examples = text.contains("```") || text.contains("~~~");
        let reaches = |line: &&&str| {
            let is_documentation = line.starts_with("///") || line.starts_with("//!");
            let signs = ["#[", "#![", "/*", "macro_rules", "use ", "r#\""];
            (has_examples && is_documentation)
                || (!below.is_empty() && signs.iter().any(|it| line.contains(it)))
        };
        above.iter().filter(reaches).chain(below).copied().collect()
    }

    fn restore(
        &self,
        old: &Parsed,
        new: &Parsed,
        follow: &dyn Fn(&str) -> String,
    ) -> Option<String> {
        let source = &new.source.text;
        let followed = |item: &Node| follow(item.span.text(&old.source.text));
        let mut edits = Vec::new();
        swap_items(&[&old.tree], &[(&new.tree, source.len())], &followed, &mut edits);

        // An example needs only some item to hang on.
        let kept: Vec<_> = new.tree.descendants().filter(|it| it.has_mark("doctest")).collect();
        let lost = old.tree.descendants().filter(|it| it.has_mark("doctest") && !kept.contains(it));
        for (number, example) in lost.enumerate() {
            let comment = format!("\n{}", followed(example)).replace("//!", "///");
            let item = format!("{comment}\n#[cfg(doctest)]\npub struct BaselineExample{number};\n");
            edits.push((source.len()..source.len(), item));
        }
        edits.first()?;
        edited(source, edits)
    }

    /// It does not where a macro declares the test amid production code, or where its module is gone.
    fn restores(&self, old: &Node, new: &Node, span: Span) -> bool {
        let holds = |item: &&Node| item.span.start <= span.start && span.end <= item.span.end;
        let is_inside = |module: &Node| {
            let mut namesakes = new.children.iter().filter(|it| it.text == module.text);
            module.kind == Kind::Module
                && namesakes.any(|it| self.restores(module.body(), it.body(), span))
        };
        let is_example = old.descendants().filter(holds).any(|item| item.has_mark("doctest"));
        is_example || old.children.iter().filter(holds).any(|it| is_test_code(it) || is_inside(it))
    }
}

fn is_test_code(item: &Node) -> bool {
    item.has_mark(TEST_CODE)
}

/// `old` and `new` are the bodies of one module, or of the `impl` blocks of one type. Each new one
/// comes with the place where its text ends.
fn swap_items(
    old: &[&Node],
    new: &[(&Node, usize)],
    text: &dyn Fn(&Node) -> String,
    edits: &mut Vec<(Range<usize>, String)>,
) {
    let has_body = |item: &&Node| item.kind == Kind::Module && !item.body().is_absent();
    let (baseline, others): (Vec<_>, Vec<_>) =
        old.iter().flat_map(|body| &body.children).partition(|item| is_test_code(item));
    let (candidate, new_others): (Vec<_>, Vec<_>) =
        new.iter().flat_map(|(body, _)| &body.children).partition(|item| is_test_code(item));
    let mut modules: BTreeMap<&str, (Vec<_>, Vec<_>)> = BTreeMap::new();
    for module in others.into_iter().filter(has_body) {
        modules.entry(&module.text).or_default().0.push(module.body());
    }
    for module in new_others.into_iter().filter(has_body) {
        let closing_brace = module.span.range().end.saturating_sub(1);
        modules.entry(&module.text).or_default().1.push((module.body(), closing_brace));
    }
    modules.values().for_each(|(old, new)| swap_items(old, new, text, edits));

    let with_tests = new.iter().find(|(body, _)| body.children.iter().any(is_test_code));
    let Some(&(_, end)) = with_tests.or(new.first()) else { return };
    if baseline == candidate || baseline.is_empty() {
        return;
    }
    // What production code has for its tests' sake, such as a helper module, stays if it is new.
    let is_replaced = |item: &&Node| {
        let is_namesake = |old: &&Node| old.text == item.text && !old.text.is_empty();
        item.descendants().any(|it| it.kind == Kind::Function && it.has_mark("test"))
            || baseline.iter().any(|old| old == item || is_namesake(old))
    };
    // What is the same stays where it is, since a macro must be defined above its uses.
    let replaced =
        candidate.iter().copied().filter(is_replaced).filter(|it| !baseline.contains(it));
    edits.extend(replaced.map(|item| (item.span.range(), String::new())));
    let lost = baseline.iter().filter(|item| !candidate.contains(item));
    edits.extend(lost.map(|item| (end..end, format!("\n{}\n", text(item)))));
}
