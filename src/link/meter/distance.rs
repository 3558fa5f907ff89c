//! How far away a remote bot is.

use std::time::Duration;

/// The first answers of a new connection can be slow.
const PINGS: u32 = 4;

/// The round trip is the least time that the present connection has taken to answer anything.
#[derive(Debug, Default)]
pub(crate) struct Distance {
    /// The most that is refunded. A bot that stalls looks the same as one that is far away.
    limit: Duration,
    round_trip: Option<Duration>,
    pings: u32,
    /// When the ping that awaits its answer was sent.
    pinged_at: Option<Duration>,
}

impl Distance {
    pub(crate) fn set_limit(&mut self, limit: Duration) {
        self.limit = limit;
    }

    /// What is taken off each decision.
    pub(crate) fn refund(&self) -> Duration {
        self.round_trip.map_or(self.limit, |round_trip| round_trip.min(self.limit))
    }

    /// As [`Self::refund`], but nothing for a bot that has never answered.
    pub(crate) fn measured(&self) -> Duration {
        self.round_trip.unwrap_or_default().min(self.limit)
    }

    pub(crate) fn reconnected(&mut self) {
        *self = Self { limit: self.limit, ..Self::default() };
    }

    /// Whether to send a ping now.
    pub(crate) fn ping(&mut self, now: Duration) -> bool {
        let is_due = !self.limit.is_zero() && self.pinged_at.is_none() && self.pings < PINGS;
        if is_due {
            self.pings += 1;
            self.pinged_at = Some(now);
        }
        is_due
    }

    pub(crate) fn pong(&mut self, now: Duration) {
        if let Some(pinged_at) = self.pinged_at.take() {
            self.note(now.saturating_sub(pinged_at));
        }
    }

    pub(super) fn note(&mut self, answered_in: Duration) {
        self.round_trip = Some(self.round_trip.map_or(answered_in, |least| least.min(answered_in)));
    }
}
