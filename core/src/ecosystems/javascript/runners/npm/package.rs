//! The scripts of a `package.json`, followed through one another.

use regex::Regex;
use serde::Deserialize;

use crate::engine::commands::{Step, Word, steps};
use crate::engine::runner::Folder;
use crate::engine::settings::Value;
use crate::prelude::*;

/// Scripts may call one another in a ring, so only this many calls are followed.
const MAX_CALLS: usize = 64;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Package {
    pub(super) name: Option<String>,
    scripts: serde_json::Map<String, serde_json::Value>,
    /// The whole file.
    #[serde(skip)]
    document: Option<Value>,
    pub(super) workspaces: Option<Workspaces>,
    pub(super) package_manager: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum Workspaces {
    Listed(Vec<String>),
    Nested {
        #[serde(default)]
        packages: Vec<String>,
    },
}

/// A command that runs a script: `npm test -- -x`, `yarn unit` or `c8 pnpm run unit`.
pub(super) struct Call<'a> {
    /// What comes before the package manager.
    pub(super) wrapper: &'a [Word],
    pub(super) manager: &'a str,
    pub(super) script: &'a str,
    pub(super) arguments: &'a [Word],
}

impl<'a> Call<'a> {
    pub(super) fn of(step: &'a Step) -> Option<Self> {
        let is_manager = |word: &Word| ["npm", "pnpm", "yarn"].contains(&word.program());
        // `bun test` is a runner, and no script.
        let is_bun = |pair: &[Word]| matches!(pair, [bun, run] if bun.program() == "bun" && run.text == "run");
        let start =
            step.0.iter().position(is_manager).or_else(|| step.0.windows(2).position(is_bun));
        let (wrapper, rest) = step.0.split_at_checked(start?)?;
        let is_filler =
            |word: &&Word| ["run", "run-script", "-s", "--silent"].contains(&&*word.text);
        let (manager, rest) = rest.split_first()?;
        let rest = rest.get(rest.iter().take_while(is_filler).count()..)?;
        let (name, rest) = rest.split_first()?;
        let arguments = match rest.get(rest.iter().take_while(is_filler).count()..)? {
            [dashes, arguments @ ..] if dashes.text == "--" => arguments,
            // npm keeps such flags for itself, and `--workspaces` runs other scripts altogether.
            [flag, ..] if manager.program() == "npm" && flag.text.starts_with('-') => return None,
            arguments => arguments,
        };
        Some(Self { wrapper, manager: manager.program(), script: &name.text, arguments })
    }
}

/// `pnpm run /pattern/` runs each script whose name matches.
pub(super) fn script_pattern(name: &str) -> Option<Regex> {
    Regex::new(name.strip_prefix('/')?.strip_suffix('/')?).ok()
}

impl Package {
    pub(super) fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub(super) fn of(folder: &Folder) -> Option<Self> {
        let text = folder.has("package.json").then(|| folder.text("package.json"))??;
        Some(Self { document: Value::from_json(&text).ok(), ..Self::parse(&text)? })
    }

    pub(super) fn depends_on(&self, name: &str) -> bool {
        let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
        self.document.iter().any(|it| lists.iter().any(|list| it.at(list).get(name).is_some()))
    }

    /// The paths of the files that others load or start.
    pub(super) fn entry_points(&self) -> Vec<String> {
        let fields =
            self.document.iter().flat_map(|it| ["main", "exports", "bin"].map(|key| it.at(key)));
        fields
            .flat_map(Value::leaves)
            .filter_map(|it| it.rsplit('=').next().map(String::from))
            .collect()
    }

    pub(super) fn script_names(&self) -> impl Iterator<Item = &str> {
        self.scripts.keys().map(String::as_str)
    }

    pub(super) fn script(&self, name: &str) -> Option<&str> {
        self.scripts.get(name)?.as_str()
    }

    /// The commands that `step` comes to. A script that is more than a list stays a call.
    pub(super) fn expand(&self, step: &Step) -> Vec<Step> {
        let mut pending = vec![step.clone()];
        let mut expanded = Vec::new();
        let mut calls = 0..MAX_CALLS;
        while let Some(step) = pending.pop() {
            let inner = self.called_by(&step).or_else(|| self.run_in_series_by(&step));
            let inner = inner.or_else(|| self.matched_by(&step));
            match inner.filter(|_| calls.next().is_some()) {
                Some(inner) => pending.extend(inner.into_iter().rev()),
                None => expanded.push(step),
            }
        }
        expanded
    }

    fn called_by(&self, step: &Step) -> Option<Vec<Step>> {
        let call = Call::of(step)?;
        let mut steps = steps::parse(self.script(call.script)?)?;
        // `cd` and `export` would leak into the steps that follow the call.
        if steps.iter().any(|step| matches!(step.texts().first(), Some(&"cd" | &"export"))) {
            return None;
        }
        steps.last_mut()?.0.extend_from_slice(call.arguments);
        if !call.wrapper.is_empty() {
            let [only] = steps.as_mut_slice() else { return None };
            let env = only.0.first()?.is_assignment().then(|| Word::literal("env"));
            only.0.splice(..0, call.wrapper.iter().cloned().chain(env));
        }
        let hook = |prefix: &str| {
            let name = format!("{prefix}{}", call.script);
            self.script(&name).map(|_| Step::of(&[call.manager, "run", &name]))
        };
        Some(hook("pre").into_iter().chain(steps).chain(hook("post")).collect())
    }

    fn matched_by(&self, step: &Step) -> Option<Vec<Step>> {
        let call = Call::of(step).filter(|it| it.wrapper.is_empty() && it.arguments.is_empty())?;
        let pattern = script_pattern(call.script)?;
        let names = self.scripts.keys().filter(|name| pattern.is_match(name));
        let steps: Vec<_> = names.map(|name| Step::of(&[call.manager, "run", name])).collect();
        (!steps.is_empty()).then_some(steps)
    }

    fn run_in_series_by(&self, step: &Step) -> Option<Vec<Step>> {
        let (program, patterns) = step.0.split_first()?;
        if !["run-s", "run-p", "npm-run-all"].contains(&program.program()) {
            return None;
        }
        let mut steps = Vec::new();
        for pattern in patterns.iter().filter(|word| !word.text.starts_with('-')) {
            let matches = |name: &&String| match pattern.text.strip_suffix('*') {
                Some(prefix) => name.strip_prefix(prefix).is_some_and(|rest| !rest.contains(':')),
                None => **name == pattern.text,
            };
            let mut names = self.scripts.keys().filter(matches).peekable();
            names.peek()?;
            steps.extend(names.map(|name| Step::of(&["npm", "run", name])));
        }
        Some(steps)
    }
}
