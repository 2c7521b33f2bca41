//! Holds the crate to its layers, by reading its own source.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::prelude::*;

/// From the top. A module may import only from those after it.
const LAYERS: [&str; 14] = [
    "render",
    "hooks",
    "gate",
    "rules",
    "experiments",
    "analysis",
    "ecosystems",
    "engine",
    "hosts",
    "reports",
    "completion",
    "execution",
    "document",
    "base",
];

fn folder(layer: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)
}

/// Each Rust file at or below `path`, with its text.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "rs") => {
            vec![(path.into(), fs::read_to_string(path).unwrap())]
        }
        Err(_) => Vec::new(),
    }
}

/// The lines of a layer that match `pattern`, each after its file's name.
fn lines_matching(layer: &str, pattern: &str) -> Vec<String> {
    let (pattern, files) = (Regex::new(pattern).unwrap(), sources(&folder(layer)));
    assert!(!files.is_empty(), "{layer} has no source");
    let mut found = Vec::new();
    for (path, text) in files {
        let lines = text.lines().filter(|line| pattern.is_match(line));
        found.extend(lines.map(|line| format!("{}: {line}", path.display())));
    }
    found
}

#[test]
fn every_folder_is_a_layer() {
    for entry in fs::read_dir(folder("")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        assert!(entry.path().is_file() || name == "corpus" || LAYERS.contains(&&*name), "{name}");
    }
}

#[test]
fn imports_point_down() {
    for (depth, layer) in LAYERS.iter().enumerate() {
        let above = [&["library"], &LAYERS[..depth]].concat().join("|");
        // `crate::{…}` and `super::super` could hide the name of a layer.
        let pattern = format!(r"crate::({above})\b|crate::\{{|^(pub\S* )?use super::super\b");
        assert_eq!(lines_matching(layer, &pattern), [""; 0]);
        let root = fs::read_to_string(folder(layer).join("mod.rs")).unwrap();
        assert!(!root.contains("\nuse super::"), "{layer}/mod.rs");
    }
}

#[test]
fn the_engine_names_no_language_or_runner() {
    let names = "python|javascript|typescript|java|rust|golang|ruby|pytest|unittest|jest|vitest|\
                 mocha|npm|cargo|junit|maven|gradle";
    assert_eq!(
        lines_matching("engine", &format!(r"(?i)(\b|_)({names})(\b|_)|(?-i)\bGo\b")),
        [""; 0]
    );
}
