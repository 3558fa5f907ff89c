//! Events.

use super::pb::risk as pb;
use super::pb::risk::event::Kind;
use super::{Decoded, Encode, Ids, WireError, each};
use crate::risk::{Battle, Event, Move, Roll, TerritoryId};

pub(crate) fn write_events(events: &[Event]) -> Vec<pb::Event> {
    events.iter().map(Encode::to_message).collect()
}

impl Ids<'_> {
    /// Skips kinds that a later version has added.
    pub fn events(self, events: Vec<pb::Event>) -> Decoded<Vec<Event>> {
        let mut read = Vec::with_capacity(events.len());
        for kind in events.into_iter().filter_map(|event| event.kind) {
            read.push(self.event(kind)?);
        }
        Ok(read)
    }

    fn event(self, kind: Kind) -> Decoded<Event> {
        Ok(match kind {
            Kind::TurnStarted(pb::TurnStarted { seat, round, income }) => {
                Event::TurnStarted { seat: self.seat(seat)?, round, income }
            }
            Kind::Placed(pb::Placed { owner, territory, armies }) => Event::Placed {
                owner: self.owner(owner)?,
                territory: self.territory(territory)?,
                armies,
            },
            Kind::Traded(pb::Traded { seat, cards, armies }) => {
                Event::Traded { seat: self.seat(seat)?, cards: self.set(&cards)?, armies }
            }
            Kind::Battle(battle) => Event::Battle(self.battle(battle)?),
            Kind::Conquered(pb::Conquered { seat, territory, defender }) => Event::Conquered {
                seat: self.seat(seat)?,
                territory: self.territory(territory)?,
                defender: self.owner(defender)?,
            },
            Kind::MovedIn(moved) => Event::MovedIn(self.moved(moved)?),
            Kind::Fortified(moved) => Event::Fortified(self.moved(moved)?),
            Kind::Eliminated(pb::Eliminated { seat, by, card_count, cards }) => Event::Eliminated {
                seat: self.seat(seat)?,
                by: self.seat(by)?,
                card_count,
                cards: each(cards, |id| self.card(id))?,
            },
            Kind::CardDrawn(pb::CardDrawn { seat, card }) => Event::CardDrawn {
                seat: self.seat(seat)?,
                card: card.map(|id| self.card(id)).transpose()?,
            },
            Kind::MissionDrawn(pb::MissionDrawn { seat, mission }) => Event::MissionDrawn {
                seat: self.seat(seat)?,
                mission: mission.map(|id| self.mission(id)).transpose()?,
            },
            Kind::MissionClaimed(pb::MissionClaimed { seat, mission }) => {
                Event::MissionClaimed { seat: self.seat(seat)?, mission: self.mission(mission)? }
            }
            Kind::Forfeited(pb::Forfeited { seat }) => Event::Forfeited(self.seat(seat)?),
            Kind::Said(pb::Said { seat, to, text }) => Event::Said {
                seat: self.seat(seat)?,
                to: to.map(|id| self.seat(id)).transpose()?,
                text: text.into(),
            },
            Kind::TruceOffered(offer) => Event::TruceOffered(self.truce_offer(offer)?),
            Kind::TruceMade(offer) => Event::TruceMade(self.truce_offer(offer)?),
            Kind::TruceBroken(end) => Event::TruceBroken(self.truce_end(end)?),
            Kind::TruceEnded(end) => Event::TruceEnded(self.truce_end(end)?),
        })
    }

    fn end(self, id: Option<u32>) -> Decoded<Option<TerritoryId>> {
        id.map(|id| self.territory(id)).transpose()
    }

    fn battle(self, battle: pb::Battle) -> Decoded<Battle> {
        let roll = |&digits: &u32| {
            Roll::from_digits(digits)
                .ok_or_else(|| WireError(format!("{digits} is no roll of dice")))
        };
        Ok(Battle {
            attacker: self.owner(battle.attacker)?,
            defender: self.owner(battle.defender)?,
            source: self.end(battle.source)?,
            target: self.end(battle.target)?,
            attacker_lost: battle.attacker_lost,
            defender_lost: battle.defender_lost,
            rolls: battle.rolls.iter().map(roll).collect::<Decoded<_>>()?,
        })
    }

    fn moved(self, pb::Moved { seat, source, target, armies }: pb::Moved) -> Decoded<Move> {
        Ok(Move {
            seat: self.seat(seat)?,
            source: self.end(source)?,
            target: self.end(target)?,
            armies,
        })
    }
}
