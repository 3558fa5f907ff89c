//! A folder of bots' folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{BotSettings, BotSpec, Manifest, naming};

/// Each bot's folder in `parent`, by name, with the bot or why there is none.
pub(crate) fn bots_in(
    parent: &Path,
    are_untrusted: bool,
) -> Result<Vec<(PathBuf, Result<BotSettings>)>> {
    let listed = parent.canonicalize().and_then(fs::read_dir).and_then(Iterator::collect);
    let entries: Vec<fs::DirEntry> =
        listed.with_context(|| format!("cannot read the folder of bots {}", parent.display()))?;
    let mut folders: Vec<PathBuf> = entries.iter().map(fs::DirEntry::path).collect();
    folders.retain(|folder| folder.is_dir() && !naming::of_folder(folder).starts_with('.'));
    folders.sort();
    let read = |folder: &Path| {
        ensure!(!(are_untrusted && folder.is_symlink()), "it is a link, which could lead anywhere");
        ensure!(folder.to_str().is_some(), "its path is not UTF-8");
        ensure!(folder.join(Manifest::FILE).is_file(), "it has no {}", Manifest::FILE);
        Ok(BotSpec::new(".", folder).read(are_untrusted)?.bot)
    };
    Ok(folders.into_iter().map(|folder| (folder.clone(), read(&folder))).collect())
}

impl BotSettings {
    /// The folder with its `bot.toml`, if it has one.
    pub(crate) fn home(&self) -> Option<&Path> {
        match &self.kind {
            super::BotKind::Program(program) if program.has_manifest => Some(&program.folder),
            _ => None,
        }
    }
}
