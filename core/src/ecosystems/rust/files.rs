//! Where Rust keeps its tests.

use super::Rust;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::words_after;
use crate::engine::language::{FileLayout, Readers, Sharing};
use crate::engine::layout::{Folders, is_helper_word};
use crate::engine::syntax::Node;
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

impl FileLayout for Rust {
    fn extensions(&self) -> &'static [&'static str] {
        &["rs"]
    }

    fn role(&self, _: &ProjectPath, name: Name, folders: &Folders) -> Option<Role> {
        let is_helper = folders.helpers
            || is_helper_word(name.stem.as_bytes())
            || matches!(name.stem, "util" | "utils");
        let is_test = name.stem == "tests"
            || name.ends_with_any(&["_test", "_tests"])
            || (folders.tests && !is_helper);
        (is_test && !folders.data).then_some(Role::Test)
    }

    fn readers(&self, helper: &ProjectPath) -> Readers {
        Readers { folder: helper.parent().parent(), in_subfolders: true, word: None }
    }

    fn sharing(&self, _: Option<&Node>, _: Option<&Node>, _: Edition) -> Sharing {
        Sharing::InFolder
    }

    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath> {
        Some(folder)
    }

    fn public_names(&self, file: Name) -> Option<fn(&str) -> Vec<String>> {
        match file.whole {
            "Cargo.toml" => Some(|text| words_after("name =", &text.replace('-', "_"))),
            "lib.rs" | "mod.rs" => Some(|text| words_after("pub mod ", text)),
            _ => None,
        }
    }
}
