//! Every ecosystem's runners, as the engine is lent them.

use super::common::runners::FALLBACK;
use crate::engine::runner::RunnerRegistry;

pub(crate) fn registry() -> RunnerRegistry {
    RunnerRegistry { toolings: super::tooling().collect(), fallback: &FALLBACK }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::path::ProjectPath;
    use crate::engine::commands::{Step, steps};
    use crate::engine::runner::{Request, Selection, Started};
    use crate::prelude::*;

    fn step(line: &str) -> Step {
        steps::parse(line).unwrap().remove(0)
    }

    fn name(started: Option<Started>) -> Option<&'static str> {
        started.map(|started| started.runner.name)
    }

    #[test]
    fn every_runner_is_found_behind_every_wrapper() {
        let wrappers = [
            "",
            "A=b",
            "timeout 60",
            "timeout -k 5 1m",
            "env A=b",
            "uv run",
            "uv run --with rich",
            "uv run --directory test",
            "poetry -C api run",
            "npx",
            "conda run -n x",
            "yarn",
            "timeout 60 env A=b nice -n 5 uv run --frozen",
        ];
        let commands = [
            ("pytest -q", "pytest"),
            ("python3 -m coverage run -m pytest", "pytest"),
            ("node --test", "node:test"),
            ("c8 jest", "Jest"),
            ("node bin/mocha.js", "Mocha"),
            ("vitest run", "Vitest"),
            ("ava", "AVA"),
            ("cargo +nightly test", "cargo"),
            ("cargo nextest run", "nextest"),
            ("bun test", "Bun"),
            ("deno test -A", "Deno"),
            ("go test ./...", "go"),
            ("./mvnw verify", "Maven"),
            ("./gradlew integrationTest", "Gradle"),
        ];
        for wrapper in wrappers {
            for (command, runner) in commands {
                let line = format!("{wrapper} {command}");
                assert_eq!(name(registry().runner_of(&step(&line))), Some(runner), "{line}");
            }
        }
    }

    #[test]
    fn an_unknown_wrapper_is_looked_past_only_by_guessing() {
        for line in
            ["./with-database.sh pytest -q", "flock lock pytest", "with-test-db uv run pytest"]
        {
            assert_eq!(name(registry().runner_of(&step(line))), None, "{line}");
            assert_eq!(name(registry().guess_runner_of(&step(line))), Some("pytest"), "{line}");
        }
    }

    #[test]
    fn naming_a_runner_is_not_starting_it() {
        for line in [
            "pip install pytest",
            "echo jest",
            "npx eslint jest",
            "make pytest",
            "npm run jest",
            "tox -e pytest",
            "gotestsum",
            "npx playwright test",
            "python -m unittest",
        ] {
            let (registry, step) = (registry(), step(line));
            assert_eq!(
                name(registry.runner_of(&step).or(registry.guess_runner_of(&step))),
                None,
                "{line}"
            );
        }
    }

    #[test]
    fn a_selection_edits_only_the_runners_own_arguments() {
        let project = ["test/a.js", "test/b.js"].map(ProjectPath::from_listing);
        let selection = Selection {
            files: [project[0].clone()].into(),
            names: ["x".into()].into(),
            ..Selection::default()
        };
        let (trees, environment) =
            (&crate::corpus::memory::MemoryTrees::new(&[], &[]), &BTreeMap::new());
        let request = Request {
            selection: &selection,
            cwd: &ProjectPath::ROOT,
            project: &project,
            trees,
            environment,
        };
        let step = step("timeout 60 env -C test node --test test");
        assert_eq!(
            registry().runner_of(&step).unwrap().select(&step, &request).to_string(),
            "timeout 60 env -C test node --test-name-pattern=x --test ./test/a.js"
        );
        let selected = |line| {
            let step = self::step(line);
            registry().runner_of(&step).unwrap().select(&step, &request).to_string()
        };
        assert!(selected("mocha test").ends_with(" ./test/a.js"));
        assert!(selected("mocha test/b.js").starts_with("mocha test/b.js --no-bail"));
    }

    #[test]
    fn dialects_differ_in_name() {
        let dialects: Vec<_> = registry().dialects().chain([FALLBACK.settings]).collect();
        for (one, other) in
            dialects.iter().flat_map(|one| dialects.iter().map(move |other| (one, other)))
        {
            assert_eq!(one == other, core::ptr::eq(*one, *other), "{one:?}");
        }
    }
}
