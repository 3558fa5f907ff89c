//! From an aim to the attacks that reach it: a tree of conquests from each stack that takes part.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::aim::Aim;
use super::summary::{BoardSummary, defenders, price};
use crate::risk::{ContinentId, TerritoryId, View};

/// One conquest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlannedAttack {
    pub source: TerritoryId,
    pub target: TerritoryId,
    /// The price of the later conquests that set out from the target,
    pub ahead: f32,
    /// and of those that set out from the source.
    pub behind: f32,
}

/// The armies on one territory, which take part in a campaign.
#[derive(Clone, Copy, Debug)]
pub struct AttackingStack {
    pub base: TerritoryId,
    /// The armies that it can spare, which is negative if it lacks some.
    pub spare: f32,
    /// The price of all its conquests.
    pub price: f32,
}

impl AttackingStack {
    /// The armies that it lacks to be `margin` standard deviations on the safe side.
    pub fn shortfall(&self, margin: f32) -> u32 {
        (self.price + margin * self.price.sqrt() - self.spare).ceil().max(0.0) as u32
    }
}

#[derive(Clone, Debug, Default)]
pub struct Campaign {
    /// In reverse order, so that the next is at the end.
    pub attacks: SmallVec<[PlannedAttack; 8]>,
    pub stacks: SmallVec<[AttackingStack; 4]>,
}

impl Campaign {
    pub fn shortfall(&self, margin: f32) -> u32 {
        self.stacks.iter().map(|stack| stack.shortfall(margin)).sum()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Reached {
    #[default]
    No,
    /// The search has a way to it. It is attacked only if the aim needs something beyond it.
    Explored,
    Ours,
}

#[derive(Clone, Copy, Default)]
struct Node {
    reached: Reached,
    from: TerritoryId,
    base: TerritoryId,
    /// The price of the explored territories up to and with this one.
    detour: f32,
    /// On a base: what it can spare, and what it has spent.
    spare: f32,
    spent: f32,
    /// The price of the conquests that set out from here.
    onward_price: f32,
}

/// What a territory costs, for the aim that is being planned.
#[derive(Clone, Copy)]
struct Cost {
    price: f32,
    /// The part of the price that another way might save.
    waste: f32,
    /// A penalty for many borders, so that corners come first and the stack need not split.
    openness: f32,
}

/// A border to cross: its rank, then its source and target in 16 bits each. One number compares
/// faster than three.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RankedBorder(u64);

impl RankedBorder {
    fn new(rank: u32, source: TerritoryId, target: TerritoryId) -> Reverse<Self> {
        Reverse(Self(u64::from(rank) << 32 | u64::from(source.0 << 16 | target.0)))
    }

    fn parts(self) -> (u32, TerritoryId, TerritoryId) {
        (
            (self.0 >> 32) as u32,
            TerritoryId(self.0 as u32 >> 16),
            TerritoryId(self.0 as u32 & 0xffff),
        )
    }
}

/// Plans campaigns by a best-first search, and reuses its buffers from one to the next.
#[derive(Clone, Default)]
pub struct CampaignPlanner {
    nodes: Vec<Node>,
    costs: Vec<Cost>,
    /// The penalty for attacking twice from one territory. It is higher if the aim has a choice.
    split_cost: f32,
    open: BinaryHeap<Reverse<RankedBorder>>,
}

impl CampaignPlanner {
    /// A cheap way to `aim`, or `None` if no borders lead there. Entrances keep `caution` times
    /// their guard.
    pub fn plan(
        &mut self,
        view: &View,
        summary: &BoardSummary,
        aim: &Aim,
        caution: f32,
    ) -> Option<Campaign> {
        let mut campaign = Campaign::default();
        let mut lacking = aim.lacks(view, summary);
        if lacking > 0 {
            self.prepare(view, summary, aim, caution);
        }
        let mut conquered_on: SmallVec<[ContinentId; 8]> = SmallVec::new();
        while lacking > 0 {
            let (rank, source, target) = self.open.pop()?.0.parts();
            if self.nodes[target.index()].reached != Reached::No {
                continue;
            }
            // Its stack may have been spent since it was queued. Then it is queued again, but only
            // once, to keep the search linear. An odd rank marks the second time.
            let current_rank = self.rank(source, target);
            if rank & 1 == 0 && current_rank > rank + MAX_RANK_DRIFT {
                self.open.push(RankedBorder::new(current_rank | 1, source, target));
                continue;
            }
            let Node { base, detour, .. } = self.nodes[source.index()];
            let detour = detour + self.costs[target.index()].price;
            self.nodes[target.index()] =
                Node { reached: Reached::Explored, from: source, base, detour, ..Node::default() };

            let continent = view.map()[target].continent;
            if aim.wants(view, target) && !conquered_on.contains(&continent) {
                conquered_on
                    .extend(matches!(aim, Aim::ConquerOnContinents(_)).then_some(continent));
                lacking -= 1;
                self.commit(view, target, &mut campaign, lacking > 0);
            } else {
                self.queue_borders(view, target);
            }
        }
        self.add_up(&mut campaign);
        if let Aim::HoldTerritories { count, armies: armies @ 2.. } = *aim {
            top_up(view, count, armies, &mut campaign);
        }
        Some(campaign)
    }

    fn prepare(&mut self, view: &View, summary: &BoardSummary, aim: &Aim, caution: f32) {
        self.open.clear();
        self.nodes.clear();
        self.nodes.resize(view.map().territories().len(), Node::default());
        let extra = (aim.garrison() - 1) as f32;
        let has_choice = aim.has_choice();
        self.split_cost = if has_choice { 1.2 } else { 0.1 };
        self.costs.clear();
        self.costs.extend(view.map().territory_ids().map(|id| {
            let price = price(defenders(view, id)) + extra;
            let waste = if !has_choice && aim.wants(view, id) { 0.0 } else { price };
            Cost { price, waste, openness: 0.03 * view.map().neighbours(id).len() as f32 }
        }));
        for base in view.mine() {
            self.nodes[base.index()] = Node { reached: Reached::Ours, base, ..Node::default() };
        }
        for base in view.mine() {
            let armies = view.board.armies(base);
            // With only one foreign neighbour it needs no guard, since it attacks the only threat.
            let guard = match view.targets_from(base).take(2).count() {
                0 => continue,
                2 if armies > 1 && caution > 0.0 => caution * summary.guard(view, base),
                _ => 0.0,
            };
            let free = armies as f32 - aim.garrison() as f32;
            self.nodes[base.index()].spare = free - guard.min(free).max(0.0);
            self.queue_borders(view, base);
        }
    }

    fn queue_borders(&mut self, view: &View, source: TerritoryId) {
        for &target in view.map().neighbours(source) {
            if self.nodes[target.index()].reached == Reached::No {
                let rank = self.rank(source, target);
                self.open.push(RankedBorder::new(rank, source, target));
            }
        }
    }

    /// What crossing a border wastes, as an even number: the detour, and the armies that it lacks.
    #[inline(always)]
    fn rank(&self, source: TerritoryId, target: TerritoryId) -> u32 {
        let from = &self.nodes[source.index()];
        let base = &self.nodes[from.base.index()];
        let Cost { price, waste, openness } = self.costs[target.index()];
        let waste = from.detour + waste;
        let left = base.spare - base.spent - from.detour - price - 1.0;
        // A new stack needs a margin of its own, and a large stack runs the least risk.
        let risk = if base.spent > 0.0 { 0.0 } else { 1.0 } + 2.0 / (2.0 + left.max(0.0));
        let lacking = (-left).clamp(0.0, from.detour + price + 1.0);
        let split_cost = from.onward_price * self.split_cost;
        ((waste + 0.7 * lacking + risk + openness + split_cost) * RANKS_PER_ARMY) as u32 & !1
    }

    /// Adds the way to an explored territory to the campaign.
    fn commit(&mut self, view: &View, end: TerritoryId, campaign: &mut Campaign, goes_on: bool) {
        let first = campaign.attacks.len();
        let base = self.nodes[end.index()].base;
        if self.nodes[base.index()].spent == 0.0 {
            campaign.stacks.push(AttackingStack { base, spare: 0.0, price: 0.0 });
        }
        let mut target = end;
        while self.nodes[target.index()].reached == Reached::Explored {
            let node = &mut self.nodes[target.index()];
            node.reached = Reached::Ours;
            node.detour = 0.0;
            let source = node.from;
            self.nodes[source.index()].onward_price = 1.0;
            self.nodes[base.index()].spent += self.costs[target.index()].price;
            campaign.attacks.push(PlannedAttack { source, target, ahead: 0.0, behind: 0.0 });
            target = source;
        }
        campaign.attacks[first..].reverse();
        for planned in campaign.attacks[first..].iter().filter(|_| goes_on) {
            self.queue_borders(view, planned.target);
        }
    }

    fn add_up(&mut self, campaign: &mut Campaign) {
        campaign.attacks.reverse();
        campaign
            .attacks
            .iter()
            .for_each(|planned| self.nodes[planned.source.index()].onward_price = 0.0);
        for planned in &mut campaign.attacks {
            planned.ahead = self.nodes[planned.target.index()].onward_price;
            let onward_price = &mut self.nodes[planned.source.index()].onward_price;
            planned.behind = *onward_price;
            *onward_price += planned.ahead + self.costs[planned.target.index()].price;
        }
        for stack in &mut campaign.stacks {
            let base = &self.nodes[stack.base.index()];
            stack.spare = base.spare;
            stack.price = base.spent;
        }
    }
}

const RANKS_PER_ARMY: f32 = 256.0;
const MAX_RANK_DRIFT: u32 = RANKS_PER_ARMY as u32 / 2;

/// Adds the territories that need only more armies, as stacks with nothing to conquer.
fn top_up(view: &View, count: u32, armies: u32, campaign: &mut Campaign) {
    let mut held: Vec<TerritoryId> = view.mine().collect();
    held.sort_by_key(|&id| Reverse(view.board.armies(id)));
    held.truncate(count as usize);
    let attacking = campaign.stacks.len();
    for base in held.into_iter().filter(|&id| view.board.armies(id) < armies) {
        if campaign.stacks[..attacking].iter().all(|stack| stack.base != base) {
            let spare = view.board.armies(base) as f32 - armies as f32;
            campaign.stacks.push(AttackingStack { base, spare, price: 0.0 });
        }
    }
}
