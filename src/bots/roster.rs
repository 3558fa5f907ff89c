//! The bots of one run, and finding them seats.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use super::{GameInbox, HostedBot, Launched, Link, Occupant};
use crate::agents::{ModelSeat, Planner};
use crate::house;
use crate::referee::{Entrant, Fault, FaultKind};
use crate::risk::Seat;
use crate::store::{BotId, EntryId};

/// What plays for one entry.
#[derive(Clone, Debug)]
pub(crate) enum Player {
    House(house::HouseBot),
    /// A model, or an agent.
    Model(Planner),
    Hosted(Arc<HostedBot>),
    Launched(Arc<Launched>),
    /// A link for each seat that the bot may have in one game.
    Remote(Vec<Arc<Link>>),
    /// It was not started, for this reason.
    Withdrawn(String),
}

impl Player {
    /// `None` if it has links, which may be busy.
    pub(crate) fn ready_occupant(&self) -> Option<Occupant> {
        match self {
            Self::House(kind) => Some(Occupant::house(*kind)),
            Self::Model(model) => Some(Occupant::Model(Box::new(ModelSeat::new(model.clone())))),
            Self::Hosted(bot) => Some(Occupant::Hosted(bot.clone())),
            Self::Launched(_) | Self::Remote(_) | Self::Withdrawn(_) => None,
        }
    }
}

/// Whether a line-up can play now.
pub(crate) enum Seating {
    Ready(Vec<Occupant>),
    /// Some bot is busy or starting.
    Later,
    /// This entry cannot be expected to play, for this reason.
    Missing(EntryId, String),
    /// Something has run out through no fault of these bots, as this says.
    Exhausted(String),
}

/// Why an entry has no links to play through.
enum Unavailable {
    Missing(String),
    Exhausted(String),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    /// By entry.
    bots: Vec<(BotId, Player)>,
    /// Absence before this time, on the links' clock, does not count. It is kept here and not in
    /// the links, which other tournaments may share.
    excused_until: Arc<Mutex<Duration>>,
}

/// Held while a line-up is seated, so that two tournaments cannot both take a bot's last place.
pub(crate) fn lock_seating() -> MutexGuard<'static, ()> {
    static SEATING: Mutex<()> = Mutex::new(());
    SEATING.lock()
}

impl Roster {
    pub(crate) fn new(bots: Vec<(BotId, Player)>) -> Self {
        Self { bots, ..Self::default() }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = EntryId> + use<> {
        EntryId::all(self.bots.len())
    }

    pub(crate) fn name(&self, entry: EntryId) -> &str {
        self.bots.get(entry.index()).map_or("an unknown bot", |(bot, _)| &bot.name)
    }

    /// As a replay has it.
    pub(crate) fn entrant(&self, entry: EntryId) -> Entrant {
        self.bots
            .get(entry.index())
            .map_or_else(|| Entrant::new(self.name(entry)), |(bot, _)| bot.into())
    }

    /// Whether it has asked to choose its defence dice.
    pub(crate) fn chooses_defence(&self, entry: EntryId) -> bool {
        self.links(entry, 1).is_ok_and(|links| links.iter().any(|link| link.chooses_defence()))
    }

    pub(crate) fn player(&self, entry: EntryId) -> Option<&Player> {
        self.bots.get(entry.index()).map(|(_, player)| player)
    }

    /// Counts every bot's absence from `now`, in this roster and its clones.
    pub(crate) fn excuse_absence(&self, now: Duration) {
        *self.excused_until.lock() = now;
    }

    fn is_absent(&self, link: &Link) -> bool {
        let excused_until = *self.excused_until.lock();
        link.is_absent(excused_until)
    }

    pub(crate) fn is_withdrawn(&self, entry: EntryId) -> bool {
        matches!(self.player(entry), Some(Player::Withdrawn(_)))
    }

    /// Whether it is launched here, and keeps failing to start.
    pub(crate) fn has_failed(&self, entry: EntryId) -> bool {
        matches!(self.player(entry), Some(Player::Launched(bot)) if bot.given_up().is_some())
    }

    /// Whether any game that it is in would have to wait for it.
    pub(crate) fn is_busy(&self, entry: EntryId) -> bool {
        let links = match self.player(entry) {
            Some(Player::Launched(bot)) if bot.given_up().is_none() => bot.links(1),
            Some(Player::Remote(links)) if !links.iter().any(|link| self.is_absent(link)) => {
                links.clone()
            }
            _ => return false,
        };
        least_busy(links, []).is_none()
    }

    /// Seats the whole line-up or none of it. A bot with several seats has a link for each, so
    /// that none sees another's cards. `forfeits` says whose seats forfeit if they are missing.
    pub(crate) fn seat(
        &self,
        lineup: &[EntryId],
        inbox: &Arc<GameInbox>,
        forfeits: impl Fn(EntryId) -> bool,
    ) -> Seating {
        let seats: SmallVec<[_; 6]> =
            Seat::first(lineup.len()).zip(lineup.iter().copied()).collect();
        self.seat_some(&seats, inbox, forfeits)
    }

    /// As [`Roster::seat`], for the entries in some of a game's seats.
    pub(crate) fn seat_some(
        &self,
        seats: &[(Seat, EntryId)],
        inbox: &Arc<GameInbox>,
        forfeits: impl Fn(EntryId) -> bool,
    ) -> Seating {
        let _seating = lock_seating();
        let mut occupants = Vec::with_capacity(seats.len());
        // Links get their seats only once the whole line-up is known to have room.
        let mut chosen: Vec<(usize, Arc<Link>)> = Vec::new();
        let mut must_wait = false;
        for (position, &(_, entry)) in seats.iter().enumerate() {
            if let Some(occupant) = self.player(entry).and_then(Player::ready_occupant) {
                occupants.push(occupant);
                continue;
            }
            let needed = seats.iter().filter(|(_, other)| *other == entry).count();
            match self.links(entry, needed) {
                Ok(links) => match least_busy(links, chosen.iter().map(|(_, link)| link)) {
                    Some(link) => chosen.push((position, link)),
                    None => must_wait = true,
                },
                Err(Unavailable::Missing(reason)) if forfeits(entry) => {
                    occupants.push(Occupant::Absent(Fault::new(FaultKind::Crash, reason)));
                }
                Err(Unavailable::Missing(reason)) => return Seating::Missing(entry, reason),
                Err(Unavailable::Exhausted(cause)) => return Seating::Exhausted(cause),
            }
        }
        if must_wait {
            return Seating::Later;
        }
        for (position, link) in chosen {
            let Some(seat) = link.offer_seat(inbox, seats[position].0) else {
                // Input about the seats that are given back must not reach the inbox's next game.
                drop(occupants);
                inbox.try_take();
                return Seating::Later;
            };
            occupants.insert(position, Occupant::Link(seat));
        }
        Seating::Ready(occupants)
    }

    /// The links of an entry that has `needed` seats in one game.
    fn links(&self, entry: EntryId, needed: usize) -> Result<Vec<Arc<Link>>, Unavailable> {
        let name = self.name(entry);
        match self.player(entry) {
            Some(Player::Launched(bot)) => match bot.given_up() {
                None => Ok(bot.links(needed)),
                Some(error) if !error.is_bots_fault => Err(Unavailable::Exhausted(format!(
                    "{name} could not be started again: {}",
                    error.cause
                ))),
                Some(error) => {
                    Err(Unavailable::Missing(format!("it keeps failing to start: {}", error.cause)))
                }
            },
            Some(Player::Remote(links)) => {
                let present = links.iter().filter(|link| !self.is_absent(link)).count();
                if present >= needed {
                    Ok(links.clone())
                } else if (1..needed).contains(&links.len()) {
                    Err(Unavailable::Exhausted(format!(
                        "with fewer bots left, {name} now needs {needed} connections, one for each \
                         of its seats; the same command with this --out asks for them and goes on"
                    )))
                } else {
                    Err(Unavailable::Missing("it was not connected, or not reading".into()))
                }
            }
            Some(Player::Withdrawn(reason)) => Err(Unavailable::Missing(reason.clone())),
            Some(Player::House(_) | Player::Model(_) | Player::Hosted(_)) | None => {
                Err(Unavailable::Missing("it is not entered".into()))
            }
        }
    }
}

/// The link with the fewest games, of those that have room. A link may have as many seats in one
/// game as it is listed in `links`, so each time that it is in `taken` uses one listing up.
fn least_busy<'a>(
    mut links: Vec<Arc<Link>>,
    taken: impl IntoIterator<Item = &'a Arc<Link>>,
) -> Option<Arc<Link>> {
    for taken in taken {
        if let Some(position) = links.iter().position(|link| Arc::ptr_eq(link, taken)) {
            links.remove(position);
        }
    }
    let with_room = links.into_iter().filter_map(|link| Some((link.load()?, link)));
    with_room.min_by_key(|(load, _)| *load).map(|(_, link)| link)
}
