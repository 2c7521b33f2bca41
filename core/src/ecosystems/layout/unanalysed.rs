//! Files that no analyser reads. The tests among them are compared line by line.

use crate::base::path::ProjectPath;
use crate::ecosystems::shared::is_test_class;
use crate::engine::layout::{Folders, is_helper_word};
use crate::engine::{Name, Role};

/// As much of a language as it takes to tell its code from its layout.
#[derive(Clone, Copy)]
pub(crate) struct Notation {
    pub(crate) line_comments: &'static [&'static str],
    pub(crate) block_comment: Option<(&'static str, &'static str)>,
    /// Indentation has a meaning.
    pub(crate) is_indented: bool,
    /// So has the space between two signs or words, as in a shell.
    pub(crate) is_spaced: bool,
    /// What comes before code. Without it, a file is only text.
    pub(crate) opening: &'static str,
}

/// `None` unless tests are written in the language of this extension, and it has no analyser.
pub(crate) fn notation(extension: &str) -> Option<Notation> {
    const STARS: Option<(&str, &str)> = Some(("/*", "*/"));
    let (line_comments, block_comment): (&[&str], _) = match extension {
        "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "cu" | "m" | "mm" | "cs" | "kt" | "groovy"
        | "scala" | "swift" | "dart" | "zig" | "sol" => (&["//"], STARS),
        "php" => (&["//", "# "], STARS),
        "fs" => (&["//"], None),
        "ex" | "exs" | "pl" | "t" | "sh" | "bash" | "bats" | "R" | "r" | "jl" | "nim" | "cr" => {
            (&["#"], None)
        }
        "lua" => (&["--"], Some(("--[[", "]]"))),
        "hs" | "elm" => (&["-- "], Some(("{-", "-}"))),
        "ml" => (&[], Some(("(*", "*)"))),
        "erl" => (&["%"], None),
        "clj" | "cljs" | "cljc" => (&[";"], None),
        _ => return None,
    };
    let is_indented = matches!(extension, "scala" | "fs" | "nim" | "hs" | "elm");
    let is_spaced = matches!(extension, "sh" | "bash" | "bats");
    let opening = if extension == "php" { "<?php " } else { "" };
    Some(Notation { line_comments, block_comment, is_indented, is_spaced, opening })
}

pub(super) fn role(name: Name, folders: &Folders) -> Option<Role> {
    const ENDS: &[&str] = &["_test", "_tests", "_unittest", "-test", ".test", ".t", "_SUITE"];
    notation(name.extension)?;
    let among_tests = folders.tests || folders.specs;
    let rest = ["test_", "test-", "tst_"].iter().find_map(|start| name.stem.strip_prefix(start));
    let is_test = match name.extension {
        "kt" | "groovy" | "scala" | "php" | "cs" => is_test_class(name, folders),
        "t" | "bats" => true,
        "h" | "hpp" => false,
        _ if folders.data => false,
        // Elsewhere, a script of such a name starts the tests.
        "sh" | "bash" if !among_tests => false,
        _ => {
            name.ends_with_any(ENDS)
                || (among_tests && (name.ends_with_any(&["_spec"]) || is_test_class(name, folders)))
                || (among_tests && rest.is_some_and(|rest| !is_helper_word(rest.as_bytes())))
        }
    };
    is_test.then_some(Role::Test)
}

/// Whether the file is source code, in any language.
pub(crate) fn is_program(path: &ProjectPath) -> bool {
    const EXTENSIONS: &[&str] = &[
        "kt", "groovy", "scala", "php", "cs", "c", "h", "cc", "cpp", "hpp", "m", "swift", "pyx",
        "pyi", "vue", "svelte", "astro", "sh", "bash", "lua", "pl", "ex", "dart", "zig", "proto",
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
