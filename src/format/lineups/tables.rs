//! Tables chosen one at a time, for fields in which the bots are not interchangeable.

use super::{Lineup, TieBreaker};

/// Endless tables of the bots that have played least and met least, with owners kept apart.
pub(super) struct Tables {
    owners: Vec<usize>,
    seats: usize,
    /// A bot that has exactly one seat, the first, at every table.
    fixed_bot: Option<usize>,
    played: Vec<u64>,
    /// By pair of bots: how often they shared a table.
    met: Vec<Vec<u64>>,
    /// By pair of bots: how often the second played straight after the first.
    followed: Vec<Vec<u64>>,
    ties: TieBreaker,
}

impl Tables {
    pub fn new(owners: &[usize], seats: usize, fixed_bot: Option<usize>) -> Self {
        let bots = owners.len();
        Self {
            owners: owners.to_vec(),
            seats,
            fixed_bot,
            played: vec![0; bots],
            met: vec![vec![0; bots]; bots],
            followed: vec![vec![0; bots]; bots],
            ties: TieBreaker::default(),
        }
    }

    /// The best bot for the seat after `seated`.
    fn choose(&mut self, seated: &[usize]) -> Option<usize> {
        let mut best = None;
        let mut lowest = (usize::MAX, usize::MAX, u64::MAX, u64::MAX);
        for bot in self.ties.scan(self.owners.len()) {
            let played = self.played[bot];
            // Most bots have played too much to beat the best so far, whatever else they offer.
            if (0, 0, played, 0) >= lowest || Some(bot) == self.fixed_bot {
                continue;
            }
            let held = seated.iter().filter(|&&other| other == bot).count();
            let allies = seated.iter().filter(|&&o| self.owners[o] == self.owners[bot]).count();
            let cost = (held, allies, played, self.repeats(seated, bot));
            if cost < lowest {
                best = Some(bot);
                lowest = cost;
            }
        }
        best
    }

    fn repeats(&self, seated: &[usize], bot: usize) -> u64 {
        let Some(&last) = seated.last() else { return 0 };
        let met: u64 = seated.iter().map(|&other| self.met[other][bot]).sum();
        let closes = seated.len() + 1 == self.seats;
        met + self.followed[last][bot] + if closes { self.followed[bot][seated[0]] } else { 0 }
    }
}

impl Iterator for Tables {
    type Item = Lineup;

    fn next(&mut self) -> Option<Lineup> {
        let mut table = Lineup::from_iter(self.fixed_bot);
        while table.len() < self.seats {
            let bot = self.choose(&table)?;
            table.push(bot);
        }
        for (seat, &bot) in table.iter().enumerate() {
            self.played[bot] += 1;
            self.followed[bot][table[(seat + 1) % self.seats]] += 1;
            for &other in table.iter().filter(|&&other| other != bot) {
                self.met[bot][other] += 1;
            }
        }
        Some(table)
    }
}
