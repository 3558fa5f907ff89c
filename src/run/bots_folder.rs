//! `--bots DIR`: entering the bots in a folder that work, and reporting those that do not.

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;
use futures_util::future::join_all;

use super::bot_host::{BotHost, Network};
use crate::bots::StartError;
use crate::bots::sandbox::Sandbox;
use crate::config::{BotSettings, Format, RunOptions, Settings, bots_in};
use crate::store::{EntryId, ResultsFolder};
use crate::usage::{OrUsage, usage};

/// The bots that the options list, and after them those in `folder`.
pub(super) async fn enter_bots(options: &RunOptions, folder: &Path) -> Result<Vec<BotSettings>> {
    let is_sandboxed = options.sandbox.sandbox;
    if !is_sandboxed {
        tracing::warn!("without --sandbox, these bots can do whatever you can");
    }
    let mut bots = options.listed_bots().or_usage()?;
    let listed = bots.len();
    let found = read_bots(folder, is_sandboxed, &bots).or_usage()?;
    bots.extend(found);
    if bots.len() > RunOptions::MAX_BOTS {
        return Err(usage(format!("a tournament has at most {} bots", RunOptions::MAX_BOTS)));
    }
    let mut bots = options.with_variables(bots).or_usage()?;
    if let Some(earlier) = resumed_settings(options).await? {
        let found = bots.split_off(listed);
        bots.extend(as_first_entered(found, earlier.bots.get(listed..).unwrap_or_default()));
    } else if bots.len() > listed {
        let seats = options.seats_for(bots.len());
        let settings = options.settings(Format::RoundRobin, seats, bots).or_usage()?;
        bots = trial_launch(settings, listed).await?;
    }
    if bots.len() == listed {
        return Err(usage(format!("{} has no folder with a bot that works", folder.display())));
    }
    Ok(bots)
}

fn report_skipped(folder: Option<&Path>, reason: impl Display) {
    tracing::warn!("skipping {}: {reason:#}", folder.unwrap_or(Path::new("")).display());
}

/// A folder that is `listed` as well is entered as it was listed.
fn read_bots(
    parent: &Path,
    are_untrusted: bool,
    listed: &[BotSettings],
) -> Result<Vec<BotSettings>> {
    let mut found = bots_in(parent, are_untrusted)?;
    found.retain(|(folder, _)| listed.iter().all(|bot| bot.home() != Some(folder)));
    // A bot that is named after its folder has the first claim to that name.
    found.sort_by_key(|(folder, bot)| bot.as_ref().is_ok_and(|bot| !folder.ends_with(&bot.name)));
    let mut bots: Vec<BotSettings> = Vec::new();
    for (folder, bot) in found {
        match bot {
            Ok(bot) if listed.iter().chain(&bots).any(|other| other.name == bot.name) => {
                report_skipped(Some(&folder), format!("another bot is named {:?}", bot.name));
            }
            Ok(bot) => bots.push(bot),
            Err(error) => report_skipped(Some(&folder), error),
        }
    }
    bots.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(bots)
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

/// Builds and starts each bot after the first `listed`, and leaves out those that fail.
async fn trial_launch(mut settings: Settings, listed: usize) -> Result<Vec<BotSettings>> {
    let sandbox = Sandbox::for_bots(&settings, None)?;
    let mut built = Vec::new();
    for (index, bot) in settings.bots.iter_mut().enumerate().skip(listed) {
        match bot.prepare(sandbox.as_ref()) {
            Ok(()) => built.push(EntryId(index)),
            Err(error) => report_skipped(bot.home(), error),
        }
    }

    let scratch = tempfile::tempdir()?;
    let network = Network::Own { listen: None, echo: false };
    let host = BotHost::open(&settings, network, scratch.path().join("logs")).await?;
    let starts = join_all(built.iter().map(|&entry| host.start_bot(&settings, entry, 0))).await;
    host.close().await;

    let mut working = settings.bots[..listed].to_vec();
    for (entry, start) in built.into_iter().zip(starts) {
        let bot = &settings.bots[entry.index()];
        match start {
            Ok(_) => working.push(bot.clone()),
            Err(error) if error.downcast_ref().is_some_and(|e: &StartError| e.is_exhaustion) => {
                return Err(error);
            }
            Err(error) => report_skipped(bot.home(), error.context("it could not be started")),
        }
    }
    Ok(working)
}
