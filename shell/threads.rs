//! Threads with room for the analysers, which recurse as deep as the source is nested.

use std::sync::{LazyLock, Once};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

const STACK_BYTES: usize = 64 << 20;

/// Beyond this many, threads only contend for the file system.
const MOST: usize = 16;

/// A thread keeps the memory of its largest parse, so with more the peak would depend on the machine.
const ANALYSERS: usize = 2;

/// Runs `job` to its end on such a thread.
pub fn with_room(job: fn()) {
    let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(job).map(JoinHandle::join);
}

/// Starts the pool for work on files. It is put off until needed, since a hook that judges one path
/// does without.
pub fn start_pool() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let count = thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST));
        let _ = pool_of(count).build_global();
    });
}

/// The threads of the analysis, unless the system refuses them.
pub fn for_analysis() -> Option<&'static ThreadPool> {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| pool_of(ANALYSERS).build().ok());
    POOL.as_ref()
}

fn pool_of(count: usize) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES)
}
