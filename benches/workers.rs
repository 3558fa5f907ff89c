//! How a tournament scales with workers, and what a game costs the database.
//!
//! `cargo bench --bench workers` starts its own PostgreSQL and SeaweedFS (`weed` must be on the
//! PATH). It is for Linux, as it reads /proc.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/cluster/servers.rs"]
mod servers;

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use arbiter::client::{Bot, Client, Prompt, Reply};
use servers::{Kind, Server, query};
use tempfile::TempDir;

const WORKERS: u32 = 8;
const TARGET_SPEEDUP: f64 = 7.0;
const THINK_TIME: Duration = Duration::from_millis(25);
const SLOW_GAMES_PER_WORKER: u32 = 40;
const QUICK_GAMES: u32 = 20_000;
const SHORT_GAMES: [&str; 4] = ["--rule", "setup=auto", "--rule", "round_limit=4"];
/// The unit of times in /proc.
const TICK_MS: f64 = 10.0;

/// Takes time over each decision, as a real bot does, but needs no core for it.
struct SleepingBot;

impl Bot for SleepingBot {
    fn decide(&mut self, prompt: &Prompt) -> Reply {
        std::thread::sleep(THINK_TIME);
        prompt.legal.plainest().into()
    }
}

struct Bench {
    postgres: Server,
    s3: Server,
    folder: TempDir,
}

/// Killed if the benchmark fails.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Bench {
    fn start(&self, words: &[&str]) -> ChildGuard {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arbiter"));
        servers::set_environment(&mut command, &self.postgres.url(), &self.s3.url());
        command.args(words).current_dir(&self.folder).env("ARBITER_LOG", "arbiter=warn");
        ChildGuard(command.stdout(Stdio::null()).spawn().unwrap())
    }

    fn number(&self, sql: &str) -> f64 {
        query(&self.postgres.url(), sql).parse().unwrap()
    }

    /// So far: milliseconds of CPU, transactions, bytes of log, and bytes of results.
    fn costs(&self) -> [f64; 4] {
        // A connection's time counts as the server's once its process has ended.
        while self.number("SELECT sum(numbackends) FROM pg_stat_database") > 1.0 {}
        let path = format!("/proc/{}/stat", self.postgres.process.id());
        let stat = std::fs::read_to_string(path).unwrap();
        // User and system time, of the server and of its children that have ended.
        let times = stat.split(' ').skip(13).take(4);
        let ticks: f64 = times.map(|time| time.parse::<f64>().unwrap()).sum();
        [
            ticks * TICK_MS,
            self.number("SELECT sum(xact_commit) FROM pg_stat_database"),
            self.number("SELECT pg_current_wal_lsn() - '0/0'"),
            self.number("SELECT coalesce(pg_total_relation_size(to_regclass('games')), 0)"),
        ]
    }

    /// Prints a row, and returns the games a second from the tournament's start to its last result.
    fn measure(&self, name: &str, workers: u32, games: u32, flags: &[&str]) -> f64 {
        let before = self.costs();
        let count = games.to_string();
        let mut machines =
            Vec::from_iter((0..workers).map(|_| self.start(&["worker", "--tournament", name])));
        let words = ["tournament", "--no-play", "--seed", "1", "--name", name, "--games", &count];
        machines.push(self.start(&[&words, flags].concat()));
        for machine in machines.iter_mut().rev() {
            assert!(machine.0.wait().unwrap().success());
        }
        let after = self.costs();
        let [cpu, transactions, log, kept] =
            std::array::from_fn(|cost| (after[cost] - before[cost]) / f64::from(games));
        let rate = self.number(&format!(
            "SELECT count(*) * 1000.0 / max(finished_at - created_at)
             FROM games JOIN tournaments ON tournament = id WHERE name = '{name}'"
        ));
        println!(
            "{name:<8}{workers:>8}{games:>8}{rate:>10.2}{cpu:>10.2}{transactions:>14.2}{log:>11.0}{kept:>12.0}"
        );
        rate
    }
}

fn main() {
    if std::env::args().any(|word| word == "sleep") {
        let client = Client::from_env().unwrap();
        client.max_games(64).run(|_| SleepingBot).unwrap();
        return;
    }
    let bench = Bench {
        postgres: Server::start(Kind::Postgres),
        s3: Server::start(Kind::S3),
        folder: tempfile::tempdir().unwrap(),
    };
    let sleeper = format!("--bot='{}' sleep", std::env::current_exe().unwrap().display());
    let slow = [&[&*sleeper, &sleeper, "--replays=s3://replays"], &SHORT_GAMES[..]].concat();
    let quick = [&["--bot=house:raider", "--bot=house:raider", "--replays=none"], &SHORT_GAMES[..]];

    println!(
        "Slow bots sleep {THINK_TIME:?} a decision. The last four columns are PostgreSQL's, a game.\n"
    );
    println!("         workers   games   games/s    CPU ms  transactions  WAL bytes  kept bytes");
    let one = bench.measure("slow-1", 1, SLOW_GAMES_PER_WORKER, &slow);
    let many = bench.measure("slow-8", WORKERS, WORKERS * SLOW_GAMES_PER_WORKER, &slow);
    bench.measure("quick", 2, QUICK_GAMES, &quick.concat());
    println!("\n{WORKERS} workers play {:.2} times as many games a second as one.", many / one);
    assert!(many / one >= TARGET_SPEEDUP, "the target is {TARGET_SPEEDUP}");
}
