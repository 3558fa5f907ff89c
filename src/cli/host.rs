//! `arbiter host`: games on demand for one trusted client, such as a learning environment.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{BotFlags, BudgetFlags, RuleFlags};
use super::output::print_json;
use crate::run::host_games;
use crate::spec::Invitation;

const ABOUT: &str = "\
It prints one line of JSON with `address` and `token`. The client dials in as a bot does, and sends
`new_game` and `abandon_game`. The host ends when the client's stream or its own standard input does.
There is no clock unless --time is given.";

#[derive(clap::Args)]
#[command(after_help = ABOUT)]
pub(super) struct Args {
    /// Opponents, which a line-up names by their index here
    #[arg(value_name = "BOT")]
    bots: Vec<String>,
    /// Seats in a game, 2 to 6
    #[arg(long, value_name = "K", default_value_t = 4)]
    seats: usize,
    /// Keep replays, and the opponents' logs, in this folder
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    running: BotFlags,
    #[command(flatten)]
    limits: BudgetFlags,
}

pub(super) async fn run(Args { bots, seats, replays, rules, running, limits }: Args) -> Result<()> {
    let mut options = rules.options().over(running.options(bots));
    options.budget = limits.budget();
    options.time.get_or_insert("none".into());
    host_games(options, seats, replays, |invitation: &Invitation| print_json(invitation)).await
}
