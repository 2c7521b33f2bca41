//! Follows a command into the file that defines it: package scripts, recipes, tox, shell scripts.

use super::super::data::{Value, ini};
use super::super::patterns::{Patterns, Syntax};
use super::super::setting::listed;
use super::super::vocabulary::Tool;
use super::programs::is_named_for_tests;
use super::recipes::Recipes;
use super::run::{Context, Purpose};
use super::walk::{Walker, join};

use crate::base::path::ProjectPath;
use crate::engine::Name;
use crate::gate::proposal::package::script_pattern;
use crate::prelude::*;

impl Walker<'_> {
    /// A command that cannot be followed. It counts as a test run if `name` says so.
    fn opaque(&mut self, words: &[String], name: &str, context: &Context) {
        let purpose = if is_named_for_tests(name) { Purpose::Tests } else { Purpose::Unknown };
        self.record(purpose, Tool::Other, words, words.get(1..).unwrap_or_default(), context);
    }

    fn manifest_in(&self, folder: &ProjectPath) -> Option<(ProjectPath, Value)> {
        let path = folder.join("package.json");
        let manifest = Value::from_json(&self.tree.text(&path)?).ok()?;
        Some((path, manifest))
    }

    pub(super) fn package_manager(
        &mut self,
        words: &[String],
        arguments: &[String],
        context: &Context,
    ) {
        let mut context = context.clone();
        let is_npm = words
            .first()
            .is_some_and(|program| program.ends_with("npm") && !program.ends_with("pnpm"));
        let (mut name, mut passed, mut is_explicit, mut is_workspace) =
            (None, Vec::new(), false, false);
        let mut arguments = arguments.iter();
        while let Some(word) = arguments.next() {
            let (option, attached) =
                word.split_once('=').map_or((word.as_str(), None), |(a, b)| (a, Some(b)));
            match option {
                "--" => passed.extend(arguments.by_ref().cloned()),
                _ if name.is_some() && !(is_npm && word.starts_with('-')) => {
                    passed.push(word.clone())
                }
                "--prefix" | "-C" | "--dir" | "--cwd" => {
                    let folder = attached.or_else(|| Some(arguments.next()?.as_str()));
                    context.folder =
                        folder.and_then(|f| context.folder.resolve(f)).unwrap_or(context.folder);
                }
                "-r" | "--recursive" | "--filter" | "-F" | "-w" | "--workspace"
                | "--workspaces" | "-ws" | "workspace" | "workspaces" => is_workspace = true,
                "run" | "run-script" => is_explicit = true,
                _ if word.starts_with('-') => {}
                "t" | "tst" => name = Some("test"),
                _ => name = Some(word.as_str()),
            }
        }
        let Some(name) = name else { return };
        let builtin = "install i ci add remove update audit publish pack link config cache version";
        if !is_explicit && listed(builtin, name) {
            return;
        }
        let Some((path, manifest)) = self.manifest_in(&context.folder).filter(|_| !is_workspace)
        else {
            return self.opaque(words, &words.join(" "), &context);
        };
        if manifest.at("scripts").get(name).is_some() {
            self.package_script(&manifest, name, &passed, &context.through(&path));
        } else if let Some(pattern) = script_pattern(name) {
            for (name, _) in
                manifest.at("scripts").entries().iter().filter(|it| pattern.is_match(&it.0))
            {
                self.package_script(&manifest, name, &passed, &context.through(&path));
            }
        } else if !is_explicit && !is_npm && name != "test" {
            self.start(&[&[name.to_owned()], passed.as_slice()].concat(), &context);
        }
    }

    pub(super) fn package_scripts(&mut self, names: &[String], context: &Context) {
        let Some((path, manifest)) = self.manifest_in(&context.folder) else { return };
        for wanted in names.iter().filter(|name| !name.starts_with('-')) {
            let mut words = wanted.split(' ').filter(|word| *word != "--").map(String::from);
            let pattern = words.next().unwrap_or_default().replace(':', "/");
            let passed: Vec<_> = words.collect();
            let Some(pattern) = Patterns::new(Syntax::Path, &[format!("{pattern}/.")]) else {
                continue;
            };
            for (name, _) in manifest.at("scripts").entries() {
                if pattern.matches(&format!("/{}/.", name.replace(':', "/"))) {
                    self.package_script(&manifest, name, &passed, &context.through(&path));
                }
            }
        }
    }

    fn package_script(
        &mut self,
        manifest: &Value,
        name: &str,
        passed: &[String],
        context: &Context,
    ) {
        let mut context = context.clone();
        let variable = |(key, value): &(String, Value)| {
            (format!("npm_package_config_{key}"), value.text().into())
        };
        context.variables.extend(manifest.at("config").entries().iter().map(variable));
        for (stage, passed) in [("pre", &[][..]), ("", passed), ("post", &[])] {
            if let Some(script) = manifest.at("scripts").get(&format!("{stage}{name}")) {
                self.script(&format!("{} {}", script.text(), join(passed)), &context);
            }
        }
    }

    pub(super) fn python_task(&mut self, words: &[String], context: &Context) {
        let Some((name, passed)) = words.split_first() else { return };
        let path = context.folder.join("pyproject.toml");
        let document = self.tree.text(&path).and_then(|text| Value::from_toml(&text).ok());
        let (environment, task) = name.split_once(':').unwrap_or(("default", name));
        let hatch = format!("tool.hatch.envs.{environment}.scripts");
        let lists = [
            "tool.poe.tasks",
            "tool.pdm.scripts",
            "tool.taskipy.tasks",
            "tool.rye.scripts",
            &hatch,
        ];
        let found = document
            .as_ref()
            .and_then(|file| lists.iter().find_map(|list| file.at(list).get(task)));
        let Some(task) = found else { return self.start(words, context) };
        for line in ["cmd", "shell"].iter().find_map(|key| task.get(key)).unwrap_or(task).leaves() {
            self.task_line(&format!("{line} {}", join(passed)), &context.through(&path));
        }
    }

    /// A line of tox or Hatch, where `-` ignores a failure and `{posargs:a}` is `a`.
    fn task_line(&mut self, line: &str, context: &Context) {
        let mut text = line.trim_start_matches(['-', ' ']).replace("{envpython}", "python");
        for start in ["{posargs", "{args"] {
            if let Some((before, (default, after))) = text
                .split_once(start)
                .and_then(|(before, rest)| Some((before, rest.rsplit_once('}')?)))
            {
                text = format!("{before}{}{after}", default.trim_start_matches(':'));
            }
        }
        self.script(&text.replace('{', "${"), &context.ignoring(line.starts_with('-')));
    }

    /// The commands of tox's usual environment.
    pub(super) fn tox(&mut self, folder: &ProjectPath) {
        let places = [
            ("tox.ini", "testenv"),
            ("pyproject.toml", "tool.tox.env_run_base"),
            ("tox.toml", "env_run_base"),
        ];
        for (name, place) in places {
            let path = folder.join(name);
            let Some(text) = self.tree.text(&path) else { continue };
            let parsed =
                if name == "tox.ini" { Ok(ini::parse(&text)) } else { Value::from_toml(&text) };
            let Some(section) = parsed.as_ref().ok().and_then(|file| file.find(place)) else {
                continue;
            };
            let mut context =
                Context { folder: folder.clone(), via: vec![path], ..Context::default() };
            context.ignored = section.at("ignore_outcome").text().eq_ignore_ascii_case("true");
            let variables =
                [section.at("setenv").leaves(), section.at("set_env").leaves()].concat();
            let variables =
                variables.iter().flat_map(|text| text.lines()).filter_map(|l| l.split_once('='));
            context
                .variables
                .extend(variables.map(|(name, value)| (name.trim().into(), value.trim().into())));
            let lines: Vec<String> = match section.at("commands") {
                Value::Text(text) => text.replace("\\\n", " ").lines().map(String::from).collect(),
                commands => commands.items().iter().map(tox_command).collect(),
            };
            for line in &lines {
                // `py311: pytest` is for some environments only.
                let factor =
                    line.split_once(": ").filter(|(factor, _)| !factor.contains([' ', '{']));
                self.task_line(factor.map_or(line, |(_, command)| command), &context);
            }
            return;
        }
    }

    pub(super) fn make(
        &mut self,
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
        let mut files = named
            .map_or(files, String::as_str)
            .split(' ')
            .filter_map(|n| context.folder.resolve(n));
        let Some(mut recipes) = files.find_map(|path| Recipes::read(self.tree, &path)) else {
            return self.opaque(words, &goals.join(" "), &context);
        };
        overrides.into_iter().for_each(|(name, value)| recipes.set(name, value));
        if goals.is_empty() {
            goals.extend(recipes.first.clone());
        }
        context.via.extend(recipes.files.iter().cloned());
        context.variables.extend(recipes.environment());
        let mut made = BTreeSet::new();
        for goal in goals.iter().filter(|_| !recipes.is_idle()) {
            if recipes.targets.contains_key(goal) {
                self.target(&recipes, goal, &mut made, &context);
            } else if recipes.targets.keys().any(|name| name.contains(['%', '$'])) {
                self.opaque(words, goal, &context);
            }
        }
    }

    fn target(
        &mut self,
        recipes: &Recipes,
        name: &str,
        made: &mut BTreeSet<String>,
        context: &Context,
    ) {
        let context = Context { depth: context.depth + 1, ..context.clone() };
        let Some(target) = recipes.targets.get(name) else { return };
        if !made.insert(name.into()) || !self.may_go_on(&context) {
            return;
        }
        target.needs.iter().for_each(|need| self.target(recipes, need, made, &context));
        // A file or folder of the target's name makes it up to date.
        let (tree, path) = (self.tree, context.folder.join(name));
        let is_make = recipes.files.iter().all(|file| !file.name().ends_with(b"ustfile"));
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
            if recipes.targets.contains_key(".ONESHELL")
                || !script.is_empty()
                || line.starts_with("#!")
            {
                script.extend([command, "\n"]);
            } else {
                self.script(command, &context.ignoring(is_ignored).under(condition));
            }
        }
        self.script(&script, &context);
    }

    pub(super) fn file(
        &mut self,
        words: &[String],
        written: &str,
        arguments: &[String],
        context: &Context,
    ) {
        let path = context.folder.resolve(written).unwrap_or_default();
        let text = self.tree.text(&path).unwrap_or_default();
        let first = text.lines().next().unwrap_or_default();
        let is_shell = match first.strip_prefix("#!") {
            Some(line) => line.split(['/', ' ']).any(|word| listed("sh bash dash zsh", word)),
            None => !text.is_empty() && matches!(Name::of(&path).extension, "sh" | "bash"),
        };
        if is_shell {
            let mut context = context.through(&path);
            context.variables.insert("@".into(), join(arguments));
            let options = words.iter().take(words.len() - arguments.len()).map(String::as_str);
            let is_strict =
                first.split(' ').chain(options).any(|o| o.starts_with('-') && o.contains('e'));
            return self
                .script(&format!("{}{text}", if is_strict { "set -e\n" } else { "" }), &context);
        }
        let words = [&[written.to_owned()], arguments].concat();
        self.opaque(
            &words,
            &format!("{written} {}", arguments.first().map_or("", String::as_str)),
            context,
        );
        if let Some(run) = self.runs.last_mut().filter(|run| run.purpose == Purpose::Tests) {
            run.harness = Some(path);
        }
    }
}

/// A command of tox's TOML form: words, and tables that stand for the user's arguments.
fn tox_command(command: &Value) -> String {
    let word =
        |word: &Value| word.get("default").map_or_else(|| vec![word.text().into()], Value::leaves);
    join(&command.items().iter().flat_map(word).collect::<Vec<_>>())
}
