//! `--bots DIR`: entering the bots in a folder that work, and reporting those that do not.

use std::path::Path;

use anyhow::Result;
use futures_util::future::join_all;

use super::failure::{OrUsage, usage};
use super::output::plain;
use crate::entrants::{BotSettings, bots_in};
use crate::players::StartError;
use crate::server::Venue;
use crate::store::Store;
use crate::tournament::{Format, Plan, Settings};

/// The bots that the plan lists, and after them those in `folder`.
pub(super) async fn admit(
    plan: &Plan,
    folder: &Path,
    usual_seats: usize,
) -> Result<Vec<BotSettings>> {
    if !plan.sandbox.sandbox {
        tracing::warn!("without --sandbox, these bots can do whatever you can");
    }
    let mut bots = plan.listed_bots().or_usage()?;
    let listed = bots.len();
    bots.extend(read(folder, plan.sandbox.sandbox, &bots).or_usage()?);
    if bots.len() > Plan::MAX_BOTS {
        return Err(usage(format!("a tournament has at most {} bots", Plan::MAX_BOTS)));
    }
    let mut bots = plan.with_variables(bots).or_usage()?;
    if let Some(earlier) = begun_with(plan).await? {
        let found = bots.split_off(listed);
        bots.extend(as_before(found, earlier.bots.get(listed..).unwrap_or_default()));
    } else if bots.len() > listed {
        let seats = plan.seats.unwrap_or(bots.len().clamp(2, usual_seats));
        bots = audition(plan.settings(Format::RoundRobin, seats, bots).or_usage()?, listed).await?;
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
fn read(parent: &Path, are_strangers: bool, listed: &[BotSettings]) -> Result<Vec<BotSettings>> {
    let mut found = bots_in(parent, are_strangers)?;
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

/// The settings of the tournament that this plan resumes, if it does.
async fn begun_with(plan: &Plan) -> Result<Option<Settings>> {
    let Some(out) = plan.out.as_ref().filter(|out| out.join(Store::FILE).exists()) else {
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
    let sandbox = settings.sandbox(None)?;
    let mut built = Vec::new();
    for (entry, bot) in settings.bots.iter_mut().enumerate().skip(listed) {
        match bot.prepare(sandbox.as_ref()) {
            Ok(()) => built.push(entry),
            Err(error) => skip(bot.home().unwrap_or(Path::new("")), error),
        }
    }

    let scratch = tempfile::tempdir()?;
    let venue = Venue::open(&settings, None, scratch.path().join("logs"), false).await?;
    let starts = join_all(built.iter().map(|&entry| venue.bring(&settings, entry))).await;
    venue.close().await;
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
