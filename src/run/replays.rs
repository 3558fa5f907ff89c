//! Going through many replays, each verified, and checked against its database if it has one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio::sync::watch;
use walkdir::WalkDir;

use crate::cores::map_on_all_cores;
use crate::format::Progress;
use crate::game::Replay;
use crate::report::replays::{REPLAYS_PER_BATCH, for_each_replay, verified};
use crate::report::standings::Lister;
use crate::store::{Database, ResultsFolder, ResultsSource};
use crate::usage::OrUsage;

/// `path` is a replay file, a folder of them, or a results folder. `convert` runs on all cores, and
/// `take` is given what it made of each replay, or why that replay failed, in order.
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
        expect(stored.tournament.played);
        for_each_replay(&stored, &lister, |_| true, &convert, &mut take).await?;
    }
    Ok(())
}

pub(super) fn replay_files(path: &Path) -> Result<Vec<PathBuf>> {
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
