//! The games that are due, and who may play them.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::{Dialect, Store, TournamentId, entry_list, joined, number, read_entry_list, statement};

const ROWS_PER_UPDATE: usize = 256;

/// The right to play one attempt at one game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    /// From 1, in the order of the schedule.
    pub number: u32,
    /// From 1.
    pub attempt: u32,
    /// Entries by seat.
    pub lineup: Vec<usize>,
}

/// From the columns `number, attempt, lineup`.
pub(super) fn claim(row: &AnyRow) -> Result<Claim> {
    Ok(Claim {
        number: number(row, 0)?,
        attempt: number(row, 1)?,
        lineup: read_entry_list(row.try_get(2)?)?,
    })
}

/// From the columns `number, attempt`.
pub(super) fn attempts(rows: &[AnyRow]) -> Result<HashSet<(u32, u32)>> {
    rows.iter().map(|row| Ok((number(row, 0)?, number(row, 1)?))).collect()
}

/// A condition that holds for exactly these (number, attempt) pairs, and can use the key.
pub(super) fn among(attempts: impl Iterator<Item = (u32, u32)> + Clone) -> String {
    let numbers = joined(attempts.clone(), |(number, _)| number.to_string());
    let pairs = joined(attempts, |(number, attempt)| {
        (u64::from(attempt) << 32 | u64::from(number)).to_string()
    });
    format!("number IN ({numbers}) AND attempt * 4294967296 + number IN ({pairs})")
}

impl Store {
    /// Queues the games that follow the first `scheduled`.
    pub(crate) async fn enqueue(
        &self,
        id: TournamentId,
        scheduled: u32,
        lineups: &[Vec<usize>],
    ) -> Result<()> {
        if lineups.is_empty() {
            return Ok(());
        }
        let mut tries = 0;
        let is_queued = self.patiently(|| {
            tries += 1;
            self.try_enqueue(id, scheduled, lineups)
        });
        // An earlier try may have committed without hearing so.
        let is_queued = is_queued.await?
            || tries > 1
                && self.tournament(id).await?.scheduled == scheduled + lineups.len() as u32;
        ensure!(is_queued, "another arbiter is scheduling this tournament");
        Ok(())
    }

    async fn try_enqueue(
        &self,
        id: TournamentId,
        scheduled: u32,
        lineups: &[Vec<usize>],
    ) -> Result<bool> {
        let mut transaction = self.writer.begin().await?;
        let count = format!(
            "UPDATE tournaments SET scheduled = scheduled + {} WHERE id = {id} AND scheduled = {scheduled} AND {}",
            lineups.len(),
            self.is_not_replaced(id)
        );
        if statement(count).execute(&mut *transaction).await?.rows_affected() != 1 {
            return Ok(false);
        }
        let rows = joined((scheduled + 1..).zip(lineups), |(number, lineup)| {
            format!("({id},{number},'{}')", entry_list(lineup.iter().copied()))
        });
        let insert = format!("INSERT INTO queue (tournament, number, lineup) VALUES {rows}");
        statement(insert).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Takes up to `most` of the earliest games that nobody holds and that need none of the
    /// entries in `without`, for the time of a lease.
    pub(crate) async fn claim(
        &self,
        id: TournamentId,
        most: usize,
        without: &[usize],
    ) -> Result<Vec<Claim>> {
        let (now, lease) = (self.now(), self.lease.as_millis());
        let free = without.iter().fold(self.has_lapsed("lease_until"), |free, entry| {
            format!("{free} AND lineup NOT LIKE '%,{entry},%'")
        });
        let locking = if self.dialect == Dialect::Postgres { "FOR UPDATE SKIP LOCKED" } else { "" };
        let update = format!(
            "WITH free AS MATERIALIZED (
                 SELECT number FROM queue WHERE tournament = {id} AND {free}
                 AND EXISTS (SELECT 1 FROM tournaments WHERE id = {id} AND state = 'running')
                 ORDER BY number LIMIT {most} {locking})
             UPDATE queue SET attempt = attempt + 1, lease_until = {now} + {lease}
             WHERE tournament = {id} AND number IN (SELECT number FROM free)
             RETURNING number, attempt, lineup"
        );
        let rows = self.write(update).await?;
        let mut claims = rows.iter().map(claim).collect::<Result<Vec<_>>>()?;
        claims.sort_unstable_by_key(|claim| claim.number);
        Ok(claims)
    }

    /// Gives a new lease to these (number, attempt) pairs. Returns those that were still the
    /// latest attempt at a queued game.
    pub(crate) async fn renew(
        &self,
        id: TournamentId,
        held: &[(u32, u32)],
    ) -> Result<HashSet<(u32, u32)>> {
        self.lease_until(id, held, &format!("{} + {}", self.now(), self.lease.as_millis())).await
    }

    /// Lets others have these at once.
    pub(crate) async fn release(&self, id: TournamentId, held: &[(u32, u32)]) -> Result<()> {
        self.lease_until(id, held, "0").await.map(drop)
    }

    async fn lease_until(
        &self,
        id: TournamentId,
        held: &[(u32, u32)],
        time: &str,
    ) -> Result<HashSet<(u32, u32)>> {
        if held.is_empty() {
            return Ok(HashSet::new());
        }
        let update = format!(
            "UPDATE queue SET lease_until = {time} WHERE tournament = {id} AND {}
             RETURNING number, attempt",
            among(held.iter().copied())
        );
        attempts(&self.write(update).await?)
    }

    /// Frees the claims of an earlier run. Those in a shared queue may be live workers', and are
    /// left to run out.
    pub(crate) async fn release_all(&self, id: TournamentId) -> Result<()> {
        if self.is_shared() {
            return Ok(());
        }
        let update =
            format!("UPDATE queue SET lease_until = 0 WHERE tournament = {id} AND lease_until > 0");
        self.write(update).await.map(drop)
    }

    /// The running tournaments that have a game to claim, oldest first.
    pub(crate) async fn tournaments_with_free_games(&self) -> Result<Vec<TournamentId>> {
        let select = format!(
            "SELECT id FROM tournaments WHERE state = 'running'
             AND EXISTS (SELECT 1 FROM queue WHERE tournament = id AND {}) ORDER BY id",
            self.has_lapsed("lease_until")
        );
        self.read(select).await?.iter().map(|row| Ok(TournamentId(row.try_get(0)?))).collect()
    }

    /// Every game that is due or being played, in order, with its latest attempt.
    pub(crate) async fn queued(&self, id: TournamentId) -> Result<Vec<Claim>> {
        let select = format!(
            "SELECT number, attempt, lineup FROM queue WHERE tournament = {id} ORDER BY number"
        );
        self.read(select).await?.iter().map(claim).collect()
    }

    /// Gives queued games other line-ups. Attempts under the old ones can no longer be recorded.
    pub(crate) async fn replace_lineups(
        &self,
        id: TournamentId,
        games: &[(u32, Vec<usize>)],
    ) -> Result<()> {
        for games in games.chunks(ROWS_PER_UPDATE) {
            let rows = joined(games, |(number, lineup)| {
                format!("({number},'{}')", entry_list(lineup.iter().copied()))
            });
            let update = format!(
                "WITH changes (game, entries) AS (VALUES {rows})
                 UPDATE queue SET lineup = entries, lease_until = 0,
                     attempt = CASE WHEN attempt > 0 THEN attempt + 1 ELSE 0 END
                 FROM changes WHERE tournament = {id} AND number = game
                 AND EXISTS (SELECT 1 FROM tournaments WHERE id = {id} AND {})",
                self.is_not_replaced(id)
            );
            self.write(update).await?;
        }
        Ok(())
    }
}
