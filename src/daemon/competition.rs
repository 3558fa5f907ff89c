//! A competition's course: its site and freeze, and entrants' challenges.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use tonic::Status;

use super::creation::CheckedTournament;
use super::entrants::Entrant;
use super::submissions::DAY;
use super::{Daemon, internal, invalid};
use crate::game::HouseBot;
use crate::spec::{BotKind, BotSettings, FormatSettings, Settings};
use crate::store::{Submission, TeamStatus, Tournament};
use crate::token;
use crate::wire::pb;

const MAX_TITLE_CHARS: usize = 200;
const MAX_ANNOUNCEMENT_CHARS: usize = 4000;
pub(super) const MAX_CHALLENGE_GAMES: u32 = 20;
const CHALLENGE_GAMES_PER_DAY: u32 = 100;
/// Both teams keep their logs of this many of a challenger's latest challenges.
const CHALLENGES_WITH_LOGS: usize = 5;

fn within(text: String, what: &str, limit: usize) -> Result<String, Status> {
    if text.chars().count() > limit {
        return Err(Status::invalid_argument(format!("the {what} is at most {limit} characters")));
    }
    Ok(text)
}

/// The entrant as a tournament has it: its submission if it has one, and else its connection.
pub(super) fn entered(entrant: &Entrant, submission: Option<&Submission>) -> BotSettings {
    let kind =
        submission.map_or(BotKind::Remote, |it| BotKind::Hosted { version: it.version.clone() });
    BotSettings { owner: entrant.owner(), ..BotSettings::new(entrant.name.clone(), kind) }
}

impl Daemon {
    /// By entrant. There are none unless the daemon runs submissions.
    pub(super) async fn playing_submissions(&self) -> Result<BTreeMap<String, Submission>> {
        let freeze_at = self.accounts.entrants.competition.lock().freeze_at;
        let playing = self.store.playing_submissions(freeze_at).await?.into_iter();
        Ok(playing
            .filter(|_| self.submissions.is_some())
            .map(|it| (it.entrant.clone(), it))
            .collect())
    }

    /// The same, for teams that are not disqualified, once no verdict could change them.
    pub(super) async fn settled_submissions(&self) -> Result<BTreeMap<String, Submission>, Status> {
        self.submissions()?;
        let competition = self.accounts.entrants.competition.lock().clone();
        // In this order, one that passes in between is in both lists and not in neither.
        let queued = self.store.queued_submissions().await.map_err(internal)?;
        let mut playing = self.playing_submissions().await.map_err(internal)?;
        let teams = self.store.teams(None).await.map_err(internal)?;
        playing.retain(|name, _| teams.status(name) != TeamStatus::Disqualified);
        let awaited: BTreeSet<&str> = queued
            .iter()
            .filter(|it| competition.freeze_at.is_some_and(|time| it.submitted_at < time))
            .filter(|it| teams.status(&it.entrant) != TeamStatus::Disqualified)
            .filter(|it| playing.get(&it.entrant).is_none_or(|current| current.id < it.id))
            .map(|it| it.entrant.as_str())
            .collect();
        if competition.is_frozen() && !awaited.is_empty() {
            return Err(Status::failed_precondition(format!(
                "submissions from before the freeze are still being built, for {}; try again when \
                 they are done",
                Vec::from_iter(awaited).join(", ")
            )));
        }
        Ok(playing)
    }

    pub(super) async fn update_competition(
        &self,
        change: pb::UpdateCompetitionRequest,
    ) -> Result<pb::UpdateCompetitionResponse, Status> {
        let _changing = self.accounts.changing.lock().await;
        let mut competition = self.accounts.entrants.competition.lock().clone();
        if let Some(title) = change.title {
            competition.title = within(title, "title", MAX_TITLE_CHARS)?;
        }
        if let Some(text) = change.announcement {
            competition.announcement = within(text, "announcement", MAX_ANNOUNCEMENT_CHARS)?;
        }
        if let Some(time) = change.freeze_at {
            self.submissions()?;
            competition.freeze_at = match time.as_str() {
                "" => None,
                "now" => Some(Timestamp::now()),
                time => Some(time.parse().map_err(invalid)?),
            };
        }
        let invitation = (change.invite == Some(true)).then(|| token::generate()[..16].to_owned());
        if change.invite.is_some() {
            competition.invitation_hash = invitation.as_deref().map(token::hash);
        }
        self.store.set_competition(&competition).await.map_err(internal)?;
        *self.accounts.entrants.competition.lock() = competition.clone();
        self.submissions.iter().for_each(|submissions| submissions.changed.notify_one());
        Ok(pb::UpdateCompetitionResponse {
            title: competition.title,
            announcement: competition.announcement,
            freeze_at: competition.freeze_at.map(|time| format!("{time:.0}")).unwrap_or_default(),
            invitation: invitation.unwrap_or_default(),
        })
    }

    pub(super) fn ladder_settings(&self) -> Result<&Settings, Status> {
        let ladder = self.config.ladder.as_ref();
        let refusal =
            || Status::failed_precondition("this takes the ladder's rules, and there is no ladder");
        ladder.map(|ladder| &ladder.settings).ok_or_else(refusal)
    }

    /// Starts unrated games against a team's submission or a house bot. Strategists fill the table.
    pub(super) async fn challenge(
        self: &Arc<Self>,
        entrant: &Entrant,
        opponent: &str,
        games: u32,
    ) -> Result<Tournament, Status> {
        let ladder_settings = self.ladder_settings()?;
        if !(1..=MAX_CHALLENGE_GAMES).contains(&games) {
            return Err(Status::invalid_argument(format!(
                "a challenge has 1 to {MAX_CHALLENGE_GAMES} games"
            )));
        }
        if entrant.team.lock().status == TeamStatus::Disqualified {
            return Err(Status::permission_denied("this team is disqualified"));
        }
        let playing = self.playing_submissions().await.map_err(internal)?;
        if !playing.contains_key(&entrant.name) && !entrant.link.status().is_connected {
            return Err(Status::failed_precondition(
                "this team has no bot to play; submit one, or connect one",
            ));
        }
        let mut bots = vec![
            entered(entrant, playing.get(&entrant.name)),
            self.opponent(entrant, opponent, &playing)?,
        ];
        let filler = |seat| {
            BotSettings::new(
                format!("house:{} {seat}", HouseBot::USUAL),
                BotKind::House(HouseBot::USUAL),
            )
        };
        bots.extend((3..=ladder_settings.seats).map(filler));

        let _changing = self.accounts.changing.lock().await;
        let number = self.check_challenge_quota(entrant, games).await? + 1;
        let settings = Settings {
            format: FormatSettings::RoundRobin,
            bots,
            planned_games: Some(games),
            ..ladder_settings.clone()
        };
        let name = format!("challenge-{number}-{}", &token::generate()[..4]);
        let checked = CheckedTournament {
            name,
            settings,
            games,
            concurrency: Some(1),
            keeps_replays: true,
            challenger: Some(entrant.name.clone()),
        };
        let tournament = self.create_tournament(checked).await?;
        self.remove_old_challenge_logs(entrant).await.map_err(internal)?;
        Ok(tournament)
    }

    /// A team's challenges take the place only of its own earlier ones.
    async fn remove_old_challenge_logs(&self, challenger: &Entrant) -> Result<()> {
        let Some(submissions) = &self.submissions else { return Ok(()) };
        let all = self.store.challenges().await?;
        let mut own = all.iter().rev().filter(|it| it.entrant == challenger.name);
        if let Some(old) = own.nth(CHALLENGES_WITH_LOGS) {
            submissions.hosted.remove_logs(&old.entrant, old.tournament);
            submissions.hosted.remove_logs(&old.opponent, old.tournament);
        }
        Ok(())
    }

    /// Those whom the entrant may challenge, besides house bots.
    pub(super) fn opponents(&self, entrant: &Entrant) -> Vec<Arc<Entrant>> {
        let mut others = self.accounts.entrants.all();
        others.retain(|it| {
            it.name != entrant.name
                && it.hosted.lock().is_some()
                && it.team.lock().status == TeamStatus::Active
        });
        others
    }

    fn opponent(
        &self,
        entrant: &Entrant,
        name: &str,
        playing: &BTreeMap<String, Submission>,
    ) -> Result<BotSettings, Status> {
        if let Some(kind) = HouseBot::quick().find(|kind| name == format!("house:{kind}")) {
            return Ok(BotSettings::new(name.to_owned(), BotKind::House(kind)));
        }
        let is_named = |it: &&Arc<Entrant>| {
            it.name.eq_ignore_ascii_case(name) || it.team.lock().display_name == name
        };
        let opponents = self.opponents(entrant);
        let found = opponents
            .iter()
            .find(is_named)
            .and_then(|it| Some(entered(it, Some(playing.get(&it.name)?))));
        found.ok_or_else(|| Status::not_found(format!("{name:?} is neither another team with a submission nor a house bot such as house:strategist")))
    }

    /// Returns how many challenges there have been, by anyone.
    async fn check_challenge_quota(&self, entrant: &Entrant, games: u32) -> Result<usize, Status> {
        let all = self.store.challenges().await.map_err(internal)?;
        let own: Vec<_> = all.iter().filter(|it| it.entrant == entrant.name).collect();
        if let Some(last) = own.last() {
            let last = self.store.find_tournament(last.tournament).await.map_err(internal)?;
            if let Some(last) = last.filter(|last| !last.state.is_over()) {
                return Err(Status::resource_exhausted(format!(
                    "this team's {} is still being played",
                    last.name
                )));
            }
        }
        let today = own.iter().filter(|it| it.created_at + DAY > Timestamp::now());
        let left = CHALLENGE_GAMES_PER_DAY.saturating_sub(today.map(|it| it.games).sum());
        if games > left {
            let cause = format!(
                "a team may ask for {CHALLENGE_GAMES_PER_DAY} games a day, and this one has {left} left"
            );
            return Err(Status::resource_exhausted(cause));
        }
        Ok(all.len())
    }
}
