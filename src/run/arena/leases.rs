//! The claims that an arena holds in a queue that other machines share.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use parking_lot::{Mutex, MutexGuard};

use crate::bots::GameInbox;
use crate::store::{Claim, Store, TournamentId};

/// Leases that cannot be given back this soon are left to run out.
pub(super) const PARTING: Duration = Duration::from_secs(5);

/// By number and attempt, from the claim until the game is recorded or given up.
#[derive(Debug, Default)]
pub(crate) struct Leases(Mutex<HashMap<(u32, u32), Lease>>);

#[derive(Debug)]
struct Lease {
    taken: Instant,
    /// While the game is under way.
    inbox: Option<Arc<GameInbox>>,
    /// It is to be released instead of renewed.
    is_given_up: bool,
}

fn key(claim: &Claim) -> (u32, u32) {
    (claim.number, claim.attempt)
}

impl Leases {
    fn held(&self) -> MutexGuard<'_, HashMap<(u32, u32), Lease>> {
        self.0.lock()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.held().is_empty()
    }

    pub(super) fn take(&self, claims: &[Claim]) {
        let taken = Instant::now();
        self.held().extend(
            claims
                .iter()
                .map(|claim| (key(claim), Lease { taken, inbox: None, is_given_up: false })),
        );
    }

    /// Has the game abandoned if its lease is lost, or has been already.
    pub(super) fn guard(&self, claim: &Claim, inbox: &Arc<GameInbox>) {
        match self.held().get_mut(&key(claim)) {
            Some(lease) => lease.inbox = Some(inbox.clone()),
            None => inbox.abandon(),
        }
    }

    /// Notes that a game is over, and returns how long ago it was claimed.
    pub(super) fn played(&self, attempt: (u32, u32)) -> Option<Duration> {
        let mut held = self.held();
        let lease = held.get_mut(&attempt)?;
        lease.inbox = None;
        Some(lease.taken.elapsed())
    }

    pub(super) fn recorded(&self, claim: &Claim) {
        self.held().remove(&key(claim));
    }

    /// This arena will have no result for it.
    pub(super) fn give_up(&self, attempt: (u32, u32)) {
        self.held().entry(attempt).and_modify(|lease| lease.is_given_up = true);
    }

    /// Renews them until that fails, and says why it did.
    pub(super) async fn keep(&self, store: &Store, id: TournamentId) -> Error {
        loop {
            tokio::time::sleep(store.lease() / 4).await;
            if let Err(error) = self.renew(store, id).await {
                return error;
            }
        }
    }

    async fn renew(&self, store: &Store, id: TournamentId) -> Result<()> {
        let given_up: Vec<_> =
            self.held().extract_if(|_, lease| lease.is_given_up).map(|(key, _)| key).collect();
        store.release(id, &given_up).await?;
        let asked: Vec<_> = self.held().keys().copied().collect();
        let renewed = store.renew(id, &asked).await?;
        for attempt @ (number, _) in asked.into_iter().filter(|asked| !renewed.contains(asked)) {
            if let Some(Lease { inbox: Some(inbox), .. }) = self.held().remove(&attempt) {
                report_lost(number);
                inbox.abandon();
            }
        }
        Ok(())
    }

    pub(super) async fn release(&self, store: &Store, id: TournamentId) -> Result<()> {
        let held: Vec<_> = self.held().drain().map(|(attempt, _)| attempt).collect();
        tokio::time::timeout(PARTING, store.release(id, &held)).await.unwrap_or(Ok(()))
    }
}

pub(super) fn report_lost(number: u32) {
    tracing::warn!("game {number} was given out again, so it does not count here");
}
