//! Starting a run's bots, whatever kind each is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::bot_port::{BotPort, PortOptions, busy_process_limit};
use super::entrants::{DaemonContext, Entrants, ReservedEntrants};
use crate::agents::{Ledger, Model, Planner};
use crate::bots::{Launched, LinkRegistry, Player, Roster};
use crate::config::{BotKind, Settings};
use crate::cores::cores;
use crate::store::{EntryId, Withdrawals};
use crate::web::LiveGames;

/// A process takes two pipes, a handle, a socket and a log, and a few more while it starts.
const FILES_PER_PROCESS: u64 = 6;
/// A listener, and the spare connections that it accepts.
const FILES_PER_SANDBOX: u64 = 3;
const OTHER_FILES: u64 = 48;
/// Few enough for a provider's rate limit, and for a budget to go on games that get finished.
const GAMES_AT_ONCE_WITH_MODELS: usize = 8;

/// How bots reach a run.
pub(crate) enum Network {
    /// Through a port of the run's own: at `listen`, or any that is free on loopback. With `echo`,
    /// what they print is shown on the terminal.
    Own { listen: Option<String>, echo: bool },
    /// Remote bots are the daemon's entrants. Launched ones get a port on loopback, which needs
    /// no certificate.
    Daemon(DaemonContext),
}

pub(crate) struct BotHost {
    registry: Arc<LinkRegistry>,
    live: LiveGames,
    logs: PathBuf,
    ledger: Arc<Ledger>,
    /// `None` in a daemon's run that launches nothing.
    port: Option<BotPort>,
    /// `Some` in a daemon's run.
    entrants: Option<ReservedEntrants>,
}

impl BotHost {
    pub(super) async fn open(settings: &Settings, network: Network, logs: PathBuf) -> Result<Self> {
        let has_seats = matches!(network, Network::Own { .. });
        let port_options =
            |address, echo| PortOptions { address, logs: logs.clone(), echo, has_seats };
        let (registry, live, port_options, entrants) = match network {
            Network::Own { listen, echo } => {
                (LinkRegistry::new(), LiveGames::default(), Some(port_options(listen, echo)), None)
            }
            Network::Daemon(daemon) => (
                daemon.registry.clone(),
                daemon.live.clone(),
                (process_count(settings) > 0).then(|| port_options(None, false)),
                Some(ReservedEntrants::reserve(daemon, settings)?),
            ),
        };
        let mut port = None;
        if let Some(options) = port_options {
            raise_file_limit(settings)?;
            port = Some(BotPort::open(settings, &registry, &live, options).await?);
        }
        Ok(Self { registry, live, logs, ledger: Arc::new(Ledger::new(settings)), port, entrants })
    }

    pub(super) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub(crate) fn registry(&self) -> &Arc<LinkRegistry> {
        &self.registry
    }

    pub(super) fn live_games(&self) -> &LiveGames {
        &self.live
    }

    pub(super) fn logs(&self) -> &Path {
        &self.logs
    }

    pub(crate) fn port(&self) -> Result<&BotPort> {
        self.port.as_ref().context("the run has no port for bots")
    }

    pub(super) fn entrants(&self) -> Result<&Entrants> {
        self.entrants.as_ref().map(ReservedEntrants::all).context("only a daemon has entrants")
    }

    /// Starts every bot that is not withdrawn, and waits until all have said hello.
    pub(crate) async fn start_bots(
        &self,
        settings: &Settings,
        withdrawn: &Withdrawals,
    ) -> Result<Roster> {
        if let Some(entrants) = &self.entrants {
            entrants.wait_for_entrants(&settings.launching).await;
        }
        let starts = settings.entries().map(async |(entry, bot)| {
            let player = match withdrawn.get(&entry) {
                Some(reason) => Player::Withdrawn(reason.clone()),
                None => self
                    .start_bot(settings, entry, withdrawn.len())
                    .await
                    .with_context(|| format!("bot {} could not be started", bot.name))?,
            };
            anyhow::Ok((bot.id(), player))
        });
        Ok(Roster::new(try_join_all(starts).await?))
    }

    /// `withdrawn` counts the other bots that are, since this one may then have more seats.
    pub(super) async fn start_bot(
        &self,
        settings: &Settings,
        entry: EntryId,
        withdrawn: usize,
    ) -> Result<Player> {
        let bot = &settings.bots[entry.index()];
        Ok(match (&bot.kind, &self.entrants) {
            (BotKind::House(kind), _) => Player::House(kind.parse().map_err(anyhow::Error::msg)?),
            (BotKind::Remote, Some(entrants)) => {
                Player::Remote(vec![entrants.link(&bot.name)?; settings.seats])
            }
            (BotKind::Remote, None) => {
                let port = self.port()?;
                let is_limited = settings.launching.startup.is_some();
                let seats = 0..settings.seats_without(entry, withdrawn);
                let links = seats.map(|_| port.invite_remote(&bot.name, is_limited));
                Player::Remote(try_join_all(links).await?)
            }
            (BotKind::Model(model), _) => {
                let model = Model::new(&bot.name, model, self.ledger.clone())?;
                Player::Model(Planner::Model(Arc::new(model)))
            }
            (BotKind::Agent { caller }, _) => {
                let caller = caller.0.clone().context("only `arbiter mcp` has one")?;
                Player::Model(Planner::Agent(caller))
            }
            (BotKind::Hosted { version }, _) => {
                let hosted = self
                    .entrants()?
                    .hosted_bots()
                    .context("it is a submission, which needs `serve --sandbox`")?;
                Player::Hosted(tokio::task::block_in_place(|| hosted.bot(&bot.name, version))?)
            }
            (BotKind::Human, _) => {
                let port = self.port()?;
                let links = (0..settings.seats_of(entry)).map(|_| port.invite_human(&bot.name));
                Player::Remote(links.collect::<Result<_>>()?)
            }
            (BotKind::HouseProcess(_) | BotKind::Program(_), _) => {
                let launcher = self.port()?.launcher.clone();
                let command = bot.command(&launcher.shim).context("it has no command")?;
                let processes = processes_of(settings, entry);
                Player::Launched(
                    Launched::start(launcher, Arc::new(bot.clone()), command, processes).await?,
                )
            }
        })
    }

    /// Does `work`. Meanwhile, time in which all of a daemon's entrants are away counts against
    /// none of them.
    pub(super) async fn excusing_outages<T>(
        &self,
        roster: &Roster,
        work: impl Future<Output = T>,
    ) -> T {
        let Some(entrants) = &self.entrants else { return work.await };
        tokio::select! {
            done = work => done,
            never = entrants.excuse_outages(roster) => match never {},
        }
    }

    pub(crate) async fn close(self) {
        if let Some(port) = self.port {
            port.close().await;
        }
    }
}

/// Games at once, unless the organiser says. Clocks run on wall time, so many processes must not
/// all think together on few cores.
pub(super) fn default_concurrency(settings: &Settings) -> usize {
    if settings.has_models() {
        return GAMES_AT_ONCE_WITH_MODELS;
    }
    let only_house = settings.bots.iter().all(|bot| matches!(bot.kind, BotKind::House(_)));
    let has_hosted = settings.bots.iter().any(|bot| matches!(bot.kind, BotKind::Hosted { .. }));
    if only_house || has_hosted || process_count(settings) > busy_process_limit() {
        2 * cores()
    } else {
        512
    }
}

fn processes_of(settings: &Settings, entry: EntryId) -> usize {
    match settings.bots[entry.index()].kind {
        BotKind::Program(_) | BotKind::HouseProcess(_) => {
            settings.seats_of(entry).max(settings.launching.processes)
        }
        _ => 0,
    }
}

fn process_count(settings: &Settings) -> usize {
    settings.entries().map(|(entry, _)| processes_of(settings, entry)).sum()
}

/// Raises the limit on open files as far as is needed, or says that it is too low. Running out
/// in mid-game would look like a bot's fault.
fn raise_file_limit(settings: &Settings) -> Result<()> {
    let per_sandbox = if settings.launching.sandbox.is_some() { FILES_PER_SANDBOX } else { 0 };
    let needed = OTHER_FILES + (FILES_PER_PROCESS + per_sandbox) * process_count(settings) as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let hard_limit = maximum.unwrap_or(u64::MAX);
    ensure!(
        needed <= hard_limit,
        "these bots need {needed} open files, and the limit (`ulimit -n`) is {hard_limit}"
    );
    if current.is_some_and(|current| current < 2 * needed) {
        let raised = Rlimit { current: Some(hard_limit.min(2 * needed)), maximum };
        setrlimit(Resource::Nofile, raised)
            .context("cannot raise the limit on open files (`ulimit -n`)")?;
    }
    Ok(())
}
