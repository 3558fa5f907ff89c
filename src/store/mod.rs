//! The queue of games, their results and their replays. It knows line-ups and outcomes, and
//! nothing of the rules.
//!
//! A game is keyed by (tournament, number, attempt). Only the latest attempt can be recorded,
//! and its replay is durable before it is.

mod accounts;
mod audit;
mod baselines;
mod breakdowns;
mod bucket;
mod challenges;
mod competition;
mod connect;
mod folder;
mod games;
mod history;
mod ids;
mod journals;
mod ladder;
mod lead;
mod model_usage;
mod pages;
mod postgres;
mod pruning;
mod queue;
mod replays;
mod retry;
mod search;
mod served;
mod source;
mod sql;
mod submissions;
mod teams;
#[cfg(test)]
mod tests;
mod tournaments;
mod voided;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use sqlx::AnyPool;
use sqlx::any::AnyRow;

pub(crate) use accounts::AccountRow;
pub(crate) use audit::{Checksum, RawGame};
pub(crate) use baselines::{BaselineRun, BaselineTally};
pub(crate) use breakdowns::{BreakdownRecord, LastMove};
pub(crate) use challenges::Challenge;
pub(crate) use competition::{Assistant, Baseline, CompetitionSettings, Opponent, Terms};
pub(crate) use folder::{DatabasePointer, ResultsFolder};
pub(crate) use games::{FinishedGame, GameRow, ReplayState};
pub(crate) use history::Act;

pub(crate) use ids::{AttemptId, EntryId, TournamentId};
pub(crate) use journals::{JournalFile, Journals};
pub(crate) use model_usage::{ModelUsage, Spent};
pub(crate) use postgres::{Database, setup_remedy};
pub(crate) use queue::Claim;
pub(crate) use replays::Replays;
use retry::Retrier;
pub(crate) use search::GameFilter;
pub(crate) use served::{Occasion, Served, ServedKind};
pub(crate) use source::{ResultsSource, StoredTournament};
use sql::{Dialect, Query};
pub(crate) use submissions::{NewSubmission, Submission, SubmissionStage, SubmissionState};
pub(crate) use teams::{Cells, Team, TeamStatus, Teams};
pub(crate) use tournaments::{
    BotId, Entry, NewTournament, RunState, Tournament, Withdrawals, withdrawals,
};
pub(crate) use voided::VoidedGame;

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
    retrier: Option<Arc<Retrier>>,
    lead_terms: Arc<lead::LeadTerms>,
    /// Where the database is, if it is a temporary copy of the folder's.
    copy: Option<Arc<tempfile::TempDir>>,
}

impl Store {
    /// Whether other machines may be working on the same queue.
    pub(crate) fn is_shared(&self) -> bool {
        self.dialect == Dialect::Postgres
    }

    pub(crate) fn lease(&self) -> Duration {
        self.lease
    }

    fn lease_millis(&self) -> i64 {
        self.lease.as_millis().try_into().unwrap_or(i64::MAX)
    }

    /// The rows of a query, through any outage.
    async fn read(&self, query: impl Fn() -> Query + Sync) -> anyhow::Result<Vec<AnyRow>> {
        self.fetch(&self.reader, &query).await
    }

    /// As [`Store::read`], for a change that is safe to make twice.
    async fn write(&self, query: impl Fn() -> Query + Sync) -> anyhow::Result<Vec<AnyRow>> {
        self.fetch(&self.writer, &query).await
    }

    /// Neither generic nor inline, so that it is compiled once and not for each statement.
    fn fetch<'a>(
        &'a self,
        pool: &'a AnyPool,
        query: &'a (dyn Fn() -> Query + Sync),
    ) -> BoxFuture<'a, anyhow::Result<Vec<AnyRow>>> {
        Box::pin(self.with_retries(move || async move { Ok(query().fetch_all(pool).await?) }))
    }
}

/// With a comma at each end, so that [`entry_pattern`] finds any of them.
fn entry_list(entries: impl IntoIterator<Item = EntryId>) -> String {
    entries.into_iter().fold(",".to_owned(), |list, entry| list + &entry.to_string() + ",")
}

/// A `LIKE` pattern for the lists that have `entry`.
fn entry_pattern(entry: EntryId) -> String {
    format!("%,{entry},%")
}

fn read_entry_list(list: &str) -> anyhow::Result<Vec<EntryId>> {
    let entries = list.split(',').filter(|part| !part.is_empty());
    entries.map(|entry| Ok(EntryId(entry.parse()?))).collect()
}
