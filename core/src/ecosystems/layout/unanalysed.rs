//! The tests of languages that have no analyser, which are guarded as whole files.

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
