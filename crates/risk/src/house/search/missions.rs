//! How far each seat is from completing its missions, as features for the network.

use smallvec::SmallVec;

use super::features::{SeatTotals, bounded_ratio, cover_chance};
use crate::house::strategist::aim::is_feat;
use crate::house::strategist::summary::price;
use crate::risk::{ContinentId, Goal, Mode, Pile, Progress, Seat, Status, View};

const CLAIMS: usize = 5 + GUESSES;
const GUESSES: usize = 7;
const OVERALL: usize = 12;
const PER_MISSION: usize = 11;
/// The last features, which are 0 for another seat.
pub const SECRET_FEATURES: usize = OVERALL + 4 * PER_MISSION;
pub(super) const FEATURES: usize = CLAIMS + SECRET_FEATURES;

/// The price of a territory on a cheap way across the map.
const TERRITORY_PRICE: f32 = 1.75;

/// What only one seat knows of its missions.
pub(crate) struct Secrets {
    pub missions: SmallVec<[Progress; 4]>,
    pub starting_territories: u32,
}

impl Secrets {
    pub(super) fn of(view: &View) -> Self {
        let starting_territories = view.feats.starting_territories;
        Self { missions: SmallVec::from_slice(&view.missions), starting_territories }
    }
}

/// What a continent would cost a seat.
#[derive(Clone, Copy)]
struct ContinentCost {
    /// The price of all that it lacks, and its spare armies next to any of that.
    price: f32,
    at_hand: f32,
    /// The armies to add for one conquest there.
    entry: f32,
}

/// What one mission would take in our next turn, in armies.
#[derive(Clone, Copy)]
struct MissionCost<'a> {
    goal: &'a Goal,
    price: f32,
    at_hand: f32,
}

/// What `seat` has claimed, which everyone can see.
pub(super) fn describe_claims(view: &View, seat: Seat, features: &mut [f32]) {
    let claims = view.claimed.iter().filter(|(by, _)| *by == seat);
    let mut piles = claims.clone().map(|&(_, id)| view.game.mission(id).pile);
    let left = if view.game.rules().mode == Mode::Mission { 4 - claims.count() } else { 1 };
    features[..CLAIMS - GUESSES].copy_from_slice(&[
        (4 - left) as f32 / 2.0,
        f32::from(left == 1),
        f32::from(left == 2),
        piles.clone().map(|pile| 1.0 + pile as u8 as f32).sum::<f32>() / 5.0,
        f32::from(piles.any(|pile| pile == Pile::General)),
    ]);
}

/// How near a seat with one or two missions left is to them, averaged over the cards it may hold.
pub(super) fn describe_guesses(
    view: &View,
    seat: Seat,
    own: &SeatTotals,
    elimination_cost: impl Fn(Seat) -> (f32, f32),
    features: &mut [f32],
) {
    let mut is_open = [true; 4];
    for &(_, id) in view.claimed.iter().filter(|(by, _)| *by == seat) {
        is_open[view.game.mission(id).pile as usize % 4] = false;
    }
    let left = is_open.iter().filter(|&&is_open| is_open).count();
    if !(1..=2).contains(&left) {
        return;
    }
    let continent_costs = continent_costs(view, seat);
    // By pile: its cards that are not face up, and the sums of their chances and nearness.
    let mut piles = [[0.0; 3]; 4];
    for (index, mission) in view.game.missions().iter().enumerate() {
        let pile = mission.pile as usize % 4;
        if is_open[pile] && !view.claimed.iter().any(|(_, id)| id.index() == index) {
            // Every seat starts with about as many territories as we did.
            let start = view.feats.starting_territories;
            let (price, at_hand) = estimate(
                view,
                seat,
                &mission.goal,
                own,
                start,
                &continent_costs,
                &elimination_cost,
            );
            let [cards, chance, nearness] = &mut piles[pile];
            *cards += 1.0;
            *chance += cover_chance(at_hand + own.reinforcements, price);
            *nearness +=
                bounded_ratio(own.armies - own.territories + 2.0 * own.reinforcements, price + 0.1);
        }
    }
    let resources =
        piles.iter().filter(|[cards, ..]| *cards > 0.0).map(|[cards, a, b]| (a / cards, b / cards));
    let (likeliest, both, farthest) =
        resources.fold((0.0f32, 1.0, 2.0f32), |(most, both, least), (chance, nearness)| {
            (most.max(chance), both * chance, least.min(nearness))
        });
    let guesses = match left {
        1 => [
            likeliest,
            likeliest * likeliest,
            farthest,
            f32::from(own.is_next) * likeliest,
            0.0,
            0.0,
            0.0,
        ],
        _ => [0.0, 0.0, 0.0, 0.0, likeliest, both, farthest],
    };
    features[CLAIMS - GUESSES..CLAIMS].copy_from_slice(&guesses);
}

/// What each of a seat's unclaimed missions would cost, the costliest first. `elimination_cost`
/// gives the price of eliminating another seat, and the armies at hand for it.
pub(super) fn describe_secrets(
    view: &View,
    seat: Seat,
    secrets: &Secrets,
    own: &SeatTotals,
    elimination_cost: impl Fn(Seat) -> (f32, f32),
    features: &mut [f32],
) {
    let continent_costs = continent_costs(view, seat);
    let start = secrets.starting_territories;
    let cost = |progress: &Progress| {
        let goal = &view.game.mission(progress.mission).goal;
        let (price, at_hand) = match progress.is_complete() {
            true => (0.0, 0.0),
            false => estimate(view, seat, goal, own, start, &continent_costs, &elimination_cost),
        };
        MissionCost { goal, price, at_hand }
    };
    let mut costs: SmallVec<[MissionCost; 4]> = secrets.missions.iter().map(cost).collect();
    costs.sort_by(|a, b| b.price.total_cmp(&a.price));
    let Some(costliest) = costs.first() else { return };

    let chance = |cost: &MissionCost| match cost.price {
        0.0 => 1.0,
        price => cover_chance(cost.at_hand + own.reinforcements, price),
    };
    let done = |feats: bool| {
        costs.iter().filter(|o| o.price == 0.0 && is_feat(o.goal) == feats).count() as f32
    };
    let left = costs.len() as f32;
    let resources = own.armies - own.territories + own.reinforcements;
    let best = costs.iter().map(chance).fold(0.0, f32::max);
    let is_last = f32::from(costs.len() == 1);
    let total: f32 = costs.iter().map(|cost| cost.price).sum();
    let (overall, slots) = features[CLAIMS..].split_at_mut(OVERALL);
    overall.copy_from_slice(&[
        1.0,
        done(true),
        done(false),
        best,
        costs.iter().map(chance).sum::<f32>() / 2.0,
        is_last * best,
        is_last * bounded_ratio(costliest.at_hand + own.reinforcements, costliest.price + 0.1),
        f32::from(costs.len() == 2) * chance(costliest),
        bounded_ratio(resources + left * own.income, total + 0.1),
        bounded_ratio(resources + left * own.income, costliest.price + 0.1),
        costs.iter().map(|cost| bounded_ratio(cost.price, 3.0 * own.income)).sum::<f32>() / 2.0,
        costs.iter().filter(|cost| is_feat(cost.goal)).count() as f32 / 2.0,
    ]);
    for (cost, slot) in costs.iter().zip(slots.chunks_exact_mut(PER_MISSION)) {
        let nearness = bounded_ratio(2.0 * own.income, cost.price);
        let by_kind = |is_of_kind: bool| f32::from(is_of_kind) * nearness;
        slot.copy_from_slice(&[
            1.0,
            chance(cost),
            bounded_ratio(cost.at_hand + own.reinforcements, cost.price + 0.1),
            bounded_ratio(resources, cost.price + 0.1),
            nearness,
            f32::from(is_feat(cost.goal)),
            by_kind(matches!(cost.goal, Goal::HoldContinents { .. })),
            by_kind(matches!(cost.goal, Goal::HoldTerritories { armies: 2.., .. })),
            by_kind(matches!(cost.goal, Goal::ConquerTerritories(_))),
            by_kind(matches!(cost.goal, Goal::ConquerOnContinents(_))),
            by_kind(matches!(cost.goal, Goal::EliminateAny(_) | Goal::EliminateSeat { .. })),
        ]);
    }
}

/// The price of a goal that is not met, and the armies at hand for it.
fn estimate(
    view: &View,
    holder: Seat,
    goal: &Goal,
    own: &SeatTotals,
    starting_territories: u32,
    continent_costs: &[ContinentCost],
    elimination_cost: impl Fn(Seat) -> (f32, f32),
) -> (f32, f32) {
    let mobile = own.stack + 0.6 * (own.spare - own.stack);
    let land = |count: u32| (TERRITORY_PRICE * (count as f32 - own.territories).max(0.0), mobile);
    match *goal {
        Goal::HoldContinents { ref named, others } => {
            let unnamed =
                ContinentId::first(continent_costs.len()).filter(|id| !named.contains(id));
            let unnamed = unnamed.filter(|&id| !view.map()[id].territories.is_empty());
            let mut rest: SmallVec<[ContinentCost; 8]> =
                unnamed.map(|id| continent_costs[id.index()]).collect();
            rest.sort_by(|a, b| {
                (a.price - 0.5 * a.at_hand).total_cmp(&(b.price - 0.5 * b.at_hand))
            });
            rest.truncate(others as usize);
            rest.extend(named.iter().map(|id| continent_costs[id.index()]));
            let at_hand: f32 = rest.iter().map(|r| r.at_hand.min(2.0 * r.price)).sum();
            (rest.iter().map(|cost| cost.price).sum(), at_hand.min(own.spare))
        }
        Goal::HoldTerritories { count, armies: armies @ 2.. } => {
            let mut lacks: SmallVec<[u32; 64]> = view
                .board
                .held_by(holder)
                .map(|id| armies.saturating_sub(view.board.armies(id)))
                .collect();
            lacks.sort_unstable();
            let lacking: u32 = lacks.iter().take(count as usize).sum();
            let conquests =
                land(count).0 / TERRITORY_PRICE * (TERRITORY_PRICE + (armies - 1) as f32);
            // Spare armies spread only by conquest, and by one fortifying move.
            (lacking as f32 + conquests, 1.0 + (0.8 * mobile).min(conquests + 0.3 * lacking as f32))
        }
        Goal::HoldTerritories { count, .. } => land(count),
        Goal::GainTerritories(count) => land(starting_territories + count),
        Goal::ConquerTerritories(count) => (TERRITORY_PRICE * count as f32, mobile),
        Goal::ConquerOnContinents(count) => {
            let mut entries: SmallVec<[f32; 8]> = continent_costs.iter().map(|r| r.entry).collect();
            entries.sort_by(f32::total_cmp);
            let lacking: f32 = entries.iter().take(count as usize).sum();
            let price = (2.5 * count as f32).max(lacking);
            (price, price - lacking + 0.4 * own.stack)
        }
        Goal::EliminateSeat { seat, otherwise } => {
            let is_void = seat == holder || view.statuses[seat.index()] == Status::Eliminated;
            if is_void { land(otherwise) } else { elimination_cost(seat) }
        }
        Goal::EliminateAny(_) => {
            let is_victim =
                |seat: &Seat| *seat != holder && view.statuses[seat.index()] != Status::Eliminated;
            let eliminations = view.game.seats().filter(is_victim).map(elimination_cost);
            eliminations.min_by(|a, b| (a.0 - a.1).total_cmp(&(b.0 - b.1))).unwrap_or((1e4, 0.0))
        }
    }
}

fn continent_costs(view: &View, seat: Seat) -> SmallVec<[ContinentCost; 8]> {
    let map = view.map();
    let board = &view.board;
    let out_of_reach = ContinentCost { price: 0.0, at_hand: 0.0, entry: 4.0 * TERRITORY_PRICE };
    let mut continent_costs: SmallVec<[ContinentCost; 8]> =
        SmallVec::from_elem(out_of_reach, map.continents().len());
    for id in map.territory_ids() {
        if !board.holds(seat, id) {
            continent_costs[map[id].continent.index()].price += price(board.armies(id));
            continue;
        }
        let spare = board.armies(id).saturating_sub(1) as f32;
        let mut counted: SmallVec<[ContinentId; 4]> = SmallVec::new();
        for &target in map.neighbours(id).iter().filter(|&&next| !board.holds(seat, next)) {
            let continent = map[target].continent;
            let cost = &mut continent_costs[continent.index()];
            cost.entry = cost.entry.min((price(board.armies(target)) + 1.0 - spare).max(0.0));
            if spare > 0.0 && !counted.contains(&continent) {
                counted.push(continent);
                cost.at_hand += spare;
            }
        }
    }
    continent_costs
}
