//! Estimates who will win: a small network scores each seat, and a softmax turns the scores
//! into chances.

use smallvec::SmallVec;

use super::features::{FEATURES, Features, describe};
use crate::risk::{Seat, View};

pub const UNITS: usize = 64;
pub type Layer = [f32; UNITS];

/// A row of weights into the units for each feature, then the units' biases, then their weights
/// in the score.
#[derive(Clone)]
pub struct ValueNetwork(pub [Layer; FEATURES + 2]);

impl ValueNetwork {
    pub fn units(&self, features: &Features) -> Layer {
        let mut units = self.0[FEATURES];
        for (feature, weights) in
            features.iter().zip(&self.0).filter(|(feature, _)| **feature != 0.0)
        {
            for (unit, weight) in units.iter_mut().zip(weights) {
                *unit += feature * weight;
            }
        }
        // Squareplus, a smooth ReLU, so that every small gain shows in the score.
        units.map(|sum| 0.5 * (sum + (sum * sum + 1.0).sqrt()))
    }

    /// Each seat's chance to win, in the order given.
    pub fn chances(&self, seats: &[(Seat, Features)]) -> SmallVec<[f32; 6]> {
        let score = |(_, features): &(Seat, Features)| -> f32 {
            self.units(features).iter().zip(&self.0[FEATURES + 1]).map(|(a, b)| a * b).sum()
        };
        let mut chances: SmallVec<[f32; 6]> = seats.iter().map(score).collect();
        let best = chances.iter().copied().fold(f32::MIN, f32::max);
        // libm gives the same bits on every platform, and so the same games.
        chances.iter_mut().for_each(|score| *score = libm::expf(*score - best));
        let sum: f32 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= sum);
        chances
    }

    /// The chance that the view's seat wins, when `next` is about to take its turn.
    pub(super) fn chance(&self, view: &View, next: Seat) -> f32 {
        let seats = describe(view, next);
        let own = seats.iter().position(|(seat, _)| *seat == view.seat);
        own.map_or(0.0, |own| self.chances(&seats)[own])
    }
}
