//! What users stored with the first release opens whole. These files are never made again.

use std::fs;
use std::path::{Path, PathBuf};

use arbiter::replay::{FaultKind, Replay};
use serde_json::Value;

use crate::support::Scratch;

fn frozen(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/frozen").join(name)
}

fn stored_json(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(frozen(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Later versions may add keys, and nothing else may differ.
#[track_caller]
fn assert_has(now: &Value, then: &Value) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().for_each(|(key, then)| assert_has(&now[key], then))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_has(now, then));
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn the_replay_reads_whole_and_verifies() {
    let replay = Replay::read(frozen("game.replay")).unwrap();
    replay.verify().unwrap();
    assert_eq!(replay.result.seats[1].fault.as_ref().unwrap().kind, FaultKind::Illegal);
    assert_has(&serde_json::from_str(&replay.to_json()).unwrap(), &stored_json("game.json")[0]);
}

#[test]
fn the_results_folder_reads_whole_and_goes_on() {
    let scratch = Scratch::new();
    for entry in walkdir::WalkDir::new(frozen("cup")).into_iter().map(Result::unwrap) {
        let copy = scratch.path(entry.path().strip_prefix(frozen("")).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir(copy)
        } else {
            fs::copy(entry.path(), copy).map(drop)
        }
        .unwrap();
    }
    assert_has(
        &scratch.run("games cup --json", &[]).json_lines().into(),
        &stored_json("games.json").into(),
    );
    assert_has(&scratch.run("standings cup --json", &[]).json(), &stored_json("standings.json")[0]);

    let file = frozen("cup.toml");
    let extended =
        scratch.run("tournament --out cup --games 9 --json", &[file.to_str().unwrap()]).json();
    assert_eq!(extended["games"], 9);
    assert_eq!(scratch.run("replay verify cup", &[]).ok(), "9 replays verified\n");
}

/// SQLite's are pinned by the checksums in the databases here.
#[test]
fn the_released_migrations_for_postgresql_are_unchanged() {
    let released = [
        (include_str!("../../migrations/postgres/1_results.sql"), "5aba98081643fd36"),
        (include_str!("../../migrations/postgres/2_daemon.sql"), "be76bab6a035f2c2"),
    ];
    for (text, hash) in released {
        assert_eq!(&blake3::hash(text.as_bytes()).to_hex()[..16], hash);
    }
}
