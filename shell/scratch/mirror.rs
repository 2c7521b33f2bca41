//! Brings a folder in line with a plan. Only files whose bytes differ are written, and those get
//! the time of writing, so that build tools which go by times rebuild exactly what changed.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use ah_core::base::path::ProjectPath;
use ah_core::ecosystems::scratch::{self, Ignored};
use rayon::prelude::*;

use super::plan::{Item, Items};
use crate::files;
use crate::snapshot::Proceed;

pub fn apply(top: &Path, items: &Items, proceed: Proceed) -> io::Result<()> {
    // In byte order a folder comes before all that is in it.
    for (folder, _) in items.iter().filter(|(_, item)| matches!(item, Item::Folder)) {
        fs::create_dir_all(files::locate(top, folder))?;
        clear_strays(top, folder, items)?;
    }
    items.par_iter().try_for_each(|(path, item)| {
        proceed().map_err(io::Error::other)?;
        let target = files::locate(top, path);
        put(&target, item).map_err(|cause| io::Error::new(cause.kind(), format!("{path}: {cause}")))
    })
}

/// Removes from `folder` what is not planned, or is of the wrong kind. No link is followed.
fn clear_strays(top: &Path, folder: &ProjectPath, items: &Items) -> io::Result<()> {
    for entry in fs::read_dir(files::locate(top, folder))? {
        let entry = entry?;
        let (path, kind) = (folder.join(entry.file_name().as_encoded_bytes()), entry.file_type()?);
        let stays = match items.get(&path) {
            Some(Item::Folder) => kind.is_dir(),
            Some(Item::Link(text)) => fs::read_link(entry.path()).is_ok_and(|found| found == *text),
            Some(Item::Copy(_) | Item::Bytes { .. }) => kind.is_file(),
            None => {
                let treatment =
                    scratch::treatment(path.name(), true, |name| entry.path().join(name).exists());
                kind.is_dir()
                    && (treatment == Ignored::Cache || scratch::is_runner_cache(path.name()))
            }
        };
        match (stays, kind.is_dir()) {
            (true, _) => {}
            (false, true) => fs::remove_dir_all(entry.path())?,
            (false, false) => fs::remove_file(entry.path())?,
        }
    }
    Ok(())
}

fn put(target: &Path, item: &Item) -> io::Result<()> {
    match item {
        Item::Folder => Ok(()),
        Item::Link(_) if target.is_symlink() => Ok(()),
        Item::Link(text) => link(text, target),
        Item::Bytes { bytes, executable } => write(target, *executable, || Ok(&bytes[..])),
        Item::Copy(source) => {
            write(target, is_executable(&fs::metadata(source)?), || files::open(source))
        }
    }
}

fn write<R: Read>(
    target: &Path,
    executable: bool,
    open: impl Fn() -> io::Result<R>,
) -> io::Result<()> {
    if let Ok(present) = files::open(target)
        && is_executable(&present.metadata()?) == executable
        && same_bytes(present, open()?)?
    {
        return Ok(());
    }
    files::remove(target).map_err(io::Error::other)?;
    forget_bytecode(target);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o777 } else { 0o666 });
    io::copy(&mut open()?, &mut options.write(true).create_new(true).open(target)?).map(drop)
}

fn same_bytes(left: impl Read, right: impl Read) -> io::Result<bool> {
    let (mut left, mut right) = (BufReader::new(left), BufReader::new(right));
    loop {
        let (ours, theirs) = (left.fill_buf()?, right.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours.get(..length) != theirs.get(..length) {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        left.consume(length);
        right.consume(length);
    }
}

/// Python trusts bytecode whose source has the same size and the same second of writing.
fn forget_bytecode(source: &Path) {
    let Some(module) = source.file_name().and_then(|name| name.to_str()?.strip_suffix("py")) else {
        return;
    };
    for entry in fs::read_dir(source.with_file_name("__pycache__")).into_iter().flatten().flatten()
    {
        if entry.file_name().as_encoded_bytes().starts_with(module.as_bytes()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;

#[cfg(not(unix))]
fn link(_text: &Path, _target: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn is_executable(file: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0;
    #[cfg(not(unix))]
    return file.is_dir();
}
