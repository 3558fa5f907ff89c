//! A site that opens only by its link, since every account on a machine can reach its ports.
//!
//! The token is the first part of the path. The page's own addresses are relative, so they keep it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect};

use super::{ApiError, ApiResult};
use crate::token;

pub(crate) struct SecretLink {
    token: String,
    /// Leads to the token, once. Any account can read the address that a browser is started with.
    ticket: String,
    is_ticket_used: AtomicBool,
}

impl SecretLink {
    pub(crate) fn generate() -> Arc<Self> {
        Arc::new(Self {
            token: token::generate(),
            ticket: token::generate(),
            is_ticket_used: AtomicBool::new(false),
        })
    }

    /// The path of the site's page.
    pub(crate) fn path(&self) -> String {
        format!("/{}/", self.token)
    }

    /// A path for a browser's command line.
    pub(crate) fn single_use_path(&self) -> String {
        format!("/{}/", self.ticket)
    }

    pub(crate) fn protect(self: Arc<Self>, routes: Router) -> Router {
        Router::new().fallback_service(routes).layer(from_fn_with_state(self, require_token))
    }
}

async fn require_token(
    State(link): State<Arc<SecretLink>>,
    mut request: Request,
    next: Next,
) -> ApiResult {
    let target = request.uri().path_and_query().map_or("", |it| it.as_str());
    let target = target.trim_start_matches('/');
    let (given, rest) = target.split_at(target.find(['/', '?']).unwrap_or(target.len()));
    let given = token::hash(given);
    let has_token = given == token::hash(&link.token);
    if has_token && rest.starts_with('/') {
        let within = rest.parse()?;
        *request.uri_mut() = within;
        return Ok(next.run(request).await);
    }
    let has_ticket =
        given == token::hash(&link.ticket) && !link.is_ticket_used.swap(true, Ordering::Relaxed);
    if has_token || has_ticket {
        return Ok(Redirect::temporary(&link.path()).into_response());
    }
    let why = "open the whole link that `arbiter watch` printed; each run has a new one";
    Err(ApiError(StatusCode::UNAUTHORIZED, why.into()))
}
