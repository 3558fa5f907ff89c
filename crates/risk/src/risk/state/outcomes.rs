//! Everything that the dice or the deck could bring, with exact chances.

use smallvec::SmallVec;

use super::attack::Fight;
use super::{NoLog, Stage, State};
use crate::risk::odds::kill_chances;
use crate::risk::{Battle, CardId, Order, Picture, Seat};

/// The armies on a battle's two territories when its dice stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BattleEnd {
    pub attackers: u32,
    pub defenders: u32,
}

impl BattleEnd {
    pub(crate) fn after(self, fought: &Battle) -> Self {
        Self {
            attackers: self.attackers - fought.attacker_lost,
            defenders: self.defenders - fought.defender_lost,
        }
    }
}

/// The dice that a legal order is about to have rolled.
pub(crate) struct ComingBattle<'a> {
    state: &'a State,
    fight: Fight,
    first_defence: u32,
}

impl ComingBattle<'_> {
    /// The armies before the first roll.
    pub(crate) fn start(&self) -> BattleEnd {
        let board = &self.state.board;
        let attack = self.fight.attack;
        BattleEnd { attackers: board.armies(attack.source), defenders: board.armies(attack.target) }
    }

    /// Each way in which it can end, and its chance. This takes time in proportion to the product
    /// of the two armies.
    pub(crate) fn ends(&self) -> Vec<(BattleEnd, f64)> {
        let start = self.start();
        let width = start.defenders as usize + 1;
        // A roll costs the attacker at most two, so three rows are enough.
        let mut chances = vec![0.0; 3 * width];
        let cell =
            |attackers: u32, defenders: u32| attackers as usize % 3 * width + defenders as usize;
        chances[cell(start.attackers, start.defenders)] = 1.0;
        let mut ends = Vec::new();
        for attackers in (1..=start.attackers).rev() {
            for defenders in (0..=start.defenders).rev() {
                let chance = std::mem::take(&mut chances[cell(attackers, defenders)]);
                if chance == 0.0 {
                    continue;
                }
                let here = BattleEnd { attackers, defenders };
                let defence = match self.stage_at(here) {
                    _ if here == start => self.first_defence,
                    None => defenders.min(2),
                    Some(_) => {
                        ends.push((here, chance));
                        continue;
                    }
                };
                let dice = self.fight.attack_dice(attackers);
                let at_stake = dice.min(defence);
                let by_kills = kill_chances(dice as usize, defence as usize);
                for (kills, share) in (0..=at_stake).zip(by_kills) {
                    chances[cell(attackers + kills - at_stake, defenders - kills)] +=
                        chance * share;
                }
            }
        }
        ends
    }

    /// What follows once a roll has left these armies, unless another roll does.
    fn stage_at(&self, BattleEnd { attackers, defenders }: BattleEnd) -> Option<Stage> {
        let stage = self.fight.stage_after(self.fight.attack_dice(attackers), attackers, defenders);
        let must_ask = self.fight.defence_dice(defenders).is_none();
        stage.or(must_ask.then_some(Stage::Defend(self.fight.attack)))
    }

    /// The position after one of its ends. The turn is not ended, even if nothing is left to do.
    pub(crate) fn state_after(&self, end: BattleEnd) -> State {
        let attack = self.fight.attack;
        let mut state = self.state.clone();
        state.set_armies(attack.source, end.attackers);
        state.set_armies(attack.target, end.defenders);
        state.stage = self.stage_at(end).expect("it is one of the battle's ends");
        state.finish_fight(attack, &mut NoLog);
        state
    }
}

impl State {
    /// `None` if the order, which must be legal, rolls no dice.
    pub(crate) fn coming_battle(&self, order: &Order) -> Option<ComingBattle<'_>> {
        let (attack, chosen_defence) = match (order, &self.stage) {
            (&Order::Attack(attack), _) => (attack, None),
            (&Order::Defend(dice), &Stage::Defend(attack)) => (attack, Some(dice)),
            _ => return None,
        };
        let fight = self.fight_of(attack);
        let first_defence =
            chosen_defence.or(fight.defence_dice(self.board.armies(attack.target)))?;
        Some(ComingBattle { state: self, fight, first_defence })
    }

    /// Just after `seat` has drawn `card`: each picture that it could have drawn, with its chance,
    /// and the position with the lowest such card in its hand instead.
    pub(crate) fn other_draws(
        &self,
        seat: Seat,
        card: CardId,
    ) -> SmallVec<[(Picture, f32, Self); 4]> {
        let pool = || self.deck.iter().copied().chain([card]);
        let pictures = [Picture::Infantry, Picture::Cavalry, Picture::Artillery, Picture::Wild];
        let draw = |picture| {
            let alike = || pool().filter(|&id| self.game.map()[id].picture == picture);
            let instead = alike().min()?;
            let mut state = self.clone();
            let hand = &mut state.seats[seat.index()].hand;
            hand.iter_mut().filter(|held| **held == card).for_each(|held| *held = instead);
            hand.sort_unstable();
            Some((picture, alike().count() as f32 / pool().count() as f32, state))
        };
        pictures.into_iter().filter_map(draw).collect()
    }

    /// If a conquest awaits its armies: the position once the most have moved in.
    pub(crate) fn after_moving_all_in(&self) -> Option<Self> {
        let Stage::MoveIn(front) = self.stage else { return None };
        let mut state = self.clone();
        state.move_in(self.board.armies(front.source) - 1, &mut NoLog);
        Some(state)
    }
}
