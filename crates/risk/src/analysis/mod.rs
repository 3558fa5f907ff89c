//! Where one bot gains and loses, over many games.

mod game;
mod worst;

use serde::Serialize;

use game::RoundTotals;
pub use game::{GameAnalysis, Holdings};
pub use worst::{Suspect, WorstDecision};

/// Later rounds are left out, since few games that matter reach them.
const MAX_ROUNDS: usize = 60;
/// For each decision that is to be listed, this many are put to `house:search`.
const SUSPECTS_PER_PLACE: usize = 20;
const STANDARD_ERRORS_FOR_95_PERCENT: f64 = 1.96;

/// What the games of one bot add up to.
#[derive(Debug, Serialize)]
pub struct Analysis {
    /// Its name.
    pub bot: String,
    /// How many were analysed.
    pub games: u32,
    /// More than `games`, if it had several seats in some.
    pub seats: u32,
    /// A shared win counts as a part of one.
    pub wins: f64,
    /// The estimated win chance that the deal, the dice and the cards gave it in a game, from -1 to 1.
    pub luck: f64,
    /// How far from zero `luck` gets in 95% of such sets of games.
    pub luck_margin: f64,
    /// From the first.
    pub rounds: Vec<Round>,
    /// The likeliest mistake first.
    pub worst: Vec<WorstDecision>,
}

/// Means for a seat at the start of a round, over the games that the bot was still in.
#[derive(Debug, Serialize)]
pub struct Round {
    /// From 1.
    pub round: usize,
    /// How many such games there were.
    pub games: u32,
    /// Its own seats.
    pub bot: Holdings,
    /// Those that were still in too. `None` if it played only itself.
    pub opponents: Option<Holdings>,
}

/// Adds games up.
#[derive(Default)]
pub struct AnalysisBuilder {
    games: u32,
    seats: u32,
    wins: f64,
    luck: f64,
    /// Luck has a mean of zero, so this is the variance of its sum.
    squares_of_luck: f64,
    rounds: Vec<RoundTotals>,
    suspects: Vec<Suspect>,
    worst: usize,
}

impl AnalysisBuilder {
    /// It will list this many of the `worst` decisions.
    pub fn new(worst: usize) -> Self {
        Self { worst, ..Self::default() }
    }

    /// Counts one more game.
    pub fn add(&mut self, game: GameAnalysis) {
        self.games += 1;
        self.seats += game.seats;
        self.wins += game.wins;
        self.luck += game.luck;
        self.squares_of_luck += game.luck * game.luck;
        self.rounds.resize(self.rounds.len().max(game.rounds.len()), RoundTotals::default());
        for (totals, more) in self.rounds.iter_mut().zip(game.rounds) {
            totals.add(more);
        }
        self.suspects.extend(game.suspects);
        worst::keep_likeliest(&mut self.suspects, self.worst * SUSPECTS_PER_PLACE);
    }

    /// The decisions to [confirm](Suspect::confirm), which the caller may spread over threads.
    pub fn suspects(&self) -> &[Suspect] {
        &self.suspects
    }

    /// `worst` has the suspects that were confirmed.
    pub fn finish(self, bot: String, mut worst: Vec<WorstDecision>) -> Analysis {
        worst.sort_by(|a, b| b.loss.total_cmp(&a.loss));
        worst.truncate(self.worst);
        let mut rounds = Vec::new();
        for (round, totals) in (1..).zip(self.rounds) {
            if let Some(bot) = totals.own.mean() {
                let opponents = totals.opponents.mean();
                rounds.push(Round { round, games: totals.games, bot, opponents });
            }
        }
        let games = f64::from(self.games.max(1));
        Analysis {
            bot,
            games: self.games,
            seats: self.seats,
            wins: self.wins,
            luck: self.luck / games,
            luck_margin: STANDARD_ERRORS_FOR_95_PERCENT * self.squares_of_luck.sqrt() / games,
            rounds,
            worst,
        }
    }
}
