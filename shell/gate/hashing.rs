//! Gives listed files their digests, from the cache where the venue has one.

use std::path::Path;

use ah_core::base::digest::Hasher;
use ah_core::base::error::Result;
use ah_core::execution::inputs::{Entry, EntryKind};
use ah_core::gate::cache::Cache;
use ah_core::gate::listing::{File, Standing};
use ah_core::gate::objects::{ObjectFormat, ObjectHasher};
use rayon::prelude::*;

use crate::snapshot::{Found, Proceed, content};

/// A file as far as the cache knows it.
pub fn look_up(found: Found, standing: Standing, cache: Option<&Cache>) -> File {
    let known = cache
        .filter(|_| found.kind != EntryKind::Directory)
        .and_then(|cache| cache.get(found.stamp));
    let (digest, blob) = known.unzip();
    File {
        entry: Entry { path: found.path, kind: found.kind, digest },
        stamp: found.stamp,
        blob,
        standing,
    }
}

pub fn is_unread(file: &File) -> bool {
    file.blob.is_none() && file.entry.kind != EntryKind::Directory
}

/// Reads each file that has no digest yet.
pub fn read_the_rest(
    root: &Path,
    files: &mut [File],
    format: ObjectFormat,
    proceed: Proceed,
) -> Result<()> {
    let mut unread: Vec<_> = files.iter_mut().filter(|file| is_unread(file)).collect();
    unread.par_iter_mut().try_for_each_init(content::buffer, |buffer, file| {
        let (mut digest, mut blob) =
            (Hasher::default(), ObjectHasher::new(format, "blob", file.stamp.size));
        let Entry { path, kind, .. } = &file.entry;
        content::stream(root, (path, *kind, file.stamp.size), buffer, proceed, |bytes| {
            digest.update(bytes);
            blob.update(bytes);
        })?;
        (file.entry.digest, file.blob) = (Some(digest.finish()), Some(blob.finish()));
        Ok(())
    })
}
