//! A knockout, worked out afresh from the recorded games whenever it is needed.

use anyhow::Result;

use super::director::Call;
use super::{Conclusion, Director, Format, Progress, Settings};
use crate::schedule::Knockout;
use crate::store::{Store, Tournament};

pub(super) struct Stages {
    knockout: Knockout,
    /// The games in the stages that are over.
    decided: u32,
}

impl Stages {
    pub(super) fn new(settings: &Settings, seeding: &[usize], games_a_table: u32) -> Self {
        let knockout = Knockout::new(
            seeding.to_vec(),
            &settings.owners(),
            settings.seats,
            games_a_table as usize,
        );
        Self { knockout, decided: 0 }
    }

    /// Moves past every stage whose games are all recorded, and returns the games of the next.
    async fn catch_up(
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

    pub(super) async fn call(
        &mut self,
        director: &Director,
        tournament: &Tournament,
        progress: &mut Progress,
    ) -> Result<Call> {
        let pending = self.catch_up(&director.store, tournament).await?;
        if pending.is_empty() {
            return Ok(Call::Conclude(Conclusion::Played));
        }
        progress.target = self.decided + pending.len() as u32;
        progress.note = format!("stage {}", self.knockout.stage());
        if progress.target != tournament.target {
            director.store.set_target(tournament.id, progress.target).await?;
        }
        let room = director.room(&Tournament { target: progress.target, ..tournament.clone() });
        let queued = tournament.scheduled.saturating_sub(self.decided) as usize;
        Ok(Call::Queue(pending.into_iter().skip(queued).take(room).collect()))
    }
}

/// The entries with their places, best first, if the tournament is a knockout that is over.
pub(crate) async fn ranking(
    store: &Store,
    tournament: &Tournament,
    settings: &Settings,
) -> Result<Option<Vec<(usize, usize)>>> {
    let Format::Knockout { games_a_table, seeding } = &settings.format else { return Ok(None) };
    let mut stages = Stages::new(settings, seeding, *games_a_table);
    Ok(stages.catch_up(store, tournament).await?.is_empty().then(|| stages.knockout.ranking()))
}
