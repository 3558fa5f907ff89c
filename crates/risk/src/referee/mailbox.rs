//! The events that a seat has yet to be sent.

use crate::risk::Event;

/// The most that a mailbox holds, so that it fits in one message. An event weighs 8, a roll 1 and
/// three bytes of text 1, which is about a third of their bytes.
const MAILBOX_WEIGHT: usize = 300_000;

#[derive(Clone, Default)]
pub(super) struct Mailbox {
    pub events: Vec<Event>,
    pub weight: usize,
    pub skipped: u32,
}

impl Mailbox {
    #[inline]
    pub(super) fn push(&mut self, event: Event) {
        let weight = match &event {
            Event::Battle(battle) => 8 + battle.rolls().len(),
            Event::Said { text, .. } => 8 + text.len() / 3,
            _ => 8,
        };
        if self.weight + weight > MAILBOX_WEIGHT {
            self.skipped += self.events.len() as u32;
            self.events.clear();
            self.weight = 0;
        }
        self.weight += weight;
        self.events.push(event);
    }
}
