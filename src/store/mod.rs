//! The queue of games, their results and their replays. It knows line-ups and outcomes, and
//! nothing of the rules.
//!
//! A game is keyed by (tournament, number, attempt). Only the latest attempt can be recorded,
//! and its replay is durable before it is.

mod bucket;
mod connect;
mod entrants;
mod games;
mod hosted;
mod ladder;
mod lead;
mod pages;
mod postgres;
mod queue;
mod replays;
mod retry;
mod search;
#[cfg(test)]
mod tests;
mod tournaments;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Any, AnyPool, AssertSqlSafe};

pub(crate) use entrants::EntrantRow;
pub(crate) use games::{FinishedGame, GameRow, ReplayState};
pub(crate) use hosted::Hosted;
pub(crate) use postgres::Database;
pub(crate) use queue::Claim;
pub(crate) use replays::Replays;
use retry::Retrier;
pub(crate) use search::GameFilter;
pub(crate) use tournaments::{BotId, Entry, NewTournament, RunState, Tournament, TournamentId};

#[derive(Clone, Debug)]
pub(crate) struct Store {
    /// For SQLite one connection, so that writers queue here instead of sleeping on its lock.
    writer: AnyPool,
    reader: AnyPool,
    dialect: Dialect,
    /// The results folder, against which a relative place for replays is read.
    folder: PathBuf,
    /// How long a claim lasts unless it is renewed.
    lease: Duration,
    /// For a database that is a server.
    patience: Option<Arc<Retrier>>,
    terms: Arc<lead::Terms>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Sqlite,
    Postgres,
}

impl Store {
    /// Whether other machines may be working on the same queue.
    pub(crate) fn is_shared(&self) -> bool {
        self.dialect == Dialect::Postgres
    }

    pub(crate) fn lease(&self) -> Duration {
        self.lease
    }

    /// The rows of a statement that has no parameters, through any outage.
    async fn read(&self, select: String) -> anyhow::Result<Vec<AnyRow>> {
        self.fetch(&self.reader, &select).await
    }

    /// As [`Store::read`], for a change that is safe to make twice.
    async fn write(&self, change: String) -> anyhow::Result<Vec<AnyRow>> {
        self.fetch(&self.writer, &change).await
    }

    async fn fetch(&self, pool: &AnyPool, text: &str) -> anyhow::Result<Vec<AnyRow>> {
        self.patiently(|| async { Ok(statement(text.into()).fetch_all(pool).await?) }).await
    }

    /// Whether the lease in `column` is free, as SQL. Nobody could renew while the server was
    /// down, so after a restart every holder has one more lease's time.
    fn has_lapsed(&self, column: &str) -> String {
        let (now, lease) = (self.now(), self.lease.as_millis());
        match self.dialect {
            Dialect::Sqlite => format!("{column} < (SELECT {now})"),
            Dialect::Postgres => format!(
                "{column} < (SELECT CASE
                     WHEN pg_postmaster_start_time() + interval '{lease} ms' < clock_timestamp()
                     THEN {now} ELSE 1 END)"
            ),
        }
    }

    /// The database's clock in milliseconds, as SQL. Machines' own clocks may disagree.
    fn now(&self) -> &'static str {
        match self.dialect {
            Dialect::Sqlite => "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
            Dialect::Postgres => "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
        }
    }
}

/// A statement put together from this module's own text and from numbers. Anything that a user
/// wrote is bound instead.
fn statement<'q>(text: String) -> sqlx::query::Query<'q, Any, AnyArguments> {
    sqlx::query(AssertSqlSafe(text)).persistent(false)
}

fn joined<T>(items: impl IntoIterator<Item = T>, each: impl FnMut(T) -> String) -> String {
    items.into_iter().map(each).collect::<Vec<_>>().join(",")
}

/// With a comma at each end, so that `LIKE '%,7,%'` finds an entry.
fn entry_list(entries: impl IntoIterator<Item = usize>) -> String {
    entries.into_iter().fold(",".to_owned(), |list, entry| list + &entry.to_string() + ",")
}

fn read_entry_list(list: &str) -> anyhow::Result<Vec<usize>> {
    Ok(list.split(',').filter(|part| !part.is_empty()).map(str::parse).collect::<Result<_, _>>()?)
}

fn number(row: &AnyRow, column: usize) -> anyhow::Result<u32> {
    Ok(sqlx::Row::try_get::<i64, _>(row, column)?.try_into()?)
}
