//! Whom a bot plays on a suite.
//!
//! A rating stands for the one that a long round-robin would give, whose tables are mixed. So every
//! table is drawn from, and less often if it tells little.

use rand::Rng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

use crate::format::ladder::Strength;
use crate::format::{Lineup, to_entries};
use crate::game::Suite;
use crate::rating::ELO;

/// In deviations from its rating: a bot is taken to be at each of these in turn, so that its first
/// games cover the scale.
const GUESSES: [f64; 3] = [0.0, -0.8, 0.8];
/// Where a suite is played broadly, all tables that tell this part of the most are drawn alike.
const BROAD_PART: f64 = 1.0 / 64.0;

/// `games` games, in which the bot has each seat in turn. It is the entry after the suite's opponents.
pub(super) fn lineups(
    suite: Suite,
    bot: Strength,
    games: usize,
    rng: &mut impl Rng,
) -> Vec<Lineup> {
    let tables = Tables::of(suite);
    let (weakest, strongest) = suite.scale().into_inner();
    let elo = if bot.games == 0 { f64::midpoint(weakest, strongest) } else { bot.elo };
    let draws = GUESSES.map(|guess| {
        let elo = (elo + guess * bot.deviation).clamp(weakest, strongest);
        WeightedIndex::new(tables.weights(elo))
            .expect("within the scale, some table tells something")
    });
    let mut lineups = Vec::new();
    for (game, draw) in (0..games).zip(draws.iter().cycle()) {
        let mut lineup = tables.all[draw.sample(rng)].clone();
        lineup.insert(game % suite.seats(), tables.elos.len());
        lineups.push(to_entries(lineup));
    }
    lineups
}

/// What one game tells on average of a bot with this rating, once that is roughly known.
pub(super) fn mean_information(suite: Suite, elo: f64) -> f64 {
    let tables = Tables::of(suite);
    let weights = tables.weights(elo);
    let each = tables.all.iter().zip(&weights);
    let sum: f64 = each.map(|(table, weight)| weight * tables.information(elo, table)).sum();
    sum / weights.iter().sum::<f64>()
}

struct Tables {
    /// By opponent.
    elos: Vec<f64>,
    /// Every way to fill the other seats.
    all: Vec<Vec<usize>>,
    is_broad: bool,
}

impl Tables {
    fn of(suite: Suite) -> Self {
        let elos = Vec::from_iter(suite.opponents().into_iter().map(|(_, elo)| elo));
        let is_broad = suite.is_played_broadly();
        let mut all = vec![Vec::new()];
        for _ in 1..suite.seats() {
            let mut longer = Vec::new();
            for table in &all {
                // A round-robin seats nobody twice, but only that gives the weakest an even table.
                let next = (0..elos.len()).filter(|it| !is_broad || !table.contains(it));
                longer.extend(next.map(|opponent| [&table[..], &[opponent]].concat()));
            }
            all = longer;
        }
        Self { elos, all, is_broad }
    }

    /// By table: how often a bot with this rating is to play there.
    fn weights(&self, elo: f64) -> Vec<f64> {
        let told = Vec::from_iter(self.all.iter().map(|table| self.information(elo, table)));
        let most = told.iter().copied().fold(0.0, f64::max);
        let enough = if self.is_broad { BROAD_PART * most } else { most };
        told.into_iter().map(|information| (information / enough).min(1.0).powi(2)).collect()
    }

    /// What one game at a table tells of a bot with this rating: the variance of its win.
    fn information(&self, elo: f64, table: &[usize]) -> f64 {
        let odds_against: f64 =
            table.iter().map(|&it| libm::exp((self.elos[it] - elo) / ELO)).sum();
        odds_against / (1.0 + odds_against).powi(2)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::rating::{GameCounts, Rating, fit};

    /// Like the Python starter, this bot beats weak tables too seldom for its rating, and strong
    /// ones too often.
    fn rate(elos: &[f64], lineups: Vec<Vec<usize>>, rng: &mut ChaCha8Rng) -> Rating {
        let bot = elos.len();
        let known = elos.iter().copied().enumerate();
        let mut results = GameCounts::default().with_known(known).allowing_for_misfit();
        for lineup in lineups {
            let rivals = lineup.iter().copied().filter(|&it| it != bot);
            let odds: f64 = rivals.clone().map(|it| libm::exp((elos[it] - 850.0) / ELO)).sum();
            let has_won = rng.random_bool(1.0 / (1.0 + libm::pow(odds, 0.65)));
            let winner = if has_won { bot } else { rivals.max().unwrap() };
            let places = lineup.iter().map(|&it| if it == winner { 1 } else { 2 });
            results.add(&lineup, &Vec::from_iter(places));
        }
        fit(&results, None).bots[bot]
    }

    #[test]
    fn a_bot_that_fares_unevenly_is_rated_as_a_round_robin_rates_it() {
        let suite: Suite = "classic-1".parse().unwrap();
        let Tables { elos, all, .. } = Tables::of(suite);
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut round_robin = Vec::new();
        for table in &all {
            for seat in (0..4).cycle().take(64) {
                round_robin.push([&table[..seat], &[elos.len()], &table[seat..]].concat());
            }
        }
        let long = rate(&elos, round_robin, &mut rng).elo;

        let bot = Strength { elo: long, deviation: 40.0, games: 100 };
        let mut covering = 0;
        for _ in 0..200 {
            let drawn = lineups(suite, bot, 600, &mut rng).into_iter();
            let drawn = drawn.map(|lineup| lineup.iter().map(|it| it.index()).collect());
            let rating = rate(&elos, drawn.collect(), &mut rng);
            covering += u32::from((rating.low..rating.high).contains(&long));
        }
        // 95% of 200, less two standard errors.
        assert!(covering >= 184, "{covering} of 200 cover {long}");
    }
}
