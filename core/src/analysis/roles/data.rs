//! Files outside the test folders that tests name, and production code does not.

use super::baseline::Baseline;
use super::mentions::{is_named_for_cases, is_test_of, module_word};
use super::signs::{Sign, signs};
use crate::base::path::ProjectPath;
use crate::ecosystems::layout::{is_program, is_project_paper};
use crate::engine::definitions::Outline;
use crate::engine::layout::{Folders, Use, Uses};
use crate::engine::library::Parsed;
use crate::engine::syntax::has_word;
use crate::engine::{Name, Role};
use crate::prelude::*;

/// In a larger project, a helper that reads data is looked for only where its path speaks of tests.
const MAX_SEARCHED_FOR_HELPERS: usize = 5000;

pub(super) fn find(baseline: &Baseline, known: &Uses) -> Uses {
    let layout = baseline.change.layout;
    let may_be_data = |path: &&ProjectPath| {
        !is_project_paper(path)
            && !is_program(path)
            && (!Folders::of(path).production || is_named_for_cases(&path.text()))
            && !known.contains_key(path)
            && !baseline.text(path).starts_with("#!")
    };
    let paths = baseline.changed(Role::Other).map(|file| &file.path).filter(may_be_data);
    let files: Vec<_> = paths.map(|path| Data::new(baseline, path)).collect();
    let needles: BTreeSet<_> = files.iter().flat_map(Data::needles).collect();
    if needles.is_empty() {
        return Uses::new();
    }
    let needles = Vec::from_iter(needles);
    let has_inline_tests = |path: &ProjectPath| {
        layout.language(path).is_some_and(|language| language.inline_tests().is_some())
    };
    let is_small = baseline.files().len() <= MAX_SEARCHED_FOR_HELPERS;
    let may_test = |path: &ProjectPath, role| {
        baseline.is_test_code(path, role)
            || (role == Role::Source
                && (is_small || has_inline_tests(path) || path.text().contains("test")))
    };
    let split = |(path, text): (&ProjectPath, String)| (path.clone(), parts(baseline, path, text));
    let names_one =
        |(path, text): &(&ProjectPath, String)| files.iter().any(|it| it.belongs_to(path, text));
    let tests: Vec<_> =
        baseline.search(may_test, &needles).into_iter().filter(names_one).map(split).collect();
    let mut named = Vec::new();
    for file in &files {
        let names_it = |(path, [text, _]): &&(ProjectPath, [String; 2])| {
            file.naming(path, text, is_read) >= Naming::Folder
        };
        let users: BTreeSet<_> = tests.iter().filter(names_it).map(|it| it.0.clone()).collect();
        named.extend((!users.is_empty()).then_some((file, users)));
    }
    if named.is_empty() {
        return Uses::new();
    }
    let is_production = |path: &ProjectPath, role| match role {
        Role::Source => known.get(path).is_none_or(|it| it.role == Role::Source),
        role => role == Role::Other && is_program(path),
    };
    let sources: Vec<_> =
        baseline.search(is_production, &needles).into_iter().filter(names_one).map(split).collect();
    named.retain(|(file, _)| !sources.iter().any(|(path, [_, text])| file.belongs_to(path, text)));
    let used = |users| Use { users, ..Use::as_a(Role::Support) };
    named.into_iter().map(|(file, users)| (file.path.clone(), used(users))).collect()
}

/// A file's test code and its production code.
fn parts(baseline: &Baseline, path: &ProjectPath, text: String) -> [String; 2] {
    let layout = baseline.change.layout;
    if baseline.is_test_code(path, layout.role(path)) || is_file_of_helpers(baseline, path, &text) {
        return [text, String::new()];
    }
    let language = layout.language(path).filter(|it| it.inline_tests().is_some());
    let parsed = language.and_then(|it| Parsed::new(it, path, text.clone(), Role::Source).ok());
    let (mut tests, mut rest) = (String::new(), text.clone());
    for item in parsed.iter().flat_map(|it| &it.tree.children) {
        let code = item.span.text(&text);
        if code.contains("test") {
            tests.extend([code, "\n"]);
            rest = rest.replacen(code, "", 1);
        }
    }
    [tests, rest]
}

/// Whether the file asserts for tests, and neither production code nor a test of its own uses it.
fn is_file_of_helpers(baseline: &Baseline, path: &ProjectPath, text: &str) -> bool {
    let Some(language) = baseline.change.layout.language(path) else { return false };
    let may_be =
        text.contains("ssert") || language.test_kit().clues.iter().any(|it| text.contains(it));
    let tree =
        (may_be && language.inline_tests().is_none()).then(|| language.parse(path, text).ok());
    let Some(tree) = tree.flatten() else { return false };
    let (outline, module) = (Outline::new(language, &tree), module_word(path));
    let is_source =
        |other: &ProjectPath, role| role == Role::Source && other != path && language.owns(other);
    signs(&outline, &outline.definitions()).values().any(|sign| *sign != Sign::IsTable)
        && !baseline
            .files()
            .iter()
            .any(|(test, role)| *role == Role::Test && is_test_of(test, path))
        && !baseline.search(is_source, &[&module]).iter().any(|(_, text)| has_word(text, &module))
}

/// A test that writes a file of the same name, in a folder of its own, does not read this one.
fn is_read(line: &str) -> bool {
    let lower = line.to_lowercase();
    !["tmp", "tempdir", "temp_dir", "tempfile", "write"].iter().any(|word| lower.contains(word))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Nothing,
    /// The path of its folder, or of the one above that.
    Folder,
    /// The same, followed by a pattern or a variable.
    Pattern,
    Name,
}

struct Data<'a> {
    path: &'a ProjectPath,
    name: Name<'a>,
    /// The nearest two of its folders, as far as they hold no production code.
    folders: Vec<&'a str>,
    /// The names of the other files in its folder.
    siblings: Vec<String>,
}

impl<'a> Data<'a> {
    fn new(baseline: &Baseline, path: &'a ProjectPath) -> Self {
        let all = baseline.files();
        let inside = |folder: ProjectPath| {
            let from = all.partition_point(|(it, _)| *it < folder);
            let prefix = folder.clone();
            let near = all
                .iter()
                .skip(from)
                .take_while(move |it| it.0.as_bytes().starts_with(prefix.as_bytes()));
            near.filter(move |(it, _)| it.is_within(&folder))
        };
        let names = path.names().rev().skip(1).map(|name| str::from_utf8(name).unwrap_or_default());
        let folders = names.zip(path.folders_above()).take(2);
        let folders =
            folders.take_while(|(_, it)| inside(it.clone()).all(|it| it.1 != Role::Source));
        let folders: Vec<_> = folders.map(|(name, _)| name).collect();
        let others = (!folders.is_empty()).then(|| inside(path.parent())).into_iter().flatten();
        let siblings = others.map(|(it, _)| Name::of(it).whole.into()).take(256).collect();
        Self { path, name: Name::of(path), folders, siblings }
    }

    fn needles(&self) -> impl Iterator<Item = &'a str> {
        self.folders.iter().copied().chain([self.name.stem]).filter(|it| !it.is_empty())
    }

    /// How closely `text`, of the file at `from`, names this one on the lines that count.
    fn naming(&self, from: &ProjectPath, text: &str, counts: fn(&str) -> bool) -> Naming {
        let parent = self.path.parent();
        let folder = String::from_utf8_lossy(parent.name());
        let is_near = parent.is_root() || from.parent() == parent || has_word(text, &folder);
        let in_line = |line: &str| {
            let steps = steps(line);
            let is_path = looks_like_path(line);
            let at_step = |(index, &step): (usize, &&str)| {
                let before = index.checked_sub(1).and_then(|it| steps.get(it)).copied();
                let is_in_folder = before == Some(&folder);
                let is_elsewhere = before.is_some_and(|it| {
                    !is_in_folder && is_fixed(it) && line.contains(&format!("{it}/{step}"))
                });
                match steps.get(index + 1) {
                    _ if step == self.name.whole && is_near && !is_elsewhere => Naming::Name,
                    // An import may leave the extension out.
                    _ if step == self.name.stem && (is_in_folder || before == Some("..")) => {
                        Naming::Name
                    }
                    _ if !self.folders.contains(&step) || !is_path => Naming::Nothing,
                    Some(next) if !is_fixed(next) && self.may_match(next) => Naming::Pattern,
                    Some(next)
                        if next.contains('.') || line.contains(&format!("{step}/{next}")) =>
                    {
                        Naming::Nothing
                    }
                    _ => Naming::Folder,
                }
            };
            steps.iter().enumerate().map(at_step).max()
        };
        let lines = text.lines().filter(|line| self.needles().any(|it| line.contains(it)));
        match lines.filter(|line| counts(line)).filter_map(in_line).max() {
            // Code that names the folder in order to read certain files of it reads no others.
            Some(Naming::Folder) if self.names_only_siblings(text) => Naming::Nothing,
            naming => naming.unwrap_or(Naming::Nothing),
        }
    }

    fn may_match(&self, pattern: &str) -> bool {
        let end = pattern.rsplit_once('.').map_or("", |(_, end)| end);
        end.is_empty() || !is_fixed(end) || end == self.name.extension
    }

    fn names_only_siblings(&self, text: &str) -> bool {
        !text.contains(self.name.whole) && self.siblings.iter().any(|it| text.contains(it))
    }

    /// Whether this production code may read the file.
    fn belongs_to(&self, from: &ProjectPath, text: &str) -> bool {
        text.lines().any(|line| steps(line).contains(&self.name.whole))
            || self.naming(from, text, |_| true) != Naming::Nothing
    }
}

/// The names in the quoted texts of a line, in order, as if they were joined into one path.
fn steps(line: &str) -> Vec<&str> {
    let quoted = line.split(['"', '\'', '`']).skip(1).step_by(2);
    let embedded = line.split_once(":embed ").into_iter().flat_map(|(_, files)| files.split(' '));
    let steps = quoted.chain(embedded).flat_map(|text| text.split(['/', '\\']));
    steps.filter(|step| !matches!(*step, "" | ".")).collect()
}

fn is_fixed(step: &str) -> bool {
    step != ".." && !step.contains(['*', '{', '}', '$', '%'])
}

/// A word such as `data` is more often a key than a folder.
fn looks_like_path(line: &str) -> bool {
    let lower = line.to_lowercase();
    ["/", "path", "dir", "glob", "file", "join(", "resolve("].iter().any(|it| lower.contains(it))
        && !lower.contains("://")
}
