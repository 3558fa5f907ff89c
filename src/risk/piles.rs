//! The mission piles that a game uses unless it is given others.

use super::{ContinentId, GameError, Goal, Map, Mission, Mode, Pile, Rules, Seat};

pub(crate) fn usual(map: &Map, rules: &Rules, seats: usize) -> Result<Vec<Mission>, GameError> {
    let cards: Vec<(Pile, Goal)> = match rules.mode {
        Mode::Domination => Vec::new(),
        Mode::Mission => ranked(map, seats),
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

fn ranked(map: &Map, seats: usize) -> Vec<(Pile, Goal)> {
    let share = (map.territories().len() / seats).max(1) as u32;
    let card = |rank: u32, nth: u32| {
        Goal::GainTerritories((share * (rank + 1) / 4 + nth % 2).clamp(1, share))
    };
    (0..)
        .zip(Pile::RANKS)
        .flat_map(|(rank, pile)| (0..7).map(move |nth| (pile, card(rank, nth))))
        .collect()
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
