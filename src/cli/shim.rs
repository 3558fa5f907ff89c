//! `arbiter shim`: the hidden command that every launched bot runs under.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::bots::shim::{self, ShimOptions};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The bot reads the shim's standard input
    #[arg(long)]
    stdio: bool,
    /// The command is a sandbox
    #[arg(long)]
    sandboxed: bool,
    /// Become the command, which then dies with its parent
    #[arg(long)]
    exec: bool,
    /// A cgroup to join first
    #[arg(long)]
    join: Vec<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, last = true)]
    command: Vec<OsString>,
}

pub(super) fn run(Args { stdio, sandboxed, exec, join, command }: Args) -> ExitCode {
    shim::run(&ShimOptions { stdio, sandboxed, exec, join, command })
}
