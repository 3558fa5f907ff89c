//! Where one bot gains and loses, over many games.

mod game;
mod worst;

use serde::Serialize;

use game::RoundTotals;
pub(crate) use game::{GameAnalysis, Holdings};
use worst::Suspect;
pub(crate) use worst::WorstDecision;

/// Later rounds are left out, since few games that matter reach them.
const MAX_ROUNDS: usize = 60;
const STANDARD_ERRORS_FOR_95_PERCENT: f64 = 1.96;

#[derive(Debug, Serialize)]
pub(crate) struct Analysis {
    pub bot: String,
    pub games: u32,
    /// More than `games`, if it had several seats in some.
    pub seats: u32,
    pub wins: f64,
    /// The estimated win chance that the deal, the dice and the cards gave it in a game, from -1 to 1.
    pub luck: f64,
    /// How far from zero `luck` gets in 95% of such sets of games.
    pub luck_margin: f64,
    pub rounds: Vec<Round>,
    pub worst: Vec<WorstDecision>,
}

/// Means for a seat at the start of a round, over the games that the bot was still in.
#[derive(Debug, Serialize)]
pub(crate) struct Round {
    pub round: usize,
    pub games: u32,
    pub bot: Holdings,
    /// Those that were still in too. `None` if it played only itself.
    pub opponents: Option<Holdings>,
}

/// Adds games up.
#[derive(Default)]
pub(crate) struct AnalysisBuilder {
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
    pub(crate) fn new(worst: usize) -> Self {
        Self { worst, ..Self::default() }
    }

    pub(crate) fn add(&mut self, game: GameAnalysis) {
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
        worst::keep_likeliest(&mut self.suspects, self.worst);
    }

    pub(crate) fn finish(self, bot: String) -> Analysis {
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
            worst: worst::confirm(&self.suspects, self.worst),
        }
    }
}
