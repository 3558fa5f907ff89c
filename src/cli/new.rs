//! `arbiter new`: a folder with a starter bot.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::IntoEnumIterator;

use super::output::{print, quoted};
use crate::spec::python::VENV;
use crate::spec::starters::{Language, project_files};
use crate::usage::usage;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbiter new python mybot\n  \
                        arbiter play mybot house:raider house:strategist")]
pub(super) struct Args {
    /// What the bot is written in
    #[arg(ignore_case = true, value_parser = languages())]
    language: Language,
    /// A folder that is empty, or does not exist yet
    dir: PathBuf,
}

fn languages() -> impl TypedValueParser<Value = Language> {
    let value = |language: Language| {
        PossibleValue::new(<&str>::from(language))
            .aliases((language == Language::Cpp).then_some("c++"))
    };
    PossibleValuesParser::new(Language::iter().map(value)).try_map(|name| name.parse::<Language>())
}

fn write_files(files: Vec<(PathBuf, &[u8])>, folder: &Path) -> Result<()> {
    for (path, contents) in files {
        let path = folder.join(path);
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
        write_files(project_files("bots/python/arbiter_bot", "arbiter_bot"), &folder)?;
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
    write_files(language.files(), &dir)?;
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
