//! The JSON routes of an entrant's page, which `submit` and `mine` use too.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use tonic::{Code as GrpcCode, Status};

use super::competition::MAX_CHALLENGE_GAMES;
use super::entrants::Entrant;
use super::own_games::OwnGames;
use super::{Daemon, SMALL_MESSAGE_BYTES, internal};
use crate::game::HouseBot;
use crate::game::SharedReplay;
use crate::spec::Code;
use crate::spec::starters::Language;
use crate::store::HostedKind;
use crate::token;
use crate::web::{self, Hosts, PointOfView};
use crate::wire::pb;

const SUBMISSIONS_LISTED: u32 = 50;
const CHALLENGES_LISTED: usize = 10;

type Caller = Extension<Arc<Entrant>>;
type Own = State<Arc<OwnGames>>;
type ApiResult<T = Json<Value>> = Result<T, Refusal>;

/// In gRPC's form, as the checks of tokens give theirs. [`for_browsers`] turns both into JSON.
struct Refusal(Status);

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self(internal(error))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        self.0.into_http()
    }
}

pub(super) fn for_browsers(routes: Router) -> Router {
    let as_json = async |response: Response| {
        let Some(status) = Status::from_header_map(response.headers()) else { return response };
        let code = match status.code() {
            GrpcCode::InvalidArgument => StatusCode::BAD_REQUEST,
            GrpcCode::Unauthenticated => StatusCode::UNAUTHORIZED,
            GrpcCode::PermissionDenied => StatusCode::FORBIDDEN,
            GrpcCode::NotFound => StatusCode::NOT_FOUND,
            GrpcCode::AlreadyExists | GrpcCode::FailedPrecondition => StatusCode::CONFLICT,
            GrpcCode::OutOfRange => StatusCode::PAYLOAD_TOO_LARGE,
            GrpcCode::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
            GrpcCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (code, Json(json!({ "error": status.message() }))).into_response()
    };
    let routes = routes.route_layer(axum::middleware::map_response(as_json));
    web::guarded(routes.route_layer(DefaultBodyLimit::max(SMALL_MESSAGE_BYTES)), Hosts::Any)
}

/// Those that need an entrant's token.
pub(super) fn own_routes(own: Arc<OwnGames>) -> Router {
    Router::new()
        .route("/api/v1/me", get(overview))
        .route("/api/v1/me/submissions", post(submit))
        .route("/api/v1/me/submissions/{id}", get(submission))
        .route("/api/v1/me/challenges", post(challenge))
        .route("/api/v1/me/tournaments/{name}/games", get(games))
        .route("/api/v1/me/tournaments/{name}/games/{number}", get(timeline))
        .route("/api/v1/me/tournaments/{name}/games/{number}/log", get(log))
        .with_state(own)
}

pub(super) fn open_routes(daemon: Arc<Daemon>) -> Router {
    Router::new()
        .route("/api/v1/sign-up", post(sign_up))
        .route("/api/v1/starters/{file}", get(starter))
        .with_state(daemon)
}

async fn overview(State(own): Own, Extension(entrant): Caller) -> ApiResult {
    let daemon = &own.daemon;
    let store = &daemon.store;
    let challenges = store.challenges().await?;
    let own_challenges = challenges.iter().rev().filter(|it| it.entrant == entrant.name);
    let by_rivals = challenges.iter().rev().filter(|it| it.opponent == entrant.name);
    let latest = own_challenges.take(CHALLENGES_LISTED).chain(by_rivals.take(CHALLENGES_LISTED));
    let listed: Vec<_> = latest.map(|it| it.tournament).collect();
    let kinds = store.hosted_kinds(None).await?;
    let mut tournaments = Vec::new();
    for tournament in store.tournaments().await? {
        let is_organised = kinds.get(&tournament.id) == Some(&HostedKind::Organised);
        if is_organised || listed.contains(&tournament.id) {
            tournaments.push(web::tournament_json(&tournament, false));
        }
    }
    let teams = store.teams(None).await?;
    let rivals = daemon
        .opponents(&entrant)
        .into_iter()
        .map(|it| [it.name.clone(), teams.label(&it.name, true).into()]);
    let house = HouseBot::quick().map(|kind| [format!("house:{kind}"), format!("house:{kind}")]);
    let submissions = store.submissions(&entrant.name, SUBMISSIONS_LISTED).await?;
    let playing = daemon.playing_submissions().await?.remove(&entrant.name);
    let refusal = daemon.check_may_submit(&entrant).await.err();
    Ok(Json(json!({
        "name": entrant.name,
        "display_name": teams.label(&entrant.name, false),
        "status": teams.status(&entrant.name),
        "connected": entrant.link.status().is_connected,
        "playing": playing.map(|it| it.id),
        "submissions": submissions,
        "cannot_submit": refusal.as_ref().map(Status::message),
        "max_upload_bytes": Code::MAX_ARCHIVE_BYTES,
        "ladder": daemon.ladder_name(),
        "tournaments": tournaments,
        "opponents": rivals.chain(house).collect::<Vec<_>>(),
        "max_challenge_games": MAX_CHALLENGE_GAMES,
        "starters": Language::iter().map(<&str>::from).collect::<Vec<_>>(),
    })))
}

async fn submit(State(own): Own, Extension(entrant): Caller, body: Body) -> ApiResult {
    let id = own.daemon.submit(&entrant, body).await?;
    submission(State(own), Extension(entrant), Path(id)).await
}

async fn submission(State(own): Own, Extension(entrant): Caller, Path(id): Path<i64>) -> ApiResult {
    let store = &own.daemon.store;
    let found = store.submission(&entrant.name, id).await?;
    let (submission, log) =
        found.ok_or_else(|| Status::not_found(format!("this team has no submission {id}")))?;
    let ahead = store.queued_submissions().await?.iter().filter(|other| other.id < id).count();
    let playing = own.daemon.playing_submissions().await?.remove(&entrant.name).map(|it| it.id);
    Ok(Json(json!({ "submission": submission, "log": log, "ahead": ahead, "playing": playing })))
}

#[derive(Deserialize)]
struct ChallengeRequest {
    opponent: String,
    games: u32,
}

async fn challenge(
    State(own): Own,
    Extension(entrant): Caller,
    Json(request): Json<ChallengeRequest>,
) -> ApiResult {
    // On a task of its own, so that a caller who hangs up is still counted against the quota.
    let starting =
        async move { own.daemon.challenge(&entrant, &request.opponent, request.games).await };
    let tournament = tokio::spawn(starting).await.map_err(internal)??;
    Ok(Json(web::tournament_json(&tournament, false)))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GamesQuery {
    before: u32,
    faults: bool,
}

async fn games(
    State(own): Own,
    Extension(entrant): Caller,
    Path(tournament): Path<String>,
    Query(query): Query<GamesQuery>,
) -> ApiResult {
    let request =
        pb::ListGamesRequest { tournament, before: query.before, faults_only: query.faults };
    let page = own.games(&entrant, &request).await?;
    let teams = own.daemon.store.teams(None).await?;
    let games = page.games.into_iter().map(|mut game| {
        game.names =
            game.names.iter().map(|name| teams.label(name, *name != entrant.name).into()).collect();
        own_game_json(game)
    });
    Ok(Json(
        json!({ "games": games.collect::<Vec<_>>(), "next": (page.next_before > 0).then_some(page.next_before) }),
    ))
}

pub(crate) fn own_game_json(game: pb::OwnGame) -> Value {
    let pb::OwnGame { number, version, seat, place, names, fault, has_replay } = game;
    let word = |fault: &pb::Fault| {
        fault.kind().as_str_name().trim_start_matches("FAULT_KIND_").to_lowercase()
    };
    let (kind, detail) = fault.map(|fault| (word(&fault), fault.detail)).unzip();
    json!({
        "id": number, "version": version, "seat": seat, "place": place, "bots": names,
        "fault": kind, "fault_detail": detail, "has_replay": has_replay,
    })
}

async fn timeline(
    State(own): Own,
    Extension(entrant): Caller,
    Path((tournament, number)): Path<(String, u32)>,
    Query(view): Query<PointOfView>,
) -> ApiResult<Response> {
    let teams = own.daemon.store.teams(None).await?;
    let convert = |mut replay: SharedReplay| {
        replay.rename(|name| teams.label(name, true).into());
        Ok(replay.timeline(view.seat).map(|timeline| timeline.to_json()))
    };
    let json = own.replay(&entrant, &tournament, number, convert).await?.map_err(super::invalid)?;
    Ok(([(CONTENT_TYPE, "application/json")], json).into_response())
}

async fn log(
    State(own): Own,
    Extension(entrant): Caller,
    Path((tournament, number)): Path<(String, u32)>,
) -> ApiResult {
    Ok(Json(json!({ "log": own.log(&entrant, &tournament, number).await? })))
}

#[derive(Deserialize)]
struct SignUpRequest {
    code: String,
    name: String,
}

async fn sign_up(
    State(daemon): State<Arc<Daemon>>,
    Json(request): Json<SignUpRequest>,
) -> ApiResult {
    let competition = daemon.accounts.entrants.competition.lock().clone();
    if competition.invitation_hash != Some(token::hash(request.code.trim()))
        || competition.is_frozen()
    {
        return Err(Status::permission_denied("the invitation is wrong, or no longer open").into());
    }
    let signing_up = async move { daemon.accounts.sign_up(request.name.trim()).await };
    let team = tokio::spawn(signing_up).await.map_err(internal)??;
    Ok(Json(json!({ "name": team.name, "token": team.token })))
}

async fn starter(Path(file): Path<String>) -> ApiResult<Response> {
    // Anyone may ask, so each is packed once.
    static ARCHIVES: std::sync::LazyLock<Vec<(String, Vec<u8>)>> = std::sync::LazyLock::new(|| {
        let pack = |language: Language| {
            let files = language
                .files()
                .into_iter()
                .map(|(path, contents)| (path.to_string_lossy().into(), contents.into()));
            Some((format!("{language}.zip"), files.collect::<Code>().to_zip("mybot/").ok()?))
        };
        Language::iter().filter_map(pack).collect()
    });
    let found = tokio::task::block_in_place(|| ARCHIVES.iter().find(|(name, _)| *name == file));
    let (_, archive) = found.ok_or_else(|| Status::not_found("there is no such starter"))?;
    Ok(([(CONTENT_TYPE, "application/zip")], archive.as_slice()).into_response())
}
