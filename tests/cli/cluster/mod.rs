//! One tournament on many machines, each of them a process. `.ci/run servers` runs the tests
//! that need PostgreSQL and an S3 server.

mod commands;
mod outages;
mod proxy;
mod servers;
mod setups;
mod workers;

use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Background, BotAction, Ran, Scratch, ScriptedBot, process_bot, wait_until};

const GAMES: usize = 12;
const TOURNAMENT: &str =
    "tournament --games 12 --seed 7 --time none --rule round_limit=12 --startup 100";
const S3: &str = "--replays s3://replays/cli";

/// If the variable `GATE` names a file, the first bot blocks in its first game until it exists.
fn tournament_bots() -> Vec<String> {
    let wait =
        r#"[ -z "$GATE" ] || { : >"$GATE.reached"; until [ -e "$GATE" ]; do sleep 0.1; done; }"#;
    let gated = ScriptedBot::new().at(0, [BotAction::Shell(wait.into())]).bot("gated");
    [gated, process_bot("raider"), "house:strategist".into()]
        .map(|bot| format!("--bot={bot}"))
        .into()
}

/// A database of its own, and a folder that all the machines share.
struct Cluster {
    scratch: Scratch,
    database: String,
    s3: String,
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run `.ci/run servers`"))
}

impl Cluster {
    fn new() -> Self {
        Self::on(&variable("TEST_POSTGRES"), &variable("AWS_ENDPOINT_URL"))
    }

    fn on(postgres: &str, s3: &str) -> Self {
        let scratch = Scratch::new();
        let name = format!("t{}", blake3::hash(scratch.path("").as_os_str().as_encoded_bytes()));
        servers::query(postgres, &format!("CREATE DATABASE {}", &name[..16]));
        let database = format!("{}/{}", postgres.rsplit_once('/').unwrap().0, &name[..16]);
        Self { scratch, database, s3: s3.into() }
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.scratch.command(words, &[]);
        servers::set_environment(&mut command, &self.database, &self.s3);
        command
    }

    fn start(&self, words: &str) -> Background {
        Background::start(&mut self.command(words))
    }

    #[track_caller]
    fn run(&self, words: &str) -> Ran {
        self.start(words).finish()
    }

    fn query(&self, sql: &str) -> String {
        servers::query(&self.database, sql)
    }

    fn tournament(&self, flags: &str) -> Command {
        let mut command = self.command(&format!("{TOURNAMENT} --name cup {flags}"));
        command.args(tournament_bots());
        command
    }

    /// Starts the tournament on a machine that plays none of it.
    fn start_without_playing(&self, flags: &str) -> Background {
        let director = Background::start(&mut self.tournament(&format!("--no-play {flags}")));
        director.line("others can help");
        director
    }

    fn worker(&self, lease: u32) -> Command {
        self.command(&format!("worker --tournament cup --lease {lease}"))
    }

    /// Starts a machine, and waits until its first bot is blocked at the gate.
    fn start_until_gate(&self, mut machine: Command) -> Background {
        let mut machine = Background::start(machine.env("GATE", self.scratch.path("gate")));
        wait_until("a game has begun", || {
            assert!(machine.is_running(), "{}", machine.output());
            std::fs::remove_file(self.scratch.path("gate.reached")).is_ok()
        });
        machine
    }

    fn open_gate(&self) {
        self.scratch.write("gate", "");
    }

    fn await_played(&self, games: usize) {
        wait_until("the games are played", || {
            self.query("SELECT played FROM tournaments") == games.to_string()
        });
    }

    /// The tournament must have the games and the table that one machine gives, and every replay.
    #[track_caller]
    fn assert_as_on_one_machine(&self) {
        static ON_ONE_MACHINE: LazyLock<[Value; 2]> = LazyLock::new(|| {
            let scratch = Scratch::new();
            let mut command = scratch.command(&format!("{TOURNAMENT} --out cup"), &[]);
            Background::start(command.args(tournament_bots())).finish().ok();
            outcome(scratch.run("games cup --json", &[]), scratch.run("standings cup --json", &[]))
        });
        let games = self.run("games --json");
        let table = self.run("standings --json");
        assert_eq!(outcome(games, table), *ON_ONE_MACHINE);
        let counts = "SELECT played, (SELECT count(*) FROM queue) FROM tournaments";
        assert_eq!(self.query(counts), format!("{GAMES}|0"));
        let said = self.run("replay verify results/cup").ok();
        assert!(said.starts_with(&format!("{GAMES} of {GAMES} games verified\n")), "{said}");
    }
}

/// The games and the standings, without times and paths.
fn outcome(games: Ran, standings: Ran) -> [Value; 2] {
    let pick = |object: &Value, keys: &[&str]| {
        Value::from_iter(keys.iter().map(|key| object[key].clone()))
    };
    let each = |list: &Value, keys: &[&str]| {
        Value::from_iter(list.as_array().unwrap().iter().map(|item| pick(item, keys)))
    };
    let game = |game: &Value| {
        let seats = each(&game["seats"], &["bot", "place", "fault", "decisions"]);
        Value::from([pick(game, &["id", "end", "rounds", "decisions"]), seats])
    };
    let table =
        each(&standings.json()["standings"], &["bot", "elo", "low", "high", "games", "wins"]);
    [games.json_lines().iter().map(game).collect(), table]
}
