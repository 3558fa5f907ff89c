//! The games in progress, for spectators. Nothing secret leaves this file.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::Match;
use crate::players::Post;
use crate::risk::{Event, Game};
use crate::store::TournamentId;

/// Several arenas can share one.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveGames(Arc<Mutex<BTreeMap<Key, LiveGame>>>);

/// The tournament, and the game's number and attempt.
type Key = (i64, u32, u32);

#[derive(Clone, Debug)]
pub(crate) struct LiveGame {
    pub number: u32,
    pub game: Arc<Game>,
    /// By seat. They are for the organiser alone.
    pub names: Vec<String>,
    post: Arc<Post>,
}

/// A game is listed until this is dropped.
pub(super) struct Listing(LiveGames, Key);

impl LiveGames {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<Key, LiveGame>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A fog game is not shown until it is over, and one that keeps no replay has nothing to show.
    pub(super) fn list(
        &self,
        tournament: TournamentId,
        attempt: u32,
        Match { number, game, names, keeps_replay, .. }: &Match,
        post: &Arc<Post>,
    ) -> Option<Listing> {
        (*keeps_replay && !game.rules().fog).then(|| {
            let key = (tournament.0, *number, attempt);
            let (game, names, post) = (game.clone(), names.clone(), post.clone());
            self.lock().insert(key, LiveGame { number: *number, game, names, post });
            Listing(self.clone(), key)
        })
    }

    /// Up to `most` of a tournament's games, from number `first` on.
    pub(crate) fn games(&self, tournament: TournamentId, first: u32, most: usize) -> Vec<LiveGame> {
        let keys = (tournament.0, first, 0)..=(tournament.0, u32::MAX, u32::MAX);
        self.lock().range(keys).take(most).map(|(_, game)| game.clone()).collect()
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.0.lock().remove(&self.1);
    }
}

impl LiveGame {
    /// What a spectator may know of the opening and of each step so far. If the game ends first,
    /// this waits for ever, so the caller must bound it.
    pub(crate) async fn public_events(&self) -> Result<Vec<Vec<Event>>> {
        let so_far = self.post.peek().await?;
        let public = |events: Vec<Event>| events.into_iter().filter_map(Event::in_public).collect();
        // Not on another thread, where it would go on after its caller had given up.
        tokio::task::block_in_place(|| {
            Ok(so_far.events(&self.game)?.into_iter().map(public).collect())
        })
    }
}
