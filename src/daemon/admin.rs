//! The admin service. Only the organiser gets this far.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use tonic::{Request, Response, Status};

use super::{Daemon, backup, internal};
use crate::store::{RunState, Submission};
use crate::token;
use crate::wire::pb;
use crate::wire::pb::admin_service_server::AdminService;

const SUBMISSIONS_LISTED: u32 = 1000;

impl From<Submission> for pb::Submission {
    fn from(Submission { id, entrant, version, submitted_at, state, reason }: Submission) -> Self {
        Self {
            id,
            entrant,
            version,
            submitted_at: format!("{submitted_at:.0}"),
            state: state.to_string(),
            reason,
        }
    }
}

type RpcResult<T> = Result<Response<T>, Status>;

pub(super) struct Admin(pub Arc<Daemon>);

#[tonic::async_trait]
impl AdminService for Admin {
    async fn add_entrant(
        &self,
        request: Request<pb::AddEntrantRequest>,
    ) -> RpcResult<pb::AddEntrantResponse> {
        let pb::AddEntrantRequest { name, owner } = request.into_inner();
        Ok(pb::AddEntrantResponse { token: self.0.accounts.add(name, owner).await? }.into())
    }

    async fn replace_token(
        &self,
        request: Request<pb::ReplaceTokenRequest>,
    ) -> RpcResult<pb::ReplaceTokenResponse> {
        let token = token::generate();
        self.0.accounts.set_token(&request.get_ref().name, Some(&token)).await?;
        Ok(pb::ReplaceTokenResponse { token }.into())
    }

    async fn revoke_token(
        &self,
        request: Request<pb::RevokeTokenRequest>,
    ) -> RpcResult<pb::RevokeTokenResponse> {
        self.0.accounts.set_token(&request.get_ref().name, None).await?;
        Ok(pb::RevokeTokenResponse {}.into())
    }

    async fn list_entrants(
        &self,
        _: Request<pb::ListEntrantsRequest>,
    ) -> RpcResult<pb::ListEntrantsResponse> {
        let entrants = self.0.accounts.all().into_iter().map(|account| {
            let entrant = &account.entrant;
            let status = entrant.link.status();
            let team = entrant.team.lock().clone();
            pb::EntrantStatus {
                name: entrant.name.clone(),
                owner: entrant.owner(),
                revoked: account.is_revoked(),
                connected: status.is_connected,
                version: status.version,
                games: status.games as u32,
                display_name: team.display_name,
                status: team.status.to_string(),
                submission: entrant
                    .hosted
                    .lock()
                    .as_ref()
                    .map(|bot| bot.version.clone())
                    .unwrap_or_default(),
            }
        });
        Ok(pb::ListEntrantsResponse { entrants: entrants.collect() }.into())
    }

    async fn create_tournament(
        &self,
        request: Request<pb::CreateTournamentRequest>,
    ) -> RpcResult<pb::CreateTournamentResponse> {
        let checked = self.0.check_request(request.into_inner()).await?;
        let tournament = self.0.create_tournament(checked).await?;
        Ok(pb::CreateTournamentResponse { tournament: Some(self.0.status(&tournament)?) }.into())
    }

    async fn list_tournaments(
        &self,
        _: Request<pb::ListTournamentsRequest>,
    ) -> RpcResult<pb::ListTournamentsResponse> {
        let mut hosted = self.0.store.hosted().await.map_err(internal)?;
        let challenges = self.0.store.challenges().await.map_err(internal)?;
        let challenges: HashSet<_> =
            challenges.iter().map(|challenge| challenge.tournament).collect();
        hosted
            .retain(|it| !it.tournament.state.is_over() || !challenges.contains(&it.tournament.id));
        let tournaments = hosted.iter().map(|hosted| self.0.status(&hosted.tournament));
        Ok(pb::ListTournamentsResponse { tournaments: tournaments.collect::<Result<_, _>>()? }
            .into())
    }

    async fn set_tournament_state(
        &self,
        request: Request<pb::SetTournamentStateRequest>,
    ) -> RpcResult<pb::SetTournamentStateResponse> {
        let state = match request.get_ref().state() {
            pb::TournamentState::Running => RunState::Running,
            pb::TournamentState::Paused => RunState::Paused,
            pb::TournamentState::Cancelled => RunState::Cancelled,
            _ => return Err(Status::invalid_argument("the state is running, paused or cancelled")),
        };
        let tournament = self.0.set_state(&request.get_ref().name, state).await?;
        Ok(pb::SetTournamentStateResponse { tournament: Some(self.0.status(&tournament)?) }.into())
    }

    async fn import_entrants(
        &self,
        request: Request<pb::ImportEntrantsRequest>,
    ) -> RpcResult<pb::ImportEntrantsResponse> {
        let entrants = self.0.accounts.import(request.into_inner().teams).await?;
        Ok(pb::ImportEntrantsResponse { entrants }.into())
    }

    async fn update_entrant(
        &self,
        request: Request<pb::UpdateEntrantRequest>,
    ) -> RpcResult<pb::UpdateEntrantResponse> {
        self.0.accounts.update_team(request.into_inner()).await?;
        self.0.restart_without_disqualified().await.map_err(internal)?;
        self.0.submissions.iter().for_each(|submissions| submissions.changed.notify_one());
        Ok(pb::UpdateEntrantResponse {}.into())
    }

    async fn update_competition(
        &self,
        request: Request<pb::UpdateCompetitionRequest>,
    ) -> RpcResult<pb::UpdateCompetitionResponse> {
        self.0.update_competition(request.into_inner()).await.map(Response::new)
    }

    async fn list_submissions(
        &self,
        request: Request<pb::ListSubmissionsRequest>,
    ) -> RpcResult<pb::ListSubmissionsResponse> {
        let name = match request.get_ref().name.as_str() {
            "" => String::new(),
            name => self.0.accounts.named(name)?.entrant.name.clone(),
        };
        let store = &self.0.store;
        let submissions = store.submissions(&name, SUBMISSIONS_LISTED).await.map_err(internal)?;
        let newest = store
            .submission(&name, submissions.first().map_or(0, |it| it.id))
            .await
            .map_err(internal)?;
        let log = newest.map(|(_, log)| log).unwrap_or_default();
        Ok(pb::ListSubmissionsResponse {
            submissions: submissions.into_iter().map(Into::into).collect(),
            log,
        }
        .into())
    }

    async fn rebuild_submission(
        &self,
        request: Request<pb::RebuildSubmissionRequest>,
    ) -> RpcResult<pb::RebuildSubmissionResponse> {
        let id = request.get_ref().id;
        let submissions = self.0.submissions()?;
        let Some(queued) = self.0.store.requeue_submission(id).await.map_err(internal)? else {
            let cause = format!("there is no submission {id} that failed its build or its check");
            return Err(Status::not_found(cause));
        };
        submissions.changed.notify_one();
        Ok(pb::RebuildSubmissionResponse { submission: Some(queued.into()) }.into())
    }

    type ExportCodeStream = BoxStream<'static, Result<pb::ExportCodeResponse, Status>>;

    async fn export_code(
        &self,
        _: Request<pb::ExportCodeRequest>,
    ) -> RpcResult<Self::ExportCodeStream> {
        let submissions = self.0.submissions()?;
        let playing = self.0.settled_submissions().await?.into_values();
        let located: Vec<_> = playing.map(|it| (submissions.archive(&it.version), it)).collect();
        let each = futures_util::stream::iter(located).then(async |(path, submission)| {
            let archive = tokio::fs::read(path).await.map_err(internal)?;
            Ok(pb::ExportCodeResponse { submission: Some(submission.into()), archive })
        });
        Ok(Response::new(each.boxed()))
    }

    async fn start_final(
        &self,
        request: Request<pb::StartFinalRequest>,
    ) -> RpcResult<pb::StartFinalResponse> {
        self.0.start_final(request.into_inner()).await.map(Response::new)
    }

    type BackUpStream = backup::Parts;

    async fn back_up(&self, request: Request<pb::BackUpRequest>) -> RpcResult<backup::Parts> {
        backup::start(self.0.clone(), request.get_ref().with_files).map(Response::new)
    }
}
