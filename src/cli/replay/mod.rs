//! `arbiter replay`: reading, verifying, exporting and questioning replay files.

pub(super) mod ask;
pub(super) mod export;
mod rows;
mod show;
pub(super) mod verify;

use std::path::Path;

use anyhow::{Context, Result};
use arbiter_referee::Seat;

use super::output::quoted;
use crate::game::Replay;
use crate::usage::{OrUsage, usage};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Tell the game in words, or just what one seat saw of it
    Show(show::Args),
    /// Play games again from their keys and orders, and check every event and result
    Verify(verify::Args),
    /// Write a replay as a web page or as JSON, or many games' decisions as rows for training
    Export(export::Args),
    /// Put one recorded decision to a bot again, with no clock
    Ask(ask::Args),
}

pub(super) fn run(command: Command) -> Result<()> {
    match command {
        Command::Show(args) => show::run(&args),
        Command::Verify(args) => super::block_on(verify::run(args)),
        Command::Export(args) => super::block_on(export::run(&args)),
        Command::Ask(args) => super::block_on(ask::run(args)),
    }
}

fn read(path: &Path) -> Result<Replay> {
    if path.is_dir() {
        let folder = quoted(path.display());
        return Err(usage(format!(
            "{folder} is a folder; name one replay, as `arbiter games {folder}` lists them"
        )));
    }
    Replay::read(path).with_context(|| path.display().to_string()).or_usage()
}

fn seat_of(replay: &Replay, number: usize) -> Result<Seat> {
    let last = replay.lineup().len() - 1;
    replay
        .seats()
        .nth(number)
        .ok_or_else(|| usage(format!("there is no seat {number}; they go from 0 to {last}")))
}
