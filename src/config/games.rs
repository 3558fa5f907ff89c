//! What the games of one tournament have in common, and each game's key and map.

use std::sync::Arc;

use crate::mapgen;
use crate::referee::{GameKey, TimeControl};
use crate::replay::Branch;
use crate::risk::{Game, GameError, Mission, Rules};
use crate::store::AttemptId;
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
    /// What every game goes on from.
    pub branch: Option<Arc<Branch>>,
    /// The first this many entries have their luck worked out after each game.
    pub entries_with_luck: usize,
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
            branch: None,
            entries_with_luck: 0,
            secret,
            is_seeded: seed.is_some(),
        }
    }

    /// Which of the maps a game is on, and its key. With a `seed` of its own, both depend on
    /// that alone.
    pub(crate) fn map_and_key(&self, id: AttemptId, seed: Option<u32>) -> (usize, GameKey) {
        if let Some(seed) = seed {
            let secret = GameKey::secret_from_seed(seed.into());
            return (self.map_of(seed), GameKey::derive(&secret, 1, 0));
        }
        // A game that is played again gets new dice, since its bots have seen the old ones. In a
        // seeded run it gets the same, so that a resumed run repeats.
        let attempt = if self.is_seeded { 0 } else { id.attempt };
        (self.map_of(id.number), GameKey::derive(&self.secret, id.number, attempt))
    }

    fn map_of(&self, number: u32) -> usize {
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

#[test]
fn a_game_that_is_played_again_has_a_new_key_unless_the_run_is_seeded() {
    let game = Game::new(crate::risk::Map::classic(), Rules::default(), 3).unwrap();
    let maps = vec![MapSource::Fixed(Arc::new(game))];
    for seed in [None, Some(7)] {
        let factory = GameFactory::new(maps.clone(), 1, None, seed);
        let key = |number, attempt| factory.map_and_key(AttemptId { number, attempt }, None).1.0;
        assert_eq!(key(1, 1), key(1, 1));
        assert_ne!(key(1, 1), key(2, 1));
        assert_eq!(key(1, 1) == key(1, 2), seed.is_some());
    }
}
