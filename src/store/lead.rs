//! The right to direct a tournament in a shared database. One machine has it at a time.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Error, Result, anyhow, ensure};
use parking_lot::Mutex;
use sqlx::Row;
use tokio_util::sync::CancellationToken;

use super::sql::{Query, sql};
use super::tournaments::VERSION;
use super::{ResultsFolder, Store, Tournament, TournamentId};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Someone who waits for the lead learns this soon that its holder is alive.
const MAX_RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
const LEAD_RELEASE_TIMEOUT: Duration = Duration::from_secs(10);

/// The term in which this arbiter last led each tournament.
pub(super) type LeadTerms = Mutex<HashMap<TournamentId, i64>>;

#[derive(Debug)]
pub(super) struct Lead {
    store: Store,
    id: TournamentId,
    /// Goes up with each new holder, and so shuts out the last.
    term: i64,
}

impl Store {
    /// Does `work` as the only arbiter that runs the tournament. It must end at `stop`, which is
    /// also cancelled if another takes over. It gives `None` if it was stopped.
    pub(crate) async fn with_lead<T>(
        &self,
        tournament: &Tournament,
        stop: &CancellationToken,
        pause_if_stopped: bool,
        work: impl Future<Output = Result<Option<T>>>,
    ) -> Result<Option<T>> {
        let Some(lead) = stop.run_until_cancelled(self.take_lead(tournament)).await else {
            return Ok(None);
        };
        let lead = lead?;
        let mut work = std::pin::pin!(work);
        let worked = tokio::select! {
            worked = &mut work => worked,
            lost = lead.keep() => {
                stop.cancel();
                return work.await.and(Err(lost));
            }
        };
        // Whatever went wrong on this machine, the others can go on with the games that are queued.
        let giving_up = lead.give_up(pause_if_stopped && matches!(worked, Ok(None)));
        if tokio::time::timeout(LEAD_RELEASE_TIMEOUT, giving_up).await.is_err() {
            tracing::warn!("the database has not heard that this arbiter is stopping");
        }
        worked
    }

    /// The tournaments that are not over or paused, but that no arbiter is running.
    pub(crate) async fn stopped_tournaments(&self) -> Result<Vec<TournamentId>> {
        if !self.is_shared() && ResultsFolder::is_taken(&self.folder) {
            return Ok(Vec::new());
        }
        let select = || sql!(self, "SELECT id FROM tournaments WHERE state = 'running' AND lead_until < " now());
        self.read(select).await?.iter().map(|row| Ok(TournamentId(row.try_get(0)?))).collect()
    }

    /// The term in which this arbiter last led the tournament, if it has.
    pub(super) fn lead_term(&self, id: TournamentId) -> Option<i64> {
        self.lead_terms.lock().get(&id).copied()
    }

    /// Takes the lead once its holder's lease has run out. Fails if the holder is alive. From then
    /// on, workers need this version of the arbiter.
    pub(super) async fn take_lead(&self, tournament: &Tournament) -> Result<Lead> {
        let Tournament { id, ref name, .. } = *tournament;
        let take = || {
            sql!(self,
                "UPDATE tournaments
                 SET lead_term = lead_term + 1, lead_until = " now() " + $2, arbiter = $3
                 WHERE id = $1 AND " has_lapsed("lead_until", "$2") " RETURNING lead_term"
            )
            .bind(id.0)
            .bind(self.lease_millis())
            .bind(VERSION)
        };
        let select = || sql!(self, "SELECT lead_until FROM tournaments WHERE id = $1").bind(id.0);
        let mut first_seen = None;
        loop {
            if let Some(row) = self.write(take).await?.pop() {
                let term = row.try_get(0)?;
                self.lead_terms.lock().insert(id, term);
                return Ok(Lead { store: self.clone(), id, term });
            }
            let row = self.read(select).await?.pop().ok_or_else(|| anyhow!("{name} is gone"))?;
            let until: i64 = row.try_get(0)?;
            let first_seen = *first_seen.get_or_insert_with(|| {
                tracing::info!("waiting to see whether the arbiter that ran {name} is gone");
                until
            });
            ensure!(
                until <= first_seen,
                "another arbiter is running {name}; `arbiter worker` would help with its games"
            );
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}

impl Lead {
    /// Renews the lease until that fails, and says why it did.
    pub(super) async fn keep(&self) -> Error {
        let store = &self.store;
        let renew = || {
            sql!(store,
                "UPDATE tournaments SET lead_until = " now() " + $1
                 WHERE id = $2 AND lead_term = $3 RETURNING id"
            )
            .bind(store.lease_millis())
        };
        loop {
            tokio::time::sleep(MAX_RENEWAL_INTERVAL.min(store.lease / 4)).await;
            if let Err(error) = self.update(renew).await {
                return error;
            }
        }
    }

    /// Lets the next arbiter begin at once. With `pause`, no games are given out until then.
    pub(super) async fn give_up(self, pause: bool) -> Result<()> {
        let release = || {
            sql!(
                self.store,
                "UPDATE tournaments SET lead_until = 0,
                     state = CASE WHEN $1 AND state = 'running' THEN 'paused' ELSE state END
                 WHERE id = $2 AND lead_term = $3 RETURNING id"
            )
            .bind(pause)
        };
        self.update(release).await
    }

    /// Binds the tournament and the term as the query's last two parameters.
    async fn update(&self, query: impl Fn() -> Query + Sync) -> Result<()> {
        let changed = self.store.write(|| query().bind(self.id.0).bind(self.term)).await?;
        ensure!(!changed.is_empty(), "another arbiter has taken over");
        Ok(())
    }
}
