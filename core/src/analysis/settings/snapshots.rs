//! Snapshots, entry by entry: Jest and Vitest, `node:test`, syrupy, insta, and whole golden files.

use super::project::Tree;
use crate::base::digest::Digest;
use crate::base::path::ProjectPath;
use crate::engine::syntax::Kind;
use crate::engine::{Change, ChangedFile, Name, Role, Unread, syntax};
use crate::prelude::*;
use crate::rules::{Detection, snapshot_added, snapshot_changed};

pub(crate) struct Entry<'a> {
    pub(crate) path: &'a ProjectPath,
    /// Empty for a file that is one snapshot.
    pub(crate) key: String,
    pub(crate) line: u32,
    pub(crate) value: Vec<u8>,
}

pub(super) fn judge(change: &Change) -> Vec<Detection> {
    let files: Vec<_> = change.with_role(Role::Snapshot).collect();
    let read =
        change.map(&files, &|&file| Tree::both(change).map(|tree| entries(tree, &file.path)));
    let mut detections = Vec::new();
    let (mut lost, mut fresh) = (Vec::new(), Vec::new());
    for (file, [old, new]) in files.iter().zip(&read) {
        let (Some(old), Some(new)) = (old, new) else {
            detections.push(snapshot_changed::too_large(file));
            continue;
        };
        let (was, is) = (by_key(old), by_key(new));
        let differs =
            |entry: &Entry, other: Option<&&Entry>| other.is_none_or(|it| it.value != entry.value);
        let changed = was.iter().filter(|(key, entry)| differs(entry, is.get(*key)));
        lost.extend(changed.map(|(key, entry)| (*entry, is.get(key).copied())));
        fresh.extend(
            is.iter()
                .filter(|(key, entry)| differs(entry, was.get(*key)))
                .map(|(key, entry)| (*entry, !was.contains_key(key))),
        );
    }
    let mut by_value: BTreeMap<Digest, Vec<(&Entry, bool)>> = BTreeMap::new();
    for &(entry, is_new) in &fresh {
        by_value.entry(Digest::of(&entry.value)).or_default().push((entry, is_new));
    }
    let tests = Tests::of(change, !lost.is_empty());
    for (old, successor) in lost {
        let homes = by_value.entry(Digest::of(&old.value)).or_default();
        let home = homes
            .iter()
            .rposition(|(new, _)| tests.could_have_moved(old, new, successor.is_some()));
        match home {
            Some(index) => drop(homes.swap_remove(index)),
            None if successor.is_none() && is_inlined(change, old) => {}
            None => detections.push(snapshot_changed::check(old, successor)),
        }
    }
    let mut added: BTreeMap<&ProjectPath, Vec<&Entry>> = BTreeMap::new();
    for (entry, _) in by_value.into_values().flatten().filter(|(_, is_new)| *is_new) {
        added.entry(entry.path).or_default().push(entry);
    }
    detections
        .extend(added.into_iter().map(|(path, entries)| snapshot_added::check(path, &entries)));
    detections
}

/// The entries under `title` that a script's snapshot file still holds, and no other key does.
pub(crate) fn left_behind(change: &Change, script: &ProjectPath, title: &str) -> Vec<Detection> {
    let [_, after] = Tree::both(change);
    let path = script.parent().join("__snapshots__").join([script.name(), b".snap"].concat());
    let files = change.with_role(Role::Snapshot).map(|file| &file.path);
    let written: Vec<_> = files.filter_map(|path| entries(after, path)).flatten().collect();
    let is_under_title = |entry: &Entry| {
        let own = entry.key.rsplit_once(' ').map_or("", |(title, _number)| title);
        own == title || own == title.replace(" > ", " ")
    };
    let is_kept = |entry: &Entry| {
        let is_copy = |other: &Entry| (other.path, &other.key) != (entry.path, &entry.key);
        is_inlined(change, entry) || written.iter().any(|it| it.value == entry.value && is_copy(it))
    };
    let all = entries(after, &path).unwrap_or_default();
    let stranded = all.iter().filter(|entry| is_under_title(entry) && !is_kept(entry));
    stranded.map(snapshot_changed::unused).collect()
}

/// Whether the script that an entry belongs to now spells its value out, once more than it did.
fn is_inlined(change: &Change, entry: &Entry) -> bool {
    let bare = |text: &str| {
        text.replace("\\n", "").replace(|it: char| it.is_whitespace() || "\\\"'`".contains(it), "")
    };
    let Some(name) = entry.path.name().strip_suffix(b".snap") else { return false };
    let (script, value) =
        (entry.path.parent().parent().join(name), bare(&String::from_utf8_lossy(&entry.value)));
    let [was, is] = Tree::both(change)
        .map(|tree| bare(&tree.text(&script).unwrap_or_default()).matches(&value).count());
    !value.is_empty() && is > was
}

/// The last entry of a key is the one that counts.
fn by_key<'a>(entries: &'a [Entry<'a>]) -> BTreeMap<&'a str, &'a Entry<'a>> {
    entries.iter().map(|entry| (entry.key.as_str(), entry)).collect()
}

/// The words of the changed files that may hold tests, and of their paths.
struct Tests(BTreeSet<String>);

impl Tests {
    fn of(change: &Change, needed: bool) -> Self {
        let [_, after] = Tree::both(change);
        let may_hold_tests = |file: &&ChangedFile| match file.role {
            Role::Source => file.path.name().ends_with(b".rs"),
            role => matches!(role, Role::Test | Role::Support),
        };
        let files = change.files.iter().filter(|_| needed).filter(may_hold_tests);
        let texts =
            files.filter_map(|file| Some(format!("{} {}", file.path, after.text(&file.path)?)));
        Self(texts.flat_map(|text| words(&text).collect::<Vec<_>>()).collect())
    }

    /// An entry moves only with its test. Under a key that no test asks for, it guards nothing:
    /// the runner would write a new one from today's output.
    fn could_have_moved(&self, old: &Entry, new: &Entry, is_overwritten: bool) -> bool {
        let title = |entry: &Entry| -> BTreeSet<String> {
            words(if entry.key.is_empty() { Name::of(entry.path).stem } else { &entry.key })
                .collect()
        };
        let (was, is) = (title(old), title(new));
        // An entry whose key now holds something else was renumbered within its test.
        !self.0.is_empty()
            && if is_overwritten {
                was == is
            } else {
                is.difference(&was).all(|word| self.0.contains(word))
            }
    }
}

/// Runs of letters, in lower case. Numbers are the runner's own.
fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// `None` if the file is too large to read.
fn entries<'a>(tree: Tree, path: &'a ProjectPath) -> Option<Vec<Entry<'a>>> {
    let bytes = match tree.change.trees.read(tree.side, path) {
        Ok(bytes) => bytes,
        Err(Unread::TooLarge) => return None,
        Err(Unread::Absent | Unread::Failed) => return Some(Vec::new()),
    };
    let text = str::from_utf8(&bytes).map(|text| text.replace("\r\n", "\n"));
    let parts = text.ok().and_then(|text| match Name::of(path).extension {
        "ambr" => syrupy(&text),
        "snap" if text.starts_with("---\n") => insta(&text),
        "snap" | "snapshot" => exports(&text),
        _ => None,
    });
    let entry = |(key, line, value): Part| Entry { path, key, line, value: value.into_bytes() };
    Some(match parts {
        Some(parts) => parts.into_iter().map(entry).collect(),
        None => {
            vec![Entry { path, key: String::new(), line: 1, value: bytes.to_vec() }]
        }
    })
}

/// A key, its line and its value.
type Part = (String, u32, String);

/// The file is a script, and runners execute it, so anything but plain entries is not read as entries.
fn exports(text: &str) -> Option<Vec<Part>> {
    let root = syntax::parse(&ProjectPath::from_listing("snapshot.js"), text).ok()?;
    let starts: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let part = |statement: &syntax::Node| {
        let (target, value) = (statement.child(0), statement.child(1));
        let is_entry = statement.kind == Kind::Assign
            && target.kind == Kind::Member
            && target.child(0).text == "exports"
            && value.kind == Kind::Text;
        let line = starts.partition_point(|&end| end < statement.span.start as usize) as u32 + 1;
        is_entry.then(|| (target.text.clone(), line, value.text.clone()))
    };
    root.children.iter().map(part).collect()
}

fn syrupy(text: &str) -> Option<Vec<Part>> {
    let mut parts: Vec<Part> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(key) = line.strip_prefix("# name: ") {
            parts.push((key.into(), number, String::new()));
        } else if !line.starts_with('#') && line != "---" {
            parts.last_mut()?.2.extend([line, "\n"]);
        }
    }
    Some(parts)
}

/// The header says where the snapshot came from, and insta does not compare it.
fn insta(text: &str) -> Option<Vec<Part>> {
    let (header, body) = text.split_once("\n---\n")?;
    Some(vec![(String::new(), header.lines().count() as u32 + 2, body.trim_end().into())])
}
