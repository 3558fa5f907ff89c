//! `arbiter serve`: the daemon.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use rustix::fs::Mode;

use super::admin::credentials::{self, ADDRESS_FILE, DEFAULT_FOLDER};
use super::flags::{DatabaseFlag, RuleFlags};
use super::output::print;
use super::progress;
use crate::config::Format;
use crate::daemon::{Config, Daemon, Tls, check_label};
use crate::house;
use crate::replay::spill_into;
use crate::run::{LadderConfig, signals};
use crate::store::{Replays, ResultsFolder, Store};
use crate::token;
use crate::usage::OrUsage;
use crate::web::{listen, local_address};

const EXAMPLES: &str = "\
The rules are the ladder's. Each tournament brings its own.

Examples:
  arbiter serve
  arbiter admin add alice        in another terminal: a token for alice's bot
  arbiter serve --listen 0.0.0.0:7700 --tls-cert chain.pem --tls-key key.pem --rules mission";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The folder for the database, the replays and the admin token
    #[arg(long, value_name = "DIR", env = "ARBITER_DATA", default_value = DEFAULT_FOLDER)]
    data: PathBuf,
    /// Where bots, `arbiter admin` and browsers connect
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7700")]
    listen: String,
    /// Serve TLS with this certificate chain, in PEM form
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM form
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    database: DatabaseFlag,
    /// Where new tournaments' replays go: a folder, s3://BUCKET/PREFIX or `none` [default: replays/ in the data folder]
    #[arg(long, value_name = "DIR|URL|none")]
    replays: Option<String>,
    /// Remove the oldest replays once all take more than this
    #[arg(long, value_name = "SIZE", default_value = "10GB", value_parser = size)]
    replay_limit: u64,
    /// The most games that one entrant plays at once, if it offers that many
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=4096))]
    parallel: u32,
    /// How long a tournament waits for an entrant before its seats forfeit
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    grace: Duration,
    /// How long a bot's stream may stay open without a hello
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    hello_limit: Duration,
    /// The most open connections
    #[arg(long, value_name = "N", default_value_t = 4096, value_parser = value_parser!(u32).range(1..))]
    max_connections: u32,
    /// Let tournaments launch programs on this machine, which lets the admin token run anything
    #[arg(long)]
    allow_commands: bool,
    #[command(flatten)]
    ladder: LadderFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Ladder")]
struct LadderFlags {
    /// The ladder's name. A new name starts a new ladder
    #[arg(long = "ladder", value_name = "NAME", default_value = "ladder")]
    name: String,
    /// Host only tournaments
    #[arg(long, conflicts_with = "name")]
    no_ladder: bool,
    /// Seats in a game, 2 to 6
    #[arg(long, value_name = "K", default_value_t = 4)]
    seats: usize,
    /// A house bot that fills seats [default: random, turtle, raider and strategist]
    #[arg(long, value_name = "KIND")]
    house: Vec<house::Kind>,
    /// The time between rounds of matching, and the least that a bot rests between games
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    rest: Duration,
    /// How long a bot waits for busy entrants before house bots take their seats
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    patience: Duration,
    /// The most versions of one bot that get a rating
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..=500))]
    max_versions: u32,
    #[command(flatten)]
    rules: RuleFlags,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give seconds, from 0.001 to 86400")
}

fn size(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power =
        ["", "K", "M", "G", "T"].iter().position(|&known| known == unit.trim_end_matches('B'));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => {
            Ok((number * 1e3_f64.powi(power as i32)) as u64)
        }
        _ => Err("give bytes, or a size such as 500MB or 10GB"),
    }
}

impl LadderFlags {
    fn config(self) -> Result<Option<LadderConfig>> {
        if self.no_ladder {
            return Ok(None);
        }
        check_label("the ladder's", &self.name)?;
        let settings = self.rules.options().settings(Format::Ladder, self.seats, Vec::new())?;
        ensure!(settings.seed.is_none(), "a ladder takes no --seed, which its bots could guess");
        ensure!(
            settings.time_control()?.is_some(),
            "a ladder needs a clock, or a bot that is losing would never move"
        );
        let fillers = if self.house.is_empty() { house::Kind::QUICK.into() } else { self.house };
        let Self { name, rest: interval, patience: max_wait, .. } = self;
        Ok(Some(LadderConfig { name, settings, fillers, interval, max_wait }))
    }
}

pub(super) fn log_as_json() {
    let logger = tracing_subscriber::fmt().json().flatten_event(true).log_internal_errors(false);
    logger.with_env_filter(progress::log_filter()).with_writer(std::io::stderr).init();
}

/// The database has what bots wrote for their owners alone, so every file is made private.
fn take_folder(path: &Path) -> Result<ResultsFolder> {
    rustix::process::umask(Mode::RWXG | Mode::RWXO);
    let made = fs::create_dir_all(path);
    made.with_context(|| format!("cannot make the data folder {}", path.display())).or_usage()?;
    ResultsFolder::take(Some(path))
}

pub(super) async fn run(args: Args) -> Result<()> {
    let max_versions = args.ladder.max_versions as usize;
    let ladder = args.ladder.config().or_usage()?;
    let tls = args.tls_cert.zip(args.tls_key).map(|(chain, key)| Tls::load(&chain, &key));
    let tls = tls.transpose().or_usage()?;
    let folder = take_folder(&args.data)?;
    let scratch = tempfile::tempfile_in(&folder.path);
    spill_into(scratch.with_context(|| format!("cannot write in {}", folder.path.display()))?);
    let config = Config {
        folder: folder.path.clone(),
        replays: Replays::place_for(args.replays.as_deref(), "").or_usage()?,
        replay_limit: args.replay_limit,
        admin_token_hash: token::hash(&credentials::token_or_new(&folder.path).or_usage()?),
        ladder,
        parallel: args.parallel,
        grace: args.grace,
        hello_limit: args.hello_limit,
        max_versions,
        max_connections: args.max_connections as usize,
        allows_commands: args.allow_commands,
    };
    let (stop, listener) = (signals::interruption()?, listen(&args.listen).await?);
    let store = match &args.database.database {
        Some(database) => {
            ResultsFolder::check_has_no_database(&folder.path)?;
            Store::connect_with_lease(database, &folder.path, None).await?
        }
        None => Store::create_in(&folder.path).await?,
    };
    let daemon = Daemon::start(config, store, stop).await?;

    let scheme = if tls.is_some() { "https" } else { "http" };
    let address = format!("{scheme}://{}", local_address(&listener)?);
    fs::write(folder.path.join(ADDRESS_FILE), format!("{address}\n"))?;
    if tls.is_none() && !listener.local_addr()?.ip().is_loopback() {
        tracing::warn!("tokens cross the network in the clear; give --tls-cert and --tls-key");
    }
    tracing::info!(address, data = %folder.path.display(), "listening");
    // A daemon goes on whether or not anyone reads its output.
    let _ = print(format!("Listening on {address}"));
    daemon.serve(listener, tls).await
}

#[test]
fn sizes_are_read_with_or_without_a_unit() {
    let read =
        ["4096", "500MB", "1.5 gb", "2T", "-1", "5 GiB", "inf", ""].map(|text| size(text).ok());
    let sizes = [4096, 500_000_000, 1_500_000_000, 2_000_000_000_000].map(Some);
    assert_eq!((&read[..4], &read[4..]), (&sizes[..], &[None; 4][..]));
}
