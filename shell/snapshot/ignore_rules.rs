//! Git's ignore rules, read from its files.

use std::path::Path;
use std::sync::Arc;

use ah_core::base::path::ProjectPath;
use ah_core::document::MIB;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::files;
use crate::git::{Checkout, IgnoreSettings};

/// The rules in force in one folder: the innermost file first, then those around it.
#[derive(Clone, Default)]
pub struct IgnoreRules {
    innermost: Option<Arc<Layer>>,
    ignores_case: bool,
}

struct Layer {
    patterns: Gitignore,
    anchor: Anchor,
    outer: IgnoreRules,
}

/// Where a file's patterns start from.
#[derive(Clone)]
pub enum Anchor {
    /// This folder of the project.
    Inside(ProjectPath),
    /// A folder above the project, from which this path leads to the project.
    Above(ProjectPath),
}

impl IgnoreRules {
    /// The rules that reach the project at `root` from the repository around it. A project that
    /// they ignore altogether is no part of that repository, and gets none.
    pub fn around(root: &Path, asks_git: bool) -> Self {
        let Some(checkout) = root.ancestors().skip(1).find_map(Checkout::at) else {
            return Self::default();
        };
        let way_from = |folder| files::project_path(folder, root).unwrap_or_default();
        let mut rules =
            Self::of_checkout(&checkout, &Anchor::Above(way_from(&checkout.root)), asks_git);
        let above =
            root.ancestors().skip(1).take_while(|folder| folder.starts_with(&checkout.root));
        for folder in above.collect::<Vec<_>>().into_iter().rev() {
            rules = rules.with_file(&folder.join(".gitignore"), Anchor::Above(way_from(folder)));
        }
        if rules.ignores(&ProjectPath::ROOT, true) { Self::default() } else { rules }
    }

    /// The user's global excludes, then the repository's own.
    pub fn of_checkout(checkout: &Checkout, anchor: &Anchor, asks_git: bool) -> Self {
        let IgnoreSettings { excludes_file, ignores_case } =
            if asks_git { checkout.ignore_settings() } else { IgnoreSettings::usual() };
        let files = excludes_file.into_iter().chain([checkout.common.join("info/exclude")]);
        let none = Self { innermost: None, ignores_case };
        files.fold(none, |rules, file| rules.with_file(&file, anchor.clone()))
    }

    /// Like git, this passes over a file or a pattern that it cannot read. That hides less, not more.
    pub fn with_file(self, file: &Path, anchor: Anchor) -> Self {
        let Ok(Some(bytes)) = files::read(file, 8 * MIB) else { return self };
        let mut builder = GitignoreBuilder::new(".");
        let ignores_case = self.ignores_case;
        let _ = builder.case_insensitive(ignores_case);
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // The library reads `{a,b}` as a choice; to git, braces are plain characters.
            let _ = builder.add_line(None, &line.replace('{', "\\{").replace('}', "\\}"));
        }
        match builder.build() {
            Ok(patterns) if !patterns.is_empty() => Self {
                innermost: Some(Arc::new(Layer { patterns, anchor, outer: self })),
                ignores_case,
            },
            _ => self,
        }
    }

    pub fn ignores(&self, path: &ProjectPath, is_folder: bool) -> bool {
        let mut layers = std::iter::successors(self.innermost.as_deref(), |layer| {
            layer.outer.innermost.as_deref()
        });
        layers.find_map(|layer| layer.verdict(path, is_folder)).unwrap_or(false)
    }
}

impl Layer {
    fn verdict(&self, path: &ProjectPath, is_folder: bool) -> Option<bool> {
        let matched = |bytes: &[u8]| self.patterns.matched(files::os_path(bytes), is_folder);
        let verdict = match &self.anchor {
            Anchor::Inside(folder) => matched(path.below(folder)?),
            Anchor::Above(way) => matched(way.join(path).as_bytes()),
        };
        (!verdict.is_none()).then(|| verdict.is_ignore())
    }
}
