//! The games that are due, and who may play them.

use std::time::Duration;

use anyhow::{Result, ensure};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::{Dialect, Store, TournamentId, entry_list, joined, number, read_entry_list, statement};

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
        let mut transaction = self.writer.begin().await?;
        let count = format!(
            "UPDATE tournaments SET scheduled = scheduled + {} WHERE id = {id} AND scheduled = {scheduled}",
            lineups.len()
        );
        let counted = statement(count).execute(&mut *transaction).await?.rows_affected();
        ensure!(counted == 1, "another arbiter is scheduling this tournament");
        let rows = joined((scheduled + 1..).zip(lineups), |(number, lineup)| {
            format!("({id},{number},'{}')", entry_list(lineup.iter().copied()))
        });
        let insert = format!("INSERT INTO queue (tournament, number, lineup) VALUES {rows}");
        statement(insert).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Takes up to `most` of the earliest games that nobody holds, for the time of `lease`.
    pub(crate) async fn claim(
        &self,
        id: TournamentId,
        most: usize,
        lease: Duration,
    ) -> Result<Vec<Claim>> {
        let (now, lease) = (self.now(), lease.as_millis());
        let locking = if self.dialect == Dialect::Postgres { "FOR UPDATE SKIP LOCKED" } else { "" };
        let update = format!(
            "WITH free AS MATERIALIZED (
                 SELECT number FROM queue WHERE tournament = {id} AND lease_until < (SELECT {now})
                 AND EXISTS (SELECT 1 FROM tournaments WHERE id = {id} AND state = 'running')
                 ORDER BY number LIMIT {most} {locking})
             UPDATE queue SET attempt = attempt + 1, lease_until = {now} + {lease}
             WHERE tournament = {id} AND number IN (SELECT number FROM free)
             RETURNING number, attempt, lineup"
        );
        let rows = statement(update).fetch_all(&self.writer).await?;
        let mut claims = rows.iter().map(claim).collect::<Result<Vec<_>>>()?;
        claims.sort_unstable_by_key(|claim| claim.number);
        Ok(claims)
    }

    /// Frees every claim, when those who held them are known to be gone.
    pub(crate) async fn release_all(&self, id: TournamentId) -> Result<()> {
        let update =
            format!("UPDATE queue SET lease_until = 0 WHERE tournament = {id} AND lease_until > 0");
        statement(update).execute(&self.writer).await?;
        Ok(())
    }

    /// Every game that is due or being played, in order, with its latest attempt.
    pub(crate) async fn queued(&self, id: TournamentId) -> Result<Vec<Claim>> {
        let select =
            "SELECT number, attempt, lineup FROM queue WHERE tournament = $1 ORDER BY number";
        sqlx::query(select).bind(id.0).fetch_all(&self.reader).await?.iter().map(claim).collect()
    }

    /// Gives queued games other line-ups. Attempts under the old ones can no longer be recorded.
    pub(crate) async fn replace_lineups(
        &self,
        id: TournamentId,
        games: &[(u32, Vec<usize>)],
    ) -> Result<()> {
        let update = "UPDATE queue SET lineup = $1, lease_until = 0,
                          attempt = CASE WHEN attempt > 0 THEN attempt + 1 ELSE 0 END
                      WHERE tournament = $2 AND number = $3";
        let mut transaction = self.writer.begin().await?;
        for (number, lineup) in games {
            let update = sqlx::query(update).bind(entry_list(lineup.iter().copied()));
            update.bind(id.0).bind(i64::from(*number)).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}
