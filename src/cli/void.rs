//! `arbiter void`: a game no longer counts.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::flags::DatabaseFlag;
use super::output::{print, print_json, quoted};
use crate::report::standings::GameListing;
use crate::run::void_game;
use crate::store::ResultsSource;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  arbiter void results/cup 17 --reason 'the machine was overloaded'"
)]
pub(super) struct Args {
    /// A results folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The game's number, as `arbiter games` lists it
    game: u32,
    /// Why; the organiser's standings show this
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    database: DatabaseFlag,
    /// Which tournament, where the database holds several
    #[arg(long, value_name = "NAME")]
    tournament: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Voided {
    voided: GameListing,
    reason: String,
    /// False only on a ladder.
    plays_again: bool,
}

pub(super) async fn run(
    Args { folder, game, reason, database, tournament, json }: Args,
) -> Result<()> {
    let source = ResultsSource { folder: Some(folder), database: database.database, tournament };
    let stored = source.open().await?;
    let voided = void_game(&stored, game, &reason).await;
    let is_hosted = stored.store.served_named(&stored.tournament.name).await?.is_some();
    stored.store.close().await;
    let (listing, plays_again) = voided?;
    if json {
        return print_json(&Voided { voided: listing, reason, plays_again });
    }
    let next = match (plays_again, is_hosted) {
        (false, _) => String::new(),
        (true, true) => format!(
            " It is played again, after `arbiter admin resume {}` if that had finished.",
            stored.tournament.name
        ),
        (true, false) => format!(
            " The same command as before, with --out {}, plays it again.",
            quoted(stored.folder.display())
        ),
    };
    print(format!("Game {game} no longer counts.{next}"))
}
