//! Letting Ctrl-C stop work that runs without Python's lock.

use std::time::{Duration, Instant};

use arbiter_risk::sim::HouseBot;

/// The longest that work goes on before Python can run its signal handlers.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// Reading the clock would be a tenth of a quick bot's decision.
const QUICK_DECISIONS_PER_CHECK: u32 = 64;

/// When the signal handlers are next due.
#[derive(Clone, Copy)]
pub(crate) struct SignalTimer {
    due: Instant,
    quick_decisions: u32,
}

impl SignalTimer {
    pub(crate) fn start() -> Self {
        Self { due: Instant::now() + SIGNAL_INTERVAL, quick_decisions: 0 }
    }

    /// Counts a decision that `bot` is about to make, and says whether to check for signals first.
    pub(crate) fn is_due_before(&mut self, bot: HouseBot) -> bool {
        self.quick_decisions += 1;
        if !bot.is_slow() && self.quick_decisions < QUICK_DECISIONS_PER_CHECK {
            return false;
        }
        self.quick_decisions = 0;
        Instant::now() >= self.due
    }
}
