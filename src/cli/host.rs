//! `arbiter host`: games on demand for one trusted client, such as a learning environment.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::flags::{BOT_HELP, BotFlags, RuleFlags};
use super::output::print_json;
use super::signals;
use crate::bots::sandbox::Sandbox;
use crate::bots::{GameInbox, HostRequest, Link, LinkOptions, Occupant, Player, Roster, Seating};
use crate::config::{Format, GameFactory};
use crate::referee::GameKey;
use crate::risk::Seat;
use crate::run::BotHost;
use crate::run::arena::{GameSetup, play};
use crate::usage::OrUsage;
use crate::wire::pb;

const MAX_GAMES: usize = 4096;

const ABOUT: &str = "\
It prints one line of JSON with `address` and `token`. The client dials in as a bot does, and sends
`new_game` and `abandon_game`. The host ends when the client's stream or its own standard input does.
There is no clock unless --time is given.";

#[derive(clap::Args)]
#[command(after_help = format!("{ABOUT}\n\n{BOT_HELP}"))]
pub(super) struct Args {
    /// Opponents, which a line-up names by their index here
    #[arg(value_name = "BOT")]
    bots: Vec<String>,
    /// Seats in a game, 2 to 6
    #[arg(long, value_name = "K", default_value_t = 4)]
    seats: usize,
    /// Keep replays, and the opponents' logs, in this folder
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    running: BotFlags,
}

struct Host {
    client: Arc<Link>,
    roster: Roster,
    conditions: GameFactory,
    seats: usize,
    replays: Option<PathBuf>,
    capacity_changes: tokio::sync::watch::Receiver<()>,
}

pub(super) async fn run(Args { bots, seats, replays, rules, running }: Args) -> Result<()> {
    let mut options = rules.options().over(running.options(bots));
    options.time.get_or_insert("none".into());
    let mut settings = options
        .named_bots()
        .and_then(|bots| options.settings(Format::Single, seats, bots))
        .or_usage()?;
    let sandbox = Sandbox::for_bots(&settings, replays.as_deref())?;
    settings.bots.iter_mut().try_for_each(|bot| bot.prepare(sandbox.as_ref())).or_usage()?;
    drop(sandbox);
    let scratch = tempfile::tempdir()?;
    let logs = replays.as_deref().unwrap_or(scratch.path()).join("logs");
    replays
        .iter()
        .try_for_each(std::fs::create_dir_all)
        .context("cannot make the folder for replays")
        .or_usage()?;

    let interrupted = signals::interruption()?;
    let host = BotHost::open(&settings, options.listen.as_deref(), logs, true).await?;
    let mut games = JoinSet::new();
    let served = interrupted.run_until_cancelled(async {
        let roster = host.gather(&settings, |_| None).await?;
        let (requests, requested) = mpsc::channel(MAX_GAMES);
        let options = LinkOptions {
            name: "client".into(),
            parallel: u32::MAX,
            grace: None,
            host: Some(requests),
        };
        let (token, client) = host.registry().issue(options);
        host.keep(client.clone());
        print_json(&json!({ "address": host.launcher.address, "token": token }))?;
        let (conditions, capacity_changes) =
            (settings.game_factory()?, host.registry().capacity_changes());
        let host =
            Host { client: client.clone(), roster, conditions, seats, replays, capacity_changes };
        let (mut stdin, mut nowhere) = (tokio::io::stdin(), tokio::io::sink());
        tokio::select! {
            served = host.serve(requested, &mut games) => served,
            () = client.disconnected() => Ok(()),
            _ = tokio::io::copy(&mut stdin, &mut nowhere) => Ok(()),
        }
    });
    let served = served.await.unwrap_or(Ok(()));
    // A game whose end the client has heard may still be writing its replay.
    games.abort_all();
    let mut written = Ok(());
    while let Some(over) = games.join_next().await {
        written = written.and(over.unwrap_or(Ok(())));
    }
    host.close().await;
    served.and(written)
}

/// The number of the last replay that an earlier host left in `folder`, or 0.
fn last_replay(folder: &Path) -> u32 {
    let number = |name: String| name.strip_suffix(".replay")?.parse().ok();
    let files = folder.read_dir().into_iter().flatten().flatten();
    files.filter_map(|file| number(file.file_name().into_string().ok()?)).max().unwrap_or(0)
}

impl Host {
    async fn serve(
        mut self,
        mut requested: mpsc::Receiver<HostRequest>,
        games: &mut JoinSet<Result<()>>,
    ) -> Result<()> {
        let (mut number, earlier) = (0, self.replays.as_deref().map_or(0, last_replay));
        while let Some(HostRequest(request)) = requested.recv().await {
            while let Some(over) = games.try_join_next() {
                over??;
            }
            number += 1;
            let inbox = Arc::new(GameInbox::default());
            let ready = async {
                ensure!(games.len() < MAX_GAMES, "a client has at most {MAX_GAMES} games at once");
                self.ready(number, &request, &inbox).await
            };
            let (game, occupants) = ready
                .await
                .inspect_err(|error| self.client.protocol_error(&format!("{error:#}")))?;
            let file = self.replays.as_ref().map(|folder| {
                folder.join(format!("{:06}.replay", u64::from(earlier) + u64::from(number)))
            });
            games.spawn(async move {
                if let (Some((_, Some(replay))), Some(file)) =
                    (play(game, occupants, &inbox).await, file)
                {
                    std::fs::write(&file, replay)
                        .with_context(|| format!("cannot write {}", file.display()))?;
                }
                Ok(())
            });
        }
        Ok(())
    }

    async fn ready(
        &mut self,
        number: u32,
        request: &pb::NewGame,
        inbox: &Arc<GameInbox>,
    ) -> Result<(GameSetup, Vec<Occupant>)> {
        ensure!(
            request.lineup.len() == self.seats,
            "a line-up must have {} seats (--seats)",
            self.seats
        );
        let entry = |&code: &i32| match usize::try_from(code) {
            Ok(entry) if entry < self.roster.bots.len() => Ok(Some(entry)),
            _ if code == -1 => Ok(None),
            _ => bail!(
                "{code} in a line-up is neither -1 nor the index of one of the {} bots",
                self.roster.bots.len()
            ),
        };
        let lineup: Vec<Option<usize>> = request.lineup.iter().map(entry).collect::<Result<_>>()?;
        let mut occupants = self.seat_opponents(&lineup, inbox).await?.into_iter();
        let mut occupant = |(seat, entry): (Seat, &Option<usize>)| match entry {
            Some(_) => occupants.next(),
            None => Some(Occupant::Link(self.client.take_seat(inbox, seat).tagged(request.tag))),
        };
        let occupants = Seat::first(self.seats).zip(&lineup).filter_map(&mut occupant).collect();

        let (key, map) = match request.seed {
            Some(seed) => (
                GameKey::derive(&GameKey::secret_from_seed(seed.into()), 1, 0),
                self.conditions.map_of(seed),
            ),
            None => (self.conditions.key(number, 1), self.conditions.map_of(number)),
        };
        let game = GameSetup {
            number,
            game: self.conditions.game(map, key)?,
            key,
            time_control: self.conditions.time_control,
            names: lineup
                .iter()
                .map(|entry| entry.map_or("client", |entry| self.roster.name(entry)).into())
                .collect(),
            keeps_replay: self.replays.is_some(),
        };
        Ok((game, occupants))
    }

    /// Waiting for a busy opponent could wait for ever, since its games wait for the client. So
    /// one that has no room gets another process.
    async fn seat_opponents(
        &mut self,
        lineup: &[Option<usize>],
        inbox: &Arc<GameInbox>,
    ) -> Result<Vec<Occupant>> {
        let seats: Vec<(Seat, usize)> = Seat::first(lineup.len())
            .zip(lineup)
            .filter_map(|(seat, entry)| Some((seat, (*entry)?)))
            .collect();
        loop {
            self.capacity_changes.mark_unchanged();
            match self.roster.seat_some(&seats, inbox, false) {
                Seating::Ready(occupants) => return Ok(occupants),
                Seating::Missing(entry, reason) => {
                    bail!("{} cannot play: {reason}", self.roster.name(entry))
                }
                Seating::Exhausted(cause) => bail!(cause),
                Seating::Later => {}
            }
            for &(_, entry) in &seats {
                if let Player::Launched(bot) = &self.roster.bots[entry].1 {
                    bot.make_room(seats.iter().filter(|(_, other)| *other == entry).count())?;
                }
            }
            self.capacity_changes.changed().await?;
        }
    }
}
