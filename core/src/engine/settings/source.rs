//! Finds and reads the files that hold one tool's settings.

use super::{Dialect, Precedence, SettingFiles, Settings, Tree};
use crate::base::path::ProjectPath;
use crate::engine::Name;
use crate::prelude::*;

/// Where one tool's settings come from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    pub(crate) dialect: &'static Dialect,
    pub(crate) folder: ProjectPath,
    /// The one file to read. Without it, those that the tool looks for in `folder`.
    pub(crate) named: Option<ProjectPath>,
}

pub(crate) struct Unreadable {
    pub(crate) path: ProjectPath,
    pub(crate) cause: String,
}

impl Source {
    /// The source that `path` is a part of, if the tool looks for a file of that name.
    pub(crate) fn with_usual_file(dialect: &'static Dialect, path: &ProjectPath) -> Option<Self> {
        dialect.files.as_ref()?.each_name().find_map(|name| {
            let folder = name.split('/').fold(path.clone(), |below, _| below.parent());
            (folder.join(name) == *path).then_some(Self { dialect, folder, named: None })
        })
    }

    pub(crate) fn files(&self) -> Vec<ProjectPath> {
        if let Some(named) = &self.named {
            return vec![named.clone()];
        }
        let names = self.dialect.files.iter().flat_map(SettingFiles::each_name);
        names.map(|name| self.folder.join(name)).collect()
    }

    /// Whether a tool that looks upwards for its settings stops here.
    pub(crate) fn ends_search(&self, tree: Tree) -> bool {
        let Some(files) = &self.dialect.files else { return true };
        let speaks = |path: &ProjectPath| {
            let mut settings = Settings::new(self.dialect, Some(path));
            let read = |text: String| (files.read)(File { tree, path, text: &text }, &mut settings);
            tree.text(path).map(read) == Some(Ok(Section::Present))
        };
        files.precedence == Precedence::FirstOnly && self.files().iter().any(speaks)
    }

    pub(crate) fn read(&self, tree: Tree) -> Result<Settings, Unreadable> {
        let mut all = Settings::new(self.dialect, None);
        let Some(files) = &self.dialect.files else { return Ok(all) };
        for path in self.files() {
            let Some(text) = tree.read(&path) else { continue };
            let mut settings = Settings::new(self.dialect, Some(&path));
            let read = text.and_then(|text| {
                (files.read)(File { tree, path: &path, text: &text }, &mut settings)
            });
            if read.map_err(|cause| Unreadable { path, cause })? == Section::Present {
                all.overlay(settings);
                if files.precedence == Precedence::FirstOnly {
                    break;
                }
            }
        }
        Ok(all)
    }
}

/// Whether a file speaks to the tool at all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    Present,
    Absent,
}

/// One side's version of a file of settings.
#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    pub(crate) tree: Tree<'a>,
    pub(crate) path: &'a ProjectPath,
    pub(crate) text: &'a str,
}

impl File<'_> {
    pub(crate) fn name(&self) -> Name<'_> {
        Name::of(self.path)
    }
}
