//! The claims that this process holds in a queue that other machines share.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use parking_lot::Mutex;

use crate::link::GameInbox;
use crate::store::{AttemptId, Claim, Store, TournamentId};

/// Leases that cannot be given back this soon are left to expire.
const LEASE_RELEASE_TIMEOUT: Duration = Duration::from_secs(5);

/// Each is held from its claim until its game is recorded or given up.
#[derive(Debug, Default)]
pub(super) struct Leases(Mutex<HashMap<AttemptId, Lease>>);

#[derive(Debug)]
struct Lease {
    claimed_at: Instant,
    /// While the game is under way.
    inbox: Option<Arc<GameInbox>>,
    /// It is to be released instead of renewed.
    is_given_up: bool,
}

impl Leases {
    pub(super) fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub(super) fn insert(&self, claims: &[Claim]) {
        let claimed_at = Instant::now();
        let mut leases = self.0.lock();
        for claim in claims {
            leases.insert(claim.id(), Lease { claimed_at, inbox: None, is_given_up: false });
        }
    }

    /// Has the game abandoned if its lease is lost, or has been lost already.
    pub(super) fn attach(&self, id: AttemptId, inbox: &Arc<GameInbox>) {
        match self.0.lock().get_mut(&id) {
            Some(lease) => lease.inbox = Some(inbox.clone()),
            None => inbox.abandon(),
        }
    }

    /// Notes that a game is over, and returns how long ago it was claimed.
    pub(super) fn detach(&self, id: AttemptId) -> Option<Duration> {
        let mut leases = self.0.lock();
        let lease = leases.get_mut(&id)?;
        lease.inbox = None;
        Some(lease.claimed_at.elapsed())
    }

    pub(super) fn remove(&self, id: AttemptId) {
        self.0.lock().remove(&id);
    }

    pub(super) fn give_up(&self, id: AttemptId) {
        if let Some(lease) = self.0.lock().get_mut(&id) {
            lease.is_given_up = true;
        }
    }

    pub(super) async fn renew_until_failure(
        &self,
        store: &Store,
        tournament: TournamentId,
    ) -> Error {
        loop {
            tokio::time::sleep(store.lease() / 4).await;
            if let Err(error) = self.renew(store, tournament).await {
                return error;
            }
        }
    }

    async fn renew(&self, store: &Store, tournament: TournamentId) -> Result<()> {
        let given_up: Vec<AttemptId> =
            self.0.lock().extract_if(|_, lease| lease.is_given_up).map(|(id, _)| id).collect();
        store.release(tournament, &given_up).await?;

        let held: Vec<AttemptId> = self.0.lock().keys().copied().collect();
        let renewed = store.renew(tournament, &held).await?;
        for id in held.into_iter().filter(|id| !renewed.contains(id)) {
            let lost = self.0.lock().remove(&id);
            if let Some(Lease { inbox: Some(inbox), .. }) = lost {
                report_lost(id);
                inbox.abandon();
            }
        }
        Ok(())
    }

    pub(super) async fn release_all(&self, store: &Store, tournament: TournamentId) -> Result<()> {
        let held: Vec<AttemptId> = self.0.lock().drain().map(|(id, _)| id).collect();
        let releasing = store.release(tournament, &held);
        tokio::time::timeout(LEASE_RELEASE_TIMEOUT, releasing).await.unwrap_or(Ok(()))
    }
}

pub(super) fn report_lost(id: AttemptId) {
    tracing::warn!("game {} was given out again, so it does not count here", id.number);
}
