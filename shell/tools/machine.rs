//! Lends the core this machine's files, to find out what a program leads to.

use std::fs;
use std::io::{Read, Seek, SeekFrom};

use ah_core::ecosystems::identity::Machine;

use crate::files;

pub struct ThisMachine;

impl Machine for ThisMachine {
    fn resolve(&self, path: &str) -> Option<String> {
        files::canonical(path.as_ref()).ok()?.into_os_string().into_string().ok()
    }

    fn size(&self, path: &str) -> Option<u64> {
        fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    fn is_program(&self, path: &str) -> bool {
        fs::metadata(path).is_ok_and(|file| super::is_program(&file))
    }

    fn read(&self, path: &str, offset: u64, length: usize) -> Vec<u8> {
        let read = || {
            let (mut file, mut bytes) = (files::open(path.as_ref())?, Vec::new());
            file.seek(SeekFrom::Start(offset))?;
            file.take(length as u64).read_to_end(&mut bytes).map(|_| bytes)
        };
        read().unwrap_or_default()
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names = Vec::from_iter(entries.filter_map(|it| it.file_name().into_string().ok()));
        names.sort();
        names
    }
}
