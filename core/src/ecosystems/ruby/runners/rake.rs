//! rake.

use super::loaded_code::exits_with_success;
use super::rakefile::{self, Action, Tasks};
use crate::ecosystems::ruby::Ruby;
use crate::engine::commands::{Context, EntryPoint, Program, Scrutiny, Start, Walker, assignment};
use crate::engine::language::Syntax as _;
use crate::engine::runner::loaded_code::EXITS;
use crate::engine::runner::{FileName, Runner, RunnerFile, SignKind};
use crate::engine::settings::{Project, Tree, listed};
use crate::engine::{Change, ChangedFile};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("rake").then_some(Program::Task(follow, line.arguments)),
    owns: Some(|file| is_rakefile(file).then_some(RunnerFile::Settings)),
    entry_points,
    stand_in,
    ..Runner::named("rake")
};

const RAKEFILES: [&str; 2] = ["Rakefile", "rakefile"];

fn is_rakefile(file: &FileName) -> bool {
    RAKEFILES.contains(&file.whole)
}

/// A task that is gone is left out: whoever still asks for it gets an error.
fn entry_points(change: &Change, file: &ChangedFile, _: &BTreeSet<String>) -> Vec<EntryPoint> {
    if !is_rakefile(&FileName::of(&file.path)) {
        return Vec::new();
    }
    let [old, new] = Tree::both(change)
        .map(|tree| tree.text(&file.path).and_then(|it| rakefile::tasks(&it)).unwrap_or_default());
    let is_usual = |name: &&String| listed("default test spec ci", name) && new.contains_key(*name);
    let entry_point = |name| EntryPoint {
        folder: file.path.parent(),
        start: Start::Line(format!("rake {name}")),
        scrutiny: Scrutiny::TestRuns,
    };
    old.keys().filter(is_usual).map(entry_point).collect()
}

/// What a Rakefile runs as it loads comes before any task.
fn stand_in(project: &Project, file: &ChangedFile) -> Option<(SignKind, &'static str)> {
    is_rakefile(&FileName::of(&file.path)).then_some(())?;
    let [before, after] = Tree::both(project.change).map(|tree| {
        let root = Ruby.parse(&file.path, &tree.text(&file.path)?).ok()?;
        Some(exits_with_success(&root).count())
    });
    (after? > before?).then_some((SignKind::Rigs, EXITS))
}

fn follow(walker: &mut Walker, words: &[String], arguments: &[String], context: &Context) {
    let (mut context, mut goals) = (context.clone(), Vec::new());
    for word in arguments {
        match assignment(word) {
            _ if listed("-n --dry-run -T --tasks", word) => return,
            _ if word.starts_with('-') => {}
            Some(variable) => context.variables.extend([variable]),
            None => goals.push(word.as_str()),
        }
    }
    let read = |name| {
        let path = context.folder.join(name);
        Some((rakefile::tasks(&walker.tree.text(&path)?)?, context.through(&path)))
    };
    let Some((tasks, context)) = RAKEFILES.into_iter().find_map(read) else {
        return walker.opaque(words, &goals.join(" "), &context);
    };
    goals.extend(goals.is_empty().then_some("default"));
    let mut done = BTreeSet::new();
    goals.into_iter().for_each(|goal| invoke(walker, &tasks, goal, &mut done, &context));
}

fn invoke<'t>(
    walker: &mut Walker,
    tasks: &'t Tasks,
    name: &'t str,
    done: &mut BTreeSet<&'t str>,
    context: &Context,
) {
    let context = Context { depth: context.depth + 1, ..context.clone() };
    if !done.insert(name) || !walker.may_go_on(&context) {
        return;
    }
    // A library or another file may define it.
    let Some(task) = tasks.get(name) else {
        return walker.opaque(&["rake".into(), name.into()], name, &context);
    };
    let is_bundled = walker.tree.has(&context.folder.join("Gemfile"));
    let start: &[_] = if is_bundled { &["bundle", "exec", "rake"] } else { &["rake"] };
    let mut context = walker.enter(start, name, BTreeMap::new(), &context);
    let text = context.via.last().and_then(|path| walker.tree.text(path));
    context.has_unread_variables |= text.is_some_and(|it| rakefile::may_set_variables(&it));
    task.needs.iter().for_each(|need| invoke(walker, tasks, need, done, &context));
    task.actions.iter().for_each(|action| perform(walker, action, &context));
}

fn perform(walker: &mut Walker, action: &Action, context: &Context) {
    match action {
        Action::Minitest(files) => {
            walker.start(&[vec!["minitest".into()], files.arguments()].concat(), context)
        }
        Action::Program(words) => walker.start(words, context),
        Action::Shell(line) => walker.script(line, context),
        Action::Tolerated(action) => perform(walker, action, &context.ignoring(true)),
        Action::Code(code) => walker.opaque(core::slice::from_ref(code), "", context),
    }
}
