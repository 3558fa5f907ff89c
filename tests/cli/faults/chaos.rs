//! Every kind of bad bot at once, and an arbiter that keeps being killed.

use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::support::results::{SHORT_GAMES, house, row};
use crate::support::{BotAction, Scratch, ScriptedBot, Signal, process_bot, wait_until};

const KILLS: usize = 20;

#[test]
fn every_game_counts_once_no_well_behaved_bot_faults_and_no_process_is_left() {
    let scratch = Scratch::new();
    let hello = r#"echo '{"hello": {"protocol_version": 1, "max_games": 8}}'"#;
    scratch.write("printer.sh", format!("{hello}\nread welcome\nread start\necho hm\nsleep 300"));
    let scripted = || ScriptedBot::new().max_games(16);
    let bots = [
        house("inside", "strategist"),
        process_bot("raider"),
        scripted().bot("passive"),
        scripted()
            .at(70, [BotAction::Shell("sleep 300 &".into()), BotAction::Exit(1)])
            .bot("crasher"),
        scripted().at(300, [BotAction::Hang]).bot("hanger"),
        scripted().at(200, [BotAction::Flood, BotAction::Hang]).bot("flooder"),
        scripted().at(90, [BotAction::Garbage]).bot("garbage"),
        scripted().from(150, [BotAction::Illegal]).bot("cheat"),
        "stdio:sh printer.sh".into(),
    ];
    let start =
        |games| scratch.tournament(&format!("{SHORT_GAMES} --time 5+1 --games {games}"), &bots);

    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let mut kills = 0;
    let mut games = 0;
    while kills < KILLS {
        let before = scratch.replay_files();
        games = games.max(before + 60);
        let mut arbiter = start(games);
        // Some kills fall in the start-up, and the others near the recording of a batch.
        let max_delay_ms = if rng.random_ratio(1, 4) {
            400
        } else {
            wait_until("a batch", || scratch.replay_files() > before || !arbiter.is_running());
            [2, 20, 200][kills % 3]
        };
        std::thread::sleep(Duration::from_micros(rng.random_range(0..1000 * max_delay_ms)));
        let ran = if arbiter.is_running() { arbiter.stop(Signal::KILL) } else { arbiter.finish() };
        match ran.status {
            None => kills += 1,
            Some(_) => _ = ran.ok(),
        }
        wait_until("every process is gone", || scratch.processes().is_empty());
    }

    games += 150;
    let table = start(games).finish().json();
    scratch.assert_all_recorded(games);
    assert_eq!(scratch.processes(), [""; 0]);
    for well_behaved in ["inside", "raider", "passive"] {
        assert!(row(&table, well_behaved)["faults"] == 0, "{}", row(&table, well_behaved));
    }
    for (bot, kind) in [
        ("crasher", "crash"),
        ("hanger", "timeout"),
        ("flooder", "illegal"),
        ("garbage", "illegal"),
        ("cheat", "illegal"),
        ("printer", "illegal"),
    ] {
        let bot = row(&table, bot);
        assert!(bot["faults_by_kind"][kind] == bot["faults"], "{bot}");
    }
}
