//! The mission piles that a game uses unless it is given others.

mod classic;
mod derived;

use super::{ContinentId, GameError, Goal, Map, Mission, Mode, Pile, Rules, Seat};

const CARDS_PER_PILE: usize = 7;

pub(crate) fn usual(map: &Map, rules: &Rules, seats: usize) -> Result<Vec<Mission>, GameError> {
    let cards: Vec<(Pile, Goal)> = match rules.mode {
        Mode::Domination => Vec::new(),
        Mode::Mission => ranked(map, rules, seats).collect(),
        Mode::SecretMission if !map.is_classic() || seats < 3 => {
            return Err(GameError::new("secret-mission needs the classic map and 3 seats or more"));
        }
        Mode::SecretMission => secret(seats).map(|goal| (Pile::Secret, goal)).collect(),
    };
    Ok(cards
        .into_iter()
        .map(|(pile, goal)| Mission { pile, text: goal.sentence(map), goal })
        .collect())
}

fn ranked(map: &Map, rules: &Rules, seats: usize) -> impl Iterator<Item = (Pile, Goal)> {
    let territories = map.territories().len();
    let neutrals = if seats == 2 && rules.neutral { territories / 3 } else { 0 };
    let share = (territories - neutrals).div_ceil(seats) as u32;
    let piles = if map.is_classic() {
        classic::piles(seats, share)
    } else {
        derived::piles(map, seats, share)
    };
    let ranked = Pile::RANKS.into_iter().zip(piles);
    ranked.flat_map(|(pile, goals)| goals.into_iter().map(move |goal| (pile, goal)))
}

fn secret(seats: usize) -> impl Iterator<Item = Goal> {
    let [north_america, south_america, europe, africa, asia, australia] =
        [0, 1, 2, 3, 4, 5].map(ContinentId);
    let continents = [
        ([asia, south_america], 0),
        ([asia, africa], 0),
        ([north_america, africa], 0),
        ([north_america, australia], 0),
        ([europe, australia], 1),
        ([europe, south_america], 1),
    ];
    continents
        .into_iter()
        .map(|(named, others)| Goal::HoldContinents { named: named.into(), others })
        .chain([(18, 2), (24, 1)].map(|(count, armies)| Goal::HoldTerritories { count, armies }))
        .chain(Seat::first(seats).map(|seat| Goal::EliminateSeat { seat, otherwise: 24 }))
}
