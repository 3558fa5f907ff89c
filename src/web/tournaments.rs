//! The tournaments in a store, and what their games add up to.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::response::IntoResponse;
use serde_json::json;

use super::cache::Version;
use super::{ApiError, ApiResult, Shared, response};
use crate::stats::standings::{History, Options, PublicStandings, Standings};
use crate::store::{RunState, Store, Tournament, TournamentId};

pub(super) async fn find(store: &Store, id: i64) -> Result<Tournament, ApiError> {
    let found = store.find_tournament(TournamentId(id)).await?;
    found.ok_or_else(|| ApiError::missing(format!("there is no tournament {id}")))
}

pub(super) async fn with_version(
    store: &Store,
    id: i64,
) -> Result<(Tournament, Version), ApiError> {
    let tournament = find(store, id).await?;
    let entries = store.entries(tournament.id).await?;
    let withdrawn = entries.iter().filter(|entry| entry.withdrawn.is_some()).count();
    let voided = store.voided_games(tournament.id).await?.len();
    let counts = (tournament.played, entries.len(), withdrawn + voided);
    let teams = BuildHasherDefault::<DefaultHasher>::new()
        .hash_one(store.teams(Some(tournament.id)).await?);
    Ok((tournament, Version { counts, teams }))
}

/// `has_no_runner` is whether nothing is playing it.
pub(crate) fn tournament_json(tournament: &Tournament, has_no_runner: bool) -> serde_json::Value {
    let Tournament { id, name, state, played, target, .. } = tournament;
    json!({
        "id": id.0,
        "name": name,
        "state": state.to_string(),
        "stopped": *state == RunState::Running && has_no_runner,
        "played": played,
        "target": target,
    })
}

pub(super) async fn list(State(shared): State<Arc<Shared>>) -> ApiResult {
    let store = &shared.site.store;
    // In this order, one that finishes meanwhile is not taken to have stopped.
    let stopped = store.stopped_tournaments().await?;
    let mut tournaments = store.tournaments().await?;
    let challenges: HashSet<_> = store.challenges().await?.iter().map(|it| it.tournament).collect();
    tournaments.retain(|it| shared.is_private() || !challenges.contains(&it.id));
    let each = tournaments.iter().map(|it| tournament_json(it, stopped.contains(&it.id)));
    let competition = store.competition().await?;
    let site = json!({
        "title": competition.title,
        "announcement": competition.announcement,
        "freeze_at": competition.freeze_at,
        "has_entrants": shared.site.live.is_some() && !shared.is_private(),
    });
    Ok(Json(json!({ "tournaments": each.collect::<Vec<_>>(), "site": site })).into_response())
}

pub(super) async fn standings(State(shared): State<Arc<Shared>>, Path(id): Path<i64>) -> ApiResult {
    let site = shared.site.clone();
    let is_private = shared.is_private();
    let (tournament, version) = with_version(&site.store, id).await?;
    let id = tournament.id;
    let compute = async move {
        let store = &site.store;
        let all = Standings::of(store, &tournament, &site.folder, &Options::default()).await?;
        if is_private {
            return Ok(serde_json::to_vec(&all)?);
        }
        Ok(serde_json::to_vec(&PublicStandings::of(&all, &store.teams(Some(id)).await?))?)
    };
    Ok(response::json(shared.standings.get(id, version, compute).await?))
}

pub(super) async fn history(State(shared): State<Arc<Shared>>, Path(id): Path<i64>) -> ApiResult {
    let store = shared.site.store.clone();
    let (tournament, version) = with_version(&store, id).await?;
    let id = tournament.id;
    let compute = async move { Ok(serde_json::to_vec(&History::of(&store, &tournament).await?)?) };
    Ok(response::json(shared.histories.get(id, version, compute).await?))
}
