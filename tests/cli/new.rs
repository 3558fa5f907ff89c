//! `arbiter new`. Building and playing the starters takes their toolchains, so CI does that.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::Scratch;

#[test]
fn every_starter_comes_with_what_it_builds_on() {
    let scratch = Scratch::new();
    for (language, borrowed) in [
        ("python", "requirements.txt"),
        ("typescript", "lib/arbiter-bot/src/index.ts"),
        ("go", "proto/arbiter/v1/play.proto"),
        ("java", "proto/risk/v1/view.proto"),
        ("cpp", "proto/risk/v1/order.proto"),
        ("rust", "arbiter/src/client/mod.rs"),
    ] {
        let dir = format!("my bots/{language}");
        let said = scratch.run("new", &[language, &dir]).ok();
        assert!(said.contains(&format!("arbiter play '{dir}' house:raider")), "{said}");
        for file in ["bot.toml", "README.md", ".gitignore", borrowed] {
            assert!(scratch.path(&dir).join(file).is_file(), "{dir} has no {file}");
        }
    }
    let library = fs::read_to_string(scratch.path("my bots/rust/arbiter/Cargo.toml")).unwrap();
    assert!(library.contains("tonic") && !library.contains("sqlx"), "{library}");
    for file in ["Cargo.toml", "crates/referee/Cargo.toml", "crates/risk/data/classic.toml"] {
        assert!(scratch.path("my bots/rust").join(file).is_file(), "there is no {file}");
    }
}

#[test]
fn the_first_run_names_a_missing_toolchain() {
    let scratch = Scratch::new();
    scratch.run("new go", &["my bot"]).ok();
    let mut play = scratch.command("play", &["my bot", "house:random"]);
    let ran: crate::support::Ran = play.env("PATH", "").output().unwrap().into();
    ran.fails(2, "it needs `go`, which is not on the PATH: install Go");
}

#[test]
fn only_an_empty_folder_is_written_to() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("bot")).unwrap();
    scratch.run("new go bot", &[]).ok();
    fs::write(scratch.path("bot/strategy.go"), "mine").unwrap();
    scratch.run("new go bot", &[]).fails(2, "bot: it is not empty");
    scratch.run("new go bot/strategy.go", &[]).fails(2, "it is no folder");
    assert_eq!(fs::read_to_string(scratch.path("bot/strategy.go")).unwrap(), "mine");
    scratch.run("new cobol other", &[]).fails(2, "python, typescript, go, java, cpp, rust");
}

/// A `python3` that has this version and no library, and notes what it is asked to build.
fn write_python(scratch: &Scratch, minor: u32) {
    let script = format!(
        r#"#!/bin/sh
PATH=/usr/bin:/bin
case "$1 $2" in
    -c*) echo '{{"program": "'$0'", "version": [3, {minor}], "prefixes": [], "library_folders": [], "user_base": ""}}' ;;
    "-m venv") mkdir -p .venv/bin .venv/lib/python/site-packages; cp "$0" .venv/bin/python; echo venv >>../asked ;;
    "-m compileall") test -d "$4" ;;
    "-m pip") echo pip >>../asked ;;
    *) exec "{}" bot raider ;;
esac
"#,
        env!("CARGO_BIN_EXE_arbiter")
    );
    scratch.write("bin/python3", script);
    fs::set_permissions(scratch.path("bin/python3"), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_python_bot_gets_only_the_build_that_a_change_needs() {
    let scratch = Scratch::new();
    scratch.run("new python bot", &[]).ok();
    let play = || -> crate::support::Ran {
        scratch.write("asked", "");
        let mut command = scratch.command("play bot house:random", &[]);
        command.env("PATH", scratch.path("bin")).output().unwrap().into()
    };
    let assert_builds = |steps: &str| {
        play().ok();
        assert_eq!(scratch.read("asked"), steps);
    };
    play().fails(2, "it needs `python3`");
    write_python(&scratch, 9);
    play().fails(2, "is Python 3.9: install Python 3.10 or later");
    write_python(&scratch, 10);
    assert_builds("venv\npip\n");
    assert!(scratch.path("bot/.venv/arbiter-library/arbiter_bot/bot.py").is_file());
    scratch.write("bot/bot.py", "# changed");
    assert_builds("");
    scratch.write("bot/requirements.txt", "numpy");
    assert_builds("pip\n");
    write_python(&scratch, 12);
    assert_builds("venv\npip\n");
    fs::remove_dir_all(scratch.path("bot/.venv")).unwrap();
    assert_builds("venv\npip\n");
}

#[test]
fn a_folder_is_not_suggested_as_another_kind_of_bot() {
    let scratch = Scratch::new();
    for name in ["human", "remote"] {
        let said = scratch.run("new python", &[name]).ok();
        assert!(said.contains(&format!("arbiter play ./{name} ")), "{said}");
    }
}

#[test]
fn a_folder_is_built_again_only_when_its_code_changes() {
    let scratch = Scratch::new();
    let run = format!("'{}' bot raider", env!("CARGO_BIN_EXE_arbiter"));
    let build = "sh -c 'echo built >> builds.log'";
    scratch.write("bot/bot.toml", format!("build = {build:?}\nrun = {run:?}"));
    for (code, builds) in [("one", 1), ("one", 1), ("two", 2)] {
        scratch.write("bot/main.sh", code);
        scratch.run("play bot house:random", &[]).ok();
        assert_eq!(scratch.read("bot/builds.log").lines().count(), builds);
    }
}
