//! Starting and stopping the daemon's tournaments, each a task that is tried again if it fails.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;

use super::creation::Order;
use super::{Daemon, internal};
use crate::config::{BotSettings, Format, Settings};
use crate::store::{BotId, Hosted, NewTournament, RunState, Tournament, TournamentId};
use crate::token;
use crate::wire::pb;

/// How long a tournament that failed, as on a full disk, waits to be tried again.
const RETRY_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Hosting {
    /// Held for the whole of a change, so that the store and the tasks agree.
    tasks: tokio::sync::Mutex<HashMap<TournamentId, (CancellationToken, JoinHandle<()>)>>,
    tracker: TaskTracker,
    notes: Mutex<HashMap<TournamentId, String>>,
    pub failures: AtomicU64,
}

impl Hosting {
    /// Says what a tournament is waiting for, if anything.
    pub(super) fn note(&self, id: TournamentId, note: Option<String>) {
        match note {
            Some(note) => self.notes.lock().insert(id, note),
            None => self.notes.lock().remove(&id),
        };
    }

    /// Waits until every tournament has stopped.
    pub(super) async fn ended(&self) {
        self.tracker.close();
        self.tracker.wait().await;
    }
}

impl Daemon {
    pub(super) async fn take_up_tournaments(self: &Arc<Self>) -> Result<()> {
        let mut tasks = self.hosting.tasks.lock().await;
        for hosted in self.store.hosted().await? {
            if hosted.tournament.state == RunState::Running {
                tasks.insert(hosted.tournament.id, self.spawn(hosted));
            }
        }
        Ok(())
    }

    fn spawn(self: &Arc<Self>, hosted: Hosted) -> (CancellationToken, JoinHandle<()>) {
        let (daemon, stop) = (self.clone(), self.stop.child_token());
        let (id, stopper) = (hosted.tournament.id, stop.clone());
        let task = self.hosting.tracker.spawn(async move {
            while !stop.is_cancelled()
                && let Err(error) = daemon.run(&hosted, &stop).await
            {
                let (tournament, error) = (&hosted.tournament.name, format!("{error:#}"));
                tracing::error!(tournament, error, "a tournament failed, and will be tried again");
                daemon.hosting.failures.fetch_add(1, Ordering::Relaxed);
                daemon.hosting.note(id, Some(error));
                stop.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE)).await;
            }
            daemon.hosting.note(id, None);
        });
        (stopper, task)
    }

    pub(super) async fn hosted_named(&self, name: &str) -> Result<Hosted, Status> {
        // PostgreSQL would refuse a name with a NUL in it, which no tournament has.
        let found = self.store.hosted_named(&name.replace('\0', " ")).await.map_err(internal)?;
        found.ok_or_else(|| Status::not_found(format!("there is no tournament {name:?}")))
    }

    /// Puts a tournament in the store.
    pub(super) async fn found(&self, order: &Order) -> Result<Hosted> {
        let Order { name, settings, games, concurrency, keeps_replays } = order;
        // Another daemon may share the place, and some file systems ignore case.
        let replays = match self.config.replays.trim_end_matches('/') {
            place if place.is_empty() || !keeps_replays => String::new(),
            place => format!("{place}/{name}-{}", &token::generate()[..6]),
        };
        let bots: Vec<BotId> = settings.bots.iter().map(BotSettings::id).collect();
        let settings = &settings.to_json()?;
        let new = NewTournament { name, settings, replays: &replays, target: *games, bots: &bots };
        let hosted = self.store.host(new, *concurrency).await?;
        tracing::info!(tournament = name, "tournament created");
        Ok(hosted)
    }

    pub(super) async fn create_tournament(
        self: &Arc<Self>,
        order: Order,
    ) -> Result<Tournament, Status> {
        let mut tasks = self.hosting.tasks.lock().await;
        if self.store.tournament_named(&order.name).await.map_err(internal)?.is_some() {
            let cause =
                format!("there is a tournament {:?} already; use another --name", order.name);
            return Err(Status::already_exists(cause));
        }
        let hosted = self.found(&order).await.map_err(internal)?;
        tasks.retain(|_, (_, task)| !task.is_finished());
        tasks.insert(hosted.tournament.id, self.spawn(hosted.clone()));
        Ok(hosted.tournament)
    }

    pub(super) async fn set_state(
        self: &Arc<Self>,
        name: &str,
        state: RunState,
    ) -> Result<Tournament, Status> {
        let mut tasks = self.hosting.tasks.lock().await;
        let Hosted { tournament, .. } = self.hosted_named(name).await?;
        if tournament.state == state {
            return Ok(tournament);
        }
        if state == RunState::Cancelled && Some(name) == self.ladder_name() {
            return Err(Status::failed_precondition("the ladder can be paused, but not cancelled"));
        }
        if let Some((stop, task)) = tasks.remove(&tournament.id) {
            stop.cancel();
            task.await.map_err(|error| internal(error.into()))?;
        }
        // It may have finished in the meantime.
        let mut hosted = self.hosted_named(name).await?;
        if let over @ (RunState::Finished | RunState::Cancelled) = hosted.tournament.state {
            return Err(Status::failed_precondition(format!("{name} is {over} already")));
        }
        let stored = self.store.set_state(tournament.id, state).await.map_err(internal);
        if stored.is_ok() {
            hosted.tournament.state = state;
            tracing::info!(tournament = name, %state, "tournament changed");
        }
        if hosted.tournament.state == RunState::Running {
            tasks.insert(tournament.id, self.spawn(hosted.clone()));
        }
        stored.map(|()| hosted.tournament)
    }

    pub(super) fn status(&self, tournament: &Tournament) -> Result<pb::TournamentStatus, Status> {
        let (format, games) = match Settings::of(tournament).map_err(internal)?.format {
            Format::RoundRobin => (pb::TournamentFormat::RoundRobin, tournament.target),
            Format::Gauntlet => (pb::TournamentFormat::Gauntlet, tournament.target),
            Format::Knockout { .. } => (pb::TournamentFormat::Knockout, 0),
            Format::Ladder => (pb::TournamentFormat::Ladder, 0),
            Format::Single | Format::Compare(_) => (pb::TournamentFormat::Unspecified, 0),
        };
        let state = match tournament.state {
            RunState::Running => pb::TournamentState::Running,
            RunState::Paused => pb::TournamentState::Paused,
            RunState::Cancelled => pb::TournamentState::Cancelled,
            RunState::Finished => pb::TournamentState::Finished,
        };
        Ok(pb::TournamentStatus {
            name: tournament.name.clone(),
            format: format.into(),
            state: state.into(),
            played: tournament.played,
            games,
            note: self.hosting.notes.lock().get(&tournament.id).cloned().unwrap_or_default(),
        })
    }
}
