//! Which ladder the daemon runs.

use anyhow::{Context, Result};

use super::Daemon;
use super::creation::CheckedTournament;
use crate::daemon::LadderConfig;
use crate::spec::Settings;
use crate::store::{RunState, Tournament, Withdrawals};
use crate::usage::OrUsage;

impl Daemon {
    pub(super) fn ladder_name(&self) -> Option<&str> {
        self.config.ladder.as_ref().map(|ladder| ladder.name.as_str())
    }

    /// The one that runs, and any earlier ones.
    pub(super) async fn ladders(&self) -> Result<Vec<Tournament>> {
        let mut ladders = Vec::new();
        for tournament in self.store.tournaments().await? {
            if Settings::of(&tournament)?.is_ladder() {
                ladders.push(tournament);
            }
        }
        Ok(ladders)
    }

    /// Makes the store's ladders agree with the flags. The one that they name goes on, or begins.
    /// Any other is finished until it is named again.
    pub(super) async fn open_ladder(&self) -> Result<()> {
        let tournaments = self.store.tournaments().await?.into_iter();
        let (named, others): (Vec<_>, Vec<_>) =
            tournaments.partition(|tournament| Some(&*tournament.name) == self.ladder_name());
        match (&self.config.ladder, named.first()) {
            (Some(ladder), Some(stored)) => self.resume_ladder(ladder, stored).await?,
            (Some(ladder), None) => self.create_ladder(ladder).await?,
            (None, _) => {}
        }
        for other in others {
            if other.state != RunState::Finished && Settings::of(&other)?.is_ladder() {
                self.store.set_state(other.id, RunState::Finished).await?;
            }
        }
        Ok(())
    }

    async fn create_ladder(&self, ladder: &LadderConfig) -> Result<()> {
        let new = CheckedTournament {
            name: ladder.name.clone(),
            settings: ladder.settings.clone(),
            games: 0,
            concurrency: None,
            keeps_replays: true,
            challenger: None,
        };
        self.store_tournament(&new).await.map(drop)
    }

    async fn resume_ladder(&self, ladder: &LadderConfig, stored: &Tournament) -> Result<()> {
        let resumes = ladder.settings.check_resumes(&Settings::of(stored)?, &Withdrawals::new());
        let refusal = format!(
            "the ladder {:?} cannot go on like this (start a new one with --ladder NAME)",
            ladder.name
        );
        resumes.context(refusal).or_usage()?;
        if stored.state == RunState::Finished {
            self.store.set_state(stored.id, RunState::Running).await?;
        }
        for entry in self.store.entries(stored.id).await? {
            if let Ok(entrant) = self.accounts.entrants.named(&entry.bot.name) {
                entrant.versions.lock().insert(entry.bot.version, None);
            }
        }
        Ok(())
    }
}
