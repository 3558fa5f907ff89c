//! Taking back a recorded game.

use anyhow::Result;

use crate::config::{Format, Settings};
use crate::stats::standings::{GameListing, Lister, Options, Standings};
use crate::store::{RunState, StoredTournament};
use crate::usage::usage;

const MAX_REASON_CHARS: usize = 1000;

/// Returns the game, and whether it will be played again, as it will anywhere but on a ladder.
pub(crate) async fn void_game(
    stored: &StoredTournament,
    number: u32,
    reason: &str,
) -> Result<(GameListing, bool)> {
    let StoredTournament { store, tournament, folder } = stored;
    let reason = reason.trim();
    if !(1..=MAX_REASON_CHARS).contains(&reason.chars().count())
        || reason.contains(char::is_control)
    {
        return Err(usage(format!("a reason is one line of 1 to {MAX_REASON_CHARS} characters")));
    }
    let Some(game) = store.find_game(tournament.id, number).await? else {
        let is_void = store
            .voided_games(tournament.id)
            .await?
            .iter()
            .any(|voided| voided.game.number == number);
        return Err(usage(format!(
            "game {number} is {}",
            if is_void { "void already" } else { "not recorded" }
        )));
    };
    let format = Settings::of(tournament)?.format;
    if matches!(format, Format::Tune(_)) {
        return Err(usage(
            "a tuner's games cannot be taken back, since its later ones depend on them",
        ));
    }
    if matches!(format, Format::Knockout { .. } | Format::Compare(_)) {
        // Their directors remember what they have read.
        let is_stopped = store.stopped_tournaments().await?.contains(&tournament.id);
        if tournament.state == RunState::Running && !is_stopped {
            return Err(usage("stop the run first, since its next games depend on this one"));
        }
        check_latest_stage(stored, number).await?;
    }
    let plays_again = format != Format::Ladder;
    store.void(tournament.id, number, reason, plays_again).await?;
    Ok((Lister::new(store, tournament, folder).await?.list(game), plays_again))
}

/// Another result in an earlier stage of a knockout could send other bots to the later ones.
async fn check_latest_stage(stored: &StoredTournament, number: u32) -> Result<()> {
    let StoredTournament { store, tournament, folder } = stored;
    let bracket = Standings::of(store, tournament, folder, &Options::default()).await?.bracket;
    let first_games =
        bracket.iter().flatten().filter_map(|stage| Some(stage.tables.first()?.first_game));
    match first_games.filter(|&first| first <= tournament.scheduled).max() {
        Some(first) if number < first => Err(usage(format!(
            "a later stage has been drawn from that game's result; only games from {first} on can be voided"
        ))),
        _ => Ok(()),
    }
}
