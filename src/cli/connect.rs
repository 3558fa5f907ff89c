//! `arbiter connect`: any bot, as an entrant of a daemon.

use anyhow::Result;

use super::entrant_api::credentials;
use super::flags::SingleBotFlags;
use crate::client::Client;
use crate::usage::OrUsage;

const ABOUT: &str = "\
It builds and starts the bot here, and dials $ARBITER_ADDRESS with $ARBITER_TOKEN.

Examples:
  arbiter connect mybot
  arbiter connect 'stdio:ruby bot.rb' --version 2";

#[derive(clap::Args)]
#[command(after_help = ABOUT)]
pub(super) struct Args {
    /// What the ladder rates it under [default: the hash of its code]
    #[arg(long, value_name = "TEXT")]
    version: Option<String>,
    #[command(flatten)]
    bot: SingleBotFlags,
}

pub(super) async fn run(Args { bot, version }: Args) -> Result<()> {
    let (address, token) = credentials()?;
    crate::run::connect(bot.options("none"), Client::new(&address, &token).or_usage()?, version)
        .await
}
