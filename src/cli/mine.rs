//! `arbiter mine`: what became of an entrant's own bot.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tonic::transport::Channel;

use super::admin::response;
use super::output::{TextTable, eprint, print, print_json, quoted};
use super::replay::export;
use crate::client::Dialler;
use crate::files::{self, Readers};
use crate::replay::Replay;
use crate::usage::{OrUsage, usage};
use crate::wire::pb;
use crate::wire::pb::entrant_service_client::EntrantServiceClient;

const MAX_REPLAY_BYTES: usize = 256 << 20;
/// Keeps a long listing under the daemon's limit on calls.
const PAGE_PAUSE: Duration = Duration::from_millis(100);

const EXAMPLES: &str = "\
It dials $ARBITER_ADDRESS with $ARBITER_TOKEN, as the bot does.

Examples:
  arbiter mine games --faults
  arbiter mine replay 1234 --to lost.replay";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Which tournament [default: the ladder]
    #[arg(long, global = true, value_name = "NAME")]
    tournament: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the bot's games, newest first
    Games {
        /// Only those that it forfeited
        #[arg(long)]
        faults: bool,
        /// How many
        #[arg(long, value_name = "N", default_value_t = 50)]
        last: usize,
        /// Print JSON, one game a line
        #[arg(long)]
        json: bool,
    },
    /// Fetch a replay, with the bot's own notes and rejected orders
    Replay {
        /// The game's number
        game: u32,
        /// The file to write; one that ends in .html or .json is converted [default: GAME.replay]
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
    },
}

pub(super) async fn run(Args { tournament, command }: Args) -> Result<()> {
    let variable = |name| std::env::var(name).map_err(|_| usage(format!("{name} is not set")));
    let dialler =
        Dialler::new(&variable("ARBITER_ADDRESS")?, &variable("ARBITER_TOKEN")?).or_usage()?;
    let mut service = EntrantServiceClient::new(dialler.connect().await?)
        .max_decoding_message_size(MAX_REPLAY_BYTES);
    let tournament = tournament.unwrap_or_default();
    match command {
        Command::Games { faults, last, json } => {
            let first = pb::ListGamesRequest { tournament, before: 0, faults_only: faults };
            show(games(&dialler, service, first, last).await?, json)
        }
        Command::Replay { game, to } => {
            let request = dialler.request(pb::GetReplayRequest { tournament, number: game });
            let file = response(service.get_replay(request).await)?.file;
            let path = to.unwrap_or_else(|| format!("{game}.replay").into());
            if matches!(export::ending_of(&path).as_str(), "html" | "json") {
                return export::write(&Replay::from_bytes(&file)?, &path);
            }
            files::write(&path, Readers::Usual, file)?;
            eprint(format!("Next: arbiter replay show {}", quoted(path.display())));
            Ok(())
        }
    }
}

async fn games(
    dialler: &Dialler,
    mut service: EntrantServiceClient<Channel>,
    mut request: pb::ListGamesRequest,
    limit: usize,
) -> Result<Vec<pb::OwnGame>> {
    let mut games = Vec::new();
    loop {
        let page = response(service.list_games(dialler.request(request.clone())).await)?;
        games.extend(page.games);
        request.before = page.next_before;
        if games.len() >= limit || request.before == 0 {
            games.truncate(limit);
            return Ok(games);
        }
        tokio::time::sleep(PAGE_PAUSE).await;
    }
}

fn show(games: Vec<pb::OwnGame>, as_json: bool) -> Result<()> {
    let mut table = TextTable::new(["game", "<version", "seat", "place", "<bots", "<fault"]);
    for pb::OwnGame { number, version, seat, place, names, fault, has_replay } in games {
        let word = |fault: &pb::Fault| {
            fault.kind().as_str_name().trim_start_matches("FAULT_KIND_").to_lowercase()
        };
        let (kind, detail) = fault.map(|fault| (word(&fault), fault.detail)).unzip();
        if as_json {
            print_json(&json!({
                "id": number, "version": version, "seat": seat, "place": place, "bots": names,
                "fault": kind, "fault_detail": detail, "has_replay": has_replay,
            }))?;
        }
        let fault = kind.zip(detail).map(|(kind, detail)| format!("{kind}: {detail}"));
        let numbers = [number.to_string(), version, seat.to_string(), place.to_string()];
        table.push(numbers.into_iter().chain([names.join(", "), fault.unwrap_or_default()]));
    }
    if as_json { Ok(()) } else { print(table) }
}
