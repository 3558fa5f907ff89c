//! The port that a run's bots dial, and the processes, people and remote bots behind it.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::seat_links::SeatLinks;
use crate::bots::sandbox::Sandbox;
use crate::bots::service::{PlayService, sandboxed};
use crate::bots::{Launcher, Link, LinkOptions, LinkRegistry, arbiter_program};
use crate::config::{BotKind, Invitation, Settings};
use crate::cores::cores;
use crate::token;
use crate::web::{Feed, Hosts, Humans, LiveGames, listen, local_address, open_browser, serve};

/// How long remote bots get to read their last messages.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct BotPort {
    pub launcher: Arc<Launcher>,
    pub feed: Feed,
    humans: Humans,
    seat_links: SeatLinks,
    /// The most that a remote bot is refunded for a round trip.
    lag: Duration,
    /// The links of bots that were not launched, which are told when the port closes.
    remotes: Mutex<Vec<Arc<Link>>>,
    server: JoinHandle<Result<()>>,
    closing: CancellationToken,
}

pub(super) struct PortOptions {
    /// With `None`, a free port on loopback.
    pub address: Option<String>,
    pub logs: PathBuf,
    /// Whether what bots print is shown on the terminal as well as kept in `logs`.
    pub echo: bool,
    /// Whether people's and remote bots' seats are reached through it.
    pub has_seats: bool,
}

impl BotPort {
    pub(super) async fn open(
        settings: &Settings,
        registry: &Arc<LinkRegistry>,
        live: &LiveGames,
        PortOptions { address, logs, echo, has_seats }: PortOptions,
    ) -> Result<Self> {
        let dials_in =
            settings.bots.iter().any(|bot| matches!(bot.kind, BotKind::Human | BotKind::Remote));
        let keep_in = logs.parent().filter(|_| has_seats && dials_in && settings.is_journaled());
        let mut seat_links = SeatLinks::open(keep_in);
        let listener = match &address {
            Some(address) => listen(address).await?,
            None => match listen(&format!("127.0.0.1:{}", seat_links.port)).await {
                Ok(listener) => listener,
                Err(_) => listen("127.0.0.1:0").await?,
            },
        };
        if let Some(results) = keep_in {
            seat_links.port = listener.local_addr()?.port();
            seat_links.keep(results)?;
        }
        let bound = local_address(&listener)?;
        let startup = settings.launching.startup();
        let play = PlayService { registry: registry.clone(), hello_limit: startup * 2 };
        // The logs are in the results folder, which bots must not read.
        let sandbox = Sandbox::for_bots(settings, logs.parent())?;
        let launcher = Arc::new(Launcher {
            registry: registry.clone(),
            address: bound.to_string(),
            shim: arbiter_program()?.to_owned(),
            sandbox: sandbox.map(|sandbox| (sandbox, sandboxed::open(play.clone()))),
            logs,
            startup,
            parallel: settings.launching.parallel,
            echo,
            starting: Semaphore::new(busy_process_limit()),
            stop: CancellationToken::new(),
            supervisors: TaskTracker::new(),
        });

        let feed = Feed::new(bound, live.clone());
        let humans = Humans::default();
        let hosts = Hosts::own(&address.unwrap_or_default(), listener.local_addr()?.ip());
        let routes = play.routes().merge(feed.routes()).merge(humans.routes(hosts));
        let closing = CancellationToken::new();
        let serving = serve(listener, routes, settings.longest_move()?, closing.clone());
        let server = tokio::spawn(serving);
        let lag = settings.launching.lag();
        Ok(Self {
            launcher,
            feed,
            humans,
            seat_links,
            lag,
            remotes: Mutex::default(),
            server,
            closing,
        })
    }

    /// A link for a program that is started elsewhere, and what it must dial in with.
    pub(crate) fn add_remote(&self, options: LinkOptions) -> (Invitation, Arc<Link>) {
        let token = self.seat_links.next_token(&options.name);
        let link = self.launcher.registry.register(token::hash(&token), options);
        self.remotes.lock().push(link.clone());
        (Invitation { address: self.launcher.address.clone(), token }, link)
    }

    /// Asks the user to start a bot, and waits for it: without a limit, unless `is_limited`.
    pub(super) async fn invite_remote(&self, name: &str, is_limited: bool) -> Result<Arc<Link>> {
        let Launcher { startup, parallel, registry, .. } = &*self.launcher;
        let options = LinkOptions {
            name: name.into(),
            parallel: *parallel,
            grace: Some(*startup),
            host: None,
        };
        let (Invitation { address, token }, link) = self.add_remote(options);
        link.refund_lag(self.lag);
        // Not through the log, where no token belongs.
        eprintln!(
            "Waiting for {name} to dial in. Start it with:\n  ARBITER_ADDRESS={address} ARBITER_TOKEN={token}"
        );
        tokio::select! {
            _ = link.wait_for_hello() => Ok(link),
            () = registry.clock().sleep(*startup), if is_limited => {
                let limit = startup.as_secs_f64();
                Err(anyhow!("it did not dial in within the start-up limit of {limit} s (--startup)"))
            }
        }
    }

    pub(super) fn invite_human(&self, name: &str) -> Result<Arc<Link>> {
        let token = self.seat_links.next_token(name);
        let link = self.humans.admit(name, &token, &self.launcher.registry)?;
        self.remotes.lock().push(link.clone());
        let url = format!("http://{}/#/seat/{token}", self.launcher.address);
        eprintln!("Take the seat of {name} at:\n  {url}");
        if std::io::stderr().is_terminal() {
            open_browser(&url);
        }
        Ok(link)
    }

    /// Tells the bots that there are no more games, and ends those that were launched.
    pub(super) async fn close(self) {
        let remotes = self.remotes.into_inner();
        for link in &remotes {
            link.dismiss();
        }
        let disconnected = join_all(remotes.iter().map(|link| link.disconnected()));
        let _ = tokio::join!(self.launcher.shut_down(), timeout(CLOSE_TIMEOUT, disconnected));
        self.humans.wait_until_pages_updated().await;
        self.closing.cancel();
        let _ = timeout(CLOSE_TIMEOUT, self.server).await;
    }
}

/// How many processes can be busy at once without using up one another's time.
pub(super) fn busy_process_limit() -> usize {
    (4 * cores()).max(8)
}
