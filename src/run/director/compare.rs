//! The sequential test of one bot against another.

use anyhow::Result;
use serde::Serialize;

use super::{Call, Conclusion, Director, Progress};
use crate::config::{Settings, SprtSettings};
use crate::stats::rating::{Sprt, Verdict};
use crate::stats::schedule::{self, Schedule};
use crate::store::{GameRow, Tournament};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Comparison {
    pub verdict: &'static str,
    /// The games that the verdict rests on. A few more may have been played meanwhile.
    pub games: u32,
    pub elo: f64,
    pub low: f64,
    pub high: f64,
    pub llr: f64,
    pub new_wins: f64,
    pub old_wins: f64,
    pub new_faults: u32,
    pub old_faults: u32,
}

pub(super) struct Compare {
    test: Sprt,
    block_size: u32,
    /// From the first game not queued.
    upcoming: Option<Schedule>,
    /// The games in the blocks read so far, with NEW's and OLD's wins and faults in them.
    games: u32,
    wins: [f64; 2],
    faults: [u32; 2],
}

impl Compare {
    pub(super) fn new(settings: &Settings, test: &SprtSettings) -> Self {
        Self {
            test: Sprt::new(test.elo0, test.elo1, test.alpha, test.beta, settings.seats),
            block_size: 2 * settings.seats as u32,
            upcoming: None,
            games: 0,
            wins: [0.0; 2],
            faults: [0; 2],
        }
    }

    pub(super) async fn call(
        &mut self,
        director: &Director,
        tournament: &Tournament,
        progress: &mut Progress,
    ) -> Result<Call> {
        // Only whole blocks, in the order of the schedule: quick wins must not be heard first.
        loop {
            let (before, rows) =
                (self.games, director.store.games_after(tournament.id, self.games).await?);
            for block in rows.chunks_exact(self.block_size as usize) {
                let is_whole =
                    block.last().is_some_and(|last| last.number == self.games + self.block_size);
                if !is_whole || self.test.verdict().is_some() {
                    break;
                }
                self.read(block);
            }
            if self.games == before {
                break;
            }
        }
        let (standing, (lower, upper)) = (self.standing(), self.test.bounds());
        progress.note = format!(
            "LLR {:+.2} ({lower:+.2} to {upper:+.2}), Elo {:+.0} ({:+.0} to {:+.0})",
            standing.llr, standing.elo, standing.low, standing.high
        );
        let all_read = tournament.played >= tournament.target
            && self.games + self.block_size > tournament.target;
        if self.test.verdict().is_some() || all_read {
            let games = if self.test.verdict().is_some() { self.games } else { tournament.played };
            return Ok(Call::Conclude(Conclusion::Compared(Comparison { games, ..standing })));
        }
        let settings = &director.settings;
        let upcoming = self.upcoming.get_or_insert_with(|| {
            Box::new(
                schedule::compare_blocks(settings.bots.len() - 2, settings.seats)
                    .skip(tournament.scheduled as usize),
            )
        });
        Ok(Call::Queue(upcoming.take(director.room(tournament)).collect()))
    }

    fn read(&mut self, block: &[GameRow]) {
        let mut wins = [0.0; 2];
        for game in block {
            let winners = game.result.seats.iter().filter(|seat| seat.place == 1).count();
            for (&entry, seat) in
                game.lineup.iter().zip(&game.result.seats).filter(|(entry, _)| **entry < 2)
            {
                wins[entry] += if seat.place == 1 { 1.0 / winners as f64 } else { 0.0 };
                self.faults[entry] += u32::from(seat.fault.is_some());
            }
        }
        self.test.add_block(wins[0], wins[1]);
        self.wins = [self.wins[0] + wins[0], self.wins[1] + wins[1]];
        self.games += self.block_size;
    }

    fn standing(&self) -> Comparison {
        let (elo, low, high) = self.test.estimate();
        let ([new_wins, old_wins], [new_faults, old_faults]) = (self.wins, self.faults);
        let verdict = match self.test.verdict() {
            Some(Verdict::Stronger) => "stronger",
            Some(Verdict::NotStronger) => "not-stronger",
            None => "undecided",
        };
        Comparison {
            verdict,
            games: self.games,
            elo,
            low,
            high,
            llr: self.test.llr(),
            new_wins,
            old_wins,
            new_faults,
            old_faults,
        }
    }
}
