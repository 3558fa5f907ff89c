//! `arbiter worker`: playing the games of tournaments that other machines run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::results::Folder;
use super::sharing::{self, DatabaseFlag, LeaseFlag};
use super::signals;
use crate::bots::sandbox::Sandbox;
use crate::config::{BotKind, BotSettings, Format, RunOptions, Settings};
use crate::run::BotHost;
use crate::run::arena::{Arena, Signals, WhenMissing};
use crate::store::{RunState, Store, Tournament, TournamentId};
use crate::usage::{OrUsage, usage};

const POLL: Duration = Duration::from_millis(500);
/// A tournament that failed here is tried again this much later, in case that has been put right.
const RETRY: Duration = Duration::from_secs(60);

const EXAMPLES: &str = "\
Bots' folders must be at the same paths here as on the machine that began the tournament.

Examples:
  arbiter worker --database postgres://arbiter@db/games
  arbiter worker --database postgres://arbiter@db/games --tournament cup --processes 8";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    database: DatabaseFlag,
    /// Work only on this tournament, and stop when it is over [default: on any, until stopped]
    #[arg(long, value_name = "NAME")]
    tournament: Option<String>,
    /// Processes for each launched bot [default: as the tournament says]
    #[arg(long, value_name = "N")]
    processes: Option<usize>,
    /// The most games at once, over all bots [default: by the bots and the cores]
    #[arg(long, value_name = "N")]
    concurrency: Option<usize>,
    /// The folder for the bots' logs [default: a new one in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    lease: LeaseFlag,
}

struct Worker {
    store: Store,
    only: Option<String>,
    processes: Option<usize>,
    concurrency: Option<usize>,
    folder: Folder,
    /// When and why each tournament last failed here.
    failures: HashMap<TournamentId, (Instant, String)>,
    interrupted: CancellationToken,
}

/// What a worker's bots were started for. If it changes, the worker joins afresh.
#[derive(PartialEq)]
struct Terms {
    arbiter: String,
    settings: String,
    /// By entry.
    withdrawn: Vec<Option<String>>,
}

pub(super) async fn run(
    Args { database, tournament, processes, concurrency, out, lease }: Args,
) -> Result<()> {
    let Some(database) = database.database else {
        return Err(usage("a worker needs --database or ARBITER_DATABASE"));
    };
    RunOptions { processes, concurrency, ..RunOptions::default() }.launching().or_usage()?;
    let store = sharing::connect(&database, Path::new(""), lease.duration()).await?;
    let mut worker = Worker {
        store,
        only: tournament,
        processes,
        concurrency,
        folder: Folder::take(out.as_deref())?,
        failures: HashMap::new(),
        interrupted: signals::interruption()?,
    };
    tracing::info!("waiting for games in {database}");
    let worked = worker.work().await;
    worker.store.close().await;
    worked
}

impl Worker {
    async fn work(&mut self) -> Result<()> {
        loop {
            let next = self.interrupted.run_until_cancelled(self.next()).await;
            let Some(tournament) = next.transpose()?.flatten() else { return Ok(()) };
            let helped = self.help(&tournament).await;
            match helped.with_context(|| format!("cannot work on {}", tournament.name)) {
                Err(error) if self.only.is_none() => {
                    let reason = format!("{error:#}");
                    let earlier =
                        self.failures.insert(tournament.id, (Instant::now(), reason.clone()));
                    if earlier.is_none_or(|(_, earlier)| earlier != reason) {
                        tracing::error!("{reason}");
                    }
                }
                other => other?,
            }
        }
    }

    /// Waits for a tournament with games to give, or `None` once there will be none.
    async fn next(&self) -> Result<Option<Tournament>> {
        loop {
            let wanting = self.wanting().await?;
            match &self.only {
                None if wanting.is_empty() => {}
                None => return self.store.tournament(wanting[0]).await.map(Some),
                Some(name) => match self.store.tournament_named(name).await? {
                    Some(Tournament {
                        state: state @ (RunState::Finished | RunState::Cancelled),
                        ..
                    }) => {
                        tracing::info!("{name} is {state}");
                        return Ok(None);
                    }
                    Some(named) if wanting.contains(&named.id) => return Ok(Some(named)),
                    _ => {}
                },
            }
            sleep(POLL).await;
        }
    }

    async fn wanting(&self) -> Result<Vec<TournamentId>> {
        let mut wanting = self.store.tournaments_with_free_games().await?;
        wanting.retain(|id| self.failures.get(id).is_none_or(|(when, _)| when.elapsed() > RETRY));
        Ok(wanting)
    }

    async fn terms(&self, tournament: &Tournament) -> Result<Terms> {
        let entries = self.store.entries(tournament.id).await?;
        Ok(Terms {
            arbiter: tournament.arbiter.clone(),
            settings: tournament.settings.clone(),
            withdrawn: entries.into_iter().map(|entry| entry.withdrawn).collect(),
        })
    }

    /// Plays its games until there is reason to leave.
    async fn help(&self, tournament: &Tournament) -> Result<()> {
        let (theirs, ours) = (&tournament.arbiter, env!("CARGO_PKG_VERSION"));
        ensure!(theirs == ours, "it is run by arbiter {theirs}, and this is {ours}");
        let (terms, mut settings) = (self.terms(tournament).await?, Settings::of(tournament)?);
        ensure!(terms.withdrawn.len() == settings.bots.len(), "its bots dial in to one machine");
        settings.launching.processes = self.processes.unwrap_or(settings.launching.processes);
        let sandbox = Sandbox::for_bots(&settings, Some(&self.folder.path))?;
        for (bot, _) in settings.bots.iter().zip(&terms.withdrawn).filter(|(_, why)| why.is_none())
        {
            check_portable(bot)?;
            check_copy(bot, sandbox.as_ref())?;
        }
        drop(sandbox);
        let replays = self.store.replays(tournament)?;
        let Some(reached) = self.interrupted.run_until_cancelled(replays.check_writable()).await
        else {
            return Ok(());
        };
        reached?;

        let logs = self.folder.path.join("logs").join(tournament.id.to_string());
        let host = BotHost::open(&settings, None, logs, false).await?;
        let played = async {
            let gathering = host.gather(&settings, |entry| terms.withdrawn[entry].clone());
            let Some(roster) = self.interrupted.run_until_cancelled(gathering).await else {
                return Ok(());
            };
            let arena = Arena {
                store: self.store.clone(),
                tournament: tournament.id,
                replays,
                conditions: Arc::new(settings.game_factory()?),
                roster: roster?,
                registry: host.registry().clone(),
                concurrency: self
                    .concurrency
                    .unwrap_or_else(|| BotHost::usual_concurrency(&settings)),
                // A bot that cannot start here may be sound everywhere else.
                when_missing: match settings.format {
                    Format::Knockout { .. } => WhenMissing::ForfeitIfWithdrawn,
                    _ => WhenMissing::Fail,
                },
                logs: host.logs().to_owned(),
                signals: Arc::default(),
                live: host.feed.games.clone(),
            };
            tracing::info!("working on {} (logs: {})", tournament.name, host.logs().display());
            self.play(arena, &terms).await?;
            tracing::info!("leaving {}", tournament.name);
            Ok(())
        };
        let played = played.await;
        host.close().await;
        played
    }

    async fn play(&self, arena: Arena, terms: &Terms) -> Result<()> {
        let (id, signals, stop) =
            (arena.tournament, arena.signals.clone(), self.interrupted.child_token());
        let playing = async {
            let _stops_watching = stop.clone().drop_guard();
            tokio::spawn(arena.run(stop.clone())).await?
        };
        let watching = async {
            let _stops_arena = stop.clone().drop_guard();
            stop.run_until_cancelled(self.time_to_leave(id, terms, &signals)).await.transpose()
        };
        let (played, watched) = tokio::join!(playing, watching);
        played.and(watched.map(drop))
    }

    async fn time_to_leave(
        &self,
        id: TournamentId,
        terms: &Terms,
        signals: &Signals,
    ) -> Result<()> {
        loop {
            sleep(POLL).await;
            let tournament = self.store.tournament(id).await?;
            let is_idle = || signals.leases.is_empty();
            let is_time = match tournament.state {
                RunState::Finished | RunState::Cancelled => true,
                _ if self.terms(&tournament).await? != *terms => true,
                RunState::Paused => is_idle(),
                RunState::Running if self.only.is_none() && is_idle() => {
                    let wanting = self.wanting().await?;
                    !wanting.is_empty() && !wanting.contains(&id) && is_idle()
                }
                RunState::Running => false,
            };
            if is_time {
                return Ok(());
            }
        }
    }
}

/// Fails for a bot that a worker cannot start by itself.
pub(super) fn check_portable(bot: &BotSettings) -> Result<()> {
    ensure!(
        matches!(bot.kind, BotKind::House(_) | BotKind::HouseProcess(_) | BotKind::Program(_)),
        "{} is not launched by the arbiter, so it cannot play on workers",
        bot.name
    );
    Ok(())
}

fn check_copy(bot: &BotSettings, sandbox: Option<&Sandbox>) -> Result<()> {
    // Built first, as the tournament's copy was: a build may write files that count as code.
    tokio::task::block_in_place(|| bot.clone().prepare(sandbox))?;
    if let Some(file) = bot.changed_file() {
        bail!(
            "this machine's copy of {} differs from the tournament's: {}",
            bot.name,
            file.display()
        );
    }
    Ok(())
}
