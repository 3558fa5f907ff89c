//! Fits the network to how games went on, by temporal differences.

use arbiter_risk::house::training::{FEATURES, IS_SEARCHER, SECRET_FEATURES, ValueNetwork};
use arbiter_risk::luck::Chances;
use arbiter_risk::risk::{Chance, KeyedChance, Seat, Stream};

use super::games::{PlayedGame, Position};
use crate::adam::Adam;
use crate::gradient;

/// TD(λ): how much of a position's target is what came later, and not the next position's estimate.
const LAMBDA: f32 = 0.75;

fn targets<'a>(
    network: &ValueNetwork<FEATURES>,
    game: &'a PlayedGame,
) -> impl Iterator<Item = (&'a Position, Chances)> {
    let result = std::array::from_fn(|seat| f32::from(game.winner == Some(Seat(seat as u8))));
    game.positions.iter().rev().scan(result, |later: &mut Chances, position| {
        let target = *later;
        *later = target.map(|chance| LAMBDA * chance);
        for ((seat, _), now) in position.iter().zip(network.chances(position)) {
            later[seat.index()] += (1.0 - LAMBDA) * now;
        }
        Some((position, target))
    })
}

/// Returns the mean loss.
pub(super) fn fit(
    network: &mut ValueNetwork<FEATURES>,
    games: &[&PlayedGame],
    batches: u64,
    adam: &mut Adam,
    learning_rate: f32,
    chance: &mut KeyedChance,
) -> f32 {
    let examples: Vec<_> = games.iter().flat_map(|game| targets(network, game)).collect();
    gradient::fit(network, batches, adam, learning_rate, |seen| {
        let (position, target) =
            examples[chance.below(Stream::Dice, examples.len() as u32) as usize];
        seen.clone_from(position);
        hide_secrets(seen, chance);
        target
    })
}

/// In half of the positions, hides the missions of all seats but one, as in the bot's own view.
/// The others keep all missions, because the targets are estimated with all of them.
fn hide_secrets(position: &mut Position, chance: &mut KeyedChance) {
    let searcher = position.iter().position(|(_, features)| features[IS_SEARCHER] > 0.0);
    let anyone = chance.below(Stream::Dice, position.len() as u32) as usize;
    if chance.below(Stream::Dice, 2) == 0 {
        return;
    }
    for (place, (_, features)) in position.iter_mut().enumerate() {
        if place != searcher.unwrap_or(anyone) {
            features[FEATURES - SECRET_FEATURES..].fill(0.0);
        }
    }
}
