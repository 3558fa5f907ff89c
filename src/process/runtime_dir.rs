//! A private temporary folder for what bots are given: sockets, and a sandbox's made-up accounts.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::TempDir;

const PREFIX: &str = "arbiter-bots-";
/// A socket's whole path has room for about a hundred bytes.
const MAX_PARENT_BYTES: usize = 70;
/// Files of `/etc` that programs expect, and whose real text is none of a bot's business.
const ACCOUNTS: [(&str, &str); 3] = [
    ("passwd", "bot:x:1000:1000::/tmp:/bin/sh\n"),
    ("group", "bot:x:1000:\n"),
    ("hosts", "127.0.0.1 localhost sandbox\n"),
];

#[derive(Debug)]
pub(crate) struct RuntimeDir {
    folder: TempDir,
    _lock: File,
    sockets: AtomicU64,
}

impl RuntimeDir {
    pub(crate) fn new() -> io::Result<Self> {
        Self::new_in(&std::env::temp_dir()).or_else(|_| Self::new_in(Path::new("/tmp")))
    }

    fn new_in(parent: &Path) -> io::Result<Self> {
        // Bots run in folders of their own.
        let parent = std::path::absolute(parent)?;
        if parent.as_os_str().len() > MAX_PARENT_BYTES {
            return Err(io::ErrorKind::InvalidFilename.into());
        }
        remove_stale(&parent);
        let private = Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        for (name, text) in ACCOUNTS {
            fs::write(folder.path().join(name), text)?;
        }
        Ok(Self { folder, _lock: lock, sockets: AtomicU64::new(0) })
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn new_socket(&self) -> PathBuf {
        self.path().join(self.sockets.fetch_add(1, Ordering::Relaxed).to_string())
    }

    /// Each file, and where a sandbox has it.
    pub(super) fn accounts(&self) -> [(PathBuf, PathBuf); 3] {
        ACCOUNTS.map(|(name, _)| (self.path().join(name), Path::new("/etc").join(name)))
    }
}

/// Removes the folders of arbiters that were killed. A folder is locked before its files are made.
fn remove_stale(parent: &Path) {
    let user = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|folder| folder.is_dir() && folder.uid() == user)
            && ACCOUNTS.iter().all(|(name, _)| path.join(name).exists())
            && File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(path);
        }
    }
}
