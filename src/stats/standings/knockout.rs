//! A knockout, worked out afresh from the recorded games whenever it is needed.

use anyhow::Result;

use crate::config::{Format, Settings};
use crate::stats::schedule::Knockout;
use crate::store::{EntryId, Store, Tournament};

pub(crate) struct KnockoutProgress {
    pub knockout: Knockout,
    /// The games in the stages that are over.
    pub decided: u32,
}

impl KnockoutProgress {
    pub(crate) fn new(settings: &Settings, seeding: &[EntryId], games_per_table: u32) -> Self {
        let knockout = Knockout::new(
            seeding.iter().map(|entry| entry.index()).collect(),
            &settings.owners(),
            settings.seats,
            games_per_table as usize,
        );
        Self { knockout, decided: 0 }
    }

    /// Moves past every stage whose games are all recorded, and returns the games of the next.
    pub(crate) async fn catch_up(
        &mut self,
        store: &Store,
        tournament: &Tournament,
    ) -> Result<Vec<Vec<usize>>> {
        let entries = store.entries(tournament.id).await?;
        loop {
            // A stage that had begun keeps its tables, and the withdrawn bot forfeits its games.
            let left = entries.iter().enumerate().filter(|(_, entry)| {
                entry.withdrawn.is_some() && entry.withdrawn_at <= self.decided
            });
            left.for_each(|(entry, _)| self.knockout.withdraw(entry));
            let pending = self.knockout.pending();
            let last = self.decided + pending.len() as u32;
            if pending.is_empty() || tournament.played < last {
                return Ok(pending);
            }
            let mut places = Vec::new();
            while places.len() < pending.len() {
                let rows =
                    store.games_after(tournament.id, self.decided + places.len() as u32).await?;
                anyhow::ensure!(
                    !rows.is_empty(),
                    "games of the knockout are missing from the database"
                );
                places.extend(rows.iter().map(|row| row.result.places()));
            }
            self.knockout.advance(&places[..pending.len()]);
            self.decided = last;
        }
    }
}

/// The entries with their places, best first, if the tournament is a knockout that is over.
pub(super) async fn ranking(
    store: &Store,
    tournament: &Tournament,
    settings: &Settings,
) -> Result<Option<Vec<(usize, usize)>>> {
    let Format::Knockout { games_per_table, seeding } = &settings.format else { return Ok(None) };
    let mut stages = KnockoutProgress::new(settings, seeding, *games_per_table);
    Ok(stages.catch_up(store, tournament).await?.is_empty().then(|| stages.knockout.ranking()))
}
