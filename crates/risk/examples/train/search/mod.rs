//! Trains the weights of the house bot `search`, by games against strategists.

mod fitting;
mod games;
mod picks;

use std::array;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use arbiter_risk::house::training::{PICK_FEATURES, PickWeights, ValueNetwork, Weights};
use arbiter_risk::risk::{KeyedChance, Mode};
use games::PlayedGame;

use crate::adam::Adam;
use crate::{FIRST_SEED, key, noise, on_every_core};

/// A run of epochs. Each epoch plays new games, and then fits the weights to the recent ones.
struct Schedule {
    epochs: u64,
    games_per_epoch: u64,
    /// The search bot's effort, or `None` for games among strategists, which are much quicker.
    effort: Option<u32>,
    /// How many epochs' games count as recent.
    epochs_kept: usize,
    first_learning_rate: f32,
    last_learning_rate: f32,
}

/// Training starts with games among strategists, and goes on with the bot's own.
const WARM_UP: Schedule = Schedule {
    epochs: 8,
    games_per_epoch: 2000,
    effort: None,
    epochs_kept: 6,
    first_learning_rate: 0.006,
    last_learning_rate: 0.003,
};
const DOMINATION: Schedule = Schedule {
    epochs: 20,
    games_per_epoch: 600,
    effort: Some(1),
    epochs_kept: 12,
    first_learning_rate: 0.002,
    last_learning_rate: 0.0006,
};
const MISSION: Schedule =
    Schedule { epochs: 40, games_per_epoch: 2000, first_learning_rate: 0.003, ..DOMINATION };

const BATCHES_PER_EPOCH: u64 = 800;
const SETUPS_PER_EPOCH: u64 = 1000;

/// The text of the weights' file.
pub(super) fn train(mode: Mode, percent: u64) -> String {
    let mut trainer = Trainer::new(mode, percent);
    trainer.run(&WARM_UP);
    trainer.run(if mode == Mode::Domination { &DOMINATION } else { &MISSION });
    trainer.weights.to_text()
}

struct Trainer {
    weights: Weights,
    mode: Mode,
    percent: u64,
    next_seed: u64,
    chance: KeyedChance,
}

impl Trainer {
    fn new(mode: Mode, percent: u64) -> Self {
        let mut chance = KeyedChance::of(key(FIRST_SEED));
        let network = ValueNetwork::from_fn(|| 0.15 * noise(&mut chance));
        // It begins by picking for a continent that is worth much and easy to get.
        let picks = PickWeights(array::from_fn(|index| f32::from(index == 0)));
        Self { weights: Weights { network, picks }, mode, percent, next_seed: FIRST_SEED, chance }
    }

    fn run(&mut self, schedule: &Schedule) {
        let mut recent: VecDeque<Vec<PlayedGame>> = VecDeque::new();
        let mut network_optimiser = Adam::new(self.weights.network.0.as_flattened().len());
        let mut pick_optimiser = Adam::new(PICK_FEATURES);
        let epochs = self.scaled(schedule.epochs);
        let batches = self.scaled(BATCHES_PER_EPOCH);
        for epoch in 0..epochs {
            let played = self.play(schedule);
            let lead = played.iter().map(|game| game.lead).sum::<f32>() / played.len() as f32;
            recent.push_front(played);
            recent.truncate(schedule.epochs_kept);

            let progress = epoch as f32 / (epochs - 1).max(1) as f32;
            let change = schedule.last_learning_rate - schedule.first_learning_rate;
            let learning_rate = schedule.first_learning_rate + change * progress;
            let games: Vec<&PlayedGame> = recent.iter().flatten().collect();
            let loss = fitting::fit(
                &mut self.weights.network,
                &games,
                batches,
                &mut network_optimiser,
                learning_rate,
                &mut self.chance,
            );

            let seeds = self.take_seeds(SETUPS_PER_EPOCH);
            let after_setup = picks::tune(
                &mut self.weights,
                self.mode,
                seeds,
                &mut pick_optimiser,
                &mut self.chance,
            );
            eprintln!(
                "epoch {}/{epochs}: wins {lead:+.3} over an even share, loss {loss:.4}, \
                 chance to win after the set-up {after_setup:.3}",
                epoch + 1
            );
        }
    }

    fn play(&mut self, schedule: &Schedule) -> Vec<PlayedGame> {
        let weights = Arc::new(self.weights.clone());
        let seeds = self.take_seeds(schedule.games_per_epoch);
        on_every_core(seeds, |seed| games::play(self.mode, seed, &weights, schedule.effort))
    }

    fn scaled(&self, count: u64) -> u64 {
        (count * self.percent).div_ceil(100)
    }

    fn take_seeds(&mut self, count: u64) -> Range<u64> {
        let first = self.next_seed;
        self.next_seed += self.scaled(count);
        first..self.next_seed
    }
}
