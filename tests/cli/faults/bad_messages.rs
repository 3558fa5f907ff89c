//! Messages that are malformed, too large or too many.

use serde_json::Value;

use crate::support::protocol::{deploy, plain_reply, reply_with};
use crate::support::results::{SHORT_GAMES, assert_contains, faults, house, row};
use crate::support::{BotAction, PlayStream, Scratch, ScriptedBot, pb, process_bot};

const HELLO: &str = r#"echo '{"hello": {"protocol_version": 1}}'"#;

/// Only `bot` faults, for this reason, and two well-behaved bots finish the game.
#[track_caller]
fn assert_faults_alone(scratch: &Scratch, bot: String, kind: &str, reason: &str) {
    let bots = [bot, process_bot("raider"), ScriptedBot::new().bot("sound")];
    let game: Value = scratch.play(SHORT_GAMES, &bots).finish().json();
    assert_eq!(faults(&game), [kind, "-", "-"], "{game}");
    assert_contains(game["seats"][0]["fault_detail"].as_str().unwrap(), reason);
    assert_eq!(game["end"], "adjudicated");
}

#[test]
fn a_huge_reply_garbage_or_a_flood_faults_that_bot_alone_with_the_reason() {
    for (act, reason) in [
        (BotAction::Note(5 << 20), "over the limit of 4 MiB"),
        (BotAction::Garbage, "no PlayRequest"),
        (BotAction::Flood, "flooded"),
    ] {
        let bot = ScriptedBot::new()
            .at(1, [act])
            .at(1, [BotAction::Answer, BotAction::Hang])
            .bot("rogue");
        assert_faults_alone(&Scratch::new(), bot, "illegal", reason);
    }
}

#[test]
fn a_reply_just_under_the_limit_is_no_fault() {
    let bots = [
        ScriptedBot::new().at(1, [BotAction::Note(4_000_000)]).bot("wordy"),
        house("other", "turtle"),
    ];
    assert_eq!(faults(&Scratch::new().play(SHORT_GAMES, &bots).finish().json()), ["-", "-"]);
}

#[test]
fn a_stdio_bot_that_prints_anything_but_the_protocol_is_told_what_it_printed() {
    for (misbehaviour, kind, reason) in [
        ("echo thinking...", "illegal", "it printed \"thinking...\" on its standard output"),
        (r#"echo '{"replys": {}}'"#, "illegal", "replys"),
        (r"printf '\377\376\n'", "illegal", "not UTF-8"),
        ("head -c 5000000 /dev/zero", "illegal", "more than 4 MiB"),
        ("yes ''", "illegal", "flooded"),
        ("exit 9", "crash", "status 9"),
    ] {
        let scratch = Scratch::new();
        let script = format!("{HELLO}\nread welcome\nread start\n{misbehaviour}\nsleep 300");
        scratch.write("bot.sh", script);
        assert_faults_alone(&scratch, "stdio:sh bot.sh".into(), kind, reason);
    }
}

#[test]
fn a_stray_print_is_named_even_if_the_bot_exits_at_once() {
    let scratch = Scratch::new();
    let bots = ["stdio:echo Loading".into(), house("other", "turtle")];
    scratch.play("", &bots).finish().fails(1, "it printed \"Loading\"");
}

#[test]
fn bytes_that_are_not_grpc_disturb_nobody() {
    use std::io::Write;

    let scratch = Scratch::new();
    let arbiter = scratch.play(SHORT_GAMES, &["remote".into(), process_bot("raider")]);
    let [(address, token)] = arbiter.remote_credentials();
    let first_bytes: [&[u8]; 4] = [
        b"",
        &[0xff; 4096],
        b"GET / HTTP/1.1\r\n",
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\xff\xff\xff",
    ];
    let _held_open = first_bytes.map(|bytes| {
        let mut socket = std::net::TcpStream::connect(&address).unwrap();
        socket.write_all(bytes).unwrap();
        socket
    });
    PlayStream::join(&address, &token, 1).unwrap().0.play_to_end().unwrap();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);
}

#[test]
fn numbers_that_wrap_round_or_empty_a_territory_are_rejected_with_a_reason() {
    let scratch = Scratch::new();
    let arbiter =
        scratch.play(&format!("{SHORT_GAMES} --seed 1"), &["remote".into(), house("a", "turtle")]);
    let [(address, token)] = arbiter.remote_credentials();
    let (mut stream, _) = PlayStream::join(&address, &token, 1).unwrap();
    let assert_rejected = |stream: &mut PlayStream, prompt: pb::Prompt, order| {
        stream.reply(reply_with(&prompt, order));
        let again = stream.prompt();
        let rejection = again.rejection.clone().expect("a rejection");
        assert_eq!(rejection.code(), pb::risk::RejectionCode::BadArmies);
        assert!(!rejection.message.is_empty());
        assert_eq!(again.view, prompt.view);
        again
    };

    let mut prompt = stream.prompt();
    let due = prompt.legal.clone().unwrap().deploy.unwrap();
    prompt = assert_rejected(
        &mut stream,
        prompt,
        deploy(due.territories[0], &[u32::MAX, due.armies + 1]),
    );
    while prompt.legal.as_ref().unwrap().fortifies.is_empty() {
        stream.reply(plain_reply(&prompt));
        prompt = stream.prompt();
    }
    let range = prompt.legal.clone().unwrap().fortifies.remove(0);
    let source = range.sources[0];
    let all = pb::risk::Fortify {
        source: Some(source),
        target: range.targets.into_iter().find(|&target| target != source),
        armies: prompt.view.as_ref().unwrap().armies[source as usize],
    };
    prompt = assert_rejected(&mut stream, prompt, pb::risk::order::Kind::Fortify(all));
    stream.reply(plain_reply(&prompt));
    stream.play_to_end().unwrap();
    assert_eq!(faults(&arbiter.finish().json()), ["-", "-"]);
}

#[test]
fn a_bot_that_stops_reading_is_sent_no_more_and_holds_nobody_up() {
    let scratch = Scratch::new();
    let bots = ["deaf=remote".into(), house("a", "turtle"), house("b", "turtle")];
    let flags =
        format!("{SHORT_GAMES} --games 3000 --seats 2 --time 0.001 --startup 4 --replays none");
    let arbiter = scratch.tournament(&flags, &bots);
    let [(address, token)] = arbiter.remote_credentials();
    let _open_and_unread = PlayStream::join(&address, &token, 64).unwrap();
    let table = arbiter.finish().json();
    let unresponsive = row(&table, "deaf");
    assert_eq!(table["games"], 3000, "{unresponsive}");
    assert!(unresponsive["games"].as_u64().unwrap() < 1500, "{unresponsive}");
    assert_contains(unresponsive["withdrawn"].as_str().unwrap(), "reading");
}
