//! The generalised sequential probability ratio test: is NEW stronger than OLD?

use super::{ELO, Z_95};

/// Fewer blocks than this say too little about the variance.
const MIN_BLOCKS: usize = 30;

/// The least variance believed, as a part of what independent games with one winner would have.
const VARIANCE_FLOOR: f64 = 0.25;

/// Which hypothesis the test accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// NEW leads by `elo1` rather than by `elo0`.
    Stronger,
    /// NEW leads by `elo0` rather than by `elo1`.
    NotStronger,
}

/// A test in progress. In a block, NEW and OLD each play every seat once against the same field.
#[derive(Clone, Debug)]
pub struct Sprt {
    elo0: f64,
    elo1: f64,
    bounds: (f64, f64),
    seats: f64,
    blocks: usize,
    new_wins: f64,
    old_wins: f64,
    /// The sum over blocks of the squared difference in wins.
    squares: f64,
}

impl Sprt {
    /// Tests a lead of `elo0` against a larger one of `elo1`. `alpha` is the accepted chance of a
    /// false [`Verdict::Stronger`], and `beta` that of a false [`Verdict::NotStronger`].
    pub fn new(elo0: f64, elo1: f64, alpha: f64, beta: f64, seats: usize) -> Self {
        Self {
            elo0,
            elo1,
            bounds: (libm::log(beta / (1.0 - alpha)), libm::log((1.0 - beta) / alpha)),
            seats: seats as f64,
            blocks: 0,
            new_wins: 0.0,
            old_wins: 0.0,
            squares: 0.0,
        }
    }

    /// Adds the wins of each side in the next block, each from 0 to `seats`.
    ///
    /// Blocks after the verdict are ignored, so games that were still running cannot change it.
    pub fn add_block(&mut self, new_wins: f64, old_wins: f64) {
        if self.verdict().is_none() {
            self.blocks += 1;
            self.new_wins += new_wins;
            self.old_wins += old_wins;
            self.squares += (new_wins - old_wins) * (new_wins - old_wins);
        }
    }

    /// How many blocks count.
    #[cfg(test)]
    pub fn blocks(&self) -> usize {
        self.blocks
    }

    /// The log-likelihood ratio of `elo1` to `elo0`.
    ///
    /// It is 0 while both sides lose every game, or win every game: such a field tells nothing.
    pub fn llr(&self) -> f64 {
        if self.blocks == 0 {
            return 0.0;
        }
        let blocks = self.blocks as f64;
        let win_rate = (self.new_wins + self.old_wins) / (2.0 * self.seats * blocks);
        let game_variance = win_rate * (1.0 - win_rate);
        if game_variance <= 0.0 {
            return 0.0;
        }
        let mean = (self.new_wins - self.old_wins) / blocks;
        let floor = VARIANCE_FLOOR * 2.0 * self.seats * game_variance;
        let variance = (self.squares / blocks - mean * mean).max(floor);
        let [s0, s1] =
            [self.elo0, self.elo1].map(|elo| self.seats * win_rate_gap(elo, game_variance));
        blocks * (s1 - s0) * (2.0 * mean - s0 - s1) / (2.0 * variance)
    }

    /// The lower and upper values of [`Self::llr`] that end the test.
    pub fn bounds(&self) -> (f64, f64) {
        self.bounds
    }

    /// The answer, once there is one.
    pub fn verdict(&self) -> Option<Verdict> {
        match self.llr() {
            _ if self.blocks < MIN_BLOCKS => None,
            llr if llr >= self.bounds.1 => Some(Verdict::Stronger),
            llr if llr <= self.bounds.0 => Some(Verdict::NotStronger),
            _ => None,
        }
    }

    /// NEW's lead in Elo, and the bottom and top of its 95% interval.
    pub fn estimate(&self) -> (f64, f64, f64) {
        let games = self.seats * self.blocks as f64;
        // Half a win and half a loss more keep the log-odds finite.
        let [(new, new_variance), (old, old_variance)] = [self.new_wins, self.old_wins]
            .map(|wins| (wins + 0.5, games - wins + 0.5))
            .map(|(wins, losses)| (libm::log(wins / losses), 1.0 / wins + 1.0 / losses));
        let elo = ELO * (new - old);
        let margin = ELO * Z_95 * (new_variance + old_variance).sqrt();
        (elo, elo - margin, elo + margin)
    }
}

/// The gap between two win rates that are `elo` apart in log-odds, and whose mean `m` has
/// `m (1 - m) = game_variance`. It solves `gap = tanh(log-odds / 2) (2 m (1 - m) + gap² / 2)`.
fn win_rate_gap(elo: f64, game_variance: f64) -> f64 {
    let tanh = libm::tanh(elo / ELO / 2.0);
    4.0 * tanh * game_variance / (1.0 + (1.0 - 4.0 * tanh * tanh * game_variance).sqrt())
}
