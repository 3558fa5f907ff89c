//! The opponents of `compare` and `tune`, when the user names none.

use std::path::Path;

use anyhow::{Result, bail};
use tokio::sync::watch;

use super::results::earlier_settings;
use super::tournament::TournamentRun;
use crate::files;
use crate::format::{Conclusion, Progress, compare};
use crate::game::HouseBot;
use crate::spec::{
    BotKind, BotSettings, BotSpec, FormatSettings, ResultOptions, RunOptions, Sharing,
};
use crate::usage::OrUsage;

/// With fewer games than this, a trial would be a large part of the work.
const MIN_GAMES_FOR_TRIAL: u32 = 100;

pub(super) fn house_spec(kind: HouseBot) -> BotSpec {
    BotSpec::new(format!("house:{kind}"), Path::new("."))
}

pub(super) fn level_spec(level: u32) -> BotSpec {
    house_spec(HouseBot::of_level(level))
}

/// The field for the two bots of `options`: the one that a resumed comparison began with, or else the
/// level against which they win a fair share of a few games. Where those games would cost money or
/// somebody's time, or cannot be played here, it is the strategist.
pub(crate) async fn choose_field(
    options: &RunOptions,
    seats: usize,
    progress: &watch::Sender<Progress>,
) -> Result<Vec<BotSpec>> {
    if let Some(earlier) = earlier_settings(options).await? {
        return Ok(match compare::field(&earlier) {
            [BotSettings { kind: BotKind::House(kind), .. }] => vec![house_spec(*kind)],
            _ => vec![house_spec(HouseBot::USUAL)],
        });
    }
    let bots = options.named_bots().or_usage()?;
    let are_portable = bots.iter().all(|bot| bot.kind.is_portable());
    let is_long = options.games.is_none_or(|games| games >= MIN_GAMES_FOR_TRIAL);
    if !are_portable || !is_long || options.sharing.no_play {
        return Ok(vec![house_spec(HouseBot::USUAL)]);
    }

    let mut folder = files::temporary_folder()?;
    let mut options = RunOptions { games: None, sharing: Sharing::default(), ..options.clone() };
    options.results = ResultOptions {
        out: Some(folder.path().into()),
        replays: Some("none".into()),
        journal: false,
    };
    // The comparison must not repeat the games that its field was chosen by.
    options.rules.seed = options.rules.seed.map(|seed| !seed);
    // The top level is too slow to be chosen for anyone.
    options.bots.extend((0..HouseBot::TOP_LEVEL).map(level_spec));
    let settings = options.settings_of_named_bots(FormatSettings::FieldTrial, seats).or_usage()?;
    let mut trial = TournamentRun::new(options, settings);
    trial.progress = progress.clone();
    let played = trial.play().await;
    if let Err(error) = &played {
        // Its message may point to a log there.
        let names_log = format!("{error:#}").contains(&*folder.path().to_string_lossy());
        folder.disable_cleanup(names_log);
    }
    let (stored, conclusion) = played?;
    stored.store.close().await;
    let Conclusion::Field(level) = conclusion else { bail!("the choice of a field was cancelled") };
    let field = level_spec(level);
    tracing::info!("the field is {}, against which the two win a fair share", field.text);
    Ok(vec![field])
}
