//! What waits to be sent to one bot, already encoded.

use std::collections::VecDeque;
use std::task::Waker;

use prost::Message;

use crate::wire::{append, pb};

/// A list stops growing here, well under the limit on a message.
const LIST_BYTES: usize = 128 * 1024;
/// The key of `PlayResponse.updates`.
const UPDATES_KEY: u8 = 2 << 3 | 2;

/// The lists of an `Updates` message, by field number.
#[derive(Clone, Copy)]
pub(super) enum List {
    Starts = 1,
    Prompts = 2,
    Ends = 3,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    welcome: Option<pb::Welcome>,
    /// The fields of `Updates` messages, with how many each has.
    updates: VecDeque<(Vec<u8>, usize)>,
    items: usize,
    pub waker: Option<Waker>,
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

    pub(super) fn push(&mut self, list: List, message: &impl Message) {
        if self.updates.back().is_none_or(|(fields, _)| fields.len() >= LIST_BYTES) {
            self.updates.push_back((Vec::with_capacity(1024), 0));
        }
        if let Some((fields, count)) = self.updates.back_mut() {
            append(list as u8, message, fields);
            *count += 1;
        }
        self.items += 1;
        self.wake();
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
        let (fields, count) = self.updates.pop_front()?;
        self.items -= count;
        let mut message = Vec::with_capacity(fields.len() + 6);
        message.push(UPDATES_KEY);
        prost::encode_length_delimiter(fields.len(), &mut message).expect("a Vec grows as needed");
        message.extend(fields);
        Some(message)
    }
}
