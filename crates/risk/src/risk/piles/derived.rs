//! Mission Risk's piles on any other map, from its continents and the size of a seat's share.

use super::CARDS_PER_PILE;
use crate::risk::{ContinentId, Goal, Map};

/// What a pile asks, in hundredths of a seat's share of the map.
struct Demand {
    /// The territories of the continents to hold.
    continents: u32,
    gain: u32,
    /// The territories to hold beyond the share, with 1 and with 2 armies each.
    hold: [u32; 2],
    conquer: u32,
    /// The continents to conquer on in one turn, in hundredths of those there are.
    conquer_on: u32,
}

/// From Captain to General.
const DEMANDS: [Demand; 4] = [
    Demand { continents: 45, gain: 30, hold: [25, 0], conquer: 45, conquer_on: 40 },
    Demand { continents: 75, gain: 55, hold: [50, 10], conquer: 70, conquer_on: 55 },
    Demand { continents: 105, gain: 80, hold: [75, 30], conquer: 88, conquer_on: 72 },
    Demand { continents: 135, gain: 110, hold: [105, 55], conquer: 105, conquer_on: 90 },
];

/// The most cards of a pile that name continents, and the most continents on one.
const CONTINENT_CARDS: usize = 3;
const CONTINENTS_PER_CARD: usize = 3;
/// The greatest chance that a deal gives some seat the continents of one card. With all twelve
/// such cards at this, more than one deal in four completes none.
const MAX_DEAL_CHANCE: f64 = 0.06;

struct PileBuilder<'a> {
    map: &'a Map,
    seats: u32,
    territories: u32,
    /// The most territories that a seat starts with.
    share: u32,
    /// Those with territories, largest first.
    continents: Vec<ContinentId>,
}

pub(super) fn piles(map: &Map, seats: usize, share: u32) -> [Vec<Goal>; 4] {
    let mut continents: Vec<ContinentId> = ContinentId::first(map.continents().len()).collect();
    continents.retain(|&id| !map[id].territories.is_empty());
    continents.sort_by_key(|&id| std::cmp::Reverse(map[id].territories.len()));
    let territories = map.territories().len() as u32;
    let builder = PileBuilder { map, seats: seats as u32, territories, share, continents };

    let mut dealt = Vec::new();
    DEMANDS.each_ref().map(|demand| {
        let mut pile = builder.continent_goals(demand, &dealt);
        dealt.extend(pile.iter().cloned());
        // Where the map has too few different goals, the pile repeats them.
        let counted =
            (0..CARDS_PER_PILE as u32).flat_map(|extra| builder.counted_goals(demand, extra));
        for goal in counted {
            if pile.len() < CARDS_PER_PILE && !pile.contains(&goal) {
                pile.push(goal);
            }
        }
        pile.into_iter().cycle().take(CARDS_PER_PILE).collect()
    })
}

impl PileBuilder<'_> {
    /// A part of a share of `territories`. A weak seat has as much to spend as a strong one, so
    /// the share that counts here shrinks less than the real one: from a third to a fifth.
    fn part(&self, hundredths: u32, territories: u32) -> u32 {
        let sixtieths = [20, 18, 15, 13, 12][self.seats as usize - 2];
        (hundredths * territories * sixtieths + 3000) / 6000
    }

    /// The map's size as it bears on what one turn can do, which grows more slowly.
    fn size_for_a_turn(&self) -> u32 {
        (3 * (42 * self.territories).isqrt() + self.territories) / 4
    }

    /// The goals that count something. Each asks `extra` fewer territories than it would.
    fn counted_goals(&self, demand: &Demand, extra: u32) -> Vec<Goal> {
        let room = self.territories - self.share;
        let count_of =
            |hundredths, of| self.part(hundredths, of).saturating_sub(extra).clamp(1, room);
        let count = |hundredths| count_of(hundredths, self.territories);
        let hold = |armies: u32| Goal::HoldTerritories {
            count: self.share + count(demand.hold[armies as usize - 1]),
            armies,
        };
        let mut goals = vec![
            Goal::ConquerTerritories(count_of(demand.conquer, self.size_for_a_turn())),
            Goal::GainTerritories(count(demand.gain)),
            hold(1),
        ];
        let continents = self.continents.len() as u32;
        let conquer_on = (demand.conquer_on * continents.min((6 * continents).isqrt()) + 80
            - 12 * self.seats)
            / 100;
        goals.extend((conquer_on > 1).then_some(Goal::ConquerOnContinents(conquer_on)));
        goals.extend((demand.hold[1] > 0).then(|| hold(2)));
        goals
    }

    /// Cards that name continents of about the size demanded, apart from those `dealt` already.
    fn continent_goals(&self, demand: &Demand, dealt: &[Goal]) -> Vec<Goal> {
        let wanted = self.part(demand.continents, (self.territories + self.size_for_a_turn()) / 2);
        let least = wanted - wanted / 6;
        let most = wanted + wanted / 6;
        let size = |id: ContinentId| self.map[id].territories.len() as u32;
        let fitting = self.continents.iter().filter(|&&id| size(id) <= most);
        let goals = fitting.take(4 * CONTINENT_CARDS).filter_map(|&first| {
            let mut named = vec![first];
            let mut total = size(first);
            while total < least && named.len() < CONTINENTS_PER_CARD {
                let fits = |id: &ContinentId| total + size(*id) <= most && !named.contains(id);
                let next = self.next_to(&named).filter(fits).max_by_key(|&id| size(id))?;
                named.push(next);
                total += size(next);
            }
            named.sort_unstable();
            let is_fair = total >= least && self.deal_chance(total) <= MAX_DEAL_CHANCE;
            is_fair.then_some(Goal::HoldContinents { named, others: 0 })
        });
        let mut pile = Vec::new();
        for goal in goals {
            if pile.len() < CONTINENT_CARDS && !pile.contains(&goal) && !dealt.contains(&goal) {
                pile.push(goal);
            }
        }
        pile
    }

    /// The continents that borders lead to from these, many times over.
    fn next_to(&self, continents: &[ContinentId]) -> impl Iterator<Item = ContinentId> {
        let territories = continents.iter().flat_map(|&id| &self.map[id].territories);
        territories.flat_map(|&id| self.map.neighbours(id)).map(|&id| self.map[id].continent)
    }

    /// No less than the chance that a deal gives one of the seats all of so many territories.
    fn deal_chance(&self, territories: u32) -> f64 {
        let next = |had: u32| {
            f64::from(self.share.saturating_sub(had)) / f64::from(self.territories - had)
        };
        f64::from(self.seats) * (0..territories).map(next).product::<f64>()
    }
}
