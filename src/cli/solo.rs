//! Running one bot by itself, for `check` and `replay ask`.

use std::path::Path;

use anyhow::Result;

use super::flags::{SandboxFlags, bot_variable};
use crate::bots::sandbox::Sandbox;
use crate::config::{BotSpec, Format, RunOptions, Settings};
use crate::run::BotHost;
use crate::usage::OrUsage;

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
    sandbox: SandboxFlags,
}

/// A built bot and a host for it. What it prints goes to the terminal, and is not kept.
pub(super) struct Solo {
    pub settings: Settings,
    pub host: BotHost,
    _logs: tempfile::TempDir,
}

impl SoloFlags {
    pub(super) async fn open(self, time: &str) -> Result<Solo> {
        let Self { bot, env, startup, listen, sandbox } = self;
        let bots = vec![BotSpec::new(bot, Path::new("."))];
        let options = RunOptions {
            bots,
            env,
            startup,
            sandbox: sandbox.options(),
            time: Some(time.into()),
            ..RunOptions::default()
        };
        let mut settings = options
            .named_bots()
            .and_then(|bots| options.settings(Format::Single, 2, bots))
            .or_usage()?;
        let sandbox = Sandbox::for_bots(&settings, None)?;
        settings.bots.iter_mut().try_for_each(|bot| bot.prepare(sandbox.as_ref())).or_usage()?;
        let logs = tempfile::tempdir()?;
        let host =
            BotHost::open(&settings, listen.as_deref(), logs.path().to_owned(), true).await?;
        Ok(Solo { settings, host, _logs: logs })
    }
}
