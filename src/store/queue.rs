//! The games that are due, and who may play them.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use arbiter_referee::Params;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::sql::{Query, list, number, sql};
use super::{AttemptId, EntryId, Store, TournamentId, entry_list, entry_pattern, read_entry_list};

const ROWS_PER_UPDATE: usize = 256;

/// The right to play one attempt at one game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    /// From 1, in the order of the schedule.
    pub number: u32,
    /// From 1.
    pub attempt: u32,
    /// Entries by seat.
    pub lineup: Vec<EntryId>,
    /// The first entry's parameters in this game, unless they are its usual ones.
    pub params: Option<Params>,
}

impl Claim {
    pub(crate) fn new(number: u32, attempt: u32, lineup: Vec<EntryId>) -> Self {
        Self { number, attempt, lineup, params: None }
    }

    pub(crate) fn id(&self) -> AttemptId {
        AttemptId { number: self.number, attempt: self.attempt }
    }
}

/// From the columns `number, attempt, lineup`.
pub(super) fn claim(row: &AnyRow) -> Result<Claim> {
    Ok(Claim::new(number(row, 0)?, number(row, 1)?, read_entry_list(row.try_get(2)?)?))
}

/// From the columns `number, attempt, lineup, params`.
fn claim_with_params(row: &AnyRow) -> Result<Claim> {
    let json = Some(row.try_get::<&str, _>(3)?).filter(|json| !json.is_empty());
    Ok(Claim { params: json.map(serde_json::from_str).transpose()?, ..claim(row)? })
}

/// From the columns `number, attempt`, which begin at `column`.
pub(super) fn attempt_id(row: &AnyRow, column: usize) -> Result<AttemptId> {
    Ok(AttemptId { number: number(row, column)?, attempt: number(row, column + 1)? })
}

pub(super) fn attempts(rows: &[AnyRow]) -> Result<HashSet<AttemptId>> {
    rows.iter().map(|row| attempt_id(row, 0)).collect()
}

/// Binds the first three parameters, which the fragment `is_bound_attempt` reads. The games'
/// numbers are given by themselves too, so that the table's key can be used.
pub(super) fn bind_attempts(query: Query, id: TournamentId, attempts: &[AttemptId]) -> Query {
    let packed = |id: &AttemptId| u64::from(id.attempt) << 32 | u64::from(id.number);
    let numbers = list(attempts.iter().map(|attempt| attempt.number));
    query.bind(id.0).bind(numbers).bind(list(attempts.iter().map(packed)))
}

/// A list whose rows are a game's number and its line-up.
pub(super) fn numbered_lineups<'a>(games: impl Iterator<Item = (u32, &'a Vec<EntryId>)>) -> String {
    list(games.map(|(number, lineup)| (number, entry_list(lineup.iter().copied()))))
}

impl Store {
    #[cfg(test)]
    pub(crate) async fn enqueue(
        &self,
        id: TournamentId,
        scheduled: u32,
        lineups: &[Vec<EntryId>],
    ) -> Result<()> {
        self.enqueue_with_params(id, scheduled, lineups, &[]).await
    }

    /// Queues the games that follow the first `scheduled`. `params` is empty, or has the first
    /// entry's for each game.
    pub(crate) async fn enqueue_with_params(
        &self,
        id: TournamentId,
        scheduled: u32,
        lineups: &[Vec<EntryId>],
        params: &[Params],
    ) -> Result<()> {
        if lineups.is_empty() {
            return Ok(());
        }
        let mut tries = 0;
        let try_enqueue = || {
            tries += 1;
            self.try_enqueue(id, scheduled, lineups, params)
        };
        let mut is_queued = self.with_retries(try_enqueue).await?;
        if !is_queued && tries > 1 {
            // An earlier try may have committed without hearing so.
            is_queued = self.tournament(id).await?.scheduled == scheduled + lineups.len() as u32;
        }
        ensure!(is_queued, "another arbiter is scheduling this tournament");
        Ok(())
    }

    async fn try_enqueue(
        &self,
        id: TournamentId,
        scheduled: u32,
        lineups: &[Vec<EntryId>],
        params: &[Params],
    ) -> Result<bool> {
        let mut transaction = self.writer.begin().await?;
        let count = sql!(self,
            "UPDATE tournaments SET scheduled = scheduled + $3
             WHERE id = $1 AND scheduled = $2 AND " still_leads("$4")
        )
        .bind(id.0)
        .bind(i64::from(scheduled))
        .bind(lineups.len() as i64)
        .bind(self.lead_term(id));
        if count.execute(&mut *transaction).await?.rows_affected() != 1 {
            return Ok(false);
        }
        let insert = sql!(self,
            "INSERT INTO queue (tournament, number, lineup, params)
             SELECT $1, CAST(value ->> 0 AS BIGINT), value ->> 1, value ->> 2 FROM " rows("$2")
        );
        let params = params.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        let row = |(index, lineup): (usize, &Vec<EntryId>)| {
            let params = params.get(index).map_or("", String::as_str);
            (scheduled + 1 + index as u32, entry_list(lineup.iter().copied()), params)
        };
        let rows = list(lineups.iter().enumerate().map(row));
        insert.bind(id.0).bind(rows).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Takes up to `limit` of the earliest games that nobody holds and that need none of the
    /// entries in `without`, for the time of a lease.
    pub(crate) async fn claim(
        &self,
        id: TournamentId,
        limit: usize,
        without: &[EntryId],
    ) -> Result<Vec<Claim>> {
        let update = || {
            sql!(self,
                "WITH free AS MATERIALIZED (
                     SELECT number FROM queue WHERE tournament = $1
                     AND " has_lapsed("lease_until", "$2") " AND NOT " like_any("lineup", "$3") "
                     AND EXISTS (SELECT 1 FROM tournaments WHERE id = $1 AND state = 'running')
                     ORDER BY number LIMIT $4" skip_locked() ")
                 UPDATE queue SET attempt = attempt + 1, lease_until = " now() " + $2
                 WHERE tournament = $1 AND number IN (SELECT number FROM free)
                 RETURNING number, attempt, lineup, params"
            )
            .bind(id.0)
            .bind(self.lease_millis())
            .bind(list(without.iter().copied().map(entry_pattern)))
            .bind(i64::try_from(limit).unwrap_or(i64::MAX))
        };
        let rows = self.write(update).await?;
        let mut claims = rows.iter().map(claim_with_params).collect::<Result<Vec<_>>>()?;
        claims.sort_unstable_by_key(|claim| claim.number);
        Ok(claims)
    }

    /// Gives a new lease to these attempts. Returns those that were still the
    /// latest attempt at a queued game.
    pub(crate) async fn renew(
        &self,
        id: TournamentId,
        held: &[AttemptId],
    ) -> Result<HashSet<AttemptId>> {
        if held.is_empty() {
            return Ok(HashSet::new());
        }
        let update = || {
            let update = sql!(self,
                "UPDATE queue SET lease_until = " now() " + $4 WHERE " is_bound_attempt() "
                 RETURNING number, attempt"
            );
            bind_attempts(update, id, held).bind(self.lease_millis())
        };
        attempts(&self.write(update).await?)
    }

    /// Lets others have these at once.
    pub(crate) async fn release(&self, id: TournamentId, held: &[AttemptId]) -> Result<()> {
        if held.is_empty() {
            return Ok(());
        }
        let update = || sql!(self, "UPDATE queue SET lease_until = 0 WHERE " is_bound_attempt());
        self.write(|| bind_attempts(update(), id, held)).await.map(drop)
    }

    /// Frees the claims of an earlier run. No other process may be holding one.
    pub(crate) async fn release_all(&self, id: TournamentId) -> Result<()> {
        let update = || {
            sql!(self, "UPDATE queue SET lease_until = 0 WHERE tournament = $1 AND lease_until > 0")
                .bind(id.0)
        };
        self.write(update).await.map(drop)
    }

    /// The running tournaments that have a game to claim, oldest first.
    pub(crate) async fn tournaments_with_free_games(&self) -> Result<Vec<TournamentId>> {
        let select = || {
            sql!(self,
                "SELECT id FROM tournaments WHERE state = 'running' AND EXISTS (
                     SELECT 1 FROM queue WHERE tournament = id
                     AND " has_lapsed("lease_until", "$1") ")
                 ORDER BY id"
            )
            .bind(self.lease_millis())
        };
        self.read(select).await?.iter().map(|row| Ok(TournamentId(row.try_get(0)?))).collect()
    }

    /// Every game that is due or being played, in order, with its latest attempt.
    pub(crate) async fn queued(&self, id: TournamentId) -> Result<Vec<Claim>> {
        let select = || {
            sql!(
                self,
                "SELECT number, attempt, lineup FROM queue WHERE tournament = $1 ORDER BY number"
            )
            .bind(id.0)
        };
        self.read(select).await?.iter().map(claim).collect()
    }

    /// Gives queued games other line-ups. Attempts under the old ones can no longer be recorded.
    pub(crate) async fn replace_lineups(
        &self,
        id: TournamentId,
        games: &[(u32, Vec<EntryId>)],
    ) -> Result<()> {
        for games in games.chunks(ROWS_PER_UPDATE) {
            let update = || {
                sql!(self,
                    "WITH changes (game, entries) AS MATERIALIZED (
                         SELECT CAST(value ->> 0 AS BIGINT), value ->> 1 FROM " rows("$2") ")
                     UPDATE queue SET lineup = entries, lease_until = 0,
                         attempt = CASE WHEN attempt > 0 THEN attempt + 1 ELSE 0 END
                     FROM changes WHERE tournament = $1 AND number = game
                     AND EXISTS (SELECT 1 FROM tournaments WHERE id = $1 AND " still_leads("$3") ")"
                )
                .bind(id.0)
                .bind(numbered_lineups(games.iter().map(|(number, lineup)| (*number, lineup))))
                .bind(self.lead_term(id))
            };
            self.write(update).await?;
        }
        Ok(())
    }
}
