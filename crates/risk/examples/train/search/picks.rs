//! Tunes the weights for picking territories, toward the set-ups that the network rates best. Each
//! set-up is played twice, with the weights nudged one way and the other (SPSA).

use std::ops::Range;
use std::sync::Arc;

use arbiter_risk::house::training::{PICK_FEATURES, PickWeights, Planner, Strategist, Weights};
use arbiter_risk::risk::{Game, KeyedChance, Mode, Phase, Seat};
use arbiter_risk::sim::Simulation;

use crate::adam::Adam;
use crate::{key, noise, settings};

const SETUPS_PER_STEP: u64 = 200;
const NUDGE: f32 = 0.25;
const LEARNING_RATE: f32 = 0.03;
/// Only the weights' proportions matter, and this keeps them within reach of a nudge.
const DECAY: f32 = 0.15;

/// Returns the mean chance to win with which the learner began.
pub(super) fn tune(
    weights: &mut Weights,
    mode: Mode,
    seeds: Range<u64>,
    adam: &mut Adam,
    chance: &mut KeyedChance,
) -> f32 {
    let frozen = Arc::new(weights.clone());
    let mut slopes = [0.0; PICK_FEATURES];
    let mut sum = 0.0;
    let mut count = 0.0;
    for seed in seeds {
        let (game, learner) = settings::draw(mode, seed);
        let nudge: [f32; PICK_FEATURES] = std::array::from_fn(|_| NUDGE * noise(chance));
        let nudged = |sign: f32| {
            let picks = PickWeights(std::array::from_fn(|i| weights.picks.0[i] + sign * nudge[i]));
            chance_after_picks(&game, learner, seed, &picks, &frozen)
        };
        if let (Some(up), Some(down)) = (nudged(1.0), nudged(-1.0)) {
            slopes.iter_mut().zip(nudge).for_each(|(slope, nudge)| *slope += (down - up) * nudge);
            sum += up + down;
            count += 2.0;
        }
        if (seed + 1).is_multiple_of(SETUPS_PER_STEP) {
            adam.descend(&mut weights.picks.0, &std::mem::take(&mut slopes), LEARNING_RATE, DECAY);
        }
    }
    sum / count
}

/// The learner's chance to win after the picks, if the game has any.
fn chance_after_picks(
    game: &Arc<Game>,
    learner: Seat,
    seed: u64,
    picks: &PickWeights,
    weights: &Arc<Weights>,
) -> Option<f32> {
    let mut sim = Simulation::with_key(game.clone(), key(seed));
    let mut planner = Planner::new(game.map(), weights.clone());
    let mut strategist = Strategist::new(game.map());
    while let Some(prompt) = sim.prompt().filter(|prompt| prompt.view.phase == Some(Phase::Pick)) {
        let order = if prompt.view.seat == learner {
            picks.pick(&prompt.view, &prompt.legal, &planner.summary)?
        } else {
            strategist.order(&prompt.view, &prompt.legal)
        };
        sim.apply(order).expect("both bots pick legally");
    }
    let view = sim.state().view(learner);
    if view.round > 0 {
        return None;
    }
    planner.best_placing(&view, 2).map(|(chance, _)| chance)
}
