//! The deployments, attack sequences and fortifying moves that are worth a look.

use super::sequence::AttackSequence;
use crate::house::strategist::aim::{Aim, appeal, garrison, mission_aim};
use crate::house::strategist::campaign::{Campaign, CampaignPlanner};
use crate::house::strategist::deployment::DeploymentBuilder;
use crate::house::strategist::fortify::usefulness;
use crate::house::strategist::highest;
use crate::house::strategist::summary::BoardSummary;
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

/// Every campaign that might succeed with `pool` more armies, and the garrison that it leaves.
fn campaigns(
    view: &View,
    summary: &BoardSummary,
    campaign_planner: &mut CampaignPlanner,
    pool: u32,
) -> Vec<(Campaign, u32)> {
    let map = view.map();
    let me = summary.seat(view.seat);
    let force = 1.2 * (me.armies - me.territories as f32 + pool as f32);
    let open = view.missions.iter().filter(|progress| !progress.is_complete());
    let mut aims: Vec<Aim> = open.filter_map(|open| mission_aim(view, summary, open)).collect();
    for seat in view.game.seats().filter(|&seat| seat != view.seat) {
        let victim = summary.seat(seat);
        if victim.territories > 0 && victim.price() < force {
            aims.push(Aim::Eliminate(seat));
        }
    }
    let affordable =
        summary.continents(map).filter(|&id| (0.1..force).contains(&summary.continent(id).price));
    let appealing = best(3, affordable.map(|id| (appeal(view, summary, id), id)));
    aims.extend(appealing.map(|id| Aim::HoldContinents([id].into_iter().collect())));
    let is_rivals =
        |id: &ContinentId| summary.continent(*id).holder.is_some_and(|by| by != view.seat);
    let held = summary.continents(map).filter(is_rivals);
    aims.extend(best(2, held.map(|id| (map[id].bonus as f32, id))).map(Aim::BreakContinent));
    // A large force needs one long campaign, because a plan holds only a few single attacks.
    aims.extend(
        (force >= 30.0).then(|| Aim::ConquerTerritories(view.so_far.conquests + force as u32 / 8)),
    );

    aims.retain(|aim| aim.least_price(view, summary) < force + 2.0);

    let planned = aims
        .iter()
        .filter_map(|aim| Some((campaign_planner.plan(view, summary, aim, 0.0)?, aim.garrison())));
    planned
        .filter(|(campaign, _)| !campaign.stacks.is_empty() && campaign.shortfall(-1.0) <= pool)
        .collect()
}

/// Deploy orders for `pool` armies: behind each campaign, or massed on one of a few territories,
/// with and without a guard on the entrances.
pub(super) fn deployments(
    view: &View,
    summary: &BoardSummary,
    campaign_planner: &mut CampaignPlanner,
    pool: u32,
    breadth: usize,
) -> Vec<Order> {
    let mut orders = Vec::new();
    let mut add = |order: Order| {
        if !orders.contains(&order) {
            orders.push(order);
        }
    };
    let base_score =
        |id| usefulness(view, summary, id) + 0.1 * view.board.armies(id).min(10) as f32;
    let bases: Vec<TerritoryId> =
        best(breadth, view.mine().map(|id| (base_score(id), id))).collect();
    for (mut campaign, _) in campaigns(view, summary, campaign_planner, pool) {
        let mut deployment = DeploymentBuilder::new(pool);
        for margin in [-1.0, -0.5, 0.0, 0.5, 1.0, 1.5] {
            deployment.supply(&mut campaign, margin);
        }
        let Some(main) = highest(campaign.stacks.iter().map(|c| (c.price, c.base))) else {
            continue;
        };
        add(deployment.clone().with_the_rest_on(main));
        deployment.guard_entrances(view, summary, 1.0);
        add(deployment.with_the_rest_on(bases[0]));
    }
    for &base in &bases {
        add(Order::deploy_all(base, pool));
    }
    let mut deployment = DeploymentBuilder::new(pool);
    deployment.guard_entrances(view, summary, 1.0);
    add(deployment.with_the_rest_on(bases[0]));
    orders
}

/// The campaigns, and up to `breadth` single attacks with each way to move in.
pub(super) fn sequences(
    view: &View,
    summary: &BoardSummary,
    campaign_planner: &mut CampaignPlanner,
    breadth: usize,
) -> Vec<AttackSequence> {
    let mut sequences: Vec<AttackSequence> = Vec::new();
    let asked = garrison(view);
    for (campaign, garrison) in campaigns(view, summary, campaign_planner, 0) {
        // Each campaign is also tried with the garrison that a mission asks for.
        let garrisoning = (asked > garrison).then(|| AttackSequence::of(campaign.clone(), asked));
        for sequence in [AttackSequence::of(campaign, garrison)].into_iter().chain(garrisoning) {
            if !sequence.is_empty() && !sequences.contains(&sequence) {
                sequences.push(sequence);
            }
        }
    }
    let sources = view.mine().filter(|&id| view.board.armies(id) > 1);
    let borders = sources.flat_map(|source| view.targets_from(source).map(move |id| (source, id)));
    let attacks = borders.filter_map(|(source, target)| {
        let defenders = view.board.armies(target);
        let chance = BattleOdds::of(view.board.armies(source) - 1, defenders).conquest;
        let net_cost = 0.86 * defenders as f32 - summary.harm(view, target);
        (chance > 0.4).then_some((chance - 0.03 * net_cost, (source, target)))
    });
    for (source, target) in best(breadth, attacks) {
        let is_large = view.board.armies(source) > view.board.armies(target) + 4;
        let may_stay = is_large && view.targets_from(source).nth(1).is_some();
        let advances: &[f32] = if may_stay { &[1.0, 0.0] } else { &[1.0] };
        for sequence in
            advances.iter().map(|&advance| AttackSequence::single(source, target, advance))
        {
            if !sequences.contains(&sequence) {
                sequences.push(sequence);
            }
        }
    }
    sequences
}

/// Moves of all or half of one of the largest stacks, to one of the `breadth` most useful places.
pub(super) fn fortifications(
    view: &View,
    summary: &BoardSummary,
    breadth: usize,
) -> Vec<(TerritoryId, TerritoryId, u32)> {
    let movable = |id: TerritoryId| {
        let idle = if view.targets_from(id).next().is_none() { 3.0 } else { 1.0 };
        let has_way = view.map().neighbours(id).iter().any(|&next| view.is_mine(next));
        (has_way && view.board.armies(id) > 1).then(|| (idle * view.board.armies(id) as f32, id))
    };
    let mut fortifications = Vec::new();
    for source in best(breadth.div_ceil(2), view.mine().filter_map(movable)) {
        let reached = match view.game.rules().fortify {
            Reach::Adjacent => view.map().neighbours(source).to_vec(),
            _ => view.board.chain_from(view.map(), source),
        };
        let own = reached.into_iter().filter(|&id| id != source && view.is_mine(id));
        let spare = view.board.armies(source) - 1;
        let useful =
            own.map(|id| (usefulness(view, summary, id), id)).filter(|&(worth, _)| worth > 0.0);
        for target in best(breadth, useful) {
            fortifications.push((source, target, spare));
            if spare > 3 && view.targets_from(source).next().is_some() {
                fortifications.push((source, target, spare / 2));
            }
        }
    }
    fortifications
}
