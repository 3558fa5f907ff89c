//! Clocks, time limits, and replies that come at the wrong time.

use std::time::Duration;

use crate::support::protocol::{Update, plain_reply};
use crate::support::results::{SHORT_GAMES, assert_contains, faults, house, row};
use crate::support::{BotAction, PlayStream, Scratch, ScriptedBot, Signal, pb, wait_until};

#[test]
fn a_stall_of_the_arbiter_is_not_charged_to_a_bot() {
    let scratch = Scratch::new();
    let wait = BotAction::Shell("touch asked; until [ -e stalled ]; do sleep 0.05; done".into());
    let bots = [ScriptedBot::new().at(1, [wait]).bot("punctual"), house("other", "turtle")];
    let arbiter = scratch.play(&format!("{SHORT_GAMES} --time 3+0"), &bots);
    wait_until("the bot is asked", || scratch.path("asked").exists());
    arbiter.signal(Signal::STOP);
    scratch.write("stalled", "");
    std::thread::sleep(Duration::from_secs(4));
    assert_eq!(faults(&arbiter.stop(Signal::CONT).json()), ["-", "-"]);
}

#[test]
fn a_bot_that_is_slow_to_load_starts_with_a_full_clock() {
    let slow = ScriptedBot::new().before_hello([BotAction::Sleep(3000)]).bot("slow");
    let flags = format!("{SHORT_GAMES} --time 0.1+2");
    let game = Scratch::new().play(&flags, &[slow, house("other", "turtle")]).finish().json();
    assert_eq!(faults(&game), ["-", "-"]);
}

#[test]
fn a_bot_that_never_connects_fails_at_the_start_up_limit() {
    for absent in ["absent=sleep 300", "absent=stdio:sleep 300", "absent=remote"] {
        let scratch = Scratch::new();
        let ran =
            scratch.play("--startup 0.2", &[absent.into(), house("other", "turtle")]).finish();
        ran.fails(1, "start-up limit of 0.2 s (--startup)");
        assert_contains(&ran.stderr, "bot absent");
        assert!(!scratch.path("cup/results.db").exists());
        assert!(scratch.processes().is_empty());
    }
}

#[test]
fn a_reply_that_comes_twice_or_early_is_never_applied_to_another_decision() {
    let scratch = Scratch::new();
    let arbiter = scratch.play(SHORT_GAMES, &["remote".into(), house("other", "turtle")]);
    let [(address, token)] = arbiter.remote_credentials();
    let (mut stream, _) = PlayStream::join(&address, &token, 1).unwrap();
    let first = plain_reply(&stream.prompt());
    stream.reply(first.clone());
    let second = stream.prompt();
    stream.reply(pb::Reply { resign: true, ..first.clone() });
    stream.reply(pb::Reply { resign: true, decision_id: second.decision_id + 1, ..first });
    stream.reply(plain_reply(&second));
    stream.play_to_end().unwrap();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);

    let echo = ScriptedBot::new().from(0, [BotAction::Answer]).bot("echo");
    let game = Scratch::new().play(SHORT_GAMES, &[echo, house("other", "turtle")]).finish().json();
    assert_eq!(faults(&game), ["-", "-"]);
}

#[test]
fn a_reply_after_its_deadline_is_never_applied_to_the_next_game() {
    let scratch = Scratch::new();
    let bots = ["remote".into(), house("other", "turtle")];
    let arbiter = scratch.tournament(&format!("{SHORT_GAMES} --games 2 --time 0.1+2"), &bots);
    let [(address, token)] = arbiter.remote_credentials();
    let (mut stream, _) = PlayStream::join(&address, &token, 1).unwrap();
    let missed = stream.prompt();
    let mut ends = Vec::new();
    // The first game's end comes before the second's prompt, or in the same message.
    let next = loop {
        match stream.update().unwrap().expect("a second game") {
            Update::Start(_) => {}
            Update::Prompt(prompt) => break prompt,
            Update::End(end) => ends.push(*end),
        }
    };
    assert_ne!(next.game_id, missed.game_id);
    assert_eq!(next.decision_id, missed.decision_id);
    stream.reply(pb::Reply { resign: true, ..plain_reply(&missed) });
    stream.reply(plain_reply(&next));
    ends.extend(stream.play_to_end().unwrap());
    let reported: Vec<_> =
        ends.into_iter().map(|end| end.fault.map(|fault| fault.kind())).collect();
    assert_eq!(reported, [Some(pb::FaultKind::Timeout), None]);
    let table = arbiter.finish().json();
    assert_eq!(row(&table, "remote")["faults_by_kind"], serde_json::json!({ "timeout": 1 }));
}

#[test]
fn a_hung_bot_is_replaced_for_its_next_game() {
    let scratch = Scratch::new();
    let hang_once = BotAction::Shell("[ -e hung ] || { touch hung; sleep 300; }".into());
    let bots = [ScriptedBot::new().at(1, [hang_once]).bot("sleeper"), house("other", "turtle")];
    let table =
        scratch.tournament(&format!("{SHORT_GAMES} --games 6 --time 2+0"), &bots).finish().json();
    assert_eq!(row(&table, "sleeper")["faults_by_kind"], serde_json::json!({ "timeout": 1 }));
    assert_eq!(scratch.processes(), [""; 0]);
}

#[test]
fn a_lost_stream_is_a_crash_even_if_the_clock_runs_out_before_the_process_ends() {
    // The shell outlives the bot, and so hides its death for a while.
    let dies = ScriptedBot::new().at(0, [BotAction::Exit(3)]).command();
    let scratch = Scratch::new();
    scratch.write("bot.sh", format!("{dies}\nsleep 300"));
    let bots = ["sh bot.sh".into(), house("other", "turtle")];
    let game = scratch.play("--rule neutral=false --time 0.7", &bots).finish().json();
    assert_eq!(faults(&game), ["crash", "-"]);
}
