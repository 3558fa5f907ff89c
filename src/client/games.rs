//! The games that a client is playing, each with its own bot.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::{Bot, GameStart, Reply};
use crate::risk::Game;
use crate::wire::{Decoded, WireError, pb};

pub(super) struct Games<B, F> {
    new_bot: F,
    playing: HashMap<u32, (Arc<Game>, B)>,
}

impl<B: Bot, F: FnMut(&GameStart) -> B> Games<B, F> {
    pub(super) fn new(new_bot: F) -> Self {
        Self { new_bot, playing: HashMap::new() }
    }

    pub(super) fn keep_only(&mut self, resumed: &[u32]) {
        self.playing.retain(|id, _| resumed.contains(id));
    }

    /// A start that comes again after a reconnection leaves the bot as it is.
    pub(super) fn start(&mut self, start: pb::GameStart) -> Decoded<()> {
        if let Entry::Vacant(entry) = self.playing.entry(start.game_id) {
            let start = start.read()?;
            entry.insert((start.game.clone(), (self.new_bot)(&start)));
        }
        Ok(())
    }

    pub(super) fn answer(&mut self, prompt: pb::Prompt) -> Decoded<pb::Reply> {
        let game_id = prompt.game_id;
        let Some((game, bot)) = self.playing.get_mut(&game_id) else {
            return Err(WireError(format!("a prompt for game {game_id}, which never started")));
        };
        let prompt = prompt.read(game)?;
        let reply = catch_unwind(AssertUnwindSafe(|| bot.decide(&prompt)))
            .unwrap_or_else(|_| Reply::resign().with_note("the bot panicked; its log says where"));
        Ok(pb::Reply::write(game_id, prompt.decision_id, reply))
    }

    pub(super) fn end(&mut self, end: pb::GameEnd) -> Decoded<()> {
        if let Some((game, mut bot)) = self.playing.remove(&end.game_id) {
            bot.game_over(&end.read(&game)?);
        }
        Ok(())
    }
}
