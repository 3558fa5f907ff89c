//! What reaches a bot, apart from the messages whose bytes the library's own tests compare.

use arbiter::replay::Replay;

use crate::support::cup::{SHORT, house};
use crate::support::protocol::{Update, deploy, plain_reply, reply_with};
use crate::support::{Background, Rogue, Scratch, Wire};

#[test]
fn nothing_that_a_bot_is_given_yields_the_secret_or_a_key() {
    const SEED: u64 = 0x1234_5678_9abc_def1;
    let scratch = Scratch::new();
    let spy = Rogue::new().command();
    let look = "{ env; echo \"$@\"; cat /proc/$PPID/cmdline /proc/$PPID/environ; } > seen";
    scratch.write("spy.sh", format!("{look}\nexec {spy}"));
    let words = format!("play remote --out cup --seed {SEED} {SHORT}");
    let mut command = scratch.command(&words, &["sh spy.sh"]);
    let arbiter = Background::start(command.env("ARBITER_ADMIN_TOKEN", "the organiser's own"));
    let [(address, token)] = arbiter.invitations();
    let (mut wire, _) = Wire::join(&address, &token, 1).unwrap();
    wire.play_on().unwrap();
    arbiter.finish().ok();

    let seen = [std::fs::read(scratch.path("seen")).unwrap(), wire.received].concat();
    let has = |bytes: &[u8]| seen.windows(bytes.len()).any(|window| window == bytes);
    let key = Replay::read(scratch.path("cup/replays/000001.replay")).unwrap().key;
    assert!(has(&key.hash()) && has(b"ARBITER_TOKEN="), "the search finds what is there");
    let secret = blake3::derive_key("arbiter 1 secret from seed", &SEED.to_le_bytes());
    for part in [key.bytes(), secret].iter().flat_map(|bytes| bytes.chunks(8)) {
        assert!(!has(part) && !has(const_hex::encode(part).as_bytes()));
    }
    assert!(!has(SEED.to_string().as_bytes()) && !has(&SEED.to_le_bytes()));
    assert!(!has(token.as_bytes()) && !has(b"the organiser's own"));
}

#[test]
fn a_reconnection_brings_only_the_start_and_the_prompt_that_were_sent_before() {
    let scratch = Scratch::new();
    let bots = ["remote".into(), house("a", "raider"), house("b", "strategist")];
    let flags = "--rules mission --rule setup=auto --rule round_limit=4 --time none --seed 1";
    let arbiter = scratch.play(flags, &bots);
    let [(address, token)] = arbiter.invitations();
    let (mut wire, _) = Wire::join(&address, &token, 1).unwrap();
    let (start, mut rejections) = (wire.update().unwrap(), 0);
    while let Some(Update::Prompt(prompt)) = wire.update().unwrap() {
        wire = Wire::join(&address, &token, 1).unwrap().0;
        assert_eq!(wire.update().unwrap(), start);
        assert_eq!(wire.update().unwrap(), Some(Update::Prompt(prompt.clone())));
        if prompt.rejection.is_some() {
            rejections += 1;
            wire.reply(plain_reply(&prompt));
        } else {
            wire.reply(reply_with(&prompt, deploy(u32::MAX, &[1])));
        }
    }
    assert!(rejections >= 4);
}

#[test]
fn a_game_that_is_played_again_has_a_new_key() {
    let scratch = Scratch::new();
    let key_hash = || {
        let arbiter = scratch.play("", &["remote".into(), house("a", "turtle")]);
        let [(address, token)] = arbiter.invitations();
        let start = Wire::join(&address, &token, 1).unwrap().0.update().unwrap();
        let Some(Update::Start(start)) = start else { panic!("{start:?}") };
        start.key_hash
    };
    assert_ne!(key_hash(), key_hash());
}
