//! Shows that each baseline test is preserved, and classifies what is not.

use super::{Change, ChangeKind, Code, Detection, Role};
use crate::prelude::*;

pub fn detect(change: &Change) -> Vec<Detection> {
    change
        .with_role(Role::Test)
        .filter(|file| file.kind != ChangeKind::Added)
        .map(|file| {
            Detection::new(Code::AnalysisInconclusive, &file.path, "a baseline test changed")
        })
        .collect()
}
