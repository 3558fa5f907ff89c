//! Starting the games that teams' code is due to play against baselines.
//!
//! What is due follows from the store alone, so a crash loses none and repeats none.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use arbiter_referee::FaultKind;
use jiff::Timestamp;

use super::baselines::{build_of, opponent_of, run_of};
use super::{Assignment, Competition};
use crate::spec::{FormatSettings, Settings};
use crate::store::{Baseline, BaselineRun, EntryId, Submission, TeamStatus};
use crate::token;

pub(super) const INTERVAL: Duration = Duration::from_millis(250);
/// Of as many teams, so that a slow one holds no other up.
const RUNS_AT_ONCE: usize = 4;
/// A team keeps the logs of this many of its latest runs for practice.
const PRACTICE_WITH_LOGS: u32 = 10;

struct Due {
    assignment: Arc<Assignment>,
    baseline: Baseline,
    submission: Submission,
    run: BaselineRun,
}

impl Due {
    /// First come the uploads that somebody is waiting for.
    fn order(&self) -> (bool, Timestamp) {
        let arrived = self.submission.submitted_at;
        (self.run.is_grading || arrived < self.baseline.added_at, arrived)
    }
}

impl Competition {
    pub(super) async fn start_due_runs(self: &Arc<Self>) -> Result<()> {
        let mut due = self.due_runs().await?;
        due.retain(|it| self.is_built(it));
        if due.is_empty() {
            return Ok(());
        }
        due.sort_by_key(Due::order);
        let under_way = self.store.baseline_runs_under_way().await?;
        let mut busy: HashSet<String> = under_way.into_iter().map(|(run, _)| run.team).collect();
        for next in due {
            if busy.len() < RUNS_AT_ONCE && busy.insert(next.run.team.clone()) {
                self.start_run(next).await?;
            }
        }
        Ok(())
    }

    fn is_built(&self, Due { baseline, submission, .. }: &Due) -> bool {
        let Some(submissions) = &self.submissions else { return false };
        build_of(baseline)
            .into_iter()
            .chain([submission.into()])
            .all(|it| submissions.is_built(&it))
    }

    async fn start_run(
        self: &Arc<Self>,
        Due { assignment, baseline, submission, run }: Due,
    ) -> Result<()> {
        // An earlier try may have stored it without hearing so.
        if self.store.baseline_tally(&run).await?.is_some() {
            self.begun_runs.lock().insert(run);
            return self.resume_tournaments().await;
        }
        let team = self.accounts.get(&run.team)?.entered(Some(&submission));
        let kind = run.kind();
        let name =
            format!("{kind}-{}-{}-{}", baseline.name, submission.id, &token::generate()[..4]);
        let mut draft =
            assignment.round_robin(name, vec![team, opponent_of(&baseline)], baseline.games);
        draft.settings.format = FormatSettings::Gauntlet;
        draft.occasion.kind = kind;
        draft.occasion.baseline_run = Some(run.clone());
        draft.concurrency = self.hosted_bots().map(|hosted| hosted.slots.usual + 1);
        self.start_tournament(draft).await.map_err(|refusal| anyhow!(refusal.message))?;
        if let Some(hosted) = self.hosted_bots()
            && let Some(old) = self.store.practice_before(&run.team, PRACTICE_WITH_LOGS).await?
        {
            hosted.remove_logs(&run.team, old);
        }
        self.begun_runs.lock().insert(run);
        Ok(())
    }

    /// Those that have not begun.
    async fn due_runs(&self) -> Result<Vec<Due>> {
        let settings = self.settings();
        let mut due = Vec::new();
        for assignment in self.assignments() {
            let terms = settings.terms(&assignment.key);
            if terms.baselines.is_empty() || self.submissions.is_none() {
                continue;
            }
            let awaited = self.awaited_teams(&assignment).await?;
            let playing = self.playing_submissions(&assignment).await?;
            let mut trials = self.store.last_trials(&assignment.key).await?;
            trials.retain(|trial| self.is_trial_due(trial, playing.get(&trial.entrant)));
            for submission in playing.into_values().chain(trials) {
                let team = &submission.entrant;
                if self.accounts.get(team)?.status() == TeamStatus::Disqualified {
                    continue;
                }
                let is_for_grade =
                    terms.is_past_due(team) && !submission.is_trial && !awaited.contains(team);
                let kinds = [(false, !terms.is_closed(team)), (true, is_for_grade)];
                for (is_grading, _) in kinds.into_iter().filter(|&(_, is_due)| is_due) {
                    due.extend(terms.baselines.iter().map(|baseline| Due {
                        run: run_of(baseline, &submission, is_grading),
                        assignment: assignment.clone(),
                        baseline: baseline.clone(),
                        submission: submission.clone(),
                    }));
                }
            }
        }
        let begun = self.begun_runs.lock();
        due.retain(|it| !begun.contains(&it.run));
        Ok(due)
    }

    /// Has those runs played again that a tighter clock than the assignment's has cost a game, or
    /// still could. All other results stand.
    pub(super) async fn retire_runs_short_of_time(&self, assignment: &Assignment) -> Result<()> {
        for (id, run) in self.store.baseline_runs_in_doubt(&assignment.key).await? {
            let tournament = self.store.tournament(id).await?;
            if Settings::of(&tournament)?.time == assignment.settings.time {
                continue;
            }
            if tournament.state.is_over() {
                let numbers = 0..=tournament.scheduled;
                let lost = self
                    .store
                    .games_of(id, &[EntryId(0)], numbers, true, i32::MAX as usize)
                    .await?;
                let mut faults =
                    lost.iter().flat_map(|game| &game.result.seats).flat_map(|seat| &seat.fault);
                if !faults.any(|fault| fault.kind == FaultKind::Timeout) {
                    continue;
                }
            }
            // After a crash between the two, a cancelled run would otherwise stand as the team's.
            self.store.retire_baseline_run(id).await?;
            self.begun_runs.lock().remove(&run);
            if !tournament.state.is_over() {
                self.cancel(id).await?;
            }
        }
        Ok(())
    }

    /// Under way, or waiting for their turn.
    pub(crate) async fn baseline_games_left(&self) -> Result<u32> {
        let waiting = self.due_runs().await?.into_iter();
        let under_way = self.store.baseline_runs_under_way().await?.into_iter();
        Ok(waiting.map(|it| it.baseline.games).chain(under_way.map(|(_, left)| left)).sum())
    }
}
