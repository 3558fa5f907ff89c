//! Mission Risk's piles on the classic map. docs/performance.md has their measured difficulty.

use super::CARDS_PER_PILE;
use crate::risk::{ContinentId, Goal};

const NORTH_AMERICA: ContinentId = ContinentId(0);
const SOUTH_AMERICA: ContinentId = ContinentId(1);
const EUROPE: ContinentId = ContinentId(2);
const AFRICA: ContinentId = ContinentId(3);
const ASIA: ContinentId = ContinentId(4);
const AUSTRALIA: ContinentId = ContinentId(5);

/// A goal without its count.
#[derive(Clone, Copy)]
enum GoalKind {
    /// Hold these continents, and so many others.
    Continents(&'static [ContinentId]),
    /// Hold so many territories with this many armies each.
    Territories(u32),
    Gain,
    Conquer,
    ConquerOnContinents,
    /// With two seats that would end the game, so it is a gain of territories instead.
    Eliminate,
}

use GoalKind::{Conquer, ConquerOnContinents, Continents, Eliminate, Gain, Territories};

/// From Captain to General: each card's kind, and its count for 2 to 6 seats.
const PILES: [[(GoalKind, [u32; 5]); CARDS_PER_PILE]; 4] = [
    [
        (Continents(&[AUSTRALIA]), [0, 0, 0, 0, 0]),
        (Continents(&[SOUTH_AMERICA]), [0, 0, 0, 0, 0]),
        (Continents(&[]), [1, 1, 1, 1, 1]),
        (Territories(1), [18, 17, 14, 12, 10]),
        (Gain, [4, 3, 3, 3, 3]),
        (Conquer, [6, 5, 5, 5, 4]),
        (ConquerOnContinents, [2, 2, 2, 2, 2]),
    ],
    [
        (Continents(&[AFRICA]), [0, 0, 0, 0, 0]),
        (Continents(&[EUROPE]), [0, 0, 0, 0, 0]),
        (Territories(1), [21, 20, 16, 14, 12]),
        (Territories(2), [15, 15, 12, 10, 8]),
        (Gain, [7, 6, 6, 5, 5]),
        (Conquer, [8, 7, 7, 7, 6]),
        (ConquerOnContinents, [3, 3, 3, 3, 3]),
    ],
    [
        (Continents(&[NORTH_AMERICA]), [0, 0, 0, 0, 0]),
        (Continents(&[]), [3, 3, 2, 2, 2]),
        (Territories(1), [24, 23, 19, 16, 15]),
        (Territories(2), [17, 17, 14, 12, 11]),
        (Gain, [10, 9, 8, 8, 8]),
        (Conquer, [10, 9, 9, 9, 8]),
        (ConquerOnContinents, [4, 4, 4, 4, 4]),
    ],
    [
        (Continents(&[ASIA]), [1, 1, 0, 0, 0]),
        (Continents(&[AFRICA, SOUTH_AMERICA]), [1, 1, 0, 0, 0]),
        (Territories(1), [28, 27, 22, 20, 18]),
        (Territories(3), [15, 15, 13, 11, 10]),
        (Conquer, [12, 11, 11, 10, 10]),
        (ConquerOnContinents, [5, 5, 5, 5, 5]),
        (Eliminate, [14, 1, 1, 1, 1]),
    ],
];

/// The counts for two seats go with a start of this many territories, as the neutral leaves.
const SHARE_OF_TWO: u32 = 14;

/// `share` is the most territories that a seat starts with.
pub(super) fn piles(seats: usize, share: u32) -> [Vec<Goal>; 4] {
    let card = |(kind, counts): (GoalKind, [u32; 5])| match kind {
        Territories(_) if seats == 2 => kind.goal(counts[0] + share - SHARE_OF_TWO, seats),
        _ => kind.goal(counts[seats - 2], seats),
    };
    PILES.map(|pile| pile.map(card).into())
}

impl GoalKind {
    fn goal(self, count: u32, seats: usize) -> Goal {
        match self {
            Continents(named) => Goal::HoldContinents { named: named.into(), others: count },
            Territories(armies) => Goal::HoldTerritories { count, armies },
            Gain => Goal::GainTerritories(count),
            Conquer => Goal::ConquerTerritories(count),
            ConquerOnContinents => Goal::ConquerOnContinents(count),
            Eliminate if seats == 2 => Goal::GainTerritories(count),
            Eliminate => Goal::EliminateAny(count),
        }
    }
}
