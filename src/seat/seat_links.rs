//! The address and tokens that people and remote bots reach their seats with. A journaled run keeps
//! them, so that they still work when it is resumed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::files::{self, Readers};
use crate::store::Journals;
use crate::token;

#[derive(Serialize, Deserialize)]
pub(crate) struct SeatLinks {
    /// The last run's port on loopback, or 0.
    pub port: u16,
    secret: [u8; 32],
    /// By bot: how many tokens it has been given in this run.
    #[serde(skip)]
    issued: Mutex<HashMap<String, u32>>,
}

fn path_in(results: &Path) -> PathBuf {
    Journals::folder_in(results).join("links.json")
}

impl SeatLinks {
    /// Those that `results` has kept, or else new ones.
    pub(super) fn open(results: Option<&Path>) -> Self {
        let kept = results.and_then(|results| std::fs::read(path_in(results)).ok());
        kept.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_else(|| Self {
            port: 0,
            secret: token::random_secret(),
            issued: Mutex::default(),
        })
    }

    pub(super) fn keep(&self, results: &Path) -> Result<()> {
        Journals::create_folder(&Journals::folder_in(results))?;
        files::write(&path_in(results), Readers::Owner, serde_json::to_vec(self)?)
    }

    /// For a tournament that is over.
    pub(crate) fn forget(results: &Path) {
        let _ = std::fs::remove_file(path_in(results));
        let _ = std::fs::remove_dir(Journals::folder_in(results));
    }

    /// The token for the next of this bot's seats.
    pub(super) fn next_token(&self, bot: &str) -> String {
        let mut issued = self.issued.lock();
        let count = issued.entry(bot.into()).or_default();
        *count += 1;
        token::derive(&self.secret, &format!("{count} {bot}"))
    }
}
