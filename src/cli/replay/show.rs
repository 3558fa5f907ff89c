//! `arbiter replay show`: a game in words.

use std::path::PathBuf;

use anyhow::{Context, Result};
use arbiter_referee::{GameResult, Seat, counted};

use super::{read, seat_of};
use crate::cli::output::{TextTable, duration, print};
use crate::cli::play::verdict;

#[derive(clap::Args)]
#[command(after_help = "The numbers on the left count decisions, as `replay ask` takes them.\n\n\
    Example:\n  arbiter replay show results/cup/replays/000001.replay --seat 2")]
pub(in crate::cli) struct Args {
    /// A replay file
    file: PathBuf,
    /// Show only what this seat saw, counting from 0
    #[arg(long, value_name = "N")]
    seat: Option<usize>,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let replay = read(&args.file)?;
    let viewer = args.seat.map(|seat| seat_of(&replay, seat)).transpose()?;
    let told = replay.in_words(viewer);
    let (text, names) = told.with_context(|| format!("{} does not verify", args.file.display()))?;
    print(text + &ending(replay.result(), &names, viewer))
}

fn ending(result: &GameResult, names: &[String], viewer: Option<Seat>) -> String {
    let mut seats = Vec::from_iter(Seat::first(names.len()).zip(&result.seats));
    seats.sort_by_key(|(_, outcome)| outcome.place);
    let mut table = TextTable::new(["place", "seat", "<bot", "time", "<fault"]);
    let mut winners = Vec::new();
    for (seat, outcome) in seats {
        let name = &names[seat.index()];
        let is_seen = viewer.is_none_or(|viewer| viewer == seat);
        let time = if is_seen { duration(outcome.time.as_secs_f64()) } else { "-".into() };
        let fault = match &outcome.fault {
            Some(fault) if is_seen => {
                format!("{} at decision {}: {}", fault.kind, outcome.fault_decision, fault.detail)
            }
            Some(_) => "forfeited".into(),
            None => "-".into(),
        };
        table.push([outcome.place.to_string(), seat.to_string(), name.clone(), time, fault]);
        if outcome.has_won() {
            winners.push(name.as_str());
        }
    }
    let verdict = verdict(winners.into_iter(), result.ending.into());
    format!("\n{verdict} after {}.\n\n{table}", counted(result.rounds, "round", "rounds"))
}
