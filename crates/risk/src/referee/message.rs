//! What the referee and a seat say to each other.

use std::sync::Arc;
use std::time::Duration;

use arbiter_referee::Answer;

use super::{Choice, Diplomacy, Fault, Params, Table, Talk, TimeControl};
use crate::risk::{Attack, Event, Game, Legal, Order, Outcome, Rejection, Seat, View};

/// A bot has a seat in a new game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameStart {
    /// The map, rules and mission piles.
    pub game: Arc<Game>,
    /// The bot's seat.
    pub seat: Seat,
    /// `None` if there is no clock.
    pub time_control: Option<TimeControl>,
    /// A seed for the bot's own randomness. Use it, and a seeded tournament repeats.
    pub seed: u32,
    /// The hash of the game's key, which the replay reveals.
    pub key_hash: [u8; 32],
    /// By seat: the bots' names, under the option `reveal_names` alone.
    pub names: Vec<String>,
    /// This game's values of the parameters in the bot's `bot.toml`.
    pub params: Params,
}

impl GameStart {
    /// With no clock, no key and the seed 0.
    pub(crate) fn blank(game: Arc<Game>, seat: Seat) -> Self {
        let params = Params::default();
        Self {
            game,
            seat,
            time_control: None,
            seed: 0,
            key_hash: [0; 32],
            names: Vec::new(),
            params,
        }
    }
}

/// A decision to make.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prompt {
    /// Counts this seat's prompts, from 0.
    pub decision_id: u32,
    /// What is on the seat's clock, if there is one.
    pub time_left: Option<Duration>,
    /// The position.
    pub view: View,
    /// The orders that would be accepted.
    pub legal: Legal,
    /// What happened since the last prompt that this seat answered.
    pub events: Vec<Event>,
    /// How many older events were left out, because there were too many.
    pub events_skipped: u32,
    /// Why the last order was refused, if this is the same decision again.
    pub rejection: Option<Rejection>,
    /// The seat's truces and offers, under the option `talk` alone.
    pub diplomacy: Option<Diplomacy>,
    /// Those that follow `events`, after [`Table::encode_events`].
    pub(crate) encoded_events: Vec<u8>,
}

impl Prompt {
    /// The decision in this view, with no clock and no events.
    pub fn asking(view: View) -> Self {
        Self { legal: Legal::of(&view), ..Self::showing(view) }
    }

    /// An empty prompt, to be filled in.
    pub fn blank(game: Arc<Game>, seat: Seat) -> Self {
        Self::showing(View::blank(game, seat))
    }

    /// A prompt that has only this view, and so asks nothing.
    pub fn showing(view: View) -> Self {
        Self {
            decision_id: 0,
            time_left: None,
            view,
            legal: Legal::default(),
            events: Vec::new(),
            events_skipped: 0,
            rejection: None,
            diplomacy: None,
            encoded_events: Vec::new(),
        }
    }
}

/// An answer to a prompt. An [`Order`] or an [`Attack`] turns into one with `into()`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// Its order, or what it has in place of one.
    pub choice: Choice,
    /// For the replay, where only the seat's owner may read it.
    pub note: String,
    pub(crate) metrics: Vec<(String, f64)>,
    pub(crate) talk: Vec<Talk>,
}

impl Reply {
    /// Gives up this game.
    pub fn resign() -> Self {
        Choice::Resign.into()
    }

    /// Adds a note, which the replay keeps for the bot's owner.
    #[must_use]
    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Adds a named number, which the standings add up.
    #[must_use]
    pub fn with_metric(mut self, name: impl Into<String>, value: f64) -> Self {
        self.metrics.push((name.into(), value));
        self
    }

    /// A copy without the parts that are too large for the referee to keep.
    #[must_use]
    pub fn trimmed(&self) -> Self {
        let mut answer = Answer::from(self.clone());
        answer.trim();
        let Answer { choice, talk, note, metrics } = answer;
        Self { choice, note, metrics, talk }
    }

    /// The order, unless this is a resignation.
    pub fn order(&self) -> Option<&Order> {
        match &self.choice {
            Choice::Order(order) => Some(order),
            Choice::Resign | Choice::Malformed(_) => None,
        }
    }
}

impl From<Reply> for Answer<Table> {
    fn from(Reply { choice, note, metrics, talk }: Reply) -> Self {
        Self { choice, talk, note, metrics }
    }
}

impl From<Choice> for Reply {
    fn from(choice: Choice) -> Self {
        Self { choice, note: String::new(), metrics: Vec::new(), talk: Vec::new() }
    }
}

impl From<Order> for Reply {
    fn from(order: Order) -> Self {
        Choice::Order(order).into()
    }
}

impl From<Attack> for Reply {
    fn from(attack: Attack) -> Self {
        Order::Attack(attack).into()
    }
}

/// A game is over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameEnd {
    /// `None` if the arbiter abandoned the game, which then counts for nobody.
    pub outcome: Option<Outcome>,
    /// The last position.
    pub view: View,
    /// What happened since the last prompt that this seat answered, until it left the game.
    pub events: Vec<Event>,
    /// How many older events were left out, because there were too many.
    pub events_skipped: u32,
    /// Why this seat forfeited, if it did.
    pub fault: Option<Fault>,
}

impl GameEnd {
    /// The end of a game that is given up at `view`.
    pub fn abandoned(view: View) -> Self {
        Self { outcome: None, view, events: Vec::new(), events_skipped: 0, fault: None }
    }
}
