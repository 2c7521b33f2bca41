//! The files on which the tests of a workspace's member depend.
//!
//! Those are all files but the members that it cannot reach. A member is reached if a manifest or
//! a text in the code names it, or leads into it.

use super::workspace::Workspace;
use crate::base::path::ProjectPath;
use crate::document::globs::Globs;
use crate::ecosystems::javascript::runners::configuration::EXTENSIONS;
use crate::engine::Name;
use crate::engine::runner::Folder;
use crate::engine::settings::listed;
use crate::prelude::*;

pub(super) struct Graph<'a> {
    root: Folder<'a>,
    /// The folders of the members, by their packages' names.
    named: BTreeMap<String, ProjectPath>,
    members: BTreeSet<ProjectPath>,
    /// The members and the shared files that each of those leads to. `None` if it may be any.
    links: BTreeMap<ProjectPath, Option<BTreeSet<ProjectPath>>>,
}

impl<'a> Graph<'a> {
    pub(super) fn of(workspace: &Workspace<'a>) -> Self {
        let members = Vec::from_iter(workspace.members());
        let named = members
            .iter()
            .filter_map(|(it, package)| Some((package.name.clone()?, it.path.clone())));
        Self {
            root: workspace.root.open(ProjectPath::ROOT),
            named: named.collect(),
            members: members.into_iter().map(|(folder, _)| folder.path).collect(),
            links: BTreeMap::new(),
        }
    }

    /// `None` if it is not sure.
    pub(super) fn inputs(&mut self, member: &ProjectPath) -> Option<Globs> {
        let above: Vec<_> = member.folders_above().map(|it| self.root.open(it)).collect();
        if above.iter().any(|folder| self.has_aliases(folder)) {
            return None;
        }
        // A runner's settings further up are loaded too.
        let settings = above.iter().flat_map(|it| it.names.iter().map(|name| it.path.join(name)));
        let is_loaded = |path: &ProjectPath| {
            let Name { stem, extension, .. } = Name::of(path);
            listed(EXTENSIONS, extension) && !stem.contains("lint")
        };
        let mut pending: Vec<_> = settings.filter(is_loaded).chain([member.clone()]).collect();
        let mut reached = BTreeSet::new();
        while let Some(next) = pending.pop() {
            if reached.insert(next.clone()) {
                pending.extend(self.links_of(&next)?);
            }
        }
        let apart: Vec<_> = self.members.iter().filter(|it| !reached.contains(*it)).collect();
        Globs::new(all_but(&self.root, &apart)).ok().filter(|_| !apart.is_empty())
    }

    /// Whether TypeScript's settings give code names that are not those of the packages.
    fn has_aliases(&self, folder: &Folder) -> bool {
        let files = folder.names.iter().filter(|name| name.starts_with("tsconfig"));
        files.filter_map(|name| folder.text(name)).any(|text| {
            let paths = text.split_once("\"paths\"").and_then(|(_, rest)| rest.split('}').next());
            let mut keys =
                paths.unwrap_or_default().split("\":").filter_map(|it| it.rsplit_once('"'));
            keys.any(|(_, key)| {
                let start = key.trim_end_matches(['*', '/']);
                key.starts_with(|it: char| it.is_alphabetic() || "@~#".contains(it))
                    && !(start.len() > 1
                        && self
                            .named
                            .keys()
                            .any(|name| name.starts_with(start) || start.starts_with(name)))
            })
        })
    }

    fn links_of(&mut self, node: &ProjectPath) -> Option<BTreeSet<ProjectPath>> {
        if !self.links.contains_key(node) {
            self.links.insert(node.clone(), self.read_links(node));
        }
        self.links.get(node)?.clone()
    }

    fn read_links(&self, node: &ProjectPath) -> Option<BTreeSet<ProjectPath>> {
        let below = self.root.open(node.clone()).files().map(|(path, _)| path);
        let is_code = |path: &&ProjectPath| {
            let extension = Name::of(path).extension;
            listed(EXTENSIONS, extension) || listed("json vue svelte astro sh", extension)
        };
        let mut links = BTreeSet::new();
        for file in below.chain([node]).filter(is_code) {
            let Some(text) = self.root.read(file) else { continue };
            for word in text.split(['"', '\'', '`', ' ']) {
                let (package, path) = (package_of(word), word.trim_start_matches("<rootDir>/"));
                links.extend(self.named.get(package).cloned());
                if path.starts_with("./") || path.starts_with("../") {
                    links.extend(self.node_at(file.parent().resolve(path), node)?);
                }
            }
        }
        Some(links)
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

/// `@scope/name` or `name`, of a module's specifier.
fn package_of(specifier: &str) -> &str {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.and_then(|(at, _)| specifier.get(..at)).unwrap_or(specifier)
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
