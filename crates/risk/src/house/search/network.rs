//! Estimates who will win: a small network scores each seat, and a softmax turns the scores
//! into chances.

use smallvec::SmallVec;

use super::features::{FEATURES, Features, IS_SEARCHER, describe};
use super::weights::Weights;
use crate::risk::{Phase, Seat, State, Status, View};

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

/// By seat: its chance to win, if all seats play equally well.
pub(crate) fn win_chances(state: &State) -> Vec<f32> {
    let seats = state.game().seats().len();
    if let Some(outcome) = state.outcome() {
        let winners = outcome.places.iter().filter(|&&place| place == 1).count();
        return outcome
            .places
            .iter()
            .map(|&place| f32::from(place == 1) / winners as f32)
            .collect();
    }
    // The features assume that every seat holds a territory.
    if state.phase() == Some(Phase::Pick) {
        return vec![1.0 / seats as f32; seats];
    }
    let turn = state.turn();
    let mut view = state.view(turn);
    view.board.clone_from(state.board());
    // Once a seat has deployed, the position is rated as if its turn were over.
    let mut after_turn = state.game().seats().cycle().skip(turn.index() + 1).take(seats);
    let following = after_turn.find(|&seat| state.status(seat) == Status::Playing);
    let next = following.filter(|_| view.so_far.deployed).unwrap_or(turn);

    let mut described = describe(&view, next);
    for (_, features) in &mut described {
        features[IS_SEARCHER] = 0.0;
    }
    let estimates = Weights::of(state.game().rules().mode).network.chances(&described);
    let mut chances = vec![0.0; seats];
    for ((seat, _), estimate) in described.iter().zip(estimates) {
        chances[seat.index()] = estimate;
    }
    chances
}
