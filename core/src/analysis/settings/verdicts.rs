//! Whether one condition lets more pass than another.

use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node};

/// Larger conditions are not compared, since each part is tried against each.
const MAX_NODES: usize = 96;

pub(super) fn is_weaker(old: &Node, new: &Node) -> bool {
    let is_small = |node: &Node| node.descendants().nth(MAX_NODES).is_none();
    is_true(new) && !is_true(old)
        || (is_small(old) && is_small(new) && implies(old, new) && !implies(new, old))
}

fn is_true(node: &Node) -> bool {
    node.kind == Kind::Constant && node.text == "true"
}

fn implies(given: &Node, claim: &Node) -> bool {
    let is = |node: &Node, operators| node.kind == Kind::Binary && listed(operators, &node.text);
    let sides = |node| [Node::left(node), Node::right(node)].into_iter();
    match () {
        () if given == claim || is_true(claim) => true,
        () if is(claim, "&&") => sides(claim).all(|part| implies(given, part)),
        () if is(given, "||") => sides(given).all(|part| implies(part, claim)),
        () if is(given, "&&") && sides(given).any(|part| part == claim) => true,
        () if is(claim, "||") => sides(claim).any(|part| implies(given, part)),
        () if is(given, "&&") => sides(given).any(|part| implies(part, claim)),
        () => {
            given.children == claim.children
                && ((is(given, "=== == >") && is(claim, ">="))
                    || (is(given, "=== == <") && is(claim, "<=")))
        }
    }
}
