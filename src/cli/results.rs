//! Results folders: finding one to read, and taking one to write.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::failure::{OrUsage, usage};
use crate::store::{Store, Tournament};

/// Which results to read.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct Source {
    /// A results folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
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
        Self { folder: folder.to_owned(), tournament: None }
    }

    /// Every tournament that is there.
    pub(super) async fn open_all(&self) -> Result<Vec<Results>> {
        let folder = &self.folder;
        if !folder.join(Store::FILE).is_file() {
            let why = if folder.exists() {
                format!("it has no {}", Store::FILE)
            } else {
                "it does not exist".into()
            };
            return Err(usage(format!("{} is not a results folder: {why}", folder.display())));
        }
        let store = Store::open_in(folder).await.or_usage()?;
        let all = store.tournaments().await?.into_iter();
        Ok(all
            .map(|tournament| Results { store: store.clone(), tournament, folder: folder.clone() })
            .collect())
    }

    /// The path, if it is a file and so no results folder.
    pub(super) fn file(&self) -> Option<&Path> {
        Some(&*self.folder).filter(|path| path.is_file())
    }

    /// The tournament that was named, or else any; and whether one was named.
    pub(super) async fn open_any(&self) -> Result<(Results, bool)> {
        match self.open_all().await?.pop() {
            Some(results) if self.tournament.is_none() => Ok((results, false)),
            _ => Ok((self.open().await?, true)),
        }
    }

    pub(super) async fn open(&self) -> Result<Results> {
        let mut all = self.open_all().await?;
        let names = all
            .iter()
            .map(|results| results.tournament.name.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        all.retain(|results| {
            self.tournament.as_ref().is_none_or(|name| *name == results.tournament.name)
        });
        match (all.pop(), all.is_empty()) {
            (Some(results), true) => Ok(results),
            _ if names.is_empty() => {
                Err(usage(format!("{} holds no tournament yet", self.folder.display())))
            }
            _ => Err(usage(format!("name one of these with --tournament: {names}"))),
        }
    }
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
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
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
