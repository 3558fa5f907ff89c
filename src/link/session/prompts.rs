//! A prompt's way through a session: waiting for its turn, being open, and being closed.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, OwnedSemaphorePermit};

use super::{SILENCE_TIMEOUT, Session};
use crate::game::{Prompt, SentReply};
use crate::link::PromptStatus;
use crate::link::cores::LOOK_INTERVAL;
use crate::link::meter::{Cpu, Deadline};
use crate::link::outbox::List;
use crate::link::seats::WaitingPrompt;
use crate::link::state::ConnectionId;
use crate::wire::ProtoWriter;

impl Session {
    /// Sends a prompt and starts its clock, once it is its turn. With no clock nothing waits.
    pub(in crate::link) fn ask(&mut self, game_id: u32, prompt: Prompt, now: Duration) {
        let decision_id = prompt.decision_id();
        let is_timed = prompt.time_left().is_some();
        if !is_timed || (self.seats.meter.is_quick() && self.seats.waiting_prompts() == 0) {
            self.seats.open_prompt(game_id, decision_id, is_timed, now);
            return self.send(game_id, List::Prompts, |writer| prompt.encode(game_id, writer));
        }
        let mut encoded = Vec::new();
        prompt.encode(game_id, &mut ProtoWriter(&mut encoded));
        self.seats.withdraw_prompt(game_id);
        self.seats.add_waiting(WaitingPrompt { game_id, decision_id, encoded });
        self.send_waiting(now);
    }

    /// Sends the prompts whose turn has come, or asks for a core first.
    pub(super) fn send_waiting(&mut self, now: Duration) {
        let is_idle = self.seats.open_prompts() == 0;
        if let Some(claim) = self.claim.as_mut().filter(|_| is_idle) {
            claim.core = None;
            claim.is_wanted = self.seats.waiting_prompts() > 0 && self.seats.meter.needs_core();
            if claim.is_wanted {
                return claim.changed.notify_one();
            }
        }
        self.admit_waiting(now);
    }

    fn admit_waiting(&mut self, now: Duration) {
        let waiting = self.seats.waiting_prompts();
        if waiting == 0 {
            return;
        }
        let count = match self.state.connection().map(|connection| connection.silent_since) {
            Some(None) => self.seats.meter.admit(waiting),
            // It is still busy with a prompt that it has lost on, which is no other game's cost.
            Some(Some(since)) if now.saturating_sub(since) <= SILENCE_TIMEOUT => 0,
            // The clocks of a bot that is gone or hung all run.
            Some(Some(_)) | None => waiting,
        };
        for _ in 0..count {
            let Some(prompt) = self.seats.next_waiting() else { break };
            self.seats.open_prompt(prompt.game_id, prompt.decision_id, true, now);
            self.send(prompt.game_id, List::Prompts, |writer| writer.0.extend(prompt.encoded));
        }
    }

    /// From now on the bot takes turns at the cores. Returns what says that it may want one.
    pub(in crate::link) fn run_here(&mut self, cpu: Option<Cpu>) -> Arc<Notify> {
        self.seats.meter.watch(cpu);
        self.claim.get_or_insert_default().changed.clone()
    }

    pub(in crate::link) fn wants_core(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.is_wanted)
    }

    pub(in crate::link) fn prepare(&mut self, now: Duration) {
        self.seats.meter.prepare(now);
    }

    pub(in crate::link) fn take_core(&mut self, core: Option<OwnedSemaphorePermit>, now: Duration) {
        self.admit_waiting(now);
        let is_thinking = self.seats.open_prompts() > 0;
        if let Some(claim) = &mut self.claim {
            claim.is_wanted = false;
            claim.core = core.filter(|_| is_thinking);
        }
    }

    pub(in crate::link) fn give_up_core(&mut self) {
        if let Some(claim) = &mut self.claim {
            claim.core = None;
        }
    }

    pub(in crate::link) fn look_in(&mut self, now: Duration) {
        let is_asleep = self.seats.meter.look_in(LOOK_INTERVAL, now);
        if let Some(claim) = &mut self.claim
            && (is_asleep || self.seats.open_prompts() == 0)
        {
            claim.core = None;
        }
    }

    /// What the game's open prompt has been charged so far.
    pub(in crate::link) fn charged(&self, game_id: u32, now: Duration) -> Option<Duration> {
        Some(self.seats.meter.charge_so_far(self.seats.opened(game_id)?, now))
    }

    /// Passes replies on to their games, and returns how many answered an open prompt. `None` if
    /// the connection that they came on has ended.
    pub(in crate::link) fn take_replies(
        &mut self,
        id: ConnectionId,
        replies: Vec<SentReply>,
        now: Duration,
    ) -> Option<usize> {
        let connection = self.state.connection_mut().filter(|connection| connection.id == id)?;
        connection.silent_since = None;
        let mut arrival = self.seats.meter.arrival(replies.len(), now);
        let mut answers = 0;
        for reply in replies {
            answers += usize::from(self.seats.answer(reply, &mut arrival));
        }
        let outbox = &mut connection.outbox;
        if !outbox.is_empty() && !outbox.can_wait(self.seats.open_prompts()) {
            outbox.wake();
        }
        self.send_waiting(now);
        Some(answers)
    }

    /// Closes the game's open prompt if it is overdue.
    pub(in crate::link) fn check_deadline(
        &mut self,
        game_id: u32,
        allowance: Option<Duration>,
        now: Duration,
    ) -> PromptStatus {
        let Some(opened) = self.seats.opened(game_id) else {
            // It waits for its turn, or its answer or forfeit is in the game's inbox.
            self.send_waiting(now);
            return PromptStatus::WITHOUT_DEADLINE;
        };
        let deadline = allowance.map(|allowance| self.seats.meter.deadline(opened, allowance, now));
        let status = match deadline {
            None if self.has_outstayed_grace(now) => PromptStatus::disconnected(),
            None => return PromptStatus::WITHOUT_DEADLINE,
            Some(Deadline::After(left)) => return PromptStatus::Open(left),
            Some(Deadline::Passed(_)) if !self.is_connected() => PromptStatus::disconnected(),
            Some(Deadline::Passed(used)) => {
                self.note_timeout(now);
                PromptStatus::TimedOut(used)
            }
        };
        self.seats.withdraw_prompt(game_id);
        self.send_waiting(now);
        status
    }

    fn has_outstayed_grace(&self, now: Duration) -> bool {
        match (self.state.disconnected_since(), self.options.grace) {
            (Some(since), Some(grace)) => now.saturating_sub(since) > grace,
            _ => false,
        }
    }

    fn note_timeout(&mut self, now: Duration) {
        let Some(connection) = self.state.connection_mut() else { return };
        connection.silent_since.get_or_insert(now);
        // A process that hangs would lose every later game too, so it is replaced.
        connection.is_leaving |= self.options.is_launched();
    }
}
