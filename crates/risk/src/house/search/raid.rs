//! A run of attacks: its odds, the boards that it may leave, and the orders that carry it out.

use smallvec::SmallVec;

use crate::house::strategist::campaign::{Campaign, Thrust};
use crate::house::strategist::survey::price;
use crate::risk::{Attack, BattleOdds, MoveInRange, Order, Owner, TerritoryId, View};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Raid {
    /// The last comes first.
    thrusts: SmallVec<[Thrust; 8]>,
    /// The armies to leave on each territory.
    garrison: u32,
    /// The part of an army that moves into the last territory on its way.
    advance: f32,
}

/// What an army will meet.
struct Opposition {
    base: TerritoryId,
    defenders: u32,
    /// The armies that will have dropped out before the last battle, less those that short
    /// battles spare it.
    dropped: f32,
}

pub(super) type Changes = SmallVec<[(TerritoryId, Owner, u32); 16]>;

impl Raid {
    pub(super) fn of(campaign: Campaign, garrison: u32) -> Self {
        Self { thrusts: campaign.thrusts, garrison, advance: 1.0 }
    }

    pub(super) fn single(source: TerritoryId, target: TerritoryId, advance: f32) -> Self {
        let thrust = Thrust { source, target, ahead: 0.0, behind: 0.0 };
        Self { thrusts: [thrust].into_iter().collect(), garrison: 1, advance }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.thrusts.is_empty()
    }

    /// Each army's battles as one, and for each thrust in order of play the army that makes it.
    fn oppositions(&self, view: &View) -> (SmallVec<[Opposition; 4]>, SmallVec<[usize; 16]>) {
        let mut all: SmallVec<[Opposition; 4]> = SmallVec::new();
        let mut army_at: SmallVec<[u16; 64]> =
            SmallVec::from_elem(u16::MAX, view.map().territories().len());
        let armies = self.thrusts.iter().rev().map(|thrust| {
            let source = &mut army_at[thrust.source.index()];
            if *source == u16::MAX {
                *source = all.len() as u16;
                all.push(Opposition { base: thrust.source, defenders: 0, dropped: -0.7 });
            }
            let army = *source;
            army_at[thrust.target.index()] = army;
            let opposition = &mut all[usize::from(army)];
            opposition.defenders += view.board.armies(thrust.target);
            opposition.dropped += self.garrison as f32 - 0.3 + f32::from(thrust.behind > 0.0);
            usize::from(army)
        });
        let armies = armies.collect();
        (all, armies)
    }

    /// The chance that all of it succeeds, and what to expect if it does and if it does not.
    /// One battle has its exact odds; several in a row count as one against all their defenders.
    pub(super) fn foresee(&self, view: &View) -> (f32, Changes, Changes) {
        let (oppositions, army_of) = self.oppositions(view);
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
            // By army: its losses for each defender, and how many defenders it gets through.
            let mut fates: SmallVec<[(f32, f32); 4]> = SmallVec::new();
            for (army, (opposition, odds)) in oppositions.iter().zip(&odds).enumerate() {
                let spare = view.board.armies(opposition.base) as f32 - 1.0;
                let defenders = opposition.defenders as f32;
                fates.push(if Some(army) == failing {
                    let left = odds.defenders_left / (1.0 - odds.conquest).max(1e-4);
                    (spare / defenders, defenders - left.max(1.0))
                } else {
                    let fighting = (spare - opposition.dropped).round();
                    let lost = fighting - odds.attackers_left / odds.conquest.max(1e-4);
                    (((lost - 0.3 * opposition.dropped / 0.7) / defenders).max(0.4), f32::MAX)
                });
            }
            self.march(view, &army_of, &mut fates, changes);
        }
        let [success, failure] = outcomes;
        (chance, success, failure)
    }

    fn march(
        &self,
        view: &View,
        army_of: &[usize],
        fates: &mut [(f32, f32)],
        changes: &mut Changes,
    ) {
        let me = Owner::Seat(view.seat);
        // Fractions are carried, so that rounding does not add up along the way.
        let mut moved: SmallVec<[f32; 64]> =
            SmallVec::from_elem(0.0, view.map().territories().len());
        for (thrust, &army) in self.thrusts.iter().rev().zip(army_of) {
            let (Thrust { source, target, .. }, (rate, reach)) = (*thrust, &mut fates[army]);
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
            let going =
                self.going(thrust, spare).clamp((before - 1.0).clamp(1.0, 3.0).min(spare), spare);
            (moved[source.index()], moved[target.index()]) = (1.0 + spare - going, going);
            changes.extend([source, target].map(|id| (id, me, moved[id.index()].round() as u32)));
        }
    }

    /// How many of `spare` armies move in.
    fn going(&self, thrust: &Thrust, spare: f32) -> f32 {
        let extra = (self.garrison - 1) as f32;
        let [ahead, behind] = [thrust.ahead, thrust.behind].map(|price| price + price.sqrt());
        let part = match (ahead > 0.0, behind > 0.0) {
            (false, false) => self.advance,
            _ => ahead / (ahead + behind),
        };
        1.0 + extra + (spare - 1.0 - 2.0 * extra) * part
    }

    /// Forgets the conquests that are made, and says whether the next has the armies to go on.
    pub(super) fn is_on_course(&mut self, view: &View) -> bool {
        while self.thrusts.last().is_some_and(|done| view.is_mine(done.target)) {
            self.thrusts.pop();
        }
        self.thrusts.last().is_some_and(|next| {
            let needed = price(view.board.armies(next.target)) + next.ahead + next.behind;
            view.is_mine(next.source) && view.board.armies(next.source) as f32 >= needed + 1.0
        })
    }

    /// The next attack. It stops for another look before it is down to fewer dice.
    pub(super) fn attack(&self, view: &View) -> Option<Order> {
        let &Thrust { source, target, .. } = self.thrusts.last()?;
        let spare = view.board.armies(source).checked_sub(1).filter(|&spare| spare > 0)?;
        (view.is_mine(source) && !view.is_mine(target))
            .then(|| Attack::down_to(source, target, spare.min(3)).into())
    }

    /// Whether the conquest just made leaves the army free.
    pub(super) fn army_is_free(&self) -> bool {
        self.thrusts.last().is_none_or(|last| last.ahead + last.behind == 0.0 && self.garrison == 1)
    }

    pub(super) fn move_in(&self, range: MoveInRange) -> Order {
        let going = self.thrusts.last().map_or(0.0, |last| self.going(last, range.most as f32));
        Order::MoveIn((going.round() as u32).clamp(range.least, range.most))
    }
}
