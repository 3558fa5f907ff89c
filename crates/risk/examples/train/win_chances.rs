//! Trains the estimator of win chances by temporal differences, on every moment of games among bots
//! of many strengths.

use std::collections::VecDeque;

use arbiter_risk::bot::{Bot, GameStart, Prompt, Reply};
use arbiter_risk::house::training::{Blend, ValueNetwork, random_order};
use arbiter_risk::luck::{Chances, Estimator, FEATURES, add_scaled, describe};
use arbiter_risk::risk::{Chance, KeyedChance, Mode, Stream};
use arbiter_risk::sim::{HouseBot, Simulation};

use crate::adam::Adam;
use crate::gradient::{self, Position};
use crate::{FIRST_SEED, key, noise, on_every_core, settings};

const EPOCHS: u64 = 60;
const GAMES_PER_EPOCH: u64 = 1200;
const EPOCHS_KEPT: usize = 6;
const BATCHES_PER_EPOCH: u64 = 700;
const FIRST_LEARNING_RATE: f32 = 0.006;
const LAST_LEARNING_RATE: f32 = 0.0004;
/// TD(λ): how much of a position's target is what came later, and not the next position's estimate.
/// It ends low, which makes the estimates of neighbouring moments agree.
const FIRST_LAMBDA: f32 = 1.0;
const LAST_LAMBDA: f32 = 0.85;
/// About this many positions of a game are kept as examples, however long it is.
const EXAMPLES_PER_GAME: u32 = 70;
/// Weak bots' games are long, so after this many decisions only some positions are rated.
const USUAL_DECISIONS: u32 = 600;

type Example = (Position<FEATURES>, Chances);

/// The text of the weights' file.
pub(super) fn train(mode: Mode, percent: u64) -> String {
    let scaled = |count: u64| (count * percent).div_ceil(100);
    let mut chance = KeyedChance::of(key(FIRST_SEED));
    let mut estimator = Estimator(ValueNetwork::from_fn(|| 0.15 * noise(&mut chance)));
    let mut adam = Adam::new(estimator.0.0.as_flattened().len());
    let mut recent: VecDeque<Vec<Vec<Example>>> = VecDeque::new();
    let epochs = scaled(EPOCHS);
    let games = scaled(GAMES_PER_EPOCH);
    for epoch in 0..epochs {
        let first = FIRST_SEED + epoch * games;
        let progress = epoch as f32 / (epochs - 1).max(1) as f32;
        let lambda = FIRST_LAMBDA + (LAST_LAMBDA - FIRST_LAMBDA) * progress;
        recent.truncate(EPOCHS_KEPT.min(1 + epoch as usize / 2));
        recent.push_front(on_every_core(first..first + games, |seed| {
            play(mode, seed, &estimator, lambda)
        }));

        let examples: Vec<&Example> = recent.iter().flatten().flatten().collect();
        let rate = FIRST_LEARNING_RATE + (LAST_LEARNING_RATE - FIRST_LEARNING_RATE) * progress;
        let batches = scaled(BATCHES_PER_EPOCH);
        let loss = gradient::fit(&mut estimator.0, batches, &mut adam, rate, |position| {
            let example = examples[chance.below(Stream::Dice, examples.len() as u32) as usize];
            position.clone_from(&example.0);
            example.1
        });
        eprintln!("epoch {}/{epochs}: loss {loss:.4}", epoch + 1);
    }
    estimator.0.to_text()
}

/// Gives a random order now and then, so that the network sees what blunders lead to.
struct Careless {
    bot: Box<dyn Bot>,
    chance: KeyedChance,
}

impl Bot for Careless {
    fn decide(&mut self, prompt: &Prompt) -> Reply {
        if self.chance.below(Stream::Deck, 25) == 0 {
            return random_order(&prompt.view, &prompt.legal, &mut self.chance).into();
        }
        self.bot.decide(prompt)
    }
}

/// Most tables are of sound bots, or of bots that are about as strong as one another.
fn draw_bot(start: &GameStart, table: u32, chance: &mut KeyedChance) -> Box<dyn Bot> {
    let mut below = |bound| chance.below(Stream::Setup, bound);
    let skill = match table {
        0..45 if below(50) == 0 => 3000,
        0..45 => 2000,
        45..70 => 1500 + below(501),
        70..88 => 1000 + (table - 70).pow(2) * 2 + below(10 + 12 * (table - 70)),
        88..90 => below(1000),
        _ if below(12) == 0 => return HouseBot::Turtle.new_bot(start),
        _ => [below(1000), 1000, 1000 + below(1000), 2000][below(4) as usize],
    };
    let bot = Box::new(Blend::new(start, skill));
    match below(6) {
        0 => Box::new(Careless { bot, chance: KeyedChance::of(key(start.seed.into())) }),
        _ => bot,
    }
}

fn play(mode: Mode, seed: u64, estimator: &Estimator, lambda: f32) -> Vec<Example> {
    let (game, _) = settings::draw(mode, seed);
    let mut chance = KeyedChance::of(key(seed ^ 1 << 62));
    let table = chance.below(Stream::Setup, 100);
    let mut sim = Simulation::with_key(game.clone(), key(seed));
    game.seats().for_each(|seat| sim.spare_events(seat));
    let mut positions: Vec<Position<FEATURES>> = Vec::new();
    let mut sampling = KeyedChance::of(key(seed ^ 1 << 61));
    // The set-up's positions are many and alike.
    let has_setup = sampling.below(Stream::Dice, 4) == 0;
    let record = |sim: &Simulation| {
        let state = sim.state();
        let one_in = 1 + state.decisions() / USUAL_DECISIONS * 2;
        if (has_setup || state.round() > 0) && sampling.below(Stream::Dice, one_in) == 0 {
            positions.push(describe(state).into_vec());
        }
        false
    };
    sim.play_until(|start| draw_bot(start, table, &mut chance), record);

    let count = positions.len() as u32;
    let mut later = estimator.chances(sim.state());
    let mut examples = Vec::new();
    for position in positions.into_iter().rev() {
        let target = later;
        let mut estimate = Chances::default();
        for ((seat, _), chance) in position.iter().zip(estimator.0.chances(&position)) {
            estimate[seat.index()] = chance;
        }
        later = target.map(|chance| lambda * chance);
        add_scaled(&mut later, estimate, 1.0 - lambda);
        if chance.below(Stream::Dice, count) < EXAMPLES_PER_GAME {
            examples.push((position, target));
        }
    }
    examples
}
