//! The seats that one bot holds, their open prompts, and the time that those take.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use arbiter_referee::{Fault, Seat};
use foldhash::HashMap;

use super::state::ConnectionId;
use crate::game::SentReply;
use crate::link::GameInbox;
use crate::link::inbox::Answer;
use crate::link::meter::{Arrival, Meter, Opened};

#[derive(Debug, Default)]
pub(super) struct Seats {
    by_game_id: HashMap<u32, HeldSeat>,
    /// Prompts that wait for their turn, uncharged.
    waiting: VecDeque<WaitingPrompt>,
    pub meter: Meter,
}

#[derive(Debug)]
pub(super) struct WaitingPrompt {
    pub game_id: u32,
    pub decision_id: u32,
    pub encoded: Vec<u8>,
}

#[derive(Debug)]
struct HeldSeat {
    inbox: Arc<GameInbox>,
    seat: Seat,
    prompt: Option<OpenPrompt>,
    /// The connection that has been sent this game's start. No other may be sent its prompts.
    started_on: Option<ConnectionId>,
}

#[derive(Clone, Copy, Debug)]
struct OpenPrompt {
    decision_id: u32,
    opened: Opened,
}

impl Seats {
    pub(super) fn len(&self) -> usize {
        self.by_game_id.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_game_id.is_empty()
    }

    pub(super) fn open_prompts(&self) -> usize {
        self.meter.open_prompts()
    }

    pub(super) fn add(&mut self, game_id: u32, inbox: Arc<GameInbox>, seat: Seat) {
        self.by_game_id.insert(game_id, HeldSeat { inbox, seat, prompt: None, started_on: None });
    }

    pub(super) fn remove(&mut self, game_id: u32) {
        self.withdraw_prompt(game_id);
        self.by_game_id.remove(&game_id);
    }

    /// Notes that `connection` is sent the game's start. Returns whether it has yet to get it.
    pub(super) fn mark_started(&mut self, game_id: u32, connection: ConnectionId) -> bool {
        let Some(held) = self.by_game_id.get_mut(&game_id) else { return false };
        let earlier = held.started_on.replace(connection);
        earlier != Some(connection)
    }

    pub(super) fn was_started_on(&self, game_id: u32, connection: ConnectionId) -> bool {
        self.by_game_id.get(&game_id).is_some_and(|held| held.started_on == Some(connection))
    }

    /// The ids of the games whose start has been sent, in order.
    pub(super) fn started_games(&self) -> Vec<u32> {
        let started = self.by_game_id.iter().filter(|(_, held)| held.started_on.is_some());
        let mut game_ids: Vec<u32> = started.map(|(&game_id, _)| game_id).collect();
        game_ids.sort_unstable();
        game_ids
    }

    pub(super) fn waiting_prompts(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn add_waiting(&mut self, prompt: WaitingPrompt) {
        if self.by_game_id.contains_key(&prompt.game_id) {
            self.waiting.push_back(prompt);
        }
    }

    pub(super) fn next_waiting(&mut self) -> Option<WaitingPrompt> {
        self.waiting.pop_front()
    }

    pub(super) fn open_prompt(
        &mut self,
        game_id: u32,
        decision_id: u32,
        is_timed: bool,
        now: Duration,
    ) {
        let Some(held) = self.by_game_id.get_mut(&game_id) else { return };
        if held.prompt.is_some() {
            self.meter.withdraw();
        }
        held.prompt = Some(OpenPrompt { decision_id, opened: self.meter.open(is_timed, now) });
    }

    /// Closes the game's prompt unanswered.
    pub(super) fn withdraw_prompt(&mut self, game_id: u32) {
        self.waiting.retain(|prompt| prompt.game_id != game_id);
        let Some(held) = self.by_game_id.get_mut(&game_id) else { return };
        if held.prompt.take().is_some() {
            self.meter.withdraw();
        }
    }

    /// `None` if the game has no open prompt.
    pub(super) fn opened(&self, game_id: u32) -> Option<Opened> {
        Some(self.by_game_id.get(&game_id)?.prompt?.opened)
    }

    /// Passes a reply on to its game. Returns whether it answered an open prompt.
    pub(super) fn answer(&mut self, reply: SentReply, arrival: &mut Arrival) -> bool {
        let decision_id = reply.decision_id;
        let Some(held) = self.by_game_id.get_mut(&reply.game_id) else { return false };
        let Some(prompt) = held.prompt.take_if(|open| open.decision_id == decision_id) else {
            return false;
        };
        let charged = self.meter.answer(prompt.opened, arrival);
        held.inbox.answer(Answer { seat: held.seat, reply, charged });
        true
    }

    pub(super) fn abandon(&self, game_id: u32) {
        if let Some(held) = self.by_game_id.get(&game_id) {
            held.inbox.abandon();
        }
    }

    /// Has each game send its start and its open prompt again.
    pub(super) fn notify_reconnected(&self) {
        for held in self.by_game_id.values() {
            held.inbox.notify(|notices| {
                notices.reconnected.retain(|&seat| seat != held.seat);
                notices.reconnected.push(held.seat);
            });
        }
    }

    pub(super) fn forfeit_all(&mut self, fault: &Fault) {
        self.waiting.clear();
        for (_, held) in self.by_game_id.drain() {
            if held.prompt.is_some() {
                self.meter.withdraw();
            }
            held.inbox.forfeit(held.seat, fault.clone());
        }
    }
}
