//! The director, which keeps a tournament's queue filled until its format concludes.

use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::sync::watch;

use super::Queue;
use crate::format::{self, Conclusion, NextStep, Progress, Situation};
use crate::seat::Lobby;
use crate::store::RunState;

/// How often to look for results that other machines recorded.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Enough queued games to keep the quickest bots busy between two polls.
pub(crate) const MIN_GAMES_AHEAD: u32 = 8192;

/// `concurrency` is the most games that this machine plays at once.
pub(crate) async fn direct(
    queue: &Queue,
    lobby: &Lobby,
    concurrency: usize,
    progress: &watch::Sender<Progress>,
) -> Result<Conclusion> {
    let store = &queue.store;
    let games_ahead = MIN_GAMES_AHEAD.max(2 * concurrency as u32);
    let mut format = format::of(&lobby.settings);
    let mut scheduled = None;
    loop {
        let tournament = &store.tournament(queue.id()).await?;
        // A format remembers its place in the schedule, so nobody else may have added to it.
        let scheduled = scheduled.get_or_insert(tournament.scheduled);
        ensure!(*scheduled == tournament.scheduled, "another arbiter has taken over");
        if tournament.state == RunState::Cancelled {
            return Ok(Conclusion::Cancelled);
        }

        let counts =
            Progress { played: tournament.played, target: tournament.target, note: String::new() };
        let mut now = Situation { store, tournament, games_ahead, progress: counts };
        let step = format.next_step(&mut now).await?;
        let note = format!("{}  {}", now.progress.note, lobby.ledger.summary()).trim().into();
        progress.send_replace(Progress { note, ..now.progress });

        let (lineups, params) = match step {
            NextStep::Conclude(conclusion) => {
                store.set_state(tournament.id, RunState::Finished).await?;
                return Ok(conclusion);
            }
            NextStep::Queue(lineups) => (lineups, Vec::new()),
            NextStep::QueueWithParams(lineups, params) => (lineups, params),
        };
        if !lineups.is_empty() {
            store.enqueue_with_params(tournament.id, *scheduled, &lineups, &params).await?;
            *scheduled += lineups.len() as u32;
            queue.queued.notify_one();
        }
        let _ = tokio::time::timeout(POLL_INTERVAL, queue.recorded.notified()).await;
    }
}
