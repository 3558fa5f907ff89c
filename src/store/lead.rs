//! The right to direct a tournament in a shared database. One machine has it at a time.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Error, Result, anyhow, ensure};
use parking_lot::Mutex;
use sqlx::Row;
use tokio_util::sync::CancellationToken;

use super::tournaments::VERSION;
use super::{Store, Tournament, TournamentId};

const LOOK: Duration = Duration::from_millis(250);
/// Someone who waits for the lead learns this soon that its holder is alive.
const LONGEST_SILENCE: Duration = Duration::from_secs(2);
const PARTING: Duration = Duration::from_secs(10);

/// The term in which this arbiter last led each tournament.
pub(super) type Terms = Mutex<HashMap<TournamentId, i64>>;

#[derive(Debug)]
pub(super) struct Lead {
    store: Store,
    id: TournamentId,
    /// Goes up with each new holder, and so shuts out the last.
    term: i64,
}

impl Store {
    /// Does `work` as the only arbiter that runs the tournament. It must end at `stop`, which is
    /// also cancelled if another takes over. If it gives `None`, the tournament is paused.
    pub(crate) async fn leading<T>(
        &self,
        tournament: &Tournament,
        stop: &CancellationToken,
        work: impl Future<Output = Result<Option<T>>>,
    ) -> Result<Option<T>> {
        if !self.is_shared() {
            return work.await;
        }
        let Some(lead) = stop.run_until_cancelled(self.take_lead(tournament)).await else {
            return Ok(None);
        };
        let (lead, mut work) = (lead?, std::pin::pin!(work));
        let worked = tokio::select! {
            worked = &mut work => worked,
            lost = lead.keep() => {
                stop.cancel();
                return work.await.and(Err(lost));
            }
        };
        // Whatever went wrong on this machine, the others can go on with the games that are queued.
        let giving_up = lead.give_up(matches!(worked, Ok(None)));
        if tokio::time::timeout(PARTING, giving_up).await.is_err() {
            tracing::warn!("the database has not heard that this arbiter is stopping");
        }
        worked
    }

    /// Whether no other arbiter has taken the lead from this one, as SQL.
    pub(super) fn is_not_replaced(&self, id: TournamentId) -> String {
        let terms = self.terms.lock();
        terms.get(&id).map_or("TRUE".into(), |term| format!("lead_term = {term}"))
    }

    /// Takes the lead once its holder's lease has run out. Fails if the holder is alive. From then
    /// on, workers need this version of the arbiter.
    pub(super) async fn take_lead(&self, tournament: &Tournament) -> Result<Lead> {
        let (id, name, now, lease) =
            (tournament.id, &tournament.name, self.now(), self.lease.as_millis());
        let mut first_seen = None;
        loop {
            let take = format!(
                "UPDATE tournaments SET lead_term = lead_term + 1, lead_until = {now} + {lease},
                     arbiter = '{VERSION}'
                 WHERE id = {id} AND {} RETURNING lead_term",
                self.has_lapsed("lead_until")
            );
            if let Some(row) = self.write(take).await?.pop() {
                let term = row.try_get(0)?;
                self.terms.lock().insert(id, term);
                return Ok(Lead { store: self.clone(), id, term });
            }
            let look = format!("SELECT lead_until FROM tournaments WHERE id = {id}");
            let row = self.read(look).await?.pop().ok_or_else(|| anyhow!("{name} is gone"))?;
            let until: i64 = row.try_get(0)?;
            let first_seen = *first_seen.get_or_insert_with(|| {
                tracing::info!("waiting to see whether the arbiter that ran {name} is gone");
                until
            });
            ensure!(
                until <= first_seen,
                "another arbiter is running {name}; `arbiter worker` would help with its games"
            );
            tokio::time::sleep(LOOK).await;
        }
    }
}

impl Lead {
    /// Renews the lease until that fails, and says why it did.
    pub(super) async fn keep(&self) -> Error {
        let (now, lease) = (self.store.now(), self.store.lease);
        loop {
            tokio::time::sleep(LONGEST_SILENCE.min(lease / 4)).await;
            let renewal = format!("lead_until = {now} + {}", lease.as_millis());
            if let Err(error) = self.set(&renewal).await {
                return error;
            }
        }
    }

    /// Lets the next arbiter begin at once. With `pause`, no games are given out until then.
    pub(super) async fn give_up(self, pause: bool) -> Result<()> {
        let paused = ", state = CASE state WHEN 'running' THEN 'paused' ELSE state END";
        self.set(&format!("lead_until = 0{}", if pause { paused } else { "" })).await
    }

    async fn set(&self, columns: &str) -> Result<()> {
        let Self { store, id, term } = self;
        let update = format!(
            "UPDATE tournaments SET {columns} WHERE id = {id} AND lead_term = {term} RETURNING id"
        );
        ensure!(!store.write(update).await?.is_empty(), "another arbiter has taken over");
        Ok(())
    }
}
