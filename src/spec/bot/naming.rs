//! Bots' names: reading them, making them up, and keeping them apart.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::file_kind::is_script;
use super::{BotSettings, Unnamed};

const MAX_NAME_CHARS: usize = 64;

/// Splits `[NAME=]KIND`.
pub(super) fn split_name(text: &str) -> (Option<&str>, &str) {
    let could_be_name =
        |before: &str| !before.contains(|c: char| c.is_whitespace() || "'\"/".contains(c));
    match text.trim().split_once('=') {
        Some((name, kind)) if could_be_name(name) => (Some(name), kind.trim()),
        _ => (None, text.trim()),
    }
}

pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    let is_sound =
        (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && !name.contains(char::is_control);
    ensure!(
        is_sound && name.trim() == name,
        "its {what} must be 1 to {MAX_NAME_CHARS} printable characters, with no space at either end"
    );
    Ok(())
}

/// Makes a sound name of anything, with room for a number after it.
pub(super) fn tidy(suggested: &str) -> String {
    let name: String =
        suggested.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS - 5).collect();
    if name.trim().is_empty() { "bot".into() } else { name.trim().into() }
}

pub(super) fn of_folder(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The script, where an interpreter runs one; otherwise the program.
pub(super) fn of_command(words: &[String]) -> String {
    let stem = |word: &String| {
        Path::new(word).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    };
    match words {
        [program, bot, kind, ..] if stem(program) == "arbiter" && bot == "bot" => {
            kind.replace(':', "-")
        }
        [_, option, module, ..] if option == "-m" => module.clone(),
        _ => words
            .iter()
            .find(|word| is_script(word))
            .or(words.first())
            .map(stem)
            .unwrap_or_default(),
    }
}

/// Gives every bot a name of its own. Names that were asked for are never changed.
pub(crate) fn name_all(bots: Vec<Unnamed>) -> Result<Vec<BotSettings>> {
    let mut taken = HashSet::new();
    for Unnamed { bot, .. } in bots.iter().filter(|unnamed| unnamed.is_explicit) {
        ensure!(taken.insert(bot.name.clone()), "two bots are named {:?}", bot.name);
    }
    let name = |Unnamed { mut bot, is_explicit }| {
        if !is_explicit {
            let numbered = (2..).map(|number| format!("{}-{number}", bot.name));
            let mut candidates = [bot.name.clone()].into_iter().chain(numbered);
            bot.name = candidates.find(|name| taken.insert(name.clone())).unwrap_or_default();
        }
        bot
    };
    Ok(bots.into_iter().map(name).collect())
}

/// A file name that is safe whatever the bot is called, and its own.
pub(crate) fn log_file_name(bot: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if bot.chars().all(is_plain) && !bot.starts_with('.') {
        return format!("{bot}.log");
    }
    let plain: String =
        bot.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).take(40).collect();
    format!("{plain}-{}.log", &blake3::hash(bot.as_bytes()).to_hex()[..6])
}
