//! Events.

use super::pb::risk as pb;
use super::pb::risk::event::Kind;
use super::{Decoded, Ids, WireError, each, owner_code};
use crate::risk::{Battle, Event, Move, Roll, TerritoryId};

impl From<&Event> for pb::Event {
    fn from(event: &Event) -> Self {
        let kind = match *event {
            Event::TurnStarted { seat, round, income } => {
                Kind::TurnStarted(pb::TurnStarted { seat: seat.0.into(), round, income })
            }
            Event::Placed { owner, territory, armies } => Kind::Placed(pb::Placed {
                owner: owner_code(owner),
                territory: territory.0,
                armies,
            }),
            Event::Traded { seat, cards, armies } => Kind::Traded(pb::Traded {
                seat: seat.0.into(),
                cards: cards.map(|card| card.0).into(),
                armies,
            }),
            Event::Battle(ref battle) => Kind::Battle(pb::Battle {
                attacker: owner_code(battle.attacker),
                defender: owner_code(battle.defender),
                source: battle.source.map(|id| id.0),
                target: battle.target.map(|id| id.0),
                rolls: battle.rolls().iter().map(|roll| roll.digits()).collect(),
                attacker_lost: battle.attacker_lost,
                defender_lost: battle.defender_lost,
            }),
            Event::Conquered { seat, territory, defender } => Kind::Conquered(pb::Conquered {
                seat: seat.0.into(),
                territory: territory.0,
                defender: owner_code(defender),
            }),
            Event::MovedIn(moved) => Kind::MovedIn(moved.into()),
            Event::Fortified(moved) => Kind::Fortified(moved.into()),
            Event::Eliminated { seat, by, card_count, ref cards } => {
                Kind::Eliminated(pb::Eliminated {
                    seat: seat.0.into(),
                    by: by.0.into(),
                    card_count,
                    cards: cards.iter().map(|card| card.0).collect(),
                })
            }
            Event::CardDrawn { seat, card } => {
                Kind::CardDrawn(pb::CardDrawn { seat: seat.0.into(), card: card.map(|id| id.0) })
            }
            Event::MissionDrawn { seat, mission } => Kind::MissionDrawn(pb::MissionDrawn {
                seat: seat.0.into(),
                mission: mission.map(|id| id.0),
            }),
            Event::MissionClaimed { seat, mission } => {
                Kind::MissionClaimed(pb::MissionClaimed { seat: seat.0.into(), mission: mission.0 })
            }
            Event::Forfeited(seat) => Kind::Forfeited(pb::Forfeited { seat: seat.0.into() }),
        };
        Self { kind: Some(kind) }
    }
}

impl From<Move> for pb::Moved {
    fn from(Move { seat, source, target, armies }: Move) -> Self {
        Self {
            seat: seat.0.into(),
            source: source.map(|id| id.0),
            target: target.map(|id| id.0),
            armies,
        }
    }
}

pub(crate) fn write_events(events: &[Event]) -> Vec<pb::Event> {
    events.iter().map(Into::into).collect()
}

impl Ids<'_> {
    /// Skips kinds that a later version has added.
    pub(crate) fn events(self, events: Vec<pb::Event>) -> Decoded<Vec<Event>> {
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
