//! `--bots DIR`: entering the bots in a folder that work, and recording those that do not.

use std::path::Path;

use anyhow::Result;

use super::intake::{Trial, Verdict, examine};
use crate::config::{
    BotSettings, FolderEntry, Format, RunOptions, Settings, SkippedEntry, bots_in,
};
use crate::store::ResultsFolder;
use crate::usage::{OrUsage, usage};

/// The bots that the options list, and after them those in `folder`; and the entries left out.
pub(super) async fn enter_bots(
    options: &RunOptions,
    folder: &Path,
) -> Result<(Vec<BotSettings>, Vec<SkippedEntry>)> {
    let mut bots = options.listed_bots().or_usage()?;
    let listed = bots.len();
    let (found, mut skipped) = read_bots(options, folder, &bots)?;
    bots.extend(found);
    let mut bots = options.with_variables(bots).or_usage()?;
    if let Some(earlier) = resumed_settings(options).await? {
        let found = bots.split_off(listed);
        bots.extend(as_first_entered(found, earlier.bots.get(listed..).unwrap_or_default()));
    } else if bots.len() > listed {
        let settings = options
            .settings(Format::RoundRobin, options.seats_for(bots.len()), bots.clone())
            .or_usage()?;
        for bot in bots.split_off(listed) {
            match examine(&settings, bot, Trial::Start).await? {
                Verdict { bot, failure: None, .. } => bots.push(bot),
                Verdict { bot, failure: Some(reason), log } => {
                    skipped.push(skip(bot.home(), bot.name.clone(), reason, log))
                }
            }
        }
    }
    if bots.len() == listed {
        return Err(usage(format!("{} has no folder with a bot that works", folder.display())));
    }
    Ok((bots, skipped))
}

/// Puts each entry through `arbiter check`. `report` gets its name, any failure and its log.
pub(crate) async fn check_bots(
    options: &RunOptions,
    folder: &Path,
    mut report: impl FnMut(&str, Option<&str>, &str) -> Result<()>,
) -> Result<()> {
    let (found, skipped) = read_bots(options, folder, &[])?;
    if found.is_empty() && skipped.is_empty() {
        return Err(usage(format!("{} has no folders or archives", folder.display())));
    }
    for entry in skipped {
        report(&entry.name, Some(&entry.reason), &entry.log)?;
    }
    let bots = options.with_variables(found).or_usage()?;
    let settings = options.settings(Format::Single, 2, bots.clone()).or_usage()?;
    for bot in bots {
        let Verdict { bot, failure, log } = examine(&settings, bot, Trial::Check).await?;
        report(&bot.name, failure.as_deref(), &log)?;
    }
    Ok(())
}

fn skip(path: Option<&Path>, name: String, reason: String, log: String) -> SkippedEntry {
    report_skipped(path, &reason);
    SkippedEntry { name, reason, log }
}

fn report_skipped(path: Option<&Path>, reason: &str) {
    tracing::warn!("skipping {}: {reason}", path.unwrap_or(Path::new("")).display());
}

/// A folder that is `listed` as well is entered as it was listed.
fn read_bots(
    options: &RunOptions,
    parent: &Path,
    listed: &[BotSettings],
) -> Result<(Vec<BotSettings>, Vec<SkippedEntry>)> {
    let is_sandboxed = options.sandbox.sandbox;
    if !is_sandboxed {
        tracing::warn!("without --sandbox, these bots can do whatever you can");
    }
    let mut found = bots_in(parent, is_sandboxed).or_usage()?;
    if listed.len() + found.len() > RunOptions::MAX_BOTS {
        return Err(usage(format!("a tournament has at most {} bots", RunOptions::MAX_BOTS)));
    }
    let home = |entry: &FolderEntry| {
        entry.bot.as_ref().ok().and_then(BotSettings::home).unwrap_or(&entry.path).to_owned()
    };
    found.retain(|entry| listed.iter().all(|bot| bot.home() != Some(&home(entry))));
    // A bot that is named after its folder has the first claim to that name.
    found.sort_by_key(|entry| entry.bot.as_ref().is_ok_and(|bot| bot.name != entry.name));
    let mut bots: Vec<BotSettings> = Vec::new();
    let mut skipped = Vec::new();
    for FolderEntry { path, name, bot } in found {
        match bot {
            Ok(bot) if listed.iter().chain(&bots).any(|other| other.name == bot.name) => {
                let file_name = path.file_name().unwrap_or_default().to_string_lossy().into();
                let reason = format!("another bot is named {:?}", bot.name);
                skipped.push(skip(Some(&path), file_name, reason, String::new()));
            }
            Ok(bot) => bots.push(bot),
            Err(error) => {
                skipped.push(skip(Some(&path), name, format!("{error:#}"), String::new()))
            }
        }
    }
    bots.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((bots, skipped))
}

/// The settings of the tournament that these options resume, if they resume one.
async fn resumed_settings(options: &RunOptions) -> Result<Option<Settings>> {
    let Some(out) = &options.out else { return Ok(None) };
    let Some((store, tournament)) = ResultsFolder::latest_tournament(out).await? else {
        return Ok(None);
    };
    store.close().await;
    Settings::of(&tournament).map(Some)
}

/// The bots are fixed when a tournament begins. One that has broken since stays in the list, so
/// that the run is refused for that bot's change unless it is withdrawn.
fn as_first_entered(found: Vec<BotSettings>, earlier: &[BotSettings]) -> Vec<BotSettings> {
    let is_same = |a: &BotSettings, b: &BotSettings| a.name == b.name && a.home() == b.home();
    for bot in found.iter().filter(|bot| !earlier.iter().any(|then| is_same(then, bot))) {
        report_skipped(bot.home(), "it was not entered when the tournament began");
    }
    let current = |then| found.iter().find(|bot| is_same(then, bot)).unwrap_or(then).clone();
    earlier.iter().map(current).collect()
}
