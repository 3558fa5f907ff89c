//! Elo ratings and the sequential test. Pure: it knows only line-ups, places and scores.
//!
//! The chance that a seat wins is proportional to `exp(strength of its bot + effect of the seat)`.
//! Strengths are natural logarithms inside this module, and Elo outside it.

mod draws;
mod matrix;
mod misfit;
mod model;
mod pairs;
mod ratings;
mod results;
mod sample;
mod scores;
mod sprt;
#[cfg(test)]
mod tests;
mod winless;
mod wins;

pub use pairs::{Pair, Pairs};
pub use ratings::{Rating, Ratings, fit};
pub use results::GameCounts;
pub use sample::Sample;
pub use scores::{MeanScore, Scores};
pub(crate) use sprt::MIN_BLOCKS;
pub use sprt::{Sprt, Verdict};
pub(crate) use wins::Wins;

/// Elo points in one unit of strength.
pub(crate) const ELO: f64 = 400.0 / std::f64::consts::LN_10;

/// Half the width of a 95% interval, in standard deviations.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

/// The chance left outside each end of a 95% interval.
const TAIL: f64 = 0.025;

/// Wilson's 95% interval for a chance, of which `share` was seen in this many games.
pub fn wilson_interval(share: f64, games: f64) -> (f64, f64) {
    let prior = Z_95 * Z_95 / games;
    let margin = Z_95 * ((share * (1.0 - share) + prior / 4.0) / games).sqrt();
    let [low, high] = [-margin, margin].map(|off| (share + prior / 2.0 + off) / (1.0 + prior));
    (low.clamp(0.0, share), high.clamp(share, 1.0))
}
