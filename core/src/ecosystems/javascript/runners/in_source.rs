//! The tests that Vitest finds in production files, under `if (import.meta.vitest)`.

use crate::base::path::ProjectPath;
use crate::ecosystems::javascript::JavaScript;
use crate::engine::language::Syntax as _;
use crate::engine::runner::loaded_code::{contains, digest};
use crate::engine::runner::{Example, Examples};
use crate::engine::settings::{Patterns, Settings, Syntax, listed};
use crate::engine::syntax::{Kind, Node, line_at};
use crate::prelude::*;

pub(super) static EXAMPLES: Examples = Examples { clue: GUARD, are_run, read };

const GUARD: &str = "import.meta.vitest";

fn are_run(settings: &Settings, path: &str) -> bool {
    let patterns = settings.values("includesource");
    !patterns.is_empty() && Patterns::new(Syntax::Path, patterns).is_none_or(|it| it.matches(path))
}

fn read(path: &ProjectPath, text: &str) -> Vec<Example> {
    let mut examples = Vec::new();
    for item in JavaScript.parse(path, text).iter().flat_map(|root| &root.children) {
        if let Some(body) =
            item.children.get(1).filter(|_| item.condition().span.text(text) == GUARD)
        {
            gather(text, body, String::new(), false, &mut examples);
        }
    }
    examples
}

fn gather(text: &str, block: &Node, mut set_up: String, is_skipped: bool, all: &mut Vec<Example>) {
    // Taking `it` and `expect` from the guard is an import.
    let is_import = |it: &&Node| it.kind == Kind::Declare && it.value().span.text(text) == GUARD;
    for statement in block.children.iter().filter(|it| !is_import(it)) {
        let call = if statement.kind == Kind::Await { statement.value() } else { statement };
        let start = core::iter::successors(Some(call), |it| it.children.first()).last();
        let start = start.filter(|_| call.kind == Kind::Call).map_or("", |it| it.text.as_str());
        let body = call.arguments().iter().find(|it| it.kind == Kind::Function);
        if let Some(body) = body.filter(|_| listed("it test describe", start)) {
            let skips = contains(call.callee(), |it| {
                it.kind == Kind::Member && listed("skip todo fails", &it.text)
            });
            let set_up = match skips || call.callee().kind == Kind::Name {
                true => set_up.clone(),
                false => Example::after_step(&set_up, &form([call.callee()])),
            };
            gather(text, body.body(), set_up, is_skipped || skips, all);
            continue;
        }
        let (input, expected) = match start {
            "expect" => {
                (format!("{:?} {}", statement.kind, form([call.callee()])), form(call.arguments()))
            }
            _ => (form([statement]), String::new()),
        };
        let before = set_up.clone();
        if expected.is_empty() {
            set_up = Example::after_step(&set_up, &input);
        }
        let (line, written) =
            (line_at(text, statement.span.start), statement.span.text(text).into());
        all.push(Example { line, written, input, expected, set_up: before, is_skipped });
    }
}

fn form<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> String {
    digest(nodes).to_string()
}
