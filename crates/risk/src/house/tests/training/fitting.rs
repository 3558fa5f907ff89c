//! Fits the judge to how games went on, by temporal differences.

use super::adam::Adam;
use super::games::{Position, Record};
use crate::house::search::features::{FEATURES, SEARCHES};
use crate::house::search::judge::{Judge, UNITS};
use crate::house::search::missions::SECRETS;
use crate::risk::{Chance, KeyedChance, Seat, Stream};

/// How much of a position's target is what came later, rather than the next position's estimate.
const HINDSIGHT: f32 = 0.75;
const BATCH: usize = 256;
const BATCHES: usize = 800;
const DECAY: f32 = 0.01;

/// By seat: its chance to win.
type Target = [f32; 6];

fn targets<'a>(judge: &Judge, record: &'a Record) -> impl Iterator<Item = (&'a Position, Target)> {
    let result = std::array::from_fn(|seat| f32::from(record.winner == Some(Seat(seat as u8))));
    record.positions.iter().rev().scan(result, |later: &mut Target, position| {
        let target = std::mem::replace(later, later.map(|chance| HINDSIGHT * chance));
        for ((seat, _), now) in position.iter().zip(judge.chances(position)) {
            later[seat.index()] += (1.0 - HINDSIGHT) * now;
        }
        Some((position, target))
    })
}

/// Returns the mean loss.
pub(super) fn fit(
    judge: &mut Judge,
    records: &[&Record],
    adam: &mut Adam,
    step: f32,
    chance: &mut KeyedChance,
) -> f32 {
    let examples: Vec<_> = records.iter().flat_map(|record| targets(judge, record)).collect();
    let (mut loss, mut seen) = (0.0, Position::new());
    for batch in 0..BATCHES {
        let mut gradient = Judge([[0.0; UNITS]; FEATURES + 2]);
        for _ in 0..BATCH {
            let (position, target) =
                &examples[chance.below(Stream::Dice, examples.len() as u32) as usize];
            seen.clone_from(position);
            hide_secrets(&mut seen, chance);
            loss += f64::from(add_gradient(judge, &seen, target, &mut gradient));
        }
        // Ending each round on small steps leaves less of the last batches' noise.
        let step = step * (2.0 - 2.0 * batch as f32 / BATCHES as f32).min(1.0);
        adam.descend(judge.0.as_flattened_mut(), gradient.0.as_flattened(), step, DECAY);
    }
    (loss / (BATCHES * BATCH) as f64) as f32
}

/// Mostly leaves one seat's missions alone, which is how the bot asks. The targets come from
/// positions with all of them, so some are left like that.
fn hide_secrets(position: &mut Position, chance: &mut KeyedChance) {
    let searcher = position.iter().position(|(_, features)| features[SEARCHES] > 0.0);
    let anyone = chance.below(Stream::Dice, position.len() as u32) as usize;
    if chance.below(Stream::Dice, 2) == 0 {
        return;
    }
    for (place, (_, features)) in position.iter_mut().enumerate() {
        if place != searcher.unwrap_or(anyone) {
            features[FEATURES - SECRETS..].fill(0.0);
        }
    }
}

/// Adds the gradient of the cross-entropy, and returns the cross-entropy.
fn add_gradient(judge: &Judge, position: &Position, target: &Target, gradient: &mut Judge) -> f32 {
    let mut loss = 0.0;
    for ((seat, features), chance) in position.iter().zip(judge.chances(position)) {
        let target = target[seat.index()];
        loss -= target * libm::logf(chance.max(1e-9));
        let (error, units) = (chance - target, judge.units(features));
        let slopes: [f32; UNITS] = std::array::from_fn(|unit| {
            let square = 4.0 * units[unit] * units[unit];
            error * judge.0[FEATURES + 1][unit] * square / (square + 1.0)
        });
        let inputs = features.iter().chain(&[1.0]);
        for (row, input) in gradient.0.iter_mut().zip(inputs).filter(|(_, input)| **input != 0.0) {
            row.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += input * slope);
        }
        gradient.0[FEATURES + 1].iter_mut().zip(units).for_each(|(sum, unit)| *sum += error * unit);
    }
    loss
}
