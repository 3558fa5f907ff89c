//! The entrants of one tournament: keeping them off the ladder, and waiting for them.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::watch;

use super::{Account, Competition};
use crate::seat::{Players, Remote};
use crate::spec::{BotKind, Launching, Settings};
use crate::store::{TeamStatus, Withdrawals};

/// How often a tournament checks which of its entrants are connected.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Until this is dropped its entrants are kept off the ladder, where they would never all be free
/// at the same time.
pub(super) struct Reservation<'a> {
    competition: &'a Competition,
    /// Where the run says what it is waiting for. It is empty while the run is not waiting.
    note: &'a watch::Sender<String>,
    reserved: Vec<Arc<Account>>,
    remotes: Vec<Arc<Remote>>,
}

impl<'a> Reservation<'a> {
    pub(super) fn new(
        competition: &'a Competition,
        settings: &Settings,
        note: &'a watch::Sender<String>,
    ) -> Result<Self> {
        let mut reserved = Vec::new();
        for bot in settings.bots.iter().filter(|bot| bot.kind == BotKind::Remote) {
            reserved.push(competition.accounts.get(&bot.name)?);
        }
        reserved.retain(|account| account.status() != TeamStatus::Disqualified);
        for account in &reserved {
            account.tournaments.fetch_add(1, Ordering::Relaxed);
        }
        Ok(Self { competition, note, reserved, remotes: Vec::new() })
    }

    /// What plays for each entrant that is not withdrawn: its submission, or else its connection.
    pub(super) fn players(
        &mut self,
        settings: &Settings,
        withdrawn: &Withdrawals,
    ) -> Result<Players> {
        let mut players = Players::new();
        for (entry, bot) in settings.entries() {
            if !bot.kind.is_entrant() || withdrawn.contains_key(&entry) {
                continue;
            }
            if let Some(version) = bot.kind.submission() {
                let Some(hosted) = self.competition.hosted_bots() else { continue };
                let player = tokio::task::block_in_place(|| hosted.bot(&bot.name, version))
                    .with_context(|| format!("bot {} could not be started", bot.name))?;
                players.insert(entry, player);
            } else {
                let link = self.competition.accounts.get(&bot.name)?.link.clone();
                let remote = Arc::new(Remote::new(vec![link; settings.seats]));
                self.remotes.push(remote.clone());
                players.insert(entry, remote);
            }
        }
        Ok(players)
    }

    fn absent(&self) -> Vec<&str> {
        let absent = self.reserved.iter().filter(|account| !account.link.status().is_connected);
        absent.map(|account| account.name.as_str()).collect()
    }

    /// If two or more entrants are all away, the fault is likelier the organiser's than theirs.
    fn is_outage(&self, absent: usize) -> bool {
        absent > 1 && absent == self.reserved.len()
    }

    /// Gives the entrants their whole grace to connect, however long they have been away.
    pub(super) async fn wait_for_entrants(&self, launching: &Launching) {
        let grace =
            launching.startup.map_or(self.competition.config.grace, |_| launching.startup());
        let clock = self.competition.registry.clock();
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
                let now = self.competition.registry.clock().now();
                self.remotes.iter().for_each(|remote| remote.excuse_absence(now));
                note = "waiting for any of its entrants".into();
            }
            self.note.send_replace(note);
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        for account in &self.reserved {
            account.tournaments.fetch_sub(1, Ordering::Relaxed);
        }
    }
}
