//! Running the binary, and timing it from start to exit.

use std::fs;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

pub const ARBITER: &str = env!("CARGO_BIN_EXE_arbiter");

/// A scratch folder on the disk that the build is on, since `/tmp` may be memory.
pub struct Bench(TempDir);

/// A command that has ended.
pub struct Timed {
    pub output: String,
    pub seconds: f64,
    /// The arbiter's own peak of resident memory, where the system tells it.
    pub megabytes: Option<f64>,
}

pub struct Tournament {
    pub timed: Timed,
    pub folder: PathBuf,
    standings: Value,
}

pub fn copies(bot: &str, count: usize) -> Vec<String> {
    vec![bot.to_owned(); count]
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A row of a report: what was measured, and whether that meets its target.
pub fn report(what: &str, figure: &str, target: &str, is_met: bool) {
    println!("{what:<44} {figure:<40} {target:<16} {}", if is_met { "met" } else { "MISSED" });
}

fn peak_megabytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim_end_matches("kB");
    Some(kilobytes.trim().parse::<f64>().ok()? / 1000.0)
}

impl Bench {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn time(&self, words: &[&str]) -> Result<Timed> {
        let mut command = Command::new(ARBITER);
        command.args(words).current_dir(self.0.path()).stdout(Stdio::piped());
        let start = Instant::now();
        let mut child = command.stderr(fs::File::create(self.path("stderr"))?).spawn()?;
        let process = child.id();
        let watcher = std::thread::spawn(move || {
            let sample = || {
                std::thread::sleep(Duration::from_millis(20));
                peak_megabytes(process)
            };
            std::iter::from_fn(sample).last()
        });
        let mut output = String::new();
        child.stdout.take().context("it has a pipe")?.read_to_string(&mut output)?;
        let status = child.wait()?;
        ensure!(status.success(), "{words:?} failed: {}", fs::read_to_string(self.path("stderr"))?);
        let seconds = start.elapsed().as_secs_f64();
        let megabytes = watcher.join().ok().flatten();
        Ok(Timed { output, seconds, megabytes })
    }

    pub fn output(&self, words: &[&str]) -> Result<String> {
        Ok(self.time(words)?.output)
    }

    pub fn tournament(&self, bots: &[String], flags: &str) -> Result<Tournament> {
        let folder = tempfile::tempdir_in(self.0.path())?.keep();
        let mut words =
            vec!["tournament", "--json", "--out", folder.to_str().context("the path is text")?];
        words.extend(flags.split_whitespace().chain(bots.iter().flat_map(|bot| ["--bot", bot])));
        let timed = self.time(&words)?;
        let tournament =
            Tournament { standings: serde_json::from_str(&timed.output)?, timed, folder };
        ensure!(
            tournament.sum("faults", |_| true) == 0.0,
            "a bot faulted, so the figures mean nothing"
        );
        Ok(tournament)
    }
}

impl Tournament {
    /// The sum of one figure over the bots whose names `is_counted` accepts.
    pub fn sum(&self, key: &str, is_counted: impl Fn(&str) -> bool) -> f64 {
        let bots = self.standings["standings"].as_array().into_iter().flatten();
        bots.filter(|bot| bot["bot"].as_str().is_some_and(&is_counted))
            .filter_map(|bot| bot[key].as_f64())
            .sum()
    }

    /// Over the whole command.
    pub fn decisions_per_second(&self) -> f64 {
        self.sum("decisions", |_| true) / self.timed.seconds
    }

    pub fn games_per_second(&self) -> f64 {
        self.standings["games"].as_f64().unwrap_or_default() / self.timed.seconds
    }

    pub fn replays(&self) -> Result<Vec<PathBuf>> {
        fs::read_dir(self.folder.join("replays"))?.map(|entry| Ok(entry?.path())).collect()
    }
}
