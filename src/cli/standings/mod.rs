//! `arbiter standings`: the ratings, and what lies behind them.

mod caveats;
mod columns;
mod csv;
mod text;

use anyhow::Result;
use arbiter_referee::counted;

pub(super) use caveats::limit_caveat;
pub(super) use columns::MODEL as MODEL_COLUMNS;
pub(super) use text::summary;

use super::flags::SourceFlags;
use super::output::{Style, print, print_json};
use super::what_if;
use crate::report::standings::{Options, SeatChances, Standings};
use crate::store::StoredTournament;
use crate::usage::usage;

const EXAMPLES: &str = "\
Examples:
  arbiter standings results/cup
  arbiter standings results/cup --exclude cheater --anchor strategist=1500 --csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    source: SourceFlags,
    /// Rate without this bot's games
    #[arg(long, value_name = "BOT")]
    exclude: Vec<String>,
    /// Pin a bot's rating, instead of the mean, at 1500 or at ELO
    #[arg(long, value_name = "BOT[=ELO]", value_parser = anchor)]
    anchor: Option<(String, f64)>,
    #[command(flatten)]
    style: Style,
}

fn anchor(text: &str) -> Result<(String, f64), &'static str> {
    match text.rsplit_once('=').and_then(|(name, elo)| Some((name, elo.parse::<f64>().ok()?))) {
        Some((name, elo)) if elo.abs() <= 100_000.0 => Ok((name.into(), elo)),
        Some(_) => Err("ELO must be from -100000 to 100000"),
        None => Ok((text.into(), 1500.0)),
    }
}

pub(super) async fn run(Args { source, exclude, anchor, style }: Args) -> Result<()> {
    let StoredTournament { store, tournament, folder } = source.source().open().await?;
    if let Some(chances) = SeatChances::of(&store, &tournament).await? {
        store.close().await;
        if !exclude.is_empty() || anchor.is_some() {
            return Err(usage(
                "these games go on from one position, so there are no ratings to change",
            ));
        }
        return print_chances(&chances, style);
    }
    let options = Options { exclude, anchor };
    let standings = Standings::of(&store, &tournament, &folder, &options).await;
    let teams = store.teams(Some(tournament.id)).await;
    store.close().await;
    let standings = standings?;
    if style.json {
        print_json(&standings)
    } else if style.csv {
        print(csv::write(&standings, &teams?)?)
    } else {
        let left_out = match standings.excluded_games {
            0 => String::new(),
            games => format!(", and {games} left out"),
        };
        let games = counted(standings.games, "game", "games");
        let details = if standings.games > 0 { text::details(&standings) } else { String::new() };
        print(format!("{games}{left_out}\n\n{}\n{details}", summary(&standings)))
    }
}

fn print_chances(chances: &SeatChances, style: Style) -> Result<()> {
    if style.json {
        print_json(chances)
    } else if style.csv {
        print(what_if::to_csv(chances)?)
    } else {
        print(what_if::describe(chances))
    }
}
