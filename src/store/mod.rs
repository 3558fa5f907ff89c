//! The queue of games, their results and their replays. It knows line-ups and outcomes, and
//! nothing of the rules.
//!
//! A game is keyed by (tournament, number, attempt). Only the latest attempt can be recorded,
//! and its replay is durable before it is.

mod connect;
mod entrants;
mod games;
mod hosted;
mod ladder;
mod queue;
mod replays;
mod search;
#[cfg(test)]
mod tests;
mod tournaments;

use std::path::PathBuf;

use sqlx::any::AnyArguments;
use sqlx::{Any, AnyPool, AssertSqlSafe};

pub(crate) use entrants::EntrantRow;
pub(crate) use games::{Finished, GameRow, ReplayState};
pub(crate) use hosted::Hosted;
pub(crate) use queue::Claim;
pub(crate) use replays::Replays;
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

fn number(row: &sqlx::any::AnyRow, column: usize) -> anyhow::Result<u32> {
    Ok(sqlx::Row::try_get::<i64, _>(row, column)?.try_into()?)
}
