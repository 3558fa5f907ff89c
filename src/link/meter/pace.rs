//! How many prompts a bot has open at once.
//!
//! Only a prompt that is open alone shows exactly how long the bot takes. So a bot starts with one
//! at a time, and gets more only while its times alone say what each of them costs.

use std::collections::VecDeque;
use std::time::Duration;

/// A bot that averages less than this is sent its prompts in batches.
pub(super) const QUICK: Duration = Duration::from_millis(3);
/// An error in a charge matters from here.
const NOTICEABLE: Duration = Duration::from_millis(10);
/// What a new bot must make up by quick answers, and the most that a slow one ever must.
const FIRST_DEBT: Duration = Duration::from_millis(10);
const MAX_DEBT: Duration = Duration::from_secs(10);
/// How long batches go on before a bot is timed alone again. It doubles while the bot stays quick.
const FIRST_LEASE: Duration = Duration::from_millis(125);
const MAX_LEASE: Duration = Duration::from_secs(4);

/// How many times alone are kept, and how many a trial needs.
const TIMES_KEPT: usize = 16;
const TIMES_FOR_TRIAL: u32 = 4;
const FIRST_TRIAL_SIZE: usize = 8;
/// A bot that answers several prompts at once is timed alone again after this many for each.
const ROUNDS_TOGETHER: usize = 32;

#[derive(Debug)]
pub(super) struct Pace {
    mode: Mode,
    /// By how much its recent answers have been slower than quick ones.
    debt: Duration,
    lease: Duration,
    /// Its latest times with one prompt open.
    times_alone: VecDeque<Duration>,
    /// How many more it answers alone before a trial, and how many after one that fails.
    until_trial: u32,
    pause: u32,
    trial_size: usize,
    /// A trial has shown that it works on several prompts at once, even if that slows it down.
    is_threaded: bool,
}

#[derive(Debug)]
enum Mode {
    /// Every prompt is sent at once, and the replies in one message share its time.
    Batches { since: Duration },
    /// A prompt is sent only when none is open.
    Alone,
    /// Several were sent together, to see whether the bot answers them side by side.
    Trial(Trial),
    /// It does, so it has up to `width` open, and each is charged in full.
    Together {
        width: usize,
        answers_left: usize,
        /// By how much its recent answers have been slower than its answers alone.
        excess: Duration,
    },
}

#[derive(Debug, Default)]
struct Trial {
    latencies: Vec<Duration>,
    /// The number of the last prompt to be answered, and when it was.
    last: (u64, Duration),
    /// Whether a prompt was answered well after one that came behind it.
    was_overtaken: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            mode: Mode::Alone,
            debt: FIRST_DEBT,
            lease: FIRST_LEASE,
            times_alone: VecDeque::new(),
            until_trial: TIMES_FOR_TRIAL,
            pause: TIMES_FOR_TRIAL,
            trial_size: FIRST_TRIAL_SIZE,
            is_threaded: false,
        }
    }
}

/// The longest time that still counts as the same.
fn with_tolerance(time: Duration) -> Duration {
    time + time / 4 + QUICK
}

fn mean<'a>(times: impl ExactSizeIterator<Item = &'a Duration>) -> Duration {
    let count = times.len().max(1) as u32;
    times.sum::<Duration>() / count
}

impl Pace {
    pub(super) fn is_quick(&self) -> bool {
        matches!(self.mode, Mode::Batches { .. })
    }

    fn mean_alone(&self) -> Duration {
        mean(self.times_alone.iter())
    }

    fn longest_alone(&self) -> Duration {
        self.times_alone.iter().copied().max().unwrap_or_default()
    }

    /// How many of the prompts that wait are to be opened now.
    pub(super) fn admit(&mut self, open: usize, waiting: usize) -> usize {
        match self.mode {
            Mode::Batches { .. } => waiting,
            Mode::Together { width, .. } => width.saturating_sub(open).min(waiting),
            _ if open > 0 => 0,
            _ if self.until_trial == 0 && waiting > 1 && self.mean_alone() > QUICK => {
                self.mode = Mode::Trial(Trial::default());
                waiting.min(self.trial_size)
            }
            _ => waiting.min(1),
        }
    }

    /// The most that a prompt is charged for time in which the bot may have been answering others.
    pub(super) fn limit_in_company(&self) -> Duration {
        match self.mode {
            Mode::Batches { .. } => Duration::ZERO,
            Mode::Alone | Mode::Trial(_) if !self.is_threaded => self.mean_alone(),
            _ => with_tolerance(self.longest_alone()),
        }
    }

    /// Among how many of its open prompts a silence is shared. A slow bot is told to send each
    /// reply when it is ready, but one that doesn't must not lose by a trial.
    pub(super) fn may_hold_back(&self, open: usize) -> u32 {
        if matches!(self.mode, Mode::Trial(_)) { open.max(1) as u32 } else { 1 }
    }

    /// Takes an answer that came in a batch.
    pub(super) fn batched(&mut self, latency: Duration, share: Duration, now: Duration) {
        let Mode::Batches { since } = self.mode else { return };
        let has_expired = now.saturating_sub(since) > self.lease;
        if share > NOTICEABLE || (latency > NOTICEABLE && has_expired) {
            self.slow_down(latency);
        }
    }

    /// Sends no more prompts until those that are open are closed.
    pub(super) fn slow_down(&mut self, latency: Duration) {
        if !matches!(self.mode, Mode::Trial(_)) {
            self.mode = Mode::Alone;
            self.debt = self.debt.max(latency).min(MAX_DEBT);
        }
    }

    /// A trial that loses a prompt shows nothing.
    pub(super) fn withdrawn(&mut self) {
        if matches!(self.mode, Mode::Trial(_)) {
            self.go_back_to_alone();
        }
    }

    pub(super) fn answered_alone(&mut self, time: Duration, now: Duration) {
        if self.is_quick() {
            return;
        }
        if self.times_alone.len() == TIMES_KEPT {
            self.times_alone.pop_front();
        }
        self.times_alone.push_back(time);
        self.until_trial = self.until_trial.saturating_sub(1);
        if time > NOTICEABLE {
            self.lease = FIRST_LEASE;
        }
        self.debt = (self.debt + time).saturating_sub(QUICK).min(MAX_DEBT);
        if self.debt.is_zero() {
            let lease = (self.lease * 2).min(MAX_LEASE);
            *self = Self { mode: Mode::Batches { since: now }, lease, ..Self::default() };
        }
    }

    /// Takes the answer to a prompt that was not always the only one. `open` others remain.
    pub(super) fn answered_in_company(
        &mut self,
        number: u64,
        latency: Duration,
        open: usize,
        now: Duration,
    ) {
        let usual = with_tolerance(self.mean_alone());
        let longest = self.longest_alone();
        match &mut self.mode {
            Mode::Batches { .. } => {}
            Mode::Alone => self.slow_down(latency),
            Mode::Trial(trial) => {
                let (last_number, last_at) = trial.last;
                trial.was_overtaken |= number < last_number && now > last_at + QUICK;
                trial.last = (number, now);
                self.is_threaded |= trial.was_overtaken;
                trial.latencies.push(latency);
                if open == 0 {
                    let trial = std::mem::take(trial);
                    self.judge(&trial);
                }
            }
            Mode::Together { answers_left, excess, .. } => {
                *answers_left -= 1;
                *excess = (*excess + latency).saturating_sub(usual);
                if *excess > 2 * longest {
                    self.go_back_to_alone();
                } else if *answers_left == 0 {
                    self.pause = TIMES_FOR_TRIAL;
                    self.until_trial = TIMES_FOR_TRIAL;
                    self.mode = Mode::Alone;
                }
            }
        }
    }

    /// Company did not slow the bot down, and it did not just happen to get easy prompts: either
    /// it always takes the same time, or it answered out of turn.
    fn judge(&mut self, trial: &Trial) {
        let recent = self.times_alone.iter().rev().take(TIMES_FOR_TRIAL as usize);
        let times = recent.chain(&trial.latencies).copied();
        let shortest = times.clone().min().unwrap_or_default();
        let is_steady = times.max().unwrap_or_default() <= with_tolerance(shortest);
        let is_as_fast = mean(trial.latencies.iter()) <= with_tolerance(self.mean_alone());
        self.is_threaded |= is_steady && shortest > NOTICEABLE;
        if !(is_as_fast && (is_steady || trial.was_overtaken)) {
            return self.go_back_to_alone();
        }
        let width = trial.latencies.len();
        self.trial_size = self.trial_size.max(2 * width);
        let answers_left = ROUNDS_TOGETHER * width;
        self.mode = Mode::Together { width, answers_left, excess: Duration::ZERO };
    }

    /// Charges in company are estimates, so a bot that fails at it is tried ever more rarely.
    fn go_back_to_alone(&mut self) {
        self.mode = Mode::Alone;
        self.pause = self.pause.saturating_mul(2);
        self.until_trial = self.pause;
        self.trial_size = FIRST_TRIAL_SIZE;
    }
}
