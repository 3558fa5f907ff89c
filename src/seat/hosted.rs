//! Submissions that the daemon runs. Each seat of each game gets a process of its own, in a sandbox,
//! so a bot that is not playing costs nothing, and its output belongs to one game.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, task};

use anyhow::{Context, Result, bail, ensure};
use arbiter_referee::{Seat, SeatResult};
use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use super::absent::Absent;
use super::launched::Launched;
use super::slots::wait_for_idle_core;
use super::{Arrival, Launcher, Manner, Occupant, Player, Slots, each};
use crate::cores::cores;
use crate::game::{End, Input, Prompt, Reply, Start};
use crate::link::service::PlayService;
use crate::link::{GameInbox, LinkRegistry};
use crate::process::arbiter_program;
use crate::process::log::Log;
use crate::process::sandbox::{Sandbox, Secrets, unenforced};
use crate::spec::{BotSettings, Command, Launching};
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
    pub slots: Slots,
    /// Starting takes more of a core than playing does.
    starting: Semaphore,
}

/// One version of one entrant's bot, which is built.
#[derive(Debug)]
pub(crate) struct HostedBot {
    name: String,
    pub version: String,
    settings: Arc<BotSettings>,
    command: Command,
    host: Arc<HostedBots>,
    startup_time: Mutex<Duration>,
}

/// A submission in one seat. Its process is stopped when this is dropped.
struct Hosted {
    bot: Arc<HostedBot>,
    seat: Seat,
    /// Its process, once that has started.
    inner: Box<dyn Occupant>,
    visit: Option<Visit>,
    has_faulted: bool,
}

/// What is left to tidy up after a game.
struct Visit {
    /// `None` if it failed to start.
    process: Option<Arc<Launched>>,
    log: PathBuf,
    tournament: TournamentId,
    stop: DropGuard,
}

impl HostedBots {
    /// Fails unless the sandbox works, with all its limits.
    pub(crate) fn open(
        launching: &Launching,
        registry: &Arc<LinkRegistry>,
        folder: &Path,
        max_games: Option<usize>,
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
            socket: None,
            shim: arbiter_program()?.to_owned(),
            sandbox: Some((sandbox, play.serve_locally())),
            logs: folder.join("bot-logs"),
            startup,
            parallel: 1,
            echo: false,
            // Bots queue before they come to it, so that the wait is no part of their start-up.
            starting: Semaphore::new(Semaphore::MAX_PERMITS),
            stop: CancellationToken::new(),
            supervisors: TaskTracker::new(),
        });
        Ok(Arc::new(Self {
            launcher,
            folder,
            slots: Slots::new(max_games, policy.limits.memory),
            starting: Semaphore::new(cores()),
        }))
    }

    /// The folder with a folder for each of the entrant's versions.
    pub(crate) fn builds_of(&self, entrant: &str) -> PathBuf {
        self.folder.join("builds").join(entrant)
    }

    /// A file that exists once this version is built, and has passed a check. No sandbox can reach it.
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
            startup_time: Mutex::default(),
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

    /// Text for the entrant, with paths from its bot's own folder in place of the server's.
    pub(crate) fn without_paths(&self, entrant: &str, version: &str, text: &str) -> String {
        let folder = self.builds_of(entrant).join(version).display().to_string();
        text.replace(&format!("{folder}/"), "").replace(&folder, ".")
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

impl HostedBot {
    /// How long its last process took to say hello, or to fail to.
    pub(crate) fn startup_time(&self) -> Duration {
        *self.startup_time.lock()
    }
}

impl Player for HostedBot {
    fn sit(self: Arc<Self>, seats: &[Seat], _: &Arc<GameInbox>) -> Option<Vec<Box<dyn Occupant>>> {
        each(seats, |seat| Hosted {
            bot: self.clone(),
            seat,
            inner: Box::new(Absent::crashed("it ended or left just after it said hello")),
            visit: None,
            has_faulted: false,
        })
    }
}

#[async_trait]
impl Occupant for Hosted {
    /// Waits until the machine has room for the game, and starts a process. One that fails to start
    /// forfeits, unless that is the machine's fault.
    async fn arrive(&mut self, arrival: &Arrival<'_>) -> Result<()> {
        let HostedBot { name, settings, command, host, .. } = &*self.bot;
        let tournament = arrival.tournament.context("a submission plays only in a tournament")?;
        arrival.slot.get_or_try_init(|| host.slots.take(tournament)).await?;

        let folder = host.launcher.logs.join(name).join(OTHER_LOGS);
        let log_name = log_name(tournament, arrival.number, self.seat);
        let log = Log::new(&folder, &log_name);
        let stop = host.launcher.stop.child_token();
        let guard = stop.clone().drop_guard();
        let launcher = host.launcher.clone();
        let turn = host.starting.acquire().await?;
        let launched_at = Instant::now();
        let starting = Launched::start_once(
            launcher,
            settings.clone(),
            command.clone(),
            log,
            stop.child_token(),
        );
        // A bot that waits as it starts has no need of its turn, and must not hold others up.
        let yielding = async move {
            wait_for_idle_core().await;
            drop(turn);
            std::future::pending().await
        };
        let started = tokio::select! {
            started = starting => started,
            never = yielding => never,
        };
        *self.bot.startup_time.lock() = launched_at.elapsed();
        ensure!(!stop.is_cancelled(), "the arbiter is stopping");
        match &started {
            Ok(process) => {
                let seated = process.clone().sit(&[self.seat], arrival.inbox);
                if let Some(occupant) = seated.unwrap_or_default().pop() {
                    self.inner = occupant;
                }
            }
            Err(error) if error.is_bots_fault => {
                self.inner = Box::new(Absent::crashed(format!("it could not be started: {error}")));
            }
            Err(error) => bail!("a hosted bot could not be started: {}", error.cause),
        }
        let log = folder.join(log_name + ".log");
        self.visit = Some(Visit { process: started.ok(), log, tournament, stop: guard });
        Ok(())
    }

    fn manner(&self) -> Manner {
        self.inner.manner()
    }

    fn start(&mut self, start: &Start) {
        self.inner.start(start);
    }

    fn ask(&mut self, prompt: Prompt, allowance: Option<Duration>) -> Option<(Reply, Duration)> {
        self.inner.ask(prompt, allowance)
    }

    fn poll_input(&mut self, context: &mut task::Context<'_>) -> task::Poll<Result<Input>> {
        self.inner.poll_input(context)
    }

    fn note_fault(&mut self, game: u32, result: &SeatResult) {
        self.inner.note_fault(game, result);
    }

    fn complete(&self, result: &mut SeatResult) {
        self.inner.complete(result);
    }

    fn end(&mut self, end: &End) {
        self.has_faulted = end.fault().is_some();
        self.inner.end(end);
    }

    /// Stops the process, and keeps its log if that is worth it.
    async fn leave(&mut self) {
        let Some(Visit { process, log, tournament, stop }) = self.visit.take() else { return };
        self.inner = Box::new(Absent::crashed("its game is over"));
        drop(stop);
        if let Some(process) = process {
            process.wait_until_ended().await;
        }
        if let Err(error) = file_log(&log, tournament, self.has_faulted) {
            tracing::warn!("cannot keep {}: {error:#}", log.display());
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
