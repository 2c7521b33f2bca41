//! Starts one program: records it, or follows it to what it starts in turn.

use super::super::setting::{Settings, listed};
use super::super::vocabulary::Tool;
use super::options;
use super::programs::{Program, identify};
use super::run::{Context, Purpose, Run};
use super::walk::{Walker, assignment, join};
use crate::base::path::ProjectPath;
use crate::engine::Role;
use crate::prelude::*;

impl Walker<'_> {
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

    pub(super) fn note_tampering(
        &mut self,
        files: &[String],
        words: &[String],
        context: &Context,
    ) -> bool {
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
