//! Starting and stopping the daemon's tournaments, each a task that is tried again if it fails.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;

use super::creation::CheckedTournament;
use super::entrants::ReservedEntrants;
use super::matching::Ladder;
use super::{Daemon, internal};
use crate::arena::metrics::METRICS;
use crate::arena::{Absences, Arena, Queue, direct};
use crate::format::{self, WhenMissing};
use crate::process::{Build, build_bots};
use crate::seat::{Lobby, Roster};
use crate::spec::{BotSettings, FormatSettings, Settings};
use crate::store::{
    BotId, Hosted, Journals, NewTournament, RunState, Tournament, TournamentId, withdrawals,
};
use crate::token;
use crate::wire::pb;

/// How long a tournament that failed, as on a full disk, waits to be tried again.
const RETRY_DELAY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Hosting {
    /// Held for the whole of a change, so that the store and the tasks agree.
    tasks: tokio::sync::Mutex<HashMap<TournamentId, Task>>,
    tracker: TaskTracker,
    /// What each running tournament is waiting for, or why it failed. It is usually empty.
    notes: Mutex<HashMap<TournamentId, watch::Receiver<String>>>,
}

struct Task {
    stop: CancellationToken,
    handle: JoinHandle<()>,
}

impl Hosting {
    pub(super) async fn wait_until_all_stopped(&self) {
        self.tracker.close();
        self.tracker.wait().await;
    }

    fn note(&self, id: TournamentId) -> String {
        self.notes.lock().get(&id).map(|note| note.borrow().clone()).unwrap_or_default()
    }
}

impl Daemon {
    pub(super) async fn resume_tournaments(self: &Arc<Self>) -> Result<()> {
        let mut tasks = self.hosting.tasks.lock().await;
        for hosted in self.store.hosted().await? {
            if hosted.tournament.state == RunState::Running {
                tasks.insert(hosted.tournament.id, self.spawn(hosted));
            }
        }
        Ok(())
    }

    /// A tournament withdraws such teams as it starts. Its games under way are played again.
    pub(super) async fn restart_without_disqualified(self: &Arc<Self>) -> Result<()> {
        let mut tasks = self.hosting.tasks.lock().await;
        let mut running = self.store.hosted().await?;
        running.retain(|hosted| hosted.tournament.state == RunState::Running);
        for hosted in running {
            let id = hosted.tournament.id;
            if self.disqualified_in(&hosted.tournament).await?.is_empty() {
                continue;
            }
            if let Some(task) = tasks.remove(&id) {
                task.stop.cancel();
                task.handle.await?;
            }
            tasks.insert(id, self.spawn(hosted));
        }
        Ok(())
    }

    fn spawn(self: &Arc<Self>, hosted: Hosted) -> Task {
        let stop = self.stop.child_token();
        let handle =
            self.hosting.tracker.spawn(self.clone().run_with_retries(hosted, stop.clone()));
        Task { stop, handle }
    }

    async fn run_with_retries(self: Arc<Self>, hosted: Hosted, stop: CancellationToken) {
        let Tournament { id, name, .. } = &hosted.tournament;
        let note = watch::Sender::default();
        self.hosting.notes.lock().insert(*id, note.subscribe());
        while !stop.is_cancelled()
            && let Err(error) = self.run(&hosted, &note, &stop).await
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
        self.hosting.notes.lock().remove(id);
    }

    /// Plays a tournament from wherever it has got to, until it is decided or until `stop`.
    async fn run(
        &self,
        Hosted { tournament, concurrency }: &Hosted,
        note: &watch::Sender<String>,
        stop: &CancellationToken,
    ) -> Result<()> {
        note.send_replace(String::new());
        // It may have finished just as it was stopped for a restart.
        let tournament = &self.store.tournament(tournament.id).await?;
        if tournament.state.is_over() || !self.withdraw_disqualified(tournament).await? {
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
            return self.run_ladder(&settings, &queue, stop).await;
        }

        let launches = settings.bots.iter().any(|bot| bot.kind.is_launched());
        ensure!(
            !launches || self.config.allows_commands,
            "it launches bots, which needs --allow-commands"
        );
        let withdrawn = withdrawals(&self.store.entries(tournament.id).await?);
        build_bots(&mut settings, &withdrawn, Build::Skip, None)?;
        let mut entrants = ReservedEntrants::reserve(self, &settings, note)?;
        let logs = self.config.folder.join("logs");
        let lobby = Lobby::within(settings, logs, self.registry.clone(), self.live.clone());

        let playing = async {
            let starting = async {
                entrants.wait_for_entrants(&lobby.settings.launching).await;
                lobby.start_bots(&withdrawn, &entrants.players(&lobby.settings, &withdrawn)?).await
            };
            let Some(roster) = stop.run_until_cancelled(starting).await.transpose()? else {
                return Ok(None);
            };
            let concurrency = concurrency.unwrap_or(lobby.default_concurrency());
            let mut absences = Absences::all(format::of(&lobby.settings).policy().when_missing);
            // An entrant may come back, so it is never withdrawn for being away.
            absences.away = WhenMissing::Forfeit;
            let arena = Arena::of_queue(&queue, &lobby, roster, concurrency, absences)?;
            let progress = watch::Sender::default();
            let directing = async {
                tokio::select! {
                concluded = direct(&queue, &lobby, concurrency, &progress) => concluded,
                never = entrants.excuse_outages() => match never {},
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

    async fn run_ladder(
        &self,
        settings: &Settings,
        queue: &Arc<Queue>,
        stop: &CancellationToken,
    ) -> Result<()> {
        let config = self.config.ladder.as_ref().context("it has no flags")?;
        let leading = async {
            queue.recover().await?;
            let (ladder, games) = Ladder::open(queue, config, &self.accounts.entrants).await?;
            // Its entrants read their own faults, so none is logged.
            let arena =
                Arena::of_tournament(games, settings, queue, &self.live, Roster::default())?;
            arena.play_until(Box::pin(ladder.run()), stop).await
        };
        queue.lead(stop, false, Box::pin(leading)).await.map(drop)
    }

    pub(super) async fn hosted_named(&self, name: &str) -> Result<Hosted, Status> {
        // PostgreSQL would refuse a name with a NUL in it, which no tournament has.
        let found = self.store.hosted_named(&name.replace('\0', " ")).await.map_err(internal)?;
        found.ok_or_else(|| Status::not_found(format!("there is no tournament {name:?}")))
    }

    pub(super) async fn store_tournament(&self, checked: &CheckedTournament) -> Result<Hosted> {
        let CheckedTournament { name, settings, games, concurrency, keeps_replays, challenger } =
            checked;
        // Another daemon may share the place, and some file systems ignore case.
        let replays = match self.config.replays.trim_end_matches('/') {
            place if place.is_empty() || !keeps_replays => String::new(),
            place => format!("{place}/{name}-{}", &token::generate()[..6]),
        };
        let bots: Vec<BotId> = settings.bots.iter().map(BotSettings::id).collect();
        let settings = &settings.to_json()?;
        let new = NewTournament { name, settings, replays: &replays, target: *games, bots: &bots };
        let hosted = self.store.host(new, *concurrency, challenger.as_deref()).await?;
        tracing::info!(tournament = name, "tournament created");
        Ok(hosted)
    }

    pub(super) async fn check_name_is_free(&self, name: &str) -> Result<(), Status> {
        if self.store.tournament_named(name).await.map_err(internal)?.is_some() {
            let cause = format!("there is a tournament {name:?} already; use another --name");
            return Err(Status::already_exists(cause));
        }
        Ok(())
    }

    pub(super) async fn create_tournament(
        self: &Arc<Self>,
        checked: CheckedTournament,
    ) -> Result<Tournament, Status> {
        let mut tasks = self.hosting.tasks.lock().await;
        self.check_name_is_free(&checked.name).await?;
        let hosted = self.store_tournament(&checked).await.map_err(internal)?;
        tasks.retain(|_, task| !task.handle.is_finished());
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
        if let Some(task) = tasks.remove(&tournament.id) {
            task.stop.cancel();
            task.handle.await.map_err(internal)?;
        }
        // It may have finished in the meantime.
        let mut hosted = self.hosted_named(name).await?;
        let latest = hosted.tournament.state;
        if latest.is_over() {
            return Err(Status::failed_precondition(format!("{name} is {latest} already")));
        }
        let stored = self.store.set_state(tournament.id, state).await.map_err(internal);
        if stored.is_ok() {
            hosted.tournament.state = state;
            tracing::info!(tournament = name, %state, "tournament changed");
            if state == RunState::Cancelled {
                Journals::open(&self.config.folder, tournament.id, false)
                    .map_err(internal)?
                    .remove_all();
            }
        }
        if hosted.tournament.state == RunState::Running {
            tasks.insert(tournament.id, self.spawn(hosted.clone()));
        }
        stored.map(|()| hosted.tournament)
    }

    pub(super) fn status(&self, tournament: &Tournament) -> Result<pb::TournamentStatus, Status> {
        let (format, games) = match Settings::of(tournament).map_err(internal)?.format {
            FormatSettings::RoundRobin => (pb::TournamentFormat::RoundRobin, tournament.target),
            FormatSettings::Gauntlet => (pb::TournamentFormat::Gauntlet, tournament.target),
            FormatSettings::Knockout { .. } => (pb::TournamentFormat::Knockout, 0),
            FormatSettings::Ladder => (pb::TournamentFormat::Ladder, 0),
            _ => (pb::TournamentFormat::Unspecified, 0),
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
            note: self.hosting.note(tournament.id),
        })
    }
}
