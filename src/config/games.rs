//! What the games of one tournament have in common, and each game's key and map.

use std::sync::Arc;

use crate::mapgen;
use crate::referee::{GameKey, TimeControl};
use crate::risk::{Game, GameError, Mission, Rules};
use crate::token;

/// One of a tournament's maps, with the rules and missions that go with it.
#[derive(Clone, Debug)]
pub(crate) enum MapSource {
    Fixed(Arc<Game>),
    /// A new map for each game, with the usual missions unless others are given.
    Generated {
        territories: usize,
        rules: Rules,
        seats: usize,
        missions: Option<Vec<Mission>>,
    },
}

pub(crate) struct GameFactory {
    map_sources: Vec<MapSource>,
    /// How many games in a row use one map, so that seats are balanced on each.
    games_per_map: u32,
    pub time_control: Option<TimeControl>,
    /// Without a seed it is never stored, so there is nowhere to read it from.
    secret: [u8; 32],
    is_seeded: bool,
}

impl GameFactory {
    pub(crate) fn new(
        map_sources: Vec<MapSource>,
        games_per_map: u32,
        time_control: Option<TimeControl>,
        seed: Option<u64>,
    ) -> Self {
        let secret = seed.map_or_else(token::random_secret, GameKey::secret_from_seed);
        Self {
            map_sources,
            games_per_map: games_per_map.max(1),
            time_control,
            secret,
            is_seeded: seed.is_some(),
        }
    }

    /// A game that is played again gets new dice, since its bots have seen the old ones. With a
    /// seed it gets the same, so that a resumed run repeats.
    pub(crate) fn key(&self, number: u32, attempt: u32) -> GameKey {
        GameKey::derive(&self.secret, number, if self.is_seeded { 0 } else { attempt })
    }

    pub(crate) fn map_of(&self, number: u32) -> usize {
        (number.saturating_sub(1) / self.games_per_map) as usize % self.map_sources.len()
    }

    pub(crate) fn game(&self, map: usize, key: GameKey) -> Result<Arc<Game>, GameError> {
        self.map_sources[map].game(key)
    }
}

impl MapSource {
    pub(crate) fn game(&self, key: GameKey) -> Result<Arc<Game>, GameError> {
        match self {
            Self::Fixed(game) => Ok(game.clone()),
            &Self::Generated { territories, rules, seats, ref missions } => {
                let map = Arc::new(mapgen::generate(territories, key.map_seed()));
                match missions {
                    Some(missions) => Game::with_missions(map, rules, seats, missions.clone()),
                    None => Game::new(map, rules, seats),
                }
                .map(Arc::new)
            }
        }
    }
}
