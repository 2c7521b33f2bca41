//! syrupy, the snapshot plugin of pytest.

use crate::engine::runner::{Part, Runner, SnapshotFormat};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    snapshots: Some(SnapshotFormat { entries, beside_tests: None }),
    ..Runner::named("syrupy")
};

fn entries(extension: &str, text: &str) -> Option<Vec<Part>> {
    if extension != "ambr" {
        return None;
    }
    let mut parts: Vec<Part> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(key) = line.strip_prefix("# name: ") {
            parts.push((key.into(), number, String::new()));
        } else if !line.starts_with('#') && line != "---" {
            parts.last_mut()?.2.extend([line, "\n"]);
        }
    }
    Some(parts)
}
