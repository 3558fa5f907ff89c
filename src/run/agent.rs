//! Where the caller of `arbiter mcp` plays: here against bots, or at a daemon.

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::TournamentRun;
use crate::agents::mcp::{AgentSeat, GameHost};
use crate::client::Client;
use crate::config::{Agent, BotKind, BotSettings, Format, RunOptions, Settings, Unstored};

pub(crate) struct LocalGames {
    options: RunOptions,
    settings: Settings,
    seat: usize,
}

impl LocalGames {
    /// The agent has this `name` and `seat`, and the options' bots have the other seats.
    pub(crate) fn new(options: RunOptions, name: String, seat: usize) -> Result<Self> {
        let mut bots = options.named_bots()?;
        anyhow::ensure!(
            seat <= bots.len(),
            "there is no seat {seat}; they go from 0 to {}",
            bots.len()
        );
        anyhow::ensure!(bots.iter().all(|bot| bot.name != name), "two bots are named {name:?}");
        crate::config::check_name("name", &name).context("the agent")?;
        bots.insert(seat, BotSettings::new(name, BotKind::Agent { caller: Unstored(None) }));
        let settings = options.settings(Format::Single, bots.len(), bots)?;
        Ok(Self { options, settings, seat })
    }
}

#[tonic::async_trait]
impl GameHost for LocalGames {
    async fn host(&self, seat: AgentSeat, stop: CancellationToken) -> Result<String> {
        let caller: Arc<dyn Agent> = Arc::new(seat);
        let mut settings = self.settings.clone();
        settings.bots[self.seat].kind = BotKind::Agent { caller: Unstored(Some(caller)) };
        let run = TournamentRun {
            options: self.options.clone(),
            settings,
            withdraw: Vec::new(),
            progress: watch::Sender::default(),
            stop: Some(stop),
        };
        let (stored, _) = run.play().await?;
        stored.store.close().await;
        let folder = std::path::absolute(&stored.folder)?;
        Ok(format!("To watch it: arbiter watch {}", shell_words::quote(&folder.to_string_lossy())))
    }
}

/// The games that a daemon gives an entrant.
pub(crate) struct EntrantGames {
    /// The version that the daemon rates.
    pub version: String,
}

#[tonic::async_trait]
impl GameHost for EntrantGames {
    async fn host(&self, seat: AgentSeat, stop: CancellationToken) -> Result<String> {
        let client = Client::from_env()?.version(&self.version);
        stop.run_until_cancelled(seat.play(client)).await.transpose()?;
        Ok(String::new())
    }
}
