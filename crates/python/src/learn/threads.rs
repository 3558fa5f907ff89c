//! Spreading a batch's games over threads.
//!
//! A step is over in a fraction of a millisecond, so waking a thread is a real cost. The caller
//! therefore works too, and never sleeps. Each thread starts on the same share of the games at
//! every step, which are then still in its cache, and goes on to help with the others.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many games a thread takes at a time.
const CHUNK: usize = 8;

pub(super) struct Threads {
    /// Besides the caller's.
    helpers: Option<ThreadPool>,
    /// After a fork the helpers are gone.
    process: u32,
}

impl Threads {
    pub(super) fn new(count: usize) -> PyResult<Self> {
        let pool = (count > 1).then(|| ThreadPoolBuilder::new().num_threads(count - 1).build());
        let helpers = pool.transpose().map_err(|error| PyOSError::new_err(error.to_string()))?;
        Ok(Self { helpers, process: std::process::id() })
    }

    /// Does `work` on every item, and says whether it gave `true` for all.
    pub(super) fn all<T: Send>(
        &self,
        items: impl Iterator<Item = T>,
        work: impl Fn(&mut T) -> bool + Sync,
    ) -> bool {
        let helpers = self.helpers.as_ref().filter(|_| self.process == std::process::id());
        let Some(helpers) = helpers else {
            return items.fold(true, |all, mut item| all & work(&mut item));
        };
        let mut items: Vec<T> = items.collect();
        let share_size = items.len().div_ceil(helpers.current_num_threads() + 1).max(1);
        let shares = items.chunks_mut(share_size).map(|share| Mutex::new(share.chunks_mut(CHUNK)));
        let shares: Vec<_> = shares.collect();
        let all = AtomicBool::new(true);
        let work_from = |first: usize| {
            for share in shares.iter().cycle().skip(first).take(shares.len()) {
                for item in std::iter::from_fn(|| share.lock().next()).flatten() {
                    if !work(item) {
                        all.store(false, Relaxed);
                    }
                }
            }
        };

        let busy_helpers = AtomicUsize::new(helpers.current_num_threads());
        helpers.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, helper| {
                // Also after a panic, which the scope then passes on.
                scopeguard::defer! { busy_helpers.fetch_sub(1, Relaxed); }
                work_from(helper.index() + 1);
            });
            work_from(0);
            while busy_helpers.load(Relaxed) > 0 {
                std::thread::yield_now();
            }
        });
        all.into_inner()
    }
}
