//! Each runner's way to be told which tests to run, and to run them to the end.

use crate::base::path::ProjectPath;
use crate::document::globs::Globs;
use crate::engine::Name;
use crate::engine::commands::{Step, Word};
use crate::gate::proposal::runner::Runner;
use crate::prelude::*;

/// More files than this do not go on a command line.
const MAX_IGNORED: usize = 1000;

/// Flags whose value, in the next word, may look like a choice of tests and is none.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "-c", "-k", "-m", "-o", "-p", "-r", "--config", "--cov", "--deselect", "--dir", "--exclude",
    "--file", "--ignore", "--import", "--loader", "--require", "--root", "--rootDir", "--rootdir",
    "--roots",
];

/// Tests with one of `names`, in one of `files`. An empty list leaves that side open, and a
/// runner that cannot narrow by it runs more.
#[derive(Debug, Default)]
pub(super) struct Selection {
    /// Files that the check is known to run.
    pub(super) files: BTreeSet<ProjectPath>,
    /// More files, to be run only if the check would run them.
    pub(super) unsure: BTreeSet<ProjectPath>,
    /// Parts of the tests' names.
    pub(super) names: BTreeSet<String>,
}

impl Selection {
    pub(super) fn is_everything(&self) -> bool {
        self.files.is_empty() && self.names.is_empty()
    }

    /// `step` as it must be to run this selection of the project's `files` from `cwd`.
    pub(super) fn apply(
        &self,
        runner: Runner,
        step: &Step,
        cwd: &ProjectPath,
        files: &[ProjectPath],
    ) -> Step {
        let mut program = step.clone();
        let start = Runner::of(step).map_or(step.0.len(), |(_, start)| start);
        let mut arguments = Step(program.0.split_off(start));
        run_to_the_end(runner, &mut arguments);
        if !self.names.is_empty() {
            self.choose_names(runner, &mut arguments);
        }
        match runner {
            _ if self.files.is_empty() => {}
            Runner::Pytest | Runner::NodeTest | Runner::Jest | Runner::Vitest | Runner::Mocha => {
                self.choose_files(runner, &mut arguments, cwd, files);
            }
            Runner::Go if self.unsure.is_empty() => {
                arguments.0.retain(|word| !word.text.starts_with("./") && word.text != ".");
                let packages: BTreeSet<_> = self.files.iter().map(ProjectPath::parent).collect();
                arguments.append(&relative(&packages, cwd));
            }
            Runner::Maven | Runner::Gradle => self.choose_classes(runner, &mut arguments),
            Runner::Go | Runner::Unittest | Runner::Ava | Runner::Tap | Runner::Cargo => {}
        }
        program.0.extend(arguments.0);
        program
    }

    /// Most runners run a file that is named to them even if their settings leave it out.
    fn choose_files(
        &self,
        runner: Runner,
        arguments: &mut Step,
        cwd: &ProjectPath,
        files: &[ProjectPath],
    ) {
        let Some((mut rest, own_choice)) = without_choice_of_files(arguments, cwd, files) else {
            return;
        };
        let chosen: Vec<_> = match runner {
            _ if !own_choice.is_empty() => {
                let is_chosen =
                    |path: &&ProjectPath| own_choice.iter().any(|globs| globs.matches(path));
                self.files.iter().chain(self.unsure.iter().filter(is_chosen)).collect()
            }
            Runner::Jest | Runner::Vitest => self.files.union(&self.unsure).collect(),
            _ if self.unsure.is_empty() => self.files.iter().collect(),
            Runner::Pytest => {
                let is_spare = |path: &&ProjectPath| {
                    path.name().starts_with(b"test_")
                        && runner.reads(path)
                        && !self.files.contains(path)
                        && !self.unsure.contains(path)
                };
                let spare = relative(files.iter().filter(is_spare).take(MAX_IGNORED), cwd);
                return spare
                    .iter()
                    .for_each(|path| arguments.append(&[format!("--ignore={path}")]));
            }
            _ => return,
        };
        if runner == Runner::Jest {
            rest.append(&["--runTestsByPath"]);
        }
        rest.append(&relative(chosen, cwd));
        *arguments = rest;
    }

    fn choose_names(&self, runner: Runner, arguments: &mut Step) {
        let names: Vec<_> = self.names.iter().map(String::as_str).collect();
        let pattern = names.iter().map(|name| escape(name)).collect::<Vec<_>>().join("|");
        match runner {
            Runner::Pytest => arguments.append(&["-k", &names.join(" or ")]),
            Runner::Unittest => names.iter().for_each(|name| arguments.append(&["-k", name])),
            // Node reads no flag that comes after a file.
            Runner::NodeTest => {
                arguments.0.insert(0, Word::literal(&format!("--test-name-pattern={pattern}")))
            }
            Runner::Jest | Runner::Vitest => {
                arguments.append(&[format!("--testNamePattern={pattern}")])
            }
            Runner::Mocha => arguments.append(&[format!("--grep={pattern}")]),
            Runner::Go => arguments.append(&[format!("-run={pattern}")]),
            Runner::Cargo => {
                arguments.append(if arguments.has("--") { &[][..] } else { &["--"] });
                arguments.append(&names);
            }
            Runner::Ava | Runner::Tap | Runner::Maven | Runner::Gradle => {}
        }
    }

    fn choose_classes(&self, runner: Runner, arguments: &mut Step) {
        let separator = if runner == Runner::Maven { '#' } else { '.' };
        let methods = |class: &str| match self.names.is_empty() {
            true => vec![class.to_owned()],
            false => self.names.iter().map(|name| format!("{class}{separator}*{name}*")).collect(),
        };
        let tests: Vec<_> =
            self.files.iter().flat_map(|path| methods(Name::of(path).stem)).collect();
        if runner == Runner::Maven {
            arguments.append(&[format!("-Dtest={}", tests.join(","))]);
            arguments.append(&["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]);
        } else {
            tests.iter().for_each(|test| arguments.append(&["--tests", test]));
        }
    }
}

/// A canary must not stop the run, and coverage of part of a suite must not fail it.
fn run_to_the_end(runner: Runner, arguments: &mut Step) {
    let (dropped, added): (&[&str], &[&str]) = match runner {
        Runner::Pytest => (&[], &["--maxfail=0", "--continue-on-collection-errors"]),
        Runner::Unittest => (&["-f", "--failfast"], &[]),
        Runner::Jest => (&["-b", "--bail", "--coverage"], &["--bail=0", "--coverage=false"]),
        Runner::Vitest => (
            &["--bail", "--coverage", "--coverage.enabled"],
            &["--bail=0", "--coverage.enabled=false"],
        ),
        Runner::Mocha => (&["-b", "--bail"], &["--no-bail"]),
        Runner::Ava => (&["--fail-fast"], &[]),
        Runner::Cargo => (&["--no-fail-fast"], &["--no-fail-fast"]),
        Runner::Go => (&["-failfast"], &[]),
        Runner::Maven => (&[], &["-Dmaven.test.failure.ignore=true"]),
        Runner::Gradle => (&["--fail-fast"], &["--continue"]),
        Runner::NodeTest | Runner::Tap => (&[], &[]),
    };
    let mut after_dropped = false;
    arguments.0.retain(|word| {
        let is_its_count = after_dropped && word.text.parse::<u32>().is_ok();
        after_dropped = word.text.split('=').next().is_some_and(|flag| dropped.contains(&flag));
        !after_dropped && !is_its_count
    });
    let end = arguments.0.iter().position(|word| word.text == "--" && runner == Runner::Cargo);
    let end = end.unwrap_or(arguments.0.len());
    arguments.0.splice(end..end, Step::of(added).0);
}

/// The arguments without those that name the tests to run, and the patterns that those stand for.
/// `None` if one names files that are not the project's, such as the output of a compiler.
fn without_choice_of_files(
    arguments: &Step,
    cwd: &ProjectPath,
    files: &[ProjectPath],
) -> Option<(Step, Vec<Globs>)> {
    let pattern = |word: &Word| {
        let path = cwd.resolve(word.text.split("::").next()?)?;
        Globs::new(vec![if path.is_root() { "*".into() } else { path.text().into() }]).ok()
    };
    let (mut rest, mut choice) = (Step::default(), Vec::new());
    let mut previous = "";
    for word in &arguments.0 {
        let stands_alone = !word.text.starts_with('-') && !TAKE_A_VALUE.contains(&previous);
        match stands_alone.then(|| pattern(word)).flatten() {
            Some(globs) if files.iter().any(|file| globs.matches(file)) => choice.push(globs),
            Some(_) if word.text.contains(['/', '*']) => return None,
            _ => rest.0.push(word.clone()),
        }
        previous = &word.text;
    }
    Some((rest, choice))
}

fn relative<'a>(
    paths: impl IntoIterator<Item = &'a ProjectPath>,
    cwd: &ProjectPath,
) -> Vec<String> {
    let below = paths.into_iter().filter_map(|path| path.below(cwd));
    below.map(|path| format!("./{}", String::from_utf8_lossy(path))).collect()
}

/// For a regular expression in JavaScript or Go.
fn escape(name: &str) -> String {
    let escaped = |c: char| r"\^$.|?*+()[]{}/".contains(c).then_some('\\').into_iter().chain([c]);
    name.chars().flat_map(escaped).collect()
}
