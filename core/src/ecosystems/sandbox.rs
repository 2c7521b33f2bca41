//! What the sandbox must know of the tools in it.

use regex::Regex;

use crate::base::machine_path::join;
use crate::execution::sandbox::{Access, Grounds, Layout, TEMPORARY};
use crate::prelude::*;

/// Variables to set, for tools that stop if they cannot write where they usually do.
pub fn variables(layout: &Layout, grounds: &Grounds) -> Vec<(&'static str, String)> {
    let folder = |name: &str| grounds.variables.get(name).filter(|it| it.starts_with('/')).cloned();
    let caches = folder("XDG_CACHE_HOME").or_else(|| Some(join(&folder("HOME")?, ".cache")));
    let go_cache = folder("GOCACHE").or_else(|| Some(join(&caches?, "go-build")));
    let is_writable = |path: &String| layout.access(&grounds.real(path)) == Access::Writable;
    [
        ("TMPDIR", folder("TMPDIR"), TEMPORARY.into()),
        ("GOCACHE", go_cache, join(TEMPORARY, "go-build")),
    ]
    .into_iter()
    .filter(|(_, usual, _)| !usual.as_ref().is_some_and(is_writable))
    .map(|(name, _, private)| (name, private))
    .collect()
}

/// What a failed run's output says that the sandbox kept from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Denial {
    Write,
    Network,
}

#[rustfmt::skip]
const DENIALS: [(Denial, &str); 2] = [
    (Denial::Write, r"(?i:read-only file system)|EROFS"),
    (Denial::Network, "(?i:network is unreachable|connection refused|could not resolve host|\
        temporary failure in name resolution)|ENETUNREACH|ECONNREFUSED|EAI_AGAIN|the Docker daemon"),
];

pub(crate) fn denial(output: &str) -> Option<Denial> {
    let is_told = |pattern| Regex::new(pattern).is_ok_and(|sign| sign.is_match(output));
    DENIALS.into_iter().find_map(|(denial, pattern)| is_told(pattern).then_some(denial))
}
