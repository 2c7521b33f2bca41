//! A folder for each language, with its runners. This file is the one registry.

pub(crate) mod common;
pub(crate) mod go;
pub mod identity;
pub(crate) mod javascript;
pub(crate) mod jvm;
pub mod layout;
pub(crate) mod python;
pub mod records;
pub(crate) mod ruby;
pub(crate) mod runner_files;
pub(crate) mod runners;
pub(crate) mod rust;
pub mod sandbox;
pub mod scratch;
mod shared;
pub(crate) mod symptoms;
pub mod toolchains;
pub(crate) mod variables;

use crate::base::path::ProjectPath;
use crate::document::policy::Integrity;
use crate::engine::language::Language;
use crate::engine::layout::Registry;
use crate::engine::runner::Tooling;
use crate::engine::{Layout, Name};

macro_rules! ecosystems {
    ($($folder:ident::$language:ident,)*) => {
        static REGISTRY: Registry =
            Registry { languages: &[$(&$folder::$language,)*], usual_role: layout::usual_role };

        pub(crate) fn tooling() -> impl Iterator<Item = &'static Tooling> + Clone {
            [$(&$folder::runners::TOOLING,)* &common::runners::TOOLING].into_iter()
        }
    };
}

ecosystems! {
    python::Python,
    javascript::JavaScript,
    rust::Rust,
    go::Go,
    jvm::Java,
    ruby::Ruby,
}

/// Tells files' roles and languages under a policy.
pub fn layout(integrity: &Integrity) -> Layout {
    Layout::new(integrity, &REGISTRY)
}

/// `None` if the file's language has no analyser.
pub(crate) fn language(path: &ProjectPath) -> Option<&'static dyn Language> {
    REGISTRY.language(Name::of(path))
}
