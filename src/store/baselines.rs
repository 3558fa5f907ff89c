//! The games that teams' code has played against baselines.

use anyhow::Result;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::sql::{number, sql};
use super::{RunState, ServedKind, Store, TournamentId};

/// One version of a team's code against one baseline. It is played once, however often it is sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BaselineRun {
    pub baseline: u32,
    pub team: String,
    pub version: String,
    /// Whether it is for the grade, and not for practice.
    pub is_grading: bool,
}

pub(crate) struct BaselineTally {
    /// Of its tournament.
    pub name: String,
    pub state: RunState,
    pub played: u32,
    /// A shared win counts as a part of one.
    pub wins: f64,
    pub faults: u32,
    /// Whether the team was suspended, since the game kept failing on its actions.
    pub is_suspended: bool,
}

impl BaselineRun {
    pub(crate) fn kind(&self) -> ServedKind {
        if self.is_grading { ServedKind::Grading } else { ServedKind::Practice }
    }
}

fn run(row: &AnyRow) -> Result<BaselineRun> {
    Ok(BaselineRun {
        baseline: number(row, 0)?,
        team: row.try_get(1)?,
        version: row.try_get(2)?,
        is_grading: row.try_get::<&str, _>(3)?.parse::<ServedKind>()? == ServedKind::Grading,
    })
}

fn tally(row: &AnyRow) -> Result<BaselineTally> {
    Ok(BaselineTally {
        name: row.try_get(0)?,
        state: row.try_get::<&str, _>(1)?.parse()?,
        played: number(row, 2)?,
        wins: f64::from(number(row, 3)?) / 60.0,
        faults: number(row, 4)?,
        is_suspended: number(row, 5)? > 0,
    })
}

impl Store {
    /// All that have begun.
    pub(crate) async fn baseline_runs(&self) -> Result<Vec<BaselineRun>> {
        let select =
            || sql!(self, "SELECT baseline, team, team_version, kind FROM hosted WHERE team <> ''");
        self.read(select).await?.iter().map(run).collect()
    }

    /// Each with the games that it has left.
    pub(crate) async fn baseline_runs_under_way(&self) -> Result<Vec<(BaselineRun, u32)>> {
        let select = || {
            sql!(
                self,
                "SELECT baseline, team, team_version, kind, target - played
                 FROM tournaments CROSS JOIN hosted
                 WHERE state = 'running' AND tournament = id AND baseline > 0"
            )
        };
        self.read(select).await?.iter().map(|row| Ok((run(row)?, number(row, 4)?))).collect()
    }

    /// An assignment's that are under way, or in which the team has forfeited a game.
    pub(crate) async fn baseline_runs_in_doubt(
        &self,
        assignment: &str,
    ) -> Result<Vec<(TournamentId, BaselineRun)>> {
        let select = || {
            sql!(
                self,
                "SELECT baseline, team, team_version, kind, id
                 FROM hosted JOIN tournaments ON id = hosted.tournament
                 WHERE baseline > 0 AND assignment = $1 AND (state = 'running' OR EXISTS (
                     SELECT 1 FROM games WHERE games.tournament = id AND faulted LIKE '%,0,%'))"
            )
            .bind(assignment)
        };
        let rows = self.read(select).await?;
        rows.iter().map(|row| Ok((TournamentId(row.try_get(4)?), run(row)?))).collect()
    }

    /// Its games stay, and are no baseline's any more.
    pub(crate) async fn retire_baseline_run(&self, id: TournamentId) -> Result<()> {
        let update =
            || sql!(self, "UPDATE hosted SET baseline = 0 WHERE tournament = $1").bind(id.0);
        self.write(update).await.map(drop)
    }

    /// `None` until it has begun. The team is entry 0, and up to six seats share sixtieths of a win.
    pub(crate) async fn baseline_tally(&self, run: &BaselineRun) -> Result<Option<BaselineTally>> {
        let select = || {
            sql!(
                self,
                "SELECT name, state, played,
                     (SELECT CAST(COALESCE(sum(
                         60 / (length(winners) - length(replace(winners, ',', '')) - 1)), 0) AS BIGINT)
                      FROM games WHERE games.tournament = id AND winners LIKE '%,0,%'),
                     (SELECT count(*) FROM games WHERE games.tournament = id AND faulted LIKE '%,0,%'),
                     (SELECT count(*) FROM entries
                      WHERE entries.tournament = id AND entry = 0 AND withdrawn <> '')
                 FROM hosted CROSS JOIN tournaments
                 WHERE team = $1 AND team_version = $2 AND baseline = $3 AND kind = $4
                 AND id = hosted.tournament"
            )
            .bind(&run.team)
            .bind(&run.version)
            .bind(i64::from(run.baseline))
            .bind(run.kind().to_string())
        };
        self.read(select).await?.first().map(tally).transpose()
    }

    /// The team's practice that came before its latest `kept` runs, if there was any.
    pub(crate) async fn practice_before(
        &self,
        team: &str,
        kept: u32,
    ) -> Result<Option<TournamentId>> {
        let select = || {
            sql!(
                self,
                "SELECT tournament FROM hosted WHERE team = $1 AND kind = 'practice'
                 ORDER BY tournament DESC LIMIT 1 OFFSET $2"
            )
            .bind(team)
            .bind(i64::from(kept))
        };
        self.read(select).await?.first().map(|row| Ok(TournamentId(row.try_get(0)?))).transpose()
    }
}
