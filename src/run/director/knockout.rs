//! Queueing the games of a knockout, one stage at a time.

use anyhow::Result;

use super::{Call, Conclusion, Director, Progress};
use crate::stats::standings::KnockoutProgress;
use crate::store::Tournament;

pub(super) async fn call(
    stages: &mut KnockoutProgress,
    director: &Director,
    tournament: &Tournament,
    progress: &mut Progress,
) -> Result<Call> {
    let pending = stages.catch_up(&director.store, tournament).await?;
    if pending.is_empty() {
        return Ok(Call::Conclude(Conclusion::Played));
    }
    progress.target = stages.decided + pending.len() as u32;
    progress.note = format!("stage {}", stages.knockout.stage());
    if progress.target != tournament.target {
        director.store.set_target(tournament.id, progress.target).await?;
    }
    let room = director.room(&Tournament { target: progress.target, ..tournament.clone() });
    let queued = tournament.scheduled.saturating_sub(stages.decided) as usize;
    Ok(Call::Queue(pending.into_iter().skip(queued).take(room).collect()))
}
