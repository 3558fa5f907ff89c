//! What each team has earned in an assignment.

use jiff::Timestamp;

use super::students::students_of;
use super::{Assignment, BaselineResult, BaselineState, Competition, Refusal};
use crate::report::standings::Standing;
use crate::spec::{FormatSettings, Settings};
use crate::store::{Cells, RunState, Served, ServedKind, Submission, Team, TeamStatus};

/// The headings that the grades have, besides those of baselines and of the class list.
pub(crate) const GRADE_COLUMNS: [&str; 15] = [
    "team",
    "display_name",
    "status",
    "submission",
    "version",
    "submitted_at",
    "due_at",
    "late",
    "minutes_late",
    "entered_by",
    "rank",
    "rating",
    "rating_low",
    "rating_high",
    "games",
];

pub(crate) struct Grades {
    pub baselines: Vec<String>,
    pub teams: Vec<TeamGrade>,
    /// The one that the ratings are from.
    pub tournament: Option<String>,
    pub is_by_score: bool,
    /// Why something is missing, in sentences.
    pub notes: Vec<String>,
}

pub(crate) struct TeamGrade {
    pub name: String,
    pub team: Team,
    /// `None` if its rows were not kept.
    pub students: Option<Vec<Cells>>,
    pub due_at: Option<Timestamp>,
    /// Whether the deadline has passed, and the team is not disqualified.
    pub is_graded: bool,
    /// Whether its code waits for a verdict.
    pub is_awaited: bool,
    pub submission: Option<Submission>,
    /// Empty unless it is graded, and has a submission.
    pub baselines: Vec<BaselineResult>,
    pub standing: Option<Standing>,
}

/// For the baseline that has this place in each team's results.
fn notes_of_baseline(name: &str, index: usize, teams: &[TeamGrade]) -> Vec<String> {
    let mut close = Vec::new();
    let mut cancelled = Vec::new();
    for team in teams {
        let Some(result) = team.baselines.get(index) else { continue };
        if result.state == BaselineState::Cancelled {
            cancelled.push(team.name.as_str());
        } else if result.has_mark() && (result.low..result.high).contains(&result.pass_rate) {
            close.push(team.name.as_str());
        }
    }
    let mut notes = Vec::new();
    if !close.is_empty() {
        let close = close.join(", ");
        notes.push(format!("Other dice could have changed the mark of these in {name}: {close}."));
    }
    if !cancelled.is_empty() {
        notes.push(format!(
            "These have no mark in {name}, since their games were cancelled: {}. To grade all \
             teams in it again, remove that baseline and add it once more.",
            cancelled.join(", ")
        ));
    }
    notes
}

impl Competition {
    /// The ratings are from `tournament`, or else from the assignment's latest final.
    pub(crate) async fn grades(
        &self,
        assignment: &Assignment,
        tournament: Option<&str>,
    ) -> Result<Grades, Refusal> {
        let mut notes = Vec::new();
        let rated = match tournament {
            Some(name) => Some(self.served_named(name).await?),
            None => self.finished_final(assignment, &mut notes).await?,
        };
        let mut standings = Vec::new();
        let mut is_by_score = false;
        if let Some(Served { tournament, .. }) = &rated {
            standings = self.standings(tournament).await?;
            is_by_score = Settings::of(tournament)?.rulebook.is_rated_by_score();
        }
        let settings = self.settings();
        let terms = settings.terms(&assignment.key);
        let awaited = self.awaited_teams(assignment).await?;
        let mut playing = self.playing_submissions(assignment).await?;
        let mut teams = Vec::new();
        let mut open = Vec::new();
        let mut changed = Vec::new();
        for account in self.accounts.all() {
            let name = account.name.clone();
            let team = account.team.lock().clone();
            let counts = team.status != TeamStatus::Disqualified;
            let submission = self.annotated(Vec::from_iter(playing.remove(&name))).pop();
            let is_graded = counts && terms.is_past_due(&name);
            let baselines = match submission.as_ref().filter(|_| is_graded) {
                Some(submission) => self.results_of(submission, true, true).await?,
                None => Vec::new(),
            };
            let standing = standings.iter().find(|row| row.bot == name && row.current).cloned();
            if counts && !terms.is_closed(&name) {
                open.push(name.clone());
            }
            if submission
                .as_ref()
                .zip(standing.as_ref())
                .is_some_and(|(it, row)| it.version != row.version)
            {
                changed.push(name.clone());
            }
            teams.push(TeamGrade {
                students: students_of(&team),
                due_at: terms.due_at(&name),
                is_awaited: awaited.contains(&name),
                name,
                team,
                is_graded,
                submission,
                baselines,
                standing,
            });
        }
        if !terms.is_past_due("") {
            notes.push(
                "Nothing is graded before the deadline, which `arbiter admin freeze` sets.".into(),
            );
        } else if !terms.is_closed("") {
            notes.push("Late work is still taken, so any grade may change.".into());
        } else if !open.is_empty() {
            notes.push(format!("These are graded when their extensions end: {}.", open.join(", ")));
        }
        for (index, baseline) in terms.baselines.iter().enumerate() {
            notes.extend(notes_of_baseline(&baseline.name, index, &teams));
        }
        if !changed.is_empty() {
            notes.push(format!(
                "These have a rating of other code than their submission: {}.",
                changed.join(", ")
            ));
        }
        Ok(Grades {
            baselines: terms.baselines.iter().map(|it| it.name.clone()).collect(),
            teams,
            tournament: rated.map(|it| it.tournament.name),
            is_by_score,
            notes,
        })
    }

    /// A round robin comes before a knockout, which says little of the teams that go out early.
    async fn finished_final(
        &self,
        assignment: &Assignment,
        notes: &mut Vec<String>,
    ) -> Result<Option<Served>, Refusal> {
        let mut finished = Vec::new();
        for served in self.store.served().await? {
            if served.kind != ServedKind::Final || served.assignment != assignment.key {
                continue;
            }
            let format = Settings::of(&served.tournament)?.format;
            if served.tournament.state == RunState::Finished {
                finished.push((format == FormatSettings::RoundRobin, served));
            } else if !served.tournament.state.is_over() {
                notes.push(format!("{} is not over, so it is left out.", served.tournament.name));
            }
        }
        Ok(finished.into_iter().max_by_key(|(is_round_robin, _)| *is_round_robin).map(|(_, it)| it))
    }
}
