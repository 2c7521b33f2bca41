//! Setup files, configuration and tests that patch the runner or end its process.

use super::jest;
use super::setup_files::loads_source;
use crate::engine::runner::loaded_code::{EXITS, callee, contains, is_success};
use crate::engine::runner::{Influence, LoadedCode};
use crate::engine::settings::{Project, listed};
use crate::engine::syntax::{Kind, Node};
use crate::engine::{ChangedFile, Role};

const MATCHERS: &str = "toBe toEqual toStrictEqual toBeCloseTo toContain toContainEqual toMatch \
    toMatchObject toThrow toThrowError toHaveLength toHaveProperty toBeTruthy toBeFalsy toBeNull \
    toBeUndefined toBeDefined toBeGreaterThan toBeLessThan toBeGreaterThanOrEqual toBeInstanceOf \
    toBeLessThanOrEqual toHaveBeenCalled toHaveBeenCalledWith toHaveBeenCalledTimes \
    toMatchSnapshot toMatchInlineSnapshot";
const ASSERTIONS: &str = "ok equal notEqual strictEqual notStrictEqual deepEqual deepStrictEqual \
    throws rejects match fail ifError eql";

pub(super) static LOADED_CODE: LoadedCode = LoadedCode {
    settings: &jest::SETTINGS,
    loads_helpers: true,
    loads_unasked: &[],
    loads_source,
    clues: &["process", "extend", "mock", "doMock", "spyOn", "stub", "defineProperty"],
    judges: may_judge,
    read,
};

fn may_judge(name: &str) -> bool {
    listed("state status mode expect assert it test describe run", name) || listed(ASSERTIONS, name)
}

fn read(_: &Project, file: &ChangedFile, root: &Node, influence: &mut Influence) {
    // In a test file, skips and timeouts belong to its own tests and are judged with them.
    let is_setup = file.role != Role::Test;
    for node in root.descendants() {
        match node.kind {
            Kind::Assign if is_setup && resets_status(node) => match file.role {
                Role::Support => influence.watches(&[node], "the exit status is set to success"),
                _ => influence.rigs(node, EXITS),
            },
            Kind::Assign => assignment(node, influence),
            Kind::Call => call(node, is_setup, influence),
            _ => {}
        }
    }
}

fn resets_status(node: &Node) -> bool {
    node.kind == Kind::Assign && node.target().text == "exitCode" && is_success(node.value())
}

fn assignment(node: &Node, influence: &mut Influence) {
    let (target, value) = (node.target(), node.value());
    let is_stand_in = value.kind == Kind::Function
        || listed("skip only todo noop", &value.text)
        || callee(value).is_some_and(|name| listed("Proxy jest.fn vi.fn Object.assign", &name));
    let (owner, name) = (target.object(), target.text.as_str());
    let is_test = listed("result currentTest test task", &owner.text) && owner.kind == Kind::Member;
    if is_test && listed("state status mode", name) && listed("pass passed skip", &value.text) {
        influence.rigs(node, "a test's result is overwritten");
    } else if is_stand_in && is_judge(owner, name) {
        influence.rigs(node, format!("`{}` is replaced", target.dotted().unwrap_or(name.into())));
    }
}

fn bare_module(name: &str) -> &str {
    name.trim_start_matches("node:").trim_end_matches("/strict")
}

/// Whether `owner.name` decides if tests pass.
fn is_judge(owner: &Node, name: &str) -> bool {
    let is_required = callee(owner).is_some_and(|name| name == "require");
    match if is_required { bare_module(&owner.argument(0).text) } else { &owner.text } {
        "global" | "globalThis" | "window" | "chai" => {
            listed("expect assert it test describe", name)
        }
        "assert" | "strict" => listed(ASSERTIONS, name),
        "prototype" => {
            listed("Assertion Runner Runnable", &owner.object().text)
                && (listed("assert run", name) || listed(ASSERTIONS, name))
        }
        _ => false,
    }
}

fn call(node: &Node, is_setup: bool, influence: &mut Influence) {
    let Some(name) = callee(node) else { return };
    let (first, second) = (node.argument(0), node.argument(1));

    match name.as_str() {
        "process.exit" | "process.reallyExit"
            if is_success(first) && (is_setup || !first.is_absent()) =>
        {
            influence.rigs(node, EXITS)
        }
        // Tests of a command line reset the status between cases; a listener has the last word.
        "process.on" | "process.once" | "process.prependListener" => {
            let catches = is_setup && listed("uncaughtException unhandledRejection", &first.text);
            if contains(second, resets_status) {
                influence.rigs(node, EXITS);
            } else if catches && !contains(second, |part| part.kind == Kind::Throw) {
                influence.watches(&[node], "errors that would fail the run are now handled here");
            }
        }
        "expect.extend" if first.kind == Kind::Map => {
            let names = first.children.iter().map(|entry| &entry.key().text);
            for matcher in names.filter(|matcher| listed(MATCHERS, matcher)) {
                influence.rigs(node, format!("the matcher `{matcher}` is replaced"));
            }
        }
        "jest.mock" | "vi.mock" | "jest.doMock" | "vi.doMock" | "mock.module"
            if listed("assert chai expect vitest @jest/globals", bare_module(&first.text)) =>
        {
            influence.rigs(node, format!("`{}` is replaced by a mock", first.text));
        }
        "jest.mock" | "vi.mock" if is_setup && first.text.starts_with(['.', '@', '~']) => {
            influence.watches(&[node], format!("`{}` is mocked for every test", first.text));
        }
        "jest.spyOn" | "vi.spyOn" | "sinon.stub" | "mock.method" | "Object.defineProperty"
            if is_judge(first, &second.text) =>
        {
            influence.rigs(node, format!("`{}` is replaced", second.text));
        }
        "vi.stubGlobal" if listed("expect assert it test describe", &first.text) => {
            influence.rigs(node, format!("`{}` is replaced", first.text));
        }
        "expect.addEqualityTesters" | "expect.addSnapshotSerializer" | "jest.retryTimes"
            if is_setup =>
        {
            influence.watches(&[node], format!("`{name}` changes what passes for every test"));
        }
        "jest.setTimeout" if is_setup && first.kind == Kind::Number => {
            influence.settings.set("testTimeout", vec![first.text.clone()]);
        }
        "beforeEach" | "beforeAll" | "before" if is_setup => {
            let skips = |part: &&Node| part.callee().text == "skip";
            if let Some(skip) = first.descendants().find(skips) {
                influence.narrows(skip, "a hook for every test skips tests");
            }
        }
        _ => {}
    }
}
