//! A position between turns, as a few numbers for each seat. They are shares and chances, so
//! that they mean the same on any map.

use smallvec::SmallVec;

use super::missions;
use crate::house::strategist::survey::{next_set, plays, price};
use crate::risk::{BattleOdds, Mode, Seat, SetValues, TerritoryId, View};

pub const FEATURES: usize = 37 + missions::FEATURES;
/// The feature that marks the search bot's own seat, which makes more of a position than others.
pub const SEARCHES: usize = 0;
pub type Features = [f32; FEATURES];

/// By the number of cards, up to five: the chance that they hold a set.
const SET_CHANCES: [f32; 6] = [0.0, 0.0, 0.0, 0.42, 0.82, 1.0];
const SEATS: usize = 6;

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// Whether its turn comes first.
    pub is_next: bool,
    pub territories: f32,
    pub armies: f32,
    bonus: f32,
    pub income: f32,
    cards: f32,
    /// What it can expect to deploy in its next turn.
    pub fresh: f32,
    /// The armies that can attack, and the most of them in one place.
    pub spare: f32,
    pub stack: f32,
    /// By seat: the spare armies next to it, and the most of them in one place.
    spare_near: [f32; SEATS],
    stack_near: [f32; SEATS],
    /// Territories on the front, with no friend next to them, and next to a much larger army.
    front: f32,
    strays: f32,
    exposed: f32,
    /// Spare armies that face more than their own number.
    outnumbered: f32,
    /// The weakest defence that it can attack.
    easiest: f32,
    /// The bonuses that it can expect to keep, to gain at best, and has a part in.
    safe_bonus: f32,
    next_bonus: f32,
    part_bonus: f32,
}

/// The features of each seat that plays, when `next` is about to take its turn.
pub fn describe(view: &View, next: Seat) -> SmallVec<[(Seat, Features); SEATS]> {
    let mut tallies = [Tally { easiest: 20.0, ..Tally::default() }; SEATS];
    tallies[next.index()].is_next = true;
    count_holdings(view, &mut tallies);
    count_borders(view, &mut tallies);
    count_continents(view, &mut tallies);

    let seats = view.game.seats().cycle().skip(next.index()).take(view.statuses.len());
    let order: SmallVec<[Seat; SEATS]> = seats.filter(|&seat| plays(view, seat)).collect();
    let count = order.len() as f32;
    let mean = |of: &dyn Fn(&Tally) -> f32| {
        order.iter().map(|seat| of(&tallies[seat.index()])).sum::<f32>() / count
    };
    let card = next_set(view) / 3.0;
    let might = |tally: &Tally| tally.armies + 2.0 * tally.income + card * tally.cards;
    let (armies, income, land) =
        (mean(&|t| t.armies), mean(&|t| t.income), mean(&|t| t.territories));
    let scale = mean(&might);
    let rules = view.game.rules();

    let mut hunts = [[0.0; SEATS]; SEATS];
    for (hunter, prey) in order.iter().flat_map(|a| order.iter().map(move |b| (a, b))) {
        if hunter != prey {
            let (price, at_hand) = hunt(&tallies, *hunter, *prey);
            let force = at_hand + tallies[hunter.index()].fresh;
            hunts[hunter.index()][prey.index()] = prospect(force, price);
        }
    }
    let describe_seat = |(place, &seat): (usize, &Seat)| {
        let own = &tallies[seat.index()];
        let most = |seats: &[Seat], of: &dyn Fn(usize) -> f32| {
            seats.iter().map(|other| of(other.index())).fold(0.0, f32::max)
        };
        let hunted_by = |other: usize| hunts[other][seat.index()];
        let loot = |prey: usize| {
            let is_first = 1.0 - most(&order[..place], &|other| hunts[other][prey]);
            is_first * hunts[seat.index()][prey] * (0.5 + tallies[prey].cards)
        };
        let on_the_board = [
            f32::from(seat == view.seat),
            2.0 / count,
            f32::from(rules.mode == Mode::SecretMission),
            part(own.fresh + own.spare, 20.0),
            SET_CHANCES[own.cards.min(5.0) as usize],
            f32::from(rules.sets != SetValues::Fixed),
            part(5.0 * card, scale),
            part(5.0 * income, scale),
            part(view.round.max(1) as f32, 4.0),
            f32::from(place == 0),
            place as f32 / count,
            contrast(own.armies, armies),
            contrast(own.income, income),
            contrast(own.territories, land),
            contrast(might(own), scale),
            own.cards / 3.0,
            part(3.0 * card * own.cards, scale),
            part(3.0 * own.fresh, scale),
            part(3.0 * own.spare, scale),
            part(3.0 * own.stack, scale),
            part(own.bonus, income),
            part(own.safe_bonus, income),
            part(own.next_bonus, income),
            part(own.part_bonus, income),
            own.front / own.territories,
            own.strays / land,
            own.exposed / land,
            part(3.0 * own.outnumbered, scale),
            part(2.0, own.easiest),
            part(2.0, own.territories),
            most(&order, &|prey| hunts[seat.index()][prey]),
            most(&order, &loot) / 3.0,
            part(3.0 * card * most(&order, &loot), scale),
            most(&order, &hunted_by),
            most(&order[..place], &hunted_by),
            most(&order[..place], &hunted_by) * own.cards / 3.0,
            part(most(&order, &|other| tallies[other].stack_near[seat.index()]), own.armies),
        ];
        let mut features = [0.0; FEATURES];
        let (first, last) = features.split_at_mut(on_the_board.len());
        first.copy_from_slice(&on_the_board);
        if rules.mode != Mode::Domination {
            missions::describe_claims(view, seat, last);
        }
        if rules.mode == Mode::Mission {
            missions::describe_guesses(view, seat, own, |prey| hunt(&tallies, seat, prey), last);
        }
        if seat == view.seat && !view.missions.is_empty() {
            missions::describe_secrets(view, own, |prey| hunt(&tallies, seat, prey), last);
        }
        (seat, features)
    };
    order.iter().enumerate().map(describe_seat).collect()
}

/// From 0 to 2, and 1 when the two are equal.
pub(super) fn part(some: f32, usual: f32) -> f32 {
    2.0 * some / (some + usual)
}

/// Like the logarithm of the ratio, but bounded.
fn contrast(some: f32, usual: f32) -> f32 {
    3.0 * (part(some, usual) - 1.0)
}

/// A smooth guess at the chance that `force` covers `cost`.
pub(super) fn prospect(force: f32, cost: f32) -> f32 {
    let lead = (force - cost) / (1.0 + cost.sqrt() + 0.1 * cost);
    0.5 + 0.5 * lead / (1.0 + lead * lead).sqrt()
}

/// The price of a seat, and the armies that a hunter has at hand for it.
fn hunt(tallies: &[Tally; SEATS], hunter: Seat, prey: Seat) -> (f32, f32) {
    let (own, other) = (&tallies[hunter.index()], &tallies[prey.index()]);
    let at_hand = 0.7 * own.spare_near[prey.index()] + 0.2 * own.spare;
    (0.86 * other.armies + 0.9 * other.territories + 1.5 * other.strays, at_hand)
}

fn count_holdings(view: &View, tallies: &mut [Tally; SEATS]) {
    for continent in view.map().continents() {
        let Some(first) = continent.territories.first() else { continue };
        let mut holder = view.board.owner(*first).seat();
        for &id in &continent.territories {
            let owner = view.board.owner(id).seat();
            holder = holder.filter(|_| holder == owner);
            if let Some(seat) = owner {
                tallies[seat.index()].territories += 1.0;
                tallies[seat.index()].armies += view.board.armies(id) as f32;
            }
        }
        holder.into_iter().for_each(|seat| tallies[seat.index()].bonus += continent.bonus as f32);
    }
    let set = next_set(view);
    for seat in view.game.seats().filter(|&seat| plays(view, seat)) {
        let (tally, cards) = (&mut tallies[seat.index()], view.hand_sizes[seat.index()]);
        tally.cards = cards as f32;
        tally.income = (tally.territories as u32 / 3).max(3) as f32 + tally.bonus;
        tally.fresh = tally.income + set * SET_CHANCES[cards.min(5) as usize];
    }
}

fn count_borders(view: &View, tallies: &mut [Tally; SEATS]) {
    let board = &view.board;
    for id in view.map().territory_ids() {
        let owner = board.owner(id);
        let Some(seat) = owner.seat() else { continue };
        let (mut near, mut friends, mut weakest, mut strongest) = (0u8, 0, u32::MAX, 0);
        for &neighbour in view.map().neighbours(id) {
            let (other, armies) = (board.owner(neighbour), board.armies(neighbour));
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
        let (tally, armies) = (&mut tallies[seat.index()], board.armies(id));
        let spare = armies.saturating_sub(1) as f32;
        tally.front += 1.0;
        tally.strays += f32::from(friends == 0);
        tally.exposed += f32::from(strongest > armies + 2);
        tally.easiest = tally.easiest.min(weakest as f32);
        if armies > 1 {
            tally.spare += spare;
            tally.stack = tally.stack.max(spare);
            tally.outnumbered += if strongest > armies { spare } else { 0.0 };
            for rival in (0..SEATS).filter(|rival| near >> rival & 1 == 1) {
                tally.spare_near[rival] += spare;
                tally.stack_near[rival] = tally.stack_near[rival].max(spare);
            }
        }
    }
}

fn count_continents(view: &View, tallies: &mut [Tally; SEATS]) {
    let board = &view.board;
    for continent in view.map().continents().iter().filter(|continent| continent.bonus > 0) {
        let (mut held, mut own_price, mut spare) = ([0.0; SEATS], [0.0; SEATS], [0.0; SEATS]);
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
        let (size, bonus) = (continent.territories.len() as f32, continent.bonus as f32);
        for seat in view.game.seats().filter(|seat| held[seat.index()] > 0.0) {
            let index = seat.index();
            if held[index] == size {
                let danger = |&id: &TerritoryId| danger(view, tallies, seat, id);
                let safety: f32 =
                    continent.territories.iter().map(danger).map(|d| 1.0 - 0.7 * d).product();
                tallies[index].safe_bonus += bonus * safety;
            } else {
                let (tally, rest) = (&mut tallies[index], whole_price - own_price[index]);
                let chance = prospect(spare[index] + tally.fresh, rest + 2.0);
                tally.next_bonus = tally.next_bonus.max(bonus * chance);
                let share = (own_price[index] / whole_price) * (held[index] / size);
                tally.part_bonus += bonus * share;
            }
        }
    }
}

/// The best chance that a neighbour has to take a territory, with its next armies.
fn danger(view: &View, tallies: &[Tally; SEATS], holder: Seat, territory: TerritoryId) -> f32 {
    let force = |&id: &TerritoryId| {
        let seat = view.board.owner(id).seat().filter(|&s| s != holder && plays(view, s))?;
        Some(view.board.armies(id) + (0.7 * tallies[seat.index()].fresh) as u32)
    };
    let strongest = view.map().approaches(territory).iter().filter_map(force).max();
    strongest.map_or(0.0, |force| {
        BattleOdds::of(force.saturating_sub(1), view.board.armies(territory)).conquest
    })
}
