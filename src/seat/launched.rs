//! A bot that the arbiter starts, and starts again when it dies.

use std::convert::Infallible;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use arbiter_referee::{Fault, FaultKind, Seat};
use parking_lot::Mutex;
use tokio::sync::{OnceCell, Semaphore, oneshot};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::linked::{room_in, sit_on};
use super::{Absence, Lobby, Occupant, Player, Room};
use crate::format;
use crate::game::HouseBot;
use crate::link::{CloseReason, Cpu, GameInbox, Link, LinkOptions, LinkRegistry, stdio};
use crate::process::log::Log;
use crate::process::running::{Process, Remains, Shim, describe};
use crate::process::sandbox::Sandbox;
use crate::process::socket::{BotSocket, PlaySenders};
use crate::process::{Installation, RuntimeDir, shim};
use crate::spec::{BotSettings, Command, log_file_name};
use crate::terminal::OUTPUT_FOLLOWS;

/// A bot that fails to start this many times in a row is given up.
const START_ATTEMPTS: u32 = 3;
/// How long a bot whose stream has ended gets to exit by itself.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
/// The same at the end of a run, when it may have much to save. In a sandbox nothing is kept.
const LAST_EXIT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_PROCESSES: usize = 64;
const FAULT_EXCERPT_CHARS: usize = 200;

/// What all launched bots have in common.
#[derive(Debug)]
pub(crate) struct Launcher {
    pub registry: Arc<LinkRegistry>,
    /// Where bots dial, as `HOST:PORT`.
    pub address: String,
    /// A quicker way there, for those outside a sandbox, and the folder that it is in.
    pub socket: Option<(BotSocket, Arc<RuntimeDir>)>,
    /// The `arbiter` binary.
    pub shim: PathBuf,
    /// What confines those that are sandboxed, and where they dial.
    pub sandbox: Option<(Sandbox, PlaySenders)>,
    pub logs: PathBuf,
    /// From launch to `Hello`.
    pub startup: Duration,
    pub parallel: u32,
    /// Whether bots' output is shown on the terminal too.
    pub echo: bool,
    /// Keeps many bots that load at once from using up one another's start-up time.
    pub starting: Semaphore,
    pub stop: CancellationToken,
    pub supervisors: TaskTracker,
}

impl Launcher {
    pub(crate) fn set_environment(
        &self,
        process: &mut std::process::Command,
        command: &Command,
        token: &str,
    ) {
        Command::hide_credentials(process);
        // gRPC's C core would send even loopback through `http_proxy`.
        let host =
            self.address.rsplit_once(':').map_or("", |(host, _)| host.trim_matches(['[', ']']));
        for name in ["no_grpc_proxy", "no_proxy", "NO_PROXY"] {
            let others = std::env::var(name).map(|others| format!("{others},")).unwrap_or_default();
            process.env(name, others + host);
        }
        process.env("PYTHONUNBUFFERED", "1").envs(&command.env);
        process.env("ARBITER_ADDRESS", &self.address).env("ARBITER_TOKEN", token);
        match &self.socket {
            Some((socket, _)) => process.env("ARBITER_SOCKET", socket.path()),
            None => process.env_remove("ARBITER_SOCKET"),
        };
    }

    /// Lets every bot exit, and kills those that do not.
    pub(crate) async fn shut_down(&self) {
        self.stop.cancel();
        self.supervisors.close();
        self.supervisors.wait().await;
    }
}

/// Why a bot is not running.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}{}", if .output_tail.is_empty() { String::new() } else { format!("{OUTPUT_FOLLOWS}{}", .output_tail) })]
pub(crate) struct StartError {
    pub cause: String,
    pub output_tail: String,
    /// If not, the cause is the machine's or the organiser's, and the bot must not lose for it.
    pub is_bots_fault: bool,
}

impl StartError {
    fn blameless(cause: String, output_tail: String) -> Self {
        Self { cause, output_tail, is_bots_fault: false }
    }

    fn of_spawn(error: io::Error) -> Self {
        let mut cause = format!("the arbiter cannot launch it: {error}");
        if shim::is_exhaustion(&error) {
            cause += &format!(": {}", shim::EXHAUSTED);
        }
        // Its command and its variables are all that a bot has a say in so far.
        let is_bots_fault =
            matches!(error.kind(), ErrorKind::ArgumentListTooLong | ErrorKind::InvalidInput);
        Self { cause, output_tail: String::new(), is_bots_fault }
    }
}

/// A bot with as many processes as it needs seats in one game, or was asked to have.
#[derive(Debug)]
pub(super) struct Launched {
    bot: Arc<BotSettings>,
    command: Command,
    launcher: Arc<Launcher>,
    log: Arc<Mutex<Log>>,
    /// By process: its link while it is up.
    links: Mutex<Vec<Option<Arc<Link>>>>,
    given_up: Mutex<Option<StartError>>,
    /// Ends its processes. The launcher's does too.
    stop: CancellationToken,
    /// For a bot that is never started again: cancelled when its process is gone.
    ended: Option<CancellationToken>,
    on_demand: Option<OnDemand>,
}

/// What is put off until a game needs the bot.
#[derive(Debug)]
struct OnDemand {
    built: OnceCell<Started>,
    processes: usize,
}

type Started = Result<(), StartError>;

/// Starts a process for each of the bot's seats, or more if asked, and waits for their hellos.
/// Under a format that starts bots on demand, that is left to its first game.
pub(super) async fn start(lobby: &Lobby, bot: &BotSettings, seats: usize) -> Result<Arc<Launched>> {
    let launcher = lobby.port().await?.launcher.clone();
    let command = bot.command(&launcher.shim).context("it has no command")?;
    let log = Log::new(&launcher.logs, &bot.name);
    let launched = Launched::new(launcher, Arc::new(bot.clone()), command, log);
    let processes = lobby.settings.launching.processes;
    if format::of(&lobby.settings).policy().starts_on_demand {
        let on_demand = Some(OnDemand { built: OnceCell::new(), processes });
        return Ok(Arc::new(Launched { on_demand, ..launched }));
    }
    Ok(launched.start_processes(seats.max(processes)).await?)
}

impl Player for Launched {
    fn room(self: Arc<Self>, seats: usize) -> Room {
        let given_up = self.given_up.lock().clone();
        match given_up {
            None => room_in(&self.links(seats), seats),
            Some(StartError { cause, is_bots_fault: true, .. }) => {
                Room::Missing(Absence::Failed, format!("it keeps failing to start: {cause}"))
            }
            Some(StartError { cause, .. }) => {
                Room::Exhausted(format!("{} could not be started again: {cause}", self.bot.name))
            }
        }
    }

    fn sit(
        self: Arc<Self>,
        seats: &[Seat],
        inbox: &Arc<GameInbox>,
    ) -> Option<Vec<Box<dyn Occupant>>> {
        sit_on(&self.links(seats.len()), seats, inbox, |occupant| {
            occupant.params.clone_from(&self.command.params);
            occupant.log = Some(self.log.clone());
        })
    }

    fn house_bot(&self) -> Option<HouseBot> {
        self.bot.kind.house_bot()
    }

    /// Starts processes until `seats` of them have room for a game, or are about to.
    fn make_room(self: Arc<Self>, seats: usize) -> Result<()> {
        let links = self.links.lock().clone();
        let busy = links.iter().flatten().filter(|link| link.load().is_none()).count();
        let wanted = links.len().max(busy + seats);
        ensure!(
            wanted <= MAX_PROCESSES,
            "{} would need over {MAX_PROCESSES} processes for so many games",
            self.bot.name
        );
        self.links(wanted);
        Ok(())
    }

    fn chooses_defence(&self) -> bool {
        self.links.lock().iter().flatten().any(|link| link.chooses_defence())
    }

    fn log(&self) -> Option<PathBuf> {
        Some(self.launcher.logs.join(log_file_name(&self.bot.name)))
    }
}

impl Launched {
    /// Starts one process, which is not replaced if it dies, and which ends at `stop`.
    pub(super) async fn start_once(
        launcher: Arc<Launcher>,
        bot: Arc<BotSettings>,
        command: Command,
        log: Log,
        stop: CancellationToken,
    ) -> Result<Arc<Self>, StartError> {
        let ended = Some(CancellationToken::new());
        Self { stop, ended, ..Self::new(launcher, bot, command, log) }.start_processes(1).await
    }

    /// Waits until the process of a bot that was started once is gone.
    pub(super) async fn wait_until_ended(&self) {
        if let Some(ended) = &self.ended {
            ended.cancelled().await;
        }
    }

    fn new(launcher: Arc<Launcher>, bot: Arc<BotSettings>, command: Command, log: Log) -> Self {
        Self {
            bot,
            command,
            stop: launcher.stop.child_token(),
            launcher,
            log: Arc::new(Mutex::new(log)),
            links: Mutex::default(),
            given_up: Mutex::default(),
            ended: None,
            on_demand: None,
        }
    }

    async fn start_processes(self, processes: usize) -> Result<Arc<Self>, StartError> {
        let bot = Arc::new(self);
        let first_starts: Vec<_> = (0..processes).map(|_| bot.add_process(true)).collect();
        for started in first_starts {
            started.await.unwrap_or(Ok(()))?;
        }
        Ok(bot)
    }

    /// The links of its processes that are up. It starts more processes until it has `wanted`.
    fn links(self: &Arc<Self>, wanted: usize) -> Vec<Arc<Link>> {
        let wanted = wanted.max(self.on_demand.as_ref().map_or(0, |it| it.processes));
        while self.links.lock().len() < wanted {
            drop(self.add_process(false));
        }
        self.links.lock().iter().flatten().cloned().collect()
    }

    fn add_process(self: &Arc<Self>, must_start_at_once: bool) -> oneshot::Receiver<Started> {
        let (report, started) = oneshot::channel();
        let mut links = self.links.lock();
        let supervisor = self.clone().supervise(links.len(), must_start_at_once.then_some(report));
        links.push(None);
        self.launcher.supervisors.spawn(supervisor);
        started
    }

    async fn supervise(
        self: Arc<Self>,
        index: usize,
        mut first_start: Option<oneshot::Sender<Started>>,
    ) {
        let mut failures = 0;
        let _ended = self.ended.clone().map(CancellationToken::drop_guard);
        while !self.stop.is_cancelled() {
            let ran = self.run_process(index, &mut first_start).await;
            self.links.lock()[index] = None;
            if self.ended.is_some() {
                self.stop.cancel();
            }
            let Err(error) = ran else {
                failures = 0;
                continue;
            };
            failures += 1;
            if let Some(report) = first_start.take() {
                let _ = report.send(Err(error));
                return;
            }
            tracing::debug!(bot = self.bot.name, "failed to start: {error}");
            if failures >= START_ATTEMPTS {
                self.given_up.lock().get_or_insert(error);
                return self.launcher.registry.notify_capacity_changed();
            }
        }
    }

    /// Runs one process to its end. That is an error if it never got as far as a game.
    async fn run_process(
        &self,
        index: usize,
        first_start: &mut Option<oneshot::Sender<Started>>,
    ) -> Started {
        let launcher = &self.launcher;
        if let Some(OnDemand { built, .. }) = &self.on_demand {
            let building = built.get_or_init(|| self.build());
            self.stop.run_until_cancelled(building).await.cloned().unwrap_or(Ok(()))?;
        }
        let Some(permit) = self.stop.run_until_cancelled(launcher.starting.acquire()).await else {
            return Ok(());
        };
        if first_start.is_none() {
            self.check_code().await?;
        }
        let installation = Installation::now();
        let options = LinkOptions {
            name: self.bot.name.clone(),
            parallel: launcher.parallel,
            grace: None,
            host: None,
        };
        let (token, link) = launcher.registry.issue(options);

        let mut process = self.spawn(&token, &link).map_err(StartError::of_spawn)?;

        let hello = tokio::select! {
            biased;
            hello = link.wait_for_hello() => hello.map_err(|fault| fault.detail),
            status = process.exit() => {
                let silent = || format!("{} before it said hello", describe(status));
                Err(link.fault().map_or_else(silent, |fault| fault.detail))
            }
            () = launcher.registry.clock().sleep(launcher.startup) => {
                let limit = launcher.startup.as_secs_f64();
                Err(format!("it did not say hello within the start-up limit of {limit} s (--startup)"))
            }
            () = self.stop.cancelled() => Err("the arbiter is stopping".into()),
        };
        drop(permit);
        let cause = match hello {
            Ok(()) => {
                let cpu = process.id_and_cores().and_then(|(id, cores)| Cpu::of(id, cores));
                let sharing = link.share_cores(&launcher.registry.cores, cpu);
                self.links.lock()[index] = Some(link.clone());
                if let Some(report) = first_start.take() {
                    let _ = report.send(Ok(()));
                }
                launcher.registry.notify_capacity_changed();
                self.wait_for_end(&link, &mut process, sharing).await
            }
            Err(cause) => cause,
        };

        let cause = process.memory_kill().unwrap_or(cause);
        let Remains { output_tail, has_started } = process.kill().await;
        let excerpt = end_of_last_line(&output_tail);
        let detail = if excerpt.is_empty() {
            cause.clone()
        } else {
            format!("{cause}; its last line: {excerpt}")
        };
        link.close(CloseReason::Done, Fault::new(FaultKind::Crash, detail));
        if link.games_so_far() > 0 || self.stop.is_cancelled() {
            return Ok(());
        }
        if !has_started {
            let cause = format!("the arbiter cannot launch it: {cause}: {output_tail}");
            return Err(StartError::blameless(cause, String::new()));
        }
        if let Err(error) = installation.check_unchanged() {
            return Err(StartError::blameless(error.to_string(), output_tail));
        }
        // It was there when the bot was built.
        if let Err(missing) = self.command.program() {
            return Err(StartError::blameless(missing, output_tail));
        }
        Err(StartError { cause, output_tail, is_bots_fault: true })
    }

    fn spawn(&self, token: &str, link: &Arc<Link>) -> io::Result<Process> {
        let Self { bot, command, launcher, log, .. } = self;
        let mut shim = Shim::new(&launcher.shim, command);
        let covering = launcher.sandbox.as_ref().filter(|(sandbox, _)| sandbox.covers(bot));
        let mut guard = None;
        if let Some((sandbox, connections)) = covering {
            guard = Some(sandbox.confine(shim.command(), command.job(), token, connections)?);
        } else {
            shim.unconfined(command, bot.kind.program());
            launcher.set_environment(shim.command(), command, token);
        }
        let mut process =
            shim.spawn(Some(log.clone()), launcher.echo.then(|| link.name()), guard)?;
        process.relay(|stdin, stdout| stdio::relay(link.clone(), stdin, stdout));
        Ok(process)
    }

    /// It was built when it was entered, so a failure now is not of its own making.
    async fn build(&self) -> Started {
        let bot = self.bot.clone();
        let launcher = self.launcher.clone();
        let built = tokio::task::spawn_blocking(move || {
            let sandbox = launcher.sandbox.as_ref().map(|(sandbox, _)| sandbox);
            bot.verify(sandbox.filter(|sandbox| sandbox.covers(&bot)))
        });
        built.await.map_err(anyhow::Error::from).flatten().map_err(|error| {
            let name = shell_words::quote(&self.bot.name);
            let cause = format!("{error:#}\nMend that, or go on with --withdraw {name}");
            StartError::blameless(cause, String::new())
        })
    }

    /// A process that starts later must be the same program as the first.
    async fn check_code(&self) -> Started {
        let bot = self.bot.clone();
        let checked = tokio::task::spawn_blocking(move || bot.check_running_code()).await;
        let checked = checked.map_err(anyhow::Error::from).flatten();
        checked.map_err(|error| StartError::blameless(format!("{error:#}"), String::new()))
    }

    /// Waits until the process is of no more use, and says what became of it.
    async fn wait_for_end(
        &self,
        link: &Link,
        process: &mut Process,
        sharing: impl Future<Output = Infallible>,
    ) -> String {
        let is_dismissed = tokio::select! {
            biased;
            () = link.retired() => true,
            () = self.stop.cancelled() => {
                link.dismiss();
                true
            }
            status = process.exit() => return describe(status),
            () = link.disconnected() => false,
            never = sharing => match never {},
        };
        if let Some(fault) = link.fault() {
            return fault.detail;
        }
        let exit = async {
            if !(self.command.stdio && is_dismissed) {
                return Some(process.exit().await);
            }
            // Nothing tells such a bot that its stream has ended, but for being killed.
            link.disconnected().await;
            timeout(EXIT_TIMEOUT / 10, process.exit()).await.ok()
        };
        let is_sandboxed =
            self.launcher.sandbox.as_ref().is_some_and(|(it, _)| it.covers(&self.bot));
        let may_save = self.stop.is_cancelled() && !is_sandboxed && !self.command.stdio;
        match timeout(if may_save { LAST_EXIT_TIMEOUT } else { EXIT_TIMEOUT }, exit).await {
            Ok(Some(status)) => describe(status),
            Err(_) if may_save => {
                let cause = format!("it had not exited {LAST_EXIT_TIMEOUT:?} after its last game");
                tracing::warn!("{} is killed, since {cause}", self.bot.name);
                cause
            }
            _ => "it closed its stream".into(),
        }
    }
}

fn end_of_last_line(output: &str) -> String {
    let line = output.lines().last().unwrap_or_default();
    let excess = line.chars().count().saturating_sub(FAULT_EXCERPT_CHARS);
    line.chars().skip(excess).collect()
}
