//! `arbiter new`. Building and playing the starters takes their toolchains, so CI does that.

use std::fs;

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
    for file in ["Cargo.toml", "arbiter-risk/Cargo.toml", "arbiter-risk/data/classic.toml"] {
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
