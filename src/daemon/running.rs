//! Running one of the daemon's tournaments, from wherever the store says that it has got to.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::FutureExt;
use futures_util::future::try_join_all;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Daemon;
use super::entrants::Engagement;
use crate::bots::{Player, Roster};
use crate::config::{BotKind, Format, Settings};
use crate::run::BotHost;
use crate::run::arena::{Arena, WhenMissing};
use crate::run::director::Director;
use crate::store::{Hosted, Tournament};

/// How many games are kept queued.
const WINDOW: u32 = 2048;
const ROLL_CALL: Duration = Duration::from_millis(100);

/// Runs an arena and what feeds it until either ends, which stops the other. Gives `None` if the
/// feeder did not reach its own end.
pub(super) async fn side_by_side<T>(
    arena: impl Future<Output = Result<()>> + Send + 'static,
    feeder: impl Future<Output = Result<T>>,
    stop: &CancellationToken,
) -> Result<Option<T>> {
    let playing = tokio::spawn(arena).inspect(|_| stop.cancel());
    let feeding = stop.run_until_cancelled(feeder).inspect(|_| stop.cancel());
    let (played, fed) = tokio::join!(playing, feeding);
    played?.and(fed.transpose())
}

/// If two or more entrants are all away, the fault is likelier the organiser's than theirs.
fn is_deserted(all: &[Engagement]) -> bool {
    all.len() > 1 && all.iter().all(|Engagement(entrant)| !entrant.link.status().is_connected)
}

impl Daemon {
    /// Plays until the tournament is decided, or until `stop`.
    pub(super) async fn run(&self, hosted: &Hosted, stop: &CancellationToken) -> Result<()> {
        let stop = stop.child_token();
        // Never `None`, which would pause it: the daemon goes on with it when it starts again.
        let running = self.run_alone(hosted, &stop).map(|ran| ran.map(Some));
        self.store.leading(&hosted.tournament, &stop, running).await.map(drop)
    }

    async fn run_alone(&self, hosted: &Hosted, stop: &CancellationToken) -> Result<()> {
        let tournament = &hosted.tournament;
        let (settings, replays) = (Settings::of(tournament)?, self.store.replays(tournament)?);
        self.hosting.note(tournament.id, None);
        self.store.sweep(tournament.id, &replays, true).await?;
        let played = if settings.format == Format::Ladder {
            self.run_ladder(tournament, &settings, stop).await
        } else {
            self.store.release_all(tournament.id).await?;
            self.run_tournament(hosted, settings, stop).await
        };
        played.and(self.store.sweep(tournament.id, &replays, true).await)
    }

    pub(super) fn arena(
        &self,
        tournament: &Tournament,
        settings: &Settings,
        roster: Roster,
    ) -> Result<Arena> {
        Ok(Arena {
            store: self.store.clone(),
            tournament: tournament.id,
            replays: self.store.replays(tournament)?,
            conditions: Arc::new(settings.game_factory()?),
            roster,
            registry: self.registry.clone(),
            concurrency: BotHost::usual_concurrency(settings),
            when_missing: WhenMissing::Forfeit,
            logs: self.config.folder.join("logs"),
            signals: Arc::default(),
            live: self.live.clone(),
        })
    }

    async fn run_tournament(
        &self,
        hosted: &Hosted,
        settings: Settings,
        stop: &CancellationToken,
    ) -> Result<()> {
        let remote = settings.bots.iter().filter(|bot| bot.kind == BotKind::Remote);
        let engaged = remote.map(|bot| Ok(self.entrants.named(&bot.name)?.engage()));
        let engaged = engaged.collect::<Result<Vec<_>>>()?;
        let host = self.host(&settings).await?;
        let played = async {
            let gathered = async {
                self.call_roll(&hosted.tournament, &settings, &engaged).await;
                self.roster(&settings, host.as_ref()).await
            };
            let Some(roster) = stop.run_until_cancelled(gathered).await else { return Ok(()) };
            let roster = roster?;
            let mut arena = self.arena(&hosted.tournament, &settings, roster.clone())?;
            arena.concurrency = hosted.concurrency.unwrap_or(arena.concurrency);
            if let Some(host) = &host {
                arena.registry = host.registry().clone();
            }
            let director = Director {
                store: self.store.clone(),
                tournament: hosted.tournament.id,
                settings: Arc::new(settings.clone()),
                window: WINDOW.max(2 * arena.concurrency as u32),
                signals: arena.signals.clone(),
                progress: watch::Sender::default(),
            };
            let stop = stop.child_token();
            let excusing = self.excuse_outages(&hosted.tournament, &engaged, &roster);
            let directing = async {
                tokio::select! {
                    concluded = director.run() => concluded,
                    never = excusing => match never {},
                }
            };
            if side_by_side(arena.run(stop.clone()), directing, &stop).await?.is_some() {
                tracing::info!(tournament = hosted.tournament.name, "tournament finished");
            }
            Ok(())
        };
        let played = played.await;
        if let Some(host) = host {
            host.close().await;
        }
        played
    }

    /// Launched bots dial a port of their own on loopback, which needs no certificate.
    async fn host(&self, settings: &Settings) -> Result<Option<BotHost>> {
        if !settings.bots.iter().any(|bot| matches!(bot.kind, BotKind::Program(_))) {
            return Ok(None);
        }
        ensure!(self.config.allows_commands, "it launches bots, which needs --allow-commands");
        BotHost::open(settings, None, self.config.folder.join("logs"), false).await.map(Some)
    }

    /// Gives the entrants their grace, however long they have been away.
    async fn call_roll(&self, tournament: &Tournament, settings: &Settings, all: &[Engagement]) {
        let launching = &settings.launching;
        let grace = launching.startup.map_or(self.config.grace, |_| launching.startup());
        let clock = self.registry.clock();
        let mut until = clock.now() + grace;
        loop {
            if is_deserted(all) {
                until = clock.now() + grace;
            }
            let entrants = all.iter().map(|Engagement(entrant)| entrant);
            let absent = entrants.filter(|entrant| !entrant.link.status().is_connected);
            let absent: Vec<&str> = absent.map(|entrant| entrant.name.as_str()).collect();
            if absent.is_empty() || clock.now() >= until {
                break;
            }
            self.hosting.note(tournament.id, Some(format!("waiting for {}", absent.join(", "))));
            tokio::time::sleep(ROLL_CALL).await;
        }
        self.hosting.note(tournament.id, None);
    }

    /// Keeps the entrants' grace from running out while none of them is there.
    async fn excuse_outages(
        &self,
        tournament: &Tournament,
        all: &[Engagement],
        roster: &Roster,
    ) -> Infallible {
        loop {
            let is_deserted = is_deserted(all);
            if is_deserted {
                roster.excuse_absence(self.registry.clock().now());
            }
            let note = is_deserted.then(|| "waiting for any of its entrants".into());
            self.hosting.note(tournament.id, note);
            tokio::time::sleep(ROLL_CALL).await;
        }
    }

    async fn roster(&self, settings: &Settings, host: Option<&BotHost>) -> Result<Roster> {
        let bots = settings.bots.iter().enumerate().map(async |(entry, bot)| {
            let player = match &bot.kind {
                BotKind::House(kind) => Player::House(kind.parse().map_err(anyhow::Error::msg)?),
                BotKind::Remote => {
                    let link = self.entrants.named(&bot.name)?.link.clone();
                    Player::Remote(vec![link; settings.seats])
                }
                _ => {
                    let brought = host.context("it has no venue")?.bring(settings, entry).await;
                    brought.with_context(|| format!("bot {} could not be started", bot.name))?
                }
            };
            anyhow::Ok((bot.name.clone(), player))
        });
        Ok(Roster::new(try_join_all(bots).await?))
    }
}
