//! The opponents of `compare` and `tune`, when the user names none.

use std::path::Path;

use anyhow::{Result, bail};
use tokio::sync::watch;

use super::director::{Conclusion, Progress};
use super::results::earlier_settings;
use super::tournament::TournamentRun;
use crate::config::{BotKind, BotSpec, Format, RunOptions, Sharing};
use crate::house::{HouseBot, STRATEGIST_LEVEL, TOP_LEVEL};
use crate::usage::OrUsage;

/// With fewer games than this, a trial would be a large part of the work.
const MIN_GAMES_FOR_TRIAL: u32 = 100;

fn house_spec(kind: impl std::fmt::Display) -> BotSpec {
    BotSpec::new(format!("house:{kind}"), Path::new("."))
}

pub(super) fn level_spec(level: u32) -> BotSpec {
    house_spec(if level == STRATEGIST_LEVEL {
        HouseBot::Strategist
    } else {
        HouseBot::Level(level)
    })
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
        let field =
            earlier.bots.get(2..).map(|bots| bots.iter().map(|bot| &bot.kind).collect::<Vec<_>>());
        return Ok(match field.as_deref() {
            Some([BotKind::House(kind)]) => vec![house_spec(kind)],
            _ => vec![level_spec(STRATEGIST_LEVEL)],
        });
    }
    let bots = options.named_bots().or_usage()?;
    let are_launched =
        bots.iter().all(|bot| matches!(bot.kind, BotKind::House(_) | BotKind::Program(_)));
    let is_long = options.games.is_none_or(|games| games >= MIN_GAMES_FOR_TRIAL);
    if !are_launched || !is_long || options.sharing.no_play {
        return Ok(vec![level_spec(STRATEGIST_LEVEL)]);
    }

    let mut folder = tempfile::Builder::new().prefix("arbiter-field-").tempdir()?;
    let mut options = RunOptions {
        out: Some(folder.path().into()),
        replays: Some("none".into()),
        games: None,
        // The comparison must not repeat the games that its field was chosen by.
        seed: options.seed.map(|seed| !seed),
        journal: false,
        sharing: Sharing::default(),
        ..options.clone()
    };
    // The top level is too slow to be chosen for anyone.
    options.bots.extend((0..TOP_LEVEL).map(level_spec));
    let settings = options.settings_of_named_bots(Format::FieldTrial, seats).or_usage()?;
    let progress = progress.clone();
    let played = TournamentRun { options, settings, withdraw: Vec::new(), progress, stop: None }
        .play()
        .await;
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
