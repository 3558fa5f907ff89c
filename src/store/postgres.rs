//! A PostgreSQL database, which many machines can share.

use std::convert::Infallible;
use std::fmt;
use std::io::ErrorKind;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Error, Result};
use serde::Deserialize;
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, Connection, Executor};
use tokio::time::timeout;
use url::Url;

use super::connect::{is_up_to_date, migrate};
use super::retry::Retrier;
use super::{Dialect, Store};
use crate::usage::OrUsage;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(5);
/// A machine that stalls inside a transaction holds locks that all the others need. And a claim
/// that a crash could undo would be given out twice under one attempt's name.
const SESSION_SETTINGS: &str =
    "SET idle_in_transaction_session_timeout = '5s'; SET synchronous_commit = on";

/// A database's URL as a user wrote it. It is shown without its password, and is checked only
/// when it is used, since a parser's complaint would quote it.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub(crate) struct Database(String);

impl FromStr for Database {
    type Err = Infallible;

    fn from_str(url: &str) -> Result<Self, Infallible> {
        Ok(Self(url.into()))
    }
}

impl Database {
    pub(crate) fn url(&self) -> Result<Url> {
        // With a bare `/`, `?` or `#` in the password, part of it would be read as something else.
        let is_sound = |url: &Url| {
            matches!(url.scheme(), "postgres" | "postgresql")
                && url.has_authority()
                && url.fragment().is_none()
                && !url.path().contains('@')
                && url.query_pairs().all(|(key, _)| !key.contains('@'))
        };
        // libpq allows a user with no host, as when `?host=` names a socket's folder.
        let text = self.0.trim();
        let text = if text.contains("host=") {
            text.replacen("@/", "@localhost/", 1)
        } else {
            text.into()
        };
        Url::parse(&text).ok().filter(is_sound).context(
            "the database must be given as postgres://USER:PASSWORD@HOST:PORT/NAME, \
             with any of / ? # @ in the password percent-encoded",
        )
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ok(mut url) = self.url() else { return f.write_str("the database") };
        // This fails only where there is no host, and so no password.
        let _ = url.set_password(None);
        url.set_query(None);
        url.fmt(f)
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Store {
    /// How long a claim in a shared database outlasts the machine that holds it.
    pub(crate) const DEFAULT_LEASE: Duration = Duration::from_secs(30);

    /// Connects, and makes or updates the tables. A relative place for replays is in `folder`.
    pub(super) async fn connect(database: &Database, folder: &Path) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let url = database.url()?;
        let opened = async {
            // Not from a pool, which would hide the cause behind its own time limit.
            let first = timeout(CONNECT_TIMEOUT, AnyConnection::connect(url.as_str())).await;
            let mut first = first.context("it does not answer")??;
            // Migrating takes a lock and the right to write, even with nothing to do.
            if !is_up_to_date(&mut first).await {
                first.execute("SET lock_timeout = '60s'").await?;
                migrate(&mut first, Dialect::Postgres).await?;
            }
            first.close().await?;
            anyhow::Ok(Self {
                writer: pool().connect_lazy(url.as_str())?,
                reader: pool().connect_lazy(url.as_str())?,
                dialect: Dialect::Postgres,
                folder: folder.to_owned(),
                lease: Self::DEFAULT_LEASE,
                retrier: Some(Arc::new(Retrier::new(database))),
                lead_terms: Arc::default(),
                copy: None,
            })
        };
        opened.await.with_context(|| format!("cannot open {database}"))
    }

    /// As [`Store::connect`], for a URL and a lease that a user gave.
    pub(crate) async fn connect_with_lease(
        database: &Database,
        folder: &Path,
        lease: Option<Duration>,
    ) -> Result<Self> {
        database.url().or_usage()?;
        Ok(Self::connect(database, folder).await?.with_lease(lease.unwrap_or(Self::DEFAULT_LEASE)))
    }

    pub(super) fn with_lease(self, lease: Duration) -> Self {
        Self { lease, ..self }
    }

    /// Waits through an outage of a database server. `work` must be safe to repeat.
    pub(super) async fn with_retries<T, F: Future<Output = Result<T>>>(
        &self,
        mut work: impl FnMut() -> F,
    ) -> Result<T> {
        match &self.retrier {
            Some(retrier) => retrier.retry(is_transient, work).await,
            None => work().await,
        }
    }
}

/// What to do about the mistakes in setting a server up that its own words do not explain. A pooler
/// in the wrong mode may fail any query, and not only the first.
pub(crate) fn setup_remedy(error: &Error) -> Option<&'static str> {
    let message = format!("{error:#}");
    let (_, said) = message.split_once("error returned from database")?;
    if said.contains("permission denied for schema") {
        return Some(
            "the role may not make tables, which since PostgreSQL 15 takes more than GRANT ALL on \
             the database; as its owner, run `GRANT ALL ON SCHEMA public TO ROLE` in it",
        );
    }
    let is_pooler =
        said.contains("unsupported startup parameter") || said.contains("prepared statement");
    is_pooler.then_some(
        "this looks like PgBouncer, which needs `pool_mode = session` and \
         `ignore_startup_parameters = extra_float_digits`",
    )
}

/// The pool's own checks have no time limit, so a silent connection would keep its place for good.
fn pool() -> AnyPoolOptions {
    AnyPoolOptions::new()
        .max_connections(3)
        .acquire_timeout(CONNECT_TIMEOUT)
        .test_before_acquire(false)
        .after_connect(|connection, _| {
            Box::pin(async move { connection.execute(SESSION_SETTINGS).await.map(drop) })
        })
        .before_acquire(|connection, about| {
            Box::pin(async move { Ok(about.idle_for.as_secs() == 0 || ping(connection).await?) })
        })
        .after_release(|connection, _| Box::pin(ping(connection)))
}

async fn ping(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    let answer = timeout(PING_TIMEOUT, connection.ping()).await;
    answer.map_err(|_| sqlx::Error::Io(ErrorKind::TimedOut.into()))?.map(|()| true)
}

fn is_transient(error: &Error) -> bool {
    // A lost connection, a deadlock, too many connections, a shutdown, a standby that is not yet
    // promoted, and the limit in `SESSION_SETTINGS`.
    const CODES: [&str; 6] = ["08", "40", "53300", "57P", "25006", "25P03"];
    match error.downcast_ref() {
        Some(sqlx::Error::Database(error)) => {
            error.code().is_some_and(|code| CODES.iter().any(|known| code.starts_with(known)))
        }
        Some(sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_)) => true,
        other => matches!(other, Some(sqlx::Error::PoolTimedOut)),
    }
}
