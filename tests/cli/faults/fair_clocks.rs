//! The same bot is charged its thinking and gets the same verdict, whatever the circumstances.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::protocol::{Update, plain_reply};
use crate::support::results::{house, row};
use crate::support::{BotAction, PlayStream, Scratch, ScriptedBot};

/// A bot that never attacks has six decisions in such a game.
const TWO_ROUNDS: &str = "--seats 2 --rule setup=auto --rule round_limit=2";

fn charged_ms(row: &Value) -> f64 {
    row["seconds_a_decision"].as_f64().unwrap() * 1000.0
}

#[track_caller]
fn assert_charged(row: &Value, thinking_ms: u64) {
    let thinking = thinking_ms as f64;
    assert!(row["faults"] == 0 && (charged_ms(row) - thinking).abs() <= thinking / 4.0, "{row}");
}

/// The row of `bot`, after it has played a turtle.
fn against_turtle(bot: &ScriptedBot, flags: &str) -> Value {
    let bots = [bot.bot("bot"), house("other", "turtle")];
    let table = Scratch::new().tournament(&format!("{TWO_ROUNDS} {flags}"), &bots).finish().json();
    row(&table, "bot").clone()
}

/// Carries one connection to `address`, with this delay each way.
fn slow_line(address: String, delay: Duration) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let near_end = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        let bot = listener.accept().unwrap().0;
        let arbiter = TcpStream::connect(address).unwrap();
        carry(bot.try_clone().unwrap(), arbiter.try_clone().unwrap(), delay);
        carry(arbiter, bot, delay);
    });
    near_end
}

fn carry(mut from: TcpStream, mut to: TcpStream, delay: Duration) {
    to.set_nodelay(true).unwrap();
    let (sender, under_way) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 65_536];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let _ = sender.send((Instant::now() + delay, buffer[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        for (due, bytes) in under_way {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&bytes);
        }
        let _ = to.shutdown(Shutdown::Write);
    });
}

/// The row of a remote bot that thinks 300 ms a decision, with time for that and little more.
fn remote_thinker(delay_ms: u64, answers_pings: bool, flags: &str) -> Value {
    let scratch = Scratch::new();
    let flags = format!("{TWO_ROUNDS} --games 1 --time 2.8+0 {flags}");
    let arbiter = scratch.tournament(&flags, &["remote".into(), house("other", "turtle")]);
    let [(address, token)] = arbiter.remote_credentials();
    let address = slow_line(address, Duration::from_millis(delay_ms));
    let (mut stream, _) = PlayStream::join(&address, &token, 1).unwrap();
    stream.answers_pings = answers_pings;
    while let Ok(Some(update)) = stream.update() {
        if let Update::Prompt(prompt) = update {
            thread::sleep(Duration::from_millis(300));
            stream.reply(plain_reply(&prompt));
        }
    }
    row(&arbiter.finish().json(), "remote").clone()
}

#[test]
fn distance_is_refunded_up_to_the_limit() {
    let [near, far, without_pings, unrefunded] = thread::scope(|scope| {
        [(0, true, ""), (200, true, ""), (200, false, ""), (200, true, "--lag 0")]
            .map(|(delay, pings, flags)| scope.spawn(move || remote_thinker(delay, pings, flags)))
            .map(|thread| thread.join().unwrap())
    });
    assert_charged(&near, 300);
    assert_charged(&far, 300);
    assert!((0.39..=0.5).contains(&far["lag_seconds"].as_f64().unwrap()), "{far}");
    assert!(without_pings["faults"] == 0 && charged_ms(&without_pings) < 375.0, "{without_pings}");
    assert_eq!(unrefunded["faults_by_kind"]["timeout"], 1, "{unrefunded}");
}

#[test]
fn one_game_or_eight_and_threads_or_none_give_the_same_charge_and_verdict() {
    let in_turn = ScriptedBot::new().max_games(8).from(0, [BotAction::Sleep(200)]);
    let threaded = in_turn.clone().side_by_side();
    thread::scope(|scope| {
        for (bot, games) in [(&in_turn, 1), (&in_turn, 8), (&threaded, 1), (&threaded, 8)] {
            scope.spawn(move || {
                assert_charged(&against_turtle(bot, &format!("--games {games} --time 2+0")), 200);
            });
            scope.spawn(move || {
                let row = against_turtle(bot, &format!("--games {games} --time 0.6+0"));
                assert_eq!(row["faults_by_kind"]["timeout"], games, "{row}");
            });
        }
    });
}

#[cfg(target_os = "linux")]
mod load {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;
    use crate::support::results::rows;

    fn cores() -> usize {
        thread::available_parallelism().unwrap().get()
    }

    fn thinker() -> ScriptedBot {
        ScriptedBot::new().from(0, [BotAction::Work(100)])
    }

    #[test]
    fn sixteen_thinkers_are_each_charged_their_own_time() {
        let bots: Vec<String> = (0..16).map(|n| thinker().bot(&format!("bot{n}"))).collect();
        let flags = format!("{TWO_ROUNDS} --games 8 --concurrency 8 --time 1+0");
        let table = Scratch::new().tournament(&flags, &bots).finish().json();
        let players: Vec<_> = rows(&table).iter().filter(|row| row["games"] != 0).collect();
        assert!(players.len() >= 8);
        for row in players {
            assert_charged(row, 100);
        }
    }

    fn beside_busy_loops(bot: &ScriptedBot, flags: &str) -> Value {
        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            let _stop = scopeguard::guard((), |()| is_over.store(true, Ordering::Relaxed));
            for _ in 0..3 * cores() {
                scope.spawn(|| {
                    while !is_over.load(Ordering::Relaxed) {
                        std::hint::spin_loop();
                    }
                });
            }
            against_turtle(bot, flags)
        })
    }

    #[test]
    fn other_programs_busy_loops_are_not_charged() {
        assert_charged(&beside_busy_loops(&thinker(), "--games 1 --time 1+0"), 100);
    }

    #[test]
    fn a_sleeping_bot_is_not_refunded_for_a_thread_that_spins_meanwhile() {
        let spinning = ScriptedBot::new().before_hello([BotAction::Spin(1)]);
        let bot = spinning.from(0, [BotAction::Sleep(300)]);
        assert_charged(&beside_busy_loops(&bot, "--games 1 --time 60"), 300);
    }

    #[test]
    fn its_own_spinning_threads_gain_a_bot_nothing() {
        let spinning = ScriptedBot::new().before_hello([BotAction::Spin(4 * cores())]);
        let row = against_turtle(&spinning.from(0, [BotAction::Work(30)]), "--games 1 --time 60");
        // Its thinking thread has a quarter of a core at best.
        assert!(charged_ms(&row) > 90.0, "{row}");
    }
}
