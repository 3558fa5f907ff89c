//! Fits the network to how games went on, by temporal differences.

use arbiter_risk::house::training::{FEATURES, IS_SEARCHER, SECRET_FEATURES, UNITS, ValueNetwork};
use arbiter_risk::risk::{Chance, KeyedChance, Seat, Stream};

use crate::adam::Adam;
use crate::games::{PlayedGame, Position};

/// TD(λ): how much of a position's target is what came later, and not the next position's estimate.
const LAMBDA: f32 = 0.75;
const BATCH_SIZE: u64 = 256;
const DECAY: f32 = 0.01;

/// By seat: its chance to win.
type Target = [f32; 6];

fn targets<'a>(
    network: &ValueNetwork,
    game: &'a PlayedGame,
) -> impl Iterator<Item = (&'a Position, Target)> {
    let result = std::array::from_fn(|seat| f32::from(game.winner == Some(Seat(seat as u8))));
    game.positions.iter().rev().scan(result, |later: &mut Target, position| {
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
    network: &mut ValueNetwork,
    games: &[&PlayedGame],
    batches: u64,
    adam: &mut Adam,
    learning_rate: f32,
    chance: &mut KeyedChance,
) -> f32 {
    let examples: Vec<_> = games.iter().flat_map(|game| targets(network, game)).collect();
    let mut loss = 0.0;
    let mut seen = Position::new();
    for batch in 0..batches {
        let mut gradient = ValueNetwork([[0.0; UNITS]; FEATURES + 2]);
        for _ in 0..BATCH_SIZE {
            let (position, target) =
                &examples[chance.below(Stream::Dice, examples.len() as u32) as usize];
            seen.clone_from(position);
            hide_secrets(&mut seen, chance);
            loss += f64::from(add_gradient(network, &seen, target, &mut gradient));
        }
        // Ending each epoch on small steps leaves less of the last batches' noise.
        let learning_rate = learning_rate * (2.0 - 2.0 * batch as f32 / batches as f32).min(1.0);
        adam.descend(network.0.as_flattened_mut(), gradient.0.as_flattened(), learning_rate, DECAY);
    }
    (loss / (batches * BATCH_SIZE) as f64) as f32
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

/// Adds the gradient of the cross-entropy, and returns the cross-entropy.
fn add_gradient(
    network: &ValueNetwork,
    position: &Position,
    target: &Target,
    gradient: &mut ValueNetwork,
) -> f32 {
    let mut loss = 0.0;
    for ((seat, features), chance) in position.iter().zip(network.chances(position)) {
        let target = target[seat.index()];
        loss -= target * libm::logf(chance.max(1e-9));
        let error = chance - target;
        let units = network.units(features);
        let slopes: [f32; UNITS] = std::array::from_fn(|unit| {
            let square = 4.0 * units[unit] * units[unit];
            error * network.0[FEATURES + 1][unit] * square / (square + 1.0)
        });
        let inputs = features.iter().chain(&[1.0]);
        for (row, input) in gradient.0.iter_mut().zip(inputs).filter(|(_, input)| **input != 0.0) {
            row.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += input * slope);
        }
        gradient.0[FEATURES + 1].iter_mut().zip(units).for_each(|(sum, unit)| *sum += error * unit);
    }
    loss
}
