//! How long a launched bot has run, and how long it has waited for a core, as Linux reports it.

use std::collections::HashMap;
use std::fs;
use std::time::Duration;

/// The unit of a process's times in `/proc`.
const JIFFY: Duration = Duration::from_millis(10);
/// A reading takes some tenths of a millisecond, so one that is this recent is used again.
const FRESH: Duration = Duration::from_millis(5);
/// A bot with more threads is not read to the end, and is charged all its time.
const MAX_THREADS: usize = 1024;
/// So that a bot which yields to everyone cannot hold its game up for ever.
const LEAST_OWN_PART: f64 = 1.0 / 32.0;

/// Watches one process and its descendants.
#[derive(Debug)]
pub(crate) struct Cpu {
    root: u32,
    /// How many cores the bot may keep busy.
    cores: f64,
    /// The fewest cores that a thread which waited was allowed on. A bot can narrow that itself.
    narrowest: f64,
    last: Reading,
    read_at: Duration,
    /// What it has used since `since`.
    used: Times,
    since: Duration,
    /// The threads that ran as the decision began and may yet go to sleep, once they are known.
    woken: Option<Vec<u32>>,
    /// One of those that now sleeps on a timer. Then no other thread's wait holds the answer up.
    sleeper: Option<u32>,
}

#[derive(Debug, Default)]
struct Reading {
    threads: HashMap<u32, Times>,
    /// Coarse, but it includes threads and children that have ended.
    all_running: Duration,
}

#[derive(Clone, Copy, Debug, Default)]
struct Times {
    running: Duration,
    /// Ready to run, with no core to run on.
    waiting: Duration,
}

/// What all of a bot's threads did in some time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub elapsed: Duration,
    pub running: Duration,
    pub waiting: Duration,
    pub cores: f64,
}

impl Usage {
    /// The mean number of threads that ran or were ready to.
    fn threads(self) -> f64 {
        (self.running + self.waiting).div_duration_f64(self.elapsed)
    }

    pub(crate) fn was_asleep(self) -> bool {
        self.threads() < 0.25
    }

    /// The part of the time that the bot would also have taken on an idle machine.
    pub(crate) fn own_part(self) -> f64 {
        if self.elapsed.is_zero() {
            return 1.0;
        }
        let threads = self.threads().max(1.0);
        let waiting = self.waiting.div_duration_f64(self.elapsed) / threads;
        // Threads that outnumber its cores wait for one another, and all that they run is charged.
        let side_by_side = if threads > self.cores + 0.5 { 1.0 } else { threads };
        let running = self.running.div_duration_f64(self.elapsed) / side_by_side.min(self.cores);
        (1.0 - waiting).max(running).clamp(LEAST_OWN_PART, 1.0)
    }
}

impl Cpu {
    /// `None` where the system does not tell.
    pub(crate) fn of(root: u32, cores: f64) -> Option<Self> {
        fs::metadata(format!("/proc/{root}/task/{root}/children")).ok()?;
        read_thread(root, root)?;
        Some(Self {
            root,
            cores,
            narrowest: cores,
            last: Reading::default(),
            read_at: Duration::ZERO,
            used: Times::default(),
            since: Duration::ZERO,
            woken: None,
            sleeper: None,
        })
    }

    /// Takes a reading, and returns what the bot has used since the last.
    fn read(&mut self, now: Duration) -> Times {
        self.read_at = now;
        let Some(reading) = read_tree(self.root) else {
            self.used.running = self.used.running.max(now - self.since);
            return Times::default();
        };
        let mut new = Times::default();
        let mut ran = Vec::new();
        for (thread, times) in &reading.threads {
            let before = self.last.threads.get(thread).copied().unwrap_or_default();
            new.running += times.running.saturating_sub(before.running);
            if times.running != before.running {
                ran.push(*thread);
            }
            let waiting = times.waiting.saturating_sub(before.waiting);
            new.waiting += waiting;
            if waiting > FRESH {
                self.narrowest = self.narrowest.min(allowed_cores(*thread).unwrap_or(self.cores));
            }
        }
        let all_running = reading.all_running.saturating_sub(self.last.all_running);
        new.running = new.running.max(all_running.saturating_sub(2 * JIFFY));
        self.last = reading;
        self.used.running += new.running;
        if self.sleeper.is_none() {
            self.used.waiting += new.waiting;
        }
        self.follow_sleepers(ran);
        new
    }

    fn follow_sleepers(&mut self, ran: Vec<u32>) {
        self.sleeper.take_if(|thread| ran.contains(thread));
        let Some(woken) = &mut self.woken else {
            self.woken = Some(ran);
            return;
        };
        for thread in woken.extract_if(.., |thread| !ran.contains(thread)) {
            if self.sleeper.is_none() && sleeps_on_timer(thread) {
                self.sleeper = Some(thread);
                self.used.waiting = Duration::ZERO;
            }
        }
    }

    /// Drops what has been read so far.
    pub(crate) fn forget(&mut self, now: Duration) {
        self.used = Times::default();
        self.narrowest = self.cores;
        self.woken = None;
        self.sleeper = None;
        self.since = now;
    }

    pub(crate) fn start_afresh(&mut self, now: Duration) {
        if self.last.threads.is_empty() || now.saturating_sub(self.read_at) > FRESH {
            self.read(now);
        }
        self.forget(now);
    }

    /// What the bot has done since `start`. With no reading from then, it has earlier work too.
    pub(crate) fn usage_since(&mut self, start: Duration, now: Duration) -> Usage {
        self.read(now);
        self.usage(self.used, now.saturating_sub(start.max(self.since)))
    }

    /// Reads the threads of a bot that has been thinking since `start`, before any of them ends.
    /// Returns whether it has been asleep since the last reading.
    pub(crate) fn look_in(&mut self, start: Duration, now: Duration) -> bool {
        if self.since + FRESH < start {
            self.start_afresh(now);
            return false;
        }
        let elapsed = now.saturating_sub(self.read_at);
        let new = self.read(now);
        self.usage(new, elapsed).was_asleep()
    }

    fn usage(&self, times: Times, elapsed: Duration) -> Usage {
        Usage { elapsed, running: times.running, waiting: times.waiting, cores: self.narrowest }
    }
}

/// `None` if there are too many threads. Whatever ends meanwhile is left out.
fn read_tree(root: u32) -> Option<Reading> {
    let mut reading = Reading::default();
    let mut processes = vec![root];
    while let Some(process) = processes.pop() {
        reading.all_running += read_process(process).unwrap_or_default();
        for entry in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            let Ok(thread) = entry.file_name().to_string_lossy().parse() else { continue };
            let Some(times) = read_thread(process, thread) else { continue };
            reading.threads.insert(thread, times);
            if reading.threads.len() > MAX_THREADS {
                return None;
            }
            let children = fs::read_to_string(entry.path().join("children")).unwrap_or_default();
            processes.extend(children.split_whitespace().flat_map(str::parse::<u32>));
        }
    }
    Some(reading)
}

fn read_thread(process: u32, thread: u32) -> Option<Times> {
    let text = fs::read_to_string(format!("/proc/{process}/task/{thread}/schedstat")).ok()?;
    let mut times = text.split_whitespace().flat_map(str::parse).map(Duration::from_nanos);
    Some(Times { running: times.next()?, waiting: times.next()? })
}

fn sleeps_on_timer(thread: u32) -> bool {
    let place = fs::read_to_string(format!("/proc/{thread}/wchan"));
    place.is_ok_and(|function| function.contains("nanosleep"))
}

fn allowed_cores(thread: u32) -> Option<f64> {
    let status = fs::read(format!("/proc/{thread}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let mask = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed:"))?;
    let digits = mask.chars().filter_map(|digit| digit.to_digit(16));
    Some(digits.map(u32::count_ones).sum::<u32>().into())
}

/// The user and system time of a process, and of the children that it has waited for.
fn read_process(process: u32) -> Option<Duration> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    // The name, in brackets, may hold anything.
    let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let jiffies = after_name.split_whitespace().skip(11).take(4).flat_map(str::parse::<u32>);
    Some(jiffies.map(|count| JIFFY * count).sum())
}
