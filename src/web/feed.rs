//! How `arbiter watch` follows the games of a tournament that another process is running.
//!
//! The tournament serves them on its bots' port, behind a token. It leaves that and its address
//! in the results folder, in a file that only its user can read.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{self, Query, Request};
use axum::http::header::AUTHORIZATION;
use axum::http::{StatusCode, Uri};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde::{Deserialize, Serialize};

use super::guard::bearer;
use super::live::{Since, list_of, timeline_of};
use super::{ApiError, LiveGames, response};
use crate::files::{self, Readers};
use crate::token;

const FILE: &str = "live.json";
const RELAY_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BYTES: usize = 256 << 20;

#[derive(Debug)]
pub(crate) struct Feed {
    games: LiveGames,
    contact: Contact,
}

#[derive(Debug, Serialize, Deserialize)]
struct Contact {
    address: SocketAddr,
    token: String,
}

/// The file is there until this is dropped.
pub(crate) struct ContactFile(PathBuf);

impl Feed {
    pub(crate) fn new(address: SocketAddr, games: LiveGames) -> Self {
        let contact = Contact { address, token: token::generate() };
        Self { games, contact }
    }

    pub(crate) fn routes(&self) -> Router {
        let listed = self.games.clone();
        let shown = self.games.clone();
        let list = async move |extract::Path(id): extract::Path<i64>| list_of(&listed, id, true);
        let timeline = async move |game: extract::Path<(i64, u32)>, since: Query<Since>| {
            timeline_of(&shown, game.0, since.from, true).await
        };
        let hash = token::hash(&self.contact.token);
        let check = move |request: Request, next: Next| async move {
            if token::hash(bearer(request.headers())) == hash {
                return next.run(request).await;
            }
            ApiError(StatusCode::UNAUTHORIZED, "this is for the organiser".into()).into_response()
        };
        Router::new()
            .route("/api/v1/tournaments/{id}/live", get(list))
            .route("/api/v1/tournaments/{id}/live/{number}", get(timeline))
            .route_layer(from_fn(check))
    }

    pub(crate) fn write_contact_file(&self, folder: &Path) -> Result<ContactFile> {
        let path = folder.join(FILE);
        files::write(&path, Readers::Owner, serde_json::to_vec(&self.contact)?)?;
        Ok(ContactFile(path))
    }
}

impl Drop for ContactFile {
    fn drop(&mut self) {
        // One that stays behind names an address where nobody answers to its token.
        let _ = std::fs::remove_file(&self.0);
    }
}

/// What the tournament running in `folder` answers to `uri`, if one is running.
pub(super) async fn relay(folder: &Path, uri: &Uri) -> Option<Response> {
    let contact = tokio::fs::read(folder.join(FILE)).await.ok()?;
    let Contact { address, token } = serde_json::from_slice(&contact).ok()?;
    let request = Request::get(format!("http://{address}{}", uri.path_and_query()?))
        .header(AUTHORIZATION, format!("Bearer {token}"));
    let ask = async {
        let client = Client::builder(TokioExecutor::new()).build_http();
        let (head, body) =
            client.request(request.body(Body::empty()).ok()?).await.ok()?.into_parts();
        let body = to_bytes(Body::new(body), MAX_BYTES).await.ok()?;
        (head.status != StatusCode::UNAUTHORIZED)
            .then(|| (head.status, response::json(body)).into_response())
    };
    tokio::time::timeout(RELAY_TIMEOUT, ask).await.ok()?
}
