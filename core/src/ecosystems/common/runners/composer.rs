//! The scripts of Composer, and PHP's interpreter.

use crate::base::path::ProjectPath;
use crate::engine::commands::{
    CommandLine, Context, Program, Start, Walker, after_options, after_options_with, join,
};
use crate::engine::runner::Runner;
use crate::engine::settings::{Tree, Value};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner { recognises, hints, ..Runner::named("Composer") };

const MANIFEST: &str = "composer.json";

fn recognises(line: CommandLine) -> Option<Program> {
    match (line.name, line.subcommand) {
        ("composer", "exec") => Some(Program::wrapping(line.rest)),
        ("composer", "run" | "run-script") => Some(Program::Task(follow, after_options(line.rest))),
        ("composer", _) => Some(Program::Task(follow, after_options(line.arguments))),
        ("php", _) => {
            let (script, arguments) = after_options_with("-d -c", line.arguments).split_first()?;
            script.contains('/').then_some(Program::Interpreted(script, arguments))
        }
        _ => None,
    }
}

/// The lines of one script.
fn script(tree: Tree, path: &ProjectPath, name: &str) -> Option<Vec<String>> {
    Some(Value::from_json(&tree.text(path)?).ok()?.at("scripts").get(name)?.leaves())
}

fn hints(tree: Tree, path: &ProjectPath) -> Vec<Start> {
    let has_test = path.name() == MANIFEST.as_bytes() && script(tree, path, "test").is_some();
    Vec::from_iter(has_test.then(|| Start::Line("composer test".into())))
}

fn follow(walker: &mut Walker, words: &[String], arguments: &[String], context: &Context) {
    let Some((name, passed)) = arguments.split_first() else { return };
    let path = context.folder.join(MANIFEST);
    let Some(lines) = script(walker.tree, &path, name) else {
        return walker.opaque(words, name, context);
    };
    let passed = Vec::from_iter(passed.iter().filter(|word| *word != "--").cloned());
    let start = &["composer", "run-script"];
    let context = walker.enter(start, name, BTreeMap::new(), &context.through(&path));
    let command = |line: &String| match line.strip_prefix('@').map(|it| (it, it.split_once(' '))) {
        Some((_, Some(("putenv", variable)))) => format!("export {variable}"),
        Some((own, Some(("php" | "composer", _)))) => format!("{own} {}", join(&passed)),
        Some((other, _)) => format!("composer run-script {other} {}", join(&passed)),
        None => format!("{line} {}", join(&passed)),
    };
    let lines = ["set -e".into()].into_iter().chain(lines.iter().map(command));
    walker.script(&Vec::from_iter(lines).join("\n"), &context);
}
