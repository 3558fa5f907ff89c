//! Bots that dial in by themselves.

use pb::play_request::Kind as Request;
use tonic::Code;

use crate::support::protocol::{Update, plain_reply};
use crate::support::results::{SHORT_GAMES, assert_contains, faults, house, row};
use crate::support::{Background, BotAction, PlayStream, Scratch, ScriptedBot, pb};

fn start_game(scratch: &Scratch, flags: &str) -> (Background, String, String) {
    let bots = ["remote".into(), house("other", "turtle")];
    let arbiter = scratch.play(&format!("{SHORT_GAMES} {flags}"), &bots);
    let [(address, token)] = arbiter.remote_credentials();
    (arbiter, address, token)
}

#[test]
fn a_wrong_token_version_or_first_message_is_refused_and_the_bot_may_try_again() {
    let scratch = Scratch::new();
    let (arbiter, address, token) = start_game(&scratch, "");
    assert_eq!(PlayStream::dial(&address, "guess").err().unwrap().code(), Code::Unauthenticated);
    let mut bot = scratch.command("bot raider", &[]);
    bot.env("ARBITER_ADDRESS", &address).env("ARBITER_TOKEN", "guess");
    Background::start(&mut bot).finish().fails(1, "the token is wrong");

    let future = pb::Hello { protocol_version: 2, ..pb::Hello::default() };
    for (first, words) in [
        (Request::Hello(future), "speaks protocol version 2, and this arbiter speaks 1"),
        (Request::Leave(pb::Leave {}), "must be `hello`"),
    ] {
        let mut stream = PlayStream::dial(&address, &token).unwrap();
        stream.send(first);
        let status = stream.response().unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert_contains(status.message(), words);
    }
    Background::start(bot.env("ARBITER_TOKEN", &token)).finish().ok();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);
}

#[test]
fn a_bot_that_reconnects_in_mid_game_is_asked_again_on_a_clock_that_has_run() {
    let scratch = Scratch::new();
    let (arbiter, address, token) = start_game(&scratch, "--time 100 --lag 0");
    let asked = PlayStream::join(&address, &token, 1).unwrap().0.prompt();
    std::thread::sleep(std::time::Duration::from_millis(50));
    let (mut stream, welcome) = PlayStream::join(&address, &token, 1).unwrap();
    assert_eq!(welcome.resumed_games, [asked.game_id]);
    let again = stream.prompt();
    assert_eq!(again.decision_id, asked.decision_id);
    assert!(again.time_left_ms < asked.time_left_ms);
    stream.reply(plain_reply(&again));
    stream.play_to_end().unwrap();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);
}

#[test]
fn a_bot_that_reconnects_at_every_moment_loses_no_game_and_stalls_none() {
    let scratch = Scratch::new();
    let bots = ["remote".into(), ScriptedBot::new().max_games(8).bot("other")];
    let arbiter = scratch.tournament(&format!("{SHORT_GAMES} --games 24 --time none"), &bots);
    let [(address, token)] = arbiter.remote_credentials();
    for round in 0..60 {
        let (mut stream, _) = PlayStream::join(&address, &token, 8).unwrap();
        for _ in 0..round % 4 {
            let reply = plain_reply(&stream.prompt());
            stream.reply(reply);
        }
    }
    PlayStream::join(&address, &token, 8).unwrap().0.play_to_end().unwrap();
    assert_eq!(row(&arbiter.finish().json(), "remote")["faults"], 0);
}

#[test]
fn a_second_connection_replaces_the_first_whose_replies_no_longer_count() {
    let scratch = Scratch::new();
    let (arbiter, address, token) = start_game(&scratch, "");
    let (mut old, _) = PlayStream::join(&address, &token, 1).unwrap();
    let prompt = old.prompt();
    let (mut new, _) = PlayStream::join(&address, &token, 1).unwrap();
    old.reply(pb::Reply { resign: true, ..plain_reply(&prompt) });
    assert_eq!(old.update().unwrap_err().code(), Code::Aborted);
    assert!(matches!(new.update(), Ok(Some(Update::Start(_)))));
    new.play_to_end().unwrap();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);
}

#[test]
fn a_bot_that_never_comes_back_has_crashed_with_or_without_a_clock() {
    for flags in ["--time 1", "--time none --startup 3"] {
        let scratch = Scratch::new();
        let (arbiter, address, token) = start_game(&scratch, flags);
        drop(PlayStream::join(&address, &token, 1).unwrap().0.prompt());
        assert_eq!(faults(&arbiter.finish().json()), ["crash", "-"]);
    }
}

#[test]
fn only_the_client_of_a_host_may_abandon_a_game() {
    let scratch = Scratch::new();
    let (arbiter, address, token) = start_game(&scratch, "");
    let (mut stream, _) = PlayStream::join(&address, &token, 1).unwrap();
    let game_id = stream.prompt().game_id;
    stream.send(Request::AbandonGame(pb::AbandonGame { game_id }));
    assert_eq!(stream.update().unwrap_err().code(), Code::InvalidArgument);
    assert_eq!(faults(&arbiter.finish().json()), ["illegal", "-"]);
}

#[test]
fn a_bot_that_needs_another_seat_after_a_withdrawal_is_invited_again_and_not_withdrawn() {
    let scratch = Scratch::new();
    let once = ScriptedBot::new().before_hello([BotAction::Shell("mkdir started".into())]);
    let bots =
        ["remote".into(), once.at(0, [BotAction::Exit(1)]).bot("once"), house("a", "turtle")];
    let flags = format!("{SHORT_GAMES} --games 12");
    let play_in_thread = |(address, token): (String, String)| {
        std::thread::spawn(move || {
            PlayStream::join(&address, &token, 4).unwrap().0.play_to_end().unwrap()
        })
    };

    let arbiter = scratch.tournament(&flags, &bots);
    let _bots = arbiter.remote_credentials::<1>().map(play_in_thread);
    arbiter.finish().fails(1, "remote now needs 2 connections");
    let arbiter = scratch.tournament(&flags, &bots);
    let _bots = arbiter.remote_credentials::<2>().map(play_in_thread);
    let table = arbiter.finish().json();
    assert_eq!(table["games"], 12);
    assert!(row(&table, "remote")["withdrawn"].is_null());
}
