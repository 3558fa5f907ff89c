//! The port that a run's bots dial, and the processes, people and remote bots behind it.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::seat_links::SeatLinks;
use crate::cores::cores;
use crate::link::service::PlayService;
use crate::link::{Link, LinkOptions, LinkRegistry};
use crate::process::sandbox::Sandbox;
use crate::process::socket::{BotSocket, ConnectionSender};
use crate::process::{RuntimeDir, arbiter_program};
use crate::seat::Launcher;
use crate::spec::{Invitation, Settings};
use crate::token;
use crate::web::{Feed, Hosts, Humans, LiveGames, listen, local_address, serve};

/// How long remote bots get to read their last messages.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Port {
    pub launcher: Arc<Launcher>,
    pub feed: Feed,
    humans: Humans,
    seat_links: SeatLinks,

    /// The links of bots that were not launched, which are told when the port closes.
    remotes: Mutex<Vec<Arc<Link>>>,
    server: JoinHandle<Result<()>>,
    closing: CancellationToken,
}

#[derive(Clone)]
pub(super) struct PortOptions {
    /// With `None`, a free port on loopback.
    pub address: Option<String>,
    pub logs: PathBuf,
    /// Whether what bots print is shown on the terminal as well as kept in `logs`.
    pub echo: bool,
    /// Whether the addresses and tokens that it gives out are to work again on a resume.
    pub keeps_links: bool,
}

impl Port {
    pub(super) async fn open(
        settings: &Settings,
        registry: &Arc<LinkRegistry>,
        live: &LiveGames,
        options: &PortOptions,
    ) -> Result<Self> {
        let PortOptions { address, logs, echo, keeps_links } = options.clone();
        let keep_in = logs.parent().filter(|_| keeps_links);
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
        let senders = play.serve_locally();
        let socket = open_socket(&senders.frames, sandbox.as_ref()).inspect_err(|error| {
            tracing::warn!("bots get no ARBITER_SOCKET, so set TMPDIR to a folder for it: {error}");
        });
        let launcher = Arc::new(Launcher {
            registry: registry.clone(),
            address: bound.to_string(),
            socket: socket.ok(),
            shim: arbiter_program()?.to_owned(),
            sandbox: sandbox.map(|sandbox| (sandbox, senders)),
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
        let serving = serve(listener, routes, settings.longest_move(), closing.clone());
        let server = tokio::spawn(serving);

        Ok(Self { launcher, feed, humans, seat_links, remotes: Mutex::default(), server, closing })
    }

    /// A link for a program that is started elsewhere, and what it must dial in with.
    pub(crate) fn add_remote(&self, options: LinkOptions) -> (Invitation, Arc<Link>) {
        let token = self.seat_links.next_token(&options.name);
        let link = self.launcher.registry.register(token::hash(&token), options);
        self.remotes.lock().push(link.clone());
        (Invitation { address: self.launcher.address.clone(), token }, link)
    }

    /// A link for a person, and the address of the page behind it.
    pub(super) fn add_person(&self, name: &str) -> Result<(String, Arc<Link>)> {
        let token = self.seat_links.next_token(name);
        let link = self.humans.admit(name, &token, &self.launcher.registry)?;
        self.remotes.lock().push(link.clone());
        Ok((format!("http://{}/#/seat/{token}", self.launcher.address), link))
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

fn open_socket(
    sender: &ConnectionSender,
    sandbox: Option<&Sandbox>,
) -> io::Result<(BotSocket, Arc<RuntimeDir>)> {
    let folder = match sandbox {
        Some(sandbox) => sandbox.runtime_dir.clone(),
        None => Arc::new(RuntimeDir::new()?),
    };
    Ok((BotSocket::open(folder.new_socket(), sender, Semaphore::MAX_PERMITS)?, folder))
}

/// How many processes can be busy at once without using up one another's time.
pub(super) fn busy_process_limit() -> usize {
    (4 * cores()).max(8)
}
