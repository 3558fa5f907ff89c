//! `arbiter mcp`: a seat for any MCP client.

use std::sync::Arc;

use anyhow::Result;

use super::flags::GameFlags;
use crate::client::Client;
use crate::run::{EntrantGames, LocalGames, signals};
use crate::seat::mcp::{self, AgentGames, GameHost};
use crate::usage::OrUsage;

const DEFAULT_OPPONENTS: [&str; 2] = ["house:raider", "house:raider"];

const EXAMPLES: &str = r#"With no BOT and $ARBITER_ADDRESS set, the caller plays at that daemon, with $ARBITER_TOKEN.
The daemon then decides the rules and keeps the results, so only --name counts.

In an MCP client's configuration:
  {"mcpServers": {"risk": {"command": "arbiter", "args": ["mcp", "house:raider", "house:strategist"]}}}"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("json", |arg| arg.hide(true)))]
pub(super) struct Args {
    /// The opponents [default: two raiders]
    #[arg(value_name = "BOT")]
    bots: Vec<String>,
    /// The caller's name in the results; at a daemon, the version that is rated
    #[arg(long, value_name = "NAME", default_value = "agent")]
    name: String,
    /// The caller's seat, counting from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    seat: usize,
    #[command(flatten)]
    flags: GameFlags,
}

pub(super) async fn run(Args { mut bots, name, seat, flags }: Args) -> Result<()> {
    let host: Arc<dyn GameHost> = if bots.is_empty()
        && std::env::var_os("ARBITER_ADDRESS").is_some()
    {
        Client::from_env().or_usage()?;
        tracing::info!("playing at $ARBITER_ADDRESS, under its rules and not those of any flags");
        Arc::new(EntrantGames { version: name })
    } else {
        if bots.is_empty() {
            bots = DEFAULT_OPPONENTS.map(String::from).into();
        }
        Arc::new(LocalGames::new(flags.options(bots), name, seat).or_usage()?)
    };
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        tracing::info!(
            "waiting for an MCP client on standard input; `arbiter mcp --help` shows how to set one up"
        );
    }
    let games = AgentGames::new(host);
    let served = signals::interruption()?.run_until_cancelled(mcp::serve(games.clone())).await;
    games.close().await;
    served.unwrap_or(Ok(()))
}
