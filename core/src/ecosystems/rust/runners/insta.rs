//! insta's snapshots.

use crate::engine::runner::{Part, Runner, RunnerFile, SnapshotFormat};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    owns: Some(|file| {
        matches!(file.whole, "insta.yaml" | ".insta.yaml").then_some(RunnerFile::Settings)
    }),
    snapshots: Some(SnapshotFormat { entries, beside_tests: None }),
    ..Runner::named("insta")
};

/// The header says where the snapshot came from, and insta does not compare it.
fn entries(extension: &str, text: &str) -> Option<Vec<Part>> {
    if extension != "snap" || !text.starts_with("---\n") {
        return None;
    }
    let (header, body) = text.split_once("\n---\n")?;
    Some(vec![(String::new(), header.lines().count() as u32 + 2, body.trim_end().into())])
}
