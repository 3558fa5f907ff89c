//! `/metrics`, for Prometheus. It says nothing that the viewer does not.

use std::sync::atomic::Ordering;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::Api;
use crate::arena::metrics::METRICS;
use crate::competition::Refusal;
use crate::store::{RunState, Served};

const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

pub(super) async fn page(State(api): State<Api>) -> Response {
    match encode(&api).await {
        Ok(text) => ([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response(),
        Err(refusal) => (StatusCode::INTERNAL_SERVER_ERROR, refusal.message).into_response(),
    }
}

async fn encode(api: &Api) -> Result<String, Refusal> {
    let served = api.competition.store.served().await?;
    let mut registry = Registry::default();
    register_gauges(&mut registry, api, &served);
    register_counters(&mut registry, api, served);
    let mut text = String::new();
    prometheus_client::encoding::prometheus_text::encode(&mut text, &registry)?;
    Ok(text)
}

fn register_gauges(registry: &mut Registry, api: &Api, served: &[Served]) {
    let mut gauge = |name, help, value: u64| registry.register(name, help, ConstGauge::new(value));
    let accounts = api.competition.accounts.all();
    let connected = accounts.iter().filter(|account| account.link.status().is_connected).count();
    gauge("arbiter_entrants_connected", "Bots with a connection", connected as u64);
    gauge("arbiter_connections", "Open connections of any kind", api.connections.open() as u64);
    let running = served.iter().filter(|one| one.tournament.state == RunState::Running).count();
    gauge("arbiter_tournaments_running", "Tournaments and ladders running", running as u64);
    let replay_bytes = api.competition.replay_bytes.load(Ordering::Relaxed);
    gauge("arbiter_replay_bytes", "Disk that replays take", replay_bytes);
    if let Some(bytes) = resident_bytes() {
        gauge("process_resident_memory_bytes", "Resident memory", bytes);
    }
    let under_way = METRICS.games_under_way.clone();
    registry.register("arbiter_games_under_way", "Games being played", under_way);
}

/// The library adds `_total` to each name.
fn register_counters(registry: &mut Registry, api: &Api, served: Vec<Served>) {
    let refusals = ConstCounter::new(api.connections.refused());
    registry.register("arbiter_refusals", "Connections and calls turned away", refusals);
    let games = Family::<_, Counter>::default();
    for Served { tournament, is_challenge, .. } in served {
        // Anyone may read this page, and a challenge is private.
        let name = if is_challenge { "(challenges)".into() } else { tournament.name };
        games.get_or_create(&[("tournament", name)]).inc_by(tournament.played.into());
    }
    registry.register("arbiter_games", "Games recorded", games);
    let faults = METRICS.faults.clone();
    registry.register("arbiter_faults", "Seats forfeited since the start", faults);
    let failures = METRICS.failures.clone();
    registry.register(
        "arbiter_failures",
        "Times that a tournament failed and was retried",
        failures,
    );
}

/// Only Linux has this file.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
