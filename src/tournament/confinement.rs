//! A tournament's sandbox, and what it keeps from the bots.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Plan, Settings};
use crate::sandbox::{Sandbox, Secrets};

impl Plan {
    /// Results, this one's and earlier ones; the file, with its seed and the bots' variables; and
    /// the folder of bots, with those that were skipped.
    pub(super) fn private_paths(&self) -> Vec<PathBuf> {
        let usual = Some(PathBuf::from("results")).filter(|at| self.out.is_none() || at.is_dir());
        let replays = self.replays.as_ref().filter(|at| *at != "none" && !at.contains("://"));
        let named = [&self.out, &self.seeding, &self.file, &self.bots_dir].map(Clone::clone);
        named.into_iter().chain([usual, replays.map(PathBuf::from)]).flatten().collect()
    }
}

impl Settings {
    /// What to build and run the bots in, or `None` if they are not sandboxed. `results` is a
    /// folder to hide besides those that the organiser named.
    pub(crate) fn sandbox(&self, results: Option<&Path>) -> Result<Option<Sandbox>> {
        let Some(policy) = &self.launching.sandbox else { return Ok(None) };
        let mut secrets = Secrets::default();
        results.into_iter().for_each(|folder| secrets.hide(folder));
        for command in self.bots.iter().filter_map(|bot| bot.command(Path::new(""))) {
            secrets.guard(command.job());
        }
        Sandbox::open(policy, secrets).map(Some)
    }
}
