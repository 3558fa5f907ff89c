//! The ratings as they stood at points along a tournament.

use anyhow::Result;
use serde::Serialize;

use super::Rated;
use crate::stats::rating::{Results, fit};
use crate::store::{Store, Tournament};

const POINTS: u32 = 32;
/// A fit costs the cube of its bots, so past this many there are fewer points.
const CROWD: usize = 250;
const POINTS_OF_PER_CROWD: u32 = 4;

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
        let rated = Rated::of(store, tournament, known).await?;
        let (entries, total) = (rated.entries.len(), rated.games);
        let stride =
            total.div_ceil(if entries > CROWD { POINTS_OF_PER_CROWD } else { POINTS }).max(1);
        let (mut history, mut results, mut games) = (Self::default(), Results::new(entries), 0);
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
