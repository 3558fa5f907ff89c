//! A final among the frozen submissions, and the qualifier that its cut may need.

use std::sync::Arc;

use tonic::Status;

use super::competition::entered;
use super::creation::{CheckedTournament, MAX_STAGE};
use super::cut::{GAMES_FOR_CUT, Rating, teams_in_doubt};
use super::{Daemon, check_label, internal, invalid};
use crate::format;
use crate::format::knockout::DEFAULT_GAMES_PER_TABLE;
use crate::report::standings::{Options, Standing, Standings};
use crate::spec::{BotSettings, FormatSettings, Settings};
use crate::store::{EntryId, RunState, TeamStatus, Tournament};
use crate::wire::pb;

/// A team that could be in the final.
struct Candidate {
    bot: BotSettings,
    rating: Rating,
}

impl Daemon {
    pub(super) async fn start_final(
        self: &Arc<Self>,
        request: pb::StartFinalRequest,
    ) -> Result<pb::StartFinalResponse, Status> {
        check_label("a tournament's", &request.name).map_err(invalid)?;
        self.check_name_is_free(&request.name).await?;
        let top = request.top.map_or(usize::MAX, |top| top as usize);
        let qualifier_name = format!("{}-top-{top}", request.name);
        let qualifier = self.store.tournament_named(&qualifier_name).await.map_err(internal)?;
        if let Some(qualifier) = qualifier.as_ref().filter(|it| !it.state.is_over()) {
            return self.qualifying(qualifier);
        }

        let candidates = self.candidates().await?;
        let best = candidates.iter().take(top).map(|it| it.bot.clone()).collect();
        // A request that is wrong is refused before any game is played for it.
        let mut checked = self.checked_final(&request, best)?;
        if let Some(qualifier) = qualifier.filter(|it| it.state == RunState::Finished) {
            let qualified = self.qualified(&candidates, &qualifier, top).await?;
            checked = self.checked_final(&request, qualified)?;
        } else {
            let ratings: Vec<Rating> = candidates.iter().map(|it| it.rating).collect();
            let in_doubt = teams_in_doubt(&ratings, top);
            if !in_doubt.is_empty() {
                let bots = in_doubt.iter().map(|&team| candidates[team].bot.clone()).collect();
                return self.qualifying(&self.start_qualifier(qualifier_name, bots).await?);
            }
        }
        let seeding = checked.settings.bots.iter().map(|bot| bot.name.clone()).collect();
        let tournament = Some(self.status(&self.create_tournament(checked).await?)?);
        Ok(pb::StartFinalResponse { tournament, seeding, is_qualifying: false })
    }

    fn qualifying(&self, qualifier: &Tournament) -> Result<pb::StartFinalResponse, Status> {
        let tournament = Some(self.status(qualifier)?);
        Ok(pb::StartFinalResponse { tournament, seeding: Vec::new(), is_qualifying: true })
    }

    async fn standings(&self, tournament: &Tournament) -> Result<Vec<Standing>, Status> {
        let options = Options::default();
        let standings = Standings::of(&self.store, tournament, &self.config.folder, &options).await;
        Ok(standings.map_err(internal)?.standings)
    }

    /// From the ladder's best down.
    async fn candidates(&self) -> Result<Vec<Candidate>, Status> {
        self.ladder_settings()?;
        let playing = self.settled_submissions().await?;
        if !self.accounts.entrants.competition.lock().is_frozen() {
            return Err(Status::failed_precondition(
                "a final is played with frozen code; run `arbiter admin freeze` first",
            ));
        }
        let ladder = self.hosted_named(self.ladder_name().unwrap_or_default()).await?.tournament;
        let mut rows = self.standings(&ladder).await?;
        // Frozen code is not a team's current version if it connected another one afterwards.
        rows.sort_by(|a, b| b.low.total_cmp(&a.low));
        let mut ranked = Vec::new();
        for entrant in self.accounts.entrants.all() {
            let Some(submission) = playing.get(&entrant.name) else { continue };
            if entrant.team.lock().status != TeamStatus::Active {
                continue;
            }
            if let Some(failure) = self.submissions()?.unbuildable.lock().get(&submission.version) {
                return Err(Status::failed_precondition(format!(
                    "{}'s code was accepted, and cannot be built again. Mend the server, which \
                     keeps trying, or hide the team. The cause: {failure}",
                    entrant.name
                )));
            }
            let rank = rows.iter().position(|row| {
                row.bot == entrant.name && row.version == submission.version && row.games > 0
            });
            let rating = rank.map_or_else(Rating::default, |rank| {
                let Standing { low, high, games, group, .. } = rows[rank];
                Rating { low, high, games, group }
            });
            let bot = entered(&entrant, Some(submission));
            ranked.push((rank.unwrap_or(usize::MAX), Candidate { bot, rating }));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, candidate)| candidate).collect())
    }

    async fn start_qualifier(
        self: &Arc<Self>,
        name: String,
        bots: Vec<BotSettings>,
    ) -> Result<Tournament, Status> {
        check_label("the qualifier's", &name).map_err(invalid)?;
        let ladder = self.ladder_settings()?;
        let teams = bots.len() as u32;
        let at_a_table = teams.min(ladder.seats as u32);
        let games = (GAMES_FOR_CUT * teams).div_ceil(at_a_table).next_multiple_of(teams);
        let settings = Settings {
            format: FormatSettings::RoundRobin,
            bots,
            planned_games: Some(games),
            ..ladder.clone()
        };
        let checked = CheckedTournament {
            name,
            settings,
            games,
            concurrency: None,
            keeps_replays: true,
            challenger: None,
        };
        self.create_tournament(checked).await
    }

    /// The teams that the ladder put through, and after them the qualifier's best.
    async fn qualified(
        &self,
        candidates: &[Candidate],
        qualifier: &Tournament,
        top: usize,
    ) -> Result<Vec<BotSettings>, Status> {
        let rows = self.standings(qualifier).await?;
        let mut through = Vec::new();
        for (place, Candidate { bot, rating }) in candidates.iter().enumerate() {
            let row = rows.iter().find(|row| row.bot == bot.name);
            if row.map_or(rating.games == 0, |row| row.version != bot.id().version) {
                return Err(Status::failed_precondition(format!(
                    "{}'s frozen code did not play in {}; use another --name",
                    bot.name, qualifier.name
                )));
            }
            if row.is_none() && place < top {
                through.push(bot.clone());
            }
        }
        for row in &rows {
            let candidate = candidates.iter().find(|it| it.bot.name == row.bot);
            through.extend(candidate.map(|it| it.bot.clone()));
        }
        through.truncate(top);
        Ok(through)
    }

    /// `bots` are in the order of their seeds.
    fn checked_final(
        &self,
        request: &pb::StartFinalRequest,
        bots: Vec<BotSettings>,
    ) -> Result<CheckedTournament, Status> {
        let teams = bots.len();
        if teams < 2 {
            return Err(Status::failed_precondition(
                "a final needs two teams with a submission that passed",
            ));
        }
        let mut settings = Settings {
            format: FormatSettings::RoundRobin,
            bots,
            ..self.ladder_settings()?.clone()
        };
        let (games, max_games) = match request.format() {
            pb::TournamentFormat::RoundRobin => {
                (request.games.unwrap_or(format::of(&settings).policy().default_games), MAX_STAGE)
            }
            pb::TournamentFormat::Knockout => {
                let games_per_table = request.games.unwrap_or(DEFAULT_GAMES_PER_TABLE);
                let seeding = EntryId::all(teams).collect();
                settings.format = FormatSettings::Knockout { games_per_table, seeding };
                (games_per_table, MAX_STAGE / teams)
            }
            _ => return Err(Status::invalid_argument("a final is a round robin or a knockout")),
        };
        if !(1..=max_games).contains(&(games as usize)) {
            return Err(Status::invalid_argument(format!(
                "this final can have 1 to {max_games} games"
            )));
        }
        settings.planned_games = Some(games);
        let name = request.name.clone();
        Ok(CheckedTournament {
            name,
            settings,
            games,
            concurrency: None,
            keeps_replays: true,
            challenger: None,
        })
    }
}
