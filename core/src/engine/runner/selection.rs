//! Telling a runner which tests to run. These are the parts that each runner's `select` is made of.

use crate::base::path::ProjectPath;
use crate::base::text;
use crate::document::globs::Globs;
use crate::engine::commands::{Step, Word};
use crate::engine::{Side, Trees};
use crate::prelude::*;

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
pub(crate) struct Selection {
    /// Files that the check is known to run.
    pub(crate) files: BTreeSet<ProjectPath>,
    /// More files, to be run only if the check would run them.
    pub(crate) unsure: BTreeSet<ProjectPath>,
    /// Parts of the tests' names.
    pub(crate) names: BTreeSet<String>,
}

impl Selection {
    pub(crate) fn is_everything(&self) -> bool {
        self.files.is_empty() && self.names.is_empty()
    }
}

/// A selection, and the place from which the runner is to run it.
pub(crate) struct Request<'a> {
    pub(crate) selection: &'a Selection,
    pub(crate) cwd: &'a ProjectPath,
    /// Every file of the project.
    pub(crate) project: &'a [ProjectPath],
    pub(crate) trees: &'a dyn Trees,
    /// The variables that the check sets.
    pub(crate) environment: &'a BTreeMap<String, String>,
}

/// A runner's arguments, apart from those that name the tests to run.
struct FileChoice {
    others: Step,
    /// The patterns that those stand for.
    own: Vec<Globs>,
}

impl Request<'_> {
    /// The text of a file, as the trial has it.
    pub(crate) fn text(&self, path: &ProjectPath) -> Option<String> {
        Some(text::decode_lossy(&self.trees.read(Side::After, path).ok()?).into())
    }

    /// A regular expression for any of the names. `None` if there are none.
    pub(crate) fn name_pattern(&self) -> Option<String> {
        let names: Vec<_> = self.selection.names.iter().map(|name| escape(name)).collect();
        (!names.is_empty()).then(|| names.join("|"))
    }

    /// The paths as the runner must be given them.
    pub(crate) fn relative<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p ProjectPath>,
    ) -> Vec<String> {
        let below = paths.into_iter().filter_map(|path| path.below(self.cwd));
        below.map(|path| format!("./{}", String::from_utf8_lossy(path))).collect()
    }

    /// Puts the selected files in place of those that `arguments` name, for a runner that runs any
    /// file that it is given, even one that its settings leave out. That cannot be done with unsure
    /// files, unless the arguments show which of them the check runs.
    pub(crate) fn name_files(&self, arguments: &mut Step) -> Naming {
        let Some(choice) = self.file_choice(arguments) else { return Naming::Impossible };
        if choice.own.is_empty() && !self.selection.unsure.is_empty() {
            return Naming::WouldRunTooMuch;
        }
        self.replace_files(arguments, choice, &[]);
        Naming::Done
    }

    /// The same for a runner that applies its settings to the files that it is given. `flags` go
    /// before them.
    pub(crate) fn filter_files(&self, arguments: &mut Step, flags: &[&str]) {
        if let Some(choice) = self.file_choice(arguments) {
            self.replace_files(arguments, choice, flags);
        }
    }

    /// Whether a selected file is none of those that `arguments` name, and so is loaded by one.
    pub(crate) fn needs_entry_file(&self, arguments: &Step) -> bool {
        let own = self.file_choice(arguments).map(|choice| choice.own).unwrap_or_default();
        let is_named = |path: &ProjectPath| own.iter().any(|globs| globs.matches(path));
        !own.is_empty() && !self.selection.files.iter().all(is_named)
    }

    fn replace_files(&self, arguments: &mut Step, choice: FileChoice, flags: &[&str]) {
        let Selection { files, unsure, .. } = self.selection;
        let is_chosen = |path: &&ProjectPath| choice.own.iter().any(|globs| globs.matches(path));
        let chosen = match choice.own.is_empty() {
            true => self.relative(files.union(unsure)),
            false => self.relative(files.iter().chain(unsure.iter().filter(is_chosen))),
        };
        *arguments = choice.others;
        arguments.append(flags);
        arguments.append(&chosen);
    }

    /// `None` if no files are selected, or if an argument names files that are not the project's,
    /// such as the output of a compiler.
    fn file_choice(&self, arguments: &Step) -> Option<FileChoice> {
        if self.selection.files.is_empty() {
            return None;
        }
        let pattern = |word: &Word| {
            let path = self.cwd.resolve(word.text.split("::").next()?)?;
            Globs::new(vec![if path.is_root() { "*".into() } else { path.text().into() }]).ok()
        };
        let mut choice = FileChoice { others: Step::default(), own: Vec::new() };
        let mut previous = "";
        for word in &arguments.0 {
            let stands_alone = !word.text.starts_with('-') && !TAKE_A_VALUE.contains(&previous);
            match stands_alone.then(|| pattern(word)).flatten() {
                Some(globs) if self.project.iter().any(|file| globs.matches(file)) => {
                    choice.own.push(globs)
                }
                Some(_) if word.text.contains(['/', '*']) => return None,
                _ => choice.others.0.push(word.clone()),
            }
            previous = &word.text;
        }
        Some(choice)
    }
}

/// How [`Request::name_files`] went. Unless it is done, the arguments are as they were.
#[derive(PartialEq, Eq)]
pub(crate) enum Naming {
    Done,
    /// Naming the unsure files could run some that the check leaves out.
    WouldRunTooMuch,
    Impossible,
}

/// Escapes only what every flavour of regular expression lets be escaped.
fn escape(name: &str) -> String {
    let escaped = |c: char| r"\^$.|?*+()[]{}/".contains(c).then_some('\\').into_iter().chain([c]);
    name.chars().flat_map(escaped).collect()
}
