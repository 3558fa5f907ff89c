//! What a referee needs of a game.

use std::fmt::Display;

use crate::{Scoresheet, Seat};

/// What a table does with an order that it does not refuse.
pub enum Taken {
    /// It has carried it out. This is a notice for the bot's author, if there is anything to tell.
    Played(Option<String>),
    /// It has yet to judge it, perhaps together with other seats' orders.
    Held,
}

/// One game under way. It knows the rules and who may see what, and makes no rulings on bots.
pub trait Table {
    /// What a seat may do.
    type Order;
    /// What a seat may say with an order.
    type Talk;
    /// What happens, secrets included.
    type Event;
    /// Why an order is refused.
    type Rejection: Clone + Display;

    /// The seats' clocks, faults and totals.
    fn scoresheet(&self) -> &Scoresheet;

    /// The same, for the referee to write on.
    fn scoresheet_mut(&mut self) -> &mut Scoresheet;

    /// The first seat that is to decide, or `None` once the game is over.
    fn deciding(&self) -> Option<Seat>;

    /// A seat that is to decide, and has neither an open prompt nor an order that is held.
    fn unasked(&self) -> Option<Seat>;

    /// Whether the seat is still in the game, and has not forfeited.
    fn is_playing(&self, seat: Seat) -> bool;

    /// How many orders have been carried out.
    fn decisions(&self) -> u32;

    /// Opens a prompt for a seat that is to decide, with why its last try was refused.
    fn ask(&mut self, seat: Seat, rejection: Option<Self::Rejection>);

    /// Whether the seat has an open prompt.
    fn is_asking(&self, seat: Seat) -> bool;

    /// Closes the seat's open prompt, which it has read.
    fn mark_answered(&mut self, seat: Seat);

    /// Takes the order of a seat that is to decide. One that is refused changes nothing.
    fn play(
        &mut self,
        seat: Seat,
        order: &Self::Order,
        talk: &[Self::Talk],
    ) -> Result<Taken, Self::Rejection>;

    /// Carries out a plain order for a seat that has forfeited or used up its tries, and returns it.
    /// `None` if the rules have no such thing, and the seat must forfeit.
    fn fall_back(&mut self, seat: Seat) -> Option<Self::Order>;

    /// Takes seats out of the game, and closes the prompts that can no longer be answered.
    fn forfeit(&mut self, seats: &[Seat]);

    /// What the last order or forfeit brought about.
    fn take_events(&mut self) -> Vec<Self::Event>;

    /// Whether a refused order is too large to keep for its author.
    fn is_oversized(order: &Self::Order) -> bool;
}
