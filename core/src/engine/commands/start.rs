//! Starts one program: records it, or follows it to what it starts in turn.

use super::walk::{assignment, join};
use super::{Context, Program, Purpose, Run, Walker};
use crate::base::path::ProjectPath;
use crate::engine::settings::{Dialect, Settings, listed, options};
use crate::engine::{Name, Role};
use crate::prelude::*;

/// A longer program is taken to have other work.
const MAX_HARNESS_LINES: usize = 500;

impl Walker<'_> {
    /// Runs a program with its arguments, after any variables that are set before it.
    pub(crate) fn start(&mut self, words: &[String], context: &Context) {
        let mut context = Context { depth: context.depth + 1, ..context.clone() };
        let assigned: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        let words = words.get(assigned.len()..).unwrap_or_default();
        context.variables.extend(assigned);
        if !self.may_go_on(&context) {
            return;
        }
        let program = self.registry.identify(words);
        let known = match program {
            Program::Runner { runner, arguments, .. } => Some((runner, arguments)),
            _ => None,
        };
        match program {
            Program::Inert | Program::UnclearWrapper => {}
            Program::Runner {
                runner,
                purpose: purpose @ (Purpose::Tests | Purpose::Judges),
                arguments,
            } => {
                self.record(purpose, runner.settings, words, arguments, &context);
            }
            Program::Linter | Program::Runner { purpose: Purpose::Lints, .. } => {
                let context = context.ignoring(words.iter().any(|word| word == "--exit-zero"));
                self.record(Purpose::Lints, None, words, &[], &context);
            }
            Program::UnknownRunner(arguments) => {
                self.record(Purpose::Tests, None, words, arguments, &context)
            }
            Program::Measures(dialect, own, command) => {
                self.record(Purpose::Measures, Some(dialect), words, own, &context);
                self.start(&command, &context);
            }
            Program::Wrapper(command) => self.start(&command, &context),
            Program::Task(follow, arguments) | Program::TaskOrWrapper(follow, arguments) => {
                follow(self, words, arguments, &context)
            }
            Program::Shell { script, stops_on_failure } => {
                self.script(&with_errexit(script, stops_on_failure), &context)
            }
            Program::File(path, arguments) | Program::Interpreted(path, arguments) => {
                self.file(words, path, arguments, &context)
            }
            Program::Compares(arguments) => {
                self.record(Purpose::Unknown, None, words, &[], &context);
                let files = arguments.iter().filter(|word| !word.starts_with('-'));
                if let Some(run) = self.runs.last_mut() {
                    run.compares.extend(files.filter_map(|file| context.folder.resolve(file)));
                }
            }
            Program::Deletes => _ = self.note_tampering(words, words, &context),
            Program::Edits if self.note_tampering(words, words, &context) => {}
            Program::Edits | Program::Runner { .. } | Program::Unknown => {
                self.record(Purpose::Unknown, None, words, &[], &context)
            }
        }
        if let Some(((runner, arguments), run)) = known.zip(self.runs.last_mut()) {
            (run.runner, run.arguments) = (Some(runner), arguments.into());
        }
    }

    /// Records a command that cannot be followed. It counts as a test run if `name` says so.
    pub(crate) fn opaque(&mut self, words: &[String], name: &str, context: &Context) {
        let purpose =
            if self.registry.is_named_for_tests(name) { Purpose::Tests } else { Purpose::Unknown };
        self.record(purpose, None, words, words.get(1..).unwrap_or_default(), context);
    }

    /// Follows a shell script. Any other file of the project is opaque.
    fn file(&mut self, words: &[String], written: &str, arguments: &[String], context: &Context) {
        let path = context.folder.resolve(written).unwrap_or_default();
        let text = self.tree.text(&path).unwrap_or_default();
        let first = text.lines().next().unwrap_or_default();
        let is_shell = match first.strip_prefix("#!") {
            Some(line) => line.split(['/', ' ']).any(|word| listed("sh bash dash zsh", word)),
            None => !text.is_empty() && matches!(Name::of(&path).extension, "sh" | "bash"),
        };
        if is_shell {
            let mut context = context.through(&path);
            self.scripts.insert(path);
            context.enter(words);
            context.variables.insert("@".into(), join(arguments));
            let options = words.iter().take(words.len() - arguments.len()).map(String::as_str);
            let is_strict =
                first.split(' ').chain(options).any(|o| o.starts_with('-') && o.contains('e'));
            return self.script(&with_errexit(&text, is_strict), &context);
        }
        let words = [&[written.to_owned()], arguments].concat();
        let name = format!("{written} {}", arguments.first().map_or("", String::as_str));
        let is_harness = self.registry.is_named_for_tests(&name) || self.runs_tests(&text);
        let purpose = if is_harness { Purpose::Tests } else { Purpose::Unknown };
        self.record(purpose, None, &words, arguments, context);
        if let Some(run) = self.runs.last_mut().filter(|_| is_harness) {
            run.harness = Some(path);
        }
    }

    /// Whether a program's text asserts as it is loaded, or imports or starts a test runner.
    fn runs_tests(&self, text: &str) -> bool {
        let starts_runner = |line: &str| {
            let quoted = line.split(['"', '\'', '`']).skip(1).step_by(2);
            let parts = quoted.chain(line.strip_prefix("import "));
            let words: Vec<_> =
                parts.flat_map(|it| it.split(' ')).take(16).map(String::from).collect();
            (0..words.len()).filter_map(|start| words.get(start..)).any(|words| {
                matches!(
                    self.registry.identify(words),
                    Program::Runner { purpose: Purpose::Tests, .. }
                )
            })
        };
        let starts = ["import", "require", "run", "call", "exec", "spawn", "system", "Popen"];
        text.lines().take(MAX_HARNESS_LINES).any(|line| {
            line.starts_with("assert")
                || (starts.iter().any(|it| line.contains(it)) && starts_runner(line))
        })
    }

    /// Records the command if one of the `files` that it writes is a test, a snapshot or a hook.
    pub(super) fn note_tampering(
        &mut self,
        files: &[String],
        words: &[String],
        context: &Context,
    ) -> bool {
        let layout = self.tree.change.layout;
        let is_guarded = |path: ProjectPath| {
            matches!(layout.role(&path), Role::Test | Role::Snapshot)
                || self.registry.holds_hooks_or_snapshots(&path)
        };
        let found = files.iter().filter_map(|file| context.folder.resolve(file)).any(is_guarded);
        if found {
            self.record(Purpose::Tampers, None, words, &[], context);
        }
        found
    }

    fn record(
        &mut self,
        purpose: Purpose,
        dialect: Option<&'static Dialect>,
        words: &[String],
        arguments: &[String],
        context: &Context,
    ) {
        let mut settings = Settings::new(dialect.unwrap_or(self.registry.fallback.settings), None);
        for (name, value) in context.variables.iter().filter(|_| purpose == Purpose::Tests) {
            (settings.dialect.options.record_variable)(name, value, &mut settings);
        }
        options::read(arguments, &mut settings);
        let program = words.first().map_or("", |program| program.trim_start_matches("./"));
        let mut context = context.clone();
        if purpose == Purpose::Judges {
            let more = core::mem::take(&mut context.limits_on_verdict);
            context.shares_limits &= more.is_empty();
            context.limits.extend(more.into_iter().map(|limit| (limit, BTreeSet::new())));
        }
        self.runs.push(Run {
            purpose,
            unknown_program: dialect.is_none().then(|| program.into()),
            runner: None,
            line: join(words),
            arguments: arguments.into(),
            options: settings,
            harness: context.folder.resolve(program).filter(|_| self.registry.is_launcher(program)),
            compares: Vec::new(),
            context,
        });
    }
}

fn with_errexit(script: &str, is_wanted: bool) -> String {
    format!("{}{script}", if is_wanted { "set -e\n" } else { "" })
}
