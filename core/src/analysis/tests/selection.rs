//! Which files a change can affect the tests of.

use crate::base::path::ProjectPath;
use crate::engine::imports::rust_module;
use crate::engine::library::Library;
use crate::engine::model::Test;
use crate::engine::syntax::{Kind, Language, Node, has_word, words};
use crate::engine::{Change, ChangeKind, ChangedFile, Role, Side, library};
use crate::prelude::*;

pub(crate) fn is_conftest(path: &ProjectPath) -> bool {
    path.name() == b"conftest.py"
}

/// The changed files that are code of the test side, or hold some.
pub(super) fn changed(change: &Change) -> Vec<ProjectPath> {
    let is_wanted = |file: &ChangedFile| match (file.role, Language::of(&file.path)) {
        (_, None) => false,
        (Role::Test | Role::Support, _) => true,
        (Role::Source, Some(Language::Rust)) => {
            let [before, after] =
                [Side::Before, Side::After].map(|it| library::read(change, it, &file.path));
            test_bearing_lines(&before.unwrap_or_default())
                != test_bearing_lines(&after.unwrap_or_default())
        }
        _ => is_conftest(&file.path),
    };
    let wanted = change.map(change.files, &is_wanted);
    change
        .files
        .iter()
        .zip(wanted)
        .filter(|(_, wanted)| *wanted)
        .map(|(file, _)| file.path.clone())
        .collect()
}

/// The lines of a Rust source file that could matter to its tests, told without parsing it: all
/// from the first attribute that mentions tests, and above that what can reach them from there.
fn test_bearing_lines(text: &str) -> Vec<&str> {
    let is_for_tests = |line: &str| {
        (line.contains("#[") || line.contains("#![") || line.contains("mod "))
            && line.contains("test")
    };
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let (above, below) =
        lines.split_at(lines.iter().position(|line| is_for_tests(line)).unwrap_or(lines.len()));
    let has_examples = text.contains("```") || text.contains("~~~");
    let reaches = |line: &&&str| {
        let is_documentation = line.starts_with("///") || line.starts_with("//!");
        let signs = ["#[", "#![", "/*", "macro_rules", "use ", "r#\""];
        (has_examples && is_documentation)
            || (!below.is_empty() && signs.iter().any(|it| line.contains(it)))
    };
    above.iter().filter(reaches).chain(below).copied().collect()
}

/// Whether the tests defined in a file are its own. Those of a helper run in what inherits them.
pub(super) fn holds_tests(change: &Change, path: &ProjectPath) -> bool {
    match change.layout.role(path) {
        Role::Test | Role::Source => true,
        Role::Support => Language::of(path) == Some(Language::Java),
        _ => false,
    }
}

/// What changed at the top level of a file.
#[derive(Default)]
pub(crate) struct Edits<'t> {
    /// The definitions that were added, changed or removed, or that read one which was.
    names: BTreeSet<&'t str>,
    /// Something that takes effect without being named.
    reaches_all: bool,
    /// More than new definitions.
    pub(crate) alters_existing: bool,
}

impl<'t> Edits<'t> {
    pub(crate) fn of(path: &ProjectPath, before: &'t Library, after: &'t Library) -> Self {
        let items =
            |library: &'t Library| library.get(path).map_or(&[][..], |it| &it.parsed.tree.children);
        let by_name = |items: &'t [Node]| {
            let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
            items.iter().for_each(|item| by_name.entry(defined_name(item)).or_default().push(item));
            by_name
        };
        let (old, new) = (by_name(items(before)), by_name(items(after)));
        let mut edits = Self::default();
        // What a test file starts or stops importing is its own affair.
        let is_test_file = before.get(path).is_ok_and(|it| it.parsed.role == Role::Test);
        for (&name, items) in
            old.iter().chain(&new).filter(|(name, _)| old.get(*name) != new.get(*name))
        {
            if items.iter().all(|item| item.kind == Kind::Import)
                && !(old.contains_key(name) && new.contains_key(name))
                && is_test_file
            {
                continue;
            }
            let is_automatic = |item: &&Node| item.mark_parts().any(|it| it.text == "autouse");
            edits.reaches_all |= name.is_empty() || items.iter().any(is_automatic);
            edits.alters_existing |= name.is_empty() || old.contains_key(name);
            edits.names.insert(name);
        }
        let mut count = 0;
        while count < edits.names.len() {
            edits.names.retain(|name| !is_test_name(name));
            count = edits.names.len();
            for (&name, items) in new.iter().filter(|(name, _)| count > 0 && !is_test_name(name)) {
                let mut nodes = items.iter().flat_map(|item| item.descendants());
                if nodes.any(|it| it.kind != Kind::Text && edits.names.contains(it.text.as_str())) {
                    edits.names.insert(name);
                    edits.reaches_all |= name.is_empty() || name == "default";
                }
            }
        }
        edits
    }
}

fn is_test_name(name: &str) -> bool {
    name.is_empty()
        || name.starts_with("test_")
        || name.starts_with("pytest_")
        || name.starts_with("Test")
}

/// The name that an item at the top of a file defines, or nothing for a plain statement.
fn defined_name(item: &Node) -> &str {
    match item.kind {
        Kind::Function | Kind::Class | Kind::Module => {
            item.text.split(['.', '!']).next().unwrap_or_default()
        }
        Kind::Import if item.target().is_absent() => &item.text,
        Kind::Declare | Kind::Import => &item.target().text,
        Kind::Assign if item.target().object().text == "exports" => &item.target().text,
        _ => "",
    }
}

/// The unchanged files whose tests read something that changed.
pub(super) fn dependents(
    change: &Change,
    changed: &[ProjectPath],
    before: &Library,
    after: &Library,
) -> Vec<ProjectPath> {
    let mut search = Search { change, found: BTreeSet::new(), everything: None };
    let edits = change.map(changed, &|path| Edits::of(path, before, after));
    for (path, edits) in changed.iter().zip(edits) {
        search.rust_modules(path, before, after);
        let role = change.layout.role(path);
        let is_new = change.file(path).is_some_and(|file| file.kind == ChangeKind::Added);
        let is_shared = match (role, Language::of(path)) {
            (Role::Source, _) => false,
            // Nothing imports a test file here, as a rule; elsewhere its neighbours may.
            (Role::Test, Some(Language::JavaScript)) => false,
            (Role::Test, Some(Language::Java)) => {
                after.get(path).is_ok_and(|it| it.parsed.source.text.contains("abstract class"))
            }
            (Role::Test, _) => edits.alters_existing && !edits.names.is_empty() && !is_new,
            _ => is_conftest(path) || (!is_new && (edits.alters_existing || edits.reaches_all)),
        };
        if is_shared {
            let is_whole = edits.reaches_all && role != Role::Test;
            search.readers(path, (!is_whole).then_some(&edits.names));
        }
    }
    search.found.into_iter().collect()
}

/// The unchanged test files near `tests` that mention one of their names, other than `known`.
pub(super) fn namesakes(
    change: &Change,
    known: &[ProjectPath],
    tests: &[&Test],
) -> Vec<ProjectPath> {
    // So many tests are not removed for being copies, and the search would grow with them.
    if tests.is_empty() || tests.len() > 64 {
        return Vec::new();
    }
    let mut paths = change.trees.all_files(Side::After);
    paths.retain(|path| {
        change.file(path).is_none()
            && tests.iter().any(|test| path.is_within(test.place.path().parent()))
            && change.layout.role(path) == Role::Test
            && !known.contains(path)
    });
    let mentions = change.map(&paths, &|path| {
        let text = library::read(change, Side::After, path).unwrap_or_default();
        tests.iter().any(|test| text.contains(&test.name))
    });
    paths
        .into_iter()
        .zip(mentions)
        .filter_map(|(path, mentions)| mentions.then_some(path))
        .take(16)
        .collect()
}

struct Search<'a> {
    change: &'a Change<'a>,
    found: BTreeSet<ProjectPath>,
    /// Every unchanged file of the test side, listed on first need.
    everything: Option<Vec<ProjectPath>>,
}

impl Search<'_> {
    /// The files of modules whose `mod` line changed.
    fn rust_modules(&mut self, path: &ProjectPath, before: &Library, after: &Library) {
        let (Ok(old), Ok(new)) = (before.get(path), after.get(path)) else { return };
        let folder = rust_module(path).map_or(path.parent(), |(folder, name)| folder.join(name));
        let lines = old
            .parsed
            .tree
            .children
            .iter()
            .filter(|it| it.kind == Kind::Module && it.body().is_absent());
        for line in lines.filter(|line| !new.parsed.tree.children.contains(line)) {
            let files = [&folder, &path.parent()].map(|it| {
                [it.join(format!("{}.rs", line.text)), it.join(&line.text).join("mod.rs")]
            });
            let is_unchanged = |it: &ProjectPath| {
                self.change.file(it).is_none() && self.change.trees.read(Side::After, it).is_ok()
            };
            let file = files.into_iter().flatten().find(is_unchanged);
            self.found.extend(file);
        }
    }

    /// Adds the files that may read `names` from `helper`, or anything of it without them.
    fn readers(&mut self, helper: &ProjectPath, names: Option<&BTreeSet<&str>>) {
        if names.is_some_and(BTreeSet::is_empty) {
            return;
        }
        let mut pending = vec![(helper.clone(), names)];
        while let Some((helper, names)) = pending.pop() {
            let stem = module_name(&helper);
            let needs_no_import = is_conftest(&helper)
                || matches!(Language::of(&helper), Some(Language::Go | Language::Rust));
            for path in self.candidates(&helper) {
                let text = library::read(self.change, Side::After, &path).unwrap_or_default();
                let reads = (needs_no_import || has_word(&text, &stem))
                    && names.is_none_or(|names| names.iter().any(|name| has_word(&text, name)));
                if reads
                    && self.found.insert(path.clone())
                    && self.change.layout.role(&path) != Role::Test
                {
                    pending.push((path, None));
                }
            }
        }
    }

    fn candidates(&mut self, helper: &ProjectPath) -> Vec<ProjectPath> {
        let (change, folder) = (self.change, helper.parent());
        let is_candidate = |path: &ProjectPath| {
            change.file(path).is_none()
                && (matches!(change.layout.role(path), Role::Test | Role::Support)
                    || is_conftest(path))
        };
        let language = Language::of(helper);
        let mut paths = if language == Some(Language::Go)
            || change.layout.role(helper) == Role::Test
        {
            change.trees.files_in(Side::After, &folder).into_iter().filter(is_candidate).collect()
        } else {
            let list =
                || change.trees.all_files(Side::After).into_iter().filter(is_candidate).collect();
            self.everything.get_or_insert_with(list).clone()
        };
        let reach = match language {
            Some(Language::Rust) => folder.parent(),
            _ if is_conftest(helper) => folder,
            _ => ProjectPath::ROOT,
        };
        paths.retain(|path| Language::of(path) == language && path.is_within(&reach));
        paths
    }
}

/// A word that any import of a file has in it.
fn module_name(path: &ProjectPath) -> String {
    let first_word = |path: &ProjectPath| {
        words(&String::from_utf8_lossy(path.name())).next().unwrap_or_default().to_owned()
    };
    match first_word(path) {
        name if matches!(name.as_str(), "index" | "__init__" | "mod") => first_word(&path.parent()),
        name => name,
    }
}
