//! Verifying replays, and that a database's results are those of its replays.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use futures_util::future::join_all;
use walkdir::WalkDir;

use crate::bots::cores;
use crate::replay::{ReadError, Replay};
use crate::stats::standings::Lister;
use crate::store::{
    Database, GameRow, ReplayState, ResultsFolder, ResultsSource, StoredTournament,
};
use crate::usage::OrUsage;

/// How many replays are fetched, and so held in memory, at once.
const REPLAYS_PER_BATCH: usize = 64;

pub(crate) struct Verifier {
    pub checked: u64,
    pub failed: u64,
    /// Is given each failure, in order.
    on_failure: fn(&Error),
}

impl Verifier {
    pub(crate) fn new(on_failure: fn(&Error)) -> Self {
        Self { checked: 0, failed: 0, on_failure }
    }

    /// `path` is a replay file, a folder of them, or a results folder.
    pub(crate) async fn verify(&mut self, path: &Path, database: Option<Database>) -> Result<()> {
        if !ResultsFolder::exists_at(path) {
            let files = replay_files(path)?;
            self.check_all(&files, |file| verified(Replay::read(file), file.display()).map(drop));
            return Ok(());
        }
        for stored in ResultsSource::in_folder(path, database).open_all().await? {
            self.verify_tournament(stored).await?;
        }
        Ok(())
    }

    async fn verify_tournament(&mut self, stored: StoredTournament) -> Result<()> {
        let StoredTournament { store, tournament, folder } = stored;
        let lister = Lister::new(&store, &tournament, &folder).await?;
        let mut after = 0;
        loop {
            let mut page = store.games_after(tournament.id, after).await?;
            let Some(last) = page.last() else { return Ok(()) };
            after = last.number;
            page.retain(|game| game.replay == ReplayState::Kept);
            for games in page.chunks(REPLAYS_PER_BATCH) {
                let fetches = games.iter().map(|game| lister.replays.get(game.attempt_id()));
                let fetched = Vec::from_iter(games.iter().zip(join_all(fetches).await));
                self.check_all(&fetched, |(game, contents)| check_game(&lister, game, contents));
            }
        }
    }

    /// Checks the items on all cores.
    fn check_all<T: Sync>(&mut self, items: &[T], check: impl Fn(&T) -> Result<()> + Sync) {
        let failures_of = |share: &[T]| -> Vec<Error> {
            share.iter().filter_map(|item| check(item).err()).collect()
        };
        let shares = items.chunks(items.len().div_ceil(cores()).max(1));
        std::thread::scope(|scope| {
            let threads: Vec<_> = shares.map(|share| scope.spawn(|| failures_of(share))).collect();
            for thread in threads {
                let failures =
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                self.failed += failures.len() as u64;
                failures.iter().for_each(self.on_failure);
            }
        });
        self.checked += items.len() as u64;
    }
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

fn check_game(lister: &Lister, game: &GameRow, contents: &Result<Vec<u8>>) -> Result<()> {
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
    Ok(())
}
