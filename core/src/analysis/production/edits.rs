//! Both versions of the changed production files, and the definitions in which they differ.

use alloc::sync::Arc;

use super::{Passage, glance};
use crate::analysis::Search;
use crate::analysis::roles::module_word;
use crate::base::path::ProjectPath;
use crate::engine::language::{Build, Language};
use crate::engine::library::{self, Source, Unparsed};
use crate::engine::model::Place;
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node, Span, admit, has_word};
use crate::engine::{Change, ChangeKind, ChangedFile, Name, Role, Side};
use crate::prelude::*;

/// Folders of code that is there for the project's makers and readers.
const FOLDERS_ASIDE: &str = "doc docs website example examples samples demo demos playground bench \
    benches benchmark benchmarks fuzz script scripts tools xtask ci dist vendor third_party";

/// A longer definition is a bundle or a data set.
const MAX_DEFINITION_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Edits {
    old: Vec<Version>,
    new: Vec<Version>,
    /// The files that are too large, or for which there was no room.
    pub(super) unread: Vec<ProjectPath>,
}

/// One side of a changed file.
pub(super) struct Version {
    pub(super) source: Arc<Source>,
    pub(super) tree: Node,
    /// Where the definitions stand that the other side has too.
    kept: BTreeSet<Span>,
}

impl Edits {
    /// A file that does not parse is left out: no test passes by way of it.
    pub(super) fn of(change: &Change, search: Search, mut room: usize) -> Self {
        let mut files: Vec<_> = change.with_role(Role::Source).collect();
        // What fills the room is mostly other people's code, newly copied in.
        files.sort_by_cached_key(|file| (is_aside(&file.path), file.kind != ChangeKind::Modified));
        let read = change.map_within(&files, &mut room, &|file| {
            let versions = versions(change, file, search);
            let size = versions.iter().flatten().flatten().map(Version::size).sum();
            (versions, size)
        });
        let read = read.into_iter().chain(core::iter::repeat_with(|| None));
        let mut edits = Self::default();
        for (path, versions) in
            files.iter().map(|it| &it.path).zip(read).collect::<BTreeMap<_, _>>()
        {
            edits.unread.extend(versions.is_none().then(|| path.clone()));
            let [old, new] = versions.unwrap_or_default();
            edits.old.extend(old);
            edits.new.extend(new);
        }
        let shipped = edits.new.iter().filter(|it| !is_aside(it.path()));
        let imports = shipped.flat_map(Version::imports).collect::<Vec<_>>().join(" ");
        edits.new.retain(|it| !is_aside(it.path()) || has_word(&imports, &module_word(it.path())));
        edits
    }

    pub(super) fn side(&self, side: Side) -> &[Version] {
        match side {
            Side::Before => &self.old,
            Side::After => &self.new,
        }
    }

    /// The names of the changed functions, and of those in their files that call one.
    pub(super) fn functions(&self) -> BTreeSet<&str> {
        let changed = self.new.iter().flat_map(Version::changed);
        let mut names: BTreeSet<_> = changed.flat_map(function_names).collect();
        let calls_one = |definition: &&Node| {
            definition.descendants().any(|it| names.contains(it.callee().text.as_str()))
        };
        let all = self.new.iter().flat_map(Version::definitions);
        let callers: Vec<_> = all.filter(calls_one).flat_map(function_names).collect();
        names.extend(callers);
        names.remove("");
        names
    }
}

/// `None` if the candidate's is past a limit on size.
fn versions(change: &Change, file: &ChangedFile, search: Search) -> Option<[Option<Version>; 2]> {
    let Some(language) = change.layout.language(&file.path) else { return Some([None, None]) };
    let [old, new] = [Side::Before, Side::After].map(|it| library::read(change, it, &file.path));
    if new.as_ref().map_or_else(|cause| *cause == Unparsed::TooLarge, |it| admit(it).is_err()) {
        return None;
    }
    let [old, new] = [old.ok(), new.ok()];
    if search == Search::Nearby {
        let both = old.as_ref().zip(new.as_ref());
        if !both.is_some_and(|(old, new)| glance::is_worth_parsing(language, old, new)) {
            return Some([None, None]);
        }
    }
    let parse = |text: Option<String>| {
        let source = Source::new(language, &file.path, text?);
        let tree = language.parse(&file.path, &source.text).ok()?;
        Some(Version { source, tree, kept: BTreeSet::new() })
    };
    let (mut old, mut new) = change.both(|| parse(old), || parse(new));
    if let (Some(old), Some(new)) = (&mut old, &mut new) {
        (old.kept, new.kept) = (old.shared_with(new), new.shared_with(old));
    }
    Some([old, new])
}

impl Version {
    fn size(&self) -> usize {
        self.tree.size() + self.source.text.len()
    }

    pub(super) fn path(&self) -> &ProjectPath {
        &self.source.path
    }

    pub(super) fn language(&self) -> &'static dyn Language {
        self.source.language
    }

    /// Its functions, methods, constants, imports and plain statements, but for its tests'.
    pub(super) fn definitions(&self) -> Vec<&Node> {
        let (mut found, mut pending) = (Vec::new(), vec![&self.tree]);
        while let Some(item) = pending.pop() {
            match item.kind {
                _ if self.language().build(item) == Build::OnlyTests => {}
                Kind::Block => pending.extend(item.children.iter().rev()),
                Kind::Class | Kind::Module | Kind::Marked => pending.push(item.body()),
                Kind::Absent => {}
                _ => found.push(item),
            }
        }
        found
    }

    /// The definitions that the other side lacks, or has in another form.
    pub(super) fn changed(&self) -> impl Iterator<Item = &Node> {
        let is_read =
            |span: Span| !self.kept.contains(&span) && span.range().len() <= MAX_DEFINITION_BYTES;
        self.definitions().into_iter().filter(move |it| is_read(extent(it)))
    }

    fn shared_with(&self, other: &Self) -> BTreeSet<Span> {
        let theirs: BTreeSet<_> = other.definitions().iter().map(|it| other.text(it)).collect();
        let shared = self.definitions().into_iter().filter(|it| theirs.contains(self.text(it)));
        shared.map(extent).collect()
    }

    fn text(&self, node: &Node) -> &str {
        extent(node).text(&self.source.text)
    }

    fn imports(&self) -> impl Iterator<Item = &str> {
        let words = self.tree.descendants().flat_map(|node| match node.kind {
            Kind::Import => [node.text.as_str(), &node.imported().text],
            _ => [self.language().required(node).unwrap_or_default(), ""],
        });
        words.filter(|it| !it.is_empty())
    }

    /// The whole lines that `span` touches.
    pub(super) fn passage(&self, span: Span) -> Passage {
        let source = &self.source;
        let lead = source.lead(span.start);
        let rest = source.text.get(span.end as usize..).and_then(|rest| rest.lines().next());
        let [lead, rest] = [lead.trim_start(), rest.unwrap_or_default()].map(|it| it.len() as u32);
        let span = Span { start: span.start - lead, end: span.end + rest };
        let place = Place { source: source.clone(), span };
        Passage { path: source.path.clone(), line: place.line(), text: place.excerpt() }
    }
}

/// Where a node stands. One that was made in lowering has no place but that of its parts.
pub(super) fn extent(node: &Node) -> Span {
    match node.span.end {
        0 => around(node.children.iter()),
        _ => node.span,
    }
}

pub(super) fn around<'n>(nodes: impl IntoIterator<Item = &'n Node>) -> Span {
    let spans = nodes.into_iter().map(extent).filter(|span| span.end > 0);
    let join =
        |all: Span, one: Span| Span { start: all.start.min(one.start), end: all.end.max(one.end) };
    spans.reduce(join).unwrap_or_default()
}

/// The name under which `node` defines a function, without that of its type.
pub(super) fn function_name(node: &Node) -> Option<&str> {
    let name = match node.kind {
        Kind::Function => &node.text,
        _ if node.value().kind != Kind::Function => return None,
        Kind::Pair => &node.key().text,
        _ => &node.target().text,
    };
    name.rsplit('.').next()
}

fn function_names(definition: &Node) -> impl Iterator<Item = &str> {
    definition.descendants().filter_map(function_name)
}

/// Whether no test is likely to run the file: a sample, a tool, or a script of the build.
fn is_aside(path: &ProjectPath) -> bool {
    let stem = Name::of(path).stem;
    let is_aside = |folder: &[u8]| {
        folder.starts_with(b".") || str::from_utf8(folder).is_ok_and(|it| listed(FOLDERS_ASIDE, it))
    };
    let folder = path.parent();
    let mut outer = folder.names().take_while(|name| *name != b"src");
    let is_build_script = folder.is_root()
        && (listed("setup build tasks", stem) || stem.ends_with("file") || stem.starts_with('.'));
    outer.any(is_aside) || is_build_script || stem.ends_with(".config") || stem.ends_with(".min")
}
