//! The sequential test of one bot against another.

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{Conclusion, Director, NextStep, Progress, to_entries};
use crate::config::{Settings, SprtSettings};
use crate::stats::rating::{Sprt, Verdict};
use crate::stats::schedule::{self, Schedule};
use crate::store::{GameRow, Store, Tournament, TournamentId};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Comparison {
    /// `None` if it is undecided.
    #[serde(serialize_with = "serialize_verdict")]
    pub verdict: Option<Verdict>,
    /// The games that the verdict rests on. A few more may have been played meanwhile.
    pub games: u32,
    pub elo: f64,
    pub low: f64,
    pub high: f64,
    pub llr: f64,
    /// How many of those games each played.
    pub new_games: u32,
    pub old_games: u32,
    pub new_wins: f64,
    pub old_wins: f64,
    pub new_faults: u32,
    pub old_faults: u32,
}

fn serialize_verdict<S: Serializer>(
    verdict: &Option<Verdict>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match verdict {
        Some(Verdict::Stronger) => "stronger",
        Some(Verdict::NotStronger) => "not-stronger",
        None => "undecided",
    })
}

pub(super) struct Compare {
    test: Sprt,
    /// The games in which NEW and OLD each have every seat once.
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

    pub(super) async fn next_step(
        &mut self,
        director: &Director<'_>,
        tournament: &Tournament,
        progress: &mut Progress,
    ) -> Result<NextStep> {
        self.read_new_blocks(&director.queue.store, tournament.id).await?;
        let comparison = self.comparison();
        let Comparison { llr, elo, low, high, .. } = comparison;
        let (lower, upper) = self.test.bounds();
        progress.note = format!(
            "LLR {llr:+.2} ({lower:+.2} to {upper:+.2}), Elo {elo:+.0} ({low:+.0} to {high:+.0})"
        );
        if comparison.verdict.is_some() {
            return Ok(NextStep::Conclude(Conclusion::Compared(comparison)));
        }
        let has_read_all = self.games + self.block_size > tournament.target;
        if tournament.played >= tournament.target && has_read_all {
            // The test leaves out a last block that is not whole, but the counts have it.
            let rest = director.queue.store.games_after(tournament.id, self.games).await?;
            self.count(&rest);
            return Ok(NextStep::Conclude(Conclusion::Compared(self.comparison())));
        }

        let upcoming = self.upcoming.get_or_insert_with(|| {
            let field = director.settings.bots.len() - 2;
            let lineups = schedule::compare_blocks(field, director.settings.seats);
            Box::new(lineups.skip(tournament.scheduled as usize))
        });
        let count = director.games_to_queue(tournament, tournament.target);
        Ok(NextStep::Queue(upcoming.take(count).map(to_entries).collect()))
    }

    /// Reads only whole blocks, in the order of the schedule. Reading games as they end would
    /// favour the bot whose wins are quicker.
    async fn read_new_blocks(&mut self, store: &Store, id: TournamentId) -> Result<()> {
        loop {
            let read_before = self.games;
            let games = store.games_after(id, read_before).await?;
            for block in games.chunks_exact(self.block_size as usize) {
                let block_end = self.games + self.block_size;
                let is_whole = block.last().is_some_and(|last| last.number == block_end);
                if !is_whole || self.test.verdict().is_some() {
                    break;
                }
                let [new_wins, old_wins] = self.count(block);
                self.test.add_block(new_wins, old_wins);
            }
            if self.games == read_before {
                return Ok(());
            }
        }
    }

    /// Returns NEW's and OLD's wins in these games.
    fn count(&mut self, games: &[GameRow]) -> [f64; 2] {
        let mut wins = [0.0; 2];
        for game in games {
            let winners = game.result.seats.iter().filter(|seat| seat.place == 1).count();
            for (entry, seat) in game.lineup.iter().zip(&game.result.seats) {
                // The later entries are the field.
                let bot @ (0 | 1) = entry.index() else { continue };
                if seat.place == 1 {
                    wins[bot] += 1.0 / winners as f64;
                }
                self.faults[bot] += u32::from(seat.fault.is_some());
            }
        }
        self.wins[0] += wins[0];
        self.wins[1] += wins[1];
        self.games += games.len() as u32;
        wins
    }

    fn comparison(&self) -> Comparison {
        let (elo, low, high) = self.test.estimate();
        let [new_wins, old_wins] = self.wins;
        let [new_faults, old_faults] = self.faults;
        Comparison {
            verdict: self.test.verdict(),
            games: self.games,
            elo,
            low,
            high,
            llr: self.test.llr(),
            // They take turns, and NEW is first.
            new_games: self.games.div_ceil(2),
            old_games: self.games / 2,
            new_wins,
            old_wins,
            new_faults,
            old_faults,
        }
    }
}
