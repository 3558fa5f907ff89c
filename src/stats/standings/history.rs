//! The ratings as they stood at points along a tournament.

use anyhow::Result;
use serde::Serialize;

use super::RatedGames;
use crate::stats::rating::{GameCounts, fit};
use crate::store::{Store, Tournament};

const POINTS: u32 = 32;
/// A fit costs the cube of its bots, so past this many there are fewer points.
const MANY_BOTS: usize = 250;
const POINTS_WITH_MANY_BOTS: u32 = 4;

#[derive(Debug, Default, Serialize)]
pub(crate) struct History {
    /// How many games had been played at each point.
    games: Vec<u32>,
    /// By point, then by entry. `None` until a bot has won, as its rating is only a bound.
    elo: Vec<Vec<Option<f64>>>,
}

impl History {
    pub(crate) async fn of(store: &Store, tournament: &Tournament) -> Result<Self> {
        let known = store.entries(tournament.id).await?.len();
        let rated = RatedGames::of(store, tournament, known).await?;
        let entries = rated.entries.len();
        let total = rated.games;
        let stride =
            total.div_ceil(if entries > MANY_BOTS { POINTS_WITH_MANY_BOTS } else { POINTS }).max(1);
        let mut history = Self::default();
        let mut results = GameCounts::new(entries);
        let mut games = 0;
        let mut has_played = vec![false; entries];
        let visit = |game: crate::store::GameRow| {
            // Games that came after the tournament was read wait for the next history.
            if games == total {
                return Ok(());
            }
            if let Some(places) = game.result.rated_places() {
                let bots: Vec<usize> = game.lineup.iter().map(|entry| entry.index()).collect();
                results.add(&bots, &places);
                bots.iter().for_each(|&entry| has_played[entry] = true);
            }
            games += 1;
            if games % stride == 0 || games == total {
                let ratings = tokio::task::block_in_place(|| fit(&results, None)).bots;
                let mut elo = vec![None; known];
                for (at, rating) in ratings.iter().enumerate() {
                    elo[rated.entries[at].index()] =
                        (has_played[at] && !rating.upper_bound).then(|| rating.elo.round());
                }
                history.games.push(tournament.played.saturating_sub(total) + games);
                history.elo.push(elo);
            }
            Ok(())
        };
        rated.for_each_game(store, visit).await?;
        Ok(history)
    }
}
