//! What one bot is charged: its own thinking, and nothing else.
//!
//! Of the time between a prompt and its answer, three parts are not the bot's own. It may have been
//! answering other prompts ([`Pace`]), the messages had to travel ([`Distance`]), and other
//! programs may have had the cores ([`Cpu`]).

mod cpu;
mod distance;
mod pace;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use cpu::Cpu;
use distance::Distance;
use pace::{Pace, QUICK};

#[derive(Debug, Default)]
pub(super) struct Meter {
    open: usize,
    /// How many prompts it has ever opened.
    opened: u64,
    /// The last answer, or the opening of a prompt when none was open.
    silent_since: Duration,
    pace: Pace,
    pub distance: Distance,
    /// `None` unless the bot's process is on this machine, and the system tells of it.
    cpu: Option<Cpu>,
    /// Whether it spent its last slow decision waiting for something other than a core.
    was_asleep: bool,
}

/// An open prompt.
#[derive(Clone, Copy, Debug)]
pub(super) struct Opened {
    at: Duration,
    number: u64,
    /// Whether no other was open then.
    was_first: bool,
    is_timed: bool,
}

/// One message of replies.
pub(super) struct Arrival {
    now: Duration,
    silence: Duration,
    replies: u32,
    /// How much of the silence was the bot's own, once that has been worked out.
    own_part: Option<f64>,
}

/// How an open prompt stands against its clock.
pub(super) enum Deadline {
    /// It is at least this far off.
    After(Duration),
    /// The prompt has used this much, which is too much.
    Passed(Duration),
}

impl Meter {
    pub(super) fn open_prompts(&self) -> usize {
        self.open
    }

    /// Whether prompts are sent as they come.
    pub(super) fn is_quick(&self) -> bool {
        self.pace.is_quick()
    }

    /// Whether the bot should have a core to itself before it is asked.
    pub(super) fn needs_core(&self) -> bool {
        !self.is_quick() && !self.was_asleep
    }

    /// How many of the prompts that wait are to be opened now.
    pub(super) fn admit(&mut self, waiting: usize) -> usize {
        self.pace.admit(self.open, waiting)
    }

    pub(super) fn open(&mut self, is_timed: bool, now: Duration) -> Opened {
        let was_first = self.open == 0;
        if was_first {
            self.silent_since = now;
        }
        self.open += 1;
        self.opened += 1;
        Opened { at: now, number: self.opened, was_first, is_timed }
    }

    /// Closes a prompt that was not answered.
    pub(super) fn withdraw(&mut self) {
        self.open -= 1;
        self.pace.withdrawn();
    }

    pub(super) fn arrival(&self, replies: usize, now: Duration) -> Arrival {
        Arrival {
            now,
            silence: now.saturating_sub(self.silent_since),
            replies: replies.min(self.open).max(1) as u32,
            own_part: None,
        }
    }

    /// Closes a prompt that was answered, and returns its charge.
    pub(super) fn answer(&mut self, opened: Opened, arrival: &mut Arrival) -> Duration {
        let now = arrival.now;
        self.distance.note(now.saturating_sub(opened.at));
        let mut latency = self.latency(opened, now);
        // A bot that takes its prompts in turn began on this one when it had answered the last.
        let mut share = arrival.silence.min(latency) / arrival.replies;
        self.open -= 1;
        self.silent_since = now;
        if !opened.is_timed {
            return share;
        }

        if self.is_quick() {
            self.pace.batched(latency, share, now);
            if share <= QUICK {
                return share;
            }
        }
        if share > QUICK {
            let own_part = self.own_part_of(arrival);
            share = share.mul_f64(own_part);
            latency -= arrival.silence.min(latency).mul_f64(1.0 - own_part).min(latency);
        }
        let charge = share.max(latency.min(self.pace.limit_in_company()));
        if opened.was_first && opened.number == self.opened {
            self.pace.answered_alone(charge, now);
        } else {
            self.pace.answered_in_company(opened.number, latency, self.open, now);
        }
        charge
    }

    /// About what the prompt would be charged if it were answered now.
    pub(super) fn charge_so_far(&self, opened: Opened, now: Duration) -> Duration {
        let latency = self.latency(opened, now);
        let silence = now.saturating_sub(self.silent_since).min(latency);
        let share = silence / self.pace.may_hold_back(self.open);
        share.max(latency.min(self.pace.limit_in_company()))
    }

    pub(super) fn deadline(
        &mut self,
        opened: Opened,
        allowance: Duration,
        now: Duration,
    ) -> Deadline {
        let latency = self.latency(opened, now);
        if latency > allowance {
            // With no new prompts to answer in its place, it must answer this one or fall silent.
            self.pace.slow_down(latency);
        }
        let mut used = self.charge_so_far(opened, now);
        if used > allowance
            && let Some(cpu) = &mut self.cpu
        {
            used = used.mul_f64(cpu.usage_since(self.silent_since, now).own_part());
        }
        match allowance.checked_sub(used) {
            Some(left) => Deadline::After(left),
            None => Deadline::Passed(used),
        }
    }

    /// For how long the bot has had the prompt.
    fn latency(&self, opened: Opened, now: Duration) -> Duration {
        now.saturating_sub(opened.at).saturating_sub(self.distance.refund())
    }

    fn own_part_of(&mut self, arrival: &mut Arrival) -> f64 {
        if let Some(own_part) = arrival.own_part {
            return own_part;
        }
        let Some(cpu) = &mut self.cpu else { return 1.0 };
        let usage = cpu.usage_since(arrival.now - arrival.silence, arrival.now);
        cpu.forget(arrival.now);
        self.was_asleep = usage.was_asleep();
        *arrival.own_part.insert(usage.own_part())
    }

    pub(super) fn watch(&mut self, cpu: Option<Cpu>) {
        self.cpu = cpu;
    }

    /// What its process has done until now is no part of the next decision.
    pub(super) fn prepare(&mut self, now: Duration) {
        if let Some(cpu) = &mut self.cpu {
            cpu.start_afresh(now);
        }
    }

    /// Looks at a bot that has been silent for `period`, if it has. Returns whether it is asleep.
    pub(super) fn look_in(&mut self, period: Duration, now: Duration) -> bool {
        let is_silent = self.open > 0 && now.saturating_sub(self.silent_since) >= period;
        let Some(cpu) = self.cpu.as_mut().filter(|_| is_silent) else { return false };
        cpu.look_in(self.silent_since, now)
    }
}
