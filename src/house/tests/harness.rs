//! Plays seeded games between house bots, through the referee.

use std::sync::Arc;
use std::time::Duration;

use crate::house::Kind;
use crate::referee::{Entrant, GameKey, Referee};
use crate::risk::{Ending, Game, Map, Mode, Rules, State};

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
    kinds: &[Kind],
    seed: u64,
    chooses_defence: bool,
    mut watch: impl FnMut(&State) -> bool,
) -> State {
    let entrant = |kind: &Kind| Entrant { name: kind.to_string(), chooses_defence, untimed: true };
    let lineup = kinds.iter().map(entrant).collect();
    let (mut referee, _) = Referee::new(game.clone(), key(seed), lineup, None);
    let seated = game.seats().zip(kinds);
    let mut bots: Vec<_> =
        seated.map(|(seat, kind)| kind.new_bot(&referee.table().start(seat))).collect();
    while let Some(prompt) = referee.prompt().filter(|_| watch(referee.table().state())) {
        let seat = prompt.view.seat.index();
        assert_eq!(
            prompt.rejection,
            None,
            "{} with seed {seed} in {:?}",
            kinds[seat],
            game.rules()
        );
        let reply = bots[seat].decide(prompt);
        referee.answer(reply, Duration::ZERO);
        referee.take_steps().for_each(drop);
    }
    referee.table().state().clone()
}

pub(super) fn play(game: &Arc<Game>, kinds: &[Kind], seed: u64) -> State {
    play_watched(game, kinds, seed, false, |_| true)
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
