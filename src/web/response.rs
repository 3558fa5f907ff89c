//! What a handler gives back: JSON, or a refusal that says why.

use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

pub(super) type ApiResult = Result<Response, ApiError>;

#[derive(Debug)]
pub(super) struct ApiError(pub StatusCode, pub String);

/// JSON that is written already.
pub(super) fn json(body: impl Into<Bytes>) -> Response {
    ([(CONTENT_TYPE, "application/json")], body.into()).into_response()
}

impl ApiError {
    pub(super) fn missing(why: impl Into<String>) -> Self {
        Self(StatusCode::NOT_FOUND, why.into())
    }

    /// It is there, but cannot be shown.
    pub(super) fn unprocessable(error: anyhow::Error) -> Self {
        Self(StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}"))
    }
}

/// The cause may name paths and addresses, so it goes only to the log.
impl<E: Into<anyhow::Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        tracing::warn!("the viewer could not answer: {:#}", error.into());
        let why = "the arbiter could not read this; its log has the cause";
        Self(StatusCode::INTERNAL_SERVER_ERROR, why.into())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.0, Json(serde_json::json!({ "error": self.1 }))).into_response()
    }
}
