//! Teaches the search bot, by games against strategists. docs/house-bots.md says how to run it.

mod adam;
mod fitting;
mod games;
mod openings;

use std::collections::VecDeque;
use std::sync::Arc;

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
pub(super) struct Course {
    pub rounds: u32,
    pub games: u64,
    /// The search bot's effort, or none for games among strategists, which are much quicker.
    pub effort: Option<u32>,
    /// How many rounds' games are kept.
    pub memory: usize,
    /// The first round's learning rate and the last's.
    pub steps: (f32, f32),
}

pub(super) struct School {
    pub lore: Lore,
    mode: Mode,
    next_seed: u64,
    chance: KeyedChance,
}

impl School {
    pub(super) fn new(mode: Mode, first_seed: u64) -> Self {
        let mut chance = key(first_seed).chance();
        let rows = std::array::from_fn(|_| std::array::from_fn(|_| 0.15 * noise(&mut chance)));
        // It begins by picking for a continent that is worth much and easy to get.
        let opening = Opening(std::array::from_fn(|index| f32::from(index == 0)));
        Self { lore: Lore { judge: Judge(rows), opening }, mode, next_seed: first_seed, chance }
    }

    pub(super) fn teach(&mut self, course: &Course, mut after_round: impl FnMut(&Lore)) {
        let mut kept: VecDeque<Vec<Record>> = VecDeque::new();
        let (mut fitter, mut tuner) = (Adam::new(self.lore.judge.0.as_flattened().len()), Adam::new(TRAITS));
        for round in 0..course.rounds {
            let lore = Arc::new(self.lore.clone());
            let seeds = self.seeds(course.games);
            let new: Vec<Record> =
                seeds.map(|seed| games::play(self.mode, seed, &lore, course.effort)).collect();
            let wins = new.iter().map(|record| record.lead).sum::<f32>() / course.games as f32;
            kept.push_front(new);
            kept.truncate(course.memory);

            let progress = round as f32 / (course.rounds - 1).max(1) as f32;
            let step = course.steps.0 + (course.steps.1 - course.steps.0) * progress;
            let records: Vec<&Record> = kept.iter().flatten().collect();
            let loss = fitting::fit(&mut self.lore.judge, &records, &mut fitter, step, &mut self.chance);
            let seeds = self.seeds(openings::GAMES);
            let start = openings::tune(&mut self.lore, self.mode, seeds, &mut tuner, &mut self.chance);
            println!("round {round}: {wins:+.3} over its share, loss {loss:.4}, begins at {start:.3}");
            after_round(&self.lore);
        }
    }

    fn seeds(&mut self, count: u64) -> std::ops::Range<u64> {
        self.next_seed += count;
        self.next_seed - count..self.next_seed
    }
}

/// Uniform between -1 and 1.
fn noise(chance: &mut KeyedChance) -> f32 {
    chance.below(Stream::Setup, 2001) as f32 / 1000.0 - 1.0
}

/// As `Lore::parse` reads it.
pub(super) fn text_of(lore: &Lore) -> String {
    let line = |row: &[f32]| {
        row.iter().map(|weight| format!("{weight:.3}")).collect::<Vec<_>>().join(" ") + "\n"
    };
    line(&lore.opening.0) + &lore.judge.0.map(|row| line(&row)).concat()
}
