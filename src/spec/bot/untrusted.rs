//! Checking that the arbiter itself can safely read a stranger's folder.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

/// Files that are read outside the sandbox, wherever in the folder they are.
const READ_OUTSIDE: [&str; 3] = ["bot.toml", ".arbiter-built", super::listing::IGNORE_FILE];
const MAX_READ_BYTES: u64 = 64 << 10;
const MAX_ENTRIES: usize = 500_000;
const MAX_GIB: u64 = 32;

/// Refuses what would lead the arbiter out of the folder, or keep it reading for ever. Other
/// links are harmless: it follows none, and in a sandbox they lead only to what is there anyway.
pub(crate) fn check_untrusted_folder(folder: &Path) -> Result<()> {
    // Its sandbox would fail to start, which would pass for the machine's fault.
    let mode = folder.metadata()?.permissions().mode();
    ensure!(mode & 0o500 == 0o500, "its folder cannot be entered");
    let mut bytes = 0u64;
    for (count, entry) in WalkDir::new(folder).into_iter().enumerate() {
        let entry = entry?;
        let file = entry.metadata()?;
        ensure!(
            !READ_OUTSIDE.iter().any(|name| entry.file_name() == *name)
                || (file.is_file() && file.len() <= MAX_READ_BYTES),
            "{} must be an ordinary file of at most {} KiB, not a link",
            entry.path().display(),
            MAX_READ_BYTES >> 10
        );
        bytes = bytes.saturating_add(file.len());
        ensure!(
            count < MAX_ENTRIES && bytes <= MAX_GIB << 30,
            "its folder holds over {MAX_ENTRIES} files or {MAX_GIB} GiB"
        );
    }
    Ok(())
}
