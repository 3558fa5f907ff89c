//! The kinds of seat. Each has a [`Player`], which is one bot for a whole run, and an [`Occupant`],
//! which is that bot in one seat of one game.

mod absent;
mod hosted;
mod house;
mod launched;
mod linked;
mod lobby;
pub(crate) mod mcp;
mod model;
mod person;
mod planning;
mod port;
mod remote;
mod roster;
mod seat_links;
mod sitting;
mod slots;

use std::future::poll_fn;
use std::path::PathBuf;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use anyhow::{Result, bail};
use arbiter_referee::{Exchange, Fault, Params, Seat, SeatResult};
use async_trait::async_trait;
use tokio::sync::{OnceCell, OwnedSemaphorePermit};

pub(crate) use absent::Withdrawn;
pub(crate) use hosted::{HostedBot, HostedBots};
pub(crate) use launched::{Launcher, StartError};
pub(crate) use linked::Linked;
pub(crate) use lobby::{Lobby, Players};
pub(crate) use remote::{OneVersion, Remote};
pub(crate) use roster::{Roster, Seating};
pub(crate) use seat_links::SeatLinks;
pub(crate) use sitting::Sitting;
pub(crate) use slots::{Access, Slots};

use crate::game::{Attention, End, HouseBot, Input, Prompt, Reply, Start};
use crate::link::{GameInbox, Mail};
use crate::spec::{BotKind, BotSettings};
use crate::store::TournamentId;

/// Starts a bot that may have this many seats in one game.
async fn start(lobby: &Lobby, bot: &BotSettings, seats: usize) -> Result<Arc<dyn Player>> {
    Ok(match &bot.kind {
        BotKind::House(kind) => Arc::new(*kind),
        BotKind::HouseProcess(_) | BotKind::Program(_) => {
            launched::start(lobby, bot, seats).await?
        }
        BotKind::Remote => remote::invite(lobby, bot, seats).await?,
        BotKind::Human => person::invite(lobby, bot, seats).await?,
        BotKind::Model(settings) => model::start(lobby, bot, settings)?,
        BotKind::Hosted { .. } => bail!("it is a submission, which needs `serve --sandbox`"),
        BotKind::Agent {} => bail!("only `arbiter mcp` has one"),
    })
}

/// What plays for one entry.
pub(crate) trait Player: Send + Sync {
    /// Whether it can take this many seats in one game now.
    fn room(self: Arc<Self>, _seats: usize) -> Room {
        Room::Ready
    }

    /// Takes all these seats, unless it has lost its room. No occupant sees another's secrets.
    fn sit(
        self: Arc<Self>,
        seats: &[Seat],
        inbox: &Arc<GameInbox>,
    ) -> Option<Vec<Box<dyn Occupant>>>;

    /// Sees to it that it will have room for these seats, even if none of its games ends.
    fn make_room(self: Arc<Self>, _seats: usize) -> Result<()> {
        Ok(())
    }

    /// Whether it has asked to choose its defence dice.
    fn chooses_defence(&self) -> bool {
        false
    }

    /// The file that has what it prints.
    fn log(&self) -> Option<PathBuf> {
        None
    }

    /// Which house bot it is, if it is one.
    fn house_bot(&self) -> Option<HouseBot> {
        None
    }
}

pub(crate) enum Room {
    Ready,
    /// It is busy or starting.
    Later,
    /// It cannot be expected to play, for this reason.
    Missing(Absence, String),
    /// Something has run out through no fault of its own, as this says.
    Exhausted(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Absence {
    Withdrawn,
    /// It keeps failing to start on this machine.
    Failed,
    /// It is not connected, and may come back.
    Away,
}

/// Who is in one seat of one game. Only `arrive`, `recall` and `leave` may wait.
#[async_trait]
pub(crate) trait Occupant: Send {
    /// Gets ready to play. An error is the machine's, and no bot's loss.
    async fn arrive(&mut self, _arrival: &Arrival<'_>) -> Result<()> {
        Ok(())
    }

    fn manner(&self) -> Manner;

    /// Gives its parameters other values for this game.
    fn set_params(&mut self, _params: &Params) {}

    /// This comes before any prompt.
    fn start(&mut self, start: &Start);

    /// Its reply and the time that it took, if it has one at once. If not, see [`hear`].
    fn ask(&mut self, prompt: Prompt, allowance: Option<Duration>) -> Option<(Reply, Duration)>;

    /// What has come of the open prompt, unless that goes through the game's inbox.
    fn poll_input(&mut self, _: &mut Context<'_>) -> Poll<Result<Input>> {
        Poll::Pending
    }

    /// Is given back the exchange that it gave for this prompt, in this run or an earlier one.
    fn take_exchange(&mut self, _prompt: Prompt, _exchange: &Exchange) {}

    /// Goes through a prompt of an earlier run, so as to be as it was then. If it cannot, it
    /// returns false, and is told the game so far with its next prompt.
    async fn recall(&mut self, _prompt: Prompt<'_>) -> bool {
        false
    }

    /// Is told the news while another seat decides, if it pays [`Attention::Always`].
    fn tell(&mut self, _update: Prompt) {}

    /// It has come back on a new connection, perhaps with a prompt open.
    fn rejoin(&mut self, _start: &Start, _prompt: Option<Prompt>) {}

    /// Its seat has forfeited the tournament's game with this number.
    fn note_fault(&mut self, _game: u32, _result: &SeatResult) {}

    /// Adds to its seat's result what the game cannot know.
    fn complete(&self, _result: &mut SeatResult) {}

    fn end(&mut self, _end: &End) {}

    /// Gives back what it took on arriving.
    async fn leave(&mut self) {}
}

/// How an occupant is to be treated.
#[derive(Clone, Default)]
pub(crate) struct Manner {
    pub is_timed: bool,
    pub chooses_defence: bool,
    pub attention: Attention,
    /// Whether what it is told stays within the arbiter.
    pub tells_nobody: bool,
    pub is_person: bool,
    /// It encodes its prompts for another process, and reads nothing of their news.
    pub only_sends: bool,
    /// Why it forfeits at once, if it does.
    pub absence: Option<Fault>,
}

/// The game that occupants arrive at.
pub(crate) struct Arrival<'a> {
    pub inbox: &'a Arc<GameInbox>,
    pub tournament: Option<TournamentId>,
    pub number: u32,
    /// The game's share of the machine, if any of its occupants needs one.
    pub slot: &'a OnceCell<OwnedSemaphorePermit>,
}

/// What is heard while an occupant thinks.
pub(crate) enum Heard {
    Occupant(Seat, Input),
    Inbox(Mail),
}

/// Waits for the next news of the open prompts of the `asked` seats. `occupants` is by seat. Nothing
/// is lost if the wait is cancelled.
pub(crate) fn hear(
    occupants: &mut [Box<dyn Occupant>],
    asked: &[Seat],
    inbox: &GameInbox,
) -> impl Future<Output = Result<Heard>> {
    poll_fn(move |context| {
        if let Some(mail) = inbox.try_take_answer() {
            return Poll::Ready(Ok(Heard::Inbox(mail)));
        }
        // An answer that has been paid for comes before the game's being abandoned.
        for &seat in asked {
            if let Poll::Ready(input) = occupants[seat.index()].poll_input(context) {
                return Poll::Ready(input.map(|input| Heard::Occupant(seat, input)));
            }
        }
        inbox.poll_take(context).map(|mail| Ok(Heard::Inbox(mail)))
    })
}

/// An occupant for each of these seats, for a player that always has room.
fn each<O: Occupant + 'static>(
    seats: &[Seat],
    new: impl Fn(Seat) -> O,
) -> Option<Vec<Box<dyn Occupant>>> {
    Some(seats.iter().map(|&seat| Box::new(new(seat)) as _).collect())
}
