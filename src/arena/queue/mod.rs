//! One tournament's queue of games, as a run uses it.
//!
//! This is the one place where a queue that a process has to itself differs from one that it
//! shares with other machines.

mod leases;

use std::collections::HashSet;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use arbiter_referee::counted;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use leases::Leases;

use crate::link::GameInbox;
use crate::spec::Settings;
use crate::store::{
    AttemptId, Claim, EntryId, FinishedGame, Journals, Replays, Store, Tournament, TournamentId,
};

/// The most games that are claimed, or recorded, in one statement.
pub(super) const MAX_BATCH: usize = 1024;
/// How many claimed games may wait for their bots while later ones go ahead.
pub(super) const LOOKAHEAD: usize = 64;
/// The next run cleans up too, so one that is ending need not wait out an outage.
const CLEAN_UP_TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) struct Queue {
    pub store: Store,
    pub replays: Replays,
    /// `None` on a worker, whose games any machine may take over.
    pub journals: Option<Journals>,
    /// Notified when this process has queued games.
    pub queued: Notify,
    /// Notified when this process has recorded games, or withdrawn a bot.
    pub recorded: Notify,
    /// As it was when the run began.
    tournament: Tournament,
    access: Access,
    /// Attempts that ended with no result. They are freed before the next claim.
    abandoned: Mutex<Vec<AttemptId>>,
    /// Attempts that go on from their journals. They are claimed already.
    resumed: Mutex<Vec<Claim>>,
    games_under_way: AtomicUsize,
}

enum Access {
    /// No other process uses the queue, so a claim lasts until the run ends.
    Exclusive,
    /// A claim is a lease, which other machines take over unless it is renewed.
    Shared(Leases),
}

/// How many games a run leaves unfinished.
#[derive(Clone, Copy)]
pub(crate) enum Unfinished {
    Journaled(usize),
    Lost(usize),
}

/// How busy an arena is.
pub(super) struct Load {
    /// Games that are claimed and not started.
    pub waiting: usize,
    pub playing: usize,
    /// Whether it may start no more games.
    pub is_full: bool,
    /// How many games it has lately finished soon after claiming them.
    pub quick_games: usize,
}

/// Which games an arena should claim.
pub(super) enum Demand {
    None,
    /// Up to this many, whichever bots they need.
    Any(usize),
    /// Up to this many, of the bots that are still in the tournament.
    OfRemainingBots(usize),
    /// One that can start at once.
    OneOfFreeBots,
}

impl Queue {
    /// For a run whose games may have journals in the folder `results`.
    pub(crate) fn in_folder(
        store: Store,
        tournament: Tournament,
        settings: &Settings,
        results: &Path,
    ) -> Result<Arc<Self>> {
        let journals = Journals::open(results, tournament.id, settings.is_journaled())?;
        Self::new(store, tournament, Some(journals)).map(Arc::new)
    }

    pub(crate) fn new(
        store: Store,
        tournament: Tournament,
        journals: Option<Journals>,
    ) -> Result<Self> {
        let access =
            if store.is_shared() { Access::Shared(Leases::default()) } else { Access::Exclusive };
        Ok(Self {
            replays: store.replays(&tournament)?,
            queued: Notify::new(),
            recorded: Notify::new(),
            store,
            tournament,
            access,
            abandoned: Mutex::default(),
            resumed: Mutex::default(),
            games_under_way: AtomicUsize::new(0),
            journals,
        })
    }

    pub(crate) fn id(&self) -> TournamentId {
        self.tournament.id
    }

    fn leases(&self) -> Option<&Leases> {
        match &self.access {
            Access::Exclusive => None,
            Access::Shared(leases) => Some(leases),
        }
    }

    /// Does `work` while no other process directs the tournament, and tidies up.
    /// If one takes over, `stop` is
    /// cancelled. `work` must end at `stop`, and give `None` if it did. It is boxed,
    /// since each future that wraps it would double its size.
    pub(crate) async fn lead<T>(
        &self,
        stop: &CancellationToken,
        pause_if_stopped: bool,
        work: Pin<Box<impl Future<Output = Result<Option<T>>>>>,
    ) -> Result<Option<T>> {
        let work = async {
            let conclusion = work.await;
            if let (Ok(Some(_)), Some(journals)) = (&conclusion, &self.journals) {
                journals.remove_all();
            }
            let cleaned = self.clean_up().await;
            conclusion.and_then(|conclusion| cleaned.map(|()| conclusion))
        };
        match self.access {
            Access::Exclusive => work.await,
            Access::Shared(_) => {
                self.store.with_lead(&self.tournament, stop, pause_if_stopped, work).await
            }
        }
    }

    /// Does `work` while this process's claims are kept, and then gives back those that are left.
    /// If they cannot be kept, `stop` is cancelled. `work` must end at `stop`.
    pub(super) async fn keeping_claims<T>(
        &self,
        stop: &CancellationToken,
        mut work: Pin<Box<impl Future<Output = Result<T>>>>,
    ) -> Result<T> {
        let Some(leases) = self.leases() else { return work.await };

        let worked = tokio::select! {
            worked = &mut work => worked,
            error = leases.renew_until_failure(&self.store, self.id()) => {
                stop.cancel();
                work.await.and(Err(error))
            }
        };
        let released = leases.release_all(&self.store, self.id()).await;
        worked.and_then(|value| released.map(|()| value))
    }

    /// Undoes what an interrupted run left behind. Claims in a shared queue may be live
    /// workers', so they are left to expire.
    pub(crate) async fn recover(&self) -> Result<()> {
        self.remove_stale_replays().await?;
        if let Access::Exclusive = self.access {
            self.store.release_all(self.id()).await?;
        }
        self.claim_journaled_games().await
    }

    /// A journaled game keeps its attempt, unless it has been recorded or taken over since.
    async fn claim_journaled_games(&self) -> Result<()> {
        let Some(journals) = &self.journals else { return Ok(()) };
        let journaled = journals.earlier();
        let held = self.store.renew(self.id(), &journaled).await?;
        for id in journaled.into_iter().filter(|id| !held.contains(id)) {
            journals.remove(id);
        }
        if held.is_empty() {
            return Ok(());
        }
        journals.check(&Vec::from_iter(held.iter().copied()))?;
        let mut claims = self.store.queued(self.id()).await?;
        claims.retain(|claim| held.contains(&claim.id()));
        if let Some(leases) = self.leases() {
            leases.insert(&claims);
        }
        let games = counted(claims.len() as u64, "game", "games");
        tracing::info!("going on with {games} from the last decision");
        *self.resumed.lock() = claims;
        Ok(())
    }

    /// The games that go on from their journals. Only the first call gets them.
    pub(crate) fn take_resumed(&self) -> Vec<Claim> {
        std::mem::take(&mut *self.resumed.lock())
    }

    /// What becomes of the games that were begun and not recorded.
    pub(crate) fn unfinished(&self) -> Unfinished {
        match self.journals.as_ref().filter(|journals| journals.is_on()) {
            Some(journals) => Unfinished::Journaled(journals.count()),
            None => Unfinished::Lost(self.games_under_way.load(Ordering::Relaxed)),
        }
    }

    async fn clean_up(&self) -> Result<()> {
        tokio::time::timeout(CLEAN_UP_TIMEOUT, self.remove_stale_replays()).await.unwrap_or(Ok(()))
    }

    async fn remove_stale_replays(&self) -> Result<()> {
        // In a shared queue, a worker may be about to record a queued game's latest attempt.
        let include_latest = matches!(self.access, Access::Exclusive);
        self.store.remove_stale_replays(self.id(), &self.replays, include_latest).await
    }

    pub(super) fn demand(&self, load: &Load) -> Demand {
        if let Access::Exclusive = self.access {
            let reserve = LOOKAHEAD.max(load.quick_games);
            if load.waiting > reserve / 2 {
                return Demand::None;
            }
            return Demand::Any(reserve.max(load.playing).min(MAX_BATCH));
        }
        // A game that waits here is kept from other machines, so it must be able to start soon.
        let reserve = (load.quick_games + load.playing / 8).min(MAX_BATCH);
        match reserve {
            2.. if load.waiting <= reserve / 2 => Demand::OfRemainingBots(reserve),
            0 | 1 if load.waiting == 0 && !load.is_full => Demand::OneOfFreeBots,
            _ => Demand::None,
        }
    }

    /// Whether a claim that found nothing may find something once a bot is free.
    pub(super) fn claims_depend_on_free_bots(&self) -> bool {
        matches!(self.access, Access::Shared(_))
    }

    /// Claims up to `limit` games that need none of the entries in `without`.
    pub(super) async fn claim(&self, limit: usize, without: &[EntryId]) -> Result<Vec<Claim>> {
        let resumed = self.take_resumed();
        if !resumed.is_empty() {
            return Ok(resumed);
        }
        let abandoned = std::mem::take(&mut *self.abandoned.lock());
        self.store.release(self.id(), &abandoned).await?;
        let claims = self.store.claim(self.id(), limit, without).await?;
        if let Some(leases) = self.leases() {
            leases.insert(&claims);
        }
        Ok(claims)
    }

    /// Has a claimed game abandoned, through its inbox, if another machine takes it over.
    pub(super) fn game_started(&self, id: AttemptId, inbox: &Arc<GameInbox>) {
        self.games_under_way.fetch_add(1, Ordering::Relaxed);
        if let Some(leases) = self.leases() {
            leases.attach(id, inbox);
        }
    }

    /// Returns how long the game was kept from other machines.
    pub(super) fn game_ended(&self, id: AttemptId) -> Duration {
        self.games_under_way.fetch_sub(1, Ordering::Relaxed);
        self.leases().and_then(|leases| leases.detach(id)).unwrap_or_default()
    }

    /// Has a game that ended with no result played again, here or elsewhere.
    pub(super) fn play_again(&self, id: AttemptId) {
        match self.leases() {
            Some(leases) => leases.give_up(id),
            None => self.abandoned.lock().push(id),
        }
    }

    /// This process will have no result for a game that it claimed.
    pub(super) fn give_up(&self, id: AttemptId) {
        if let Some(leases) = self.leases() {
            leases.give_up(id);
        }
    }

    /// Whether this process is keeping any game from other machines.
    pub(crate) fn holds_leases(&self) -> bool {
        self.leases().is_some_and(|leases| !leases.is_empty())
    }

    /// Returns the games that counted.
    pub(super) async fn record<'a>(
        &self,
        games: &'a [FinishedGame],
    ) -> Result<Vec<&'a FinishedGame>> {
        let counted = self.store.record(self.id(), &self.replays, games).await?;
        if let Some(journals) = &self.journals {
            games.iter().for_each(|game| journals.remove(game.claim.id()));
        }
        if let Some(leases) = self.leases() {
            let counted: HashSet<AttemptId> = counted.iter().map(|game| game.claim.id()).collect();
            for id in games.iter().map(|game| game.claim.id()) {
                leases.remove(id);
                if !counted.contains(&id) {
                    leases::report_lost(id);
                }
            }
        }
        Ok(counted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::NewTournament;

    #[tokio::test(flavor = "multi_thread")]
    async fn recovering_frees_claims_only_in_a_queue_that_is_not_shared() {
        for (access, freed) in [(Access::Exclusive, 1), (Access::Shared(Leases::default()), 0)] {
            let folder = tempfile::tempdir().unwrap();
            let store = Store::create_in(folder.path()).await.unwrap();
            let new =
                NewTournament { name: "t", settings: "{}", replays: "r", target: 1, bots: &[] };
            let tournament = store.create_tournament(new).await.unwrap();
            store.enqueue(tournament.id, 0, &[vec![EntryId(0), EntryId(1)]]).await.unwrap();
            let queue = Queue { access, ..Queue::new(store, tournament, None).unwrap() };
            let id = queue.claim(1, &[]).await.unwrap()[0].id();
            let replay = queue.replays.locate(id).unwrap();
            std::fs::create_dir(folder.path().join("r")).unwrap();
            std::fs::write(&replay, "not recorded yet").unwrap();

            queue.recover().await.unwrap();
            assert_eq!(queue.claim(1, &[]).await.unwrap().len(), freed);
            assert_eq!(std::fs::exists(replay).unwrap(), freed == 0);
        }
    }
}
