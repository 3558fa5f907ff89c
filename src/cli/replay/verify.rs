//! `arbiter replay verify`: do the key and the orders give this game?

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use futures_util::future::join_all;
use walkdir::WalkDir;

use crate::bots::cores;
use crate::cli::flags::DatabaseFlag;
use crate::cli::output::print;
use crate::replay::words::counted;
use crate::replay::{ReadError, Replay};
use crate::stats::standings::Lister;
use crate::store::{GameRow, ReplayState, ResultsFolder, ResultsSource, StoredTournament};
use crate::usage::{OrUsage, usage};

/// How many replays are fetched, and so held in memory, at once.
const FETCHES: usize = 64;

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

#[derive(Default)]
struct Count {
    checked: u64,
    failed: u64,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let mut count = Count::default();
    for path in &args.paths {
        if ResultsFolder::exists_at(path) {
            let source = ResultsSource::in_folder(path, args.database.database.clone());
            crate::cli::block_on(verify_results(&source, &mut count))?;
        } else {
            count.check(&replay_files(path)?, |file| {
                verify(Replay::read(file), file.display()).map(drop)
            })?;
        }
    }
    match count {
        Count { checked: 0, .. } => Err(usage("there are no replays there")),
        Count { checked, failed: 0 } => {
            print(format!("{} verified", counted(checked, "replay", "replays")))
        }
        Count { checked, failed } => {
            bail!("{failed} of {} failed", counted(checked, "replay", "replays"))
        }
    }
}

fn replay_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.metadata().with_context(|| path.display().to_string()).or_usage()?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        files.extend(
            Some(entry?.into_path())
                .filter(|file| file.extension().is_some_and(|ending| ending == "replay")),
        );
    }
    Ok(files)
}

fn verify(read: Result<Replay, ReadError>, place: impl ToString) -> Result<Replay> {
    let verified = || {
        let replay = read?;
        replay.verify()?;
        anyhow::Ok(replay)
    };
    verified().with_context(|| place.to_string())
}

async fn verify_results(source: &ResultsSource, count: &mut Count) -> Result<()> {
    for StoredTournament { store, tournament, folder } in source.open_all().await? {
        let lister = Lister::new(&store, &tournament, &folder).await?;
        let agrees = |(game, contents): &(&GameRow, Result<Vec<u8>>)| {
            let file = lister.replays.locate(game.attempt_id()).context("a replay has no place")?;
            let contents = contents.as_ref().map_err(|error| anyhow!("{error:#}"))?;
            let replay = verify(Replay::from_bytes(contents), &file)?;
            let names = game.lineup.iter().map(|&entry| lister.name(entry));
            let is_same = replay.number == game.number
                && names.eq(replay.lineup.iter().map(|entrant| &entrant.name));
            anyhow::ensure!(
                is_same && replay.result == game.result,
                "{file}: the database has another result for game {}",
                game.number
            );
            Ok(())
        };
        let mut after = 0;
        loop {
            let mut page = store.games_after(tournament.id, after).await?;
            let Some(last) = page.last() else { break };
            after = last.number;
            page.retain(|game| game.replay == ReplayState::Kept);
            for games in page.chunks(FETCHES) {
                let fetches = games.iter().map(|game| lister.replays.get(game.attempt_id()));
                count.check(&Vec::from_iter(games.iter().zip(join_all(fetches).await)), agrees)?;
            }
        }
    }
    Ok(())
}

impl Count {
    /// Checks the items on all cores, and prints the failures in order.
    fn check<T: Sync>(
        &mut self,
        items: &[T],
        check: impl Fn(&T) -> Result<()> + Sync,
    ) -> Result<()> {
        let failures_of =
            |share: &[T]| share.iter().filter_map(|item| check(item).err()).collect::<Vec<_>>();
        let failures: Vec<anyhow::Error> = std::thread::scope(|scope| {
            let shares = items.chunks(items.len().div_ceil(cores()).max(1));
            let threads: Vec<_> = shares.map(|share| scope.spawn(|| failures_of(share))).collect();
            threads
                .into_iter()
                .flat_map(|thread| {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        self.checked += items.len() as u64;
        self.failed += failures.len() as u64;
        // A closed pipe must not turn a failed check into a quiet exit.
        failures.iter().for_each(|failure| drop(print(format!("{failure:#}"))));
        Ok(())
    }
}
