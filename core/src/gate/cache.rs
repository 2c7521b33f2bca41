//! Digests of files that have not been written to since they were hashed.
//!
//! The cache is a checksum, then records of one length in order of their stamps. One that is
//! damaged or of another format is empty, so it costs time and changes no verdict.

use super::listing::File;
use super::objects::{ObjectFormat, ObjectId};
use crate::base::digest::{Digest, Hasher};
use crate::execution::inputs::Stamp;
use crate::prelude::*;

const CHECKSUM: usize = 16;
const KEY: usize = 32;
const RECORD: usize = KEY + 32 + 32;

/// Rewriting the cache is worth it once a run has to read this many files, or this many bytes.
const WORTH_FILES: usize = 64;
const WORTH_BYTES: u64 = 2 << 20;

pub struct Cache {
    bytes: Vec<u8>,
    format: ObjectFormat,
}

impl Cache {
    pub fn open(mut bytes: Vec<u8>, format: ObjectFormat) -> Self {
        let intact = bytes
            .split_first_chunk()
            .is_some_and(|(sum, records)| checksum(records, format) == *sum);
        if !intact {
            bytes.clear();
        }
        Self { bytes, format }
    }

    pub fn get(&self, stamp: Stamp) -> Option<(Digest, ObjectId)> {
        let (records, _) = self.bytes.get(CHECKSUM..)?.as_chunks::<RECORD>();
        let wanted = key(stamp);
        let order = |record: &[u8; RECORD]| {
            record.first_chunk::<KEY>().map(words).cmp(&Some(words(&wanted)))
        };
        let record = records.get(records.binary_search_by(order).ok()?)?;
        let (digest, blob) = record.get(KEY..)?.split_first_chunk()?;
        Some((
            Digest::from_bytes(*digest),
            ObjectId::from_bytes(blob.get(..self.format.id_length())?)?,
        ))
    }

    pub fn is_worth_rewriting(missed_files: usize, missed_bytes: u64) -> bool {
        missed_files >= WORTH_FILES || missed_bytes >= WORTH_BYTES
    }

    /// `begun_ns` is the file system's time from before any of `files` was read. A file written at
    /// or after that time is left out, since a second write within the same tick would not change
    /// its stamp.
    pub fn write(files: &[File], format: ObjectFormat, begun_ns: i64) -> Vec<u8> {
        let mut kept: Vec<_> = files.iter().filter(|file| is_older(file.stamp, begun_ns)).collect();
        kept.sort_by_cached_key(|file| key(file.stamp));
        let mut bytes = Vec::with_capacity(CHECKSUM + kept.len() * RECORD);
        bytes.resize(CHECKSUM, 0);
        for file in kept {
            if let (Some(digest), Some(blob)) = (file.entry.digest, file.blob) {
                let end = bytes.len() + RECORD;
                bytes.extend(
                    [&key(file.stamp)[..], digest.as_bytes(), blob.as_bytes()]
                        .into_iter()
                        .flatten(),
                );
                bytes.resize(end, 0);
            }
        }
        let (sum, records) = bytes.split_at_mut(CHECKSUM);
        sum.copy_from_slice(&checksum(records, format));
        bytes
    }
}

/// One digest for the stamps of a few files, unless one is too new to trust. File systems keep time
/// in steps of up to two seconds.
pub fn digest_of_stamps(stamps: &[Stamp], now_ms: u64) -> Option<Digest> {
    let horizon_ns = now_ms.saturating_sub(2000).saturating_mul(1_000_000).cast_signed();
    let mut hasher = Hasher::with_purpose("ah-stamps-v1");
    stamps.iter().for_each(|&stamp| hasher.update(&key(stamp)));
    stamps.iter().all(|&stamp| is_older(stamp, horizon_ns)).then(|| hasher.finish())
}

/// One digest for all that decides what is staged, unless the index is too new to trust.
pub fn digest_of_staging(index: Stamp, baseline: ObjectId, now_ms: u64) -> Option<Digest> {
    let index = digest_of_stamps(&[index], now_ms)?;
    let hasher = &mut Hasher::with_purpose("ah-staging-v1");
    Some(hasher.field(index.as_bytes()).field(baseline.as_bytes()).finish())
}

fn is_older(stamp: Stamp, time_ns: i64) -> bool {
    stamp.ctime_ns != 0 && stamp.ctime_ns.max(stamp.mtime_ns) < time_ns
}

fn key(stamp: Stamp) -> [u8; KEY] {
    let Stamp { inode, size, mtime_ns, ctime_ns } = stamp;
    let fields = [inode, size, mtime_ns.cast_unsigned(), ctime_ns.cast_unsigned()];
    let mut key = [0; KEY];
    key.copy_from_slice(fields.map(u64::to_be_bytes).as_flattened());
    key
}

/// Orders as the bytes do, in two comparisons.
fn words(key: &[u8; KEY]) -> (Option<u128>, Option<u128>) {
    (
        key.first_chunk().copied().map(u128::from_be_bytes),
        key.last_chunk().copied().map(u128::from_be_bytes),
    )
}

/// It guards against damage only: whoever could forge the records could forge any checksum too.
fn checksum(records: &[u8], format: ObjectFormat) -> [u8; CHECKSUM] {
    twox_hash::XxHash3_128::oneshot_with_seed(format as u64, records).to_be_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::execution::inputs::{Entry, EntryKind};
    use crate::gate::listing::Standing;

    const FORMAT: ObjectFormat = ObjectFormat::Sha1;

    fn file(inode: u64, ctime_ns: i64) -> File {
        let digest = Some(Digest::of(&inode.to_be_bytes()));
        File {
            entry: Entry { path: "a".parse().unwrap(), kind: EntryKind::File, digest },
            stamp: Stamp { inode, size: 1, mtime_ns: 1, ctime_ns },
            blob: Some(ObjectId::of(FORMAT, "blob", b"a")),
            standing: Standing { input: true, inspected: true, watched: false, generated: false },
        }
    }

    #[test]
    fn a_file_as_new_as_the_cache_is_not_trusted() {
        let files = [file(300, 9), file(2, 10), file(1, 9)];
        let cache = Cache::open(Cache::write(&files, FORMAT, 10), FORMAT);
        let known = files.each_ref().map(|file| cache.get(file.stamp).map(|(digest, _)| digest));
        assert_eq!(known, [files[0].entry.digest, None, files[2].entry.digest]);
        assert_eq!(cache.get(file(1, 8).stamp), None);
    }

    #[test]
    fn any_damaged_byte_empties_the_cache() {
        let bytes = Cache::write(&[file(1, 1)], FORMAT, 10);
        for index in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[index] ^= 1;
            assert_eq!(Cache::open(damaged, FORMAT).get(file(1, 1).stamp), None);
        }
    }
}
