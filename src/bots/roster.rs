//! The bots of one tournament, and finding them seats.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use super::{GameInbox, Launched, Link, LinkSeat};
use crate::house;
use crate::referee::{Fault, FaultKind};
use crate::risk::Seat;

/// What plays for one entry.
#[derive(Clone, Debug)]
pub(crate) enum Player {
    House(house::Kind),
    Launched(Arc<Launched>),
    /// A link for each seat that the bot may have in one game.
    Remote(Vec<Arc<Link>>),
    /// It is not there at all, for this reason.
    Withdrawn(String),
}

/// Who sits in one seat of one game.
#[derive(Debug)]
pub(crate) enum Occupant {
    House(house::Kind),
    Link(LinkSeat),
    /// Nobody came, so the seat forfeits at once.
    Empty(Fault),
}

/// Whether a line-up can play now.
#[derive(Debug)]
pub(crate) enum Seating {
    Ready(Vec<Occupant>),
    /// Some bot is busy or starting.
    Later,
    /// This entry cannot be expected, for this reason.
    Missing(usize, String),
    /// Something has run out through no fault of these bots, as this says.
    Exhausted(String),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    /// By entry.
    pub bots: Vec<(String, Player)>,
    /// On the links' clock. It is kept here, since other tournaments may share the links.
    excused_until: Arc<Mutex<Duration>>,
}

/// What a seat will get once the whole line-up is known to be free.
enum Choice {
    House(house::Kind),
    Link(Arc<Link>),
    Empty(String),
}

/// Held while a table is seated, since a bot may be in several tournaments and has only so much room.
pub(crate) fn lock_seating() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock()
}

impl Roster {
    pub(crate) fn new(bots: Vec<(String, Player)>) -> Self {
        Self { bots, ..Self::default() }
    }

    /// Counts every bot's absence from `now`, in this roster and its clones.
    pub(crate) fn excuse_absence(&self, now: Duration) {
        *self.excused_until.lock() = now;
    }

    fn is_absent(&self, link: &Link) -> bool {
        let excused_until = *self.excused_until.lock();
        link.is_absent(excused_until)
    }

    pub(crate) fn name(&self, entry: usize) -> &str {
        self.bots.get(entry).map_or("an unknown bot", |(name, _)| name)
    }

    pub(crate) fn is_withdrawn(&self, entry: usize) -> bool {
        matches!(self.bots.get(entry), Some((_, Player::Withdrawn(_))))
    }

    /// Whether it is launched here, and keeps failing to start.
    pub(crate) fn has_failed(&self, entry: usize) -> bool {
        matches!(self.bots.get(entry), Some((_, Player::Launched(bot))) if bot.given_up().is_some())
    }

    /// Whether any game that it is in would have to wait for it.
    pub(crate) fn is_busy(&self, entry: usize) -> bool {
        let links = match self.bots.get(entry) {
            Some((_, Player::Launched(bot))) if bot.given_up().is_none() => bot.links(1),
            Some((_, Player::Remote(links))) if !links.iter().any(|link| self.is_absent(link)) => {
                links.clone()
            }
            _ => return false,
        };
        least_busy(links, &[]).is_none()
    }

    /// Seats the whole line-up or none of it. A bot with several seats has a link for each, so
    /// that none sees another's cards. A missing bot's seat is left empty if `forfeit_missing`.
    pub(crate) fn seat(
        &self,
        lineup: &[usize],
        inbox: &Arc<GameInbox>,
        forfeit_missing: bool,
    ) -> Seating {
        let seats: SmallVec<[_; 6]> =
            Seat::first(lineup.len()).zip(lineup.iter().copied()).collect();
        self.seat_some(&seats, inbox, forfeit_missing)
    }

    /// As [`Roster::seat`], for the entries in some of a game's seats.
    pub(crate) fn seat_some(
        &self,
        lineup: &[(Seat, usize)],
        inbox: &Arc<GameInbox>,
        forfeit_missing: bool,
    ) -> Seating {
        let mut choices: Vec<Choice> = Vec::with_capacity(lineup.len());
        let (mut must_wait, _turn) = (false, lock_seating());
        for &(_, entry) in lineup {
            let seats = lineup.iter().filter(|(_, other)| *other == entry).count();
            let links = match self.bots.get(entry).map(|(_, player)| player) {
                Some(&Player::House(kind)) => {
                    choices.push(Choice::House(kind));
                    continue;
                }
                Some(Player::Launched(bot)) => match bot.given_up() {
                    None => Ok(bot.links(seats)),
                    Some(error) if error.is_exhaustion => {
                        let name = self.name(entry);
                        return Seating::Exhausted(format!(
                            "{name} could not be started again: {}",
                            error.cause
                        ));
                    }
                    Some(error) => Err(format!("it keeps failing to start: {}", error.cause)),
                },
                Some(Player::Remote(links))
                    if links.iter().filter(|link| !self.is_absent(link)).count() >= seats =>
                {
                    Ok(links.clone())
                }
                Some(Player::Remote(links)) if (1..seats).contains(&links.len()) => {
                    return Seating::Exhausted(format!(
                        "with fewer bots left, {} now needs {seats} connections, one for each of \
                         its seats; the same command with this --out asks for them and goes on",
                        self.name(entry)
                    ));
                }
                Some(Player::Remote(_)) => Err("it was not connected, or not reading".into()),
                Some(Player::Withdrawn(reason)) => Err(reason.clone()),
                None => Err("it is not entered".into()),
            };
            match links {
                Ok(links) => match least_busy(links, &choices) {
                    Some(link) => choices.push(Choice::Link(link)),
                    None => must_wait = true,
                },
                Err(reason) if forfeit_missing => choices.push(Choice::Empty(reason)),
                Err(reason) => return Seating::Missing(entry, reason),
            }
        }
        if must_wait {
            return Seating::Later;
        }
        let occupant = |(seat, choice)| match choice {
            Choice::House(kind) => Some(Occupant::House(kind)),
            Choice::Link(link) => link.offer_seat(inbox, seat).map(Occupant::Link),
            Choice::Empty(reason) => Some(Occupant::Empty(Fault::new(FaultKind::Crash, reason))),
        };
        let occupants: Option<_> =
            lineup.iter().map(|(seat, _)| *seat).zip(choices).map(occupant).collect();
        occupants.map(Seating::Ready).unwrap_or_else(|| {
            // PendingInput of the seats that were given back must not reach the next game to use `inbox`.
            inbox.try_take();
            Seating::Later
        })
    }
}

/// A link may have as many seats at one table as it is listed in `links`.
fn least_busy(mut links: Vec<Arc<Link>>, taken: &[Choice]) -> Option<Arc<Link>> {
    for choice in taken {
        if let Choice::Link(seated) = choice
            && let Some(at) = links.iter().position(|link| Arc::ptr_eq(link, seated))
        {
            links.remove(at);
        }
    }
    let free = links.into_iter().filter_map(|link| Some((link.load()?, link)));
    free.min_by_key(|(load, _)| *load).map(|(_, link)| link)
}
