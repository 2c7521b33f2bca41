//! A project's own matchers and equality testers, which decide for every test that uses them.

use crate::engine::runner::Influence;
use crate::engine::runner::loaded_code::contains;
use crate::engine::syntax::{Kind, Node};

/// Records what each matcher of an `expect.extend` passes on, where one expression says that.
pub(super) fn extend(matchers: &Node, root: &Node, influence: &mut Influence) {
    for entry in &matchers.children {
        if let Some(verdict) = verdict(defined(entry.value(), root)) {
            influence.verdicts.insert(entry.key().text.clone(), verdict.clone());
        }
    }
}

fn verdict(matcher: &Node) -> Option<&Node> {
    let fails_otherwise =
        |it: &Node| it.kind == Kind::Throw || it.is_named("expect") || it.is_named("assert");
    let mut verdicts = matcher.descendants().filter(|it| it.key().text == "pass");
    let only = verdicts.next().filter(|_| verdicts.next().is_none())?;
    (!contains(matcher, fails_otherwise)).then(|| defined(only.value(), matcher))
}

/// What `node` stands for, if it is a name that `scope` gives one value.
fn defined<'a>(node: &'a Node, scope: &'a Node) -> &'a Node {
    let mut values = scope.descendants().filter_map(|it| match it.kind {
        _ if node.kind != Kind::Name => None,
        Kind::Function if it.text == node.text => Some(it),
        Kind::Declare | Kind::Assign if it.target() == node => Some(it.value()),
        _ => None,
    });
    values.next().filter(|_| values.next().is_none()).unwrap_or(node)
}

/// Whether an equality tester may say `true`, having seen no more of two values than their types.
pub(super) fn ignores_values(tester: &Node, root: &Node) -> bool {
    let tester = defined(tester, root);
    let count = |wanted: &dyn Fn(&Node) -> bool| {
        tester.body().descendants().filter(|it| wanted(it)).count()
    };
    let is_parameter = |node: &Node| {
        node.kind == Kind::Name
            && tester.parameters().iter().any(|it| contains(it, |it| it == node))
    };
    let asks_type = |it: &Node| match it.text.as_str() {
        "typeof" => is_parameter(it.operand()),
        "instanceof" => is_parameter(it.left()),
        _ => false,
    };
    count(&|it| it.kind == Kind::Constant && it.text == "true") > 0
        && count(&is_parameter) == count(&asks_type)
}
