//! `arbiter worker`: playing the games of tournaments that other machines run.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{DatabaseFlag, LeaseFlag};
use crate::run::{WorkerOptions, work};
use crate::spec::{LaunchOptions, RunOptions};
use crate::usage::{OrUsage, usage};

const EXAMPLES: &str = "\
Bots' folders must be at the same paths here as on the machine that began the tournament.

Examples:
  arbiter worker --database postgres://arbiter@db/games
  arbiter worker --database postgres://arbiter@db/games --tournament cup --processes 8";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    database: DatabaseFlag,
    /// Work only on this tournament, and stop when it is over [default: on any, until stopped]
    #[arg(long, value_name = "NAME")]
    tournament: Option<String>,
    /// Processes for each launched bot [default: as the tournament says]
    #[arg(long, value_name = "N")]
    processes: Option<usize>,
    /// The most games at once, over all bots [default: by the bots and the cores]
    #[arg(long, value_name = "N")]
    concurrency: Option<usize>,
    /// The folder for the bots' logs [default: a new one in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    lease: LeaseFlag,
}

pub(super) async fn run(
    Args { database, tournament, processes, concurrency, out, lease }: Args,
) -> Result<()> {
    let Some(database) = database.database else {
        return Err(usage("a worker needs --database or ARBITER_DATABASE"));
    };
    let launch = LaunchOptions { processes, concurrency, ..LaunchOptions::default() };
    RunOptions { launch, ..RunOptions::default() }.launching().or_usage()?;
    let lease = lease.duration();
    work(WorkerOptions { database, lease, tournament, processes, concurrency, out }).await
}
