//! `{python}`, the word in a bot's command for an interpreter that has the Python library.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::input::read_text;

pub(crate) const WORD: &str = "{python}";
/// In the bot's folder.
pub(crate) const VENV: &str = ".venv";
pub(crate) const VENV_PYTHON: &str = ".venv/bin/python";
const REQUIREMENTS: &str = "requirements.txt";
const MAX_REQUIREMENTS_BYTES: u64 = 64 << 10;
/// What the library needs, as its pyproject.toml has it.
const DEPENDENCIES: [&str; 2] = ["grpcio>=1.59", "protobuf>=4.24"];

/// Prints an [`Installation`], or fails if the library cannot be found.
const PROBE: &str = "\
import importlib.util, json, pathlib, site, sys
origins = [importlib.util.find_spec(name).origin for name in ('arbiter_bot', 'grpc')]
packages = list(dict.fromkeys(str(pathlib.Path(origin).parents[1]) for origin in origins))
print(json.dumps(dict(
    python=sys.executable, prefixes=[sys.prefix, sys.base_prefix], packages=packages,
    user_base=site.getuserbase())))";

/// A Python in which the library is installed.
#[derive(Debug, Deserialize)]
pub(crate) struct Installation {
    pub python: String,
    pub prefixes: Vec<PathBuf>,
    /// The folders that have the library and what it needs.
    pub packages: Vec<String>,
    /// Where `pip install --user` puts packages.
    pub user_base: String,
}

/// The Python beside this program, where pip puts both; or else the one on the PATH.
pub(crate) fn installation() -> Option<&'static Installation> {
    static FOUND: LazyLock<Option<Installation>> = LazyLock::new(|| {
        let arbiter = std::env::current_exe().and_then(|path| path.canonicalize()).ok()?;
        probe(&arbiter.with_file_name("python3")).or_else(|| probe(Path::new("python3")))
    });
    FOUND.as_ref()
}

fn probe(python: &Path) -> Option<Installation> {
    let mut process = Command::new(python);
    // `-c` imports from the working folder, which may be a stranger's.
    process.args(["-c", PROBE]).current_dir("/").stdin(Stdio::null());
    serde_json::from_slice(&process.output().ok()?.stdout).ok()
}

/// The interpreter for a bot. `home` is the folder of its `bot.toml`, if it has one.
pub(super) fn interpreter(home: Option<&Path>) -> &'static str {
    if home.is_some_and(needs_venv) { VENV_PYTHON } else { base_interpreter() }
}

fn base_interpreter() -> &'static str {
    installation().map_or("python3", |installed| &installed.python)
}

fn needs_venv(home: &Path) -> bool {
    installation().is_none() || has_requirements(home)
}

fn has_requirements(home: &Path) -> bool {
    let path = home.join(REQUIREMENTS);
    let Ok(file) = path.symlink_metadata() else { return false };
    // A link or a pipe is left for pip to read, which does so in the sandbox.
    if !file.is_file() {
        return true;
    }
    let Ok(text) = read_text(&path, MAX_REQUIREMENTS_BYTES) else { return true };
    text.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The commands that make the bot's own environment, if it needs one.
pub(crate) fn build_steps(home: &Path, arbiter: &Path) -> Vec<String> {
    if !needs_venv(home) {
        return Vec::new();
    }
    let mut install = vec![VENV_PYTHON, "-m", "pip", "install", "--quiet"];
    if has_requirements(home) {
        install.extend(["-r", REQUIREMENTS]);
    }
    let arbiter = arbiter.to_string_lossy();
    let mut add_library = vec![&*arbiter, "add-python-library"];
    match installation() {
        Some(installed) => add_library.extend(installed.packages.iter().map(String::as_str)),
        None => install.extend(DEPENDENCIES),
    }
    let create = vec![base_interpreter(), "-m", "venv", VENV];
    [create, install, add_library].map(shell_words::join).into()
}
