//! What waits to be sent to one bot, already encoded.

use std::collections::VecDeque;
use std::task::Waker;

use prost::Message;

use crate::wire::pb::play_response::Kind;
use crate::wire::{ProtoWriter, pb};

/// A batch stops growing here, well under the limit on a message.
const MAX_BATCH_BYTES: usize = 128 * 1024;
/// The key of `PlayResponse.updates`, and a length that is padded to four bytes. The fields behind
/// it then need not move once their length is known.
const HEADER: [u8; 5] = [0x12, 0x80, 0x80, 0x80, 0];
/// A bot with fewer unanswered prompts than this is sent the next at once.
const MIN_PROMPTS_TO_BATCH: usize = 8;

/// The lists of an `Updates` message, by field number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    Starts = 1,
    Prompts = 2,
    Ends = 3,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    /// The welcome and pings, which go ahead of any updates.
    notices: VecDeque<Kind>,
    updates: VecDeque<Updates>,
    items: usize,
    prompts: usize,
    /// The size of the last batch, which the next is likely to have too.
    last_bytes: usize,
    waker: Option<Waker>,
}

/// One `PlayResponse` of updates.
#[derive(Debug)]
struct Updates {
    encoded: Vec<u8>,
    items: usize,
    prompts: usize,
    has_ends: bool,
}

impl Updates {
    /// A bot reads starts before ends. In one message it would have more games than it offered.
    fn can_take(&self, list: List) -> bool {
        self.encoded.len() < MAX_BATCH_BYTES && !(list == List::Starts && self.has_ends)
    }
}

impl Outbox {
    pub(super) fn new(welcome: pb::Welcome) -> Self {
        Self { notices: [Kind::Welcome(welcome)].into(), ..Self::default() }
    }

    pub(super) fn ping(&mut self) {
        self.notices.push_back(Kind::Ping(pb::Ping {}));
        self.wake();
    }

    pub(super) fn items(&self) -> usize {
        self.items
    }

    pub(super) fn is_empty(&self) -> bool {
        self.notices.is_empty() && self.items == 0
    }

    /// Whether the batch may wait to grow: of the bot's `open_prompts`, more have been sent than
    /// wait here. The bot is then busy, and one message costs it as much as many prompts do.
    pub(super) fn can_wait(&self, open_prompts: usize) -> bool {
        let unanswered = open_prompts.saturating_sub(self.prompts);
        unanswered >= MIN_PROMPTS_TO_BATCH
            && unanswered > self.prompts
            && self.updates.len() == 1
            && self.notices.is_empty()
    }

    /// Adds the item whose fields `write` appends. The caller wakes the sender.
    pub(super) fn push(&mut self, list: List, write: impl FnOnce(&mut ProtoWriter)) {
        if self.updates.back().is_none_or(|last| !last.can_take(list)) {
            let mut encoded = Vec::with_capacity(1024 + 2 * self.last_bytes.min(MAX_BATCH_BYTES));
            encoded.extend(HEADER);
            self.updates.push_back(Updates { encoded, items: 0, prompts: 0, has_ends: false });
        }
        let Some(last) = self.updates.back_mut() else { return };
        ProtoWriter(&mut last.encoded).nested(list as u32, write);
        last.items += 1;
        last.has_ends |= list == List::Ends;
        self.items += 1;
        if list == List::Prompts {
            last.prompts += 1;
            self.prompts += 1;
        }
    }

    pub(super) fn set_waker(&mut self, waker: &Waker) {
        self.waker = Some(waker.clone());
    }

    pub(super) fn wake(&mut self) {
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }

    /// The next `PlayResponse`, encoded.
    pub(super) fn pop(&mut self) -> Option<Vec<u8>> {
        if let Some(notice) = self.notices.pop_front() {
            return Some(pb::PlayResponse { kind: Some(notice) }.encode_to_vec());
        }
        let Updates { mut encoded, items, prompts, .. } = self.updates.pop_front()?;
        self.items -= items;
        self.prompts -= prompts;
        self.last_bytes = encoded.len();
        let length = encoded.len() - HEADER.len();
        for (index, byte) in encoded[1..HEADER.len()].iter_mut().enumerate() {
            *byte |= (length >> (7 * index)) as u8 & 0x7f;
        }
        Some(encoded)
    }
}
