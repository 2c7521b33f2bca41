//! The default features, without which some tests are not built.

use super::MANIFEST;
use crate::base::path::ProjectPath;
use crate::engine::settings::{Gate, Settings, Tree};
use crate::prelude::*;

pub(super) const GATE: Gate = Gate { setting: "features.default", is_on, guards_tests };

fn is_on(tree: Tree, folder: &ProjectPath, settings: &Settings, feature: &str) -> bool {
    // Another feature may bring it in.
    let is_listed = |manifest: String| manifest.contains(&format!("\"{feature}\""));
    !settings.values("allfeatures").is_empty()
        || settings.values("features").iter().any(|asked| asked == feature)
        || tree.text(&folder.join(MANIFEST)).is_some_and(is_listed)
}

fn guards_tests(text: &str, feature: &str) -> bool {
    let text: String = text.split_whitespace().collect();
    let condition = format!("feature=\"{feature}\"");
    [
        format!("#[cfg({condition})]#[test]"),
        format!("#[test]#[cfg({condition})]"),
        format!("#[cfg(all(test,{condition}))]"),
    ]
    .iter()
    .any(|guard| text.contains(guard))
        || (text.contains(&format!("#![cfg({condition})]")) && text.contains("test]"))
}
