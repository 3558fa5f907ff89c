//! Results folders: finding one to read, and taking one to write.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::sharing::{self, DatabaseFlag};
use crate::store::{Database, Store, Tournament};
use crate::usage::{OrUsage, usage};

/// Which results to read.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct Source {
    /// A results folder, unless --database is given
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    database: DatabaseFlag,
    /// Which tournament, where the database holds several
    #[arg(long, value_name = "NAME")]
    tournament: Option<String>,
}

/// One tournament in a store.
pub(super) struct Results {
    pub store: Store,
    pub tournament: Tournament,
    pub folder: PathBuf,
}

impl Source {
    pub(super) fn folder(folder: &Path) -> Self {
        let database = DatabaseFlag { database: None };
        Self { folder: Some(folder.to_owned()), database, tournament: None }
    }

    /// Where to look if the folder has no results of its own.
    pub(super) fn or_in(self, database: Option<Database>) -> Self {
        Self { database: DatabaseFlag { database }, ..self }
    }

    pub(super) fn is_results_folder(folder: &Path) -> bool {
        folder.join(Store::FILE).is_file() || sharing::pointer(folder).is_some()
    }

    /// The store, what to call it, and the one tournament there that the folder stands for.
    async fn store(&self) -> Result<(Store, String, Option<String>)> {
        let connect = |database| sharing::connect(database, Path::new(""), None);
        let folder = match (&self.folder, &self.database.database) {
            (Some(folder), _) => folder,
            (None, Some(database)) => {
                return Ok((connect(database).await?, database.to_string(), None));
            }
            (None, None) => return Err(usage("give a results folder, or --database")),
        };
        let shown = folder.display().to_string();
        if folder.join(Store::FILE).is_file() {
            return Ok((Store::open_in(folder).await.or_usage()?, shown, None));
        }
        let why = match (sharing::pointer(folder), &self.database.database) {
            (Some((name, _)), Some(database)) => {
                return Ok((connect(database).await?, database.to_string(), Some(name)));
            }
            (Some((_, database)), None) => return Err(sharing::needs_database(folder, &database)),
            _ if shown.contains("://") => {
                return Err(usage("a database's URL goes after --database"));
            }
            _ if folder.exists() => format!("it has no {}", Store::FILE),
            _ => "it does not exist".into(),
        };
        Err(usage(format!("{shown} is not a results folder: {why}")))
    }

    /// Every tournament that is there, or the one that is named. There is at least one.
    pub(super) async fn open_all(&self) -> Result<Vec<Results>> {
        let (store, place, of_folder) = self.store().await?;
        let mut all = store.tournaments().await?;
        if all.is_empty() {
            return Err(usage(format!("{place} holds no tournament yet")));
        }
        if let Some(name) = self.tournament.clone().or(of_folder) {
            let others = listed(all.iter());
            all.retain(|tournament| tournament.name == name);
            if all.is_empty() {
                return Err(usage(format!(
                    "{place} has no {name}; name one of these with --tournament: {others}"
                )));
            }
        }
        let folder = self.folder.clone().unwrap_or_default();
        let results =
            |tournament| Results { store: store.clone(), tournament, folder: folder.clone() };
        Ok(all.into_iter().map(results).collect())
    }

    /// The path, if it is a file and so no results folder.
    pub(super) fn file(&self) -> Option<&Path> {
        self.folder.as_deref().filter(|path| path.is_file())
    }

    /// The tournament that was named, or else any; and whether one was named.
    pub(super) async fn open_any(&self) -> Result<(Results, bool)> {
        let is_named = self.tournament.is_some()
            || self.folder.as_deref().and_then(sharing::pointer).is_some();
        Ok((self.open_all().await?.remove(0), is_named))
    }

    pub(super) async fn open(&self) -> Result<Results> {
        let mut all = self.open_all().await?;
        if all.len() > 1 {
            let names = listed(all.iter().map(|results| &results.tournament));
            return Err(usage(format!("name one of these with --tournament: {names}")));
        }
        Ok(all.remove(0))
    }
}

fn listed<'a>(tournaments: impl Iterator<Item = &'a Tournament>) -> String {
    tournaments.map(|tournament| tournament.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// A results folder that this process has to itself, until this is dropped.
pub(super) struct Folder {
    pub path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Takes `out`, or else a new folder in `results/`.
    pub(super) fn take(out: Option<&Path>) -> Result<Self> {
        let path = match out {
            Some(path) => fs::create_dir_all(path).map(|()| path.to_owned()),
            None => new_folder(Path::new("results")),
        };
        let shown = out.unwrap_or(Path::new("results")).display();
        let path =
            path.with_context(|| format!("cannot make the results folder {shown}")).or_usage()?;
        // The system drops the lock when its holder dies, so it is never stale.
        let lock = File::open(&path).with_context(|| format!("cannot open {shown}"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!("another arbiter is using {shown}"),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {shown}"))
            }
        }
    }

    pub(super) fn name(&self) -> String {
        Self::name_of(&self.path)
    }

    pub(super) fn name_of(path: &Path) -> String {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        path.file_name().map_or("results".into(), |name| name.to_string_lossy().into())
    }
}

fn new_folder(parent: &Path) -> std::io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let now = jiff::Zoned::now().strftime("%Y%m%d-%H%M%S").to_string();
    let (mut path, mut nth) = (parent.join(&now), 1);
    loop {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => nth += 1,
            made => return made.map(|()| path),
        }
        path = parent.join(format!("{now}-{nth}"));
    }
}
