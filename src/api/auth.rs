//! Who may call what. Every route is behind one of the three checks here, which judge a request
//! before any of its body is read.

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use tonic::Status;
use tonic::metadata::MetadataMap;

use super::Api;
use super::network::{ConnectionGuard, Connections};
use super::refusals::OverGrpc;
use crate::competition::{Account, Refusal, RefusalKind, Staff};
use crate::link::service::{Connector, bearer_token, wrong_token};
use crate::token::{self, TokenHash};
use crate::web::Visitor;
use crate::wire::pb::play_request::Kind;

enum Caller {
    Staff(Staff),
    Team(Arc<Account>, TokenHash),
}

fn identify(api: &Api, headers: &HeaderMap) -> Result<Caller, Refusal> {
    let metadata = MetadataMap::from_headers(headers.clone());
    let token = bearer_token(&metadata).map_err(unauthenticated)?;
    if token.contains("#/me/") {
        let cause = "that is a team's whole link; its token is only the part after #/me/";
        return Err(RefusalKind::Unauthenticated.because(cause));
    }
    let hash = token::hash(token);
    // Only hashes are compared, so the time that it takes says nothing of a token.
    if hash == api.admin_token_hash {
        return Ok(Caller::Staff(Staff::organiser()));
    }
    if let Some(assistant) = api.competition.assistant_with(&hash) {
        return Ok(Caller::Staff(assistant));
    }
    let account = api.competition.accounts.with_token(&hash);
    Ok(Caller::Team(account.ok_or_else(|| unauthenticated(wrong_token()))?, hash))
}

/// In the words that every arbiter's `Play` service has.
fn unauthenticated(status: Status) -> Refusal {
    RefusalKind::Unauthenticated.because(status.message())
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

pub(super) async fn require_staff(
    State(api): State<Api>,
    Extension(guard): Extension<Arc<ConnectionGuard>>,
    mut request: Request,
    next: Next,
) -> Result<Response, OverGrpc> {
    let caller = identify(&api, request.headers()).map_err(|refusal| guard.count(refusal))?;
    let Caller::Staff(staff) = caller else {
        let cause = "a bot's token does not open the admin service";
        return Err(guard.count(RefusalKind::Forbidden.because(cause)).into());
    };
    request.extensions_mut().insert(staff);
    // On a task of its own, so that a caller who hangs up leaves no change half made.
    Ok(tokio::spawn(next.run(request)).await.map_err(Refusal::from)?)
}

/// `R` is a refusal in the route's protocol.
pub(super) async fn require_team<R: From<Refusal>>(
    State(api): State<Api>,
    Extension(guard): Extension<Arc<ConnectionGuard>>,
    mut request: Request,
    next: Next,
) -> Result<Response, R> {
    let caller = identify(&api, request.headers()).map_err(|refusal| guard.count(refusal))?;
    let Caller::Team(account, hash) = caller else {
        let cause = "the admin token is no bot's token";
        return Err(guard.count(RefusalKind::Forbidden.because(cause)).into());
    };
    let permit = account.begin_call().map_err(|refusal| guard.count(refusal))?;
    request.extensions_mut().insert(account.clone());
    request.extensions_mut().insert(connector(account, hash, api.competition.config.max_versions));
    let guards = (permit, guard.mark_authenticated());
    Ok(hold_until_sent(next.run(request).await, guards))
}

/// For a stream that came with this token, which may be revoked before its `Hello`.
fn connector(account: Arc<Account>, token_hash: TokenHash, max_versions: usize) -> Connector {
    Arc::new(move |first| {
        let _held = account.hold_token(&token_hash)?;
        if let crate::game::Request::Other(Some(Kind::Hello(hello))) = &first {
            account.check_version(&hello.version, max_versions)?;
        }
        account.link.connect(first)
    })
}

/// Lets anyone in, and tells the viewer whose token came with the request, if one did.
pub(super) async fn name_visitor(
    State(api): State<Api>,
    mut request: Request,
    next: Next,
) -> Response {
    if let Ok(caller) = identify(&api, request.headers()) {
        request.extensions_mut().insert(match caller {
            Caller::Staff(_) => Visitor::Organiser,
            Caller::Team(account, _) => Visitor::Team(account.name.clone()),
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
