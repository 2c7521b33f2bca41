//! What a scratch copy does with the files and folders that git ignores.

use crate::ecosystems::layout::is_dependency_or_cache_folder;

/// The most that is copied of ignored files. Tests that need more cannot be replayed.
pub const MAX_IGNORED_BYTES: u64 = 512 << 20;
pub const MAX_IGNORED_FILES: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    /// Installed dependencies, which a run only reads.
    Link,
    /// `node_modules`: a link for each package, since workspace links must lead into the copy.
    LinkEach,
    /// The copy builds its own, and keeps it from one run to the next.
    Cache,
    /// Output that no test reads, and the state of other tools. A run may expect the folder.
    Empty,
    Leave,
    /// Generated files and build output, which tests may need and a run may rewrite.
    Copy,
}

/// `holds` tells whether the entry is a folder with a file of some name in it.
pub fn treatment(name: &[u8], is_folder: bool, holds: impl Fn(&str) -> bool) -> Ignored {
    #[rustfmt::skip]
    let installed: [&[u8]; 11] = [
        b".venv", b"venv", b"vendor", b".yarn", b".bundle", b"bower_components", b"__pypackages__",
        b".pixi", b".conda", b".eggs", b"Pods",
    ];
    let built: [&[u8]; 7] =
        [b"build", b"_build", b".build", b"dist", b"out", b".nuxt", b".svelte-kit"];
    match name {
        b".git" | b".agentic" => Ignored::Leave,
        _ if !is_folder => Ignored::Copy,
        b"node_modules" => Ignored::LinkEach,
        b"__pycache__" | b".hypothesis" | b".gradle" => Ignored::Cache,
        // Maven's folder of this name would keep the resources of tests that were taken out.
        b"target" if holds(".rustc_info.json") => Ignored::Cache,
        _ if installed.contains(&name) || holds("pyvenv.cfg") || holds("conda-meta") => {
            Ignored::Link
        }
        _ if built.contains(&name) || name.ends_with(b".egg-info") => Ignored::Copy,
        _ if is_dependency_or_cache_folder(name) || holds(".git") => Ignored::Empty,
        _ => Ignored::Copy,
    }
}

/// Whether an entry of `node_modules` is a runner's cache, which a scratch run must not share.
pub fn is_runner_cache(name: &[u8]) -> bool {
    matches!(name, b".cache" | b".vite" | b".vite-temp" | b".vitest" | b".tmp")
}
