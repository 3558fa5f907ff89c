//! `arbiter host`: games on demand.

use std::process::Stdio;

use pb::play_request::Kind as Request;
use serde_json::Value;

use crate::support::cup::{SHORT, assert_says};
use crate::support::protocol::{Update, plain_reply};
use crate::support::{Background, Rogue, Scratch, Wire, pb};

fn host(scratch: &Scratch, flags: &str, opponent: &str) -> (Background, Wire) {
    let mut command = scratch.command(&format!("host --seats 3 {SHORT} {flags}"), &[opponent]);
    let host = Background::start(command.stdin(Stdio::piped()));
    let hello: Value = serde_json::from_str(&host.line("token")).unwrap();
    let [address, token] = ["address", "token"].map(|key| hello[key].as_str().unwrap());
    (host, Wire::join(address, token, 1).unwrap().0)
}

fn new_game(wire: &Wire, tag: u32, seed: Option<u32>, lineup: &[i32]) {
    wire.send(Request::NewGame(pb::NewGame { tag, seed, lineup: lineup.into() }));
}

/// Plays until a game ends.
fn play(wire: &mut Wire) -> pb::GameEnd {
    loop {
        match wire.update().unwrap().unwrap() {
            Update::Start(_) => {}
            Update::Prompt(prompt) => drop(wire.reply(plain_reply(&prompt))),
            Update::End(end) => return *end,
        }
    }
}

#[test]
fn a_seed_repeats_a_game_and_every_replay_is_kept() {
    let scratch = Scratch::new();
    let views = [Some(1), Some(1), Some(2), None].map(|seed| {
        let (host, mut wire) = host(&scratch, "--replays kept", "house:raider");
        new_game(&wire, 0, seed, &[0, -1, 0]);
        let end = play(&mut wire);
        drop(wire);
        host.finish().ok();
        end.view
    });
    assert!(views[0] == views[1] && views[1] != views[2] && views[2] != views[3]);
    assert_eq!(scratch.run("replay verify kept", &[]).ok(), "4 replays verified\n");
}

#[test]
fn an_opponent_of_one_game_at_a_time_holds_up_no_other_game_and_games_can_be_abandoned() {
    let scratch = Scratch::new();
    let (host, mut wire) = host(&scratch, "", &Rogue::new().bot("single"));
    new_game(&wire, 7, None, &[-1, 0, 0]);
    let Some(Update::Start(held)) = wire.update().unwrap() else { panic!("no start") };
    assert_eq!((held.tag, held.seat, held.time_control), (7, 0, None));
    wire.prompt();

    new_game(&wire, 8, None, &[0, 0, -1]);
    assert_eq!(play(&mut wire).ending(), pb::Ending::Adjudicated);
    wire.send(Request::AbandonGame(pb::AbandonGame { game_id: held.game_id }));
    let end = play(&mut wire);
    assert_eq!((end.game_id, end.ending()), (held.game_id, pb::Ending::Abandoned));
    drop(wire);
    host.finish().ok();
    assert_eq!(scratch.processes(), [""; 0]);
}

#[test]
fn a_wrong_line_up_is_refused_with_the_reason() {
    for (lineup, reason) in [(&[-1, 0][..], "must have 3 seats"), (&[-1, 0, 5], "5 in a line-up")] {
        let scratch = Scratch::new();
        let (host, mut wire) = host(&scratch, "", "house:raider");
        new_game(&wire, 0, None, lineup);
        assert_says(wire.update().unwrap_err().message(), reason);
        host.finish().fails(1, reason);
    }
}

#[test]
fn a_host_ends_with_its_standard_input() {
    assert!(Scratch::new().run("host house:raider", &[]).json()["address"].is_string());
}
