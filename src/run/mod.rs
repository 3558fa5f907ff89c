//! Running games.

pub(crate) mod arena;
mod bot_host;
pub(crate) mod director;
mod single_bot;

pub(crate) use bot_host::{BotHost, cores};
pub(crate) use single_bot::SingleBotRun;
