//! make and just.

use super::recipes::Recipes;
use crate::base::path::ProjectPath;
use crate::engine::Change;
use crate::engine::commands::{Context, EntryPoint, Program, Scrutiny, Start, Walker};
use crate::engine::runner::{FileName, Folder, Grounds, Proposed, Runner, RunnerFile};
use crate::engine::settings::{Tree, listed};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("make gmake").then_some(Program::Task(follow_make, line.arguments)),
    owns: Some(|file| {
        (is_makefile(file) || file.extension == "mk").then_some(RunnerFile::Settings)
    }),
    entry_points: |change, file, _| usual_targets("make", is_makefile, change, &file.path),
    propose: |folder, proposed| propose("make", MAKEFILES, folder, proposed),
    ..Runner::named("make")
};

pub(super) static JUST: Runner = Runner {
    recognises: |line| line.is("just").then_some(Program::Task(follow_just, line.arguments)),
    owns: Some(|file| is_justfile(file).then_some(RunnerFile::Settings)),
    entry_points: |change, file, _| usual_targets("just", is_justfile, change, &file.path),
    propose: |folder, proposed| propose("just", JUSTFILES, folder, proposed),
    ..Runner::named("just")
};

/// The recipes by which people run tests.
pub(super) const USUAL: &str = "test tests check ci unit test-all test-unit unit-test";

/// In the order in which make looks for them.
const MAKEFILES: &str = "GNUmakefile makefile Makefile";
const JUSTFILES: &str = "justfile Justfile .justfile";

fn is_makefile(file: &FileName) -> bool {
    matches!(file.whole, "Makefile" | "makefile" | "GNUmakefile")
}

fn is_justfile(file: &FileName) -> bool {
    matches!(file.whole, "justfile" | "Justfile" | ".justfile")
}

/// A target that is gone is left out: whoever still asks for it gets an error.
fn usual_targets(
    program: &str,
    is_read: fn(&FileName) -> bool,
    change: &Change,
    path: &ProjectPath,
) -> Vec<EntryPoint> {
    if !is_read(&FileName::of(path)) {
        return Vec::new();
    }
    let [old, new] =
        Tree::both(change).map(|tree| Recipes::read(tree, path).unwrap_or_default().targets);
    let is_usual = |name: &&String| listed(USUAL, name) && new.contains_key(*name);
    let entry_point = |name| EntryPoint {
        folder: path.parent(),
        start: Start::Line(format!("{program} {name}")),
        scrutiny: Scrutiny::TestRuns,
    };
    old.keys().filter(is_usual).map(entry_point).collect()
}

fn follow_make(walker: &mut Walker, words: &[String], arguments: &[String], context: &Context) {
    follow(walker, words, arguments, MAKEFILES, context);
}

fn follow_just(walker: &mut Walker, words: &[String], arguments: &[String], context: &Context) {
    follow(walker, words, arguments, JUSTFILES, context);
}

fn follow(
    walker: &mut Walker,
    words: &[String],
    arguments: &[String],
    files: &str,
    context: &Context,
) {
    let (mut context, mut named) = (context.clone(), None);
    let (mut goals, mut overrides) = (Vec::new(), Vec::new());
    let mut arguments = arguments.iter();
    while let Some(word) = arguments.next() {
        match (word.as_str(), word.split_once('=')) {
            ("-C", _) => {
                let folder = arguments.next().and_then(|folder| context.folder.resolve(folder));
                context.folder = folder.unwrap_or(context.folder);
            }
            ("-f", _) => named = arguments.next(),
            ("-n" | "--dry-run" | "--just-print" | "-t" | "-q", _) => return,
            ("-i" | "--ignore-errors", _) => context.ignored = true,
            _ if word.starts_with('-') || word.parse::<u32>().is_ok() => {}
            (_, Some(assignment)) => overrides.push(assignment),
            _ => goals.push(word.clone()),
        }
    }
    let mut files =
        named.map_or(files, String::as_str).split(' ').filter_map(|n| context.folder.resolve(n));
    let Some(mut recipes) = files.find_map(|path| Recipes::read(walker.tree, &path)) else {
        return walker.opaque(words, &goals.join(" "), &context);
    };
    overrides.into_iter().for_each(|(name, value)| recipes.set(name, value));
    if goals.is_empty() {
        goals.extend(recipes.first.clone());
    }
    context.via.extend(recipes.files.iter().cloned());
    let mut made = BTreeSet::new();
    context.variables.extend(recipes.environment());
    for goal in &goals {
        if recipes.targets.contains_key(goal) {
            follow_target(walker, &recipes, goal, &mut made, &context);
        } else if !recipes.is_idle() && recipes.targets.keys().any(|it| it.contains(['%', '$'])) {
            walker.opaque(words, goal, &context);
        }
    }
}

fn follow_target(
    walker: &mut Walker,
    recipes: &Recipes,
    name: &str,
    made: &mut BTreeSet<String>,
    context: &Context,
) {
    let context = Context { depth: context.depth + 1, ..context.clone() };
    let Some(target) = recipes.targets.get(name) else { return };
    if !made.insert(name.into()) || !walker.may_go_on(&context) {
        return;
    }
    let (recipes, mut context) = (&*recipes.within(name), context);
    if recipes.is_idle() {
        return;
    }
    context.variables.extend(recipes.environment());
    let is_make = recipes.files.iter().all(|file| !file.name().ends_with(b"ustfile"));
    let program = if is_make { "make" } else { "just" };
    let mut context = walker.enter(&[program], name, recipes.exports(), &context);
    context.has_unread_variables |= recipes.has_unread_exports || target.has_exports;
    target.needs.iter().for_each(|need| follow_target(walker, recipes, need, made, &context));
    // A file or folder of the target's name makes it up to date.
    let (tree, path) = (walker.tree, context.folder.join(name));
    if is_make
        && !recipes.is_phony(name)
        && target.needs.is_empty()
        && (tree.has(&path) || !tree.change.trees.files_in(tree.side, &path).is_empty())
    {
        return;
    }
    let context = context.ignoring(recipes.ignores_failures(name));
    let lines = target.lines.iter().map(|(line, condition)| (recipes.expand(line), condition));
    let mut script = String::new();
    for (line, condition) in lines {
        let command = line.trim_start_matches(['@', '-', '+', ' ']);
        let is_ignored = line.strip_suffix(command).is_some_and(|marks| marks.contains('-'));
        if recipes.targets.contains_key(".ONESHELL") || !script.is_empty() || line.starts_with("#!")
        {
            script.extend([command, "\n"]);
        } else {
            walker.script(command, &context.ignoring(is_ignored).under(condition));
        }
    }
    walker.script(&script, &context);
}

/// The runners that a recipe starts propose themselves. This is for one that cannot be followed.
fn propose(program: &str, files: &'static str, folder: &Folder, proposed: &mut Proposed) {
    let Some(file) = folder.first_of(files) else { return };
    let targets = Recipes::read(folder.tree(), &folder.path.join(file)).unwrap_or_default().targets;
    propose_recipes(program, file, &Vec::from_iter(targets.into_keys()), folder, proposed);
}

pub(super) fn propose_recipes(
    program: &str,
    file: &str,
    names: &[String],
    folder: &Folder,
    proposed: &mut Proposed,
) {
    let is_there = |wanted: &&str| names.iter().any(|name| name == wanted);
    if let Some(name) = ["test", "tests", "check"].into_iter().find(is_there) {
        let reason = format!("the {file} has a `{name}` target");
        proposed.add(Grounds::Unread, folder.check(program, &[program, name]), &reason);
    }
    names.iter().for_each(|name| proposed.offer_if_lint(folder, name, &[program, name]));
}
