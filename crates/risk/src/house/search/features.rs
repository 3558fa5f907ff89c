//! A position between turns, as a few numbers for each seat. They are shares and chances, so
//! that they mean the same on any map.

use smallvec::SmallVec;

use super::missions::{self, Secrets};
use crate::house::strategist::summary::{next_set_worth, plays, price};
use crate::risk::{BattleOdds, Mode, Seat, SetValues, TerritoryId, View};

const BOARD_FEATURES: usize = 37;
/// How many numbers describe one seat.
pub const FEATURES: usize = BOARD_FEATURES + missions::FEATURES;
/// The feature that marks the search bot's own seat, which wins more often from the same position.
pub const IS_SEARCHER: usize = 0;
/// One seat, as the network takes it.
pub type Features = [f32; FEATURES];

/// By the number of cards, up to five: the chance that they hold a set.
const SET_CHANCES: [f32; 6] = [0.0, 0.0, 0.0, 0.42, 0.82, 1.0];
const SEATS: usize = 6;

/// What is counted on the board for one seat.
#[derive(Clone, Copy, Default)]
pub(crate) struct SeatTotals {
    /// Whether its turn comes first.
    pub is_next: bool,
    pub territories: f32,
    pub armies: f32,
    bonus: f32,
    pub income: f32,
    pub cards: f32,
    /// The chance that its cards hold a set.
    pub set_chance: f32,
    /// What it can expect to deploy in its next turn.
    pub reinforcements: f32,
    /// The armies that can attack, and the most of them in one place.
    pub spare: f32,
    pub stack: f32,
    /// By seat: the spare armies next to it, and the most of them in one place.
    spare_near: [f32; SEATS],
    stack_near: [f32; SEATS],
    /// Territories on the front, with none of its own next to them, and next to a much larger army.
    front: f32,
    isolated: f32,
    exposed: f32,
    /// Spare armies that face more than their own number.
    outnumbered: f32,
    /// The weakest defence that it can attack.
    easiest: f32,
    /// The bonuses that it can expect to keep, to gain at best, and has a share in.
    safe_bonus: f32,
    next_bonus: f32,
    part_bonus: f32,
}

pub(crate) type Described = SmallVec<[(Seat, Features); SEATS]>;

/// The features of each seat that plays, when `next` is about to take its turn.
pub fn describe(view: &View, next: Seat) -> Described {
    describe_knowing(view, next, None, |_, _| {})
}

/// As [`describe`], for someone who may know more than the view has. `all_secrets` is by seat,
/// and `correct` may change what is counted of each seat's holdings.
pub(crate) fn describe_knowing(
    view: &View,
    next: Seat,
    all_secrets: Option<&[Secrets]>,
    mut correct: impl FnMut(Seat, &mut SeatTotals),
) -> Described {
    let mut seat_totals = [SeatTotals { easiest: 20.0, ..SeatTotals::default() }; SEATS];
    seat_totals[next.index()].is_next = true;
    count_holdings(view, &mut seat_totals);
    view.game.seats().zip(&mut seat_totals).for_each(|(seat, totals)| correct(seat, totals));
    count_borders(view, &mut seat_totals);
    count_continents(view, &mut seat_totals);

    let seats = view.game.seats().cycle().skip(next.index()).take(view.statuses.len());
    let order: SmallVec<[Seat; SEATS]> = seats.filter(|&seat| plays(view, seat)).collect();
    let count = order.len() as f32;
    let mean = |of: &dyn Fn(&SeatTotals) -> f32| {
        order.iter().map(|seat| of(&seat_totals[seat.index()])).sum::<f32>() / count
    };
    let card = next_set_worth(view) / 3.0;
    let strength = |totals: &SeatTotals| totals.armies + 2.0 * totals.income + card * totals.cards;
    let armies = mean(&|t| t.armies);
    let income = mean(&|t| t.income);
    let land = mean(&|t| t.territories);
    let scale = mean(&strength);
    let rules = view.game.rules();

    let mut eliminations = [[0.0; SEATS]; SEATS];
    for (attacker, victim) in order.iter().flat_map(|a| order.iter().map(move |b| (a, b))) {
        if attacker != victim {
            let (price, at_hand) = elimination_cost(&seat_totals, *attacker, *victim);
            let force = at_hand + seat_totals[attacker.index()].reinforcements;
            eliminations[attacker.index()][victim.index()] = cover_chance(force, price);
        }
    }
    let describe_seat = |(place, &seat): (usize, &Seat)| {
        let own = &seat_totals[seat.index()];
        let most = |seats: &[Seat], of: &dyn Fn(usize) -> f32| {
            seats.iter().map(|other| of(other.index())).fold(0.0, f32::max)
        };
        let eliminated_by = |other: usize| eliminations[other][seat.index()];
        let cards_to_win = |victim: usize| {
            let is_first = 1.0 - most(&order[..place], &|other| eliminations[other][victim]);
            is_first * eliminations[seat.index()][victim] * (0.5 + seat_totals[victim].cards)
        };
        let on_the_board: [f32; BOARD_FEATURES] = [
            f32::from(seat == view.seat),
            2.0 / count,
            f32::from(rules.mode == Mode::SecretMission),
            bounded_ratio(own.reinforcements + own.spare, 20.0),
            own.set_chance,
            f32::from(rules.sets != SetValues::Fixed),
            bounded_ratio(5.0 * card, scale),
            bounded_ratio(5.0 * income, scale),
            bounded_ratio(view.round.max(1) as f32, 4.0),
            f32::from(place == 0),
            place as f32 / count,
            contrast(own.armies, armies),
            contrast(own.income, income),
            contrast(own.territories, land),
            contrast(strength(own), scale),
            own.cards / 3.0,
            bounded_ratio(3.0 * card * own.cards, scale),
            bounded_ratio(3.0 * own.reinforcements, scale),
            bounded_ratio(3.0 * own.spare, scale),
            bounded_ratio(3.0 * own.stack, scale),
            bounded_ratio(own.bonus, income),
            bounded_ratio(own.safe_bonus, income),
            bounded_ratio(own.next_bonus, income),
            bounded_ratio(own.part_bonus, income),
            own.front / own.territories,
            own.isolated / land,
            own.exposed / land,
            bounded_ratio(3.0 * own.outnumbered, scale),
            bounded_ratio(2.0, own.easiest),
            bounded_ratio(2.0, own.territories),
            most(&order, &|victim| eliminations[seat.index()][victim]),
            most(&order, &cards_to_win) / 3.0,
            bounded_ratio(3.0 * card * most(&order, &cards_to_win), scale),
            most(&order, &eliminated_by),
            most(&order[..place], &eliminated_by),
            most(&order[..place], &eliminated_by) * own.cards / 3.0,
            bounded_ratio(
                most(&order, &|other| seat_totals[other].stack_near[seat.index()]),
                own.armies,
            ),
        ];
        let mut features = [0.0; FEATURES];
        let (first, last) = features.split_at_mut(BOARD_FEATURES);
        first.copy_from_slice(&on_the_board);
        let cost_of = |victim| elimination_cost(&seat_totals, seat, victim);
        if rules.mode != Mode::Domination {
            missions::describe_claims(view, seat, last);
        }
        if rules.mode == Mode::Mission && all_secrets.is_none() {
            missions::describe_guesses(view, seat, own, cost_of, last);
        }
        let own_secrets = (seat == view.seat).then(|| Secrets::of(view));
        let known = all_secrets.map(|all| &all[seat.index()]).or(own_secrets.as_ref());
        if let Some(secrets) = known.filter(|secrets| !secrets.missions.is_empty()) {
            missions::describe_secrets(view, seat, secrets, own, cost_of, last);
        }
        (seat, features)
    };
    order.iter().enumerate().map(describe_seat).collect()
}

/// Compares `some` with `usual`: from 0 to 2, and 1 when the two are equal.
pub(crate) fn bounded_ratio(some: f32, usual: f32) -> f32 {
    2.0 * some / (some + usual)
}

/// Like the logarithm of the ratio, but bounded.
fn contrast(some: f32, usual: f32) -> f32 {
    3.0 * (bounded_ratio(some, usual) - 1.0)
}

/// A smooth guess at the chance that `force` covers `cost`.
pub(crate) fn cover_chance(force: f32, cost: f32) -> f32 {
    let lead = (force - cost) / (1.0 + cost.sqrt() + 0.1 * cost);
    0.5 + 0.5 * lead / (1.0 + lead * lead).sqrt()
}

/// The price of eliminating `victim`, and the armies that `attacker` has at hand for it.
fn elimination_cost(seat_totals: &[SeatTotals; SEATS], attacker: Seat, victim: Seat) -> (f32, f32) {
    let own = &seat_totals[attacker.index()];
    let other = &seat_totals[victim.index()];
    let at_hand = 0.7 * own.spare_near[victim.index()] + 0.2 * own.spare;
    (0.86 * other.armies + 0.9 * other.territories + 1.5 * other.isolated, at_hand)
}

fn count_holdings(view: &View, seat_totals: &mut [SeatTotals; SEATS]) {
    for continent in view.map().continents() {
        let Some(first) = continent.territories.first() else { continue };
        let mut holder = view.board.owner(*first).seat();
        for &id in &continent.territories {
            let owner = view.board.owner(id).seat();
            holder = holder.filter(|_| holder == owner);
            if let Some(seat) = owner {
                seat_totals[seat.index()].territories += 1.0;
                seat_totals[seat.index()].armies += view.board.armies(id) as f32;
            }
        }
        if let Some(seat) = holder {
            seat_totals[seat.index()].bonus += continent.bonus as f32;
        }
    }
    let set = next_set_worth(view);
    for seat in view.game.seats().filter(|&seat| plays(view, seat)) {
        let totals = &mut seat_totals[seat.index()];
        let cards = view.hand_sizes[seat.index()];
        totals.cards = cards as f32;
        totals.income = (totals.territories as u32 / 3).max(3) as f32 + totals.bonus;
        totals.set_chance = SET_CHANCES[cards.min(5) as usize];
        totals.reinforcements = totals.income + set * totals.set_chance;
    }
}

fn count_borders(view: &View, seat_totals: &mut [SeatTotals; SEATS]) {
    let board = &view.board;
    for id in view.map().territory_ids() {
        let owner = board.owner(id);
        let Some(seat) = owner.seat() else { continue };
        let mut near = 0u8;
        let mut friends = 0;
        let mut weakest = u32::MAX;
        let mut strongest = 0;
        for &neighbour in view.map().neighbours(id) {
            let other = board.owner(neighbour);
            let armies = board.armies(neighbour);
            if other == owner {
                friends += 1;
                continue;
            }
            weakest = weakest.min(armies);
            if let Some(rival) = other.seat() {
                near |= 1 << rival.0;
                strongest = strongest.max(armies);
            }
        }
        if weakest == u32::MAX {
            continue;
        }
        let totals = &mut seat_totals[seat.index()];
        let armies = board.armies(id);
        let spare = armies.saturating_sub(1) as f32;
        totals.front += 1.0;
        totals.isolated += f32::from(friends == 0);
        totals.exposed += f32::from(strongest > armies + 2);
        totals.easiest = totals.easiest.min(weakest as f32);
        if armies > 1 {
            totals.spare += spare;
            totals.stack = totals.stack.max(spare);
            totals.outnumbered += if strongest > armies { spare } else { 0.0 };
            for rival in (0..SEATS).filter(|rival| near >> rival & 1 == 1) {
                totals.spare_near[rival] += spare;
                totals.stack_near[rival] = totals.stack_near[rival].max(spare);
            }
        }
    }
}

fn count_continents(view: &View, seat_totals: &mut [SeatTotals; SEATS]) {
    let board = &view.board;
    for continent in view.map().continents().iter().filter(|continent| continent.bonus > 0) {
        let mut held = [0.0; SEATS];
        let mut own_price = [0.0; SEATS];
        let mut spare = [0.0; SEATS];
        let mut whole_price = 0.0;
        for &id in &continent.territories {
            let armies = board.armies(id);
            whole_price += price(armies);
            if let Some(seat) = board.owner(id).seat() {
                held[seat.index()] += 1.0;
                own_price[seat.index()] += price(armies);
                spare[seat.index()] += armies.saturating_sub(1) as f32;
            }
        }
        let size = continent.territories.len() as f32;
        let bonus = continent.bonus as f32;
        for seat in view.game.seats().filter(|seat| held[seat.index()] > 0.0) {
            let index = seat.index();
            if held[index] == size {
                let loss_chance = |&id: &TerritoryId| loss_chance(view, seat_totals, seat, id);
                let safety: f32 =
                    continent.territories.iter().map(loss_chance).map(|d| 1.0 - 0.7 * d).product();
                seat_totals[index].safe_bonus += bonus * safety;
            } else {
                let totals = &mut seat_totals[index];
                let rest = whole_price - own_price[index];
                let chance = cover_chance(spare[index] + totals.reinforcements, rest + 2.0);
                totals.next_bonus = totals.next_bonus.max(bonus * chance);
                let share = (own_price[index] / whole_price) * (held[index] / size);
                totals.part_bonus += bonus * share;
            }
        }
    }
}

/// The best chance that a neighbour has to take a territory, with its next armies.
fn loss_chance(
    view: &View,
    seat_totals: &[SeatTotals; SEATS],
    holder: Seat,
    territory: TerritoryId,
) -> f32 {
    let force = |&id: &TerritoryId| {
        let seat = view.board.owner(id).seat().filter(|&s| s != holder && plays(view, s))?;
        Some(view.board.armies(id) + (0.7 * seat_totals[seat.index()].reinforcements) as u32)
    };
    let strongest = view.map().approaches(territory).iter().filter_map(force).max();
    strongest.map_or(0.0, |force| {
        BattleOdds::of(force.saturating_sub(1), view.board.armies(territory)).conquest
    })
}
