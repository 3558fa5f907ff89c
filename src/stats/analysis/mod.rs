//! Where one bot gains and loses, over many games.

mod game;
mod worst;

use std::collections::BTreeMap;

use serde::Serialize;

pub(crate) use game::{GameAnalysis, Holdings};
use game::{Kind, Totals};
use worst::Suspect;
pub(crate) use worst::WorstDecision;

/// Later rounds are left out, since few games that matter reach them.
const MAX_ROUNDS: usize = 60;

/// Changes in the win chance are per game, from -1 to 1. Opponents' figures are per seat.
#[derive(Debug, Serialize)]
pub(crate) struct Analysis {
    pub bot: String,
    /// A game in which it had two seats counts twice.
    pub games: u32,
    pub wins: f64,
    /// What the deal, the dice and the cards gave it.
    pub luck: f64,
    pub rounds: Vec<Round>,
    /// The kind on which it loses most against its opponents comes first.
    pub kinds: Vec<KindOfDecision>,
    pub worst: Vec<WorstDecision>,
}

/// Means at the start of a round, over the games that the bot was still in.
#[derive(Debug, Serialize)]
pub(crate) struct Round {
    pub round: usize,
    pub games: u32,
    pub bot: Holdings,
    /// Those that were still in too. `None` if it played only itself.
    pub opponents: Option<Holdings>,
}

#[derive(Debug, Serialize)]
pub(crate) struct KindOfDecision {
    pub kind: Kind,
    /// How many it makes in a game.
    pub decisions: f64,
    /// The win chance that they cost it, apart from luck. A gain is negative.
    pub loss: f64,
    pub opponents_loss: f64,
}

/// Adds games up.
pub(crate) struct AnalysisBuilder {
    own: Totals,
    opponents: Totals,
    suspects: Vec<Suspect>,
    worst: usize,
}

impl AnalysisBuilder {
    /// It will list this many of the `worst` decisions.
    pub(crate) fn new(worst: usize) -> Self {
        Self { own: Totals::default(), opponents: Totals::default(), suspects: Vec::new(), worst }
    }

    pub(crate) fn add(&mut self, game: GameAnalysis) {
        self.own.add(game.own);
        self.opponents.add(game.opponents);
        self.suspects.extend(game.suspects);
        worst::keep_likeliest(&mut self.suspects, self.worst);
    }

    pub(crate) fn finish(self, bot: String) -> Analysis {
        let Self { own, opponents, suspects, worst } = self;
        let per_seat = |sum: f64, side: &Totals| sum / f64::from(side.seats.max(1));
        let round = |(index, &(games, sums)): (usize, &(u32, Holdings))| {
            let theirs = opponents.rounds.get(index).filter(|(seats, _)| *seats > 0);
            let opponents = theirs.map(|&(seats, sums)| sums.mean_of(seats));
            (games > 0).then(|| Round {
                round: index + 1,
                games,
                bot: sums.mean_of(games),
                opponents,
            })
        };
        let all_kinds: BTreeMap<_, _> = opponents.kinds.iter().chain(&own.kinds).collect();
        let of_kind = |&kind: &Kind| {
            let [(count, loss), (_, theirs)] =
                [&own, &opponents].map(|side| side.kinds.get(&kind).copied().unwrap_or_default());
            KindOfDecision {
                kind,
                decisions: per_seat(count.into(), &own),
                loss: per_seat(loss, &own),
                opponents_loss: per_seat(theirs, &opponents),
            }
        };
        let mut kinds: Vec<KindOfDecision> = all_kinds.into_keys().map(of_kind).collect();
        kinds.sort_by(|a, b| (b.loss - b.opponents_loss).total_cmp(&(a.loss - a.opponents_loss)));
        Analysis {
            bot,
            games: own.seats,
            wins: own.wins,
            luck: per_seat(own.luck, &own),
            rounds: own.rounds.iter().enumerate().filter_map(round).collect(),
            kinds,
            worst: worst::confirm(&suspects, worst),
        }
    }
}
