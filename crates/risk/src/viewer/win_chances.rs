//! A finished game's win chances, as the page charts them. They come from every seat's secrets.

use serde::Serialize;

use crate::luck::{Chances, add_scaled};
use crate::replay::review::Review;
use crate::replay::{Mismatch, Replay};

/// Steps times territories. A larger game would keep its reader waiting for seconds.
const MAX_SIZE: usize = 1_500_000;
const SWINGS: usize = 6;
const LEAST_SWING: f32 = 0.05;

/// Chances, and changes in them, are in thousandths.
#[derive(Debug, Serialize)]
pub(super) struct WinChances {
    /// By seat, then by frame.
    seats: Vec<Vec<i32>>,
    /// The largest changes, in the order of the game.
    swings: Vec<Swing>,
    /// By seat.
    luck: Vec<Luck>,
}

#[derive(Debug, Serialize)]
struct Swing {
    /// The frame that it led to.
    frame: usize,
    /// The seat that decided, or that rolled or drew.
    seat: usize,
    change: i32,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Cause {
    Decision,
    Dice,
    Cards,
}

#[derive(Debug, Serialize)]
struct Luck {
    deal: i32,
    dice: i32,
    cards: i32,
}

/// Whether the game is small enough for its win chances to be worked out while a page waits.
pub fn can_estimate(replay: &Replay) -> bool {
    replay.steps.len() * replay.game.map().territories().len() <= MAX_SIZE
}

fn thousandths(chance: f32) -> i32 {
    (1000.0 * chance).round() as i32
}

impl WinChances {
    pub(super) fn of(replay: &Replay) -> Result<Self, Mismatch> {
        let mut review = Review::new(replay)?;
        let mut seats = vec![Vec::new(); replay.lineup.len()];
        let mut swings = Vec::new();
        let mut dice = Chances::default();
        let mut cards = Chances::default();
        for frame in 1.. {
            for (line, chance) in seats.iter_mut().zip(review.chances()) {
                line.push(thousandths(chance));
            }
            let Some(step) = review.advance()? else { break };
            add_scaled(&mut dice, step.dice, 1.0);
            add_scaled(&mut cards, step.cards, 1.0);
            let mover = step.before.turn();
            for (cause, seat, changes) in [
                (Cause::Decision, step.decider(), step.decision),
                (Cause::Dice, mover, step.dice),
                (Cause::Cards, mover, step.cards),
            ] {
                let change = changes[seat.index()];
                if change.abs() >= LEAST_SWING {
                    swings.push(Swing {
                        frame,
                        seat: seat.index(),
                        change: thousandths(change),
                        cause,
                    });
                }
            }
        }
        swings.sort_by_key(|swing| -swing.change.abs());
        swings.truncate(SWINGS);
        swings.sort_by_key(|swing| swing.frame);
        let luck = (0..seats.len()).map(|seat| Luck {
            deal: thousandths(review.deal[seat]),
            dice: thousandths(dice[seat]),
            cards: thousandths(cards[seat]),
        });
        Ok(Self { luck: luck.collect(), seats, swings })
    }
}
