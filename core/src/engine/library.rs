//! The test-side files of one side, parsed, with the imports between them resolved.

use alloc::sync::Arc;
use core::fmt;

use super::definitions::Outline;
use super::language::Language;
use super::syntax::{Node, SyntaxError};
use super::{Change, Edition, MAX_ANALYSED_BYTES, Role, Side, Unread, imports, room};
use crate::base::path::ProjectPath;
use crate::base::text;
use crate::prelude::*;

pub(crate) struct Source {
    pub(crate) path: ProjectPath,
    pub(crate) text: String,
    pub(crate) language: &'static dyn Language,
    line_ends: Vec<u32>,
}

impl Source {
    pub(crate) fn new(
        language: &'static dyn Language,
        path: &ProjectPath,
        text: String,
    ) -> Arc<Self> {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32).collect();
        Arc::new(Self { path: path.clone(), text, language, line_ends })
    }

    pub(crate) fn line(&self, offset: u32) -> u32 {
        self.line_ends.partition_point(|&end| end < offset) as u32 + 1
    }

    /// The text before `offset` in its line.
    pub(crate) fn lead(&self, offset: u32) -> &str {
        let earlier = (self.line(offset) as usize).checked_sub(2);
        let start = earlier.and_then(|line| self.line_ends.get(line)).map_or(0, |end| end + 1);
        self.text.get(start as usize..offset as usize).unwrap_or_default()
    }
}

pub(crate) struct Parsed {
    pub(crate) source: Arc<Source>,
    pub(crate) tree: Node,
    pub(crate) role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unparsed {
    Absent,
    TooLarge,
    /// The files before it took all the [`room`].
    NoRoom,
    Syntax(SyntaxError),
}

impl fmt::Display for Unparsed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => formatter.write_str("it cannot be read"),
            Self::TooLarge => {
                write!(formatter, "it is larger than {} MiB", MAX_ANALYSED_BYTES >> 20)
            }
            Self::NoRoom => {
                formatter.write_str("the change has too much test code to compare at once")
            }
            Self::Syntax(error) => error.fmt(formatter),
        }
    }
}

/// A file's text. One in an old encoding is read as Latin-1, which keeps every byte apart.
pub(crate) fn decode(bytes: &[u8]) -> String {
    text::decode(bytes)
        .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), String::from)
}

pub(crate) fn read(change: &Change, side: Side, path: &ProjectPath) -> Result<String, Unparsed> {
    match change.trees.read(side, path) {
        Ok(bytes) => Ok(decode(&bytes)),
        Err(Unread::TooLarge) => Err(Unparsed::TooLarge),
        Err(Unread::Absent | Unread::Failed) => Err(Unparsed::Absent),
    }
}

impl Parsed {
    /// Of a production file, only the test code is kept.
    pub(crate) fn new(
        language: &'static dyn Language,
        path: &ProjectPath,
        text: String,
        role: Role,
    ) -> Result<Self, Unparsed> {
        let tree = match language.inline_tests().filter(|_| role == Role::Source) {
            Some(inline) => inline.parse(&text),
            None => language.parse(path, &text),
        };
        let tree = tree.map_err(Unparsed::Syntax)?;
        Ok(Self { source: Source::new(language, path, text), tree, role })
    }

    pub(crate) fn size(&self) -> usize {
        self.tree.size() + self.source.text.len()
    }

    /// A production file with just its tests and the helpers that have these names.
    fn with_only(mut self, names: &BTreeSet<String>) -> Self {
        let Source { path, text, language, .. } = &*self.source;
        if language.inline_tests().is_none() {
            self.tree = Outline::new(*language, &self.tree).keeping(names);
        } else if let Ok(whole) = language.parse(path, text) {
            let mut helpers = Outline::new(*language, &whole).definitions();
            // A type's methods stand there already as a module, which has only their tests.
            let is_there = |node: &Node| {
                self.tree.children.iter().any(|it| (it.span, it.kind) == (node.span, node.kind))
            };
            helpers.retain(|it| names.contains(it.name) && !is_there(it.node));
            self.tree.children.extend(helpers.iter().map(|it| it.node.clone()));
        }
        self
    }
}

pub(crate) struct File {
    pub(crate) parsed: Arc<Parsed>,
    pub(crate) links: imports::Links,
}

pub(crate) struct Library {
    pub(crate) edition: Edition,
    files: BTreeMap<ProjectPath, Result<File, Unparsed>>,
    /// Files that were parsed already, until they are loaded.
    offered: BTreeMap<ProjectPath, Arc<Parsed>>,
    /// Of all its files.
    pub(crate) size: usize,
}

impl Library {
    pub(crate) fn new(edition: Edition) -> Self {
        Self { edition, files: BTreeMap::new(), offered: BTreeMap::new(), size: 0 }
    }

    pub(crate) fn offer(&mut self, parsed: Parsed) {
        self.offered.insert(parsed.source.path.clone(), Arc::new(parsed));
    }

    /// Parses `roots` and whatever they reach on the test side. A file that did not change is
    /// taken from `other`, the library of the other side, if that has it.
    pub(crate) fn load(
        &mut self,
        change: &Change,
        side: Side,
        roots: &[ProjectPath],
        other: &Self,
    ) {
        let offered = core::mem::take(&mut self.offered);
        let load = |path: &ProjectPath| {
            let unchanged = other.get(path).ok().filter(|_| change.file(path).is_none());
            let parsed = match offered.get(path).or(unchanged.map(|file| &file.parsed)) {
                Some(parsed) => parsed.clone(),
                None => {
                    let text = read(change, side, path)?;
                    let language = change
                        .layout
                        .language(path)
                        .ok_or(Unparsed::Syntax(SyntaxError::UnknownLanguage))?;
                    let parsed = Parsed::new(language, path, text, change.layout.role(path))?;
                    Arc::new(match change.layout.helpers_in(path) {
                        Some(names) => parsed.with_only(names),
                        None => parsed,
                    })
                }
            };
            Ok(File { links: imports::resolve(change, side, &parsed), parsed })
        };
        let mut wanted: Vec<_> =
            roots.iter().filter(|it| !self.files.contains_key(it)).cloned().collect();
        let sized = |path: &ProjectPath| {
            let file: Result<File, Unparsed> = load(path);
            let size = file.as_ref().map_or(0, |it| it.parsed.size());
            (file, size)
        };
        let mut limit = room::FOR_FILES - room::FOR_IMPORTS;
        while !wanted.is_empty() {
            let free = limit.saturating_sub(self.size);
            let mut left = free;
            let is_unread = |path: &&ProjectPath| {
                change.file(path).is_none()
                    && !offered.contains_key(path)
                    && other.get(path).is_err()
            };
            change.make_room_for(side, wanted.iter().filter(is_unread));
            let mut files = change.map_within(&wanted, &mut left, &sized);
            (self.size, limit) = (self.size + free - left, room::FOR_FILES);
            imports::link_packages(change, side, files.iter_mut().flatten());
            let linked: BTreeSet<_> =
                files.iter().flatten().flat_map(|it| it.links.needed()).cloned().collect();
            for path in wanted.iter().skip(files.len()) {
                let is_absent = matches!(change.trees.read(side, path), Err(Unread::Absent));
                files.push(Err(if is_absent { Unparsed::Absent } else { Unparsed::NoRoom }));
            }
            self.files.extend(wanted.into_iter().zip(files));
            wanted = linked.into_iter().filter(|path| !self.files.contains_key(path)).collect();
        }
    }

    /// From now on the file counts as unread, since there is no room for its tests.
    pub(crate) fn give_up(&mut self, path: &ProjectPath) {
        if let Some(file @ Ok(_)) = self.files.get_mut(path) {
            *file = Err(Unparsed::NoRoom);
        }
    }

    /// A library of one file, whose imports are left unknown.
    pub(crate) fn alone(parsed: Parsed) -> Self {
        let path = parsed.source.path.clone();
        let file = File { parsed: Arc::new(parsed), links: imports::Links::default() };
        Self { files: BTreeMap::from([(path, Ok(file))]), ..Self::new(Edition::LATEST) }
    }

    pub(crate) fn get(&self, path: &ProjectPath) -> Result<&File, Unparsed> {
        self.files.get(path).ok_or(Unparsed::Absent)?.as_ref().map_err(|error| *error)
    }

    pub(crate) fn parsed(&self) -> impl Iterator<Item = &Parsed> {
        self.files.values().flatten().map(|file| &*file.parsed)
    }

    /// Whether another file of this library reads `path`.
    pub(crate) fn is_imported(&self, path: &ProjectPath) -> bool {
        self.files.values().flatten().any(|file| file.links.paths().any(|linked| linked == path))
    }
}
