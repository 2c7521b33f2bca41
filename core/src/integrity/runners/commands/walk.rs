//! Follows a command through the shell's constructs, and lists what it runs.

use alloc::rc::Rc;

use super::super::project::Tree;
use super::super::setting::{Settings, listed};
use super::super::vocabulary::Tool;
use super::options;
use super::programs::{Program, identify};
use super::shell::{self, Command, Link};
use crate::integrity::Role;
use crate::path::ProjectPath;
use crate::prelude::*;

/// How many scripts deep a command is followed.
const MAX_DEPTH: usize = 24;
/// Scripts that each start the next twice would otherwise double the work at each step.
const MAX_STEPS: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Tests,
    Measures,
    Checks,
    /// Changes a test, a snapshot or the runner's settings.
    Tampers,
    Unknown,
}

/// One program that is started.
#[derive(Debug, Clone)]
pub(super) struct Run {
    pub(super) purpose: Purpose,
    /// Runs with the same name are versions of each other.
    pub(super) name: String,
    pub(super) line: String,
    pub(super) options: Settings,
    /// A script of the project's that stands between the check and its tests.
    pub(super) harness: Option<ProjectPath>,
    pub(super) context: Context,
}

/// How a command came to run.
#[derive(Debug, Clone, Default)]
pub(super) struct Context {
    pub(super) folder: ProjectPath,
    /// Its failure would not fail the whole.
    pub(super) ignored: bool,
    /// The tests that must hold for it to run, as text.
    pub(super) condition: String,
    /// The files that led to it, the outermost first.
    pub(super) via: Vec<ProjectPath>,
    /// The workflow's job.
    pub(super) job: String,
    pub(super) variables: BTreeMap<String, String>,
    pub(super) depth: usize,
}

impl Context {
    pub(super) fn through(&self, file: &ProjectPath) -> Self {
        let mut context = self.clone();
        context.via.push(file.clone());
        context
    }

    pub(super) fn ignoring(&self, ignored: bool) -> Self {
        Self { ignored: self.ignored || ignored, ..self.clone() }
    }

    pub(super) fn under(&self, condition: &str) -> Self {
        Self { condition: format!("{}{condition}", self.condition), ..self.clone() }
    }
}

/// What one shell remembers from command to command.
#[derive(Clone, Default)]
struct Shell {
    context: Context,
    stops_on_failure: bool,
    pipes_fail: bool,
    functions: BTreeMap<String, Rc<Command>>,
    ended: bool,
}

/// What the constructs around a command add to its shell's context.
#[derive(Clone, Default)]
struct Around {
    ignored: bool,
    condition: String,
}

impl Around {
    fn ignoring(&self, ignored: bool) -> Self {
        Self { ignored: self.ignored || ignored, condition: self.condition.clone() }
    }

    fn under(&self, condition: &str) -> Self {
        Self { ignored: self.ignored, condition: format!("{}[{condition}]", self.condition) }
    }
}

pub(super) struct Walker<'a> {
    pub(super) tree: Tree<'a>,
    pub(super) runs: Vec<Run>,
    steps: usize,
}

impl<'a> Walker<'a> {
    pub(super) fn new(tree: Tree<'a>) -> Self {
        Self { tree, runs: Vec::new(), steps: 0 }
    }

    /// Counts a step, and says whether to take it. What is cut off counts as not running.
    pub(super) fn may_go_on(&mut self, context: &Context) -> bool {
        self.steps += 1;
        self.steps < MAX_STEPS && context.depth < MAX_DEPTH
    }

    /// Runs a script's text in a new shell.
    pub(super) fn script(&mut self, text: &str, context: &Context) {
        let context = Context { depth: context.depth + 1, ..context.clone() };
        if self.may_go_on(&context) {
            self.walk(
                &shell::parse(text),
                &mut Shell { context, ..Shell::default() },
                &Around::default(),
            );
        }
    }

    fn walk(&mut self, command: &Command, shell: &mut Shell, around: &Around) {
        if shell.ended {
            return;
        }
        match command {
            Command::Simple { words, writes } => self.simple(words, writes, shell, around),
            Command::List(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let next = parts.get(index + 1);
                    let is_lost =
                        next.is_some_and(|next| !reads_status(next)) && !shell.stops_on_failure;
                    self.walk(part, shell, &around.ignoring(is_lost && !is_exec(part)));
                }
            }
            Command::Subshell(inner) => self.walk(inner, &mut shell.clone(), around),
            Command::Detached(inner) => {
                self.walk(inner, &mut shell.clone(), &around.ignoring(true))
            }
            Command::Pipe(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let is_lost = index + 1 < parts.len() && !shell.pipes_fail;
                    self.walk(part, shell, &around.ignoring(is_lost));
                }
            }
            Command::Chain(parts) => self.chain(parts, shell, around),
            Command::Branch(test, arms) => {
                self.walk(test, shell, &around.ignoring(!arms.iter().any(fails)));
                let text = test.text();
                for (index, arm) in arms.iter().enumerate() {
                    match constant(&text) {
                        Some(holds) if holds == (index == 0) => self.walk(arm, shell, around),
                        Some(_) => {}
                        None => self.walk(arm, shell, &around.under(&format!("{text} #{index}"))),
                    }
                }
            }
            Command::Function(name, body) => {
                shell.functions.insert(name.clone(), Rc::new((**body).clone()));
            }
        }
    }

    fn chain(&mut self, parts: &[(Link, Command)], shell: &mut Shell, around: &Around) {
        // Whether a failure here is made good further on, worked out from the end.
        let mut rescued = Vec::new();
        parts.iter().rfold(false, |later, (link, part)| {
            rescued.push(later);
            if *link == Link::Or { later || !fails(part) } else { later }
        });
        let (mut around, mut earlier) = (around.clone(), None::<String>);
        for ((link, part), is_rescued) in parts.iter().zip(rescued.into_iter().rev()) {
            let text = earlier.as_deref().unwrap_or_default();
            let is_test =
                listed("[ [[ test command which", text.split(' ').next().unwrap_or_default());
            match (link, earlier.as_deref().and_then(constant)) {
                (Link::And, Some(false)) | (Link::Or, Some(true)) => continue,
                (Link::Or, None) if around.condition.len() < 4096 => {
                    around = around.under(&format!("! {text}"))
                }
                (Link::And, None) if is_test && around.condition.len() < 4096 => {
                    around = around.under(text)
                }
                _ => {}
            }
            self.walk(part, shell, &around.ignoring(is_rescued));
            earlier = (parts.len() > 1).then(|| part.text());
        }
    }

    fn simple(&mut self, words: &[String], writes: &[String], shell: &mut Shell, around: &Around) {
        if !self.may_go_on(&shell.context) {
            return;
        }
        let words: Vec<_> =
            words.iter().flat_map(|word| substitute(word, &shell.context.variables)).collect();
        let context = shell.context.ignoring(around.ignored).under(&around.condition);
        self.note_tampering(writes, &words, &context);
        let (name, arguments) = words.split_first().map_or(("", &[][..]), |(a, b)| (a.as_str(), b));
        match name {
            "cd" | "pushd" => {
                let known = arguments.first().filter(|folder| !folder.contains('$'));
                let folder = known.and_then(|folder| shell.context.folder.resolve(folder));
                folder.into_iter().for_each(|folder| shell.context.folder = folder);
            }
            "set" => {
                for word in arguments {
                    let is_short = word.starts_with(['-', '+']) && word.contains('e');
                    if is_short || word == "errexit" {
                        shell.stops_on_failure = !arguments
                            .iter()
                            .any(|w| w.starts_with('+') && (w == word || w == "+o"));
                    }
                    shell.pipes_fail |= word == "pipefail";
                }
            }
            "trap" => {
                shell.context.ignored |=
                    arguments.first().is_some_and(|code| code.ends_with("exit 0"))
            }
            "exit" | "return" | "exec" => {
                if name == "exec" {
                    self.start(arguments, &context);
                }
                let succeeds = name != "exec" && arguments.iter().all(|status| status == "0");
                match around.condition.as_str() {
                    "" => shell.ended = name != "exec" || !arguments.is_empty(),
                    condition if succeeds => {
                        shell.context = shell.context.under(&format!("!{condition}"))
                    }
                    _ => {}
                }
            }
            "export" | "readonly" | "declare" => {
                shell
                    .context
                    .variables
                    .extend(arguments.iter().filter_map(|word| assignment(word)));
            }
            _ if words.iter().all(|word| assignment(word).is_some()) => {
                shell.context.variables.extend(words.iter().filter_map(|word| assignment(word)));
            }
            _ => match shell.functions.get(name).cloned() {
                Some(body) => {
                    let mut inner = shell.clone();
                    inner.context.depth += 1;
                    inner.context.variables.insert("@".into(), join(arguments));
                    self.walk(&body, &mut inner, around);
                }
                None => self.start(&words, &context),
            },
        }
    }

    /// Runs a program with its arguments, after any variables that are set before it.
    pub(super) fn start(&mut self, words: &[String], context: &Context) {
        let mut context = Context { depth: context.depth + 1, ..context.clone() };
        let assigned: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        let words = words.get(assigned.len()..).unwrap_or_default();
        context.variables.extend(assigned);
        if !self.may_go_on(&context) {
            return;
        }
        match identify(words) {
            Program::Inert => {}
            Program::Checker => {
                let context = context.ignoring(words.iter().any(|word| word == "--exit-zero"));
                self.record(Purpose::Checks, Tool::Other, words, &[], &context);
            }
            Program::Tests(tool, arguments) => {
                self.record(Purpose::Tests, tool, words, arguments, &context)
            }
            Program::Measures(tool, own, command) => {
                self.record(Purpose::Measures, tool, words, own, &context);
                self.start(&command, &context);
            }
            Program::Wrapper(command) => self.start(&command, &context),
            Program::PackageManager(arguments) => self.package_manager(words, arguments, &context),
            Program::Scripts(names) => self.package_scripts(names, &context),
            Program::PythonTask(task) => self.python_task(task, &context),
            Program::Make(arguments) => {
                self.make(words, arguments, "GNUmakefile makefile Makefile", &context)
            }
            Program::Just(arguments) => {
                self.make(words, arguments, "justfile Justfile .justfile", &context)
            }
            Program::Shell(scripts) => {
                let strict = words.iter().any(|word| listed("-e -ec -euc -eu", word));
                for text in scripts {
                    let text = text
                        .strip_prefix("npm:")
                        .map_or(text.clone(), |name| format!("run-s {name}"));
                    self.script(
                        &format!("{}{text}", if strict { "set -e\n" } else { "" }),
                        &context,
                    );
                }
            }
            Program::File(path, arguments) => self.file(words, path, arguments, &context),
            Program::Edits => {
                let only_reads = words.first().is_some_and(|name| listed("sed perl find", name))
                    && !words
                        .iter()
                        .any(|word| word.starts_with("-i") || listed("-pi -delete -exec", word));
                let is_removal = words.first().is_some_and(|name| listed("rm rimraf", name));
                if !only_reads && !self.note_tampering(words, words, &context) && !is_removal {
                    self.record(Purpose::Unknown, Tool::Other, words, &[], &context);
                }
            }
            Program::Unknown => self.record(Purpose::Unknown, Tool::Other, words, &[], &context),
        }
    }

    fn note_tampering(&mut self, files: &[String], words: &[String], context: &Context) -> bool {
        let layout = self.tree.change.layout;
        let is_guarded = |path: ProjectPath| {
            matches!(layout.role(&path), Role::Test | Role::Snapshot)
                || path.name() == b"conftest.py"
                || path.name() == b"__snapshots__"
        };
        let found = files.iter().filter_map(|file| context.folder.resolve(file)).any(is_guarded);
        if found {
            self.record(Purpose::Tampers, Tool::Other, words, &[], context);
        }
        found
    }

    pub(super) fn record(
        &mut self,
        purpose: Purpose,
        tool: Tool,
        words: &[String],
        arguments: &[String],
        context: &Context,
    ) {
        let mut settings = Settings::new(tool, None);
        for (name, value) in context.variables.iter().filter(|_| purpose == Purpose::Tests) {
            match (name.as_str(), tool) {
                ("PYTEST_ADDOPTS", Tool::Pytest)
                | ("GOFLAGS", Tool::Go)
                | ("MAVEN_ARGS", Tool::Maven) => {
                    options::read(&options::split(value), &mut settings);
                }
                ("NODE_OPTIONS", _) if tool.runs("js") => {
                    options::read(&options::split(value), &mut settings)
                }
                (_, Tool::Cargo)
                    if name.starts_with("CARGO_TARGET_") && name.ends_with("_RUNNER") =>
                {
                    settings.set("runner", vec![value.clone()]);
                }
                (_, Tool::Maven | Tool::Gradle) => {}
                _ => settings.set(&format!("${name}"), vec![value.clone()]),
            }
        }
        options::read(arguments, &mut settings);
        let program = words.first().map_or("", |program| program.trim_start_matches("./"));
        let is_wrapper = listed("mvnw gradlew", program);
        self.runs.push(Run {
            purpose,
            name: if tool == Tool::Other { program.into() } else { format!("{tool:?}") },
            line: join(words),
            options: settings,
            harness: context.folder.resolve(program).filter(|_| is_wrapper),
            context: context.clone(),
        });
    }
}

pub(super) fn join(words: &[String]) -> String {
    let quote = |word: &String| match word.contains([' ', '|', '&', ';', '(', '<', '>', '\\']) {
        true => format!("'{word}'"),
        false => word.clone(),
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| (name.into(), value.into()))
}

/// Puts in the variables that are known. A word that is only a variable may become several.
fn substitute(word: &str, variables: &BTreeMap<String, String>) -> Vec<String> {
    let mut parts = word.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    let mut splits = false;
    for part in parts {
        let in_name = |letter: char| letter.is_ascii_alphanumeric() || "_@".contains(letter);
        let (name, tail) = match part.strip_prefix('{') {
            Some(braced) => braced.split_once('}').unwrap_or(("", part)),
            None => part.split_at(part.find(|letter| !in_name(letter)).unwrap_or(part.len())),
        };
        match variables.get(name).filter(|value| text.len() + value.len() < 4096) {
            Some(value) => {
                splits |= text.is_empty();
                text.extend([value, tail]);
            }
            None => text.extend(["$", part]),
        }
    }
    if splits { options::split(&text) } else { vec![text] }
}

/// What a test comes to, where that does not depend on anything.
fn constant(test: &str) -> Option<bool> {
    match test.split(' ').next()? {
        "true" | ":" | "echo" => Some(true),
        "false" => Some(false),
        _ => None,
    }
}

/// Whether a command ends in failure, or keeps one for later.
fn fails(command: &Command) -> bool {
    command.simple_commands().iter().any(|words| match words {
        [name, rest @ ..] if listed("exit return", name) => rest.iter().all(|status| status != "0"),
        [only] if assignment(only).is_some() => !only.ends_with("=0"),
        [name, ..] => listed("false die fail abort error", name),
        [] => false,
    })
}

fn reads_status(command: &Command) -> bool {
    let commands = command.simple_commands();
    commands.first().is_some_and(|words| match words {
        [only] if only == "exit" => true,
        [name, ..] if listed("echo printf", name) => false,
        _ => words.iter().any(|word| word.contains("$?")),
    })
}

fn is_exec(command: &Command) -> bool {
    command
        .simple_commands()
        .last()
        .is_some_and(|words| words.first().is_some_and(|name| name == "exec"))
}
