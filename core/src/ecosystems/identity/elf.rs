//! What an ELF file asks of the loader. Only its headers are read.

use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::read::{ReadCache, ReadCacheOps, StringTable};
use object::{Endianness, ReadRef};

use super::Machine;
use crate::execution::tool::MAX_FILE_BYTES;
use crate::prelude::*;

pub(super) struct Elf {
    /// The loader passes over a library of another.
    pub(super) architecture: (bool, elf::Machine),
    pub(super) loader: Option<String>,
    pub(super) own_name: Option<String>,
    pub(super) needed: Vec<String>,
    /// Searched before `LD_LIBRARY_PATH`, also for the libraries below it.
    pub(super) rpath: Option<String>,
    /// Searched after it, in place of any `rpath`.
    pub(super) runpath: Option<String>,
}

impl Elf {
    /// `None` if it is no ELF file, or a damaged one.
    pub(super) fn read(machine: &dyn Machine, path: &str) -> Option<Self> {
        let size = machine.size(path)?;
        let file = &ReadCache::new(Cursor { machine, path, size, offset: 0 });
        Self::parse::<FileHeader64<Endianness>>(file)
            .or_else(|| Self::parse::<FileHeader32<Endianness>>(file))
    }

    fn parse<'a, Header: FileHeader>(file: impl ReadRef<'a>) -> Option<Self> {
        let header = Header::parse(file).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, file).ok()?;
        let is_sane = |it: &Header::ProgramHeader| {
            !matches!(it.p_type(endian), elf::PT_INTERP | elf::PT_DYNAMIC)
                || it.file_range(endian).1 <= MAX_FILE_BYTES
        };
        segments.iter().all(is_sane).then_some(())?;
        let (mut loader, mut entries) = (None, &[][..]);
        for segment in segments {
            loader = loader.or(segment.interpreter(endian, file).ok()?);
            entries = segment.dynamic(endian, file).ok()?.unwrap_or(entries);
        }

        let tagged = |tag| {
            let live = entries.iter().take_while(move |it| it.tag(endian) != elf::DT_NULL);
            live.filter(move |it| it.tag(endian) == tag)
        };
        let place_in_file = |address: u64| {
            segments.iter().filter(|it| it.p_type(endian) == elf::PT_LOAD).find_map(|segment| {
                let (offset, size) = segment.file_range(endian);
                let within = address.checked_sub(segment.p_vaddr(endian).into())?;
                offset.checked_add(within).filter(|_| within < size)
            })
        };
        let start = tagged(elf::DT_STRTAB).next().and_then(|it| place_in_file(it.val(endian)));
        let (text, end) = (|bytes| String::from_utf8_lossy(bytes).into_owned(), file.len().ok()?);
        let texts = |tag| -> Option<Vec<String>> {
            let string =
                |it: &Header::Dyn| it.string(endian, StringTable::lazy(file, start?, end)).ok();
            tagged(tag).map(|entry| string(entry).map(text)).collect()
        };
        let runpath = texts(elf::DT_RUNPATH)?.pop();
        Some(Self {
            architecture: (header.is_type_64(), header.e_machine(endian)),
            loader: loader.map(text),
            own_name: texts(elf::DT_SONAME)?.pop(),
            needed: texts(elf::DT_NEEDED)?,
            rpath: texts(elf::DT_RPATH)?.pop().filter(|_| runpath.is_none()),
            runpath,
        })
    }
}

struct Cursor<'a> {
    machine: &'a dyn Machine,
    path: &'a str,
    size: u64,
    offset: u64,
}

impl ReadCacheOps for Cursor<'_> {
    fn len(&mut self) -> Result<u64, ()> {
        Ok(self.size)
    }

    fn seek(&mut self, offset: u64) -> Result<u64, ()> {
        self.offset = offset;
        Ok(offset)
    }

    fn read(&mut self, room: &mut [u8]) -> Result<usize, ()> {
        let bytes = self.machine.read(self.path, self.offset, room.len());
        room.get_mut(..bytes.len()).ok_or(())?.copy_from_slice(&bytes);
        self.offset += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn read_exact(&mut self, room: &mut [u8]) -> Result<(), ()> {
        (self.read(room)? == room.len()).then_some(()).ok_or(())
    }
}
