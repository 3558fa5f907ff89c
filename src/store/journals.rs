//! The files that let games outlive their arbiter. Each holds a game's key, so only the arbiter's
//! user can read them.
//!
//! A journal is a row of frames, one for each flush: a length, a checksum and the contents. The
//! file appears with its first frame whole. Only the last can be torn, and nobody has acted on that.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{AttemptId, TournamentId};
use crate::files::{self, Readers};

const CHECKSUM_BYTES: usize = 8;

/// The journals of one tournament.
#[derive(Debug)]
pub(crate) struct Journals {
    folder: PathBuf,
    /// Whether games that begin get one. Those that have one go on with it in any case.
    is_on: bool,
    /// The games that earlier runs left unfinished.
    earlier: HashSet<AttemptId>,
}

pub(crate) struct JournalFile {
    path: PathBuf,
    is_new: bool,
}

impl Journals {
    /// The folder for the journals of every tournament in `results`.
    pub(crate) fn folder_in(results: &Path) -> PathBuf {
        results.join("journals")
    }

    pub(crate) fn create_folder(folder: &Path) -> Result<()> {
        let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        created.with_context(|| format!("cannot make {}", folder.display()))
    }

    pub(crate) fn open(results: &Path, tournament: TournamentId, is_on: bool) -> Result<Self> {
        let folder = Self::folder_in(results).join(tournament.to_string());
        if is_on {
            Self::create_folder(&folder)?;
            for parent in folder.ancestors().skip(1).take(2).filter(|parent| parent.is_dir()) {
                File::open(parent)?.sync_all()?;
            }
        }
        Ok(Self { earlier: list(&folder), folder, is_on })
    }

    pub(crate) fn is_on(&self) -> bool {
        self.is_on
    }

    pub(crate) fn earlier(&self) -> Vec<AttemptId> {
        self.earlier.iter().copied().collect()
    }

    /// Fails if one of these games' journals is damaged.
    pub(crate) fn check(&self, games: &[AttemptId]) -> Result<()> {
        games.iter().try_for_each(|&id| self.of(id).map(drop))
    }

    /// How many games have a journal now.
    pub(crate) fn count(&self) -> usize {
        list(&self.folder).len()
    }

    /// The game's journal and what it holds so far, unless the game has none.
    pub(crate) fn of(&self, id: AttemptId) -> Result<Option<(JournalFile, Vec<u8>)>> {
        if !self.earlier.contains(&id) {
            return Ok(self
                .is_on
                .then(|| (JournalFile { path: self.path(id), is_new: true }, vec![])));
        }
        let path = self.path(id);
        let contents = read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Some((JournalFile { path, is_new: false }, contents)))
    }

    /// A file that stays is removed by the next run.
    pub(crate) fn remove(&self, id: AttemptId) {
        if self.is_on || self.earlier.contains(&id) {
            let _ = fs::remove_file(self.path(id));
        }
    }

    /// For a tournament that is over.
    pub(crate) fn remove_all(&self) {
        let _ = fs::remove_dir_all(&self.folder);
        let _ = self.folder.parent().map(fs::remove_dir);
    }

    fn path(&self, id: AttemptId) -> PathBuf {
        self.folder.join(format!("{}-{}.journal", id.number, id.attempt))
    }
}

fn list(folder: &Path) -> HashSet<AttemptId> {
    let attempt_id = |name: String| {
        let (number, attempt) = name.strip_suffix(".journal")?.split_once('-')?;
        Some(AttemptId { number: number.parse().ok()?, attempt: attempt.parse().ok()? })
    };
    let files = folder.read_dir().into_iter().flatten().flatten();
    files.filter_map(|file| attempt_id(file.file_name().into_string().ok()?)).collect()
}

/// The contents of the whole frames. A torn one is cut off the file.
fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(path)?;
    let mut contents = Vec::new();
    let mut rest = &bytes[..];
    while let Some((frame, after)) = split_frame(rest) {
        contents.extend(frame);
        rest = after;
    }
    if contents.is_empty() || !is_torn_frame(rest) {
        bail!("it is damaged; remove it, and the game is played again with new dice");
    }
    let file = OpenOptions::new().write(true).open(path)?;
    file.set_len((bytes.len() - rest.len()) as u64)?;
    // The last run may have been killed between its write and its flush.
    file.sync_all()?;
    Ok(contents)
}

/// Whether what follows the whole frames can be one write that was cut short. After a power cut,
/// any part of it may be zeros.
fn is_torn_frame(rest: &[u8]) -> bool {
    let Some((length, after)) = rest.split_first_chunk() else { return true };
    let length = u32::from_le_bytes(*length) as usize;
    let is_one_frame = length == 0 || after.len() <= CHECKSUM_BYTES + length;
    is_one_frame && (1..rest.len()).all(|start| split_frame(&rest[start..]).is_none())
}

fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (stored_checksum, rest) = rest.split_at_checked(CHECKSUM_BYTES)?;
    let (frame, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    (checksum(frame) == stored_checksum).then_some((frame, rest))
}

fn checksum(contents: &[u8]) -> Vec<u8> {
    blake3::hash(contents).as_bytes()[..CHECKSUM_BYTES].to_vec()
}

impl JournalFile {
    /// Returns once `contents` are durable. The file is open only meanwhile, since thousands of
    /// games may be under way.
    pub(crate) async fn append(&mut self, contents: Vec<u8>) -> Result<()> {
        let path = self.path.clone();
        let is_new = std::mem::take(&mut self.is_new);
        let written = tokio::task::spawn_blocking(move || write_frame(&path, &contents, is_new));
        written.await?.with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

fn write_frame(path: &Path, contents: &[u8], is_new: bool) -> Result<()> {
    let length = u32::try_from(contents.len())?;
    let frame = [&length.to_le_bytes()[..], &checksum(contents), contents].concat();
    if is_new {
        files::write(path, Readers::Owner, frame)?;
        return Ok(File::open(path.parent().context("it has no folder")?)?.sync_all()?);
    }
    let mut file = OpenOptions::new().append(true).open(path)?;
    file.write_all(&frame)?;
    Ok(file.sync_data()?)
}

#[test]
fn a_torn_end_is_cut_off_and_damage_before_it_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("1-1.journal");
    write_frame(&path, b"first ", true).unwrap();
    let first_length = fs::read(&path).unwrap().len();
    write_frame(&path, b"second", false).unwrap();
    let whole = fs::read(&path).unwrap();
    for length in first_length..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        assert_eq!(read(&path).unwrap(), b"first ");
        write_frame(&path, b"again", false).unwrap();
        assert_eq!(read(&path).unwrap(), b"first again");
    }
    for position in 0..first_length {
        let mut damaged = whole.clone();
        damaged[position] ^= 1;
        fs::write(&path, &damaged).unwrap();
        assert!(read(&path).is_err());
        assert_eq!(fs::read(&path).unwrap(), damaged);
    }
}

#[test]
fn zeros_are_damage_unless_they_can_be_the_last_write() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("1-1.journal");
    write_frame(&path, b"first ", true).unwrap();
    let first_length = fs::read(&path).unwrap().len();
    write_frame(&path, b"second", false).unwrap();
    let second_length = fs::read(&path).unwrap().len();
    write_frame(&path, b"third", false).unwrap();
    let whole = fs::read(&path).unwrap();
    for kept in (0..first_length).chain(first_length + 1..second_length) {
        let mut zeroed = whole.clone();
        zeroed[kept..].fill(0);
        fs::write(&path, &zeroed).unwrap();
        assert!(read(&path).unwrap_err().to_string().contains("damaged"), "{kept}");
        assert_eq!(fs::read(&path).unwrap(), zeroed);
    }
    for kept in second_length..whole.len() {
        let mut zeroed = whole.clone();
        zeroed[kept..].fill(0);
        fs::write(&path, &zeroed).unwrap();
        assert_eq!(read(&path).unwrap(), b"first second");
    }
    fs::write(&path, b"").unwrap();
    assert!(read(&path).is_err());
}
