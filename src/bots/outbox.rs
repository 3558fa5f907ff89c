//! What waits to be sent to one bot, already encoded.

use std::collections::VecDeque;
use std::task::Waker;

use prost::Message;

use crate::wire::{Pen, pb};

/// A list stops growing here, well under the limit on a message.
const LIST_BYTES: usize = 128 * 1024;
/// `PlayResponse.updates`.
const UPDATES_FIELD: u32 = 2;
/// A bot with fewer prompts in hand than this is sent the next at once.
const BUSY_WITH: usize = 8;

/// The lists of an `Updates` message, by field number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    Starts = 1,
    Prompts = 2,
    Ends = 3,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    welcome: Option<pb::Welcome>,
    updates: VecDeque<Updates>,
    items: usize,
    prompts: usize,
    pub waker: Option<Waker>,
}

/// The fields of one `Updates` message.
#[derive(Debug)]
struct Updates {
    fields: Vec<u8>,
    items: usize,
    prompts: usize,
}

impl Outbox {
    pub(super) fn new(welcome: pb::Welcome) -> Self {
        Self { welcome: Some(welcome), ..Self::default() }
    }

    pub(super) fn items(&self) -> usize {
        self.items
    }

    pub(super) fn is_empty(&self) -> bool {
        self.welcome.is_none() && self.items == 0
    }

    /// Whether the bot, which owes answers to `open_prompts` in all, has more of them in hand than
    /// wait here. It then loses nothing by a longer list, and a message costs it as much as many
    /// prompts do.
    pub(super) fn can_wait(&self, open_prompts: usize) -> bool {
        let in_hand = open_prompts.saturating_sub(self.prompts);
        in_hand >= BUSY_WITH
            && in_hand > self.prompts
            && self.updates.len() == 1
            && self.welcome.is_none()
    }

    /// Adds the item whose fields `write` appends. The caller wakes the sender.
    pub(super) fn push(&mut self, list: List, write: impl FnOnce(&mut Pen)) {
        if self.updates.back().is_none_or(|last| last.fields.len() >= LIST_BYTES) {
            let fields = Vec::with_capacity(1024);
            self.updates.push_back(Updates { fields, items: 0, prompts: 0 });
        }
        let (Some(last), prompts) = (self.updates.back_mut(), usize::from(list == List::Prompts))
        else {
            return;
        };
        Pen(&mut last.fields).nested(list as u32, write);
        (last.items, last.prompts) = (last.items + 1, last.prompts + prompts);
        (self.items, self.prompts) = (self.items + 1, self.prompts + prompts);
    }

    pub(super) fn wake(&mut self) {
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }

    /// The next `PlayResponse`, encoded.
    pub(super) fn pop(&mut self) -> Option<Vec<u8>> {
        if let Some(welcome) = self.welcome.take() {
            return Some(
                pb::PlayResponse { kind: Some(pb::play_response::Kind::Welcome(welcome)) }
                    .encode_to_vec(),
            );
        }
        let Updates { fields, items, prompts } = self.updates.pop_front()?;
        (self.items, self.prompts) = (self.items - items, self.prompts - prompts);
        let mut message = Vec::with_capacity(fields.len() + 6);
        Pen(&mut message).encoded(UPDATES_FIELD, &fields);
        Some(message)
    }
}
