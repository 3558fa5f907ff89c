//! How often a caller may call.

use std::time::Instant;

/// Allows a burst of calls, and then so many a second.
#[derive(Debug)]
pub(crate) struct RateLimit {
    burst: f64,
    per_second: f64,
    left: f64,
    counted_at: Instant,
}

impl RateLimit {
    pub(crate) fn new(burst: u32, per_second: u32) -> Self {
        let burst = burst.into();
        Self { burst, per_second: per_second.into(), left: burst, counted_at: Instant::now() }
    }

    fn left_at(&self, now: Instant) -> f64 {
        let earned = now.saturating_duration_since(self.counted_at).as_secs_f64() * self.per_second;
        (self.left + earned).min(self.burst)
    }

    /// Counts a call, if it is allowed.
    pub(crate) fn allows(&mut self, now: Instant) -> bool {
        self.left = self.left_at(now);
        self.counted_at = now;
        let is_allowed = self.left >= 1.0;
        if is_allowed {
            self.left -= 1.0;
        }
        is_allowed
    }

    /// Whether a new one would be no different.
    pub(crate) fn is_full(&self, now: Instant) -> bool {
        self.left_at(now) >= self.burst
    }
}

#[test]
fn a_burst_is_allowed_and_then_the_steady_rate() {
    let mut rate = RateLimit::new(5, 2);
    let start = Instant::now();
    let mut allowed = |seconds| {
        let now = start + std::time::Duration::from_secs(seconds);
        (0..100).filter(|_| rate.allows(now)).count()
    };
    assert_eq!([allowed(0), allowed(1), allowed(1), allowed(60)], [5, 2, 0, 5]);
}
