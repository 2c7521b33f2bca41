//! A worktree's local state: a few files, each replaced whole.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ah_core::base::digest::Digest;
use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::{ProjectPath, place};
use ah_core::document::policy::{Check, MAX_CHECKS};
use ah_core::document::{self, Document, to_json};
use ah_core::gate::baseline::Route;
use ah_core::gate::cache::Cache;
use ah_core::gate::listing;
use ah_core::gate::objects::ObjectFormat;
use ah_core::gate::pin::Pin;
use ah_core::gate::receipt::Receipt;
use ah_core::gate::reuse::LastRun;
use ah_core::reports::{MAX_REPORT_BYTES, TestReport};
use tempfile::NamedTempFile;

use crate::project::Project;
use crate::{files, snapshot, tools};

const PIN: &str = "pin.json";
const RECEIPT: &str = "receipt.json";
const VERIFIED_FILES: &str = "verified-files";
const NEIGHBOURS: &str = "neighbours";
const CACHE: &str = "digests";
const NOTHING_STAGED: &str = "nothing-staged";
const ROUTE: &str = "route.json";
const LOCK: &str = "lock";
const REPORTS: &str = "census";
const RUNS: &str = "runs";
const TOOLS: &str = "tools.json";
const PLACE: &str = "place-in-checkout";

const MAX_REPORTS: usize = 32;

/// Room for a record of each of a million files.
const MAX_LISTING_BYTES: usize = 1 << 30;

/// A staged file older than this was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

pub struct Store {
    root: PathBuf,
    spare_pin: PathBuf,
}

/// Held by whoever changes the pin or the receipt. The system releases it however the holder ends.
pub struct Lock {
    _file: File,
}

impl Store {
    pub fn of(project: &Project) -> Self {
        Self { root: project.root.clone(), spare_pin: project.spare_pin() }
    }

    pub fn lock(&self) -> Result<Lock> {
        let folder = files::local_folder(&self.root)?;
        let path = folder.join(LOCK);
        let file = files::open_lock(&path).map_err(files::failed("open", &path))?;
        match file.try_lock() {
            Ok(()) => sweep(&folder),
            Err(TryLockError::Error(cause)) => return Err(files::failed("lock", &path)(cause)),
            Err(TryLockError::WouldBlock) => {
                let cause =
                    format!("another `ah` is at work here and holds {}/{LOCK}", place::LOCAL);
                return Err(Error::new(ErrorCode::Locked, cause)
                    .help("wait for it to finish, and run this again"));
            }
        }
        Ok(Lock { _file: file })
    }

    /// `git clean -x` and `git stash --all` take the local folder away, and the spare then stands in.
    /// It is also the later of the two if a stash has brought an old pin back.
    pub fn pin(&self) -> Result<Option<Pin>> {
        let read = || {
            let [own, spare] =
                [&self.path(PIN), &self.spare_pin].map(|it| files::read(it, Pin::MAX_BYTES));
            let (own, spare) = (own?, spare?);
            let spare = spare.filter(|spare| own.as_ref() != Some(spare));
            let name = self.spare_pin.display().to_string();
            let spare = spare.map(|bytes| document::read(&name, &bytes)).transpose()?;
            let name = format!("{}/{PIN}", place::LOCAL);
            let own = own.map(|bytes| document::read(&name, &bytes)).transpose()?;
            Ok(spare.into_iter().chain(own).max_by_key(Pin::last_set_ms))
        };
        read().map_err(|error: Error| match error.code {
            ErrorCode::UpgradeRequired => error,
            _ => Error::new(
                ErrorCode::StateDamaged,
                format!("the pin is damaged: {}", error.cause()),
            )
            .help("the owner checks that what is committed is sound, and pins HEAD with `ah start --force`"),
        })
    }

    pub fn save_pin(&self, pin: &Pin, _: &Lock) -> Result<()> {
        let bytes = to_json(pin).into_bytes();
        let is_in =
            |path| files::read(path, Pin::MAX_BYTES).is_ok_and(|it| it.as_ref() == Some(&bytes));
        let own = self.path(PIN);
        if !is_in(&own) {
            self.write(PIN, &bytes)?;
        }
        // An agent's sandbox may keep the git folder read-only, and the pin works without its spare.
        if let Some(folder) = self.spare_pin.parent().filter(|_| !is_in(&self.spare_pin)) {
            sweep(folder);
            let _ = files::write_atomically(&self.spare_pin, &bytes, folder);
        }
        Ok(())
    }

    pub fn route(&self) -> Option<Route> {
        serde_json::from_slice(&self.listing(ROUTE)).ok()
    }

    /// A route that cannot be saved is no failure: it is only found again.
    pub fn save_route(&self, route: &Route) {
        let local = self.root.join(place::LOCAL);
        if local.is_dir() && self.route().as_ref() != Some(route) {
            let _ = self.write(ROUTE, to_json(route).as_bytes());
        }
    }

    /// Whether git last found nothing staged in just this state.
    pub fn has_nothing_staged(&self, staging: Digest) -> bool {
        self.listing(NOTHING_STAGED) == staging.as_bytes()
    }

    /// A note that cannot be saved is no failure: git is only asked again.
    pub fn note_nothing_staged(&self, staging: Digest) {
        if self.root.join(place::LOCAL).is_dir() {
            let _ = self.write(NOTHING_STAGED, staging.as_bytes());
        }
    }

    pub fn receipt(&self) -> Result<Option<Receipt>> {
        self.document(RECEIPT)
    }

    pub fn withdraw_receipt(&self, _: &Lock) -> Result<()> {
        files::remove(&self.path(RECEIPT))
    }

    /// The receipt is written last, so it never stands beside another run's list of files.
    pub fn save_receipt(&self, receipt: &Receipt, files: &[listing::File], _: &Lock) -> Result<()> {
        self.write(VERIFIED_FILES, &listing::record(files))?;
        self.write(RECEIPT, to_json(receipt).as_bytes())
    }

    pub fn verified_files(&self) -> Vec<u8> {
        self.listing(VERIFIED_FILES)
    }

    /// What the last `verify` found the project to use outside its folder.
    pub fn neighbours(&self) -> Vec<ProjectPath> {
        let list = self.listing(NEIGHBOURS);
        list.split(|&byte| byte == 0)
            .filter(|it| !it.is_empty())
            .map(ProjectPath::from_listing)
            .collect()
    }

    pub fn save_neighbours(&self, paths: &BTreeSet<ProjectPath>) -> Result<()> {
        match paths.is_empty() {
            true => files::remove(&self.path(NEIGHBOURS)),
            false => self.write(
                NEIGHBOURS,
                &Vec::from_iter(paths.iter().map(ProjectPath::as_bytes)).join(&0),
            ),
        }
    }

    /// Call it before a sandboxed check runs. One in a subfolder can make a `.git` there, with a
    /// history of its choice, but cannot write here.
    pub fn note_place(&self, prefix: &ProjectPath) -> Result<()> {
        if prefix.is_root() { Ok(()) } else { self.write(PLACE, prefix.as_bytes()) }
    }

    /// The file in which that was noted, if it was.
    pub fn note_of_place(&self) -> Option<String> {
        self.path(PLACE).exists().then(|| format!("{}/{PLACE}", place::LOCAL))
    }

    pub fn cache(&self, format: ObjectFormat) -> Cache {
        Cache::open(self.listing(CACHE), format)
    }

    /// Call it before reading the files that the cache will hold. A cache that cannot be written
    /// is no failure.
    pub fn begin_cache(&self) -> Option<CacheDraft> {
        let folder = files::local_folder(&self.root).ok()?;
        sweep(&folder);
        let file = NamedTempFile::with_prefix_in(files::STAGED_PREFIX, &folder).ok()?;
        let begun_ns = snapshot::stamp(&file.as_file().metadata().ok()?).ctime_ns;
        (begun_ns != 0).then(|| CacheDraft { file, begun_ns, path: folder.join(CACHE) })
    }

    /// The report of an earlier trial.
    pub fn recall(&self, name: Digest) -> Option<TestReport> {
        let bytes = files::read(&self.path(REPORTS).join(name.hex()), MAX_REPORT_BYTES).ok()??;
        serde_json::from_slice(&bytes).ok()
    }

    /// A report that cannot be saved is no failure: its trial is only run again.
    pub fn remember(&self, name: Digest, report: &TestReport) {
        let (folder, local) = (self.path(REPORTS), self.root.join(place::LOCAL));
        if let Ok(bytes) = serde_json::to_vec(report)
            && files::write_atomically(&folder.join(name.hex()), &bytes, &local).is_ok()
        {
            forget_the_oldest(&folder, MAX_REPORTS);
        }
    }

    pub fn last_run(&self, check: &Check) -> Option<Box<LastRun>> {
        serde_json::from_slice(&files::read(&self.run_path(check), MAX_REPORT_BYTES).ok()??).ok()
    }

    /// A run that cannot be saved is no failure: its check is only run again.
    pub fn keep_last_run(&self, check: &Check, last: Option<&LastRun>) {
        let (path, local) = (self.run_path(check), self.root.join(place::LOCAL));
        match last.and_then(|last| serde_json::to_vec(last).ok()) {
            Some(bytes) if files::write_atomically(&path, &bytes, &local).is_ok() => {
                forget_the_oldest(&self.path(RUNS), MAX_CHECKS);
            }
            _ => drop(files::remove(&path)),
        }
    }

    pub fn tools(&self) -> tools::Memory {
        serde_json::from_slice(&self.listing(TOOLS)).unwrap_or_default()
    }

    /// Digests that cannot be saved are no failure: the tools are only read again.
    pub fn keep_tools(&self, memory: &tools::Memory) {
        if *memory != self.tools()
            && let Ok(bytes) = serde_json::to_vec(memory)
        {
            let _ = self.write(TOOLS, &bytes);
        }
    }

    fn run_path(&self, check: &Check) -> PathBuf {
        self.path(RUNS).join(Digest::of(check.id.as_bytes()).hex())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(place::LOCAL).join(name)
    }

    fn document<T: Document>(&self, name: &str) -> Result<Option<T>> {
        let bytes = files::read(&self.path(name), T::MAX_BYTES)?;
        bytes.map(|bytes| document::read(&format!("{}/{name}", place::LOCAL), &bytes)).transpose()
    }

    fn listing(&self, name: &str) -> Vec<u8> {
        files::read(&self.path(name), MAX_LISTING_BYTES).ok().flatten().unwrap_or_default()
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        files::write_atomically(&self.path(name), bytes, &files::local_folder(&self.root)?)
    }
}

pub struct CacheDraft {
    file: NamedTempFile,
    begun_ns: i64,
    path: PathBuf,
}

impl CacheDraft {
    pub fn finish(mut self, files: &[listing::File], format: ObjectFormat) {
        if self.file.write_all(&Cache::write(files, format, self.begun_ns)).is_ok() {
            let _ = files::put_in_place(self.file, &self.path);
        }
    }
}

fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(files::STAGED_PREFIX)
            && age() > Some(ABANDONED_AFTER)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn forget_the_oldest(folder: &Path, kept: usize) {
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut saved: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(dated).collect();
    saved.sort();
    for (_, path) in saved.iter().rev().skip(kept) {
        let _ = fs::remove_file(path);
    }
}
