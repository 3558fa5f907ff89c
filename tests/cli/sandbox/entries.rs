//! `--bots DIR`, and builds in a sandbox.

use std::net::TcpListener;
use std::os::unix::fs::symlink;

use super::{SHORT_GAMES, TRY_FUNCTION, assert_probes, probe_lines, write_bot};
use crate::support::results::row;
use crate::support::{Ran, Scratch, process_bot};

fn run_tournament(scratch: &Scratch, flags: &str) -> Ran {
    scratch.run(&format!("tournament --bots bots --seats 2 --json {SHORT_GAMES} {flags}"), &[])
}

fn names(ran: Ran) -> Vec<String> {
    let rows = ran.json()["standings"].as_array().unwrap().clone();
    let mut names = Vec::from_iter(rows.iter().map(|row| row["bot"].as_str().unwrap().to_owned()));
    names.sort();
    names
}

#[track_caller]
fn assert_skipped(ran: &Ran, folder: &str, why: &str) {
    let is_the_report =
        |line: &str| line.contains(&format!("bots/{folder}: ")) && line.contains(why);
    assert!(
        ran.stderr.lines().any(is_the_report),
        "{folder} was not skipped for {why:?}: {ran:#?}"
    );
}

fn write_working_bot(scratch: &Scratch, folder: &str, more_toml: &str) {
    let run = format!("run = \"{}\"", process_bot("random"));
    scratch.write(&format!("bots/{folder}/bot.toml"), format!("{run}\n{more_toml}"));
}

fn assert_skips_broken_bots(flags: &str) {
    let scratch = Scratch::new();
    write_working_bot(&scratch, "a=1 é", "");
    write_working_bot(&scratch, "b", "build = 'true'");
    write_working_bot(&scratch, "c", "");
    write_working_bot(&scratch, "raider", "");
    write_working_bot(&scratch, "misspelt", "biuld = 'make'");
    write_working_bot(&scratch, "unbuilt", "build = \"sh -c 'echo no compiler; exit 1'\"");
    scratch.write("bots/absent/bot.toml", "run = './nothing'");
    scratch.write("bots/quits/bot.toml", "run = \"sh -c 'exit 3'\"");
    scratch.write("bots/empty/README", "");
    let run = |more: &str| {
        run_tournament(&scratch, &format!("--bot house:raider --out out {flags} {more}"))
    };
    let entrants = ["a=1 é", "b", "c", "raider"];

    let first = run("--games 4");
    assert_skipped(&first, "raider", "another bot is named");
    assert_skipped(&first, "misspelt", "biuld");
    assert_skipped(&first, "unbuilt", "its build failed");
    assert_skipped(&first, "absent", "no file ./nothing");
    assert_skipped(&first, "quits", "status 3");
    assert_skipped(&first, "empty", "no bot.toml");
    assert!(first.stderr.contains("no compiler"));
    assert_eq!(names(first), entrants);

    write_working_bot(&scratch, "quits", "");
    let resumed = run("--games 8");
    assert_skipped(&resumed, "quits", "when the tournament began");
    assert_eq!(names(resumed), entrants);

    scratch.write("bots/c/bot.toml", "broken");
    run("--games 12").fails(2, "the code of c has changed");
    assert_eq!(run("--games 12 --withdraw c").json()["games"], 12);
}

#[test]
fn broken_bots_are_skipped_and_a_resume_keeps_the_entrants() {
    assert_skips_broken_bots("--no-sandbox");
}

#[test]
#[ignore = "needs bubblewrap"]
fn broken_bots_are_skipped_in_a_sandbox_too() {
    assert_skips_broken_bots("");
}

#[test]
#[ignore = "needs bubblewrap"]
fn entries_are_sandboxed_however_they_are_named_and_other_bots_are_not() {
    let scratch = Scratch::new();
    scratch.write("secret", "");
    let read_secret = format!("cat {}", scratch.path("secret").display());
    let probes = [("secret", &*read_secret)];
    for folder in ["bots/plain", "bots/named", "bots/bare", "mine"] {
        write_bot(&scratch, folder, "", &probe_lines(&probes));
    }
    symlink("bots/named", scratch.path("shortcut")).unwrap();
    let bots = ["--bot=shortcut", "--bot=command=bash bots/bare/run.sh", "--bot=bots/../mine"];
    let run = |flags: &str| {
        scratch.run(&format!("tournament --bots bots --seats 2 {SHORT_GAMES} {flags}"), &bots)
    };
    for (out, flag, entries, mine) in [
        ("a", "", "no", "yes"),
        ("b", "--sandbox", "no", "no"),
        ("c", "--no-sandbox", "yes", "yes"),
    ] {
        run(&format!("--games 5 --out {out} {flag}")).ok();
        for bot in ["plain", "named", "command"] {
            assert_probes(&scratch.read(&format!("{out}/logs/{bot}.log")), &probes, entries);
        }
        assert_probes(&scratch.read(&format!("{out}/logs/mine.log")), &probes, mine);
    }
    run("--out a --no-sandbox").fails(2, "it has --no-sandbox false");
    run("--out c").fails(2, "it has --no-sandbox true");

    scratch.run("check --bots bots --time 200+1", &[]).ok();
    assert_probes(&scratch.read("check-logs/plain.log"), &probes, "no");
}

#[test]
fn an_entry_chooses_neither_its_name_nor_its_owner() {
    let scratch = Scratch::new();
    for folder in ["a", "b", "c"] {
        write_working_bot(&scratch, folder, "name = 'champion'\nowner = 'ada'");
    }
    let listed = "bots = ['bots/b']\n[[bot]]\nrun = 'bots/c'\nowner = 'red'";
    scratch.write("cup.toml", format!("bots_dir = 'bots'\nno_sandbox = true\n{listed}"));
    let table =
        scratch.run(&format!("tournament cup.toml --json --games 3 {SHORT_GAMES}"), &[]).json();
    let owners = ["a", "b", "c"].map(|bot| row(&table, bot)["owner"].as_str().unwrap_or_default());
    assert_eq!(owners, ["", "", "red"]);
}

#[test]
fn a_folder_without_bots_is_an_error() {
    let scratch = Scratch::new();
    run_tournament(&scratch, "").fails(2, "cannot read the folder of bots");
    scratch.write("bots/README", "");
    run_tournament(&scratch, "").fails(2, "no folder with a bot that works");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_stranger_cannot_pass_for_another_or_lead_the_arbiter_out_of_its_folder() {
    let scratch = Scratch::new();
    write_working_bot(&scratch, "honest", "name = 'champion'");
    write_working_bot(&scratch, "a-claimant", "name = 'champion'");
    write_working_bot(&scratch, "../elsewhere", "");
    symlink("../elsewhere", scratch.path("bots/linked")).unwrap();
    scratch.write("bots/borrower/README", "");
    symlink("../../elsewhere/bot.toml", scratch.path("bots/borrower/bot.toml")).unwrap();
    write_working_bot(
        &scratch,
        "planter",
        "build = 'ln -sf ../../elsewhere/bot.toml .arbiterignore'",
    );

    let confined = run_tournament(&scratch, "--games 2");
    for folder in ["linked", "borrower", "planter"] {
        assert_skipped(&confined, folder, "link");
    }
    assert_eq!(names(confined), ["a-claimant", "honest"]);
    let trusted = names(run_tournament(&scratch, "--games 6 --no-sandbox"));
    assert_eq!(trusted, ["a-claimant", "borrower", "honest", "linked", "planter"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_build_has_its_folder_and_nothing_else_of_this_machine() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let dial = format!(": > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    let network = [("network", &*dial)];
    let forbidden = [
        ("rival", "cat ../rival/bot.toml"),
        ("file", "cat ../../secret"),
        ("manifest", "echo >> bot.toml"),
    ];
    let build = |flags: &str| {
        let scratch = Scratch::new();
        write_bot(&scratch, "bots/me", "build = 'bash build.sh'", "");
        let probes = probe_lines(&network) + &probe_lines(&forbidden);
        scratch.write("bots/me/build.sh", format!("{TRY_FUNCTION}\nexec 2> build.log\n{probes}"));
        write_working_bot(&scratch, "rival", "");
        scratch.write("secret", "");
        assert_eq!(names(run_tournament(&scratch, &format!("--games 2 {flags}"))), ["me", "rival"]);
        scratch.read("bots/me/build.log")
    };
    for flags in ["", "--sandbox", "--build-offline"] {
        assert_probes(&build(flags), &[&forbidden[..], &network].concat(), "no");
    }
    assert_probes(&build("--no-sandbox"), &[&forbidden[..], &network].concat(), "yes");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_build_is_cut_off_in_time_and_in_output() {
    let scratch = Scratch::new();
    write_working_bot(&scratch, "slow", "build = 'sleep 300'");
    let slow = run_tournament(&scratch, "--build-time 1");
    assert_skipped(&slow, "slow", "past the limit of 1 s");
    assert_eq!(scratch.processes(), [""; 0]);

    write_working_bot(
        &scratch,
        "slow",
        "build = \"sh -c 'head -c 9000000 /dev/zero; echo last; exit 1'\"",
    );
    let loud = run_tournament(&scratch, "--sandbox").stderr;
    assert!(loud.len() < 20_000, "{}", loud.len());
    assert!(loud.contains("\u{fffd}last"), "{}", loud.len());
}

#[test]
fn archives_are_entered_and_checked_and_a_skipped_entry_stays_in_the_results() {
    let scratch = Scratch::new();
    write_bot(&scratch, "bots/plain", "", "");
    write_bot(&scratch, "work/My Bot", "", "");
    write_bot(&scratch, "bots/unbuilt", "build = 'sh -c \"echo no such header; exit 1\"'", "");
    scratch.write("bots/damaged.zip", "PK");
    let mut tar =
        tar::Builder::new(std::fs::File::create(scratch.path("bots/packed.tar")).unwrap());
    tar.append_dir_all("work", scratch.path("work")).unwrap();
    tar.finish().unwrap();

    assert_eq!(
        names(run_tournament(&scratch, "--games 2 --out out --no-sandbox")),
        ["packed", "plain"]
    );
    let skipped = scratch.run("standings out --json", &[]).json()["skipped"].clone();
    assert!(skipped[0]["bot"] == "damaged" && skipped[1]["bot"] == "unbuilt", "{skipped}");
    assert!(scratch.read(skipped[1]["log"].as_str().unwrap()).contains("no such header"));

    let checked = scratch.run("check --bots bots --no-sandbox --time 200+1", &[]);
    checked.fails(1, "2 of 4 entries failed");
    assert!(checked.stdout.contains("ok    packed\n") && checked.stdout.contains("FAIL  unbuilt"));
    assert!(scratch.read("check-logs/unbuilt.log").contains("no such header"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_entry_cannot_leave_its_code_out_of_its_version() {
    let scratch = Scratch::new();
    write_working_bot(&scratch, "a", "");
    write_working_bot(&scratch, "b", "");
    scratch.write("bots/a/.arbiterignore", "*");
    scratch.write("bots/a/strategy.py", "1");
    run_tournament(&scratch, "--games 2 --out cup").ok();
    scratch.write("bots/a/strategy.py", "2");
    run_tournament(&scratch, "--games 4 --out cup").fails(2, "strategy.py");
}
