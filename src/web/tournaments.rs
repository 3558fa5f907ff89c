//! The tournaments in a store, and what their games add up to.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::response::IntoResponse;
use serde_json::json;

use super::cache::Version;
use super::{ApiError, ApiResult, Shared, response};
use crate::stats::standings::{History, Options, Standings};
use crate::store::{RunState, Store, Tournament, TournamentId};

pub(super) async fn find(store: &Store, id: i64) -> Result<Tournament, ApiError> {
    let found = store.find_tournament(TournamentId(id)).await?;
    found.ok_or_else(|| ApiError::missing(format!("there is no tournament {id}")))
}

async fn with_version(store: &Store, id: i64) -> Result<(Tournament, Version), ApiError> {
    let tournament = find(store, id).await?;
    let entries = store.entries(tournament.id).await?;
    let withdrawn = entries.iter().filter(|entry| entry.withdrawn.is_some()).count();
    let voided = store.voided_games(tournament.id).await?.len();
    let version = (tournament.played, entries.len(), withdrawn + voided);
    Ok((tournament, version))
}

pub(super) async fn list(State(shared): State<Arc<Shared>>) -> ApiResult {
    // In this order, one that finishes meanwhile is not taken to have stopped.
    let stopped = shared.site.store.stopped_tournaments().await?;
    let each = shared.site.store.tournaments().await?.into_iter().map(|tournament| {
        let Tournament { id, name, state, played, target, .. } = tournament;
        json!({
            "id": id.0,
            "name": name,
            "state": state.to_string(),
            "stopped": state == RunState::Running && stopped.contains(&id),
            "played": played,
            "target": target,
        })
    });
    Ok(Json(json!({ "tournaments": each.collect::<Vec<_>>() })).into_response())
}

pub(super) async fn standings(State(shared): State<Arc<Shared>>, Path(id): Path<i64>) -> ApiResult {
    let site = shared.site.clone();
    let is_private = shared.is_private();
    let (tournament, version) = with_version(&site.store, id).await?;
    let id = tournament.id;
    let compute = async move {
        let mut standings =
            Standings::of(&site.store, &tournament, &site.folder, &Options::default()).await?;
        for standing in standings.standings.iter_mut().filter(|_| !is_private) {
            // These may quote a bot's output, or name the organiser's files.
            standing.withdrawn.iter_mut().for_each(String::clear);
            for fault in &mut standing.first_faults {
                fault.detail = String::new();
                fault.log = None;
            }
        }
        Ok(serde_json::to_vec(&standings)?)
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
