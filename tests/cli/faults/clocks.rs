//! Whose time it is.

use std::time::Duration;

use crate::support::cup::{SHORT, assert_says, faults, house, row};
use crate::support::protocol::{Update, plain_reply};
use crate::support::{Act, Rogue, Scratch, Signal, Wire, pb, wait_until};

#[test]
fn a_stall_of_the_arbiter_is_not_the_bots() {
    let scratch = Scratch::new();
    let wait = Act::Shell("touch asked; until [ -e stalled ]; do sleep 0.05; done".into());
    let bots = [Rogue::new().at(1, [wait]).bot("punctual"), house("other", "turtle")];
    let arbiter = scratch.play(&format!("{SHORT} --time 3+0"), &bots);
    wait_until("the bot is asked", || scratch.path("asked").exists());
    arbiter.signal(Signal::STOP);
    scratch.write("stalled", "");
    std::thread::sleep(Duration::from_secs(4));
    assert_eq!(faults(&arbiter.stop(Signal::CONT).json()), ["-", "-"]);
}

#[test]
fn a_bot_that_is_slow_to_load_starts_with_a_full_clock() {
    let slow = Rogue::new().before_hello([Act::Sleep(3000)]).bot("slow");
    let flags = format!("{SHORT} --time 0.1+2");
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
        assert_says(&ran.stderr, "bot absent");
        assert!(!scratch.path("cup/results.db").exists() && scratch.processes().is_empty());
    }
}

#[test]
fn a_reply_that_comes_twice_or_early_is_never_applied_to_another_decision() {
    let scratch = Scratch::new();
    let arbiter = scratch.play(SHORT, &["remote".into(), house("other", "turtle")]);
    let [(address, token)] = arbiter.invitations();
    let (mut wire, _) = Wire::join(&address, &token, 1).unwrap();
    let first = plain_reply(&wire.prompt());
    wire.reply(first.clone());
    let second = wire.prompt();
    wire.reply(pb::Reply { resign: true, ..first.clone() });
    wire.reply(pb::Reply { resign: true, decision_id: second.decision_id + 1, ..first });
    wire.reply(plain_reply(&second));
    wire.play_on().unwrap();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);

    let echo = Rogue::new().from(0, [Act::Answer]).bot("echo");
    let game = Scratch::new().play(SHORT, &[echo, house("other", "turtle")]).finish().json();
    assert_eq!(faults(&game), ["-", "-"]);
}

#[test]
fn a_reply_after_its_deadline_is_never_applied_to_the_next_game() {
    let scratch = Scratch::new();
    let bots = ["remote".into(), house("other", "turtle")];
    let arbiter = scratch.tournament(&format!("{SHORT} --games 2 --time 0.1+2"), &bots);
    let [(address, token)] = arbiter.invitations();
    let (mut wire, _) = Wire::join(&address, &token, 1).unwrap();
    let (missed, mut ends) = (wire.prompt(), Vec::new());
    // The first game's end comes before the second's prompt, or in the same message.
    let next = loop {
        match wire.update().unwrap().expect("a second game") {
            Update::Start(_) => {}
            Update::Prompt(prompt) => break prompt,
            Update::End(end) => ends.push(*end),
        }
    };
    assert_ne!(next.game_id, missed.game_id);
    assert_eq!(next.decision_id, missed.decision_id);
    wire.reply(pb::Reply { resign: true, ..plain_reply(&missed) });
    wire.reply(plain_reply(&next));
    ends.extend(wire.play_on().unwrap());
    let told: Vec<_> = ends.into_iter().map(|end| end.fault.map(|fault| fault.kind())).collect();
    assert_eq!(told, [Some(pb::FaultKind::Timeout), None]);
    let table = arbiter.finish().json();
    assert_eq!(row(&table, "remote")["faults_by_kind"], serde_json::json!({ "timeout": 1 }));
}

#[test]
fn a_hung_bot_is_replaced_for_its_next_game() {
    let scratch = Scratch::new();
    let hang_once = Act::Shell("[ -e hung ] || { touch hung; sleep 300; }".into());
    let bots = [Rogue::new().at(1, [hang_once]).bot("sleeper"), house("other", "turtle")];
    let table = scratch.tournament(&format!("{SHORT} --games 6 --time 2+0"), &bots).finish().json();
    assert_eq!(row(&table, "sleeper")["faults_by_kind"], serde_json::json!({ "timeout": 1 }));
    assert_eq!(scratch.processes(), [""; 0]);
}

#[test]
fn a_lost_stream_is_a_crash_even_if_the_clock_runs_out_before_the_process_ends() {
    // The shell outlives the bot, and so hides its death for a while.
    let dies = Rogue::new().at(0, [Act::Exit(3)]).command();
    let scratch = Scratch::new();
    scratch.write("bot.sh", format!("{dies}\nsleep 300"));
    let bots = ["sh bot.sh".into(), house("other", "turtle")];
    let game = scratch.play("--rule neutral=false --time 0.7", &bots).finish().json();
    assert_eq!(faults(&game), ["crash", "-"]);
}
