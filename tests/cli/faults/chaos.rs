//! Every kind of bad bot at once, and an arbiter that keeps being killed.

use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::support::cup::{SHORT, house, row};
use crate::support::{Act, Rogue, Scratch, Signal, process_bot, wait_until};

const KILLS: usize = 20;

#[test]
fn every_game_counts_once_no_sound_bot_faults_and_no_process_is_left() {
    let scratch = Scratch::new();
    let hello = r#"echo '{"hello": {"protocol_version": 1, "max_games": 8}}'"#;
    scratch.write("babbler.sh", format!("{hello}\nread welcome\nread start\necho hm\nsleep 300"));
    let rogue = || Rogue::new().max_games(16);
    let bots = [
        house("inside", "strategist"),
        process_bot("raider"),
        rogue().bot("plodder"),
        rogue().at(70, [Act::Shell("sleep 300 &".into()), Act::Exit(1)]).bot("crasher"),
        rogue().at(300, [Act::Hang]).bot("hanger"),
        rogue().at(200, [Act::Flood, Act::Hang]).bot("flooder"),
        rogue().at(90, [Act::Garbage]).bot("garbler"),
        rogue().from(150, [Act::Illegal]).bot("cheat"),
        "stdio:sh babbler.sh".into(),
    ];
    let start = |games| scratch.tournament(&format!("{SHORT} --time 5+1 --games {games}"), &bots);

    let mut chance = ChaCha8Rng::seed_from_u64(4);
    let (mut kills, mut games) = (0, 0);
    while kills < KILLS {
        let before = scratch.replay_files();
        games = games.max(before + 60);
        let mut arbiter = start(games);
        // Some kills fall in the start-up, and the others near the recording of a batch.
        let longest = if chance.random_ratio(1, 4) {
            400
        } else {
            wait_until("a batch", || scratch.replay_files() > before || !arbiter.is_running());
            [2, 20, 200][kills % 3]
        };
        std::thread::sleep(Duration::from_micros(chance.random_range(0..1000 * longest)));
        let ran = if arbiter.is_running() { arbiter.stop(Signal::KILL) } else { arbiter.finish() };
        match ran.status {
            None => kills += 1,
            Some(_) => drop(ran.ok()),
        }
        wait_until("every process is gone", || scratch.processes().is_empty());
    }

    games += 150;
    let table = start(games).finish().json();
    scratch.assert_whole(games);
    assert_eq!(scratch.processes(), [""; 0]);
    for sound in ["inside", "raider", "plodder"] {
        assert!(row(&table, sound)["faults"] == 0, "{}", row(&table, sound));
    }
    for (bot, kind) in [
        ("crasher", "crash"),
        ("hanger", "timeout"),
        ("flooder", "illegal"),
        ("garbler", "illegal"),
        ("cheat", "illegal"),
        ("babbler", "illegal"),
    ] {
        let bot = row(&table, bot);
        assert!(bot["faults_by_kind"][kind] == bot["faults"], "{bot}");
    }
}
