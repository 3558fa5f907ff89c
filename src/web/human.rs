//! A person in a seat. The browser is behind a link like any bot, and so is told only
//! what its seat may see.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use futures_util::StreamExt;
use parking_lot::Mutex;
use prost::Message;
use scopeguard::ScopeGuard;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::guard::bearer;
use super::page_files::PageMode;
use super::{ApiError, ApiResult, Hosts, with_page};
use crate::game::HumanSeat;
use crate::link::{Link, LinkOptions, LinkRegistry};
use crate::token;
use crate::wire::PROTOCOL_VERSION;
use crate::wire::pb::{self, play_request, play_response};

/// How long a request waits for a change before it is answered without any.
const LONG_POLL_TIMEOUT: Duration = Duration::from_secs(20);
/// How long the arbiter stays, once it is done, for a page to learn how its game ended.
const LAST_UPDATE_TIMEOUT: Duration = Duration::from_secs(15);
/// The same for a program that reads a seat. Unlike a page, it need not ask again.
const PROGRAMS_LAST_UPDATE_TIMEOUT: Duration = Duration::from_secs(3);
/// How many pages of one seat are kept track of.
const MAX_PAGES: usize = 8;
/// The game in progress, and the one before, whose end the page may not have seen.
const GAMES_KEPT: usize = 2;

#[derive(Clone, Default)]
pub(crate) struct Humans(Arc<Mutex<Vec<Arc<Human>>>>);

struct Human {
    token_hash: [u8; 32],
    /// Tells this run from others on the same results folder.
    run: u64,
    state: watch::Sender<SeatState>,
    replies: mpsc::Sender<pb::Reply>,
}

#[derive(Default)]
struct SeatState {
    /// Goes up with each change.
    version: u64,
    /// By page, or `None` for any program: the latest version that it was sent.
    versions_sent: VecDeque<(Option<u32>, u64)>,
    /// Each with its game's id.
    seats: VecDeque<(u32, HumanSeat)>,
}

/// What the page has already.
#[derive(Deserialize)]
struct Known {
    /// Tells it from the seat's other tabs.
    page: Option<u32>,
    version: Option<u64>,
    game_id: Option<u32>,
    #[serde(default)]
    from: usize,
}

#[derive(Serialize)]
struct News {
    run: u64,
    version: u64,
    sitting: Option<serde_json::Value>,
    latest_game_id: Option<u32>,
}

impl SeatState {
    fn forget(&mut self, page: Option<u32>) {
        self.versions_sent.retain(|(other, _)| *other != page);
    }

    /// Whether every page, or else every program, has been sent the last change.
    fn is_sent(&self, to_pages: bool) -> bool {
        let mut sent = self.versions_sent.iter().filter(|(page, _)| page.is_some() == to_pages);
        sent.all(|&(_, version)| version == self.version)
    }

    fn send(&mut self, run: u64, known: &Known) -> News {
        self.forget(known.page);
        self.versions_sent.push_front((known.page, self.version));
        self.versions_sent.truncate(MAX_PAGES);
        // A page stays with its game until it asks for the latest.
        let sitting = match known.game_id.and_then(|id| self.seat(id)) {
            Some(seat) => Some(seat.report(known.from)),
            None => self.seats.back().map(|(_, seat)| seat.report(0)),
        };
        let latest_game_id = self.seats.back().map(|(id, _)| *id);
        News { run, version: self.version, sitting, latest_game_id }
    }

    fn seat(&mut self, game_id: u32) -> Option<&mut HumanSeat> {
        self.seats.iter_mut().find(|(id, _)| *id == game_id).map(|(_, seat)| seat)
    }

    fn apply(&mut self, updates: pb::Updates) -> Result<()> {
        self.version += 1;
        for start in updates.starts {
            if self.seats.len() == GAMES_KEPT {
                self.seats.pop_front();
            }
            self.seats.push_back((start.game_id, HumanSeat::new(start)?));
        }
        for prompt in updates.prompts {
            if let Some(seat) = self.seat(prompt.game_id) {
                seat.ask(prompt)?;
            }
        }
        for end in updates.ends {
            if let Some(seat) = self.seat(end.game_id) {
                seat.end(end)?;
            }
        }
        Ok(())
    }
}

impl Humans {
    pub(crate) fn routes(&self, hosts: Hosts) -> Router {
        let api = Router::new().route("/api/v1/seat", get(poll).post(reply));
        with_page(api.with_state(self.clone()), PageMode::Seat, hosts)
    }

    /// A link that is ready for a game, whose seat `token` opens in a browser.
    pub(crate) fn admit(
        &self,
        name: &str,
        token: &str,
        registry: &LinkRegistry,
    ) -> Result<Arc<Link>> {
        let options = LinkOptions { name: name.into(), parallel: 1, grace: None, host: None };
        let link = registry.link(options);

        let hello = pb::Hello { protocol_version: PROTOCOL_VERSION, ..pb::Hello::default() };
        let connected = link.connect(request(play_request::Kind::Hello(hello)).into());
        let (mut connection, mut outbound) = connected.map_err(|reason| anyhow!("{reason:?}"))?;

        let (replies, mut replied) = mpsc::channel(1);
        // A page that is still open from an earlier run must not think that it is up to date.
        let run = jiff::Timestamp::now().as_millisecond().unsigned_abs();
        let state = watch::Sender::new(SeatState { version: run, ..SeatState::default() });
        let human = Human { token_hash: token::hash(token), run, state: state.clone(), replies };
        self.0.lock().push(Arc::new(human));
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    Some(reply) = replied.recv() => {
                        let replies = pb::Replies { replies: vec![reply] };
                        connection.receive(request(play_request::Kind::Replies(replies)).into(), 0).await;
                    }
                    message = outbound.next() => {
                        let Some(Ok(encoded)) = message else { return };
                        let response = pb::PlayResponse::decode(&encoded[..]);
                        let kind = response.expect("the outbox encodes responses").kind;
                        if let Some(play_response::Kind::Updates(updates)) = kind {
                            state.send_modify(|state| state.apply(updates).expect("the arbiter wrote them"));
                        }
                    }
                }
            }
        });
        Ok(link)
    }

    /// Waits, briefly, until every open page has been sent the last change.
    pub(crate) async fn wait_until_pages_updated(&self) {
        let humans = self.0.lock().clone();
        let _ = tokio::join!(
            timeout(LAST_UPDATE_TIMEOUT, wait_until_sent(&humans, true)),
            timeout(PROGRAMS_LAST_UPDATE_TIMEOUT, wait_until_sent(&humans, false)),
        );
    }

    fn find(&self, headers: &HeaderMap) -> Result<Arc<Human>, ApiError> {
        let hash = token::hash(bearer(headers));
        let humans = self.0.lock();
        humans.iter().find(|human| human.token_hash == hash).cloned().ok_or_else(|| {
            let why = "this link opens no seat; use the one that the arbiter printed";
            ApiError(StatusCode::UNAUTHORIZED, why.into())
        })
    }
}

fn request(kind: play_request::Kind) -> pb::PlayRequest {
    pb::PlayRequest { kind: Some(kind) }
}

async fn wait_until_sent(humans: &[Arc<Human>], to_pages: bool) {
    for human in humans {
        let _ = human.state.subscribe().wait_for(|state| state.is_sent(to_pages)).await;
    }
}

async fn poll(State(humans): State<Humans>, headers: HeaderMap, known: Query<Known>) -> ApiResult {
    let human = humans.find(&headers)?;
    let mut changes = human.state.subscribe();
    // A page that is closed or reloaded drops this request, and is then not waited for.
    let if_dropped =
        scopeguard::guard((), |()| human.state.send_modify(|it| it.forget(known.page)));
    let _ =
        timeout(LONG_POLL_TIMEOUT, changes.wait_for(|it| Some(it.version) != known.version)).await;
    ScopeGuard::into_inner(if_dropped);

    let mut news = None;
    human.state.send_modify(|state| news = Some(state.send(human.run, &known)));
    Ok(Json(news).into_response())
}

async fn reply(
    State(humans): State<Humans>,
    headers: HeaderMap,
    reply: Json<pb::Reply>,
) -> ApiResult {
    let human = humans.find(&headers)?;
    let was_open = human.state.send_if_modified(|state| {
        let was_open = state.seat(reply.game_id).is_some_and(|seat| seat.answer(reply.decision_id));
        // Another tab may be showing the same prompt.
        state.version += u64::from(was_open);
        was_open
    });
    if !was_open || human.replies.send(reply.0).await.is_err() {
        return Err(ApiError(StatusCode::CONFLICT, "that decision is no longer open".into()));
    }
    Ok(Json(json!({})).into_response())
}
