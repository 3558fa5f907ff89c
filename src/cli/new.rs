//! `arbiter new`: a starter bot, from files that are built into the binary.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::output::{print, quoted};
use crate::config::python::VENV;
use crate::usage::usage;

/// Paths in the project, and their contents. build.rs lists them.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/starter_files.rs"));

/// Ends the name of a file that must not have its real name here: `cargo package` leaves out any
/// folder with a Cargo.toml.
const TEMPLATE: &str = ".template";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbiter new python mybot\n  \
                        arbiter play mybot house:raider house:strategist")]
pub(super) struct Args {
    /// What the bot is written in
    #[arg(ignore_case = true)]
    language: Language,
    /// A folder that is empty, or does not exist yet
    dir: PathBuf,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Language {
    Python,
    Typescript,
    Go,
    Java,
    #[value(alias = "c++")]
    Cpp,
    Rust,
}

impl Language {
    /// The parts of the project that the starter builds on, and where in its folder each goes.
    fn dependencies(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Python => &[],
            Self::Typescript => &[("bots/typescript", "lib/arbiter-bot"), ("proto", "proto")],
            Self::Go | Self::Java | Self::Cpp => &[("proto", "proto")],
            Self::Rust => &[
                ("Cargo.lock", "Cargo.lock"),
                ("crates/risk", "arbiter-risk"),
                ("src/client", "arbiter/src/client"),
            ],
        }
    }
}

/// Writes the file or folder `from` of the project as `to`.
fn write_files(from: &str, to: &Path) -> Result<()> {
    for &(path, contents) in FILES {
        let path = Path::new(path.strip_suffix(TEMPLATE).unwrap_or(path));
        let Ok(rest) = path.strip_prefix(from) else { continue };
        let path: PathBuf = to.iter().chain(rest).collect();
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// A step in making a Python bot's `.venv`. The library is in the folders `installed`,
/// or else is the copy in this program. Either comes after the bot's own packages.
pub(super) fn add_python_library(mut installed: Vec<String>) -> Result<()> {
    if installed.is_empty() {
        let folder = std::path::absolute(VENV)?.join("arbiter-library");
        write_files("bots/python/arbiter_bot", &folder.join("arbiter_bot"))?;
        installed.push(folder.to_string_lossy().into());
    }
    for version in fs::read_dir(Path::new(VENV).join("lib"))? {
        let file = version?.path().join("site-packages/arbiter.pth");
        fs::write(&file, installed.join("\n"))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}

pub(super) fn run(Args { language, dir }: Args) -> Result<()> {
    require_empty(&dir)?;
    write_files(&format!("bots/starters/{language}"), &dir)?;
    for (from, to) in language.dependencies() {
        write_files(from, &dir.join(to))?;
    }
    print(format!(
        "Made a {language} bot in {}. Its README.md says what to edit. To build it and play a game:\n\n  \
         arbiter play {} house:raider house:strategist",
        dir.display(),
        quoted(as_bot(&dir).display())
    ))
}

fn require_empty(dir: &Path) -> Result<()> {
    let problem = match fs::read_dir(dir).map(|mut entries| entries.next()) {
        Ok(None) => return Ok(()),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        Ok(Some(_)) => "it is not empty".to_owned(),
        Err(error) if error.kind() == ErrorKind::NotADirectory => "it is no folder".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(usage(format!("cannot make a bot in {}: {problem}; name a new folder", dir.display())))
}

/// The folder, written so that it is not taken for a flag, a name or another kind of bot.
fn as_bot(dir: &Path) -> PathBuf {
    let text = dir.to_string_lossy();
    let is_ambiguous =
        matches!(&*text, "remote" | "human") || text.starts_with('-') || text.contains(['=', ':']);
    if is_ambiguous { Path::new(".").join(dir) } else { dir.to_owned() }
}
