//! Tunes the opening for the start that the judge likes best: each set-up is played twice, with
//! the weights nudged one way and the other.

use std::ops::Range;
use std::sync::Arc;

use super::adam::Adam;
use super::{games, noise};
use crate::house::search::lore::Lore;
use crate::house::search::opening::{Opening, TRAITS};
use crate::house::search::planner::Planner;
use crate::house::strategist::Strategist;
use crate::house::tests::harness::key;
use crate::risk::{Game, KeyedChance, Legal, Mode, Phase, Seat, State};

pub(super) const GAMES: u64 = 1000;
const GAMES_A_STEP: u64 = 200;
const NUDGE: f32 = 0.25;
const STEP: f32 = 0.03;
/// Only the weights' proportions matter, and this keeps them within reach of a nudge.
const DECAY: f32 = 0.15;

/// Returns the mean chance to win with which the pupil began.
pub(super) fn tune(
    lore: &mut Lore,
    mode: Mode,
    seeds: Range<u64>,
    adam: &mut Adam,
    chance: &mut KeyedChance,
) -> f32 {
    let judging = Arc::new(lore.clone());
    let (mut slopes, mut sum, mut count) = ([0.0; TRAITS], 0.0, 0.0);
    for seed in seeds {
        let (game, pupil) = games::draw(mode, seed);
        let nudge: [f32; TRAITS] = std::array::from_fn(|_| NUDGE * noise(chance));
        let nudged = |sign: f32| {
            let opening = Opening(std::array::from_fn(|i| lore.opening.0[i] + sign * nudge[i]));
            start(&game, pupil, seed, &opening, &judging)
        };
        if let (Some(up), Some(down)) = (nudged(1.0), nudged(-1.0)) {
            slopes.iter_mut().zip(nudge).for_each(|(slope, nudge)| *slope += (down - up) * nudge);
            (sum, count) = (sum + up + down, count + 2.0);
        }
        if (seed + 1).is_multiple_of(GAMES_A_STEP) {
            adam.descend(&mut lore.opening.0, &std::mem::take(&mut slopes), STEP, DECAY);
        }
    }
    sum / count
}

/// The pupil's chance to win after the picks, if the game has any.
fn start(
    game: &Arc<Game>,
    pupil: Seat,
    seed: u64,
    opening: &Opening,
    lore: &Arc<Lore>,
) -> Option<f32> {
    let (mut chance, mut log) = (key(seed).chance(), Vec::new());
    let mut state = State::new(game.clone(), &mut chance, &mut log);
    let (mut planner, mut strategist) =
        (Planner::new(game.map(), lore.clone()), Strategist::new(game.map()));
    while state.phase() == Some(Phase::Pick) {
        let view = state.view(state.turn());
        let legal = Legal::of(&view);
        let order = match view.seat == pupil {
            true => opening.pick(&view, &legal, &planner.survey)?,
            false => strategist.order(&view, &legal),
        };
        state.apply(&order, &mut chance, &mut log).unwrap();
    }
    let view = Some(state.view(pupil)).filter(|view| view.round == 0)?;
    planner.best_placing(&view, 2).map(|(chance, _)| chance)
}
