//! The games that the search bot learns from.

use std::sync::{Arc, OnceLock};

use crate::bot::{Bot, GameStart, Prompt, Reply};
use crate::house::search::Search;
use crate::house::search::features::{Features, SEARCHES, describe};
use crate::house::search::lore::Lore;
use crate::house::strategist::survey::Survey;
use crate::house::tests::harness::{game_on, generated, key, play_watched};
use crate::house::{Kind, random, random_order};
use crate::risk::{Chance, Game, KeyedChance, Map, Mode, Phase, Seat, State, Stream};

/// The start of a turn: each playing seat's features, with its own missions.
pub(super) type Position = Vec<(Seat, Features)>;

pub(super) struct Record {
    pub positions: Vec<Position>,
    pub winner: Option<Seat>,
    /// What the pupil won, less an even share.
    pub lead: f32,
}

/// A strategist that picks as the search bot does, and now and then plays at random, so that the
/// judge sees bad positions too.
struct Understudy {
    strategist: Box<dyn Bot + Send>,
    lore: Arc<Lore>,
    chance: KeyedChance,
}

impl Bot for Understudy {
    fn decide(&mut self, prompt @ Prompt { view, legal, .. }: &Prompt) -> Reply {
        let odds = if view.phase == Some(Phase::Fortify) { 6 } else { 25 };
        if legal.claims.is_empty() && self.chance.below(Stream::Deck, odds) == 0 {
            return random_order(view, legal, &mut self.chance).into();
        }
        let is_picking = view.phase == Some(Phase::Pick);
        let pick =
            is_picking.then(|| self.lore.opening.pick(view, legal, &Survey::new(view.map())));
        pick.flatten().map_or_else(|| self.strategist.decide(prompt), Reply::from)
    }
}

/// A game, and the pupil's seat in it.
pub(super) fn draw(mode: Mode, seed: u64) -> (Arc<Game>, Seat) {
    let mut chance = key(!seed).chance();
    let mut draw = |bound: usize| chance.below(Stream::Setup, bound as u32) as usize;
    let seats = [2, 3, 5, 6].get(draw(16)).copied().unwrap_or(4);
    let is_classic = draw(2) == 0;
    // Generating a map takes longer than a game on it.
    let map = if is_classic { Map::classic() } else { known_map(draw(MAPS)) };
    let is_secret = mode == Mode::Mission && is_classic && seats > 2 && draw(12) == 0;
    let other_sets = if mode == Mode::Mission { "rising" } else { "fixed" };
    let option = [("sets", other_sets), ("setup", "auto")].get(draw(24)).copied();
    let options = [("round_limit", "60"), option.unwrap_or(("fog", "false"))];
    let mode = if is_secret { Mode::SecretMission } else { mode };
    (game_on(map, mode, seats, &options), Seat(draw(seats) as u8))
}

const MAPS: usize = 600;

fn known_map(index: usize) -> Arc<Map> {
    static KNOWN: [OnceLock<Arc<Map>>; MAPS] = [const { OnceLock::new() }; MAPS];
    KNOWN[index]
        .get_or_init(|| generated(24 + index % 40, super::FIRST_SEED + index as u64))
        .clone()
}

pub(super) fn play(mode: Mode, seed: u64, lore: &Arc<Lore>, effort: Option<u32>) -> Record {
    let (game, pupil) = draw(mode, seed);
    let new_bot = |start: &GameStart| -> Box<dyn Bot + Send> {
        let strategist = Kind::Strategist.new_bot(start);
        match effort {
            _ if start.seat != pupil => strategist,
            Some(effort) => Box::new(Search::with_lore(start, effort, lore.clone())),
            None => Box::new(Understudy {
                strategist,
                lore: lore.clone(),
                chance: random::chance_of(start),
            }),
        }
    };
    let (mut positions, mut last_turn) = (Vec::new(), (0, Seat(0)));
    let watch = |state: &State| {
        let turn = (state.round(), state.turn());
        if state.round() > 0 && std::mem::replace(&mut last_turn, turn) != turn {
            positions.push(position(state, effort.map(|_| pupil)));
        }
        true
    };
    let end = play_watched(&game, new_bot, seed, watch);
    let winner = game.seats().find(|seat| end.outcome().unwrap().places[seat.index()] == 1);
    let lead = f32::from(winner == Some(pupil)) - 1.0 / game.seats().count() as f32;
    Record { positions, winner, lead }
}

fn position(state: &State, searcher: Option<Seat>) -> Position {
    let next = state.turn();
    let mut seats = describe(&state.view(next), next).into_vec();
    for (place, (seat, features)) in seats.iter_mut().enumerate() {
        if *seat != next && state.game().rules().mode != Mode::Domination {
            *features = describe(&state.view(*seat), next)[place].1;
        }
        features[SEARCHES] = f32::from(Some(*seat) == searcher);
    }
    seats
}
