//! No secret reaches a bot through its environment or a reconnection. Unit tests cover the
//! contents of prompts.

use arbiter::replay::Replay;

use crate::support::protocol::{Update, deploy, plain_reply, reply_with};
use crate::support::results::{SHORT_GAMES, house};
use crate::support::{Background, PlayStream, Scratch, ScriptedBot};

#[test]
fn nothing_that_a_bot_is_given_yields_the_secret_or_a_key() {
    const SEED: u64 = 0x1234_5678_9abc_def1;
    let scratch = Scratch::new();
    let spy = ScriptedBot::new().command();
    let dump_environment =
        "{ env; echo \"$@\"; cat /proc/$PPID/cmdline /proc/$PPID/environ; } > seen";
    scratch.write("spy.sh", format!("{dump_environment}\nexec {spy}"));
    let words = format!("play remote --out cup --seed {SEED} {SHORT_GAMES}");
    let mut command = scratch.command(&words, &["sh spy.sh"]);
    let arbiter = Background::start(command.env("ARBITER_ADMIN_TOKEN", "the organiser's own"));
    let [(address, token)] = arbiter.remote_credentials();
    let (mut stream, _) = PlayStream::join(&address, &token, 1).unwrap();
    stream.play_to_end().unwrap();
    arbiter.finish().ok();

    let seen = [std::fs::read(scratch.path("seen")).unwrap(), stream.received].concat();
    let has = |bytes: &[u8]| seen.windows(bytes.len()).any(|window| window == bytes);
    let key = Replay::read(scratch.path("cup/replays/000001.replay")).unwrap().key;
    assert!(has(&key.hash()), "the search finds what is there");
    assert!(has(b"ARBITER_TOKEN="), "the search finds what is there");
    let secret = blake3::derive_key("arbiter 1 secret from seed", &SEED.to_le_bytes());
    for part in [key.bytes(), secret].iter().flat_map(|bytes| bytes.chunks(8)) {
        assert!(!has(part));
        assert!(!has(const_hex::encode(part).as_bytes()));
    }
    assert!(!has(SEED.to_string().as_bytes()));
    assert!(!has(&SEED.to_le_bytes()));
    assert!(!has(token.as_bytes()));
    assert!(!has(b"the organiser's own"));
}

#[test]
fn a_reconnection_brings_only_the_start_and_the_prompt_that_were_sent_before() {
    let scratch = Scratch::new();
    let bots = ["remote".into(), house("a", "raider"), house("b", "strategist")];
    let flags = "--rules mission --rule setup=auto --rule round_limit=4 --time none --seed 1";
    let arbiter = scratch.play(flags, &bots);
    let [(address, token)] = arbiter.remote_credentials();
    let (mut stream, _) = PlayStream::join(&address, &token, 1).unwrap();
    let start = stream.update().unwrap();
    let mut rejections = 0;
    while let Some(Update::Prompt(prompt)) = stream.update().unwrap() {
        stream = PlayStream::join(&address, &token, 1).unwrap().0;
        assert_eq!(stream.update().unwrap(), start);
        assert_eq!(stream.update().unwrap(), Some(Update::Prompt(prompt.clone())));
        if prompt.rejection.is_some() {
            rejections += 1;
            stream.reply(plain_reply(&prompt));
        } else {
            stream.reply(reply_with(&prompt, deploy(u32::MAX, &[1])));
        }
    }
    assert!(rejections >= 4);
}

/// `cluster::workers` has the case of a second attempt in the same run.
#[test]
fn a_resumed_run_has_a_new_secret() {
    let scratch = Scratch::new();
    let key_hash = || {
        let arbiter = scratch.play("", &["remote".into(), house("a", "turtle")]);
        let [(address, token)] = arbiter.remote_credentials();
        let start = PlayStream::join(&address, &token, 1).unwrap().0.update().unwrap();
        let Some(Update::Start(start)) = start else { panic!("{start:?}") };
        start.key_hash
    };
    assert_ne!(key_hash(), key_hash());
}
