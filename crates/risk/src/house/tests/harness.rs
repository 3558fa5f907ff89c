//! Seeded games between house bots.

use std::sync::Arc;

use crate::house::HouseBot;
use crate::mapgen;
use crate::referee::GameKey;
use crate::risk::{Ending, Game, Map, Mode, Rules, Seat, State};
use crate::sim::Simulation;

pub(crate) fn classic(mode: Mode, seats: usize, options: &[(&str, &str)]) -> Arc<Game> {
    game_on(Map::classic(), mode, seats, options)
}

pub(crate) fn game_on(
    map: Arc<Map>,
    mode: Mode,
    seats: usize,
    options: &[(&str, &str)],
) -> Arc<Game> {
    let mut rules = Rules::new(mode);
    options.iter().for_each(|(key, value)| rules.set(key, value).unwrap());
    Arc::new(Game::new(map, rules, seats).unwrap())
}

pub(crate) fn key(seed: u64) -> GameKey {
    GameKey::derive(&GameKey::secret_from_seed(seed), 0, 0)
}

/// Plays until the game is over or `watch` says false, and fails on any illegal order.
pub(super) fn play_watched(
    game: &Arc<Game>,
    bots: &[HouseBot],
    seed: u64,
    mut watch: impl FnMut(&State) -> bool,
) -> State {
    let mut sim = Simulation::with_key(game.clone(), key(seed));
    // Now and then, since it takes many more decisions.
    if seed % 16 == 15 {
        sim.ask_for_defence(Seat(0));
        sim.ask_for_defence(Seat(1));
    }
    let stop = |sim: &Simulation| {
        let rejection = &sim.prompt().unwrap().rejection;
        assert_eq!(*rejection, None, "seed {seed}, {}, {:?}", game.map().name(), game.rules());
        !watch(sim.state())
    };
    sim.play_until(|start| bots[start.seat.index()].new_bot(start), stop);
    sim.state().clone()
}

/// A generated map of its own for each seed.
pub(crate) fn generated(territories: usize, seed: u64) -> Arc<Map> {
    Arc::new(mapgen::generate(territories, key(seed).map_seed()))
}

/// Plays to the end, and fails on any illegal order.
pub(super) fn play(game: &Arc<Game>, bots: &[HouseBot], seed: u64) -> State {
    play_watched(game, bots, seed, |_| true)
}

/// How one bot did against a field of another.
#[derive(Debug, Default)]
pub(super) struct Score {
    /// Shares of the games.
    pub wins: f64,
    pub adjudicated: f64,
    /// Means.
    pub rounds: f64,
    pub decisions: f64,
}

/// One game a seed, with `bot` in each seat in turn.
pub(super) fn against_field(
    game_of: impl Fn(u64) -> Arc<Game>,
    bot: HouseBot,
    field: HouseBot,
    seeds: std::ops::Range<u64>,
) -> Score {
    let mut score = Score::default();
    let weight = 1.0 / seeds.clone().count() as f64;
    for seed in seeds {
        let game = game_of(seed);
        let mut bots = vec![field; game.seats().len()];
        let seat = seed as usize % bots.len();
        bots[seat] = bot;
        let end = play(&game, &bots, seed);
        let outcome = end.outcome().unwrap();
        let firsts = outcome.places.iter().filter(|&&place| place == 1).count();
        score.wins += weight * f64::from(outcome.places[seat] == 1) / firsts as f64;
        score.adjudicated += weight * f64::from(outcome.ending == Ending::Adjudicated);
        score.rounds += weight * f64::from(end.round());
        score.decisions += weight * f64::from(end.decisions());
    }
    score
}
