//! Recognising a bot's code again, so that two versions are never rated as one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{BotKind, BotSettings, Program};
use crate::store::Store;

const MAX_FILES: usize = 10_000;
/// What builds and runs leave in a folder, besides hidden files and what `.gitignore` lists.
const NOT_CODE: [&str; 5] = ["target", "build", "dist", "node_modules", "__pycache__"];
const CODE_EXTENSIONS: [&str; 17] = [
    "py", "js", "mjs", "cjs", "ts", "mts", "jar", "java", "go", "sh", "rb", "pl", "lua", "php",
    "jl", "dll", "wasm",
];

pub(crate) type Hashes = BTreeMap<String, String>;

pub(super) fn has_code_extension(word: &str) -> bool {
    Path::new(word)
        .extension()
        .is_some_and(|extension| CODE_EXTENSIONS.iter().any(|known| extension == *known))
}

fn hash_file(path: &Path) -> io::Result<String> {
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_hex()[..16].into())
}

/// One short name for all of them, or none if there are none.
pub(crate) fn code_version(files: &Hashes) -> String {
    let listing: String = files.iter().map(|(path, hash)| format!("{hash} {path}\n")).collect();
    if files.is_empty() {
        String::new()
    } else {
        blake3::hash(listing.as_bytes()).to_hex()[..12].into()
    }
}

impl Program {
    /// The files of a bot's own folder; of a command, the program and scripts that it names.
    pub(crate) fn fingerprint(&self) -> Result<Hashes> {
        let paths = if self.has_manifest { self.sources()? } else { self.named_files() };
        let hash = |path: PathBuf| {
            let full = self.folder.join(&path);
            let hash =
                hash_file(&full).with_context(|| format!("cannot read {}", full.display()))?;
            Ok((path.to_string_lossy().into_owned(), hash))
        };
        paths.into_iter().map(hash).collect()
    }

    fn named_files(&self) -> Vec<PathBuf> {
        let is_code = |(position, word): &(usize, &String)| {
            let Ok(file) = self.folder.join(word).metadata() else { return false };
            let is_executable = file.permissions().mode() & 0o111 != 0;
            file.is_file()
                && (*position > 0 || word.contains('/'))
                && (is_executable || has_code_extension(word))
        };
        self.words.iter().enumerate().filter(is_code).map(|(_, word)| word.into()).collect()
    }

    fn sources(&self) -> Result<Vec<PathBuf>> {
        let mut walk = ignore::WalkBuilder::new(&self.folder);
        walk.parents(false).git_global(false).git_exclude(false).require_git(false).filter_entry(
            |entry| {
                let name = entry.file_name().to_string_lossy();
                let path = entry.path();
                let holds_results = name == "results" || path.join(Store::FILE).exists();
                !NOT_CODE.contains(&&*name) && !name.ends_with(".log") && !holds_results
            },
        );
        let mut paths = Vec::new();
        for entry in walk.build() {
            let entry = entry?;
            if entry.file_type().is_some_and(|kind| kind.is_file())
                && entry.path().to_str().is_some()
            {
                paths.push(entry.path().strip_prefix(&self.folder)?.to_owned());
                ensure!(
                    paths.len() <= MAX_FILES,
                    "its folder has over {MAX_FILES} files that .gitignore does not list"
                );
            }
        }
        Ok(paths)
    }
}

impl BotSettings {
    /// A file of its code that is not as it was when these settings were made. New files do not
    /// count: bots write their own, and new code matters only through a change to the old.
    pub(crate) fn changed_file(&self) -> Option<PathBuf> {
        let BotKind::Program(program) = &self.kind else { return None };
        let paths = self.files.iter().map(|(path, hash)| (program.folder.join(path), hash));
        paths
            .into_iter()
            .find(|(path, hash)| hash_file(path).ok().as_ref() != Some(hash))
            .map(|(path, _)| path)
    }
}
