//! Baselines: opponents that each team's code must beat, and how it has done against them.
//!
//! Each version gets games for practice as soon as it has passed. After the team's deadline, the
//! version that plays gets fresh ones for its grade.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::judge::{Build, Hearing, Purpose};
use super::{Assignment, Competition, GRADE_COLUMNS, Refusal, check_label};
use crate::game::HouseBot;
use crate::rating::wilson_interval;
use crate::spec::{BotKind, BotSettings};
use crate::store::{
    Baseline, BaselineRun, BaselineTally, CompetitionSettings, Opponent, RunState, Submission,
    SubmissionState,
};

const MAX_BASELINES: usize = 10;
const MAX_GAMES: u32 = 10_000;
const MAX_NAME_BYTES: usize = 32;
/// Shares of wins are sums of fractions.
const ROUNDING: f64 = 1e-9;

pub(crate) struct BaselineRequest {
    pub name: String,
    pub opponent: OpponentRequest,
    /// In percent.
    pub win_rate: f64,
    pub games: u32,
}

pub(crate) enum OpponentRequest {
    House(HouseBot),
    Archive(Vec<u8>),
}

/// How one version of a team's code has done against one baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct BaselineResult {
    pub name: String,
    /// A house bot, or `the staff's bot`.
    pub against: String,
    /// The share of wins that passes, from 0 to 1.
    pub pass_rate: f64,
    pub games: u32,
    pub state: BaselineState,
    /// Whether these are the games of the grade, and not practice.
    pub is_graded: bool,
    pub played: u32,
    /// A shared win counts as a part of one.
    pub wins: f64,
    /// The games that it forfeited.
    pub faults: u32,
    /// With `high`, the 95% interval of its share of wins.
    pub low: f64,
    pub high: f64,
    /// For its games, logs and replays, once it has begun.
    pub tournament: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum BaselineState {
    Waiting,
    Playing,
    Passed,
    Failed,
    /// A later submission came before its turn.
    Skipped,
    /// Its games were stopped, by no fault of the team's.
    Cancelled,
}

impl BaselineResult {
    pub(crate) fn is_pending(&self) -> bool {
        matches!(self.state, BaselineState::Waiting | BaselineState::Playing)
    }

    pub(crate) fn has_mark(&self) -> bool {
        matches!(self.state, BaselineState::Passed | BaselineState::Failed)
    }

    /// `is_due` is whether games that have not begun are going to.
    fn of(
        baseline: &Baseline,
        is_graded: bool,
        tally: Option<BaselineTally>,
        is_due: bool,
    ) -> Self {
        let (played, wins, faults) =
            tally.as_ref().map_or((0, 0.0, 0), |it| (it.played, it.wins, it.faults));
        let share = wins / f64::from(played.max(1));
        let is_suspended = tally.as_ref().is_some_and(|it| it.is_suspended);
        let state = match tally.as_ref().map(|it| it.state) {
            None if is_due => BaselineState::Waiting,
            None => BaselineState::Skipped,
            Some(RunState::Running | RunState::Paused) => BaselineState::Playing,
            Some(RunState::Finished) if share + ROUNDING >= baseline.pass_rate => {
                BaselineState::Passed
            }
            Some(RunState::Cancelled) if !is_suspended => BaselineState::Cancelled,
            Some(RunState::Finished | RunState::Cancelled) => BaselineState::Failed,
        };
        let (low, high) =
            if played > 0 { wilson_interval(share, played.into()) } else { (0.0, 1.0) };
        Self {
            name: baseline.name.clone(),
            against: baseline.opponent.to_string(),
            pass_rate: baseline.pass_rate,
            games: baseline.games,
            state,
            is_graded,
            played,
            wins,
            faults,
            low,
            high,
            tournament: tally.map(|it| it.name),
        }
    }
}

/// What its code is built and entered as. No entrant's name has a plus.
fn entrant_name(baseline: &str) -> String {
    format!("baseline+{baseline}")
}

pub(super) fn opponent_of(baseline: &Baseline) -> BotSettings {
    match &baseline.opponent {
        Opponent::House(kind) => BotSettings::new(format!("house:{kind}"), BotKind::House(*kind)),
        Opponent::Code { version } => BotSettings::new(
            entrant_name(&baseline.name),
            BotKind::Hosted { version: version.clone() },
        ),
    }
}

pub(super) fn build_of(baseline: &Baseline) -> Option<Build> {
    let Opponent::Code { version } = &baseline.opponent else { return None };
    Some(Build { entrant: entrant_name(&baseline.name), version: version.clone() })
}

pub(super) fn builds_in(settings: &CompetitionSettings) -> impl Iterator<Item = Build> {
    settings.all_terms().flat_map(|(_, terms)| &terms.baselines).filter_map(build_of)
}

pub(super) fn run_of(
    baseline: &Baseline,
    submission: &Submission,
    is_grading: bool,
) -> BaselineRun {
    let Submission { entrant, version, .. } = submission;
    BaselineRun {
        baseline: baseline.id,
        team: entrant.clone(),
        version: version.clone(),
        is_grading,
    }
}

impl BaselineRequest {
    fn check(&self, others: &[Baseline]) -> Result<(), Refusal> {
        let name = &self.name;
        check_label("a baseline's", name).map_err(Refusal::invalid)?;
        if name.len() > MAX_NAME_BYTES {
            refuse!(Invalid, "a baseline's name has at most {MAX_NAME_BYTES} characters");
        }
        if GRADE_COLUMNS.iter().any(|column| column.eq_ignore_ascii_case(name)) {
            refuse!(Taken, "the grades have a column {name:?} already; use another name");
        }
        if others.iter().any(|other| other.name.eq_ignore_ascii_case(name)) {
            refuse!(
                Taken,
                "there is a baseline {name:?} already; `arbiter admin baseline remove` removes it"
            );
        }
        if others.len() >= MAX_BASELINES {
            refuse!(Conflict, "an assignment has at most {MAX_BASELINES} baselines");
        }
        if !(1.0..=100.0).contains(&self.win_rate) {
            refuse!(Invalid, "--win-rate is in percent, from 1 to 100");
        }
        if !(1..=MAX_GAMES).contains(&self.games) {
            refuse!(Invalid, "a baseline has 1 to {MAX_GAMES} games");
        }
        Ok(())
    }
}

impl Competition {
    pub(crate) async fn set_baseline(
        &self,
        assignment: &Assignment,
        request: BaselineRequest,
    ) -> Result<(), Refusal> {
        self.submissions()?;
        request.check(&self.settings().terms(&assignment.key).baselines)?;
        let opponent = match &request.opponent {
            &OpponentRequest::House(kind) => {
                assignment.settings.rulebook.check_house_bot(kind).map_err(Refusal::invalid)?;
                Opponent::House(kind)
            }
            OpponentRequest::Archive(archive) => Opponent::Code {
                version: self.take_code(assignment, &request.name, archive).await?,
            },
        };
        self.update_settings(|settings| {
            request.check(&settings.terms(&assignment.key).baselines)?;
            let BaselineRequest { name, win_rate, games, .. } = request;
            let id = settings.new_baseline_id();
            let pass_rate = win_rate / 100.0;
            let baseline =
                Baseline { id, name, opponent, pass_rate, games, added_at: Timestamp::now() };
            settings.terms_mut(&assignment.key).baselines.push(baseline);
            Ok(())
        })
        .await
    }

    /// Keeps, builds and checks it as a submission is. Returns its version.
    async fn take_code(
        &self,
        assignment: &Assignment,
        name: &str,
        archive: &[u8],
    ) -> Result<String, Refusal> {
        let submissions = self.submissions()?;
        let upload = submissions.receive(archive).await?;
        let version = match submissions.keep(&upload).await? {
            Ok(version) => version,
            Err(failure) => refuse!(Invalid, "{failure}"),
        };
        let build = Build { entrant: entrant_name(name), version };
        let hearing = Hearing { submissions, settings: submissions.settings_for(assignment) };
        let _alone = submissions.judging_baseline.lock().await;
        let judged =
            hearing.judge(&build, Purpose::Verdict { submission: None, has_passed: false }).await?;
        if let Some(failure) = judged.failure {
            refuse!(Invalid, "the baseline's bot does not work here: {failure}");
        }
        Ok(build.version)
    }

    pub(crate) async fn drop_baseline(
        &self,
        assignment: &Assignment,
        name: &str,
    ) -> Result<(), Refusal> {
        self.update_settings(|settings| {
            let baselines = &mut settings.terms_mut(&assignment.key).baselines;
            let Some(place) = baselines.iter().position(|it| it.name == name) else {
                refuse!(NotFound, "{} has no baseline {name:?}", assignment.name);
            };
            baselines.remove(place);
            Ok(())
        })
        .await
    }

    /// What the team is shown of one of its submissions: its grade once it can submit no more, and
    /// until then its practice. `playing` is the one that plays.
    pub(crate) async fn baseline_results(
        &self,
        submission: &Submission,
        playing: Option<&Submission>,
    ) -> Result<Vec<BaselineResult>> {
        let settings = self.settings();
        let terms = settings.terms(&submission.assignment);
        if submission.state != SubmissionState::Passed || terms.baselines.is_empty() {
            return Ok(Vec::new());
        }
        let is_closed = terms.is_closed(&submission.entrant);
        let plays = playing.is_some_and(|it| it.version == submission.version);
        let mut is_due = plays;
        if submission.is_trial && !is_closed && !plays {
            let trials = self.store.last_trials(&submission.assignment).await?;
            is_due = trials.iter().any(|it| it.id == submission.id)
                && self.is_trial_due(submission, playing);
        }
        self.results_of(submission, is_closed && plays, is_due).await
    }

    /// The same for the submission that plays. A team that has none is still told what they are.
    pub(crate) async fn baselines_for(
        &self,
        assignment: &Assignment,
        playing: Option<&Submission>,
    ) -> Result<Vec<BaselineResult>> {
        if let Some(submission) = playing {
            return self.baseline_results(submission, playing).await;
        }
        let settings = self.settings();
        let baselines = settings.terms(&assignment.key).baselines.iter();
        Ok(baselines.map(|baseline| BaselineResult::of(baseline, false, None, true)).collect())
    }

    /// For a team's last trial.
    pub(super) fn is_trial_due(&self, trial: &Submission, playing: Option<&Submission>) -> bool {
        playing.is_none_or(|it| it.id < trial.id) && !self.lacks_build(trial)
    }

    pub(super) async fn results_of(
        &self,
        submission: &Submission,
        is_graded: bool,
        is_due: bool,
    ) -> Result<Vec<BaselineResult>> {
        let mut results = Vec::new();
        for baseline in &self.settings().terms(&submission.assignment).baselines {
            let tally = self.store.baseline_tally(&run_of(baseline, submission, is_graded)).await?;
            results.push(BaselineResult::of(baseline, is_graded, tally, is_due));
        }
        Ok(results)
    }
}
