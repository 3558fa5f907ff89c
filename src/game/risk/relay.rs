//! Playing at another arbiter, on behalf of a seat here.

use arbiter_risk::bot::{self, Bot};

use super::{End, Prompt, Reply, Start};
use crate::client::Client;

/// Passes one game's messages on. It may block its thread.
pub(crate) trait Relay {
    fn decide(&mut self, prompt: Prompt) -> Reply;

    fn game_over(&mut self, end: &End);
}

struct AsBot<R>(R);

impl<R: Relay> Bot for AsBot<R> {
    fn decide(&mut self, prompt: &bot::Prompt) -> bot::Reply {
        self.0.decide(prompt.into()).into()
    }

    fn game_over(&mut self, end: &bot::GameEnd) {
        self.0.game_over(&end.clone().into());
    }
}

/// Plays the games that `client` is given, each through a new relay.
pub(crate) async fn play_at<R: Relay>(
    client: &Client,
    mut new_relay: impl FnMut(Start) -> R,
) -> anyhow::Result<()> {
    Ok(client.play(|start: &bot::GameStart| AsBot(new_relay(start.clone().into()))).await?)
}
