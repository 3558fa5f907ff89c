//! Results folders that are moved and copied, and files that must not be destroyed.

use std::fs;
use std::process::Command;

use crate::support::{Ran, Scratch};

fn play(scratch: &Scratch, words: &str) -> Ran {
    scratch.run(&format!("tournament --bot house:raider --bot house:strategist {words}"), &[])
}

fn assert_verifies(scratch: &Scratch, folder: &str, games: u32) {
    let said = scratch.run("replay verify", &[folder]).ok();
    assert!(said.starts_with(&format!("{games} of {games} games verified\n")), "{said}");
}

#[test]
fn a_copy_and_its_original_each_keep_their_own_replays() {
    let scratch = Scratch::new();
    play(&scratch, "--games 4 --out cup --replays reps").ok();
    let copied =
        Command::new("cp").args(["-a", "cup", "copy"]).current_dir(scratch.path("")).status();
    assert!(copied.unwrap().success());
    fs::rename(scratch.path("cup"), scratch.path("moved")).unwrap();
    for (folder, games) in [("moved", 8), ("copy", 6), ("moved", 10), ("copy", 12)] {
        play(&scratch, &format!("--games {games} --out {folder} --replays reps")).ok();
    }
    assert_verifies(&scratch, "moved", 10);
    assert_verifies(&scratch, "copy", 12);
    assert_eq!(fs::read_dir(scratch.path("reps")).unwrap().count(), 2);
}

#[test]
fn replays_within_the_folder_move_with_it() {
    let scratch = Scratch::new();
    play(&scratch, "--games 4 --out cup --replays cup/reps").ok();
    fs::rename(scratch.path("cup"), scratch.path("moved")).unwrap();
    play(&scratch, "--games 6 --out moved --replays moved/reps").ok();
    assert_verifies(&scratch, "moved", 6);
    assert!(!scratch.path("cup").exists());
}

#[test]
fn a_new_tournament_overwrites_no_replay() {
    let scratch = Scratch::new();
    scratch.write("cup/replays/000001.replay", "precious");
    play(&scratch, "--games 2 --out cup").fails(2, "would overwrite");
    assert_eq!(scratch.read("cup/replays/000001.replay"), "precious");
}

#[test]
fn an_export_that_finds_no_room_leaves_the_old_file() {
    let scratch = Scratch::new();
    play(&scratch, "--games 2 --out cup").ok();
    for file in ["old.html", "old.json", "old.jsonl"] {
        scratch.write(file, "precious");
        let script =
            format!("ulimit -f 1; exec \"$0\" replay export cup/replays/000001.replay --to {file}");
        let mut limited = Command::new("sh");
        limited.args(["-c", &script, env!("CARGO_BIN_EXE_arbiter")]).current_dir(scratch.path(""));
        Ran::from(limited.output().unwrap()).fails(1, "cannot write");
        assert_eq!(scratch.read(file), "precious");
    }
}
