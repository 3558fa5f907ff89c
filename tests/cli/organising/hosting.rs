//! `arbiter host`: games on demand.

use std::process::Stdio;

use pb::play_request::Kind as Request;
use serde_json::Value;

use crate::support::protocol::{Update, plain_reply};
use crate::support::results::{SHORT_GAMES, assert_contains};
use crate::support::{Background, PlayStream, Scratch, ScriptedBot, pb};

fn host(scratch: &Scratch, flags: &str, opponent: &str) -> (Background, PlayStream) {
    let mut command =
        scratch.command(&format!("host --seats 3 {SHORT_GAMES} {flags}"), &[opponent]);
    let host = Background::start(command.stdin(Stdio::piped()));
    let hello: Value = serde_json::from_str(&host.line("token")).unwrap();
    let [address, token] = ["address", "token"].map(|key| hello[key].as_str().unwrap());
    (host, PlayStream::join(address, token, 1).unwrap().0)
}

fn new_game(stream: &PlayStream, tag: u32, seed: Option<u32>, lineup: &[i32]) {
    stream.send(Request::NewGame(pb::NewGame { tag, seed, lineup: lineup.into() }));
}

/// Plays until a game ends.
fn play(stream: &mut PlayStream) -> pb::GameEnd {
    loop {
        match stream.update().unwrap().unwrap() {
            Update::Start(_) => {}
            Update::Prompt(prompt) => _ = stream.reply(plain_reply(&prompt)),
            Update::End(end) => return *end,
        }
    }
}

#[test]
fn a_seed_repeats_a_game_and_every_replay_is_kept() {
    let scratch = Scratch::new();
    let views = [Some(1), Some(1), Some(2), None].map(|seed| {
        let (host, mut stream) = host(&scratch, "--replays kept", "house:raider");
        new_game(&stream, 0, seed, &[0, -1, 0]);
        let end = play(&mut stream);
        drop(stream);
        host.finish().ok();
        end.view
    });
    assert_eq!(views[0], views[1]);
    assert_ne!(views[1], views[2]);
    assert_ne!(views[2], views[3]);
    let said = scratch.run("replay verify kept", &[]).ok();
    assert!(said.starts_with("4 of 4 games verified\n"), "{said}");
}

#[test]
fn an_opponent_of_one_game_at_a_time_holds_up_no_other_game_and_games_can_be_abandoned() {
    let scratch = Scratch::new();
    let (host, mut stream) = host(&scratch, "", &ScriptedBot::new().bot("single"));
    new_game(&stream, 7, None, &[-1, 0, 0]);
    let Some(Update::Start(held)) = stream.update().unwrap() else { panic!("no start") };
    assert_eq!(held.tag, 7);
    assert_eq!(held.seat, 0);
    assert_eq!(held.time_control, None);
    stream.prompt();

    new_game(&stream, 8, None, &[0, 0, -1]);
    assert_eq!(play(&mut stream).ending(), pb::Ending::Adjudicated);
    stream.send(Request::AbandonGame(pb::AbandonGame { game_id: held.game_id }));
    let end = play(&mut stream);
    assert_eq!(end.game_id, held.game_id);
    assert_eq!(end.ending(), pb::Ending::Abandoned);
    drop(stream);
    host.finish().ok();
    assert_eq!(scratch.processes(), [""; 0]);
}

#[test]
fn a_wrong_line_up_is_refused_with_the_reason() {
    for (lineup, reason) in [(&[-1, 0][..], "must have 3 seats"), (&[-1, 0, 5], "5 in a line-up")] {
        let scratch = Scratch::new();
        let (host, mut stream) = host(&scratch, "", "house:raider");
        new_game(&stream, 0, None, lineup);
        assert_contains(stream.update().unwrap_err().message(), reason);
        host.finish().fails(1, reason);
    }
}

#[test]
fn a_host_ends_with_its_standard_input() {
    assert!(Scratch::new().run("host house:raider", &[]).json()["address"].is_string());
}
