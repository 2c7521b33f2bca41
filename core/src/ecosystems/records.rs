//! The records that package managers keep of what they have installed.
//!
//! Cargo, Go, Maven and Bundler need none: they take the versions that the project's own files name.

use super::identity::virtualenv::is_python;
use crate::base::machine_path::ancestors;
use crate::execution::tool::{Fingerprint, Part};
use crate::prelude::*;

/// The record that an entry of a dependency folder is or holds, as a path from that folder.
pub fn record_in(entry: &str) -> Option<String> {
    let inner = match entry {
        ".package-lock.json" | ".yarn-state.yml" | ".yarn-integrity" | "modules.txt"
        | "Manifest.lock" => return Some(entry.into()),
        ".pnpm" => "lock.yaml",
        "composer" => "installed.json",
        "conda-meta" => "history",
        _ if entry.ends_with(".dist-info") => "RECORD",
        _ if entry.ends_with(".egg-info") || entry.ends_with(".egg-link") => "PKG-INFO",
        _ => return None,
    };
    Some(format!("{entry}/{inner}"))
}

/// The folders that these tools' interpreters are installed in, with their packages below.
pub fn interpreter_prefixes(tools: &[Fingerprint]) -> impl Iterator<Item = &str> {
    let used = tools.iter().flat_map(|tool| &tool.uses);
    let started = used.filter(|it| matches!(it.role, Part::Interpreter | Part::Toolchain));
    let programs = tools.iter().chain(started.map(|it| &it.file)).map(|file| file.path.as_str());
    let is_installed = |path: &&str| is_python(path) && !path.contains("/shims/");
    programs.filter(is_installed).filter_map(|path| ancestors(path).nth(2))
}
