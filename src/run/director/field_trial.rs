//! Choosing the field for a comparison: a few games against one level after another, until the level
//! that suits the two bots has been tried.

use anyhow::Result;

use super::{Conclusion, Director, NextStep, Progress, TestedSeat, whole_batch};
use crate::config::Settings;
use crate::house::STRATEGIST_LEVEL;
use crate::stats::field::{LevelResult, LevelScale};
use crate::stats::schedule;
use crate::store::{EntryId, Tournament};

const BLOCKS_PER_LEVEL: usize = 6;
/// The entry of level 0.
const FIRST_LEVEL: usize = 2;

pub(super) struct FieldTrial {
    seats: usize,
    scale: LevelScale,
    levels: usize,
    results: Vec<LevelResult>,
    level: usize,
}

impl FieldTrial {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            scale: LevelScale::of(settings)?,
            seats: settings.seats,
            levels: settings.bots.len() - FIRST_LEVEL,
            results: Vec::new(),
            level: STRATEGIST_LEVEL as usize,
        })
    }

    pub(super) async fn next_step(
        &mut self,
        director: &Director<'_>,
        tournament: &Tournament,
        progress: &mut Progress,
    ) -> Result<NextStep> {
        let size = (BLOCKS_PER_LEVEL * 2 * self.seats) as u32;
        let read = size * self.results.len() as u32;
        if let Some(games) = whole_batch(&director.queue.store, tournament.id, read, size).await? {
            let wins = games.iter().map(|game| TestedSeat::of(game).win).sum();
            self.results.push(LevelResult { level: self.level, games: size, wins });
            self.level = self.scale.level_for(&self.results, self.levels);
            if self.results.iter().any(|result| result.level == self.level) {
                return Ok(NextStep::Conclude(Conclusion::Field(self.level as u32)));
            }
        }
        progress.note = format!("choosing a field: trying house:level:{}", self.level);
        let due = size * (self.results.len() as u32 + 1) - tournament.scheduled;
        let entry = |bot| EntryId(if bot < FIRST_LEVEL { bot } else { FIRST_LEVEL + self.level });
        let lineups = schedule::compare_blocks(1, self.seats).take(due as usize);
        Ok(NextStep::Queue(lineups.map(|lineup| lineup.into_iter().map(entry).collect()).collect()))
    }
}
