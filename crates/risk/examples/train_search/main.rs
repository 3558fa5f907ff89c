//! Trains the weights of the house bot `search` from nothing, by games against strategists.
//!
//! ```sh
//! cargo run --release -p arbiter-risk --example train_search -- domination weights.txt
//! ```
//!
//! The games are played with `sim`. The bot's own parts come from `house::training`, which any
//! release may change.

mod adam;
mod fitting;
mod games;
mod picks;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::{array, thread};

use adam::Adam;
use arbiter_risk::house::training::{PICK_FEATURES, PickWeights, ValueNetwork, Weights};
use arbiter_risk::referee::GameKey;
use arbiter_risk::risk::{Chance, KeyedChance, Mode, Stream};
use clap::Parser;
use games::PlayedGame;

/// Tests and measurements use seeds below this, and so other games and generated maps.
const FIRST_SEED: u64 = 1 << 32;

/// Trains the weights of the house bot `search`
#[derive(Parser)]
struct Args {
    /// The games to learn
    rules: RuleSet,
    /// The file to write the weights to
    out: PathBuf,
    /// Use this percentage of the epochs, and of the games and batches in each
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1000))]
    percent: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RuleSet {
    Domination,
    /// Mission Risk, with some games of Secret Mission
    Mission,
}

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

fn main() -> ExitCode {
    let args = Args::parse();
    match train(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cannot write {}: {error}", args.out.display());
            ExitCode::FAILURE
        }
    }
}

fn train(args: &Args) -> io::Result<()> {
    // A wrong path fails at once, and an interrupted run leaves the old weights in the file.
    let mut file = File::options().append(true).create(true).open(&args.out)?;
    let (mode, schedule) = match args.rules {
        RuleSet::Domination => (Mode::Domination, DOMINATION),
        RuleSet::Mission => (Mode::Mission, MISSION),
    };
    let mut trainer = Trainer::new(mode, args.percent);
    trainer.run(&WARM_UP);
    trainer.run(&schedule);
    file.set_len(0)?;
    file.write_all(trainer.weights.to_text().as_bytes())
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
        let mut chance = key(FIRST_SEED).chance();
        let network =
            ValueNetwork(array::from_fn(|_| array::from_fn(|_| 0.15 * noise(&mut chance))));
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

/// Game 0 of a seed, which no tournament plays.
fn key(seed: u64) -> GameKey {
    GameKey::derive(&GameKey::secret_from_seed(seed), 0, 0)
}

/// The results in the order of their seeds, whatever the number of cores.
fn on_every_core<T: Send>(seeds: Range<u64>, work: impl Fn(u64) -> T + Sync) -> Vec<T> {
    let seeds: Vec<u64> = seeds.collect();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let shares = seeds.chunks(seeds.len().div_ceil(cores));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().copied().map(&work).collect::<Vec<T>>()))
            .collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
}

/// Uniform between -1 and 1.
fn noise(chance: &mut KeyedChance) -> f32 {
    chance.below(Stream::Setup, 2001) as f32 / 1000.0 - 1.0
}
