//! `{python}`, the word in a bot's command for an interpreter that has the Python library.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use arbiter_referee::input::read_text;
use serde::Deserialize;

pub(crate) const WORD: &str = "{python}";
/// In the bot's folder.
pub(crate) const VENV: &str = ".venv";
pub(crate) const VENV_PYTHON: &str = ".venv/bin/python";
/// Where the library is put, for a Python that lacks it.
pub(crate) const VENV_LIBRARY: &str = ".venv/arbiter-library";
pub(crate) const REQUIREMENTS: &str = "requirements.txt";
const MAX_REQUIREMENTS_BYTES: u64 = 64 << 10;

/// Prints a [`Python`].
const PROBE: &str = "\
import importlib.util, json, pathlib, site, sys
specs = [importlib.util.find_spec(name) for name in ('arbiter_bot', 'grpc')]
origins = [spec and spec.origin for spec in specs]
folders = [str(pathlib.Path(origin).parents[1]) for origin in origins] if all(origins) else []
print(json.dumps(dict(
    program=sys.executable, version=sys.version_info[:2], prefixes=[sys.prefix, sys.base_prefix],
    library_folders=list(dict.fromkeys(folders)), user_base=site.getuserbase(),
    library_files=origins if all(origins) else [])))";

static FOUND: OnceLock<Option<Python>> = OnceLock::new();

#[derive(Debug, Deserialize)]
pub(crate) struct Python {
    pub program: String,
    pub version: (u32, u32),
    pub prefixes: Vec<PathBuf>,
    /// Where the library and what it needs are installed. Empty if they are not.
    pub library_folders: Vec<String>,
    /// The main file of each of those packages.
    #[serde(default)]
    pub library_files: Vec<PathBuf>,
    /// Where `pip install --user` puts packages.
    pub user_base: String,
}

impl Python {
    /// The one beside this program if it has the library, as after `pip install`; or else the one
    /// on the PATH.
    pub(crate) fn find() -> Option<&'static Self> {
        let found = FOUND.get_or_init(|| {
            let arbiter = std::env::current_exe().and_then(|path| path.canonicalize()).ok()?;
            let beside = Python::probe(&arbiter.with_file_name("python3"));
            beside.filter(Python::has_library).or_else(|| Python::probe(Path::new("python3")))
        });
        found.as_ref()
    }

    /// The one that [`Self::find`] has given, if any bot has needed one.
    pub(crate) fn in_use() -> Option<&'static Self> {
        FOUND.get()?.as_ref()
    }

    fn probe(program: &Path) -> Option<Self> {
        let mut process = Command::new(program);
        // `-c` imports from the working folder, which may be a stranger's.
        process.args(["-c", PROBE]).current_dir("/").stdin(Stdio::null());
        serde_json::from_slice(&process.output().ok()?.stdout).ok()
    }

    pub(crate) fn has_library(&self) -> bool {
        !self.library_folders.is_empty()
    }
}

/// The interpreter for a bot. `home` is the folder of its `bot.toml`, if it has one.
pub(super) fn interpreter(home: Option<&Path>) -> &'static str {
    if home.is_some_and(needs_venv) {
        return VENV_PYTHON;
    }
    Python::find().map_or("python3", |python| &python.program)
}

pub(crate) fn needs_venv(home: &Path) -> bool {
    !Python::find().is_some_and(Python::has_library) || has_requirements(home)
}

pub(crate) fn has_requirements(home: &Path) -> bool {
    let path = home.join(REQUIREMENTS);
    let Ok(file) = path.symlink_metadata() else { return false };
    // A link or a pipe is left for pip to read, which does so in the sandbox.
    if !file.is_file() {
        return true;
    }
    let Ok(text) = read_text(&path, MAX_REQUIREMENTS_BYTES) else { return true };
    text.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with('#'))
}
