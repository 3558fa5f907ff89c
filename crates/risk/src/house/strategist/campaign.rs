//! From an aim to the attacks that reach it: a tree of conquests from each stack that takes part.

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::aim::Aim;
use super::corridor::{Corridor, MAX_BORDERS};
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

    /// The highest price at which it would have no shortfall.
    fn budget(&self, margin: f32) -> f32 {
        let root = 0.5 * ((margin * margin + 4.0 * self.spare.max(0.0)).sqrt() - margin);
        root * root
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

/// One of our territories that can attack.
#[derive(Clone, Copy)]
struct Base {
    territory: TerritoryId,
    needs_guard: bool,
    /// Its guard, once a plan has asked for that.
    guard: Option<f32>,
}

/// What is being planned.
#[derive(Clone, Copy)]
struct Task<'a> {
    view: &'a View,
    aim: &'a Aim,
    has_choice: bool,
    /// The armies to leave on each territory, beyond the first.
    extra: f32,
    /// Whether only the borders in the corridor are queued.
    keeps_to_corridor: bool,
}

impl<'a> Task<'a> {
    fn new(view: &'a View, aim: &'a Aim) -> Self {
        let extra = (aim.garrison() - 1) as f32;
        Self { view, aim, has_choice: aim.has_choice(), extra, keeps_to_corridor: false }
    }

    #[inline]
    fn price(&self, territory: TerritoryId) -> f32 {
        price(defenders(self.view, territory)) + self.extra
    }
}

/// A penalty for many borders, so that corners come first and the stack need not split.
#[inline]
pub(super) fn openness(view: &View, territory: TerritoryId) -> f32 {
    0.03 * view.map().neighbours(territory).len() as f32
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
    /// The territories whose nodes the last search has reached.
    explored: Vec<TerritoryId>,
    /// Whether `nodes`, `bases` and `front` are of the board that is being planned on.
    knows_board: bool,
    bases: Vec<Base>,
    /// The borders from our territories to others'.
    front: Vec<(TerritoryId, TerritoryId)>,
    /// Whether a corridor is sound on this map, and saves time on this board.
    uses_corridors: bool,
    corridor: Corridor,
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
        self.forget_board();
        self.plan_within(view, summary, aim, caution, None)
    }

    /// The next plan is for another view or summary.
    pub(super) fn forget_board(&mut self) {
        self.knows_board = false;
    }

    /// As [`CampaignPlanner::plan`], on the same board as the last plan unless that is forgotten.
    ///
    /// It may give up once a stack falls short of `margin`. With a margin above -1.6, more conquests
    /// could only add to what the stack lacks.
    pub(super) fn plan_within(
        &mut self,
        view: &View,
        summary: &BoardSummary,
        aim: &Aim,
        caution: f32,
        margin: Option<f32>,
    ) -> Option<Campaign> {
        let lacking = aim.lacks(view, summary);
        let mut campaign = Campaign::default();
        if lacking > 0 {
            let task = Task::new(view, aim);
            if !self.knows_board {
                self.survey(view);
            }
            let found = self.search_corridor(task, summary, caution);
            campaign = found.or_else(|| {
                self.reset(task, summary, caution);
                if margin.is_some_and(|margin| self.is_hopeless(aim, summary, margin)) {
                    return None;
                }
                self.search(task, lacking, margin)
            })?;
        }
        if let Aim::HoldTerritories { count, armies: armies @ 2.. } = *aim {
            top_up(view, count, armies, &mut campaign);
        }
        Some(campaign)
    }

    /// Works out what all plans on one board share.
    fn survey(&mut self, view: &View) {
        let territories = view.map().territories();
        self.nodes.clear();
        self.nodes.resize(territories.len(), Node::default());
        self.explored.clear();
        self.bases.clear();
        self.front.clear();
        for territory in view.mine() {
            self.nodes[territory.index()].reached = Reached::Ours;
            let earlier = self.front.len();
            view.targets_from(territory).for_each(|target| self.front.push((territory, target)));
            let targets = self.front.len() - earlier;
            // With only one foreign neighbour it needs no guard, since it attacks the only threat.
            let needs_guard = targets > 1 && view.board.armies(territory) > 1;
            if targets > 0 {
                self.bases.push(Base { territory, needs_guard, guard: None });
            }
        }
        self.uses_corridors = self.front.len() >= LONG_FRONT
            && territories.iter().all(|territory| territory.neighbours.len() <= MAX_BORDERS);
        self.knows_board = true;
    }

    /// Undoes the last search, and gives each base what it can spare for this one.
    fn reset(&mut self, Task { view, aim, .. }: Task, summary: &BoardSummary, caution: f32) {
        for territory in self.explored.drain(..) {
            self.nodes[territory.index()] = Node::default();
        }
        for Base { territory, needs_guard, guard } in &mut self.bases {
            let base = *territory;
            let mut kept = 0.0;
            if *needs_guard && caution > 0.0 {
                kept = caution * *guard.get_or_insert_with(|| summary.guard(view, base));
            }
            let free = view.board.armies(base) as f32 - aim.garrison() as f32;
            let spare = free - kept.min(free).max(0.0);
            self.nodes[base.index()] =
                Node { reached: Reached::Ours, base, spare, ..Node::default() };
        }
    }

    /// Whether a rival would cost more than all the bases together can spend within `margin`.
    fn is_hopeless(&self, aim: &Aim, summary: &BoardSummary, margin: f32) -> bool {
        let &Aim::Eliminate(seat) = aim else { return false };
        let stacks = self.bases.iter().map(|base| self.stack_on(base.territory));
        let budget: f32 = stacks.map(|stack| stack.budget(margin)).sum();
        // The rest is for rounding.
        summary.seat(seat).price() > 1.01 * budget + 1.0
    }

    /// The campaign that a whole search would give, if a corridor is enough to find it.
    fn search_corridor(
        &mut self,
        task: Task,
        summary: &BoardSummary,
        caution: f32,
    ) -> Option<Campaign> {
        let &Aim::BreakContinent(continent) = task.aim else { return None };
        if !self.uses_corridors {
            return None;
        }
        self.reset(task, summary, caution);
        self.corridor.find(task.view, continent, |base| self.nodes[base.index()].spare);
        self.search(Task { keeps_to_corridor: true, ..task }, 1, None)
    }

    fn search(&mut self, task: Task, mut lacking: u32, margin: Option<f32>) -> Option<Campaign> {
        let Task { view, aim, .. } = task;
        self.queue_front(task);
        let mut campaign = Campaign::default();
        let mut conquered_on: SmallVec<[ContinentId; 8]> = SmallVec::new();
        while lacking > 0 {
            let (rank, source, target) = self.open.pop()?.0.parts();
            if self.nodes[target.index()].reached != Reached::No {
                continue;
            }
            // Its stack may have been spent since it was queued. Then it is queued again, but only
            // once, to keep the search linear. An odd rank marks the second time.
            let current_rank = self.rank(task, source, target);
            if rank & 1 == 0 && current_rank > rank + MAX_RANK_DRIFT {
                self.open.push(RankedBorder::new(current_rank | 1, source, target));
                continue;
            }
            let Node { base, detour, .. } = self.nodes[source.index()];
            let detour = detour + task.price(target);
            self.explored.push(target);
            self.nodes[target.index()] =
                Node { reached: Reached::Explored, from: source, base, detour, ..Node::default() };

            let continent = view.map()[target].continent;
            if aim.wants(view, target) && !conquered_on.contains(&continent) {
                conquered_on
                    .extend(matches!(aim, Aim::ConquerOnContinents(_)).then_some(continent));
                lacking -= 1;
                self.commit(task, target, &mut campaign, lacking > 0);
                if margin.is_some_and(|margin| self.stack_on(base).shortfall(margin) > 0) {
                    return None;
                }
            } else {
                self.queue_borders(task, target);
            }
        }
        self.add_up(task, &mut campaign);
        Some(campaign)
    }

    fn queue_front(&mut self, task: Task) {
        let mut open = std::mem::take(&mut self.open).into_vec();
        open.clear();
        for &(source, target) in &self.front {
            if let Some(border) = self.ranked(task, source, target) {
                open.push(border);
            }
        }
        self.open = open.into();
    }

    fn queue_borders(&mut self, task: Task, source: TerritoryId) {
        for &target in task.view.map().neighbours(source) {
            if self.nodes[target.index()].reached == Reached::No
                && let Some(border) = self.ranked(task, source, target)
            {
                self.open.push(border);
            }
        }
    }

    /// `None` for a border outside the corridor that the search keeps to.
    #[inline(always)]
    fn ranked(
        &self,
        task: Task,
        source: TerritoryId,
        target: TerritoryId,
    ) -> Option<Reverse<RankedBorder>> {
        let admits = |rank: u32| {
            !task.keeps_to_corridor || self.corridor.admits(target, rank as f32 / RANKS_PER_ARMY)
        };
        // Most are out whatever their rank.
        let rank = admits(0).then(|| self.rank(task, source, target))?;
        admits(rank).then(|| RankedBorder::new(rank, source, target))
    }

    /// What crossing a border wastes, as an even number: the detour, and the armies that it lacks.
    #[inline(always)]
    fn rank(&self, task: Task, source: TerritoryId, target: TerritoryId) -> u32 {
        let from = &self.nodes[source.index()];
        let base = &self.nodes[from.base.index()];
        let price = task.price(target);
        // Another way could not save the price of a territory that the aim must have.
        let is_needed = !task.has_choice && task.aim.wants(task.view, target);
        let waste = from.detour + if is_needed { 0.0 } else { price };
        let left = base.spare - base.spent - from.detour - price - 1.0;
        // A new stack needs a margin of its own, and a large stack runs the least risk.
        let risk = if base.spent > 0.0 { 0.0 } else { 1.0 } + 2.0 / (2.0 + left.max(0.0));
        let lacking = (-left).clamp(0.0, from.detour + price + 1.0);
        let openness = openness(task.view, target);
        // Attacking twice from one territory costs more if the aim has a choice.
        let split_cost = from.onward_price * if task.has_choice { 1.2 } else { 0.1 };
        ((waste + LACK_WEIGHT * lacking + risk + openness + split_cost) * RANKS_PER_ARMY) as u32
            & !1
    }

    /// Adds the way to an explored territory to the campaign.
    fn commit(&mut self, task: Task, end: TerritoryId, campaign: &mut Campaign, goes_on: bool) {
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
            self.nodes[base.index()].spent += task.price(target);
            campaign.attacks.push(PlannedAttack { source, target, ahead: 0.0, behind: 0.0 });
            target = source;
        }
        campaign.attacks[first..].reverse();
        for planned in campaign.attacks[first..].iter().filter(|_| goes_on) {
            self.queue_borders(task, planned.target);
        }
    }

    fn add_up(&mut self, task: Task, campaign: &mut Campaign) {
        campaign.attacks.reverse();
        campaign
            .attacks
            .iter()
            .for_each(|planned| self.nodes[planned.source.index()].onward_price = 0.0);
        for planned in &mut campaign.attacks {
            planned.ahead = self.nodes[planned.target.index()].onward_price;
            let onward_price = &mut self.nodes[planned.source.index()].onward_price;
            planned.behind = *onward_price;
            *onward_price += planned.ahead + task.price(planned.target);
        }
        for stack in &mut campaign.stacks {
            *stack = self.stack_on(stack.base);
        }
    }

    fn stack_on(&self, base: TerritoryId) -> AttackingStack {
        let Node { spare, spent, .. } = self.nodes[base.index()];
        AttackingStack { base, spare, price: spent }
    }
}

/// What an army that a stack lacks counts for in a rank.
pub(super) const LACK_WEIGHT: f32 = 0.7;
/// With fewer borders than this, a whole search is as quick as finding a corridor.
const LONG_FRONT: usize = 100;
const RANKS_PER_ARMY: f32 = 256.0;
const MAX_RANK_DRIFT: u32 = RANKS_PER_ARMY as u32 / 2;

/// Adds the territories that need only more armies, as stacks with nothing to conquer.
fn top_up(view: &View, count: u32, armies: u32, campaign: &mut Campaign) {
    let mut held: Vec<TerritoryId> = view.mine().collect();
    held.sort_by_key(|&id| Reverse(view.board.armies(id)));
    held.truncate(count as usize);
    let mut is_attacking = vec![false; view.map().territories().len()];
    campaign.stacks.iter().for_each(|stack| is_attacking[stack.base.index()] = true);
    for base in held {
        if view.board.armies(base) < armies && !is_attacking[base.index()] {
            let spare = view.board.armies(base) as f32 - armies as f32;
            campaign.stacks.push(AttackingStack { base, spare, price: 0.0 });
        }
    }
}
