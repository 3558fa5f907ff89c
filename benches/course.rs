//! A course of 100 teams, who all submit the Python starter at once and are then rated.
//!
//! `cargo bench --bench course` needs what `serve --sandbox` does, and a `python3` on the PATH that
//! has the library, as the wheel gives. It is for Linux, as it reads /proc.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

const TEAMS: usize = 100;
const GAMES_EACH: u64 = 3;
const MEMORY_TARGET_MB: u64 = 2000;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(500);

/// Killed if the benchmark fails.
struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn arbiter(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arbiter"));
    command.args(words.split(' ')).current_dir(folder).env("ARBITER_LOG", "error");
    command
}

fn json_lines(folder: &Path, words: &str) -> Vec<Value> {
    let output = arbiter(folder, words).arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// Of a process and all below it. Pages that they share are counted once.
fn memory_mb(root: u32) -> u64 {
    let field = |id: u32, file: &str, name: &str| -> Option<u64> {
        let text = std::fs::read_to_string(format!("/proc/{id}/{file}")).ok()?;
        text.lines()
            .find_map(|line| line.strip_prefix(name))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let ids = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let parents: HashMap<u32, u32> =
        ids.filter_map(|id| Some((id, field(id, "status", "PPid:")? as u32))).collect();
    let is_below = |&id: &u32| {
        std::iter::successors(Some(id), |id| parents.get(id).copied()).any(|id| id == root)
    };
    parents
        .keys()
        .copied()
        .filter(is_below)
        .filter_map(|id| field(id, "smaps_rollup", "Pss:"))
        .sum::<u64>()
        / 1000
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let mut serve = arbiter(folder, "serve --sandbox --listen 127.0.0.1:0");
    let mut daemon = Daemon(serve.stdout(Stdio::piped()).spawn().unwrap());
    let listening =
        BufReader::new(daemon.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = listening.rsplit(' ').next().unwrap();
    let names: Vec<String> = (0..TEAMS).map(|team| format!("team{team}")).collect();
    std::fs::write(folder.join("class.csv"), format!("team\n{}", names.join("\n"))).unwrap();
    let teams = json_lines(folder, "admin import class.csv");

    let started = Instant::now();
    let submit = |team: &Value| {
        let name = team["name"].as_str().unwrap();
        assert!(arbiter(folder, &format!("new python {name}")).output().unwrap().status.success());
        std::fs::write(folder.join(name).join("team.txt"), name).unwrap();
        let mut command = arbiter(folder, &format!("submit {name}"));
        command
            .env("ARBITER_ADDRESS", address)
            .env("ARBITER_TOKEN", team["token"].as_str().unwrap());
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut submitting: Vec<Child> = teams.iter().map(submit).collect();
    let (mut peak_mb, mut built_after) = (0, None);
    let (games, faults) = loop {
        std::thread::sleep(SAMPLE_INTERVAL);
        peak_mb = peak_mb.max(memory_mb(daemon.0.id()));
        submitting.retain_mut(|child| {
            child.try_wait().unwrap().inspect(|status| assert!(status.success())).is_none()
        });
        if !submitting.is_empty() {
            continue;
        }
        built_after.get_or_insert_with(|| started.elapsed());
        let table = json_lines(folder, "standings arbiter-data").remove(0);
        let rows = table["standings"].as_array().unwrap();
        let is_rated = |name: &String| {
            rows.iter().any(|row| row["bot"] == **name && row["games"].as_u64() >= Some(GAMES_EACH))
        };
        if names.iter().all(is_rated) {
            break (
                table["games"].clone(),
                rows.iter().filter_map(|row| row["faults"].as_u64()).sum::<u64>(),
            );
        }
    };
    println!("{TEAMS} submissions passed in {:.0?}", built_after.unwrap());
    println!(
        "each had {GAMES_EACH} rated games after {:.0?}, of {games} games in all",
        started.elapsed()
    );
    println!("faults: {faults}");
    println!("peak memory, with the bots: {peak_mb} MB (target: under {MEMORY_TARGET_MB})");
    assert!(faults == 0 && peak_mb < MEMORY_TARGET_MB);
}
