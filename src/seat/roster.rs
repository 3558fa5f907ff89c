//! The bots of one run, and finding them seats.

use std::sync::Arc;

use arbiter_referee::{Entrant, Seat};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::absent::Absent;
use super::{Absence, Occupant, Player, Room, Withdrawn};
use crate::link::GameInbox;
use crate::store::{BotId, EntryId};

/// Held while a line-up is seated, so that two tournaments cannot both take a bot's last place.
static SEATING: Mutex<()> = Mutex::new(());

/// By entry.
#[derive(Clone, Default)]
pub(crate) struct Roster(pub Vec<(BotId, Arc<dyn Player>)>);

/// Whether a line-up can play now.
pub(crate) enum Seating {
    Ready(Vec<Box<dyn Occupant>>),
    /// Some bot is busy or starting.
    Later,
    /// This entry cannot be expected to play, for this reason.
    Missing(EntryId, Absence, String),
    /// Something has run out through no fault of these bots, as this says.
    Exhausted(String),
}

impl Roster {
    pub(crate) fn entries(&self) -> impl Iterator<Item = EntryId> + use<> {
        EntryId::all(self.0.len())
    }

    pub(crate) fn name(&self, entry: EntryId) -> &str {
        self.0.get(entry.index()).map_or("an unknown bot", |(bot, _)| &bot.name)
    }

    /// As a replay has it.
    pub(crate) fn entrant(&self, entry: EntryId) -> Entrant {
        let Some((bot, player)) = self.0.get(entry.index()) else {
            return Entrant::new(self.name(entry));
        };
        let house_bot = player.house_bot().map(String::from).unwrap_or_default();
        Entrant { house_bot, ..bot.into() }
    }

    pub(crate) fn player(&self, entry: EntryId) -> Arc<dyn Player> {
        match self.0.get(entry.index()) {
            Some((_, player)) => player.clone(),
            None => Arc::new(Withdrawn("it is not entered".into())),
        }
    }

    /// Gives these entries these seats, or gives none. The occupants come in the order of their
    /// seats. `forfeits` says for which absences a seat forfeits.
    pub(crate) fn seat(
        &self,
        lineup: impl IntoIterator<Item = (Seat, EntryId)>,
        inbox: &Arc<GameInbox>,
        forfeits: impl Fn(Absence) -> bool,
    ) -> Seating {
        let mut parties: SmallVec<[(EntryId, SmallVec<[Seat; 6]>); 6]> = SmallVec::new();
        for (seat, entry) in lineup {
            match parties.iter_mut().find(|(other, _)| *other == entry) {
                Some((_, seats)) => seats.push(seat),
                None => parties.push((entry, [seat].into_iter().collect())),
            }
        }

        let _seating = SEATING.lock();
        let mut occupants: Vec<(Seat, Box<dyn Occupant>)> = Vec::new();
        let mut present: SmallVec<[_; 6]> = SmallVec::new();
        let mut must_wait = false;
        for (entry, seats) in &parties {
            match self.player(*entry).room(seats.len()) {
                Room::Ready => present.push((*entry, seats)),
                Room::Later => must_wait = true,
                Room::Missing(absence, reason) if forfeits(absence) => {
                    for &seat in seats {
                        occupants.push((seat, Box::new(Absent::because(absence, &reason))));
                    }
                }
                Room::Missing(absence, reason) => return Seating::Missing(*entry, absence, reason),
                Room::Exhausted(cause) => return Seating::Exhausted(cause),
            }
        }
        if must_wait {
            return Seating::Later;
        }

        for (entry, seats) in present {
            let Some(seated) = self.player(entry).sit(seats, inbox) else {
                // Input about the seats that are given back must not reach the inbox's next game.
                drop(occupants);
                while inbox.try_take().is_some() {}
                return Seating::Later;
            };
            occupants.extend(seats.iter().copied().zip(seated));
        }
        occupants.sort_by_key(|(seat, _)| *seat);
        Seating::Ready(occupants.into_iter().map(|(_, occupant)| occupant).collect())
    }
}
