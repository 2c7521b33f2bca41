//! `deno test`, and the tasks of a `deno.json`.

use super::canary;
use super::configuration::{EXTENSIONS, SHARED};
use crate::base::path::ProjectPath;
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{
    CommandLine, Context, EntryPoint, Program, Scrutiny, Start, Step, Walker, after_options, join,
};
use crate::engine::runner::{
    Folder, Grounds, Planted, Planting, Proposed, Request, Runner, RunnerFile, reporting,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Precedence, Section, SettingFiles, Settings, Syntax, Table, Tree,
    Value, listed,
};
use crate::engine::{Change, ChangedFile, Name, Side};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(|file| {
        matches!(file.whole, "deno.json" | "deno.jsonc").then_some(RunnerFile::Settings)
    }),
    settings: Some(&SETTINGS),
    entry_points,
    propose,
    select: Some(select),
    selects_cheaply: true,
    isolates_files: true,
    canary,
    ..Runner::named("Deno")
};

const MANIFESTS: &str = "deno.json deno.jsonc";

static SETTINGS: Dialect = Dialect {
    files: Some(SettingFiles::new(MANIFESTS, Precedence::FirstOnly, read)),
    collects: Collects::new(EXTENSIONS, &["**/?(*[._])test.*", "**/__tests__/**"]),
    ..Dialect::new("Deno", &[VOCABULARY, SHARED, VARIABLES])
};

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "include|@"),
    (Excludes(Syntax::Path), "exclude|ignore"),
    (Filter, "filter"),
    (Skips, "no-run"),
    (Widens, "doc"),
    (Tolerates, "permit-no-files"),
    (Eases, "no-check"),
    (
        Harmless,
        "A R W N E S P allow* deny* unstable* parallel coverage clean junit-path= fail-fast",
    ),
    (Harmless, "trace-leaks shuffle frozen no-lock cached-only reload q reporter= env-file"),
];

fn recognises(line: CommandLine) -> Option<Program> {
    line.is("deno").then(|| match line.subcommand {
        "test" => Program::tests(&RUNNER, line.rest),
        "task" => Program::Task(follow, after_options(line.rest)),
        "lint" | "fmt" | "check" => Program::Linter,
        "install" | "cache" | "coverage" | "publish" => Program::Inert,
        _ => Program::Unknown,
    })
}

/// A `.jsonc` is read without the lines that are comments.
fn parse(text: &str) -> Result<Value, String> {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    Value::from_json(&lines.join("\n"))
}

fn manifest(tree: Tree, folder: &ProjectPath) -> Option<(Value, ProjectPath)> {
    let read = |path: ProjectPath| Some((parse(&tree.text(&path)?).ok()?, path));
    MANIFESTS.split(' ').find_map(|name| read(folder.join(name)))
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let document = parse(file.text)?;
    for (name, key) in
        [("include", "test.include"), ("exclude", "test.exclude"), ("exclude", "exclude")]
    {
        document.find(key).into_iter().for_each(|value| settings.set(name, value.leaves()));
    }
    Ok(Section::Present)
}

fn follow(walker: &mut Walker, words: &[String], arguments: &[String], context: &Context) {
    let Some((name, passed)) = arguments.split_first() else { return };
    let found = manifest(walker.tree, &context.folder);
    let task = found.as_ref().and_then(|(it, path)| Some((it.at("tasks").get(name)?, path)));
    let Some((task, path)) = task else { return walker.opaque(words, name, context) };
    let context = walker.enter(&["deno", "task"], name, BTreeMap::new(), &context.through(path));
    for need in task.at("dependencies").leaves() {
        walker.script(&format!("deno task {need}"), &context);
    }
    let line = task.get("command").unwrap_or(task).text();
    walker.script(&format!("{line} {}", join(passed)), &context);
}

fn entry_points(change: &Change, file: &ChangedFile, _: &BTreeSet<String>) -> Vec<EntryPoint> {
    let (tree, folder) = (Tree { change, side: Side::Before }, file.path.parent());
    let has_task = listed(MANIFESTS, Name::of(&file.path).whole)
        && manifest(tree, &folder).is_some_and(|(it, _)| it.find("tasks.test").is_some());
    let start = Start::Line("deno task test".into());
    Vec::from_iter(has_task.then_some(EntryPoint { folder, start, scrutiny: Scrutiny::TestRuns }))
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    const KEPT: &str = "-A* -R* -W* -N* -E* -S* -P* --allow-* --deny-* --unstable* --no-check \
        --parallel --doc --ignore= --config= -c= --import-map= --env-file --node-modules-dir @";
    let check = |arguments: Vec<String>| {
        let mut check = folder.check("deno", &["deno", "test", "--junit-path={report}"]);
        check.argv.extend(arguments);
        reporting(ReportFormat::Junit, check)
    };
    for stated in folder.stated_for(&RUNNER).filter(|it| !it.run.line.contains("--no-run")) {
        proposed.add_stated(check(stated.arguments(folder, KEPT)), stated);
    }
    let Some(file) = folder.first_of(MANIFESTS) else { return };
    // Beside a package.json, the file may be there only to publish the package.
    let grounds = if folder.has("package.json") { Grounds::Guess } else { Grounds::Further };
    proposed.add(grounds, check(Vec::new()), &format!("there is a {file}"));
    proposed.offer_if_lint(folder, "lint", &["deno", "lint"]);
    if !folder.has("deno.lock") {
        proposed.leaves(folder, &["deno.lock"]);
    }
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&["--fail-fast", "--no-check"]);
    arguments.append(&["--no-check"]);
    if let Some(pattern) = request.name_pattern() {
        arguments.append(&[format!("--filter=/{pattern}/")]);
    }
    request.name_files(arguments);
}

fn canary(planting: &Planting) -> Option<Planted> {
    let name = planting.name;
    canary::plant(planting, |tests| format!("const {name} = Deno.test; {tests}"))
}
