//! The tournaments that the daemon runs, and looking after their disk: pruning and backups.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Error, Result};
use sqlx::Row;

use super::queue::attempt_id;
use super::sql::{list, number, sql};
use super::{AttemptId, NewTournament, Store, Tournament, TournamentId};

const REPLAYS_PER_PRUNE: i64 = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Hosted {
    pub tournament: Tournament,
    /// The most games at once, if the organiser said.
    pub concurrency: Option<usize>,
}

pub(crate) struct Pruned {
    /// How many were removed.
    pub replays: usize,
    /// Why some could not be.
    pub failure: Option<Error>,
}

/// Replays of one tournament that are to be pruned.
#[derive(Default)]
struct OldReplays {
    attempts: Vec<AttemptId>,
    disk_bytes: u64,
}

impl Store {
    /// A challenge is stored as one from the start, or anyone could see it.
    pub(crate) async fn host(
        &self,
        new: NewTournament<'_>,
        concurrency: Option<usize>,
        challenger: Option<&str>,
    ) -> Result<Hosted> {
        let limit = i64::try_from(concurrency.unwrap_or(0))?;
        let insert = sql!(self, "INSERT INTO hosted (concurrency, tournament) VALUES ($1, $2)");
        let mut inserts = vec![insert.bind(limit)];
        if let Some(entrant) = challenger {
            let insert = sql!(self, "INSERT INTO challenges (entrant, tournament) VALUES ($1, $2)");
            inserts.push(insert.bind(entrant.to_owned()));
        }
        let tournament = self.create_with(new, inserts).await?;
        Ok(Hosted { tournament, concurrency })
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

    /// Removes the oldest replays of these tournaments until the rest take `limit` bytes at most.
    /// The results stay. A tournament whose replays cannot be removed is left out of the count, so
    /// that it costs the others nothing.
    pub(crate) async fn prune(&self, tournaments: Vec<TournamentId>, limit: u64) -> Result<Pruned> {
        let mut among: Vec<i64> = tournaments.into_iter().map(|id| id.0).collect();
        let mut pruned = Pruned { replays: 0, failure: None };
        let mut taken = self.replay_disk_bytes(&among).await?;
        while taken > limit {
            let oldest = self.oldest_replays(&among, taken - limit).await?;
            if oldest.is_empty() {
                break;
            }
            for (id, replays) in oldest {
                let count = replays.attempts.len();
                if let Err(error) = self.prune_games(id, replays.attempts).await {
                    among.retain(|&other| other != id.0);
                    pruned.failure = Some(error);
                    taken = self.replay_disk_bytes(&among).await?;
                    break;
                }
                pruned.replays += count;
                taken = taken.saturating_sub(replays.disk_bytes);
            }
        }
        Ok(pruned)
    }

    /// What the replays of all the daemon's tournaments take of a disk.
    pub(crate) async fn hosted_replay_bytes(&self) -> Result<u64> {
        let hosted = sqlx::query_scalar("SELECT tournament FROM hosted");
        let hosted: Vec<i64> = hosted.fetch_all(&self.reader).await?;
        self.replay_disk_bytes(&hosted).await
    }

    async fn replay_disk_bytes(&self, among: &[i64]) -> Result<u64> {
        let sum = sql!(self,
            "SELECT CAST(COALESCE(SUM(" replay_disk_bytes() "), 0) AS BIGINT) FROM games
             WHERE " has_replay_among("$1")
        );
        let bytes: i64 = sum.bind(list(among)).fetch_one(&self.reader).await?.try_get(0)?;
        Ok(bytes.try_into()?)
    }

    /// The oldest replays, until they take `wanted` bytes.
    async fn oldest_replays(
        &self,
        among: &[i64],
        wanted: u64,
    ) -> Result<BTreeMap<TournamentId, OldReplays>> {
        let select = sql!(self,
            "SELECT tournament, number, attempt, " replay_disk_bytes() " FROM games
             WHERE " has_replay_among("$1") " ORDER BY finished_at, tournament, number LIMIT $2"
        );
        let rows = select.bind(list(among)).bind(REPLAYS_PER_PRUNE).fetch_all(&self.reader).await?;
        let mut oldest: BTreeMap<TournamentId, OldReplays> = BTreeMap::new();
        let mut found = 0;
        for row in rows {
            if found >= wanted {
                break;
            }
            let bytes = u64::from(number(&row, 3)?);
            found += bytes;
            let replays = oldest.entry(TournamentId(row.try_get(0)?)).or_default();
            replays.attempts.push(attempt_id(&row, 1)?);
            replays.disk_bytes += bytes;
        }
        Ok(oldest)
    }

    /// The files go first, so that after a crash in between they are chosen again, not left.
    async fn prune_games(&self, id: TournamentId, attempts: Vec<AttemptId>) -> Result<()> {
        let numbers = list(attempts.iter().map(|attempt| attempt.number));
        self.replays(&self.tournament(id).await?)?.remove(attempts).await?;
        let update = sql!(self,
            "UPDATE games SET replay_bytes = -1 WHERE tournament = $1 AND " is_in("number", "$2")
        );
        update.bind(id.0).bind(numbers).execute(&self.writer).await?;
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
