//! The fitted model as a table: Elo, intervals and ranks.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use nalgebra::DMatrix;

use super::model::{BOT_PRIOR, Model, Optimum};
use super::{ELO, GameCounts, TAIL, Z_95, draws, misfit, winless};

/// The mean Elo of the bots that have won, unless a bot is pinned.
const CENTRE: f64 = 1500.0;

/// One bot's rating. Every value is finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    /// The bottom of the 95% interval.
    pub low: f64,
    /// The top of the 95% interval.
    pub high: f64,
    /// The standard deviation of `elo`.
    pub deviation: f64,
    /// It played but never won, and is not pinned, so only `high` is worth showing.
    pub upper_bound: bool,
    /// Which set of connected bots it is in, 0 being the largest. Elo compares only within one.
    pub group: usize,
    /// The best rank in its 95% interval, from 1.
    pub rank_low: usize,
    /// The worst rank in its 95% interval. Bots without games rank below all that have played.
    pub rank_high: usize,
}

/// The ratings of all bots.
#[derive(Clone, Debug, PartialEq)]
pub struct Ratings {
    pub bots: Vec<Rating>,
    /// For each seat count that was played, what each seat is worth in Elo. Each list sums to 0.
    pub seat_effects: BTreeMap<usize, Vec<f64>>,
    /// Of the bots' strengths before centring, and then of the seats' effects.
    covariance: DMatrix<f64>,
}

/// Rates all games at once. `anchor` pins one bot at an Elo, and so sets the scale of its group.
pub fn fit(results: &GameCounts, anchor: Option<(usize, f64)>) -> Ratings {
    Ratings::of(&Model::new(results, true), anchor)
}

impl Ratings {
    pub(super) fn of(model: &Model, anchor: Option<(usize, f64)>) -> Self {
        let GameCounts { bot_wins, known, .. } = model.results;
        let Optimum { parameters: strengths, mut covariance } = model.optimum();
        draws::narrow(model, &strengths, &mut covariance);
        misfit::widen(model, &strengths, &mut covariance);
        winless::set_spreads(model, &strengths, &mut covariance);

        let mut bots = BTreeMap::new();
        for (group, members) in model.results.groups().into_iter().enumerate() {
            let pinned = anchor.filter(|(bot, _)| members.contains(bot));
            let has_scale = members.iter().any(|bot| known.contains_key(bot));
            let (reference, centre) = match pinned {
                Some((bot, elo)) => (vec![bot], elo),
                None if has_scale => (Vec::new(), model.results.known_centre()),
                None if members.len() == 1 => (members.clone(), CENTRE),
                None => {
                    (members.iter().copied().filter(|&b| bot_wins[b].won > 0).collect(), CENTRE)
                }
            };
            let mean = |value: &dyn Fn(usize) -> f64| {
                reference.iter().map(|&bot| value(bot)).sum::<f64>() / reference.len().max(1) as f64
            };
            let with_reference = |bot| mean(&|other| covariance[(other, bot)]);
            let reference_strength = mean(&|bot| strengths[bot]);
            let reference_variance = mean(&with_reference);

            for &bot in &members {
                let variance = if members.len() == 1 && pinned.is_none() {
                    // It has met nobody, so nothing is known of it.
                    BOT_PRIOR * BOT_PRIOR
                } else {
                    covariance[(bot, bot)] - 2.0 * with_reference(bot) + reference_variance
                };
                let given = known.get(&bot).filter(|_| pinned.is_none());
                let (elo, deviation) = match given {
                    Some(&elo) => (elo, 0.0),
                    None => (
                        centre + ELO * (strengths[bot] - reference_strength),
                        ELO * variance.max(0.0).sqrt(),
                    ),
                };
                let rating = Rating {
                    elo,
                    low: elo - Z_95 * deviation,
                    high: elo + Z_95 * deviation,
                    deviation,
                    upper_bound: bot_wins[bot].is_winless()
                        && reference != [bot]
                        && !known.contains_key(&bot),
                    group,
                    rank_low: 1,
                    rank_high: bot_wins.len(),
                };
                bots.insert(bot, rating);
            }
            if let (None, &[winner]) = (pinned, &reference[..]) {
                widen_only_winner(&mut bots, winner, &members);
            }
        }

        let in_elo =
            |seats| model.seat_effects(&strengths, seats).iter().map(|e| e * ELO).collect();
        let seat_effects = model.results.seat_wins.keys().map(|&n| (n, in_elo(n))).collect();
        let mut ratings = Self { bots: bots.into_values().collect(), seat_effects, covariance };
        ratings.narrow_ranks(model.results);
        ratings
    }

    /// The chance that bot `a` is truly stronger than bot `b`: a half if no games connect them.
    pub fn chance_stronger(&self, a: usize, b: usize) -> f64 {
        if a == b || self.bots[a].group != self.bots[b].group {
            return 0.5;
        }
        let variance =
            self.covariance[(a, a)] + self.covariance[(b, b)] - 2.0 * self.covariance[(a, b)];
        let lead = (self.bots[a].elo - self.bots[b].elo) / ELO;
        libm::erfc(-lead / variance.max(f64::MIN_POSITIVE).sqrt() / SQRT_2) / 2.0
    }

    /// A bot ranks below all that are clearly stronger, and above all that are clearly weaker.
    fn narrow_ranks(&mut self, results: &GameCounts) {
        let played: Vec<usize> =
            (0..self.bots.len()).filter(|&bot| results.bot_wins[bot].has_played()).collect();
        for &bot in &played {
            self.bots[bot].rank_high = played.len();
        }
        for &weaker in &played {
            for &stronger in &played {
                let is_behind = self.bots[weaker].elo < self.bots[stronger].elo;
                if is_behind && self.chance_stronger(weaker, stronger) < TAIL {
                    self.bots[weaker].rank_low += 1;
                    self.bots[stronger].rank_high -= 1;
                }
            }
        }
    }
}

/// A bot that alone has won is the whole scale, and so would have no uncertainty. It is given that
/// of its lead over the opponent which is known best.
fn widen_only_winner(bots: &mut BTreeMap<usize, Rating>, winner: usize, members: &[usize]) {
    let others = members.iter().filter(|&&bot| bot != winner);
    let least = others.map(|bot| bots[bot].deviation).min_by(f64::total_cmp);
    if let (Some(deviation), Some(rating)) = (least, bots.get_mut(&winner)) {
        rating.deviation = deviation;
        rating.low = rating.elo - Z_95 * deviation;
        rating.high = rating.elo + Z_95 * deviation;
    }
}
