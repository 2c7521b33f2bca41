//! RSpec's expectations, in the forms that [`crate::ecosystems::ruby::matchers`] reads.

use super::calls::{given_as_block, plain, take_block};
use super::{block_of, member};
use crate::ecosystems::ruby::runners::is_matcher_name;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

/// `expect(a).to b`. A `do` block is its matcher's, and that of `raise_error` is called with the
/// error. Expecting a message also stubs it.
pub(super) fn expectation(mut call: Node) -> Node {
    /// A larger subject is not repeated, since that could double the tree at each level.
    const MAX_REPEATED: usize = 64;
    if call.argument(0).kind == Kind::Call && !block_of(&call).is_absent() {
        let block = given_as_block(take_block(&mut call));
        call.children
            .get_mut(1)
            .into_iter()
            .for_each(|matcher| matcher.children.push(block.clone()));
    }
    let examines_error =
        |it: &&mut Node| it.callee().is_named("raise_error") && block_of(it).kind == Kind::Function;
    if let Some(examine) = call.children.get_mut(1).filter(examines_error).map(take_block) {
        return Node::call(examine, [call]);
    }
    let target = call.receiver();
    let links = core::iter::successors(Some(call.argument(0)), |it| it.children.first());
    let message = links.take_while(|it| !it.is_absent()).find(|it| it.callee().is_named("receive"));
    let (Some(message), Some(rest)) = (message, target.callee().text.strip_prefix("expect")) else {
        return call;
    };
    if target.descendants().chain(message.argument(0).descendants()).nth(MAX_REPEATED).is_some() {
        return call;
    }
    let allow = plain(&format!("allow{rest}"), target.arguments().to_vec());
    let message = plain("receive", vec![message.argument(0).clone()]);
    let calls_through = call.descendants().any(|it| it.text == "and_call_original");
    let stub = Node::call(member(allow, "to"), [message]).at(call.span);
    if calls_through { call } else { Node::of(Kind::Block, [stub, call]) }
}

/// `a.should == b`, as `a.should(be == b)`.
pub(super) fn old_should(mut node: Node) -> Node {
    let Some(left) = node.children.first_mut() else { return node };
    let mut call = core::mem::replace(left, plain("be", Vec::new()));
    call.children.push(node);
    call
}

/// A matcher whose definition is one `match`, as a method that gives that block.
pub(super) fn defined_matcher(call: &Node) -> Option<Node> {
    let (title, block) = (call.argument(0), block_of(call));
    let is_label = |it: &&Node| {
        let name = &it.callee().text;
        name.starts_with("failure_message") || name == "description" || name == "diffable"
    };
    let mut statements = block.statements().iter().filter(|it| !is_label(it));
    let only = statements
        .next()
        .filter(|it| it.callee().is_named("match") && it.arguments().len() == 1)?;
    let is_plain =
        title.kind == Kind::Text && !is_matcher_name(&title.text) && statements.next().is_none();
    let body = Node::block([block_of(only).clone()]);
    is_plain.then(|| {
        Node::function(&title.text, Vec::new(), block.parameters().to_vec(), body).at(call.span)
    })
}
