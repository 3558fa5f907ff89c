//! What a seat says with an order, and what it is told of its truces.

use super::Reply;
use super::talk::{MAX_ITEMS_PER_REPLY, MAX_MESSAGE_CHARS};
use crate::risk::{Event, Seat, TruceEnd, TruceOffer};

/// How a seat stands with the others, under the option `talk`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diplomacy {
    /// Its truces.
    pub truces: Vec<Truce>,
    /// The open offers, to it and from it. It may accept those to it during its own turn.
    pub offers: Vec<TruceOffer>,
    /// Who has broken a truce with whom, in the whole game. Each pair is listed once.
    pub betrayals: Vec<TruceEnd>,
    /// How many more messages it may send in this turn.
    pub messages_left: u32,
    /// Why some of the talk in its last reply was dropped, if any was. That is no fault.
    pub dropped: Vec<String>,
}

/// A truce that a seat has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Truce {
    /// The other seat.
    pub seat: Seat,
    /// The last round in which this seat's own turn is under the truce.
    pub last_round: u32,
}

/// One piece of a reply's talk, as it came. Nothing in it has been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Talk {
    Say { to: Option<u32>, text: String },
    AcceptTruce(u32),
    OfferTruce { to: Option<u32>, rounds: u32 },
}

impl Diplomacy {
    /// Whether it has a truce with `seat`.
    pub fn has_truce_with(&self, seat: Seat) -> bool {
        self.truces.iter().any(|truce| truce.seat == seat)
    }
}

impl Talk {
    /// The talk that these events of one step came from.
    pub(crate) fn of_events(events: &[Event]) -> Vec<Self> {
        let number = |seat: Seat| u32::from(seat.0);
        let talk = |event: &Event| match *event {
            Event::Said { to, ref text, .. } => {
                Some(Self::Say { to: to.map(number), text: text.to_string() })
            }
            Event::TruceMade(offer) => Some(Self::AcceptTruce(number(offer.seat))),
            Event::TruceOffered(TruceOffer { to, rounds, .. }) => {
                Some(Self::OfferTruce { to: Some(number(to)), rounds })
            }
            _ => None,
        };
        events.iter().filter_map(talk).collect()
    }

    /// The protocol has a list for each kind, and they are taken in this order.
    fn rank(&self) -> u8 {
        match self {
            Self::Say { .. } => 0,
            Self::AcceptTruce(_) => 1,
            Self::OfferTruce { .. } => 2,
        }
    }
}

/// These count only under the option `talk`, in the seat's own turn, and if the order is accepted. They
/// take effect before the order does.
impl Reply {
    /// Says something to every seat: up to 500 characters, and 10 messages a turn.
    #[must_use]
    pub fn say(self, text: impl Into<String>) -> Self {
        self.with_talk(Talk::Say { to: None, text: text.into() })
    }

    /// Says something to one seat alone.
    #[must_use]
    pub fn say_to(self, seat: Seat, text: impl Into<String>) -> Self {
        self.with_talk(Talk::Say { to: Some(seat.0.into()), text: text.into() })
    }

    /// Offers a truce of 1 to 10 rounds, which `seat` may accept during its next turn.
    #[must_use]
    pub fn offer_truce(self, seat: Seat, rounds: u32) -> Self {
        self.with_talk(Talk::OfferTruce { to: Some(seat.0.into()), rounds })
    }

    /// Accepts the truce that `seat` has offered.
    #[must_use]
    pub fn accept_truce(self, seat: Seat) -> Self {
        self.with_talk(Talk::AcceptTruce(seat.0.into()))
    }

    /// Of what is too long or too much, it keeps just enough for the referee to see that.
    #[must_use]
    pub(crate) fn with_talk(mut self, mut item: Talk) -> Self {
        if let Talk::Say { text, .. } = &mut item
            && let Some((end, _)) = text.char_indices().nth(MAX_MESSAGE_CHARS + 1)
        {
            *text = text[..end].to_owned();
        }
        let place = self.talk.partition_point(|earlier| earlier.rank() <= item.rank());
        self.talk.insert(place, item);
        self.talk.truncate(MAX_ITEMS_PER_REPLY + 1);
        self
    }
}
