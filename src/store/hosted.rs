//! The tournaments that the daemon runs, and looking after their disk: pruning and backups.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Error, Result};
use sqlx::Row;

use super::{NewTournament, Store, Tournament, TournamentId, joined, number, statement};

/// What a replay takes of a disk, which hands out whole blocks.
const DISK_BYTES: &str = "(replay_bytes + 4095) / 4096 * 4096";
/// The `+ 0` keeps SQLite on the index of replays, rather than reading every game by its key.
const KEPT: &str = "replay_bytes > 0 AND tournament + 0 IN (SELECT tournament FROM hosted)";
const PRUNED_AT_ONCE: u32 = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Hosted {
    pub tournament: Tournament,
    /// The most games at once, if the organiser said.
    pub concurrency: Option<usize>,
}

impl Store {
    pub(crate) async fn host(
        &self,
        new: NewTournament<'_>,
        concurrency: Option<usize>,
    ) -> Result<Hosted> {
        let limit = concurrency.unwrap_or(0);
        let insert = |id| {
            Some(format!("INSERT INTO hosted (tournament, concurrency) VALUES ({id}, {limit})"))
        };
        Ok(Hosted { tournament: self.create_with(new, insert).await?, concurrency })
    }

    /// Oldest first.
    pub(crate) async fn hosted(&self) -> Result<Vec<Hosted>> {
        self.hosted_among(self.tournaments().await?).await
    }

    pub(crate) async fn hosted_named(&self, name: &str) -> Result<Option<Hosted>> {
        Ok(self.hosted_among(Vec::from_iter(self.tournament_named(name).await?)).await?.pop())
    }

    async fn hosted_among(&self, tournaments: Vec<Tournament>) -> Result<Vec<Hosted>> {
        let select = sqlx::query("SELECT tournament, concurrency FROM hosted");
        let mut limits = BTreeMap::new();
        for row in select.fetch_all(&self.reader).await? {
            limits.insert(row.try_get::<i64, _>(0)?, number(&row, 1)? as usize);
        }
        let hosted = |tournament: Tournament| {
            let limit = *limits.get(&tournament.id.0)?;
            Some(Hosted { tournament, concurrency: (limit > 0).then_some(limit) })
        };
        Ok(tournaments.into_iter().filter_map(hosted).collect())
    }

    /// Removes the oldest replays until the rest take `limit` bytes at most, and returns what
    /// they take. The results stay. A tournament whose replays cannot be removed is left out of
    /// the reckoning, so that it costs the others nothing, and the cause is returned too.
    pub(crate) async fn prune(&self, limit: u64) -> Result<(u64, Option<Error>)> {
        let (mut kept, mut failure) = (KEPT.to_owned(), None);
        loop {
            match self.prune_among(&kept, limit).await? {
                Ok(taken) => return Ok((taken, failure)),
                Err((id, error)) => {
                    kept += &format!(" AND tournament + 0 <> {id}");
                    failure = Some(error);
                }
            }
        }
    }

    async fn prune_among(
        &self,
        kept: &str,
        limit: u64,
    ) -> Result<Result<u64, (TournamentId, Error)>> {
        let sum = format!(
            "SELECT CAST(COALESCE(SUM({DISK_BYTES}), 0) AS BIGINT) FROM games WHERE {kept}"
        );
        let taken: i64 = statement(sum).fetch_one(&self.reader).await?.try_get(0)?;
        let mut taken = u64::try_from(taken)?;
        while taken > limit {
            let oldest = format!(
                "SELECT tournament, number, attempt, {DISK_BYTES} FROM games WHERE {kept}
                 ORDER BY finished_at, tournament, number LIMIT {PRUNED_AT_ONCE}"
            );
            let mut doomed: BTreeMap<i64, Vec<(u32, u32)>> = BTreeMap::new();
            for row in statement(oldest).fetch_all(&self.reader).await? {
                if taken > limit {
                    taken = taken.saturating_sub(number(&row, 3)?.into());
                    let attempt = (number(&row, 1)?, number(&row, 2)?);
                    doomed.entry(row.try_get(0)?).or_default().push(attempt);
                }
            }
            if doomed.is_empty() {
                break;
            }
            for (id, attempts) in doomed {
                if let Err(error) = self.prune_games(TournamentId(id), attempts).await {
                    return Ok(Err((TournamentId(id), error)));
                }
            }
        }
        Ok(Ok(taken))
    }

    /// The files go first, so that after a crash in between they are chosen again, not left.
    async fn prune_games(&self, id: TournamentId, attempts: Vec<(u32, u32)>) -> Result<()> {
        let numbers = joined(&attempts, |(number, _)| number.to_string());
        self.replays(&self.tournament(id).await?)?.remove(attempts).await?;
        let update = format!(
            "UPDATE games SET replay_bytes = -1 WHERE tournament = {id} AND number IN ({numbers})"
        );
        statement(update).execute(&self.writer).await?;
        Ok(())
    }

    /// Writes an SQLite database, as it is at one moment, to a new file. Writers do not wait.
    pub(crate) async fn copy_to(&self, path: &Path) -> Result<()> {
        let path = std::path::absolute(path)?;
        let path = path.to_str().context("the data folder's path is not UTF-8")?;
        sqlx::query("VACUUM INTO $1").bind(path).execute(&self.reader).await?;
        Ok(())
    }
}
