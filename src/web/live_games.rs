//! The games in progress, for spectators.

use std::collections::BTreeMap;
use std::sync::Arc;

use arbiter_referee::Entrant;

use parking_lot::Mutex;

use crate::link::GameInbox;
use crate::store::{AttemptId, TournamentId};

/// Several arenas can share one.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveGames(Arc<Mutex<BTreeMap<Key, LiveGame>>>);

type Key = (TournamentId, AttemptId);

#[derive(Clone, Debug)]
pub(crate) struct LiveGame {
    pub id: AttemptId,
    /// By seat. They are for the organiser alone.
    pub names: Vec<String>,
    pub(super) inbox: Arc<GameInbox>,
}

/// A game is listed until this is dropped.
pub(crate) struct Listing(LiveGames, Key);

impl LiveGames {
    pub(crate) fn list(
        &self,
        tournament: TournamentId,
        id: AttemptId,
        lineup: &[Entrant],
        inbox: &Arc<GameInbox>,
    ) -> Listing {
        let key = (tournament, id);
        let names = lineup.iter().map(|entrant| entrant.name.clone()).collect();
        self.0.lock().insert(key, LiveGame { id, names, inbox: inbox.clone() });
        Listing(self.clone(), key)
    }

    pub(super) fn find(&self, tournament: TournamentId, number: u32) -> Option<LiveGame> {
        self.games(tournament, number, 1).pop().filter(|game| game.id.number == number)
    }

    /// Up to `limit` of a tournament's games, from number `first` on.
    pub(crate) fn games(
        &self,
        tournament: TournamentId,
        first: u32,
        limit: usize,
    ) -> Vec<LiveGame> {
        let first = AttemptId { number: first, attempt: 0 };
        let last = AttemptId { number: u32::MAX, attempt: u32::MAX };
        let keys = (tournament, first)..=(tournament, last);
        self.0.lock().range(keys).take(limit).map(|(_, game)| game.clone()).collect()
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.0.0.lock().remove(&self.1);
    }
}
