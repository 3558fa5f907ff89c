//! The director, which keeps a tournament's queue filled until the tournament is decided.
//!
//! It learns everything from the store, so it does not matter which machine played a game, or
//! whether this run did.

mod compare;
mod field_trial;
mod fixed;
mod knockout;
mod tune;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use tokio::sync::watch;

use compare::Compare;
pub(crate) use compare::Comparison;
use field_trial::FieldTrial;
use fixed::FixedSchedule;
use tune::Tune;
pub(crate) use tune::{Checkpoint, Tuning};

use super::queue::Queue;
use crate::agents::Ledger;
use crate::config::{Format, Settings};
use crate::referee::Params;
use crate::stats::schedule;
use crate::stats::standings::KnockoutProgress;
use crate::store::{EntryId, GameRow, RunState, Store, Tournament, TournamentId};

/// How often to look for results that other machines recorded.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Enough queued games to keep the quickest bots busy between two polls.
pub(super) const MIN_GAMES_AHEAD: u32 = 8192;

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
    /// The level that suits the bots of a trial.
    Field(u32),
    Tuned(Tuning),
    Cancelled,
}

/// What a format asks for, given the results so far.
enum NextStep {
    /// Queue these line-ups after the games that are scheduled. There may be none for now.
    Queue(Vec<Vec<EntryId>>),
    /// The same, with the first entry's parameters for each.
    QueueWithParams(Vec<Vec<EntryId>>, Vec<Params>),
    Conclude(Conclusion),
}

/// How far a format has got through its schedule.
enum FormatState {
    Fixed(FixedSchedule),
    Compare(Compare),
    FieldTrial(FieldTrial),
    Tune(Tune),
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
            let (lineups, params) = match self.next_step(&mut state, &tournament).await? {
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
                self.queue.queued.notify_one();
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
            Format::FieldTrial => FormatState::FieldTrial(FieldTrial::new(self.settings)?),
            Format::Tune(tune) => FormatState::Tune(Tune::new(self.settings, tune)?),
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
            FormatState::FieldTrial(trial) => {
                trial.next_step(self, tournament, &mut progress).await?
            }
            FormatState::Tune(tune) => tune.next_step(self, tournament, &mut progress).await?,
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

/// The `size` games that follow the first `after`, once all of them are recorded. Reading games as
/// they end would favour whoever wins quickly.
async fn whole_batch(
    store: &Store,
    id: TournamentId,
    after: u32,
    size: u32,
) -> Result<Option<Vec<GameRow>>> {
    let mut games = store.games_after(id, after).await?;
    games.truncate(size as usize);
    let is_whole = games.len() == size as usize
        && games.last().is_some_and(|last| last.number == after + size);
    Ok(is_whole.then_some(games))
}

/// How a game went for the bot under test, which is its lowest entry.
struct TestedSeat {
    entry: EntryId,
    /// Its share of the first place.
    win: f64,
    luck: f64,
    has_fault: bool,
}

impl TestedSeat {
    fn of(game: &GameRow) -> Self {
        let seats = game.lineup.iter().enumerate();
        let (index, &entry) =
            seats.min_by_key(|(_, entry)| entry.index()).expect("a game has seats");
        let seat = &game.result.seats[index];
        let win = game.result.win_share(index);
        Self { entry, win, luck: seat.win_luck, has_fault: seat.fault.is_some() }
    }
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

#[test]
fn the_tested_bot_wins_nothing_by_forfeiting_last() {
    use crate::referee::{Fault, FaultKind, GameResult, SeatResult};

    for (fault, win) in [(None, 0.5), (Some(Fault::new(FaultKind::Crash, "")), 0.0)] {
        let mut seat = SeatResult::default();
        seat.place = 1;
        seat.fault = fault;
        let game = GameRow {
            number: 1,
            attempt: 1,
            lineup: vec![EntryId(1), EntryId(0)],
            map: 0,
            result: GameResult::new(crate::risk::Ending::Forfeit, 1, 1, vec![seat; 2]),
            replay: crate::store::ReplayState::NotKept,
            replay_hash: None,
            is_from_before_hashes: false,
            finished_at: jiff::Timestamp::UNIX_EPOCH,
        };
        assert_eq!(TestedSeat::of(&game).win, win);
    }
}
