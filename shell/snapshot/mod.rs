//! Lists and hashes a project's files.

pub mod content;
mod folder;
mod ignore_rules;
mod unlisted;
mod walk;

use std::path::Path;

use ah_core::base::digest::Hasher;
use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::ProjectPath;
use ah_core::document::globs::Globs;
use ah_core::document::policy::Policy;
use ah_core::execution::inputs::{Entry, EntryKind};
use rayon::prelude::*;

pub use folder::stamp;
pub use unlisted::digest_unlisted;
pub use walk::{Found, Walk};

/// Asked around each read; its error ends the work.
pub type Proceed<'a> = &'a (dyn Fn() -> Result<()> + Sync);

/// Reads every byte of the policy's inputs. The entries come in byte order of their paths.
pub fn read_inputs(root: &Path, policy: &Policy, proceed: Proceed) -> Result<Vec<Entry>> {
    let walk = Walk {
        root,
        exclude: &policy.exclude,
        enters: &|folder, cover| policy.may_hold_inputs(folder, cover),
        keeps: &|path, kind, cover| policy.is_input(path, kind, cover),
        tracked: &|_| false,
        asks_git: false,
        proceed,
    };
    let found = walk.run()?;
    policy.require_inputs(|root| found.iter().any(|file| file.path.is_within(root)))?;
    let hash = |buffer: &mut content::Buffer, file: Found| {
        let mut digest = None;
        if file.kind != EntryKind::Directory {
            let mut hasher = Hasher::default();
            content::stream(
                root,
                (&file.path, file.kind, file.stamp.size),
                buffer,
                proceed,
                |bytes| hasher.update(bytes),
            )?;
            digest = Some(hasher.finish());
        }
        Ok(Entry { path: file.path, kind: file.kind, digest })
    };
    found.into_par_iter().map_init(content::buffer, hash).collect()
}

/// The files that git's ignore rules leave in, in byte order.
pub fn unignored_files(root: &Path) -> Result<Vec<ProjectPath>> {
    let walk = Walk {
        root,
        exclude: &Globs::default(),
        enters: &|_, cover| !cover.hides(),
        keeps: &|_, kind, cover| kind != EntryKind::Directory && !cover.hides(),
        tracked: &|_| false,
        asks_git: true,
        proceed: &|| Ok(()),
    };
    Ok(walk.run()?.into_iter().map(|found| found.path).collect())
}

fn unreadable(path: &ProjectPath, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InputUnreadable, format!("cannot read {path}: {cause}"))
        .help("make it readable, or add it to git's ignore rules or the policy's `exclude`")
}
