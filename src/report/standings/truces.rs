//! A bot's truces, over all its games.

use arbiter_core::TruceCounts;
use serde::Serialize;

/// A truce that was made was kept by both seats, broken by this bot, or suffered: broken by the other.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Truces {
    pub offered: u64,
    pub made: u64,
    pub kept: u64,
    pub broken: u64,
    pub suffered: u64,
}

impl Truces {
    pub(crate) const HEADINGS: [&str; 5] = ["offered", "made", "kept", "broken", "suffered"];

    pub(crate) fn cells(self) -> [String; 5] {
        [self.offered, self.made, self.kept, self.broken, self.suffered]
            .map(|count| count.to_string())
    }

    pub(super) fn add(&mut self, game: TruceCounts) {
        self.offered += u64::from(game.offered);
        self.made += u64::from(game.made);
        self.kept += u64::from(game.kept());
        self.broken += u64::from(game.broken);
        self.suffered += u64::from(game.suffered);
    }
}
