//! `/metrics`, in Prometheus's text format. It says nothing that the viewer does not.

use std::fmt::{Display, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::Daemon;
use crate::run::arena::counters;
use crate::store::{Hosted, RunState};

#[derive(Default)]
struct Page(String);

impl Page {
    /// Label values are this program's own words, or names with nothing in them to escape.
    fn family<V: Display>(
        &mut self,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (String, V)>,
    ) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(self.0, "# HELP {name} {help}\n# TYPE {name} {kind}");
        for (labels, value) in samples {
            let _ = writeln!(self.0, "{name}{labels} {value}");
        }
    }

    fn one(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, help, [(String::new(), value)]);
    }
}

/// Only Linux has this file.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

pub(super) async fn page(State(daemon): State<Arc<Daemon>>) -> Response {
    let hosted = match daemon.store.hosted().await {
        Ok(hosted) => hosted,
        Err(error) => {
            let cause = super::internal(error).message().to_owned();
            return (StatusCode::INTERNAL_SERVER_ERROR, cause).into_response();
        }
    };
    let (entrants, mut page) = (daemon.entrants.all(), Page::default());
    let connected = entrants.iter().filter(|entrant| entrant.link.status().is_connected);
    page.one("arbiter_entrants_connected", "Bots with a connection.", connected.count());
    page.one("arbiter_connections", "Open connections of any kind.", daemon.connections.open());
    let refused = daemon.connections.refused();
    page.one("arbiter_refusals_total", "Connections and calls turned away.", refused);
    page.one("arbiter_games_under_way", "Games being played.", counters::under_way());
    let played = hosted.iter().map(|Hosted { tournament, .. }| {
        (format!("{{tournament=\"{}\"}}", tournament.name), tournament.played)
    });
    page.family("arbiter_games_total", "Games recorded.", played);
    let faults = counters::faults().map(|(kind, count)| (format!("{{kind=\"{kind}\"}}"), count));
    page.family("arbiter_faults_total", "Seats forfeited since the start.", faults);
    let running = hosted.iter().filter(|hosted| hosted.tournament.state == RunState::Running);
    page.one("arbiter_tournaments_running", "Tournaments and ladders running.", running.count());
    let failures = daemon.hosting.failures.load(Ordering::Relaxed);
    page.one("arbiter_failures_total", "Times that a tournament failed and was retried.", failures);
    let replay_bytes = daemon.replay_bytes.load(Ordering::Relaxed);
    page.one("arbiter_replay_bytes", "Disk that replays take.", replay_bytes);
    if let Some(bytes) = resident_bytes() {
        page.one("process_resident_memory_bytes", "Resident memory.", bytes);
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page.0).into_response()
}
