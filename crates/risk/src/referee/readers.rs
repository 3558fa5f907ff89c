//! Which events each seat is due.

use std::ops::{Index, IndexMut};

use super::Prompt;
use super::mailbox::{Encoded, EventCodec, Mailbox, weight_of};
use crate::risk::{Event, Game, Record, Seat, State, Status};

#[derive(Clone)]
pub(super) struct Readers {
    by_seat: Vec<Reader>,
    /// Once a seat takes its events encoded, with the last that all such seats were given alike.
    encoding: Option<(&'static EventCodec, Encoded)>,
}

#[derive(Clone, Default)]
pub(super) struct Reader {
    pub mailbox: Mailbox,
    /// It has left the game, or reads no events.
    pub gets_no_events: bool,
    /// It is sent events even after it has left the game.
    pub follows_to_end: bool,
    takes_encoded: bool,
}

impl Readers {
    pub(super) fn new(state: &State) -> Self {
        let by_seat = state.game().seats().map(|seat| Reader {
            gets_no_events: state.status(seat) != Status::Playing,
            ..Reader::default()
        });
        Self { by_seat: by_seat.collect(), encoding: None }
    }

    pub(super) fn encode_events(&mut self, seat: Seat, codec: &'static EventCodec) {
        self.encoding = Some((codec, Encoded::default()));
        self[seat].takes_encoded = true;
    }

    /// Hands each seat what it may see of the records that led to `state`.
    #[inline]
    pub(super) fn publish(&mut self, records: &[Record], state: &State) {
        if self.encoding.is_none() {
            self.hand_out(records, None);
        } else {
            for alike in records.chunk_by(|one, next| one.is_public() == next.is_public()) {
                let shared_weight = self.encode_if_public(alike);
                self.hand_out(alike, shared_weight);
            }
        }
        for (seat, reader) in state.game().seats().zip(&mut self.by_seat) {
            reader.gets_no_events |=
                state.status(seat) != Status::Playing && !reader.follows_to_end;
        }
    }

    #[inline]
    fn hand_out(&mut self, records: &[Record], shared_weight: Option<usize>) {
        for (seat, reader) in Seat::first(self.by_seat.len()).zip(&mut self.by_seat) {
            if reader.gets_no_events {
                continue;
            }
            let mailbox = &mut reader.mailbox;
            let seen = records.iter().filter_map(|record| record.seen_by(seat));
            match self.encoding.as_ref().filter(|_| reader.takes_encoded) {
                None => seen.for_each(|event| mailbox.push(event)),
                Some((codec, shared)) => {
                    if !shared_weight.is_some_and(|weight| mailbox.try_append(shared, weight)) {
                        seen.for_each(|event| mailbox.push_encoded(&event, codec));
                    }
                }
            }
        }
    }

    /// Encodes the records if every seat may know all of them, and returns their weight.
    fn encode_if_public(&mut self, records: &[Record]) -> Option<usize> {
        let (codec, shared) = self.encoding.as_mut()?;
        if !records.iter().all(Record::is_public) {
            return None;
        }
        shared.clear();
        let mut weight = 0;
        for record in records {
            shared.push(record.event(), codec);
            weight += weight_of(record.event());
        }
        Some(weight)
    }

    /// The events of the seat's `open` prompt and all since, with none of them encoded.
    pub(super) fn unanswered(&self, seat: Seat, open: Option<&Prompt>, game: &Game) -> Mailbox {
        let later = &self[seat].mailbox;
        let mut all = Mailbox { skipped: later.skipped, ..Mailbox::default() };
        if let Some(prompt) = open {
            all.skipped = prompt.events_skipped;
            self.add_events(&mut all, &prompt.events, &prompt.encoded_events, game);
        }
        self.add_events(&mut all, &later.events, &later.encoded.bytes, game);
        all
    }

    fn add_events(&self, mailbox: &mut Mailbox, events: &[Event], encoded: &[u8], game: &Game) {
        events.iter().for_each(|event| mailbox.push(event.clone()));
        if let Some((codec, _)) = &self.encoding {
            (codec.read)(encoded, game).into_iter().for_each(|event| mailbox.push(event));
        }
    }
}

impl Index<Seat> for Readers {
    type Output = Reader;

    fn index(&self, seat: Seat) -> &Reader {
        &self.by_seat[seat.index()]
    }
}

impl IndexMut<Seat> for Readers {
    fn index_mut(&mut self, seat: Seat) -> &mut Reader {
        &mut self.by_seat[seat.index()]
    }
}
