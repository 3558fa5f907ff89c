//! What the organiser sets while it runs: the site's texts, the freeze and the invitation.

use jiff::Timestamp;

use super::{Competition, Refusal};
use crate::store::CompetitionSettings;
use crate::token;

const MAX_TITLE_CHARS: usize = 200;
const MAX_ANNOUNCEMENT_CHARS: usize = 4000;

/// What is `None` stays as it is.
pub(crate) struct SettingsChange {
    pub title: Option<String>,
    pub announcement: Option<String>,
    pub freeze: Option<Freeze>,
    /// Whether to make a new invitation, or to end signing up.
    pub invite: Option<bool>,
}

pub(crate) enum Freeze {
    Never,
    Now,
    At(Timestamp),
}

fn within(text: String, what: &str, limit: usize) -> Result<String, Refusal> {
    if text.chars().count() > limit {
        refuse!(Invalid, "the {what} is at most {limit} characters");
    }
    Ok(text)
}

impl Competition {
    pub(super) fn settings(&self) -> CompetitionSettings {
        self.settings.lock().clone()
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.settings.lock().frozen_since().is_some()
    }

    /// Returns them as they are now, and the new invitation if one was asked for.
    pub(crate) async fn change_settings(
        &self,
        change: SettingsChange,
    ) -> Result<(CompetitionSettings, Option<String>), Refusal> {
        let _changing = self.changing.lock().await;
        let mut settings = self.settings();
        if let Some(title) = change.title {
            settings.title = within(title, "title", MAX_TITLE_CHARS)?;
        }
        if let Some(text) = change.announcement {
            settings.announcement = within(text, "announcement", MAX_ANNOUNCEMENT_CHARS)?;
        }
        if let Some(freeze) = change.freeze {
            self.submissions()?;
            settings.freeze_at = match freeze {
                Freeze::Never => None,
                Freeze::Now => Some(Timestamp::now()),
                Freeze::At(time) => Some(time),
            };
        }
        let invitation = (change.invite == Some(true)).then(|| token::generate()[..16].to_owned());
        if change.invite.is_some() {
            settings.invitation_hash = invitation.as_deref().map(token::hash);
        }
        self.store.set_competition(&settings).await?;
        *self.settings.lock() = settings.clone();
        self.wake_builder();
        Ok((settings, invitation))
    }
}
