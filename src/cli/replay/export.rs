//! `arbiter replay export`: a replay in a form for other programs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::{read, seat_of};
use crate::cli::output::print;
use crate::replay::{Action, Playback, Replay};
use crate::risk::Seat;
use crate::usage::usage;
use crate::wire::{Encode, pb, write_events};

const EXAMPLES: &str = "\
Examples:
  arbiter replay export 000001.replay --to game.html
  arbiter replay export 000001.replay --to game.json
  arbiter replay export 000001.replay --to rows.jsonl --seat 0";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// A replay file
    file: PathBuf,
    /// OUT.html for the viewer in one file, OUT.json, OUT.jsonl for one seat's decisions, or OUT.replay for a copy to share; `-` prints JSON
    #[arg(long, value_name = "OUT")]
    to: PathBuf,
    /// The seat whose decisions go in a .jsonl file
    #[arg(long, value_name = "N")]
    seat: Option<usize>,
    /// Keep every seat's notes and rejected orders, which are otherwise left out
    #[arg(long)]
    private: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let mut replay = read(&args.file)?;
    replay.strip_private(|_| args.private);
    let is_printed = args.to == Path::new("-");
    let ending = args.to.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let contents = match (ending.as_str(), args.seat) {
        (_, Some(seat)) if ending == "jsonl" || is_printed => {
            rows(&replay, seat_of(&replay, seat)?)?.into_bytes()
        }
        (_, Some(_)) | ("jsonl", None) => {
            return Err(usage("--seat and a .jsonl file go together"));
        }
        _ if ending == "json" || is_printed => (replay.to_json() + "\n").into_bytes(),
        ("html", _) => crate::web::viewer::export(&replay)?.into_bytes(),
        ("replay", _) => replay.to_bytes(),
        _ => return Err(usage("--to must end in .html, .json, .jsonl or .replay")),
    };
    if is_printed {
        return print(String::from_utf8_lossy(&contents));
    }
    if args.to.canonicalize().ok() == args.file.canonicalize().ok() {
        return Err(usage("--to is the replay itself; name another file"));
    }
    std::fs::write(&args.to, contents)
        .with_context(|| format!("cannot write {}", args.to.display()))
}

/// A row for each of the seat's orders, with only what the seat was sent. The first has the game.
fn rows(replay: &Replay, seat: Seat) -> Result<String> {
    let result = &replay.result;
    let place = result.seats[seat.index()].place;
    let outcome = json!({ "place": place, "won": place == 1, "end": result.ending.to_string() });
    let mut playback = Playback::new(replay)?;
    let mut rows = String::new();
    loop {
        let prompt = playback.prompt().filter(|prompt| prompt.view.seat == seat).cloned();
        let Some(step) = playback.advance()? else { return Ok(rows) };
        if let (Some(prompt), Action::Order(order)) = (prompt, &step.action) {
            let mut row = json!({
                "view": prompt.view.to_message::<pb::risk::View>(),
                "legal": prompt.legal.to_message::<pb::risk::Legal>(),
                "events": write_events(&prompt.events),
                "order": order.to_message::<pb::risk::Order>(),
                "outcome": outcome,
            });
            if rows.is_empty() {
                row["game"] = serde_json::to_value(pb::risk::Game::from(&*replay.game))?;
            }
            rows += &format!("{row}\n");
        }
    }
}
