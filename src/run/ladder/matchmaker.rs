//! One round of the ladder: who plays now, and who waits for other entrants. It does no I/O.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use rand::Rng;

use super::strengths::Strength;
use crate::stats::schedule::{Candidate, ladder_table};
use crate::store::BotId;

/// A bot that is there.
pub(super) struct Offer {
    pub bot: BotId,
    pub strength: Strength,
    /// How many more games it can take, or `None` for a house bot.
    pub room: Option<usize>,
}

/// An entrant that had room left after the last round.
#[derive(Clone, Copy)]
struct Wait {
    since: Instant,
    rounds: u32,
}

pub(super) struct Matchmaker {
    seats: usize,
    max_wait: Duration,
    waiting: HashMap<BotId, Wait>,
}

impl Matchmaker {
    pub(super) const TABLES_PER_ROUND: usize = 500;

    pub(super) fn new(seats: usize, max_wait: Duration) -> Self {
        Self { seats, max_wait, waiting: HashMap::new() }
    }

    /// Tables, as indices into `offers`. A bot sits out the round in which it is first seen to be
    /// free, which is its time to leave, and lets bots whose games end apart meet.
    pub(super) fn tables(
        &mut self,
        offers: &[Offer],
        now: Instant,
        rng: &mut impl Rng,
    ) -> Vec<Vec<usize>> {
        let mut owners: HashMap<&str, usize> = HashMap::new();
        let mut rooms: Vec<Option<usize>> = offers.iter().map(|offer| offer.room).collect();
        let mut waits: Vec<Option<Wait>> =
            offers.iter().map(|offer| self.waiting.get(&offer.bot).copied()).collect();
        // The bots that may be seated, and which offer each is.
        let mut candidates = Vec::new();
        let mut offered = Vec::new();
        for (index, offer) in offers.iter().enumerate() {
            let next_owner = owners.len();
            let owner = match offer.room {
                Some(_) => *owners.entry(&offer.bot.owner).or_insert(next_owner),
                None => usize::MAX,
            };
            if offer.room.is_none_or(|room| room > 0 && waits[index].is_some()) {
                candidates.push(Candidate {
                    owner,
                    elo: offer.strength.elo,
                    deviation: offer.strength.deviation,
                    filler: offer.room.is_none(),
                    waited: waits[index].map_or(0, |wait| wait.rounds),
                });
                offered.push(index);
            }
        }

        let mut tables = Vec::new();
        while tables.len() < Self::TABLES_PER_ROUND
            && let Some(table) = ladder_table(&candidates, self.seats, rng)
        {
            let entrants: HashSet<usize> =
                table.iter().copied().filter(|&index| !candidates[index].filler).collect();
            let is_overdue = |&index: &usize| {
                waits[offered[index]].is_some_and(|wait| now - wait.since >= self.max_wait)
            };
            if entrants.len() < self.seats.min(owners.len()) && !entrants.iter().any(is_overdue) {
                break;
            }
            tables.push(table.iter().map(|&index| offered[index]).collect());
            let mut entrants = Vec::from_iter(entrants);
            entrants.sort_unstable();
            for index in entrants.into_iter().rev() {
                let offer = offered[index];
                waits[offer] = Some(Wait { since: now, rounds: 0 });
                candidates[index].waited = 0;
                rooms[offer] = rooms[offer].map(|room| room - 1);
                if rooms[offer] == Some(0) {
                    candidates.swap_remove(index);
                    offered.swap_remove(index);
                }
            }
        }

        let still_free =
            (0..offers.len()).filter(|&index| rooms[index].is_some_and(|room| room > 0));
        let longer = |index: usize| {
            let Wait { since, rounds } = waits[index].unwrap_or(Wait { since: now, rounds: 0 });
            (offers[index].bot.clone(), Wait { since, rounds: rounds.saturating_add(1) })
        };
        self.waiting = still_free.map(longer).collect();
        tables
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;

    use super::*;

    /// The tables, each sorted, of rounds at these seconds. Bot 0 is a house bot, and the others
    /// have these owners and this much room.
    fn rounds(bots: &[(&str, usize)], seconds: &[u64]) -> Vec<Vec<Vec<usize>>> {
        let rooms =
            [("", None)].into_iter().chain(bots.iter().map(|&(who, room)| (who, Some(room))));
        let offers = rooms.enumerate().map(|(index, (owner, room))| Offer {
            bot: BotId { owner: owner.into(), name: index.to_string(), version: String::new() },
            strength: Strength::UNKNOWN,
            room,
        });
        let offers = Vec::from_iter(offers);
        let start = Instant::now();
        let mut matchmaker = Matchmaker::new(3, Duration::from_secs(60));
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let round = |&second: &u64| {
            let mut tables =
                matchmaker.tables(&offers, start + Duration::from_secs(second), &mut rng);
            tables.iter_mut().for_each(|table| table.sort_unstable());
            tables.sort();
            tables
        };
        seconds.iter().map(round).collect()
    }

    #[test]
    fn a_bot_rests_for_a_round_before_each_game() {
        let game = || vec![vec![0, 1, 2]];
        assert_eq!(rounds(&[("a", 1), ("b", 1)], &[0, 1, 2, 3]), [vec![], game(), vec![], game()]);
    }

    #[test]
    fn a_bot_waits_for_a_busy_entrant_but_not_for_ever() {
        let played = rounds(&[("a", 1), ("b", 0)], &[0, 1, 59, 60]);
        assert_eq!(played, [vec![], vec![], vec![], vec![vec![0, 0, 1]]]);
    }

    #[test]
    fn one_owners_bots_neither_meet_nor_wait_for_each_other() {
        let played = rounds(&[("a", 2), ("a", 1), ("a", 0)], &[0, 1]);
        assert_eq!(played[1], [[0, 0, 1], [0, 0, 1], [0, 0, 2]]);
    }
}
