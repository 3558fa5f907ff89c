//! Games, as the rest of the arbiter knows them. Only this layer knows whether one is Risk, or an
//! outside game, whose rules are in another process.
//!
//! A [`Rulebook`] says which game a tournament is of. Its [`GameFactory`] makes each [`Game`], which
//! gives its seats a [`Start`], [`Prompt`]s and an [`End`], and takes [`Input`].

mod factory;
mod house;
mod message;
mod outside;
mod planner;
mod relay;
mod replay;
mod request;
mod risk;
mod rulebook;
mod sample;
mod suite;
mod viewer;

use std::time::Duration;

use arbiter_referee::{
    Entrant, Exchange, Fault, GameKey, GameResult, Scoresheet, Seat, TimeControl,
};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) use factory::GameFactory;
pub(crate) use house::{HouseBot, HouseMind};
pub(crate) use message::{End, OwnedPrompt, Prompt, Reply, Start};
pub(crate) use outside::{GameCheck, GameCode, GameProcess, ProcessFailure, end_of_error, excerpt};
pub(crate) use planner::{Next, Planner, Question};
pub(crate) use relay::{Relay, play_at};
pub(crate) use replay::{Messages, RecordedExchange, Replay, SharedReplay, spill_into};
pub(crate) use request::{Request, SentReply};
pub(crate) use risk::{Origin, PROMPT_VERSION, SEATS};
pub(crate) use rulebook::Rulebook;
pub(crate) use sample::PromptSample;
pub(crate) use suite::Suite;
pub(crate) use viewer::{HumanSeat, Snapshot, Timeline};

/// One game under way, with its referee and its replay so far. It reads no clock, and only
/// [`Self::get_ruling`] does I/O.
#[async_trait]
pub(crate) trait Game: Send {
    /// The seats' clocks and faults.
    fn scoresheet(&self) -> &Scoresheet;

    fn start(&self, seat: Seat) -> Start;

    /// The seats whose prompts await a reply. With none, the game is over or awaits a ruling.
    fn asked(&self) -> SmallVec<[Seat; 6]>;

    fn prompt(&self, seat: Seat) -> Option<Prompt<'_>>;

    /// If it goes on from a position in the middle of a turn: that turn's earlier prompts.
    fn turn_so_far(&self) -> Vec<Prompt<'_>> {
        Vec::new()
    }

    /// Before the game is over, this says that it is abandoned.
    fn end(&self, seat: Seat) -> End;

    /// Takes what has come of the prompt of `seat`. Forfeits name their own seats.
    fn apply(&mut self, seat: Seat, input: Input);

    /// Whether it can take no input until its code has said what follows.
    fn awaits_ruling(&self) -> bool {
        false
    }

    async fn get_ruling(&mut self) -> Result<(), Trouble> {
        Ok(())
    }

    /// Call it before the first ruling.
    fn set_attention(&mut self, seat: Seat, attention: Attention);

    /// From now on, nothing is done with this seat's prompts but to encode them.
    fn prepare_to_send(&mut self, _seat: Seat) {}

    /// What a seat that is waiting has seen since it was last told, if anything, as a prompt that
    /// asks nothing.
    fn take_update(&mut self, seat: Seat) -> Option<OwnedPrompt>;

    /// Puts the open prompt's news aside, since its seat will not be sent that prompt.
    fn hold_news(&mut self) {}

    /// Adds all the news that was put aside to each seat's next prompt.
    fn release_news(&mut self) {}

    /// Whether spectators may follow it before it is over.
    fn can_be_watched(&self) -> bool;

    fn snapshot(&self) -> Option<Snapshot>;

    /// `None` until the game is over.
    fn result(&self) -> Option<GameResult>;

    /// Completes the record of a game that is over. `None` if it cannot count.
    async fn finish(self: Box<Self>, result: GameResult) -> Option<Played>;
}

/// Something of which each kind of game has its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Kind<R, O> {
    Risk(R),
    Outside(O),
}

impl<R, O> Kind<R, O> {
    fn as_ref(&self) -> Kind<&R, &O> {
        match self {
            Self::Risk(risk) => Kind::Risk(risk),
            Self::Outside(outside) => Kind::Outside(outside),
        }
    }

    fn risk(self) -> Option<R> {
        if let Self::Risk(risk) = self { Some(risk) } else { None }
    }

    fn outside(self) -> Option<O> {
        if let Self::Outside(outside) = self { Some(outside) } else { None }
    }
}

/// Why a game's code gave no ruling.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Trouble {
    #[error("{0:#}")]
    CannotStart(#[from] anyhow::Error),
    #[error("{}", .0.cause)]
    Breakdown(Breakdown),
}

/// A game's code has failed in this game, again and again.
#[derive(Debug)]
pub(crate) struct Breakdown {
    pub cause: String,
    /// The actions that it was given last.
    pub last_moves: Vec<(Seat, String)>,
    /// The seat without whose action it would have gone on, if there is just one.
    pub provoked_by: Option<Seat>,
}

/// All that sets one game of a tournament apart.
pub(crate) struct NewGame {
    pub number: u32,
    /// Which of the rulebook's maps it is on.
    pub map: usize,
    pub key: GameKey,
    /// By seat.
    pub lineup: Vec<Entrant>,
    pub time_control: Option<TimeControl>,
    pub keeps_replay: bool,
    /// The seat whose luck is worked out once the game is over.
    pub seat_with_luck: Option<Seat>,
}

/// What moves a game on. A duration is the time to charge the seat that was asked.
pub(crate) enum Input {
    Answer(Reply, Duration),
    TimeOut(Duration),
    Forfeit(Vec<(Seat, Fault)>),
    /// A model's answer, which is paid for before it leads to any order.
    Exchange(Box<Exchange>),
}

/// For how long a seat is told what happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Attention {
    /// It reads only positions, so its news is not collected.
    Never,
    #[default]
    WhilePlaying,
    /// It is told between its turns too, and stays to watch after leaving the game.
    Always,
}

pub(crate) struct Played {
    pub result: GameResult,
    pub replay: Option<Vec<u8>>,
}

/// What an agent is told of a game before it has a seat.
pub(crate) struct AgentGuide {
    pub game: &'static str,
    /// The JSON schema of a plan.
    pub plan_schema: fn() -> serde_json::Value,
    /// Says why something is no plan, if it is none.
    pub check_plan: fn(serde_json::Value) -> Result<(), String>,
    pub aids: &'static [Aid],
}

/// A tool that helps an agent to think, and changes nothing.
pub(crate) struct Aid {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: fn() -> serde_json::Value,
    pub run: fn(serde_json::Value) -> Result<String, String>,
}
