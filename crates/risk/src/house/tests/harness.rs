//! Plays seeded games between house bots, through the referee.

use std::sync::Arc;
use std::time::Duration;

use crate::bot::{Bot, GameStart};
use crate::house::Kind;
use crate::mapgen;
use crate::referee::{Entrant, GameKey, Referee};
use crate::risk::{Ending, Game, Map, Mode, Rules, Seat, State};

pub(super) fn classic(mode: Mode, seats: usize, options: &[(&str, &str)]) -> Arc<Game> {
    game_on(Map::classic(), mode, seats, options)
}

pub(super) fn game_on(
    map: Arc<Map>,
    mode: Mode,
    seats: usize,
    options: &[(&str, &str)],
) -> Arc<Game> {
    let mut rules = Rules::new(mode);
    options.iter().for_each(|(key, value)| rules.set(key, value).unwrap());
    Arc::new(Game::new(map, rules, seats).unwrap())
}

pub(super) fn key(seed: u64) -> GameKey {
    GameKey::derive(&GameKey::secret_from_seed(seed), 0, 0)
}

/// Plays until the game is over or `watch` says false, and fails on any illegal order.
pub(super) fn play_watched(
    game: &Arc<Game>,
    new_bot: impl Fn(&GameStart) -> Box<dyn Bot + Send>,
    seed: u64,
    mut watch: impl FnMut(&State) -> bool,
) -> State {
    let entrant = |seat: Seat| Entrant {
        name: seat.to_string(),
        // Now and then, since it takes many more decisions.
        chooses_defence: seed % 16 == 15 && seat.0 < 2,
        untimed: true,
    };
    let lineup = game.seats().map(entrant).collect();
    let (mut referee, _) = Referee::new(game.clone(), key(seed), lineup, None);
    let mut bots: Vec<_> = game.seats().map(|seat| new_bot(&referee.table().start(seat))).collect();
    while let Some(prompt) = referee.prompt().filter(|_| watch(referee.table().state())) {
        let (seat, map) = (prompt.view.seat, game.map().name());
        assert_eq!(prompt.rejection, None, "seat {seat}, seed {seed}, {map}, {:?}", game.rules());
        let reply = bots[seat.index()].decide(prompt);
        referee.answer(reply, Duration::ZERO);
        referee.take_steps().for_each(drop);
    }
    referee.table().state().clone()
}

/// A generated map of its own for each seed.
pub(super) fn generated(territories: usize, seed: u64) -> Arc<Map> {
    Arc::new(mapgen::generate(territories, key(seed).map_seed()))
}

pub(super) fn play(game: &Arc<Game>, kinds: &[Kind], seed: u64) -> State {
    play_watched(game, |start| kinds[start.seat.index()].new_bot(start), seed, |_| true)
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

/// One game a seed, with `hero` in each seat in turn.
pub(super) fn duel(
    game_of: impl Fn(u64) -> Arc<Game>,
    hero: Kind,
    field: Kind,
    seeds: std::ops::Range<u64>,
) -> Score {
    let (mut score, weight) = (Score::default(), 1.0 / seeds.clone().count() as f64);
    for seed in seeds {
        let game = game_of(seed);
        let mut kinds = vec![field; game.seats().len()];
        let seat = seed as usize % kinds.len();
        kinds[seat] = hero;
        let end = play(&game, &kinds, seed);
        let outcome = end.outcome().unwrap();
        let firsts = outcome.places.iter().filter(|&&place| place == 1).count();
        score.wins += weight * f64::from(outcome.places[seat] == 1) / firsts as f64;
        score.adjudicated += weight * f64::from(outcome.ending == Ending::Adjudicated);
        score.rounds += weight * f64::from(end.round());
        score.decisions += weight * f64::from(end.decisions());
    }
    score
}
