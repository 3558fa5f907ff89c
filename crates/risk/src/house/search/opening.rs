//! Picking territories in the set-up, by a weighted sum of what can be said of each.

use crate::house::strategist::highest;
use crate::house::strategist::survey::Survey;
use crate::risk::{ContinentId, Goal, Legal, Order, Owner, TerritoryId, View};

const OF_CONTINENT: usize = 22;
const OF_TERRITORY: usize = 8;
pub const TRAITS: usize = OF_CONTINENT + OF_TERRITORY;

/// The weights of a continent's traits, then of a territory's.
#[derive(Clone)]
pub struct Opening(pub [f32; TRAITS]);

impl Opening {
    pub fn pick(&self, view: &View, legal: &Legal, survey: &Survey) -> Option<Order> {
        let map = view.map();
        let weigh = |traits: &[f32], weights: &[f32]| -> f32 {
            traits.iter().zip(weights).map(|(value, weight)| value * weight).sum()
        };
        let continents: Vec<f32> = ContinentId::first(map.continents().len())
            .map(|id| weigh(&continent_traits(view, survey, id), &self.0))
            .collect();
        let score = |id: TerritoryId| {
            let own = weigh(&territory_traits(view, id), &self.0[OF_CONTINENT..]);
            continents[map[id].continent.index()] + own
        };
        highest(legal.picks.iter().map(|&id| (score(id), Order::Pick(id))))
    }
}

fn goals(view: &View) -> impl Iterator<Item = &Goal> {
    view.missions.iter().map(|progress| &view.game.mission(progress.mission).goal)
}

/// How much our missions ask for conquests on many continents.
fn wanderlust(view: &View) -> f32 {
    let tour = |goal: &Goal| if let Goal::ConquerOnContinents(count) = *goal { count } else { 0 };
    goals(view).map(tour).max().unwrap_or(0) as f32 / view.map().continents().len() as f32
}

fn continent_traits(view: &View, survey: &Survey, id: ContinentId) -> [f32; OF_CONTINENT] {
    let continent = &view.map()[id];
    let (mut by_seat, mut free) = ([0.0; 6], 0.0);
    for &territory in &continent.territories {
        match view.board.owner(territory) {
            Owner::Seat(seat) => by_seat[seat.index()] += 1.0,
            Owner::Nobody => free += 1.0,
            Owner::Neutral | Owner::Unknown => {}
        }
    }
    let size = continent.territories.len().max(1) as f32;
    let mine = std::mem::take(&mut by_seat[view.seat.index()]);
    let (taken, rival) = (size - free - mine, by_seat.into_iter().fold(0.0, f32::max));
    let rivals = by_seat.iter().filter(|&&held| held > 0.0).count() as f32;
    let (bonus, entrances) = (continent.bonus as f32, survey.stake(id).entrances as f32);
    let worth = bonus / (1.0 + entrances);
    let names_it =
        |goal: &&Goal| matches!(goal, Goal::HoldContinents { named, .. } if named.contains(&id));
    let named = goals(view).filter(names_it).count() as f32;
    let takes_any =
        goals(view).any(|goal| matches!(goal, Goal::HoldContinents { others: 1.., .. }));
    let (is_new, is_clear) = (f32::from(mine == 0.0), f32::from(taken == 0.0));
    let (promise, is_last) = (4.0 / (1.0 + free + 3.0 * taken), f32::from(free == 1.0));
    let is_threatened = f32::from(rival > 0.0 && rival + free == size);
    [
        worth * promise,
        promise,
        mine / size,
        taken / size,
        rival / size,
        rivals / 2.0,
        bonus / size,
        4.0 / size,
        entrances / size,
        is_new,
        is_new * wanderlust(view),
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
        f32::from(takes_any) * promise,
    ]
}

fn territory_traits(view: &View, id: TerritoryId) -> [f32; OF_TERRITORY] {
    let map = view.map();
    let neighbours = map.neighbours(id);
    let count = |is_counted: &dyn Fn(TerritoryId) -> bool| {
        neighbours.iter().filter(|&&next| is_counted(next)).count() as f32
    };
    let friends = count(&|next| view.is_mine(next));
    let abroad = count(&|next| map[next].continent != map[id].continent);
    let all = neighbours.len().max(1) as f32;
    [
        friends / all,
        f32::from(friends > 0.0),
        count(&|next| view.board.owner(next) == Owner::Nobody) / all,
        all / 4.0,
        abroad / 2.0,
        f32::from(abroad > 0.0),
        abroad * wanderlust(view),
        friends / 2.0,
    ]
}
