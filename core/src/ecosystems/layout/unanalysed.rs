//! Files that no analyser reads. The tests among them are guarded as whole files.

use crate::base::path::ProjectPath;
use crate::ecosystems::shared::is_test_class;
use crate::engine::layout::Folders;
use crate::engine::{Name, Role};

pub(super) fn role(name: Name, folders: &Folders) -> Option<Role> {
    match name.extension {
        "kt" | "groovy" | "scala" | "php" | "cs" => {
            is_test_class(name, folders).then_some(Role::Test)
        }
        "rb" => {
            let is_test = name.ends_with_any(&["_spec", "_test"])
                || (folders.tests && name.stem.starts_with("test_") && name.stem != "test_helper");
            if is_test { Some(Role::Test) } else { folders.specs.then_some(Role::Support) }
        }
        _ => None,
    }
}

/// Whether the file is source code, in any language.
pub(crate) fn is_program(path: &ProjectPath) -> bool {
    const EXTENSIONS: &[&str] = &[
        "kt", "groovy", "scala", "php", "cs", "rb", "c", "h", "cc", "cpp", "hpp", "m", "swift",
        "pyx", "pyi", "vue", "svelte", "astro", "sh", "bash", "lua", "pl", "ex", "dart", "zig",
        "proto",
    ];
    crate::ecosystems::language(path).is_some() || EXTENSIONS.contains(&Name::of(path).extension)
}

/// Whether the file is about the project, as its README and its lock file are. A test that reads
/// one is a test of it.
pub(crate) fn is_project_paper(path: &ProjectPath) -> bool {
    const STEMS: &[&str] = &[
        "README",
        "CHANGELOG",
        "CHANGES",
        "HISTORY",
        "LICENSE",
        "CONTRIBUTING",
        "VERSION",
        "requirements",
        "package-lock",
        "pnpm-lock",
        "tsconfig",
        "Dockerfile",
    ];
    let name = Name::of(path);
    path.names().any(|name| name.starts_with(b"."))
        || path.names().next().is_some_and(|top| matches!(top, b"docs" | b"doc"))
        || matches!(name.extension, "lock" | "sum")
        || STEMS.iter().any(|stem| name.stem.starts_with(stem))
}
