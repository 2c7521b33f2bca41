//! What the sessions of nox run, as far as their words are written out.

use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::engine::commands::{Context, Start, Walker};
use crate::engine::runner::Runner;
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    hints: |_, path| {
        Vec::from_iter((path.name() == FILE.as_bytes()).then_some(Start::Folder(walk)))
    },
    ..Runner::named("nox")
};

const FILE: &str = "noxfile.py";

fn walk(walker: &mut Walker, folder: &ProjectPath) {
    let path = folder.join(FILE);
    let parsed = || language(&path)?.parse(&path, &walker.tree.text(&path)?).ok();
    let Some(root) = parsed() else { return };
    let is_tests = |it: &&Node| {
        it.kind == Kind::Function && listed("test tests unit unit_tests pytest", &it.text)
    };
    for session in root.children.iter().filter(is_tests) {
        let context = Context::at(folder).through(&path);
        let context = walker.enter(&["nox", "-s"], &session.text, BTreeMap::new(), &context);
        let runs = |it: &&Node| it.kind == Kind::Call && it.callee().text == "run";
        for call in session.descendants().filter(runs) {
            walker.start(&Vec::from_iter(call.arguments().iter().filter_map(word)), &context);
        }
    }
}

/// A list that is spread is mostly the user's own arguments, of which there are none.
fn word(argument: &Node) -> Option<String> {
    match argument.kind {
        Kind::Text => Some(argument.text.clone()),
        Kind::Spread | Kind::Keyword => None,
        _ => Some("${value}".into()),
    }
}
