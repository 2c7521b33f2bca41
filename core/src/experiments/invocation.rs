//! A check's command, taken apart so that a trial can run its test runner alone.

use crate::base::text;
use crate::document::policy::{Check, REPORT_PLACEHOLDER};
use crate::ecosystems::runners::registry;
use crate::engine::commands::{Step, Word, steps};
use crate::engine::runner::{Request, RunnerRegistry, Scripts, Selection, Started};
use crate::engine::{Side, Trees};
use crate::prelude::*;

/// A command in which exactly one runner is started that trials can drive.
pub(super) struct Invocation {
    pub(super) started: Started,
    /// The words that start a shell for the steps; none for a single command that needs no shell.
    shell: Vec<String>,
    before: Vec<Step>,
    step: Step,
    after: Vec<Step>,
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
                (start.to_vec(), steps::parse(script)?)
            } else if let Some(arguments) = (scripts.arguments_of_call)(manifest, &command) {
                if asks_for_report(arguments) {
                    report_flags = command.0.split_off(command.0.len() - arguments.len());
                }
                (scripts.shells.first()?.iter().map(|&word| word.into()).collect(), vec![command])
            } else {
                (Vec::new(), vec![command])
            };
        let mut before: Vec<_> =
            steps.iter().flat_map(|step| (scripts.expand)(manifest, step)).collect();
        let (position, started) = only_runner(registry, &before)?;
        let after = before.split_off(position + 1);
        let mut step = before.pop()?;
        let started = started.with_more_arguments(report_flags.len());
        step.0.extend(report_flags);
        let stays_put = before.iter().all(|step| step.texts().first() != Some(&"cd"));
        stays_put.then_some(Self { started, shell, before, step, after })
    }

    fn argv(&self, steps: &[Step]) -> Vec<String> {
        match steps {
            [only] if self.shell.is_empty() => only.texts().into_iter().map(String::from).collect(),
            _ => [&self.shell[..], &[steps::join(steps)]].concat(),
        }
    }

    fn environment(&self, check: &Check) -> BTreeMap<String, String> {
        let mut environment = check.env.clone();
        (self.started.runner.renew_report_variable)(&self.step, &mut environment);
        environment
    }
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

/// The check as it must be started for its report flags to reach the runner. A script hands them to
/// its last command, and a change may well add a command after the runner.
pub fn with_report_flags_in_place(check: &Check, manifest: &[u8]) -> Check {
    let (registry, manifest) = (registry(), text::decode(manifest).unwrap_or_default());
    let in_place = registry.scripts().and_then(|scripts| {
        let invocation = Invocation::under(check, &registry, scripts, &manifest)?;
        let Invocation { shell, before, step, after, .. } = &invocation;
        let as_written = (scripts.expand)(&manifest, &Step::of(&check.argv));
        let is_astray =
            |step: &Step| asks_for_report(&step.0) && registry.runner_of(step).is_none();
        // The steps are spelled out only if the check's own program can run them.
        let argv = match as_written.len() > 1
            && as_written.iter().any(is_astray)
            && shell.first() == check.argv.first()
        {
            true => invocation.argv(&[before, core::slice::from_ref(step), after].concat()),
            false => check.argv.clone(),
        };
        Some(Check { argv, env: invocation.environment(check), ..check.clone() })
    });
    in_place.unwrap_or_else(|| check.clone())
}

/// The command that runs `selection` of the check's tests in a scratch copy of `trees`: to their
/// end, and without the linters around them. A command that is not understood is run whole.
pub(super) fn for_scratch(trees: &dyn Trees, check: &Check, selection: &Selection) -> Check {
    let (registry, files) = (registry(), &trees.all_files(Side::After));
    let mut trial = check.clone();
    if let Some(invocation) = Invocation::of(check, trees) {
        let mut steps = invocation.before.clone();
        steps.retain(|step| !registry.quirks().any(|quirks| (quirks.only_checks_style)(step)));
        let request = Request { selection, cwd: &check.cwd, project: files };
        steps.push(invocation.started.select(&invocation.step, &request));
        (trial.argv, trial.env) = (invocation.argv(&steps), invocation.environment(check));
    }
    trial
}
