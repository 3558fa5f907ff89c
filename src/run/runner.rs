//! The runner, which takes a run from building its bots to closing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::arena::{Arena, Dispatcher, GameSource, Recorder, WhenMissing};
use super::bot_host::{BotHost, Network, default_concurrency};
use super::client::{ClientGames, ClientOptions};
use super::director::{Conclusion, Director, Progress};
use super::ladder::{Ladder, LadderConfig};
use super::queue::Queue;
use super::results::RunResults;
use super::signals;
use super::worker::Assignment;
use crate::bots::{Build, Roster, build_bots};
use crate::config::{Format, Settings};
use crate::store::{Journals, Store, Tournament, Withdrawals};

/// Everything in which one run differs from another.
pub(crate) struct Run<'a> {
    pub settings: Settings,
    /// These bots are neither built nor started.
    pub withdrawn: Withdrawals,
    pub build: Build,
    pub network: Network,
    pub games: Games<'a>,
    /// What stops the run early. With `None`, Ctrl-C or SIGTERM does.
    pub stop: Option<CancellationToken>,
}

/// Which games a run plays.
pub(crate) enum Games<'a> {
    Tournament(Box<TournamentGames<'a>>),
    /// Those that the client of `arbiter host` asks for.
    OnRequest(ClientOptions),
}

pub(crate) struct TournamentGames<'a> {
    pub record: Record<'a>,
    pub scheduler: Scheduler<'a>,
    /// Whether this process starts bots and plays, or leaves every game to workers.
    pub plays_here: bool,
    /// The most games at once, if the organiser said.
    pub concurrency: Option<usize>,
    pub when_missing: WhenMissing,
}

/// Where a tournament is recorded.
pub(crate) enum Record<'a> {
    /// In a results folder, which is made only once the bots are built. The tournament is created
    /// or resumed once they have started. If the run is stopped, its workers are paused.
    Folder(&'a mut RunResults),
    /// It is in this store already.
    Stored {
        store: Store,
        tournament: Box<Tournament>,
        logs: PathBuf,
        /// The folder that has its journals' folder, if it can have journals.
        journals_in: Option<PathBuf>,
    },
}

/// Who decides on a tournament's games.
pub(crate) enum Scheduler<'a> {
    /// This process, by the tournament's format. It reports its progress here.
    Director(watch::Sender<Progress>),
    /// This process, among the entrants that are connected.
    Ladder(&'a LadderConfig),
    /// Another process, which this one works for.
    Elsewhere(Assignment<'a>),
}

pub(crate) enum Outcome {
    /// The run was stopped while its bots were starting.
    NotStarted,
    Stopped,
    Concluded(Conclusion),
}

/// A run whose bots have started.
struct Started<'a> {
    settings: &'a Settings,
    host: &'a BotHost,
    roster: Roster,
    stop: &'a CancellationToken,
}

impl Run<'_> {
    pub(crate) async fn run(self) -> Result<Outcome> {
        let Self { mut settings, withdrawn, build, network, mut games, stop } = self;
        build_bots(&mut settings, &withdrawn, build, games.private_folder())?;
        let logs = games.open_logs()?;
        // Signals are caught only from here on, so that they end a long build at once.
        let stop = stop.map_or_else(signals::interruption, Ok)?;
        let host = BotHost::open(&settings, network, logs).await?;
        let outcome = start_and_play(&settings, &withdrawn, games, &host, &stop).await;
        host.close().await;
        outcome
    }
}

async fn start_and_play(
    settings: &Settings,
    withdrawn: &Withdrawals,
    games: Games<'_>,
    host: &BotHost,
    stop: &CancellationToken,
) -> Result<Outcome> {
    let mut roster = Roster::default();
    if games.are_played_here() {
        let starting = host.start_bots(settings, withdrawn);
        let Some(started) = stop.run_until_cancelled(starting).await else {
            return Ok(Outcome::NotStarted);
        };
        roster = started?;
    }
    let run = Started { settings, host, roster, stop: &stop.child_token() };
    let conclusion = match games {
        Games::Tournament(games) => run.play_tournament(*games).await?,
        Games::OnRequest(options) => run.play_for_client(options).await?,
    };
    Ok(conclusion.map_or(Outcome::Stopped, Outcome::Concluded))
}

impl Games<'_> {
    fn are_played_here(&self) -> bool {
        match self {
            Self::Tournament(games) => games.plays_here,
            Self::OnRequest(_) => true,
        }
    }

    /// A folder that sandboxed builds must not read, besides those that the settings list.
    fn private_folder(&self) -> Option<&Path> {
        match self {
            Self::Tournament(games) => match &games.record {
                Record::Folder(_) => None,
                Record::Stored { logs, .. } => logs.parent(),
            },
            Self::OnRequest(options) => options.logs.parent(),
        }
    }

    /// The folder for the bots' logs.
    fn open_logs(&mut self) -> Result<PathBuf> {
        match self {
            Self::Tournament(games) => match &mut games.record {
                Record::Folder(results) => Ok(results.take_folder()?.path.join("logs")),
                Record::Stored { logs, .. } => Ok(logs.clone()),
            },
            Self::OnRequest(options) => Ok(options.logs.clone()),
        }
    }
}

/// Each of these gives `None` if it is stopped before it reaches a conclusion.
impl Started<'_> {
    async fn play_tournament(&self, mut games: TournamentGames<'_>) -> Result<Option<Conclusion>> {
        let queue = Arc::new(self.open_queue(&mut games.record).await?);
        if let Scheduler::Elsewhere(_) = games.scheduler {
            return self.play_queue(&queue, &games).await;
        }
        let directing = async {
            let mut _contact_file = None;
            let mut payer = None;
            if let Record::Folder(results) = &games.record {
                results.reopen(self.settings).await?;
                _contact_file = Some(self.host.port()?.feed.write_contact_file(results.path())?);
                payer = results.payer();
            }
            queue.recover().await?;
            if self.settings.has_models() {
                let ledger = self.host.ledger();
                match payer {
                    Some(payer) => ledger.open(&payer.store, payer.tournament).await?,
                    None => ledger.open(&queue.store, queue.id()).await?,
                }
            }
            let conclusion = self.play_queue(&queue, &games).await;
            if let (Ok(Some(_)), Some(journals)) = (&conclusion, &queue.journals) {
                journals.remove_all();
            }
            let cleaned = queue.clean_up().await;
            conclusion.and_then(|conclusion| cleaned.map(|()| conclusion))
        };
        let pause_if_stopped = matches!(games.record, Record::Folder(_));
        let conclusion = queue.as_only_director(self.stop, pause_if_stopped, directing).await;
        if let Record::Folder(results) = games.record {
            results.unfinished = queue.unfinished();
        }
        conclusion
    }

    async fn open_queue(&self, record: &mut Record<'_>) -> Result<Queue> {
        let ((store, tournament), journals_in) = match record {
            Record::Folder(results) => (results.open(self.settings).await?, Some(results.path())),
            Record::Stored { store, tournament, journals_in, .. } => {
                ((store.clone(), (**tournament).clone()), journals_in.as_deref())
            }
        };
        let open = |folder| Journals::open(folder, tournament.id, self.settings.is_journaled());
        let journals = journals_in.map(open).transpose()?;
        Queue::new(store, tournament, journals)
    }

    async fn play_queue(
        &self,
        queue: &Arc<Queue>,
        games: &TournamentGames<'_>,
    ) -> Result<Option<Conclusion>> {
        let concurrency = games.concurrency.unwrap_or_else(|| default_concurrency(self.settings));
        let dispatcher = || {
            let roster = self.roster.clone();
            let registry = self.host.registry();
            Dispatcher::new(queue.clone(), roster, registry, concurrency, games.when_missing)
        };
        let (source, scheduling): (Box<dyn GameSource>, BoxFuture<_>) = match &games.scheduler {
            Scheduler::Director(progress) => {
                let director =
                    Director::new(queue, self.settings, concurrency, progress, self.host.ledger());
                let directing = self.host.excusing_outages(&self.roster, director.run());
                (Box::new(dispatcher()), directing.boxed())
            }
            Scheduler::Ladder(config) => {
                let entrants = self.host.entrants()?;
                let (ladder, seated) = Ladder::open(queue, config, entrants).await?;
                (Box::new(seated), ladder.run().boxed())
            }
            Scheduler::Elsewhere(assignment) => {
                let watching = assignment.wait_until_over(queue, self.host.logs());
                (Box::new(dispatcher()), watching.boxed())
            }
        };
        if !games.plays_here {
            return self.stop.run_until_cancelled(scheduling).await.transpose();
        }
        // A trial's games and logs are not kept.
        let is_trial = self.settings.format == Format::FieldTrial;
        let reported = if is_trial { Roster::default() } else { self.roster.clone() };
        let first_decision = self.settings.origin.as_ref().map_or(0, |origin| origin.decision);
        let arena = Arena {
            source,
            factory: self.settings.game_factory()?,
            recorder: Recorder::to_store(queue.clone(), reported, self.host.logs(), first_decision),
            live: Some((self.host.live_games().clone(), queue.id())),
            journals: queue.journals.clone(),
        };
        let stop = self.stop.child_token();
        queue.keeping_claims(&stop, play_until(arena, scheduling, &stop)).await
    }

    async fn play_for_client(&self, options: ClientOptions) -> Result<Option<Conclusion>> {
        let factory = self.settings.game_factory()?;
        let source = ClientGames::invite(self.host, self.settings, self.roster.clone(), &options)?;
        let client_left = source.client_left();
        let arena = Arena {
            source: Box::new(source),
            factory,
            recorder: Recorder::to_files(options.replays),
            live: None,
            journals: None,
        };
        play_until(arena, client_left, self.stop).await
    }
}

/// Plays games until `end` gives its answer, the arena fails, or `stop` is cancelled.
async fn play_until<T>(
    arena: Arena,
    end: impl Future<Output = Result<T>>,
    stop: &CancellationToken,
) -> Result<Option<T>> {
    let playing = async {
        let _stop_on_exit = stop.drop_guard_ref();
        tokio::spawn(arena.run(stop.clone())).await
    };
    let ending = async {
        let _stop_on_exit = stop.drop_guard_ref();
        stop.run_until_cancelled(end).await
    };
    let (played, ended) = tokio::join!(playing, ending);
    played??;
    ended.transpose()
}
