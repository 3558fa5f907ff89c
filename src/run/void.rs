//! Taking back a recorded game.

use anyhow::Result;

use crate::format::{self, Length};
use crate::report::standings::{GameListing, Lister};
use crate::spec::Settings;
use crate::store::StoredTournament;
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
    let settings = Settings::of(tournament)?;
    let format = format::of(&settings);
    format.check_void(store, tournament, number).await?;
    let plays_again = format.policy().length != Length::Endless;
    store.void(tournament.id, number, reason, plays_again).await?;
    Ok((Lister::new(store, tournament, folder).await?.list(game), plays_again))
}
