//! Trains the built-in networks from nothing: that of the house bot `search`, and the one that
//! estimates win chances.
//!
//! ```sh
//! cargo run --release -p arbiter-risk --example train -- search domination weights.txt
//! ```
//!
//! The games are played with `sim`. The other parts come from `house::training` and `luck`.

mod adam;
mod gradient;
mod search;
mod settings;
mod win_chances;

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use arbiter_risk::referee::GameKey;
use arbiter_risk::risk::{Chance, KeyedChance, Mode, Stream};
use clap::Parser;

/// Tests and measurements use seeds below this, and so other games and generated maps.
const FIRST_SEED: u64 = 1 << 32;

/// Trains one of the built-in networks
#[derive(Parser)]
struct Args {
    /// What to train
    network: Network,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Network {
    /// The house bot's
    Search,
    /// The one behind `analyse`, `compare` and the viewer's chart
    WinChances,
}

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
    let mode = match args.rules {
        RuleSet::Domination => Mode::Domination,
        RuleSet::Mission => Mode::Mission,
    };
    let weights = match args.network {
        Network::Search => search::train(mode, args.percent),
        Network::WinChances => win_chances::train(mode, args.percent),
    };
    file.set_len(0)?;
    file.write_all(weights.as_bytes())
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
