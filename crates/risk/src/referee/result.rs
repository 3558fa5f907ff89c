//! What a game leaves behind: its steps, its faults and its result.

use std::collections::BTreeMap;
use std::time::Duration;

use super::TruceCounts;
use crate::risk::{Ending, Event, Order, Rejection, Seat, is_win};

/// The bot in a seat.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entrant {
    /// Its name in the standings.
    pub name: String,
    /// Whether it is asked for its defence dice.
    pub chooses_defence: bool,
    /// Whether it plays without a clock, as people and bots inside the arbiter do.
    pub untimed: bool,
    /// The hash of its code, or else the version that it gave. Empty if neither is known.
    pub version: String,
}

impl Entrant {
    /// A bot that has a clock, and always defends with the most dice.
    #[doc(hidden)]
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), chooses_defence: false, untimed: false, version: String::new() }
    }
}

/// An order or a forfeit, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The seat that was to decide.
    pub seat: Seat,
    /// What was done.
    pub action: Action,
    /// What happened, secrets included.
    pub events: Vec<Event>,
    /// The time that `seat` was charged, rejected tries included.
    pub charged: Duration,
}

impl Step {
    /// A replay keeps whole microseconds, and what is charged must be what is kept.
    pub(super) fn as_recorded(elapsed: Duration) -> Duration {
        Duration::new(elapsed.as_secs(), elapsed.subsec_micros() * 1000)
    }
}

/// What was done in a step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// The seat's bot gave this order.
    Order(Order),
    /// The arbiter gave this order, for a seat that could not.
    Fallback(Order),
    /// These seats forfeited.
    Forfeit(Vec<Seat>),
}

impl Action {
    /// The order, whoever gave it.
    pub fn order(&self) -> Option<&Order> {
        match self {
            Self::Order(order) | Self::Fallback(order) => Some(order),
            Self::Forfeit(_) => None,
        }
    }
}

/// A reply that had a note, or was rejected, or both; or else one request to a language model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The decision of the game, from 1, that it answered.
    pub decision: u32,
    /// The bot's note.
    pub note: String,
    /// Why the order was refused, if it was.
    pub rejection: Option<Rejection>,
    /// The refused order, if it could be read.
    pub order: Option<Order>,
    /// What a built-in language model was asked at this decision, and what it answered.
    pub exchange: Option<Box<Exchange>>,
}

/// One request to a language model, and its answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchange {
    /// The system prompt. Only a seat's first exchange has it, since it never changes.
    pub instructions: String,
    /// The message that followed the system prompt.
    pub request: String,
    /// As much of the model's reasoning as its provider showed.
    pub reasoning: String,
    /// The model's answer, as it came.
    pub answer: String,
    /// Whether the answer ended at the token limit.
    pub cut_off: bool,
    /// The provider's own name for the model.
    pub model: String,
    /// The tokens in the request, cached ones included.
    pub input_tokens: u32,
    /// How many of those the provider read from its cache.
    pub cached_tokens: u32,
    /// The tokens in the answer and its reasoning.
    pub output_tokens: u32,
    /// In millionths of a dollar. `None` if the price is unknown.
    pub microdollars: Option<u32>,
    /// How long the answer took, without any tries that the provider failed.
    pub millis: u32,
}

/// The kinds of fault.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    /// The bot's process or connection ended.
    Crash,
    /// Its clock ran out.
    Timeout,
    /// It sent three illegal orders at one decision, or something that is not the protocol.
    Illegal,
    /// It gave up.
    Resigned,
}

/// Why a seat forfeited.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kind.
    pub kind: FaultKind,
    /// The cause, for people.
    pub detail: String,
}

impl Fault {
    const MAX_DETAIL_BYTES: usize = 1000;

    #[doc(hidden)]
    pub fn new(kind: FaultKind, detail: impl AsRef<str>) -> Self {
        let detail = detail.as_ref();
        Self {
            kind,
            detail: detail[..detail.floor_char_boundary(Self::MAX_DETAIL_BYTES)].to_owned(),
        }
    }
}

/// How a game came out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GameResult {
    /// How it ended.
    pub ending: Ending,
    /// The last round that was begun.
    pub rounds: u32,
    /// How many orders were carried out.
    pub decisions: u32,
    /// By seat.
    pub seats: Vec<SeatResult>,
}

impl GameResult {
    #[doc(hidden)]
    pub fn new(ending: Ending, rounds: u32, decisions: u32, seats: Vec<SeatResult>) -> Self {
        Self { ending, rounds, decisions, seats }
    }

    /// By seat: its place.
    pub fn places(&self) -> Vec<u32> {
        self.seats.iter().map(|seat| seat.place).collect()
    }

    /// By seat: its place, unless every seat forfeited. Such a game is nobody's win.
    #[doc(hidden)]
    pub fn rated_places(&self) -> Option<Vec<u32>> {
        self.seats.iter().any(SeatResult::has_won).then(|| self.places())
    }

    /// The share of a win that the seat at this index has: 1 unless it is shared, or 0.
    #[doc(hidden)]
    pub fn win_share(&self, seat: usize) -> f64 {
        let winners = self.seats.iter().filter(|seat| seat.has_won()).count();
        if self.seats[seat].has_won() { 1.0 / winners as f64 } else { 0.0 }
    }
}

/// How a game came out for one seat.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SeatResult {
    /// From 1. Equal seats share a place.
    pub place: u32,
    /// Why it forfeited, if it did.
    pub fault: Option<Fault>,
    /// The decision of the game, from 1, that was open when it forfeited; otherwise 0.
    pub fault_decision: u32,
    /// How many of its bot's orders were carried out.
    pub decisions: u32,
    /// All the time that it was charged.
    pub time: Duration,
    /// For a remote bot, the round trip that was taken off each decision.
    pub lag: Duration,
    /// The armies that its rolls destroyed, less the number to expect of those rolls.
    pub luck: f64,
    /// The variance of `luck` under fair dice.
    pub luck_variance: f64,
    /// The sums of its replies' named numbers.
    pub metrics: BTreeMap<String, f64>,
    /// Its truces, under the option `talk`.
    pub truces: TruceCounts,
    /// The chance to win that luck gave it, if that was worked out.
    #[doc(hidden)]
    pub win_luck: f64,
}

impl SeatResult {
    #[doc(hidden)]
    pub fn has_won(&self) -> bool {
        is_win(self.place, self.fault.is_some())
    }
}
