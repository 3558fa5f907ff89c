//! The `arbiter` command: one file for each subcommand, and a few that they share.

mod admin;
mod analyse;
mod bot;
mod check;
mod cite;
mod compare;
mod connect;
mod entrant_api;
mod failure;
mod flags;
mod forecast;
mod games;
mod help;
mod host;
mod league;
mod like_server;
mod limits;
mod map;
mod mcp;
mod mine;
mod models;
mod new;
mod output;
mod play;

mod progress;
mod publish;
mod rate;
#[cfg(test)]
mod reference;
mod replay;
mod serve;
mod shim;
mod standings;

mod submit;
mod talk_flags;
mod tournament;
mod tune;
mod void;
mod watch;
mod what_if;
mod worker;

use std::process::ExitCode;

use anyhow::Result;
use clap::{FromArgMatches, Parser, Subcommand};
use futures_util::future::LocalBoxFuture;
use tokio::runtime::Builder;

const EXAMPLES: &str = "\
Examples:
  arbiter tournament                                 the house bots, rated
  arbiter new python mybot                           a bot of your own
  arbiter play mybot house:raider house:strategist   one game

Exit status: 0 done, 1 a check failed or the work could not be done, 2 wrong usage or input.";

/// A referee for AI agent tournaments: bots in any language play Risk, or any turn-based game
#[derive(Parser)]
#[command(name = "arbiter", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play one game, or play on from a position in a replay
    Play(play::Args),
    /// Play many games and rate the bots
    Tournament(tournament::Args),
    /// Find out whether one bot is stronger than another, in as few games as it takes
    Compare(compare::Args),
    /// Find out where a bot gains and loses, over all its games in a results folder
    #[command(alias = "analyze")]
    Analyse(analyse::Args),
    /// Find the best values for the parameters in a bot's bot.toml
    Tune(tune::Args),
    /// Keep every version of a bot, and rate each new one against the others
    #[command(subcommand)]
    League(league::Command),
    /// Rate one bot or language model on a fixed scale
    Rate(rate::Args),
    /// Put ratings on a fixed scale in a table and a plot, with how to repeat them
    Cite(cite::Args),
    /// Play the games of tournaments in a shared database
    Worker(worker::Args),
    /// Show the ratings in one results folder or several
    Standings(standings::Args),
    /// List the games in a results folder
    Games(games::Args),
    /// Take back games, so that they no longer count and are played again
    Void(void::Args),
    /// Watch a replay or a tournament in a browser
    Watch(watch::Args),
    /// Write results as a static website
    Publish(publish::Args),
    /// Read, verify, export or question replays
    #[command(subcommand)]
    Replay(replay::Command),
    /// Put a bot through every kind of decision
    Check(check::Args),
    /// Make a folder with a starter bot
    New(new::Args),
    /// Check a map file
    #[command(subcommand)]
    Map(map::Command),
    /// Run a house bot as a process that dials $ARBITER_ADDRESS
    Bot(bot::Args),
    /// Play the games that one local client asks for, as a learning environment does
    Host(host::Args),
    /// Let an MCP client, such as a coding agent or a chat app, play a seat
    Mcp(mcp::Args),
    /// Host a ladder and tournaments for bots on other machines
    Serve(serve::Args),
    /// Manage the entrants and tournaments of `arbiter serve`
    Admin(admin::Args),
    /// Upload your bot to `arbiter serve`, which builds, checks and runs it
    Submit(submit::Args),
    /// Run your bot here, as an entrant of `arbiter serve`
    Connect(connect::Args),
    /// Fetch your own bot's submissions, games and logs from `arbiter serve`
    Mine(mine::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(arbiter completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    Shim(shim::Args),
    #[command(hide = true)]
    Inside,
    #[command(hide = true)]
    AddPythonLibrary { installed: Vec<String> },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let matches = help::command().try_get_matches();
    let matches = matches.unwrap_or_else(|error| help::with_tip(error).exit());
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    if let Command::Shim(args) = command {
        return shim::run(args);
    }
    if let Command::Inside = command {
        return crate::process::sandbox::inside::run();
    }
    limits::explain_panics();
    match command {
        Command::Serve(_) => serve::log_as_json(),
        _ => progress::log_to_terminal(),
    }
    failure::report(match command {
        Command::Play(args) => block_on(play::run(args)),
        // A second thread would only be woken for each message, to find nothing to do.
        Command::Tournament(args) if args.is_one_game_at_a_time() => {
            run_on(Builder::new_multi_thread().worker_threads(1), Box::pin(tournament::run(args)))
        }
        Command::Tournament(args) => block_on(tournament::run(args)),
        Command::Compare(args) => block_on(compare::run(args)),
        Command::Analyse(args) => block_on(analyse::run(args)),
        Command::Tune(args) => block_on(tune::run(args)),
        Command::League(command) => block_on(league::run(command)),
        Command::Rate(args) => block_on(rate::run(args)),
        Command::Cite(args) => block_on(cite::run(args)),
        Command::Worker(args) => block_on(worker::run(args)),
        Command::Standings(args) => block_on(standings::run(args)),
        Command::Games(args) => block_on(games::run(args)),
        Command::Void(args) => block_on(void::run(args)),
        Command::Mcp(args) => {
            let matches = matches.subcommand_matches("mcp").expect("it is the command");
            block_on(mcp::run(args, matches))
        }
        Command::Watch(args) => block_on(watch::run(args)),
        Command::Replay(command) => replay::run(command),
        Command::Check(args) => block_on(check::run(args)),
        Command::New(args) => new::run(args),
        Command::AddPythonLibrary { installed } => new::add_python_library(installed),
        Command::Map(command) => map::run(command),
        Command::Bot(args) => bot::run(&args),
        Command::Host(args) => block_on(host::run(args)),
        Command::Serve(args) => block_on(serve::run(args)),
        Command::Admin(args) => block_on(admin::run(args)),
        Command::Submit(args) => block_on(submit::run(args)),
        Command::Connect(args) => block_on(connect::run(args)),
        Command::Publish(args) => block_on(publish::run(args)),
        Command::Mine(args) => block_on(mine::run(args)),
        Command::Completions { shell } => completions(shell),
        Command::Shim(_) | Command::Inside => unreachable!("it has run already"),
    })
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut help::command(), "arbiter", &mut script);
    output::print(String::from_utf8_lossy(&script))
}

fn block_on(command: impl Future<Output = Result<()>>) -> Result<()> {
    run_on(&mut Builder::new_multi_thread(), Box::pin(command))
}

/// A generic command would be compiled once for each way in which a runtime can poll it.
fn run_on(runtime: &mut Builder, command: LocalBoxFuture<Result<()>>) -> Result<()> {
    let runtime = runtime.enable_all().build()?;
    let result = runtime.block_on(async {
        limits::survive_file_size_limit()?;
        command.await
    });
    // Nothing that is still running, such as a read of standard input, is worth waiting for.
    runtime.shutdown_background();
    result
}
