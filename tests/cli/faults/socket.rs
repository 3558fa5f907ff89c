//! The socket that launched bots may use in place of gRPC.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use prost::Message;

use crate::support::results::{SHORT_GAMES, assert_contains, faults, house};
use crate::support::{Background, Scratch, Signal, TIMEOUT, pb, process_bot, wait_until};

fn frame(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn hello() -> Vec<u8> {
    let hello = pb::Hello { protocol_version: 1, ..pb::Hello::default() };
    frame(&pb::PlayRequest { kind: Some(pb::play_request::Kind::Hello(hello)) }.encode_to_vec())
}

fn read_frame(socket: &mut UnixStream) -> Option<Vec<u8>> {
    let mut length = [0; 4];
    socket.read_exact(&mut length).ok()?;
    let mut bytes = vec![0; u32::from_be_bytes(length) as usize];
    socket.read_exact(&mut bytes).ok().map(|()| bytes)
}

/// A game, with the socket and the token of a launched bot that leaves its playing to the test.
fn start_game(scratch: &Scratch) -> (Background, String, String) {
    scratch.write("bot.sh", "echo $ARBITER_TOKEN $ARBITER_SOCKET >new; mv new given; sleep 300");
    let bots = ["rogue=sh bot.sh".into(), process_bot("raider"), house("other", "turtle")];
    let arbiter = scratch.play(SHORT_GAMES, &bots);
    wait_until("the bot has started", || scratch.path("given").exists());
    let given = scratch.read("given");
    let (token, path) = given.trim().split_once(' ').unwrap();
    (arbiter, path.into(), token.into())
}

fn connect(path: &str, token: &str) -> UnixStream {
    let mut socket = UnixStream::connect(path).unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    socket.write_all(&[frame(token.as_bytes()), hello()].concat()).unwrap();
    socket
}

#[test]
fn a_bad_frame_faults_that_bot_alone_and_it_is_told_why() {
    let too_long = ((4_u32 << 20) + 1).to_be_bytes().to_vec();
    for (bytes, reason) in [
        (too_long, "over the limit of 4 MiB"),
        (frame(&[0xff; 9]), "no PlayRequest"),
        (hello(), "`hello` is sent once"),
    ] {
        let scratch = Scratch::new();
        let (arbiter, path, token) = start_game(&scratch);
        assert_eq!(read_frame(&mut connect(&path, "a guess")), None);

        let mut socket = connect(&path, &token);
        let [welcome, updates] = [(); 2].map(|()| read_frame(&mut socket).unwrap());
        assert!(!welcome.is_empty() && !updates.is_empty());
        socket.write_all(&bytes).unwrap();
        while !read_frame(&mut socket).unwrap().is_empty() {}
        assert_contains(&String::from_utf8(read_frame(&mut socket).unwrap()).unwrap(), reason);

        arbiter.line("was not a bot's ARBITER_TOKEN");
        let game = arbiter.finish().json();
        assert_eq!(faults(&game), ["illegal", "-", "-"], "{game}");
        assert_contains(game["seats"][0]["fault_detail"].as_str().unwrap(), reason);
        assert!(!std::fs::exists(path).unwrap());
    }
}

#[test]
fn a_bot_plays_the_same_game_whichever_way_it_can_reach_the_arbiter() {
    let other = Scratch::new();
    let (_other_arbiter, other_path, _) = start_game(&other);
    let ways = [
        "ARBITER_ADDRESS=127.0.0.1:0".to_owned(),
        "-u ARBITER_SOCKET".to_owned(),
        "ARBITER_SOCKET=missing".to_owned(),
        format!("ARBITER_SOCKET={other_path}"),
    ];
    let games = ways.map(|way| {
        let scratch = Scratch::new();
        let bots = [format!("me=env {way} {}", process_bot("raider")), house("other", "turtle")];
        let game = scratch.play(&format!("{SHORT_GAMES} --seed 1"), &bots).finish().json();
        assert_eq!(faults(&game), ["-", "-"], "{way}");
        scratch.orders_and_dice()
    });
    assert!(games.iter().all(|game| *game == games[0]));
}

/// A game that only the socket can carry.
fn play_with_tmpdir(scratch: &Scratch, tmpdir: &str) {
    let bot = format!("me=env -C / ARBITER_ADDRESS=127.0.0.1:0 {}", process_bot("raider"));
    let mut command = scratch.command(&format!("play --json {SHORT_GAMES} house:turtle"), &[&bot]);
    let game = Background::start(command.env("TMPDIR", tmpdir)).finish().json();
    assert_eq!(faults(&game), ["-", "-"], "{tmpdir}");
}

#[test]
fn a_command_that_needs_a_temporary_folder_says_how_to_give_it_one() {
    let scratch = Scratch::new();
    let mut command = scratch.command("check", &[&process_bot("raider")]);
    Background::start(command.env("TMPDIR", "missing")).finish().fails(1, "set TMPDIR");
}

#[test]
fn there_is_a_socket_whatever_the_temporary_folder_is() {
    let scratch = Scratch::new();
    let too_long = "long".repeat(30);
    for folder in ["relative", &too_long] {
        std::fs::create_dir(scratch.path(folder)).unwrap();
    }
    for folder in ["relative", &too_long, "missing"] {
        play_with_tmpdir(&scratch, folder);
    }
}

#[test]
fn a_killed_arbiters_socket_is_removed_by_the_next() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("tmp")).unwrap();
    let left = || std::fs::read_dir(scratch.path("tmp")).unwrap().count();
    let mut command = scratch.command("play remote house:turtle", &[]);
    let killed = Background::start(command.env("TMPDIR", "tmp"));
    let [_] = killed.remote_credentials();
    killed.stop(Signal::KILL);
    assert_eq!(left(), 1);
    play_with_tmpdir(&scratch, "tmp");
    assert_eq!(left(), 0);
}
