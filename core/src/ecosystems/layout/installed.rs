//! What tools put into a project.

use crate::base::path::ProjectPath;
use crate::ecosystems::runner_files::is_runner_file;

/// Whether a tool put the file there, in a project that may have no ignore rules.
pub(super) fn is_installed_or_compiled(path: &ProjectPath) -> bool {
    const FOLDERS: &[&str] =
        &["node_modules", "site-packages", "__pycache__", ".pytest_cache", ".venv"];
    path.names().any(|name| FOLDERS.iter().any(|folder| folder.as_bytes() == name))
        || (path.name().ends_with(b".pyc") && !is_runner_file(path, false, false))
}

/// Whether a folder of this name, when git ignores it, holds only dependencies, caches or output.
pub fn is_dependency_or_cache_folder(name: &[u8]) -> bool {
    const NAMES: &[&str] = &[
        // Installed dependencies.
        "node_modules",
        "bower_components",
        "jspm_packages",
        ".yarn",
        ".pnpm-store",
        ".npm",
        "vendor",
        ".bundle",
        "site-packages",
        "dist-packages",
        "__pypackages__",
        ".eggs",
        ".conda",
        ".pixi",
        ".direnv",
        ".devenv",
        ".tox",
        ".nox",
        ".m2",
        ".nuget",
        "Pods",
        // Build output.
        "target",
        "build",
        "_build",
        ".build",
        "dist",
        "out",
        "obj",
        ".output",
        ".next",
        ".nuxt",
        ".svelte-kit",
        ".angular",
        ".docusaurus",
        ".vercel",
        ".netlify",
        ".serverless",
        ".wrangler",
        "storybook-static",
        "cdk.out",
        "coverage",
        "htmlcov",
        ".nyc_output",
        "test-results",
        "playwright-report",
        "TestResults",
        // Caches, and the state of other tools.
        "__pycache__",
        ".hypothesis",
        ".gradle",
        ".kotlin",
        ".turbo",
        ".nx",
        ".vite",
        ".terraform",
        ".stryker-tmp",
        "mutants.out",
        ".idea",
        ".vs",
        ".vscode-test",
        ".history",
        ".git",
        ".hg",
        ".jj",
        ".svn",
        ".worktrees",
        "worktrees",
    ];
    const STARTS: &[&str] = &[".venv", "venv", "bazel-", "cmake-build-"];
    NAMES.iter().any(|known| known.as_bytes() == name)
        || STARTS.iter().any(|start| name.starts_with(start.as_bytes()))
        || name.ends_with(b".egg-info")
        || (name.starts_with(b".") && name.ends_with(b"cache"))
}
