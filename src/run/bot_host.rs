//! A place for one command's games: a port for bots to dial, and the bots themselves.

use std::io::IsTerminal;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::future::{join_all, try_join_all};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::bots::sandbox::Sandbox;
use crate::bots::service::{PlayService, sandboxed};
use crate::bots::{Launched, Launcher, Link, LinkOptions, LinkRegistry, Player, Roster};
use crate::config::{BotKind, BotSettings, Settings};
use crate::web::{Feed, Hosts, Humans, listen, local_address, open_browser, serve};

/// A process takes two pipes, a handle, a socket and a log, and a few more while it starts.
const FILES_PER_PROCESS: u64 = 6;
/// A listener, and the spare connections that it lets in.
const FILES_PER_SANDBOX: u64 = 3;
const FILES_BESIDES: u64 = 48;
/// How long remote bots get to read their last messages.
const PARTING: Duration = Duration::from_secs(1);

pub(crate) struct BotHost {
    pub launcher: Arc<Launcher>,
    pub feed: Feed,
    humans: Humans,
    remotes: parking_lot::Mutex<Vec<Arc<Link>>>,
    server: JoinHandle<Result<()>>,
    closing: CancellationToken,
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

impl BotHost {
    /// `echo` shows what bots print on the terminal as well as in `logs`.
    pub(crate) async fn open(
        settings: &Settings,
        address: Option<&str>,
        logs: PathBuf,
        echo: bool,
    ) -> Result<Self> {
        allow_files(settings)?;
        let listener = listen(address.unwrap_or("127.0.0.1:0")).await?;
        let (registry, startup) = (LinkRegistry::new(), settings.launching.startup());
        let play = PlayService { registry: registry.clone(), hello_limit: startup * 2 };
        // The logs lie in the results folder.
        let sandbox = Sandbox::for_bots(&settings, logs.parent())?;
        let launcher = Arc::new(Launcher {
            registry,
            address: local_address(&listener)?.to_string(),
            shim: std::env::current_exe().context("cannot find the arbiter's own program")?,
            sandbox: sandbox.map(|sandbox| (sandbox, sandboxed::open(play.clone()))),
            logs,
            startup,
            parallel: settings.launching.parallel,
            echo,
            starting: Semaphore::new((4 * cores()).max(8)),
            stop: CancellationToken::new(),
            supervisors: TaskTracker::new(),
        });
        let routes = play.routes();
        let (feed, humans) = (Feed::new(local_address(&listener)?), Humans::default());
        let hosts = Hosts::own(address.unwrap_or_default(), listener.local_addr()?.ip());
        let routes = routes.merge(feed.routes()).merge(humans.routes(hosts));
        let closing = CancellationToken::new();
        let server =
            tokio::spawn(serve(listener, routes, settings.longest_move()?, closing.clone()));
        Ok(Self { launcher, feed, humans, remotes: Default::default(), server, closing })
    }

    pub(crate) fn registry(&self) -> &Arc<LinkRegistry> {
        &self.launcher.registry
    }

    /// Starts every bot that is not withdrawn, and waits until all have said hello.
    pub(crate) async fn gather(
        &self,
        settings: &Settings,
        withdrawn: impl Fn(usize) -> Option<String>,
    ) -> Result<Roster> {
        let gone = (0..settings.bots.len()).filter_map(&withdrawn).count();
        let bots = settings.bots.iter().enumerate().map(async |(entry, bot)| {
            let player = match withdrawn(entry) {
                Some(reason) => Ok(Player::Withdrawn(reason)),
                None if bot.kind == BotKind::Remote => {
                    self.invite_all(settings, bot, settings.seats_without(entry, gone)).await
                }
                None => self.bring(settings, entry).await,
            };
            let player =
                player.with_context(|| format!("bot {} could not be started", bot.name))?;
            anyhow::Ok((bot.name.clone(), player))
        });
        Ok(Roster::new(try_join_all(bots).await?))
    }

    pub(crate) async fn bring(&self, settings: &Settings, entry: usize) -> Result<Player> {
        let bot = &settings.bots[entry];
        if let BotKind::House(kind) = &bot.kind {
            return Ok(Player::House(kind.parse().map_err(anyhow::Error::msg)?));
        }
        if bot.kind == BotKind::Human {
            let links = (0..settings.seats_of(entry)).map(|_| self.seat_human(&bot.name));
            return Ok(Player::Remote(links.collect::<Result<_>>()?));
        }
        Ok(match bot.command(&self.launcher.shim) {
            Some(command) => {
                let launched = Launched::start(
                    self.launcher.clone(),
                    bot.name.clone(),
                    command,
                    processes(settings, entry),
                );
                Player::Launched(launched.await?)
            }
            None => self.invite_all(settings, bot, settings.seats_of(entry)).await?,
        })
    }

    async fn invite_all(
        &self,
        settings: &Settings,
        bot: &BotSettings,
        seats: usize,
    ) -> Result<Player> {
        let links = (0..seats).map(|_| self.invite(bot, settings.launching.startup.is_some()));
        Ok(Player::Remote(try_join_all(links).await?))
    }

    /// A person is starting this bot by hand, so there is no limit unless one was asked for.
    async fn invite(&self, bot: &BotSettings, is_limited: bool) -> Result<Arc<Link>> {
        let Launcher { address, startup, parallel, .. } = &*self.launcher;
        let options = LinkOptions {
            name: bot.name.clone(),
            parallel: *parallel,
            grace: Some(*startup),
            host: None,
        };
        let (token, link) = self.registry().issue(options);
        self.keep(link.clone());
        // Not through the log, where no token belongs.
        eprintln!(
            "Waiting for {} to dial in. Start it with:\n  ARBITER_ADDRESS={address} ARBITER_TOKEN={token}",
            bot.name
        );
        tokio::select! {
            _ = link.wait_for_hello() => Ok(link),
            () = self.registry().clock().sleep(*startup), if is_limited => {
                Err(anyhow!("it did not dial in within the start-up limit of {} s (--startup)", startup.as_secs_f64()))
            }
        }
    }

    fn seat_human(&self, name: &str) -> Result<Arc<Link>> {
        let (token, link) = self.humans.admit(name, self.registry())?;
        self.keep(link.clone());
        let url = format!("http://{}/#/seat/{token}", self.launcher.address);
        eprintln!("Take the seat of {name} at:\n  {url}");
        if std::io::stderr().is_terminal() {
            open_browser(&url);
        }
        Ok(link)
    }

    /// Has `link` told when the host closes.
    pub(crate) fn keep(&self, link: Arc<Link>) {
        self.remotes.lock().push(link);
    }

    /// Tells the bots that there are no more games, and ends those that were launched.
    pub(crate) async fn close(self) {
        let remotes = self.remotes.into_inner();
        remotes.iter().for_each(|link| link.dismiss());
        let parted =
            tokio::time::timeout(PARTING, join_all(remotes.iter().map(|link| link.disconnected())));
        let _ = tokio::join!(self.launcher.shut_down(), parted);
        self.humans.parted().await;
        self.closing.cancel();
        let _ = tokio::time::timeout(PARTING, self.server).await;
    }

    pub(crate) fn logs(&self) -> &Path {
        &self.launcher.logs
    }

    /// Games at once, unless the organiser says. Clocks run on wall time, so many processes must
    /// not all think together on few cores.
    pub(crate) fn usual_concurrency(settings: &Settings) -> usize {
        let only_house = settings.bots.iter().all(|bot| matches!(bot.kind, BotKind::House(_)));
        if only_house || all_processes(settings) > (4 * cores()).max(8) { 2 * cores() } else { 512 }
    }
}

fn processes(settings: &Settings, entry: usize) -> usize {
    match settings.bots[entry].kind {
        BotKind::Program(_) | BotKind::HouseProcess(_) => {
            settings.seats_of(entry).max(settings.launching.processes)
        }
        _ => 0,
    }
}

fn all_processes(settings: &Settings) -> usize {
    (0..settings.bots.len()).map(|entry| processes(settings, entry)).sum()
}

/// Raises the limit on open files as far as is needed, or says that it is too low. Running out
/// in mid-game would look like a bot's fault.
fn allow_files(settings: &Settings) -> Result<()> {
    let sandbox = if settings.launching.sandbox.is_some() { FILES_PER_SANDBOX } else { 0 };
    let needed = FILES_BESIDES + (FILES_PER_PROCESS + sandbox) * all_processes(settings) as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let most = maximum.unwrap_or(u64::MAX);
    ensure!(
        needed <= most,
        "these bots need {needed} open files, and the limit (`ulimit -n`) is {most}"
    );
    if current.is_some_and(|current| current < 2 * needed) {
        let raised = Rlimit { current: Some(most.min(2 * needed)), maximum };
        setrlimit(Resource::Nofile, raised)
            .context("cannot raise the limit on open files (`ulimit -n`)")?;
    }
    Ok(())
}
