//! Plays as a good person does. It weighs a few aims in armies, works out what each would cost,
//! and goes for the best that it can afford. If there is none, it saves up for one.

pub(super) mod aim;
pub(super) mod allotment;
pub(super) mod campaign;
pub(super) mod fortify;
pub(super) mod setup;
pub(super) mod survey;

use aim::{Aim, Prize, VICTORY, appeal, is_feat, prizes};
use allotment::Allotment;
use campaign::{Campaign, Staff, Thrust};
use survey::{Survey, defenders, price};

use crate::bot::{Bot, Prompt, Reply};
use crate::risk::{
    Attack, BattleOdds, Legal, Map, MoveInRange, Order, Phase, Picture, SetValues, TerritoryId,
    TradeOption, View,
};

/// In standard deviations: how safe a campaign must be to begin, and to go on.
const MARGIN_TO_BEGIN: f32 = 1.1;
const MARGIN_TO_GO_ON: f32 = -0.7;
/// What a territory is worth for its own sake, in armies.
const LAND: f32 = 0.1;
/// A prize that deserves a wider margin, and every army.
const LARGE_PRIZE: f32 = 9.0;

#[derive(Clone)]
pub struct Strategist {
    survey: Survey,
    staff: Staff,
    venture: Option<Venture>,
    /// The attack that was ordered last.
    thrust: Option<Thrust>,
}

/// A prize and the way to it.
#[derive(Clone)]
struct Venture {
    prize: Prize,
    campaign: Campaign,
    /// The prize and all else that is won, less the armies lost.
    profit: f32,
}

impl Venture {
    fn is_within(&self, armies: u32) -> bool {
        let margin = if self.prize.worth >= VICTORY { -0.6 } else { MARGIN_TO_BEGIN };
        self.profit > 0.0 && self.campaign.shortfall(margin) <= armies
    }
}

impl Bot for Strategist {
    fn decide(&mut self, Prompt { view, legal, .. }: &Prompt) -> Reply {
        self.order(view, legal).into()
    }
}

impl Strategist {
    pub fn new(map: &Map) -> Self {
        Self { survey: Survey::new(map), staff: Staff::default(), venture: None, thrust: None }
    }

    pub fn order(&mut self, view: &View, legal: &Legal) -> Order {
        if let Some(claim) = claim(view, legal) {
            return claim;
        }
        self.survey.update(view);
        let order = match view.phase {
            Some(Phase::Pick) => setup::pick(view, legal, &self.survey),
            Some(Phase::Place) => setup::place(view, legal.deploy_armies, &self.survey),
            Some(Phase::Deploy) => self.trade_or_deploy(view, legal),
            Some(Phase::Attack) => self.attack(view),
            Some(Phase::MoveIn) => legal.move_in.map(|range| self.move_in(view, range)),
            Some(Phase::Fortify) => fortify::fortify(view, legal, &self.survey),
            _ => None,
        };
        order.unwrap_or_else(|| legal.plainest())
    }

    fn weigh(&mut self, view: &View, prize: Prize) -> Option<Venture> {
        let survey = &self.survey;
        let all_in = prize.worth >= VICTORY || matches!(prize.aim, Aim::Eliminate(_));
        let campaign =
            self.staff.draw_up(view, survey, &prize.aim, if all_in { 0.0 } else { 0.4 })?;
        let spoils: f32 = campaign.thrusts.iter().map(|t| spoils(view, survey, t.target)).sum();
        let earns_card = view.so_far.conquests == 0 && !campaign.thrusts.is_empty();
        let profit = prize.worth + spoils + if earns_card { survey.card } else { 0.0 };
        (!campaign.columns.is_empty()).then_some(Venture { prize, campaign, profit })
    }

    fn ventures(&mut self, view: &View, prizes: impl IntoIterator<Item = Prize>) -> Vec<Venture> {
        prizes.into_iter().filter_map(|prize| self.weigh(view, prize)).collect()
    }

    fn trade_or_deploy(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        let set = best_set(view, legal);
        if let Some(set) = set.filter(|set| legal.deploy_armies == 0 || self.is_due(view, set)) {
            return Some(set.order());
        }
        let (armies, more) = (legal.deploy_armies, set.map_or(0, |set| set.armies));
        let ventures = self.ventures(view, prizes(view, &self.survey, (armies + more) as f32));
        let best =
            |pool| highest(ventures.iter().filter(|v| v.is_within(pool)).map(|v| (v.profit, v)));
        let profit = |pool| best(pool).map_or(0.0, |venture| venture.profit);
        if let Some(set) = set.filter(|_| profit(armies + more) > profit(armies) + 5.0) {
            return Some(set.order());
        }

        let mut allotment = Allotment::new(armies);
        self.venture = best(armies).cloned();
        if let Some(Venture { prize, campaign, .. }) = &mut self.venture {
            allotment.supply(campaign, MARGIN_TO_BEGIN);
            if prize.worth > LARGE_PRIZE {
                allotment.supply(campaign, 1.3);
                allotment.supply(campaign, 2.0);
            }
        }
        allotment.guard_entrances(view, &self.survey, 1.3);
        // The rest is saved up for the venture that pays best for the wait.
        let later = ventures.iter().filter(|v| v.profit > 0.0 && !v.is_within(armies));
        let pace = |v: &Venture| {
            v.profit.min(100.0) / (4.0 + v.campaign.shortfall(MARGIN_TO_BEGIN) as f32)
        };
        let next = highest(later.map(|v| (pace(v), v))).or(self.venture.as_ref());
        if let Some(venture) = next.filter(|venture| venture.prize.aim.garrison() > 1) {
            allotment.supply(&mut venture.campaign.clone(), 0.0);
        }
        let columns = next.into_iter().flat_map(|venture| &venture.campaign.columns);
        let useful = |id| (fortify::usefulness(view, &self.survey, id), id);
        let base = highest(columns.map(|column| (column.price, column.base)))
            .or_else(|| highest(view.mine().map(useful)))?;
        Some(allotment.with_the_rest_on(base))
    }

    /// Whether nothing is to be gained by keeping a set, or the hand makes us worth hunting.
    fn is_due(&self, view: &View, set: &TradeOption) -> bool {
        let me = self.survey.power(view.seat);
        let is_prey = me.armies < 0.5 * self.survey.card * view.hand.len() as f32 + 4.0;
        is_prey
            || self.survey.rivals == 1
            || (view.game.rules().sets == SetValues::Fixed && set.armies >= 8)
    }

    fn attack(&mut self, view: &View) -> Option<Order> {
        let thrust = self.go_on(view).or_else(|| self.begin(view)).or_else(|| self.skirmish(view));
        self.thrust = thrust;
        let Thrust { source, target, .. } = thrust?;
        let spare = view.board.armies(source) - 1;
        // It stops to think again before it is down to fewer dice.
        let attack = Attack::down_to(source, target, spare.min(3));
        let is_last_way_in =
            view.map().approaches(source).iter().all(|&id| id == target || view.is_mine(id));
        let leaves_none =
            is_last_way_in && view.targets_from(source).count() == 1 && self.garrison(view) == 1;
        Some(if leaves_none { attack.moving_in(spare) } else { attack }.into())
    }

    /// The armies to leave on each territory. A large prize comes before missions for later.
    fn garrison(&self, view: &View) -> u32 {
        let is_urgent = |prize: &Prize| prize.worth > LARGE_PRIZE || prize.aim.garrison() > 1;
        let urgent = self.venture.as_ref().filter(|venture| is_urgent(&venture.prize));
        urgent.map_or_else(|| aim::garrison(view), |venture| venture.prize.aim.garrison())
    }

    /// The next attack of the venture in hand, by another way if the dice have spoilt the first.
    fn go_on(&mut self, view: &View) -> Option<Thrust> {
        let mut venture = self.venture.take()?;
        let thrusts = &mut venture.campaign.thrusts;
        while thrusts.last().is_some_and(|done| view.is_mine(done.target)) {
            thrusts.pop();
        }
        let next = *thrusts.last()?;
        let needed = price(defenders(view, next.target)) + next.ahead + next.behind;
        if !view.is_mine(next.source) || (view.board.armies(next.source) as f32) < needed + 1.0 {
            venture = self.weigh(view, venture.prize)?;
            let margin = if venture.prize.worth >= VICTORY { -1.4 } else { MARGIN_TO_GO_ON };
            if venture.campaign.shortfall(margin) > 0 {
                return None;
            }
        }
        let next = venture.campaign.thrusts.last().copied();
        self.venture = Some(venture);
        next.filter(|next| view.board.armies(next.source) > 1)
    }

    fn begin(&mut self, view: &View) -> Option<Thrust> {
        let (mut prizes, me) = (prizes(view, &self.survey, 0.0), self.survey.power(view.seat));
        // Drawing up a campaign is most of its thinking, so it skips those that cannot be paid for.
        let spare = me.armies - me.territories as f32;
        prizes.retain(|p| p.worth >= VICTORY || p.aim.least_price(view, &self.survey) <= spare);
        let ventures = self.ventures(view, prizes).into_iter();
        self.venture = highest(ventures.filter(|v| v.is_within(0)).map(|v| (v.profit, v)));
        self.venture.as_ref()?.campaign.thrusts.last().copied()
    }

    /// A single attack that pays for itself.
    fn skirmish(&self, view: &View) -> Option<Thrust> {
        let survey = &self.survey;
        let card = if view.so_far.conquests == 0 { survey.card } else { 0.0 };
        let sources = view.mine().filter(|&id| view.board.armies(id) > 2);
        let options = sources.flat_map(|source| {
            let stays = view.targets_from(source).nth(1).is_some();
            let guard = if stays { survey.guard(view, source) as u32 } else { 0 };
            let spare = (view.board.armies(source) - 1).saturating_sub(guard);
            view.targets_from(source).filter_map(move |target| {
                let chance = BattleOdds::of(spare, view.board.armies(target)).conquest;
                let progress = appeal(view, survey, view.map()[target].continent).min(2.4);
                let profit = spoils(view, survey, target) + card + progress - 1.3;
                (chance > 0.66 && profit > 0.0).then_some((
                    chance * profit,
                    Thrust { source, target, ahead: 0.0, behind: 0.0 },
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
            self.thrust.map_or((0.0, 0.0), |thrust| (thrust.ahead, thrust.behind));
        let garrison = self.garrison(view) as f32 - 1.0;
        let (all, guard) = (most as f32 - garrison, self.survey.guard(view, source));
        let with_margin = |price: f32| price + price.sqrt();
        let armies = if behind > 0.0 {
            let (ahead, behind) = (with_margin(ahead), with_margin(behind));
            1.0 + garrison + (all - 1.0 - garrison) * ahead / (ahead + behind)
        } else if ahead > 0.0 {
            all - guard.min(all - 1.0 - with_margin(with_margin(ahead))).max(0.0)
        } else if view.targets_from(target).next().is_none() {
            1.0 + garrison
        } else {
            let theirs = self.survey.guard(view, target);
            all - guard.min(all * guard / (guard + theirs).max(1.0))
        };
        Order::MoveIn((armies.round() as u32).clamp(least, most))
    }
}

/// What conquering a territory gains in itself, less the armies that it costs. In a long game
/// armies count for less and less, which ends stand-offs.
fn spoils(view: &View, survey: &Survey, territory: TerritoryId) -> f32 {
    let thrift = 30.0 / view.round.max(30) as f32;
    LAND + survey.harm(view, territory)
        - thrift * thrift * (price(defenders(view, territory)) - 1.0)
}

/// A goal that must hold is claimed at once. A feat waits for the turn's end, in case one does.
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
