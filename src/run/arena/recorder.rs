//! Recording finished games in batches, so that one flush of the disk serves many.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::{Arena, Signals, leases};
use crate::bots::{Player, Roster};
use crate::config::log_file_name;
use crate::referee::FaultKind;
use crate::store::{FinishedGame, Replays, Store, TournamentId};

/// How long a finished game waits for others to share its batch.
const GATHERING: Duration = Duration::from_millis(200);
const LAST_BATCHES: Duration = Duration::from_secs(15);
/// A bot's later faults are left for `arbiter games --faults`.
const FAULTS_REPORTED: u32 = 3;

pub(super) struct Recorder {
    store: Store,
    tournament: TournamentId,
    replays: Replays,
    signals: Arc<Signals>,
    roster: Roster,
    logs: PathBuf,
    /// By entry.
    faults: HashMap<usize, u32>,
}

impl Recorder {
    /// The most games in a batch, and the most that wait for the next.
    pub(super) const BATCH: usize = 1024;

    pub(super) fn new(arena: &Arena) -> Self {
        Self {
            store: arena.store.clone(),
            tournament: arena.tournament,
            replays: arena.replays.clone(),
            signals: arena.signals.clone(),
            roster: arena.roster.clone(),
            logs: arena.logs.clone(),
            faults: HashMap::new(),
        }
    }

    pub(super) async fn run(
        mut self,
        mut finished: mpsc::Receiver<FinishedGame>,
        mut is_idle: watch::Receiver<bool>,
        stop: CancellationToken,
    ) -> Result<()> {
        while let Some(first) = finished.recv().await {
            if finished.len() < Self::BATCH / 4 {
                tokio::select! {
                    () = tokio::time::sleep(GATHERING) => {}
                    _ = is_idle.wait_for(|&idle| idle) => {}
                    () = stop.cancelled() => {}
                }
            }
            let waiting = std::iter::from_fn(|| finished.try_recv().ok());
            let mut batch: Vec<FinishedGame> =
                [first].into_iter().chain(waiting).take(Self::BATCH).collect();
            if stop.is_cancelled() {
                // Whatever stops the arbiter, such as a service manager, may have killed these bots.
                let faults = |game: &FinishedGame| {
                    game.result
                        .seats
                        .iter()
                        .filter_map(|seat| Some(seat.fault.as_ref()?.kind))
                        .collect::<Vec<_>>()
                };
                batch.retain(|game| !faults(game).contains(&FaultKind::Crash));
            }
            let recorded = self.store.record(self.tournament, &self.replays, &batch).await?;
            recorded.iter().for_each(|game| self.report_faults(game));
            if self.store.is_shared() {
                let is_lost = |game: &&FinishedGame| {
                    recorded.len() < batch.len()
                        && recorded.iter().all(|kept| kept.claim != game.claim)
                };
                batch
                    .iter()
                    .filter(is_lost)
                    .for_each(|game| leases::report_lost(game.claim.number));
                batch.iter().for_each(|game| self.signals.leases.recorded(&game.claim));
            }
            self.signals.recorded.notify_one();
        }
        Ok(())
    }

    /// Waits for a recorder that will be sent no more. A server's outage must not keep the arbiter
    /// from stopping, so games that it cannot record soon are left to be played again.
    pub(super) async fn finish(recording: JoinHandle<Result<()>>) -> Result<()> {
        match tokio::time::timeout(LAST_BATCHES, AbortOnDropHandle::new(recording)).await {
            Ok(recorded) => recorded?,
            Err(_) => {
                tracing::warn!("some finished games could not be recorded in time");
                Ok(())
            }
        }
    }

    fn report_faults(&mut self, game: &FinishedGame) {
        for (&entry, seat) in game.claim.lineup.iter().zip(&game.result.seats) {
            let Some(fault) = &seat.fault else { continue };
            super::counters::count_fault(fault.kind);
            let count = self.faults.entry(entry).or_default();
            *count += 1;
            // A ladder has no roster, and its entrants read their own faults.
            if *count > FAULTS_REPORTED || self.roster.bots.is_empty() {
                continue;
            }
            let name = self.roster.name(entry);
            let log = match self.roster.bots.get(entry) {
                Some((_, Player::Launched(_))) => {
                    format!(" (log: {})", self.logs.join(log_file_name(name)).display())
                }
                _ => String::new(),
            };
            let (number, decision) = (game.claim.number, seat.fault_decision);
            tracing::warn!(
                "{name} forfeits game {number} at decision {decision}, {}: {}{log}",
                fault.kind,
                fault.detail
            );
        }
    }
}
