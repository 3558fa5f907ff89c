//! What an organiser says about sandboxes.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// From flags or a tournament file. Whatever is unset takes its default.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Sandbox")]
#[group(id = "sandbox-options")]
pub(crate) struct Options {
    /// Build and run each bot in a sandbox of its own (needs Linux and bubblewrap)
    #[arg(long)]
    pub sandbox: bool,
    /// The most cores that a bot's process keeps busy [default: 1]
    #[arg(long, value_name = "CORES")]
    pub sandbox_cpus: Option<f64>,
    /// Memory for a bot's process and its children [default: 1024]
    #[arg(long, value_name = "MIB")]
    pub sandbox_memory: Option<u64>,
    /// Processes and threads in one sandbox [default: 512]
    #[arg(long, value_name = "N")]
    pub sandbox_processes: Option<u64>,
    /// The size of a sandbox's /tmp [default: 256]
    #[arg(long, value_name = "MIB")]
    pub sandbox_scratch: Option<u64>,
    /// Let every bot read this too, such as a toolchain outside /usr
    #[arg(long, value_name = "PATH")]
    pub sandbox_read: Vec<PathBuf>,
    /// How long one bot's build may take [default: 600]
    #[arg(long, value_name = "SECONDS")]
    pub build_time: Option<u64>,
    /// Build bots without the network
    #[arg(long)]
    pub build_offline: bool,
}

/// A results database keeps it as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Policy {
    pub limits: Limits,
    pub(super) readable: Vec<PathBuf>,
    /// What no bot may read, besides the results folder and other bots.
    pub(super) hidden: Vec<PathBuf>,
    pub(super) build_seconds: u64,
    pub(super) build_offline: bool,
}

/// For one process of a bot, with its children. Sizes are in MiB.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub(super) cpus: f64,
    pub(super) memory: u64,
    pub(super) processes: u64,
    pub(super) scratch: u64,
}

impl Limits {
    pub(super) const USUAL: Self = Self { cpus: 1.0, memory: 1024, processes: 512, scratch: 256 };

    /// Compilers need more than bots do, and builds have the machine one at a time.
    pub(super) fn for_building(self) -> Self {
        Self {
            cpus: std::thread::available_parallelism().map_or(1.0, |cores| cores.get() as f64),
            memory: self.memory.max(4096),
            processes: self.processes.max(2048),
            scratch: self.scratch.max(2048),
        }
    }
}

impl Options {
    /// These flags over a file's options.
    pub(crate) fn over(self, file: Self) -> Self {
        Self {
            sandbox: self.sandbox || file.sandbox,
            sandbox_cpus: self.sandbox_cpus.or(file.sandbox_cpus),
            sandbox_memory: self.sandbox_memory.or(file.sandbox_memory),
            sandbox_processes: self.sandbox_processes.or(file.sandbox_processes),
            sandbox_scratch: self.sandbox_scratch.or(file.sandbox_scratch),
            sandbox_read: [file.sandbox_read, self.sandbox_read].concat(),
            build_time: self.build_time.or(file.build_time),
            build_offline: self.build_offline || file.build_offline,
        }
    }

    /// `None` if bots are not to be sandboxed.
    pub(crate) fn policy(&self, hidden: Vec<PathBuf>) -> Result<Option<Policy>> {
        if !self.sandbox {
            ensure!(
                *self == Self::default(),
                "the --sandbox-* and --build-* settings do nothing without --sandbox"
            );
            return Ok(None);
        }
        let within = |name: &str, value: Option<u64>, usual: u64, least: u64, most: u64| {
            let value = value.unwrap_or(usual);
            ensure!((least..=most).contains(&value), "--{name} must be from {least} to {most}");
            Ok(value)
        };
        let usual = Limits::USUAL;
        let cpus = self.sandbox_cpus.unwrap_or(usual.cpus);
        ensure!((0.05..=1024.0).contains(&cpus), "--sandbox-cpus must be from 0.05 to 1024");
        let limits = Limits {
            cpus,
            memory: within("sandbox-memory", self.sandbox_memory, usual.memory, 32, 1 << 24)?,
            processes: within(
                "sandbox-processes",
                self.sandbox_processes,
                usual.processes,
                1,
                1 << 20,
            )?,
            scratch: within("sandbox-scratch", self.sandbox_scratch, usual.scratch, 1, 1 << 24)?,
        };
        let absolute = |paths: &[PathBuf]| -> Result<Vec<PathBuf>> {
            paths.iter().map(|path| std::path::absolute(path).context("a path is empty")).collect()
        };
        Ok(Some(Policy {
            limits,
            readable: absolute(&self.sandbox_read)?,
            hidden: absolute(&hidden)?,
            build_seconds: within("build-time", self.build_time, 600, 1, 86_400)?,
            build_offline: self.build_offline,
        }))
    }
}
