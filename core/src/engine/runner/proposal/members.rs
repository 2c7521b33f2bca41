//! The files on which the tests of a workspace's member depend.
//!
//! Those are all files but the members that it cannot reach. A member is reached if a manifest or
//! a text in the code names it, or leads into it.

use super::Folder;
use crate::base::path::ProjectPath;
use crate::document::globs::Globs;
use crate::engine::Name;
use crate::prelude::*;

/// How one language's files refer to other packages.
pub(crate) struct Reading {
    /// Whether a file with this extension may.
    pub(crate) reads: fn(&str) -> bool,
    /// Whether a runner may load this file, from a folder above the one where it starts.
    pub(crate) is_loaded_above: fn(Name) -> bool,
    /// The names of packages that a word may stand for.
    pub(crate) names: fn(&str) -> Vec<&str>,
    /// The word as a path from its file.
    pub(crate) path: fn(&str) -> &str,
}

pub(crate) struct Members<'a> {
    root: Folder<'a>,
    reading: &'static Reading,
    members: BTreeSet<ProjectPath>,
    /// What each name leads to.
    named: BTreeMap<String, BTreeSet<ProjectPath>>,
    /// The members and the shared files that each of those leads to. `None` if it may be any.
    links: BTreeMap<ProjectPath, Option<BTreeSet<ProjectPath>>>,
}

impl<'a> Members<'a> {
    /// `folder` is any of the project's.
    pub(crate) fn new(
        folder: &Folder<'a>,
        reading: &'static Reading,
        members: impl IntoIterator<Item = ProjectPath>,
        names: impl IntoIterator<Item = (String, ProjectPath)>,
    ) -> Self {
        let mut named: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (name, path) in names {
            named.entry(name).or_default().insert(path);
        }
        let (root, members) = (folder.open(ProjectPath::ROOT), members.into_iter().collect());
        Self { root, reading, members, named, links: BTreeMap::new() }
    }

    /// For tests that start in `member`, and also load `more`. `None` if it is not sure.
    pub(crate) fn inputs(&mut self, member: &ProjectPath, more: &[ProjectPath]) -> Option<Globs> {
        let above: Vec<_> = member.folders_above().map(|it| self.root.open(it)).collect();
        let settings = above.iter().flat_map(|it| it.names.iter().map(|name| it.path.join(name)));
        let settings = settings.filter(|path| (self.reading.is_loaded_above)(Name::of(path)));
        let mut pending: Vec<_> = settings.chain(more.iter().chain([member]).cloned()).collect();
        let mut reached = BTreeSet::new();
        while let Some(next) = pending.pop() {
            if reached.insert(next.clone()) {
                pending.extend(self.links_of(&next)?);
            }
        }
        let apart: Vec<_> = self.members.iter().filter(|it| !reached.contains(*it)).collect();
        Globs::new(all_but(&self.root, &apart)).ok().filter(|_| !apart.is_empty())
    }

    fn links_of(&mut self, node: &ProjectPath) -> Option<BTreeSet<ProjectPath>> {
        if !self.links.contains_key(node) {
            self.links.insert(node.clone(), self.read_links(node));
        }
        self.links.get(node)?.clone()
    }

    fn read_links(&self, node: &ProjectPath) -> Option<BTreeSet<ProjectPath>> {
        let below = self.root.open(node.clone()).files().map(|(path, _)| path);
        let Reading { reads, names, path, .. } = self.reading;
        let mut links = BTreeSet::new();
        for file in below.chain([node]).filter(|file| reads(Name::of(file).extension)) {
            let Some(text) = self.root.read(file) else { continue };
            let text = with_paths_joined(&text);
            for word in text.split(['"', '\'', '`', ' ']) {
                links.extend(self.named_in_part(word).cloned());
                let named = names(word).into_iter().filter_map(|name| self.named.get(name));
                links.extend(named.flatten().cloned());
                let path = path(word);
                if path == ".." || path.starts_with("./") || path.starts_with("../") {
                    links.extend(self.node_at(file.parent().resolve(path), node)?);
                }
            }
        }
        Some(links)
    }

    /// The members that a word may name once its end is filled in, as in `@shop/${name}`.
    fn named_in_part(&self, word: &str) -> impl Iterator<Item = &ProjectPath> {
        let start =
            word.split(['$', '{']).next().filter(|it| it.len() > 2 && it.ends_with(['/', '-']));
        let named = start.into_iter().flat_map(|start| {
            self.named
                .range(start.to_owned()..)
                .take_while(move |(name, _)| name.starts_with(start))
        });
        named.flat_map(|(_, members)| members)
    }

    /// What a relative path in `from` leads to. `None` for a folder that holds members.
    fn node_at(&self, path: Option<ProjectPath>, from: &ProjectPath) -> Option<Vec<ProjectPath>> {
        let Some(path) = path.filter(|it| !it.is_within(from)) else { return Some(Vec::new()) };
        if let Some(member) = self.members.iter().rfind(|member| path.is_within(member)) {
            return Some(vec![member.clone()]);
        }
        let plain = path.names().take_while(|name| !name.contains(&b'*') && !name.contains(&b'$'));
        let path = plain.fold(ProjectPath::ROOT, |path, name| path.join(name));
        if self.members.iter().any(|member| member.is_within(&path)) {
            return None;
        }
        // An import may leave out the extension, or give that of the compiled file.
        let (folder, name) = (self.root.open(path.parent()), Name::of(&path));
        let alike = folder.names.iter().filter(|it| it.starts_with(name.stem));
        Some(alike.map(|it| folder.path.join(it)).collect())
    }
}

/// Spells a path that is given in parts, such as `"..", "core"`, as one word.
fn with_paths_joined(text: &str) -> String {
    let mut pieces = text.split("..");
    let mut joined = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let between =
            piece.strip_prefix(['"', '\'']).and_then(|it| it.trim_start().strip_prefix([',', '/']));
        match between.and_then(|it| it.trim_start().strip_prefix(['"', '\''])) {
            Some(next) => joined.extend(["../", next]),
            None => joined.extend(["..", piece]),
        }
    }
    joined
}

/// Patterns for all in `folder` but the folders that are `apart`.
fn all_but(folder: &Folder, apart: &[&ProjectPath]) -> Vec<String> {
    let leads_apart = |name: &&String| apart.iter().any(|it| it.is_within(folder.path.join(name)));
    let (ways, whole): (Vec<_>, Vec<_>) = folder.names.iter().partition(leads_apart);
    // One pattern takes in the files that are yet to come, such as new settings.
    let takes_dotted = !ways.iter().any(|name| name.contains('.'));
    let whole = whole.into_iter().filter(|name| !(takes_dotted && name.contains('.')));
    let mut patterns = Vec::from_iter(takes_dotted.then(|| folder.pattern("*.*")));
    patterns.extend(whole.map(|name| folder.pattern(&globset::escape(name))));
    let inner = ways.into_iter().map(|name| folder.enter(name));
    patterns
        .extend(inner.filter(|it| !apart.contains(&&it.path)).flat_map(|it| all_but(&it, apart)));
    patterns
}
