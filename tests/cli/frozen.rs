//! What users stored with a release opens whole, and the house bots play the same seeded games.
//! The files that these tests read are never made again.

mod second;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use arbiter::replay::{FaultKind, Replay};
use serde_json::{Value, json};

use crate::support::results::seats;
use crate::support::{ARBITER, Background, Scratch};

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

/// A scratch folder with a copy of what is in this folder.
fn copy_of(folder: &str) -> Scratch {
    let scratch = Scratch::new();
    for entry in walkdir::WalkDir::new(frozen(folder)).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(frozen(folder)).unwrap().to_str().unwrap();
            scratch.write(name, fs::read(entry.path()).unwrap());
        }
    }
    scratch
}

#[test]
fn the_results_folder_reads_whole_where_it_cannot_be_written() {
    let scratch = copy_of("");
    let set_mode = |path, mode| {
        fs::set_permissions(scratch.path(path), PermissionsExt::from_mode(mode)).unwrap()
    };
    set_mode("", 0o755);
    set_mode("cup", 0o555);
    fs::copy(crate::support::ARBITER, scratch.path("arbiter")).unwrap();
    let mut command = scratch.command_with_limit("true", "./arbiter", "standings cup --json");
    if rustix::process::geteuid().is_root() {
        command.uid(65534);
    }
    let ran = crate::support::Background::start(&mut command).finish();
    set_mode("cup", 0o755);
    assert_has(&ran.json(), &stored_json("standings.json")[0]);
    assert!(
        fs::read(scratch.path("cup/results.db")).unwrap()
            == fs::read(frozen("cup/results.db")).unwrap()
    );
}

#[test]
fn the_results_folder_reads_whole_and_goes_on() {
    let scratch = copy_of("");
    assert_has(
        &scratch.run("games cup --json", &[]).json_lines().into(),
        &stored_json("games.json").into(),
    );
    assert_has(&scratch.run("standings cup --json", &[]).json(), &stored_json("standings.json")[0]);

    let file = frozen("cup.toml");
    let extended =
        scratch.run("tournament --out cup --games 9 --json", &[file.to_str().unwrap()]).json();
    assert_eq!(extended["games"], 9);
    let said = scratch.run("replay verify cup", &[]).ok();
    assert!(said.starts_with("9 of 9 games verified\n"), "{said}");
}

/// SQLite's are pinned by the checksums in the databases here.
#[test]
fn the_released_migrations_for_postgresql_are_unchanged() {
    let released = [
        (include_str!("../../migrations/postgres/1_results.sql"), "5aba98081643fd36"),
        (include_str!("../../migrations/postgres/2_daemon.sql"), "be76bab6a035f2c2"),
        (include_str!("../../migrations/postgres/3_models.sql"), "2d4bfc97fef7edab"),
        (include_str!("../../migrations/postgres/4_competitions.sql"), "801327025a5dab57"),
        (include_str!("../../migrations/postgres/5_tuning.sql"), "5592e818546e0bc6"),
    ];
    for (text, hash) in released {
        assert_eq!(&blake3::hash(text.as_bytes()).to_hex()[..16], hash);
    }
}

#[test]
fn seeded_runs_play_the_released_games() {
    let transcript = fs::read_to_string(frozen("seeded-games.txt")).unwrap();
    let runs: Vec<&str> = transcript.split("$ arbiter ").skip(1).collect();
    assert_eq!(runs.len(), 12);
    for run in runs {
        let (command, released) = run.trim_end().split_once('\n').unwrap();
        let mut words = shell_words::split(command).unwrap();
        if words[0] == "tournament" && !command.contains("--bot") {
            for bot in ["random", "turtle", "raider", "strategist"] {
                words.push(format!("--bot={bot}=ARBITER bot {bot}"));
            }
        }
        let binary = shell_words::quote(ARBITER);
        let words = words.iter().map(|word| word.replace("ARBITER", &binary));
        let scratch = Scratch::new();
        Background::start(scratch.command("", &[]).args(words).args(["--out", "cup"]))
            .finish()
            .ok();

        let games = scratch.games();
        assert_eq!(games.len(), released.lines().count(), "{command}");
        for (game, released) in games.iter().zip(released.lines()) {
            assert_eq!(summary(&scratch, game), released, "{command}");
        }
    }
}

/// A game as a line of `seeded-games.txt`.
fn summary(scratch: &Scratch, game: &Value) -> String {
    let replay = Replay::read(scratch.path(game["replay"].as_str().unwrap())).unwrap();
    let replay: Value = serde_json::from_str(&replay.to_json()).unwrap();
    let mut played = json!(["game", "key", "opening", "steps"].map(|key| &replay[key]));
    remove_defaults(&mut played);
    played.sort_all_objects();
    let hash = blake3::hash(played.to_string().as_bytes()).to_hex();

    let place = |seat: &Value| format!("{}:{}", seat["bot"].as_str().unwrap(), seat["place"]);
    let places: Vec<String> = seats(game).iter().map(place).collect();
    format!("{} {} {} {}", game["id"], &hash[..16], game["decisions"], places.join(" "))
}

/// Later versions may add fields. One that has its default value must not change a game's hash.
fn remove_defaults(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_defaults),
        Value::Object(fields) => {
            let defaults = [json!(0), json!(false), json!(""), json!([])];
            fields.retain(|_, field| !defaults.contains(field));
            fields.values_mut().for_each(remove_defaults);
        }
        _ => {}
    }
}
