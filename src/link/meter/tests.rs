//! Simulated bots, whose thinking times are known exactly.

use std::collections::VecDeque;
use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::cpu::Usage;
use super::{Meter, Opened};

const DECISIONS: usize = 150;

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Worker {
    InTurn,
    SideBySide,
}

/// The thinking time for a game's nth decision.
type Thinking = fn(usize, &mut ChaCha8Rng) -> Duration;

const THINKERS: [(&str, Thinking); 6] = [
    ("quick", |_, _| Duration::from_micros(50)),
    ("steady", |_, _| ms(200)),
    ("varied", |_, rng| ms(rng.random_range(100..900))),
    ("slow once a turn", |decision, _| ms(if decision % 10 == 0 { 1000 } else { 1 })),
    ("slow at first", |decision, _| ms(if decision < 30 { 1000 } else { 0 })),
    ("slow after the set-up", |decision, _| ms(if decision < 30 { 0 } else { 300 })),
];

struct Asked {
    game: usize,
    opened: Opened,
    answered_at: Duration,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    decisions: usize,
    thought: Duration,
    charged: Duration,
}

/// Each game's totals, and how long all took.
fn simulate(
    worker: Worker,
    thinking: Thinking,
    games: usize,
    one_way: Duration,
    seed: u64,
) -> (Vec<Totals>, Duration) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut meter = Meter::default();
    meter.distance.set_limit(ms(500));
    assert!(meter.distance.ping(Duration::ZERO));
    let mut now = 2 * one_way;
    meter.distance.pong(now);

    let mut totals = vec![Totals::default(); games];
    let mut waiting: VecDeque<usize> = (0..games).collect();
    let mut open: Vec<Asked> = Vec::new();
    let mut free_at = Duration::ZERO;
    loop {
        for game in waiting.drain(..meter.admit(waiting.len())) {
            let time = thinking(totals[game].decisions, &mut rng);
            totals[game].thought += time;
            let begun = match worker {
                Worker::InTurn => free_at.max(now + one_way),
                Worker::SideBySide => now + one_way,
            };
            free_at = begun + time;
            open.push(Asked {
                game,
                opened: meter.open(true, now),
                answered_at: free_at + one_way,
            });
        }
        let Some(next) = (0..open.len()).min_by_key(|&index| open[index].answered_at) else {
            return (totals, now);
        };
        let Asked { game, opened, answered_at } = open.remove(next);
        now = answered_at;
        let mut arrival = meter.arrival(1, now);
        totals[game].charged += meter.answer(opened, &mut arrival);
        totals[game].decisions += 1;
        if totals[game].decisions < DECISIONS {
            waiting.push_back(game);
        }
    }
}

#[test]
fn a_game_is_charged_its_thinking_whatever_the_distance_the_games_and_the_threads() {
    for (name, thinking) in THINKERS {
        for worker in [Worker::InTurn, Worker::SideBySide] {
            for (games, one_way) in
                [(1, 0), (1, 200), (2, 0), (8, 0), (8, 200), (16, 0), (64, 0), (256, 0)]
            {
                for seed in 0..5 {
                    let (totals, _) = simulate(worker, thinking, games, ms(one_way), seed);
                    for Totals { thought, charged, .. } in totals {
                        assert!(
                            charged.abs_diff(thought)
                                <= (thought / 4).max(ms(10) * DECISIONS as u32),
                            "{name}, {worker:?}, {games} games, {one_way} ms away, seed {seed}: \
                             {charged:?} for {thought:?}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_bot_that_answers_side_by_side_is_asked_side_by_side() {
    for (name, thinking) in &THINKERS[1..3] {
        let (_, one) = simulate(Worker::SideBySide, *thinking, 1, Duration::ZERO, 1);
        let (_, eight) = simulate(Worker::SideBySide, *thinking, 8, Duration::ZERO, 1);
        assert!(eight < 2 * one, "{name}: {eight:?} for eight games, and {one:?} for one");
    }
}

#[test]
fn a_bot_that_answers_no_ping_is_refunded_its_quickest_answer_up_to_the_limit() {
    let mut meter = Meter::default();
    meter.distance.set_limit(ms(500));
    let mut now = Duration::ZERO;
    for (took, charge) in [(900, 400), (300, 0), (700, 400), (200, 0), (250, 50)] {
        let opened = meter.open(true, now);
        now += ms(took);
        let mut arrival = meter.arrival(1, now);
        assert_eq!(meter.answer(opened, &mut arrival), ms(charge));
    }
}

#[test]
fn only_waiting_that_other_programs_cause_is_refunded() {
    // Milliseconds: elapsed, running and waiting over all threads, and what is charged.
    let cases = [
        ("alone", 2.0, 200, 200, 0, 200),
        ("asleep", 2.0, 200, 0, 0, 200),
        ("beside busy loops", 2.0, 800, 200, 600, 200),
        ("two threads beside busy loops", 2.0, 600, 400, 800, 200),
        ("among eight threads of its own", 2.0, 900, 1800, 6300, 900),
        ("among threads that have ended", 2.0, 900, 1800, 700, 900),
        ("two threads in a quota of one core", 1.0, 400, 400, 400, 400),
        ("in a quota of half a core", 0.5, 400, 200, 200, 400),
    ];
    for (case, cores, elapsed, running, waiting, charged) in cases {
        let usage =
            Usage { elapsed: ms(elapsed), running: ms(running), waiting: ms(waiting), cores };
        assert_eq!((usage.own_part() * elapsed as f64).round() as u64, charged, "{case}");
    }
}
