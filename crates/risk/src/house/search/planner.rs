//! A beam search over the rest of a turn. Each variation supposes that its attack sequences
//! succeed, and its value allows for the position that each failure would leave.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::choices::{self, best};
use super::claims;
use super::features::FEATURES;
use super::network::ValueNetwork;
use super::sequence::{AttackSequence, Changes};
use super::weights::Weights;
use crate::house::strategist::best_set;
use crate::house::strategist::campaign::CampaignPlanner;
use crate::house::strategist::summary::{BoardSummary, next_set_worth, plays};
use crate::risk::{Legal, Map, Mode, MoveInRange, Order, Owner, TerritoryId, TurnSoFar, View};

/// The most sequences in one plan.
const MAX_SEQUENCES: usize = 6;
/// When a sequence is likelier than this to succeed, the network is not asked about its failure.
const SURE: f32 = 0.97;
/// Such a failure is taken to leave this share of the chance to win.
const SURE_FAILURE_SHARE: f32 = 0.85;
/// A variation is followed further while it has this share of the best one's value.
const PROMISING: f32 = 0.93;

/// One way to play the rest of the turn.
#[derive(Clone)]
pub(super) struct TurnPlan {
    /// The orders before any attack: a trade and a deployment, a move in, or the turn's last.
    pub first_orders: SmallVec<[Order; 2]>,
    pub sequences: Vec<AttackSequence>,
    /// The chance to win the game.
    pub value: f32,
}

#[derive(Clone)]
struct Variation {
    /// The index of its first orders among the turn's possible starts.
    start: usize,
    sequences: Vec<AttackSequence>,
    view: View,
    /// The chance that all its sequences succeed.
    chance: f32,
    /// The value of each way to fail, times its chance, added up.
    failure_value: f32,
    /// The value of `view` if the turn ends there.
    end_value: f32,
}

impl Variation {
    fn value(&self) -> f32 {
        self.failure_value + self.chance * self.end_value
    }
}

/// Finds plans for a turn, and rates positions.
pub struct Planner {
    pub(super) weights: Arc<Weights>,
    /// Of the view that it last planned in.
    pub summary: BoardSummary,
    pub(super) campaign_planner: CampaignPlanner,
}

impl Planner {
    /// For games on this map.
    pub fn new(map: &Map, weights: Arc<Weights>) -> Self {
        Self {
            weights,
            summary: BoardSummary::new(map),
            campaign_planner: CampaignPlanner::default(),
        }
    }

    pub(super) fn network(&self) -> &ValueNetwork<FEATURES> {
        &self.weights.network
    }

    /// The best plan for each of the `count` best starts, best first. `view` must be clear of fog.
    pub(super) fn plan(
        &mut self,
        view: &View,
        legal: &Legal,
        width: usize,
        count: usize,
    ) -> Vec<TurnPlan> {
        let starts = self.starts(view, legal, width);
        let mut beam: Vec<Variation> = Vec::new();
        for (start, (_, view)) in starts.iter().enumerate() {
            let end_value = self.end_value(view);
            let view = view.clone();
            beam.push(Variation {
                start,
                sequences: Vec::new(),
                view,
                chance: 1.0,
                failure_value: 0.0,
                end_value,
            });
        }
        let mut bests = beam.clone();
        for _ in 0..MAX_SEQUENCES {
            let mut longer = Vec::new();
            beam.iter().for_each(|variation| self.extend(variation, 4 + width, &mut longer));
            longer.sort_by(|a, b| b.value().total_cmp(&a.value()));
            longer.dedup_by(|a, b| a.end_value == b.end_value);
            let best_value = bests.iter().map(Variation::value).fold(0.0, f32::max);
            for variation in &longer {
                if variation.value() > bests[variation.start].value() {
                    bests[variation.start] = variation.clone();
                }
            }
            longer.truncate(width);
            longer.retain(|variation| {
                variation.end_value < 1.0 && variation.value() > PROMISING * best_value
            });
            beam = longer;
        }
        let finalists: Vec<Variation> =
            best(count, bests.into_iter().map(|variation| (variation.value(), variation)))
                .collect();
        let has_rivals = finalists.len() > 1;
        let plans = finalists.into_iter().map(|mut variation| {
            if has_rivals {
                variation.end_value = self.fortifications(&variation.view, 2, 1)[0].value;
            }
            let first_orders = starts[variation.start].0.clone();
            let value = variation.value();
            (value, TurnPlan { first_orders, sequences: variation.sequences, value })
        });
        best(count, plans).collect()
    }

    fn starts(
        &mut self,
        view: &View,
        legal: &Legal,
        width: usize,
    ) -> Vec<(SmallVec<[Order; 2]>, View)> {
        let mut starts = Vec::new();
        if let Some(MoveInRange { source, target, least, most, .. }) = legal.move_in {
            let mut choices =
                vec![most, (2 * most).div_ceil(3).max(least), (most / 3).max(least), least];
            choices.dedup();
            for armies in choices {
                let mut after = view.clone();
                move_armies(&mut after, source, target, armies);
                follow_conquest(&mut after, target);
                starts.push(([Order::MoveIn(armies)].into_iter().collect(), after));
            }
        } else if legal.deploy_armies > 0 {
            for set in [None].into_iter().chain(best_set(view, legal).map(Some)) {
                let mut traded = view.clone();
                if let Some(set) = set {
                    traded.hand_sizes[view.seat.index()] -= 3;
                    traded.sets_traded += 1;
                    let bonus = set.bonus_territories.first();
                    traded.suppose(bonus.map(|&id| reinforced(view, id, 2)));
                }
                let pool = legal.deploy_armies + set.map_or(0, |set| set.armies);
                self.summary.update(&traded);
                for order in choices::deployments(
                    &traded,
                    &self.summary,
                    &mut self.campaign_planner,
                    pool,
                    1 + width,
                ) {
                    let mut after = traded.clone();
                    deploy(&mut after, &order);
                    claims::suppose_urgent(&mut after);
                    starts.push((
                        set.map(|set| set.order()).into_iter().chain([order]).collect(),
                        after,
                    ));
                }
            }
        } else {
            starts.push((SmallVec::new(), view.clone()));
        }
        starts
    }

    fn extend(&mut self, variation: &Variation, breadth: usize, longer: &mut Vec<Variation>) {
        self.summary.update(&variation.view);
        for sequence in
            choices::sequences(&variation.view, &self.summary, &mut self.campaign_planner, breadth)
        {
            let (chance, success, failure) = sequence.predict(&variation.view);
            if chance < 0.1 {
                continue;
            }
            let view = after(&variation.view, success);
            let end_value = self.end_value(&view);
            if chance * end_value + (1.0 - chance) * variation.end_value
                < 0.85 * variation.end_value
            {
                continue;
            }
            let if_it_fails = if chance > SURE {
                SURE_FAILURE_SHARE * variation.end_value
            } else {
                self.end_value(&after(&variation.view, failure))
            };
            longer.push(Variation {
                start: variation.start,
                sequences: variation.sequences.iter().cloned().chain([sequence]).collect(),
                view,
                chance: variation.chance * chance,
                failure_value: variation.failure_value
                    + variation.chance * (1.0 - chance) * if_it_fails,
                end_value,
            });
        }
    }

    /// The best `count` ways to end the turn, with a fortifying move or without.
    pub(super) fn fortifications(
        &mut self,
        view: &View,
        breadth: usize,
        count: usize,
    ) -> Vec<TurnPlan> {
        self.summary.update(view);
        let moves = choices::fortifications(view, &self.summary, breadth).into_iter().map(
            |(source, target, armies)| {
                let mut after = view.clone();
                move_armies(&mut after, source, target, armies);
                (self.end_value(&after), Order::Fortify { source, target, armies })
            },
        );
        let ends = [(self.end_value(view), Order::Done)].into_iter().chain(moves);
        let plan = |(value, order)| {
            (value, TurnPlan { first_orders: smallvec![order], sequences: Vec::new(), value })
        };
        best(count, ends.map(plan)).collect()
    }

    /// The chance to win if the turn ends with this board.
    fn end_value(&self, view: &View) -> f32 {
        let seats = view.statuses.len();
        let mut others = view.game.seats().cycle().skip(view.seat.index() + 1).take(seats - 1);
        let Some(next) = others.find(|&seat| plays(view, seat)) else { return 1.0 };
        let mut view = view.clone();
        claims::suppose_last(&mut view);
        if view.game.rules().mode != Mode::Domination && view.missions.is_empty() {
            return 1.0;
        }
        view.hand_sizes[view.seat.index()] += u32::from(view.so_far.conquests > 0);
        view.so_far = TurnSoFar::default();
        // Less than 1, so that a certain win is always preferred.
        0.999 * self.network().chance(&view, next)
    }
}

/// The order must name each territory once.
pub(super) fn deploy(view: &mut View, order: &Order) {
    let Order::Deploy(placements) = order else { return };
    let changes: Changes =
        placements.iter().map(|p| reinforced(view, p.territory, p.armies)).collect();
    view.suppose(changes);
}

fn reinforced(view: &View, territory: TerritoryId, armies: u32) -> (TerritoryId, Owner, u32) {
    (territory, view.board.owner(territory), view.board.armies(territory) + armies)
}

fn move_armies(view: &mut View, source: TerritoryId, target: TerritoryId, armies: u32) {
    let left = (source, Owner::Seat(view.seat), view.board.armies(source) - armies);
    view.suppose([left, reinforced(view, target, armies)]);
}

fn after(view: &View, changes: Changes) -> View {
    let mut after = view.clone();
    if let Some(&(last, ..)) = changes.last() {
        after.suppose(changes);
        follow_conquest(&mut after, last);
    }
    after
}

/// Makes the claim and the trades that follow a conquest. New armies join the largest stack at
/// the front.
fn follow_conquest(view: &mut View, conquered: TerritoryId) {
    claims::suppose_urgent(view);
    let own = view.seat.index();
    if view.game.rules().mid_turn_trade && view.hand_sizes[own] >= 6 {
        let mut armies = 0;
        while view.hand_sizes[own] > 4 {
            armies += (0.9 * next_set_worth(view)) as u32;
            view.hand_sizes[own] -= 3;
            view.sets_traded += 1;
        }
        let front = view.mine().filter(|&id| view.targets_from(id).next().is_some());
        let base = front.max_by_key(|&id| view.board.armies(id)).unwrap_or(conquered);
        view.suppose([reinforced(view, base, armies)]);
    }
}
