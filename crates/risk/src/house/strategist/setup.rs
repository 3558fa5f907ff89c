//! Picking territories and placing the starting armies.

use super::aim::{appeal, continent_worth};
use super::summary::BoardSummary;
use super::{DeploymentBuilder, highest};
use crate::risk::{ContinentId, Legal, Order, Owner, TerritoryId, View};

pub(super) fn pick(view: &View, legal: &Legal, summary: &BoardSummary) -> Option<Order> {
    let map = view.map();
    let pick_worth: Vec<f32> = ContinentId::first(map.continents().len())
        .map(|id| pick_worth(view, summary, id))
        .collect();
    let score = |id: TerritoryId| {
        let own_neighbours = map.neighbours(id).iter().filter(|&&n| view.is_mine(n)).count() as f32;
        let exposure = map.approaches(id).len() as f32;
        pick_worth[map[id].continent.index()] + 0.03 * own_neighbours - 0.01 * exposure
    };
    highest(legal.picks.iter().map(|&id| (score(id), Order::Pick(id))))
}

/// What one more territory of a continent does for us, or takes from a rival.
fn pick_worth(view: &View, summary: &BoardSummary, continent: ContinentId) -> f32 {
    let mut by_seat = [0.0; 6];
    let mut free = 0.0;
    let territories = &view.map()[continent].territories;
    for &id in territories {
        match view.board.owner(id) {
            Owner::Seat(seat) => by_seat[seat.index()] += 1.0,
            Owner::Nobody => free += 1.0,
            Owner::Neutral | Owner::Unknown => {}
        }
    }
    let size = territories.len() as f32;
    let mine = std::mem::take(&mut by_seat[view.seat.index()]);
    let strongest = by_seat.into_iter().fold(0.0, f32::max);
    let worth = continent_worth(view, summary, continent);
    let last_chance = free == 1.0 && strongest == size - 1.0;
    let denied = if last_chance { worth / (2.0 + 2.0 * summary.rivals as f32) } else { 0.0 };
    worth / (1.0 + free + 5.5 * (size - free - mine)) * (1.0 + mine / size.max(1.0)) + denied
}

/// Masses the armies where they can take the most appealing continent, or hold one.
pub fn place(view: &View, armies: u32, summary: &BoardSummary) -> Option<Order> {
    let map = view.map();
    let mut deployment = DeploymentBuilder::new(armies);
    deployment.guard_entrances(view, summary, 1.6);
    let score = |id: TerritoryId| {
        let best = view.targets_from(id).map(|target| appeal(view, summary, map[target].continent));
        let mass = view.board.armies(id) as f32;
        let ways_in = view.targets_from(id).filter(|&n| map[n].continent == map[id].continent);
        best.fold(-1.0, f32::max) + 0.01 * ways_in.count() as f32 + 0.04 * mass / (mass + 1.0)
    };
    Some(deployment.with_the_rest_on(highest(view.mine().map(|id| (score(id), id)))?))
}
