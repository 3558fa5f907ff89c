//! The [`Bot`] trait, and the messages that a bot gets and gives.

pub use crate::referee::{
    Diplomacy, Fault, FaultKind, GameEnd, GameStart, Params, Prompt, Reply, TimeControl, Truce,
};

/// Plays one seat of one game.
pub trait Bot {
    /// Answers a prompt. A panic here resigns this game and no other.
    fn decide(&mut self, prompt: &Prompt) -> Reply;

    /// Hears how the game came out.
    fn game_over(&mut self, _end: &GameEnd) {}
}

impl<B: Bot + ?Sized> Bot for Box<B> {
    fn decide(&mut self, prompt: &Prompt) -> Reply {
        (**self).decide(prompt)
    }

    fn game_over(&mut self, end: &GameEnd) {
        (**self).game_over(end);
    }
}
