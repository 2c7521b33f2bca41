//! A folder for each language, with its runners. This file is the one registry.

pub(crate) mod common;
pub(crate) mod go;
pub(crate) mod javascript;
pub(crate) mod jvm;
pub mod layout;
pub(crate) mod python;
pub(crate) mod runner_files;
pub(crate) mod rust;

use crate::engine::runner::Tooling;

pub(crate) fn tooling() -> impl Iterator<Item = &'static Tooling> + Clone {
    [
        &python::runners::TOOLING,
        &javascript::runners::TOOLING,
        &rust::runners::TOOLING,
        &go::runners::TOOLING,
        &jvm::runners::TOOLING,
        &common::runners::TOOLING,
    ]
    .into_iter()
}
