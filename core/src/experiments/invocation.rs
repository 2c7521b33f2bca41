//! A check's command, taken apart so that a trial can run its test runner alone.

use crate::base::path::ProjectPath;
use crate::base::text;
use crate::document::policy::{Check, REPORT_PLACEHOLDER};
use crate::ecosystems::runners::registry;
use crate::engine::commands::{Program, Step, Word, steps};
use crate::engine::runner::{Request, RunnerRegistry, Scripts, Selection, Started};
use crate::engine::{Side, Trees};
use crate::prelude::*;

/// A command in which exactly one runner is started that trials can drive.
pub(super) struct Invocation {
    pub(super) started: Started,
    /// The words that start a shell for the steps; none for a single command that needs no shell.
    shell: Step,
    before: Vec<Step>,
    step: Step,
    after: Vec<Step>,
    /// Where the runner starts.
    folder: ProjectPath,
}

impl Invocation {
    pub(super) fn of(check: &Check, trees: &dyn Trees) -> Option<Self> {
        let registry = registry();
        let scripts = registry.scripts()?;
        let manifest =
            trees.read(Side::After, &check.cwd.join(scripts.manifest)).unwrap_or_default();
        Self::under(check, &registry, scripts, &text::decode(&manifest).unwrap_or_default())
    }

    fn under(
        check: &Check,
        registry: &RunnerRegistry,
        scripts: &Scripts,
        manifest: &str,
    ) -> Option<Self> {
        let mut command = Step::of(&check.argv);
        let mut report_flags = Vec::new();
        let (script, start) = check.argv.split_last()?;
        let is_its_start =
            |shell: &&[&str]| start.rchunks(shell.len()).next().is_some_and(|end| end == *shell);
        let (shell, steps) =
            if registry.starts_shell(&command) || scripts.shells.iter().any(is_its_start) {
                (Step::of(start), steps::parse(script)?)
            } else if let Some(call) = (scripts.call)(manifest, &command) {
                let arguments = command.0.len() - call.arguments;
                if command.0.get(arguments..).is_some_and(asks_for_report) {
                    report_flags = command.0.split_off(arguments);
                }
                // A wrapper that cannot go before the script's one command goes around them all.
                let stays_a_call = (scripts.expand)(manifest, &command) == [command.clone()];
                let mut shell =
                    Step(command.0.drain(..if stays_a_call { call.wrapper } else { 0 }).collect());
                shell.append(call.shell);
                (shell, vec![command])
            } else {
                (Step::default(), vec![command])
            };
        let mut before: Vec<_> =
            steps.iter().flat_map(|step| (scripts.expand)(manifest, step)).collect();
        let (position, started) = only_runner(registry, &before)?;
        let after = before.split_off(position + 1);
        let mut step = before.pop()?;
        let started = started.with_more_arguments(report_flags.len());
        step.0.extend(report_flags);
        let stays_put = before.iter().all(|step| step.texts().first() != Some(&"cd"));
        let entered = |step| registry.quirks().filter_map(move |quirks| (quirks.enters)(step));
        let folder = [&shell, &step]
            .into_iter()
            .flat_map(entered)
            .try_fold(check.cwd.clone(), |folder, path| folder.resolve(path))?;
        stays_put.then_some(Self { started, shell, before, step, after, folder })
    }

    fn argv(&self, steps: &[Step]) -> Vec<String> {
        match steps {
            [only] if self.shell.0.is_empty() => {
                only.texts().into_iter().map(String::from).collect()
            }
            _ => self
                .shell
                .texts()
                .into_iter()
                .map(String::from)
                .chain([steps::join(steps)])
                .collect(),
        }
    }

    /// The steps after the runner, as a check of their own. A failed test keeps them from running.
    pub(super) fn rest(&self, check: &Check) -> Option<Check> {
        let rest = || Check { argv: self.argv(&self.after), report: None, ..check.clone() };
        (!self.after.is_empty()).then(rest)
    }

    fn environment(&self, check: &Check) -> BTreeMap<String, String> {
        let mut environment = check.env.clone();
        (self.started.runner.renew_report_variable)(&self.step, &mut environment);
        environment
    }
}

/// Whether the check is a line of shell in which a failed step keeps later ones from running.
pub(super) fn is_chain(check: &Check, trees: &dyn Trees) -> bool {
    let (registry, command) = (registry(), Step::of(&check.argv));
    let of_script = registry.scripts().map_or(0, |scripts| {
        let manifest = trees.read(Side::After, &check.cwd.join(scripts.manifest));
        (scripts.expand)(&text::decode_lossy(&manifest.unwrap_or_default()), &command).len()
    });
    let line = check.argv.last().filter(|_| registry.starts_shell(&command));
    let steps = line.and_then(|line| steps::parse(line)).unwrap_or_default();
    let before_last = steps.split_last().map_or(&[][..], |(_, others)| others);
    let may_test = |step: &Step| {
        let words: Vec<_> = step.texts().into_iter().map(String::from).collect();
        !matches!(registry.identify(&words), Program::Inert | Program::Linter)
    };
    // If only the last step can have written the report, all before it ran and passed.
    let ends_with_report =
        steps.iter().position(|step| asks_for_report(&step.0)) == Some(before_last.len());
    of_script > 1 || (!ends_with_report && before_last.iter().any(may_test))
}

/// The one step that starts a runner. Only the last may do so through an unknown wrapper, since an
/// earlier one that names a runner may just as well install it.
fn only_runner(registry: &RunnerRegistry, steps: &[Step]) -> Option<(usize, Started)> {
    let mut runners =
        (0..).zip(steps).filter_map(|(at, step)| Some((at, registry.runner_of(step)?)));
    match (runners.next(), runners.next()) {
        (Some(only), None) => Some(only),
        (Some(_), Some(_)) => None,
        (None, _) => Some((steps.len().checked_sub(1)?, registry.guess_runner_of(steps.last()?)?)),
    }
}

fn asks_for_report(words: &[Word]) -> bool {
    words.iter().any(|word| word.text.contains(REPORT_PLACEHOLDER))
}

/// The check as it is started in the working tree. Its report flags must reach the runner: a script
/// hands them to its last command, and a change may well add a command after the runner. And a known
/// failure must not end the run.
pub fn as_started(check: &Check, manifest: &[u8]) -> Check {
    let (registry, manifest) = (registry(), text::decode(manifest).unwrap_or_default());
    let in_place = registry.scripts().and_then(|scripts| {
        let invocation = Invocation::under(check, &registry, scripts, &manifest)?;
        let Invocation { shell, before, step, after, .. } = &invocation;
        let as_written = (scripts.expand)(&manifest, &Step::of(&check.argv));
        let is_astray =
            |step: &Step| asks_for_report(&step.0) && registry.runner_of(step).is_none();
        let go_on = invocation.started.runner.go_on.filter(|_| !check.known_failures.is_empty());
        let (mut step, mut arguments) = invocation.started.split(step);
        go_on.inspect(|go_on| go_on(&mut arguments));
        step.0.extend(arguments.0);
        let is_edited =
            go_on.is_some() || (as_written.len() > 1 && as_written.iter().any(is_astray));
        // The steps are spelled out only if the check's own program can run them.
        let argv = match is_edited
            && shell.0.first().or(step.0.first()).map(|word| &word.text) == check.argv.first()
        {
            true => invocation.argv(&[before, core::slice::from_ref(&step), after].concat()),
            false => check.argv.clone(),
        };
        Some(Check { argv, env: invocation.environment(check), ..check.clone() })
    });
    in_place.unwrap_or_else(|| check.clone())
}

/// The command that runs `selection` of the check's tests in a trial of `trees`: to their
/// end, and without the linters around them. A command that is not understood is run whole.
pub(super) fn for_scratch(trees: &dyn Trees, check: &Check, selection: &Selection) -> Check {
    let (registry, files) = (registry(), &trees.all_files(Side::After));
    let mut trial = check.clone();
    if let Some(mut invocation) = Invocation::of(check, trees) {
        let mut steps = invocation.before.clone();
        steps.retain(|step| !registry.quirks().any(|quirks| (quirks.only_checks_style)(step)));
        let (cwd, environment) = (&invocation.folder, &check.env);
        let request = Request { selection, cwd, project: files, trees, environment };
        let (mut step, arguments) = invocation.started.split(&invocation.step);
        trial.env = invocation.environment(check);
        for quirks in registry.quirks() {
            (quirks.waive_coverage)(&mut invocation.shell, &mut trial.env);
            (quirks.waive_coverage)(&mut step, &mut trial.env);
        }
        step.0.extend(arguments.0);
        steps.push(invocation.started.select(&step, &request));
        trial.argv = invocation.argv(&steps);
    }
    trial
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::memory::MemoryTrees;
    use crate::document::policy::Policy;

    /// The command of a trial of `selected`, or of everything, in a project of `files`.
    fn trial(line: &str, files: &[(&str, &str)], selected: Option<&str>) -> String {
        let check = Check::new("test", shlex::split(line).unwrap());
        let chosen = selected.iter().map(|path| path.parse().unwrap()).collect();
        let selection = Selection { files: chosen, ..Selection::default() };
        MemoryTrees::new(files, files).judge(&Policy::with_checks(vec![]), |change| {
            for_scratch(change.trees, &check, &selection).argv.join(" ")
        })
    }

    fn with_script(line: &str, script: &str) -> String {
        let manifest = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
        trial(line, &[("package.json", &manifest)], None)
    }

    #[test]
    fn the_runner_is_started_by_the_package_manager_of_the_check() {
        assert_eq!(with_script("yarn test", "mocha"), "yarn exec -- sh -c mocha --no-bail");
        assert_eq!(with_script("pnpm test", "mocha"), "pnpm exec sh -c mocha --no-bail");
        let spelled_out = "yarn exec -- sh -c 'xo && mocha'";
        assert_eq!(with_script(spelled_out, ""), "yarn exec -- sh -c mocha --no-bail");
    }

    #[test]
    fn a_wrapper_goes_around_all_steps_of_a_script() {
        let expected = "timeout 60 npm exec --call tsc && mocha --no-bail";
        assert_eq!(with_script("timeout 60 npm test", "tsc && mocha"), expected);
    }

    #[test]
    fn files_are_named_from_the_folder_that_the_command_enters() {
        let go = |line| trial(line, &[("dir/a/a_test.go", "")], Some("dir/a/a_test.go"));
        assert_eq!(go("go -C dir test ./..."), "go -C dir test ./a");
        assert_eq!(go("go test -C ./dir ./..."), "go test -C ./dir ./a");
        let pytest = trial("env -C sub pytest", &[("sub/test_a.py", "")], Some("sub/test_a.py"));
        assert!(pytest.ends_with(" ./test_a.py"), "{pytest}");
    }

    #[test]
    fn a_failure_in_the_last_step_ends_no_chain() {
        let is_cut_short = |line| {
            let check = Check::new("test", ["sh", "-c", line].map(String::from).into());
            is_chain(&check, &MemoryTrees::new(&[], &[]))
        };
        assert!(!is_cut_short("./build && ./test {report}"));
        assert!(is_cut_short("./test {report} && ./types"));
    }

    #[test]
    fn no_demand_for_coverage_fails_a_trial() {
        for (script, expected) in [
            ("c8 --100 mocha", "c8 --100=false --check-coverage=false mocha --no-bail"),
            ("nyc --check-coverage mocha", "nyc --check-coverage=false mocha --no-bail"),
            ("jest --collectCoverage", "jest --bail=0 --coverage=false"),
            ("node --test --test-coverage-lines=90", "node --test"),
        ] {
            assert_eq!(with_script("npm test", script), format!("npm exec --call {expected}"));
        }
        assert!(
            with_script("nyc npm test", "tsc && mocha").starts_with("nyc --check-coverage=false")
        );
        let waives = |line, file| trial(line, &[file], None).contains("--cov-fail-under=0");
        assert!(waives("pytest --cov=shop", ("a.py", "")));
        assert!(waives("pytest", ("pytest.ini", "[pytest]\naddopts = --cov=shop\n")));
        assert!(!waives("pytest", ("tox.ini", "[testenv]\ncommands = pytest --cov\n")));
    }
}
