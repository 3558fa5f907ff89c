//! Runs: everything between a command's settings and its recorded games.
//!
//! [`Run`] is the one runner. `tournament`, `worker`, `client` and the daemon each describe a run
//! as data, and the runner builds its bots, starts them, plays its games and closes.
//! `check` and `ask` put prompts to one bot outside any game, and `verify` checks recorded games.

mod agent;
mod analyse;
mod arena;
mod ask;
mod bot_host;
mod bot_port;
mod bots_folder;
mod check;
mod client;
mod connect;
mod director;
mod entrants;
mod field;
mod forecast;
mod intake;
mod ladder;
pub(crate) mod metrics;
pub(crate) mod periodic;
mod queue;
mod replay_place;
mod replays;
mod results;
mod resume;
mod runner;
mod seat_links;
pub(crate) mod signals;
mod single_bot;
mod tournament;
mod tuning;
mod verify;
mod void;
mod worker;

pub(crate) use agent::{EntrantGames, LocalGames};
pub(crate) use analyse::analyse;
pub(crate) use arena::WhenMissing;
pub(crate) use ask::{NewAnswer, RecordedDecision};
pub(crate) use bot_host::Network;
pub(crate) use bots_folder::check_bots;
pub(crate) use check::{CaseFailure, CaseReport, CaseResult, CheckReport, check_bot};
pub(crate) use client::host_games;
pub(crate) use connect::connect;
pub(crate) use director::{Checkpoint, Comparison, Conclusion, Progress};
pub(crate) use entrants::{DaemonContext, Entrant, Entrants};
pub(crate) use field::choose_field;
pub(crate) use forecast::{Forecast, Spend, forecast};
pub(crate) use intake::{Trial, examine};
pub(crate) use ladder::LadderConfig;
pub(crate) use replays::for_each_verified_replay;
pub(crate) use runner::{Games, Outcome, Record, Run, Scheduler, TournamentGames};
pub(crate) use tournament::{
    DEFAULT_GAMES_PER_TABLE, TournamentRun, tournament_format, tournament_settings,
};
pub(crate) use tuning::{check_settings, tune_settings};
pub(crate) use verify::{Verification, verify};
pub(crate) use void::void_game;
pub(crate) use worker::{WorkerOptions, work};
