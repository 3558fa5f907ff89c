//! Results folders: taking one to write in, and what one says of where its results are.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Error, Result, bail};

use super::{Store, Tournament};
use crate::files::{self, Readers};
use crate::usage::{OrUsage, usage};

/// Where new results folders go.
const DEFAULT_PARENT: &str = "results";
/// The mode bit of a folder that all accounts share.
const STICKY: u32 = 0o1000;
const LOCK_RETRIES: u32 = 10;
const LOCK_RETRY_DELAY: Duration = Duration::from_millis(20);

/// A results folder that this process has to itself, until this is dropped.
pub(crate) struct ResultsFolder {
    pub path: PathBuf,
    _lock: File,
}

/// A file in a results folder whose results are in a shared database.
pub(crate) struct DatabasePointer {
    pub tournament: String,
    /// Its URL, without a password.
    pub database: String,
}

impl ResultsFolder {
    /// Takes `out`, or else a new folder in `results/`.
    pub(crate) fn take(out: Option<&Path>) -> Result<Self> {
        files::make_new_files_private();
        let made = match out {
            Some(path) => fs::create_dir_all(path).map(|()| path.to_owned()),
            None => create_dated_folder(Path::new(DEFAULT_PARENT)),
        };
        let shown = out.unwrap_or(Path::new(DEFAULT_PARENT)).display();
        let path =
            made.with_context(|| format!("cannot make the results folder {shown}")).or_usage()?;
        // The system drops the lock when its holder dies, so it is never stale.
        let lock = File::open(&path).with_context(|| format!("cannot open {shown}"))?;
        let mut locked = lock.try_lock();
        // A viewer holds the lock for a moment, to see whether anyone else does.
        for _ in 0..LOCK_RETRIES {
            if locked.is_err() {
                std::thread::sleep(LOCK_RETRY_DELAY);
                locked = lock.try_lock();
            }
        }
        match locked {
            Ok(()) => {
                if let Err(error) = close_to_others(&path) {
                    tracing::warn!("other accounts may be able to list {shown}: {error}");
                }
                Ok(Self { path, _lock: lock })
            }
            Err(TryLockError::WouldBlock) => bail!("another arbiter is using {shown}"),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {shown}"))
            }
        }
    }

    /// Makes a new folder, as `take` does, but in the user's home.
    pub(crate) fn create_at_home() -> Result<PathBuf> {
        files::make_new_files_private();
        let home =
            std::env::home_dir().context("there is no home folder for results; give --out")?;
        let parent = home.join(".local/share/arbiter").join(DEFAULT_PARENT);
        create_dated_folder(&parent)
            .with_context(|| format!("cannot make a results folder in {}", parent.display()))
    }

    /// Whether an arbiter is playing games in it now.
    pub(crate) fn is_taken(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(crate) fn name_of(path: &Path) -> String {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        path.file_name().map_or(DEFAULT_PARENT.into(), |name| name.to_string_lossy().into())
    }

    /// Whether `path` has a database, or says which shared one has its results.
    pub(crate) fn exists_at(path: &Path) -> bool {
        path.join(Store::FILE).is_file() || DatabasePointer::read(path).is_some()
    }

    /// The newest tournament in the folder's own database, if there is one.
    pub(crate) async fn latest_tournament(path: &Path) -> Result<Option<(Store, Tournament)>> {
        if !path.join(Store::FILE).exists() {
            return Ok(None);
        }
        let store = Store::open_in(path).await?;
        let Some(tournament) = store.tournaments().await?.pop() else {
            store.close().await;
            return Ok(None);
        };
        Ok(Some((store, tournament)))
    }

    /// A folder that is used with a shared database must have none of its own, or its readers
    /// would get the wrong results.
    pub(crate) fn check_has_no_database(path: &Path) -> Result<()> {
        if path.join(Store::FILE).exists() {
            return Err(usage(format!(
                "{} has results of its own: use another folder, or neither --database nor ARBITER_DATABASE",
                path.display()
            )));
        }
        Ok(())
    }
}

/// For a folder that was there already. One that has other files, such as `.` or `/tmp`, stays as it
/// is unless the results in it are open to others.
fn close_to_others(folder: &Path) -> io::Result<()> {
    let is_empty = folder.read_dir()?.next().is_none();
    let has_open_results = is_open_to_others(&folder.join(Store::FILE));
    let is_common = folder.metadata()?.permissions().mode() & STICKY != 0;
    if is_open_to_others(folder) && (is_empty || has_open_results) && !is_common {
        fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    }
    Ok(())
}

fn is_open_to_others(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 != 0)
}

fn create_dated_folder(parent: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let now = jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S").to_string();
    let mut path = parent.join(&now);
    let mut number = 1;
    loop {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| path),
        }
        path = parent.join(format!("{now}-{number}"));
    }
}

impl DatabasePointer {
    const FILE: &str = "database.txt";

    pub(crate) fn read(folder: &Path) -> Option<Self> {
        let text = fs::read_to_string(folder.join(Self::FILE)).ok()?;
        let mut lines = text.lines().map(str::to_owned);
        Some(Self { tournament: lines.next()?, database: lines.next()? })
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        let text = format!("{}\n{}\n", self.tournament, self.database);
        files::write(&folder.join(Self::FILE), Readers::Usual, text)
    }

    /// The error for a command that was given `folder` and no database.
    pub(crate) fn needs_database(&self, folder: &Path) -> Error {
        usage(format!(
            "the results of {} are in {}: give --database or set ARBITER_DATABASE",
            folder.display(),
            self.database
        ))
    }
}
