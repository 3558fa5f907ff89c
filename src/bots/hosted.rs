//! Submissions that the daemon runs. Each seat of each game gets a process of its own, in a sandbox,
//! so a bot that is not playing costs nothing, and its output belongs to one game.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::join_all;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use super::log::Log;
use super::sandbox::{Sandbox, Secrets, unenforced};
use super::service::{PlayService, sandboxed};
use super::{GameInbox, Launched, Launcher, LinkRegistry, Occupant, arbiter_program};
use crate::config::{BotSettings, Command, Launching};
use crate::cores::cores;
use crate::referee::{Fault, FaultKind, GameResult};
use crate::risk::Seat;
use crate::store::TournamentId;

/// In each tournament, an entrant keeps this many logs of games that it forfeited, and as many of
/// its other games.
const LOGS_KEPT: usize = 25;
const FAULT_LOGS: &str = "faults";
const OTHER_LOGS: &str = "games";

#[derive(Debug)]
pub(crate) struct HostedBots {
    launcher: Arc<Launcher>,
    /// The daemon's, as an absolute path.
    folder: PathBuf,
    /// A permit for each game that has hosted bots.
    slots: Arc<Semaphore>,
    pub max_games: usize,
}

/// One version of one entrant's bot, which is built.
#[derive(Debug)]
pub(crate) struct HostedBot {
    name: String,
    pub version: String,
    settings: Arc<BotSettings>,
    command: Command,
    host: Arc<HostedBots>,
}

/// The processes of one game. They are stopped when this is dropped.
pub(crate) struct HostedGame {
    /// Each with the path of its log. A bot that failed to start has no process.
    seats: Vec<(Seat, Option<Arc<Launched>>, PathBuf)>,
    tournament: TournamentId,
    stop: DropGuard,
    _slot: OwnedSemaphorePermit,
}

impl HostedBots {
    /// Fails unless the sandbox works, with all its limits.
    pub(crate) fn open(
        launching: &Launching,
        registry: &Arc<LinkRegistry>,
        folder: &Path,
        max_games: usize,
    ) -> Result<Arc<Self>> {
        let policy = launching.sandbox.as_ref().context("submissions need a sandbox")?;
        let missing = unenforced().join(", ");
        ensure!(
            missing.is_empty(),
            "submissions run only within limits, and this machine cannot limit their {missing}. Give \
             the daemon a cgroup of its own, as `Delegate=yes` does in a systemd unit, or start it \
             under `systemd-run --user --scope -p Delegate=yes`"
        );
        let sandbox = Sandbox::open(policy, Secrets::default())?;
        let startup = launching.startup();
        let play = PlayService { registry: registry.clone(), hello_limit: startup * 2 };
        let folder = folder.canonicalize()?;
        let launcher = Arc::new(Launcher {
            registry: registry.clone(),
            address: String::new(),
            shim: arbiter_program()?.to_owned(),
            sandbox: Some((sandbox, sandboxed::open(play))),
            logs: folder.join("bot-logs"),
            startup,
            parallel: 1,
            echo: false,
            // Starting takes more of a core than playing does.
            starting: Semaphore::new(cores()),
            stop: CancellationToken::new(),
            supervisors: TaskTracker::new(),
        });
        Ok(Arc::new(Self {
            launcher,
            folder,
            slots: Arc::new(Semaphore::new(max_games)),
            max_games,
        }))
    }

    /// The folder with a folder for each of the entrant's versions.
    pub(crate) fn builds_of(&self, entrant: &str) -> PathBuf {
        self.folder.join("builds").join(entrant)
    }

    /// A file that exists once this version is built and checked. No sandbox can reach it.
    pub(crate) fn ready_mark(&self, entrant: &str, version: &str) -> PathBuf {
        self.builds_of(entrant).join(format!("{version}.ready"))
    }

    pub(crate) fn bot(self: &Arc<Self>, entrant: &str, version: &str) -> Result<Arc<HostedBot>> {
        ensure!(self.ready_mark(entrant, version).exists(), "its version {version} is not built");
        let settings = BotSettings::untrusted(entrant, &self.builds_of(entrant).join(version))?;
        let command = settings.command(&self.launcher.shim).context("it has no command")?;
        Ok(Arc::new(HostedBot {
            name: entrant.into(),
            version: version.into(),
            settings: Arc::new(settings),
            command,
            host: self.clone(),
        }))
    }

    /// What the entrant's bot printed in one game, unless that was nothing or is no longer kept.
    pub(crate) fn log(&self, entrant: &str, tournament: TournamentId, game: u32) -> Option<String> {
        let read = |(kind, seat)| {
            let name = log_name(tournament, game, seat) + ".log";
            fs::read(self.launcher.logs.join(entrant).join(kind).join(name)).ok()
        };
        let places = Seat::first(6).flat_map(|seat| [(FAULT_LOGS, seat), (OTHER_LOGS, seat)]);
        let bytes: Vec<u8> = places.filter_map(read).flatten().collect();
        (!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub(crate) fn remove_logs(&self, entrant: &str, tournament: TournamentId) {
        for kind in [FAULT_LOGS, OTHER_LOGS] {
            remove_old_logs(&self.launcher.logs.join(entrant).join(kind), tournament, 0);
        }
    }

    pub(crate) async fn shut_down(&self) {
        self.launcher.shut_down().await;
    }
}

fn log_name(tournament: TournamentId, game: u32, seat: Seat) -> String {
    format!("{tournament}-{game}-{seat}")
}

impl HostedGame {
    /// Waits until the machine has room, and puts a process in each hosted bot's seat. One that
    /// fails to start forfeits, unless that is the machine's fault.
    pub(crate) async fn start(
        occupants: &mut [Occupant],
        inbox: &Arc<GameInbox>,
        tournament: TournamentId,
        game: u32,
    ) -> Result<Self> {
        let hosted = |(seat, occupant): (Seat, &Occupant)| match occupant {
            Occupant::Hosted(bot) => Some((seat, bot.clone())),
            _ => None,
        };
        let bots: Vec<_> =
            Seat::first(occupants.len()).zip(&*occupants).filter_map(hosted).collect();
        let host = bots.first().context("the game has no hosted bot")?.1.host.clone();
        let slot = host.slots.clone().acquire_owned().await?;
        let stop = host.launcher.stop.child_token();
        let mut started =
            Self { seats: Vec::new(), tournament, stop: stop.clone().drop_guard(), _slot: slot };
        let starts = bots.into_iter().map(|(seat, bot)| {
            let folder = host.launcher.logs.join(&bot.name).join(OTHER_LOGS);
            let name = log_name(tournament, game, seat);
            let log = Log::new(&folder, &name);
            let starting = Launched::start_once(
                host.launcher.clone(),
                bot.settings.clone(),
                bot.command.clone(),
                log,
                stop.child_token(),
            );
            async move { (seat, starting.await, folder.join(name + ".log")) }
        });
        let starts = join_all(starts).await;
        ensure!(!stop.is_cancelled(), "the arbiter is stopping");
        for (seat, process, log) in starts {
            let crash = |cause: &str| Occupant::Absent(Fault::new(FaultKind::Crash, cause));
            occupants[seat.index()] = match &process {
                Ok(process) => {
                    match process.links(1).pop().and_then(|link| link.offer_seat(inbox, seat)) {
                        Some(place) => Occupant::Link(place),
                        None => crash("it ended or left just after it said hello"),
                    }
                }
                Err(error) if !error.is_bots_fault => {
                    bail!("a hosted bot could not be started: {}", error.cause)
                }
                Err(error) => crash(&format!("it could not be started: {error}")),
            };
            started.seats.push((seat, process.ok(), log));
        }
        Ok(started)
    }

    /// Stops the processes, and keeps those of their logs that are worth it.
    pub(crate) async fn finish(self, result: Option<&GameResult>) {
        drop(self.stop);
        for (seat, process, log) in self.seats {
            if let Some(process) = process {
                process.wait_until_ended().await;
            }
            let has_faulted =
                result.is_some_and(|result| result.seats[seat.index()].fault.is_some());
            if let Err(error) = file_log(&log, self.tournament, has_faulted) {
                tracing::warn!("cannot keep {}: {error:#}", log.display());
            }
        }
    }
}

fn file_log(log: &Path, tournament: TournamentId, has_faulted: bool) -> Result<()> {
    let (Some(mut folder), Some(name)) = (log.parent().map(Path::to_owned), log.file_name()) else {
        bail!("it is in no folder");
    };
    if log.metadata()?.len() == 0 {
        return Ok(fs::remove_file(log)?);
    }
    if has_faulted {
        folder.set_file_name(FAULT_LOGS);
        fs::create_dir_all(&folder)?;
        fs::rename(log, folder.join(name))?;
    }
    remove_old_logs(&folder, tournament, LOGS_KEPT);
    Ok(())
}

/// Leaves the newest `kept` of one tournament's logs, and all those of other tournaments.
fn remove_old_logs(folder: &Path, tournament: TournamentId, kept: usize) {
    let prefix = format!("{tournament}-");
    let mut logs = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix)
            && let Ok(modified) = entry.metadata().and_then(|file| file.modified())
        {
            logs.push((modified, entry.path()));
        }
    }
    logs.sort();
    for (_, old) in &logs[..logs.len().saturating_sub(kept)] {
        // Another game may be removing it too.
        let _ = fs::remove_file(old);
    }
}
