//! Reads the tasks of a Rakefile, as far as its text spells them out.

use regex::Regex;

use crate::base::path::ProjectPath;
use crate::ecosystems::ruby::Ruby;
use crate::ecosystems::ruby::syntax::block_of;
use crate::engine::language::Syntax as _;
use crate::engine::settings::options;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

/// Stands for a value that only a run could tell.
const UNKNOWN: &str = "$unknown";

pub(super) type Tasks = BTreeMap<String, Task>;

#[derive(Default)]
pub(super) struct Task {
    pub(super) needs: Vec<String>,
    pub(super) actions: Vec<Action>,
}

pub(super) enum Action {
    Minitest(TestFiles),
    Program(Vec<String>),
    Shell(String),
    /// The same, with its failure ignored.
    Tolerated(Box<Action>),
    /// Any other statement, by its text.
    Code(String),
}

#[derive(Default)]
pub(super) struct TestFiles {
    pub(super) load_path: Vec<String>,
    pub(super) patterns: Vec<String>,
    pub(super) without: Vec<String>,
    pub(super) options: Vec<String>,
    /// The task says more of how Ruby is started.
    pub(super) has_prelude: bool,
}

impl TestFiles {
    pub(super) fn arguments(&self) -> Vec<String> {
        let without = self.without.iter().map(|pattern| format!("--without={pattern}"));
        self.patterns.iter().cloned().chain(without).chain(self.options.iter().cloned()).collect()
    }
}

/// `None` if it does not parse.
pub(super) fn tasks(text: &str) -> Option<Tasks> {
    let mut tasks = Tasks::new();
    read(&Ruby.parse(&ProjectPath::ROOT, text).ok()?, "", text, &mut tasks);
    Some(tasks)
}

/// What `rake test` runs, if that is one task of minitest's, it needs no other, and all of it is spelled out.
pub(super) fn test_files(text: &str) -> Option<TestFiles> {
    let mut task = tasks(text)?
        .remove("test")
        .filter(|task| task.needs.is_empty() && !may_set_variables(text))?;
    let Action::Minitest(files) = task.actions.pop().filter(|_| task.actions.is_empty())? else {
        return None;
    };
    let is_known = !files.arguments().iter().chain(&files.load_path).any(|it| it.contains(UNKNOWN));
    (is_known && !files.has_prelude).then_some(files)
}

/// Whether it writes to `ENV`, or loads code of the project's that may.
pub(super) fn may_set_variables(text: &str) -> bool {
    const SIGNS: &str = r#"(?x) ENV \s* \[ [^\]]* \] \s* (\|\|)? = [^=~] | ENV \. (update|merge!|store|replace|delete|clear)
        | (?i:dotenv) | ^ \s* (require_relative|load|import) \b | ^ \s* require \W+ (\./|File)"#;
    let mut lines =
        text.lines().filter(|it| !it.trim_start().starts_with('#') && !it.contains("/version"));
    Regex::new(SIGNS).is_ok_and(|signs| lines.any(|line| signs.is_match(line)))
}

fn read(node: &Node, prefix: &str, text: &str, tasks: &mut Tasks) {
    let (callee, body) = (node.callee().dotted().unwrap_or_default(), block_of(node).body());
    let (name, needs) = name_and_needs(node);
    let (usual, actions) = match callee.as_str() {
        "namespace" => {
            return read(body, &format!("{prefix}{}:", name.unwrap_or_default()), text, tasks);
        }
        "task" | "multitask" => ("", body.children.iter().map(|it| action(it, text)).collect()),
        "Rake.TestTask" => ("test", vec![Action::Minitest(minitest(body, "test/test*.rb"))]),
        "Minitest.TestTask" | "Minitest.TestTask.create" => {
            ("test", vec![Action::Minitest(minitest(body, "test/**/{test_*,*_test}.rb"))])
        }
        "RSpec.Core.RakeTask" => ("spec", vec![rspec(body)]),
        "RuboCop.RakeTask" => ("rubocop", vec![Action::Program(vec!["rubocop".into()])]),
        // `Rake::Task[:test].clear`.
        _ if node.callee().text.starts_with("clear") && node.receiver().kind == Kind::Index => {
            return tasks
                .get_mut(&node.receiver().key().text)
                .into_iter()
                .for_each(|it| *it = Task::default());
        }
        _ => return node.children.iter().for_each(|child| read(child, prefix, text, tasks)),
    };
    let task = tasks.entry(format!("{prefix}{}", name.unwrap_or(usual))).or_default();
    task.needs.extend(needs);
    task.actions.extend(actions);
}

/// Reads `:name`, `name: [:need]` and `:name, [:argument] => :need`.
fn name_and_needs(call: &Node) -> (Option<&str>, Vec<String>) {
    let table = call.arguments().iter().find(|it| it.kind == Kind::Map);
    let pair = table.and_then(|it| it.children.first());
    let names = [Some(call.argument(0)), pair.map(Node::key)];
    let name = names.into_iter().flatten().find(|it| it.kind == Kind::Text);
    (name.map(|it| &*it.text), pair.map(|it| texts(it.value())).unwrap_or_default())
}

fn action(statement: &Node, text: &str) -> Action {
    let statement = if statement.kind == Kind::Return { statement.value() } else { statement };
    let words: Vec<_> = statement.arguments().iter().flat_map(texts).collect();
    let line = words.join(" ");
    match statement.callee().text.as_str() {
        "sh" | "exec" if block_of(statement).is_absent() => Action::Shell(line),
        "sh" | "system" => Action::Tolerated(Action::Shell(line).into()),
        "ruby" => Action::Shell(format!("ruby {line}")),
        "invoke" | "execute" => Action::Shell(format!("rake {}", statement.receiver().key().text)),
        "puts" | "print" | "warn" => Action::Shell("echo".into()),
        _ => Action::Code(statement.span.text(text).into()),
    }
}

/// Each `task.name = value` or `task.name << value` of a block.
fn settings(body: &Node) -> impl Iterator<Item = (&str, &[Node])> {
    body.descendants().filter_map(|node| match node.kind {
        Kind::Assign => Some((&*node.target().text, node.children.get(1..)?)),
        Kind::Call if matches!(&*node.callee().text, "push" | "concat" | "unshift") => {
            Some((&*node.receiver().callee().text, node.arguments()))
        }
        _ => None,
    })
}

fn minitest(body: &Node, usual: &str) -> TestFiles {
    let mut files = TestFiles::default();
    for (name, values) in settings(body) {
        match name {
            "libs" => files.load_path.extend(values.iter().flat_map(texts)),
            "pattern" | "test_files" | "test_globs" => {
                values.iter().for_each(|it| list(it, &mut files))
            }
            "options" | "extra_args" => files.options.extend(words(values)),
            "ruby_opts" | "test_prelude" | "framework" | "loader" => files.has_prelude = true,
            _ => {}
        }
    }
    if files.patterns.is_empty() {
        files.patterns.push(usual.into());
    }
    files
}

fn rspec(body: &Node) -> Action {
    let (mut command, mut is_tolerated) = (vec!["rspec".to_owned()], false);
    for (name, values) in settings(body) {
        let mut files = TestFiles::default();
        values.iter().for_each(|it| list(it, &mut files));
        let flags = |flag: &str, patterns: &[String]| -> Vec<_> {
            patterns.iter().map(|it| format!("--{flag}={it}")).collect()
        };
        match name {
            "pattern" => command.extend(
                [flags(name, &files.patterns), flags("exclude-pattern", &files.without)].concat(),
            ),
            "exclude_pattern" => command.extend(flags("exclude-pattern", &files.patterns)),
            "rspec_opts" => command.extend(words(values)),
            "fail_on_error" => is_tolerated = values.iter().any(|it| it.text != "true"),
            _ => {}
        }
    }
    let run = Action::Program(command);
    if is_tolerated { Action::Tolerated(run.into()) } else { run }
}

/// Reads `FileList[…].exclude(…)`, `Dir[…] - […]` and their like.
fn list(node: &Node, files: &mut TestFiles) {
    let callee = node.callee().text.as_str();
    match node.kind {
        Kind::Binary if node.text == "+" => node.children.iter().for_each(|it| list(it, files)),
        Kind::Binary if node.text == "-" => {
            list(node.left(), files);
            files.without.extend(texts(node.right()));
        }
        Kind::Call if matches!(callee, "exclude" | "sort" | "to_a") => {
            list(node.receiver(), files);
            files.without.extend(node.arguments().iter().flat_map(texts));
        }
        _ => files.patterns.extend(texts(node)),
    }
}

fn words(values: &[Node]) -> Vec<String> {
    values.iter().flat_map(texts).flat_map(|it| options::split(&it)).collect()
}

/// A text, or those of a list of them.
fn texts(node: &Node) -> Vec<String> {
    let is_list = |name: &str| matches!(name, "FileList" | "Dir" | "glob" | "[]");
    match node.kind {
        Kind::Text => vec![node.text.clone()],
        Kind::Template => vec![node.children.iter().flat_map(texts).collect()],
        Kind::List => node.children.iter().flat_map(texts).collect(),
        Kind::Keyword => Vec::new(),
        Kind::Index if is_list(&node.object().text) => texts(node.key()),
        Kind::Call if is_list(&node.callee().text) => {
            node.arguments().iter().flat_map(texts).collect()
        }
        _ => vec![UNKNOWN.into()],
    }
}
