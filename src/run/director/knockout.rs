//! Queueing the games of a knockout, one stage at a time.

use anyhow::Result;

use super::{Conclusion, Director, NextStep, Progress, to_entries};
use crate::stats::standings::KnockoutProgress;
use crate::store::Tournament;

pub(super) async fn next_step(
    stages: &mut KnockoutProgress,
    director: &Director<'_>,
    tournament: &Tournament,
    progress: &mut Progress,
) -> Result<NextStep> {
    let store = &director.queue.store;
    let stage = stages.catch_up(store, tournament).await?;
    if stage.is_empty() {
        return Ok(NextStep::Conclude(Conclusion::Played));
    }
    let target = stages.decided + stage.len() as u32;
    if target != tournament.target {
        store.set_target(tournament.id, target).await?;
    }
    progress.target = target;
    progress.note = format!("stage {}", stages.knockout.stage());

    let queued = tournament.scheduled.saturating_sub(stages.decided) as usize;
    let lineups = stage.into_iter().skip(queued).take(director.games_to_queue(tournament, target));
    Ok(NextStep::Queue(lineups.map(to_entries).collect()))
}
