//! How strong a bot that never won might be.
//!
//! Its likelihood is flat downwards and steep upwards, so the curvature at the optimum, which
//! suits other bots, overstates how far up it could lie.

use nalgebra::{DMatrix, DVector};

use super::model::{Model, Point};
use super::{TAIL, Z_95};

/// The covariance of the bots' strengths, with each winless bot's spread set so that the top of
/// its interval is where winning nothing has a chance of 2.5%.
pub(super) fn covariance(model: &Model, optimum: &Point) -> DMatrix<f64> {
    let bots = model.results.tallies.len();
    let mut covariance = optimum.covariance().resize(bots, bots, 0.0);
    for (bot, losses) in losses(model, optimum).iter().enumerate() {
        if losses.is_empty() {
            continue;
        }
        // The bound is relative to the bot's opponents, so it shares their uncertainty.
        let mut opponents =
            DVector::from_fn(
                bots,
                |other, _| {
                    if other == bot { 0.0 } else { -optimum.hessian[(other, bot)] }
                },
            );
        opponents /= opponents.sum().max(f64::MIN_POSITIVE);
        let mut shared = &covariance * &opponents;
        let spread = headroom(losses) / Z_95;
        shared[bot] = shared.dot(&opponents) + spread * spread;
        covariance.set_column(bot, &shared);
        covariance.set_row(bot, &shared.transpose());
    }
    covariance
}

/// The games that a bot lost in one line-up.
#[derive(Clone)]
struct Losses {
    games: f64,
    /// Its fitted odds of winning one of them.
    odds: f64,
}

/// The losses of each winless bot, and none for the others.
fn losses(model: &Model, optimum: &Point) -> Vec<Vec<Losses>> {
    let tallies = &model.results.tallies;
    let chances = model.chances(&optimum.parameters);
    let mut losses = vec![Vec::new(); tallies.len()];
    for &(seating, games) in &model.lineups {
        for (seat, bot) in seating.bots().enumerate() {
            if tallies[bot].is_winless() && !seating.bots().take(seat).any(|other| other == bot) {
                let (mut own, mut others) = (0.0, 0.0);
                for (other, chance) in seating.bots().zip(chances(&seating).0) {
                    *(if other == bot { &mut own } else { &mut others }) += chance;
                }
                losses[bot].push(Losses { games, odds: own / others });
            }
        }
    }
    losses
}

/// How much stronger a bot would have to be for all these losses to have a chance of [`TAIL`].
fn headroom(losses: &[Losses]) -> f64 {
    // The surprise is concave in the factor on the odds, so Newton climbs to it from below.
    let mut factor = 1.0;
    for _ in 0..100 {
        let (mut surprise, mut slope) = (0.0, 0.0);
        for Losses { games, odds } in losses {
            surprise += games * libm::log1p(factor * odds);
            slope += games * odds / (1.0 + factor * odds);
        }
        let step = (-libm::log(TAIL) - surprise) / slope;
        if !step.is_finite() || step < 1e-9 * factor {
            break;
        }
        factor += step;
    }
    libm::log(factor)
}
