//! The bytes of a listed file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::ProjectPath;
use ah_core::execution::inputs::EntryKind;

use super::{Proceed, unreadable};
use crate::files;

pub type Buffer = Vec<u8>;

pub fn buffer() -> Buffer {
    vec![0; 64 << 10]
}

/// Passes a file's bytes, or a link's text, to `sink`: exactly as many as the listing promised.
pub fn stream(
    root: &Path,
    (path, kind, size): (&ProjectPath, EntryKind, u64),
    buffer: &mut Buffer,
    proceed: Proceed,
    mut sink: impl FnMut(&[u8]),
) -> Result<()> {
    let location = files::locate(root, path);
    let failed = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound => changed_while_read(path),
        _ => unreadable(path, cause),
    };
    proceed()?;
    if kind == EntryKind::Symlink {
        sink(&link_text(&location).map_err(failed)?);
        return Ok(());
    }
    let mut opened = open_without_following(&location).map_err(failed)?;
    let mut total = 0;
    while total <= size {
        let count = match opened.read(buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            result => result.map_err(failed)?,
        };
        proceed()?;
        sink(buffer.get(..count).unwrap_or_default());
        total += count as u64;
        // A short read that ends at the listed size is the end: asking again would cost a call.
        if count == 0 || (count < buffer.len() && total == size) {
            break;
        }
    }
    if total == size { Ok(()) } else { Err(changed_while_read(path)) }
}

pub fn link_text(link: &Path) -> io::Result<Vec<u8>> {
    Ok(fs::read_link(link)?.into_os_string().into_encoded_bytes())
}

pub fn changed_while_read(path: &ProjectPath) -> Error {
    Error::new(ErrorCode::InputUnreadable, format!("{path} changed while it was being read"))
        .help("stop whatever writes to it, or ignore it, and run the command again")
}

/// Should a link or a FIFO have taken the file's place, it is neither followed nor waited for.
#[cfg(unix)]
fn open_without_following(path: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

#[cfg(not(unix))]
fn open_without_following(path: &Path) -> io::Result<File> {
    File::open(path)
}
