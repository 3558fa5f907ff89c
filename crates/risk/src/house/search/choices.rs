//! The deployments, raids and fortifying moves that are worth a look.

use super::raid::Raid;
use crate::house::strategist::aim::{Aim, appeal, garrison, mission_aim};
use crate::house::strategist::allotment::Allotment;
use crate::house::strategist::campaign::{Campaign, Staff};
use crate::house::strategist::fortify::usefulness;
use crate::house::strategist::highest;
use crate::house::strategist::survey::Survey;
use crate::risk::{BattleOdds, ContinentId, Order, Reach, TerritoryId, View};

/// The best `count` items, best first.
pub(super) fn best<T>(
    count: usize,
    scored: impl Iterator<Item = (f32, T)>,
) -> impl Iterator<Item = T> {
    let mut scored: Vec<(f32, T)> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, item)| item)
}

/// Every campaign that has some hope with `pool` more armies, with the garrison that it leaves.
fn campaigns(view: &View, survey: &Survey, staff: &mut Staff, pool: u32) -> Vec<(Campaign, u32)> {
    let (map, me) = (view.map(), survey.power(view.seat));
    let force = 1.2 * (me.armies - me.territories as f32 + pool as f32);
    let open = view.missions.iter().filter(|progress| !progress.is_complete());
    let mut aims: Vec<Aim> = open.filter_map(|open| mission_aim(view, survey, open)).collect();
    for seat in view.game.seats().filter(|&seat| seat != view.seat) {
        let prey = survey.power(seat);
        if prey.territories > 0 && 0.86 * prey.armies + 0.7 * (prey.territories as f32) < force {
            aims.push(Aim::Eliminate(seat));
        }
    }
    let affordable =
        survey.continents(map).filter(|&id| (0.1..force).contains(&survey.stake(id).price));
    let appealing = best(3, affordable.map(|id| (appeal(view, survey, id), id)));
    aims.extend(appealing.map(|id| Aim::Hold([id].into_iter().collect())));
    let is_rivals = |id: &ContinentId| survey.stake(*id).holder.is_some_and(|by| by != view.seat);
    let held = survey.continents(map).filter(is_rivals);
    aims.extend(best(2, held.map(|id| (map[id].bonus as f32, id))).map(Aim::Break));
    // Single attacks would take a large army too many steps.
    aims.extend((force >= 30.0).then(|| Aim::Conquests(view.so_far.conquests + force as u32 / 8)));

    aims.retain(|aim| aim.least_price(view, survey) < force + 2.0);

    let drawn = aims
        .iter()
        .filter_map(|aim| Some((staff.draw_up(view, survey, aim, 0.0)?, aim.garrison())));
    drawn
        .filter(|(campaign, _)| !campaign.columns.is_empty() && campaign.shortfall(-1.0) <= pool)
        .collect()
}

/// Deploy orders for `pool` armies: behind each campaign, or massed on one of a few territories,
/// with and without a guard on the entrances.
pub(super) fn deployments(
    view: &View,
    survey: &Survey,
    staff: &mut Staff,
    pool: u32,
    breadth: usize,
) -> Vec<Order> {
    let mut orders = Vec::new();
    let mut add = |order: Order| {
        if !orders.contains(&order) {
            orders.push(order);
        }
    };
    let promise = |id| usefulness(view, survey, id) + 0.1 * view.board.armies(id).min(10) as f32;
    let bases: Vec<TerritoryId> = best(breadth, view.mine().map(|id| (promise(id), id))).collect();
    for (mut campaign, _) in campaigns(view, survey, staff, pool) {
        let mut allotment = Allotment::new(pool);
        for margin in [-1.0, -0.5, 0.0, 0.5, 1.0, 1.5] {
            allotment.supply(&mut campaign, margin);
        }
        let Some(main) = highest(campaign.columns.iter().map(|c| (c.price, c.base))) else {
            continue;
        };
        add(allotment.clone().with_the_rest_on(main));
        allotment.guard_entrances(view, survey, 1.0);
        add(allotment.with_the_rest_on(bases[0]));
    }
    for &base in &bases {
        add(Order::deploy_all(base, pool));
    }
    let mut allotment = Allotment::new(pool);
    allotment.guard_entrances(view, survey, 1.0);
    add(allotment.with_the_rest_on(bases[0]));
    orders
}

/// The campaigns, and up to `breadth` single attacks with each way to move in.
pub(super) fn raids(view: &View, survey: &Survey, staff: &mut Staff, breadth: usize) -> Vec<Raid> {
    let mut raids: Vec<Raid> = Vec::new();
    let asked = garrison(view);
    for (campaign, garrison) in campaigns(view, survey, staff, 0) {
        // Any campaign can leave behind what a mission will ask for.
        let settling = (asked > garrison).then(|| Raid::of(campaign.clone(), asked));
        for raid in [Raid::of(campaign, garrison)].into_iter().chain(settling) {
            if !raid.is_empty() && !raids.contains(&raid) {
                raids.push(raid);
            }
        }
    }
    let sources = view.mine().filter(|&id| view.board.armies(id) > 1);
    let borders = sources.flat_map(|source| view.targets_from(source).map(move |id| (source, id)));
    let attacks = borders.filter_map(|(source, target)| {
        let defenders = view.board.armies(target);
        let chance = BattleOdds::of(view.board.armies(source) - 1, defenders).conquest;
        let toll = 0.86 * defenders as f32 - survey.harm(view, target);
        (chance > 0.4).then_some((chance - 0.03 * toll, (source, target)))
    });
    for (source, target) in best(breadth, attacks) {
        let is_large = view.board.armies(source) > view.board.armies(target) + 4;
        let may_stay = is_large && view.targets_from(source).nth(1).is_some();
        let advances: &[f32] = if may_stay { &[1.0, 0.0] } else { &[1.0] };
        for raid in advances.iter().map(|&advance| Raid::single(source, target, advance)) {
            if !raids.contains(&raid) {
                raids.push(raid);
            }
        }
    }
    raids
}

/// All or half of one of the largest armies, to one of the `breadth` most useful places.
pub(super) fn marches(
    view: &View,
    survey: &Survey,
    breadth: usize,
) -> Vec<(TerritoryId, TerritoryId, u32)> {
    let movable = |id: TerritoryId| {
        let idle = if view.targets_from(id).next().is_none() { 3.0 } else { 1.0 };
        let has_way = view.map().neighbours(id).iter().any(|&next| view.is_mine(next));
        (has_way && view.board.armies(id) > 1).then(|| (idle * view.board.armies(id) as f32, id))
    };
    let mut marches = Vec::new();
    for source in best(breadth.div_ceil(2), view.mine().filter_map(movable)) {
        let reached = match view.game.rules().fortify {
            Reach::Adjacent => view.map().neighbours(source).to_vec(),
            _ => view.board.chain_from(view.map(), source),
        };
        let own = reached.into_iter().filter(|&id| id != source && view.is_mine(id));
        let spare = view.board.armies(source) - 1;
        let useful =
            own.map(|id| (usefulness(view, survey, id), id)).filter(|&(worth, _)| worth > 0.0);
        for target in best(breadth, useful) {
            marches.push((source, target, spare));
            if spare > 3 && view.targets_from(source).next().is_some() {
                marches.push((source, target, spare / 2));
            }
        }
    }
    marches
}
