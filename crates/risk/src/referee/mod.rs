//! Risk under the arbiter's referee: its [`Table`], and the messages that its seats get and give.

mod diplomacy;
mod mailbox;
mod message;
mod readers;
mod table;
pub(crate) mod talk;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;
use std::time::Duration;

pub use arbiter_referee::{
    Entrant, Exchange, Fault, FaultKind, GameKey, GameResult, Params, SeatResult, TimeControl,
    TruceCounts,
};

pub(crate) use diplomacy::Talk;
pub use diplomacy::{Diplomacy, Truce};
pub use mailbox::EventCodec;
pub use message::{GameEnd, GameStart, Prompt, Reply};
pub use table::Table;

use crate::risk::{Event, Game, Order, Rejection, Seat};

/// What a bot chose to do.
pub type Choice = arbiter_referee::Choice<Order, Rejection>;
/// What was done in a step.
pub type Action = arbiter_referee::Action<Order>;
/// An order or a forfeit, and what came of it.
pub type Step = arbiter_referee::Step<Order, Event>;
/// A reply that had a note or was rejected, or one request to a language model.
pub type Remark = arbiter_referee::Remark<Order, Rejection>;

/// [`arbiter_referee::Referee`] for Risk. It is a type of its own so that its code is compiled here,
/// where it is optimised, and not by each caller.
#[derive(Clone)]
pub struct Referee(arbiter_referee::Referee<Table>);

impl Referee {
    /// Sets the game up, and returns what happened in doing so.
    pub fn new(
        game: Arc<Game>,
        key: GameKey,
        lineup: Vec<Entrant>,
        time_control: Option<TimeControl>,
    ) -> (Self, Vec<Event>) {
        let (table, opening) = Table::new(game, key, lineup, time_control);
        (Self::resume(table), opening)
    }

    /// Takes up the game at `table`, which has no prompt open.
    pub(crate) fn resume(table: Table) -> Self {
        Self(arbiter_referee::Referee::new(table))
    }

    /// The game.
    pub fn table(&self) -> &Table {
        self.0.table()
    }

    /// For changing what seats are told.
    pub fn table_mut(&mut self) -> &mut Table {
        self.0.table_mut()
    }

    /// The prompt that awaits a reply, or `None` once the game is over.
    pub fn prompt(&self) -> Option<&Prompt> {
        self.table().prompt()
    }

    fn asked_seat(&self) -> Option<Seat> {
        self.prompt().map(|prompt| prompt.view.seat)
    }

    /// Takes the reply to the open prompt.
    pub fn answer(&mut self, reply: Reply, elapsed: Duration) {
        if let Some(seat) = self.asked_seat() {
            self.0.answer(seat, reply.into(), elapsed);
        }
    }

    pub(crate) fn apply(&mut self, order: Order) -> Result<(), Rejection> {
        self.0.apply(order)
    }

    /// The open prompt was not answered in time.
    pub fn time_out(&mut self, elapsed: Duration) {
        if let Some(seat) = self.asked_seat() {
            self.0.time_out(seat, elapsed);
        }
    }

    /// Forfeits seats at one moment.
    pub fn forfeit(&mut self, faults: Vec<(Seat, Fault)>) {
        self.0.forfeit(faults);
    }

    /// Keeps what the deciding seat's language model was asked, and its answer.
    pub fn log_exchange(&mut self, exchange: Exchange) {
        if let Some(seat) = self.asked_seat() {
            self.0.log_exchange(seat, exchange);
        }
    }

    /// Keeps no steps from now on, for a game that gets no replay.
    pub fn spare_steps(&mut self) {
        self.0.spare_steps();
    }

    /// The steps since the last call, for the replay.
    pub fn take_steps(&mut self) -> impl Iterator<Item = Step> {
        self.0.take_steps()
    }

    /// By seat: its notes, transcript and rejected orders.
    pub fn into_remarks(self) -> Vec<Vec<Remark>> {
        self.0.into_remarks()
    }
}
