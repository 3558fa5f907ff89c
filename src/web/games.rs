//! A tournament's recorded games.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::{ApiError, ApiResult, Shared, response, tournaments};
use crate::replay::Replay;
use crate::store::{Entry, GameFilter, GameRow, ReplayState, Teams, Tournament};
use crate::web::viewer::Timeline;

const GAMES_PER_PAGE: u32 = 50;
const LADDER_GAMES_SEARCHED: u32 = 100_000;

#[derive(Deserialize)]
pub(crate) struct PointOfView {
    pub seat: Option<usize>,
}

/// Gives the replay's seats the names that pages use.
pub(crate) fn show_names(replay: &mut Replay, teams: &Teams, is_public: bool) {
    for entrant in &mut replay.lineup {
        entrant.name = teams.label(&entrant.name, is_public).to_owned();
    }
}

pub(super) async fn list(
    State(shared): State<Arc<Shared>>,
    Path(id): Path<i64>,
    Query(filter): Query<GameFilter>,
) -> ApiResult {
    let store = &shared.site.store;
    let Tournament { id, scheduled, target, .. } = tournaments::find(store, id).await?;
    // Only a ladder has no target. It grows for months, and anyone may ask.
    let is_bounded = target == 0 && !shared.is_private();
    let after = if is_bounded { scheduled.saturating_sub(LADDER_GAMES_SEARCHED) } else { 0 };
    let searcher = store.clone();
    let permit = shared.search_permits.clone().acquire_owned().await?;
    // On a task of its own, as the database would go on with it if the request were dropped.
    let search = tokio::spawn(async move {
        let _permit = permit;
        searcher.find_games(id, &filter, after, GAMES_PER_PAGE).await
    });
    let page = search.await??;
    let is_private = shared.is_private();
    let entries = store.entries(id).await?;
    let teams = store.teams(Some(id)).await?;
    let row = |game| game_json(game, &entries, &teams, is_private);
    let games: Vec<_> = page.games.into_iter().map(row).collect();
    let page =
        json!({ "total": page.total, "games": games, "next": page.older, "previous": page.newer });
    Ok(Json(page).into_response())
}

pub(super) fn game_json(
    game: GameRow,
    entries: &[Entry],
    teams: &Teams,
    is_private: bool,
) -> serde_json::Value {
    let GameRow { number, attempt, lineup, result, replay, finished_at, .. } = game;
    let seats = lineup.iter().zip(&result.seats).map(|(&entry, seat)| {
        let bot = entries.get(entry.index()).map(|entry| &entry.bot);
        let name = bot.map(|bot| if is_private { &bot.name } else { teams.public_name(&bot.name) });
        let fault = seat.fault.as_ref().map(|fault| fault.kind.to_string());
        let detail = seat.fault.as_ref().filter(|_| is_private).map(|fault| &fault.detail);
        json!({
            "entry": entry,
            "bot": name,
            "version": bot.map(|bot| &bot.version),
            "place": seat.place,
            "won": seat.has_won(),
            "fault": fault,
            "fault_detail": detail,
        })
    });
    json!({
        "id": number,
        "attempt": attempt,
        "end": result.ending.to_string(),
        "finished_at": format!("{finished_at:.0}"),
        "rounds": result.rounds,
        "decisions": result.decisions,
        "has_replay": replay == ReplayState::Kept,
        "seats": seats.collect::<Vec<_>>(),
    })
}

pub(super) async fn timeline(
    State(shared): State<Arc<Shared>>,
    Path((id, number)): Path<(i64, u32)>,
    Query(view): Query<PointOfView>,
) -> ApiResult {
    let store = &shared.site.store;
    let tournament = tournaments::find(store, id).await?;
    let lacking = |why: &str| ApiError::missing(format!("game {number} {why}"));
    let game = store.find_game(tournament.id, number).await?;
    let game = game.ok_or_else(|| lacking("has not been recorded"))?;
    match game.replay {
        ReplayState::Kept => {}
        ReplayState::NotKept => return Err(lacking("was played without keeping a replay")),
        ReplayState::Pruned => return Err(lacking("has had its replay pruned")),
    }
    let replays = store.replays(&tournament)?;
    let is_private = shared.is_private();
    let _permit = shared.timeline_permits.acquire().await?;
    let bytes = match replays.get(game.attempt_id()).await {
        Err(error) if is_private => return Err(ApiError::unprocessable(error)),
        bytes => bytes?,
    };
    let path = replays.locate(game.attempt_id()).filter(|_| is_private);
    let teams = store.teams(Some(tournament.id)).await?;
    // Not on another thread, where it would outlive its permit if the request were dropped.
    let made = tokio::task::block_in_place(|| {
        let mut replay = Replay::from_bytes(&bytes)?;
        replay.strip_private(|_| is_private);
        if !shared.site.shows_messages {
            replay.strip_messages();
        }
        show_names(&mut replay, &teams, !is_private);
        anyhow::Ok(Timeline::of_replay(&replay, view.seat)?.with_path(path.as_deref()).to_json())
    });
    Ok(response::json(made.map_err(ApiError::unprocessable)?))
}
