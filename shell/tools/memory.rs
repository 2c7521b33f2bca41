//! The digests of tools that have not been written to since they were read. A compiler and its
//! libraries are hundreds of megabytes, and the gate looks at them after every check.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::Metadata;

use ah_core::base::digest::Digest;
use ah_core::gate::cache;
use serde::{Deserialize, Serialize};

use crate::{clock, snapshot};

/// By a file's real path: the digest of its stamp, and that of its bytes.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Memory(RefCell<BTreeMap<String, (Digest, Digest)>>);

/// A file's stamp, taken before it is read. `None` if it is too new to trust.
pub(super) fn stamp(file: &Metadata) -> Option<Digest> {
    cache::digest_of_stamps(&[snapshot::stamp(file)], clock::now_ms())
}

impl Memory {
    pub(super) fn recall(&self, path: &str, stamp: Digest) -> Option<Digest> {
        self.0.borrow().get(path).filter(|(then, _)| *then == stamp).map(|&(_, digest)| digest)
    }

    pub(super) fn remember(&self, path: &str, stamp: Digest, digest: Digest) {
        self.0.borrow_mut().insert(path.into(), (stamp, digest));
    }
}
