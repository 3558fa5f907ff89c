//! Time that passes only while the arbiter runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use tokio::time::{Instant, MissedTickBehavior};

const TICK: Duration = Duration::from_millis(20);
/// A gap between ticks counts up to this. The rest of it was a stall of the arbiter's own.
const LONGEST_GAP: Duration = Duration::from_millis(40);

/// The clock that bots are timed by. It stops when the arbiter is suspended, swapped out or
/// starved, so that no bot pays for that.
#[derive(Clone, Debug)]
pub(crate) struct Clock(Arc<Ticks>);

/// In nanoseconds. Every prompt reads these, on any thread, so they have no lock.
#[derive(Debug)]
struct Ticks {
    start: Instant,
    /// How much of the time since the start was a stall.
    lost: AtomicI64,
    /// The most that the clock reads before its next tick.
    limit: AtomicI64,
}

impl Ticks {
    fn new(lost: i64, limit: i64) -> Arc<Self> {
        Arc::new(Self { start: Instant::now(), lost: lost.into(), limit: limit.into() })
    }

    /// The real time since the start, and the clock's reading.
    fn read(&self) -> (i64, i64) {
        // In this order, a new limit never meets an old loss.
        let limit = self.limit.load(Ordering::Acquire);
        let lost = self.lost.load(Ordering::Relaxed);
        let elapsed = nanos(self.start.elapsed());
        (elapsed, limit.min(elapsed - lost))
    }

    fn tick(&self) {
        let (elapsed, reading) = self.read();
        self.lost.store(elapsed - reading, Ordering::Relaxed);
        self.limit.store(reading + nanos(LONGEST_GAP), Ordering::Release);
    }
}

fn nanos(duration: Duration) -> i64 {
    duration.as_nanos() as i64
}

impl Clock {
    /// Ticks on the current runtime, the one that carries the bots' messages, until it is dropped.
    pub(super) fn start() -> Self {
        let ticks = Ticks::new(0, nanos(LONGEST_GAP));
        let ticking = Arc::downgrade(&ticks);
        tokio::spawn(async move {
            let mut interval = tokio::time::interval(TICK);
            interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                interval.tick().await;
                let Some(ticks) = ticking.upgrade() else { return };
                ticks.tick();
            }
        });
        Self(ticks)
    }

    /// A clock that moves only when it is told to.
    #[cfg(test)]
    pub(super) fn stopped() -> Self {
        Self(Ticks::new(i64::MIN / 2, 0))
    }

    #[cfg(test)]
    pub(super) fn advance(&self, by: Duration) {
        self.0.limit.fetch_add(nanos(by), Ordering::Release);
    }

    pub(crate) fn now(&self) -> Duration {
        Duration::from_nanos(self.0.read().1.max(0) as u64)
    }

    pub(crate) async fn sleep(&self, duration: Duration) {
        let until = self.now().saturating_add(duration);
        while let Some(left) = until.checked_sub(self.now()).filter(|left| !left.is_zero()) {
            tokio::time::sleep(left).await;
        }
    }
}
