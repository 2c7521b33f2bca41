//! Which files a change can affect the tests of.

use crate::base::path::ProjectPath;
use crate::engine::language::{Language, Readers, Sharing};
use crate::engine::library::Library;
use crate::engine::model::Test;
use crate::engine::syntax::{Kind, Node, has_word};
use crate::engine::{Change, ChangeKind, ChangedFile, Role, Side, library};
use crate::prelude::*;

/// The changed files that are code of the test side, or hold some.
pub(super) fn changed(change: &Change) -> Vec<ProjectPath> {
    let is_wanted = |file: &ChangedFile| match (file.role, change.layout.language(&file.path)) {
        (_, None) => false,
        (Role::Test | Role::Support, _) => true,
        (Role::Source, Some(language)) if let Some(inline) = language.inline_tests() => {
            let [before, after] =
                [Side::Before, Side::After].map(|it| library::read(change, it, &file.path));
            inline.relevant_lines(&before.unwrap_or_default())
                != inline.relevant_lines(&after.unwrap_or_default())
        }
        (_, Some(language)) => language.loads_unasked(&file.path),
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

/// Whether the tests defined in a file are its own. Those of a helper run in what inherits them.
pub(super) fn holds_tests(change: &Change, path: &ProjectPath) -> bool {
    match change.layout.role(path) {
        Role::Test | Role::Source => true,
        Role::Support => {
            change.layout.language(path).is_some_and(|it| it.conventions().helpers_hold_tests)
        }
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
        let Ok(file) = after.get(path).or(before.get(path)) else { return Self::default() };
        let language = file.parsed.source.language;
        let prefixes = language.conventions().test_prefixes;
        let is_test_name =
            |name: &str| name.is_empty() || prefixes.iter().any(|it| name.starts_with(it));
        let items =
            |library: &'t Library| library.get(path).map_or(&[][..], |it| &it.parsed.tree.children);
        let by_name = |items: &'t [Node]| {
            let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
            items.iter().for_each(|item| {
                by_name.entry(defined_name(language, item)).or_default().push(item)
            });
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

            edits.reaches_all |=
                name.is_empty() || items.iter().any(|it| language.is_automatic(it));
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

/// The name that an item at the top of a file defines, or nothing for a plain statement.
fn defined_name<'n>(language: &dyn Language, item: &'n Node) -> &'n str {
    match item.kind {
        Kind::Function | Kind::Class | Kind::Module => {
            item.text.split(['.', '!']).next().unwrap_or_default()
        }
        Kind::Import if item.target().is_absent() => &item.text,
        Kind::Declare | Kind::Import => &item.target().text,
        // Any importer may use the default export, under a name of its own.
        Kind::Assign => {
            language.exported(item.target()).filter(|it| *it != "default").unwrap_or_default()
        }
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
        let Some(language) = change.layout.language(path) else { continue };
        search.declared_modules(language, path, before, after);
        let is_new = change.file(path).is_some_and(|file| file.kind == ChangeKind::Added);
        let is_altered = !is_new && edits.alters_existing;
        match change.layout.role(path) {
            Role::Source => {}
            Role::Test if is_altered => {
                let [old, new] =
                    [before, after].map(|it| it.get(path).ok().map(|it| &it.parsed.tree));
                search.readers(
                    language,
                    path,
                    Some(&edits.names),
                    language.sharing(old, new, before.edition),
                );
            }
            Role::Test => {}
            _ if is_altered || (!is_new && edits.reaches_all) || language.loads_unasked(path) => {
                search.readers(
                    language,
                    path,
                    (!edits.reaches_all).then_some(&edits.names),
                    Sharing::Anywhere,
                );
            }
            _ => {}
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
    /// Adds the unchanged files of modules whose declaration in the file at `path` changed.
    fn declared_modules(
        &mut self,
        language: &dyn Language,
        path: &ProjectPath,
        before: &Library,
        after: &Library,
    ) {
        let (Some(tree), Ok(old), Ok(new)) =
            (language.module_tree(), before.get(path), after.get(path))
        else {
            return;
        };
        let is_unchanged = |it: &ProjectPath| {
            self.change.file(it).is_none() && self.change.trees.read(Side::After, it).is_ok()
        };
        for item in &old.parsed.tree.children {
            if item.kind == Kind::Module
                && item.body().is_absent()
                && !new.parsed.tree.children.contains(item)
            {
                self.found.extend(tree.files(path, &item.text).into_iter().find(is_unchanged));
            }
        }
    }

    /// Adds the files that may read `names` from `helper`, or anything of it without them.
    fn readers(
        &mut self,
        language: &'static dyn Language,
        helper: &ProjectPath,
        names: Option<&BTreeSet<&str>>,
        sharing: Sharing,
    ) {
        if sharing == Sharing::Nowhere || names.is_some_and(BTreeSet::is_empty) {
            return;
        }
        let mut pending = vec![(helper.clone(), names, sharing)];
        while let Some((helper, names, sharing)) = pending.pop() {
            let mut readers = language.readers(&helper);
            if sharing == Sharing::InFolder {
                (readers.folder, readers.in_subfolders) = (helper.parent(), false);
            }
            for path in self.candidates(&readers).into_iter().filter(|path| language.owns(path)) {
                let text = library::read(self.change, Side::After, &path).unwrap_or_default();
                let reads = readers.word.as_ref().is_none_or(|word| has_word(&text, word))
                    && names.is_none_or(|names| names.iter().any(|name| has_word(&text, name)));
                if !reads || !self.found.insert(path.clone()) {
                    continue;
                }
                // A helper may be read in turn, and so may a test class that extends another.
                let is_base = self.is_test(&helper) && sharing == Sharing::Anywhere;
                if is_base || !self.is_test(&path) {
                    pending.push((path, None, Sharing::Anywhere));
                }
            }
        }
    }

    fn is_test(&self, path: &ProjectPath) -> bool {
        self.change.layout.role(path) == Role::Test
    }

    /// The unchanged files of the test side that are where `readers` are.
    fn candidates(&mut self, readers: &Readers) -> Vec<ProjectPath> {
        let change = self.change;
        let unchanged = |mut paths: Vec<ProjectPath>| {
            paths.retain(|path| change.file(path).is_none() && change.layout.is_test_side(path));
            paths
        };
        if !readers.in_subfolders {
            return unchanged(change.trees.files_in(Side::After, &readers.folder));
        }
        let all =
            self.everything.get_or_insert_with(|| unchanged(change.trees.all_files(Side::After)));
        all.iter().filter(|path| path.is_within(&readers.folder)).cloned().collect()
    }
}
