//! The run of `play`, `tournament` and `compare`: a tournament in a results folder.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::arena::WhenMissing;
use super::bot_host::Network;
use super::bots_folder::{self, Entered};
use super::director::{Conclusion, Progress};
use super::queue::Unfinished;
use super::results::{RunResults, earlier_settings};
use super::runner::{Games, Outcome, Record, Run, Scheduler, TournamentGames};
use super::seat_links::SeatLinks;
use crate::agents::Paused;
use crate::bots::Build;
use crate::config::{BotKind, BotSettings, Format, FormatName, RunOptions, Settings};
use crate::house::{HouseBot, STRATEGIST_LEVEL};
use crate::replay::words::counted;
use crate::stats::standings::{Options, Standings};
use crate::store::{EntryId, ResultsSource, StoredTournament};
use crate::usage::{OrUsage, usage};

/// Every table of 2 to 6 seats can be rotated through this many games.
pub(crate) const DEFAULT_GAMES_PER_TABLE: u32 = 60;
/// How long a run that was interrupted waits to hear how many games it has recorded.
const GAME_COUNT_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct TournamentRun {
    pub options: RunOptions,
    pub settings: Settings,
    /// The names of bots to withdraw from a tournament that is resumed.
    pub withdraw: Vec<String>,
    pub progress: watch::Sender<Progress>,
    /// What stops it early. With `None`, Ctrl-C or SIGTERM does.
    pub stop: Option<CancellationToken>,
}

impl TournamentRun {
    /// Begins or resumes the tournament, and plays it to its end. Being interrupted is an error.
    pub(crate) async fn play(self) -> Result<(StoredTournament, Conclusion)> {
        let Self { options, mut settings, withdraw, progress, stop } = self;
        let listen = options.listen.clone();
        let plays_here = !options.sharing.no_play;
        let concurrency = options.concurrency;
        let echo =
            settings.format == Format::Single && options.games.is_none_or(|games| games == 1);
        let is_trial = settings.format == Format::FieldTrial;
        let mut results = RunResults::find(options, &settings, &withdraw).await?;
        let withdrawn = results.withdrawn().clone();
        let mut build = Build::AndFingerprint;
        if let Ok(resumed) = results.stored() {
            settings.keep_fingerprints_of(Settings::of(&resumed.tournament)?);
            build = Build::AndVerify;
        }
        let games = TournamentGames {
            record: Record::Folder(&mut results),
            scheduler: Scheduler::Director(progress),
            plays_here,
            concurrency,
            when_missing: match settings.format {
                Format::RoundRobin | Format::Gauntlet => WhenMissing::Withdraw,
                Format::Knockout { .. } | Format::Ladder => WhenMissing::Forfeit,
                Format::Single | Format::Compare(_) | Format::FieldTrial | Format::Tune(_) => {
                    WhenMissing::Fail
                }
            },
        };
        let run = Run {
            network: Network::Own { listen, echo },
            settings,
            withdrawn,
            build,
            games: Games::Tournament(Box::new(games)),
            stop,
        };
        let outcome = match run.run().await {
            Err(error) if error.is::<Paused>() => {
                bail!("{error}.\nThe run has stopped{}", how_to_go_on(&results).await?)
            }
            other => other.map_err(|error| results.explain(error))?,
        };
        match outcome {
            Outcome::NotStarted => bail!("interrupted before the first game"),
            Outcome::Stopped if is_trial => bail!("interrupted while choosing a field"),
            Outcome::Stopped => bail!("interrupted{}", how_to_go_on(&results).await?),
            Outcome::Concluded(conclusion) => {
                SeatLinks::forget(results.path());
                let mut stored = results.stored()?;
                let latest = stored.store.tournament(stored.tournament.id).await;
                stored.tournament = latest.map_err(|error| results.explain(error))?;
                Ok((stored, conclusion))
            }
        }
    }
}

/// Closes the store. Returns the rest of a sentence which says that the run has stopped.
async fn how_to_go_on(results: &RunResults) -> Result<String> {
    let StoredTournament { store, tournament, folder } = results.stored()?;
    let played = match timeout(GAME_COUNT_TIMEOUT, store.tournament(tournament.id)).await {
        Ok(Ok(latest)) => format!(" with {} recorded", counted(latest.played, "game", "games")),
        _ => String::new(),
    };
    store.close().await;
    let folder = results.payer().map_or(&folder, |payer| &payer.folder).to_string_lossy();
    let out = shell_words::quote(&folder);
    let games = |count: usize| counted(count as u64, "unfinished game", "unfinished games");
    let unfinished = match results.unfinished {
        Unfinished::Journaled(0) | Unfinished::Lost(0) => String::new(),
        Unfinished::Journaled(count) => {
            format!(", and takes {} up at the last decision", games(count))
        }
        Unfinished::Lost(count) => {
            format!(", and plays {} again from the start (--journal prevents that)", games(count))
        }
    };
    Ok(format!("{played}; the same command with --out {out} goes on{unfinished}"))
}

/// The settings for `arbiter tournament`. With no bots and no file, graded house bots play.
pub(crate) async fn tournament_settings(options: &RunOptions) -> Result<Settings> {
    let Entered { mut bots, skipped, earlier } = match &options.bots_dir {
        Some(folder) => bots_folder::enter_bots(options, folder).await?,
        None => {
            Entered { bots: options.named_bots().or_usage()?, skipped: Vec::new(), earlier: None }
        }
    };
    if bots.is_empty() && options.file.is_none() {
        bots = default_field(options).await?;
    }
    if bots.len() < 2 {
        return Err(usage(
            "a tournament needs two bots or more; add one, such as --bot house:raider",
        ));
    }
    let format = tournament_format(options, &bots).await?;
    let mut settings = options.settings(format, options.seats_for(bots.len()), bots).or_usage()?;
    if let Some(earlier) = earlier.filter(bots_folder::has_entries_as_own) {
        bots_folder::keep_sandbox(options, &earlier, &mut settings);
    }
    Ok(Settings { skipped, ..settings })
}

/// Bots that are near enough in strength for each to win some games. A resumed tournament keeps the
/// field that it began with.
async fn default_field(options: &RunOptions) -> Result<Vec<BotSettings>> {
    let is_default = |bot: &BotSettings| matches!(bot.kind, BotKind::HouseProcess(_));
    let earlier = earlier_settings(options).await?.map(|settings| settings.bots);
    let levels = (STRATEGIST_LEVEL - 3..STRATEGIST_LEVEL).map(HouseBot::Level);
    let usual = || levels.chain([HouseBot::Strategist]).map(BotSettings::house_process).collect();
    Ok(earlier.filter(|bots| bots.iter().all(is_default)).unwrap_or_else(usual))
}

pub(crate) async fn tournament_format(
    options: &RunOptions,
    bots: &[BotSettings],
) -> Result<Format> {
    Ok(match (options.format.unwrap_or(FormatName::RoundRobin), &options.seeding) {
        (FormatName::Knockout, seeding) => Format::Knockout {
            games_per_table: options.games.unwrap_or(DEFAULT_GAMES_PER_TABLE),
            seeding: match seeding {
                Some(folder) => seeding_from(folder, options, bots).await?,
                None => EntryId::all(bots.len()).collect(),
            },
        },
        (_, Some(_)) => return Err(usage("seeding is for --format knockout")),
        (FormatName::RoundRobin, None) => Format::RoundRobin,
        (FormatName::Gauntlet, None) => {
            warn_of_shared_owner(&bots[0], &bots[1..]);
            Format::Gauntlet
        }
    })
}

fn warn_of_shared_owner(first: &BotSettings, opponents: &[BotSettings]) {
    for bot in opponents.iter().filter(|bot| !first.owner.is_empty() && bot.owner == first.owner) {
        tracing::warn!(
            "{} has the same owner as {}, so it plays only if seats need it",
            bot.name,
            first.name
        );
    }
}

/// The entries in the order of earlier standings. Bots that were not in those come last.
async fn seeding_from(
    folder: &Path,
    options: &RunOptions,
    bots: &[BotSettings],
) -> Result<Vec<EntryId>> {
    let source = ResultsSource::in_folder(folder, options.sharing.database.clone());
    let mut all = source.open_all().await?;
    if all.len() > 1 {
        let is_ladder = |settings: Settings| settings.format == Format::Ladder;
        all.retain(|stored| Settings::of(&stored.tournament).is_ok_and(is_ladder));
    }
    let several = || {
        usage(format!("{} has several tournaments and no ladder to seed from", folder.display()))
    };
    let StoredTournament { store, tournament, folder } = all.pop().ok_or_else(several)?;
    let earlier = Standings::of(&store, &tournament, &folder, &Options::default()).await?.standings;
    store.close().await;

    let mut ranks = Vec::new();
    for bot in bots {
        let rank = earlier.iter().position(|standing| standing.bot == bot.name);
        if rank.is_none() {
            tracing::warn!("{} is not in {}, so it is seeded last", bot.name, folder.display());
        }
        ranks.push(rank.unwrap_or(usize::MAX));
    }
    let mut seeding: Vec<EntryId> = EntryId::all(bots.len()).collect();
    seeding.sort_by_key(|entry| ranks[entry.index()]);
    Ok(seeding)
}
