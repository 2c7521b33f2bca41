//! Looks at the inputs of a check that no receipt binds, such as a build or an `.env` file.

use std::path::Path;

use ah_core::base::digest::{Digest, Hasher};
use ah_core::base::error::Result;
use ah_core::base::path::ProjectPath;
use ah_core::document::policy::{Check, Policy};
use ah_core::ecosystems::scratch::{is_cache, saves_work};
use ah_core::execution::inputs::{Cover, EntryKind};
use rayon::prelude::*;

use super::{Found, Proceed, Walk, content};
use crate::files;

/// A larger file goes by its size and time.
const MAX_READ_BYTES: u64 = 1 << 20;

/// Dependencies and caches are left out. The rest is read, since a build writes the same bytes again.
pub fn digest_unlisted(
    root: &Path,
    policy: &Policy,
    check: &Check,
    proceed: Proceed,
) -> Result<Digest> {
    let enters = |folder: &ProjectPath, cover: Cover| {
        let holds = |name: &str| files::locate(root, folder).join(name).exists();
        check.may_read_below(folder)
            && !(cover.hides() && (is_cache(folder.name()) || saves_work(folder.name(), holds)))
    };
    let walk = Walk {
        root,
        exclude: &policy.exclude,
        enters: &enters,
        keeps: &|path, kind, cover| {
            cover.hides() && kind != EntryKind::Directory && check.reads_unlisted(path)
        },
        tracked: &|_| false,
        asks_git: true,
        proceed,
    };
    let digest = |buffer: &mut content::Buffer, Found { path, kind, stamp, .. }: Found| {
        let mut hasher = Hasher::default();
        hasher.field(&path).field(stamp.size.to_le_bytes());
        if stamp.size > MAX_READ_BYTES {
            hasher.field(stamp.mtime_ns.to_le_bytes());
        } else {
            content::stream(root, (&path, kind, stamp.size), buffer, proceed, |it| {
                hasher.update(it)
            })?;
        }
        Ok(*hasher.finish().as_bytes())
    };
    let digests: Result<Vec<_>> =
        walk.run()?.into_par_iter().map_init(content::buffer, digest).collect();
    Ok(Digest::of(&digests?.concat()))
}
