//! A row's figures as text. `standings` and the page both print these, and so agree.

use serde::Serialize;

use super::{ModelReport, PublicRating, PublicRecord};
use crate::rating::MeanScore;
use crate::report::figures::{dollars, duration, fixed, percent};
use crate::terminal::large_number;

/// A row's figures as tables show them. They are for people, and may be worded anew in any version.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Figures"))]
pub(crate) struct PublicFigures {
    /// A rating, a bound such as `< 1200`, or `-`.
    pub elo: String,
    /// What the game is rated by: the same, or its mean score.
    pub rating: String,
    /// The low end of the interval of `rating`, if it has one.
    pub low: Option<String>,
    pub interval: String,
    /// Its games, or `20 of 26` if only some count towards `rating`.
    pub games: String,
    pub win_rate: String,
    pub seat_win_rates: Vec<String>,
    pub a_decision: String,
    pub dice_luck: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<PublicModelFigures>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ModelFigures"))]
pub(crate) struct PublicModelFigures {
    pub fell_back: String,
    pub tokens: String,
    pub cost: String,
}

impl PublicFigures {
    /// `best_elo` is the highest of any bot that has won.
    pub(super) fn new(
        rating: &PublicRating,
        record: &PublicRecord,
        model: Option<&ModelReport>,
        best_elo: f64,
    ) -> Self {
        let &PublicRating { elo, low, high, upper_bound, .. } = rating;
        let (elo, interval) = match upper_bound {
            _ if record.games == 0 => ("-".into(), "no games".into()),
            // Such a bound says nothing, and would look like a lead.
            true if high >= best_elo => ("-".into(), "no wins".into()),
            true => (format!("< {high:.0}"), "no wins".into()),
            false if low == high => (format!("{elo:.0}"), "anchor".into()),
            false => (fixed(elo, 0), format!("{} to {}", fixed(low, 0), fixed(high, 0))),
        };
        let seats = record.seat_wins.iter().zip(&record.seat_games);
        let seconds = record.seconds_a_decision;
        Self {
            rating: elo.clone(),
            elo,
            low: (record.games > 0 && !upper_bound).then(|| format!("{low:.0}")),
            interval,
            games: record.games.to_string(),
            win_rate: percent(record.wins.count(), record.games.into()),
            seat_win_rates: seats.map(|(it, &games)| percent(it.count(), games.into())).collect(),
            a_decision: if seconds > 0.0 { duration(seconds) } else { "-".into() },
            dice_luck: format!("{:+.0} armies ({:+.1} σ)", record.luck, record.luck_deviations),
            model: model.map(|model| PublicModelFigures {
                fell_back: percent(model.fallback_share, 1.0),
                tokens: large_number(model.tokens as f64),
                cost: dollars(model.cost),
            }),
        }
    }

    /// Puts a mean score in the place of the Elo.
    pub(super) fn rate_by(&mut self, score: Option<MeanScore>, decimals: usize) {
        let Some(MeanScore { mean, low, high }) = score else {
            (self.rating, self.low, self.interval) =
                ("-".into(), None, "no games that count".into());
            return;
        };
        self.rating = fixed(mean, decimals);
        self.low = Some(fixed(low, decimals));
        self.interval = format!("{} to {}", fixed(low, decimals), fixed(high, decimals));
    }
}
