//! Starting and stopping tournaments, each a task that is tried again if it fails.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::matching::Ladder;
use super::reservation::Reservation;
use super::{Competition, Draft, Refusal};
use crate::arena::metrics::METRICS;
use crate::arena::{Absences, Arena, Queue, direct};
use crate::format::{self, WhenMissing};
use crate::process::{Build, build_bots};
use crate::seat::{Lobby, Roster};
use crate::spec::{BotSettings, Settings};
use crate::store::{
    BotId, Journals, NewTournament, RunState, Served, Tournament, TournamentId, withdrawals,
};
use crate::token;

/// How long a tournament that failed, as on a full disk, waits to be tried again.
const RETRY_DELAY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Tasks {
    /// Held for the whole of a change, so that the store and the tasks agree.
    by_id: tokio::sync::Mutex<HashMap<TournamentId, Task>>,
    tracker: TaskTracker,

    notes: Mutex<HashMap<TournamentId, watch::Receiver<String>>>,
}

struct Task {
    stop: CancellationToken,
    handle: JoinHandle<()>,
}

impl Task {
    async fn stop(self) -> Result<()> {
        self.stop.cancel();
        Ok(self.handle.await?)
    }
}

impl Tasks {
    pub(super) async fn wait_until_all_stopped(&self) {
        self.tracker.close();
        self.tracker.wait().await;
    }
}

impl Competition {
    pub(super) async fn resume_tournaments(self: &Arc<Self>) -> Result<()> {
        let mut tasks = self.tasks.by_id.lock().await;
        for served in self.store.served().await? {
            if served.tournament.state == RunState::Running {
                tasks.insert(served.tournament.id, self.spawn(served));
            }
        }
        Ok(())
    }

    /// A tournament withdraws such teams as it starts. Its games under way are played again.
    pub(super) async fn restart_without_disqualified(self: &Arc<Self>) -> Result<()> {
        let mut tasks = self.tasks.by_id.lock().await;
        for served in self.store.served().await? {
            let Tournament { id, state, .. } = served.tournament;
            if state != RunState::Running
                || self.disqualified_in(&served.tournament).await?.is_empty()
            {
                continue;
            }
            if let Some(task) = tasks.remove(&id) {
                task.stop().await?;
            }
            tasks.insert(id, self.spawn(served));
        }
        Ok(())
    }

    fn spawn(self: &Arc<Self>, served: Served) -> Task {
        let stop = self.stop.child_token();
        let handle = self.tasks.tracker.spawn(self.clone().play_with_retries(served, stop.clone()));
        Task { stop, handle }
    }

    async fn play_with_retries(self: Arc<Self>, served: Served, stop: CancellationToken) {
        let Tournament { id, name, .. } = &served.tournament;
        let note = watch::Sender::default();
        self.tasks.notes.lock().insert(*id, note.subscribe());
        while !stop.is_cancelled()
            && let Err(error) = self.play(&served, &note, &stop).await
        {
            let error = format!("{error:#}");
            tracing::error!(
                tournament = name,
                error,
                "a tournament failed, and will be tried again"
            );
            METRICS.failures.inc();
            note.send_replace(error);
            stop.run_until_cancelled(tokio::time::sleep(RETRY_DELAY)).await;
        }
        self.tasks.notes.lock().remove(id);
    }

    /// Plays a tournament from wherever it has got to, until it is decided or until `stop`.
    async fn play(
        &self,
        served: &Served,
        note: &watch::Sender<String>,
        stop: &CancellationToken,
    ) -> Result<()> {
        note.send_replace(String::new());
        // It may have finished just as it was stopped for a restart.
        let tournament = &self.store.tournament(served.tournament.id).await?;
        if tournament.state.is_over() || !self.withdraw_disqualified(served).await? {
            return Ok(());
        }
        let mut settings = Settings::of(tournament)?;
        settings.launching.journal = self.config.journal;
        let queue = Queue::in_folder(
            self.store.clone(),
            tournament.clone(),
            &settings,
            &self.config.folder,
        )?;
        let stop = &stop.child_token();
        if settings.is_ladder() {
            return self.play_ladder(&settings, &queue, stop).await;
        }

        let launches = settings.bots.iter().any(|bot| bot.kind.is_launched());
        ensure!(
            !launches || self.config.allows_commands,
            "it launches bots, which needs --allow-commands"
        );
        let withdrawn = withdrawals(&self.store.entries(tournament.id).await?);
        build_bots(&mut settings, &withdrawn, Build::Skip, None)?;
        let mut reservation = Reservation::new(self, &settings, note)?;
        let logs = self.config.folder.join("logs");
        let lobby = Lobby::within(settings, logs, self.registry.clone(), self.live.clone());

        let playing = async {
            let starting = async {
                reservation.wait_for_entrants(&lobby.settings.launching).await;
                lobby
                    .start_bots(&withdrawn, &reservation.players(&lobby.settings, &withdrawn)?)
                    .await
            };
            let Some(roster) = stop.run_until_cancelled(starting).await.transpose()? else {
                return Ok(None);
            };
            let concurrency = served.concurrency.unwrap_or(lobby.default_concurrency());
            let mut absences = Absences::all(format::of(&lobby.settings).policy().when_missing);
            // An entrant may come back, so it is never withdrawn for being away.
            absences.away = WhenMissing::Forfeit;
            let arena = Arena::of_queue(&queue, &lobby, roster, concurrency, absences)?;
            let progress = watch::Sender::default();
            let directing = async {
                tokio::select! {
                concluded = direct(&queue, &lobby, concurrency, &progress) => concluded,
                never = reservation.excuse_outages() => match never {},
                }
            };
            let leading = async {
                queue.recover().await?;
                arena.play_until(Box::pin(directing), stop).await
            };
            queue.lead(stop, false, Box::pin(leading)).await
        };
        let played = playing.await;
        lobby.close().await;
        if played?.is_some() {
            tracing::info!(tournament = tournament.name, "tournament finished");
        }
        Ok(())
    }

    async fn play_ladder(
        &self,
        settings: &Settings,
        queue: &Arc<Queue>,
        stop: &CancellationToken,
    ) -> Result<()> {
        let config = self.config.ladder.as_ref().context("it has no flags")?;
        let leading = async {
            queue.recover().await?;
            let (ladder, games) = Ladder::open(queue, config, self).await?;
            // Its entrants read their own faults, so none is logged.
            let arena =
                Arena::of_tournament(games, settings, queue, &self.live, Roster::default())?;
            arena.play_until(Box::pin(ladder.run()), stop).await
        };
        queue.lead(stop, false, Box::pin(leading)).await.map(drop)
    }

    pub(super) async fn served_named(&self, name: &str) -> Result<Served, Refusal> {
        // PostgreSQL would refuse a name with a NUL in it, which no tournament has.
        match self.store.served_named(&name.replace('\0', " ")).await? {
            Some(served) => Ok(served),
            None => refuse!(NotFound, "there is no tournament {name:?}"),
        }
    }

    pub(super) async fn store_tournament(&self, draft: Draft) -> Result<Served> {
        let name = &draft.name;
        // Another daemon may share the place, and some file systems ignore case.
        let replays = match self.config.replays.trim_end_matches('/') {
            place if place.is_empty() || !draft.keeps_replays => String::new(),
            place => format!("{place}/{name}-{}", &token::generate()[..6]),
        };
        let bots: Vec<BotId> = draft.settings.bots.iter().map(BotSettings::id).collect();
        let settings = &draft.settings.to_json()?;
        let new =
            NewTournament { name, settings, replays: &replays, target: draft.games, bots: &bots };
        let served = self.store.create_served(new, draft.concurrency, draft.challenger).await?;
        tracing::info!(tournament = name, "tournament created");
        Ok(served)
    }

    pub(super) async fn check_name_is_free(&self, name: &str) -> Result<(), Refusal> {
        if self.store.tournament_named(name).await?.is_some() {
            refuse!(Taken, "there is a tournament {name:?} already; use another --name");
        }
        Ok(())
    }

    pub(crate) async fn start_tournament(
        self: &Arc<Self>,
        draft: Draft,
    ) -> Result<Tournament, Refusal> {
        let mut tasks = self.tasks.by_id.lock().await;
        self.check_name_is_free(&draft.name).await?;
        let served = self.store_tournament(draft).await?;
        tasks.retain(|_, task| !task.handle.is_finished());
        tasks.insert(served.tournament.id, self.spawn(served.clone()));
        Ok(served.tournament)
    }

    pub(crate) async fn set_state(
        self: &Arc<Self>,
        name: &str,
        state: RunState,
    ) -> Result<Tournament, Refusal> {
        let mut tasks = self.tasks.by_id.lock().await;
        let tournament = self.served_named(name).await?.tournament;
        if tournament.state == state {
            return Ok(tournament);
        }
        if state == RunState::Cancelled && Some(name) == self.ladder_name() {
            refuse!(Conflict, "the ladder can be paused, but not cancelled");
        }
        if let Some(task) = tasks.remove(&tournament.id) {
            task.stop().await?;
        }
        // It may have finished in the meantime.
        let mut served = self.served_named(name).await?;
        if served.tournament.state.is_over() {
            refuse!(Conflict, "{name} is {} already", served.tournament.state);
        }
        let stored = self.store.set_state(tournament.id, state).await;
        if stored.is_ok() {
            served.tournament.state = state;
            tracing::info!(tournament = name, %state, "tournament changed");
        }
        match served.tournament.state {
            RunState::Running => {
                tasks.insert(tournament.id, self.spawn(served.clone()));
            }
            RunState::Cancelled => {
                Journals::open(&self.config.folder, tournament.id, false)?.remove_all()
            }
            _ => {}
        }
        stored?;
        Ok(served.tournament)
    }

    /// What it is waiting for, or why it failed. It is usually empty.
    pub(crate) fn note(&self, id: TournamentId) -> String {
        self.tasks.notes.lock().get(&id).map(|note| note.borrow().clone()).unwrap_or_default()
    }

    /// For the organiser, who is spared the challenges that are over. Oldest first.
    pub(crate) async fn tournaments(&self) -> Result<Vec<Tournament>> {
        let mut all = self.store.served().await?;
        all.retain(|it| !it.is_challenge || !it.tournament.state.is_over());
        Ok(all.into_iter().map(|it| it.tournament).collect())
    }
}
