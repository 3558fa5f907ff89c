//! Where replay files are kept.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio::task::block_in_place;

use super::{Finished, Store, Tournament};

/// Up to this many files are flushed one by one. More go quicker with one flush of the file
/// system, though that waits for other programs' writes too.
const FEW_FILES: usize = 16;

#[derive(Clone, Debug)]
pub(crate) enum Replays {
    None,
    Folder(PathBuf),
}

impl Store {
    pub(crate) fn replays(&self, tournament: &Tournament) -> Result<Replays> {
        Ok(match tournament.replays.as_str() {
            "" => Replays::None,
            folder => Replays::Folder(self.folder.join(folder)),
        })
    }
}

/// Each attempt has a name of its own, so that a late one cannot overwrite the one that counts.
fn file_name(number: u32, attempt: u32) -> String {
    match attempt {
        ..=1 => format!("{number:06}.replay"),
        _ => format!("{number:06}-{attempt}.replay"),
    }
}

impl Replays {
    pub(crate) fn are_kept(&self) -> bool {
        !matches!(self, Self::None)
    }

    /// Where they all are, for people.
    pub(crate) fn place(&self) -> Option<String> {
        match self {
            Self::None => None,
            Self::Folder(folder) => Some(folder.display().to_string()),
        }
    }

    /// Where one is, for people and their scripts.
    pub(crate) fn locate(&self, number: u32, attempt: u32) -> Option<String> {
        Some(format!("{}/{}", self.place()?, file_name(number, attempt)))
    }

    /// The contents of one replay file.
    pub(crate) async fn get(&self, number: u32, attempt: u32) -> Result<Vec<u8>> {
        let path = self.locate(number, attempt).context("no replays were kept")?;
        tokio::fs::read(&path).await.with_context(|| format!("cannot read {path}"))
    }

    /// Returns once the games' replays would survive a power cut.
    pub(super) async fn put(&self, games: &[Finished]) -> Result<()> {
        let files = games.iter().filter_map(|game| {
            Some((file_name(game.claim.number, game.claim.attempt), game.replay.as_deref()?))
        });
        match self {
            Self::None => Ok(()),
            Self::Folder(folder) => block_in_place(|| write_durably(folder, files.collect()))
                .with_context(|| format!("cannot write replays in {}", folder.display())),
        }
    }

    /// Removes these (number, attempt) pairs, where they exist.
    pub(super) async fn remove(&self, attempts: Vec<(u32, u32)>) -> Result<()> {
        let mut names = attempts.into_iter().map(|(number, attempt)| file_name(number, attempt));
        match self {
            Self::None => Ok(()),
            Self::Folder(folder) => block_in_place(|| {
                names.try_for_each(|name| match fs::remove_file(folder.join(name)) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
                    _ => Ok(()),
                })
            })
            .with_context(|| format!("cannot remove a replay from {}", folder.display())),
        }
    }
}

fn write_durably(folder: &Path, files: Vec<(String, &[u8])>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let one_by_one = files.len() <= FEW_FILES || !cfg!(target_os = "linux");
    for (name, contents) in files {
        let mut file = File::create(folder.join(name))?;
        file.write_all(contents)?;
        if one_by_one {
            file.sync_data()?;
        }
    }
    let folder = File::open(folder)?;
    #[cfg(target_os = "linux")]
    if !one_by_one {
        rustix::fs::syncfs(&folder)?;
    }
    folder.sync_all()
}
