//! What a referee needs of a game.

use std::fmt::Display;

use crate::{Scoresheet, Seat};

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

    /// The seat that is to decide, or `None` once the game is over.
    fn deciding(&self) -> Option<Seat>;

    /// Whether the seat is still in the game, and has not forfeited.
    fn is_playing(&self, seat: Seat) -> bool;

    /// How many orders have been carried out.
    fn decisions(&self) -> u32;

    /// Opens a prompt for the seat that is to decide, with why its last try was refused.
    fn ask(&mut self, rejection: Option<Self::Rejection>);

    /// Whether a prompt is open.
    fn is_asking(&self) -> bool;

    /// Closes the open prompt, which its seat has read.
    fn mark_answered(&mut self);

    /// Carries out the deciding seat's order. One that is refused changes nothing. Returns a notice
    /// for the bot's author, if there is anything to tell.
    fn play(
        &mut self,
        order: &Self::Order,
        talk: &[Self::Talk],
    ) -> Result<Option<String>, Self::Rejection>;

    /// Carries out a plain order for a seat that cannot give one, and returns it.
    fn fall_back(&mut self, seat: Seat) -> Self::Order;

    /// Whether a seat that has used up its tries loses only that decision, and not the game.
    fn is_lenient(&self) -> bool;

    /// Takes seats out of the game, and closes the prompt if it can no longer be answered.
    fn forfeit(&mut self, seats: &[Seat]);

    /// What the last order or forfeit brought about.
    fn events(&self) -> Vec<Self::Event>;

    /// Whether a refused order is too large to keep for its author.
    fn is_oversized(order: &Self::Order) -> bool;
}
