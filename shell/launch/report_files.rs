//! Finds the files of a report, and tells those of this run from those of an earlier one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ah_core::base::path::ProjectPath;
use ah_core::document::globs::Globs;
use ah_core::ecosystems::toolchains::may_hold_reports;
use ah_core::reports::{MAX_REPORT_BYTES, Unreadable};

use super::Site;
use crate::files;

/// Some file systems round a file's time down by up to two seconds.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// Made before the run, and read after it.
pub struct ReportFiles<'a> {
    site: &'a Site<'a>,
    root: PathBuf,
    /// `None` for all that is at or below `root`.
    pattern: Option<String>,
    earlier: BTreeMap<PathBuf, SystemTime>,
    started: SystemTime,
}

impl<'a> ReportFiles<'a> {
    /// A path where nothing is yet. Some runners make a folder of it.
    pub fn at(site: &'a Site, path: &Path) -> Self {
        Self {
            site,
            root: path.into(),
            pattern: None,
            earlier: BTreeMap::new(),
            started: SystemTime::now(),
        }
    }

    pub fn matching(site: &'a Site, pattern: &str) -> Self {
        let report = Self { pattern: Some(pattern.into()), ..Self::at(site, site.root) };
        Self { earlier: report.list(), ..report }
    }

    /// A runner leaves the reports of tests that no longer exist, so old files are passed over.
    pub fn read(self) -> Result<Vec<Vec<u8>>, Unreadable> {
        let found = self.list();
        let is_fresh = |&(path, &time): &(&PathBuf, &SystemTime)| {
            self.earlier.get(path) != Some(&time) && time + CLOCK_SLACK >= self.started
        };
        let (mut contents, mut room) = (Vec::new(), MAX_REPORT_BYTES);
        for (path, _) in found.iter().filter(is_fresh) {
            let bytes = files::read(path, room)
                .map_err(|error| Unreadable::Malformed(error.cause().into()))?;
            room =
                room.checked_sub(bytes.as_ref().map_or(0, Vec::len)).ok_or(Unreadable::TooLarge)?;
            contents.extend(bytes);
        }
        if contents.is_empty() && !found.is_empty() { Err(Unreadable::Old) } else { Ok(contents) }
    }

    /// The regular files that match, with the time at which each was written.
    fn list(&self) -> BTreeMap<PathBuf, SystemTime> {
        let globs =
            self.pattern.clone().map(|pattern| Globs::new(vec![pattern]).unwrap_or_default());
        let names = self.pattern.as_deref().unwrap_or_default().split('/');
        let fixed: Vec<_> =
            names.take_while(|name| !name.contains(['*', '?', '[', '{', '\\'])).collect();
        let reach = |path: ProjectPath| {
            let location = files::locate(&self.root, &path);
            Some((path, self.site.reach(location.parent()?)?.join(location.file_name()?)))
        };
        let start = ProjectPath::ROOT.resolve(fixed.join("/").trim_start_matches('/'));
        let mut pending = Vec::from_iter(start.and_then(reach));
        let mut found = BTreeMap::new();
        while let Some((path, location)) = pending.pop() {
            let Ok(file) = fs::symlink_metadata(&location) else { continue };
            if file.is_dir() && may_hold_reports(path.name()) {
                let entries = fs::read_dir(location).into_iter().flatten().flatten();
                pending.extend(
                    entries.map(|entry| {
                        (path.join(entry.file_name().as_encoded_bytes()), entry.path())
                    }),
                );
            } else if file.is_file() && globs.as_ref().is_none_or(|globs| globs.matches(&path)) {
                found.extend(file.modified().map(|time| (location, time)));
            }
        }
        found
    }
}
