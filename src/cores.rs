//! This machine's cores, and spreading work over them.

use std::num::NonZero;
use std::sync::LazyLock;

use tokio::sync::Semaphore;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Does slow work away from the threads that carry bots' messages. Each core does one piece at a
/// time, and the others wait.
pub(crate) async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    static CORES: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));
    let _core = CORES.acquire().await;
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// The results, in the order of the items.
pub(crate) fn map_on_all_cores<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
) -> std::vec::IntoIter<T> {
    let do_share = |share: &[I]| -> Vec<T> { share.iter().map(&work).collect() };
    let shares = items.chunks(items.len().div_ceil(cores()).max(1));
    let mut results = Vec::new();
    std::thread::scope(|scope| {
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| do_share(share))).collect();
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    });
    results.into_iter()
}
