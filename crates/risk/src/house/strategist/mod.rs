//! Plays as a good person does. It weighs a few aims in armies, works out what each would cost,
//! and goes for the best that it can afford. If there is none, it saves up for one.

pub(crate) mod aim;
pub(crate) mod campaign;
mod corridor;
pub(super) mod deployment;
pub(super) mod fortify;
pub(super) mod setup;
pub(crate) mod summary;

use aim::{Aim, Objective, VICTORY, appeal, is_feat, objectives};
use campaign::{Campaign, CampaignPlanner, PlannedAttack};
use deployment::DeploymentBuilder;
use summary::{BoardSummary, defenders, price};

use crate::bot::{Bot, Prompt, Reply};
use crate::risk::{
    Attack, BattleOdds, Legal, Map, MoveInRange, Order, Phase, Picture, SetValues, TerritoryId,
    TradeOption, View,
};

/// In standard deviations: how safe a campaign must be to begin, and to go on.
const MARGIN_TO_BEGIN: f32 = 1.1;
const MARGIN_TO_GO_ON: f32 = -0.7;
/// What a territory is worth for its own sake, in armies.
const TERRITORY_WORTH: f32 = 0.1;
/// An objective that is worth more than this gets a wider margin, and needs no garrisons.
const LARGE_WORTH: f32 = 9.0;

/// `house:strategist`.
#[derive(Clone)]
pub struct Strategist {
    summary: BoardSummary,
    campaign_planner: CampaignPlanner,
    chosen: Option<Candidate>,
    last_attack: Option<PlannedAttack>,
}

/// An objective, and the campaign for it.
#[derive(Clone)]
struct Candidate {
    objective: Objective,
    campaign: Campaign,
    /// The objective and all else that is won, less the armies lost.
    profit: f32,
}

impl Candidate {
    fn is_affordable(&self, armies: u32) -> bool {
        self.profit > 0.0 && self.campaign.shortfall(margin_to_begin(&self.objective)) <= armies
    }
}

fn margin_to_begin(objective: &Objective) -> f32 {
    if objective.worth >= VICTORY { -0.6 } else { MARGIN_TO_BEGIN }
}

impl Bot for Strategist {
    fn decide(&mut self, Prompt { view, legal, .. }: &Prompt) -> Reply {
        self.order(view, legal).into()
    }
}

impl Strategist {
    /// For one game on this map.
    pub fn new(map: &Map) -> Self {
        Self {
            summary: BoardSummary::new(map),
            campaign_planner: CampaignPlanner::default(),
            chosen: None,
            last_attack: None,
        }
    }

    /// Its order in this position.
    pub fn order(&mut self, view: &View, legal: &Legal) -> Order {
        if let Some(claim) = claim(view, legal) {
            return claim;
        }
        self.look_at(view);
        let order = match view.phase {
            Some(Phase::Pick) => setup::pick(view, legal, &self.summary),
            Some(Phase::Place) => setup::place(view, legal.deploy_armies, &self.summary),
            Some(Phase::Deploy) => self.trade_or_deploy(view, legal),
            Some(Phase::Attack) => self.attack(view),
            Some(Phase::MoveIn) => legal.move_in.map(|range| self.move_in(view, range)),
            Some(Phase::Fortify) => fortify::fortify(view, legal, &self.summary),
            _ => None,
        };
        order.unwrap_or_else(|| legal.plainest())
    }

    /// What its last order was for, if that was part of a campaign.
    pub(crate) fn aim(&self) -> Option<&Aim> {
        self.chosen.as_ref().map(|candidate| &candidate.objective.aim)
    }

    /// The profit, in armies, of the best campaign that it could afford with this many more.
    pub(super) fn best_profit(&mut self, view: &View, armies: u32) -> f32 {
        self.look_at(view);
        let candidates = self.candidates(view, objectives(view, &self.summary, armies as f32));
        let affordable = candidates.iter().filter(|candidate| candidate.is_affordable(armies));
        affordable.map(|candidate| candidate.profit).fold(0.0, f32::max)
    }

    fn look_at(&mut self, view: &View) {
        self.summary.update(view);
        self.campaign_planner.forget_board();
    }

    /// With a `margin`, it may give `None` for a campaign that falls short of it.
    fn evaluate(
        &mut self,
        view: &View,
        objective: Objective,
        margin: Option<f32>,
    ) -> Option<Candidate> {
        let summary = &self.summary;
        let all_in = objective.worth >= VICTORY || matches!(objective.aim, Aim::Eliminate(_));
        let caution = if all_in { 0.0 } else { 0.4 };
        let campaign =
            self.campaign_planner.plan_within(view, summary, &objective.aim, caution, margin)?;
        let conquest_gain: f32 =
            campaign.attacks.iter().map(|t| conquest_gain(view, summary, t.target)).sum();
        let earns_card = view.so_far.conquests == 0 && !campaign.attacks.is_empty();
        let profit = objective.worth + conquest_gain + if earns_card { summary.card } else { 0.0 };
        (!campaign.stacks.is_empty()).then_some(Candidate { objective, campaign, profit })
    }

    fn candidates(
        &mut self,
        view: &View,
        objectives: impl IntoIterator<Item = Objective>,
    ) -> Vec<Candidate> {
        objectives
            .into_iter()
            .filter_map(|objective| self.evaluate(view, objective, None))
            .collect()
    }

    fn trade_or_deploy(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        let set = best_set(view, legal);
        if let Some(set) = set.filter(|set| legal.deploy_armies == 0 || self.is_due(view, set)) {
            return Some(set.order());
        }
        let armies = legal.deploy_armies;
        let more = set.map_or(0, |set| set.armies);
        let candidates =
            self.candidates(view, objectives(view, &self.summary, (armies + more) as f32));
        let best = |pool| {
            highest(candidates.iter().filter(|v| v.is_affordable(pool)).map(|v| (v.profit, v)))
        };
        let profit = |pool| best(pool).map_or(0.0, |candidate| candidate.profit);
        if let Some(set) = set.filter(|_| profit(armies + more) > profit(armies) + 5.0) {
            return Some(set.order());
        }

        let mut deployment = DeploymentBuilder::new(armies);
        self.chosen = best(armies).cloned();
        if let Some(Candidate { objective, campaign, .. }) = &mut self.chosen {
            deployment.supply(campaign, MARGIN_TO_BEGIN);
            if objective.worth > LARGE_WORTH {
                deployment.supply(campaign, 1.3);
                deployment.supply(campaign, 2.0);
            }
        }
        deployment.guard_entrances(view, &self.summary, 1.3);
        // The rest is saved up for the candidate that has the most profit for the armies it lacks.
        let later = candidates.iter().filter(|v| v.profit > 0.0 && !v.is_affordable(armies));
        let profit_rate = |v: &Candidate| {
            v.profit.min(100.0) / (4.0 + v.campaign.shortfall(MARGIN_TO_BEGIN) as f32)
        };
        let next = highest(later.map(|v| (profit_rate(v), v))).or(self.chosen.as_ref());
        if let Some(candidate) = next.filter(|candidate| candidate.objective.aim.garrison() > 1) {
            deployment.supply(&mut candidate.campaign.clone(), 0.0);
        }
        let stacks = next.into_iter().flat_map(|candidate| &candidate.campaign.stacks);
        let useful = |id| (fortify::usefulness(view, &self.summary, id), id);
        let base = highest(stacks.map(|stack| (stack.price, stack.base)))
            .or_else(|| highest(view.mine().map(useful)))?;
        Some(deployment.with_the_rest_on(base))
    }

    /// Whether nothing is to be gained by keeping a set, or the hand makes us worth eliminating.
    fn is_due(&self, view: &View, set: &TradeOption) -> bool {
        let me = self.summary.seat(view.seat);
        let is_tempting = me.armies < 0.5 * self.summary.card * view.hand.len() as f32 + 4.0;
        is_tempting
            || self.summary.rivals == 1
            || (view.game.rules().sets == SetValues::Fixed && set.armies >= 8)
    }

    fn attack(&mut self, view: &View) -> Option<Order> {
        let planned =
            self.go_on(view).or_else(|| self.begin(view)).or_else(|| self.single_attack(view));
        self.last_attack = planned;
        let PlannedAttack { source, target, .. } = planned?;
        let spare = view.board.armies(source) - 1;
        // It stops to think again before it is down to fewer dice.
        let attack = Attack::down_to(source, target, spare.min(3));
        let is_last_way_in =
            view.map().approaches(source).iter().all(|&id| id == target || view.is_mine(id));
        let leaves_none =
            is_last_way_in && view.targets_from(source).count() == 1 && self.garrison(view) == 1;
        Some(if leaves_none { attack.moving_in(spare) } else { attack }.into())
    }

    /// The armies to leave on each territory. A large objective comes before missions for later.
    fn garrison(&self, view: &View) -> u32 {
        let is_urgent =
            |objective: &Objective| objective.worth > LARGE_WORTH || objective.aim.garrison() > 1;
        let urgent = self.chosen.as_ref().filter(|candidate| is_urgent(&candidate.objective));
        urgent.map_or_else(|| aim::garrison(view), |candidate| candidate.objective.aim.garrison())
    }

    /// The next attack of the chosen campaign, which is planned again after bad dice.
    fn go_on(&mut self, view: &View) -> Option<PlannedAttack> {
        let mut candidate = self.chosen.take()?;
        let attacks = &mut candidate.campaign.attacks;
        while attacks.last().is_some_and(|done| view.is_mine(done.target)) {
            attacks.pop();
        }
        let next = *attacks.last()?;
        let needed = price(defenders(view, next.target)) + next.ahead + next.behind;
        if !view.is_mine(next.source) || (view.board.armies(next.source) as f32) < needed + 1.0 {
            let margin = if candidate.objective.worth >= VICTORY { -1.4 } else { MARGIN_TO_GO_ON };
            candidate = self.evaluate(view, candidate.objective, Some(margin))?;
            if candidate.campaign.shortfall(margin) > 0 {
                return None;
            }
        }
        let next = candidate.campaign.attacks.last().copied();
        self.chosen = Some(candidate);
        next.filter(|next| view.board.armies(next.source) > 1)
    }

    fn begin(&mut self, view: &View) -> Option<PlannedAttack> {
        let mut objectives = objectives(view, &self.summary, 0.0);
        let me = self.summary.seat(view.seat);
        // Planning campaigns takes most of its time, so it skips those that it cannot afford.
        let spare = me.armies - me.territories as f32;
        objectives
            .retain(|p| p.worth >= VICTORY || p.aim.least_price(view, &self.summary) <= spare);
        let candidates = objectives.into_iter().filter_map(|objective| {
            let margin = margin_to_begin(&objective);
            self.evaluate(view, objective, Some(margin))
        });
        self.chosen = highest(candidates.filter(|v| v.is_affordable(0)).map(|v| (v.profit, v)));
        self.chosen.as_ref()?.campaign.attacks.last().copied()
    }

    /// A single attack that pays for itself.
    fn single_attack(&self, view: &View) -> Option<PlannedAttack> {
        let summary = &self.summary;
        let card = if view.so_far.conquests == 0 { summary.card } else { 0.0 };
        let sources = view.mine().filter(|&id| view.board.armies(id) > 2);
        let options = sources.flat_map(|source| {
            let stays = view.targets_from(source).nth(1).is_some();
            let guard = if stays { summary.guard(view, source) as u32 } else { 0 };
            let spare = (view.board.armies(source) - 1).saturating_sub(guard);
            view.targets_from(source).filter_map(move |target| {
                let chance = BattleOdds::of(spare, view.board.armies(target)).conquest;
                let progress = appeal(view, summary, view.map()[target].continent).min(2.4);
                let profit = conquest_gain(view, summary, target) + card + progress - 1.3;
                (chance > 0.66 && profit > 0.0).then_some((
                    chance * profit,
                    PlannedAttack { source, target, ahead: 0.0, behind: 0.0 },
                ))
            })
        });
        highest(options)
    }

    fn move_in(
        &self,
        view: &View,
        MoveInRange { source, target, least, most, .. }: MoveInRange,
    ) -> Order {
        let (ahead, behind) =
            self.last_attack.map_or((0.0, 0.0), |planned| (planned.ahead, planned.behind));
        let garrison = self.garrison(view) as f32 - 1.0;
        let all = most as f32 - garrison;
        let guard = self.summary.guard(view, source);
        let with_margin = |price: f32| price + price.sqrt();
        let armies = if behind > 0.0 {
            let ahead = with_margin(ahead);
            let behind = with_margin(behind);
            1.0 + garrison + (all - 1.0 - garrison) * ahead / (ahead + behind)
        } else if ahead > 0.0 {
            all - guard.min(all - 1.0 - with_margin(with_margin(ahead))).max(0.0)
        } else if view.targets_from(target).next().is_none() {
            1.0 + garrison
        } else {
            let theirs = self.summary.guard(view, target);
            all - guard.min(all * guard / (guard + theirs).max(1.0))
        };
        Order::MoveIn((armies.round() as u32).clamp(least, most))
    }
}

/// What conquering a territory gains in itself, less the armies that it costs. In a long game
/// armies count for less and less, which ends stand-offs.
fn conquest_gain(view: &View, summary: &BoardSummary, territory: TerritoryId) -> f32 {
    let army_weight = 30.0 / view.round.max(30) as f32;
    TERRITORY_WORTH + summary.harm(view, territory)
        - army_weight * army_weight * (price(defenders(view, territory)) - 1.0)
}

/// A goal that could be lost again is claimed at once. One that stays completed waits for the
/// turn's end, because there is only one claim a turn.
fn claim(view: &View, legal: &Legal) -> Option<Order> {
    let can_wait = |id| view.missions.len() > 1 && is_feat(&view.game.mission(id).goal);
    let mission = legal.claims.iter().copied().min_by_key(|&id| can_wait(id))?;
    (!can_wait(mission) || matches!(view.phase, Some(Phase::Fortify | Phase::Claim)))
        .then_some(Order::Claim(mission))
}

/// The most valuable set, sparing wild cards.
pub(super) fn best_set<'a>(view: &View, legal: &'a Legal) -> Option<&'a TradeOption> {
    highest(legal.trades.iter().map(|set| {
        let wilds = set.cards.iter().filter(|&&id| view.map()[id].picture == Picture::Wild).count();
        let bonus = if set.bonus_territories.is_empty() { 0.0 } else { 2.0 };
        (set.armies as f32 + bonus - 2.5 * wilds as f32, set)
    }))
}

/// The first of the items with the highest score.
pub(super) fn highest<T>(scored: impl Iterator<Item = (f32, T)>) -> Option<T> {
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}
