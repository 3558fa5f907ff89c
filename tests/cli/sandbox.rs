//! `--sandbox`. A probe is a shell command that a bot tries. Each is tried with and without the
//! sandbox, which shows that it is the sandbox that makes it fail. Probes touch only what the test
//! has made.

mod entries;
mod limits;

use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::support::results::assert_contains;
use crate::support::{ARBITER, Ran, Scratch, process_bot};

/// Defines `try NAME COMMAND`, which prints `probe NAME: yes` if the command succeeds, else `no`.
const TRY_FUNCTION: &str = r#"try() {
    if (eval "$2") >/dev/null 2>&1; then echo "probe $1: yes"; else echo "probe $1: no"; fi >&2
}"#;
const SHORT_GAMES: &str = "--time none --rule round_limit=2 --startup 200";

/// A bot's folder whose `script` runs before it plays as a house bot.
fn write_bot(scratch: &Scratch, folder: &str, more_toml: &str, script: &str) {
    scratch.write(&format!("{folder}/bot.toml"), format!("run = 'bash run.sh'\n{more_toml}"));
    scratch.write(&format!("{folder}/run.sh"), bot_script(script));
}

fn bot_script(script: &str) -> String {
    format!("{TRY_FUNCTION}\n{script}\nexec {}\n", process_bot("random"))
}

fn probe_lines(probes: &[(&str, &str)]) -> String {
    probes.iter().map(|(name, line)| format!("try {name} {}\n", shell_words::quote(line))).collect()
}

#[track_caller]
fn assert_probes(output: &str, probes: &[(&str, &str)], answer: &str) {
    for (name, _) in probes {
        assert_contains(output, &format!("probe {name}: {answer}"));
    }
}

/// What the bots printed in one game, which must have been played without a fault.
#[track_caller]
fn bot_output(mut game: Command) -> String {
    let ran = Ran::from(game.arg("--json").args(SHORT_GAMES.split(' ')).output().unwrap());
    let output = ran.stderr.clone();
    let game = ran.json();
    assert!(game["seats"].as_array().unwrap().iter().all(|seat| seat["fault"].is_null()), "{game}");
    output
}

#[test]
fn without_a_working_bubblewrap_nothing_runs() {
    let scratch = Scratch::new();
    scratch.write("bots/a/bot.toml", "build = \"/bin/sh -c ': > built'\"\nrun = '/bin/sh run.sh'");
    scratch.write("bots/a/run.sh", format!("exec {}", process_bot("random")));
    scratch.write("broken/bwrap", "#!/bin/sh\necho no namespaces here >&2; exit 1");
    std::fs::set_permissions(scratch.path("broken/bwrap"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let run = |words: &str, path: &str| {
        Ran::from(scratch.command(words, &[]).env("PATH", scratch.path(path)).output().unwrap())
    };
    for words in ["play bots/a house:random", "tournament --bots bots --bot house:random"] {
        run(&format!("{words} --sandbox"), "empty").fails(1, "apt install bubblewrap");
        run(&format!("{words} --sandbox"), "broken").fails(1, "no namespaces here");
    }
    for words in ["tournament --bots bots --bot house:random", "check --bots bots"] {
        run(words, "empty").fails(1, "--no-sandbox");
        run(words, "broken").fails(1, "--no-sandbox");
    }
    assert!(!scratch.path("bots/a/built").exists());
    assert!(!scratch.path("results").exists());
    run(&format!("play bots/a house:random {SHORT_GAMES}"), "empty").ok();
    assert!(scratch.path("bots/a/built").exists());
}

#[test]
fn limits_need_the_flag_and_valid_values() {
    let scratch = Scratch::new();
    scratch.run("tournament --sandbox-memory 100", &[]).fails(2, "without --sandbox");
    scratch.run("tournament --sandbox --no-sandbox", &[]).fails(2, "cannot be used with");
    scratch.run("tournament --sandbox --sandbox-memory 1", &[]).fails(2, "from 32 to");
    scratch.run("tournament --sandbox --sandbox-cpus NaN", &[]).fails(2, "from 0.05 to");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_house_bots_play_as_they_do_outside_and_a_resume_keeps_the_sandbox() {
    let scratch = Scratch::new();
    let run =
        |more: &str| scratch.run(&format!("tournament --seed 1 --json {SHORT_GAMES} {more}"), &[]);
    let table = |ran: Ran| {
        let rows = ran.json()["standings"].as_array().unwrap().clone();
        Vec::from_iter(rows.iter().map(|row| ["bot", "wins", "faults"].map(|key| row[key].clone())))
    };
    run("--out in --games 4 --sandbox").ok();
    run("--out in --games 8").fails(2, "it has --sandbox true");
    run("--out in --games 8 --sandbox --sandbox-cpus 2").fails(2, "the sandbox's limits");
    assert_eq!(table(run("--out in --games 8 --sandbox")), table(run("--out outside --games 8")));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_bot_reaches_nothing_but_its_own() {
    let scratch = Scratch::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let dial = format!(": > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    let see_test = format!("grep -q cli /proc/{}/cmdline", std::process::id());
    let forbidden = [
        ("network", &*dial),
        ("process", &see_test),
        ("file", "cat ../secret"),
        ("link", "cat link"),
        ("descriptor", "grep secret <&7"),
        ("variable", "test -n \"$ORGANISERS\""),
        ("rival", "cat ../rival/run.sh"),
        ("rival-within", "cat within/run.sh"),
        ("results", "ls out/*/logs/*.log"),
        ("replays", "cat kept/old.replay"),
        ("own-folder", "touch new"),
        ("proc", "echo renamed > /proc/self/comm"),
    ];
    let allowed = [
        ("own-file", "cat bot.toml"),
        ("own-variable", "test $OWN = 1"),
        ("tools", "cat ../tools/library"),
        ("scratch", "rm $(mktemp)"),
    ];
    write_bot(&scratch, "me", "env.OWN = '1'", &(probe_lines(&forbidden) + &probe_lines(&allowed)));
    write_bot(&scratch, "me/within", "", "");
    write_bot(&scratch, "rival", "", "");
    for file in ["secret", "me/kept/old.replay", "tools/library"] {
        scratch.write(file, "secret");
    }
    symlink(scratch.path("secret"), scratch.path("me/link")).unwrap();
    let play = |flags: &str| {
        let mut game = Command::new("sh");
        game.args([
            "-c",
            "exec \"$@\" 7< secret",
            "sh",
            ARBITER,
            "play",
            "me",
            "me/within",
            "rival",
        ]);
        game.args(["--replays", "me/kept"]).args(flags.split(' '));
        game.current_dir(scratch.path("")).env("ORGANISERS", "secret");
        bot_output(game)
    };
    let confined = play("--out me/out/a --sandbox --sandbox-read tools");
    assert_probes(&confined, &forbidden, "no");
    assert_probes(&confined, &allowed, "yes");
    assert_probes(&play("--out me/out/b"), &forbidden, "yes");
}

#[test]
#[ignore = "needs bubblewrap"]
#[cfg(target_os = "linux")]
fn bots_and_builds_lack_the_system_calls_that_they_do_not_need() {
    // With no arguments but zeros, these calls do nothing, and succeed.
    let call = |number: i64| format!("perl -e 'exit(syscall({number}, 0, 0, 0, 0, 0, 0) < 0)'");
    let calls = [libc::SYS_unshare, libc::SYS_process_vm_readv, libc::SYS_getpid].map(call);
    let forbidden = [("unshare", &*calls[0]), ("read-memory", &calls[1])];
    let allowed = [("getpid", &*calls[2])];
    let probes = probe_lines(&forbidden) + &probe_lines(&allowed);
    for (flags, answer) in [("--sandbox", "no"), ("", "yes")] {
        let scratch = Scratch::new();
        write_bot(&scratch, "me", "build = 'bash build.sh'", &probes);
        scratch.write("me/build.sh", format!("exec 2>build.log\n{TRY_FUNCTION}\n{probes}"));
        let played = bot_output(scratch.command(&format!("play me house:random {flags}"), &[]));
        for output in [played, scratch.read("me/build.log")] {
            assert_probes(&output, &forbidden, answer);
            assert_probes(&output, &allowed, "yes");
        }
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_build_of_a_bot_that_you_name_has_your_network_unless_it_is_offline() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let dial = format!(": > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    let network = [("network", &*dial)];
    for (flags, answer) in [("", "yes"), ("--build-offline", "no")] {
        let scratch = Scratch::new();
        write_bot(&scratch, "me", "build = 'bash build.sh'", "");
        let probes = probe_lines(&network);
        scratch.write("me/build.sh", format!("exec 2>build.log\n{TRY_FUNCTION}\n{probes}"));
        bot_output(scratch.command(&format!("play me house:random --sandbox {flags}"), &[]));
        assert_probes(&scratch.read("me/build.log"), &network, answer);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_bare_command_sees_only_what_it_names() {
    let scratch = Scratch::new();
    let forbidden = [
        ("rival", "cat rival.sh"),
        ("results", "ls results/*/logs"),
        ("unnamed", "cat secret"),
        ("named-link", "cat link"),
    ];
    let allowed = [("named", "cat data/weights")];
    scratch.write("me.sh", bot_script(&(probe_lines(&forbidden) + &probe_lines(&allowed))));
    scratch.write("rival.sh", bot_script(""));
    scratch.write("secret", "");
    scratch.write("data/weights", "");
    symlink("secret", scratch.path("link")).unwrap();
    let bots = ["bash me.sh data link .", "bash rival.sh"];
    let confined = bot_output(scratch.command("play --sandbox", &bots));
    assert_probes(&confined, &forbidden, "no");
    assert_probes(&confined, &allowed, "yes");
    assert_probes(&bot_output(scratch.command("play", &bots)), &forbidden, "yes");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_readable_folder_does_not_give_away_the_bots_results_or_file_in_it() {
    let scratch = Scratch::new();
    let forbidden = [
        ("rival", "cat ../rival/run.sh"),
        ("file", "grep seed ../cup.toml"),
        ("log", "ls ../*/logs"),
    ];
    write_bot(&scratch, "me", "", &(probe_lines(&forbidden) + "try other 'cat ../other'"));
    write_bot(&scratch, "rival", "", "");
    scratch.write("other", "");
    let play = |out: &str, keys: &str| {
        let bots = "bots = ['rival']\n[[bot]]\nname = 'me'\nrun = 'bash run.sh'\nfolder = 'me'";
        scratch.write("cup.toml", format!("seed = 1\ngames = 2\nout = '{out}'\n{keys}\n{bots}"));
        scratch.run(&format!("tournament cup.toml {SHORT_GAMES}"), &[]).ok();
        scratch.read(&format!("{out}/logs/me.log"))
    };
    let confined = play("a", "sandbox = true\nsandbox_read = ['.']");
    assert_probes(&confined, &forbidden, "no");
    assert!(confined.contains("other: yes"), "{confined}");
    assert_probes(&play("b", ""), &forbidden, "yes");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_bots_variables_reach_no_process_outside_its_sandbox() {
    // Each program that starts with these variables makes the dynamic loader write a trace file.
    let scratch = Scratch::new();
    scratch.write("traces/none", "");
    let trace = scratch.path("traces/loader");
    let env = format!("[env]\nLD_DEBUG = 'libs'\nLD_DEBUG_OUTPUT = '{}'", trace.display());
    write_bot(&scratch, "me", &format!("build = 'true'\n{env}"), "try set 'test $LD_DEBUG'");
    let traces = || std::fs::read_dir(scratch.path("traces")).unwrap().count() - 1;
    let confined = bot_output(scratch.command("play me house:random --sandbox", &[]));
    assert_contains(&confined, "set: yes");
    assert_eq!(traces(), 0);
    bot_output(scratch.command("play me house:random", &[]));
    assert!(traces() > 0);
}
