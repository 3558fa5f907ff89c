//! What happens in a game, and what each seat may learn of it.

use std::sync::Arc;

use smallvec::SmallVec;

use super::id::SeatSet;
use super::{CardId, MissionId, Owner, Roll, Seat, TerritoryId};

/// One thing that happened. An `Option` is `None` where the seat may not know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A turn began.
    #[non_exhaustive]
    TurnStarted {
        /// Whose.
        seat: Seat,
        /// From 1.
        round: u32,
        /// Its armies from territories and continents.
        income: Option<u32>,
    },
    /// Armies were put on a territory: picked, dealt, deployed, or a traded card's bonus.
    #[non_exhaustive]
    Placed {
        /// Whose.
        owner: Owner,
        /// Where.
        territory: TerritoryId,
        /// How many were added.
        armies: u32,
    },
    /// A set was traded.
    #[non_exhaustive]
    Traded {
        /// By whom.
        seat: Seat,
        /// The set.
        cards: [CardId; 3],
        /// What it was worth.
        armies: u32,
    },
    /// Dice were rolled.
    Battle(Battle),
    /// A territory changed hands. It has no armies until they move in.
    #[non_exhaustive]
    Conquered {
        /// Its new holder.
        seat: Seat,
        /// Which.
        territory: TerritoryId,
        /// Who held it.
        defender: Owner,
    },
    /// Armies moved into a conquered territory.
    MovedIn(Move),
    /// Armies made a fortifying move.
    Fortified(Move),
    /// A seat lost its last territory, and its cards went to the attacker.
    #[non_exhaustive]
    Eliminated {
        /// The seat that is out.
        seat: Seat,
        /// The attacker.
        by: Seat,
        /// How many cards changed hands.
        card_count: u32,
        /// Which, for those two seats alone.
        cards: Vec<CardId>,
    },
    /// A seat drew a card.
    #[non_exhaustive]
    CardDrawn {
        /// Who.
        seat: Seat,
        /// Which.
        card: Option<CardId>,
    },
    /// A seat drew a mission.
    #[non_exhaustive]
    MissionDrawn {
        /// Who.
        seat: Seat,
        /// Which.
        mission: Option<MissionId>,
    },
    /// A mission was turned face up.
    #[non_exhaustive]
    MissionClaimed {
        /// By whom.
        seat: Seat,
        /// Which.
        mission: MissionId,
    },
    /// A seat stopped playing.
    Forfeited(Seat),
    /// A seat said something. This and the kinds below come only with the option `talk`.
    #[non_exhaustive]
    Said {
        /// The speaker.
        seat: Seat,
        /// The one seat that is told besides the speaker, or `None` for all.
        to: Option<Seat>,
        /// The speaker's own words, which need not be true.
        text: Arc<str>,
    },
    /// A truce was offered. Only its two seats are told.
    TruceOffered(TruceOffer),
    /// An offer was accepted. Only its two seats are told.
    TruceMade(TruceOffer),
    /// A seat attacked another with which it had a truce. Every seat is told.
    TruceBroken(TruceEnd),
    /// A truce ran out, or one of its seats left the game. Only its two seats are told.
    TruceEnded(TruceEnd),
}

/// An offer of a truce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TruceOffer {
    /// Who offered it.
    pub seat: Seat,
    /// To whom.
    pub to: Seat,
    /// How long it lasts once it is accepted.
    pub rounds: u32,
}

/// The seats of a truce that is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TruceEnd {
    /// One of them: the attacker, if it was broken.
    pub seat: Seat,
    /// The other.
    pub other: Seat,
}

impl Event {
    /// Whether it is a message, or about a truce.
    pub fn is_talk(&self) -> bool {
        use Event::{Said, TruceBroken, TruceEnded, TruceMade, TruceOffered};
        matches!(
            self,
            Said { .. } | TruceOffered(_) | TruceMade(_) | TruceBroken(_) | TruceEnded(_)
        )
    }

    /// What a spectator may know of this event, in a game without fog.
    pub(crate) fn in_public(self) -> Option<Self> {
        Record::new(self).seen_by_spectator()
    }
}

/// One or more rolls over one border. Under fog, a seat that sees one side only learns nothing
/// of the other, and no dice.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Battle {
    /// Who attacked.
    pub attacker: Owner,
    /// Who defended.
    pub defender: Owner,
    /// Where from.
    pub source: Option<TerritoryId>,
    /// Where.
    pub target: Option<TerritoryId>,
    /// Armies lost on the source.
    pub attacker_lost: u32,
    /// Armies lost on the target.
    pub defender_lost: u32,
    pub(crate) rolls: SmallVec<[Roll; 4]>,
}

impl Battle {
    /// Keeps one enormous battle from filling a message.
    const MAX_ROLLS_SHOWN: usize = 1000;

    /// The dice, in order. A seat gets none of a battle with more than 1,000 rolls.
    pub fn rolls(&self) -> &[Roll] {
        &self.rolls
    }

    fn seen(&self, source_seen: bool, target_seen: bool) -> Self {
        let side = |seen: bool, owner, territory, lost| {
            if seen { (owner, territory, lost) } else { (Owner::Unknown, None, 0) }
        };
        let (attacker, source, attacker_lost) =
            side(source_seen, self.attacker, self.source, self.attacker_lost);
        let (defender, target, defender_lost) =
            side(target_seen, self.defender, self.target, self.defender_lost);
        let dice_seen = source_seen && target_seen && self.rolls.len() <= Self::MAX_ROLLS_SHOWN;
        let rolls = SmallVec::from_slice(if dice_seen { &self.rolls } else { &[] });
        Self { attacker, defender, source, target, attacker_lost, defender_lost, rolls }
    }
}

/// Armies that moved. Under fog an end that the seat cannot see is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// Whose.
    pub seat: Seat,
    /// Where from.
    pub source: Option<TerritoryId>,
    /// Where to.
    pub target: Option<TerritoryId>,
    /// How many.
    pub armies: u32,
}

/// An event as the arbiter knows it, with who could see its places when it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub(super) event: Event,
    /// Who saw the source, the only territory, or the income.
    pub(super) saw_source: SeatSet,
    pub(super) saw_target: SeatSet,
}

impl Record {
    pub(crate) fn new(event: Event) -> Self {
        Self::at(event, SeatSet::ALL)
    }

    pub(super) fn at(event: Event, witnesses: SeatSet) -> Self {
        Self { event, saw_source: witnesses, saw_target: witnesses }
    }

    /// The whole event, secrets included.
    pub fn event(&self) -> &Event {
        &self.event
    }

    pub(crate) fn into_event(self) -> Event {
        self.event
    }

    /// Whether it is of a usual kind that every seat sees whole.
    #[inline]
    pub(crate) fn is_public(&self) -> bool {
        use Event::{Conquered, Fortified, MovedIn, Placed, Traded, TurnStarted};
        let has_no_secret = match &self.event {
            Event::Battle(battle) => battle.rolls.len() <= Battle::MAX_ROLLS_SHOWN,
            TurnStarted { .. } | Placed { .. } | Traded { .. } | Conquered { .. } => true,
            MovedIn(_) | Fortified(_) => true,
            _ => false,
        };
        has_no_secret && self.saw_source == SeatSet::ALL && self.saw_target == SeatSet::ALL
    }

    /// What `viewer` may know of the event, if anything.
    #[inline]
    pub fn seen_by(&self, viewer: Seat) -> Option<Event> {
        let source_seen = self.saw_source.contains(viewer);
        let target_seen = self.saw_target.contains(viewer);
        if !source_seen && !target_seen && !matches!(self.event, Event::TurnStarted { .. }) {
            return None;
        }
        let ends_seen = |moved: Move| Move {
            source: moved.source.filter(|_| source_seen),
            target: moved.target.filter(|_| target_seen),
            ..moved
        };
        // No wildcard: a new kind of event must say what it shows.
        Some(match self.event {
            Event::TurnStarted { seat, round, income } => {
                Event::TurnStarted { seat, round, income: income.filter(|_| source_seen) }
            }
            Event::Battle(ref battle) => Event::Battle(battle.seen(source_seen, target_seen)),
            Event::MovedIn(moved) => Event::MovedIn(ends_seen(moved)),
            Event::Fortified(moved) => Event::Fortified(ends_seen(moved)),
            Event::Eliminated { seat, by, card_count, ref cards } => {
                let cards = if viewer == seat || viewer == by { cards.clone() } else { Vec::new() };
                Event::Eliminated { seat, by, card_count, cards }
            }
            Event::CardDrawn { seat, card } => {
                Event::CardDrawn { seat, card: card.filter(|_| viewer == seat) }
            }
            Event::MissionDrawn { seat, mission } => {
                Event::MissionDrawn { seat, mission: mission.filter(|_| viewer == seat) }
            }
            Event::Said { seat, to: Some(other), .. }
            | Event::TruceOffered(TruceOffer { seat, to: other, .. })
            | Event::TruceMade(TruceOffer { seat, to: other, .. })
            | Event::TruceEnded(TruceEnd { seat, other }) => {
                return (viewer == seat || viewer == other).then(|| self.event.clone());
            }
            Event::Said { to: None, .. }
            | Event::TruceBroken(_)
            | Event::Placed { .. }
            | Event::Traded { .. }
            | Event::Conquered { .. }
            | Event::MissionClaimed { .. }
            | Event::Forfeited(_) => self.event.clone(),
        })
    }

    /// What someone with no seat may know of the event, if anything.
    pub fn seen_by_spectator(&self) -> Option<Event> {
        // No game has this seat, so it holds no secret and sees through no fog.
        self.seen_by(Seat(7))
    }
}
