//! Fits the search bot's judge to games between house bots. docs/house-bots.md says how to run it.

use std::sync::Arc;

use smallvec::SmallVec;

use super::harness::{game_on, generated, key, play_watched};
use crate::client::{Bot, GameStart, Prompt, Reply};
use crate::house::search::Search;
use crate::house::search::features::{FEATURES, Features, describe};
use crate::house::search::judge::{Judge, UNITS};
use crate::house::search::missions::{Assessor, SECRETS};
use crate::house::{Kind, random, random_order};
use crate::risk::{Chance, Game, KeyedChance, Map, Mode, Phase, Seat, State, Stream};

const WEIGHTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/house/search/judge.txt");
/// Measurements use seeds below this.
const FIRST_SEED: u64 = 1 << 32;
/// How much of a position's target is what came later, rather than the next position's estimate.
const HINDSIGHT: f32 = 0.75;
const BATCH: usize = 128;

/// The start of a turn, and by seat what its chance turned out to be.
#[derive(Clone)]
struct Example {
    seats: SmallVec<[(Seat, Features); 6]>,
    target: [f32; 6],
}

/// A bot that sometimes plays at random, so that the judge sees bad positions too.
struct Erratic(Box<dyn Bot + Send>, KeyedChance);

impl Bot for Erratic {
    fn decide(&mut self, prompt @ Prompt { view, legal, .. }: &Prompt) -> Reply {
        let odds = if view.phase == Some(Phase::Fortify) { 8 } else { 25 };
        if legal.claims.is_empty() && self.1.below(Stream::Deck, odds) == 0 {
            random_order(view, legal, &mut self.1).into()
        } else {
            self.0.decide(prompt)
        }
    }
}

fn draw_game(seed: u64, chance: &mut KeyedChance) -> Arc<Game> {
    let mut draw = |bound| chance.below(Stream::Setup, bound) as usize;
    let seats = [2, 3, 3, 4, 4, 4, 4, 4, 5, 6][draw(10)];
    let is_classic = draw(2) == 0;
    let map = if is_classic { Map::classic() } else { generated(24 + draw(40), seed) };
    let is_secret = is_classic && seats > 2 && draw(10) == 0;
    let mode = if is_secret {
        Mode::SecretMission
    } else {
        [Mode::Domination, Mode::Mission, Mode::Mission][draw(3)]
    };
    let option = [("sets", "fixed"), ("setup", "auto")].get(draw(16)).copied();
    game_on(map, mode, seats, &[("round_limit", "60"), option.unwrap_or(("fog", "false"))])
}

/// Each seat's features as that seat knows them, which is with its missions.
fn describe_all(state: &State, assessor: &mut Assessor) -> SmallVec<[(Seat, Features); 6]> {
    let mut seats = describe(&state.view(state.turn()), state.turn(), assessor);
    for (seat, features) in seats.iter_mut().filter(|(seat, _)| *seat != state.turn()) {
        let own = describe(&state.view(*seat), state.turn(), assessor);
        *features = own.iter().find(|(other, _)| other == seat).unwrap().1;
    }
    seats
}

/// Plays one game, in which each seat searches with the chance `searchers` in 8.
fn examples(seed: u64, judge: &Arc<Judge>, searchers: u32, hindsight: f32) -> Vec<Example> {
    let game = draw_game(seed, &mut key(!seed).chance());
    let new_bot = |start: &GameStart| -> Box<dyn Bot + Send> {
        if start.seed % 8 < searchers {
            Box::new(Search::with_judge(start, 1, judge.clone()))
        } else if start.seed.is_multiple_of(3) {
            Box::new(Erratic(Kind::Strategist.new_bot(start), random::chance_of(start)))
        } else {
            Kind::Strategist.new_bot(start)
        }
    };
    let mut assessor = Assessor::new(game.map());
    let (mut examples, mut last_turn) = (Vec::new(), (0, Seat(0)));
    let watch = |state: &State| {
        let turn = (state.round(), state.turn());
        if state.round() > 0 && std::mem::replace(&mut last_turn, turn) != turn {
            examples.push(Example { seats: describe_all(state, &mut assessor), target: [0.0; 6] });
        }
        true
    };
    let end = play_watched(&game, new_bot, seed, watch);

    let winner = end.outcome().unwrap().places.iter().position(|&place| place == 1);
    let mut target = std::array::from_fn(|seat| f32::from(Some(seat) == winner));
    for example in examples.iter_mut().rev() {
        example.target = target;
        target = target.map(|later| hindsight * later);
        for ((seat, _), now) in example.seats.iter().zip(judge.chances(&example.seats)) {
            target[seat.index()] += (1.0 - hindsight) * now;
        }
    }
    examples
}

/// Adds the gradient of the cross-entropy, and returns the cross-entropy.
fn add_gradient(judge: &Judge, example: &Example, gradient: &mut Judge) -> f32 {
    let mut loss = 0.0;
    for ((seat, features), chance) in example.seats.iter().zip(judge.chances(&example.seats)) {
        let target = example.target[seat.index()];
        loss -= target * libm::logf(chance.max(1e-9));
        let (error, units) = (chance - target, judge.units(features));
        let slopes: [f32; UNITS] = std::array::from_fn(|unit| {
            let square = 4.0 * units[unit] * units[unit];
            error * judge.0[FEATURES + 1][unit] * square / (square + 1.0)
        });
        for (row, input) in gradient.0.iter_mut().zip(features.iter().chain(&[1.0])) {
            row.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += input * slope);
        }
        gradient.0[FEATURES + 1].iter_mut().zip(units).for_each(|(sum, unit)| *sum += error * unit);
    }
    loss
}

/// RMSprop, with a step that falls to nothing. Returns the mean loss.
fn fit(judge: &mut Judge, examples: &[Example], step: f32, chance: &mut KeyedChance) -> f32 {
    let (batches, mut loss) = (5 * examples.len() / BATCH, 0.0);
    let mut squares = [1.0; (FEATURES + 2) * UNITS];
    for batch in 0..batches {
        let mut gradient = Judge([[0.0; UNITS]; FEATURES + 2]);
        for _ in 0..BATCH {
            let example = &examples[chance.below(Stream::Dice, examples.len() as u32) as usize];
            // Mostly as one seat knows it, which is how the bot asks.
            let (mut example, count) = (example.clone(), example.seats.len());
            let viewer = chance.below(Stream::Dice, count as u32 + 2) as usize;
            for other in (0..count).filter(|&other| viewer < count && other != viewer) {
                example.seats[other].1[FEATURES - SECRETS..].fill(0.0);
            }
            loss += f64::from(add_gradient(judge, &example, &mut gradient));
        }
        let step = step * (1.0 - batch as f32 / batches as f32);
        let weights = judge.0.as_flattened_mut().iter_mut().zip(&mut squares);
        for ((weight, square), slope) in weights.zip(gradient.0.as_flattened()) {
            *square += 0.01 * (slope * slope - *square);
            *weight -= step * (slope / (square.sqrt() + 1e-3) + 0.01 * *weight);
        }
    }
    (loss / (batches * BATCH) as f64) as f32
}

#[test]
#[ignore = "rewrites judge.txt; GENERATION says which round of training it is"]
fn train_the_judge() {
    let Ok(generation) = std::env::var("GENERATION") else { return };
    let generation: u64 = generation.parse().unwrap();
    let mut chance = key(FIRST_SEED + generation).chance();
    let mut judge = if generation == 0 {
        let mut weight = || (chance.below(Stream::Setup, 2001) as f32 - 1000.0) / 4000.0;
        Judge(std::array::from_fn(|_| std::array::from_fn(|_| weight())))
    } else {
        Judge::parse(&std::fs::read_to_string(WEIGHTS).unwrap()).unwrap()
    };
    let setting =
        |name, usual: f32| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (searchers, games, step) =
        (setting("SEARCHERS", 0.0) as u32, setting("GAMES", 8000.0) as u64, setting("STEP", 0.01));
    // A new judge's estimates are worth nothing.
    let hindsight = if generation == 0 { 1.0 } else { HINDSIGHT };
    let playing = Arc::new(judge.clone());
    let seeds = (0..games).map(|game| FIRST_SEED * (1 + generation) + game);
    let examples: Vec<Example> =
        seeds.flat_map(|seed| examples(seed, &playing, searchers, hindsight)).collect();
    let loss = fit(&mut judge, &examples, step, &mut chance);
    println!("generation {generation}: {} positions, loss {loss:.4}", examples.len());

    let rows = judge.0.map(|row| row.map(|weight| format!("{weight:.3}")).join(" ") + "\n");
    std::fs::write(WEIGHTS, rows.concat()).unwrap();
}
