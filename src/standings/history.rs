//! The ratings as they stood at points along a tournament.

use anyhow::Result;
use serde::Serialize;

use crate::rating::{Results, fit};
use crate::store::{Store, Tournament};

const POINTS: u32 = 32;

#[derive(Debug, Default, Serialize)]
pub(crate) struct History {
    /// How many games had been played at each point.
    games: Vec<u32>,
    /// By point, then by entry. `None` until a bot has won, as its rating is only a bound.
    elo: Vec<Vec<Option<f64>>>,
}

impl History {
    pub(crate) async fn of(store: &Store, tournament: &Tournament) -> Result<Self> {
        let entries = store.entries(tournament.id).await?.len();
        let stride = tournament.played.div_ceil(POINTS).max(1);
        let (mut history, mut results, mut games) = (Self::default(), Results::new(entries), 0);
        let mut has_played = vec![false; entries];
        let visit = |game: crate::store::GameRow| {
            // Games and bots that came after the tournament was read wait for the next history.
            if games == tournament.played || game.lineup.iter().any(|&entry| entry >= entries) {
                return Ok(());
            }
            results.add(&game.lineup, &game.result.places());
            game.lineup.iter().for_each(|&entry| has_played[entry] = true);
            games += 1;
            if games % stride == 0 || games == tournament.played {
                let ratings = tokio::task::block_in_place(|| fit(&results, None)).bots;
                let elo = ratings.iter().zip(&has_played).map(|(rating, &has_played)| {
                    (has_played && !rating.upper_bound).then(|| rating.elo.round())
                });
                history.games.push(games);
                history.elo.push(elo.collect());
            }
            Ok(())
        };
        store.for_each_game(tournament.id, visit).await?;
        Ok(history)
    }
}
