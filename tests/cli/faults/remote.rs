//! Bots that dial in by themselves.

use pb::play_request::Kind as Request;
use tonic::Code;

use crate::support::cup::{SHORT, assert_says, faults, house, row};
use crate::support::protocol::{Update, plain_reply};
use crate::support::{Act, Background, Rogue, Scratch, Wire, pb};

fn one_game(scratch: &Scratch, flags: &str) -> (Background, String, String) {
    let bots = ["remote".into(), house("other", "turtle")];
    let arbiter = scratch.play(&format!("{SHORT} {flags}"), &bots);
    let [(address, token)] = arbiter.invitations();
    (arbiter, address, token)
}

#[test]
fn a_wrong_token_version_or_first_message_is_refused_and_the_bot_may_try_again() {
    let scratch = Scratch::new();
    let (arbiter, address, token) = one_game(&scratch, "");
    assert_eq!(Wire::dial(&address, "guess").err().unwrap().code(), Code::Unauthenticated);
    let mut bot = scratch.command("bot raider", &[]);
    bot.env("ARBITER_ADDRESS", &address).env("ARBITER_TOKEN", "guess");
    Background::start(&mut bot).finish().fails(1, "the token is wrong");

    let future = pb::Hello { protocol_version: 2, ..pb::Hello::default() };
    for (first, words) in [
        (Request::Hello(future), "speaks protocol version 2, and this arbiter speaks 1"),
        (Request::Leave(pb::Leave {}), "must be `hello`"),
    ] {
        let mut wire = Wire::dial(&address, &token).unwrap();
        wire.send(first);
        let status = wire.response().unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert_says(status.message(), words);
    }
    Background::start(bot.env("ARBITER_TOKEN", &token)).finish().ok();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);
}

#[test]
fn a_bot_that_reconnects_in_mid_game_is_asked_again_on_a_clock_that_has_run() {
    let scratch = Scratch::new();
    let (arbiter, address, token) = one_game(&scratch, "--time 100");
    let asked = Wire::join(&address, &token, 1).unwrap().0.prompt();
    std::thread::sleep(std::time::Duration::from_millis(50));
    let (mut wire, welcome) = Wire::join(&address, &token, 1).unwrap();
    assert_eq!(welcome.resumed_games, [asked.game_id]);
    let again = wire.prompt();
    assert!(again.decision_id == asked.decision_id && again.time_left_ms < asked.time_left_ms);
    wire.reply(plain_reply(&again));
    wire.play_on().unwrap();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);
}

#[test]
fn a_bot_that_reconnects_at_every_moment_loses_no_game_and_stalls_none() {
    let scratch = Scratch::new();
    let bots = ["remote".into(), Rogue::new().max_games(8).bot("other")];
    let arbiter = scratch.tournament(&format!("{SHORT} --games 24 --time none"), &bots);
    let [(address, token)] = arbiter.invitations();
    for round in 0..60 {
        let (mut wire, _) = Wire::join(&address, &token, 8).unwrap();
        for _ in 0..round % 4 {
            let reply = plain_reply(&wire.prompt());
            wire.reply(reply);
        }
    }
    Wire::join(&address, &token, 8).unwrap().0.play_on().unwrap();
    assert_eq!(row(&arbiter.finish().json(), "remote")["faults"], 0);
}

#[test]
fn a_second_connection_replaces_the_first_whose_replies_no_longer_count() {
    let scratch = Scratch::new();
    let (arbiter, address, token) = one_game(&scratch, "");
    let (mut old, _) = Wire::join(&address, &token, 1).unwrap();
    let prompt = old.prompt();
    let (mut new, _) = Wire::join(&address, &token, 1).unwrap();
    old.reply(pb::Reply { resign: true, ..plain_reply(&prompt) });
    assert_eq!(old.update().unwrap_err().code(), Code::Aborted);
    assert!(matches!(new.update(), Ok(Some(Update::Start(_)))));
    new.play_on().unwrap();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);
}

#[test]
fn a_bot_that_never_comes_back_has_crashed_with_or_without_a_clock() {
    for flags in ["--time 1", "--time none --startup 3"] {
        let scratch = Scratch::new();
        let (arbiter, address, token) = one_game(&scratch, flags);
        drop(Wire::join(&address, &token, 1).unwrap().0.prompt());
        assert_eq!(faults(&arbiter.finish().json()), ["crash", "-"]);
    }
}

#[test]
fn only_the_client_of_a_host_may_abandon_a_game() {
    let scratch = Scratch::new();
    let (arbiter, address, token) = one_game(&scratch, "");
    let (mut wire, _) = Wire::join(&address, &token, 1).unwrap();
    let game_id = wire.prompt().game_id;
    wire.send(Request::AbandonGame(pb::AbandonGame { game_id }));
    assert_eq!(wire.update().unwrap_err().code(), Code::InvalidArgument);
    assert_eq!(faults(&arbiter.finish().json()), ["illegal", "-"]);
}

#[test]
fn a_bot_that_needs_another_seat_after_a_withdrawal_is_invited_again_and_not_withdrawn() {
    let scratch = Scratch::new();
    let once = Rogue::new().before_hello([Act::Shell("mkdir started".into())]);
    let bots = ["remote".into(), once.at(0, [Act::Exit(1)]).bot("once"), house("a", "turtle")];
    let flags = format!("{SHORT} --games 12");
    let attend = |(address, token): (String, String)| {
        std::thread::spawn(move || Wire::join(&address, &token, 4).unwrap().0.play_on().unwrap())
    };

    let arbiter = scratch.tournament(&flags, &bots);
    let _bots = arbiter.invitations::<1>().map(attend);
    arbiter.finish().fails(1, "remote now needs 2 connections");
    let arbiter = scratch.tournament(&flags, &bots);
    let _bots = arbiter.invitations::<2>().map(attend);
    let table = arbiter.finish().json();
    assert!(table["games"] == 12 && row(&table, "remote")["withdrawn"].is_null());
}
