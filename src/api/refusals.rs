//! A refusal in each protocol.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tonic::{Code, Status};

use super::bodies::ErrorBody;
use crate::competition::{Refusal, RefusalKind};

fn codes(kind: RefusalKind) -> (Code, StatusCode) {
    match kind {
        RefusalKind::Invalid => (Code::InvalidArgument, StatusCode::BAD_REQUEST),
        RefusalKind::Unauthenticated => (Code::Unauthenticated, StatusCode::UNAUTHORIZED),
        RefusalKind::Forbidden => (Code::PermissionDenied, StatusCode::FORBIDDEN),
        RefusalKind::NotFound => (Code::NotFound, StatusCode::NOT_FOUND),
        RefusalKind::Taken => (Code::AlreadyExists, StatusCode::CONFLICT),
        RefusalKind::Conflict => (Code::FailedPrecondition, StatusCode::CONFLICT),
        RefusalKind::TooLarge => (Code::OutOfRange, StatusCode::PAYLOAD_TOO_LARGE),
        RefusalKind::OverQuota => (Code::ResourceExhausted, StatusCode::TOO_MANY_REQUESTS),
        RefusalKind::Unavailable => (Code::Unavailable, StatusCode::SERVICE_UNAVAILABLE),
        RefusalKind::Internal => (Code::Internal, StatusCode::INTERNAL_SERVER_ERROR),
    }
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let (code, _) = codes(refusal.kind);
        Self::new(code, refusal.message)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (_, status) = codes(self.kind);
        (status, Json(ErrorBody { error: self.message })).into_response()
    }
}

/// What a check in front of a gRPC service answers with.
pub(super) struct OverGrpc(Status);

impl From<Refusal> for OverGrpc {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.into())
    }
}

impl IntoResponse for OverGrpc {
    fn into_response(self) -> Response {
        self.0.into_http()
    }
}
