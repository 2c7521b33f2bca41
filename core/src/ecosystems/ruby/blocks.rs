//! Tests that are declared by calls: in RSpec, in minitest's specs, in Rails and in shoulda.

use super::Ruby;
use super::calls::{block, without_block};
use super::syntax::SHARED;
use crate::engine::fold;
use crate::engine::language::{Block, Blocks, CallSite, Declaration, Skip};
use crate::engine::model::Cause;
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::{Link, Term, option};
use crate::prelude::*;

const TESTS: &str = "it specify example scenario test should its focus fit fspecify fexample \
    fscenario xit xspecify xexample xscenario skip pending";
const SUITES: &str = "describe context feature example_group fdescribe fcontext ffeature xdescribe xcontext xfeature";
const SET_UP: &str = "before setup around background prepend_before append_before";
const TEAR_DOWN: &str = "after teardown prepend_after append_after";

/// Metadata that stands for a skip or a focus, or that changes no outcome.
const READ: &str = "skip pending focus if unless aggregate_failures";

pub(super) fn is_suite(name: &str) -> bool {
    listed(SUITES, name)
}

pub(super) fn is_test(name: &str) -> bool {
    listed(TESTS, name)
}

pub(super) fn is_declarer(name: &str) -> bool {
    [TESTS, SUITES, SET_UP, TEAR_DOWN].iter().any(|names| listed(names, name))
}

impl Blocks for Ruby {
    fn declaration(&self, call: &CallSite) -> Option<Declaration> {
        let (callee, arguments) = (call.callee, call.arguments);
        let (name, owner) = (callee.last_name(), callee.object());
        // The block of `RSpec.configure` is run with nothing for its parameter.
        let is_own = owner.is_nothing() || owner.is(Kind::Name, "RSpec");
        if call.is_in_test || !is_own || callee.kind == Kind::Call {
            return None;
        }
        let (given, body) = (without_block(arguments), block(arguments));
        // A hook that asks for metadata runs for only some tests.
        let is_for_all = given.iter().all(|it| listed("each example all context suite", &it.text));
        let is_titled =
            given.first().is_some_and(|it| matches!(it.kind, Kind::Text | Kind::Template));
        Some(match name {
            "include" | "extend" | "prepend" => Declaration::Mixin(
                given.first().filter(|it| matches!(it.link, Link::Namespace(_)))?.clone(),
            ),
            _ if listed(SET_UP, name) && is_for_all => Declaration::SetUp(body?),
            _ if listed(TEAR_DOWN, name) && is_for_all => Declaration::TearDown(body?),
            _ if is_suite(name) => Declaration::Suite(described(name, given, Some(body?))),
            "skip" | "pending" if call.is_in_callback && body.is_none() => return None,
            "it" | "specify" if given.is_empty() => {
                let title = summary((call.code_of)(body.as_ref()?)?);
                Declaration::Test(Block { title, ..described(name, given, body) })
            }
            _ if is_test(name) && (is_titled || body.is_some()) => {
                Declaration::Test(described(name, given, body))
            }
            "define_method" if title(given.first()?).starts_with("test_") => {
                Declaration::Test(described(name, given, Some(body?)))
            }
            _ => Declaration::Test(stand_in(name.strip_prefix(SHARED)?, given)),
        })
    }

    fn takes_body(&self, _: &Term) -> bool {
        false
    }
}

/// Shared examples whose definition is out of sight count as one test, so that losing them shows.
fn stand_in(name: &str, arguments: &[Term]) -> Block {
    let title = [Term::string(name)];
    Block { skips: Vec::new(), unread: arguments.to_vec(), ..described("", &title, None) }
}

fn described(declarer: &str, arguments: &[Term], body: Option<Term>) -> Block {
    let is_symbol = |it: &Term| it.manner.is_other_type;
    let is_title = |&(at, it): &(usize, &Term)| it.kind != Kind::Map && (at == 0 || !is_symbol(it));
    let count = arguments.iter().enumerate().take_while(is_title).count();
    let (titles, tags) = arguments.split_at(count);
    // `:slow` is short for `slow: true`.
    let entries = |tag: &Term| match tag.kind {
        Kind::Map => tag.children.clone(),
        _ => vec![Term::new(Kind::Pair, "", [tag.clone(), Term::boolean(true)])],
    };
    let mut unread: Vec<_> = tags.iter().flat_map(entries).collect();
    let metadata = [Term::new(Kind::Map, "", unread.clone())];
    unread.retain(|entry| !listed(READ, &entry.key().text));
    unread.extend(titles.iter().filter(|_| declarer == "its").cloned());

    let asked = [
        ("skip", Cause::Skip, true),
        ("pending", Cause::ExpectedFailure, true),
        ("if", Cause::Skip, false),
        ("unless", Cause::Skip, true),
    ];
    let skip = |(key, cause, when)| Some(Skip { cause, condition: option(&metadata, key)?, when });
    let mut skips: Vec<_> = asked.into_iter().filter_map(skip).collect();
    let always = match declarer {
        "pending" => Some(Cause::ExpectedFailure),
        _ if declarer == "skip" || declarer.starts_with('x') || body.is_none() => Some(Cause::Skip),
        _ => None,
    };
    skips.extend(always.map(|cause| Skip { cause, condition: Term::boolean(true), when: true }));
    Block {
        title: titles.iter().map(title).collect::<Vec<_>>().join(" "),
        skips,
        is_focused: (declarer.starts_with('f') && declarer != "feature")
            || option(&metadata, "focus").is_some_and(|it| fold::truth(&it) != Some(false)),
        limit: None,
        rows: None,
        body,
        unread,
        inputs: Vec::new(),
    }
}

fn title(term: &Term) -> String {
    match term.kind {
        Kind::Text | Kind::Number | Kind::Name => term.text.clone(),
        Kind::Member => format!("{}::{}", title(&term.object()), term.text),
        Kind::Template => term.children.iter().map(|it| it.as_text().unwrap_or("${}")).collect(),
        _ => "${}".into(),
    }
}

/// RSpec makes up the title of a test that has none, so this is one hole. The calls that it names
/// tell the test from its neighbours.
fn summary(body: &Node) -> String {
    const MAX_WORDS: usize = 8;
    fn gather<'n>(node: &'n Node, words: &mut Vec<&'n str>) {
        node.children.iter().for_each(|child| gather(child, words));
        words.extend(matches!(node.kind, Kind::Name | Kind::Member).then_some(&*node.text));
    }
    let mut words = Vec::new();
    gather(body, &mut words);
    words.truncate(MAX_WORDS);
    format!("${{{}}}", words.join(" "))
}
