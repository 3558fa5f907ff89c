//! The flags that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::game::{GameOptions, HouseBot};
use crate::spec::{BotSpec, Budget, DollarLimit, RunOptions, SandboxOptions, Sharing};
use crate::store::{Database, ResultsSource};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Rules")]
pub(super) struct RuleFlags {
    /// domination, mission or secret-mission [default: domination]
    #[arg(long, value_name = "RULES")]
    rules: Option<String>,
    /// Set an option, such as round_limit=50 or fog=true; --help lists them
    #[arg(long = "rule", value_name = "KEY=VALUE", value_parser = key_and_value)]
    options: Vec<(String, String)>,
    /// A map file, `classic`, or `random:N` for a new map each game. Several take turns
    #[arg(long = "map", value_name = "FILE")]
    maps: Vec<String>,
    /// A file of mission piles, instead of the usual ones
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    missions: Option<PathBuf>,
    /// Seconds in the bank, and added each turn, or `none` [default: 20+1]
    #[arg(long, value_name = "BANK+INCREMENT")]
    time: Option<String>,
    /// The most that a remote bot is refunded for one round trip [default: 0.5]
    #[arg(long, value_name = "SECONDS", hide_short_help = true)]
    lag: Option<f64>,
    /// Make the games repeatable. A seed can be guessed, so never use one in a competition
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Running bots")]
pub(super) struct BotFlags {
    /// Set a variable for one bot
    #[arg(long, value_name = "NAME:KEY=VALUE", value_parser = bot_variable, hide_short_help = true)]
    env: Vec<(String, String, String)>,
    /// Give another value to a parameter that a bot's bot.toml declares
    #[arg(long = "param", value_name = "NAME:KEY=VALUE", value_parser = bot_variable, hide_short_help = true)]
    params: Vec<(String, String, String)>,
    /// How long a bot may take from launch to its hello [default: 30]
    #[arg(long, value_name = "SECONDS", hide_short_help = true)]
    startup: Option<f64>,
    /// The most games that one bot's process plays at once, if it offers that many [default: 256, or
    /// 1 with --sandbox or --database]
    #[arg(long, value_name = "N", hide_short_help = true)]
    parallel: Option<u32>,
    /// Processes for each launched bot [default: 1]
    #[arg(long, value_name = "N", hide_short_help = true)]
    processes: Option<usize>,
    /// The most games at once, over all bots [default: by the bots and the cores]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub concurrency: Option<usize>,
    /// Where bots dial in [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDRESS", hide_short_help = true)]
    listen: Option<String>,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Sandbox")]
pub(super) struct SandboxFlags {
    /// Sandbox every bot, and not only the entries of --bots (needs Linux and bubblewrap)
    #[arg(long, hide_short_help = true)]
    sandbox: bool,
    /// Run the entries of --bots as your own programs, which can do whatever you can
    #[arg(long, conflicts_with = "sandbox", hide_short_help = true)]
    no_sandbox: bool,
    /// The most cores that a bot's process keeps busy [default: 1]
    #[arg(long, value_name = "CORES", hide_short_help = true)]
    sandbox_cpus: Option<f64>,
    /// Memory for a bot's process and its children [default: 1024]
    #[arg(long, value_name = "MIB", hide_short_help = true)]
    sandbox_memory: Option<u64>,
    /// Processes and threads in one sandbox [default: 512]
    #[arg(long, value_name = "N", hide_short_help = true)]
    sandbox_processes: Option<u64>,
    /// The size of a sandbox's /tmp [default: 256]
    #[arg(long, value_name = "MIB", hide_short_help = true)]
    sandbox_scratch: Option<u64>,
    /// Let every bot read this too, such as a toolchain outside /usr
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    sandbox_read: Vec<PathBuf>,
    /// How long one bot's build may take [default: 600]
    #[arg(long, value_name = "SECONDS", hide_short_help = true)]
    build_time: Option<u64>,
    /// The most that a bot's folder may hold during its build [default: 2048 with --bots and for `serve`, or else no limit]
    #[arg(long, value_name = "MIB", hide_short_help = true)]
    build_disk: Option<u64>,
    /// Build bots without the network
    #[arg(long, hide_short_help = true)]
    build_offline: bool,
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Results")]
pub(super) struct ResultFlags {
    /// The results folder; the same command on it again resumes [default: a new one in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where replays go: a folder, s3://BUCKET/PREFIX or `none` [default: replays/ in the results folder]
    #[arg(long, value_name = "DIR|URL|none", hide_short_help = true)]
    replays: Option<String>,
    /// Keep a journal of each game, so that it goes on from its last decision after any interruption [default: with an llm:, human or mcp seat]
    #[arg(long, hide_short_help = true)]
    journal: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Language models")]
pub(super) struct BudgetFlags {
    /// Stop once the models have cost this much. A results folder keeps it, and counts over all its
    /// runs [default: 5, if a model has prices or is not on this machine]
    #[arg(long, value_name = "DOLLARS|none")]
    budget: Option<DollarLimit>,
    /// Stop once the models have used this many tokens, in and out
    #[arg(long, value_name = "N", hide_short_help = true)]
    budget_tokens: Option<u64>,
}

impl BudgetFlags {
    pub(super) fn budget(&self) -> Budget {
        Budget { dollars: self.budget, tokens: self.budget_tokens }
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Language models")]
pub(super) struct ForecastFlag {
    /// Say what the run would cost and how much it would show, and play nothing
    #[arg(long)]
    pub forecast: bool,
}

#[derive(clap::Args, Clone, Debug)]
pub(super) struct GameFlags {
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    pub bots: BotFlags,
    #[command(flatten)]
    pub results: ResultFlags,
    #[command(flatten)]
    limits: BudgetFlags,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().into()))
}

fn bot_variable(text: &str) -> Result<(String, String, String), &'static str> {
    let parts =
        text.split_once('=').and_then(|(left, value)| Some((left.rsplit_once(':')?, value)));
    let ((name, key), value) = parts.ok_or("write it as NAME:KEY=VALUE")?;
    Ok((name.into(), key.into(), value.into()))
}

impl RuleFlags {
    pub(super) fn options(self) -> RunOptions {
        let Self { rules, options, maps, missions, time, lag, seed } = self;
        let maps = maps.into_iter().map(|map| (map, PathBuf::new())).collect();
        let game = GameOptions { rules, options, maps, missions, origin: None };
        RunOptions { game, time, lag, seed, ..RunOptions::default() }
    }
}

impl BotFlags {
    pub(super) fn options(self, bots: impl IntoIterator<Item = String>) -> RunOptions {
        let Self { env, params, startup, parallel, processes, concurrency, listen, sandbox } = self;
        let bots = bots.into_iter().map(|bot| BotSpec::new(bot, Path::new("."))).collect();
        RunOptions {
            bots,
            env,
            params,
            startup,
            parallel,
            processes,
            concurrency,
            listen,
            sandbox: sandbox.options(),
            ..RunOptions::default()
        }
    }
}

impl SandboxFlags {
    pub(super) fn options(self) -> SandboxOptions {
        SandboxOptions {
            sandbox: self.sandbox,
            no_sandbox: self.no_sandbox,
            sandbox_cpus: self.sandbox_cpus,
            sandbox_memory: self.sandbox_memory,
            sandbox_processes: self.sandbox_processes,
            sandbox_scratch: self.sandbox_scratch,
            sandbox_read: self.sandbox_read,
            build_time: self.build_time,
            build_disk: self.build_disk,
            build_offline: self.build_offline,
        }
    }
}

impl GameFlags {
    pub(super) fn options(self, bots: impl IntoIterator<Item = String>) -> RunOptions {
        let ResultFlags { out, replays, journal, .. } = self.results;
        let budget = self.limits.budget();
        RunOptions {
            out,
            replays,
            journal,
            budget,
            ..self.rules.options().over(self.bots.options(bots))
        }
    }
}

#[derive(clap::Args, Clone, Debug)]
pub(super) struct DatabaseFlag {
    /// Results are in this PostgreSQL database, as in postgres://USER@HOST/NAME
    #[arg(long, value_name = "URL", env = "ARBITER_DATABASE", hide_env_values = true)]
    pub database: Option<Database>,
}

#[derive(clap::Args, Clone, Debug)]
pub(super) struct LeaseFlag {
    /// How long after this machine falls silent others take its work over [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600), hide_short_help = true)]
    lease: Option<u64>,
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Many machines")]
#[command(mut_arg("database", |arg| arg.hide_short_help(true)))]
pub(super) struct SharingFlags {
    #[command(flatten)]
    database: DatabaseFlag,
    /// Its name in the database; the same name again resumes [default: the results folder's]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    name: Option<String>,
    /// Leave all games to `arbiter worker`
    #[arg(long, hide_short_help = true)]
    no_play: bool,
    #[command(flatten)]
    lease: LeaseFlag,
}

impl LeaseFlag {
    pub(super) fn duration(&self) -> Option<Duration> {
        self.lease.map(Duration::from_secs)
    }
}

impl SharingFlags {
    pub(super) fn options(self) -> Sharing {
        let Self { database: DatabaseFlag { database }, name, no_play, lease } = self;
        Sharing { database, name, no_play, lease: lease.duration() }
    }
}

#[derive(clap::Args)]
pub(super) struct SingleBotFlags {
    /// The bot
    #[arg(value_name = "BOT", required = true)]
    bot: Option<String>,
    /// Set a variable for the bot
    #[arg(long, value_name = "NAME:KEY=VALUE", value_parser = bot_variable, hide_short_help = true)]
    env: Vec<(String, String, String)>,
    /// Give another value to a parameter that a bot's bot.toml declares
    #[arg(long = "param", value_name = "NAME:KEY=VALUE", value_parser = bot_variable, hide_short_help = true)]
    params: Vec<(String, String, String)>,
    /// How long the bot may take from launch to its hello [default: 30]
    #[arg(long, value_name = "SECONDS", hide_short_help = true)]
    startup: Option<f64>,
    /// Where the bot dials in [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDRESS", hide_short_help = true)]
    listen: Option<String>,
    #[command(flatten)]
    sandbox: SandboxFlags,
    #[command(flatten)]
    limits: BudgetFlags,
}

impl SingleBotFlags {
    pub(super) fn options(self, time: &str) -> RunOptions {
        RunOptions {
            bots: self.bot.into_iter().map(|bot| BotSpec::new(bot, Path::new("."))).collect(),
            env: self.env,
            params: self.params,
            startup: self.startup,
            listen: self.listen,
            sandbox: self.sandbox.options(),
            time: Some(time.into()),
            budget: self.limits.budget(),
            ..RunOptions::default()
        }
    }
}

// Which results to read.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct SourceFlags {
    /// A results folder, unless --database is given
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    database: DatabaseFlag,
    /// Which tournament, where the database holds several
    #[arg(long, value_name = "NAME")]
    tournament: Option<String>,
}

impl SourceFlags {
    pub(super) fn source(self) -> ResultsSource {
        let Self { folder, database: DatabaseFlag { database }, tournament } = self;
        ResultsSource { folder, database, tournament }
    }
}

/// For a flag that takes only house bots, where `house:` may be left out.
pub(super) fn house_bot(text: &str) -> anyhow::Result<HouseBot> {
    Ok(text.strip_prefix("house:").unwrap_or(text).parse()?)
}
