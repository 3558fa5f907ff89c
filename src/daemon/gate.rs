//! Who may call what. Every route is behind one of the three gates here, which judge a request
//! before any of its body is read.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, body::Body};
use http_body_util::BodyExt;
use tonic::Status;
use tonic::metadata::MetadataMap;

use super::Daemon;
use super::accounts::{Account, CALLS_PER_SECOND, OPEN_CALLS};
use super::network::{ConnectionGuard, Connections};
use crate::bots::service::{bearer_token, wrong_token};
use crate::token;

enum Caller {
    Organiser,
    Entrant(Arc<Account>, token::TokenHash),
}

fn identify(daemon: &Daemon, headers: &HeaderMap) -> Result<Caller, Status> {
    let hash = token::hash(bearer_token(&MetadataMap::from_headers(headers.clone()))?);
    // Only hashes are compared, so the time that it takes says nothing of a token.
    if hash == daemon.config.admin_token_hash {
        return Ok(Caller::Organiser);
    }
    let account = daemon.accounts.with_token(&hash).ok_or_else(wrong_token)?;
    Ok(Caller::Entrant(account, hash))
}

/// Turns a caller away for now, in the form that its protocol knows.
pub(super) fn too_many(request: &Request, cause: String) -> Response {
    let kind = request.headers().get(header::CONTENT_TYPE);
    if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc")) {
        Status::unavailable(cause).into_http()
    } else {
        (StatusCode::TOO_MANY_REQUESTS, cause + "\n").into_response()
    }
}

/// Keeps `guard` until the last of the response is sent, or nobody is left to read it.
pub(super) fn holding(response: Response, guard: impl Send + 'static) -> Response {
    response.map(|body| {
        Body::new(body.map_frame(move |frame| {
            let _held = &guard;
            frame
        }))
    })
}

pub(super) async fn organiser(
    State(daemon): State<Arc<Daemon>>,
    Extension(visit): Extension<Arc<ConnectionGuard>>,
    request: Request,
    next: Next,
) -> Response {
    match identify(&daemon, request.headers()) {
        // On a task of its own, so that a caller who hangs up leaves no change half made.
        Ok(Caller::Organiser) => tokio::spawn(next.run(request))
            .await
            .unwrap_or_else(|error| super::internal(error.into()).into_http()),
        Ok(Caller::Entrant(..)) => {
            visit.refuse(Status::permission_denied("a bot's token does not open the admin service"))
        }
        Err(status) => visit.refuse(status),
    }
}

pub(super) async fn entrant(
    State(daemon): State<Arc<Daemon>>,
    Extension(visit): Extension<Arc<ConnectionGuard>>,
    mut request: Request,
    next: Next,
) -> Response {
    let (account, hash) = match identify(&daemon, request.headers()) {
        Ok(Caller::Entrant(account, hash)) => (account, hash),
        Ok(Caller::Organiser) => {
            return visit.refuse(Status::permission_denied("the admin token is no bot's token"));
        }
        Err(status) => return visit.refuse(status),
    };
    if !account.rate.lock().allows(Instant::now()) {
        let cause = format!("a token may make {CALLS_PER_SECOND} calls a second");
        return visit.refuse(Status::unavailable(cause));
    }
    let Ok(permit) = account.open_calls.clone().try_acquire_owned() else {
        let cause = format!("a token may have {OPEN_CALLS} calls open at once");
        return visit.refuse(Status::unavailable(cause));
    };
    request.extensions_mut().insert(account.entrant.clone());
    request.extensions_mut().insert(account.connector(hash, daemon.config.max_versions));
    let guards = (permit, visit.mark_authenticated());
    holding(next.run(request).await, guards)
}

pub(super) async fn anyone(
    Extension(visit): Extension<Arc<ConnectionGuard>>,
    request: Request,
    next: Next,
) -> Response {
    if visit.may_call() {
        return next.run(request).await;
    }
    let rate = Connections::CALLS_PER_SECOND;
    too_many(&request, format!("one address may make {rate} requests a second"))
}
