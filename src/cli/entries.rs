//! `--bots DIR`: entering the bots in a folder that work, and reporting those that do not.

use std::path::Path;

use anyhow::Result;
use futures_util::future::join_all;

use super::output::plain;
use crate::bots::StartError;
use crate::bots::sandbox::Sandbox;
use crate::config::{BotSettings, Format, RunOptions, Settings, bots_in};
use crate::run::BotHost;
use crate::store::Store;
use crate::usage::{OrUsage, usage};

/// The bots that the options lists, and after them those in `folder`.
pub(super) async fn admit(
    options: &RunOptions,
    folder: &Path,
    usual_seats: usize,
) -> Result<Vec<BotSettings>> {
    if !options.sandbox.sandbox {
        tracing::warn!("without --sandbox, these bots can do whatever you can");
    }
    let mut bots = options.listed_bots().or_usage()?;
    let listed = bots.len();
    bots.extend(read(folder, options.sandbox.sandbox, &bots).or_usage()?);
    if bots.len() > RunOptions::MAX_BOTS {
        return Err(usage(format!("a tournament has at most {} bots", RunOptions::MAX_BOTS)));
    }
    let mut bots = options.with_variables(bots).or_usage()?;
    if let Some(earlier) = begun_with(options).await? {
        let found = bots.split_off(listed);
        bots.extend(as_before(found, earlier.bots.get(listed..).unwrap_or_default()));
    } else if bots.len() > listed {
        let seats = options.seats.unwrap_or(bots.len().clamp(2, usual_seats));
        bots =
            audition(options.settings(Format::RoundRobin, seats, bots).or_usage()?, listed).await?;
    }
    if bots.len() == listed {
        return Err(usage(format!("{} has no folder with a bot that works", folder.display())));
    }
    Ok(bots)
}

fn skip(folder: &Path, why: impl std::fmt::Display) {
    tracing::warn!("{}", plain(&format!("skipping {}: {why:#}", folder.display())));
}

/// A folder that is `listed` as well is entered as it was listed.
fn read(parent: &Path, are_untrusted: bool, listed: &[BotSettings]) -> Result<Vec<BotSettings>> {
    let mut found = bots_in(parent, are_untrusted)?;
    found.retain(|(folder, _)| listed.iter().all(|bot| bot.home() != Some(folder)));
    // A bot that is named after its folder has the first claim to that name.
    found.sort_by_key(|(folder, bot)| bot.as_ref().is_ok_and(|bot| !folder.ends_with(&bot.name)));
    let mut bots: Vec<BotSettings> = Vec::new();
    for (folder, bot) in found {
        match bot {
            Ok(bot) if listed.iter().chain(&bots).any(|other| other.name == bot.name) => {
                skip(&folder, format!("another bot is named {:?}", bot.name));
            }
            Ok(bot) => bots.push(bot),
            Err(error) => skip(&folder, error),
        }
    }
    bots.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(bots)
}

/// The settings of the tournament that this options resumes, if it does.
async fn begun_with(options: &RunOptions) -> Result<Option<Settings>> {
    let Some(out) = options.out.as_ref().filter(|out| out.join(Store::FILE).exists()) else {
        return Ok(None);
    };
    let store = Store::open_in(out).await?;
    let tournament = store.tournaments().await?.pop();
    store.close().await;
    tournament.as_ref().map(Settings::of).transpose()
}

/// The field is fixed when a tournament begins. A bot that has broken since stays in it, so that
/// the run is refused for that bot's change unless it is withdrawn.
fn as_before(found: Vec<BotSettings>, earlier: &[BotSettings]) -> Vec<BotSettings> {
    let is_same = |a: &BotSettings, b: &BotSettings| a.name == b.name && a.home() == b.home();
    for bot in found.iter().filter(|bot| !earlier.iter().any(|then| is_same(then, bot))) {
        skip(bot.home().unwrap_or(Path::new("")), "it was not entered when the tournament began");
    }
    let now = |then| found.iter().find(|bot| is_same(then, bot)).unwrap_or(then).clone();
    earlier.iter().map(now).collect()
}

/// Builds and starts each bot after the first `listed`, and leaves out those that fail.
async fn audition(mut settings: Settings, listed: usize) -> Result<Vec<BotSettings>> {
    let sandbox = Sandbox::for_bots(&settings, None)?;
    let mut built = Vec::new();
    for (entry, bot) in settings.bots.iter_mut().enumerate().skip(listed) {
        match bot.prepare(sandbox.as_ref()) {
            Ok(()) => built.push(entry),
            Err(error) => skip(bot.home().unwrap_or(Path::new("")), error),
        }
    }

    let scratch = tempfile::tempdir()?;
    let host = BotHost::open(&settings, None, scratch.path().join("logs"), false).await?;
    let starts = join_all(built.iter().map(|&entry| host.bring(&settings, entry))).await;
    host.close().await;
    let mut admitted = settings.bots[..listed].to_vec();
    for (entry, start) in built.into_iter().zip(starts) {
        let bot = &settings.bots[entry];
        match start {
            Ok(_) => admitted.push(bot.clone()),
            Err(error) if error.downcast_ref().is_some_and(|e: &StartError| e.is_exhaustion) => {
                return Err(error);
            }
            Err(error) => {
                skip(bot.home().unwrap_or(Path::new("")), error.context("it could not be started"));
            }
        }
    }
    Ok(admitted)
}
