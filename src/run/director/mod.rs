//! Keeping a tournament's queue filled until it is decided.
//!
//! A director learns everything from the store, so it does not matter which machine played a
//! game, or whether this run did.

mod compare;
mod knockout;
mod listed;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::sync::watch;

use compare::Compare;
pub(crate) use compare::Comparison;
use listed::Listed;

use crate::config::{Format, Settings};
use crate::run::arena::Signals;
use crate::stats::standings::KnockoutProgress;
use crate::store::{RunState, Store, Tournament, TournamentId};

/// How often to look for results that other machines recorded.
const POLL: Duration = Duration::from_millis(250);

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

/// What a format says after a look at the store.
pub(super) enum Call {
    /// Queue these after the games that are scheduled; there may be none for now.
    Queue(Vec<Vec<usize>>),
    Conclude(Conclusion),
}

pub(crate) struct Director {
    pub store: Store,
    pub tournament: TournamentId,
    pub settings: Arc<Settings>,
    /// How many games to keep queued or under way.
    pub window: u32,
    pub signals: Arc<Signals>,
    pub progress: watch::Sender<Progress>,
}

enum Plan {
    Listed(Listed),
    Compare(Compare),
    Knockout(KnockoutProgress),
}

impl Director {
    pub(crate) async fn run(self) -> Result<Conclusion> {
        let mut plan = match &self.settings.format {
            Format::Single | Format::RoundRobin | Format::Gauntlet => {
                Plan::Listed(Listed::default())
            }
            Format::Ladder => anyhow::bail!("only `arbiter serve` runs a ladder"),
            Format::Compare(test) => Plan::Compare(Compare::new(&self.settings, test)),
            Format::Knockout { games_per_table, seeding } => {
                Plan::Knockout(KnockoutProgress::new(&self.settings, seeding, *games_per_table))
            }
        };
        let mut scheduled = None;
        loop {
            let tournament = self.store.tournament(self.tournament).await?;
            // Plans remember their place in the schedule, which must not have moved without them.
            let scheduled = scheduled.get_or_insert(tournament.scheduled);
            ensure!(*scheduled == tournament.scheduled, "another arbiter has taken over");
            let mut progress = Progress {
                played: tournament.played,
                target: tournament.target,
                note: String::new(),
            };
            let call = match &mut plan {
                _ if tournament.state == RunState::Cancelled => return Ok(Conclusion::Cancelled),
                Plan::Listed(listed) => listed.call(&self, &tournament).await?,
                Plan::Compare(compare) => compare.call(&self, &tournament, &mut progress).await?,
                Plan::Knockout(stages) => {
                    knockout::call(stages, &self, &tournament, &mut progress).await?
                }
            };
            self.progress.send_replace(progress);
            match call {
                Call::Conclude(conclusion) => {
                    self.store.set_state(self.tournament, RunState::Finished).await?;
                    return Ok(conclusion);
                }
                Call::Queue(lineups) if lineups.is_empty() => {}
                Call::Queue(lineups) => {
                    self.store.enqueue(self.tournament, tournament.scheduled, &lineups).await?;
                    *scheduled += lineups.len() as u32;
                    self.signals.queued.notify_one();
                }
            }
            let _ = tokio::time::timeout(POLL, self.signals.recorded.notified()).await;
        }
    }

    /// How many more games to queue now.
    pub(super) fn room(&self, tournament: &Tournament) -> usize {
        let ahead = tournament.scheduled.saturating_sub(tournament.played);
        self.window
            .saturating_sub(ahead)
            .min(tournament.target.saturating_sub(tournament.scheduled)) as usize
    }
}
