//! One bot by itself, to check it, debug it or connect it.

use anyhow::Result;
use tempfile::TempDir;

use crate::files;
use crate::process::{Build, build_bots};
use crate::seat::{Lobby, Players, Roster};
use crate::spec::{BotSettings, FormatSettings, RunOptions, Settings, log_file_name};
use crate::store::Withdrawals;
use crate::usage::OrUsage;

/// One built bot, and a lobby for it.
pub(super) struct SingleBot {
    pub lobby: Lobby,
    logs: TempDir,
}

impl SingleBot {
    pub(super) async fn open(options: RunOptions) -> Result<Self> {
        // An outside game is checked with as many seats as a ladder or a comparison would have.
        let seats =
            if options.game.is_some() { options.usual_seats() } else { options.seats_for(2) };
        let mut settings =
            options.settings_of_named_bots(FormatSettings::Single, seats).or_usage()?;
        build_bots(&mut settings, &Withdrawals::new(), Build::AndFingerprint, None)?;
        Self::of_built(settings, options.launch.listen, true).await
    }

    pub(super) async fn of_built(
        settings: Settings,
        address: Option<String>,
        echo: bool,
    ) -> Result<Self> {
        let logs = files::temporary_folder()?;
        let lobby = Lobby::open(settings, logs.path().join("logs"), address, echo).await?;
        Ok(Self { lobby, logs })
    }

    pub(super) fn settings(&self) -> &BotSettings {
        &self.lobby.settings.bots[0]
    }

    pub(super) async fn start(&self) -> Result<Roster> {
        self.lobby.start_bots(&Withdrawals::new(), &Players::new()).await
    }

    /// Ends the bot, and returns what it printed.
    pub(super) async fn close(self) -> String {
        let log = self.logs.path().join("logs").join(log_file_name(&self.settings().name));
        self.lobby.close().await;
        String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned()
    }
}
