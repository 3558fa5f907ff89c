//! A limit either holds or is reported as one that this machine cannot enforce. The bots that
//! exceed a limit use little, and stop by themselves.

use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::geteuid;

use super::{SHORT_GAMES, TRY_FUNCTION, assert_probes, bot_output, probe_lines, write_bot};
use crate::support::{Background, Scratch, Signal, process_bot, wait_until};

/// Shell code with which a stdio bot says hello and waits for its first prompt.
const AWAIT_PROMPT: &str = r#"echo '{"hello": {"protocol_version": 1}}'
while read -r line; do case $line in *'"decision_id"'*) break;; esac; done"#;

fn is_unenforced(output: &str, limit: &str) -> bool {
    output.lines().any(|line| line.contains("cannot limit") && line.contains(limit))
}

fn cgroups_of(arbiter: u32) -> Vec<PathBuf> {
    let prefix = format!("arbiter-sandbox-{arbiter}-");
    let all = walkdir::WalkDir::new("/sys/fs/cgroup").into_iter().flatten();
    let own = all.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
    own.map(walkdir::DirEntry::into_path).collect()
}

#[test]
#[ignore = "needs bubblewrap"]
fn scratch_space_and_processes_are_limited() {
    let scratch = Scratch::new();
    let forbidden = [
        ("scratch", "f=$(mktemp); trap 'rm $f' EXIT; head -c 3000000 /dev/zero > $f"),
        ("shm", "f=$(mktemp -p /dev/shm); trap 'rm $f' EXIT; head -c 3000000 /dev/zero > $f"),
    ];
    // Each shell starts the next, so that all 40 live at once and end at once.
    let chain = [("processes", "sh chain.sh 40")];
    write_bot(&scratch, "me", "", &(probe_lines(&forbidden) + &probe_lines(&chain)));
    scratch.write("me/chain.sh", "[ $1 = 0 ] || sh chain.sh $(($1 - 1)) || exit 1");
    let flags = "--sandbox --sandbox-scratch 2 --sandbox-processes 20";
    let confined = bot_output(scratch.command(&format!("play me house:random {flags}"), &[]));
    assert_probes(&confined, &forbidden, "no");
    // Only a cgroup limits root's processes.
    let is_unlimited = is_unenforced(&confined, "processes") && geteuid().is_root();
    assert_probes(&confined, &chain, if is_unlimited { "yes" } else { "no" });
    let unconfined = bot_output(scratch.command("play me house:random", &[]));
    assert_probes(&unconfined, &[&forbidden[..], &chain].concat(), "yes");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_bot_that_is_killed_for_its_memory_is_told_so() {
    let scratch = Scratch::new();
    let allocate = "dd if=/dev/zero of=/dev/null bs=96M count=1 2>/dev/null && echo survived >&2";
    scratch.write("hog.sh", format!("{AWAIT_PROMPT}\n{allocate}"));
    let play = |flags: &str| {
        let ran = scratch.run(
            &format!("play --json {SHORT_GAMES} {flags}"),
            &["stdio:sh hog.sh", "house:random"],
        );
        let is_unlimited = is_unenforced(&ran.stderr, "memory");
        (ran.json()["seats"][0]["fault_detail"].to_string(), is_unlimited)
    };
    let (detail, is_unlimited) = play("--sandbox --sandbox-memory 48");
    // With no cgroup it is refused the memory, and not killed.
    assert!(!detail.contains("survived"), "{detail}");
    assert!(is_unlimited || detail.contains("memory limit of 48 MiB"), "{detail}");
    assert!(play("").0.contains("survived"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_ordinary_user_with_no_cgroups_runs_entries_within_limits() {
    const NOBODY: u32 = 65534;
    let scratch = Scratch::new();
    let program = scratch.install_arbiter();
    let forbidden = [
        ("memory", "dd if=/dev/zero of=/dev/null bs=300M count=1"),
        ("processes", "sh chain.sh 40"),
    ];
    let allowed =
        [("some-memory", "dd if=/dev/zero of=/dev/null bs=9M count=1"), ("some", "sh chain.sh 4")];
    let probes = probe_lines(&forbidden) + &probe_lines(&allowed);
    scratch.write("bots/me/bot.toml", "run = 'bash run.sh'");
    scratch.write("bots/me/chain.sh", "[ $1 = 0 ] || sh chain.sh $(($1 - 1)) || exit 1");
    let play = format!("exec {} bot random", program.display());
    scratch.write("bots/me/run.sh", format!("{TRY_FUNCTION}\n{probes}{play}"));

    let limits = "--sandbox-memory 200 --sandbox-processes 20";
    let words = format!("tournament --bots bots --bot house:random --games 2 --out cup {limits}");
    let mut command = Command::new(&program);
    command.args(words.split(' ')).args(SHORT_GAMES.split(' ')).current_dir(scratch.path(""));
    if geteuid().is_root() {
        chown(scratch.path(""), Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY).env_clear().env("PATH", "/usr/bin:/bin");
    }
    Background::start(&mut command).finish().ok();
    assert_probes(&scratch.read("cup/logs/me.log"), &forbidden, "no");
    assert_probes(&scratch.read("cup/logs/me.log"), &allowed, "yes");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_spinning_bot_is_held_back_and_nothing_outlives_a_killed_arbiter() {
    let scratch = Scratch::new();
    // It holds its own input open, to hide the arbiter's end from the shim.
    let spin = "exec 3> /proc/self/fd/0; echo spinning >&2; ulimit -t 60; while :; do :; done";
    scratch.write("spin.sh", format!("{AWAIT_PROMPT}\n{spin}"));
    scratch.write("tmp/none", "");
    let start = |words: &str, bot: &str| {
        let mut game =
            scratch.command(&format!("play {SHORT_GAMES} {words}"), &[bot, "house:random"]);
        Background::start(game.env("TMPDIR", scratch.path("tmp")))
    };
    let runtime_dirs = || std::fs::read_dir(scratch.path("tmp")).unwrap().count() - 1;

    let arbiter = start("--sandbox --sandbox-cpus 0.05", "stdio:sh spin.sh");
    let id = arbiter.id();
    arbiter.line("spinning");
    let throttlings = || -> u64 {
        let stats =
            cgroups_of(id).into_iter().flat_map(|at| std::fs::read_to_string(at.join("cpu.stat")));
        let count = |line: &str| line.strip_prefix("nr_throttled ")?.parse::<u64>().ok();
        stats.filter_map(|stat| stat.lines().find_map(count)).sum()
    };
    let before = throttlings();
    if !is_unenforced(&arbiter.output(), "CPU") {
        wait_until("it is throttled", || throttlings() > before + 3);
    }
    assert!(scratch.processes().iter().any(|process| process.contains("spin.sh")));
    arbiter.stop(Signal::KILL);
    wait_until("the bot is gone", || scratch.processes().is_empty());
    assert_eq!(runtime_dirs(), 1);

    wait_until("a later run has cleaned up", || {
        let next = start("--sandbox", &process_bot("random"));
        let next_id = next.id();
        next.finish().ok();
        assert_eq!(cgroups_of(next_id), Vec::<PathBuf>::new());
        assert_eq!(runtime_dirs(), 0);
        cgroups_of(id).is_empty()
    });

    let unconfined = start("", "stdio:sh spin.sh");
    unconfined.line("spinning");
    assert!(cgroups_of(unconfined.id()).is_empty());
}
