//! The games that the search bot learns from.

use std::sync::Arc;

use arbiter_risk::bot::{Bot, GameStart, Prompt, Reply};
use arbiter_risk::house::training::{
    BoardSummary, Features, IS_SEARCHER, Search, Weights, describe, random_order, seeded_chance,
};
use arbiter_risk::risk::{Chance, KeyedChance, Mode, Phase, Seat, State, Stream};
use arbiter_risk::sim::{HouseBot, Simulation};

use crate::key;
use crate::settings::draw;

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
