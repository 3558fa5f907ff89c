//! Teaches the search bot, by games against strategists. docs/house-bots.md says how to run it.

mod adam;
mod fitting;
mod games;
mod openings;

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{fs, thread};

use adam::Adam;
use games::Record;

use super::harness::key;
use crate::house::search::judge::Judge;
use crate::house::search::lore::Lore;
use crate::house::search::opening::{Opening, TRAITS};
use crate::risk::{Chance, KeyedChance, Mode, Stream};

/// Measurements use seeds below this, and so other generated maps.
const FIRST_SEED: u64 = 1 << 32;

/// Some rounds, each of new games and then a fit to those and the ones before.
struct Course {
    rounds: u32,
    games: u64,
    /// The search bot's effort, or none for games among strategists, which are much quicker.
    effort: Option<u32>,
    /// How many rounds' games are kept.
    memory: usize,
    /// The first round's learning rate and the last's.
    steps: (f32, f32),
}

const FIRST_COURSE: Course =
    Course { rounds: 8, games: 2000, effort: None, memory: 6, steps: (0.006, 0.003) };

#[test]
#[ignore = "rewrites a source file"]
fn learn_domination() {
    let own =
        Course { rounds: 20, games: 600, effort: Some(1), memory: 12, steps: (0.002, 0.0006) };
    learn(Mode::Domination, &own, "domination.txt");
}

#[test]
#[ignore = "rewrites a source file"]
fn learn_mission() {
    let own =
        Course { rounds: 40, games: 2000, effort: Some(1), memory: 12, steps: (0.003, 0.0006) };
    learn(Mode::Mission, &own, "mission.txt");
}

/// From nothing: first by watching strategists, then from its own games.
fn learn(mode: Mode, own: &Course, file: &str) {
    let mut school = School::new(mode);
    school.teach(&FIRST_COURSE);
    school.teach(own);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/house/search");
    fs::write(folder.join(file), text_of(&school.lore)).unwrap();
}

struct School {
    lore: Lore,
    mode: Mode,
    next_seed: u64,
    chance: KeyedChance,
}

impl School {
    fn new(mode: Mode) -> Self {
        let mut chance = key(FIRST_SEED).chance();
        let rows = std::array::from_fn(|_| std::array::from_fn(|_| 0.15 * noise(&mut chance)));
        // It begins by picking for a continent that is worth much and easy to get.
        let opening = Opening(std::array::from_fn(|index| f32::from(index == 0)));
        Self { lore: Lore { judge: Judge(rows), opening }, mode, next_seed: FIRST_SEED, chance }
    }

    fn teach(&mut self, course: &Course) {
        let mut kept: VecDeque<Vec<Record>> = VecDeque::new();
        let (mut fitter, mut tuner) =
            (Adam::new(self.lore.judge.0.as_flattened().len()), Adam::new(TRAITS));
        for round in 0..course.rounds {
            let lore = Arc::new(self.lore.clone());
            let seeds = self.seeds(course.games);
            let new =
                on_every_core(seeds, |seed| games::play(self.mode, seed, &lore, course.effort));
            let wins = new.iter().map(|record| record.lead).sum::<f32>() / course.games as f32;
            kept.push_front(new);
            kept.truncate(course.memory);

            let progress = round as f32 / (course.rounds - 1).max(1) as f32;
            let step = course.steps.0 + (course.steps.1 - course.steps.0) * progress;
            let records: Vec<&Record> = kept.iter().flatten().collect();
            let loss =
                fitting::fit(&mut self.lore.judge, &records, &mut fitter, step, &mut self.chance);
            let seeds = self.seeds(openings::GAMES);
            let start =
                openings::tune(&mut self.lore, self.mode, seeds, &mut tuner, &mut self.chance);
            println!(
                "round {round}: {wins:+.3} over its share, loss {loss:.4}, begins at {start:.3}"
            );
        }
    }

    fn seeds(&mut self, count: u64) -> Range<u64> {
        self.next_seed += count;
        self.next_seed - count..self.next_seed
    }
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

/// As `Lore::parse` reads it.
fn text_of(lore: &Lore) -> String {
    let line = |row: &[f32]| {
        row.iter().map(|weight| format!("{weight:.3}")).collect::<Vec<_>>().join(" ") + "\n"
    };
    line(&lore.opening.0) + &lore.judge.0.map(|row| line(&row)).concat()
}
