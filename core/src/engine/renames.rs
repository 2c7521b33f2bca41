//! What production code renamed or moved. A test that follows it is the same test.

use similar::{Algorithm, DiffOp};

use super::language::{Construct, Language};
use super::library::{self, Library};
use super::syntax::{Kind, Node, words};
use super::{Change, ChangeKind, ChangedFile, Name, Role, Side};
use crate::base::path::ProjectPath;
use crate::prelude::*;

/// Past this many names in a file, aligning its two versions could take seconds.
const MAX_NAMES: usize = 5000;

#[derive(Default)]
pub(crate) struct Renames {
    new_names: BTreeMap<String, String>,
    /// Names that are now defined in another file.
    moved: BTreeSet<String>,
    /// The files that moved, and where to.
    pub(crate) files: BTreeMap<ProjectPath, ProjectPath>,
    /// The words in the paths and package names that something moved from or to.
    pub(crate) places: BTreeSet<String>,
}

/// One version of a production file: what it declares, in order.
struct Outline {
    path: ProjectPath,
    names: Vec<String>,
    /// What follows each function's name, to know it again under another.
    bodies: BTreeMap<String, Vec<Node>>,
}

impl Renames {
    /// `tests` are the baseline's. A rename counts only if they use the old name and not the new.
    pub(crate) fn find(change: &Change, tests: &Library) -> Self {
        let mut used = BTreeSet::new();
        for file in tests.parsed() {
            used.extend(
                file.tree.descendants().flat_map(|it| identifiers(file.source.language, it)),
            );
        }
        let files: Vec<_> = change
            .with_role(Role::Source)
            .filter(|it| change.layout.language(&it.path).is_some())
            .collect();
        let outlines = change.map(&files, &|file| outlines(change, file, &used));
        let mut renames = Self::default();
        let added: Vec<_> =
            outlines.iter().filter(|(old, _)| old.is_none()).flat_map(|(_, new)| new).collect();
        let (mut left, mut arrived) = (BTreeMap::new(), BTreeMap::new());
        for (file, (old, new)) in files.iter().zip(&outlines) {
            let [had, has] =
                [old, new].map(|it| it.iter().flat_map(|it| &it.names).collect::<BTreeSet<_>>());
            left.extend(had.difference(&has).map(|&name| (name, &file.path)));
            arrived.extend(has.difference(&had).map(|&name| (name, &file.path)));
            let Some(old) = old else { continue };
            let Some(new) = new.as_ref().or_else(|| successor(old, &added)) else { continue };
            renames.new_names.extend(renamed(old, new));
            if old.path != new.path {
                renames.new_names.extend(renamed_in_path(change, &old.path, &new.path));
                renames.note_move(&old.path, &new.path);
                renames.files.insert(old.path.clone(), new.path.clone());
            }
        }
        for (name, from) in left.into_iter().filter(|(name, _)| used.contains(name.as_str())) {
            if let Some(to) = arrived.get(name) {
                renames.note_move(from, to);
                renames.moved.insert(name.clone());
            }
        }
        renames.places.extend(change.files.iter().flat_map(|file| public_names(change, file)));
        let moved = &renames.moved;
        renames.new_names.retain(|old, new| {
            used.contains(old.as_str()) && !used.contains(new.as_str()) && !moved.contains(old)
        });
        renames
    }

    fn note_move(&mut self, from: &ProjectPath, to: &ProjectPath) {
        for path in [from, to] {
            let text = path.text();
            let bare = text.rsplit_once('.').map_or(&*text, |(start, _)| start);
            self.places.extend(words(bare).map(String::from));
        }
    }

    /// Whether tests read the same with these as without.
    pub(crate) fn is_empty(&self) -> bool {
        self.new_names.is_empty() && self.moved.is_empty()
    }

    /// The name that both sides are compared under.
    pub(crate) fn canonical<'n>(&'n self, name: &'n str) -> &'n str {
        self.new_names.get(name).map_or(name, String::as_str)
    }

    pub(crate) fn was_moved(&self, name: &str) -> bool {
        self.moved.contains(name)
    }
}

/// The new file that a deleted one became: it has most of its names, or failing that its own name.
fn successor<'o>(old: &Outline, added: &[&'o Outline]) -> Option<&'o Outline> {
    let had: BTreeSet<_> = old.names.iter().collect();
    let likeness = |new: &Outline| {
        let shared = new.names.iter().filter(|name| had.contains(name)).count();
        (shared, new.path.name() == old.path.name())
    };
    let best = added.iter().copied().max_by_key(|new| likeness(new))?;
    let (shared, is_namesake) = likeness(best);
    (2 * shared >= old.names.len() && (shared > 0 || is_namesake)).then_some(best)
}

/// The new names of a file that moved, and of each folder that went with it.
fn renamed_in_path(change: &Change, old: &ProjectPath, new: &ProjectPath) -> Vec<(String, String)> {
    let word = |name| words(&String::from_utf8_lossy(name)).next().unwrap_or_default().to_owned();
    let is_folder_gone = old.names().count() == new.names().count()
        && change.trees.files_in(Side::After, &old.parent()).is_empty();
    let pairs = old.names().rev().zip(new.names().rev());
    let pairs = pairs.take(if is_folder_gone { usize::MAX } else { 1 });
    pairs.map(|(old, new)| (word(old), word(new))).filter(|(old, new)| old != new).collect()
}

/// The words that a change took from or gave to the public name of a package or module.
fn public_names(change: &Change, file: &ChangedFile) -> Vec<String> {
    let reader =
        change.layout.languages().iter().find_map(|it| it.public_names(Name::of(&file.path)));
    let Some(names_in) = reader.filter(|_| file.kind == ChangeKind::Modified) else {
        return Vec::new();
    };
    let [old, new] = [Side::Before, Side::After].map(|side| {
        BTreeSet::from_iter(names_in(&library::read(change, side, &file.path).unwrap_or_default()))
    });
    // A name that is only added moves nothing.
    let changed = old.symmetric_difference(&new).filter(|_| !old.is_subset(&new));
    changed.cloned().collect()
}

fn identifiers<'n>(
    language: &dyn Language,
    node: &'n Node,
) -> impl Iterator<Item = &'n str> + use<'n> {
    let is_code =
        matches!(node.kind, Kind::Name | Kind::Member | Kind::Keyword | Kind::Map | Kind::Import);
    let is_keyed =
        matches!(node.kind, Kind::Pair | Kind::Import) || language.required(node).is_some();
    let keys = node.children.iter().filter(move |it| is_keyed && it.kind == Kind::Text);
    words(if is_code { &node.text } else { "" })
        .chain(keys.flat_map(|key| words(&key.text)))
        .chain(words(&node.detail))
}

/// Both versions of a file, unless no word that the tests use has left it and it is not new.
fn outlines(
    change: &Change,
    file: &ChangedFile,
    used: &BTreeSet<&str>,
) -> (Option<Outline>, Option<Outline>) {
    let [before, after] =
        [Side::Before, Side::After].map(|side| library::read(change, side, &file.path).ok());
    let [had, has] = [&before, &after].map(|text| {
        let mut counts = BTreeMap::new();
        let found = words(text.as_deref().unwrap_or_default()).filter(|word| used.contains(word));
        found.for_each(|word| *counts.entry(word).or_insert(0_usize) += 1);
        counts
    });
    if file.kind == ChangeKind::Modified && had == has {
        return (None, None);
    }
    let outline = |text: &Option<String>| {
        let mut outline =
            Outline { path: file.path.clone(), names: Vec::new(), bodies: BTreeMap::new() };
        let language = change.layout.language(&file.path)?;
        outline.add(language, &language.parse(&file.path, text.as_ref()?).ok()?);
        Some(outline).filter(|it| it.names.len() <= MAX_NAMES)
    };
    (outline(&before), outline(&after))
}

impl Outline {
    fn add(&mut self, language: &dyn Language, node: &Node) {
        match node.kind {
            Kind::Function | Kind::Class | Kind::Module
                if node.mark_parts().any(|it| it.is_named("test")) => {}
            Kind::Function => {
                let name = node.text.rsplit('.').next().unwrap_or_default();
                self.names.extend(Some(name.into()).filter(|it: &String| !it.is_empty()));
                self.bodies.insert(name.into(), node.children.clone());
                self.names.extend(node.parameters().iter().map(|it| it.target().text.clone()));
                let assigned = node
                    .body()
                    .descendants()
                    .filter(|it| matches!(it.kind, Kind::Assign | Kind::Declare));
                let fields = assigned
                    .map(Node::target)
                    .filter(|it| matches!(it.object().text.as_str(), "self" | "this"));
                self.names.extend(fields.map(|field| field.text.clone()));
            }
            Kind::Declare | Kind::Assign | Kind::Pair => {
                let name = if node.kind == Kind::Pair { node.key() } else { node.target() };
                self.names.push(name.text.clone());
                self.add(language, node.value());
            }
            Kind::Other if language.construct(&node.text) == Some(Construct::Member) => {
                self.names.push(node.first().text.clone());
            }
            Kind::Class | Kind::Module => {
                self.names.push(node.text.clone());
                node.children.last().into_iter().for_each(|body| self.add(language, body));
            }
            Kind::Block | Kind::Other | Kind::Map | Kind::Marked => {
                node.children.iter().for_each(|it| self.add(language, it))
            }
            _ => {}
        }
    }
}

/// A name is renamed if another took its place among its neighbours, or has its body.
fn renamed(old: &Outline, new: &Outline) -> Vec<(String, String)> {
    let [had, has] = [old, new].map(|it| it.names.iter().collect::<BTreeSet<_>>());
    let mut pairs = Vec::new();
    for edit in similar::capture_diff_slices(Algorithm::Myers, &old.names, &new.names) {
        if let DiffOp::Replace { old_len, new_len, .. } = edit
            && old_len == new_len
        {
            let (gone, came) = (old.names.get(edit.old_range()), new.names.get(edit.new_range()));
            pairs.extend(gone.into_iter().flatten().zip(came.into_iter().flatten()));
        }
    }
    for (name, body) in old.bodies.iter().filter(|(name, _)| !has.contains(name)) {
        let mut twins =
            new.bodies.iter().filter(|(name, other)| !had.contains(name) && body == *other);
        pairs.extend(twins.next().map(|(twin, _)| (name, twin)));
    }
    pairs.retain(|(old, new)| {
        !has.contains(old) && !had.contains(new) && !old.is_empty() && !new.is_empty()
    });
    pairs.into_iter().map(|(old, new)| (old.clone(), new.clone())).collect()
}
