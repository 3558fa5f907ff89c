//! Where replay files are kept.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::task::block_in_place;

use super::bucket::Bucket;
use super::sql::sql;
use super::{AttemptId, FinishedGame, GameRow, Store, Tournament, TournamentId};

/// Up to this many files are flushed one by one. More go quicker with one flush of the file
/// system, though that waits for other programs' writes too.
const MAX_FILES_SYNCED_SINGLY: usize = 16;
/// An empty file, by which another machine knows that it sees the same place.
const MARKER_FILE: &str = ".arbiter";
/// Far more than any replay has.
const MAX_REPLAY_BYTES: u64 = 256 << 20;
const REPLAYS_PER_COPY: usize = 64;
const DISCARD_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub(crate) enum Replays {
    None,
    Folder(PathBuf),
    S3(Arc<Bucket>),
}

impl Store {
    pub(crate) fn replays(&self, tournament: &Tournament) -> Result<Replays> {
        Replays::at(&tournament.replays, &self.folder)
    }

    /// Copies the recorded games' replays to `place`, and then keeps the tournament's there. It can
    /// be called again after an interruption.
    pub(crate) async fn copy_replays(&self, tournament: &Tournament, place: &str) -> Result<()> {
        let from = self.replays(tournament)?;
        let to = Replays::at(place, &self.folder)?;
        let mut games = self.games_after(tournament.id, 0).await?;
        while let Some(last) = games.last() {
            from.copy(&games, &to).await?;
            games = self.games_after(tournament.id, last.number).await?;
        }
        let voided = self.voided_games(tournament.id).await?;
        from.copy(&Vec::from_iter(voided.into_iter().map(|voided| voided.game)), &to).await?;
        self.set_replay_place(tournament.id, place).await
    }

    pub(crate) async fn set_replay_place(&self, id: TournamentId, place: &str) -> Result<()> {
        let update = || sql!(self, "UPDATE tournaments SET replays = $1 WHERE id = $2");
        self.write(|| update().bind(place).bind(id.0)).await.map(drop)
    }

    /// Tries out and marks a place that is a server's, or that other machines must find.
    /// Returns it as they must be told of it.
    pub(super) async fn create_replay_place(&self, place: &str) -> Result<String> {
        let replays = match Replays::at(place, &self.folder)? {
            Replays::Folder(folder) if self.is_shared() => {
                Replays::Folder(std::path::absolute(folder)?)
            }
            Replays::None | Replays::Folder(_) => return Ok(place.into()),
            bucket @ Replays::S3(_) => bucket,
        };
        replays.mark().await?;
        Ok(replays.place().unwrap_or_default())
    }
}

/// Each attempt has a name of its own, so that a late one cannot overwrite the one that counts.
fn file_name(AttemptId { number, attempt }: AttemptId) -> String {
    match attempt {
        ..=1 => format!("{number:06}.replay"),
        _ => format!("{number:06}-{attempt}.replay"),
    }
}

fn attempt_named(name: &str) -> Option<AttemptId> {
    let stem = name.strip_suffix(".replay")?;
    let (number, attempt) = stem.split_once('-').unwrap_or((stem, "1"));
    let id = AttemptId { number: number.parse().ok()?, attempt: attempt.parse().ok()? };
    (file_name(id) == name).then_some(id)
}

/// A `.replay` file, and the attempt whose name it has.
type ReplayFile = (PathBuf, Option<AttemptId>);

impl Replays {
    /// `place` is empty, a URL, or a folder from `base`.
    fn at(place: &str, base: &Path) -> Result<Self> {
        Ok(match place {
            "" => Self::None,
            url if url.contains("://") => Self::S3(Arc::new(Bucket::at(url)?)),
            folder => Self::Folder(base.join(folder)),
        })
    }

    /// The place that `--replays` stands for.
    pub(crate) fn place_for(flag: Option<&str>, subfolder: &str) -> Result<String> {
        match flag {
            None => Ok("replays".into()),
            Some("none") => Ok(String::new()),
            Some(given) => Self::place_within(given, subfolder),
        }
    }

    /// A place of its own for one tournament, within the folder or URL that a user gave.
    pub(super) fn place_within(given: &str, own: &str) -> Result<String> {
        Ok(match Self::at(given, Path::new(""))? {
            Self::S3(bucket) => {
                let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
                format!("{bucket}/{}", own.replace(|c| !is_plain(c), "_"))
            }
            _ => std::path::absolute(given)?.join(own).to_string_lossy().into(),
        })
    }

    /// Fails at once if it cannot be written.
    async fn mark(&self) -> Result<()> {
        match self {
            Self::S3(bucket) => {
                bucket.put(MARKER_FILE, &[]).await.with_context(|| self.unwritable())
            }
            _ => self.write(vec![(MARKER_FILE.into(), &[])]).await,
        }
    }

    /// Fails unless this machine can write to the place where a shared tournament's replays are.
    pub(crate) async fn check_writable(&self) -> Result<()> {
        match self {
            Self::None => {}
            Self::Folder(folder) => ensure!(
                folder.join(MARKER_FILE).exists(),
                "its replays go to the folder {}, which this machine does not share; mount it \
                 there, or begin a tournament with --replays s3://BUCKET or --replays none",
                folder.display()
            ),
            Self::S3(bucket) => ensure!(
                bucket.has(MARKER_FILE).await.with_context(|| format!("cannot read {bucket}"))?,
                "its replays go to {bucket}, which is not in the object store that this machine \
                 uses; check AWS_ENDPOINT_URL"
            ),
        }
        self.mark().await
    }

    pub(crate) fn are_kept(&self) -> bool {
        !matches!(self, Self::None)
    }

    /// Where they all are, for people.
    pub(crate) fn place(&self) -> Option<String> {
        match self {
            Self::None => None,
            Self::Folder(folder) => Some(folder.display().to_string()),
            Self::S3(bucket) => Some(bucket.to_string()),
        }
    }

    /// Where one is, for people and their scripts.
    pub(crate) fn locate(&self, id: AttemptId) -> Option<String> {
        Some(format!("{}/{}", self.place()?, file_name(id)))
    }

    /// As [`Replays::get`], with `None` if there is no such file.
    pub(crate) async fn find(&self, id: AttemptId) -> Result<Option<Vec<u8>>> {
        match self.get(id).await {
            Err(error) if is_missing(&error) => Ok(None),
            contents => contents.map(Some),
        }
    }

    /// The contents of one replay file.
    pub(crate) async fn get(&self, id: AttemptId) -> Result<Vec<u8>> {
        let contents = self.fetch(file_name(id)).await;
        contents.with_context(|| self.locate(id).unwrap_or_else(|| "replays are not kept".into()))
    }

    async fn fetch(&self, name: String) -> Result<Vec<u8>> {
        let missing = io::Error::new(io::ErrorKind::NotFound, "there is no such replay");
        match self {
            Self::None => Err(missing.into()),
            Self::Folder(folder) => {
                let path = folder.join(name);
                tokio::task::spawn_blocking(move || read(&path)).await?
            }
            Self::S3(bucket) => Ok(bucket.get(&name, MAX_REPLAY_BYTES).await?.ok_or(missing)?),
        }
    }

    /// The replay files that are there, in order. `None` unless the place is a folder.
    pub(crate) fn files(&self) -> Result<Option<Vec<ReplayFile>>> {
        let Self::Folder(folder) = self else { return Ok(None) };
        let mut files = Vec::new();
        if folder.exists() {
            for entry in folder.read_dir().with_context(|| folder.display().to_string())? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.ends_with(".replay") {
                    files.push((entry.path(), attempt_named(&name)));
                }
            }
        }
        files.sort();
        Ok(Some(files))
    }

    /// Copies those of the games' replays that are there.
    async fn copy(&self, games: &[GameRow], to: &Self) -> Result<()> {
        for batch in games.chunks(REPLAYS_PER_COPY) {
            let mut found = Vec::new();
            for id in batch.iter().map(GameRow::attempt_id) {
                found.extend(self.find(id).await?.map(|contents| (file_name(id), contents)));
            }
            let files = found.iter().map(|(name, contents)| (name.clone(), &contents[..]));
            to.write(files.collect()).await?;
        }
        Ok(())
    }

    /// Returns once the games' replays would survive a power cut.
    pub(super) async fn put(&self, games: &[FinishedGame]) -> Result<()> {
        let files = games
            .iter()
            .filter_map(|game| Some((file_name(game.claim.id()), game.replay.as_deref()?)));
        self.write(files.collect()).await
    }

    async fn write(&self, files: Vec<(String, &[u8])>) -> Result<()> {
        match self {
            Self::None => Ok(()),
            Self::Folder(folder) => {
                block_in_place(|| write_durably(folder, files)).map_err(Into::into)
            }
            Self::S3(bucket) => bucket.put_all(&files).await,
        }
        .with_context(|| self.unwritable())
    }

    fn unwritable(&self) -> String {
        format!("cannot write replays in {}", self.place().unwrap_or_default())
    }

    /// As [`Replays::remove`], for replays that no result names. Those harm nobody, so it is no
    /// reason to fail or to wait long if they stay.
    pub(super) async fn discard(&self, attempts: Vec<AttemptId>) {
        let removed = tokio::time::timeout(DISCARD_TIMEOUT, self.remove(attempts)).await;
        if let Err(error) = removed.context("the store does not answer").flatten() {
            tracing::warn!("replays of games that did not count are left: {error:#}");
        }
    }

    /// Removes these attempts' replays, where they exist.
    pub(super) async fn remove(&self, attempts: Vec<AttemptId>) -> Result<()> {
        let names: Vec<String> = attempts.into_iter().map(file_name).collect();
        match self {
            Self::None => Ok(()),
            Self::Folder(folder) => block_in_place(|| {
                names.iter().try_for_each(|name| match fs::remove_file(folder.join(name)) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
                    _ => Ok(()),
                })
            }),
            Self::S3(bucket) => bucket.remove_all(&names).await,
        }
        .with_context(|| {
            format!("cannot remove a replay from {}", self.place().unwrap_or_default())
        })
    }
}

fn is_missing(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::NotFound)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut contents = Vec::new();
    File::open(path)?.take(MAX_REPLAY_BYTES + 1).read_to_end(&mut contents)?;
    ensure!(contents.len() as u64 <= MAX_REPLAY_BYTES, "it has over {MAX_REPLAY_BYTES} bytes");
    Ok(contents)
}

fn write_durably(folder: &Path, files: Vec<(String, &[u8])>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let one_by_one = files.len() <= MAX_FILES_SYNCED_SINGLY || !cfg!(target_os = "linux");
    for (name, contents) in files {
        let mut file = File::create(folder.join(name))?;
        file.write_all(contents)?;
        if one_by_one {
            // On macOS, std's calls flush the whole drive, which the one below does for all.
            rustix::fs::fsync(&file)?;
        }
    }
    let folder = File::open(folder)?;
    #[cfg(target_os = "linux")]
    if !one_by_one {
        rustix::fs::syncfs(&folder)?;
    }
    folder.sync_all()
}
