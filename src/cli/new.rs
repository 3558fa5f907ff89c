//! `arbiter new`: a folder with a starter bot, or a starter game.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::IntoEnumIterator;

use super::output::{print, quoted};
use crate::game::Rulebook;
use crate::spec::python::{VENV, VENV_LIBRARY};
use crate::spec::starters::{Language, game_files, project_files};
use crate::usage::usage;

const EXAMPLES: &str = "\
Examples:
  arbiter new python mybot
  arbiter new game mygame                 a game of your own, with a bot for it
  arbiter new go mybot --rules mygame     a bot for that game";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// What the bot is written in, or `game` for a game in Python
    #[arg(value_name = "LANGUAGE", ignore_case = true, value_parser = starters())]
    starter: Starter,
    /// A folder that is empty, or does not exist yet
    dir: PathBuf,
    /// The game that the bot is for: a folder with a game.toml, openspiel:NAME or pettingzoo:NAME [default: Risk]
    #[arg(long, value_name = "GAME")]
    rules: Option<String>,
}

#[derive(Clone, Copy)]
enum Starter {
    Bot(Language),
    Game,
}

fn starters() -> impl TypedValueParser<Value = Starter> {
    let mut names = Vec::new();
    for language in Language::iter() {
        let alias = (language == Language::Cpp).then_some("c++");
        names.push(PossibleValue::new(<&str>::from(language)).aliases(alias));
    }
    names.push(PossibleValue::new("game"));
    PossibleValuesParser::new(names).map(|name| name.parse().map_or(Starter::Game, Starter::Bot))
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
        let folder = std::path::absolute(VENV_LIBRARY)?;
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

pub(super) fn run(Args { starter, dir, rules }: Args) -> Result<()> {
    require_empty(&dir)?;
    let folder = quoted(as_bot(&dir).display());
    let Starter::Bot(language) = starter else {
        if rules.is_some() {
            return Err(usage("--rules names the game that a bot is for; `new game` takes none"));
        }
        write_files(game_files(), &dir)?;
        let bot = quoted(as_bot(&dir).join("bot").display());
        return print(format!(
            "Made a game in {}, and a bot for it. Its README.md says what to edit. To test it and \
             play some games:\n\n  arbiter check --rules {folder}\n  \
             arbiter tournament --rules {folder} --bot {bot} --bot house:random",
            dir.display()
        ));
    };
    // A team may have only the name of a server's game, so its code need not be here.
    let game = rules.filter(|rules| !Rulebook::is_built_in(rules));
    write_files(language.files(game.is_some()), &dir)?;
    let rivals = match game {
        Some(game) => format!("house:random --rules {}", quoted(game)),
        None => "house:raider house:strategist".into(),
    };
    print(format!(
        "Made a {language} bot in {}. Its README.md says what to edit. To build it and play a game:\n\n  \
         arbiter play {folder} {rivals}",
        dir.display()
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
    let is_ambiguous = matches!(&*text, "remote" | "human")
        || text.starts_with('-')
        || text.contains(['=', ':'])
        || Rulebook::is_built_in(&text);
    if is_ambiguous { Path::new(".").join(dir) } else { dir.to_owned() }
}
