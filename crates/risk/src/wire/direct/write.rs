//! The fields of prompts, replies and steps, by their numbers in the `.proto` files.

use super::Pen;
use crate::referee::{Action, Choice, Prompt, Reply, Step};
use crate::risk::{Attack, Event, Legal, Move, Order, Owner, TerritoryId, View};
use crate::wire::message::millis;
use crate::wire::{Coded, owner_code, pb};

/// What can be written as the fields of its message in the protocol.
pub trait Encode {
    fn encode(&self, pen: &mut Pen);

    /// The same as a generated type, for JSON and for messages that are seldom sent.
    fn to_message<M: prost::Message + Default>(&self) -> M {
        let mut bytes = Vec::new();
        self.encode(&mut Pen(&mut bytes));
        M::decode(&bytes[..]).expect("what is written can be read")
    }
}

#[inline(always)]
fn zigzag(owner: Owner) -> u32 {
    let code = owner_code(owner);
    (code << 1 ^ code >> 31) as u32
}

impl Pen<'_> {
    #[inline(always)]
    fn territories(&mut self, field: u32, ids: &[TerritoryId]) {
        self.list(field, ids, |id| id.0);
    }

    fn events(&mut self, field: u32, events: &[Event]) {
        events.iter().for_each(|event| self.nested(field, |pen| event.encode(pen)));
    }
}

/// With its game's id.
impl Encode for (u32, &Prompt) {
    fn encode(&self, pen: &mut Pen) {
        let &(game_id, prompt) = self;
        pen.number(1, game_id);
        pen.number(2, prompt.decision_id);
        pen.optional(3, prompt.time_left.map(millis));
        pen.nested(4, |pen| prompt.view.encode(pen));
        pen.nested(5, |pen| prompt.legal.encode(pen));
        pen.events(6, &prompt.events);
        if let Some(rejection) = &prompt.rejection {
            pen.nested(7, |pen| pen.generated(&pb::risk::Rejection::from(rejection)));
        }
        pen.number(8, prompt.events_skipped);
    }
}

/// With the ids of its game and its decision.
impl Encode for (u32, u32, &Reply) {
    fn encode(&self, pen: &mut Pen) {
        let &(game_id, decision_id, reply) = self;
        pen.number(1, game_id);
        pen.number(2, decision_id);
        if let Some(order) = reply.order() {
            pen.nested(3, |pen| order.encode(pen));
        }
        pen.number(4, matches!(reply.choice, Choice::Resign));
        if !reply.note.is_empty() || !reply.metrics.is_empty() {
            let (note, metrics) = (reply.note.clone(), reply.metrics.iter().cloned().collect());
            pen.generated(&pb::Reply { note, metrics, ..pb::Reply::default() });
        }
    }
}

impl Encode for Step {
    fn encode(&self, pen: &mut Pen) {
        pen.number(1, self.seat.0);
        match &self.action {
            Action::Order(order) | Action::Fallback(order) => {
                pen.nested(2, |pen| order.encode(pen));
            }
            Action::Forfeit(seats) => pen.list(3, seats, |seat| seat.0.into()),
        }
        pen.number(4, matches!(self.action, Action::Fallback(_)));
        pen.events(5, &self.events);
    }
}

impl Encode for View {
    fn encode(&self, pen: &mut Pen) {
        pen.number(1, self.seat.0);
        pen.number(2, self.round);
        pen.number(3, self.turn.0);
        pen.number(4, self.phase.map_or(0, Coded::code) as u32);
        pen.list(5, &self.board.owners, zigzag);
        pen.list(6, &self.board.armies, |armies| armies);
        pen.list(7, &self.hand, |card| card.0);
        pen.list(8, &self.hand_sizes, |size| size);
        pen.list(9, &self.statuses, |status| status.code() as u32);
        for progress in &self.missions {
            pen.nested(10, |pen| {
                pen.number(1, progress.mission.0);
                pen.number(2, progress.have);
                pen.number(3, progress.need);
            });
        }
        for (seat, mission) in &self.claimed {
            pen.nested(11, |pen| {
                pen.number(1, seat.0);
                pen.number(2, mission.0);
            });
        }
        pen.number(12, self.sets_traded);
        pen.number(13, self.deck_size);
        pen.number(14, self.reserve);
        if self.turn == self.seat {
            pen.nested(15, |pen| {
                pen.number(1, self.so_far.conquests);
                pen.list(2, self.so_far.continents(), |id| id.0);
                pen.number(3, self.so_far.claimed);
                pen.number(4, self.so_far.territory_bonus_taken);
                pen.number(5, self.so_far.deployed);
            });
        }
        if !self.game.missions().is_empty() {
            pen.nested(16, |pen| {
                pen.number(1, self.feats.starting_territories);
                pen.number(2, self.feats.most_conquests);
                pen.number(3, self.feats.most_continents);
                pen.list(4, self.feats.eliminated(), |seat| seat.0.into());
            });
        }
        if let Some(front) = self.front {
            pen.nested(17, |pen| {
                pen.number(1, front.source.0);
                pen.number(2, front.target.0);
                pen.number(3, front.dice);
            });
        }
    }
}

impl Encode for Legal {
    fn encode(&self, pen: &mut Pen) {
        pen.territories(1, &self.picks);
        for set in &self.trades {
            pen.nested(2, |pen| {
                pen.list(1, &set.cards, |card| card.0);
                pen.number(2, set.armies);
                pen.territories(3, &set.bonus_territories);
            });
        }
        if self.deploy_armies > 0 {
            pen.nested(3, |pen| {
                pen.number(1, self.deploy_armies);
                pen.territories(2, &self.deploy_territories);
            });
        }
        for attack in &self.attacks {
            pen.nested(4, |pen| {
                pen.number(1, attack.source.0);
                pen.number(2, attack.target.0);
                pen.number(3, attack.dice);
            });
        }
        pen.number(5, self.defend_dice);
        if let Some(range) = self.move_in {
            pen.nested(6, |pen| {
                pen.number(1, range.source.0);
                pen.number(2, range.target.0);
                pen.number(3, range.least);
                pen.number(4, range.most);
            });
        }
        for range in &self.fortifies {
            pen.nested(7, |pen| {
                pen.territories(1, &range.sources);
                pen.territories(2, &range.targets);
            });
        }
        pen.list(8, &self.claims, |mission| mission.0);
        pen.number(9, self.done);
    }
}

impl Encode for Order {
    fn encode(&self, pen: &mut Pen) {
        match *self {
            Self::Pick(territory) => pen.nested(1, |pen| pen.optional(1, Some(territory.0))),
            Self::Trade { cards, bonus_territory } => pen.nested(2, |pen| {
                pen.list(1, &cards, |card| card.0);
                pen.optional(2, bonus_territory.map(|id| id.0));
            }),
            Self::Deploy(ref placements) => pen.nested(3, |pen| {
                for placement in placements {
                    pen.nested(1, |pen| {
                        pen.optional(1, Some(placement.territory.0));
                        pen.number(2, placement.armies);
                    });
                }
            }),
            Self::Attack(Attack { source, target, dice, floor, move_in }) => pen.nested(4, |pen| {
                pen.optional(1, Some(source.0));
                pen.optional(2, Some(target.0));
                pen.optional(3, dice);
                pen.optional(4, floor);
                pen.optional(5, move_in);
            }),
            Self::Defend(dice) => pen.nested(5, |pen| pen.number(1, dice)),
            Self::MoveIn(armies) => pen.nested(6, |pen| pen.number(1, armies)),
            Self::Fortify { source, target, armies } => pen.nested(7, |pen| {
                pen.optional(1, Some(source.0));
                pen.optional(2, Some(target.0));
                pen.number(3, armies);
            }),
            Self::Claim(mission) => pen.nested(8, |pen| pen.optional(1, Some(mission.0))),
            Self::Done => pen.nested(9, |_| {}),
        }
    }
}

impl Encode for Event {
    fn encode(&self, pen: &mut Pen) {
        match *self {
            Self::TurnStarted { seat, round, income } => pen.nested(1, |pen| {
                pen.number(1, seat.0);
                pen.number(2, round);
                pen.optional(3, income);
            }),
            Self::Placed { owner, territory, armies } => pen.nested(2, |pen| {
                pen.number(1, zigzag(owner));
                pen.number(2, territory.0);
                pen.number(3, armies);
            }),
            Self::Traded { seat, cards, armies } => pen.nested(3, |pen| {
                pen.number(1, seat.0);
                pen.list(2, &cards, |card| card.0);
                pen.number(3, armies);
            }),
            Self::Battle(ref battle) => pen.nested(4, |pen| {
                pen.number(1, zigzag(battle.attacker));
                pen.number(2, zigzag(battle.defender));
                pen.optional(3, battle.source.map(|id| id.0));
                pen.optional(4, battle.target.map(|id| id.0));
                pen.wide_list(5, battle.rolls(), |roll| roll.digits());
                pen.number(6, battle.attacker_lost);
                pen.number(7, battle.defender_lost);
            }),
            Self::Conquered { seat, territory, defender } => pen.nested(5, |pen| {
                pen.number(1, seat.0);
                pen.number(2, territory.0);
                pen.number(3, zigzag(defender));
            }),
            Self::MovedIn(moved) => pen.nested(6, |pen| moved.encode(pen)),
            Self::Fortified(moved) => pen.nested(7, |pen| moved.encode(pen)),
            Self::Eliminated { seat, by, card_count, ref cards } => pen.nested(8, |pen| {
                pen.number(1, seat.0);
                pen.number(2, by.0);
                pen.number(3, card_count);
                pen.list(4, cards, |card| card.0);
            }),
            Self::CardDrawn { seat, card } => pen.nested(9, |pen| {
                pen.number(1, seat.0);
                pen.optional(2, card.map(|id| id.0));
            }),
            Self::MissionDrawn { seat, mission } => pen.nested(10, |pen| {
                pen.number(1, seat.0);
                pen.optional(2, mission.map(|id| id.0));
            }),
            Self::MissionClaimed { seat, mission } => pen.nested(11, |pen| {
                pen.number(1, seat.0);
                pen.number(2, mission.0);
            }),
            Self::Forfeited(seat) => pen.nested(12, |pen| pen.number(1, seat.0)),
        }
    }
}

impl Encode for Move {
    fn encode(&self, pen: &mut Pen) {
        pen.number(1, self.seat.0);
        pen.optional(2, self.source.map(|id| id.0));
        pen.optional(3, self.target.map(|id| id.0));
        pen.number(4, self.armies);
    }
}
