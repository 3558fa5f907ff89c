//! A tournament's replays, each verified and checked against its database.

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::future::join_all;

use super::standings::Lister;
use crate::cores::map_on_all_cores;
use crate::game::Replay;
use crate::store::{GameRow, ReplayState, StoredTournament};

/// How many replays are fetched, and so held in memory, at once.
pub(crate) const REPLAYS_PER_BATCH: usize = 64;

/// `convert` runs on all cores, and `take` is given what it made of each wanted game's replay, or why
/// that replay failed, in order. Of a tournament that is running, it takes only the games that were
/// scheduled when it began.
pub(crate) async fn for_each_replay<T: Send>(
    StoredTournament { store, tournament, .. }: &StoredTournament,
    lister: &Lister,
    is_wanted: impl Fn(&GameRow) -> bool,
    convert: impl Fn(Replay) -> Result<T> + Sync,
    mut take: impl FnMut(Result<T>) -> Result<()>,
) -> Result<()> {
    let mut after = 0;
    while after < tournament.scheduled {
        let mut page = store.games_after(tournament.id, after).await?;
        let Some(last) = page.last() else { break };
        after = last.number;
        page.retain(|game| {
            game.number <= tournament.scheduled
                && game.replay == ReplayState::Kept
                && is_wanted(game)
        });
        for games in page.chunks(REPLAYS_PER_BATCH) {
            let fetches = games.iter().map(|game| lister.replays.get(game.attempt_id()));
            let fetched = Vec::from_iter(games.iter().zip(join_all(fetches).await));
            let converted = map_on_all_cores(&fetched, |(game, contents)| {
                convert(replay_of(lister, game, contents)?)
            });
            converted.into_iter().try_for_each(&mut take)?;
        }
    }
    Ok(())
}

pub(crate) fn verified(read: Result<Replay>, place: impl ToString) -> Result<Replay> {
    let replay = read.with_context(|| place.to_string())?;
    replay.verify().with_context(|| place.to_string())?;
    Ok(replay)
}

pub(crate) fn replay_of(
    lister: &Lister,
    game: &GameRow,
    contents: &Result<Vec<u8>>,
) -> Result<Replay> {
    let file = lister.replays.locate(game.attempt_id()).context("a replay has no place")?;
    let contents = contents.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    let replay = verified(Replay::from_bytes(contents), &file)?;
    let names = game.lineup.iter().map(|&entry| lister.name(entry));
    let has_same_bots = names.eq(replay.lineup().iter().map(|entrant| &entrant.name));
    ensure!(
        replay.number() == game.number && has_same_bots && *replay.result() == game.result,
        "{file}: the database has another result for game {}",
        game.number
    );
    game.check_replay_hash(contents).context(file)?;
    Ok(replay)
}
