//! A round robin made of base line-ups, each shifted through all the bots.
//!
//! Adding 0, 1, 2... to every seat of a base puts each bot in each seat once. Two bots then meet as
//! often as their distance occurs in the bases, so it is enough to even out the distances.

use std::iter;

use super::{Lineup, Schedule, TieBreaker};

/// Up to this many bases are listed, so that every possible line-up is played equally often.
const MAX_LISTED: usize = 1000;

pub(super) fn lineups(bots: usize, seats: usize, planned_games: usize) -> Schedule {
    let mut distances = Distances { seats, met: vec![0; bots], followed: vec![0; bots] };
    let count =
        (1..seats.min(bots)).fold(1, |count: usize, seat| count.saturating_mul(bots - seat));
    let bases: Schedule = if count <= MAX_LISTED {
        let mut unused = all_bases(bots, seats);
        let order: Vec<Lineup> = iter::from_fn(|| distances.take_best(&mut unused)).collect();
        Box::new(order.into_iter().cycle())
    } else {
        let mut ties = TieBreaker::default();
        Box::new(iter::repeat_with(move || distances.build(&mut ties)))
    };
    let (last_round, last_games) = (planned_games / bots, planned_games % bots);
    Box::new(bases.enumerate().flat_map(move |(round, mut base)| {
        if round == last_round && bots > seats && !is_even(&base, bots, last_games) {
            base = even_base(bots, seats, last_games);
        }
        (0..bots).map(move |shift| base.iter().map(|bot| (bot + shift) % bots).collect())
    }))
}

/// Whether the first `games` shifts of `base` give no bot two games more than another.
fn is_even(base: &[usize], bots: usize, games: usize) -> bool {
    let played = |bot| base.iter().filter(|&first| (bot + bots - first) % bots < games).count();
    let least = games * base.len() / bots;
    (0..bots).all(|bot| (least..=least + 1).contains(&played(bot)))
}

/// A base for which [`is_even`] holds: each seat takes the `games` bots after the seat before it.
fn even_base(bots: usize, seats: usize, games: usize) -> Lineup {
    let mut base = vec![0];
    for seat in 1..seats {
        let next = (base[seat - 1] + games) % bots;
        // If it is taken, every bot has had equally many games, so any other will do.
        base.push(if base.contains(&next) { next + 1 } else { next });
    }
    base
}

/// Every line-up that starts with bot 0, and in which no bot has two seats more than another.
fn all_bases(bots: usize, seats: usize) -> Vec<Lineup> {
    let held = |base: &Lineup, bot| base.iter().filter(|&&other| other == bot).count();
    let mut bases = vec![vec![0]];
    for _ in 1..seats {
        bases = bases
            .iter()
            .flat_map(|base| {
                (0..bots)
                    .filter(move |&bot| held(base, bot) < seats.div_ceil(bots))
                    .map(move |bot| [base.as_slice(), &[bot]].concat())
            })
            .collect();
    }
    bases.retain(|base| (0..bots).all(|bot| held(base, bot) >= seats / bots));
    bases
}

/// How often each distance between two bots has occurred in the bases so far.
struct Distances {
    seats: usize,
    /// Between any two seats.
    met: Vec<u64>,
    /// From a seat to the one that plays next.
    followed: Vec<u64>,
}

impl Distances {
    /// Takes out the base that repeats the least.
    fn take_best(&mut self, bases: &mut Vec<Lineup>) -> Option<Lineup> {
        let cost = |base: &Lineup| -> u64 {
            (1..self.seats).map(|seat| self.cost(&base[..seat], base[seat])).sum()
        };
        let best = (0..bases.len()).min_by_key(|&index| cost(&bases[index]))?;
        let base = bases.remove(best);
        self.record(&base);
        Some(base)
    }

    /// Makes a base seat by seat, each time with the bot that repeats the least.
    fn build(&mut self, ties: &mut TieBreaker) -> Lineup {
        let mut base = vec![0];
        for _ in 1..self.seats {
            let free = ties.scan(self.met.len()).filter(|bot| !base.contains(bot));
            let best = free.min_by_key(|&bot| self.cost(&base, bot));
            base.push(best.expect("there are more bots than seats"));
        }
        self.record(&base);
        base
    }

    /// How much it repeats to give `bot` the seat after `seated`.
    fn cost(&self, seated: &[usize], bot: usize) -> u64 {
        let met: u64 = seated.iter().map(|&other| self.met[self.between(other, bot)]).sum();
        let mut followed = self.followed[self.between(seated[seated.len() - 1], bot)];
        if seated.len() + 1 == self.seats {
            followed += self.followed[self.between(bot, seated[0])];
        }
        met + followed
    }

    fn record(&mut self, base: &[usize]) {
        for (seat, &bot) in base.iter().enumerate() {
            let to_next = self.between(bot, base[(seat + 1) % self.seats]);
            self.followed[to_next] += 1;
            for &other in &base[..seat] {
                for distance in [self.between(bot, other), self.between(other, bot)] {
                    self.met[distance] += 1;
                }
            }
        }
    }

    fn between(&self, from: usize, to: usize) -> usize {
        if to >= from { to - from } else { to + self.met.len() - from }
    }
}
