//! Where the caller of `arbiter mcp` plays: here against bots, or at a daemon.

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::TournamentRun;
use super::connect::Passer;
use crate::client::Client;
use crate::game::play_at;
use crate::seat::Roster;
use crate::seat::mcp::{AgentSeat, GameHost};
use crate::spec::{BotKind, BotSettings, FormatSettings, RunOptions, Settings};
use crate::store::EntryId;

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
        crate::spec::check_name("name", &name).context("the agent")?;
        bots.insert(seat, BotSettings::new(name, BotKind::Agent {}));
        let settings = options.settings(FormatSettings::Single, bots.len(), bots)?;
        Ok(Self { options, settings, seat })
    }
}

#[async_trait::async_trait]
impl GameHost for LocalGames {
    async fn host(&self, seat: AgentSeat, stop: CancellationToken) -> Result<String> {
        let mut run = TournamentRun::new(self.options.clone(), self.settings.clone());
        run.ready.insert(EntryId(self.seat), Arc::new(seat));
        run.stop = Some(stop);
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

#[async_trait::async_trait]
impl GameHost for EntrantGames {
    async fn host(&self, seat: AgentSeat, stop: CancellationToken) -> Result<String> {
        let client = Client::from_env()?.version(&self.version);
        let agent = BotSettings::new(self.version.clone(), BotKind::Agent {});
        let roster = Roster(vec![(agent.id(), Arc::new(seat))]);
        let runtime = Handle::current();
        // The client blocks its thread while the agent thinks.
        let playing = tokio::task::spawn_blocking(move || {
            runtime.block_on(play_at(&client, |start| {
                client.leave();
                Passer::new(&roster, start, &client, None)
            }))
        });
        if let Some(played) = stop.run_until_cancelled(playing).await {
            played??;
        }
        Ok(String::new())
    }
}
