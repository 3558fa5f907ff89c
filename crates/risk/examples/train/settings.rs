//! The maps, rules and numbers of seats that the networks learn from.

use std::sync::{Arc, OnceLock};

use arbiter_risk::mapgen;
use arbiter_risk::risk::{Chance, Game, KeyedChance, Map, Mode, Rules, Seat, Stream};

use crate::{FIRST_SEED, key};

const GENERATED_MAPS: usize = 600;

/// A game, and the learner's seat in it.
pub(crate) fn draw(mode: Mode, seed: u64) -> (Arc<Game>, Seat) {
    let mut chance = KeyedChance::of(key(!seed));
    let mut draw = |bound: usize| chance.below(Stream::Setup, bound as u32) as usize;
    let seats = [2, 3, 5, 6].get(draw(16)).copied().unwrap_or(4);
    let is_classic = draw(2) == 0;
    let map = if is_classic { Map::classic() } else { generated_map(draw(GENERATED_MAPS)) };
    let is_secret = mode == Mode::Mission && is_classic && seats > 2 && draw(12) == 0;
    let other_sets = if mode == Mode::Mission { "rising" } else { "fixed" };
    let option = [("sets", other_sets), ("setup", "auto")].get(draw(24)).copied();
    let mut rules = Rules::new(if is_secret { Mode::SecretMission } else { mode });
    rules.round_limit = 60;
    if let Some((name, value)) = option {
        rules.set(name, value).expect("the option exists");
    }
    let game = Game::new(map, rules, seats).expect("the rules fit the map");
    (Arc::new(game), Seat(draw(seats) as u8))
}

/// Each is kept, because generating a map takes longer than a game on it.
fn generated_map(index: usize) -> Arc<Map> {
    static MAPS: [OnceLock<Arc<Map>>; GENERATED_MAPS] = [const { OnceLock::new() }; GENERATED_MAPS];
    let generate = || {
        let seed = key(FIRST_SEED + index as u64).map_seed();
        Arc::new(mapgen::generate(24 + index % 40, seed))
    };
    MAPS[index].get_or_init(generate).clone()
}
