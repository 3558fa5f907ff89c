//! One rating is one program, and the arbiter's own upgrade is no bot's loss.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::results::{SHORT_GAMES, faults, row};
use crate::support::{
    ARBITER, Background, BotAction, Ran, Scratch, ScriptedBot, Signal, wait_until,
};

/// The bots that a folder `me` holds, which are one program.
const FOLDER: &str = "me";
const BARE_COMMAND: &str = "me=sh me/run.sh";

/// A bot that runs `script` in its folder, and then plays as `bot` does.
fn write_bot(scratch: &Scratch, script: &str, bot: &ScriptedBot) {
    scratch.write("me/bot.toml", "run = 'sh run.sh'");
    scratch.write("me/.gitignore", "*.dat\n*.json\n*.txt\ncheckpoints");
    let loads = "# import helper\n# reads 'table.dat', 'linked.dat' and 'checkpoints/*'";
    let command = bot.command();
    scratch.write("me/run.sh", format!("cd $(dirname $0)\n{loads}\n{script}\nexec {command}"));
    scratch.write("me/helper.py", "from lib import (\n    deep,\n)");
    for file in ["me/lib/deep.py", "me/table.dat", "me/checkpoints/1.json", "elsewhere/a"] {
        scratch.write(file, "1");
    }
    symlink("../elsewhere/a", scratch.path("me/linked.dat")).unwrap();
}

fn tournament(scratch: &Scratch, bot: &str, flags: &str) -> Command {
    let words = format!("tournament --json --time none {SHORT_GAMES} --bot house:turtle {flags}");
    scratch.command(&words, &["--bot", bot])
}

fn run(scratch: &Scratch, bot: &str, flags: &str) -> Ran {
    Background::start(&mut tournament(scratch, bot, flags)).finish()
}

#[track_caller]
fn version(ran: Ran) -> String {
    row(&ran.json(), "me")["version"].as_str().unwrap().to_owned()
}

/// At its second prompt it waits for the file `go`, and then crashes. It does that once.
fn crashing_once() -> ScriptedBot {
    let wait = "[ -e ../go ] || { touch ../held; until [ -e ../go ]; do sleep 0.05; done; false; }";
    ScriptedBot::new().at(1, [BotAction::Shell(wait.into())])
}

fn start_until_held(scratch: &Scratch, command: &mut Command) -> Background {
    let arbiter = Background::start(command);
    wait_until("the bot is held", || scratch.path("held").exists());
    arbiter
}

const CHANGES: [&str; 5] =
    ["me/table.dat", "elsewhere/a", "me/checkpoints/2.json", "me/helper.py", "me/lib/deep.py"];

#[test]
fn whatever_a_bot_loads_makes_another_version_and_refuses_a_resume() {
    for bot in [FOLDER, BARE_COMMAND] {
        let scratch = Scratch::new();
        write_bot(&scratch, "", &ScriptedBot::new());
        let mut last = version(run(&scratch, bot, "--games 2 --out cup0"));
        for (number, file) in CHANGES.into_iter().enumerate() {
            scratch.write(file, scratch.read(file) + "2");
            run(&scratch, bot, &format!("--games 4 --out cup{number}"))
                .fails(2, "the code of me has changed");
            let next = version(run(&scratch, bot, &format!("--games 2 --out cup{}", number + 1)));
            assert_ne!(next, last, "{bot}: {file}");
            last = next;
        }
    }
}

#[test]
fn a_file_counts_wherever_the_bot_reaches_it() {
    for (bot, file) in [
        (FOLDER, "me/.cache/net.pt"),
        (FOLDER, "me/cache/table.bin"),
        (FOLDER, "above.pt"),
        (FOLDER, "named.dat"),
        (FOLDER, "modules/strategy.py"),
        (BARE_COMMAND, "me/data/net3.npy"),
    ] {
        let scratch = Scratch::new();
        write_bot(&scratch, "cat '../above.pt' 'data'/net$N.npy || true", &ScriptedBot::new());
        let env = "env = { WEIGHTS = '../named.dat', PYTHONPATH = '/usr:../modules' }";
        scratch.write("me/bot.toml", format!("run = 'sh run.sh'\n{env}"));
        scratch.write(file, "1");
        run(&scratch, bot, "--games 2 --out cup").ok();
        scratch.write(file, "2");
        run(&scratch, bot, "--games 4 --out cup").fails(2, "the code of me has changed");
    }
}

#[test]
fn a_bare_command_does_not_change_with_its_neighbours() {
    let scratch = Scratch::new();
    write_bot(&scratch, "", &ScriptedBot::new());
    run(&scratch, BARE_COMMAND, "--games 2 --out cup").ok();
    for file in ["me/rival.py", "me/lib/unused.py", "notes.txt"] {
        scratch.write(file, "new");
    }
    run(&scratch, BARE_COMMAND, "--games 4 --out cup").ok();
}

#[test]
fn code_that_changes_during_a_run_is_not_started_after_a_crash() {
    for file in CHANGES {
        let scratch = Scratch::new();
        write_bot(&scratch, "", &crashing_once());
        let mut command = tournament(&scratch, FOLDER, "--games 6 --out cup");
        let arbiter = start_until_held(&scratch, &mut command);
        scratch.write(file, scratch.read(file) + "2");
        scratch.write("go", "");
        arbiter.finish().fails(1, "the code of me has changed");
        assert!(scratch.games().iter().all(|game| faults(game).contains(&"crash")), "{file}");
    }
}

#[test]
fn what_a_bot_and_its_build_write_is_no_change_however_the_run_ends() {
    let writes = "echo $$ > 'seen.json'; echo $$ >> 'history.txt'; echo $$ > game-$$.csv; \
        mkdir -p __pycache__; echo $$ > __pycache__/a; echo $$ > debug.log; \
        echo $$ > cache.bin; echo $$ >> policy_stats.csv";
    for (bot, signal) in [(FOLDER, None), (FOLDER, Some(Signal::KILL)), (BARE_COMMAND, None)] {
        let scratch = Scratch::new();
        write_bot(&scratch, writes, &crashing_once());
        scratch.write("me/bot.toml", "run = 'sh run.sh'\nbuild = \"sh -c 'echo $$ > made.py'\"");
        scratch.write("me/history.txt", "from before\n");
        scratch.write("me/cache.bin", "from before");
        let mut command = tournament(&scratch, bot, "--games 4 --out me/cup");
        let arbiter = start_until_held(&scratch, &mut command);
        if let Some(signal) = signal {
            arbiter.stop(signal);
            wait_until("the bot is gone", || scratch.processes().is_empty());
            scratch.write("go", "");
        } else {
            scratch.write("go", "");
            assert_eq!(arbiter.finish().json()["games"], 4);
        }
        assert_eq!(run(&scratch, bot, "--games 6 --out me/cup").json()["games"], 6);

        let first = version(run(&scratch, bot, "--games 2"));
        let _ = std::fs::remove_file(scratch.path("me/.arbiter-built"));
        assert_eq!(version(run(&scratch, bot, "--games 2")), first);
        // Written by anyone else, the same file is a change.
        scratch.write("me/seen.json", "edited");
        assert_ne!(version(run(&scratch, bot, "--games 2")), first);
    }
}

#[test]
fn a_listed_file_is_no_part_of_the_code() {
    let scratch = Scratch::new();
    write_bot(&scratch, "", &ScriptedBot::new());
    run(&scratch, FOLDER, "--games 2 --out cup").ok();
    scratch.write("me/table.dat", "2");
    scratch.write("me/data/set.csv", "2");
    run(&scratch, FOLDER, "--games 4 --out cup").fails(2, ".arbiterignore");
    scratch.write("me/.arbiterignore", "table.dat\ndata/");
    run(&scratch, FOLDER, "--games 4 --out cup").ok();
}

#[test]
fn no_bot_is_blamed_while_the_arbiters_program_is_gone_or_broken() {
    for (format, replacement) in [("round-robin", None), ("knockout", Some("#!/bin/sh\nexit 1"))] {
        let scratch = Scratch::new();
        write_bot(&scratch, "", &crashing_once());
        let program = scratch.install_arbiter();
        let flags = format!("--games 6 --out cup --format {format}");
        let mut command = Command::new(&program);
        command.args(tournament(&scratch, FOLDER, &flags).get_args()).current_dir(scratch.path(""));
        let arbiter = start_until_held(&scratch, &mut command);
        std::fs::remove_file(&program).unwrap();
        if let Some(script) = replacement {
            scratch.write("arbiter", script);
            std::fs::set_permissions(&program, std::fs::metadata(ARBITER).unwrap().permissions())
                .unwrap();
        }
        scratch.write("go", "");
        arbiter.finish().fails(1, "the arbiter cannot launch it");

        let table = run(&scratch, FOLDER, &flags).json();
        assert!(row(&table, "me")["faults"].as_u64().unwrap() <= 1, "{table}");
        assert!(row(&table, "me")["withdrawn"].is_null());
    }
}

impl Scratch {
    /// A copy of the program, which a test may remove.
    pub fn install_arbiter(&self) -> std::path::PathBuf {
        let program = self.path("arbiter");
        // Another test's child could inherit a file that this process had open for writing, and
        // keep it from being run.
        assert!(Command::new("cp").arg(ARBITER).arg(&program).status().unwrap().success());
        program
    }
}
