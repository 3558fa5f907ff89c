//! A sequence of attacks: its odds, the boards that it may leave, and the orders that carry it out.

use smallvec::SmallVec;

use crate::house::strategist::campaign::{Campaign, PlannedAttack};
use crate::house::strategist::summary::price;
use crate::risk::{Attack, BattleOdds, MoveInRange, Order, Owner, TerritoryId, View};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct AttackSequence {
    /// In reverse order, so that the next is at the end.
    attacks: SmallVec<[PlannedAttack; 8]>,
    /// The armies to leave on each territory.
    garrison: u32,
    /// The part of a stack that moves into the last territory on its way.
    advance: f32,
}

/// What a stack will meet.
struct Opposition {
    base: TerritoryId,
    defenders: u32,
    /// The armies that it will have left behind before its last battle. It is a little less than
    /// their count, because several short battles cost the attacker less than one long one.
    dropped: f32,
}

pub(super) type Changes = SmallVec<[(TerritoryId, Owner, u32); 16]>;

impl AttackSequence {
    pub(super) fn of(campaign: Campaign, garrison: u32) -> Self {
        Self { attacks: campaign.attacks, garrison, advance: 1.0 }
    }

    pub(super) fn single(source: TerritoryId, target: TerritoryId, advance: f32) -> Self {
        let planned = PlannedAttack { source, target, ahead: 0.0, behind: 0.0 };
        Self { attacks: [planned].into_iter().collect(), garrison: 1, advance }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.attacks.is_empty()
    }

    /// What each stack will meet in all, and which stack makes each attack, in the order of play.
    fn oppositions(&self, view: &View) -> (SmallVec<[Opposition; 4]>, SmallVec<[usize; 16]>) {
        let mut all: SmallVec<[Opposition; 4]> = SmallVec::new();
        let mut stack_at: SmallVec<[u16; 64]> =
            SmallVec::from_elem(u16::MAX, view.map().territories().len());
        let armies = self.attacks.iter().rev().map(|planned| {
            let source = &mut stack_at[planned.source.index()];
            if *source == u16::MAX {
                *source = all.len() as u16;
                all.push(Opposition { base: planned.source, defenders: 0, dropped: -0.7 });
            }
            let stack = *source;
            stack_at[planned.target.index()] = stack;
            let opposition = &mut all[usize::from(stack)];
            opposition.defenders += view.board.armies(planned.target);
            opposition.dropped += self.garrison as f32 - 0.3 + f32::from(planned.behind > 0.0);
            usize::from(stack)
        });
        let armies = armies.collect();
        (all, armies)
    }

    /// The chance that all of it succeeds, and what to expect if it does and if it does not.
    /// One battle has its exact odds; several in a row count as one against all their defenders.
    pub(super) fn predict(&self, view: &View) -> (f32, Changes, Changes) {
        let (oppositions, stack_of) = self.oppositions(view);
        let odds: SmallVec<[BattleOdds; 4]> = oppositions
            .iter()
            .map(|opposition| {
                let spare = view.board.armies(opposition.base) as f32 - 1.0 - opposition.dropped;
                BattleOdds::of(spare.round() as u32, opposition.defenders)
            })
            .collect();
        let chance = odds.iter().map(|odds| odds.conquest).product();
        let weakest =
            (0..odds.len()).min_by(|&a, &b| odds[a].conquest.total_cmp(&odds[b].conquest));

        let mut outcomes = [Changes::new(), Changes::new()];
        for (changes, failing) in outcomes.iter_mut().zip([None, weakest]) {
            // By stack: its losses for each defender, and how many defenders it gets through.
            let mut losses: SmallVec<[(f32, f32); 4]> = SmallVec::new();
            for (stack, (opposition, odds)) in oppositions.iter().zip(&odds).enumerate() {
                let spare = view.board.armies(opposition.base) as f32 - 1.0;
                let defenders = opposition.defenders as f32;
                losses.push(if Some(stack) == failing {
                    let left = odds.defenders_left / (1.0 - odds.conquest).max(1e-4);
                    (spare / defenders, defenders - left.max(1.0))
                } else {
                    let fighting = (spare - opposition.dropped).round();
                    let lost = fighting - odds.attackers_left / odds.conquest.max(1e-4);
                    (((lost - 0.3 * opposition.dropped / 0.7) / defenders).max(0.4), f32::MAX)
                });
            }
            self.apply_losses(view, &stack_of, &mut losses, changes);
        }
        let [success, failure] = outcomes;
        (chance, success, failure)
    }

    fn apply_losses(
        &self,
        view: &View,
        stack_of: &[usize],
        losses: &mut [(f32, f32)],
        changes: &mut Changes,
    ) {
        let me = Owner::Seat(view.seat);
        // Fractions are carried, so that rounding does not add up along the way.
        let mut moved: SmallVec<[f32; 64]> =
            SmallVec::from_elem(0.0, view.map().territories().len());
        for (planned, &stack) in self.attacks.iter().rev().zip(stack_of) {
            let PlannedAttack { source, target, .. } = *planned;
            let (rate, reach) = &mut losses[stack];
            let defenders = view.board.armies(target) as f32;
            if *reach < 0.0 {
                continue;
            }
            *reach -= defenders;
            if *reach < 0.0 {
                changes.push((source, me, 1));
                changes.push((target, view.board.owner(target), (-*reach).round().max(1.0) as u32));
                continue;
            }
            let known = moved[source.index()];
            let before = if known > 0.0 { known } else { view.board.armies(source) as f32 };
            let spare = (before - 1.0 - *rate * defenders).max(1.0);
            let moving_in = self
                .moving_in(planned, spare)
                .clamp((before - 1.0).clamp(1.0, 3.0).min(spare), spare);
            moved[source.index()] = 1.0 + spare - moving_in;
            moved[target.index()] = moving_in;
            changes.extend([source, target].map(|id| (id, me, moved[id.index()].round() as u32)));
        }
    }

    /// How many of `spare` armies move in.
    fn moving_in(&self, planned: &PlannedAttack, spare: f32) -> f32 {
        let extra = (self.garrison - 1) as f32;
        let [ahead, behind] = [planned.ahead, planned.behind].map(|price| price + price.sqrt());
        let part = match (ahead > 0.0, behind > 0.0) {
            (false, false) => self.advance,
            _ => ahead / (ahead + behind),
        };
        1.0 + extra + (spare - 1.0 - 2.0 * extra) * part
    }

    /// Forgets the conquests that are made, and says whether the next has the armies to go on.
    pub(super) fn is_on_course(&mut self, view: &View) -> bool {
        while self.attacks.last().is_some_and(|done| view.is_mine(done.target)) {
            self.attacks.pop();
        }
        self.attacks.last().is_some_and(|next| {
            let needed = price(view.board.armies(next.target)) + next.ahead + next.behind;
            view.is_mine(next.source) && view.board.armies(next.source) as f32 >= needed + 1.0
        })
    }

    /// The next attack. It stops before it is down to fewer dice, so that the bot can plan again.
    pub(super) fn attack(&self, view: &View) -> Option<Order> {
        let &PlannedAttack { source, target, .. } = self.attacks.last()?;
        let spare = view.board.armies(source).checked_sub(1).filter(|&spare| spare > 0)?;
        (view.is_mine(source) && !view.is_mine(target))
            .then(|| Attack::down_to(source, target, spare.min(3)).into())
    }

    /// Whether nothing more is planned for the stack that has just conquered.
    pub(super) fn frees_its_stack(&self) -> bool {
        self.attacks.last().is_none_or(|last| last.ahead + last.behind == 0.0 && self.garrison == 1)
    }

    pub(super) fn move_in(&self, range: MoveInRange) -> Order {
        let moving_in =
            self.attacks.last().map_or(0.0, |last| self.moving_in(last, range.most as f32));
        Order::MoveIn((moving_in.round() as u32).clamp(range.least, range.most))
    }
}
