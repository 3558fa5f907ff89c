//! Sharing the time that passes among the prompts that one bot has open.

use std::time::Duration;

/// A bot with `n` prompts open is charged an `n`th of the time for each, so that it pays the
/// same for a decision however many games it takes at once.
#[derive(Debug, Default)]
pub(super) struct Meter {
    open: u32,
    updated: Duration,
    /// What a prompt that had always been open would have been charged by `updated`.
    share: Duration,
    last_answer: Duration,
}

/// When a prompt was opened.
#[derive(Clone, Copy, Debug)]
pub(super) struct Opened {
    at: Duration,
    share: Duration,
}

impl Meter {
    pub(super) fn open_prompts(&self) -> usize {
        self.open as usize
    }

    fn advance(&mut self, now: Duration) {
        self.share += now.saturating_sub(self.updated).checked_div(self.open).unwrap_or_default();
        self.updated = self.updated.max(now);
    }

    pub(super) fn open(&mut self, now: Duration) -> Opened {
        self.advance(now);
        self.open += 1;
        Opened { at: now, share: self.share }
    }

    /// Closes a prompt that was answered, and returns its charge.
    pub(super) fn answer(&mut self, opened: Opened, now: Duration) -> Duration {
        let charge = self.charge(opened, now);
        self.last_answer = now;
        self.open -= 1;
        charge
    }

    /// Closes a prompt that was not answered.
    pub(super) fn withdraw(&mut self, now: Duration) {
        self.advance(now);
        self.open -= 1;
    }

    pub(super) fn charge(&mut self, opened: Opened, now: Duration) -> Duration {
        self.advance(now);
        self.share - opened.share
    }

    /// For how long the bot has answered nothing at all while this prompt was open.
    pub(super) fn silence(&self, opened: Opened, now: Duration) -> Duration {
        now.saturating_sub(opened.at.max(self.last_answer))
    }
}
