//! Going through many replays, each verified, and checked against its database if it has one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::future::join_all;
use tokio::sync::watch;
use walkdir::WalkDir;

use super::Progress;
use crate::bots::cores;
use crate::replay::{ReadError, Replay};
use crate::stats::standings::Lister;
use crate::store::{Database, GameRow, ReplayState, ResultsFolder, ResultsSource};
use crate::usage::OrUsage;

/// How many replays are fetched, and so held in memory, at once.
const REPLAYS_PER_BATCH: usize = 64;

/// `path` is a replay file, a folder of them, or a results folder. `convert` runs on all cores, and
/// `take` is given what it made of each replay, or why that replay failed, in order. Of a tournament
/// that is running, it takes only the games that were scheduled when it began.
pub(crate) async fn for_each_verified_replay<T: Send>(
    path: &Path,
    database: Option<Database>,
    progress: &watch::Sender<Progress>,
    convert: impl Fn(Replay) -> Result<T> + Sync,
    mut take: impl FnMut(Result<T>) -> Result<()>,
) -> Result<()> {
    let expect = |count: u32| progress.send_modify(|progress| progress.target += count);
    let mut take = |converted| {
        progress.send_modify(|progress| progress.played += 1);
        take(converted)
    };
    if !ResultsFolder::exists_at(path) {
        let read = |file: &PathBuf| convert(verified(Replay::read(file), file.display())?);
        let all = replay_files(path)?;
        expect(all.len() as u32);
        for files in all.chunks(REPLAYS_PER_BATCH) {
            map_on_all_cores(files, read).try_for_each(&mut take)?;
        }
        return Ok(());
    }
    for stored in ResultsSource::in_folder(path, database).open_all().await? {
        let lister = Lister::new(&stored.store, &stored.tournament, &stored.folder).await?;
        let last_game = stored.tournament.scheduled;
        expect(stored.tournament.played);
        let mut after = 0;
        while after < last_game {
            let mut page = stored.store.games_after(stored.tournament.id, after).await?;
            let Some(last) = page.last() else { break };
            after = last.number;
            page.retain(|game| game.number <= last_game && game.replay == ReplayState::Kept);
            for games in page.chunks(REPLAYS_PER_BATCH) {
                let fetches = games.iter().map(|game| lister.replays.get(game.attempt_id()));
                let fetched = Vec::from_iter(games.iter().zip(join_all(fetches).await));
                let converted = map_on_all_cores(&fetched, |(game, contents)| {
                    convert(replay_of(&lister, game, contents)?)
                });
                converted.into_iter().try_for_each(&mut take)?;
            }
        }
    }
    Ok(())
}

fn map_on_all_cores<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
) -> std::vec::IntoIter<T> {
    let do_share = |share: &[I]| -> Vec<T> { share.iter().map(&work).collect() };
    let shares = items.chunks(items.len().div_ceil(cores()).max(1));
    let mut results = Vec::new();
    std::thread::scope(|scope| {
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| do_share(share))).collect();
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    });
    results.into_iter()
}

fn replay_files(path: &Path) -> Result<Vec<PathBuf>> {
    let metadata = path.metadata().with_context(|| path.display().to_string()).or_usage()?;
    if !metadata.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let file = entry?.into_path();
        if file.extension().is_some_and(|extension| extension == "replay") {
            files.push(file);
        }
    }
    Ok(files)
}

fn verified(read: Result<Replay, ReadError>, place: impl ToString) -> Result<Replay> {
    let replay = read.with_context(|| place.to_string())?;
    replay.verify().with_context(|| place.to_string())?;
    Ok(replay)
}

fn replay_of(lister: &Lister, game: &GameRow, contents: &Result<Vec<u8>>) -> Result<Replay> {
    let file = lister.replays.locate(game.attempt_id()).context("a replay has no place")?;
    let contents = contents.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    let replay = verified(Replay::from_bytes(contents), &file)?;
    let names = game.lineup.iter().map(|&entry| lister.name(entry));
    let has_same_bots = names.eq(replay.lineup.iter().map(|entrant| &entrant.name));
    ensure!(
        replay.number == game.number && has_same_bots && replay.result == game.result,
        "{file}: the database has another result for game {}",
        game.number
    );
    Ok(replay)
}
