//! Claims games, seats their players, drives their referees and records the results.
//!
//! Every command that plays games does it here. What goes wrong on the arbiter's side ends a
//! game without a result, and it is played again.

mod appetite;
pub(crate) mod counters;
mod game;
mod leases;
mod recorder;
mod seated;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::sync::{Notify, mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use appetite::Pace;
pub(crate) use game::{GameSetup, play};
use leases::Leases;
use recorder::Recorder;
pub(crate) use seated::Seated;

use crate::bots::{GameInbox, LinkRegistry, Occupant, Roster, Seating};
use crate::config::GameFactory;
use crate::store::{Claim, FinishedGame, Replays, Store, TournamentId};
use crate::web::LiveGames;

/// How often the queue is looked at when nothing says that it has changed.
const POLL: Duration = Duration::from_millis(250);
/// How many games may wait for their bots while later ones go ahead.
const LOOKAHEAD: usize = 64;

/// What to do about a bot that cannot be expected to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WhenMissing {
    /// Withdraw it, and leave its games for the schedule to give to others.
    Withdraw,
    /// Its seats forfeit.
    Forfeit,
    /// Its seats forfeit if it is withdrawn. Otherwise as `Fail`.
    ForfeitIfWithdrawn,
    /// Stop with an error.
    Fail,
}

/// How an arena and whoever fills its queue wake each other.
#[derive(Debug, Default)]
pub(crate) struct Signals {
    pub queued: Notify,
    pub recorded: Notify,
    /// Kept only for a shared queue.
    pub leases: Leases,
}

pub(crate) struct Arena {
    pub store: Store,
    pub tournament: TournamentId,
    pub replays: Replays,
    pub conditions: Arc<GameFactory>,
    pub roster: Roster,
    pub registry: Arc<LinkRegistry>,
    /// The most games at once.
    pub concurrency: usize,
    pub when_missing: WhenMissing,
    /// Where the bots' logs are, for messages.
    pub logs: PathBuf,
    pub signals: Arc<Signals>,
    /// Where its games are listed for spectators.
    pub live: LiveGames,
}

/// The games that an arena holds.
struct Floor {
    claiming: JoinSet<Result<Vec<Claim>>>,
    waiting: VecDeque<Claim>,
    games: JoinSet<(u32, u32)>,
    /// By number and attempt.
    inboxes: HashMap<(u32, u32), Arc<GameInbox>>,
    finished: mpsc::Sender<FinishedGame>,
}

impl Arena {
    /// Plays until `stop`. Games under way are then abandoned, and finished ones recorded.
    pub(crate) async fn run(self, stop: CancellationToken) -> Result<()> {
        if !self.store.is_shared() {
            return self.work(stop).await;
        }
        let (leases, stop) = (&self.signals.leases, stop.child_token());
        let mut working = std::pin::pin!(self.work(stop.clone()));
        let worked = tokio::select! {
            worked = &mut working => worked,
            error = leases.keep(&self.store, self.tournament) => {
                stop.cancel();
                working.await.and(Err(error))
            }
        };
        worked.and(leases.release(&self.store, self.tournament).await)
    }

    async fn work(&self, stop: CancellationToken) -> Result<()> {
        let (finished, to_record) = mpsc::channel(Recorder::BATCH);
        let (idle, is_idle) = watch::channel(false);
        let mut recorder = tokio::spawn(Recorder::new(self).run(to_record, is_idle, stop.clone()));
        let mut floor = Floor {
            claiming: JoinSet::new(),
            waiting: VecDeque::new(),
            games: JoinSet::new(),
            inboxes: HashMap::new(),
            finished,
        };

        let (played, recorded) = tokio::select! {
            played = self.dispatch(&mut floor, &idle) => (played, None),
            recorded = &mut recorder => (Ok(()), Some(recorded)),
            () = stop.cancelled() => (Ok(()), None),
        };
        floor.inboxes.values().for_each(|inbox| inbox.abandon());
        floor.games.join_all().await;
        drop(floor.finished);
        // A claim that is on its way has to be heard before it can be given back.
        let _ = tokio::time::timeout(leases::PARTING, floor.claiming.join_next()).await;
        match recorded {
            Some(recorded) => recorded??,
            None => Recorder::finish(recorder).await?,
        }
        played
    }

    async fn dispatch(&self, floor: &mut Floor, idle: &watch::Sender<bool>) -> Result<()> {
        let mut capacity_changes = self.registry.capacity_changes();
        let mut polls = tokio::time::interval(POLL);
        polls.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut pace = Pace::default();
        let mut queue_is_dry = false;
        loop {
            capacity_changes.mark_unchanged();
            self.seat_waiting(floor).await?;
            idle.send_if_modified(|idle| {
                std::mem::replace(idle, floor.games.is_empty() && queue_is_dry) != *idle
            });

            if floor.claiming.is_empty()
                && !queue_is_dry
                && let Some((wanted, without)) = self.appetite(floor, &pace)
            {
                floor.claiming.spawn(self.claim(wanted, without));
            }
            tokio::select! {
                Some(over) = floor.games.join_next() => {
                    for over in std::iter::once(over).chain(std::iter::from_fn(|| floor.games.try_join_next())) {
                        let over = over?;
                        floor.inboxes.remove(&over);
                        pace.count(self.signals.leases.played(over));
                    }
                    // What a shared queue has depends on which bots are free.
                    queue_is_dry &= !self.store.is_shared();
                }
                Some(claims) = floor.claiming.join_next() => {
                    let claims = claims??;
                    queue_is_dry = claims.is_empty();
                    floor.waiting.extend(claims);
                }
                _ = capacity_changes.changed(), if !floor.waiting.is_empty() => {}
                () = self.signals.queued.notified(), if queue_is_dry => queue_is_dry = false,
                _ = polls.tick() => {
                    queue_is_dry = false;
                    pace.poll();
                }
            }
        }
    }

    fn claim(
        &self,
        most: usize,
        without: Vec<usize>,
    ) -> impl Future<Output = Result<Vec<Claim>>> + use<> {
        let (store, id, signals) = (self.store.clone(), self.tournament, self.signals.clone());
        async move {
            let claims = store.claim(id, most, &without).await?;
            if store.is_shared() {
                signals.leases.take(&claims);
            }
            Ok(claims)
        }
    }

    /// Starts every waiting game whose bots are free.
    async fn seat_waiting(&self, floor: &mut Floor) -> Result<()> {
        let (mut at, mut inbox) = (0, Arc::new(GameInbox::default()));
        while floor.games.len() < self.concurrency && at < floor.waiting.len().min(LOOKAHEAD) {
            let lineup = &floor.waiting[at].lineup;
            let forfeit_missing = match self.when_missing {
                WhenMissing::ForfeitIfWithdrawn => {
                    !lineup.iter().any(|&entry| self.roster.has_failed(entry))
                }
                other => other == WhenMissing::Forfeit,
            };
            match self.roster.seat(lineup, &inbox, forfeit_missing) {
                Seating::Later => at += 1,
                Seating::Ready(occupants) => {
                    let claim = floor.waiting.remove(at).expect("it was just looked at");
                    self.start(floor, claim, occupants, std::mem::take(&mut inbox))?;
                }
                Seating::Missing(entry, reason) if self.when_missing == WhenMissing::Withdraw => {
                    for claim in floor.waiting.iter().filter(|claim| claim.lineup.contains(&entry))
                    {
                        self.signals.leases.give_up((claim.number, claim.attempt));
                    }
                    floor.waiting.retain(|claim| !claim.lineup.contains(&entry));
                    at = 0;
                    self.store.withdraw(self.tournament, entry, &reason).await?;
                    self.signals.recorded.notify_one();
                }
                Seating::Missing(entry, reason) => {
                    bail!("{} cannot play: {reason}", self.roster.name(entry))
                }
                Seating::Exhausted(cause) => bail!(cause),
            }
        }
        Ok(())
    }

    fn start(
        &self,
        floor: &mut Floor,
        claim: Claim,
        occupants: Vec<Occupant>,
        inbox: Arc<GameInbox>,
    ) -> Result<()> {
        let names = claim.lineup.iter().map(|&entry| self.roster.name(entry).to_owned());
        let game = self.pairing(&claim, names.collect())?;
        let map = self.conditions.map_of(claim.number);
        let attempt = (claim.number, claim.attempt);
        floor.inboxes.insert(attempt, inbox.clone());
        let listing = game.keeps_replay.then(|| {
            self.live.list(
                self.tournament,
                (claim.number, claim.attempt),
                &game.game,
                &game.names,
                &inbox,
            )
        });
        if self.store.is_shared() {
            self.signals.leases.guard(&claim, &inbox);
        }
        let (finished, signals) = (floor.finished.clone(), self.signals.clone());
        floor.games.spawn(async move {
            let _listed = listing;
            if let Some((result, replay)) = play(game, occupants, &inbox).await {
                // This fails only if the recorder has, and then the arena is stopping.
                let _ =
                    finished.send(FinishedGame { claim, map: map as u32, result, replay }).await;
            } else {
                signals.leases.give_up(attempt);
            }
            attempt
        });
        Ok(())
    }
}
