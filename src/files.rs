//! Writing a file so that it is whole or not there, also after a crash or on a full disk.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::Mode;
use tempfile::{NamedTempFile, TempDir};

#[derive(Clone, Copy)]
pub(crate) enum Readers {
    /// Whoever the umask lets in, or could read the file that it replaces.
    Usual,
    Owner,
}

/// A file that takes its place only in [`NewFile::finish`].
pub(crate) struct NewFile {
    path: PathBuf,
    temporary: NamedTempFile,
}

/// From now on, for this process and its children. Replays and logs have what bots wrote for their
/// owners alone.
pub(crate) fn make_new_files_private() {
    rustix::process::umask(Mode::RWXG | Mode::RWXO);
}

pub(crate) fn write(path: &Path, readers: Readers, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut file = NewFile::create(path, readers)?;
    file.append(contents)?;
    file.finish()
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl NewFile {
    pub(crate) fn create(path: &Path, readers: Readers) -> Result<Self> {
        // A link stays a link.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let replaced = fs::metadata(&path).ok();
        let is_ordinary = replaced.as_ref().is_none_or(|file| file.is_file());
        ensure!(is_ordinary, "{}: it is not an ordinary file", cannot_write(&path));
        let permissions = match readers {
            Readers::Usual => {
                replaced.map_or(Permissions::from_mode(0o666), |old| old.permissions())
            }
            Readers::Owner => Permissions::from_mode(0o600),
        };
        let folder = path.parent().unwrap_or(Path::new("."));
        let temporary = tempfile::Builder::new().permissions(permissions).tempfile_in(folder);
        // The error would name the temporary file.
        let temporary = temporary.map_err(|error| io::Error::from(error.kind()));
        Ok(Self { temporary: temporary.with_context(|| cannot_write(&path))?, path })
    }

    pub(crate) fn append(&mut self, contents: impl AsRef<[u8]>) -> Result<()> {
        let written = self.temporary.as_file_mut().write_all(contents.as_ref());
        written.with_context(|| cannot_write(&self.path))
    }

    /// Replaces any file of its name.
    pub(crate) fn finish(self) -> Result<()> {
        self.flush()?;
        self.temporary.persist(&self.path).map(drop).with_context(|| cannot_write(&self.path))
    }

    fn flush(&self) -> Result<()> {
        self.temporary.as_file().sync_all().with_context(|| cannot_write(&self.path))
    }
}

/// A folder that is removed when it is dropped.
pub(crate) fn temporary_folder() -> Result<TempDir> {
    let made = tempfile::Builder::new().prefix("arbiter-").tempdir();
    made.context("cannot make a temporary folder; set TMPDIR to a folder that you can write in")
}

/// Removes a folder and all in it, if it is there. A build may have left parts of it read-only.
pub(crate) fn remove_folder(path: &Path) -> Result<()> {
    fn unlock(folder: &Path) -> std::io::Result<()> {
        std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let mut inner = std::fs::read_dir(folder)?
            .flatten()
            .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
        inner.try_for_each(|entry| unlock(&entry.path()))
    }
    if !path.is_dir() {
        return Ok(());
    }
    let removed = std::fs::remove_dir_all(path)
        .or_else(|_| unlock(path).and_then(|()| std::fs::remove_dir_all(path)));
    removed.with_context(|| format!("cannot remove {}", path.display()))
}
