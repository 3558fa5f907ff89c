//! Messages and truces.

use super::{Decoded, Ids, each, pb};

use crate::referee::{Diplomacy, Talk, Truce};
use crate::risk::{TruceEnd, TruceOffer};

impl From<TruceOffer> for pb::risk::TruceOffer {
    fn from(TruceOffer { seat, to, rounds }: TruceOffer) -> Self {
        Self { seat: seat.0.into(), to: to.0.into(), rounds }
    }
}

impl From<TruceEnd> for pb::risk::TruceEnd {
    fn from(TruceEnd { seat, other }: TruceEnd) -> Self {
        Self { seat: seat.0.into(), other: other.0.into() }
    }
}

impl From<&Diplomacy> for pb::Diplomacy {
    fn from(diplomacy: &Diplomacy) -> Self {
        let truce = |&Truce { seat, last_round }| pb::Truce { seat: seat.0.into(), last_round };
        Self {
            truces: diplomacy.truces.iter().map(truce).collect(),
            offers: diplomacy.offers.iter().copied().map(Into::into).collect(),
            betrayals: diplomacy.betrayals.iter().copied().map(Into::into).collect(),
            messages_left: diplomacy.messages_left,
            dropped: diplomacy.dropped.clone(),
        }
    }
}

impl Ids<'_> {
    pub(super) fn truce_offer(self, offer: pb::risk::TruceOffer) -> Decoded<TruceOffer> {
        Ok(TruceOffer {
            seat: self.seat(offer.seat)?,
            to: self.seat(offer.to)?,
            rounds: offer.rounds,
        })
    }

    pub(super) fn truce_end(self, end: pb::risk::TruceEnd) -> Decoded<TruceEnd> {
        Ok(TruceEnd { seat: self.seat(end.seat)?, other: self.seat(end.other)? })
    }

    pub(super) fn diplomacy(self, diplomacy: pb::Diplomacy) -> Decoded<Diplomacy> {
        let truce =
            |pb::Truce { seat, last_round }| Ok(Truce { seat: self.seat(seat)?, last_round });
        Ok(Diplomacy {
            truces: each(diplomacy.truces, truce)?,
            offers: each(diplomacy.offers, |offer| self.truce_offer(offer))?,
            betrayals: each(diplomacy.betrayals, |end| self.truce_end(end))?,
            messages_left: diplomacy.messages_left,
            dropped: diplomacy.dropped,
        })
    }
}

impl pb::Reply {
    /// A reply that has only this talk.
    pub(crate) fn of_talk(talk: &[Talk]) -> Self {
        let mut reply = Self::default();
        for item in talk.iter().cloned() {
            match item {
                Talk::Say { to, text } => reply.say.push(pb::Say { to, text }),
                Talk::AcceptTruce(seat) => reply.accept_truce.push(seat),
                Talk::OfferTruce { to, rounds } => {
                    reply.offer_truce.push(pb::OfferTruce { to, rounds })
                }
            }
        }
        reply
    }
}
