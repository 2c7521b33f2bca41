//! Tests that are declared by calling `describe` and `it`, in Jest, Vitest, Mocha, AVA, Playwright
//! and `node:test`.

use super::JavaScript;
use crate::engine::chain::{Segment, root, segments};
use crate::engine::language::{Block, Blocks, CallSite, Declaration, Skip};
use crate::engine::model::Cause;
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node, words};
use crate::engine::term::{Link, Term, option};
use crate::engine::{Edition, fold};
use crate::prelude::*;

const TESTS: &[&str] = &["it", "test", "specify", "xit", "xtest", "xspecify", "fit"];

const SUITES: &[&str] = &["describe", "context", "suite", "xdescribe", "xcontext", "fdescribe"];

const SET_UP: &[&str] = &["before", "beforeEach", "beforeAll", "setup", "suiteSetup"];

const TEAR_DOWN: &[&str] = &["after", "afterEach", "afterAll", "teardown", "suiteTeardown"];

impl Blocks for JavaScript {
    fn declaration(&self, call: &CallSite) -> Option<Declaration> {
        time_limit(call).or_else(|| named(call)).or_else(|| conditional(call.callee))
    }

    fn takes_body(&self, callee: &Term) -> bool {
        TESTS.contains(&root(callee).text.as_str())
    }
}

fn time_limit(CallSite { callee, arguments, .. }: &CallSite) -> Option<Declaration> {
    let start = root(callee);
    let is_runner = start.link == Link::Harness
        || matches!(
            start.text.as_str(),
            "self" | "jest" | "test" | "vi" | "describe" | Declaration::RESULT
        );
    let limit = match callee.last_name() {
        "timeout" | "setTimeout" if is_runner => arguments.first().cloned(),
        "setConfig" | "configure" if is_runner => {
            option(arguments, "testTimeout").or(option(arguments, "timeout"))
        }
        _ => None,
    };
    let limit = limit?.as_number()?;
    Some(if start.text == Declaration::RESULT {
        Declaration::TimeLimitOfLast(limit)
    } else {
        Declaration::TimeLimit(limit)
    })
}

/// A call whose chain starts with the name of a test, a suite or a hook.
fn named(call: &CallSite) -> Option<Declaration> {
    let (callee, arguments) = (call.callee, call.arguments);
    let mut chain = segments(callee);
    let is_deno = call.edition != Edition::First
        && matches!(chain.as_slice(), [runtime, test, ..] if runtime.name == "Deno" && test.name == "test");
    if is_deno && !call.is_in_test {
        chain.remove(0);
        if !has(&chain, SET_UP) && !has(&chain, TEAR_DOWN) {
            return Some(Declaration::Test(deno_block(call, &chain)));
        }
    }
    let (first, last) = (chain.first()?, chain.last()?);
    let is_known =
        [TESTS, SUITES, SET_UP, TEAR_DOWN].iter().any(|names| names.contains(&first.name));
    if call.is_in_test || !(is_known || is_custom_test(call, &chain)) {
        return None;
    }
    let function = arguments.iter().find(|it| it.kind == Kind::Function).cloned();
    let is_titled =
        arguments.first().is_some_and(|it| matches!(it.kind, Kind::Text | Kind::Template));
    match last.name {
        _ if has(&chain, SET_UP) => function.map(Declaration::SetUp),
        _ if has(&chain, TEAR_DOWN) => function.map(Declaration::TearDown),
        "use" if callee.kind != Kind::Call => None,
        "each" | "for" | "skipIf" | "runIf" | "if" | "extend" | "configure"
            if callee.kind != Kind::Call =>
        {
            Some(Declaration::Partial(Term::call(callee.clone(), arguments).linked(Link::Asserted)))
        }
        "macro" => function.or_else(|| option(arguments, "exec")).map(Declaration::Partial),
        _ if function.is_none() && !is_titled && !call.is_wrapped => None,
        _ => {
            let block = block(call, &chain);
            let declares_test = |node: &Node| {
                let is_modified =
                    call.edition >= Edition::Second && TESTS.contains(&&*node.receiver().text);
                is_modified || TESTS.contains(&node.callee().text.as_str())
            };
            let code = block.body.as_ref().filter(|_| !is_known).and_then(call.code_of);
            let is_suite =
                has(&chain, SUITES) || code.is_some_and(|it| it.descendants().any(declares_test));
            Some(if is_suite { Declaration::Suite(block) } else { Declaration::Test(block) })
        }
    }
}

fn has(chain: &[Segment], names: &[&str]) -> bool {
    chain.iter().any(|link| names.contains(&link.name))
}

/// `something("title", () => …)` at the top of a test file declares a test too.
fn is_custom_test(call: &CallSite, chain: &[Segment]) -> bool {
    let [title, body] = call.arguments else { return false };
    let is_declarer = match chain {
        [only] => !matches!(only.name, "" | "bench"),
        // What a call has made of `it`, as in `Object.assign(it, extras)`.
        _ => {
            let is_modified = matches!(call.callee.last_name(), "skip" | "only");
            let made = if is_modified { call.callee.object() } else { call.callee.clone() };
            call.edition >= Edition::Second && made.kind == Kind::Call
        }
    };
    is_declarer && title.kind == Kind::Text && body.kind == Kind::Function && !call.is_in_callback
}

fn block(call: &CallSite, chain: &[Segment]) -> Block {
    let arguments = call.arguments;
    let function = arguments.iter().find(|it| it.kind == Kind::Function);
    let body =
        function.or(arguments.iter().skip(1).find(|it| !it.is_literal && it.kind != Kind::Map));
    let table = chain.iter().find(|link| matches!(link.name, "each" | "for"));
    // AVA hands a macro whatever follows it. Elsewhere that is a time limit.
    let is_macro = table.is_none()
        && body.is_some_and(|body| (call.code_of)(body).is_none_or(|it| it.parameters().len() > 1));
    let following = arguments.iter().skip_while(|it| Some(*it) != body).skip(1);
    let inputs: Vec<_> = following.filter(|_| is_macro).cloned().collect();
    let limit =
        option(arguments, "timeout").or(arguments.get(2).filter(|_| inputs.is_empty()).cloned());
    let mut skips = option_skips(arguments);
    skips.extend(chain.iter().filter_map(|link| modifier_skip(link, call.edition)));
    skips.extend(body.is_none().then(|| always(Cause::Skip)));
    Block {
        title: arguments
            .first()
            .filter(|it| it.kind != Kind::Function)
            .map(title)
            .unwrap_or_default(),
        skips,
        is_focused: has(chain, &["only", "fit", "fdescribe"])
            || option(arguments, "only").is_some_and(|only| fold::truth(&only) != Some(false)),
        limit: limit.and_then(|it| it.as_number()),
        rows: table.map(|table| (table_rows(table.arguments), table.name == "each")),
        body: body.cloned(),
        unread: unread(chain, arguments.iter().filter(|it| !inputs.contains(it))),
        inputs,
    }
}

/// `Deno.test` also takes its title and its body from its options, or its title from its body.
fn deno_block(call: &CallSite, chain: &[Segment]) -> Block {
    let given = |name| option(call.arguments, name);
    let is_title = |it: &&Term| !matches!(it.kind, Kind::Map | Kind::Function);
    let name = call.arguments.first().filter(is_title).cloned().or(given("name"));
    let body = given("fn").or(call
        .arguments
        .iter()
        .skip(usize::from(name.is_some()))
        .rfind(|it| it.kind != Kind::Map)
        .cloned());
    let arguments: Vec<_> = [name.unwrap_or(Term::nothing())].into_iter().chain(body).collect();
    let mut block = block(&CallSite { arguments: &arguments, ..*call }, chain);
    let ignored = given("ignore").or(has(chain, &["ignore"]).then(|| Term::boolean(true)));
    block.skips.extend(ignored.map(|condition| Skip { cause: Cause::Skip, condition, when: true }));
    block.is_focused |= given("only").is_some_and(|only| fold::truth(&only) != Some(false));
    block.unread = unread(chain, call.arguments.iter());
    block.unread.retain(|it| !listed("name fn ignore", &it.key().text));
    block
}

/// Options such as `retry`, and modifiers such as `concurrent`.
fn unread<'t>(chain: &[Segment], arguments: impl Iterator<Item = &'t Term>) -> Vec<Term> {
    const READ: &str = "only skip todo fixme fails failing fail expectFailure skipIf runIf if \
        each for timeout";
    let options = arguments.filter(|it| it.kind == Kind::Map).flat_map(|it| it.children.clone());
    let modifiers = chain
        .iter()
        .skip(1)
        .filter(|link| !TESTS.contains(&link.name) && !SUITES.contains(&link.name));
    let modifiers = modifiers.map(|link| {
        Term::new(Kind::Pair, "", [Term::string(link.name), Term::list(link.arguments)])
    });
    options.chain(modifiers).filter(|it| !listed(READ, &it.key().text)).collect()
}

fn always(cause: Cause) -> Skip {
    Skip { cause, condition: Term::boolean(true), when: true }
}

fn modifier_skip(link: &Segment, edition: Edition) -> Option<Skip> {
    let skip = |when| Skip {
        cause: Cause::Skip,
        condition: link.arguments.first().cloned().unwrap_or_else(Term::nothing),
        when,
    };
    Some(match link.name {
        "skip" | "todo" | "fixme" => always(Cause::Skip),
        "fails" | "failing" | "fail" => always(Cause::ExpectedFailure),
        "skipIf" => skip(true),
        "runIf" | "if" => skip(false),
        name if is_crossed_out(name) || (edition == Edition::First && name.starts_with('x')) => {
            always(Cause::Skip)
        }
        _ => return None,
    })
}

/// `xit`, `xdescribe` and `xScenario`: an `x` before a name that declares tests.
fn is_crossed_out(name: &str) -> bool {
    let mut declarers = [TESTS, SUITES, &["scenario", "feature"]].into_iter().flatten();
    name.strip_prefix('x').is_some_and(|rest| declarers.any(|it| it.eq_ignore_ascii_case(rest)))
}

/// `{ skip: … }` and its like.
pub(super) fn option_skips(arguments: &[Term]) -> Vec<Skip> {
    let causes = [
        ("skip", Cause::Skip),
        ("todo", Cause::Skip),
        ("fails", Cause::ExpectedFailure),
        ("expectFailure", Cause::ExpectedFailure),
    ];
    let skip =
        |(name, cause)| Some(Skip { cause, condition: option(arguments, name)?, when: true });
    causes.into_iter().filter_map(skip).collect()
}

/// `(condition ? it : it.skip)(…)` declares a test that runs under the condition.
fn conditional(callee: &Term) -> Option<Declaration> {
    let is_declarer = |it: &&Term| {
        let name = it.last_name();
        it.kind != Kind::Call
            && !is_crossed_out(name)
            && (TESTS.contains(&name) || SUITES.contains(&name))
    };
    let mut branches = callee.children.chunks(2).filter(|_| callee.kind == Kind::If);
    let (condition, declarer) =
        branches.find_map(|pair| pair.first().zip(pair.get(1).filter(is_declarer)))?;
    Some(Declaration::Conditional { condition: condition.clone(), declarer: declarer.clone() })
}

/// The rows of `each([…])`, or of a template whose first line names the columns.
fn table_rows(arguments: &[Term]) -> Term {
    let table = arguments.first().cloned().unwrap_or_else(Term::nothing);
    if !table.is(Kind::Other, "tagged") {
        return table;
    }
    let [heading] = table.unpack();
    let names: Vec<_> = words(&heading.text).collect();
    let cells: Vec<_> = table.children.iter().skip(1).step_by(2).collect();
    let row = |cells: &[&Term]| {
        let pair = |(name, cell): (&&str, &&Term)| {
            Term::new(Kind::Pair, "", [Term::string(*name), (*cell).clone()])
        };
        Term::new(Kind::Map, "", names.iter().zip(cells).map(pair).collect::<Vec<_>>())
    };
    Term::list(cells.chunks(names.len().max(1)).map(row).collect::<Vec<_>>())
}

fn title(term: &Term) -> String {
    match term.kind {
        Kind::Text | Kind::Number => term.text.clone(),
        Kind::Template => {
            term.children.iter().map(|part| part.as_text().unwrap_or("${}")).collect()
        }
        _ => "${}".into(),
    }
}
