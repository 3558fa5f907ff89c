//! A finished game's record, and the copies of it that others are given.

use std::ops::Deref;
use std::path::Path;

use anyhow::Result;
use arbiter_referee::{Entrant, Exchange, GameResult, Seat};
use arbiter_risk::{replay, viewer};

use super::Timeline;

/// A finished game, secrets included.
pub(crate) struct Replay(pub(super) replay::Replay);

/// A replay with only what one reader may know. It still verifies.
pub(crate) struct SharedReplay(Replay);

/// Which of the seats' messages a copy has. Offers and truces are moves, so every copy has those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Messages {
    None,
    /// Those to everyone, and those to or from the reader's own seats.
    Heard,
    All,
}

/// From now on, this process's games keep the beginnings of their replays in `file`.
pub(crate) fn spill_into(file: std::fs::File) {
    replay::spill_into(file);
}

impl Replay {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Ok(Self(replay::Replay::read(path)?))
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self(replay::Replay::from_bytes(bytes)?))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    pub(crate) fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// Plays the game again, and compares all that happens.
    pub(crate) fn verify(&self) -> Result<()> {
        Ok(self.0.verify()?)
    }

    pub(crate) fn number(&self) -> u32 {
        self.0.number
    }

    pub(crate) fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        Seat::first(self.0.lineup.len())
    }

    /// By seat.
    pub(crate) fn lineup(&self) -> &[Entrant] {
        &self.0.lineup
    }

    pub(crate) fn result(&self) -> &GameResult {
        &self.0.result
    }

    /// The requests to the seat's language model, each with its decision's number.
    pub(crate) fn exchanges(&self, seat: Seat) -> impl Iterator<Item = (u32, &Exchange)> {
        let remarks = self.0.remarks[seat.index()].iter();
        remarks.filter_map(|remark| Some((remark.decision, remark.exchange.as_deref()?)))
    }

    /// A line of JSON for each of the seat's decisions, for training.
    pub(crate) fn decision_rows(&self, seat: Seat) -> Result<String> {
        Ok(self.0.decision_rows(seat)?)
    }

    /// The game up to its result, or what `viewer` saw of it, and the names that this gives the seats.
    pub(crate) fn in_words(&self, viewer: Option<Seat>) -> Result<(String, Vec<String>)> {
        let replay::Transcript { text, names } = self.0.transcript(viewer)?;
        Ok((text, names))
    }

    pub(crate) fn rename(&mut self, new_name: impl Fn(&str) -> String) {
        for entrant in &mut self.0.lineup {
            entrant.name = new_name(&entrant.name);
        }
    }

    /// For a reader who played `own_seats`, and so has their notes and the details of their faults.
    /// `shown` gives each entrant as the reader may know it.
    pub(crate) fn copy_for(
        &self,
        own_seats: &[Seat],
        messages: Messages,
        shown: impl Fn(&Entrant) -> Entrant,
    ) -> SharedReplay {
        let copy = self.0.copy_for(own_seats, |from, to| messages.has(from, to, own_seats), shown);
        SharedReplay(Self(copy))
    }

    /// All of the game, or just what the seat with this number knew.
    pub(crate) fn timeline(&self, seat: Option<usize>) -> Result<Timeline> {
        Ok(Timeline(viewer::Timeline::of_replay(&self.0, seat)?))
    }
}

impl SharedReplay {
    pub(crate) fn rename(&mut self, new_name: impl Fn(&str) -> String) {
        self.0.rename(new_name);
    }
}

impl Deref for SharedReplay {
    type Target = Replay;

    fn deref(&self) -> &Replay {
        &self.0
    }
}

impl Messages {
    fn has(self, from: Seat, to: Option<Seat>, own_seats: &[Seat]) -> bool {
        match self {
            Self::None => false,
            Self::Heard => to.is_none_or(|to| own_seats.contains(&to) || own_seats.contains(&from)),
            Self::All => true,
        }
    }
}

impl<'a> From<&'a Replay> for &'a replay::Replay {
    fn from(replay: &'a Replay) -> Self {
        &replay.0
    }
}
