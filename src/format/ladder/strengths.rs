//! The ratings that the ladder matches by.

use std::collections::HashMap;

use anyhow::Result;

use crate::rating::{GameCounts, fit};
use crate::store::{EntryId, Store, TournamentId};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Strength {
    pub elo: f64,
    pub deviation: f64,
    pub games: u32,
}

impl Strength {
    pub(crate) const UNKNOWN: Self = Self { elo: 1500.0, deviation: 600.0, games: 0 };
}

/// By entry.
#[derive(Default)]
pub(crate) struct Strengths(HashMap<EntryId, Strength>);

impl Strengths {
    pub(crate) async fn fit(store: &Store, id: TournamentId) -> Result<Self> {
        // The fit's cost goes by the bots that it is given, so those of long ago are not.
        let mut results = GameCounts::default();
        let mut indices = HashMap::new();
        let mut games: HashMap<EntryId, u32> = HashMap::new();
        let add = |lineup: &[EntryId], winners: &[EntryId]| {
            lineup.iter().for_each(|&entry| *games.entry(entry).or_default() += 1);
            if winners.is_empty() {
                return;
            }
            let index = |&entry: &EntryId| {
                let next = indices.len();
                *indices.entry(entry).or_insert(next)
            };
            let bots: Vec<usize> = lineup.iter().map(index).collect();
            let place = |entry| if winners.contains(entry) { 1 } else { 2 };
            results.add(&bots, &lineup.iter().map(place).collect::<Vec<_>>());
        };
        store.window(id, add).await?;
        if indices.is_empty() {
            return Ok(Self::default());
        }
        let ratings = tokio::task::spawn_blocking(move || fit(&results, None).bots).await?;
        let strength = |(entry, index): (EntryId, usize)| {
            let rating = &ratings[index];
            (entry, Strength { elo: rating.elo, deviation: rating.deviation, games: games[&entry] })
        };
        Ok(Self(indices.into_iter().map(strength).collect()))
    }

    pub(crate) fn of(&self, entry: Option<EntryId>) -> Strength {
        entry.and_then(|entry| self.0.get(&entry).copied()).unwrap_or(Strength::UNKNOWN)
    }
}
