//! A person in a seat. The browser is behind a link like any bot, and so is told no more.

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
use serde::Deserialize;
use serde_json::json;
use tokio::sync::{mpsc, watch};

use super::guard::bearer;
use super::{Answer, Hosts, Refusal, with_page};
use crate::bots::{Link, LinkOptions, LinkRegistry};
use crate::token;
use crate::web::viewer::{HumanSeat, PageMode};
use crate::wire::pb::{self, play_request, play_response};
use crate::wire::{PROTOCOL_VERSION, WireError};

/// How long a request waits for news before it is answered without any.
const LONG_POLL: Duration = Duration::from_secs(20);
/// How long the arbiter stays, once it is done, for a page to learn how its game ended.
const PARTING: Duration = Duration::from_secs(3);
/// The game in progress, and the one before, whose end the page may not have seen.
const GAMES_KEPT: usize = 2;

#[derive(Clone, Default)]
pub(crate) struct Humans(Arc<Mutex<Vec<Arc<Human>>>>);

struct Human {
    token_hash: [u8; 32],
    desk: watch::Sender<SeatState>,
    replies: mpsc::Sender<pb::Reply>,
}

#[derive(Default)]
struct SeatState {
    /// Goes up with each message from the arbiter.
    version: u64,
    /// The latest version that a page was sent, if one ever was.
    version_sent: Option<u64>,
    sittings: VecDeque<HumanSeat>,
}

/// What the page has already.
#[derive(Deserialize)]
struct Known {
    version: Option<u64>,
    #[serde(default)]
    game_id: u32,
    #[serde(default)]
    from: usize,
}

impl SeatState {
    fn sitting(&mut self, game_id: u32) -> Option<&mut HumanSeat> {
        self.sittings.iter_mut().find(|sitting| sitting.game_id == game_id)
    }

    fn take(&mut self, updates: pb::Updates) -> Result<(), WireError> {
        self.version += 1;
        for start in updates.starts {
            if self.sittings.len() == GAMES_KEPT {
                self.sittings.pop_front();
            }
            self.sittings.push_back(HumanSeat::new(start.game_id, start.read()?));
        }
        for prompt in updates.prompts {
            if let Some(sitting) = self.sitting(prompt.game_id) {
                sitting.ask(prompt.read(&sitting.game)?);
            }
        }
        for end in updates.ends {
            if let Some(sitting) = self.sitting(end.game_id) {
                sitting.end(end.read(&sitting.game)?);
            }
        }
        Ok(())
    }
}

impl Humans {
    pub(crate) fn routes(&self, hosts: Hosts) -> Router {
        let api = Router::new().route("/api/v1/seat", get(look).post(reply));
        with_page(api.with_state(self.clone()), PageMode::Seat, hosts)
    }

    /// A link that is ready for a game, and the token that opens its seat in a browser.
    pub(crate) fn admit(&self, name: &str, registry: &LinkRegistry) -> Result<(String, Arc<Link>)> {
        let options = LinkOptions { name: name.into(), parallel: 1, grace: None, host: None };
        let (_, link) = registry.issue(options);
        link.exempt_from_clock();
        let request = |kind| pb::PlayRequest { kind: Some(kind) };
        let hello = pb::Hello { protocol_version: PROTOCOL_VERSION, ..pb::Hello::default() };
        let connected = link.connect(request(play_request::Kind::Hello(hello)));
        let (mut connection, mut outbound) = connected.map_err(|goodbye| anyhow!("{goodbye:?}"))?;

        let (token, (replies, mut replied)) = (token::generate(), mpsc::channel(1));
        let desk = watch::Sender::new(SeatState::default());
        let human = Human { token_hash: token::hash(&token), desk: desk.clone(), replies };
        self.0.lock().push(Arc::new(human));
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    Some(reply) = replied.recv() => {
                        let replies = pb::Replies { replies: vec![reply] };
                        connection.receive(request(play_request::Kind::Replies(replies)), 0).await;
                    }
                    message = outbound.next() => {
                        let Some(Ok(encoded)) = message else { return };
                        let response = pb::PlayResponse::decode(&encoded[..]);
                        let kind = response.expect("the outbox encodes responses").kind;
                        if let Some(play_response::Kind::Updates(updates)) = kind {
                            desk.send_modify(|desk| desk.take(updates).expect("the arbiter wrote them"));
                        }
                    }
                }
            }
        });
        Ok((token, link))
    }

    /// Waits, briefly, until every open page has been sent the last news.
    pub(crate) async fn parted(&self) {
        let humans = self.0.lock().clone();
        let is_told = |desk: &SeatState| desk.version_sent.is_none_or(|sent| sent == desk.version);
        let told = async {
            for human in humans {
                let _ = human.desk.subscribe().wait_for(is_told).await;
            }
        };
        let _ = tokio::time::timeout(PARTING, told).await;
    }

    fn find(&self, headers: &HeaderMap) -> Result<Arc<Human>, Refusal> {
        let hash = token::hash(bearer(headers));
        let humans = self.0.lock();
        humans.iter().find(|human| human.token_hash == hash).cloned().ok_or_else(|| {
            let why = "this link opens no seat; use the one that the arbiter printed";
            Refusal(StatusCode::UNAUTHORIZED, why.into())
        })
    }
}

async fn look(State(humans): State<Humans>, headers: HeaderMap, known: Query<Known>) -> Answer {
    let human = humans.find(&headers)?;
    let mut changes = human.desk.subscribe();
    let is_news = |desk: &SeatState| Some(desk.version) != known.version;
    let _ = tokio::time::timeout(LONG_POLL, changes.wait_for(is_news)).await;

    let mut body = json!(null);
    human.desk.send_modify(|desk| {
        desk.version_sent = Some(desk.version);
        let is_wanted = |sitting: &&HumanSeat| match known.version {
            Some(_) => sitting.game_id >= known.game_id,
            None => !sitting.is_over(),
        };
        let report = desk.sittings.iter().find(is_wanted).map(|sitting| {
            sitting.report(if sitting.game_id == known.game_id { known.from } else { 0 })
        });
        body = json!({ "version": desk.version, "sitting": report });
    });
    Ok(Json(body).into_response())
}

async fn reply(State(humans): State<Humans>, headers: HeaderMap, reply: Json<pb::Reply>) -> Answer {
    let human = humans.find(&headers)?;
    let was_open = human.desk.send_if_modified(|desk| {
        desk.sitting(reply.game_id).is_some_and(|sitting| sitting.answer(reply.decision_id))
    });
    if !was_open || human.replies.send(reply.0).await.is_err() {
        return Err(Refusal(StatusCode::CONFLICT, "that decision is no longer open".into()));
    }
    Ok(Json(json!({})).into_response())
}
