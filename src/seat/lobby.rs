//! Starting a run's bots, whatever kind each is.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::OnceCell;

use super::port::{Port, PortOptions, busy_process_limit};
use super::{Player, Roster, Withdrawn};
use crate::cores::cores;
use crate::format;
use crate::link::LinkRegistry;
use crate::model::Ledger;
use crate::process::GameOutput;
use crate::spec::Settings;
use crate::store::{EntryId, Withdrawals};
use crate::web::LiveGames;

/// A process takes two pipes, a handle, two for its socket and a log, and more while it starts.
const FILES_PER_PROCESS: u64 = 7;
/// Two listeners, and the spare connections that they accept.
const FILES_PER_SANDBOX: u64 = 5;
const OTHER_FILES: u64 = 48;
/// Few enough for a provider's rate limit, and for a budget to go on games that get finished.
const GAMES_AT_ONCE_WITH_MODELS: usize = 8;
/// Enough for the game's process to get its requests in batches. Each game holds its whole replay.
const OUTSIDE_GAMES_AT_ONCE: usize = 64;
/// How many bots a run is expected to start, if it starts only those that it needs.
const BOTS_ON_DEMAND: usize = 8;

/// The players that a run brings with it, and that need no starting.
pub(crate) type Players = HashMap<EntryId, Arc<dyn Player>>;

/// What the bots of one run share.
pub(crate) struct Lobby {
    pub settings: Settings,
    pub registry: Arc<LinkRegistry>,
    pub live: LiveGames,
    pub ledger: Arc<Ledger>,
    port_options: PortOptions,
    port: OnceCell<Port>,
}

impl Lobby {
    /// With a port of its own: at `address`, or any that is free on loopback. With `echo`, what
    /// bots print is shown on the terminal as well as kept in `logs`.
    pub(crate) async fn open(
        settings: Settings,
        logs: PathBuf,
        address: Option<String>,
        echo: bool,
    ) -> Result<Self> {
        let invites = settings.bots.iter().any(|bot| bot.kind.is_invited());
        let keeps_links = invites && settings.is_journaled();
        let mut lobby =
            Self::within(settings, logs.clone(), LinkRegistry::new(), LiveGames::default());
        lobby.port_options = PortOptions { address, logs, echo, keeps_links };
        lobby.port().await?;
        Ok(lobby)
    }

    /// For one of a daemon's runs. If it launches bots, they get a port on loopback, which needs no
    /// certificate.
    pub(crate) fn within(
        settings: Settings,
        logs: PathBuf,
        registry: Arc<LinkRegistry>,
        live: LiveGames,
    ) -> Self {
        let ledger = Arc::new(Ledger::new(&settings));
        let port_options = PortOptions { address: None, logs, echo: false, keeps_links: false };
        Self { settings, registry, live, ledger, port_options, port: OnceCell::new() }
    }

    pub(crate) fn game_output(&self) -> GameOutput {
        let mut output = GameOutput::in_logs(&self.settings, &self.port_options.logs);
        output.echo = self.port_options.echo;
        output
    }

    pub(crate) async fn port(&self) -> Result<&Port> {
        let opening = async || {
            raise_file_limit(&self.settings)?;
            Port::open(&self.settings, &self.registry, &self.live, &self.port_options).await
        };
        self.port.get_or_try_init(opening).await
    }

    /// Starts every bot that is neither `withdrawn` nor `ready`, and waits until all can play.
    pub(crate) async fn start_bots(
        &self,
        withdrawn: &Withdrawals,
        ready: &Players,
    ) -> Result<Roster> {
        let policy = format::of(&self.settings).policy();
        let starts = self.settings.entries().map(async |(entry, bot)| {
            let player = if let Some(reason) = withdrawn.get(&entry) {
                Arc::new(Withdrawn(reason.clone()))
            } else if let Some(player) = ready.get(&entry) {
                player.clone()
            } else {
                let seats = policy.seats_of(&self.settings, entry, withdrawn.len());
                let started = super::start(self, bot, seats).await;
                started.with_context(|| format!("bot {} could not be started", bot.name))?
            };
            anyhow::Ok((bot.id(), player))
        });
        Ok(Roster(try_join_all(starts).await?))
    }

    /// Games at once, unless the organiser says. Clocks run on wall time, so many processes must
    /// not all think together on few cores.
    pub(crate) fn default_concurrency(&self) -> usize {
        if self.settings.has_models() {
            return GAMES_AT_ONCE_WITH_MODELS;
        }
        let bots = &self.settings.bots;
        let are_built_in = bots.iter().all(|bot| bot.kind.is_built_in());
        let has_submissions = bots.iter().any(|bot| bot.kind.submission().is_some());
        let is_crowded = process_count(&self.settings) > busy_process_limit();
        let rulebook = &self.settings.rulebook;
        if has_submissions || is_crowded || rulebook.needs_process_for_each_game() {
            2 * cores()
        } else if rulebook.is_outside() {
            OUTSIDE_GAMES_AT_ONCE
        } else if are_built_in {
            2 * cores()
        } else {
            512
        }
    }

    pub(crate) async fn close(self) {
        if let Some(port) = self.port.into_inner() {
            port.close().await;
        }
    }
}

fn process_count(settings: &Settings) -> usize {
    let policy = format::of(settings).policy();
    let launched = settings.entries().filter(|(_, bot)| bot.kind.is_launched());
    let seats = launched.map(|(entry, _)| policy.seats_of(settings, entry, 0));
    let started = if policy.starts_on_demand { BOTS_ON_DEMAND } else { usize::MAX };
    seats.take(started).map(|seats| seats.max(settings.launching.processes)).sum()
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
