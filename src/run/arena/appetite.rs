//! How many games an arena claims, and when.

use std::time::Duration;

use super::{Arena, Floor, LOOKAHEAD, Recorder, WhenMissing};

/// Games that are over this soon after their claim can be hoarded without keeping others idle.
const QUICK: Duration = Duration::from_secs(1);

/// Quick games finished since the last poll, and in the one before.
#[derive(Default)]
pub(super) struct Pace {
    current: usize,
    earlier: usize,
}

impl Pace {
    pub(super) fn count(&mut self, since_claim: Option<Duration>) {
        self.current += usize::from(since_claim.is_none_or(|time| time < QUICK));
    }

    pub(super) fn poll(&mut self) {
        self.earlier = std::mem::take(&mut self.current);
    }
}

impl Arena {
    /// How many games to claim now, and the entries that they must not need.
    pub(super) fn appetite(&self, floor: &Floor, pace: &Pace) -> Option<(usize, Vec<usize>)> {
        let (waiting, playing) = (floor.waiting.len(), floor.games.len());
        let pace = pace.current.max(pace.earlier);
        if !self.store.is_shared() {
            let in_hand = LOOKAHEAD.max(pace);
            let wanted = in_hand.max(playing).min(Recorder::BATCH);
            return (waiting <= in_hand / 2).then_some((wanted, Vec::new()));
        }
        // Whatever waits here is kept from other machines, so it must be able to start soon.
        let in_hand = (pace + playing / 8).min(Recorder::BATCH);
        let entries = 0..self.roster.bots.len();
        // The director is about to give these bots' games to others.
        let is_leaving = |entry: &usize| {
            matches!(self.when_missing, WhenMissing::Withdraw | WhenMissing::Fail)
                && self.roster.is_withdrawn(*entry)
        };
        if in_hand >= 2 {
            return (waiting <= in_hand / 2)
                .then(|| (in_hand, entries.filter(is_leaving).collect()));
        }
        if waiting > 0 || playing >= self.concurrency {
            return None;
        }
        let busy: Vec<usize> =
            entries.filter(|entry| is_leaving(entry) || self.roster.is_busy(*entry)).collect();
        (busy.len() < self.roster.bots.len()).then_some((1, busy))
    }
}
