//! How much memory the analysis of one change may hold.
//!
//! The sizes are estimates from the content alone, so a change gets the same verdict on any machine.

use core::sync::atomic::{AtomicUsize, Ordering};

use super::syntax::has_more_tokens;
use super::{Change, Side};
use crate::base::path::ProjectPath;
use crate::document::MIB;
use crate::prelude::*;

/// For all that follows, and for the production code, which gets what the tests leave.
pub(crate) const IN_ALL: usize = 288 * MIB;
/// For the parsed files of the test side: the baseline's, and as much again for the candidate's.
pub(crate) const FOR_FILES: usize = 64 * MIB;
/// The part of that which is kept for the helpers that those files import.
pub(crate) const FOR_IMPORTS: usize = 8 * MIB;
/// For the tests of both sides, with their helpers followed and their tables unrolled.
pub(crate) const FOR_TESTS: usize = 96 * MIB;
/// For one version of one file's tests.
pub(crate) const FOR_TESTS_OF_A_FILE: usize = 48 * MIB;
/// For both versions of the changed snapshots, while they are compared.
pub(crate) const FOR_SNAPSHOTS: usize = 64 * MIB;

/// So many jobs are started together even when the room is nearly gone.
const SMALLEST_BATCH: usize = 8;
/// While it works, a parser takes about 100 MiB for so many.
const MOST_TOKENS_SIDE_BY_SIDE: usize = 200_000;

impl Change<'_> {
    /// Gives up the threads if this code is too large to parse beside other code.
    pub(crate) fn make_room_for_code(&self, code: &[u8]) {
        if has_more_tokens(code, MOST_TOKENS_SIDE_BY_SIDE) {
            self.trees.keep_to_one_thread();
        }
    }

    /// The same for those of these files that are code.
    pub(crate) fn make_room_for<'p>(
        &self,
        side: Side,
        paths: impl IntoIterator<Item = &'p ProjectPath>,
    ) {
        let code = paths.into_iter().filter(|path| self.layout.language(path).is_some());
        self.map(&Vec::from_iter(code), &|path| {
            if let Ok(code) = self.trees.read(side, path) {
                self.make_room_for_code(&code);
            }
        });
    }

    /// As [`Self::map`], for a job that also gives the size of its result. It stops before the first
    /// result that does not fit, and takes the others' sizes off `room`.
    pub(crate) fn map_within<T: Sync, R: Send>(
        &self,
        items: &[T],
        room: &mut usize,
        job: &(impl Fn(&T) -> (R, usize) + Sync),
    ) -> Vec<R> {
        let (mut results, at_first) = (Vec::new(), *room);
        while let Some(left @ [_, ..]) = items.get(results.len()..) {
            // The memory of a job that was done in vain is seldom used again, so a batch is likely
            // to take no more than half of the room.
            let likely_to_fit = results.len().saturating_mul(*room) / (at_first - *room + 1);
            let batch = left.get(..SMALLEST_BATCH.max(likely_to_fit / 2)).unwrap_or(left);
            let (used, limit) = (AtomicUsize::new(0), *room);
            let attempt = |item: &T| {
                let (result, size) = (used.load(Ordering::Relaxed) <= limit).then(|| job(item))?;
                used.fetch_add(size, Ordering::Relaxed);
                Some((result, size))
            };
            // Which were left undone depended on the threads, so from the first on they go in order.
            let done = Vec::from_iter(self.map(batch, &attempt).into_iter().map_while(|it| it));
            let rest = batch.iter().skip(done.len()).map(job);
            for (result, size) in done.into_iter().chain(rest) {
                let Some(less) = room.checked_sub(size) else { return results };
                *room = less;
                results.push(result);
            }
        }
        results
    }
}
