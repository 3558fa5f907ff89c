//! Recognising a bot's code again, so that two versions are never rated as one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;

use super::file_kind::FileKind;
use super::listing::{IGNORE_FILE, Ignored};
use super::{BotKind, BotSettings, Program, Scope, written};

const MAX_FILES: usize = 10_000;
/// A file this large is hashed once, and known by its identity from then on.
const LARGE_FILE_BYTES: u64 = 1 << 20;
/// A file's times are coarse, so one that is newer than this could change and keep its identity.
const SETTLING_TIME: Duration = Duration::from_secs(2);

pub(crate) type Hashes = BTreeMap<String, String>;

fn hash_file(path: &Path) -> io::Result<String> {
    static LARGE_FILES: Mutex<BTreeMap<[i64; 5], String>> = Mutex::new(BTreeMap::new());
    let file = path.metadata()?;
    // Opening a pipe would wait for ever.
    if !file.is_file() {
        return Err(ErrorKind::InvalidInput.into());
    }
    let identity = written::identity(&file);
    if let Some(hash) = LARGE_FILES.lock().get(&identity) {
        return Ok(hash.clone());
    }
    let is_settled = file.modified()?.elapsed().is_ok_and(|age| age > SETTLING_TIME);
    let hash = short(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize());
    if is_settled && file.len() >= LARGE_FILE_BYTES {
        LARGE_FILES.lock().insert(identity, hash.clone());
    }
    Ok(hash)
}

fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..16].into()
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
    /// The hashes of its files, less those that it or its build wrote.
    pub(crate) fn fingerprint(&self, scope: Scope) -> Result<Hashes> {
        let written = written::recorded(&self.folder);
        let mut files = Hashes::new();
        for path in self.list_files(scope)? {
            let hash = match self.hash(&path, scope) {
                Err(error)
                    if [ErrorKind::NotFound, ErrorKind::PermissionDenied]
                        .contains(&error.kind()) =>
                {
                    continue;
                }
                hash => hash.with_context(|| format!("cannot read {path}"))?,
            };
            if written.get(&path) != Some(&hash) {
                files.insert(path, hash);
            }
            ensure!(
                files.len() <= MAX_FILES,
                "it has over {MAX_FILES} files; list what it does not need in {IGNORE_FILE}"
            );
        }
        Ok(files)
    }

    pub(super) fn hash(&self, path: &str, scope: Scope) -> io::Result<String> {
        let full = self.folder.join(path);
        if scope == Scope::Confined && full.starts_with(&self.folder) && full.is_symlink() {
            return Ok(short(blake3::hash(full.read_link()?.as_os_str().as_bytes())));
        }
        hash_file(&full)
    }
}

impl BotSettings {
    /// Fails unless its code is as it was when these settings were made.
    pub(crate) fn check_code(&self) -> Result<()> {
        self.report(self.changed_file(false)?)
    }

    /// As [`Self::check_code`], while processes of the bot may be writing files.
    pub(crate) fn check_running_code(&self) -> Result<()> {
        self.report(self.changed_file(self.scope != Scope::Confined)?)
    }

    fn report(&self, changed: Option<String>) -> Result<()> {
        let Some(path) = changed else { return Ok(()) };
        let what = if self.files.contains_key(&path) { "is not as it was" } else { "is new" };
        let advice = match FileKind::of(&path) {
            FileKind::Source => String::new(),
            _ if self.scope == Scope::Confined => String::new(),
            _ => format!(". If that file does not affect its play, list it in {IGNORE_FILE}"),
        };
        bail!("the code of {} has changed since it began: {path} {what}{advice}", self.name)
    }

    /// A file that has been changed, removed or added.
    pub(crate) fn changed_file(&self, may_be_writing: bool) -> Result<Option<String>> {
        let BotKind::Program(program) = &self.kind else { return Ok(None) };
        let written = written::recorded(&program.folder);
        let ignored = Ignored::read(&program.folder, self.scope);
        for (path, then) in &self.files {
            let now = match program.hash(path, self.scope) {
                Err(error) if program.folder.join(path).is_file() => {
                    return Err(error).with_context(|| format!("cannot read {path}"));
                }
                now => now.ok(),
            };
            let is_own =
                written.get(path).is_some_and(|it| may_be_writing || Some(it) == now.as_ref());
            if now.as_ref() != Some(then) && !is_own && !ignored.has(Path::new(path), false) {
                return Ok(Some(path.clone()));
            }
        }
        if self.scope == Scope::Named {
            return Ok(None);
        }
        for path in program.list_files(self.scope)? {
            let may_be_own = may_be_writing && FileKind::of(&path) == FileKind::Data;
            if self.files.contains_key(&path) || may_be_own {
                continue;
            }
            if program.hash(&path, self.scope).is_ok_and(|now| written.get(&path) != Some(&now)) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// A name for all that decides its play, for a ladder, which knows nothing else of it.
    pub(crate) fn ladder_version(&self) -> String {
        let command = match &self.kind {
            BotKind::Program(program) => shell_words::join(&program.words),
            BotKind::House(kind) | BotKind::HouseProcess(kind) => kind.to_string(),
            _ => return self.id().version,
        };
        let parts = serde_json::json!([self.id().version, command, self.param_values(), self.env]);
        blake3::hash(parts.to_string().as_bytes()).to_hex()[..12].into()
    }
}
