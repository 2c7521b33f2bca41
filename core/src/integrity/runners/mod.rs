//! Runner configuration, read as data and compared by meaning.

use super::{Change, Code, Detection, Role};
use crate::prelude::*;

pub fn detect(change: &Change) -> Vec<Detection> {
    change
        .with_role(Role::Runner)
        .map(|file| {
            Detection::new(Code::AnalysisInconclusive, &file.path, "runner settings changed")
        })
        .collect()
}
