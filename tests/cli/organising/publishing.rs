//! `publish` never leaves less than a whole site.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::results::{SHORT_GAMES, assert_contains};
use crate::support::{ARBITER, Background, Scratch, Signal, wait_until};

const PUBLISH: &str = "publish cup --to site";

fn cup(games: u32) -> Scratch {
    let scratch = Scratch::new();
    let bots = "--bot house:turtle --bot house:raider";
    scratch.run(&format!("tournament {bots} --games {games} --out cup {SHORT_GAMES}"), &[]).ok();
    scratch
}

/// Without a draft that was left behind.
fn site_files(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let all = walkdir::WalkDir::new(scratch.path("site")).into_iter();
    let shown = all.filter_entry(|it| it.file_name() != ".arbiter-draft").map(Result::unwrap);
    let files = shown.filter(|it| it.file_type().is_file());
    files.map(|it| (it.path().to_owned(), std::fs::read(it.path()).unwrap())).collect()
}

fn listed_games(scratch: &Scratch) -> Vec<Value> {
    let packed = std::fs::read(scratch.path("site/api/v1/tournaments/1/games.bin")).unwrap();
    let json = miniz_oxide::inflate::decompress_to_vec_zlib(&packed).unwrap();
    serde_json::from_slice::<Value>(&json).unwrap()["games"].as_array().unwrap().clone()
}

#[test]
fn a_bad_replay_is_left_out_with_a_warning() {
    let scratch = cup(4);
    scratch.run(PUBLISH, &[]).ok();
    let replay = |number: u32| scratch.path(format!("cup/replays/{number:06}.replay"));
    std::fs::remove_file(replay(1)).unwrap();
    std::fs::write(replay(2), "not a replay").unwrap();
    std::fs::copy(replay(4), replay(3)).unwrap();
    let ran = scratch.run(PUBLISH, &[]);
    for number in 1..=3 {
        assert_contains(&ran.stderr, &format!("{number:06}.replay"));
        assert!(!scratch.path(format!("site/api/v1/tournaments/1/games/{number}.bin")).exists());
    }
    assert_contains(&ran.ok(), "with 1 replay ");
    let has_replays: Vec<bool> =
        listed_games(&scratch).iter().map(|game| game["has_replay"] == true).collect();
    assert_eq!(has_replays, [true, false, false, false]);
}

#[test]
fn the_old_site_stays_until_the_new_one_is_whole() {
    let scratch = cup(200);
    scratch.write("site/CNAME", "example.org");
    let publish_without_room = || {
        let mut command =
            scratch.command_with_limit("trap '' XFSZ; ulimit -f 80", ARBITER, PUBLISH);
        Background::start(&mut command).finish().fails(1, "cannot write site/");
    };
    publish_without_room();
    assert_eq!(std::fs::read_dir(scratch.path("site")).unwrap().count(), 1);

    scratch.run(PUBLISH, &["--last=2"]).ok();
    let old = site_files(&scratch);
    publish_without_room();
    assert!(site_files(&scratch) == old);

    let killed = scratch.start(PUBLISH, &[]);
    wait_until("it is writing", || scratch.path("site/.arbiter-draft/index.html").exists());
    killed.stop(Signal::KILL);
    assert!(site_files(&scratch) == old);

    std::fs::rename(scratch.path("cup/replays"), scratch.path("elsewhere")).unwrap();
    scratch.run(PUBLISH, &["--last=3"]).fails(1, "none of the 3 replays could be read");
    assert!(site_files(&scratch) == old);

    std::fs::rename(scratch.path("elsewhere"), scratch.path("cup/replays")).unwrap();
    scratch.run(PUBLISH, &["--last=1"]).ok();
    assert_eq!(listed_games(&scratch).len(), 1);
    assert_eq!(site_files(&scratch).len(), old.len() - 2);
    assert!(!scratch.path("site/.arbiter-draft").exists());
    assert_eq!(scratch.read("site/CNAME"), "example.org");
}

#[test]
fn a_site_has_the_hash_of_each_of_the_organisers_replays() {
    let scratch = cup(2);
    scratch.run(PUBLISH, &[]).ok();
    let games = listed_games(&scratch);
    assert_eq!(games.len(), 2);
    for game in games {
        let number = game["id"].as_u64().unwrap();
        let file = std::fs::read(scratch.path(format!("cup/replays/{number:06}.replay"))).unwrap();
        assert_eq!(game["replay_hash"], blake3::hash(&file).to_string());
    }
}
