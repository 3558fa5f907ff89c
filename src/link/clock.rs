//! Time that passes only while the arbiter runs.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, MissedTickBehavior};

const TICK: Duration = Duration::from_millis(20);
/// A gap between ticks counts up to this. The rest of it was a stall of the arbiter's own.
const LONGEST_GAP: Duration = Duration::from_millis(40);

/// The clock that bots are timed by. It stops when the arbiter is suspended, swapped out or
/// starved, so that no bot pays for that.
#[derive(Clone, Debug)]
pub(crate) struct Clock(Arc<Mutex<Tick>>);

#[derive(Debug)]
struct Tick {
    at: Instant,
    reading: Duration,
}

impl Tick {
    fn reading_at(&self, now: Instant) -> Duration {
        self.reading + now.saturating_duration_since(self.at).min(LONGEST_GAP)
    }
}

impl Clock {
    /// Ticks on the current runtime, the one that carries the bots' messages, until it is dropped.
    pub(super) fn start() -> Self {
        let last = Arc::new(Mutex::new(Tick { at: Instant::now(), reading: Duration::ZERO }));
        let ticking = Arc::downgrade(&last);
        tokio::spawn(async move {
            let mut ticks = tokio::time::interval(TICK);
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                ticks.tick().await;
                let Some(last) = ticking.upgrade() else { return };
                let mut last = last.lock();
                let at = Instant::now();
                *last = Tick { at, reading: last.reading_at(at) };
            }
        });
        Self(last)
    }

    /// A clock that moves only when it is told to.
    #[cfg(test)]
    pub(super) fn stopped() -> Self {
        let at = Instant::now() + Duration::from_secs(86_400);
        Self(Arc::new(Mutex::new(Tick { at, reading: Duration::ZERO })))
    }

    #[cfg(test)]
    pub(super) fn advance(&self, by: Duration) {
        self.0.lock().reading += by;
    }

    pub(crate) fn now(&self) -> Duration {
        self.0.lock().reading_at(Instant::now())
    }

    pub(crate) async fn sleep(&self, duration: Duration) {
        let until = self.now().saturating_add(duration);
        while let Some(left) = until.checked_sub(self.now()).filter(|left| !left.is_zero()) {
            tokio::time::sleep(left).await;
        }
    }
}
