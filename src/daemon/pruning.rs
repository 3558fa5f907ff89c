//! Keeping the replays of ladders and challenges within a limit. Those of the organiser's own
//! tournaments are the evidence for grades and prizes, and always stay.

use std::convert::Infallible;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;

use super::Daemon;
use super::periodic::repeat;
use crate::store::{Tournament, TournamentId};

const INTERVAL: Duration = Duration::from_secs(2);

impl Daemon {
    pub(super) async fn keep_pruning(&self, ladders: &[Tournament]) -> Infallible {
        let ladders: Vec<TournamentId> = ladders.iter().map(|it| it.id).collect();
        repeat("pruning replays", INTERVAL, || self.prune(&ladders)).await
    }

    async fn prune(&self, ladders: &[TournamentId]) -> Result<()> {
        let Ok(_exclusive) = self.replays_in_use.try_write() else { return Ok(()) };
        let mut prunable = ladders.to_vec();
        prunable.extend(self.store.challenges().await?.iter().map(|it| it.tournament));
        let pruned = self.store.prune(prunable, self.config.replay_limit).await?;
        if pruned.replays > 0 {
            tracing::info!(replays = pruned.replays, "old ladder and challenge replays removed");
        }
        self.replay_bytes.store(self.store.hosted_replay_bytes().await?, Ordering::Relaxed);
        pruned.failure.map_or(Ok(()), Err)
    }
}
