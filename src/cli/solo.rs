//! Running one bot by itself, for `check` and `replay ask`.

use std::path::Path;

use anyhow::Result;

use super::failure::OrUsage;
use super::flags::bot_variable;
use crate::entrants::BotSpec;
use crate::sandbox;
use crate::server::Venue;
use crate::tournament::{Format, Plan, Settings};

#[derive(clap::Args)]
pub(super) struct SoloFlags {
    /// The bot
    #[arg(value_name = "BOT")]
    bot: String,
    /// Set a variable for the bot
    #[arg(long, value_name = "NAME:KEY=VALUE", value_parser = bot_variable)]
    env: Vec<(String, String, String)>,
    /// How long the bot may take from launch to its hello [default: 30]
    #[arg(long, value_name = "SECONDS")]
    startup: Option<f64>,
    /// Where the bot dials in [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
    #[command(flatten)]
    sandbox: sandbox::Options,
}

/// A built bot and a venue for it. What it prints goes to the terminal, and is not kept.
pub(super) struct Solo {
    pub settings: Settings,
    pub venue: Venue,
    _logs: tempfile::TempDir,
}

impl SoloFlags {
    pub(super) async fn open(self, time: &str) -> Result<Solo> {
        let Self { bot, env, startup, listen, sandbox } = self;
        let bots = vec![BotSpec::new(bot, Path::new("."))];
        let plan = Plan { bots, env, startup, sandbox, time: Some(time.into()), ..Plan::default() };
        let mut settings =
            plan.named_bots().and_then(|bots| plan.settings(Format::Single, 2, bots)).or_usage()?;
        let sandbox = settings.sandbox(None)?;
        settings.bots.iter_mut().try_for_each(|bot| bot.prepare(sandbox.as_ref())).or_usage()?;
        let logs = tempfile::tempdir()?;
        let venue = Venue::open(&settings, listen.as_deref(), logs.path().to_owned(), true).await?;
        Ok(Solo { settings, venue, _logs: logs })
    }
}
