//! Battles, conquests and eliminations.

use smallvec::SmallVec;

use super::{Stage, State};
use crate::risk::{
    Attack, Battle, Chance, Event, Front, Owner, Record, Roll, Seat, Status, TerritoryId,
};

/// After an elimination, a hand of this many cards is traded at once.
const OVERFULL_HAND: usize = 6;

impl State {
    pub(super) fn attack_dice(&self, attack: Attack) -> u32 {
        attack.dice.unwrap_or(3).min(self.board.armies(attack.source) - 1)
    }

    /// Rolls until the attack is over, or the defender must be asked for its dice.
    pub(super) fn fight(
        &mut self,
        attack: Attack,
        mut chosen_defence: Option<u32>,
        chance: &mut impl Chance,
        log: &mut Vec<Record>,
    ) {
        let Attack { source, target, .. } = attack;
        let defender = self.board.owner(target);
        let defender_chooses = defender.seat().is_some_and(|seat| {
            self.seats[seat.index()].chooses_defence && self.status(seat) == Status::Playing
        });
        let mut battle = Battle {
            attacker: Owner::Seat(self.turn),
            defender,
            source: Some(source),
            target: Some(target),
            attacker_lost: 0,
            defender_lost: 0,
            rolls: SmallVec::new(),
        };
        self.stage = loop {
            let most = self.board.armies(target).min(2);
            let defence = match chosen_defence.take() {
                None if defender_chooses && most > 1 => break Stage::Defend(attack),
                chosen => chosen.unwrap_or(most),
            };
            let dice = self.attack_dice(attack);
            let roll = Roll::throw(chance, dice, defence);
            let (attacker_lost, defender_lost) = roll.losses();
            self.board.armies[source.index()] -= attacker_lost;
            self.board.armies[target.index()] -= defender_lost;
            battle.attacker_lost += attacker_lost;
            battle.defender_lost += defender_lost;
            battle.rolls.push(roll);
            if self.board.armies(target) == 0 {
                break Stage::MoveIn(Front { source, target, dice });
            }
            if attack.floor.is_none_or(|floor| self.board.armies(source) <= floor) {
                break Stage::Attack;
            }
        };
        if !battle.rolls.is_empty() {
            log.push(self.record_between(Event::Battle(battle), source, target));
        }
        if let Stage::MoveIn(front) = self.stage {
            self.conquer(target, log);
            let least = front.dice;
            let most = self.board.armies(source) - 1;
            let forced = (least == most || self.playing().count() < 2).then_some(least);
            if let Some(armies) = attack.move_in.or(forced) {
                self.move_in(armies.clamp(least, most), log);
                self.finish_if_alone(log);
            }
        }
    }

    fn conquer(&mut self, territory: TerritoryId, log: &mut Vec<Record>) {
        let seat = self.turn;
        let defender = self.board.owner(territory);
        // Before the change of hands, so that the loser is among the witnesses.
        log.push(Record::at(
            Event::Conquered { seat, territory, defender },
            self.witnesses(territory),
        ));
        self.board.owners[territory.index()] = Owner::Seat(seat);

        let continent = self.game.map()[territory].continent;
        self.so_far.conquests += 1;
        if !self.so_far.continents.contains(&continent) {
            self.so_far.continents.push(continent);
        }
        let feats = &mut self.seats[seat.index()].feats;
        feats.most_conquests = feats.most_conquests.max(self.so_far.conquests);
        feats.most_continents = feats.most_continents.max(self.so_far.continents.len() as u32);

        if let Some(loser) = defender.seat().filter(|_| !self.board.owners.contains(&defender)) {
            self.eliminate(loser, log);
        }
    }

    fn eliminate(&mut self, seat: Seat, log: &mut Vec<Record>) {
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

    pub(super) fn move_in(&mut self, armies: u32, log: &mut Vec<Record>) {
        let Stage::MoveIn(Front { source, target, .. }) = self.stage else { return };
        let moved = self.shift(source, target, armies);
        log.push(self.record_between(Event::MovedIn(moved), source, target));
        let must_trade =
            self.game.rules().mid_turn_trade && self.mover().hand.len() >= OVERFULL_HAND;
        self.stage = if must_trade { Stage::Deploy } else { Stage::Attack };
    }
}
