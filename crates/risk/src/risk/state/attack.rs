//! Battles, conquests and eliminations.

use smallvec::SmallVec;

use super::{Log, Stage, State};
use crate::risk::{
    Attack, Battle, Chance, Event, Front, Owner, Record, Roll, Seat, Status, TerritoryId,
};

/// After an elimination, a hand of this many cards is traded at once.
const OVERFULL_HAND: usize = 6;

/// When one order's dice are rolled, and how many.
#[derive(Clone, Copy)]
pub(super) struct Fight {
    pub attack: Attack,
    defender_chooses: bool,
}

impl Fight {
    #[inline]
    pub(super) fn attack_dice(self, attackers: u32) -> u32 {
        self.attack.dice.unwrap_or(3).min(attackers - 1)
    }

    /// `None` if the defender must be asked.
    #[inline]
    pub(super) fn defence_dice(self, defenders: u32) -> Option<u32> {
        (!self.defender_chooses || defenders == 1).then_some(defenders.min(2))
    }

    /// What follows a roll of `dice` that has left these armies, unless another roll does.
    #[inline]
    pub(super) fn stage_after(self, dice: u32, attackers: u32, defenders: u32) -> Option<Stage> {
        let Attack { source, target, floor, .. } = self.attack;
        if defenders == 0 {
            Some(Stage::MoveIn(Front { source, target, dice }))
        } else {
            floor.is_none_or(|floor| attackers <= floor).then_some(Stage::Attack)
        }
    }
}

impl State {
    pub(super) fn attack_dice(&self, attack: Attack) -> u32 {
        self.fight_of(attack).attack_dice(self.board.armies(attack.source))
    }

    #[inline]
    pub(super) fn fight_of(&self, attack: Attack) -> Fight {
        let defender_chooses = self.board.owner(attack.target).seat().is_some_and(|seat| {
            self.seats[seat.index()].chooses_defence && self.status(seat) == Status::Playing
        });
        Fight { attack, defender_chooses }
    }

    /// Rolls until the attack is over, or the defender must be asked for its dice.
    pub(super) fn fight<L: Log>(
        &mut self,
        attack: Attack,
        mut chosen_defence: Option<u32>,
        chance: &mut impl Chance,
        log: &mut L,
    ) {
        let Attack { source, target, .. } = attack;
        let fight = self.fight_of(attack);
        let mut battle = Battle {
            attacker: Owner::Seat(self.turn),
            defender: self.board.owner(target),
            source: Some(source),
            target: Some(target),
            attacker_lost: 0,
            defender_lost: 0,
            rolls: SmallVec::new(),
        };
        let mut attackers = self.board.armies(source);
        let mut defenders = self.board.armies(target);
        self.stage = loop {
            let Some(defence) = chosen_defence.take().or(fight.defence_dice(defenders)) else {
                break Stage::Defend(attack);
            };
            let dice = fight.attack_dice(attackers);
            let roll = Roll::throw(chance, dice, defence);
            let (attacker_lost, defender_lost) = roll.losses();
            attackers -= attacker_lost;
            defenders -= defender_lost;
            battle.attacker_lost += attacker_lost;
            battle.defender_lost += defender_lost;
            if L::IS_KEPT {
                battle.rolls.push(roll);
            }
            if let Some(stage) = fight.stage_after(dice, attackers, defenders) {
                break stage;
            }
        };
        self.set_armies(source, attackers);
        self.set_armies(target, defenders);
        if !battle.rolls.is_empty() {
            log.push(self.record_between(Event::Battle(battle), source, target));
        }
        self.finish_fight(attack, log);
    }

    #[inline]
    pub(super) fn finish_fight(&mut self, attack: Attack, log: &mut impl Log) {
        let Stage::MoveIn(front) = self.stage else { return };
        self.conquer(attack.target, log);
        let least = front.dice;
        let most = self.board.armies(attack.source) - 1;
        let is_alone = self.playing().count() < 2;
        let forced = (least == most || is_alone).then_some(least);
        if let Some(armies) = attack.move_in.or(forced) {
            self.move_in(armies.clamp(least, most), log);
        }
        if is_alone {
            self.finish_if_alone(log);
        }
    }

    fn conquer(&mut self, territory: TerritoryId, log: &mut impl Log) {
        let seat = self.turn;
        let defender = self.board.owner(territory);
        // Before the change of hands, so that the loser is among the witnesses.
        log.push(Record::at(
            Event::Conquered { seat, territory, defender },
            self.witnesses(territory),
        ));
        self.set_owner(territory, Owner::Seat(seat));

        let continent = self.game.map()[territory].continent;
        self.so_far.conquests += 1;
        if !self.so_far.continents.contains(&continent) {
            self.so_far.continents.push(continent);
        }
        let feats = &mut self.seats[seat.index()].feats;
        feats.most_conquests = feats.most_conquests.max(self.so_far.conquests);
        feats.most_continents = feats.most_continents.max(self.so_far.continents.len() as u32);

        if let Some(loser) = defender.seat().filter(|&loser| self.holdings(loser).all.is_empty()) {
            self.eliminate(loser, log);
        }
    }

    fn eliminate(&mut self, seat: Seat, log: &mut impl Log) {
        self.departures += 1;
        let loser = &mut self.seats[seat.index()];
        loser.eliminated_at = Some(self.departures);
        loser.missions.clear();
        let cards = std::mem::take(&mut loser.hand).into_vec();
        self.take_cards(&cards);
        self.mover_mut().feats.eliminated.push(seat);
        let card_count = cards.len() as u32;
        log.push(Record::new(Event::Eliminated { seat, by: self.turn, card_count, cards }));
    }

    pub(super) fn move_in(&mut self, armies: u32, log: &mut impl Log) {
        let Stage::MoveIn(Front { source, target, .. }) = self.stage else { return };
        let moved = self.shift(source, target, armies);
        log.push(self.record_between(Event::MovedIn(moved), source, target));
        let must_trade =
            self.game.rules().mid_turn_trade && self.mover().hand.len() >= OVERFULL_HAND;
        self.stage = if must_trade { Stage::Deploy } else { Stage::Attack };
    }
}
