//! The daemon under load: many bots on loopback, many games at once, for a long time.
//!
//! `cargo bench --bench load -- --bots 1000 --games 5000 --seconds 600`
//!
//! It reads the daemon's memory from `/proc`, so it needs Linux. It fails if a target is missed.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use arbiter::client;
use arbiter_risk::house::HouseBot;
use clap::Parser;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

const SEATS: u32 = 4;
const MB: f64 = 1e6;
const MEMORY_TARGET_MB: f64 = 500.0;
/// Memory is flat if the last quarter of the run takes at most this much more than the second.
const GROWTH_TARGET: f64 = 0.05;

#[derive(Parser)]
struct Args {
    /// Connected bots
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(4..))]
    bots: u32,
    /// Games at once
    #[arg(long, default_value_t = 5000)]
    games: u32,
    /// How long to keep that up
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u64).range(4..))]
    seconds: u64,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

struct Daemon {
    process: Child,
    address: String,
    folder: tempfile::TempDir,
}

type Metrics = HashMap<String, f64>;

fn fetch(address: &str, path: &str) -> Result<String> {
    let mut socket = TcpStream::connect(address)?;
    let mut page = String::new();
    socket.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
    socket.read_to_string(&mut page)?;
    ensure!(page.starts_with("HTTP/1.0 200"), "{path}: {page}");
    Ok(page)
}

/// Asks for what an open viewer does, for as long as the daemon answers.
fn spectate(address: &str) -> Result<()> {
    loop {
        for page in ["standings", "history", "games", "live"] {
            fetch(address, &format!("/api/v1/tournaments/1/{page}"))?;
        }
        std::thread::sleep(Duration::from_secs(2));
    }
}

impl Daemon {
    fn start(parallel: u32) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let flags = format!("serve --listen 0 --parallel {parallel} --replay-limit 1GB");
        let mut serve = Self::command(&folder, &flags);
        serve.env("ARBITER_LOG", "arbiter=warn").stdout(Stdio::piped());
        let mut process = serve.spawn()?;
        let output = process.stdout.as_mut().context("no output")?;
        let mut line = String::new();
        BufReader::new(output).read_line(&mut line)?;
        let (_, address) = line.trim().split_once("://").context("the daemon did not start")?;
        let address = address.to_owned();
        Ok(Self { process, address, folder })
    }

    fn command(folder: &tempfile::TempDir, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arbiter"));
        command.args(words.split(' ')).env("ARBITER_DATA", folder.path());
        command
    }

    fn admin(&self, words: &str) -> Result<String> {
        let output = Self::command(&self.folder, &format!("admin {words}")).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    fn metrics(&self) -> Result<Metrics> {
        let page = fetch(&self.address, "/metrics")?;
        let sample = |line: &str| {
            let (name, value) = line.split_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        };
        let metrics: Metrics = page.lines().filter_map(sample).collect();
        ensure!(metrics.contains_key("arbiter_connections"), "no metrics, but: {page}");
        Ok(metrics)
    }

    /// `VmRSS` for what is resident now, or `VmHWM` for the most that ever was.
    fn megabytes(&self, field: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let line = status.lines().find(|line| line.starts_with(field));
        let kibibytes =
            line.and_then(|line| line.split_whitespace().nth(1)).context("no memory")?;
        Ok(kibibytes.parse::<f64>()? * 1024.0 / MB)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Connects the bots one after another, and has them play on a few threads until the process ends.
fn connect(daemon: &Daemon, bots: u32, parallel: u32) -> Result<()> {
    let threads = std::thread::available_parallelism()?.get().div_ceil(2);
    let start_thread = |_| {
        let (sender, mut clients) = tokio::sync::mpsc::unbounded_channel::<client::Client>();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        std::thread::spawn(move || {
            tokio::task::LocalSet::new().block_on(&runtime, async {
                while let Some(client) = clients.recv().await {
                    tokio::task::spawn_local(async move {
                        client.play(|start| HouseBot::Raider.new_bot(start)).await
                    });
                }
                std::future::pending::<()>().await;
            });
        });
        Ok(sender)
    };
    let threads: Vec<_> = (0..threads).map(start_thread).collect::<Result<_>>()?;
    for (bot, thread) in (0..bots).zip(threads.iter().cycle()) {
        let token = daemon.admin(&format!("add bot-{bot}"))?;
        let client = client::Client::new(&daemon.address, &token)?.max_games(parallel);
        thread.send(client).ok().context("a thread of bots has ended")?;
    }
    let deadline = Instant::now() + Duration::from_secs(60);
    while daemon.metrics()?["arbiter_entrants_connected"] < f64::from(bots) {
        ensure!(Instant::now() < deadline, "some bots could not connect");
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn main() -> Result<ExitCode> {
    let Args { bots, games, seconds, .. } = Args::parse();
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?;
    // The extra game makes up for the time that a bot waits between a game and its next match.
    let parallel = (games * SEATS).div_ceil(bots) + 1;
    let daemon = Daemon::start(parallel)?;
    daemon.admin("pause ladder")?;
    let idle = daemon.megabytes("VmRSS")?;
    connect(&daemon, bots, parallel)?;
    let connected = daemon.megabytes("VmRSS")?;
    daemon.admin("resume ladder")?;
    let address = daemon.address.clone();
    let spectator = std::thread::spawn(move || spectate(&address));

    println!("second  bots  games at once  games played      MB");
    let start = Instant::now();
    let mut memory = Vec::new();
    let mut at_once = Vec::new();
    let played = "arbiter_games_total{tournament=\"ladder\"}";
    let mut fewest_bots = f64::MAX;
    for second in 1..=seconds {
        std::thread::sleep(Duration::from_secs(second).saturating_sub(start.elapsed()));
        let now = daemon.metrics()?;
        let resident = daemon.megabytes("VmRSS")?;
        let connected_bots = now["arbiter_entrants_connected"];
        let under_way = now["arbiter_games_under_way"];
        memory.push(resident);
        at_once.push(under_way);
        fewest_bots = fewest_bots.min(connected_bots);
        if second % seconds.div_ceil(20) == 0 {
            println!(
                "{second:>6}  {connected_bots:>4}  {under_way:>13}  {:>12}  {resident:>6.1}",
                now[played]
            );
        }
    }

    let last = daemon.metrics()?;
    let peak = daemon.megabytes("VmHWM")?;
    let quarter = memory.len() / 4;
    let earlier = mean(&memory[quarter..2 * quarter]);
    let later = mean(&memory[3 * quarter..]);
    let at_once = mean(&at_once[quarter..]);
    let growth = later / earlier - 1.0;
    let faults = last.iter().filter(|(name, _)| name.starts_with("arbiter_faults_total"));
    let faults: f64 = faults.map(|(_, count)| count).sum();
    println!(
        "\n{} games in {seconds} s. {idle:.0} MB when idle, {:.0} kB a connection, {:.0} kB a game.",
        last[played],
        (connected - idle) * 1e3 / f64::from(bots),
        (later - connected) * 1e3 / at_once,
    );
    let verdicts = [
        (fewest_bots >= f64::from(bots), format!("{fewest_bots} of {bots} bots always connected")),
        (
            at_once >= f64::from(games),
            format!("{at_once:.0} games at once after the first quarter, of {games}"),
        ),
        (peak < MEMORY_TARGET_MB, format!("{peak:.0} MB at the peak, of {MEMORY_TARGET_MB}")),
        (!spectator.is_finished(), "a spectator was answered throughout".into()),
        (last[played] > 0.0, format!("{} games finished", last[played])),
        (faults == 0.0, format!("{faults} timeouts or other faults in them")),
        (
            growth <= GROWTH_TARGET,
            format!(
                "{earlier:.0} MB in the second quarter, {later:.0} MB in the last ({:+.1}%)",
                growth * 100.0
            ),
        ),
    ];
    for (is_met, figure) in &verdicts {
        println!("{}  {figure}", if *is_met { "met   " } else { "MISSED" });
    }
    Ok(if verdicts.iter().all(|(is_met, _)| *is_met) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
