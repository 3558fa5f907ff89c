//! Checking a request for a tournament. Nothing that the admin client checked is taken on trust.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use tonic::Status;

use super::competition::entered;
use super::{Daemon, internal, invalid};
use crate::format;
use crate::game::GameOptions;
use crate::process::{Build, build_bots};
use crate::spec::{
    BotKind, BotSettings, FormatSettings, Param, Program, RunOptions, Settings, check_name,
};
use crate::store::{EntryId, Withdrawals};
use crate::wire::pb;
use crate::wire::pb::tournament_bot::Kind;

const MAX_LABEL_BYTES: usize = 64;
const MAX_BOTS: usize = 1000;
/// A knockout's whole stage is held in memory: this bounds its bots times its games at a table.
pub(super) const MAX_STAGE: usize = 1_000_000;

/// A tournament that can be played.
pub(super) struct CheckedTournament {
    pub name: String,
    pub settings: Settings,
    pub games: u32,
    pub concurrency: Option<usize>,
    pub keeps_replays: bool,
    /// The entrant that asked for it, if it is a challenge.
    pub challenger: Option<String>,
}

/// Entrants' and tournaments' names go into paths, URLs and metrics, and must not pass for one
/// another or for a house bot's.
pub(crate) fn check_label(whose: &str, name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    ensure!(
        name.len() <= MAX_LABEL_BYTES
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(is_allowed),
        "{whose} name is 1 to {MAX_LABEL_BYTES} letters, digits, dots, dashes and underscores, \
         and starts with a letter or a digit"
    );
    Ok(())
}

impl Daemon {
    pub(super) async fn check_request(
        &self,
        mut request: pb::CreateTournamentRequest,
    ) -> Result<CheckedTournament, Status> {
        let playing = self.playing_submissions().await.map_err(internal)?;
        let mut entrants = HashMap::new();
        for bot in &mut request.bots {
            match bot.kind {
                None => {
                    let entrant = &self.accounts.named(&bot.name)?.entrant;
                    bot.name = entrant.name.clone();
                    entrants.insert(bot.name.clone(), entered(entrant, playing.get(&bot.name)));
                }
                Some(Kind::Command(_)) if !self.config.allows_commands => {
                    return Err(Status::permission_denied(format!(
                        "bot {:?} is a command, and `arbiter serve` was started without --allow-commands",
                        bot.name
                    )));
                }
                Some(_) => {}
            }
        }
        let parallel = self.config.parallel;
        // Large maps take a while to check, and bots to build.
        let checked =
            tokio::task::spawn_blocking(move || read_request(request, &entrants, parallel)).await;
        checked.map_err(internal)?.map_err(invalid)
    }
}

fn read_request(
    request: pb::CreateTournamentRequest,
    entrants: &HashMap<String, BotSettings>,
    parallel: u32,
) -> Result<CheckedTournament> {
    check_label("a tournament's", &request.name)?;
    ensure!((2..=MAX_BOTS).contains(&request.bots.len()), "a tournament has 2 to {MAX_BOTS} bots");
    let format = read_format(&request)?;
    let bots = request.bots.into_iter().map(|bot| {
        let name = bot.name.clone();
        read_bot(bot, entrants).with_context(|| format!("bot {name:?}"))
    });
    let bots = bots.collect::<Result<Vec<_>>>()?;
    let mut names = HashSet::new();
    for bot in &bots {
        ensure!(names.insert(&bot.name), "two bots are named {:?}", bot.name);
    }

    let given = |text: String| Some(text).filter(|text| !text.is_empty());
    let options = RunOptions {
        games: Some(request.games),
        game: GameOptions {
            rules: given(request.rules),
            options: request.options.into_iter().collect(),
            ..GameOptions::default()
        },
        time: given(request.time),
        seed: request.seed,
        startup: request.startup_seconds,
        parallel: Some(parallel),
        processes: request.processes.map(|count| count as usize),
        concurrency: request.concurrency.map(|count| count as usize),
        ..RunOptions::default()
    };
    let mut settings = options.settings(format, request.seats as usize, bots)?;
    if !request.maps.is_empty() {
        settings.rulebook.set_maps(request.maps, settings.seats)?;
    }

    check_seats(&settings)?;
    ensure!(
        settings.time.is_some() || settings.bots.iter().all(|bot| !bot.kind.is_entrant()),
        "a tournament with entrants needs a clock, or a bot that is losing would never move"
    );
    build_bots(&mut settings, &Withdrawals::new(), Build::AndFingerprint, None)?;
    Ok(CheckedTournament {
        name: request.name,
        settings,
        games: request.games,
        concurrency: options.concurrency,
        keeps_replays: !request.discard_replays,
        challenger: None,
    })
}

fn read_format(request: &pb::CreateTournamentRequest) -> Result<FormatSettings> {
    let format = match request.format() {
        pb::TournamentFormat::RoundRobin => FormatSettings::RoundRobin,
        pb::TournamentFormat::Gauntlet => FormatSettings::Gauntlet,
        pb::TournamentFormat::Knockout => {
            let max_games = MAX_STAGE / request.bots.len();
            ensure!(
                request.games as usize <= max_games,
                "this knockout can have {max_games} games at a table"
            );
            let in_order: Vec<EntryId> = EntryId::all(request.bots.len()).collect();
            let given: Vec<EntryId> =
                request.seeding.iter().map(|&bot| EntryId(bot as usize)).collect();
            let seeding = if given.is_empty() { in_order.clone() } else { given };
            let mut sorted = seeding.clone();
            sorted.sort_unstable();
            ensure!(sorted == in_order, "the seeding must list every bot once");
            return Ok(FormatSettings::Knockout { games_per_table: request.games, seeding });
        }
        _ => bail!("the format is round-robin, gauntlet or knockout"),
    };
    ensure!(request.seeding.is_empty(), "seeding is for a knockout");
    Ok(format)
}

fn read_bot(
    pb::TournamentBot { name, owner, kind }: pb::TournamentBot,
    entrants: &HashMap<String, BotSettings>,
) -> Result<BotSettings> {
    check_name("name", &name)?;
    if !owner.is_empty() {
        check_name("owner", &owner)?;
    }
    let mut bot = BotSettings { owner, ..BotSettings::new(name, BotKind::Remote) };
    match kind {
        None => return entrants.get(&bot.name).cloned().context("it is no entrant"),
        Some(Kind::House(kind)) => bot.kind = BotKind::House(kind.parse()?),
        Some(Kind::Command(pb::BotCommand { words, folder, stdio, build, env, params })) => {
            let folder = PathBuf::from(folder);
            ensure!(folder.is_absolute(), "its folder must be an absolute path");
            ensure!(!words.iter().any(|word| word.contains('\0')), "its command has a NUL in it");
            let program = Program { words, folder, stdio, has_manifest: build, owns_folder: build };
            bot.kind = BotKind::Program(program);
            ensure!(params.values().all(|value| value.is_finite()), "a parameter is no number");
            bot.params =
                params.into_iter().map(|(name, value)| (name, Param::fixed(value))).collect();
            env.into_iter().try_for_each(|(key, value)| bot.set_env(key, value))?;
        }
    }
    Ok(bot)
}

/// An entrant has one connection. Only a knockout cannot help a table with too few bots.
fn check_seats(settings: &Settings) -> Result<()> {
    let policy = format::of(settings).policy();
    for (entry, bot) in settings.entries() {
        ensure!(
            policy.smallest_table.is_some()
                || bot.kind != BotKind::Remote
                || policy.seats_of(settings, entry, 0) == 1,
            "{} would have several of a game's {} seats; add bots, or set `seats` lower",
            bot.name,
            settings.seats
        );
    }
    Ok(())
}
