//! Estimates who will win: a small network scores each seat, and a softmax turns the scores
//! into chances.

use smallvec::SmallVec;

use super::features::describe;
use crate::risk::{Seat, View};

/// The width of the hidden layer.
pub const UNITS: usize = 64;
pub type Layer = [f32; UNITS];

/// A row of weights into the units for each of `N` features, then the units' biases, then their
/// weights in the score.
#[derive(Clone)]
pub struct ValueNetwork<const N: usize>(pub Box<[Layer]>);

impl<const N: usize> ValueNetwork<N> {
    /// Takes each weight in turn from `weight`.
    pub fn from_fn(mut weight: impl FnMut() -> f32) -> Self {
        Self((0..N + 2).map(|_| std::array::from_fn(|_| weight())).collect())
    }

    /// Reads a line for each row.
    pub fn parse(text: &str) -> Option<Self> {
        let rows: Box<[Layer]> = text.lines().map(parse_row).collect::<Option<_>>()?;
        (rows.len() == N + 2).then_some(Self(rows))
    }

    /// The text that [`Self::parse`] reads.
    pub fn to_text(&self) -> String {
        self.0.iter().map(|row| row_to_text(row)).collect()
    }

    /// The hidden layer for one seat.
    pub fn units(&self, features: &[f32; N]) -> Layer {
        let mut units = self.0[N];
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
    pub fn chances(&self, seats: &[(Seat, [f32; N])]) -> SmallVec<[f32; 6]> {
        let score = |(_, features): &(Seat, [f32; N])| -> f32 {
            self.units(features).iter().zip(&self.0[N + 1]).map(|(a, b)| a * b).sum()
        };
        let mut chances: SmallVec<[f32; 6]> = seats.iter().map(score).collect();
        let best = chances.iter().copied().fold(f32::MIN, f32::max);
        // libm gives the same bits on every platform, and so the same games.
        chances.iter_mut().for_each(|score| *score = libm::expf(*score - best));
        let sum: f32 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= sum);
        chances
    }
}

impl ValueNetwork<{ super::features::FEATURES }> {
    /// The chance that the view's seat wins, when `next` is about to take its turn.
    pub(super) fn chance(&self, view: &View, next: Seat) -> f32 {
        let seats = describe(view, next);
        let own = seats.iter().position(|(seat, _)| *seat == view.seat);
        own.map_or(0.0, |own| self.chances(&seats)[own])
    }
}

pub(super) fn parse_row<const N: usize>(line: &str) -> Option<[f32; N]> {
    let numbers: Option<Vec<f32>> = line.split(' ').map(|word| word.parse().ok()).collect();
    numbers?.try_into().ok()
}

pub(super) fn row_to_text(row: &[f32]) -> String {
    let weights: Vec<String> = row.iter().map(|weight| format!("{weight:.3}")).collect();
    weights.join(" ") + "\n"
}
