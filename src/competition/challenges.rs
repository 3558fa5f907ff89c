//! Challenges: unrated games that a team asks for, which only the two teams may see.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use super::submissions::DAY;
use super::{Account, Competition, Refusal};
use crate::game::HouseBot;
use crate::spec::{BotKind, BotSettings};
use crate::store::{Challenge, Submission, TeamStatus, Tournament};
use crate::token;

pub(crate) const MAX_CHALLENGE_GAMES: u32 = 20;
const GAMES_PER_DAY: u32 = 100;
/// Both teams keep their logs of this many of a challenger's latest challenges.
const WITH_LOGS: usize = 5;
/// A team is shown this many of its own, and as many against it.
const LISTED: usize = 10;

impl Competition {
    /// Starts unrated games against a team's submission or a house bot. Strategists fill the table.
    pub(crate) async fn challenge(
        self: &Arc<Self>,
        account: &Account,
        opponent: &str,
        games: u32,
    ) -> Result<Tournament, Refusal> {
        let ladder = self.ladder()?;
        if !(1..=MAX_CHALLENGE_GAMES).contains(&games) {
            refuse!(Invalid, "a challenge has 1 to {MAX_CHALLENGE_GAMES} games");
        }
        account.check_not_disqualified()?;
        let playing = self.playing_submissions().await?;
        let submission = playing.get(&account.name);
        if submission.is_none() && !account.link.status().is_connected {
            refuse!(Conflict, "this team has no bot to play; submit one, or connect one");
        }
        let mut bots =
            vec![account.entered(submission), self.opponent(account, opponent, &playing)?];
        for seat in 3..=ladder.settings.seats {
            let name = format!("house:{} {seat}", HouseBot::USUAL);
            bots.push(BotSettings::new(name, BotKind::House(HouseBot::USUAL)));
        }

        let _changing = self.changing.lock().await;
        let mut earlier = self.store.challenges().await?;
        let name = format!("challenge-{}-{}", earlier.len() + 1, &token::generate()[..4]);
        earlier.retain(|it| it.entrant == account.name);
        self.check_quota(&earlier, games).await?;
        let mut draft = ladder.round_robin(name, bots, games);
        draft.concurrency = Some(1);
        draft.challenger = Some(account.name.clone());
        let tournament = self.start_tournament(draft).await?;
        // A team's challenges take the place only of its own earlier ones.
        if let Some(hosted) = self.hosted_bots()
            && let Some(old) = earlier.iter().nth_back(WITH_LOGS - 1)
        {
            hosted.remove_logs(&old.entrant, old.tournament);
            hosted.remove_logs(&old.opponent, old.tournament);
        }
        Ok(tournament)
    }

    /// Those whom the team may challenge, besides house bots.
    pub(crate) fn rivals(&self, account: &Account) -> Vec<Arc<Account>> {
        let mut others = self.accounts.all();
        others.retain(|it| it.name != account.name && it.status() == TeamStatus::Active);
        others.retain(|it| it.hosted.lock().is_some());
        others
    }

    fn opponent(
        &self,
        account: &Account,
        name: &str,
        playing: &BTreeMap<String, Submission>,
    ) -> Result<BotSettings, Refusal> {
        if let Some(kind) = HouseBot::quick().find(|kind| name == format!("house:{kind}")) {
            return Ok(BotSettings::new(name.to_owned(), BotKind::House(kind)));
        }
        let mut rivals = self.rivals(account);
        rivals
            .retain(|it| it.name.eq_ignore_ascii_case(name) || it.team.lock().display_name == name);
        if let Some(rival) = rivals.first()
            && let Some(submission) = playing.get(&rival.name)
        {
            return Ok(rival.entered(Some(submission)));
        }
        refuse!(
            NotFound,
            "{name:?} is neither another team with a submission nor a house bot such as \
             house:strategist"
        )
    }

    /// `earlier` are the team's own, oldest first.
    async fn check_quota(&self, earlier: &[Challenge], games: u32) -> Result<(), Refusal> {
        if let Some(last) = earlier.last()
            && let Some(last) = self.store.find_tournament(last.tournament).await?
            && !last.state.is_over()
        {
            refuse!(OverQuota, "this team's {} is still being played", last.name);
        }
        let today = earlier.iter().filter(|it| it.created_at + DAY > Timestamp::now());
        let left = GAMES_PER_DAY.saturating_sub(today.map(|it| it.games).sum());
        if games > left {
            refuse!(
                OverQuota,
                "a team may ask for {GAMES_PER_DAY} games a day, and this one has {left} left"
            );
        }
        Ok(())
    }

    /// The organiser's, and the latest challenges by and against the team. Oldest first.
    pub(crate) async fn tournaments_for(&self, account: &Account) -> Result<Vec<Tournament>> {
        let challenges = self.store.challenges().await?;
        let own = challenges.iter().rev().filter(|it| it.entrant == account.name).take(LISTED);
        let against = challenges.iter().rev().filter(|it| it.opponent == account.name).take(LISTED);
        let listed: Vec<_> = own.chain(against).map(|it| it.tournament).collect();
        let mut all = self.store.served().await?;
        all.retain(|it| !it.is_challenge || listed.contains(&it.tournament.id));
        Ok(all.into_iter().map(|it| it.tournament).collect())
    }
}
