//! The files that a bot or its build has written, which are no change to its code.
//!
//! No system says who wrote a file, so this goes by what happened to it while the bot ran. Each is
//! recorded with its hash, and counts as code again if it changes at another time.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use anyhow::Result;
use rustix::fs::{Mode, OFlags};

use super::file_kind::{FileKind, is_cache};
use super::{Hashes, Program, Scope};

/// In the bot's folder, so that it is copied with the files.
pub(super) const RECORD: &str = ".arbiter-written";
const MAX_RECORD_BYTES: u64 = 32 << 20;
/// A file that has grown and still has this much of its old end has been appended to.
const ENDING_BYTES: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writer {
    Bot,
    Build,
}

/// A program's files as they were before it, or its build, began to run.
pub(crate) struct Snapshot {
    program: Program,
    scope: Scope,
    writer: Writer,
    files: BTreeMap<String, FileState>,
}

struct FileState {
    file: Metadata,
    ending: Option<Vec<u8>>,
}

impl Snapshot {
    pub(crate) fn take(program: &Program, scope: Scope, writer: Writer) -> Result<Self> {
        let mut files = BTreeMap::new();
        for path in program.list_files(scope)? {
            let full = program.folder.join(&path);
            let Ok(file) = full.metadata() else { continue };
            let may_be_log = writer == Writer::Bot && FileKind::of(&path) == FileKind::Data;
            let ending = if may_be_log { bytes_before(&full, file.len()).ok() } else { None };
            files.insert(path, FileState { file, ending });
        }
        Ok(Self { program: program.clone(), scope, writer, files })
    }

    /// Records what has been written since.
    pub(crate) fn record_writes(&self) -> Result<()> {
        let mut touched = self.program.list_files(self.scope)?;
        touched.retain(|path| self.may_have_written(path) && self.is_touched(path));
        let is_any_output = touched.iter().any(|path| self.looks_like_output(path));
        let record_path = self.program.folder.join(RECORD);
        if touched.is_empty() || !(is_any_output || record_path.exists()) {
            return Ok(());
        }

        // The bot's other processes record theirs too.
        let file = open(&record_path, OFlags::RDWR | OFlags::CREATE)?;
        file.lock()?;
        let mut record = parse(&file);
        for path in touched {
            if (record.contains_key(&path) || self.looks_like_output(&path))
                && let Ok(hash) = self.program.hash(&path, self.scope)
            {
                record.insert(path, hash);
            }
        }
        let text = serde_json::to_vec(&record)?;
        file.write_all_at(&text, 0)?;
        Ok(file.set_len(text.len() as u64)?)
    }

    /// New code or weights make another program, whoever wrote them. So does another set of
    /// packages, but the source that a build generates follows from the rest.
    fn may_have_written(&self, path: &str) -> bool {
        let kind = FileKind::of(path);
        match self.writer {
            Writer::Bot => kind == FileKind::Data,
            Writer::Build => {
                kind != FileKind::Weights
                    && !path.ends_with(".lock")
                    && !path.ends_with("-lock.json")
            }
        }
    }

    fn is_touched(&self, path: &str) -> bool {
        let Some(FileState { file: then, .. }) = self.files.get(path) else { return true };
        let now = self.program.folder.join(path).metadata();
        now.is_ok_and(|now| identity(&now) != identity(then))
    }

    /// A file that was there before, and was rewritten, may have been edited by a person.
    fn looks_like_output(&self, path: &str) -> bool {
        let Some(then) = self.files.get(path) else { return true };
        if self.writer == Writer::Build {
            return FileKind::of(path) == FileKind::Data;
        }
        if is_cache(path) {
            return true;
        }
        let full = self.program.folder.join(path);
        let has_grown = full.metadata().is_ok_and(|now| now.len() > then.file.len());
        // Adding digits to a number is no log's way to grow.
        let ends_line = then.ending.as_ref().is_some_and(|ending| ending.ends_with(b"\n"));
        has_grown && ends_line && bytes_before(&full, then.file.len()).ok() == then.ending
    }
}

/// What differs once a file has been written or replaced.
pub(super) fn identity(file: &Metadata) -> [i64; 5] {
    [file.dev() as i64, file.ino() as i64, file.len() as i64, file.ctime(), file.ctime_nsec()]
}

/// The files that the bot in `folder` has ever written, each with its hash at the time.
pub(super) fn recorded(folder: &Path) -> Hashes {
    match open(&folder.join(RECORD), OFlags::RDONLY) {
        Ok(file) if file.lock_shared().is_ok() => parse(&file),
        _ => Hashes::new(),
    }
}

/// The folder may be a stranger's, with a link or a pipe of that name.
fn open(path: &Path, flags: OFlags) -> io::Result<File> {
    let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::from_raw_mode(0o666))?.into())
}

fn parse(file: &File) -> Hashes {
    serde_json::from_reader(io::BufReader::new(file.take(MAX_RECORD_BYTES))).unwrap_or_default()
}

fn bytes_before(path: &Path, end: u64) -> io::Result<Vec<u8>> {
    let start = end.saturating_sub(ENDING_BYTES);
    let mut bytes = vec![0; (end - start) as usize];
    File::open(path)?.read_exact_at(&mut bytes, start)?;
    Ok(bytes)
}
