//! The games that the search bot learns from.

use std::sync::{Arc, OnceLock};

use arbiter_risk::bot::{Bot, GameStart, Prompt, Reply};
use arbiter_risk::house::training::{
    BoardSummary, Features, IS_SEARCHER, Search, Weights, describe, random_order, seeded_chance,
};
use arbiter_risk::mapgen;
use arbiter_risk::risk::{Chance, Game, KeyedChance, Map, Mode, Phase, Rules, Seat, State, Stream};
use arbiter_risk::sim::{HouseBot, Simulation};

use crate::{FIRST_SEED, key};

const GENERATED_MAPS: usize = 600;

/// The start of a turn: each playing seat's features, with its own missions.
pub(super) type Position = Vec<(Seat, Features)>;

pub(super) struct PlayedGame {
    pub positions: Vec<Position>,
    pub winner: Option<Seat>,
    /// What the learner won, less an even share.
    pub lead: f32,
}

/// A strategist that picks as the search bot does, and now and then plays at random, so that the
/// network sees bad positions too.
struct NoisyStrategist {
    strategist: Box<dyn Bot + Send>,
    weights: Arc<Weights>,
    chance: KeyedChance,
}

impl Bot for NoisyStrategist {
    fn decide(&mut self, prompt @ Prompt { view, legal, .. }: &Prompt) -> Reply {
        let odds = if view.phase == Some(Phase::Fortify) { 6 } else { 25 };
        if legal.claims.is_empty() && self.chance.below(Stream::Deck, odds) == 0 {
            return random_order(view, legal, &mut self.chance).into();
        }
        let is_picking = view.phase == Some(Phase::Pick);
        let pick = is_picking
            .then(|| self.weights.picks.pick(view, legal, &BoardSummary::new(view.map())));
        pick.flatten().map_or_else(|| self.strategist.decide(prompt), Reply::from)
    }
}

/// A game, and the learner's seat in it.
pub(super) fn draw(mode: Mode, seed: u64) -> (Arc<Game>, Seat) {
    let mut chance = key(!seed).chance();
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

pub(super) fn play(
    mode: Mode,
    seed: u64,
    weights: &Arc<Weights>,
    effort: Option<u32>,
) -> PlayedGame {
    let (game, learner) = draw(mode, seed);
    let new_bot = |start: &GameStart| -> Box<dyn Bot> {
        let strategist = HouseBot::Strategist.new_bot(start);
        match effort {
            _ if start.seat != learner => strategist,
            Some(effort) => Box::new(Search::with_weights(start, effort, weights.clone())),
            None => Box::new(NoisyStrategist {
                strategist,
                weights: weights.clone(),
                chance: seeded_chance(start),
            }),
        }
    };
    let mut sim = Simulation::with_key(game.clone(), key(seed));
    // Now and then, since it takes many more decisions.
    if seed % 16 == 15 {
        sim.ask_for_defence(Seat(0));
        sim.ask_for_defence(Seat(1));
    }
    let mut positions = Vec::new();
    let mut last_turn = (0, Seat(0));
    let record_each_turn = |sim: &Simulation| {
        let state = sim.state();
        let turn = (state.round(), state.turn());
        if state.round() > 0 && turn != last_turn {
            last_turn = turn;
            positions.push(position(state, effort.map(|_| learner)));
        }
        false
    };
    let result = sim.play_until(new_bot, record_each_turn).expect("nothing stops the game");
    let winner = game.seats().find(|seat| result.seats[seat.index()].place == 1);
    let lead = f32::from(winner == Some(learner)) - 1.0 / game.seats().count() as f32;
    PlayedGame { positions, winner, lead }
}

fn position(state: &State, searcher: Option<Seat>) -> Position {
    let next = state.turn();
    let mut seats = describe(&state.view(next), next).into_vec();
    for (place, (seat, features)) in seats.iter_mut().enumerate() {
        if *seat != next && state.game().rules().mode != Mode::Domination {
            *features = describe(&state.view(*seat), next)[place].1;
        }
        features[IS_SEARCHER] = f32::from(Some(*seat) == searcher);
    }
    seats
}
