//! Analysing all of one bot's games in a tournament.

use anyhow::Result;
use tokio::sync::watch;

use crate::format::Progress;
use crate::report::analysis::{Analysis, AnalysisBuilder, GameAnalysis};
use crate::report::replays::for_each_replay;
use crate::report::standings::{Lister, entries_named};
use crate::store::{GameRow, ReplayState, StoredTournament};
use crate::usage::{OrUsage, usage};

/// A replay that cannot be read is left out, with a warning.
pub(crate) async fn analyse(
    stored: &StoredTournament,
    bot: &str,
    worst: usize,
    progress: &watch::Sender<Progress>,
) -> Result<Analysis> {
    let StoredTournament { store, tournament, folder } = stored;
    let lister = Lister::new(store, tournament, folder).await?;
    let entries = entries_named(&lister.entries, bot).or_usage()?;
    let name = lister.name(entries[0]);
    let has_bot = |game: &GameRow| game.lineup.iter().any(|entry| entries.contains(entry));
    let mut played = 0;
    let mut kept = 0;
    let count = |game: GameRow| {
        played += u32::from(has_bot(&game));
        kept += u32::from(has_bot(&game) && game.replay == ReplayState::Kept);
        Ok(())
    };
    store.for_each_game(tournament.id, count).await?;
    if kept == 0 {
        let cause =
            if played == 0 { "has played no game yet" } else { "has no game with a replay" };
        return Err(usage(format!("{name} {cause}, so there is nothing to analyse")));
    }
    progress.send_modify(|progress| progress.target = kept);

    let mut builder = AnalysisBuilder::new(worst);
    let take = |game: Result<GameAnalysis>| {
        progress.send_modify(|progress| progress.played += 1);
        match game {
            Ok(game) => builder.add(game),
            Err(error) => tracing::warn!("a game is left out: {error:#}"),
        }
        Ok(())
    };
    for_each_replay(stored, &lister, has_bot, |replay| GameAnalysis::of(&replay, name), take)
        .await?;
    let analysis = builder.finish(name.into());
    anyhow::ensure!(analysis.games > 0, "none of {name}'s replays can be read");
    Ok(analysis)
}
