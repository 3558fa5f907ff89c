//! `arbiter replay export`: replays in a form for other programs.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{read, rows};
use crate::cli::flags::DatabaseFlag;
use crate::cli::output::print;
use crate::files::{self, Readers};
use crate::replay::Replay;
use crate::usage::usage;

const EXAMPLES: &str = "\
Examples:
  arbiter replay export 000001.replay --to game.html
  arbiter replay export 000001.replay --to game.json
  arbiter replay export 000001.replay --to rows.jsonl --seat 0
  arbiter replay export results/cup --to rows.jsonl --bot strategist
  arbiter replay export results/models --to transcripts.jsonl --transcripts";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// A replay file; for rows, also a folder of them or a results folder
    pub(super) file: PathBuf,
    /// OUT.html for the viewer in one file, OUT.json, OUT.jsonl for decisions as rows, or OUT.replay for a copy to share; `-` prints JSON
    #[arg(long, value_name = "OUT")]
    pub(super) to: PathBuf,
    /// Only this seat's decisions go in the rows
    #[arg(long, value_name = "N", conflicts_with = "bot")]
    pub(super) seat: Option<usize>,
    /// Only this bot's decisions go in the rows
    #[arg(long, value_name = "NAME")]
    pub(super) bot: Option<String>,
    /// Write a row for each request to a language model, instead of one for each decision
    #[arg(long)]
    pub(super) transcripts: bool,
    /// Keep every seat's notes, transcripts and rejected orders, which are otherwise left out
    #[arg(long)]
    private: bool,
    /// Leave out everything that the seats said. Their truces stay
    #[arg(long, conflicts_with_all = ["private", "transcripts"])]
    pub(super) no_talk: bool,
    #[command(flatten)]
    pub(super) database: DatabaseFlag,
}

impl Args {
    pub(super) fn is_printed(&self) -> bool {
        self.to == Path::new("-")
    }
}

pub(super) async fn run(args: &Args) -> Result<()> {
    let target = args.to.canonicalize().ok();
    if !args.is_printed() && target.is_some() && target == args.file.canonicalize().ok() {
        return Err(usage("--to is the replay itself; name another file"));
    }
    let ending = ending_of(&args.to);
    let must_be_rows =
        args.seat.is_some() || args.bot.is_some() || args.transcripts || args.file.is_dir();
    if ending == "jsonl" || (must_be_rows && args.is_printed()) {
        return rows::export(args).await;
    }
    if must_be_rows {
        return Err(usage(
            "--seat, --bot, --transcripts and a folder each go together with a .jsonl file",
        ));
    }
    let mut replay = read(&args.file)?;
    replay.strip_private(|_| args.private);
    if args.no_talk {
        replay.strip_messages();
    }
    if args.is_printed() {
        return print(replay.to_json());
    }
    write(&replay, &args.to)
}

/// Writes a replay in the form that the file's ending names.
pub(in crate::cli) fn write(replay: &Replay, file: &Path) -> Result<()> {
    let contents = match ending_of(file).as_str() {
        "json" => (replay.to_json() + "\n").into_bytes(),
        "html" => crate::web::viewer::export(replay)?.into_bytes(),
        "replay" => replay.to_bytes(),
        _ => return Err(usage("--to must end in .html, .json, .jsonl or .replay")),
    };
    files::write(file, Readers::Usual, contents)
}

pub(in crate::cli) fn ending_of(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
