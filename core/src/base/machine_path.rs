//! Absolute paths of a Unix machine, by their text alone.

use crate::prelude::*;

/// `path` if it is absolute, and else `path` from `folder`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    match path.starts_with('/') {
        true => path.into(),
        false => format!("{}/{path}", folder.trim_end_matches('/')),
    }
}

/// Without `.`, `..` or a spare slash.
pub(crate) fn tidy(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    format!("/{}", names.join("/"))
}

pub(crate) fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

pub(crate) fn parent(path: &str) -> Option<&str> {
    match path.rsplit_once('/')? {
        ("", "") => None,
        ("", _) => Some("/"),
        (folder, _) => Some(folder),
    }
}

/// The path itself, and then each folder up to `/`.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    core::iter::successors(Some(path), |path| parent(path))
}

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    ancestors(path).any(|above| above == folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_go_by_whole_names() {
        assert_eq!(tidy(&join("/a/b/", "../../../c//./d/")), "/c/d");
        assert_eq!(Vec::from_iter(ancestors("/a/b")), ["/a/b", "/a", "/"]);
        assert!(is_within("/a/b", "/a") && !is_within("/ab", "/a"));
    }
}
