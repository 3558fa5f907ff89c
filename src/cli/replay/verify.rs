//! `arbiter replay verify`: do the key and the orders give this game?

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::cli::flags::DatabaseFlag;
use crate::cli::output::print;
use crate::cli::progress::{Display, above_bar, with_progress};
use crate::replay::words::counted;
use crate::run::for_each_verified_replay;
use crate::usage::usage;

#[derive(clap::Args)]
#[command(
    after_help = "In a results folder, each game's recorded result must be its replay's too.\n\n\
    Example:\n  arbiter replay verify results/cup"
)]
pub(in crate::cli) struct Args {
    /// Replay files, folders of them, or results folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    database: DatabaseFlag,
}

pub(super) async fn run(Args { paths, database }: Args) -> Result<()> {
    let mut checked = 0u64;
    let mut failed = 0u64;
    let mut count = |verdict: Result<()>| {
        checked += 1;
        if let Err(failure) = verdict {
            failed += 1;
            // A closed pipe must not turn a failed check into a quiet exit.
            let _ = above_bar(|| print(format!("{failure:#}")));
        }
        Ok(())
    };
    for path in paths {
        let database = database.database.clone();
        with_progress(Display::Bar, async |progress| {
            for_each_verified_replay(&path, database, progress, |_| Ok(()), &mut count).await
        })
        .await?;
    }
    if checked == 0 {
        return Err(usage("there are no replays there"));
    }
    let replays = counted(checked, "replay", "replays");
    ensure!(failed == 0, "{failed} of {replays} failed");
    print(format!("{replays} verified"))
}
