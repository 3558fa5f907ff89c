//! The recorded position that the games of `play --from` go on from.

use std::path::Path;

use anyhow::{Context, Result};
use arbiter_referee::Seat;
use arbiter_risk::replay::{Branch, Replay};
use arbiter_risk::risk::Status;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The replay itself, in Base64 and without its private parts, so that the file is not needed again.
    replay: String,
    /// The first decision that is made anew.
    pub decision: u32,
}

impl Origin {
    pub(crate) fn read(path: &Path, decision: u32) -> Result<Self> {
        let mut replay = Replay::read(path).with_context(|| path.display().to_string())?;
        replay.strip_private(|_| false);
        Ok(Self { replay: BASE64.encode(replay.to_bytes()), decision })
    }

    /// The seats that have left the game by then, each with a word for how.
    pub(crate) fn seats_out(&self) -> Result<Vec<(Seat, String)>> {
        let branch = self.branch()?;
        let state = branch.state();
        let out = state.game().seats().filter(|&seat| state.status(seat) != Status::Playing);
        Ok(out.map(|seat| (seat, state.status(seat).to_string())).collect())
    }

    pub(super) fn branch(&self) -> Result<Branch> {
        let replay = Replay::from_bytes(&BASE64.decode(&self.replay)?)?;
        let last = replay.result.decisions;
        let branch = Branch::new(&replay, self.decision).context("the replay is damaged")?;
        branch.with_context(|| {
            format!("the game has decisions 1 to {last}, and no {}", self.decision)
        })
    }
}
