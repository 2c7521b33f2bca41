//! Gives a new scratch copy the dependencies that cargo has already built in the working tree.
//!
//! The files keep their times and the copy's sources are written after them, so cargo rebuilds the
//! project's own crates and nothing else.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Beyond this, building again is likely the cheaper way.
const MAX_BYTES: u64 = 2 << 30;

/// Does nothing unless `from` is a target folder of cargo's that is worth copying.
pub fn seed(from: &Path, to: &Path) -> io::Result<()> {
    let Ok(built) = list(from) else { return Ok(()) };
    let now = SystemTime::now();
    let bytes: u64 = built.iter().map(|file| file.bytes).sum();
    if bytes > MAX_BYTES || built.iter().any(|file| file.modified > now) {
        return Ok(());
    }
    for Built { path, modified, .. } in built {
        let copy = to.join(&path);
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(from.join(path), &copy)?;
        File::open(copy)?.set_modified(modified)?;
    }
    Ok(())
}

struct Built {
    path: PathBuf,
    bytes: u64,
    modified: SystemTime,
}

fn list(target: &Path) -> io::Result<Vec<Built>> {
    let mut pending: Vec<_> =
        [".rustc_info.json", "debug/.fingerprint", "debug/build", "debug/deps"]
            .map(PathBuf::from)
            .into();
    let mut built = Vec::new();
    while let Some(path) = pending.pop() {
        let file = fs::symlink_metadata(target.join(&path))?;
        // Test programs are large, and are linked again in any case.
        let is_program = path.parent() == Some("debug/deps".as_ref())
            && path.extension().is_none_or(|end| end == "o");
        if file.is_dir() {
            for entry in fs::read_dir(target.join(&path))? {
                pending.push(path.join(entry?.file_name()));
            }
        } else if file.is_file() && !is_program {
            built.push(Built { path, bytes: file.len(), modified: file.modified()? });
        }
    }
    Ok(built)
}
