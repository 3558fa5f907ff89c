//! A folder of entries, each a bot's folder or an archive of one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{BotSettings, BotSpec, Code, Manifest, archive, naming};

/// Beside the archives. It is hidden, so that it is not taken for an entry.
const UNPACKED: &str = ".arbiter-unpacked";

/// Something in a folder of bots.
pub(crate) struct FolderEntry {
    pub path: PathBuf,
    /// From its file's name.
    pub name: String,
    pub bot: Result<BotSettings>,
}

/// In the order of their names. Other files than archives, such as a class list, are no entries.
pub(crate) fn bots_in(parent: &Path, are_untrusted: bool) -> Result<Vec<FolderEntry>> {
    let listed = parent.canonicalize().and_then(fs::read_dir).and_then(Iterator::collect);
    let entries: Vec<fs::DirEntry> =
        listed.with_context(|| format!("cannot read the folder of bots {}", parent.display()))?;
    let mut paths: Vec<PathBuf> = entries.iter().map(fs::DirEntry::path).collect();
    // These cannot be read, but their authors must hear so.
    let is_other_archive =
        |path: &Path| path.extension().is_some_and(|it| it == "rar" || it == "7z");
    paths.retain(|path| path.is_dir() || archive::stem(path).is_some() || is_other_archive(path));
    paths.retain(|path| !naming::of_folder(path).starts_with('.') && !path.ends_with("__MACOSX"));
    paths.sort();
    let read = |path: &Path| {
        ensure!(!(are_untrusted && path.is_symlink()), "it is a link, which could lead anywhere");
        ensure!(path.to_str().is_some(), "its path is not UTF-8");
        if are_untrusted && path.is_dir() {
            super::check_untrusted_folder(path)?;
        }
        let is_ready = path.join(Manifest::FILE).is_file();
        let folder = if is_ready { path.to_owned() } else { unpack(path)? };
        Ok(BotSpec::new(".", &folder).read(are_untrusted)?.bot)
    };
    let entry =
        |path: PathBuf| FolderEntry { name: naming::tidy(&name_of(&path)), bot: read(&path), path };
    Ok(paths.into_iter().map(entry).collect())
}

fn name_of(path: &Path) -> String {
    archive::stem(path)
        .filter(|_| !path.is_dir())
        .map_or_else(|| naming::of_folder(path), String::from)
}

/// Unpacks an archive, or a folder with a bot somewhere in it, unless that has been done before.
/// Returns the bot's folder, which is named after `path`.
pub(super) fn unpack(path: &Path) -> Result<PathBuf> {
    let code = Code::read(path)?;
    let name = name_of(path);
    let name = if name.trim_matches('.').is_empty() { "bot" } else { &name };
    let folder =
        std::path::absolute(path)?.with_file_name(UNPACKED).join(code.version()).join(name);
    if !folder.exists() {
        code.write_to(&folder)?;
    }
    Ok(folder.canonicalize()?)
}

impl BotSettings {
    /// The folder with its `bot.toml`, if it has one.
    pub(crate) fn home(&self) -> Option<&Path> {
        match &self.kind {
            super::BotKind::Program(program) if program.has_manifest => Some(&program.folder),
            _ => None,
        }
    }

    /// A stranger's bot in `folder`, under a name of the caller's.
    pub(crate) fn untrusted(name: &str, folder: &Path) -> Result<Self> {
        let spec = BotSpec { name: Some(name.into()), ..BotSpec::new(".", folder) };
        Ok(spec.read(true)?.bot)
    }
}
