//! Who may call what. Every route is behind one of the three checks here, which judge a request
//! before any of its body is read.

use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use tonic::Status;
use tonic::metadata::MetadataMap;

use super::Daemon;
use super::accounts::{Account, CALLS_PER_SECOND, MAX_OPEN_CALLS};
use super::network::{ConnectionGuard, Connections};
use crate::link::service::{bearer_token, wrong_token};
use crate::token;
use crate::web::Visitor;

enum Caller {
    Organiser,
    Entrant(Arc<Account>, token::TokenHash),
}

fn identify(daemon: &Daemon, headers: &HeaderMap) -> Result<Caller, Status> {
    let hash = token::hash(bearer_token(&MetadataMap::from_headers(headers.clone()))?);
    // Only hashes are compared, so the time that it takes says nothing of a token.
    if hash == daemon.admin_token_hash {
        return Ok(Caller::Organiser);
    }
    let account = daemon.accounts.with_token(&hash).ok_or_else(wrong_token)?;
    Ok(Caller::Entrant(account, hash))
}

/// Turns a caller away for now, in the form that its protocol knows.
pub(super) fn too_many_requests(request: &Request, cause: String) -> Response {
    let kind = request.headers().get(header::CONTENT_TYPE);
    if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc")) {
        Status::unavailable(cause).into_http()
    } else {
        (StatusCode::TOO_MANY_REQUESTS, cause + "\n").into_response()
    }
}

/// Keeps `guard` until the last of the response is sent, or nobody is left to read it.
pub(super) fn hold_until_sent(response: Response, guard: impl Send + 'static) -> Response {
    response.map(|body| {
        Body::new(body.map_frame(move |frame| {
            let _held = &guard;
            frame
        }))
    })
}

pub(super) async fn require_organiser(
    State(daemon): State<Arc<Daemon>>,
    Extension(guard): Extension<Arc<ConnectionGuard>>,
    request: Request,
    next: Next,
) -> Response {
    match identify(&daemon, request.headers()) {
        // On a task of its own, so that a caller who hangs up leaves no change half made.
        Ok(Caller::Organiser) => tokio::spawn(next.run(request))
            .await
            .unwrap_or_else(|error| super::internal(error).into_http()),
        Ok(Caller::Entrant(..)) => {
            guard.refuse(Status::permission_denied("a bot's token does not open the admin service"))
        }
        Err(status) => guard.refuse(status),
    }
}

pub(super) async fn require_entrant(
    State(daemon): State<Arc<Daemon>>,
    Extension(guard): Extension<Arc<ConnectionGuard>>,
    mut request: Request,
    next: Next,
) -> Response {
    let (account, hash) = match identify(&daemon, request.headers()) {
        Ok(Caller::Entrant(account, hash)) => (account, hash),
        Ok(Caller::Organiser) => {
            return guard.refuse(Status::permission_denied("the admin token is no bot's token"));
        }
        Err(status) => return guard.refuse(status),
    };
    if !account.rate.lock().allows(Instant::now()) {
        let cause = format!("a token may make {CALLS_PER_SECOND} calls a second");
        return guard.refuse(Status::unavailable(cause));
    }
    let Ok(permit) = account.open_calls.clone().try_acquire_owned() else {
        let cause = format!("a token may have {MAX_OPEN_CALLS} calls open at once");
        return guard.refuse(Status::unavailable(cause));
    };
    request.extensions_mut().insert(account.entrant.clone());
    request.extensions_mut().insert(account.connector(hash, daemon.config.max_versions));
    let guards = (permit, guard.mark_authenticated());
    hold_until_sent(next.run(request).await, guards)
}

/// Lets anyone in, and tells the viewer whose token came with the request, if one did.
pub(super) async fn name_visitor(
    State(daemon): State<Arc<Daemon>>,
    mut request: Request,
    next: Next,
) -> Response {
    if let Ok(caller) = identify(&daemon, request.headers()) {
        request.extensions_mut().insert(match caller {
            Caller::Organiser => Visitor::Organiser,
            Caller::Entrant(account, _) => Visitor::Team(account.entrant.name.clone()),
        });
    }
    next.run(request).await
}

pub(super) async fn limit_anonymous(
    Extension(guard): Extension<Arc<ConnectionGuard>>,
    request: Request,
    next: Next,
) -> Response {
    if guard.may_call() {
        return next.run(request).await;
    }
    let rate = Connections::CALLS_PER_SECOND;
    too_many_requests(&request, format!("one address may make {rate} requests a second"))
}
