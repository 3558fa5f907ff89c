//! The keys of the store's rows.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TournamentId(pub i64);

/// One bot's place in a tournament's list of bots, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(transparent)]
pub(crate) struct EntryId(pub usize);

/// One attempt at one game of a tournament. A game that is interrupted gets another attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AttemptId {
    /// The game's number: from 1, in the order of the schedule.
    pub number: u32,
    /// From 1.
    pub attempt: u32,
}

impl EntryId {
    /// The entries of a tournament that has `count` of them.
    pub(crate) fn all(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count).map(Self)
    }

    pub(crate) fn index(self) -> usize {
        self.0
    }
}

impl fmt::Display for TournamentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
