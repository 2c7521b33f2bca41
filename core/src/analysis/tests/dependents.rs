//! Finds the unchanged files whose tests read something that changed.

use super::selection::Edits;
use crate::base::path::ProjectPath;
use crate::engine::language::{ClassEdit, Language, Readers, Sharing};
use crate::engine::library::Library;
use crate::engine::syntax::{Kind, Node, has_word};
use crate::engine::{Change, ChangeKind, Role, Side, library};
use crate::prelude::*;

/// The unchanged files whose tests read something that changed.
pub(super) fn find(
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
            Role::Source if change.layout.helpers_in(path).is_none() => {}
            Role::Test if is_altered => {
                let [old, new] =
                    [before, after].map(|it| it.get(path).ok().map(|it| &it.parsed.tree));
                match language.sharing(old, new, before.edition) {
                    Sharing::Nowhere => {}
                    Sharing::InFolder => {
                        let readers = Readers {
                            folder: path.parent(),
                            in_subfolders: false,
                            ..language.readers(path)
                        };
                        search.readers(language, readers, Some(&edits.names));
                    }
                    Sharing::ByClass(edit) => search.class_users(language, path, &edit),
                }
            }
            Role::Test => {}
            _ if is_altered || (!is_new && edits.reaches_all) || language.loads_unasked(path) => {
                search.readers(
                    language,
                    language.readers(path),
                    (!edits.reaches_all).then_some(&edits.names),
                );
            }
            _ => {}
        }
    }
    let by_use = changed.iter().filter_map(|path| change.layout.uses().get(path));
    search
        .found
        .extend(by_use.flat_map(|it| &it.users).filter(|it| !changed.contains(it)).cloned());
    search.found.into_iter().collect()
}

/// An unchanged file that names a class.
struct User {
    path: ProjectPath,
    text: String,
    is_subclass: bool,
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

    /// Adds those of `readers` that may use one of `names`, or all of them without names.
    fn readers(
        &mut self,
        language: &'static dyn Language,
        readers: Readers,
        names: Option<&BTreeSet<&str>>,
    ) {
        if names.is_some_and(BTreeSet::is_empty) {
            return;
        }
        let mut pending = vec![(readers, names)];
        while let Some((readers, names)) = pending.pop() {
            for (path, text) in self.texts(language, &readers) {
                let reads =
                    names.is_none_or(|names| names.iter().any(|name| has_word(&text, name)));
                // A helper may be read in turn.
                if reads
                    && self.found.insert(path.clone())
                    && self.change.layout.role(&path) != Role::Test
                {
                    pending.push((language.readers(&path), None));
                }
            }
        }
    }

    /// Adds the files that `edit`, of the class at `path`, may reach.
    fn class_users(
        &mut self,
        language: &'static dyn Language,
        path: &ProjectPath,
        edit: &ClassEdit,
    ) {
        if edit.members.is_empty() && !edit.reaches_subclasses {
            return;
        }
        let users = self.users(language, path);
        if edit.is_plain_helper && !users.iter().any(|user| user.is_subclass) {
            return;
        }
        let (mut pending, mut seen) = (vec![(users, edit.reaches_subclasses)], BTreeSet::new());
        while let Some((users, reaches_subclasses)) = pending.pop() {
            for User { path, text, is_subclass } in users {
                let uses_member = edit.members.iter().any(|name| has_word(&text, name));
                let is_reached = uses_member || (is_subclass && reaches_subclasses);
                if is_subclass && seen.insert((path.clone(), is_reached)) {
                    pending.push((self.users(language, &path), is_reached));
                }
                if is_reached {
                    self.add(language, path);
                }
            }
        }
    }

    /// Adds a file and, if it is a helper, whatever reads it.
    fn add(&mut self, language: &'static dyn Language, path: ProjectPath) {
        if self.found.insert(path.clone()) && self.change.layout.role(&path) != Role::Test {
            self.readers(language, language.readers(&path), None);
        }
    }

    fn users(&mut self, language: &'static dyn Language, class: &ProjectPath) -> Vec<User> {
        let readers = language.readers(class);
        let is_base = |base: &Node| readers.word.as_ref() == Some(&base.text);
        let user = |(path, text): (ProjectPath, String)| {
            let tree = language.parse(&path, &text);
            let is_subclass =
                tree.is_ok_and(|it| it.descendants().flat_map(Node::bases).any(is_base));
            User { path, text, is_subclass }
        };
        self.texts(language, &readers).into_iter().map(user).collect()
    }

    /// The unchanged files of the test side that are among `readers`, with their texts.
    fn texts(
        &mut self,
        language: &'static dyn Language,
        readers: &Readers,
    ) -> Vec<(ProjectPath, String)> {
        let change = self.change;
        let unchanged = |mut paths: Vec<ProjectPath>| {
            paths.retain(|path| change.file(path).is_none() && change.layout.is_test_side(path));
            paths
        };
        let mut paths = match readers.in_subfolders {
            true => self
                .everything
                .get_or_insert_with(|| unchanged(change.trees.all_files(Side::After)))
                .clone(),
            false => unchanged(change.trees.files_in(Side::After, &readers.folder)),
        };
        paths.retain(|path| path.is_within(&readers.folder) && language.owns(path));
        let read = |path: ProjectPath| {
            let text = library::read(change, Side::After, &path).unwrap_or_default();
            readers.word.as_ref().is_none_or(|word| has_word(&text, word)).then_some((path, text))
        };
        paths.into_iter().filter_map(read).collect()
    }
}
