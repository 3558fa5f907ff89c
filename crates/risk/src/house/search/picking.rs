//! Picking territories in the set-up, by a weighted sum of features of each territory.

use crate::house::strategist::highest;
use crate::house::strategist::summary::BoardSummary;
use crate::risk::{ContinentId, Goal, Legal, Order, Owner, TerritoryId, View};

const CONTINENT_FEATURES: usize = 22;
const TERRITORY_FEATURES: usize = 8;
/// How many numbers describe a territory that could be picked.
pub const PICK_FEATURES: usize = CONTINENT_FEATURES + TERRITORY_FEATURES;

/// The weights of a continent's features, then of a territory's.
#[derive(Clone)]
pub struct PickWeights(pub [f32; PICK_FEATURES]);

impl PickWeights {
    /// Picks the free territory that weighs most, if there is one.
    pub fn pick(&self, view: &View, legal: &Legal, summary: &BoardSummary) -> Option<Order> {
        let map = view.map();
        let weigh = |features: &[f32], weights: &[f32]| -> f32 {
            features.iter().zip(weights).map(|(value, weight)| value * weight).sum()
        };
        let continents: Vec<f32> = ContinentId::first(map.continents().len())
            .map(|id| weigh(&continent_features(view, summary, id), &self.0))
            .collect();
        let score = |id: TerritoryId| {
            let own = weigh(&territory_features(view, id), &self.0[CONTINENT_FEATURES..]);
            continents[map[id].continent.index()] + own
        };
        highest(legal.picks.iter().map(|&id| (score(id), Order::Pick(id))))
    }
}

fn goals(view: &View) -> impl Iterator<Item = &Goal> {
    view.missions.iter().map(|progress| &view.game.mission(progress.mission).goal)
}

/// How much our missions ask for conquests on many continents.
fn spread_wanted(view: &View) -> f32 {
    let continents_asked =
        |goal: &Goal| if let Goal::ConquerOnContinents(count) = *goal { count } else { 0 };
    goals(view).map(continents_asked).max().unwrap_or(0) as f32
        / view.map().continents().len() as f32
}

fn continent_features(
    view: &View,
    summary: &BoardSummary,
    id: ContinentId,
) -> [f32; CONTINENT_FEATURES] {
    let continent = &view.map()[id];
    let mut by_seat = [0.0; 6];
    let mut free = 0.0;
    for &territory in &continent.territories {
        match view.board.owner(territory) {
            Owner::Seat(seat) => by_seat[seat.index()] += 1.0,
            Owner::Nobody => free += 1.0,
            Owner::Neutral | Owner::Unknown => {}
        }
    }
    let size = continent.territories.len().max(1) as f32;
    let mine = std::mem::take(&mut by_seat[view.seat.index()]);
    let taken = size - free - mine;
    let rival = by_seat.into_iter().fold(0.0, f32::max);
    let rivals = by_seat.iter().filter(|&&held| held > 0.0).count() as f32;
    let bonus = continent.bonus as f32;
    let entrances = summary.continent(id).entrances as f32;
    let worth = bonus / (1.0 + entrances);
    let names_it =
        |goal: &&Goal| matches!(goal, Goal::HoldContinents { named, .. } if named.contains(&id));
    let named = goals(view).filter(names_it).count() as f32;
    let takes_any =
        goals(view).any(|goal| matches!(goal, Goal::HoldContinents { others: 1.., .. }));
    let is_new = f32::from(mine == 0.0);
    let is_clear = f32::from(taken == 0.0);
    let attainability = 4.0 / (1.0 + free + 3.0 * taken);
    let is_last = f32::from(free == 1.0);
    let is_threatened = f32::from(rival > 0.0 && rival + free == size);
    [
        worth * attainability,
        attainability,
        mine / size,
        taken / size,
        rival / size,
        rivals / 2.0,
        bonus / size,
        4.0 / size,
        entrances / size,
        is_new,
        is_new * spread_wanted(view),
        is_clear,
        is_clear * mine / size,
        is_clear * is_last,
        is_threatened * is_last,
        is_threatened / free.max(1.0),
        is_threatened * worth,
        f32::from(mine > rival),
        mine / size * worth,
        named,
        named * (mine + free) / size,
        f32::from(takes_any) * attainability,
    ]
}

fn territory_features(view: &View, id: TerritoryId) -> [f32; TERRITORY_FEATURES] {
    let map = view.map();
    let neighbours = map.neighbours(id);
    let count = |is_counted: &dyn Fn(TerritoryId) -> bool| {
        neighbours.iter().filter(|&&next| is_counted(next)).count() as f32
    };
    let own_neighbours = count(&|next| view.is_mine(next));
    let foreign_neighbours = count(&|next| map[next].continent != map[id].continent);
    let all = neighbours.len().max(1) as f32;
    [
        own_neighbours / all,
        f32::from(own_neighbours > 0.0),
        count(&|next| view.board.owner(next) == Owner::Nobody) / all,
        all / 4.0,
        foreign_neighbours / 2.0,
        f32::from(foreign_neighbours > 0.0),
        foreign_neighbours * spread_wanted(view),
        own_neighbours / 2.0,
    ]
}
