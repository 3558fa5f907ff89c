//! A daemon's entrants, as its runs use them.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::Daemon;
use crate::link::Link;
use crate::seat::{HostedBot, HostedBots, Players, Remote};
use crate::spec::{BotKind, Launching, Settings};
use crate::store::{Competition, Team, TeamStatus, Withdrawals};

/// How often a tournament checks which of its entrants are connected.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

const DAY: Duration = Duration::from_secs(86_400);

/// A bot that the organiser has let in. Its owner runs it, or submits it.
pub(crate) struct Entrant {
    pub name: String,
    owner: Mutex<String>,
    /// The same through every change of token, so that tournaments can keep it.
    pub link: Arc<Link>,
    pub team: Mutex<Team>,
    /// Its last submission that passed.
    pub hosted: Mutex<Option<Arc<HostedBot>>>,
    /// Its versions that have a rating on the ladder, with when this daemon first rated each.
    pub versions: Mutex<HashMap<String, Option<Instant>>>,
    /// How many running tournaments it is in.
    tournaments: AtomicUsize,
}

/// All of a daemon's entrants, by name.
#[derive(Clone)]
pub(crate) struct Entrants {
    by_name: Arc<Mutex<BTreeMap<String, Arc<Entrant>>>>,
    hosted_bots: Option<Arc<HostedBots>>,
    pub competition: Arc<Mutex<Competition>>,
}

/// The entrants of one tournament. Until this is dropped they are kept off the ladder, where they
/// would never all be free at the same time.
pub(super) struct ReservedEntrants<'a> {
    daemon: &'a Daemon,
    /// Where the run says what it is waiting for. It is empty while the run is not waiting.
    note: &'a watch::Sender<String>,
    reserved: Vec<Arc<Entrant>>,
    remotes: Vec<Arc<Remote>>,
}

impl Entrant {
    pub(crate) fn owner(&self) -> String {
        self.owner.lock().clone()
    }

    pub(crate) fn set_owner(&self, owner: String) {
        *self.owner.lock() = owner;
    }

    /// Whether it may connect with this version, if it may have `limit` new ones in a day.
    pub(crate) fn may_use_version(&self, version: &str, limit: usize) -> bool {
        let versions = self.versions.lock();
        let recent = versions.values().flatten().filter(|rated_at| rated_at.elapsed() < DAY);
        versions.contains_key(version) || recent.count() < limit
    }

    pub(super) fn is_in_tournament(&self) -> bool {
        self.tournaments.load(Ordering::Relaxed) > 0
    }
}

impl Entrants {
    pub(crate) fn new(hosted_bots: Option<Arc<HostedBots>>, competition: Competition) -> Self {
        Self {
            by_name: Arc::default(),
            hosted_bots,
            competition: Arc::new(Mutex::new(competition)),
        }
    }

    /// `None` unless the daemon takes submissions.
    pub(crate) fn hosted_bots(&self) -> Option<&Arc<HostedBots>> {
        self.hosted_bots.as_ref()
    }

    /// Whether a bot on its owner's machine may play. After the freeze only submissions do.
    pub(crate) fn admits_connections(&self) -> bool {
        self.hosted_bots.is_none() || !self.competition.lock().is_frozen()
    }

    pub(crate) fn add(&self, name: String, owner: String, link: Arc<Link>) -> Arc<Entrant> {
        let entrant = Arc::new(Entrant {
            name: name.clone(),
            owner: Mutex::new(owner),
            link,
            team: Mutex::default(),
            hosted: Mutex::default(),
            versions: Mutex::default(),
            tournaments: AtomicUsize::new(0),
        });
        self.by_name.lock().insert(name, entrant.clone());
        entrant
    }

    /// In the order of their names.
    pub(crate) fn all(&self) -> Vec<Arc<Entrant>> {
        self.by_name.lock().values().cloned().collect()
    }

    pub(crate) fn named(&self, name: &str) -> Result<Arc<Entrant>> {
        self.by_name
            .lock()
            .get(name)
            .cloned()
            .with_context(|| format!("there is no entrant {name:?}"))
    }
}

impl<'a> ReservedEntrants<'a> {
    pub(super) fn reserve(
        daemon: &'a Daemon,
        settings: &Settings,
        note: &'a watch::Sender<String>,
    ) -> Result<Self> {
        let mut reserved = Vec::new();
        for bot in settings.bots.iter().filter(|bot| bot.kind == BotKind::Remote) {
            reserved.push(daemon.accounts.entrants.named(&bot.name)?);
        }
        reserved.retain(|entrant| entrant.team.lock().status != TeamStatus::Disqualified);
        for entrant in &reserved {
            entrant.tournaments.fetch_add(1, Ordering::Relaxed);
        }
        Ok(Self { daemon, note, reserved, remotes: Vec::new() })
    }

    /// What plays for each entrant that is not withdrawn: its submission, or else its connection.
    pub(super) fn players(
        &mut self,
        settings: &Settings,
        withdrawn: &Withdrawals,
    ) -> Result<Players> {
        let entrants = &self.daemon.accounts.entrants;
        let mut players = Players::new();
        for (entry, bot) in settings.entries() {
            if !bot.kind.is_entrant() || withdrawn.contains_key(&entry) {
                continue;
            }
            if let Some(version) = bot.kind.submission() {
                let Some(hosted) = entrants.hosted_bots() else { continue };
                let found = tokio::task::block_in_place(|| hosted.bot(&bot.name, version));
                players.insert(
                    entry,
                    found.with_context(|| format!("bot {} could not be started", bot.name))?,
                );
            } else {
                let link = entrants.named(&bot.name)?.link.clone();
                let remote = Arc::new(Remote::new(vec![link; settings.seats]));
                self.remotes.push(remote.clone());
                players.insert(entry, remote);
            }
        }
        Ok(players)
    }

    fn absent(&self) -> Vec<&str> {
        let absent = self.reserved.iter().filter(|entrant| !entrant.link.status().is_connected);
        absent.map(|entrant| entrant.name.as_str()).collect()
    }

    /// If two or more entrants are all away, the fault is likelier the organiser's than theirs.
    fn is_outage(&self, absent: usize) -> bool {
        absent > 1 && absent == self.reserved.len()
    }

    /// Gives the entrants their whole grace to connect, however long they have been away.
    pub(super) async fn wait_for_entrants(&self, launching: &Launching) {
        let grace = launching.startup.map_or(self.daemon.config.grace, |_| launching.startup());
        let clock = self.daemon.registry.clock();
        let mut deadline = clock.now() + grace;
        loop {
            let absent = self.absent();
            if self.is_outage(absent.len()) {
                deadline = clock.now() + grace;
            }
            if absent.is_empty() || clock.now() >= deadline {
                break;
            }
            self.note.send_replace(format!("waiting for {}", absent.join(", ")));
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        self.note.send_replace(String::new());
    }

    /// Keeps the entrants' grace from running out while none of them is connected.
    pub(super) async fn excuse_outages(&self) -> Infallible {
        loop {
            let mut note = String::new();
            if self.is_outage(self.absent().len()) {
                let now = self.daemon.registry.clock().now();
                self.remotes.iter().for_each(|remote| remote.excuse_absence(now));
                note = "waiting for any of its entrants".into();
            }
            self.note.send_replace(note);
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}

impl Drop for ReservedEntrants<'_> {
    fn drop(&mut self) {
        for entrant in &self.reserved {
            entrant.tournaments.fetch_sub(1, Ordering::Relaxed);
        }
    }
}
