//! The events that a seat has yet to be sent.

use super::Prompt;
use crate::risk::{Event, Game};

/// The most that a mailbox holds, so that it fits in one message.
const MAILBOX_WEIGHT: usize = 300_000;

/// How events become the bytes that they are sent as, and come back from those.
pub struct EventCodec {
    pub(crate) write: fn(&Event, &mut Vec<u8>),
    pub(crate) read: fn(&[u8], &Game) -> Vec<Event>,
}

#[derive(Clone, Default)]
pub(super) struct Mailbox {
    pub events: Vec<Event>,
    /// Those that came after `events`.
    pub encoded: Encoded,
    pub weight: usize,
    pub skipped: u32,
}

/// Some events, as an [`EventCodec`] writes them.
#[derive(Clone, Default)]
pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    pub count: u32,
}

/// About a third of the event's bytes.
#[inline]
pub(super) fn weight_of(event: &Event) -> usize {
    match event {
        Event::Battle(battle) => 8 + battle.rolls().len(),
        Event::Said { text, .. } => 8 + text.len() / 3,
        _ => 8,
    }
}

impl Encoded {
    #[inline]
    pub(super) fn push(&mut self, event: &Event, codec: &EventCodec) {
        (codec.write)(event, &mut self.bytes);
        self.count += 1;
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.count = 0;
    }
}

impl Mailbox {
    #[inline]
    pub(super) fn push(&mut self, event: Event) {
        self.make_room(weight_of(&event));
        self.events.push(event);
    }

    pub(super) fn push_encoded(&mut self, event: &Event, codec: &EventCodec) {
        self.make_room(weight_of(event));
        self.encoded.push(event, codec);
    }

    /// Adds events of this weight in all, unless some would have to be dropped. Says whether it has.
    #[inline]
    pub(super) fn try_append(&mut self, events: &Encoded, weight: usize) -> bool {
        let has_room = self.weight + weight <= MAILBOX_WEIGHT;
        if has_room {
            self.encoded.bytes.extend_from_slice(&events.bytes);
            self.encoded.count += events.count;
            self.weight += weight;
        }
        has_room
    }

    /// Its events take the place of the prompt's.
    #[inline]
    pub(super) fn empty_into(&mut self, prompt: &mut Prompt) {
        move_over(&mut self.events, &mut prompt.events);
        move_over(&mut self.encoded.bytes, &mut prompt.encoded_events);
        prompt.events_skipped = std::mem::take(&mut self.skipped);
        self.encoded.count = 0;
        self.weight = 0;
    }

    #[inline]
    fn make_room(&mut self, weight: usize) {
        if self.weight + weight > MAILBOX_WEIGHT {
            self.skipped += self.events.len() as u32 + self.encoded.count;
            self.events.clear();
            self.encoded.clear();
            self.weight = 0;
        }
        self.weight += weight;
    }
}

/// Puts the items of `from` in place of those of `to`, and leaves it the other's room.
#[inline]
fn move_over<T>(from: &mut Vec<T>, to: &mut Vec<T>) {
    to.clear();
    // Otherwise each seat would keep room for the busiest round of the game.
    to.shrink_to(2048 / size_of::<T>());
    std::mem::swap(from, to);
}
