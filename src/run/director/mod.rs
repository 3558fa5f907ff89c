//! The director, which keeps a tournament's queue filled until the tournament is decided.
//!
//! It learns everything from the store, so it does not matter which machine played a game, or
//! whether this run did.

mod compare;
mod fixed;
mod knockout;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use tokio::sync::watch;

use compare::Compare;
pub(crate) use compare::Comparison;
use fixed::FixedSchedule;

use super::queue::Queue;
use crate::agents::Ledger;
use crate::config::{Format, Settings};
use crate::stats::schedule;
use crate::stats::standings::KnockoutProgress;
use crate::store::{EntryId, RunState, Tournament};

/// How often to look for results that other machines recorded.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Enough queued games to keep the quickest bots busy between two polls.
const MIN_GAMES_AHEAD: u32 = 8192;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub played: u32,
    pub target: u32,
    /// How things stand, in a few words.
    pub note: String,
}

#[derive(Clone, Debug)]
pub(crate) enum Conclusion {
    Played,
    Compared(Comparison),
    Cancelled,
}

/// What a format asks for, given the results so far.
enum NextStep {
    /// Queue these line-ups after the games that are scheduled. There may be none for now.
    Queue(Vec<Vec<EntryId>>),
    Conclude(Conclusion),
}

/// How far a format has got through its schedule.
enum FormatState {
    Fixed(FixedSchedule),
    Compare(Compare),
    Knockout(KnockoutProgress),
}

pub(super) struct Director<'a> {
    queue: &'a Queue,
    settings: &'a Settings,
    /// How many games to keep queued or under way.
    games_ahead: u32,
    progress: &'a watch::Sender<Progress>,
    ledger: &'a Ledger,
}

impl<'a> Director<'a> {
    pub(super) fn new(
        queue: &'a Queue,
        settings: &'a Settings,
        concurrency: usize,
        progress: &'a watch::Sender<Progress>,
        ledger: &'a Ledger,
    ) -> Self {
        let games_ahead = MIN_GAMES_AHEAD.max(2 * concurrency as u32);
        Self { queue, settings, games_ahead, progress, ledger }
    }

    pub(super) async fn run(self) -> Result<Conclusion> {
        let store = &self.queue.store;
        let mut state = self.initial_state()?;
        let mut scheduled = None;
        loop {
            let tournament = store.tournament(self.queue.id()).await?;
            // A format remembers its place in the schedule, so nobody else may have added to it.
            let scheduled = scheduled.get_or_insert(tournament.scheduled);
            ensure!(*scheduled == tournament.scheduled, "another arbiter has taken over");
            if tournament.state == RunState::Cancelled {
                return Ok(Conclusion::Cancelled);
            }
            match self.next_step(&mut state, &tournament).await? {
                NextStep::Conclude(conclusion) => {
                    store.set_state(tournament.id, RunState::Finished).await?;
                    return Ok(conclusion);
                }
                NextStep::Queue(lineups) if lineups.is_empty() => {}
                NextStep::Queue(lineups) => {
                    store.enqueue(tournament.id, tournament.scheduled, &lineups).await?;
                    *scheduled += lineups.len() as u32;
                    self.queue.queued.notify_one();
                }
            }
            let _ = tokio::time::timeout(POLL_INTERVAL, self.queue.recorded.notified()).await;
        }
    }

    fn initial_state(&self) -> Result<FormatState> {
        Ok(match &self.settings.format {
            Format::Single | Format::RoundRobin | Format::Gauntlet => {
                FormatState::Fixed(FixedSchedule::default())
            }
            Format::Compare(test) => FormatState::Compare(Compare::new(self.settings, test)),
            Format::Knockout { games_per_table, seeding } => FormatState::Knockout(
                KnockoutProgress::new(self.settings, seeding, *games_per_table),
            ),
            Format::Ladder => bail!("only `arbiter serve` runs a ladder"),
        })
    }

    async fn next_step(
        &self,
        state: &mut FormatState,
        tournament: &Tournament,
    ) -> Result<NextStep> {
        let mut progress =
            Progress { played: tournament.played, target: tournament.target, note: String::new() };
        let step = match state {
            FormatState::Fixed(fixed) => fixed.next_step(self, tournament).await?,
            FormatState::Compare(compare) => {
                compare.next_step(self, tournament, &mut progress).await?
            }
            FormatState::Knockout(stages) => {
                knockout::next_step(stages, self, tournament, &mut progress).await?
            }
        };
        progress.note = format!("{}  {}", progress.note, self.ledger.summary()).trim().into();
        self.progress.send_replace(progress);
        Ok(step)
    }

    /// How many more games to queue now, if there are to be `target` in all.
    fn games_to_queue(&self, tournament: &Tournament, target: u32) -> usize {
        let ahead = tournament.scheduled.saturating_sub(tournament.played);
        let unscheduled = target.saturating_sub(tournament.scheduled);
        self.games_ahead.saturating_sub(ahead).min(unscheduled) as usize
    }
}

/// A line-up from a schedule whose bots are all the tournament's, in order.
fn to_entries(lineup: Vec<usize>) -> Vec<EntryId> {
    lineup.into_iter().map(EntryId).collect()
}

/// How many games a tournament would have, and the line-ups of up to `limit` of them. A knockout
/// is taken to have no play-off, and a comparison no early verdict.
pub(super) fn planned_lineups(
    settings: &Settings,
    games: Option<u32>,
    limit: usize,
) -> (u32, Vec<Vec<EntryId>>) {
    let games = games.unwrap_or_else(|| settings.default_games());
    let count = limit.min(games as usize);
    let lineups = match &settings.format {
        Format::Knockout { games_per_table, seeding } => {
            let mut knockout = KnockoutProgress::new(settings, seeding, *games_per_table).knockout;
            let mut lineups = Vec::new();
            while let stage @ [_, ..] = &knockout.pending()[..] {
                lineups.extend(stage.iter().cloned().map(to_entries));
                let place = |lineup: &[usize], bot| {
                    lineup.iter().filter(|&&other| other < bot).count() as u32 + 1
                };
                let places = stage
                    .iter()
                    .map(|lineup| lineup.iter().map(|&bot| place(lineup, bot)).collect());
                knockout.advance(&places.collect::<Vec<_>>());
            }
            return (lineups.len() as u32, lineups);
        }
        Format::Compare(_) => schedule::compare_blocks(settings.bots.len() - 2, settings.seats)
            .take(count)
            .map(to_entries)
            .collect(),
        _ => {
            let entries: Vec<EntryId> = EntryId::all(settings.bots.len()).collect();
            fixed::lineups_of(settings, &entries, Some(games)).take(count).collect()
        }
    };
    (games, lineups)
}
