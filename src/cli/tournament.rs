//! `arbiter tournament`: many games, and the standings.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::entries;
use super::flags::{BOT_HELP, GameFlags};
use super::output::{duration, print, print_json, quoted};
use super::results::{Results, Source};
use super::run::Run;
use super::sharing::SharingFlags;
use super::standings::summary;
use crate::config::{BotSettings, Format, FormatName, RunOptions};
use crate::house;
use crate::stats::standings::{Options, Standings};
use crate::usage::{OrUsage, usage};

pub(super) const DEFAULT_SEATS: usize = 4;
/// About this many games, unless that leaves bots with fewer than `GAMES_PER_BOT`.
const USUAL_GAMES: usize = 480;
const GAMES_PER_BOT: usize = 100;
/// Every table of 2 to 6 seats can be rotated through this.
const GAMES_PER_TABLE: u32 = 60;

const EXAMPLES: &str = "\
Examples:
  arbiter tournament                          the house bots, each a process
  arbiter tournament --rules mission
  arbiter tournament --bot mybot --bot house:raider --bot house:strategist --games 3000
  arbiter tournament --sandbox --bots entries
  arbiter tournament cup.toml --out results/cup
  arbiter tournament cup.toml --out results/cup --withdraw slowbot";

#[derive(clap::Args)]
#[command(after_help = format!("{BOT_HELP}\n\n{EXAMPLES}"))]
pub(super) struct Args {
    /// A tournament file, which the flags override
    #[arg(value_name = "FILE.toml")]
    file: Option<PathBuf>,
    /// Enter a bot [default: the quick house bots]
    #[arg(long = "bot", value_name = "BOT")]
    bots: Vec<String>,
    /// Enter every folder in DIR that has a bot.toml, and skip those that are broken
    #[arg(long = "bots", value_name = "DIR")]
    bots_dir: Option<PathBuf>,
    /// How many games; in a knockout, at each table [default: about 480, or 60 a table]
    #[arg(long, value_name = "N")]
    games: Option<u32>,
    /// Seats in a game, 2 to 6 [default: one a bot, up to 4]
    #[arg(long, value_name = "K")]
    seats: Option<usize>,
    /// Who plays whom [default: round-robin]
    #[arg(long, value_name = "F")]
    format: Option<FormatFlag>,
    /// Seed a knockout from the standings in this results folder [default: the order given]
    #[arg(long, value_name = "DIR")]
    seeding: Option<PathBuf>,
    /// Go on without this bot; the others play its games
    #[arg(long, value_name = "BOT")]
    withdraw: Vec<String>,
    #[command(flatten)]
    flags: GameFlags,
    #[command(flatten)]
    sharing: SharingFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatFlag {
    /// Every bot meets every other
    RoundRobin,
    /// The first bot is in every game
    Gauntlet,
    /// The top half of each table goes on
    Knockout,
}

impl From<FormatFlag> for FormatName {
    fn from(flag: FormatFlag) -> Self {
        match flag {
            FormatFlag::RoundRobin => Self::RoundRobin,
            FormatFlag::Gauntlet => Self::Gauntlet,
            FormatFlag::Knockout => Self::Knockout,
        }
    }
}

impl Args {
    pub(super) fn is_one_game_at_a_time(&self) -> bool {
        self.flags.bots.concurrency == Some(1)
    }
}

pub(super) async fn run(
    Args { file, bots, bots_dir, games, seats, format, seeding, withdraw, flags, sharing }: Args,
) -> Result<()> {
    let json = flags.results.json;
    let from_file =
        file.as_deref().map(RunOptions::read).transpose().or_usage()?.unwrap_or_default();
    let format = format.map(FormatName::from);
    let sharing = sharing.options();
    let options =
        RunOptions { bots_dir, games, seats, format, seeding, sharing, ..flags.options(bots) }
            .over(from_file);
    let mut bots = match &options.bots_dir {
        Some(folder) => entries::admit(&options, folder, DEFAULT_SEATS).await?,
        None => options.named_bots().or_usage()?,
    };
    match (bots.len(), &file) {
        (0, None) => bots = house::Kind::QUICK.map(BotSettings::house_process).into(),
        (0 | 1, _) => {
            return Err(usage(
                "a tournament needs two bots or more; add one, such as --bot house:raider",
            ));
        }
        _ => {}
    }
    let seats = options.seats.unwrap_or(bots.len().min(DEFAULT_SEATS));
    let (format, default_games) =
        (format_of(&options, &bots).await?, default_games(bots.len(), seats));
    let settings = options.settings(format, seats, bots).or_usage()?;
    let heading = format!("{} seats, {} rules", settings.seats, settings.rules);

    let begun = Instant::now();
    let (Results { store, tournament, folder }, _) =
        Run { options, settings, default_games, withdraw }.play().await?;
    let took = duration(begun.elapsed().as_secs_f64());
    let standings = Standings::of(&store, &tournament, &folder, &Options::default()).await?;
    let replays = store.replays(&tournament)?.place();
    store.close().await;
    if json {
        return print_json(&standings);
    }
    let (folder, next) = (folder.display(), if replays.is_some() { "watch" } else { "standings" });
    print(format!(
        "{} games, {heading}, in {took}\n\n{}\nResults: {folder}\nReplays: {}\nNext:    arbiter {next} {}",
        standings.games,
        summary(&standings),
        replays.as_deref().unwrap_or("not kept"),
        quoted(&folder),
    ))
}

/// A whole number of rounds in which every bot has every seat.
pub(super) fn default_games(bots: usize, seats: usize) -> u32 {
    USUAL_GAMES.max(bots * GAMES_PER_BOT / seats.max(1)).next_multiple_of(bots) as u32
}

pub(super) async fn format_of(options: &RunOptions, bots: &[BotSettings]) -> Result<Format> {
    Ok(match (options.format.unwrap_or(FormatName::RoundRobin), &options.seeding) {
        (FormatName::Knockout, seeding) => Format::Knockout {
            games_per_table: options.games.unwrap_or(GAMES_PER_TABLE),
            seeding: match seeding {
                Some(folder) => seeded_from(folder, options, bots).await?,
                None => (0..bots.len()).collect(),
            },
        },
        (_, Some(_)) => return Err(usage("seeding is for --format knockout")),
        (FormatName::RoundRobin, None) => Format::RoundRobin,
        (FormatName::Gauntlet, None) => {
            let host = &bots[0];
            for mate in
                bots[1..].iter().filter(|bot| !host.owner.is_empty() && bot.owner == host.owner)
            {
                tracing::warn!(
                    "{} has the same owner as {}, so it plays only if seats need it",
                    mate.name,
                    host.name
                );
            }
            Format::Gauntlet
        }
    })
}

/// The entries in the order of earlier standings. Bots that were not in those come last.
async fn seeded_from(
    folder: &Path,
    options: &RunOptions,
    bots: &[BotSettings],
) -> Result<Vec<usize>> {
    let source = Source::folder(folder).or_in(options.sharing.database.clone());
    let Results { store, tournament, folder } = source.open().await?;
    let earlier = Standings::of(&store, &tournament, &folder, &Options::default()).await?.standings;
    store.close().await;
    let rank =
        |entry: &usize| earlier.iter().position(|standing| standing.bot == bots[*entry].name);
    let mut seeding: Vec<usize> = (0..bots.len()).collect();
    for entry in seeding.iter().filter(|entry| rank(entry).is_none()) {
        tracing::warn!(
            "{} is not in {}, so it is seeded last",
            bots[*entry].name,
            folder.display()
        );
    }
    seeding.sort_by_key(|entry| rank(entry).unwrap_or(usize::MAX));
    Ok(seeding)
}
