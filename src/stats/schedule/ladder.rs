//! The next game of a ladder: the one that teaches the ratings most.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

/// The deviations, in Elo, between which more doubt earns more games. With these limits, waiting
/// soon outweighs any doubt.
const SETTLED: f64 = 30.0;
const UNKNOWN: f64 = 300.0;

/// The gap in Elo that still counts as near between two bots whose ratings are certain.
const NEAR: f64 = 100.0;

/// A bot that could play now.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub owner: usize,
    pub elo: f64,
    /// The standard deviation of `elo`.
    pub deviation: f64,
    /// A house bot: it takes only seats that entrants cannot, and may take several.
    pub filler: bool,
    /// How long it has gone without a game, such as the number of tables that passed it over.
    pub waited: u32,
}

impl Candidate {
    /// The logarithm of its claim to a game.
    fn urgency(&self) -> f64 {
        libm::log(self.deviation.clamp(SETTLED, UNKNOWN) * (1.0 + f64::from(self.waited)))
    }

    /// The logarithm of how likely the two are to be a close match.
    fn nearness(&self, other: &Self) -> f64 {
        let spread = libm::hypot(NEAR, libm::hypot(self.deviation, other.deviation));
        let gap = (self.elo - other.elo) / spread;
        -gap * gap / 2.0
    }
}

/// Indices into `candidates`, by seat: the entrant with the best claim to a game, and opponents
/// near it in strength. No owner has two seats, fillers aside.
///
/// `None` if there is no entrant, or if seats are left and there is no filler.
pub fn ladder_table(
    candidates: &[Candidate],
    seats: usize,
    rng: &mut impl Rng,
) -> Option<Vec<usize>> {
    let (fillers, mut entrants): (Vec<usize>, Vec<usize>) =
        (0..candidates.len()).partition(|&index| candidates[index].filler);
    let mut best = |among: &[usize], score: &dyn Fn(&Candidate) -> f64| {
        let scored = among.iter().map(|&i| (i, score(&candidates[i]) + rng.random::<f64>()));
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    };

    let mut table = vec![best(&entrants, &Candidate::urgency)?];
    let first = &candidates[table[0]];
    while table.len() < seats {
        let seated = candidates[table[table.len() - 1]].owner;
        entrants.retain(|&index| candidates[index].owner != seated);
        let next = best(&entrants, &|other| first.nearness(other) + other.urgency() / 2.0)
            .or_else(|| best(&fillers, &|other| first.nearness(other)))?;
        table.push(next);
    }
    table.shuffle(rng);
    Some(table)
}
