//! Finds what a check wrote in the working tree.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use ah_core::base::path::{ProjectPath, place};
use ah_core::ecosystems::scratch;

use crate::files;

/// The files, links and empty folders below `root` that were written from `since_ms` on.
pub fn written_since(root: &Path, since_ms: u64) -> Vec<ProjectPath> {
    let since = SystemTime::UNIX_EPOCH + Duration::from_millis(since_ms);
    let (mut pending, mut written) = (vec![root.to_path_buf()], Vec::new());
    while let Some(path) = pending.pop() {
        let Ok(found) = fs::symlink_metadata(&path) else { continue };
        let entries = found.is_dir().then(|| fs::read_dir(&path).ok()).flatten();
        let names: Vec<OsString> =
            entries.into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
        let holds = |wanted: &str| names.iter().any(|name| name == wanted);
        if path != root && scratch::saves_work(files::name(&path), holds) {
            continue;
        }
        if names.is_empty() && found.modified().is_ok_and(|time| time >= since) {
            written.extend(files::project_path(root, &path));
        }
        let inside = names.iter().filter(|&name| name != ".git" && name != place::AGENTIC);
        pending.extend(inside.map(|name| path.join(name)));
    }
    written
}
