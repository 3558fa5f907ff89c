//! The fields of prompts, replies and steps, by their numbers in the `.proto` files.

use prost::Message;

use super::ProtoWriter;
use crate::referee::{Action, Choice, EventCodec, Prompt, Reply, Step};
use crate::risk::{
    Attack, Event, Legal, Move, Order, Owner, TerritoryId, TruceEnd, TruceOffer, View,
};
use crate::wire::message::millis;
use crate::wire::{Coded, Ids, pb};

const PROMPT_EVENTS: u32 = 6;

/// Events as the fields of a prompt.
pub static EVENT_CODEC: EventCodec = EventCodec {
    write: |event, bytes| ProtoWriter(bytes).nested(PROMPT_EVENTS, |writer| event.encode(writer)),
    read: |bytes, game| {
        let prompt = pb::Prompt::decode(bytes).expect("what is written can be read");
        Ids(game).events(prompt.events).expect("they are this game's")
    },
};

/// What can be written as the fields of its message in the protocol.
pub trait Encode {
    /// Appends its fields.
    fn encode(&self, writer: &mut ProtoWriter);

    /// The same as a generated type, for JSON and for messages that are seldom sent.
    fn to_message<M: Message + Default>(&self) -> M {
        let mut bytes = Vec::new();
        self.encode(&mut ProtoWriter(&mut bytes));
        M::decode(&bytes[..]).expect("what is written can be read")
    }
}

#[inline(always)]
fn zigzag(owner: Owner) -> u32 {
    // A `match` would be a jump for each territory, which no processor can predict.
    let seat = owner.seat().map_or(0, |seat| 2 * seat.0);
    let is = |other| u8::from(owner == other);
    u32::from(seat + is(Owner::Nobody) + 3 * is(Owner::Neutral) + 5 * is(Owner::Unknown))
}

impl ProtoWriter<'_> {
    #[inline(always)]
    fn territories(&mut self, field: u32, ids: &[TerritoryId]) {
        self.list(field, ids, |id| id.0);
    }

    fn truce_offer(&mut self, field: u32, offer: TruceOffer) {
        self.nested(field, |writer| writer.generated(&pb::risk::TruceOffer::from(offer)));
    }

    fn truce_end(&mut self, field: u32, end: TruceEnd) {
        self.nested(field, |writer| writer.generated(&pb::risk::TruceEnd::from(end)));
    }

    fn events(&mut self, field: u32, events: &[Event]) {
        events.iter().for_each(|event| self.nested(field, |writer| event.encode(writer)));
    }
}

/// With its game's id.
impl Encode for (u32, &Prompt) {
    fn encode(&self, writer: &mut ProtoWriter) {
        let &(game_id, prompt) = self;
        writer.number(1, game_id);
        writer.number(2, prompt.decision_id);
        writer.optional(3, prompt.time_left.map(millis));
        writer.nested(4, |writer| prompt.view.encode(writer));
        writer.nested(5, |writer| prompt.legal.encode(writer));
        writer.events(PROMPT_EVENTS, &prompt.events);
        writer.0.extend_from_slice(&prompt.encoded_events);
        if let Some(rejection) = &prompt.rejection {
            writer.nested(7, |writer| writer.generated(&pb::risk::Rejection::from(rejection)));
        }
        writer.number(8, prompt.events_skipped);
        if let Some(diplomacy) = &prompt.diplomacy {
            writer.nested(9, |writer| writer.generated(&pb::Diplomacy::from(diplomacy)));
        }
    }
}

/// With the ids of its game and its decision.
impl Encode for (u32, u32, &Reply) {
    fn encode(&self, writer: &mut ProtoWriter) {
        let &(game_id, decision_id, reply) = self;
        writer.number(1, game_id);
        writer.number(2, decision_id);
        if let Some(order) = reply.order() {
            writer.nested(3, |writer| order.encode(writer));
        }
        writer.number(4, matches!(reply.choice, Choice::Resign));
        if !reply.note.is_empty() || !reply.metrics.is_empty() || !reply.talk.is_empty() {
            let note = reply.note.clone();
            let metrics = reply.metrics.iter().cloned().collect();
            writer.generated(&pb::Reply { note, metrics, ..pb::Reply::of_talk(&reply.talk) });
        }
    }
}

impl Encode for Step {
    fn encode(&self, writer: &mut ProtoWriter) {
        writer.number(1, self.seat.0);
        match &self.action {
            Action::Order(order) | Action::Fallback(order) => {
                writer.nested(2, |writer| order.encode(writer));
            }
            Action::Forfeit(seats) => writer.list(3, seats, |seat| seat.0.into()),
        }
        writer.number(4, matches!(self.action, Action::Fallback(_)));
        writer.events(5, &self.events);
    }
}

impl Encode for View {
    fn encode(&self, writer: &mut ProtoWriter) {
        writer.number(1, self.seat.0);
        writer.number(2, self.round);
        writer.number(3, self.turn.0);
        writer.number(4, self.phase.map_or(0, Coded::code) as u32);
        writer.byte_list(5, &self.board.owners, |owner| zigzag(owner) as u8);
        writer.list(6, &self.board.armies, |armies| armies);
        writer.list(7, &self.hand, |card| card.0);
        writer.list(8, &self.hand_sizes, |size| size);
        writer.byte_list(9, &self.statuses, |status| status.code() as u8);
        for progress in &self.missions {
            writer.three_numbers(10, [progress.mission.0, progress.have, progress.need]);
        }
        for (seat, mission) in &self.claimed {
            writer.nested(11, |writer| {
                writer.number(1, seat.0);
                writer.number(2, mission.0);
            });
        }
        writer.number(12, self.sets_traded);
        writer.number(13, self.deck_size);
        writer.number(14, self.reserve);
        if self.turn == self.seat {
            writer.nested(15, |writer| {
                writer.number(1, self.so_far.conquests);
                writer.list(2, self.so_far.continents(), |id| id.0);
                writer.number(3, self.so_far.claimed);
                writer.number(4, self.so_far.territory_bonus_taken);
                writer.number(5, self.so_far.deployed);
            });
        }
        if !self.game.missions().is_empty() {
            writer.nested(16, |writer| {
                writer.number(1, self.feats.starting_territories);
                writer.number(2, self.feats.most_conquests);
                writer.number(3, self.feats.most_continents);
                writer.list(4, self.feats.eliminated(), |seat| seat.0.into());
            });
        }
        if let Some(front) = self.front {
            writer.three_numbers(17, [front.source.0, front.target.0, front.dice]);
        }
        writer.list(18, &self.discards, |card| card.0);
    }
}

impl Encode for Legal {
    fn encode(&self, writer: &mut ProtoWriter) {
        writer.territories(1, &self.picks);
        for set in &self.trades {
            writer.nested(2, |writer| {
                writer.list(1, &set.cards, |card| card.0);
                writer.number(2, set.armies);
                writer.territories(3, &set.bonus_territories);
            });
        }
        if self.deploy_armies > 0 {
            writer.nested(3, |writer| {
                writer.number(1, self.deploy_armies);
                writer.territories(2, &self.deploy_territories);
            });
        }
        for attack in &self.attacks {
            writer.three_numbers(4, [attack.source.0, attack.target.0, attack.dice]);
        }
        writer.number(5, self.defend_dice);
        if let Some(range) = self.move_in {
            writer.nested(6, |writer| {
                writer.number(1, range.source.0);
                writer.number(2, range.target.0);
                writer.number(3, range.least);
                writer.number(4, range.most);
            });
        }
        for range in &self.fortifies {
            writer.nested(7, |writer| {
                writer.territories(1, &range.sources);
                writer.territories(2, &range.targets);
            });
        }
        writer.list(8, &self.claims, |mission| mission.0);
        writer.number(9, self.done);
    }
}

impl Encode for Order {
    fn encode(&self, writer: &mut ProtoWriter) {
        match *self {
            Self::Pick(territory) => {
                writer.nested(1, |writer| writer.optional(1, Some(territory.0)))
            }
            Self::Trade { cards, bonus_territory } => writer.nested(2, |writer| {
                writer.list(1, &cards, |card| card.0);
                writer.optional(2, bonus_territory.map(|id| id.0));
            }),
            Self::Deploy(ref placements) => writer.nested(3, |writer| {
                for placement in placements {
                    writer.nested(1, |writer| {
                        writer.optional(1, Some(placement.territory.0));
                        writer.number(2, placement.armies);
                    });
                }
            }),
            Self::Attack(Attack { source, target, dice, floor, move_in }) => {
                writer.nested(4, |writer| {
                    writer.optional(1, Some(source.0));
                    writer.optional(2, Some(target.0));
                    writer.optional(3, dice);
                    writer.optional(4, floor);
                    writer.optional(5, move_in);
                })
            }
            Self::Defend(dice) => writer.nested(5, |writer| writer.number(1, dice)),
            Self::MoveIn(armies) => writer.nested(6, |writer| writer.number(1, armies)),
            Self::Fortify { source, target, armies } => writer.nested(7, |writer| {
                writer.optional(1, Some(source.0));
                writer.optional(2, Some(target.0));
                writer.number(3, armies);
            }),
            Self::Claim(mission) => writer.nested(8, |writer| writer.optional(1, Some(mission.0))),
            Self::Done => writer.nested(9, |_| {}),
        }
    }
}

impl Encode for Event {
    fn encode(&self, writer: &mut ProtoWriter) {
        match *self {
            Self::TurnStarted { seat, round, income } => writer.nested(1, |writer| {
                writer.number(1, seat.0);
                writer.number(2, round);
                writer.optional(3, income);
            }),
            Self::Placed { owner, territory, armies } => {
                writer.three_numbers(2, [zigzag(owner), territory.0, armies])
            }
            Self::Traded { seat, cards, armies } => writer.nested(3, |writer| {
                writer.number(1, seat.0);
                writer.list(2, &cards, |card| card.0);
                writer.number(3, armies);
            }),
            Self::Battle(ref battle) => writer.nested(4, |writer| {
                writer.number(1, zigzag(battle.attacker));
                writer.number(2, zigzag(battle.defender));
                writer.optional(3, battle.source.map(|id| id.0));
                writer.optional(4, battle.target.map(|id| id.0));
                writer.varint_list(5, battle.rolls(), |roll| roll.digits());
                writer.number(6, battle.attacker_lost);
                writer.number(7, battle.defender_lost);
            }),
            Self::Conquered { seat, territory, defender } => {
                writer.three_numbers(5, [seat.0.into(), territory.0, zigzag(defender)])
            }
            Self::MovedIn(moved) => writer.nested(6, |writer| moved.encode(writer)),
            Self::Fortified(moved) => writer.nested(7, |writer| moved.encode(writer)),
            Self::Eliminated { seat, by, card_count, ref cards } => writer.nested(8, |writer| {
                writer.number(1, seat.0);
                writer.number(2, by.0);
                writer.number(3, card_count);
                writer.list(4, cards, |card| card.0);
            }),
            Self::CardDrawn { seat, card } => writer.nested(9, |writer| {
                writer.number(1, seat.0);
                writer.optional(2, card.map(|id| id.0));
            }),
            Self::MissionDrawn { seat, mission } => writer.nested(10, |writer| {
                writer.number(1, seat.0);
                writer.optional(2, mission.map(|id| id.0));
            }),
            Self::MissionClaimed { seat, mission } => writer.nested(11, |writer| {
                writer.number(1, seat.0);
                writer.number(2, mission.0);
            }),
            Self::Forfeited(seat) => writer.nested(12, |writer| writer.number(1, seat.0)),
            Self::Said { seat, to, ref text } => writer.nested(13, |writer| {
                writer.number(1, seat.0);
                writer.optional(2, to.map(|to| to.0.into()));
                writer.encoded(3, text.as_bytes());
            }),
            Self::TruceOffered(offer) => writer.truce_offer(14, offer),
            Self::TruceMade(offer) => writer.truce_offer(15, offer),
            Self::TruceBroken(end) => writer.truce_end(16, end),
            Self::TruceEnded(end) => writer.truce_end(17, end),
        }
    }
}

impl Encode for Move {
    fn encode(&self, writer: &mut ProtoWriter) {
        writer.number(1, self.seat.0);
        writer.optional(2, self.source.map(|id| id.0));
        writer.optional(3, self.target.map(|id| id.0));
        writer.number(4, self.armies);
    }
}
