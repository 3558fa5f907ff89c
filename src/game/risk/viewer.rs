//! What the page is given of a game: finished, under way, or from a person's seat.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use arbiter_risk::replay::Unfinished;
use arbiter_risk::{risk, viewer};

use crate::wire::pb;

/// A game from one point of view. It holds nothing that may not be seen from there.
pub(crate) struct Timeline(pub(super) viewer::Timeline);

/// A game so far. It has secrets, and gives none of them out.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(super) game: Arc<risk::Game>,
    pub(super) replay: Unfinished,
}

/// A person's seat in one game, built from the messages that a bot there would get.
pub(crate) struct HumanSeat(viewer::HumanSeat);

impl Timeline {
    /// A file's path is made absolute, so that the page's commands work from any folder.
    #[must_use]
    pub(crate) fn with_path(mut self, path: Option<&str>) -> Self {
        if let Some(path) = path {
            let file = Path::new(path).canonicalize().unwrap_or_else(|_| path.into());
            self.0.file = Some(shell_words::quote(&file.to_string_lossy()).into_owned());
        }
        self
    }

    pub(crate) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(&self.0).expect("a timeline is plain data")
    }
}

impl Snapshot {
    /// What spectators may know, from frame `from` on. With no `names`, seats go by their numbers.
    pub(crate) fn timeline(
        &self,
        number: u32,
        attempt: u32,
        names: Vec<String>,
        from: usize,
    ) -> Result<Timeline> {
        let id = (number, attempt);
        Ok(Timeline(viewer::Timeline::of_unfinished(&self.replay, &self.game, id, names, from)?))
    }
}

impl HumanSeat {
    pub(crate) fn new(start: pb::GameStart) -> Result<Self> {
        Ok(Self(viewer::HumanSeat::new(start)?))
    }

    pub(crate) fn ask(&mut self, prompt: pb::Prompt) -> Result<()> {
        Ok(self.0.ask(prompt)?)
    }

    /// Closes the open prompt if it is this one, and says whether it was.
    pub(crate) fn answer(&mut self, decision_id: u32) -> bool {
        self.0.answer(decision_id)
    }

    pub(crate) fn end(&mut self, end: pb::GameEnd) -> Result<()> {
        Ok(self.0.end(end)?)
    }

    /// The frames from number `from` on, and what the person is asked now.
    pub(crate) fn report(&self, from: usize) -> serde_json::Value {
        serde_json::json!(self.0.report(from))
    }
}
