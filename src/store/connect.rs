//! Opening a database, and bringing its tables up to date.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, Connection, Executor, SqlStr};

use super::{Dialect, Store};
use crate::files;

macro_rules! migrations {
    ($($name:literal),+) => {
        [$((
            $name,
            include_str!(concat!("../../migrations/sqlite/", $name, ".sql")),
            include_str!(concat!("../../migrations/postgres/", $name, ".sql")),
        )),+]
    };
}

/// In order. A released one is never edited: its checksum is in users' databases.
const MIGRATIONS: &[(&str, &str, &str)] = &migrations![
    "1_results",
    "2_daemon",
    "3_models",
    "4_competitions",
    "5_tuning",
    "6_hashes",
    "7_challenges",
    "8_breakdowns",
    "9_estimates",
    "10_courses"
];

/// One arbiter has a results folder to itself, so its claims need never run out.
const LEASE: Duration = Duration::from_secs(10 * 365 * 86_400);
/// A connection that has been cut never closes.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
const DURABLE: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');

impl Store {
    pub(crate) const FILE: &str = "results.db";

    /// Opens the SQLite database in `folder`, making it if there is none.
    pub(crate) async fn create_in(folder: &Path) -> Result<Self> {
        Self::sqlite(folder, "mode=rwc").await
    }

    /// Opens the SQLite database that `folder` has, even if the folder cannot be written.
    pub(crate) async fn open_in(folder: &Path) -> Result<Self> {
        let writable = rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok();
        let has_log = folder.join(format!("{}-wal", Self::FILE)).exists();
        let mode = match (writable, has_log) {
            (true, _) => "mode=rw",
            (false, true) => "mode=ro",
            (false, false) => "mode=ro&immutable=1",
        };
        match Self::sqlite(folder, mode).await {
            Err(_) if !writable => Self::open_copy(folder).await,
            opened => opened,
        }
    }

    /// An earlier release's tables cannot be brought up to date in a folder that is read-only.
    async fn open_copy(folder: &Path) -> Result<Self> {
        let copy = files::temporary_folder()?;
        for name in [Self::FILE.to_owned(), format!("{}-wal", Self::FILE)] {
            let path = folder.join(&name);
            if name == Self::FILE || path.exists() {
                let mut original =
                    File::open(&path).with_context(|| format!("cannot open {}", path.display()))?;
                io::copy(&mut original, &mut File::create(copy.path().join(name))?)?;
            }
        }
        let opened = Self::sqlite(copy.path(), "mode=rw").await;
        let store = opened.with_context(|| format!("cannot read {}", folder.display()))?;
        Ok(Self { folder: folder.to_owned(), copy: Some(Arc::new(copy)), ..store })
    }

    async fn sqlite(folder: &Path, mode: &str) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let path = folder.join(Self::FILE);
        let absolute = std::path::absolute(&path)?;
        let encoded = percent_encode(absolute.as_os_str().as_encoded_bytes(), ESCAPED_IN_PATH);
        let url = format!("sqlite://{encoded}?{mode}");
        let read_only = mode.starts_with("mode=ro");
        let pool = |connections| {
            let options =
                AnyPoolOptions::new().max_connections(connections).test_before_acquire(false);
            options.acquire_timeout(Duration::from_secs(3600)).after_connect(
                move |connection, _| {
                    Box::pin(async move {
                        connection.execute("PRAGMA busy_timeout = 30000").await?;
                        // On macOS a plain fsync leaves the data in the drive's cache.
                        connection.execute("PRAGMA fullfsync = ON").await?;
                        // The system caches the file anyway. This reads it, and so may fail: the
                        // pool would hide that and try again, but the next statement reports it.
                        let _ = connection.execute("PRAGMA cache_size = -256").await;
                        Ok(())
                    })
                },
            )
        };
        let opened = async {
            let writer = pool(1).connect(&url).await?;
            prepare(&mut *writer.acquire().await?, read_only).await?;
            let reader = pool(4).connect_lazy(&url)?;
            anyhow::Ok(Self {
                writer,
                reader,
                dialect: Dialect::Sqlite,
                folder: folder.to_owned(),
                lease: LEASE,
                retrier: None,
                lead_terms: Default::default(),
                copy: None,
            })
        };
        opened.await.with_context(|| format!("cannot open {}", path.display()))
    }

    /// Waits for the connections to close, which leaves an SQLite database as one file.
    pub(crate) async fn close(&self) {
        let closed = async {
            self.reader.close().await;
            self.writer.close().await;
        };
        match self.dialect {
            Dialect::Sqlite => closed.await,
            Dialect::Postgres => drop(tokio::time::timeout(CLOSE_TIMEOUT, closed).await),
        }
    }
}

/// Whether the database has just the migrations that this version has.
pub(super) async fn is_up_to_date(connection: &mut AnyConnection) -> bool {
    let latest = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations WHERE success");
    latest.fetch_one(connection).await.is_ok_and(|latest: i64| latest == MIGRATIONS.len() as i64)
}

/// Brings an SQLite database up to date. Only one that is not takes the lock for writing.
async fn prepare(connection: &mut AnyConnection, read_only: bool) -> Result<()> {
    if read_only {
        return migrate(connection, Dialect::Sqlite).await;
    }
    let is_durable = connection.execute(DURABLE).await.is_ok();
    if is_durable && migrate(connection, Dialect::Sqlite).await.is_ok() {
        return Ok(());
    }
    // Another process may have been doing the same, as a reader of a run that is starting does.
    connection.execute(DURABLE).await?;
    let mut alone = connection.begin_with("BEGIN IMMEDIATE").await?;
    migrate(&mut alone, Dialect::Sqlite).await?;
    Ok(alone.commit().await?)
}

pub(super) async fn migrate(connection: &mut AnyConnection, dialect: Dialect) -> Result<()> {
    let migrations = (1..).zip(MIGRATIONS).map(|(version, &(name, sqlite, postgres))| {
        let sql = SqlStr::from_static(dialect.choose(sqlite, postgres));
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    // The future of `Migrator::run` is not `Send` when it is given a connection.
    match migrator.run_direct(None, connection, false).await {
        Err(MigrateError::VersionMissing(_)) => bail!("a newer arbiter wrote this database"),
        Err(MigrateError::Execute(cause)) => Err(cause.into()),
        other => Ok(other?),
    }
}

#[tokio::test]
async fn sqlite_is_asked_to_flush_the_drives_cache() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::create_in(folder.path()).await.unwrap();
    let setting = sqlx::query_scalar("PRAGMA fullfsync").fetch_one(&store.writer);
    let is_on: i64 = setting.await.unwrap();
    assert_eq!(is_on, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_can_open_a_new_database_at_once() {
    for _ in 0..40 {
        let folder = tempfile::tempdir().unwrap();
        let both = tokio::join!(Store::create_in(folder.path()), Store::create_in(folder.path()));
        for opened in [both.0, both.1] {
            let store = opened.unwrap();
            assert!(store.tournaments().await.unwrap().is_empty());
            store.close().await;
        }
    }
}
