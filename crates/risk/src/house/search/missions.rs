//! How far each seat is from completing its missions, as features for the judge.

use smallvec::SmallVec;

use super::features::{Tally, part, prospect};
use crate::house::strategist::aim::is_feat;
use crate::house::strategist::survey::price;
use crate::risk::{ContinentId, Goal, Mode, Pile, Progress, Seat, Status, View};

const CLAIMS: usize = 5 + GUESSES;
const GUESSES: usize = 7;
const SUMMARY: usize = 12;
const A_MISSION: usize = 11;
/// The last features, which are 0 for another seat.
pub const SECRETS: usize = SUMMARY + 4 * A_MISSION;
pub(super) const FEATURES: usize = CLAIMS + SECRETS;

/// The price of a territory on a cheap way across the map.
const STEP: f32 = 1.75;

/// A seat's way into a continent.
#[derive(Clone, Copy)]
struct Region {
    /// The price of all that it lacks, and its spare armies next to any of that.
    price: f32,
    at_hand: f32,
    /// The armies to add for one conquest there.
    entry: f32,
}

/// What one mission would take in our next turn, in armies.
#[derive(Clone, Copy)]
struct Outlook<'a> {
    goal: &'a Goal,
    price: f32,
    at_hand: f32,
}

/// What any seat has claimed.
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

/// How near a seat with one or two missions left is, over all the cards that those may be.
pub(super) fn describe_guesses(
    view: &View,
    seat: Seat,
    own: &Tally,
    hunt: impl Fn(Seat) -> (f32, f32),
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
    let regions = regions(view, seat);
    // By pile: its cards that are not face up, and the sums of their chances and nearness.
    let mut piles = [[0.0; 3]; 4];
    for (index, mission) in view.game.missions().iter().enumerate() {
        let pile = mission.pile as usize % 4;
        if is_open[pile] && !view.claimed.iter().any(|(_, id)| id.index() == index) {
            let (price, at_hand) = estimate(view, seat, &mission.goal, own, &regions, &hunt);
            let [cards, chance, nearness] = &mut piles[pile];
            *cards += 1.0;
            *chance += prospect(at_hand + own.fresh, price);
            *nearness += part(own.armies - own.territories + 2.0 * own.fresh, price + 0.1);
        }
    }
    let means =
        piles.iter().filter(|[cards, ..]| *cards > 0.0).map(|[cards, a, b]| (a / cards, b / cards));
    let (likeliest, both, farthest) =
        means.fold((0.0f32, 1.0, 2.0f32), |(most, both, least), (chance, nearness)| {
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

/// The way to each of our own missions that is left, the dearest first. `hunt` gives the price
/// of a seat, and our armies at hand for it.
pub(super) fn describe_secrets(
    view: &View,
    own: &Tally,
    hunt: impl Fn(Seat) -> (f32, f32),
    features: &mut [f32],
) {
    let regions = regions(view, view.seat);
    let outlook = |progress: &Progress| {
        let goal = &view.game.mission(progress.mission).goal;
        let (price, at_hand) = match progress.is_complete() {
            true => (0.0, 0.0),
            false => estimate(view, view.seat, goal, own, &regions, &hunt),
        };
        Outlook { goal, price, at_hand }
    };
    let mut outlooks: SmallVec<[Outlook; 4]> = view.missions.iter().map(outlook).collect();
    outlooks.sort_by(|a, b| b.price.total_cmp(&a.price));
    let Some(dearest) = outlooks.first() else { return };

    let chance = |outlook: &Outlook| match outlook.price {
        0.0 => 1.0,
        price => prospect(outlook.at_hand + own.fresh, price),
    };
    let done = |feats: bool| {
        outlooks.iter().filter(|o| o.price == 0.0 && is_feat(o.goal) == feats).count() as f32
    };
    let (left, means) = (outlooks.len() as f32, own.armies - own.territories + own.fresh);
    let best = outlooks.iter().map(chance).fold(0.0, f32::max);
    let is_last = f32::from(outlooks.len() == 1);
    let total: f32 = outlooks.iter().map(|outlook| outlook.price).sum();
    let (summary, slots) = features[CLAIMS..].split_at_mut(SUMMARY);
    summary.copy_from_slice(&[
        1.0,
        done(true),
        done(false),
        best,
        outlooks.iter().map(chance).sum::<f32>() / 2.0,
        is_last * best,
        is_last * part(dearest.at_hand + own.fresh, dearest.price + 0.1),
        f32::from(outlooks.len() == 2) * chance(dearest),
        part(means + left * own.income, total + 0.1),
        part(means + left * own.income, dearest.price + 0.1),
        outlooks.iter().map(|outlook| part(outlook.price, 3.0 * own.income)).sum::<f32>() / 2.0,
        outlooks.iter().filter(|outlook| is_feat(outlook.goal)).count() as f32 / 2.0,
    ]);
    for (outlook, slot) in outlooks.iter().zip(slots.chunks_exact_mut(A_MISSION)) {
        let nearness = part(2.0 * own.income, outlook.price);
        let by_kind = |is_of_kind: bool| f32::from(is_of_kind) * nearness;
        slot.copy_from_slice(&[
            1.0,
            chance(outlook),
            part(outlook.at_hand + own.fresh, outlook.price + 0.1),
            part(means, outlook.price + 0.1),
            nearness,
            f32::from(is_feat(outlook.goal)),
            by_kind(matches!(outlook.goal, Goal::HoldContinents { .. })),
            by_kind(matches!(outlook.goal, Goal::HoldTerritories { armies: 2.., .. })),
            by_kind(matches!(outlook.goal, Goal::ConquerTerritories(_))),
            by_kind(matches!(outlook.goal, Goal::ConquerOnContinents(_))),
            by_kind(matches!(outlook.goal, Goal::EliminateAny(_) | Goal::EliminateSeat { .. })),
        ]);
    }
}

/// The price of a goal that is not met, and the armies at hand for it.
fn estimate(
    view: &View,
    holder: Seat,
    goal: &Goal,
    own: &Tally,
    regions: &[Region],
    hunt: impl Fn(Seat) -> (f32, f32),
) -> (f32, f32) {
    let roaming = own.stack + 0.6 * (own.spare - own.stack);
    let land = |count: u32| (STEP * (count as f32 - own.territories).max(0.0), roaming);
    match *goal {
        Goal::HoldContinents { ref named, others } => {
            let unnamed = ContinentId::first(regions.len()).filter(|id| !named.contains(id));
            let unnamed = unnamed.filter(|&id| !view.map()[id].territories.is_empty());
            let mut rest: SmallVec<[Region; 8]> = unnamed.map(|id| regions[id.index()]).collect();
            rest.sort_by(|a, b| {
                (a.price - 0.5 * a.at_hand).total_cmp(&(b.price - 0.5 * b.at_hand))
            });
            rest.truncate(others as usize);
            rest.extend(named.iter().map(|id| regions[id.index()]));
            let at_hand: f32 = rest.iter().map(|r| r.at_hand.min(2.0 * r.price)).sum();
            (rest.iter().map(|region| region.price).sum(), at_hand.min(own.spare))
        }
        Goal::HoldTerritories { count, armies: armies @ 2.. } => {
            let mut lacks: SmallVec<[u32; 64]> = view
                .board
                .held_by(holder)
                .map(|id| armies.saturating_sub(view.board.armies(id)))
                .collect();
            lacks.sort_unstable();
            let lacking: u32 = lacks.iter().take(count as usize).sum();
            let conquests = land(count).0 / STEP * (STEP + (armies - 1) as f32);
            // Spare armies spread only by conquest, and by one fortifying move.
            (
                lacking as f32 + conquests,
                1.0 + (0.8 * roaming).min(conquests + 0.3 * lacking as f32),
            )
        }
        Goal::HoldTerritories { count, .. } => land(count),
        // Every seat starts with about as many as we did.
        Goal::GainTerritories(count) => land(view.feats.starting_territories + count),
        Goal::ConquerTerritories(count) => (STEP * count as f32, roaming),
        Goal::ConquerOnContinents(count) => {
            let mut entries: SmallVec<[f32; 8]> = regions.iter().map(|r| r.entry).collect();
            entries.sort_by(f32::total_cmp);
            let lacking: f32 = entries.iter().take(count as usize).sum();
            let price = (2.5 * count as f32).max(lacking);
            (price, price - lacking + 0.4 * own.stack)
        }
        Goal::EliminateSeat { seat, otherwise } => {
            let is_void = seat == holder || view.statuses[seat.index()] == Status::Eliminated;
            if is_void { land(otherwise) } else { hunt(seat) }
        }
        Goal::EliminateAny(_) => {
            let is_prey =
                |seat: &Seat| *seat != holder && view.statuses[seat.index()] != Status::Eliminated;
            let hunts = view.game.seats().filter(is_prey).map(hunt);
            hunts.min_by(|a, b| (a.0 - a.1).total_cmp(&(b.0 - b.1))).unwrap_or((1e4, 0.0))
        }
    }
}

fn regions(view: &View, seat: Seat) -> SmallVec<[Region; 8]> {
    let (map, board) = (view.map(), &view.board);
    let out_of_reach = Region { price: 0.0, at_hand: 0.0, entry: 4.0 * STEP };
    let mut regions: SmallVec<[Region; 8]> =
        SmallVec::from_elem(out_of_reach, map.continents().len());
    for id in map.territory_ids() {
        if !board.holds(seat, id) {
            regions[map[id].continent.index()].price += price(board.armies(id));
            continue;
        }
        let spare = board.armies(id).saturating_sub(1) as f32;
        let mut counted: SmallVec<[ContinentId; 4]> = SmallVec::new();
        for &target in map.neighbours(id).iter().filter(|&&next| !board.holds(seat, next)) {
            let continent = map[target].continent;
            let region = &mut regions[continent.index()];
            region.entry = region.entry.min((price(board.armies(target)) + 1.0 - spare).max(0.0));
            if spare > 0.0 && !counted.contains(&continent) {
                counted.push(continent);
                region.at_hand += spare;
            }
        }
    }
    regions
}
