//! What gulp's `test` task starts, where its words are written out.

use super::configuration::EXTENSIONS;
use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::engine::commands::{Context, Program, Start, Walker};
use crate::engine::runner::Runner;
use crate::engine::settings::{listed, options};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    hints: |_, path| Vec::from_iter(is_gulpfile(path).then_some(Start::Folder(walk))),
    ..Runner::named("gulp")
};

fn is_gulpfile(path: &ProjectPath) -> bool {
    let extension = path.name().strip_prefix(b"gulpfile.").and_then(|it| str::from_utf8(it).ok());
    extension.is_some_and(|it| listed(EXTENSIONS, it.trim_start_matches("babel.")))
}

fn walk(walker: &mut Walker, folder: &ProjectPath) {
    let tree = walker.tree;
    let parsed =
        |path: ProjectPath| Some((language(&path)?.parse(&path, &tree.text(&path)?).ok()?, path));
    let files = tree.change.trees.files_in(tree.side, folder);
    let Some((root, path)) = files.into_iter().filter(is_gulpfile).find_map(parsed) else { return };
    let Some(task) = root.descendants().find(|it| is_test_task(it)) else { return };
    let context = Context::at(folder).through(&path);
    let context = walker.enter(&["npx", "gulp"], "test", BTreeMap::new(), &context);
    for words in task.descendants().filter_map(written_out) {
        // The program that starts the runner may be named elsewhere.
        let mut ends = (0..words.len()).filter_map(|start| words.get(start..));
        let is_known = |end: &&[String]| {
            matches!(
                walker.registry.identify(end),
                Program::Runner { .. } | Program::Interpreted(..) | Program::Wrapper(_)
            )
        };
        ends.find(is_known).into_iter().for_each(|command| walker.start(command, &context));
    }
}

fn is_test_task(node: &Node) -> bool {
    match node.kind {
        Kind::Function => node.text == "test",
        Kind::Declare | Kind::Assign => node.target().text == "test",
        Kind::Call => node.callee().text == "task" && node.argument(0).text == "test",
        _ => false,
    }
}

/// A list of words, or a line that is handed to a shell.
fn written_out(node: &Node) -> Option<Vec<String>> {
    let text = |node: &Node| (node.kind == Kind::Text).then(|| node.text.clone());
    match node.kind {
        Kind::List => node.children.iter().map(text).collect(),
        Kind::Call if node.callee().text.starts_with("exec") => {
            text(node.argument(0)).map(|line| options::split(&line))
        }
        _ => None,
    }
}
