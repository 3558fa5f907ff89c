//! The analysis of one bot's latest games, for its page.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use axum::extract::{Path, State};

use super::viewer::can_estimate;
use super::{ApiError, ApiResult, Shared, Site, response, tournaments};
use crate::report::analysis::{AnalysisBuilder, GameAnalysis};
use crate::report::replays::replay_of;
use crate::report::standings::Lister;
use crate::store::{EntryId, GameFilter, ReplayState, Tournament};

/// `arbiter analyse` takes all of them.
const GAMES: u32 = 200;
const WORST: usize = 5;
/// On a public site, analyses take at most about a fifth of a core, however many bots there are.
const PUBLIC_REST_FACTOR: u32 = 4;

pub(super) async fn of_bot(
    State(shared): State<Arc<Shared>>,
    Path((id, entry)): Path<(i64, usize)>,
) -> ApiResult {
    let (tournament, version) = tournaments::with_version(&shared.site.store, id).await?;
    if entry >= version.counts.1 {
        return Err(ApiError::missing(format!("there is no entry {entry}")));
    }
    let key = (tournament.id, EntryId(entry));
    let owned = shared.clone();
    let compute = async move {
        let is_private = owned.is_private();
        let mut rested_at = owned.analysis_turn.lock().await;
        tokio::time::sleep_until((*rested_at).into()).await;
        let started = Instant::now();
        let json = analyse(&owned.site, &tournament, key.1, is_private).await;
        if !is_private {
            *rested_at = Instant::now() + started.elapsed() * PUBLIC_REST_FACTOR;
        }
        json
    };
    Ok(response::json(shared.analyses.get(key, version, compute).await?))
}

async fn analyse(
    site: &Site,
    tournament: &Tournament,
    entry: EntryId,
    is_private: bool,
) -> Result<Vec<u8>> {
    let store = &site.store;
    let lister = Lister::new(store, tournament, &site.folder).await?;
    let name = lister.name(entry);
    let latest = store.find_games(tournament.id, &GameFilter::of_bot(entry), 0, GAMES).await?.games;
    let mut builder = AnalysisBuilder::new(WORST);
    for game in latest.iter().filter(|game| game.replay == ReplayState::Kept) {
        let contents = lister.replays.get(game.attempt_id()).await;
        tokio::task::block_in_place(|| {
            let replay = replay_of(&lister, game, &contents).ok().filter(can_estimate);
            if let Some(game) = replay.and_then(|replay| GameAnalysis::of(&replay, name).ok()) {
                builder.add(game);
            }
        });
    }
    let shown = store.teams(Some(tournament.id)).await?.label(name, !is_private).to_owned();
    Ok(serde_json::to_vec(&tokio::task::block_in_place(|| builder.finish(shown)))?)
}
