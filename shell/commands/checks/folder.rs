//! A project's folder, read only from inside and through no link.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ah_core::base::digest::{Digest, Hasher};
use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::ProjectPath;
use ah_core::document::{self, Document};

use crate::files;

#[derive(clap::Args)]
pub struct Target {
    /// The folder that holds .agentic/
    #[arg(default_value = ".")]
    target: PathBuf,
}

pub struct Folder {
    /// With links resolved.
    pub root: PathBuf,
}

impl Target {
    pub fn open(&self) -> Result<Folder> {
        let root = files::canonical(&self.target).map_err(files::failed("open", &self.target))?;
        if !root.is_dir() {
            let cause = format!("{} is not a folder", self.target.display());
            return Err(
                Error::new(ErrorCode::Usage, cause).help("name the one that holds .agentic/")
            );
        }
        Ok(Folder { root })
    }
}

impl Folder {
    /// Where `path` is, whether or not anything is there.
    pub fn locate(&self, path: &ProjectPath) -> Result<PathBuf> {
        let refuse = |cause: String| {
            Error::new(ErrorCode::InputUnreadable, format!("{path}: {cause}"))
                .help("use a path that stays inside the project, with `/` between names")
        };
        let mut located = self.root.clone();
        for name in path.names().map(files::os_path) {
            // Windows reads `..\x` and `C:x` as more than one name.
            if name.file_name() != Some(name.as_os_str()) {
                return Err(refuse(format!("{name:?} is not a file's name")));
            }
            located.push(&name);
            if fs::symlink_metadata(&located).is_ok_and(|found| found.is_symlink()) {
                return Err(refuse(format!("{name:?} is a symbolic link, which is not followed")));
            }
        }
        Ok(located)
    }

    pub fn read(&self, path: &ProjectPath, limit: usize) -> Result<Option<Vec<u8>>> {
        files::read(&self.locate(path)?, limit)
    }

    /// `help` is the next step if the file is missing.
    pub fn require(&self, path: &ProjectPath, limit: usize, help: &str) -> Result<Vec<u8>> {
        self.read(path, limit)?.ok_or_else(|| self.missing(path, ErrorCode::Io, help))
    }

    /// Gives a document and the digest of its bytes.
    pub fn document<T: Document>(&self, path: &ProjectPath, help: &str) -> Result<(T, Digest)> {
        let bytes = self.read(path, T::MAX_BYTES)?;
        let bytes = bytes.ok_or_else(|| self.missing(path, T::ERROR, help))?;
        Ok((document::read(&path.to_string(), &bytes)?, Digest::of(&bytes)))
    }

    /// Hashes a file of any size. `None` if there is no such file.
    pub fn digest(&self, path: &ProjectPath) -> Result<Option<Digest>> {
        let located = self.locate(path)?;
        match hash(&located) {
            Err(error) if files::is_absent(&error) => Ok(None),
            digest => digest.map(Some).map_err(files::failed("read", &located)),
        }
    }

    pub fn missing(&self, path: &ProjectPath, code: ErrorCode, help: &str) -> Error {
        Error::new(code, format!("{path}: no such file in {}", self.root.display())).help(help)
    }
}

fn hash(path: &Path) -> io::Result<Digest> {
    let (mut file, mut hasher, mut buffer) = (files::open(path)?, Hasher::default(), [0; 1 << 16]);
    loop {
        let count = file.read(&mut buffer)?;
        match buffer.get(..count) {
            Some(chunk @ [_, ..]) => hasher.update(chunk),
            _ => return Ok(hasher.finish()),
        }
    }
}
